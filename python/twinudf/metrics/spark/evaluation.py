"""`evaluate` and `per_group` for a Spark DataFrame."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from twinudf.extras import require
from twinudf.metrics import losses
from twinudf.metrics.request import Family, Metric, Request
from twinudf.metrics.spark import areas, blocks, buckets, columns, lists, top_k
from twinudf.metrics.spark.columns import column_named, exact_sum
from twinudf.spark import jar
from twinudf.spark.jar import reach_jar
from twinudf.spark.registration import ensure_registered
from twinudf.spark.state import is_connect

require("twinudf.metrics in Spark", "pandas")  # for mapInArrow


def evaluate(df: DataFrame, request: Request) -> dict[str, float]:
    rows = columns.by_role(df, request)
    parts = request.by_family(areas_by_list="group" in request.columns)
    results: dict[str, float] = {}
    rows = rows.persist() if len(parts) > 1 else rows  # so that `df` is still read once
    try:
        for family, part in parts.items():
            results |= _EVALUATE[family](rows.select(*part.columns), part)
    finally:
        if len(parts) > 1:
            rows.unpersist()
    return {metric.name: results[metric.name] for metric in request.metrics}


def per_group(df: DataFrame, request: Request) -> DataFrame:
    """Checks the rows now, so that the error comes here and counts them all."""
    rows = columns.by_role(df, request)
    columns.check(rows, request)
    parts, found = request.by_family(areas_by_list=True), None
    if Family.LIST in parts:
        for found, may_fail in _attempts(rows, parts[Family.LIST]):
            if not may_fail or found.where("too_large").isEmpty():
                break
    if Family.LOSS in parts:
        means = (_finished(m, F.mean(_row_loss(m))) for m in parts[Family.LOSS].metrics)
        by_group = rows.groupBy("group").agg(F.min(columns.weight_of(rows)).alias("weight"), *means)
        found = by_group if found is None else found.join(by_group.drop("weight"), "group")
    assert found is not None
    kept = [role for role in ("group", "weight") if role in request.columns]
    return found.select(
        *(F.col(role).alias(request.columns[role]) for role in kept),
        *(column_named(metric.name) for metric in request.metrics),
    )


def _attempts(rows: DataFrame, request: Request) -> Iterator[tuple[DataFrame, bool]]:
    """Each group's metrics by the ways that this session has, fastest first, and whether a group
    may be `too_large` for that way. None is for the last."""
    spark, rows = rows.sparkSession, columns.with_one_group(rows)
    if jar.plugin_is_on(spark):
        if ensure_registered(spark).route == "jvm":
            yield lists.per_group(rows, request), False
            return
    elif "group" in request.columns and not is_connect(spark) and reach_jar(spark):
        yield blocks.per_group(rows, request), True
    yield buckets.per_group(rows, request), False


def _means_of_groups(rows: DataFrame, request: Request) -> dict[str, float]:
    sums = [F.expr(f"max(CAST({flag} AS INT))") for flag in ("bad", "too_large")]
    for metric in request.metrics:
        value = f"`{metric.name}`"
        sums += [exact_sum(f"{value} * weight"), exact_sum(f"IF({value} IS NULL, NULL, weight)")]
    for groups, _ in _attempts(rows, request):
        bad, too_large, *totals = groups.select(sums).collect()[0]
        if bad:
            columns.raise_for_bad_rows(columns.with_one_group(rows), request)
        if not too_large:
            break
    return {
        metric.name: total / weight if weight else math.nan
        for metric, total, weight in zip(request.metrics, totals[::2], totals[1::2], strict=True)
    }


def _losses(rows: DataFrame, request: Request) -> dict[str, float]:
    weight = columns.weight_of(rows)
    terms = {"whole": weight}
    terms |= {f"term_{i}": _row_loss(m) * weight for i, m in enumerate(request.metrics)}
    sums = map(exact_sum, terms)
    bad = columns.any_of(columns.is_bad(request))
    is_bad, whole, *totals = rows.withColumns(terms).select(bad, *sums).collect()[0]
    if is_bad:
        columns.raise_for_bad_rows(rows, request)
    return {
        metric.name: losses.finish(metric, total / whole) if whole else math.nan
        for metric, total in zip(request.metrics, totals, strict=True)
    }


def _row_loss(metric: Metric) -> Column:
    def clipped_log(x: Column, least: float) -> Column:
        return F.log(F.greatest(x, F.lit(least)))

    score, label = (F.col(role).cast("double") for role in ("score", "label"))
    loss: Column = losses.of_rows(metric, score, label, clipped_log)
    return loss


def _finished(metric: Metric, mean: Column) -> Column:
    loss: Column = losses.finish(metric, mean)
    return loss.alias(metric.name)


_EVALUATE: dict[Family, Callable[[DataFrame, Request], dict[str, float]]] = {
    Family.AREA: areas.evaluate,
    Family.LIST: _means_of_groups,
    Family.LOSS: _losses,
    Family.COVERAGE: top_k.coverage,
}
