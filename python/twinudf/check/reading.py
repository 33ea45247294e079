"""Finds a file's UDFs without running its job. It evaluates only definitions and constants."""

from __future__ import annotations

import ast
import builtins
import copy
import importlib
import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone
from pathlib import Path
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from pyspark.sql import types

from twinudf.compiler.capture import environment, modules

_TYPES = {n: v for n, v in vars(types).items() if n.endswith("Type") or n == "StructField"}
_HARMLESS = (
    "bool bytes dict enumerate float frozenset int len list map max min range set sorted str "
    "tuple zip"
)
_CONSTANTS = ("math", "string", "re", "datetime", "zoneinfo")
_MAKERS = (re.compile, re.escape, date, datetime, time, timedelta, timezone, ZoneInfo)
_Broadcast = type("Broadcast", (), {"__module__": "pyspark"})
_SAME = "<same>"


class Unknown:
    """Known only when the job runs."""


class Found(NamedTuple):
    name: str
    line: int
    function: Any
    """Or Unknown, as the return type may be."""
    return_type: Any
    arrow: bool


class _Declaration(NamedTuple):
    """The arguments of a call of `udf`."""

    first: ast.expr | None
    """The function, or in a decorator the return type."""
    return_type: ast.expr | None
    use_arrow: ast.expr | None


class _Absent(ModuleType):
    """A module that the compiler refuses, and that need not be imported for it to say so."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return _Absent(f"{self.__name__}.{name}")


class Reader:
    def __init__(self, path: Path) -> None:
        with tokenize.open(path) as file:
            self._tree = ast.parse(file.read(), str(path))
        self._file = str(path)
        self._names: dict[str, Any] = {"__name__": "__main__", _SAME: lambda function: function}
        self._udf_names = {"udf"}
        self._bodies: list[tuple[ast.FunctionDef, dict[str, Any]]] = []

    def udfs(self) -> list[Found]:
        """A function's body is read after what encloses it, since it may use later names."""
        found = list(self._visit(self._tree))
        for node, outer in self._bodies:  # it grows meanwhile
            parameters = {part.arg for part in ast.walk(node.args) if isinstance(part, ast.arg)}
            self._names = {name: value for name, value in outer.items() if name not in parameters}
            found += [udf for statement in node.body for udf in self._visit(statement)]
        return sorted(found, key=lambda udf: udf.line)

    def _visit(self, node: ast.AST) -> Iterator[Found]:
        if isinstance(node, ast.Import | ast.ImportFrom):
            self._import(node)
        elif isinstance(node, ast.FunctionDef):
            yield from self._define(node)
            self._bodies.append((node, self._names))
            return
        elif isinstance(node, ast.Call) and (arguments := self._udf_arguments(node)):
            function = arguments.first
            value = self._value(function)
            wraps_a_udf = isinstance(function, ast.Call) and self._udf_arguments(function)
            if function and not wraps_a_udf and not isinstance(value, str | types.DataType):
                name = "<lambda>" if isinstance(function, ast.Lambda) else ast.unparse(function)
                yield self._found(name, node.lineno, value, arguments)
        elif isinstance(node, ast.For | ast.AugAssign):
            self._assign(node.target, Unknown)
        for child in ast.iter_child_nodes(node):
            yield from self._visit(child)
        match node:
            case ast.Assign(targets, given):
                for target in targets:
                    self._assign(target, self._value(given))
            case ast.AnnAssign(target, _, given) if given:
                self._assign(target, self._value(given))
            case ast.Expr(ast.Call(ast.Attribute(ast.Name() as changed))):
                if environment.is_collection(self._value(changed)):
                    self._assign(changed, Unknown)

    def _found(self, name: str, line: int, function: Any, given: _Declaration) -> Found:
        arrow = self._value(given.use_arrow) is not False
        return Found(name, line, function, self._value(given.return_type), arrow)

    def _assign(self, target: ast.expr, value: Any) -> None:
        if isinstance(target, ast.Name) and value is not Unknown:
            self._names[target.id] = value
        elif isinstance(target, ast.Name):
            self._names.pop(target.id, None)
        elif isinstance(target, ast.Subscript):
            self._assign(target.value, Unknown)
        elif isinstance(target, ast.Tuple):
            fits = isinstance(value, tuple) and len(value) == len(target.elts)
            for at, part in enumerate(target.elts):
                self._assign(part, value[at] if fits else Unknown)

    def _udf_arguments(self, call: ast.Call) -> _Declaration | None:
        called, named = ast.unparse(call.func), {k.arg: k.value for k in call.keywords}
        if called.endswith("udf.register"):
            listed = [*call.args[1:], None, None]
        elif called.rpartition(".")[2] in self._udf_names:
            listed = [*call.args, None, None]
        else:
            return None
        first, return_type = listed[0] or named.get("f"), listed[1] or named.get("returnType")
        return _Declaration(first, return_type, named.get("useArrow"))

    def _define(self, node: ast.FunctionDef) -> Iterator[Found]:
        calls = [d if isinstance(d, ast.Call) else ast.Call(d, [], []) for d in node.decorator_list]
        ours = [arguments for call in calls if (arguments := self._udf_arguments(call))]
        function = self._function(node) if len(ours) == len(calls) else Unknown
        self._assign(ast.Name(node.name), Unknown if ours else function)
        for given in ours:
            declared = given._replace(return_type=given.first or given.return_type)
            yield self._found(node.name, node.lineno, function, declared)

    def _function(self, node: ast.FunctionDef | ast.Lambda) -> Any:
        defaults = filter(None, [*node.args.defaults, *node.args.kw_defaults])
        if any(self._value(default) is Unknown for default in defaults):
            return Unknown
        if isinstance(node, ast.Lambda):
            return eval(compile(ast.Expression(node), self._file, "eval"), self._names)
        bare = copy.copy(node)
        bare.decorator_list = [
            ast.copy_location(ast.Name(_SAME, ast.Load()), d) for d in node.decorator_list
        ]
        made: dict[str, Any] = {}
        with suppress(SyntaxError):  # such as `nonlocal`, out of its place
            # This module's `annotations` future is inherited, so hints stay text.
            exec(compile(ast.Module([bare], []), self._file, "exec"), self._names, made)
        return made.get(node.name, Unknown)

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            if isinstance(node, ast.Import):
                name = alias.name if alias.asname else alias.name.partition(".")[0]
                _module(alias.name)
                self._assign(ast.Name(alias.asname or name), _module(name))
                continue
            self._udf_names |= {alias.asname or "udf"} if alias.name == "udf" else set()
            module, inner = _module(node.module or ""), _module(f"{node.module}.{alias.name}")
            if alias.name == "*":
                public = {} if module is Unknown else vars(module)
                self._names |= {n: v for n, v in public.items() if not n.startswith("_")}
            else:
                is_module = inner is not Unknown and not isinstance(inner, _Absent)
                value = inner if is_module else getattr(module, alias.name, Unknown)
                self._assign(ast.Name(alias.asname or alias.name), value)

    def _value(self, node: ast.expr | None) -> Any:
        if node is None:
            return None
        if isinstance(node, ast.Lambda):
            return self._function(node)
        if isinstance(node, ast.Name):
            return self._names.get(node.id, getattr(builtins, node.id, Unknown))
        if (
            isinstance(node, ast.Call)
            and ast.unparse(node.func).endswith(".broadcast")
            and node.args
        ):
            broadcast = _Broadcast()
            broadcast.value = self._value(node.args[0])
            return Unknown if broadcast.value is Unknown else broadcast
        if any(getattr(part, "attr", "").startswith(("_", "gi_")) for part in ast.walk(node)):
            return Unknown
        harmless = {name: getattr(builtins, name) for name in _HARMLESS.split()}
        data = {n: _harmless_part(v) for n, v in self._names.items()}
        data = {n: v for n, v in data.items() if _is_data(v)} | {"__builtins__": harmless}
        try:
            value = eval(compile(ast.Expression(node), self._file, "eval"), data)
        except Exception:  # it needs something that only the job has
            return Unknown
        return Unknown if isinstance(value, FunctionType) else value


def _harmless_part(value: Any) -> Any:
    """Of a module, which may also hold other modules."""
    if not isinstance(value, ModuleType) or value.__name__ not in _CONSTANTS:
        return value
    is_pure = value.__name__ == "math"
    return SimpleNamespace(**{n: v for n, v in vars(value).items() if is_pure or _is_data(v)})


def _is_data(value: Any) -> bool:
    if isinstance(value, ModuleType):
        return False
    return not callable(value) or value in (*_TYPES.values(), *_MAKERS)


def _module(name: str) -> Any:
    if name == "pyspark.sql.types":
        return SimpleNamespace(**_TYPES, Row=types.Row)
    if name == "pyspark.sql":
        module = _Absent(name)
        vars(module)["Row"] = types.Row
        return module
    if name in (*environment.MODULES, "typing"):
        return importlib.import_module(name)
    return _Absent(name) if modules.is_refused(name) else Unknown
