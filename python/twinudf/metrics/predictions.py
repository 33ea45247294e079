"""A score for each row, from the columns that a Spark ML model adds."""

from __future__ import annotations

import math

from pyspark.ml.functions import vector_to_array
from pyspark.ml.linalg import VectorUDT
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from twinudf.metrics.spark.columns import column_named

RAW, PROBABILITY = "rawPrediction", "probability"


def with_numbers(df: DataFrame, name: str) -> DataFrame:
    """If the column holds a binary classifier's vectors, it gets their last elements."""
    if not _holds_vectors(df, name):
        return df
    return df.withColumn(name, F.element_at(_two_classes(name), -1))


def with_odds(df: DataFrame) -> DataFrame:
    """Puts in RAW's place a number that orders the rows as the positive class's probability does.

    RAW's last element does not: a tree's is a count of training rows, and that of naive Bayes is a
    joint likelihood. Where RAW has a negative element it holds margins or logarithms, and their
    difference keeps apart the probabilities that round to 0 or 1. A model that has rows of both
    sorts takes the softmax of RAW, so both sorts get the log-odds.
    """
    if not (_holds_vectors(df, RAW) and _holds_vectors(df, PROBABILITY)):
        return with_numbers(df, RAW)
    raw, p = _two_classes(RAW), F.element_at(_two_classes(PROBABILITY), -1)
    odds = (
        F.when(F.array_min(raw) < 0, F.element_at(raw, -1) - F.element_at(raw, 1))
        .when(p <= 0, -math.inf)
        .when(p >= 1, math.inf)
        .otherwise(F.log(p / (1 - p)))
    )
    return df.withColumn(RAW, odds)


def _holds_vectors(df: DataFrame, name: str) -> bool:
    return name in df.columns and isinstance(df.schema[name].dataType, VectorUDT)


def _two_classes(name: str) -> Column:
    vector = vector_to_array(column_named(name))
    refusal = F.raise_error(f"{name} must hold the scores of one or two classes.")
    return F.when(F.size(vector) > 2, refusal).otherwise(vector)
