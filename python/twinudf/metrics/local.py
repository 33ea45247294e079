"""The metrics of a table in memory, on the device that holds it."""

from __future__ import annotations

import math
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from twinudf.compute import gpus
from twinudf.metrics import curves, groups, losses, tables, threads, top_k
from twinudf.metrics.request import Family, Request
from twinudf.native.memory import MAX_SIZE


def evaluate(table: Any, request: Request, cores: int | None) -> dict[str, float]:
    rows = tables.read(table, request)
    on_gpu = rows.xp is not np
    cores = 1 if on_gpu else threads.count_for(len(rows), cores)
    # On a GPU the kernels sort one long list fastest, but they know no weights.
    as_one_list = on_gpu and "weight" not in rows.values and len(rows) <= MAX_SIZE
    parts = request.by_family(areas_by_list="group" in rows.values or as_one_list)
    results: dict[str, float] = {}
    with _device_of(rows):
        for family, part in parts.items():
            results |= _of_family(family, rows.select(part.columns), part, cores)
    return {metric.name: results[metric.name] for metric in request.metrics}


def _of_family(family: Family, rows: tables.Rows, request: Request, cores: int) -> dict[str, float]:
    if family is Family.LIST:
        found = groups.evaluate(rows, request, cores)
        return {name: _mean(v, found.weights, rows.xp) for name, v in found.values.items()}
    if family is Family.LOSS:
        return losses.evaluate(rows, request)
    rows.check(request)
    if family is Family.AREA:
        return curves.evaluate(groups.break_ties(rows), request, cores)
    return top_k.coverage(groups.break_ties(rows), request)


def per_group(table: Any, request: Request, cores: int | None) -> Any:
    rows = tables.read(table, request)
    cores = threads.count_for(len(rows), cores) if rows.xp is np else 1
    with _device_of(rows):
        found = groups.evaluate(rows, request, cores)
        weights = {} if found.weights is None else {request.columns["weight"]: found.weights}
        key = request.columns["group"]
        return tables.result_table(table, key, found.first_rows, weights | found.values)


def _device_of(rows: tables.Rows) -> AbstractContextManager[None]:
    return nullcontext() if rows.xp is np else gpus.current(rows.values["score"].device.id)


def _mean(values: Any, weights: Any | None, xp: Any) -> float:
    """Of the groups that have a value."""
    if weights is None and len(values) and not math.isnan(total := float(values.sum())):
        return total / len(values)
    weights = ~xp.isnan(values) * (1.0 if weights is None else weights)
    whole = float(weights.sum())
    return float(xp.nansum(values * weights)) / whole if whole > 0 else math.nan
