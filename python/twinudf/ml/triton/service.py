"""Answers requests from an exported folder. It imports neither Triton nor PySpark."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from twinudf.features.workflow import Workflow
from twinudf.ml.triton import predictors, tensors
from twinudf.ml.triton.tensors import Tensor

WORKFLOW = "workflow"
ROWS = "__rows"


class Service:
    def __init__(self, folder: Path, allow_functions: Collection[str]) -> None:
        """It loads again if an export replaces the folder meanwhile, since the old workflow's ids
        mean nothing to the new model."""
        while True:
            before = _version_of(folder)
            try:
                self._load(folder, allow_functions)
            except Exception:
                if _version_of(folder) == before:
                    raise
            else:
                if _version_of(folder) == before:
                    return

    def _load(self, folder: Path, allow_functions: Collection[str]) -> None:
        self._workflow = workflow = Workflow.load(
            folder / WORKFLOW, allow_functions=allow_functions
        )
        self.types = {name: field.type for name, field in workflow.input_schema.items()}
        self.zone = workflow._need_fit().zone
        self._program = workflow._in_memory()
        self._predictor = predictors.load(workflow.output_schema, folder)
        self._drops_rows = any(step.computation.drops_rows for step in workflow._plan.steps)

    def inputs(self) -> list[Tensor]:
        return [tensor for pair in self.types.items() for tensor in tensors.describe(*pair)]

    def outputs(self) -> list[Tensor]:
        if self._predictor:
            example = self._predictor.example()
            found = [Tensor(n, x.dtype, shape=(-1, *x.shape[1:])) for n, x in example.items()]
        else:
            found = [t for pair in self.output_types().items() for t in tensors.describe(*pair)]
        return found + [Tensor(ROWS, np.dtype(np.int64))] * self._drops_rows

    def output_types(self) -> dict[str, Any]:
        """Of the columns, where there is no model."""
        fields = () if self._predictor else self._workflow.output_schema.values()
        return {field.name: field.type for field in fields}

    def warm_up(self) -> None:
        """Reads and indexes the tables, so that the first request does not."""
        # A user's function may reject a row of NULLs.
        with suppress(Exception) if self._workflow.function_names else nullcontext():
            self._program.run({name: pa.nulls(1, kind) for name, kind in self.types.items()})

    def __call__(self, request: Mapping[str, Any]) -> dict[str, Any]:
        columns = {name: tensors.decode(name, kind, request) for name, kind in self.types.items()}
        sizes = Counter(map(len, columns.values()))
        rows = sizes.most_common(1)[0][0]
        for name, column in columns.items():
            if len(column) != rows:
                raise ValueError(f"The input {name!r} has {len(column)} rows, and others {rows}.")
        features, kept = self._program.run(columns)
        if self._predictor:
            answer = self._predictor(features)
        else:
            answer = {}
            for name, column in features.items():
                answer |= tensors.encode(name, column)
        return answer | {ROWS: kept} if self._drops_rows else answer


def _version_of(folder: Path) -> tuple[int, int]:
    status = (folder / WORKFLOW).stat()
    return status.st_ino, status.st_mtime_ns
