"""A workflow's graph and state as JSON values. Nothing in them can run code unless allowed."""

from __future__ import annotations

import dataclasses
import datetime
import math
import pkgutil
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import pyarrow as pa

from twinudf.features import datatypes
from twinudf.features.fitted import Fitted
from twinudf.features.folds import Folds
from twinudf.features.graph import Feature, Step
from twinudf.features.ops import (
    categories,
    columns,
    filters,
    functions,
    hashes,
    joins,
    lists,
    missing,
    numbers,
    sequences,
    similarity,
    statistics,
)
from twinudf.features.ops.work import Work
from twinudf.features.plan import Plan
from twinudf.features.profile import ColumnProfile
from twinudf.features.storage.tables import Table

WORKS: dict[str, type[Work]] = {
    work.__name__: work
    for work in (
        categories.Encode,
        columns.AddTags,
        filters.Compare,
        filters.Dropna,
        filters.Predicate,
        functions.Call,
        hashes.HashBucket,
        hashes.HashedCross,
        joins.Lookup,
        lists.ListSlice,
        missing.FillMedian,
        missing.FillMissing,
        numbers.Bucketize,
        numbers.Clip,
        numbers.LogOp,
        numbers.Normalize,
        numbers.NormalizeMinMax,
        sequences.Gather,
        sequences.Lag,
        similarity.InnerProduct,
        statistics.KeyCount,
        statistics.KeyStatistics,
        statistics.TargetMean,
    )
}


def options_of(work: Any) -> dict[str, Any]:
    return {field.name: getattr(work, field.name) for field in dataclasses.fields(work)}


def encode(outputs: Sequence[Feature], fitted: Fitted | None) -> tuple[dict[str, Any], list[Table]]:
    """The JSON, and the tables whose numbers it holds."""
    steps = {step: i for i, step in enumerate(Plan(outputs, fitting=True).steps)}
    tables: dict[Table, int] = {}

    def feature(f: Feature) -> dict[str, Any]:
        step, place = f.slot
        source = {"step": steps[step], "output": place} if step else {"column": place}
        return {"name": f.name, **source, "rows": sorted(steps[other] for other in f.rows)}

    def value(x: Any) -> Any:
        match x:
            case float() if not math.isfinite(x):
                return {"float": str(x)}
            case None | int() | float() | str():
                return x
            case list() | tuple():
                return list(map(value, x))
            case dict():
                return {"named": values(x)}
            case datetime.date():
                return {"time" if isinstance(x, datetime.datetime) else "date": x.isoformat()}
            case Table():
                return {"table": tables.setdefault(x, len(tables))}
            case pa.DataType():
                return {"type": datatypes.to_json(x)}
        return {"function": _importable_name(x)}

    def values(named: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value(x) for name, x in named.items()}

    described = [
        {
            "work": type(step.work).__name__,
            "options": values(options_of(step.work)),
            "inputs": list(map(feature, step.inputs)),
            "studied": list(map(feature, step.studied)),
            "state": values(fitted.states.get(step, {}) if fitted else {}),
        }
        for step in steps
    ]
    for step in steps:
        if WORKS.get(type(step.work).__name__) is not type(step.work):
            raise ValueError(f"Cannot save {type(step.work).__name__}, which is not twinudf's own.")
    known = fitted and {
        "types": values(fitted.types),
        "folds": fitted.folds and values(options_of(fitted.folds)),
        "zone": fitted.zone,
        "profile": [[name, values(options_of(column))] for name, column in fitted.profile.items()],
    }
    return {"steps": described, "outputs": list(map(feature, outputs)), "fitted": known}, [*tables]


def function_names(outputs: Sequence[Feature]) -> list[str]:
    """Those that loading a saved workflow with these outputs must allow."""
    steps = Plan(outputs, fitting=True).steps
    options = (option for step in steps for option in options_of(step.work).values())
    return sorted({_importable_name(option) for option in options if callable(option)})


def _importable_name(function: Callable[..., Any]) -> str:
    module, name = (getattr(function, key, None) for key in ("__module__", "__qualname__"))
    try:
        if module != "__main__" and pkgutil.resolve_name(f"{module}:{name}") is function:
            return f"{module}.{name}"
    except (ImportError, AttributeError, ValueError):
        pass
    raise ValueError(
        f"Cannot save the function {name or function!r}: a workflow holds only a function's name, "
        "and a lambda, or a function in a script, a notebook or another function, has none that "
        "can be imported. Define it at the top of a module."
    )


def decode(
    body: Mapping[str, Any], tables: Sequence[Table], allowed: bool | Collection[str]
) -> tuple[list[Feature], Fitted | None]:
    steps: list[Step] = []

    def feature(f: Mapping[str, Any]) -> Feature:
        slot = (steps[f["step"]], f["output"]) if "step" in f else (None, f["column"])
        return Feature(f["name"], slot, frozenset(steps[number] for number in f["rows"]))

    def value(x: Any) -> Any:
        match x:
            case list():
                return list(map(value, x))
            case {"named": items}:
                return values(items)
            case {"float": text}:
                return float(text)
            case {"date": text}:
                return datetime.date.fromisoformat(text)
            case {"time": text}:
                return datetime.datetime.fromisoformat(text)
            case {"table": number}:
                return tables[number]
            case {"type": kind}:
                return datatypes.from_json(kind, "A column")
            case {"function": name}:
                return _imported(name, allowed)
        return x

    def values(named: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value(x) for name, x in named.items()}

    states = {}
    for saved in body["steps"]:
        work = WORKS[saved["work"]](**values(saved["options"]))
        inputs, studied = (tuple(map(feature, saved[part])) for part in ("inputs", "studied"))
        steps.append(Step(work, inputs, studied))
        if saved["state"]:
            states[steps[-1]] = values(saved["state"])
    known = body["fitted"]
    profile = {name: ColumnProfile(**values(x)) for name, x in (known or {}).get("profile", ())}
    fitted = known and Fitted(
        values(known["types"]),
        states,
        known["folds"] and Folds(**values(known["folds"])),
        known.get("zone", "UTC"),
        profile,
    )
    return list(map(feature, body["outputs"])), fitted


def from_version_1(body: Mapping[str, Any]) -> dict[str, Any]:
    """It kept only the names of the columns that folds come from."""
    if not (known := body["fitted"]):
        return dict(body)
    folds = {
        "targets": known["targets"],
        "hashed": known.get("hashed"),
        "types": {"named": known["types"]},
        "by_order": True,
    }
    return {**body, "fitted": {**known, "folds": folds if known["targets"] else None}}


def _imported(name: str, allowed: bool | Collection[str]) -> Any:
    if not (allowed if isinstance(allowed, bool) else name in allowed):
        raise PermissionError(
            f"This workflow calls {name}, and importing that runs code. If you trust it, pass "
            f"allow_functions=[{name!r}]."
        )
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError) as error:
        raise ImportError(
            f"This workflow calls {name}, which cannot be imported: {error}"
        ) from error
