"""The areas under the ROC and precision-recall curves of all the rows of a DataFrame."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from functools import partial

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from twinudf.metrics import curves
from twinudf.metrics.request import Request
from twinudf.metrics.spark import columns
from twinudf.opting_out import internal


def evaluate(rows: DataFrame, request: Request) -> dict[str, float]:
    found = _areas_above(rows, request, request.positive_above)
    if request.takes_any_two and math.isnan(found["auc"]):
        classes = rows.select("label").distinct().limit(3).collect()
        if len(classes) == 2:
            found["auc"] = _areas_above(rows, request, min(classes)[0])["auc"]
    return found


def _areas_above(rows: DataFrame, request: Request, threshold: float | None) -> dict[str, float]:
    """Equal scores become one row, and those rows are cut into ranges. Only a few numbers for each
    range reach the driver."""
    label = "CAST(label AS DOUBLE)"
    share = f"least({label}, 1D)" if threshold is None else f"IF({label} > {threshold!r}D, 1D, 0D)"
    if "weight" in rows.columns:
        positive, negative = (columns.exact_sum(f"{x} * weight") for x in (share, f"(1 - {share})"))
    else:
        positive = columns.exact_sum(share) if threshold is None else F.expr(f"sum({share})")
        negative = F.count("*") - positive
    keys = [role for role in ("score", "tie_break") if role in rows.columns]
    if "tie_break" in keys:  # the rows with no score stay one tie
        rows = rows.withColumn("tie_break", F.when(F.col("score").isNotNull(), F.col("tie_break")))
    order = [F.desc_nulls_last(key) for key in keys]
    ties = rows.groupBy(keys).agg(
        positive.alias("positive"),
        negative.alias("negative"),
        columns.any_of(columns.is_bad(request)).alias("bad"),
    )
    ranges = ties.repartitionByRange(*order).sortWithinPartitions(*order)
    scored = F.col("score").isNotNull().alias("scored")
    ranges = ranges.select(
        F.spark_partition_id().alias("part"), "positive", "negative", "bad", scored
    )
    ranges = ranges.persist()  # both jobs must see the same ranges
    try:
        sums = [columns.exact_sum(name) for name in ("positive", "negative")]
        totals = sorted(ranges.groupBy("part").agg(*sums, F.max("bad")).collect())
        if any(bad for *_, bad in totals):
            columns.raise_for_bad_rows(rows, request)
        above = curves.starts([(total[1], total[2]) for total in totals])
        starts = {total[0]: start for total, start in zip(totals, above, strict=False)}
        integrate = internal("metrics", partial(_integrate, request.convention, starts))
        shares = ranges.mapInArrow(integrate, "discordant double, precision double").collect()
    finally:
        ranges.unpersist()
    return curves.areas([(share[0], share[1]) for share in shares], *above[-1])


def _integrate(
    convention: str, starts: Mapping[int, tuple[float, float]], batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    curve = None
    for batch in filter(len, batches):
        curve = curve or curves.Curve(convention, *starts[batch["part"][0].as_py()])
        positive, negative = batch["positive"].to_numpy(), batch["negative"].to_numpy()
        scored = batch["scored"].true_count
        curve.add(positive[:scored], negative[:scored])
        curve.add(positive[scored:], negative[scored:], retrieved=False)
    if curve:
        yield pa.record_batch({"discordant": [curve.discordant], "precision": [curve.precision]})
