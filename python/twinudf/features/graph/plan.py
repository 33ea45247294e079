"""The order of a graph's steps, and the types that they give."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby

from twinudf.features import datatypes
from twinudf.features.datatypes import Type, sql_name
from twinudf.features.graph.computation import Computation, State
from twinudf.features.graph.nodes import Feature, Slot, Step, check_same_rows, sources
from twinudf.features.schema import Field, Schema

States = Mapping[Step, State]


class Plan:
    """What it takes to compute `outputs`, and with `fitting` to fit their steps too."""

    def __init__(self, outputs: Sequence[Feature], *, fitting: bool = False) -> None:
        check_same_rows(outputs)
        self.outputs, self.fitting = list(outputs), fitting
        found: dict[Step, None] = {}
        waiting = sources(outputs)
        for step in waiting:
            if step not in found:
                found[step] = None
                waiting += step.parents(fitting=fitting)
        self.steps = sorted(found, key=_execution_order)
        self.waves = [list(wave) for _, wave in groupby(self.steps, _execution_order)]
        """The steps of a wave do not depend on each other."""
        read = [*(f for step in self.steps for f in self._read_by(step)), *outputs]
        self.inputs = list(dict.fromkeys(str(f.slot[1]) for f in read if f.slot[0] is None))
        self._check_rows()

    def _read_by(self, step: Step) -> tuple[Feature, ...]:
        return step.inputs + step.fit_inputs if self.fitting else step.inputs

    def _check_rows(self) -> None:
        done: set[Step] = set()
        for step in self.steps:
            if step.computation.needs_other_rows and done != step.rows:
                raise ValueError(
                    f"{step.computation.title} of {step.inputs[0].name!r} would miss the rows that "
                    "another branch drops. Drop rows once, for all the columns."
                )
            if step.computation.drops_rows or step.computation.merges_rows:
                done.add(step)

    def fields(self, types: Mapping[str, Type], states: States) -> dict[Slot, Field]:
        """Checks each step's types. A step with no state has no cardinality yet."""
        fields: dict[Slot, Field] = {(None, n): Field(n, types[n]) for n in self.inputs}
        for step in self.steps:
            if self.fitting:
                step.computation.check_fit_inputs(named(step.fit_inputs, fields))
            outputs = step.computation.fields(named(step.inputs, fields), states.get(step, {}))
            fields |= {(step, index): field for index, field in enumerate(outputs)}
        return fields

    @cached_property
    def drops_columns(self) -> bool:
        return any(step.computation.drops_columns for step in self.steps)

    def without_dropped(self, types: Mapping[str, Type], states: States) -> Plan:
        """Without the outputs that come only from columns which a step drops."""
        fields, dropped = self.fields(types, states), set[Step | None]()
        for step in self.steps:
            is_kept = step.computation.keeps(fields[step.inputs[0].slot])
            if not is_kept or all(feature.slot[0] in dropped for feature in step.inputs):
                dropped.add(step)
        if not (kept := [feature for feature in self.outputs if feature.slot[0] not in dropped]):
            raise ValueError("DropLowCardinality has dropped every column of the workflow.")
        return Plan(kept)

    def with_context(self, types: Mapping[str, Type], states: States, zone: str) -> States:
        """The states, with what `Computation.needs_context` describes. Only a fit gives `types`."""
        if not (steps := [step for step in self.steps if step.computation.needs_context]):
            return states
        fields = self.fields(types, states) if types else None

        def context(step: Step) -> State:
            return {"zone": fields and zone, "inputs": fields and named(step.inputs, fields)}

        return {**states, **{step: {**states.get(step, {}), **context(step)} for step in steps}}

    def with_computations(self, change: Callable[[Computation], Computation]) -> list[Feature]:
        """The outputs, from steps whose computations have been changed."""
        steps: dict[Step, Step] = {}

        def renewed(feature: Feature) -> Feature:
            step, place = feature.slot
            rows = frozenset(steps[other] for other in feature.rows)
            return Feature(feature.name, (step and steps[step], place), rows)

        for step in self.steps:
            computation = change(step.computation)
            parts = [tuple(map(renewed, part)) for part in (step.inputs, step.fit_inputs)]
            is_same = computation is step.computation and parts == [step.inputs, step.fit_inputs]
            steps[step] = step if is_same else Step(computation, *parts)
        return list(map(renewed, self.outputs))

    def schema(self, types: Mapping[str, Type], states: States) -> Schema:
        return Schema(named(self.outputs, self.fields(types, states)))


def named(features: Iterable[Feature], fields: Mapping[Slot, Field]) -> list[Field]:
    return [replace(fields[feature.slot], name=feature.name) for feature in features]


def value_inputs(features: Iterable[Feature]) -> list[str]:
    """The input columns that give them their values. `Plan.inputs` adds those that pick rows."""
    slots = list(dict.fromkeys(feature.slot for feature in features))
    for step, _ in slots:
        slots += [f.slot for f in (step.inputs if step else ()) if f.slot not in slots]
    return list(dict.fromkeys(str(name) for step, name in slots if step is None))


def conform(name: str, given: Type, fitted: Mapping[str, Type]) -> Type:
    """The type to read the column as."""
    kind = datatypes.accepted(given, fitted.get(name, given))
    if kind is None:
        raise TypeError(
            f"The column {name!r} was {sql_name(fitted[name])} when the workflow was fitted, and "
            f"is {sql_name(given)} here. Cast it first."
        )
    return kind


def _execution_order(step: Step) -> tuple[int, bool, int]:
    """Rows go as late as they can, so that a step sees all those of its own branch."""
    return len(step.rows), step.computation.drops_rows or step.computation.merges_rows, step.depth
