"""The code in a saved workflow: functions by name, functions by source, and SQL.

Each piece has a name, and loading touches none whose name the caller has not allowed. No source
counts as harmless, since a row that the compiler hands over runs in Python itself. The name of a
source holds a digest of its text, its imports and its captured values, so that to allow it is to
allow that code alone.
"""

from __future__ import annotations

import ast
import copy
import hashlib
import importlib
import json
import pkgutil
import sys
import textwrap
from collections.abc import Collection, Iterable, Mapping
from types import FunctionType, ModuleType
from typing import Any
from weakref import WeakKeyDictionary

from twinudf.compiler.capture import source_lookup
from twinudf.compiler.refusal import NoSourceError
from twinudf.features.ops.expressions import SqlText
from twinudf.features.udfs import constants, snapshots, source

Saved = Mapping[str, Any]
"""{"function": a name}, {"sql": a text}, or {"source": a function and then its helpers}."""

_loaded: WeakKeyDictionary[FunctionType, Saved] = WeakKeyDictionary()
"""So that a function keeps its name when it is saved again, by any version of Python."""


def is_code(value: Any) -> bool:
    return callable(value) or isinstance(value, SqlText)


def is_saved_code(saved: Any) -> bool:
    return isinstance(saved, dict) and not saved.keys().isdisjoint(("function", "source", "sql"))


def encode(value: Any) -> Saved:
    if isinstance(value, SqlText):
        return {"sql": value.text}
    if name := source.importable_name(value):
        return {"function": name}
    if not isinstance(value, FunctionType):
        raise ValueError(
            f"Cannot save the {type(value).__name__} that is used as a function. Write a lambda or "
            "a def, or put it at the top of a module."
        )
    return _loaded.get(value) or {"source": _Encoder(value).definitions}


def name_of(saved: Saved) -> str:
    """What `allow_functions` must hold."""
    if len(saved) != 1:
        raise ValueError("a piece of code is of several kinds")
    if "function" in saved:
        return str(saved["function"])
    digest = hashlib.sha256(json.dumps(saved, sort_keys=True).encode()).hexdigest()[:32]
    name = "sql" if "sql" in saved else str(saved["source"][0]["name"]).strip("<>")
    return f"{name}@{digest}"


def check_allowed(pieces: Iterable[Saved], allowed: bool | Collection[str]) -> None:
    """The error shows all the code that is not allowed, for the caller to read."""
    if allowed is True:
        return
    named = {name_of(piece): piece for piece in pieces}
    refused = {name: piece for name, piece in named.items() if name not in (allowed or ())}
    if refused:
        shown = "".join(f"{n}\n{textwrap.indent(_shown(p), '    ')}\n" for n, p in refused.items())
        printable = "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in shown)
        raise PermissionError(
            f"This workflow runs code, which can do anything that this process can:\n{printable}"
            f"If you trust it, pass allow_functions={list(refused)!r}."
        )


def _shown(saved: Saved) -> str:
    if "function" in saved:
        return "is imported by this name"
    if "sql" in saved:
        return str(saved["sql"])
    lines = []
    for number, definition in enumerate(saved["source"], 1):
        if len(saved["source"]) > 1:
            lines.append(f"# function {number}")
        values = [*definition["globals"].items(), *definition.get("module_values", {}).items()]
        values += [(f"its attribute {n}", x) for n, x in definition.get("attributes", {}).items()]
        match definition["defaults"]:
            case ["tuple", *parts] if len(parts) == 2:
                kinds = zip(("its defaults", "its keyword defaults"), parts, strict=True)
                values += [(kind, x) for kind, x in kinds if x is not None]
            case defaults:
                values.append(("its defaults", defaults))
        lines += [f"# {name}: {constants.shown(x, _shown_reference)}" for name, x in values]
        lines.append(definition["text"])
    return "\n".join(lines)


def _shown_reference(reference: dict[str, Any]) -> str:
    if "modules" in reference:
        return f"<imports {', '.join(reference['modules'])}>"
    if "import" in reference:
        return f"<imports {reference['import']}>"
    return f"<function {reference['definition'] + 1}>"


def decode(saved: Saved, allowed: bool | Collection[str]) -> Any:
    check_allowed([saved], allowed)
    try:
        if "function" in saved:
            return pkgutil.resolve_name(saved["function"])
        return SqlText(saved["sql"]) if "sql" in saved else _defined(saved)
    except (ImportError, AttributeError, SyntaxError) as error:
        raise ImportError(
            f"This workflow calls {name_of(saved)}, which cannot be imported: {error}"
        ) from error


def _defined(saved: Saved) -> FunctionType:
    """Each has globals of its own. As the main script's, they reach Spark's workers by value."""
    functions = [source.define(one["text"], {"__name__": "__main__"}) for one in saved["source"]]

    def referred_to(reference: dict[str, Any]) -> Any:
        if "modules" in reference:
            module, *_ = map(importlib.import_module, reference["modules"])
            return module
        if "import" in reference:
            return pkgutil.resolve_name(reference["import"])
        return functions[reference["definition"]]

    def decoded(values: Mapping[str, Any]) -> dict[str, Any]:
        return {name: constants.decode(value, referred_to) for name, value in values.items()}

    for function, definition in zip(functions, saved["source"], strict=True):
        function.__globals__.update(decoded(definition["globals"]))
        snapshots.pin(function, function.__globals__, decoded(definition.get("module_values", {})))
        vars(function).update(decoded(definition.get("attributes", {})))
        defaults = constants.decode(definition["defaults"], referred_to)
        function.__defaults__, function.__kwdefaults__ = defaults
    _loaded[functions[0]] = saved
    return functions[0]


class _Encoder:
    """Describes a function, and the helpers of its that cannot be imported either."""

    def __init__(self, function: FunctionType) -> None:
        self._functions = [function]
        self.definitions = [self._definition(one) for one in self._functions]  # the list grows

    def _definition(self, function: FunctionType) -> dict[str, Any]:
        name = function.__code__.co_name
        try:
            node = _without_surroundings(source_lookup.node_of(function))
            if any(isinstance(part, ast.Global) for part in ast.walk(node)):
                raise SyntaxError("it has a `global` statement")
            compile(text := ast.unparse(node), name, "exec")  # which refuses a `nonlocal`
            captured = source.captured(function)
        except (NoSourceError, SyntaxError, ValueError) as error:
            cause = "Python has not kept its source" if isinstance(error, NoSourceError) else error
            raise ValueError(
                f"Cannot save the function {name}: {cause}. Define it at the top of a module, so "
                "that it is saved by its name."
            ) from error
        attributes = {part.attr for part in ast.walk(node) if isinstance(part, ast.Attribute)}

        def encoded(variable: str, value: Any) -> Any:
            return constants.encode(value, lambda x: self._reference(x, attributes, name, variable))

        definition = {
            "name": name,
            "text": text,
            "globals": {key: encoded(key, snapshots.behind(x)) for key, x in captured.items()},
            "defaults": encoded("a default", (function.__defaults__, function.__kwdefaults__)),
        }
        optional = {
            "module_values": {
                k: encoded(k, x) for k, x in snapshots.module_values(function).items()
            },
            "attributes": {k: encoded(f"its attribute {k}", x) for k, x in vars(function).items()},
        }
        return definition | {key: values for key, values in optional.items() if values}

    def _reference(
        self, value: Any, attributes: Collection[str], user: str, variable: str
    ) -> dict[str, Any]:
        if isinstance(value, ModuleType) and value.__name__ != "__main__":
            modules = [value.__name__]
            for module in modules:  # as `urllib.parse`, which `import urllib` leaves out
                inner = (f"{module}.{attribute}" for attribute in sorted(attributes))
                modules += [name for name in inner if name in sys.modules]
            return {"modules": modules}
        if callable(value) and (name := source.importable_name(value)):
            return {"import": name}
        if isinstance(value, FunctionType):
            if value not in self._functions:
                self._functions.append(value)
            return {"definition": self._functions.index(value)}
        raise ValueError(
            f"Cannot save the function {user}: {variable} holds a {type(value).__name__}. A "
            "function may capture only plain data, modules and other functions. Take the values "
            "that it needs out of that object, or define the function at the top of a module."
        )


def _without_surroundings(node: source_lookup.FunctionNode) -> source_lookup.FunctionNode:
    """Its decorators, hints and defaults were worked out where it was defined."""
    node = copy.deepcopy(node)
    arguments = node.args
    arguments.defaults, arguments.kw_defaults = [], [None] * len(arguments.kwonlyargs)
    for part in ast.walk(arguments):
        if isinstance(part, ast.arg):
            part.annotation = None
    if isinstance(node, ast.FunctionDef):
        node.decorator_list, node.returns = [], None
    return node
