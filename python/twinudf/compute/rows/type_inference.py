"""Lowers a function once, to learn the type that it returns and the globals that it reads."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime, timedelta
from functools import partial
from types import FunctionType
from typing import Any, cast

import numpy as np
import pyarrow as pa

from twinudf.compiler import program
from twinudf.compiler.capture.modules import Reads
from twinudf.compiler.capture.objects import fields_of
from twinudf.compiler.capture.worker import Worker
from twinudf.compiler.columns import ColumnType
from twinudf.compiler.ir import nodes
from twinudf.compiler.lower import arguments, entry, kinds, results, values
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.lowerer import Lowerer
from twinudf.compiler.lower.unit import Unit
from twinudf.compute.rows.adapter import FILE
from twinudf.compute.rows.captured import Names

_ARROW_TYPES: dict[type | None, pa.DataType] = {
    **dict.fromkeys((bool, np.bool_), pa.bool_()),
    **dict.fromkeys((int, np.int32, np.int64), pa.int64()),
    **dict.fromkeys((float, np.float64), pa.float64()),
    str: pa.string(),
    bytes: pa.binary(),
    date: pa.date32(),
    datetime: pa.timestamp("us"),
    timedelta: pa.duration("us"),
}
_NUMBERS = (pa.bool_(), pa.int64(), pa.float64())
_DEEPEST = 8


class _AllReads(Reads):
    """The compiler's own leave out the main script's, since Spark pickles those."""

    def __init__(self, names: Names) -> None:
        super().__init__()
        self._names = names

    def of_globals(self, function: FunctionType, name: str) -> None:
        namespace, module = function.__globals__, str(function.__globals__.get("__name__"))
        is_imported = getattr(sys.modules.get(module), "__dict__", None) is namespace
        is_ours = function.__code__.co_filename.startswith(FILE)
        if (module == "__main__" or not is_imported) and not is_ours:
            self._names[id(namespace), name] = namespace
        super().of_globals(function, name)


def result_of(
    row: Callable[..., Any], given: Sequence[Any], worker: Worker, names: Names
) -> pa.DataType | None:
    """None if no one type is sure to hold every value. It adds to `names` and `worker.reads`."""
    function, found = cast("FunctionType", row), []
    columns = [ColumnType.of(kind) for kind in given]

    def body(flow: Flow, parameters: Mapping[str, values.Value]) -> values.Value:
        with flow.inside(site=flow.unit.site):
            passed = arguments.read_all(flow, parameters["arguments"], columns, True)
            found.append(flow.call_value(values.constant(function), passed, {}).kind)
            return results.written(flow, values.NONE, ColumnType("long"))

    def lower(unit: Unit) -> nodes.Function:
        unit.reads = _AllReads(names)
        return entry.lower_body(Lowerer, unit, body)

    with program.compiling(function):
        program.lower_and_optimize([function], worker, lower)
        return _arrow_type(found[-1], 0) if found else None


def _arrow_type(kind: kinds.Kind, depth: int) -> pa.DataType | None:
    members = [member for member in kind.members if member is not kinds.NONE]
    found = set(map(partial(_of_member, depth=depth), members)) if depth < _DEEPEST else set()
    if found and found <= set(_NUMBERS):
        return max(found, key=_NUMBERS.index)
    return found.pop() if len(found) == 1 else None


def _of_member(kind: kinds.Kind, depth: int) -> pa.DataType | None:
    if isinstance(kind, kinds.List):
        element = _arrow_type(kind.read(), depth + 1)
        return None if element is None else pa.list_(element)
    if fields := _fields_of(kind):
        items = {name: _arrow_type(field, depth + 1) for name, field in fields.items()}
        return None if any(item is None for item in items.values()) else pa.struct(items)
    return _ARROW_TYPES.get(kinds.python_type(kind))


def _fields_of(kind: kinds.Kind) -> dict[str, kinds.Kind]:
    """Of a tuple or a dataclass."""
    if isinstance(kind, kinds.Tuple):
        names = kind.fields or [f"_{at}" for at in range(1, len(kind.items) + 1)]
        return dict(zip(names, kind.items, strict=True))
    if not isinstance(kind, kinds.Instance):
        return {}
    held: dict[str, Any] = dict(zip(kind.fields, kind.items, strict=False))
    names = [field.name for field in fields_of(kind.python)]
    if not held.keys() >= {*names}:
        return {}
    return {name: held[name].read() if kind.has_cells else held[name] for name in names}
