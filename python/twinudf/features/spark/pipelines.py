"""What a Spark ML Pipeline takes for its label.

Spark's own stages pass on whatever columns come, so they need not know. A workflow returns only its
outputs. A pipeline tells a stage nothing of the others, so this finds it among the callers.
"""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from typing import Any

from pyspark.ml import PipelineModel
from pyspark.ml.feature import RFormulaModel, StringIndexerModel


def training_columns() -> set[str]:
    """The labels and weights of the pipelines that are transforming in this thread."""
    names: set[str] = set()
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        if frame.f_code is PipelineModel._transform.__code__:
            for stage in reversed(list(_stages(frame.f_locals["self"]))):
                names |= {*_values(stage, "labelCol", "weightCol")}
                if isinstance(stage, RFormulaModel):
                    names.add(stage.getFormula().partition("~")[0].strip())
                elif isinstance(stage, StringIndexerModel):
                    s = "s" * stage.isSet("inputCols")
                    sides = _values(stage, f"inputCol{s}"), _values(stage, f"outputCol{s}")
                    names |= {old for old, new in zip(*sides, strict=True) if new in names}
    return names


def _stages(model: Any) -> Iterator[Any]:
    model = getattr(model, "bestModel", model)
    if isinstance(model, PipelineModel):
        for stage in model.stages:
            yield from _stages(stage)
    else:
        yield model


def _values(stage: Any, *params: str) -> Iterator[str]:
    for name in params:
        if stage.hasParam(name) and stage.isDefined(name):
            value = stage.getOrDefault(name)
            yield from value if isinstance(value, list) else [value]
