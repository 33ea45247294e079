"""Hit rate and coverage in Spark SQL. metrics/top_k.py explains the formula."""

from __future__ import annotations

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from twinudf.metrics import top_k
from twinudf.metrics.request import Request
from twinudf.metrics.spark import columns


def log_miss(k: int | None, key: Column) -> Column:
    """The logarithm of the chance that a row is not among its group's first k, given that the rows
    before it with the same score and `key` are not."""
    score = F.col("score").cast("double") + 0  # one zero
    tie = F.col("group"), score
    above = F.rank().over(Window.partitionBy("group").orderBy(score.desc_nulls_last())) - 1
    tied = F.count("*").over(Window.partitionBy(*tie))
    earlier = F.row_number().over(Window.partitionBy(*tie, key).orderBy("group")) - 1
    shown = F.greatest(F.lit(k or top_k.NO_CUTOFF).cast("long") - above, F.lit(0))
    chance = shown / F.greatest(tied - earlier, F.lit(1))
    missed = F.when(chance >= 1, top_k.LOG_ZERO).otherwise(F.log1p(-chance))
    return F.when(score.isNull(), 0.0).otherwise(missed)


def chance_of_any(log_misses: str) -> Column:
    """An aggregate of a column of `log_miss`."""
    return F.abs(F.expm1(F.sum(log_misses)))


def coverage(rows: DataFrame, request: Request) -> dict[str, float]:
    ranked = columns.break_ties(columns.with_one_group(rows).repartition("group"))
    misses = {f"miss_{i}": log_miss(m.k, F.col("item")) for i, m in enumerate(request.metrics)}
    items = ranked.withColumns(misses).groupBy("item")
    chances = items.agg(
        columns.any_of(columns.is_bad(request)).alias("bad"),
        *(chance_of_any(name).alias(name) for name in misses),
    )
    sums = (columns.exact_sum(name) for name in misses)
    bad, count, *covered = chances.select(F.max("bad"), F.count("*"), *sums).collect()[0]
    if bad:
        columns.raise_for_bad_rows(rows, request)
    return top_k.shares_of_catalogue(request, covered, count)
