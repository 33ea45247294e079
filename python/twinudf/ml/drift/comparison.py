"""`compare`, which measures how far new data has moved from earlier data."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from twinudf.features import AddTags, Tags, Workflow
from twinudf.features.datatypes import DOUBLE, shaped_like
from twinudf.features.fitting.profile import NUMBERS
from twinudf.features.inputs.tables import names_of
from twinudf.features.ops import options
from twinudf.features.schema import check_present
from twinudf.ml.drift import counting
from twinudf.ml.drift.measures import Thresholds, measure
from twinudf.ml.drift.report import Report

Names = str | Sequence[str] | None


def compare(
    before: Any,
    after: Any,
    *,
    columns: Names = None,
    categorical: Names = None,
    thresholds: Thresholds | Mapping[str, Thresholds] = Thresholds(),  # noqa: B008 (it is frozen)
    work_dir: str | os.PathLike[str] | None = None,
) -> Report:
    """Compares each column of `after`, which it reads once, with the same column of `before`.

    Each is a Spark DataFrame or a table in memory. `before` may also be a workflow that was fitted
    with a profile. `columns` are by default all those of `before`, and `thresholds` may be a dict
    by column. Two options are for a `before` that is a table: `categorical` names the columns of
    numbers that are ids, and `work_dir` is as in a Workflow.
    """
    given = names_of(after)
    if not isinstance(before, Workflow):
        workflow = _profiled(before, given, columns, categorical, work_dir)
    elif categorical is None and work_dir is None:
        workflow = before
    else:
        raise TypeError(
            "compare: categorical and work_dir are for a table. A workflow has its own."
        )
    wanted = list(workflow.profile) if columns is None else options.listed(columns)
    check_present(wanted, list(workflow.profile), "The profile")
    names = [name for name, kept in workflow.profile.items() if {name, kept.column} & set(wanted)]
    limits = options.by_column("compare: thresholds", thresholds, names, Thresholds())
    if not names or not all(isinstance(limit, Thresholds) for limit in limits):
        raise ValueError("compare needs some columns, and thresholds that are Thresholds.")
    counted = counting.count(workflow, after, names)
    if not counted[0].nulls + counted[0].present:
        raise ValueError("The data has no rows to compare.")
    return Report(
        [
            measure(name, workflow.profile[name], counts, limit)
            for name, counts, limit in zip(names, counted, limits, strict=True)
        ]
    )


def _profiled(
    before: Any,
    after: Sequence[str],
    columns: Names,
    categorical: Names,
    work_dir: str | os.PathLike[str] | None,
) -> Workflow:
    """A workflow that only holds the profile of `before`. `after` is the other table's columns."""
    given = names_of(before)
    names = given if columns is None else list(dict.fromkeys(options.listed(columns)))
    if not names or not all(isinstance(name, str) for name in names):
        raise ValueError("compare needs some columns, with names that are strings.")
    check_present(names, given, "The earlier table")
    check_present(names, after, "The later table")
    ids = [] if categorical is None else options.listed(categorical)
    check_present(ids, given, "The earlier table")
    ids, others = [n for n in names if n in ids], [n for n in names if n not in ids]
    selection = (ids >> AddTags(Tags.CATEGORICAL)) if ids else others
    selection = selection + others if ids and others else selection
    workflow = Workflow(selection, work_dir=work_dir).fit(before, profile=True)
    if not any(kept.nulls + kept.present for kept in workflow.profile.values()):
        raise ValueError("The earlier table has no rows to compare with.")
    # Doubles accept any numbers, so a column of integers may have become one of fractions.
    fitted = workflow._need_fit()
    numbers = [kept.column for kept in workflow.profile.values() if kept.kind == NUMBERS]
    widened = {name: shaped_like(fitted.types[name], DOUBLE) for name in numbers}
    workflow._fitted = replace(fitted, types={**fitted.types, **widened})
    return workflow
