"""Keeps one row of each group of near-duplicate texts, and reports precision and recall.

    twinudf submit examples/near_duplicates.py [PATH] [--threshold 0.8] [--output FOLDER]

Two texts are near if they share enough shingles of characters, whatever their case and spacing. A
chain of near texts is one group. A row with no text is always kept. With no path, a sample with
planted copies is generated.
"""

from __future__ import annotations

import argparse
import json
import random
import string
import sys
import tempfile
from pathlib import Path

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

import twinudf
from twinudf import functions as T
from twinudf.spark import files

SPACES = "[\\s\u00a0\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]+"
HASHES = 128
NEIGHBOURS = 8  # that a text meets in each bucket, so that a big bucket costs linear time


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("path", nargs="?", help="a file or a folder of files")
    files.add_options(parser)
    parser.add_argument("--text-column", default="text", help="default: text")
    parser.add_argument("--label-column", help="equal in true duplicates, to measure against")
    parser.add_argument("--threshold", type=float, default=0.8, help="Jaccard's index (0.8)")
    parser.add_argument("--shingle", type=int, default=5, help="characters in each (5)")
    parser.add_argument("--sample", type=int, default=500, help="texts to check if no labels (500)")
    parser.add_argument("--output", help="a new folder for the kept rows, as Parquet")
    args = parser.parse_args()
    if not 0 < args.threshold <= 1:
        parser.error("--threshold must be above 0, and at most 1")
    if not 1 <= args.shingle <= 64 or args.sample < 0:
        parser.error("--shingle must be from 1 to 64, and --sample cannot be negative")
    if args.output and Path(args.output).exists():  # at a URL, Spark refuses when it writes
        parser.error(f"{args.output} already exists. Name a new folder.")
    return args


def write_sample(path: Path) -> None:
    """Copies have up to six of 80 words changed. Half a text in common is not a copy."""
    rng = random.Random(0)
    words = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 9))) for _ in range(5000)]
    records, original = [], rng.choices(words, k=80)
    for label in range(1000):
        original = original[40:] + rng.choices(words, k=40)
        for copy in range(rng.choice([1, 1, 2, 4])):
            text = original.copy()
            for at in rng.sample(range(80), rng.randint(0, 6) if copy else 0):
                text[at] = rng.choice(words)
            records.append(json.dumps({"text": " ".join(text), "label": label}))
    rng.shuffle(records)
    path.write_text("\n".join(records))


def numbered(df: DataFrame, args: argparse.Namespace) -> DataFrame:
    """The user's columns go in `record`, where no name of theirs can clash with ours."""
    text = files.require_column(df, [args.text_column], "--text-column")
    if (kind := df.select(text).dtypes[0][1]) != "string":
        raise ValueError(f"its column {args.text_column!r} must hold strings, not {kind}.")
    label = F.lit("")
    if args.label_column:
        label = files.require_column(df, [args.label_column], "--label-column")
    # Spark reads the largest file first, and the first row should be that of the first name.
    place = F.struct(
        F.input_file_name(), F.input_file_block_start(), F.monotonically_increasing_id()
    )
    placed = df.select(place, text, label, F.struct("*")).toDF("place", "text", "label", "record")
    return (
        placed.orderBy("place")
        .select(
            F.monotonically_increasing_id().alias("row"),
            F.trim(F.regexp_replace(F.lower("text"), SPACES, " ")).alias("text"),
            "label",
            "record",
        )
        .localCheckpoint()
    )  # or the numbers could change from one query to the next


def bands_for(threshold: float) -> int:
    """The fewest bands that find a pair at the threshold 9 times in 10."""
    enough = (b for b in (4, 8, 16, 32, 64) if (1 - threshold ** (HASHES // b)) ** b <= 0.1)
    return next(enough, HASHES)


def near_pairs(texts: DataFrame, threshold: float, size: int) -> DataFrame:
    """The rows `a` and `b` that share a band of their signatures, and prove to be near."""
    signature = T.minhash("text", size=size, unit="character", hashes=HASHES)
    bands = texts.select("row", T.lsh_bands(signature, bands=bands_for(threshold)).alias("keys"))
    keys = bands.select("row", F.explode("keys").alias("key"))
    bucket = Window.partitionBy("key").orderBy("row")
    earlier = [F.lag("row", back).over(bucket) for back in range(1, NEIGHBOURS + 1)]
    met = keys.select("row", F.array(F.min("row").over(bucket), *earlier).alias("others"))
    pairs = met.select(F.explode("others").alias("a"), F.col("row").alias("b")).where("a < b")
    both = (
        pairs.distinct().join(texts.toDF("a", "text_a"), "a").join(texts.toDF("b", "text_b"), "b")
    )
    return both.where(T.jaccard("text_a", "text_b", n=size) >= threshold).select("a", "b")


def first_of_group(pairs: DataFrame) -> DataFrame:
    """For each row `b` but the first of its connected group, that first row, `a`.

    While a row has two earlier neighbours, the later ones are tied to the earliest instead. Each
    round also skips a link of every chain, so a long chain takes few rounds.
    """
    while True:
        pairs = pairs.localCheckpoint()  # or the plan would grow with each round
        parents = pairs.groupBy("b").agg(F.min("a").alias("parent"))
        onward = parents.toDF("parent", "grandparent")
        moves = pairs.join(parents, "b").join(onward, "parent", "left").localCheckpoint()
        if moves.where("a != parent OR grandparent IS NOT NULL").isEmpty():
            return pairs
        first = F.coalesce("grandparent", "parent").alias("first")
        tied = moves.select(first, F.explode(F.array("a", "b")).alias("row"))
        pairs = tied.where("first < row").toDF("a", "b").distinct()


def print_scores(against: str, right: int, found: int, true: int) -> None:
    print(f"Against {against}:")
    for name, total in (("precision", found), ("recall", true)):
        share = (
            f"{right / total:.3f} ({right:,} of {total:,})" if total else "no duplicate to judge"
        )
        print(f"  {name}: {share}")


def score_by_labels(rows: DataFrame) -> None:
    """A removal is right if an earlier row of the group has its label. NULL labels all differ."""
    counts = rows.select(F.count("*"), F.count_distinct("group")).collect()[0]
    labelled = rows.where("label IS NOT NULL").select(
        F.count("*") - F.count_distinct("group", "label"), F.count("*") - F.count_distinct("label")
    )
    right, true = labelled.collect()[0]
    print_scores("the labels, by removed row", right, counts[0] - counts[1], true)


def score_by_jaccard(texts: DataFrame, args: argparse.Namespace) -> None:
    """Compares every pair in a sample of the distinct texts.

    A uniform sample of a big corpus would hold no near pair. So texts are drawn by a MinHash of
    their own, which tends to draw near ones together, and the nearest a little more often.
    """
    draw = T.minhash("text", size=args.shingle, unit="character", hashes=1, seed=1)[0]
    drawn = texts.orderBy(F.hash(draw), "row").limit(args.sample).select("row", "text", "group")
    sample = drawn.repartition(texts.sparkSession.sparkContext.defaultParallelism).localCheckpoint()
    pairs = sample.join(
        F.broadcast(sample.toDF("row_b", "text_b", "group_b")), F.expr("row < row_b")
    )
    near = T.jaccard("text", "text_b", n=args.shingle) >= args.threshold
    verdicts = pairs.select(near.alias("near"), F.expr("group = group_b").alias("found"))
    counts = verdicts.selectExpr("count_if(near AND found)", "count_if(found)", "count_if(near)")
    print_scores(f"exact Jaccard, by pair of {sample.count():,} texts", *counts.collect()[0])


def deduplicate(df: DataFrame, args: argparse.Namespace) -> None:
    rows = numbered(df, args)
    # Identical texts become one before any pair is formed.
    texts = rows.where("text != ''").groupBy("text").agg(F.min("row").alias("row"))
    texts = texts.select("row", "text").localCheckpoint()
    pairs = near_pairs(texts, args.threshold, args.shingle)
    texts = texts.join(first_of_group(pairs).toDF("first", "row"), "row", "left")
    texts = texts.select("row", "text", F.coalesce("first", "row").alias("group"))
    rows = rows.join(texts.drop("row"), "text", "left")
    rows = rows.withColumn("group", F.coalesce("group", "row")).localCheckpoint()

    kept = rows.where("row = group")
    total, left, blank = rows.selectExpr(
        "count(*)", "count_if(row = group)", "count_if(text IS NULL OR text = '')"
    ).collect()[0]
    print(f"{total:,} rows: {total - left:,} removed, {left:,} kept ({blank:,} with no text)")
    for placement in twinudf.explain(pairs, show=False):
        print(f"  [{placement}]")
    if args.output:
        kept.orderBy("row").select("record.*").write.parquet(args.output, mode="errorifexists")
        print(f"Wrote the kept rows to {args.output}")
    if args.label_column:
        score_by_labels(rows)
    elif args.sample:
        score_by_jaccard(texts, args)


def main() -> None:
    args = parse_arguments()
    quiet = {"spark.log.level": "OFF", "spark.ui.showConsoleProgress": False}
    spark = twinudf.session(conf=quiet | {"spark.sql.catalogImplementation": "in-memory"})
    with tempfile.TemporaryDirectory() as folder:
        if not args.path:
            write_sample(Path(folder, "sample.jsonl"))
            args.label_column = "label"
        path = args.path or Path(folder, "sample.jsonl").as_uri()
        try:
            deduplicate(files.read_with(spark, path, args), args)
        except (ValueError, PySparkException, Py4JJavaError) as error:
            sys.exit(f"Cannot deduplicate {args.path or 'the sample'}: {files.causes(error)}")


if __name__ == "__main__":
    main()
