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

from twinudf.compiler.back import cuda, java, nvrtc
from twinudf.compiler.back.printer import Pool
from twinudf.compiler.columns import ColumnType
from twinudf.compiler.front import entry
from twinudf.compiler.front.flow import Unit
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

    def ptx(self) -> bytes:
        return nvrtc.to_ptx(cuda.whole(self.cuda))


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
        unit, pool = Unit(site_of(function), local_zone, builds_displays=False), Pool()
        try:
            main = entry.lower(unit, function, given, returned, arrow)
        except NotCompiledError:
            if not unit.has_displays:
                raise
            unit = Unit(unit.site, local_zone, builds_displays=True)
            main = entry.lower(unit, function, given, returned, arrow)
        in_java = java.source(main, pool, unit.reads_messages)
        obstacle = cuda.obstacle(given, returned)
        in_cuda = "" if obstacle else cuda.source(main, pool, unit.reads_messages, given, returned)
    sources = in_java, in_cuda, obstacle, bytes(pool.data)
    return Program(given, returned, *sources, unit.mistyped, unit.set_loop)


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
