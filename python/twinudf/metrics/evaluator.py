"""The metrics as a Spark ML Evaluator."""

from __future__ import annotations

import math
from typing import Any

from pyspark.ml.evaluation import Evaluator
from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.util import DefaultParamsReadable
from pyspark.sql import DataFrame

from twinudf.features.storage.stages import ParamsWritable
from twinudf.metrics import predictions
from twinudf.metrics.api import evaluate
from twinudf.metrics.request import Request


def _param(name: str, meaning: str) -> Param[str]:
    return Param(Params._dummy(), name, meaning, TypeConverters.toString)


# Saved evaluators hold this class's module, its name and the names of its Params.
class MetricEvaluator(Evaluator, DefaultParamsReadable["MetricEvaluator"], ParamsWritable):
    """One of twinudf.metrics, for CrossValidator and TrainValidationSplit. Larger is better.

    `scoreCol` holds numbers, or the vectors of a binary classifier, whose last element is taken.
    With none, the rows rank by a classifier's probability, or under the convention "spark" by
    rawPrediction. A metric with no value raises ValueError.
    """

    metricName = _param("metricName", "such as ndcg@10 or auc")
    scoreCol = _param("scoreCol", "the column of scores, if not a classifier's own")
    labelCol = _param("labelCol", "the column of labels")
    groupCol = _param("groupCol", "the column of group ids, if any")
    weightCol = _param("weightCol", "the column of weights, if any")
    tieBreakCol = _param("tieBreakCol", "the column that orders ties, largest first, if any")
    convention = _param("convention", "twinudf, xgboost, sklearn, trec or spark")

    def __init__(
        self,
        *,
        metricName: str = "auc",
        scoreCol: str | None = None,
        labelCol: str = "label",
        groupCol: str | None = None,
        weightCol: str | None = None,
        tieBreakCol: str | None = None,
        convention: str = "twinudf",
    ) -> None:
        super().__init__()
        Request.of([metricName], convention)
        # All are set, and so saved, since a default might change.
        self._set(metricName=metricName, labelCol=labelCol, convention=convention)
        self._set(scoreCol=scoreCol or "", groupCol=groupCol or "")
        self._set(weightCol=weightCol or "", tieBreakCol=tieBreakCol or "")

    def setParams(self, **params: str) -> MetricEvaluator:
        names = ("metricName", "convention")
        metric, convention = (params.get(name) or self.getOrDefault(name) for name in names)
        Request.of([metric], convention)
        return self._set(**params)

    def setMetricName(self, value: str) -> MetricEvaluator:
        return self.setParams(metricName=value)

    def _evaluate(self, dataset: DataFrame) -> float:
        get: Any = self.getOrDefault
        score = get("scoreCol") or predictions.RAW
        if get("scoreCol") or get("convention") == "spark":
            dataset = predictions.with_numbers(dataset, score)
        else:
            dataset = predictions.with_odds(dataset)
        (value,) = evaluate(
            dataset,
            score=score,
            label=get("labelCol"),
            group=get("groupCol") or None,
            weight=get("weightCol") or None,
            tie_break=get("tieBreakCol") or None,
            metrics=get("metricName"),
            convention=get("convention"),
        ).values()
        if math.isnan(value):  # Spark's tuners would take it for the best
            raise ValueError(
                f"{get('metricName')} has no value for these rows: none is relevant, or they are "
                "of one class. In a CrossValidator, use fewer folds, or a foldCol that gives each "
                "fold both classes."
            )
        return value
