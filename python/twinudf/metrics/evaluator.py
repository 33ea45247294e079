"""The metrics as a Spark ML Evaluator."""

from __future__ import annotations

import math
from typing import Any

from pyspark.ml.evaluation import Evaluator
from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.util import DefaultParamsReadable
from pyspark.sql import DataFrame

from twinudf.features.spark.stage_writer import ParamsWritable
from twinudf.metrics import predictions
from twinudf.metrics.api import evaluate
from twinudf.metrics.request import Family, Metric, Request

_SCORES_OF_LOSSES = {"logloss": predictions.PROBABILITY, "rmse": "prediction"}


def _param(name: str, meaning: str) -> Param[str]:
    return Param(Params._dummy(), name, meaning, TypeConverters.toString)


# Saved evaluators hold this class's module, its name and the names of its Params.
class MetricEvaluator(Evaluator, DefaultParamsReadable["MetricEvaluator"], ParamsWritable):
    """One of twinudf.metrics, for CrossValidator and TrainValidationSplit.

    `scoreCol` holds numbers, or the vectors of a binary classifier, whose last element is taken.
    With none, the rows rank by a classifier's probability, or under the convention "spark" by
    rawPrediction. logloss takes the probability, and rmse the column `prediction`. A metric with no
    value raises ValueError.
    """

    metricName = _param("metricName", "such as ndcg@10 or auc")
    scoreCol = _param("scoreCol", "the column of scores, if not a classifier's own")
    labelCol = _param("labelCol", "the column of labels")
    groupCol = _param("groupCol", "the column of group ids, if any")
    weightCol = _param("weightCol", "the column of weights, if any")
    tieBreakCol = _param("tieBreakCol", "the column that orders ties, largest first, if any")
    itemCol = _param("itemCol", "the column of item ids, for coverage")
    catalogueSize = Param(
        Params._dummy(), "catalogueSize", "for coverage; 0 counts the items", TypeConverters.toInt
    )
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
        itemCol: str | None = None,
        catalogueSize: int | None = None,
        convention: str = "twinudf",
    ) -> None:
        super().__init__()
        Request.of([metricName], convention, None, catalogueSize or None)
        # All are set, and so saved, since a default might change.
        self._set(metricName=metricName, labelCol=labelCol, convention=convention)
        self._set(scoreCol=scoreCol or "", groupCol=groupCol or "")
        self._set(weightCol=weightCol or "", tieBreakCol=tieBreakCol or "")
        self._set(itemCol=itemCol or "", catalogueSize=catalogueSize or 0)

    def setParams(self, **params: Any) -> MetricEvaluator:
        names = ("metricName", "convention")
        metric, convention = (params.get(name) or self.getOrDefault(name) for name in names)
        Request.of([metric], convention)
        return self._set(**params)

    def setMetricName(self, value: str) -> MetricEvaluator:
        return self.setParams(metricName=value)

    def isLargerBetter(self) -> bool:
        return self._metric().family is not Family.LOSS

    def _metric(self) -> Metric:
        return Metric.parse(self.getOrDefault("metricName"), self.getOrDefault("convention"))

    def _evaluate(self, dataset: DataFrame) -> float:
        get: Any = self.getOrDefault
        named = get("scoreCol") or _SCORES_OF_LOSSES.get(self._metric().function)
        score = named or predictions.RAW
        if named or get("convention") == "spark":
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
            item=get("itemCol") or None,
            catalogue_size=get("catalogueSize") or None,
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
