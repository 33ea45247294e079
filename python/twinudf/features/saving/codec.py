"""A workflow's graph and state as JSON values. Nothing in them can run code unless allowed."""

from __future__ import annotations

import dataclasses
import datetime
import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import pyarrow as pa

from twinudf.features import datatypes
from twinudf.features.fitting.fitted import Fitted
from twinudf.features.fitting.folds import Folds
from twinudf.features.fitting.profile import ColumnProfile
from twinudf.features.graph.computation import Computation
from twinudf.features.graph.nodes import Feature, Step
from twinudf.features.graph.plan import Plan
from twinudf.features.graph.plan import named as named_fields
from twinudf.features.ops import (
    categories,
    columns,
    expressions,
    filters,
    functions,
    hashes,
    joins,
    lists,
    missing,
    numbers,
    sequences,
    similarity,
    single_table,
    sizes,
    statistics,
)
from twinudf.features.saving import code
from twinudf.features.storage.tables import Table

COMPUTATIONS: dict[str, type[Computation]] = {
    computation.__name__: computation
    for computation in (
        categories.Encode,
        columns.AddMetadata,
        expressions.Condition,
        expressions.Expression,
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
        single_table.SingleTable,
        sizes.DropLowCardinality,
        sizes.ReduceDtypeSize,
        sizes.ValueCount,
        statistics.KeyCount,
        statistics.KeyStatistics,
        statistics.TargetMean,
    )
}


def options_of(computation: Any) -> dict[str, Any]:
    return {
        field.name: getattr(computation, field.name) for field in dataclasses.fields(computation)
    }


def encode(outputs: Sequence[Feature], fitted: Fitted | None) -> tuple[dict[str, Any], list[Table]]:
    """The JSON, and the tables whose numbers it holds."""
    plan = Plan(outputs, fitting=True)
    steps = {step: i for i, step in enumerate(plan.steps)}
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
            case Computation():
                return {"work": type(x).__name__, "options": values(options_of(x))}
        return code.encode(x)

    def values(named: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value(x) for name, x in named.items()}

    for step in steps:
        if COMPUTATIONS.get(type(step.computation).__name__) is not type(step.computation):
            raise ValueError(
                f"Cannot save {type(step.computation).__name__}, which is not twinudf's own."
            )
    computations = {step: step.computation for step in steps}
    if fitted and any(computation.needs_context for computation in computations.values()):
        fields = plan.fields(fitted.types, fitted.states)
        computations = {
            s: s.computation.with_inferred_options(named_fields(s.inputs, fields)) for s in steps
        }
    described = [
        {
            **value(computations[step]),
            "inputs": list(map(feature, step.inputs)),
            "studied": list(map(feature, step.fit_inputs)),
            "state": values(fitted.states.get(step, {}) if fitted else {}),
        }
        for step in steps
    ]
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
    options = (option for step in steps for option in options_of(step.computation).values())
    return sorted({code.name_of(code.encode(x)) for x in options if code.is_code(x)})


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
            case {"work": name, "options": options}:
                return _computation(name, values(options))
            case {"function": _} | {"source": _} | {"sql": _}:
                return code.decode(x, allowed)
        return x

    def values(named: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value(x) for name, x in named.items()}

    options = [x for saved in body["steps"] for x in saved["options"].values()]
    code.check_allowed(filter(code.is_saved_code, options), allowed)
    states = {}
    for saved in body["steps"]:
        computation = _computation(saved["work"], values(saved["options"]))
        inputs, fit_inputs = (tuple(map(feature, saved[x])) for x in ("inputs", "studied"))
        steps.append(Step(computation, inputs, fit_inputs))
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


def _computation(name: str, options: Mapping[str, Any]) -> Computation:
    """Numbers are written into SQL, so a file must not pass text for one."""
    computation = COMPUTATIONS[name](**options)
    for field in dataclasses.fields(computation):  # type: ignore[arg-type]
        value = getattr(computation, field.name)
        if field.type in ("bool", "int", "float", "Sequence[int]") and not all(
            isinstance(x, int | float) for x in (value if isinstance(value, list) else [value])
        ):
            raise TypeError(f"The option {field.name} of {name} must be a number.")
    return computation
