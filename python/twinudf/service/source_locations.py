"""Finds a function's file and line from the start of its pickle. It runs and imports nothing."""

from __future__ import annotations

import ast
import io
import pickle
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.machinery import PathFinder
from operator import attrgetter
from typing import Any

from twinudf.compiler.refusal import site_of

_LONGEST_FRAME = 1 << 17  # an unpickler reads a whole one before it looks at it


class _Found(Exception):
    pass


def site_in(head: bytes, paths: Sequence[str]) -> str:
    """Empty if it is not there, as for a callable object."""

    def by_value(code: tuple[Any, ...], *_: object) -> None:
        first = next(at for at, part in enumerate(code) if isinstance(part, str))
        line = next(part for part in code[first:] if isinstance(part, int))
        raise _Found(f"{code[first]}:{line}")

    class Unpickler(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            if "cloudpickle" not in module:
                raise _Found(_by_name(module, name, paths))
            if name == "_builtin_type":
                return lambda _: lambda *parts: parts
            return by_value if name == "_make_function" else lambda *_: None

    try:
        Unpickler(io.BytesIO(head + bytes(_LONGEST_FRAME))).load()
    except _Found as found:
        return str(found)
    except Exception:  # the pickle is cut short
        pass
    return ""


def _by_name(module: str, name: str, paths: Sequence[str]) -> str:
    if module in sys.modules:
        site = site_of(attrgetter(name)(sys.modules[module]))
        return f"{site.file}:{site.line}" if site.file else ""
    places, parts = [*paths, *sys.path], module.split(".")
    for depth in range(len(parts)):
        spec: Any = PathFinder.find_spec(".".join(parts[: depth + 1]), places)
        places = list(getattr(spec, "submodule_search_locations", None) or ())
    with suppress(Exception):  # it has no source
        for node in ast.walk(ast.parse(spec.loader.get_source(module))):
            if isinstance(node, ast.FunctionDef) and node.name == name.rpartition(".")[2]:
                first = node.decorator_list[0] if node.decorator_list else node
                return f"{spec.origin}:{first.lineno}"
    return ""
