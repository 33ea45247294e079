"""A function, compiled for one set of column types, and kept for the next call."""

from __future__ import annotations

import threading
import warnings
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import pyarrow as pa

from twinudf import compiler
from twinudf.compiler.capture import seeding
from twinudf.compiler.refusal import NotCompiledError, site_of
from twinudf.compute.rows import captured, host_build, types
from twinudf.compute.rows.adapter import FILE, adapted, name_of
from twinudf.errors import NotCompiledWarning, SetupError
from twinudf.native.programs import Kernel
from twinudf.opting_out import has_opted_out

if TYPE_CHECKING:
    from twinudf.compiler.program import Program

_MOST_KEPT = 64
_NAME_THE_TYPE = "Pass `returns`, or give the function a return hint."

_kept: OrderedDict[Hashable, Plan] = OrderedDict()
_lock = threading.RLock()
_warned: set[Hashable] = set()


class Call(NamedTuple):
    function: Callable[..., Any]
    result: pa.DataType | None
    skip_nulls: bool

    @property
    def name(self) -> str:
        return name_of(self.function)

    def warn(self, reason: str) -> None:
        """Once for each function and reason."""
        site, message = site_of(self.function), f"{self.name} runs in Python. {reason}"
        if (site, message) not in _warned:
            warnings.warn_explicit(message, NotCompiledWarning, site.file or __file__, site.line)
            _warned.add((site, message))


class Plan:
    def __init__(self, call: Call, given: Sequence[pa.DataType]) -> None:
        self.result = call.result
        """None if only the values can tell."""
        self.program: Program | None = None
        self.refusal = ""
        self.python_seconds = 0.0
        """What Python has taken so far, by the estimate of compute.costs."""
        self._kernels: dict[int | None, Kernel | str] = {}
        self._worker = captured.ThisProcess([call.function])
        try:
            self._compile(call, given)
        except NotCompiledError as refusal:
            if refusal.site and refusal.site.file.startswith(FILE):
                refusal.site = site_of(call.function)
            self.refusal = str(refusal)
        self._state = self._worker.state()

    def _compile(self, call: Call, given: Sequence[pa.DataType]) -> None:
        from twinudf.compute.rows import type_inference  # it imports the compiler's stages

        def row(result: pa.DataType | None) -> Callable[..., Any]:
            return adapted(call.function, result, given, skip_nulls=call.skip_nulls, raw=True)

        layouts, worker = [types.of_argument(kind) for kind in given], self._worker
        inferred = type_inference.result_of(row(None), layouts, worker, worker.names)
        if seeding.KEY in worker.reads:
            what = "`random`, since this process may have seeded it"
            fix = "Pass a column of random numbers as an argument."
            raise NotCompiledError(what, fix, site_of(call.function))
        result = inferred if call.result is None else call.result
        declared = "string" if result is None else types.of_result(result)
        program = compiler.compile_function(row(result), layouts, declared, worker=worker)
        # The rows that reach an obstacle could return any type.
        if program.only_guards or (program.obstacles and call.result is None):
            obstacle = program.obstacles[0]
            if result is not None and not program.only_guards:
                obstacle.suggestion += f" Or leave only those rows to Python. {_NAME_THE_TYPE}"
            if result is not None or "declared" not in obstacle.construct:
                raise obstacle
        if result is None:
            what = "a result whose type depends on the data"
            raise NotCompiledError(what, _NAME_THE_TYPE, site_of(call.function))
        self.result = result
        if program.no_cuda:
            raise NotCompiledError(f"it, since {program.no_cuda}", site=site_of(call.function))
        self.program = program

    def is_current(self) -> bool:
        return self._worker.state() == self._state

    def kernel(self, gpu: int | None) -> Kernel:
        """For the current GPU, which has that number, or for the host. It may raise SetupError."""
        with _lock:
            if gpu not in self._kernels:
                try:
                    self._kernels[gpu] = self._built(on_host=gpu is None)
                except SetupError as error:
                    self._kernels[gpu] = str(error)
        if isinstance(kernel := self._kernels[gpu], str):
            raise SetupError(kernel)
        return kernel

    def _built(self, *, on_host: bool) -> Kernel:
        from twinudf.compiler.backends import cuda

        assert self.program is not None
        code = host_build.build(cuda.whole(self.program.cuda)) if on_host else None
        return Kernel(self.program, code)


def plan_of(call: Call, given: Sequence[pa.DataType]) -> Plan | None:
    """None for a function that asks to stay Python. It warns of one that does not compile."""
    if has_opted_out(call.function):
        return None
    key = captured.identity(call.function), call.result, call.skip_nulls, *given
    with _lock:
        if key not in _kept or not _kept[key].is_current():
            _kept[key] = Plan(call, given)
        _kept.move_to_end(key)
        plan = _kept[key]
        if len(_kept) > _MOST_KEPT:
            _kept.popitem(last=False)
    if plan.refusal:
        call.warn(plan.refusal)
    return plan
