"""Workflows as stages of a Spark ML Pipeline. Saved pipelines hold these classes' names."""

from __future__ import annotations

import os
from collections.abc import Collection
from typing import Any

from pyspark.ml import Estimator, Model
from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.util import DefaultParamsReader, MLWritable, MLWriter
from pyspark.sql import DataFrame, SparkSession

from twinudf.features.spark import pipelines
from twinudf.features.spark.stage_writer import METADATA, StageWriter
from twinudf.features.storage.locations import Location
from twinudf.features.workflow import Workflow

ALLOWED_FUNCTIONS = "spark.twinudf.allowFunctions"


class _Stage(Workflow, Params, MLWritable):
    training = Param(
        Params._dummy(),
        "training",
        "transform's option of that name, which a pipeline cannot pass",
        TypeConverters.toBoolean,
    )

    def __init__(self, *arguments: Any, **options: Any) -> None:
        Params.__init__(self)
        Workflow.__init__(self, *arguments, **options)

    def transform(self, data: Any, params: Any = None, *, training: bool | None = None) -> Any:
        if training is None and (params or self._paramMap):
            training = self.extractParamMap(params).get(self.training)
        return Workflow.transform(self, data, training=training)

    transform.__doc__ = Workflow.transform.__doc__

    def _named_labels(self) -> Collection[str]:
        return pipelines.training_columns()

    def write(self) -> MLWriter:
        return _Writer(self)

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        *,
        allow_functions: bool | Collection[str] = False,
        work_dir: str | os.PathLike[str] | None = None,
    ) -> Workflow:
        """A pipeline's reader passes only the path, so a setting names the allowed functions."""
        spark = SparkSession.getActiveSession()
        listed = (spark.conf.get(ALLOWED_FUNCTIONS, None) if spark else None) or ""
        allowed = allow_functions or [name.strip() for name in listed.split(",")]
        workflow = Workflow.load(path, allow_functions=allowed, work_dir=work_dir)
        if spark and (Location.of(path) / METADATA).is_folder():
            described = DefaultParamsReader.loadMetadata(os.fspath(path), spark.sparkContext)
            # A pipeline must fit an estimator afresh, even one that was saved after a fit.
            is_estimator = described["class"].endswith(f".{WorkflowEstimator.__name__}")
            stage: Any = workflow._as(WorkflowEstimator) if is_estimator else workflow
            DefaultParamsReader.getAndSetParams(stage._resetUid(described["uid"]), described)
            workflow = stage
        return workflow


class WorkflowEstimator(_Stage, Estimator[Any]):  # type: ignore[misc]  # fit takes no param maps
    """What `Workflow(...)` gives. A pipeline fits it."""

    def _fit(self, dataset: DataFrame) -> Any:
        return self.fit(dataset)


class WorkflowModel(_Stage, Model):
    """What `fit` gives. A pipeline uses it as it is."""

    def _transform(self, dataset: DataFrame) -> DataFrame:
        result: DataFrame = self.transform(dataset)
        return result


class _Writer(StageWriter):
    def save_data(self, folder: Location, described: str) -> None:
        if folder.listing() and not self.shouldOverwrite:
            raise FileExistsError(f"{folder} exists. Use write().overwrite().")
        assert isinstance(self.instance, Workflow)
        self.instance.save(folder.uri)
