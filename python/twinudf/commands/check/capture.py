"""A UDF's function with the values that it captures at one moment, as PySpark's pickle has it."""

from __future__ import annotations

import ast
import builtins
import dis
import functools
import pkgutil
import re
from collections.abc import Iterator, Mapping
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from twinudf.commands.check import constants, values
from twinudf.commands.check.scopes import REBOUND, FunctionNode
from twinudf.commands.check.values import JobModule, Outside, Unknown
from twinudf.compiler.capture.modules import is_refused

_CLASS_NAME = re.compile(r"[A-Z]\w*[a-z]\w*")
_OF_COLUMNS = ("numpy", "pandas", "pyarrow")
_Broadcast = type("Broadcast", (), {"__module__": "pyspark"})


class _NotKnown(Exception):
    pass


class Capture:
    """What is unknown is left out of the copy, so the compiler finds it undefined."""

    def __init__(
        self, function: Any, nodes: Mapping[FunctionType, FunctionNode], imports: bool = False
    ) -> None:
        """With `imports`, it has the real NumPy, pandas and PyArrow where the job names them."""
        self._nodes, self._imports = nodes, imports
        self._copies: dict[int, FunctionType] = {}
        self._unknown: dict[str, str] = {}
        self._collections: list[tuple[str, object]] = []
        self.reached: set[FunctionNode] = set()
        """The function, and the helpers that it may call."""
        self.function = self._named("the function", function, ast.Pass()).get("the function")
        """None if it is unknown."""

    def unknown(self, known: constants.Constants) -> dict[str, str]:
        """Why each name has no value, once the whole job has been read."""
        changed = (name for name, value in self._collections if known.is_changed(value))
        return self._unknown | dict.fromkeys(changed, "is changed as the job runs")

    def _named(self, name: str, value: Any, user: ast.AST) -> dict[str, Any]:
        try:
            return {name: self._copy(value, name, user)}
        except _NotKnown as why:
            self._unknown[name] = str(why)
            return {}

    def _copy(self, value: Any, name: str, user: ast.AST) -> Any:
        copy = functools.partial(self._copy, name=name, user=user)
        match value:
            case FunctionType() if value in self._nodes:
                return self._copies.get(id(value)) or self._function(value)
            case JobModule():
                return self._module(value, name, user)
            case Outside() if self._imports and value.__name__.partition(".")[0] in _OF_COLUMNS:
                try:
                    return pkgutil.resolve_name(value.__name__)
                except (ImportError, AttributeError):
                    raise _NotKnown("is not installed here") from None
            case Outside() if value.is_module or _is_code(value, name, user):
                return value
            case values.Broadcast():
                broadcast = _Broadcast()
                broadcast.value = copy(value.value)
                return broadcast
            case values.Partial(is_method=True) | values.JobClass() | values.Instance():
                raise _NotKnown("comes from one of the job's classes, which are not built here")
            case values.Partial(callee=FunctionType()):
                given = copy([value.callee, *value.arguments])
                return functools.partial(*given, **copy(dict(value.keywords)))
            case Unknown():
                raise _NotKnown(value.why)
            case _ if isinstance(value, Outside) or type(value).__module__.startswith(__package__):
                raise _NotKnown(Unknown().why)
        if not constants.is_collection(value):
            return value
        self._collections.append((name, value))
        items = list(value.items() if isinstance(value, dict) else value)
        if all(map(constants.is_scalar, value)) and not isinstance(value, dict):
            return value
        copied = [tuple(map(copy, i)) if isinstance(value, dict) else copy(i) for i in items]
        return type(value)(copied) if type(value) in (list, tuple, set, frozenset, dict) else value

    def _function(self, function: FunctionType) -> FunctionType:
        code, module = function.__code__, str(function.__globals__["__name__"])
        node = self._nodes[function]
        self.reached.add(node)
        names: dict[str, Any] = {"__name__": _unlike_a_librarys(module)}
        cells = {name: CellType() for name in code.co_freevars}
        made = FunctionType(code, names, closure=tuple(cells.values()))
        self._copies[id(function)], made.__annotations__ = made, function.__annotations__
        for (name, cell), old in zip(cells.items(), function.__closure__ or (), strict=True):
            for value in self._named(name, old.cell_contents, node).values():
                cell.cell_contents = value
        steps = [step for step in _instructions(code) if step.opname.endswith("_GLOBAL")]
        rebound = function.__globals__[REBOUND] - {s.argval for s in steps if "STORE" in s.opname}
        for name in dict.fromkeys(step.argval for step in steps):
            if name in function.__globals__ or name not in vars(builtins):
                value = Unknown() if name in rebound else function.__globals__.get(name, Unknown())
                names |= self._named(name, value, node)
        positional = code.co_varnames[: code.co_argcount]
        defaults = zip(reversed(positional), reversed(function.__defaults__ or ()), strict=False)
        made.__defaults__ = tuple(self._named(n, v, node).get(n) for n, v in defaults)[::-1]
        named = (function.__kwdefaults__ or {}).items()
        made.__kwdefaults__ = {n: self._named(n, v, node).get(n) for n, v in named}
        return made

    def _module(self, module: JobModule, name: str, user: ast.AST) -> ModuleType:
        made, held = ModuleType(_unlike_a_librarys(module.__name__)), vars(module)
        for node in ast.walk(user):
            if isinstance(node, ast.Attribute) and ast.unparse(node.value) == name:
                is_known = node.attr in held and node.attr not in held[REBOUND]
                value = held[node.attr] if is_known else Unknown()
                for copied in self._named(f"{name}.{node.attr}", value, user).values():
                    setattr(made, node.attr, copied)
        holders = [node.value for node in ast.walk(user) if isinstance(node, ast.Attribute)]
        if not all(use in holders for use in _uses(name, user)) or not _uses(name, user):
            raise _NotKnown("is a module that is passed around")
        return made


def _unlike_a_librarys(module: str) -> str:
    return "__main__" if is_refused(module) else module


def _uses(name: str, user: ast.AST) -> list[ast.AST]:
    named = (node for node in ast.walk(user) if isinstance(node, ast.Name | ast.Attribute))
    return [node for node in named if ast.unparse(node) == name]


def _is_code(value: Outside, name: str, user: ast.AST) -> bool:
    """Whether it is a function or a class, as against a constant such as `sys.maxsize`."""
    called = [node.func for node in ast.walk(user) if isinstance(node, ast.Call)]
    is_class = _CLASS_NAME.fullmatch(value.__name__.rpartition(".")[2])
    return bool(is_class) or any(use in called for use in _uses(name, user))


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _instructions(inner)
