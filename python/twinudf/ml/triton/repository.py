"""Writes a model's folder in a Triton model repository."""

from __future__ import annotations

import json
import os
import re
import tempfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from twinudf.features import datatypes
from twinudf.features.datatypes import Type
from twinudf.features.graph.plan import value_inputs
from twinudf.features.saving import codec
from twinudf.features.schema import Tags
from twinudf.features.workflow import Workflow
from twinudf.ml.layout import Layout
from twinudf.ml.loading.loader import LAYOUTS_IN_USE, Loader
from twinudf.ml.triton import folders, predictors
from twinudf.ml.triton.service import WORKFLOW, Service
from twinudf.ml.triton.tensors import Tensor

_CONFIG, _VERSION, _MODULE = "config.pbtxt", "1", "model.py"
_ENTRY = "from twinudf.ml.triton.backend import TritonPythonModel  # noqa: F401\n"


def export(
    workflow: Workflow,
    repository: str | os.PathLike[str],
    name: str = "features",
    *,
    model: Any = None,
    loader: Loader | None = None,
    overwrite: bool = False,
) -> Path:
    """Writes the folder `name` in a local `repository`, and returns it.

    Outputs tagged as targets are left out. A PyTorch `model` is called with a loader's batch of the
    rest. An XGBoost one gets the columns that it names, or else all the numbers, in their order.
    Pass the `loader` that the model was trained from, if its options chose the columns.
    `overwrite` replaces what an earlier export wrote, and keeps any other files.
    """
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]*", name, re.ASCII):
        raise ValueError(f"A model's name takes letters, digits, '_', '.' and '-', got {name!r}.")
    schema, target = workflow.output_schema, Path(repository, name)
    roles = dict(loader._layout.roles) if loader is not None else {}
    labels = {*schema.select_by_tag(Tags.TARGET), *roles.pop("labels", ())}
    served = _served(workflow, labels)
    if target.exists():
        _check_replaceable(target, overwrite)

    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as scratch:
        draft = Path(scratch, "new")
        version = draft / _VERSION
        if replaces := overwrite and target.exists():
            ours = [_MODULE, "__pycache__", *predictors.FILES]
            folders.copy_without(target, draft, [_CONFIG, *(f"{_VERSION}/{x}" for x in ours)])
        served.save(f"file:{version.absolute() / WORKFLOW}")
        (version / _MODULE).write_text(_ENTRY, "utf-8")
        if model is not None:
            if "others" in roles:
                roles["others"] = [name for name in roles["others"] if name in served.output_names]
            layout = Layout.of(served.output_schema, roles)
            if predictors.takes_batches(model) and loader is None:
                _check_layout(layout)
            predictors.save(model, layout, version)
        functions = codec.function_names(served._plan.outputs)
        config = _config(Service(version, functions), functions)
        (draft / _CONFIG).write_text("".join(config), "utf-8")
        if replaces:
            folders.swap(draft, target)
        else:
            draft.rename(target)
    return target


def _served(workflow: Workflow, labels: Collection[str]) -> Workflow:
    """Without the `labels`, any test of rows by them, or what only fitting and reports read."""
    kept = [feature for feature in workflow._plan.outputs if feature.name not in labels]
    absent = {*workflow._plan.inputs}.difference(value_inputs(kept))
    absent &= {*value_inputs(f for f in workflow._plan.outputs if f.name in labels)}
    served = workflow._without_labels(absent, labels).select([feature.name for feature in kept])
    served._fitted = served._need_fit().for_serving()
    served._in_memory()
    return served


def _check_replaceable(target: Path, overwrite: bool) -> None:
    if not overwrite:
        raise FileExistsError(f"{target} exists. Pass overwrite=True.")
    module = target / _VERSION / _MODULE
    if not (module.is_file() and b"twinudf.ml.triton" in module.read_bytes()):
        raise FileExistsError(f"{target} exists, and is no export of twinudf's. Use another name.")
    for entry in target.iterdir():
        if entry.name.isdecimal() and int(entry.name) > int(_VERSION):
            raise FileExistsError(
                f"Triton would serve the version {entry} in place of this export. Move it first."
            )


def _check_layout(layout: Layout) -> None:
    """A matrix of other columns, or in another order, would give wrong predictions and no error."""
    for inputs in LAYOUTS_IN_USE - {layout.inputs}:
        names = [name for matrix in inputs for name in matrix]
        if names and {*names} <= layout.types.keys():
            raise ValueError(
                f"A loader gave this workflow's columns as {names}, and the model would be served "
                f"{[name for matrix in layout.inputs for name in matrix]}. Pass the loader that "
                "it was trained from, as loader=."
            )


def _config(service: Service, functions: Sequence[str]) -> Iterator[str]:
    """A request holds any number of rows, so Triton's own batch dimension is off."""
    yield 'backend: "python"\nmax_batch_size: 0\ninstance_group { kind: KIND_CPU }\n'
    yield from _tensors("input", service.inputs())
    yield from _tensors("output", service.outputs())
    parameters = {
        "allow_functions": functions,
        "time_zone": service.zone,
        "input_columns": _described(service.types),
        "output_columns": _described(service.output_types()),
    }
    for key, value in parameters.items():
        text = _quoted(json.dumps(value))
        yield f'parameters {{ key: "{key}" value {{ string_value: {text} }} }}\n'


def _tensors(side: str, tensors: Sequence[Tensor]) -> Iterable[str]:
    name, uses = Counter(tensor.name for tensor in tensors).most_common(1)[0]
    if uses > 1:
        raise ValueError(f"Two {side} tensors would be named {name!r}. Rename that column.")
    for tensor in tensors:
        kind = tensor.dtype.name.upper().replace("FLOAT", "FP").replace("OBJECT", "STRING")
        optional = " optional: true" * (tensor.optional and side == "input")
        described = f"data_type: TYPE_{kind} dims: {list(tensor.shape)}{optional}"
        yield f"{side} {{ name: {_quoted(tensor.name)} {described} }}\n"


def _described(types: Mapping[str, Type]) -> dict[str, Any]:
    return {name: datatypes.to_json(kind) for name, kind in types.items()}


def _quoted(text: str) -> str:
    """A string of Protocol Buffers' text format."""
    escaped = re.sub(r'["\\\x00-\x1f]', lambda m: f"\\{ord(m[0]):03o}", text)
    return f'"{escaped}"'
