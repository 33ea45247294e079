"""Each group's metrics by `collect_list` and the array functions, which the plugin runs."""

from __future__ import annotations

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from twinudf.catalogue import PREFIX
from twinudf.metrics.request import Metric, Request
from twinudf.metrics.spark import columns, top_k


def per_group(rows: DataFrame, request: Request) -> DataFrame:
    """The columns `group`, `weight`, `bad`, `too_large`, and one for each metric."""
    # Lists do not shrink, so collecting them before the shuffle too would gain nothing.
    rows = columns.break_ties(rows.repartition("group"))
    weight, bad = F.lit(1.0), columns.any_of(columns.is_bad(request))
    if "weight" in rows.columns:
        weight = F.min(columns.weight_of(rows))
        bad |= weight < F.max(columns.weight_of(rows))
    hits = {f"hit_{m.k}": m.k for m in request.metrics if m.function == "hit_rate"}
    relevant = F.col("label") > 0
    for name, k in hits.items():
        rows = rows.withColumn(name, F.when(relevant, top_k.log_miss(k, relevant)).otherwise(0.0))
    lists = rows.groupBy("group").agg(
        F.collect_list(F.struct("score", "label")).alias("items"),
        weight.alias("weight"),
        bad.alias("bad"),
        *(top_k.chance_of_any(name).alias(name) for name in hits),
    )

    def value(metric: Metric) -> Column:
        arguments = F.col("items.score"), F.col("items.label"), *map(F.lit, metric.options)
        found = F.when(~F.col("bad"), F.call_function(PREFIX + metric.kernel, *arguments))
        is_hit_rate = metric.function == "hit_rate"
        return F.when(found.isNotNull(), F.col(f"hit_{metric.k}")) if is_hit_rate else found

    values = (value(metric).alias(metric.name) for metric in request.metrics)
    return lists.select("group", "weight", "bad", F.lit(False).alias("too_large"), *values)
