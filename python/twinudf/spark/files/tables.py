"""The files of a path as one table."""

from __future__ import annotations

from functools import reduce

from pyspark.sql import DataFrame, SparkSession

from twinudf.spark.files import delimited, records
from twinudf.spark.files.columns import quoted
from twinudf.spark.files.listing import FORMATS, Listing


def read(
    spark: SparkSession,
    path: str,
    *,
    kind: str | None = None,
    delimiter: str | None = None,
    encoding: str = "UTF-8",
) -> DataFrame:
    """A file, a folder, a pattern or a URL, as the `kind` that the names give unless one is passed.

    CSV has a header, and its columns are strings. JSON is one array, or one record on each line.
    """
    files = Listing.of(spark, path)
    kind = kind or _format_of(files)
    if kind == "parquet":
        return files.load(kind, mergeSchema=True)  # or one file would decide the columns
    if kind == "json":
        return reduce(_union, records.parts(files))
    parts = list(delimited.parts(files, delimiter, encoding, header=True))
    tables = list(map(delimited.with_header, parts))
    for part, table in zip(parts, tables, strict=True):
        if odd := set(map(str.lower, table.columns)) ^ set(map(str.lower, tables[0].columns)):
            raise ValueError(
                f"only one of {parts[0].name} and {part.name} has the column {min(odd)!r}. Each "
                "file needs a header with the same names."
            )
    return reduce(_union, tables)


def _format_of(files: Listing) -> str:
    kind, *others = found = files.formats()
    if others:
        raise ValueError(
            f"the names {' and '.join(found.values())} do not give one format. Choose files with a "
            "pattern, such as 'logs/*.csv', or read them all with --format."
        )
    if not kind:
        raise ValueError(f"no file name ends in .{', .'.join(FORMATS)}. Name the format.")
    return kind


def _union(a: DataFrame, b: DataFrame) -> DataFrame:
    """A column that is text in either is text in both, or Spark would make 007 a number."""
    texts = {name for name, kind in a.dtypes + b.dtypes if kind == "string"}
    a, b = (
        x.withColumns({n: x[quoted(n)].cast("string") for n in x.columns if n in texts})
        for x in (a, b)
    )
    return a.unionByName(b, allowMissingColumns=True)
