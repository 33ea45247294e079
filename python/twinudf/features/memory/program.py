"""A fitted workflow's steps, on Arrow arrays."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from twinudf.features import folds
from twinudf.features.datatypes import element
from twinudf.features.fitted import Fitted
from twinudf.features.graph import Slot, Step
from twinudf.features.memory.folds import identities
from twinudf.features.memory.frames import Inputs, like
from twinudf.features.ops.work import Work
from twinudf.features.plan import Plan, value_inputs
from twinudf.features.schema import Field
from twinudf.features.storage.given import names_of
from twinudf.interop.libraries import library_of

# Up to here a call costs more than its rows do, so equal steps share one.
_FEW_ROWS = 1024


class _Gang(NamedTuple):
    """Steps that do the same `works`, one after another, to each of several columns."""

    steps: list[Step]
    inputs: list[Slot]
    works: list[Work]

    @property
    def last(self) -> list[Step]:
        return self.steps[-len(self.inputs) :]

    def run_as_one(self, values: dict[Slot, pa.Array]) -> bool:
        """On the columns end to end, if they are of one type."""
        columns = [values[slot] for slot in self.inputs]
        kind, size = columns[0].type, len(columns[0])
        if any(column.type != kind for column in columns):
            return False
        outputs = [pa.concat_arrays(columns)]
        for work in self.works:
            outputs = work.in_arrow(outputs[:1], {})
        for index, joined in enumerate(outputs):
            for place, step in enumerate(self.last):
                values[step, index] = joined.slice(place * size, size)
        return True


class Program:
    def __init__(self, plan: Plan, fitted: Fitted) -> None:
        for step in plan.steps:
            if step.work.needs_other_rows:
                raise TypeError(
                    f"{step.work.title} needs the other rows of each group, so it runs only in "
                    "Spark. Pass a Spark DataFrame, or keep that step in a workflow of its own."
                )
        self._plan, self._fitted = plan, fitted
        self._names = [feature.name for feature in plan.outputs]
        self._types = {name: fitted.types.get(name) for name in plan.inputs}
        self._gangs = _gangs(plan)
        self._has_folds = any(step.work.needs_identity for step in plan.steps)

    def transform(self, data: Any, training: bool | None) -> Any:
        given = Inputs(data, self._plan.inputs, self._fitted.types, self._fitted.zone)
        if given.types != self._types:
            fields = self._plan.fields(given.types, self._fitted.states)
            if not self._fitted.types:
                self._check_keys(data, given, fields)
        folded = folds.out_of_fold(self._plan, names_of(data), training) if self._has_folds else []
        identity = None
        if folded:
            known, zone = folds.kept(self._fitted.folds), self._fitted.zone
            identity = identities(known, data, given.rows, zone, is_training=bool(training))
        batches, kept = [], []
        for start, columns in given.batches():
            outputs, rows = self.run(
                columns, folded, None if identity is None else identity[start:]
            )
            batches.append(list(outputs.values()))
            kept.append(rows + start)
        return like(data, self._names, batches, np.concatenate(kept))

    def _check_keys(self, data: Any, given: Inputs, fields: Mapping[Slot, Field]) -> None:
        """pandas turns integers with a gap into floats, and Spark's instants into local times. They
        would hash differently, and only a fit tells what they were."""
        keys = [f for step in self._plan.steps if step.work.reads_keys for f in step.inputs]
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

    def run(
        self, columns: Mapping[str, pa.Array], folded: Collection[Step] = (), identity: Any = None
    ) -> tuple[dict[str, pa.Array], Any]:
        """The outputs for inputs of the right types, and the numbers of the rows that are left.
        The steps `folded` are out of fold, by each row's `identity`."""
        values: dict[Slot, pa.Array] = {(None, name): columns[name] for name in self._plan.inputs}
        rows = np.arange(len(columns[self._plan.inputs[0]]))
        with np.errstate(all="ignore"):  # NaN stands for NULL
            for gang in self._gangs:
                if len(gang.inputs) > 1 and len(rows) <= _FEW_ROWS and gang.run_as_one(values):
                    continue
                for step in gang.steps:
                    inputs = [values[feature.slot] for feature in step.inputs]
                    state = self._fitted.states.get(step, {})
                    if step in folded:
                        outputs = step.work.out_of_fold_in_arrow(inputs, state, identity.take(rows))
                    else:
                        outputs = step.work.in_arrow(inputs, state)
                    if step.work.drops_rows:
                        stays = outputs[0].fill_null(False)
                        values = {slot: array.filter(stays) for slot, array in values.items()}
                        rows = rows[stays.to_numpy(zero_copy_only=False)]
                    else:
                        for index, array in enumerate(outputs):
                            values[step, index] = array
        return {feature.name: values[feature.slot] for feature in self._plan.outputs}, rows


def _gangs(plan: Plan) -> list[_Gang]:
    """A gang takes in the next steps if nothing else reads what it computes."""
    read = [*plan.outputs, *(feature for step in plan.steps for feature in step.inputs)]
    readers = Counter(feature.slot[0] for feature in read)
    gangs: list[_Gang] = []
    by_outputs: dict[tuple[Slot, ...], _Gang] = {}
    for wave in plan.waves:
        alike: dict[str, list[Step]] = {}
        for step in wave:
            if step.work.by_value and not step.work.learns:
                alike.setdefault(repr(step.work), []).append(step)
            else:
                gangs.append(_Gang([step], [], []))
        for steps in alike.values():
            inputs = [step.inputs[0].slot for step in steps]
            gang = by_outputs.get(tuple(inputs))
            if not gang or any(readers[step] > 1 for step in gang.last):
                gangs.append(gang := _Gang([], inputs, []))
            gang.steps.extend(steps)
            gang.works.append(steps[0].work)
            by_outputs[tuple((step, 0) for step in steps)] = gang
    return gangs
