"""Fits a workflow: one pass over the data for each level of steps that learn.

Each engine's `fit` module reads the data. All else is here, so both give the same workflow.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from multiprocessing.pool import ThreadPool
from typing import Any, Protocol, TypeAlias

from twinudf.features.datatypes import Type
from twinudf.features.fitting import folds
from twinudf.features.fitting.fitted import Fitted
from twinudf.features.fitting.folds import Folds
from twinudf.features.fitting.labels import label_columns
from twinudf.features.fitting.profile import Binning, Summary
from twinudf.features.graph.computation import State
from twinudf.features.graph.nodes import Feature, Step
from twinudf.features.graph.plan import Plan, value_inputs
from twinudf.features.graph.protocols import Sorter
from twinudf.features.storage.tables import Table
from twinudf.features.udfs.udf import has_timestamps

TallyName: TypeAlias = "tuple[Step | None, str]"
"""A step, or None for the folds, and its name for a tally."""


class TrainingData(Protocol):
    """A Spark DataFrame, or a table in memory."""

    @property
    def sorter(self) -> Sorter: ...

    @property
    def threads(self) -> int:
        """How many tallies to work on side by side."""

    @property
    def names(self) -> Sequence[Any]: ...

    def types(self, names: Sequence[str], fitted: Fitted) -> dict[str, Type]:
        """The type to read each of these columns as."""

    def zone(self, timestamps: Sequence[str], for_functions: Collection[str]) -> str:
        """The workflow's time zone. Of the columns that hold `timestamps`, some are read by users'
        functions."""

    def hashable_type(self, name: str) -> Type | None:
        """None unless workflows take the column's type and Spark can hash it."""

    def tally(
        self,
        steps: Sequence[Step],
        fitted: Fitted,
        earlier: Callable[[TallyName], Table | None],
        folded: Sequence[Step],
        *,
        with_fold_tallies: bool,
    ) -> dict[TallyName, Table]:
        """The tallies of the `steps`, each added to its `earlier` one. The `folded` steps need the
        rows' identities."""

    def learn_folds(self, known: Folds, tallies: Mapping[str, Table]) -> Folds: ...

    def quantiles(
        self, fitted: Fitted, binnings: Sequence[Binning], shares: Sequence[float]
    ) -> list[Sequence[float]]:
        """Of each one's finite values. They are empty where it has none."""

    def count_bins(
        self, fitted: Fitted, binnings: Sequence[Binning], earlier: Sequence[Table | None]
    ) -> list[Table]:
        """Each one's keys and their counts, added to the `earlier` ones."""

    def summarize_categories(
        self, tally: Table, earlier: Sequence[Table]
    ) -> tuple[Table, Summary, Table]:
        """The counts by digest, added to the `earlier` ones; their summary; and rows of `tally`
        that fit in memory, among which are those of the common values."""


def fit(outputs: Sequence[Feature], data: TrainingData, before: Fitted) -> Fitted:
    """Adds `data` to what was fitted `before`, which stays as it is."""
    plan = Plan(outputs, fitting=True)
    types = data.types(plan.inputs, before)
    plan.fields(types, {})
    folded = [step for step in plan.steps if step.computation.needs_identity]
    if folded and before.types:
        folds.required(before.folds)
    fitted = replace(before, types=types, states={})
    if not before.types:
        known = _new_folds(data, folded, label_columns(outputs)) if folded else None
        fitted = replace(fitted, folds=known, zone=zone_of(plan, types, data))

    # The folds' own tallies are over all the rows, and go with any other such pass.
    known = fitted.folds
    of_rows = folds.of_input_rows(folded) if known and not known.by_order else []
    first: tuple[int, frozenset[Step]] = 0, frozenset()
    passes: dict[tuple[int, frozenset[Step]], list[Step]] = {first: []} if of_rows else {}
    for step in sorted(plan.steps, key=lambda step: step.level):
        if step.computation.learns:
            passes.setdefault((step.level, step.rows), []).append(step)
    for key, steps in passes.items():
        states, fold_tallies = _one_pass(data, steps, fitted, before, of_rows * (key == first))
        fitted = replace(fitted, states={**fitted.states, **dict(zip(steps, states, strict=True))})
        if known and fold_tallies:
            known = data.learn_folds(known, fold_tallies)
    return replace(fitted, folds=known)


def zone_of(plan: Plan, types: Mapping[str, Type], data: TrainingData) -> str:
    """The time zone in which functions get their times, and in which a time with none is read."""
    fields = plan.fields(types, {})
    read = (f for step in plan.steps if step.computation.needs_context for f in step.inputs)
    for_functions = value_inputs(f for f in read if has_timestamps([fields[f.slot].type]))
    return data.zone([name for name in types if has_timestamps([types[name]])], for_functions)


def inputs_of(steps: Sequence[Step]) -> Plan:
    """What it takes to compute the columns that these steps are fitted on."""
    return Plan([feature for step in steps for feature in step.inputs + step.fit_inputs])


def _new_folds(data: TrainingData, steps: Sequence[Step], labels: Collection[str]) -> Folds:
    """For the first data that `steps` are fitted on. Rows may come without the `labels` later."""
    types = data.types(inputs_of(steps).inputs, Fitted())
    if not (steps := folds.of_input_rows(steps)):
        return Folds([], [], types)
    targets = value_inputs(feature for step in steps for feature in step.fit_inputs)
    keys = value_inputs(feature for step in steps for feature in step.inputs)
    left_out = {*targets, *{*labels}.difference(keys)}
    hashed = []
    for name, uses in sorted(Counter(x for x in data.names if isinstance(x, str)).items()):
        if uses == 1 and name not in left_out and (kind := data.hashable_type(name)) is not None:
            types[name] = kind
            hashed.append(name)
    return Folds(sorted(targets), hashed, types, sorted(keys))


def _one_pass(
    data: TrainingData,
    steps: Sequence[Step],
    fitted: Fitted,
    before: Fitted,
    of_rows: Sequence[Step],
) -> tuple[list[State], dict[str, Table]]:
    """The states of the `steps`, and the folds' own tallies if some steps `of_rows` need them."""

    def earlier(tally: TallyName) -> Table | None:
        step, name = tally
        if step is None:
            return getattr(fitted.folds, name, None)
        state = before.states.get(step, {})
        if state and name not in state:
            raise ValueError("This workflow was exported for serving, and cannot take more data.")
        return state.get(name)

    def own(owner: Step | None) -> dict[str, Table]:
        return {name: table for (step, name), table in tables.items() if step is owner}

    def learn(step: Step) -> State:
        tallies = own(step)
        try:
            return {
                **tallies,
                **step.computation.learn(data.sorter, tallies, before.states.get(step, {})),
            }
        except OverflowError as error:
            raise ValueError(
                f"{step.computation.title} of {step.inputs[0].name!r}: {error}."
            ) from None

    needed = (*inputs_of(steps).steps, *steps, *of_rows)
    folded = [step for step in needed if step.computation.needs_identity]
    tables = data.tally(steps, fitted, earlier, folded, with_fold_tallies=bool(of_rows))
    with ThreadPool(data.threads) as pool:
        return pool.map(learn, steps), own(None)
