"""Tells which library a value is from, without importing that library."""

from __future__ import annotations


def library_of(value: object) -> str:
    return type(value).__module__.partition(".")[0]


def is_spark_frame(value: object) -> bool:
    """A DataFrame of PySpark's, classic or Connect."""
    kind = type(value)
    return kind.__module__.startswith("pyspark.sql") and hasattr(kind, "sparkSession")
