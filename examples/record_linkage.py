"""Links each name on the right to the likeliest on the left, and reports precision and recall.

    twinudf submit examples/record_linkage.py [LEFT RIGHT] [--matches PATH] [--group-column NAME]

The output has every right row, with its best candidate and a verdict: linked, ambiguous, weak or
no candidate. A link that --matches does not list counts as wrong. With no paths, a sample with
known matches is generated.
"""

from __future__ import annotations

import argparse
import json
import random
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import Column, DataFrame, SparkSession, Window
from pyspark.sql import functions as F

import twinudf
from twinudf import functions as T
from twinudf.spark import files

USUAL_NAMES = {"name": ("name", "title"), "id": ("id",), "group": ()}
GAPS = (
    "[\\p{Punct}\\s\u00a0-\u00a9\u00ab-\u00b1\u00bb\u00bf\u2000-\u206f\u3000-\u3003\u3008-\u3011]+"
)
SHORTLIST = 20  # candidates that are scored for each right name


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("left", nargs="?", help="the reference table: a file or a folder of files")
    add("right", nargs="?", help="the names to look up in it")
    files.add_options(parser)
    for role, names in USUAL_NAMES.items():
        usual = f"default: {' or '.join(names)}" if names else "links and ids stay within it"
        add(f"--{role}-column", help=usual)
        add(f"--right-{role}-column", help="if the right table calls it something else")
    add("--matches", help="the true pairs of ids, and their group column if there is one")
    add("--match-columns", nargs=2, default=["id_l", "id_r"], help="default: id_l id_r")
    add("--threshold", type=float, default=0.5, help="the lowest score to link (0.5)")
    add("--margin", type=float, default=0.05, help="the lead needed over the runner-up (0.05)")
    add("--block", type=int, default=200, help="a key in more left names finds no candidate (200)")
    add("--output", help="a new folder for the links, as Parquet")
    args = parser.parse_args()
    if not args.right and (args.left or args.matches):
        parser.error("name both a left and a right table")
    if args.right_group_column and not args.group_column:
        parser.error("--right-group-column needs --group-column")
    if not (0 <= args.threshold <= 1 and 0 <= args.margin <= 1 and args.block > 0):
        parser.error("--threshold and --margin must be from 0 to 1, and --block above 0")
    if args.output and Path(args.output).exists():  # at a URL, Spark refuses when it writes
        parser.error(f"{args.output} already exists. Name a new folder.")
    return args


def write_sample(folder: Path) -> list[str]:
    """Each right name has a typo, and some are reordered. One in five is not on the left."""
    rng = random.Random(0)
    syllables = [start + vowel for start in "bdfgklmnprstvz" for vowel in "aeiouéö"]
    words = ["".join(rng.choices(syllables, k=rng.randint(2, 4))).title() for _ in range(1500)]
    names = [f"{rng.choice(words[:200])} {rng.choice(words)}" for _ in range(2500)]

    def retyped(name: str) -> str:
        at = rng.randrange(len(name))
        name = name[:at] + rng.choice(["", *"aeinrst"]) + name[at + 1 :]
        return rng.choice(
            [name, name.upper(), name.replace("é", "e"), ", ".join(name.split()[::-1])]
        )

    drawn = list(enumerate(rng.sample(range(2500), 1000)))
    tables: dict[str, Sequence[object]] = {
        "left": [{"id": i, "name": name} for i, name in enumerate(names[:2000])],
        "right": [{"id": i, "name": retyped(names[source])} for i, source in drawn],
        "matches": [{"id_l": source, "id_r": i} for i, source in drawn if source < 2000],
    }
    for name, records in tables.items():
        (folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, records)))
    return [(folder / f"{name}.jsonl").as_uri() for name in tables]


@contextmanager
def failing_as(task: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, PySparkException, Py4JJavaError) as error:
        sys.exit(f"Cannot {task}: {files.causes(error)}")


def column(df: DataFrame, wanted: Sequence[str], option: str) -> Column:
    """As a string, so that ids from CSV and Parquet compare. A constant if none is wanted."""
    return files.require_column(df, wanted, option).cast("string") if wanted else F.lit("")


def load_names(spark: SparkSession, side: str, args: argparse.Namespace) -> DataFrame:
    """The columns name, id and group."""
    with failing_as(f"read {getattr(args, side)}"):
        df, columns = files.read_with(spark, getattr(args, side), args), []
        for role, usual in USUAL_NAMES.items():
            own = side == "right" and getattr(args, f"right_{role}_column")
            chosen = own or getattr(args, f"{role}_column")
            option = f"--right-{role}-column" if side == "right" else f"--{role}-column"
            columns.append(column(df, [chosen] if chosen else usual, option).alias(role))
        table = df.select(columns).where("name IS NOT NULL OR id IS NOT NULL").localCheckpoint()
        nulls = F.expr("count_if(id IS NULL OR group IS NULL)")
        rows, missing, ids = table.select(
            F.count("*"), nulls, F.count_distinct("group", "id")
        ).collect()[0]
        if not rows:
            raise ValueError("it has no rows.")
        if missing:
            raise ValueError(f"the id or the group is missing in {missing:,} of {rows:,} rows.")
        if ids < rows:
            raise ValueError(
                f"its {rows:,} rows have only {ids:,} distinct ids. If ids are unique only within "
                "a group, name it with --group-column."
            )
        return table


def load_matches(
    spark: SparkSession, left: DataFrame, right: DataFrame, args: argparse.Namespace
) -> DataFrame:
    """The true pairs that could be found: those of which both tables have their row."""
    with failing_as(f"read {args.matches}"):
        df = files.read_with(spark, args.matches, args)
        group = column(df, [args.group_column] if args.group_column else [], "--group-column")
        ids = [column(df, [name], "--match-columns") for name in args.match_columns]
        pairs = df.select(group, *ids).toDF("group", "id_l", "id_r")
        found = pairs = pairs.dropna().distinct().localCheckpoint()  # a NULL says "no match"
        for table, name in ((left, "id_l"), (right, "id_r")):
            found = found.join(table.withColumnRenamed("id", name), ["group", name], "semi")
        total, kept = pairs.count(), found.count()
        if total and not kept:
            raise ValueError(
                "none of its pairs has ids that are in the tables. Check the order of "
                "--match-columns, and write ids alike, not as 1 and 1.0."
            )
        if kept < total:
            print(f"Left out {total - kept:,} known matches with an id that the tables lack.")
        return found


def cleaned(table: DataFrame) -> DataFrame:
    """Adds `clean`, the name with no case, accents or punctuation, or NULL if that is nothing."""
    clean = F.trim(F.regexp_replace(T.strip_accents(F.lower("name")), GAPS, " "))
    return table.withColumn("clean", F.nullif(clean, F.lit("")))


def keys_of(names: DataFrame) -> DataFrame:
    """Both ends of each word, so that one typo leaves a key whole."""
    words = names.withColumn("word", F.explode(F.split("clean", " ")))
    ends = F.expr("array(concat('<', left(word, 4)), concat(right(word, 4), '>'))")
    return words.select("group", "clean", F.explode(ends).alias("key")).distinct()


def candidates(left: DataFrame, right: DataFrame, block: int) -> DataFrame:
    """Pairs of distinct names `l` and `r` that are equal or share a rare key.

    `overlap` is the cosine of their sets of keys, in which a rarer key weighs more.
    """
    left_keys = keys_of(left)
    counts = left_keys.groupBy("group", "key").count()
    sizes = left.groupBy("group").agg(F.count("*").alias("size"))

    def weighted(keys: DataFrame, side: str) -> DataFrame:
        counted = (
            keys.join(counts, ["group", "key"], "left").fillna({"count": 1}).join(sizes, "group")
        )
        weights = counted.withColumn("weight", F.expr("log1p(size / count)"))
        total = F.sum("weight").over(Window.partitionBy("group", "clean"))
        return weights.withColumn(f"total_{side}", total).withColumnRenamed("clean", side)

    on_left = weighted(left_keys, "l").select("group", "l", "key", "total_l").localCheckpoint()
    on_right = weighted(keys_of(right), "r").localCheckpoint()
    blocked = on_right.where(F.col("count") <= block).join(on_left, ["group", "key"])
    shared = blocked.groupBy("group", "l", "r").agg(F.round(F.sum("weight"), 6).alias("shared"))
    rank = F.row_number().over(Window.partitionBy("group", "r").orderBy(F.desc("shared"), "l"))
    shortlist = shared.withColumn("rank", rank).where(F.col("rank") <= SHORTLIST)
    equal = left.join(right, ["group", "clean"]).select("group", "clean", "clean")
    pairs = shortlist.select("group", "l", "r").union(equal).distinct()
    keys = pairs.join(on_right, ["group", "r"]).join(on_left, ["group", "l", "key"])
    overlap = F.expr("sum(weight / sqrt(total_l * total_r))").alias("overlap")
    return keys.groupBy("group", "l", "r").agg(overlap)


def link(left: DataFrame, right: DataFrame, args: argparse.Namespace) -> DataFrame:
    left, right = cleaned(left), cleaned(right)
    known = left.where("clean IS NOT NULL").groupBy("group", "clean")
    names = known.agg(F.min(F.struct("id", "name")).alias("first"), F.count("*").alias("rows"))
    wanted = right.select("group", "clean").dropna().distinct()
    pairs = candidates(names.select("group", "clean"), wanted, args.block)

    spelling = T.jaro_winkler("l", "r") + T.jaccard("l", "r", n=3) + T.fuzz_ratio("l", "r") / 100
    # Rounded, since a sum of weights depends on the order of its rows.
    scored = pairs.withColumn("score", F.round((F.col("overlap") + spelling / 3) / 2, 6))
    order = Window.partitionBy("group", "r").orderBy(F.desc("score"), "l")
    ranks = {"rank": F.row_number().over(order), "second": F.lead("score", 1, 0.0).over(order)}
    best = scored.withColumns(ranks).where("rank = 1")
    best = best.join(names.withColumnRenamed("clean", "l"), ["group", "l"])

    # Left rows of one name tie. Otherwise, an equal name wins however close the runner-up is.
    lead = F.expr("CASE WHEN rows > 1 THEN 0 WHEN l = clean THEN 1 ELSE score - second END")
    verdict = (
        F.when(F.isnull("score"), "no candidate")
        .when(F.col("score") < args.threshold, "weak")
        .when(lead < args.margin, "ambiguous")
        .otherwise("linked")
    )
    every = right.join(best.withColumnRenamed("r", "clean"), ["group", "clean"], "left")
    links = every.select("group", "id", "name", "first.id", "first.name", "score", verdict)
    return links.toDF("group", "id_r", "name_r", "id_l", "name_l", "score", "verdict")


def print_scores(links: DataFrame, matches: DataFrame) -> None:
    made = links.where("verdict = 'linked'")
    right = made.join(matches, ["group", "id_l", "id_r"]).count()
    print("Against the known matches:")
    for name, total in (("precision", made.count()), ("recall", matches.count())):
        print(f"  {name}: " + (f"{right / total:.3f} ({right:,} of {total:,})" if total else "n/a"))


def report(spark: SparkSession, args: argparse.Namespace) -> None:
    left, right = load_names(spark, "left", args), load_names(spark, "right", args)
    matches = load_matches(spark, left, right, args) if args.matches else None
    query = link(left, right, args)
    links = query.localCheckpoint()
    counts = links.groupBy("verdict").count().orderBy(F.desc("count"), "verdict").collect()
    summary = ", ".join(f"{count:,} {verdict}" for verdict, count in counts)
    print(f"{right.count():,} right rows against {left.count():,} left: {summary}")
    for placement in twinudf.explain(query, show=False):
        print(f"  [{placement}]")
    if args.output:
        table = links if args.group_column else links.drop("group")
        table.write.parquet(args.output, mode="errorifexists")
        print(f"Wrote the links to {args.output}")
    if matches is not None:
        print_scores(links, matches)


def main() -> None:
    args = parse_arguments()
    quiet = {"spark.log.level": "OFF", "spark.ui.showConsoleProgress": False}
    spark = twinudf.session(conf=quiet | {"spark.sql.catalogImplementation": "in-memory"})
    with tempfile.TemporaryDirectory() as folder, failing_as("link the tables"):
        if not args.left:
            args.left, args.right, args.matches = write_sample(Path(folder))
        report(spark, args)


if __name__ == "__main__":
    main()
