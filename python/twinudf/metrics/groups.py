"""Each group's metrics, for rows in memory: the rows become lists, and the kernels do the rest."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa

from twinudf.catalogue import FUNCTIONS
from twinudf.compute import gpus
from twinudf.errors import BadRowError
from twinudf.metrics import losses, threads, top_k, validation
from twinudf.metrics.request import Family, Metric, Request
from twinudf.metrics.tables import Rows
from twinudf.native.column import Column
from twinudf.native.memory import HOST, MAX_SIZE, Memory


@dataclass(frozen=True)
class Groups:
    first_rows: Any
    """For each group, one of its rows in the table."""
    weights: Any | None
    values: dict[str, Any]
    """By metric. NaN where a group has none."""


def evaluate(rows: Rows, request: Request, cores: int) -> Groups:
    """With no group column, all the rows are one group."""
    # The kernels check scores and labels as they go.
    needs_check = {"weight", "tie_break"} & rows.values.keys() or "group" in rows.nulls
    if needs_check or request.has("logloss", "rmse"):
        rows.check(request)
    offsets, order = _arrange(rows, cores)
    if order is not None:
        rows = rows.take(order)
    weights = _weights(rows, offsets, request) if "weight" in rows.values else None
    first_rows = offsets[:-1] if order is None else order[offsets[:-1]]
    if not len(rows):
        return Groups(first_rows, weights, {m.name: rows.xp.empty(0) for m in request.metrics})

    values = {m.name: _loss(rows, offsets, m) for m in request.metrics if m.family is Family.LOSS}
    if ranking := [metric for metric in request.metrics if metric.name not in values]:
        try:
            values |= _ranking(break_ties(rows), offsets, ranking, cores)
        except BadRowError:
            rows.check(request)
            raise
    return Groups(first_rows, weights, {m.name: values[m.name] for m in request.metrics})


def _ranking(rows: Rows, offsets: Any, metrics: Sequence[Metric], cores: int) -> dict[str, Any]:
    xp, parts = rows.xp, max(cores, -(-2 * len(rows) // MAX_SIZE))
    bounds = [0, len(offsets) - 1]
    if parts > 1:
        cuts = xp.searchsorted(offsets, xp.arange(parts + 1) * len(rows) // parts)
        bounds = sorted(set(cuts.tolist()))

    def run(first: int, last: int) -> list[Any]:
        return _lists(rows, offsets[first : last + 1], metrics, whole=len(bounds) == 2)

    results = threads.map_ranges(bounds, run, cores)
    return {
        metric.name: pieces[0] if len(pieces) == 1 else xp.concatenate(pieces)
        for metric, pieces in zip(metrics, zip(*results, strict=True), strict=True)
    }


def _loss(rows: Rows, offsets: Any, metric: Metric) -> Any:
    xp, sums = rows.xp, rows.xp.zeros(len(offsets) - 1)
    xp.add.at(sums, top_k.group_numbers(offsets, xp), losses.in_memory(metric, rows))
    return losses.finish(metric, sums / xp.diff(offsets))


def break_ties(rows: Rows) -> Rows:
    """Puts in each score's place its rank by score and then by tie-break, where NULL is lowest."""
    if "tie_break" not in rows.values or not len(rows):
        return rows
    xp, keys = rows.xp, [rows.values["tie_break"], rows.values["score"]]
    if "tie_break" in rows.nulls:
        keys.insert(1, ~rows.nulls["tie_break"])
    order = xp.argsort(keys[0])
    for key in keys[1:]:
        order = order[xp.argsort(key[order], kind="stable")]
    steps = xp.zeros(len(rows), bool)
    for key in keys:
        steps[1:] |= key[order[1:]] != key[order[:-1]]
    ranks = xp.empty(len(rows))
    ranks[order] = steps.cumsum()
    values = {role: array for role, array in rows.values.items() if role != "tie_break"}
    return replace(rows, values=values | {"score": ranks})


def _arrange(rows: Rows, cores: int) -> tuple[Any, Any]:
    """The groups' offsets in an order of the rows, and that order: None if theirs will do."""
    xp, ids = rows.xp, rows.values.get("group")
    if ids is None or not len(rows):
        return xp.asarray([0, len(rows)] if len(rows) else [0]), None
    offsets, ascending = _runs(ids, cores)
    if ascending:
        return offsets, None
    # Short runs mean shuffled rows, and then the test would cost as much as the sort.
    if len(offsets) < len(rows) / 2 and len(xp.unique(ids[offsets[:-1]])) == len(offsets) - 1:
        return offsets, None
    order = _order_by(ids, xp)
    return _runs(ids[order], cores)[0], order


def _order_by(ids: Any, xp: Any) -> Any:
    if xp is not np or ids.dtype.kind == "f" or int(ids.max()) - int(ids.min()) > MAX_SIZE:
        return xp.argsort(ids)
    # NumPy sorts plain integers several times faster than it sorts their indexes.
    packed = ids.astype(np.int64)
    packed -= packed.min()
    shift = (len(ids) - 1).bit_length()
    packed <<= shift
    packed |= np.arange(len(ids))
    packed.sort()
    packed &= (1 << shift) - 1
    return packed


def _runs(ids: Any, cores: int) -> tuple[Any, bool]:
    """The offsets of the runs of equal ids, and whether those ids ascend."""
    if not isinstance(ids, np.ndarray):
        return _runs_on_gpu(ids)

    def starts(start: int, stop: int) -> Any:
        return np.flatnonzero(ids[start:stop] != ids[start - 1 : stop - 1]) + start

    bounds = np.linspace(1, len(ids), cores + 1).astype(int).tolist()
    offsets = np.concatenate([[0], *threads.map_ranges(bounds, starts, cores), [len(ids)]])
    heads = ids[offsets[:-1]]
    return offsets, bool((heads[1:] > heads[:-1]).all())


def _runs_on_gpu(ids: Any) -> tuple[Any, bool]:
    """One pass that collects the starts in any order, which is cheaper than a scan of every row."""
    cupy = gpus.import_cupy()
    starts = cupy.empty(len(ids) + 1, np.int32 if len(ids) < MAX_SIZE else np.int64)
    found = cupy.zeros(2, np.uint32)
    _mark_starts()(ids, len(ids), starts, found, size=len(ids) + 1)
    count, descends = found.tolist()
    offsets = starts[:count]
    offsets.sort()
    return offsets, not descends


@cache
def _mark_starts() -> Any:
    body = """
        const bool inside = i > 0 && i < rows;
        if (!inside || ids[i] != ids[i - 1]) {
          starts[atomicAdd(&found[0], 1u)] = i;
          if (inside && ids[i] < ids[i - 1]) found[1] = 1;
        }"""
    parameters = "raw T ids, int64 rows", "raw S starts, raw uint32 found"
    return gpus.import_cupy().ElementwiseKernel(*parameters, body, "twin_mark_starts")


def _weights(rows: Rows, offsets: Any, request: Request) -> Any:
    xp, weights = rows.xp, rows.values["weight"]
    firsts = weights[offsets[:-1]]
    if xp.count_nonzero(weights[1:] != weights[:-1]) > xp.count_nonzero(firsts[1:] != firsts[:-1]):
        weights, offsets = (a if xp is np else a.get() for a in (weights, offsets))
        least = np.repeat(np.minimum.reduceat(weights, offsets[:-1]), np.diff(offsets))
        validation.raise_if_any(request, {validation.UNEVEN_WEIGHT: int((weights != least).sum())})
    return firsts.astype(np.float64)


def _lists(rows: Rows, offsets: Any, metrics: Sequence[Metric], whole: bool) -> list[Any]:
    """The metrics of the groups between `offsets`. That they are `whole` spares the GPU a wait."""
    xp, memory = rows.xp, _memory(rows.xp)
    if not whole:
        start, stop = int(offsets[0]), int(offsets[-1])
        rows, offsets = rows.take(slice(start, stop)), offsets - start
    if len(rows) > MAX_SIZE:
        raise ValueError("A group in memory holds at most 2 billion rows.")
    score, label = rows.values["score"].dtype, rows.values["label"].dtype
    dtype = np.dtype(np.float32 if score == np.float32 and label != np.float64 else np.float64)
    kind = pa.from_numpy_dtype(dtype)
    bounds = memory.buffer(offsets.astype(np.int32, copy=False))

    def column(role: str) -> Column:
        validity = None
        if role in rows.nulls:
            validity = memory.buffer(xp.packbits(~rows.nulls[role], bitorder="little"))
        values = memory.buffer(xp.ascontiguousarray(rows.values[role], dtype))
        child = Column(kind, len(rows), validity=validity, values=values)
        return Column(pa.list_(kind), len(offsets) - 1, offsets=bounds, child=child)

    def run(metric: Metric) -> Any:
        options = FUNCTIONS[metric.kernel].encode(metric.options)
        values = memory.call(metric.kernel, columns, options).values
        assert values is not None
        found = memory.view(values.address, len(offsets) - 1, np.float64, values.owner)
        if metric.function != "hit_rate":
            return found
        return xp.where(xp.isnan(found), found, top_k.hit_chances(rows, offsets, metric.k))

    columns = [column("score"), column("label")]
    return list(map(run, metrics))


def _memory(xp: Any) -> Memory:
    if xp is np:
        return HOST
    from twinudf.native.gpu import GPU

    return GPU
