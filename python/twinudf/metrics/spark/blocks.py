"""Each group's metrics on CPU Spark, inside the JVM. GroupMetrics.java has the two steps."""

from __future__ import annotations

import math
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, BooleanType, DataType, DoubleType, StructField, StructType

from twinudf.metrics.request import Request
from twinudf.metrics.spark import columns
from twinudf.spark import jar

LARGEST_GROUP = 100_000
"""A task holds one group on the heap, at about 80 bytes for each row."""

_STEPS = "io.twinudf.functions.ranking.GroupMetrics"


def per_group(rows: DataFrame, request: Request) -> DataFrame:
    """The columns `group`, `weight`, `bad`, `too_large`, and one for each metric.

    Under adaptive execution the rows are read and shuffled during this call.
    """
    spark, id_type = rows.sparkSession, rows.schema["group"].dataType
    session: Any = spark._jsparkSession
    steps = jar.new_instance(spark, _STEPS)
    for metric in request.metrics:
        steps.addMetric(metric.function, metric.convention.upper(), metric.k or 0)

    def step(method: Any, df: DataFrame, fields: dict[str, DataType], *options: int) -> DataFrame:
        fields = {"group": id_type, "weight": DoubleType(), **fields}
        schema = StructType([StructField(name, kind) for name, kind in fields.items()])
        given: Any = df._jdf
        result = method(given.queryExecution().toRdd(), given.schema().head().dataType(), *options)
        typed = session.internalCreateDataFrame(result, session.parseDataType(schema.json()), False)
        return DataFrame(typed, spark)

    numbers = columns.break_ties(rows).select(
        "group",
        F.when(columns.is_bad(request), math.nan).otherwise(columns.weight_of(rows)),
        *(F.coalesce(F.col(role).cast("double"), F.lit(math.nan)) for role in ("score", "label")),
    )
    blocks = step(steps.pack, numbers, {"block": ArrayType(DoubleType(), False)})
    together = blocks.repartition("group").sortWithinPartitions("group")
    values: dict[str, DataType] = {metric.name: DoubleType() for metric in request.metrics}
    groups = step(steps.evaluate, together, {"too_large": BooleanType(), **values}, LARGEST_GROUP)
    return groups.withColumn("bad", F.isnan("weight"))
