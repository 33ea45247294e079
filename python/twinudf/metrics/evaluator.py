"""The metrics as a Spark ML Evaluator."""

from __future__ import annotations

from typing import Any

from pyspark.ml.evaluation import Evaluator
from pyspark.ml.functions import vector_to_array
from pyspark.ml.linalg import VectorUDT
from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.util import DefaultParamsReadable, DefaultParamsWritable
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from twinudf.metrics.api import evaluate
from twinudf.metrics.distributed import column_named
from twinudf.metrics.request import Request


def _param(name: str, meaning: str) -> Param[str]:
    return Param(Params._dummy(), name, meaning, TypeConverters.toString)


# Saved evaluators hold this class's module, its name and the names of its Params.
class MetricEvaluator(Evaluator, DefaultParamsReadable["MetricEvaluator"], DefaultParamsWritable):
    """One of twinudf.metrics, for CrossValidator and TrainValidationSplit. Larger is better.

    `scoreCol` holds numbers, or the vectors of a binary classifier, whose last element is taken.
    """

    metricName = _param("metricName", "such as ndcg@10 or auc")
    scoreCol = _param("scoreCol", "the column of scores")
    labelCol = _param("labelCol", "the column of labels")
    groupCol = _param("groupCol", "the column of group ids, if any")
    weightCol = _param("weightCol", "the column of weights, if any")
    tieBreakCol = _param("tieBreakCol", "the column that orders ties, largest first, if any")
    convention = _param("convention", "twinudf, xgboost, sklearn, trec or spark")

    def __init__(
        self,
        *,
        metricName: str = "auc",
        scoreCol: str = "rawPrediction",
        labelCol: str = "label",
        groupCol: str | None = None,
        weightCol: str | None = None,
        tieBreakCol: str | None = None,
        convention: str = "twinudf",
    ) -> None:
        super().__init__()
        Request.of([metricName], convention)
        self._set(
            metricName=metricName, scoreCol=scoreCol, labelCol=labelCol, convention=convention
        )
        self._set(groupCol=groupCol or "", weightCol=weightCol or "", tieBreakCol=tieBreakCol or "")

    def setParams(self, **params: str) -> MetricEvaluator:
        names = ("metricName", "convention")
        metric, convention = (params.get(name) or self.getOrDefault(name) for name in names)
        Request.of([metric], convention)
        return self._set(**params)

    def setMetricName(self, value: str) -> MetricEvaluator:
        return self.setParams(metricName=value)

    def _evaluate(self, dataset: DataFrame) -> float:
        get: Any = self.getOrDefault
        score = get("scoreCol")
        if score in dataset.columns and isinstance(dataset.schema[score].dataType, VectorUDT):
            vector = vector_to_array(column_named(score))
            refusal = F.raise_error(f"{score} must hold the scores of one or two classes.")
            last = F.when(F.size(vector) > 2, refusal).otherwise(F.element_at(vector, -1))
            dataset = dataset.withColumn(score, last)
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
        return value
