"""A fitted workflow's steps, on Arrow arrays."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from twinudf.features.datatypes import element
from twinudf.features.engines.memory import sequences
from twinudf.features.engines.memory.folds import identify
from twinudf.features.engines.memory.frames import Inputs, like
from twinudf.features.fitting import folds
from twinudf.features.fitting.fitted import Fitted
from twinudf.features.graph.computation import Computation
from twinudf.features.graph.nodes import Slot, Step
from twinudf.features.graph.plan import Plan, value_inputs
from twinudf.features.inputs.tables import names_of
from twinudf.features.schema import Field
from twinudf.interop.libraries import library_of

# Up to here a call costs more than its rows do, so equal steps share one.
_FEW_ROWS = 1024


class _FusedSteps(NamedTuple):
    """Steps that do the same `computations`, one after another, to each of several columns."""

    steps: list[Step]
    inputs: list[Slot]
    computations: list[Computation]

    @property
    def last(self) -> list[Step]:
        return self.steps[-len(self.inputs) :]

    def run_concatenated(self, values: dict[Slot, pa.Array]) -> bool:
        """On the columns end to end, if they are of one type."""
        columns = [values[slot] for slot in self.inputs]
        kind, size = columns[0].type, len(columns[0])
        if any(column.type != kind for column in columns):
            return False
        outputs = [pa.concat_arrays(columns)]
        for computation in self.computations:
            outputs = computation.in_arrow(outputs[:1], {})
        for index, joined in enumerate(outputs):
            for place, step in enumerate(self.last):
                values[step, index] = joined.slice(place * size, size)
        return True


class Batch(NamedTuple):
    """Some rows, after the steps."""

    values: Mapping[Slot, pa.Array]
    rows: Any
    """Their numbers in the input, unless a Groupby has merged them."""
    identity: pa.Array | None


class Program:
    def __init__(self, plan: Plan, fitted: Fitted) -> None:
        for step in plan.steps:
            step.computation.check_runs_in_memory()
        self._plan, self._fitted = plan, fitted.with_context(plan)
        self._names = [feature.name for feature in plan.outputs]
        self._types = {name: fitted.types.get(name) for name in plan.inputs}
        self._fused = _fuse(plan)
        self._needs_all_rows = any(step.computation.needs_other_rows for step in plan.steps)
        self._merges_rows = any(step.computation.merges_rows for step in plan.steps)
        self._has_folds = any(step.computation.needs_identity for step in plan.steps)

    def transform(self, data: Any, training: bool | None) -> Any:
        given = Inputs(data, self._plan.inputs, self._fitted.types, self._fitted.zone)
        if given.types != self._types:
            fields = self._plan.fields(given.types, self._fitted.states)
            if not self._fitted.types:
                self._check_keys(data, given, fields)
        folded = folds.out_of_fold(self._plan, names_of(data), training) if self._has_folds else []
        identity = None
        if folded:
            identity = identify(self._fitted, folded, data, is_training=bool(training))
        columns, rows = [], []
        for batch in self.batches(given, folded, identity):
            columns.append([batch.values[feature.slot] for feature in self._plan.outputs])
            rows.append(batch.rows)
        return like(data, self._names, columns, None if self._merges_rows else np.concatenate(rows))

    def batches(
        self, given: Inputs, folded: Collection[Step], identity: pa.Array | None
    ) -> Iterator[Batch]:
        """The steps `folded` are out of fold, by each row's `identity`."""
        parts = given.batches(max(given.rows, 1)) if self._needs_all_rows else given.batches()
        for start, columns in parts:
            yield self._run(columns, start, folded, identity)

    def _check_keys(self, data: Any, given: Inputs, fields: Mapping[Slot, Field]) -> None:
        """pandas turns integers with a gap into floats, and Spark's instants into local times. They
        would hash differently, and only a fit tells what they were."""
        keys = [f for step in self._plan.steps if step.computation.reads_keys for f in step.inputs]
        for key in keys:
            if element(kind := fields[key.slot].type) in (pa.float64(), pa.timestamp("us")):
                for name in value_inputs([key]):
                    from_pandas = library_of(data[name]) == "pandas"
                    if from_pandas and given.types[name] == kind and given.may_be_converted(name):
                        raise ValueError(
                            f"pandas may have changed the type of the column {name!r}, and with it "
                            "its hashes. Fit the workflow, so that it knows the type, or pass a "
                            "PyArrow table."
                        )

    def run(self, columns: Mapping[str, pa.Array]) -> tuple[dict[str, pa.Array], Any]:
        """The outputs for new rows of the right types, and the numbers of those that are left."""
        values, rows, _ = self._run(columns, 0, (), None)
        return {feature.name: values[feature.slot] for feature in self._plan.outputs}, rows

    def _run(
        self, columns: Mapping[str, pa.Array], start: int, folded: Collection[Step], identity: Any
    ) -> Batch:
        values: dict[Slot, pa.Array] = {(None, name): columns[name] for name in self._plan.inputs}
        rows = np.arange(start, start + len(columns[self._plan.inputs[0]]))
        identity = None if identity is None else identity.slice(start, len(rows))
        with np.errstate(all="ignore"):  # NaN stands for NULL
            for group in self._fused:
                is_worth_it = len(group.inputs) > 1 and len(rows) <= _FEW_ROWS
                if is_worth_it and group.run_concatenated(values):
                    continue
                for step in group.steps:
                    computation, inputs = (
                        step.computation,
                        [values[feature.slot] for feature in step.inputs],
                    )
                    state = self._fitted.states.get(step, {})
                    if step in folded:
                        outputs = computation.out_of_fold_in_arrow(inputs, state, identity)
                    elif computation.needs_other_rows:
                        outputs = sequences.run(computation, inputs)
                    else:
                        outputs = computation.in_arrow(inputs, state)
                    if computation.drops_rows:
                        stays = outputs[0].fill_null(False)
                        values = {slot: array.filter(stays) for slot, array in values.items()}
                        rows = rows[stays.to_numpy(zero_copy_only=False)]
                        identity = None if identity is None else identity.filter(stays)
                        continue
                    if computation.merges_rows:
                        values, rows = {}, np.arange(len(outputs[0]))
                        identity = sequences.identities(computation, outputs) if folded else None
                    for index, array in enumerate(outputs):
                        values[step, index] = array
        return Batch(values, rows, identity)


def _fuse(plan: Plan) -> list[_FusedSteps]:
    """A group takes in the next steps if nothing else reads what it computes."""
    read = [*plan.outputs, *(feature for step in plan.steps for feature in step.inputs)]
    readers = Counter(feature.slot[0] for feature in read)
    groups: list[_FusedSteps] = []
    by_outputs: dict[tuple[Slot, ...], _FusedSteps] = {}
    for wave in plan.waves:
        alike: dict[str, list[Step]] = {}
        for step in wave:
            if step.computation.by_value and not step.computation.learns:
                alike.setdefault(repr(step.computation), []).append(step)
            else:
                groups.append(_FusedSteps([step], [], []))
        for steps in alike.values():
            inputs = [step.inputs[0].slot for step in steps]
            group = by_outputs.get(tuple(inputs))
            if not group or any(readers[step] > 1 for step in group.last):
                groups.append(group := _FusedSteps([], inputs, []))
            group.steps.extend(steps)
            group.computations.append(steps[0].computation)
            by_outputs[tuple((step, 0) for step in steps)] = group
    return groups
