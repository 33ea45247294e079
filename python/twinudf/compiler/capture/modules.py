"""What a function reads from the user's own modules, which a pickle holds only by name."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from types import CodeType, FunctionType, ModuleType
from typing import Any

Snapshot = Mapping[tuple[str, str], Any]
"""Values, by module and name."""

_FOREIGN = ("numpy", "pandas", "pyarrow", "pyspark", "scipy", "sklearn", "torch", "twinudf")
_REFUSED = sys.stdlib_module_names.union(_FOREIGN)
_in_force: ContextVar[Snapshot] = ContextVar("snapshot")


def is_refused(module: str) -> bool:
    return module.partition(".")[0] in _REFUSED


def snapshot(function: object) -> Snapshot:
    """The values that it may read, as they are now. It copies none of them."""
    found: dict[tuple[str, str], Any] = {}
    seen = set()
    pending: list[tuple[object, frozenset[str]]] = [(function, frozenset())]
    for value, names in pending:  # it grows
        if isinstance(value, FunctionType):
            namespace, names = value.__globals__, frozenset(_names_in(value.__code__))
        elif isinstance(value, ModuleType):
            namespace = vars(value)
        else:
            continue
        module = str(namespace.get("__name__"))
        if is_refused(module) or (value, names) in seen:
            continue
        seen.add((value, names))
        read = {name: namespace[name] for name in names if name in namespace}
        if module != "__main__" and _is_of_a_module(namespace):
            found |= {(module, name): held for name, held in read.items()}
        pending += [(held, names) for held in read.values()]
        for cell in (value.__closure__ or ()) if isinstance(value, FunctionType) else ():
            with suppress(ValueError):  # it is empty
                pending.append((cell.cell_contents, names))
    return found


@contextmanager
def as_in(values: Snapshot) -> Iterator[None]:
    token = _in_force.set(values)
    try:
        yield
    finally:
        _in_force.reset(token)


def earlier(namespace: Mapping[str, Any], name: str, now: Any) -> Any:
    """The value in the snapshot that is in force, or else the one that it has `now`."""
    key = str(namespace.get("__name__")), name
    return _in_force.get({}).get(key, now) if _is_of_a_module(namespace) else now


def _is_of_a_module(namespace: Mapping[str, Any]) -> bool:
    """A function that was pickled by value has globals of its own."""
    return getattr(sys.modules.get(str(namespace.get("__name__"))), "__dict__", None) is namespace


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)
