"""Fits a workflow: one pass over the data for each level of steps that learn."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from multiprocessing.pool import ThreadPool

from pyspark.sql import DataFrame

from twinudf.features.fitted import Fitted
from twinudf.features.folds import kept, of_input_rows
from twinudf.features.graph import Feature, Step
from twinudf.features.labels import label_columns
from twinudf.features.ops.work import Record, State
from twinudf.features.plan import Plan
from twinudf.features.spark import folds, tallies, transform
from twinudf.features.spark.workspace import THREADS, Workspace
from twinudf.features.storage.tables import Table


def fit(space: Workspace, outputs: Sequence[Feature], df: DataFrame, before: Fitted) -> Fitted:
    """Adds `df` to what was fitted `before`, which stays as it is."""
    plan = Plan(outputs, fitting=True)
    types = transform.types_to_read(df, plan.inputs, before)
    plan.fields(types, {})
    folded = [step for step in plan.steps if step.work.needs_identity]
    if folded and before.types:
        kept(before.folds)
    fitted = replace(before, types=types, states={})
    if not before.types:
        zone = str(df.sparkSession.conf.get("spark.sql.session.timeZone"))
        known = folds.first(df, folded, label_columns(outputs)) if folded else None
        fitted = replace(fitted, folds=known, zone=zone)

    # The folds' own tallies are over all the rows, and go with any other such pass.
    surveys = of_input_rows(folded) if fitted.folds and not fitted.folds.by_order else []
    first: tuple[int, frozenset[Step]] = 0, frozenset()
    passes: dict[tuple[int, frozenset[Step]], list[Step]] = {first: []} if surveys else {}
    for step in sorted(plan.steps, key=lambda step: step.level):
        if step.work.learns:
            passes.setdefault((step.level, step.rows), []).append(step)
    known = fitted.folds
    for key, steps in passes.items():
        earlier = [before.states.get(step, {}) for step in steps]
        surveyed = surveys if key == first else []
        states, surveyed_tallies = _one_pass(space, steps, df, fitted, earlier, surveyed)
        fitted = replace(fitted, states={**fitted.states, **dict(zip(steps, states, strict=True))})
        if known and surveyed:
            known = folds.learn(space, known, surveyed_tallies)
    return replace(fitted, folds=known)


def _one_pass(
    space: Workspace,
    steps: Sequence[Step],
    df: DataFrame,
    fitted: Fitted,
    before: Sequence[State],
    surveyed: Sequence[Step],
) -> tuple[list[State], dict[str, Table]]:
    """The states of the `steps`, and the tallies for the folds of those that are `surveyed`."""
    plan, known = Plan([f for step in steps for f in step.inputs + step.studied]), fitted.folds
    folded = [step for step in (*plan.steps, *steps, *surveyed) if step.work.needs_identity]
    identify = partial(folds.mark_for_fitting, known, folded) if known and folded else None
    query, columns, _ = transform.run(space, plan, fitted, df, identify)
    wanted: dict[tuple[int | None, str], list[Record]] = {}
    earlier = []
    for number, step in enumerate(steps):
        inputs, studied = ([columns[f.slot] for f in part] for part in (step.inputs, step.studied))
        for name, records in step.work.records(query, inputs, studied).items():
            if before[number] and name not in before[number]:
                raise ValueError(
                    "This workflow was exported for serving, and cannot take more data."
                )
            wanted[number, name] = records
            earlier.append(before[number].get(name))
    for name, records in folds.records().items() if surveyed else ():
        wanted[None, name] = records
        earlier.append(getattr(known, name, None))
    tables = dict(
        zip(wanted, tallies.take(space, query.df, list(wanted.values()), earlier), strict=True)
    )

    def own(number: int | None) -> dict[str, Table]:
        return {name: table for (owner, name), table in tables.items() if owner == number}

    def learn(number: int) -> State:
        step = steps[number]
        try:
            return {**own(number), **step.work.learn(space, own(number), before[number])}
        except OverflowError as error:
            raise ValueError(f"{step.work.title} of {step.inputs[0].name!r}: {error}.") from None

    with ThreadPool(THREADS) as pool:
        return pool.map(learn, range(len(steps))), own(None)
