"""Reads a user's Parquet, CSV or JSON path strictly: a damaged file is an error, not fewer rows."""

from __future__ import annotations

import argparse
import re
from collections.abc import Sequence
from pathlib import Path

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

FORMATS = {
    "parquet": "parquet",
    "csv": "csv",
    "tsv": "csv",
    "json": "json",
    "jsonl": "json",
    "ndjson": "json",
}
CSV_HINT = "A CSV file needs its header on the first line, and perhaps --delimiter or --encoding."

_SETTINGS = {
    "spark.sql.csv.parser.columnPruning.enabled": "false",  # or a ragged row goes unnoticed
    "spark.sql.legacy.javaCharsets": "true",  # such as Excel's cp1252
    "spark.sql.legacy.parquet.nanosAsLong": "true",  # pandas' timestamps
}


def read(
    spark: SparkSession,
    path: str,
    *,
    kind: str | None = None,
    delimiter: str | None = None,
    encoding: str = "UTF-8",
) -> DataFrame:
    """A file, a folder of files or a URL, as the `kind` that its name gives unless one is passed.

    CSV has a header, and its columns are strings. JSON is one array, or one record on each line.
    """
    _prepare(spark, path)
    suffix = suffix_of(path)
    if not (kind := kind or FORMATS.get(suffix)):
        raise ValueError(f"no file name ends in .{', .'.join(FORMATS)}. Name the format.")

    options = {"mode": "FAILFAST"}
    if _is_plain(path) and Path(path).is_dir() and FORMATS.get(suffix) == kind:
        options["pathGlobFilter"] = "*." + "".join(f"[{c}{c.upper()}]" for c in suffix) + "*"
    reader = spark.read.format(kind).options(**options)
    if kind == "parquet":
        return reader.load(path)

    lines = _not_blank(spark.read.options(**options).text(path))
    first = first_line(lines, is_utf8=kind != "json" and encoding == "UTF-8")
    if kind == "json":
        return reader.load(path, multiLine=first.lstrip().startswith("["))
    separator = delimiter or ("\t" if suffix == "tsv" else ",")
    if first.startswith(separator):
        raise ValueError("its first column has no name. In pandas, save it with index=False.")
    # A regular expression sees U+FFFD for invalid bytes, and `contains` sees the bytes.
    is_invalid = F.col("value").rlike("\ufffd") & ~F.col("value").contains("\ufffd")
    odd_lines = F.sum(F.regexp_count("value", F.lit('"')) % 2)
    odd, invalid = lines.select(odd_lines, F.count_if(is_invalid)).collect()[0]
    if invalid and encoding == "UTF-8":
        raise ValueError("it is not UTF-8. Name its encoding, such as --encoding cp1252.")
    table = reader.load(
        path,
        header=True,
        enforceSchema=False,  # or the files of a folder could order their columns differently
        # That mode takes the first line's end for every line's, so it is on only if needed.
        multiLine=bool(odd) or encoding != "UTF-8",
        escape='"',
        sep=separator,
        encoding=encoding,
    )
    if odd % 2:
        _refuse_open_quote(table)
    return table


def add_options(parser: argparse.ArgumentParser) -> None:
    """The flags that `read_with` follows."""
    parser.add_argument("--format", choices=sorted(set(FORMATS.values())), help="default: by name")
    parser.add_argument("--delimiter", help="of CSV (default: a comma, or a tab for .tsv)")
    parser.add_argument("--encoding", default="UTF-8", help="of CSV")


def read_with(spark: SparkSession, path: str, args: argparse.Namespace) -> DataFrame:
    return read(spark, path, kind=args.format, delimiter=args.delimiter, encoding=args.encoding)


def find_column(df: DataFrame, wanted: Sequence[str]) -> Column | None:
    """The first that it has, whatever the case and the space around its name."""
    names = {name.strip().lower(): name for name in df.columns}
    name = next((names[n.lower()] for n in wanted if n.lower() in names), None)
    return None if name is None else df["`" + name.replace("`", "``") + "`"]


def require_column(df: DataFrame, wanted: Sequence[str], option: str) -> Column:
    if (found := find_column(df, wanted)) is None:
        raise ValueError(
            f"it has no column {' or '.join(map(repr, wanted))}, only {df.columns}. Name one with "
            f"{option}. {CSV_HINT}"
        )
    return found


def read_bare(spark: SparkSession, path: str, schema: str, delimiter: str) -> DataFrame:
    """Delimited text with no header and no quotes, under any name. `schema` is in Spark's DDL."""
    _prepare(spark, path)
    return spark.read.csv(path, schema, sep=delimiter, quote="", mode="FAILFAST")


def read_lines(spark: SparkSession, path: str) -> DataFrame:
    """The column `value`, for each line that is not blank."""
    _prepare(spark, path)
    suffix_of(path)
    return _not_blank(spark.read.text(path))


def _not_blank(text: DataFrame) -> DataFrame:
    return text.select("value").where(F.col("value").rlike(r"\S"))


def first_line(lines: DataFrame, *, is_utf8: bool = True) -> str:
    first = lines.first()
    if first is None:
        raise ValueError("it is empty.")
    if is_utf8 and "\0" in first[0]:
        raise ValueError("it is not UTF-8 text, and may be UTF-16. Save it as UTF-8.")
    return str(first[0])


def _prepare(spark: SparkSession, path: str) -> None:
    for key, value in _SETTINGS.items():
        spark.conf.set(key, value)
    if _is_plain(path) and (special := re.search(r"[][{}*?\\]", str(Path(path).absolute()))):
        raise ValueError(f"Spark takes the {special[0]} in its path for a pattern. Rename it.")


def _is_plain(path: str) -> bool:
    """Unlike s3://bucket/x, or dbfs:/x."""
    return not re.match(r"[A-Za-z][\w+.-]+:/", path)


def suffix_of(path: str) -> str:
    """The known suffix in the path's name or, for a folder, the commonest among its files."""
    named = Path(path)
    if _is_plain(path) and not named.exists():
        raise ValueError("there is no such file or folder.")
    files = sorted(named.rglob("[!._]*")) if named.is_dir() else []
    suffixes = [s for file in [*files, named] for s in file.name.lower().split(".")[1:]]
    return max((s for s in FORMATS if s in suffixes), key=suffixes.count, default="")


def _refuse_open_quote(table: DataFrame) -> None:
    """Spark lets a quote that is never closed swallow the rows after it."""
    if table.where(F.concat_ws("", "*").contains("\n")).first():
        raise ValueError(
            'it has an odd number of quotes ("), and a value that spans lines. Close that quote.'
        )


def causes(error: Exception) -> str:
    """Spark's chain of messages without its stack traces."""
    lines = str(error).splitlines()
    chain = [line.split(": ", 2)[-1] for line in lines if line.startswith((": ", "Caused by: "))]
    chain = [line for line in chain if not line.startswith("Job aborted")]
    if "CSV header does not conform" in str(error):
        chain.append("Each file must have the same columns in one order, and each column a name.")
    return "\n  ".join(dict.fromkeys(line[:400] for line in chain or lines[:1]))
