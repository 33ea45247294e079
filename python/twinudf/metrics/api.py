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
    item: str | None = None,
    catalogue_size: int | None = None,
    threads: int | None = None,
) -> dict[str, float]:
    """Each metric's value, whatever the order of the rows of `df`.

    `df` is a Spark, pandas, Polars or cuDF DataFrame, a PyArrow table, or a dict of arrays or
    tensors of NumPy, CuPy, PyTorch or TensorFlow, of shape (n,) or (n, 1). `score`, `label`,
    `group`, `weight`, `tie_break` and `item` name its columns.

    `metrics` are ndcg, map, precision, recall, mrr and hit_rate, each of the whole list or with a
    cutoff such as @10, and auc and aucpr. With `group` each is the mean over groups, and a weight
    is a group's. Without, all rows are one list, and auc and aucpr weigh each row. logloss and rmse
    are always means over the rows. coverage@k is the share of the catalogue that is among the first
    k of some group. The catalogue has `catalogue_size` items, or else those in the column `item`.

    A group with nothing relevant is left out, unless `convention` names a peer whose labels, gain,
    divisors and rule for such groups to follow: "xgboost", "sklearn", "trec" or "spark". Ties are
    averaged, unless `tie_break` orders them, largest first. `threads` limits the cores for a table
    on the host.
    """
    columns = {"score": score, "label": label, "group": group, "weight": weight}
    columns |= {"tie_break": tie_break, "item": item}
    request = Request.of(metrics, convention, columns, catalogue_size)
    if _in_spark(df):
        from twinudf.metrics.spark import evaluation

        results = evaluation.evaluate(df, request)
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
    A dict of tensors gives a dict of NumPy or CuPy arrays.
    """
    columns = {"score": score, "label": label, "group": group, "weight": weight}
    names = Request.of(metrics, convention)
    if names.has("coverage"):
        raise ValueError("coverage is a measure of all the groups together. Use evaluate.")
    request = Request.of(
        [m.name for m in names.metrics], convention, columns | {"tie_break": tie_break}
    )
    if group is None:
        raise TypeError("per_group needs the name of a group column.")
    if clashes := {group, weight} & {metric.name for metric in request.metrics}:
        raise ValueError(f"The column {clashes.pop()!r} has a metric's name. Rename it.")
    if _in_spark(df):
        from twinudf.metrics.spark import evaluation

        return evaluation.per_group(df, request)
    return local.per_group(df, request, _checked(threads))


def _in_spark(df: Any) -> bool:
    return type(df).__module__.startswith("pyspark.sql")


def _checked(threads: int | None) -> int | None:
    if threads is not None and not (isinstance(threads, int) and threads > 0):
        raise ValueError(f"threads must be a positive whole number, got {threads!r}.")
    return threads
