"""The flags of a job that reads files, and its message when it cannot."""

from __future__ import annotations

import argparse
import re

from pyspark.sql import DataFrame, SparkSession

from twinudf.spark.files.listing import FORMATS
from twinudf.spark.files.tables import read

_HINTS = {
    "Input Pattern": "Spark takes a bracket or a brace in that name for a pattern. Rename it.",
    "Malformed CSV record": "Each row needs the same fields, with no title or sep= line above.",
    "NumberFormatException": "That field needs a whole number in plain digits, such as -1234.",
    "Unescaped quote character": 'A quote inside a quoted value must be doubled, as in "5"" nail".',
}


def add_options(parser: argparse.ArgumentParser) -> None:
    """The flags that `read_with` follows."""
    parser.add_argument("--format", choices=sorted(set(FORMATS.values())), help="default: by name")
    parser.add_argument("--delimiter", help="of CSV (default: found in each file)")
    parser.add_argument("--encoding", default="UTF-8", help="of CSV")


def read_with(spark: SparkSession, path: str, args: argparse.Namespace) -> DataFrame:
    return read(spark, path, kind=args.format, delimiter=args.delimiter, encoding=args.encoding)


def causes(error: Exception) -> str:
    """Spark's chain of messages without its stack traces."""
    lines = str(error).splitlines()
    chain = [line.split(": ", 2)[-1] for line in lines if line.startswith((": ", "Caused by: "))]
    chain += [line for line in lines if re.match(r"[\w.]+Error: ", line)]  # a Python worker's
    chain = [line for line in chain if not line.startswith("Job aborted")] or lines[:1]
    chain += [hint for phrase, hint in _HINTS.items() if phrase in str(error)]
    return "\n  ".join(dict.fromkeys(line[:400] for line in chain))
