"""A function, compiled for one set of argument types."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from types import FunctionType
from typing import Any

from twinudf.compiler.backends import cuda, java, nvrtc
from twinudf.compiler.capture import decimal_context, seeding
from twinudf.compiler.capture.state import State, state_of
from twinudf.compiler.capture.worker import Worker
from twinudf.compiler.columns import ColumnType
from twinudf.compiler.ir import nodes, operations, printing
from twinudf.compiler.ir.causes import OF_EVERY_PROGRAM, Cause
from twinudf.compiler.layout.flatten import lay_out
from twinudf.compiler.library import third_party
from twinudf.compiler.lower import entry
from twinudf.compiler.lower.set_loops import SetLoops
from twinudf.compiler.lower.unit import Unit
from twinudf.compiler.passes import guards, hand_overs
from twinudf.compiler.passes.pipeline import optimize
from twinudf.compiler.refusal import NotCompiledError, function_behind, site_of

_RECURSION = 20_000  # lowering nests some twenty calls for each level of the user's code
_compiling = threading.RLock()  # programs share the lowered library
_KEEPS_STATE = "its Python part uses an object that may keep state from row to row"


@dataclass(frozen=True)
class Program:
    arguments: tuple[ColumnType, ...]
    result: ColumnType
    java: str = field(repr=False)
    cuda: str = field(repr=False)
    """Empty if `no_cuda` gives a reason."""
    no_cuda: str
    constants: bytes = field(repr=False)
    causes: tuple[Cause, ...] = field(repr=False)
    """Why it may hand a row over to Python, in the order of their numbers."""
    keeps_state: bool
    """Whether Python must get all of a task's rows from the first that is handed over."""
    mistyped: bool
    """Whether a value other than None is sure to meet an operation that its type lacks."""
    _optimized: nodes.Function = field(repr=False, compare=False)
    drops_rows: bool = False
    """Whether it is of a function of data frames, and may give NULL for a row to drop it."""
    by_batch: bool = False
    """Whether it must run on whole batches: see batches/integers.py."""
    hands_over_batches: bool = False
    """Whether a row that is handed over for any cause must take its batch along. What Python gives
    for it may be an integer that is rounded beside a None."""
    changes_other_rows: bool = False
    """Whether what Python gives for such a row may change the answers of rows that the twin has
    finished. An aware time makes pandas read the naive ones as UTC, and an integer from 2^63 on
    makes the column unsigned for the next step."""

    @property
    def ir(self) -> str:
        """The user's functions after the passes, and before layout."""
        return printing.show(self._optimized)

    @property
    def obstacles(self) -> list[NotCompiledError]:
        """What the compiler lacks. The rows that reach one of them run in Python."""
        return _obstacles(self.causes)

    @property
    def varies(self) -> bool:
        """Whether it reads the clock or draws random numbers, so that two runs may differ."""
        return operations.varies(self._optimized.body)

    @property
    def only_guards(self) -> bool:
        """Whether every row reaches an obstacle, unless it is NULL or empty."""
        return bool(self.obstacles) and guards.returns_only_from_guards(self._optimized)

    def kernel(self, chip: int | None = None) -> nvrtc.KernelCode:
        return nvrtc.compile_kernel(cuda.whole(self.cuda), chip)


def compile_function(
    function: Any,
    arguments: Sequence[Any],
    result: Any,
    *,
    arrow: bool = True,
    nullable: bool = True,
    worker: Worker | None = None,
    keywords: Sequence[str] = (),
) -> Program:
    """`function` may be a list, of which each takes the result of the one before. Types are
    Spark's JSON values, and `arrow` says how Spark would convert them. `keywords` are the names by
    which the last of the arguments are passed.

    Raises NotCompiledError if the twins could finish no row.
    """
    functions = function if isinstance(function, list) else [function]
    lower = partial(entry.lower, arrow=arrow, keywords=keywords)
    return compile_with(lower, functions, arguments, result, nullable=nullable, worker=worker)


def compile_with(
    lower: Callable[..., nodes.Function],
    functions: list[Any],
    arguments: Sequence[Any],
    result: Any,
    *,
    nullable: bool = True,
    worker: Worker | None = None,
    first_cause: Cause | None = None,
) -> Program:
    """`lower` gives a row's entry, for a unit and the ColumnTypes `given` and `result`.
    `first_cause` gets the number after those of every program."""
    for one in functions:
        if not isinstance(function_behind(one), FunctionType):
            raise NotCompiledError(f"a {type(one).__name__} object", "Write a plain function.")
    with compiling(functions[-1]):
        try:
            given = tuple(ColumnType.of(argument, nullable) for argument in arguments)
            returned = _result_type(result)
        except NotCompiledError as refusal:
            raise refusal.among(entry.obstacles_of(functions)) from None
        lower = partial(lower, given=given, result=returned)
        unit, main = _with_room(
            partial(lower_and_optimize, functions, worker or Worker(functions), lower)
        )
        causes = hand_overs.causes_of(main)
        if first_cause:
            causes = (*dict.fromkeys((*OF_EVERY_PROGRAM, first_cause, *causes)),)
        obstacles = _obstacles(causes)
        state = state_of(functions, unit.entered) if obstacles else State()
        if state.change or (obstacles and not hand_overs.can_return(main)):
            raise (state.change or obstacles[0]).among(obstacles)
        if refusal_to_draw := seeding.refusal_of(unit.reads, obstacles):
            raise obstacles[0].among([*obstacles, refusal_to_draw])
        laid_out, constants = lay_out(main)
        no_cuda = _KEEPS_STATE if state.may_be_kept else cuda.obstacle(given, returned)
        in_cuda = "" if no_cuda else cuda.source(laid_out, causes)
        sources = java.source(laid_out, causes), in_cuda, no_cuda, constants
    facts = causes, state.may_be_kept, unit.mistyped
    return Program(given, returned, *sources, *facts, main)


@contextmanager
def compiling(function: FunctionType) -> Iterator[None]:
    """All lowering runs inside this. Any failure leaves it as a refusal of `function`."""
    with _compiling, _blamed_on(function):
        third_party.register_loaded()
        yield


def _result_type(result: Any) -> ColumnType:
    returned = ColumnType.of(result)
    if any(node.name == "void" for node in returned.nodes()):
        raise NotCompiledError("a result of void", "Declare another type.")
    return returned


def lower_and_optimize(
    functions: Sequence[FunctionType], worker: Worker, lower: Callable[[Unit], nodes.Function]
) -> tuple[Unit, nodes.Function]:
    """Lowering starts from what is fastest, and starts again if that turns out not to do."""
    sets, builds_literals = SetLoops(), False
    while True:
        unit = Unit(functions, worker, sets, builds_literals)
        try:
            main = lower(unit)
            if _has_decimals(main):
                decimal_context.rely_on(unit.reads)
        except NotCompiledError:
            if not unit.has_shared_literals:
                raise
            sets, builds_literals = SetLoops(sets), True
            continue
        finally:
            worker.reads |= unit.reads
        if sets.shows_order and not sets.are_ordered:
            sets = SetLoops(sets)
            continue
        optimize(main)
        return unit, main


def _with_room(work: Callable[[], tuple[Unit, nodes.Function]]) -> tuple[Unit, nodes.Function]:
    """CPython keeps frames in 16 KiB chunks, and asks the system for one each time that lowering's
    recursion crosses an edge. After a huge frame there is room for all of them in its chunk."""
    return work()


_with_room.__code__ = _with_room.__code__.replace(co_stacksize=1 << 18)


def _has_decimals(main: nodes.Function) -> bool:
    """Before the passes, all that depends on the context is a call that takes or gives one."""
    return any(
        member.tag == "decimal"
        for function in nodes.reachable(main)
        for kind in (*function.results, *(parameter.type for parameter in function.parameters))
        for member in kind.members
    )


def _obstacles(causes: Sequence[Cause]) -> list[NotCompiledError]:
    return [cause.refusal for cause in causes if cause.refusal]


@contextmanager
def _blamed_on(function: FunctionType) -> Iterator[None]:
    site, limit = site_of(function), sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _RECURSION))
    try:
        yield
    except RecursionError:
        raise NotCompiledError(
            "code that nests this deep", "Use a dict or a helper.", site
        ) from None
    except NotCompiledError as refusal:
        refusal.site = refusal.site or site
        raise
    except Exception as error:
        construct = f"this function, by a fault of twinudf's ({error!r})"
        raise NotCompiledError(construct, "Please report it.", site) from error
    finally:
        sys.setrecursionlimit(limit)
