"""Log loss and RMSE, which are means over rows. The formulas serve arrays and Spark columns."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from twinudf.metrics.request import Metric, Request
from twinudf.metrics.tables import Rows

# Each peer raises a smaller probability to this, so that one certain mistake is not infinite.
_LEAST_PROBABILITY = {"sklearn": sys.float_info.epsilon, "spark": 1e-15}
_XGBOOSTS_LEAST_PROBABILITY = 1e-16


def of_rows(
    metric: Metric, score: Any, label: Any, clipped_log: Callable[[Any, float], Any]
) -> Any:
    """Each row's term of the mean, from doubles."""
    if metric.function == "rmse":
        return (score - label) * (score - label)
    least = _LEAST_PROBABILITY.get(metric.convention, _XGBOOSTS_LEAST_PROBABILITY)
    return 0 - label * clipped_log(score, least) - (1 - label) * clipped_log(1 - score, least)


def finish(metric: Metric, mean: Any) -> Any:
    return mean**0.5 if metric.function == "rmse" else mean


def in_memory(metric: Metric, rows: Rows) -> Any:
    """`of_rows` for rows that have been checked."""
    score, label = (rows.values[role].astype(np.float64, copy=False) for role in ("score", "label"))
    return of_rows(metric, score, label, lambda x, least: rows.xp.log(rows.xp.maximum(x, least)))


def evaluate(rows: Rows, request: Request) -> dict[str, float]:
    rows.check(request)
    weights = rows.values.get("weight")
    whole = len(rows) if weights is None else float(weights.sum(dtype=np.float64))

    def value(metric: Metric) -> float:
        terms = in_memory(metric, rows)
        total = float((terms if weights is None else terms * weights).sum())
        return float(finish(metric, total / whole))

    return {metric.name: value(metric) if whole else math.nan for metric in request.metrics}
