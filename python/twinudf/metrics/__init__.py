"""Exact metrics of a model's scores, for Spark DataFrames, tables in memory and tensors."""

from typing import TYPE_CHECKING, Any

from twinudf.extras import require

require("twinudf.metrics", "arrow")

from twinudf.metrics.api import evaluate, per_group
from twinudf.metrics.boosters import xgboost_metric

if TYPE_CHECKING:
    from twinudf.metrics.evaluator import MetricEvaluator

__all__ = ["MetricEvaluator", "evaluate", "per_group", "xgboost_metric"]


def __getattr__(name: str) -> Any:
    if name != "MetricEvaluator":
        raise AttributeError(f"module 'twinudf.metrics' has no attribute {name!r}")
    from twinudf.metrics.evaluator import MetricEvaluator  # it alone needs PySpark

    return MetricEvaluator
