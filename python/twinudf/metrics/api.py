"""The entry points, which send a table to Spark or keep it in memory."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterable
from typing import Any

from twinudf.metrics import local
from twinudf.metrics.request import Request


def evaluate(
    df: Any,
    *,
    score: str = "score",
    label: str = "label",
    group: str | None = None,
    weight: str | None = None,
    metrics: str | Iterable[str],
    convention: str = "twinudf",
    tie_break: str | None = None,
    threads: int | None = None,
) -> dict[str, float]:
    """Each metric's value, from one pass over `df`, whatever the order of its rows.

    `df` is a Spark, pandas, Polars or cuDF DataFrame, a PyArrow table, or a dict of NumPy or CuPy
    arrays. `score`, `label`, `group`, `weight` and `tie_break` name its columns.

    `metrics` are ndcg, map, precision, recall and mrr, each of the whole list or with a cutoff such
    as @10, and auc and aucpr. With `group` each is the mean over groups, and a weight is a group's.
    Without, all rows are one list, and auc and aucpr weigh each row.

    A group with nothing relevant is left out, unless `convention` names a peer whose labels, gain,
    divisors and rule for such groups to follow: "xgboost", "sklearn", "trec" or "spark". Ties are
    averaged, unless `tie_break` orders them, largest first. `threads` limits the cores for a table
    on the host.
    """
    request = Request.of(
        metrics,
        convention,
        score=score,
        label=label,
        group=group,
        weight=weight,
        tie_break=tie_break,
    )
    if _in_spark(df):
        from twinudf.metrics import distributed

        results = distributed.evaluate(df, request)
    else:
        results = local.evaluate(df, request, _checked(threads))
    if undefined := [name for name, value in results.items() if math.isnan(value)]:
        warnings.warn(
            f"{', '.join(undefined)}: NaN, because there are no rows, no relevant rows or no "
            "weight, or because auc and aucpr need two classes and got one class.",
            stacklevel=2,
        )
    return results


def per_group(
    df: Any,
    *,
    score: str = "score",
    label: str = "label",
    group: str,
    weight: str | None = None,
    metrics: str | Iterable[str],
    convention: str = "twinudf",
    tie_break: str | None = None,
    threads: int | None = None,
) -> Any:
    """A table of the kind of `df`, with a row for each group: its id, its weight and each metric.

    The arguments are those of `evaluate`. A group that `evaluate` leaves out of a mean has NULL.
    """
    request = Request.of(
        metrics,
        convention,
        score=score,
        label=label,
        group=group,
        weight=weight,
        tie_break=tie_break,
    )
    if group is None:
        raise TypeError("per_group needs the name of a group column.")
    if clashes := {group, weight} & {metric.name for metric in request.metrics}:
        raise ValueError(f"The column {clashes.pop()!r} has a metric's name. Rename it.")
    if _in_spark(df):
        from twinudf.metrics import distributed

        return distributed.per_group(df, request)
    return local.per_group(df, request, _checked(threads))


def _in_spark(df: Any) -> bool:
    return type(df).__module__.startswith("pyspark.sql")


def _checked(threads: int | None) -> int | None:
    if threads is not None and not (isinstance(threads, int) and threads > 0):
        raise ValueError(f"threads must be a positive whole number, got {threads!r}.")
    return threads
