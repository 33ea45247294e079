"""A metric in the form that XGBoost calls."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from twinudf.catalogue import PREFIX
from twinudf.metrics.api import evaluate
from twinudf.metrics.request import Request


def xgboost_metric(
    metric: str, *, convention: str = "twinudf"
) -> Callable[[Any, Any], tuple[str, float]]:
    """For `xgboost.train(custom_metric=...)`, with `maximize=True` unless it is logloss or rmse.

    It takes the labels, the groups and the weights from the DMatrix, and reports as
    `twin_<metric>`: XGBoost would mix up the values of two metrics of one name.
    """
    if Request.of([metric], convention).has("coverage"):
        raise ValueError("coverage needs item ids, which a DMatrix does not hold.")
    return partial(_evaluate, metric, convention)


def _evaluate(metric: str, convention: str, predictions: Any, matrix: Any) -> tuple[str, float]:
    if not hasattr(matrix, "get_label"):
        raise TypeError("xgboost_metric is for xgboost.train's custom_metric, not for eval_metric.")
    columns = {"score": predictions, "label": matrix.get_label()}
    sizes = np.diff(matrix.get_uint_info("group_ptr")).astype(np.int64)
    if len(sizes):
        columns["group"] = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    if len(weights := matrix.get_weight()):
        columns["weight"] = np.repeat(weights, sizes) if len(weights) == len(sizes) else weights
    roles: dict[str, Any] = {role: role for role in columns}
    values = evaluate(columns, **roles, metrics=metric, convention=convention)
    return PREFIX + metric, values[metric]
