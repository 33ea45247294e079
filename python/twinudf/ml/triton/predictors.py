"""The models that can follow a workflow. Each kind knows how it is saved and how it is called."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pyarrow as pa

from twinudf.features import arrays
from twinudf.features.datatypes import is_number
from twinudf.features.schema import Schema, check_present
from twinudf.ml.layout import Batch, Layout, list_keys

PREDICTION = "prediction"
_EXAMPLE_ROWS = 3
_ROLES = "columns.json"


class Predictor(Protocol):
    def __call__(self, features: Mapping[str, pa.Array]) -> dict[str, Any]: ...

    def example(self) -> dict[str, Any]:
        """Outputs for some made-up rows, which show their types and shapes."""


class _Torch:
    FILE = "model.pt2"

    @staticmethod
    def save(model: Any, layout: Layout, path: Path) -> None:
        import copy

        import torch

        batch = _tensors(layout.example(_EXAMPLE_ROWS))
        lengths = {key: {0: torch.export.Dim.AUTO} for key in batch}
        on_cpu = copy.deepcopy(model).cpu().eval()
        try:
            program = torch.export.export(on_cpu, (batch,), dynamic_shapes=(lengths,))
            program.module()(_tensors(layout.example(_EXAMPLE_ROWS + 2)))
        except Exception as error:
            shapes = {key: ["rows", *value.shape[1:]] for key, value in batch.items()}
            raise ValueError(
                f"torch.export cannot export the model for any number of rows of {shapes}: "
                f"{error!r}"
            ) from error
        torch.export.save(program, path)
        path.with_name(_ROLES).write_text(json.dumps(layout.roles), "utf-8")

    def __init__(self, schema: Schema, path: Path) -> None:
        import torch

        roles = json.loads(path.with_name(_ROLES).read_text("utf-8"))
        self._layout, self._module = Layout.of(schema, roles), torch.export.load(path).module()
        self._no_gradients = torch.inference_mode

    def __call__(self, features: Mapping[str, pa.Array]) -> dict[str, Any]:
        batch = self._layout.batch(features)
        if min(map(len, batch.values())) >= _EXAMPLE_ROWS:
            return self._run(batch)
        # An exported program may take every length to be 2 or more, so made-up rows follow.
        padding = self._layout.example(_EXAMPLE_ROWS)
        for _, offsets in map(list_keys, self._layout.lists):
            padding[offsets] = padding[offsets][1:] + batch[offsets][-1]
        outputs = self._run({key: np.concatenate([batch[key], padding[key]]) for key in batch})
        return {name: output[:-_EXAMPLE_ROWS] for name, output in outputs.items()}

    def example(self) -> dict[str, Any]:
        return self._run(self._layout.example(_EXAMPLE_ROWS))

    def _run(self, batch: Batch) -> dict[str, Any]:
        with self._no_gradients():
            result = self._module(_tensors(batch))
        rows = self._layout.rows_in(batch)
        outputs = result if isinstance(result, Mapping) else {PREDICTION: result}
        if any(getattr(output, "shape", ())[:1] != (rows,) for output in outputs.values()):
            raise TypeError("The model must return a tensor, or a dict of them, with a row each.")
        return {name: np.ascontiguousarray(output.numpy()) for name, output in outputs.items()}


def _tensors(batch: Mapping[str, Any]) -> dict[str, Any]:
    import torch

    return {key: torch.from_numpy(array) for key, array in batch.items()}


class _XGBoost:
    FILE = "model.ubj"

    @staticmethod
    def save(model: Any, layout: Layout, path: Path) -> None:
        booster = (model.get_booster() if hasattr(model, "get_booster") else model).copy()
        if "c" in (booster.feature_types or ()):
            raise ValueError(
                "The model was trained on pandas' categories, whose codes are not the workflow's "
                "ids. Train it on the ids as numbers."
            )
        missing = getattr(model, "missing", None)
        if hasattr(model, "getOrDefault"):  # that of xgboost.spark is a Param
            missing = model.getOrDefault("missing")
        booster.set_attr(twinudf_missing=repr(float("nan" if missing is None else missing)))
        booster.save_model(path)

    def __init__(self, schema: Schema, path: Path) -> None:
        import xgboost

        self._booster = xgboost.Booster({"device": "cpu"}, model_file=path)
        numbers = [name for name, field in schema.items() if is_number(field.type)]
        self._names = self._booster.feature_names or numbers
        check_present(self._names, numbers, "Among its numbers, the workflow's output")
        if (wanted := self._booster.num_features()) != len(self._names):
            raise ValueError(
                f"The model takes {wanted} unnamed features, and the workflow gives {numbers}."
            )
        self._missing = float(self._booster.attr("twinudf_missing") or "nan")
        best = self._booster.attr("best_iteration")
        self._rounds = 0, 0 if best is None else int(best) + 1

    def __call__(self, features: Mapping[str, pa.Array]) -> dict[str, Any]:
        return self._run(np.stack([arrays.numbers(features[name]) for name in self._names], 1))

    def example(self) -> dict[str, Any]:
        return self._run(np.zeros((_EXAMPLE_ROWS, len(self._names))))

    def _run(self, matrix: Any) -> dict[str, Any]:
        return {
            PREDICTION: self._booster.inplace_predict(
                matrix, iteration_range=self._rounds, missing=self._missing
            )
        }


_BY_LIBRARY: dict[str, type[_Torch | _XGBoost]] = {"torch": _Torch, "xgboost": _XGBoost}


FILES = [_ROLES, *(kind.FILE for kind in _BY_LIBRARY.values())]


def save(model: Any, layout: Layout, folder: Path) -> None:
    kind = _kind_of(model)
    kind.save(model, layout, folder / kind.FILE)


def takes_batches(model: Any) -> bool:
    return _kind_of(model) is _Torch


def _kind_of(model: Any) -> type[_Torch | _XGBoost]:
    for base in type(model).__mro__:
        if kind := _BY_LIBRARY.get(base.__module__.partition(".")[0]):
            return kind
    raise TypeError(
        f"The model must be a PyTorch module or an XGBoost model, got {type(model).__name__}."
    )


def load(schema: Schema, folder: Path) -> Predictor | None:
    kinds = [kind for kind in _BY_LIBRARY.values() if (folder / kind.FILE).exists()]
    return kinds[0](schema, folder / kinds[0].FILE) if kinds else None
