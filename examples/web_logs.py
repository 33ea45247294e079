"""Decodes URLs, counts words and ranks rows by similarity, and says where each function ran.

    twinudf submit examples/web_logs.py [PATH ...]

Each step runs if the data has its column. With no path, a small sample is generated.
"""

from __future__ import annotations

import argparse
import json
import math
import random
import sys
import tempfile
from pathlib import Path
from urllib.parse import quote_plus

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

import twinudf
from twinudf import functions as T
from twinudf.spark import files

USUAL_NAMES = {
    "url": ("url", "target", "referrer"),
    "text": ("text", "title"),
    "vector": ("vector", "embedding"),
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("paths", nargs="*", metavar="PATH", help="a file or a folder of files")
    files.add_options(parser)
    for role, names in USUAL_NAMES.items():
        parser.add_argument(f"--{role}-column", help=f"default: {' or '.join(names)}")
    parser.add_argument(
        "--query", type=float, nargs="+", help="the vector to rank by (default: the first)"
    )
    parser.add_argument("--top", type=int, default=5, help="rows to show")
    args = parser.parse_args()
    if args.query and not (any(args.query) and all(map(math.isfinite, args.query))):
        parser.error("--query needs finite numbers, and one that is not zero")
    return args


def write_sample(path: Path) -> None:
    rng = random.Random(0)
    topics = ["café au lait", "火星 探査", "gpu & spark", "50% off", "straße der einheit"]
    with path.open("w", encoding="utf-8") as file:
        for row in range(1000):
            topic = rng.randrange(len(topics))
            query = topics[topic] if row % 97 == 0 else quote_plus(topics[topic])
            record = {
                "url": f"/search?q={query}",
                "text": f"result {row} for {topics[topic]}",
                "vector": [round(rng.gauss(axis == topic, 0.2), 3) for axis in range(8)],
            }
            print(json.dumps(record), file=file)


def find_columns(df: DataFrame, args: argparse.Namespace) -> dict[str, Column]:
    found = {}
    for role, usual in USUAL_NAMES.items():
        chosen = getattr(args, f"{role}_column")
        if (column := files.find_column(df, [chosen] if chosen else usual)) is not None:
            found[role] = column
        elif chosen:
            raise ValueError(f"it has no column {chosen!r}, only {df.columns}.")
    if not found:
        raise ValueError(
            f"it has no URL, text or vector column, only {df.columns}. Name one with --url-column, "
            f"--text-column or --vector-column. {files.CSV_HINT}"
        )
    return found


def show(title: str, result: DataFrame) -> None:
    rows = result.collect()
    print(f"\n{title}")
    for row in rows:
        print("  " + ", ".join(f"{name}: {value!r:.80}" for name, value in row.asDict().items()))
    for placement in twinudf.explain(result, show=False):
        print(f"  [{placement}]")


def decode_urls(df: DataFrame, url: Column, top: int) -> None:
    urls = df.select(url.alias("raw"), T.try_url_decode(url).alias("url"))
    malformed = F.count("raw") - F.count("url")
    show("URLs", urls.agg(F.count("raw").alias("urls"), malformed.alias("malformed")))
    changed = urls.where("url != raw").groupBy("url").count()
    show("Commonest URLs that decoding changes", changed.orderBy(F.desc("count"), "url").limit(top))


def count_words(df: DataFrame, text: Column) -> None:
    spaced = F.replace(text, F.lit("\u00a0"), F.lit(" "))  # word_count splits at ASCII space only
    words = df.select(T.word_count(spaced).alias("n"))
    show("Words", words.selectExpr("count(n) AS texts", "sum(n) AS words", "max(n) AS longest"))


def rank(df: DataFrame, vector: Column, label: Column, query: list[float] | None, top: int) -> None:
    kind = df.select(vector).dtypes[0][1]
    if kind == "string":  # as CSV holds it: [0.1, 0.2]
        vector = F.from_json(vector, "array<double>", {"mode": "FAILFAST"})
    elif kind.startswith("array<") and kind != "array<float>":
        vector = vector.cast("array<double>")
    rows = df.select(label.alias("row"), vector.alias("vector"))

    def scored(other: str | list[float]) -> DataFrame:
        """Leaves out the rows that have no direction: NULL, zero or NaN."""
        similarity = T.cosine_similarity("vector", other)
        return rows.withColumn("similarity", similarity).where("similarity <= 1")

    if query is None and (first := scored("vector").first()):
        query = first["vector"]
    ranked = scored(query or "vector").select("row", "similarity")
    show("Most similar rows", ranked.orderBy(F.desc("similarity"), "row").limit(top))
    if unranked := rows.where("vector IS NOT NULL").count() - ranked.count():
        print(f"  Left out {unranked:,} vectors that are zero or hold NULL, NaN or an infinity.")


def report(df: DataFrame, args: argparse.Namespace) -> None:
    columns = find_columns(df, args)
    if "url" in columns:
        decode_urls(df, columns["url"], args.top)
    if "text" in columns:
        count_words(df, columns["text"])
    if "vector" in columns:
        first_column = df[0]
        rank(df, columns["vector"], columns.get("text", first_column), args.query, args.top)


def main() -> None:
    args = parse_arguments()
    quiet = {"spark.log.level": "OFF", "spark.ui.showConsoleProgress": False}
    spark = twinudf.session(conf=quiet | {"spark.sql.catalogImplementation": "in-memory"})
    with tempfile.TemporaryDirectory() as folder:
        if not args.paths:
            write_sample(Path(folder, "sample.jsonl"))
        for path in args.paths or [Path(folder, "sample.jsonl").as_uri()]:
            print(f"\n== {path if args.paths else 'a generated sample'}")
            try:
                report(files.read_with(spark, path, args), args)
            except (ValueError, PySparkException, Py4JJavaError) as error:
                sys.exit(f"Cannot process {path}: {files.causes(error)}")


if __name__ == "__main__":
    main()
