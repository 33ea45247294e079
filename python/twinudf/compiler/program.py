"""A function, compiled for one set of argument types."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from types import FunctionType
from typing import Any

from twinudf.compiler.backends import cuda, java, nvrtc
from twinudf.compiler.columns import ColumnType
from twinudf.compiler.ir import nodes, printing
from twinudf.compiler.layout.flatten import lay_out
from twinudf.compiler.lower import entry
from twinudf.compiler.lower.unit import Unit
from twinudf.compiler.passes.pipeline import optimize
from twinudf.compiler.refusal import NotCompiledError, Site, site_of
from twinudf.compiler.zones import LocalZone, local_zone

_RECURSION = 20_000  # lowering nests some twenty calls for each level of the user's code
_compiling = threading.RLock()  # programs share the lowered library
_own_zone = cache(local_zone)


@dataclass(frozen=True)
class Program:
    arguments: tuple[ColumnType, ...]
    result: ColumnType
    java: str = field(repr=False)
    cuda: str = field(repr=False)
    """Empty if `no_cuda` gives a reason."""
    no_cuda: str
    constants: bytes = field(repr=False)
    mistyped: bool
    """Whether a value other than None is sure to meet an operation that its type lacks."""
    set_loop: Site | None
    """Where the order of a set may reach the result. Python defines none."""
    _optimized: nodes.Function = field(repr=False, compare=False)

    @property
    def ir(self) -> str:
        """The user's functions after the passes, and before layout."""
        return printing.show(self._optimized)

    def kernel(self, chip: int | None = None) -> nvrtc.KernelCode:
        return nvrtc.compile_kernel(cuda.whole(self.cuda), chip)


def compile_function(
    function: Any,
    arguments: Sequence[Any],
    result: Any,
    *,
    arrow: bool = True,
    nullable: bool = True,
    local_zone: Callable[[], LocalZone] = _own_zone,
) -> Program:
    """Types are Spark's JSON values. `arrow` says how Spark would convert them, and `local_zone`
    gives that of its workers, if it is needed.

    Raises NotCompiledError unless both twins will give Python's answer.
    """
    if not isinstance(function, FunctionType):
        raise NotCompiledError(f"a {type(function).__name__} object", "Write a plain function.")
    with _compiling, _blamed_on(function):
        given = tuple(ColumnType.of(argument, nullable) for argument in arguments)
        returned = ColumnType.of(result)
        if any(node.name in ("vector", "void") for node in returned.nodes()):
            raise NotCompiledError("a result of vectors or of void", "Return a list or a string.")
        unit = Unit(site_of(function), local_zone, builds_displays=False)
        try:
            main = entry.lower(unit, function, given, returned, arrow)
        except NotCompiledError:
            if not unit.has_displays:
                raise
            unit = Unit(unit.site, local_zone, builds_displays=True)
            main = entry.lower(unit, function, given, returned, arrow)
        optimize(main)
        laid_out, constants = lay_out(main)
        obstacle = cuda.obstacle(given, returned)
        in_cuda = "" if obstacle else cuda.source(laid_out, unit.reads_messages)
        sources = java.source(laid_out, unit.reads_messages), in_cuda, obstacle, constants
    return Program(given, returned, *sources, unit.mistyped, unit.set_loop, main)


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
