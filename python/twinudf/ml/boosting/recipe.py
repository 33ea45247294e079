"""What the runner needs to know about a data set."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from pyspark.sql import DataFrame, SparkSession

LABEL = "label"
UNIT = "unit"
"""Rows of one unit, such as a loan or a query, are all trained on or all held out."""
HELD_OUT = "held_out"
"""Where the files themselves say which rows are for testing."""


class Source(NamedTuple):
    spark: SparkSession
    path: str
    delimiter: str | None = None
    encoding: str = "UTF-8"


class Recipe(NamedTuple):
    task: str
    """"classify", "regress" or "rank"."""
    prepare: Callable[[Source], DataFrame]
    """Gives LABEL, perhaps UNIT and HELD_OUT, and the features. Those are all its other columns:
    numbers, or strings for categories."""
    sample: Callable[[Any], Sequence[str]]
    """The lines of a raw file, from a NumPy generator."""
    sample_name: str
    parameters: Mapping[str, Any] = {}
    """XGBoost's, where they are not its defaults."""
    plausible: str | None = None
    """In SQL, the prepared rows to keep. The runner counts the others."""
