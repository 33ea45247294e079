"""A user's own SQL expression. It is parsed by itself, and never joined to any text of ours."""

from __future__ import annotations

from collections.abc import Mapping

from pyspark.errors import AnalysisException, ParseException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from twinudf.features.datatypes import Type
from twinudf.features.inputs import frames

_HIDDEN = "twinudf "


def type_of(spark: SparkSession, title: str, text: str, columns: Mapping[str, Type]) -> Type:
    """It starts no job."""
    nulls = (F.lit(None).cast(frames.spark_type(kind)) for kind in columns.values())
    df = spark.range(0).select(*nulls).toDF(*columns)
    try:
        result = df.select(F.expr(text)).toDF("result")
        # Spark refuses an aggregate, a window or a generator in a condition.
        df.where(F.expr(text).isNull()).schema  # noqa: B018
        return frames.types_of(result, ["result"])["result"]
    except (AnalysisException, ParseException) as error:
        cause = str(error).strip().partition("\n")[0]
        raise ValueError(
            f"{title}: {text!r} must be a SQL expression of one row's {', '.join(columns)}. {cause}"
        ) from error


def with_column(
    df: DataFrame, name: str, text: str, columns: Mapping[str, str], kind: Type
) -> DataFrame:
    """`columns` gives our SQL over `df` that each of the expression's names stands for."""
    hidden = [F.col(ours).alias(_HIDDEN + ours) for ours in df.columns]
    named = df.select(*hidden, *(F.expr(ours).alias(theirs) for theirs, ours in columns.items()))
    restored = [F.col(_HIDDEN + ours).alias(ours) for ours in df.columns]
    return named.select(*restored, F.expr(text).cast(frames.spark_type(kind)).alias(name))
