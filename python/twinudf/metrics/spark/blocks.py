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

_LARGEST_CUTOFF = 100  # for which rows are dropped before the shuffle, by an insertion sort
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

    def step(
        method: Any, df: DataFrame, fields: dict[str, DataType], option: int
    ) -> tuple[DataFrame, int]:
        """Its result, and the number of partitions in that."""
        fields = {"group": id_type, "weight": DoubleType(), **fields}
        schema = StructType([StructField(name, kind) for name, kind in fields.items()])
        given: Any = df._jdf
        result = method(given.queryExecution().toRdd(), given.schema().head().dataType(), option)
        typed = session.internalCreateDataFrame(result, session.parseDataType(schema.json()), False)
        return DataFrame(typed, spark), result.getNumPartitions()

    numbers = columns.break_ties(rows).select(
        "group",
        F.when(columns.is_bad(request), math.nan).otherwise(columns.weight_of(rows)),
        *(F.coalesce(F.col(role).cast("double"), F.lit(math.nan)) for role in ("score", "label")),
    )
    cutoff = max(metric.k or math.inf for metric in request.metrics)
    cutoff = int(cutoff) if cutoff <= _LARGEST_CUTOFF else 0
    blocks, inputs = step(steps.pack, numbers, {"block": ArrayType(DoubleType(), False)}, cutoff)
    # Each task opens a file for each partition, which costs more than its blocks if they are few.
    setting = spark.conf.get("spark.sql.shuffle.partitions") or ""
    count = max(inputs, spark.sparkContext.defaultParallelism)
    count = min(count, int(setting)) if setting.isdigit() else count
    together = blocks.repartition(count, "group").sortWithinPartitions("group")
    values: dict[str, DataType] = {metric.name: DoubleType() for metric in request.metrics}
    groups, _ = step(
        steps.evaluate, together, {"too_large": BooleanType(), **values}, LARGEST_GROUP
    )
    return groups.withColumn("bad", F.isnan("weight"))
