"""`twinudf.compute.apply` beside cuDF's `Series.apply` and `DataFrame.apply`, on cuDF columns.

Each side has a process of its own. First calls then find nothing loaded by the other, and a kernel
that breaks its CUDA context costs one case.
"""

from __future__ import annotations

import multiprocessing
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cache
from multiprocessing.pool import Pool
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from twinudf import NotCompiledWarning, compute
from twinudf.commands.bench.options import Options
from twinudf.commands.bench.results import Result, check, race
from twinudf.commands.bench.udfs.everyday import ALL, TIMED, Everyday
from twinudf.commands.bench.udfs.rows import TABLES

_SUITE, _OURS, _THEIRS = "apply-gpu", "twinudf", "cuDF"
_CHECKED_ROWS = 20_000
"""For a function that is not timed."""
_PATIENCE_SECONDS = 40
_TOLERANCE = 1e-12  # CUDA's math functions round otherwise than C's


class _Outcome(NamedTuple):
    first: float = 0.0
    warm: tuple[float, ...] = ()
    failure: str = ""
    is_wrong: bool = False
    is_refused: bool = False


def run(options: Options) -> Iterator[Result]:
    table_of = cache(lambda name: TABLES[name](options.data))
    cases = [case for case in ALL if options.wants(case.name)]
    firsts: dict[str, dict[str, float]] = {_OURS: {}, _THEIRS: {}}
    with closing(_Side(_OURS)) as our_side, closing(_Side(_THEIRS)) as their_side:
        for side in (our_side, their_side):
            side.wait()
        for case in cases:
            rows = real_rows(case, table_of(case.table))
            size = rows.drop_columns("answer").nbytes
            most = min(options.column_bytes // 4 // size, options.rows // len(rows))
            copies = sorted({1, max(most, 1)}) if case in TIMED else []
            ours, theirs = (side.measure(case, rows, copies) for side in (our_side, their_side))
            check(not ours.is_wrong, f"{case.name}: {_OURS}")
            for name, outcome in ((_OURS, ours), (_THEIRS, theirs)):
                if outcome.failure:
                    print(f"{case.name}: {name} {outcome.failure}", flush=True)
                else:
                    firsts[name][case.name] = outcome.first
            if ours.failure or theirs.failure:
                continue
            peer = "DataFrame.apply" if case.of_row else "Series.apply"
            yield Result(_SUITE, f"{case.name}, first call", size, ours.first, peer, theirs.first)
            for times, own, other in zip(copies, ours.warm, theirs.warm, strict=True):
                label = f"{case.name}, {times * len(rows):,} rows"
                yield Result(_SUITE, label, times * size, own, peer, other, 1)
    counts = {f"{name} accepts": float(len(found)) for name, found in firsts.items()}
    print(", ".join(f"{name} {count:.0f}" for name, count in counts.items()), "of", len(cases))
    if both := firsts[_OURS].keys() & firsts[_THEIRS].keys():
        own, other = (sum(firsts[name][case] for case in both) for name in (_OURS, _THEIRS))
        extra = counts | {"of": len(cases)}
        yield Result(_SUITE, "all shared first calls", 0, own, _THEIRS, other, None, extra)


def real_rows(case: Everyday, table: pa.Table) -> pa.Table:
    """The function's columns with no NULL, which cuDF passes on as NA, and CPython's "answer"."""
    rows = table.select(case.columns).drop_null().combine_chunks()
    rows = rows if case in TIMED else rows.slice(0, _CHECKED_ROWS)
    answers = map(cache(case.function), *(column.to_pylist() for column in rows.columns))
    return rows.append_column("answer", pa.array(list(answers)))


def is_right(found: pa.Array, answers: pa.ChunkedArray) -> bool:
    if len(found) != len(answers) or found.null_count:
        return False
    if pa.types.is_floating(answers.type):
        return bool(np.allclose(found.to_numpy(), answers.to_numpy(), _TOLERANCE, _TOLERANCE))
    try:
        return bool(pa.chunked_array([found.cast(answers.type)]).equals(answers))
    except pa.ArrowException:
        return False


class _Side:
    def __init__(self, name: str) -> None:
        self._name = name
        self._start()

    def _start(self) -> None:
        self._process: Pool = multiprocessing.get_context("spawn").Pool(1)
        self._started = self._process.apply_async(_start_cuda)

    def wait(self) -> None:
        self._started.get(3 * _PATIENCE_SECONDS)

    def close(self) -> None:
        self._process.terminate()

    def measure(self, case: Everyday, rows: pa.Table, copies: list[int]) -> _Outcome:
        pending = self._process.apply_async(_measure, (self._name, case, rows, copies))
        try:
            outcome = pending.get(_PATIENCE_SECONDS)
        except multiprocessing.TimeoutError:
            outcome = _Outcome(failure=f"crashed, or took over {_PATIENCE_SECONDS} s")
        if outcome.failure and not (outcome.is_refused or outcome.is_wrong):
            self.close()
            self._start()
            self.wait()
        return outcome


def _start_cuda() -> None:
    import cudf

    cudf.Series([1]).to_cupy().copy().get()


def _measure(side: str, case: Everyday, rows: pa.Table, copies: list[int]) -> _Outcome:
    warnings.simplefilter("error", NotCompiledWarning)
    first, warm = 0.0, []
    try:
        for times in copies or [1]:
            whole = pa.concat_tables([rows] * times).combine_chunks()
            call = _call(side, case, whole)
            start = time.perf_counter()
            found = call()
            first = first or time.perf_counter() - start
            if not is_right(found.to_arrow(), whole["answer"]):
                return _Outcome(failure="gives another answer than CPython", is_wrong=True)
            del found
            warm += [race({side: call}, budget=0.3)[side]] if copies else []
    except Exception as error:  # cuDF passes on whatever Numba and CUDA raise
        cause = str(error.__cause__ or error).strip().partition("\n")[0][:120]
        is_refused = isinstance(error, NotCompiledWarning) or "compilation failed" in str(error)
        verdict = "refuses it" if is_refused else "fails"
        return _Outcome(failure=f"{verdict}: {cause}", is_refused=is_refused)
    return _Outcome(first, tuple(warm))


def _call(side: str, case: Everyday, rows: pa.Table) -> Callable[[], Any]:
    import cudf
    import cupy

    columns = {name: cudf.Series.from_arrow(rows[name].chunk(0)) for name in case.columns}
    frame = cudf.DataFrame(columns)

    def call() -> Any:
        if side == _OURS:
            result = compute.apply(case.function, *columns.values())
        elif case.of_row:
            result = frame.apply(case.of_row, axis=1)
        else:
            result = columns[case.columns[0]].apply(case.function)
        cupy.cuda.runtime.deviceSynchronize()
        return result

    cupy.cuda.runtime.deviceSynchronize()
    return call
