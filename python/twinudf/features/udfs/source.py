"""What a function's source says about its arguments, and functions that are made from text."""

from __future__ import annotations
import __future__

import ast
import hashlib
import inspect
import linecache
import pkgutil
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from twinudf.compiler.capture import modules, source_lookup
from twinudf.compiler.refusal import NoSourceError, function_behind
from twinudf.opting_out import has_opted_out, keep_python

_BRANCHES = ast.If, ast.IfExp, ast.BoolOp, ast.Try, ast.Match, ast.While
_NULL_TESTS = ("isinstance", "isna", "isnull", "notna", "notnull")
_FROM_TEXT = "<twinudf function "
_MOST_VALUES = 1000


class ColumnReads(NamedTuple):
    """How a function uses an argument that may be a table or a row."""

    names: list[str]
    """The columns that it reads, as `row["name"]` or `row.name`."""
    is_all: bool
    """Whether it uses the argument in no other way."""
    by_attribute: bool


def parameters(function: Callable[..., Any]) -> list[str]:
    """Those that need a positional argument. There are none if Python cannot tell."""
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    return [p.name for p in found if p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD]


def _nodes(function: Callable[..., Any]) -> list[ast.AST]:
    if not isinstance(behind := function_behind(function), FunctionType):
        return []
    try:
        return list(ast.walk(source_lookup.node_of(behind)))
    except NoSourceError:
        return []


def has_branches(function: Callable[..., Any]) -> bool:
    return any(isinstance(node, _BRANCHES) for node in _nodes(function))


def inverts(function: Callable[..., Any]) -> bool:
    return any(isinstance(node, ast.Invert) for node in _nodes(function))


def replaces_text(function: Callable[..., Any]) -> bool:
    """Whether it has a call such as `s.replace(old, new)`."""
    calls = (node for node in _nodes(function) if isinstance(node, ast.Call) and len(node.args) > 1)
    return any(getattr(call.func, "attr", None) == "replace" for call in calls)


def works_across_columns(function: Callable[..., Any]) -> bool:
    """Whether it, or a function that it calls by name, names an axis, as in `sum(axis=1)`."""
    behind = function_behind(function)
    others = _captured_values(behind) if isinstance(behind, FunctionType) else ()
    helpers = [x for x in others if type(x) is FunctionType and not modules.is_refused_function(x)]
    nodes = _nodes(function) + [node for helper in helpers for node in _nodes(helper)]
    return any(isinstance(node, ast.keyword) and node.arg == "axis" for node in nodes)


def _path(node: ast.AST) -> tuple[str, ...]:
    """Of `x`, and of `row["x"]` or `row.x`."""
    match node:
        case ast.Name(name):
            return (name,)
        case ast.Subscript(ast.Name(name), ast.Constant(str(column))):
            return name, column
        case ast.Attribute(ast.Name(name), column):
            return name, column
    return ()


def column_reads(
    function: Callable[..., Any], parameter: str, columns: Collection[str]
) -> ColumnReads:
    paths = [(_path(node), node) for node in _nodes(function)]
    uses = sum(path == (parameter,) for path, _ in paths)
    wanted = {(parameter, name) for name in columns}
    reads = [(path[1], node) for path, node in paths if path in wanted]
    names = list(dict.fromkeys(name for name, _ in reads))
    by_attribute = any(isinstance(node, ast.Attribute) for _, node in reads)
    return ColumnReads(names, 0 < len(reads) == uses, by_attribute)


def keys_read(function: Callable[..., Any], parameter: str) -> list[str]:
    """As `parameter["name"]`. There are none if it may add keys, or expect some to be missing."""
    nodes = _nodes(function)
    if sum(isinstance(node, ast.arg) and node.arg == parameter for node in nodes) != 1:
        return []
    keys = []
    for node in nodes:
        match node:
            case ast.Subscript(ast.Name(name), ast.Constant(str(key)), ast.Load()):
                keys += [key] * (name == parameter)
            case ast.Name(name, ast.Store()) if name == parameter:
                return []
            case ast.Subscript(ctx=ast.Store()) | ast.Expr(ast.Call()) | ast.Try():
                return []
            case ast.Compare(ast.Constant(str()), [ast.In() | ast.NotIn()], [holder]):
                if _path(holder) in ((parameter,), (parameter, "columns")):
                    return []
    return keys


def compared_with_none(function: Callable[..., Any]) -> set[tuple[str, ...]]:
    """As `(name,)` for a variable, and `(name, column)` for a column of one."""
    found = set()
    for node in _nodes(function):
        if isinstance(node, ast.Compare):
            others = [x for side in node.comparators for x in getattr(side, "elts", [side])]
            if any(isinstance(x, ast.Constant) and x.value is None for x in others):
                found.add(_path(node.left))
    return found


def tested_for_null(function: Callable[..., Any]) -> set[tuple[str, ...]]:
    """Those that are compared with None, or tested in another way that is usual for it."""

    def tested() -> Iterator[ast.AST]:
        for node in _nodes(function):
            match node:
                case ast.If(test) | ast.IfExp(test) | ast.UnaryOp(ast.Not(), test):
                    yield test
                    yield from test.values if isinstance(test, ast.BoolOp) else ()
                case ast.BoolOp(_, operands):
                    yield from operands[:-1]
                case ast.Call(ast.Name(name) | ast.Attribute(_, name), [first, *_]):
                    yield from [first] * (name in _NULL_TESTS)

    return compared_with_none(function) | set(map(_path, tested()))


def captured(function: FunctionType) -> dict[str, Any]:
    """The globals and the enclosed variables that it reads."""
    code, namespace = function.__code__, function.__globals__
    steps = source_lookup.instructions(code)
    names = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
    found = {name: namespace[name] for name in sorted(names) if name in namespace}
    return found | {name: cell.cell_contents for name, cell in cells}


def _captured_values(function: FunctionType) -> list[Any]:
    with suppress(ValueError):  # an enclosed variable has no value yet
        return list(captured(function).values())
    return []


def attribute_paths(function: FunctionType) -> dict[str, list[list[str]]]:
    """For each use of a captured variable, the attributes that follow it: ["b", "c"] in `a.b.c`."""
    paths: dict[str, list[list[str]]] = defaultdict(list)
    path: list[str] = []
    for step in source_lookup.instructions(function.__code__):
        if step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            path.append(step.argval)
        elif step.opname != "EXTENDED_ARG":
            path = []
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF"):
                paths[step.argval].append(path)
    return paths


def literals(function: Callable[..., Any]) -> list[Any]:
    """The strings and numbers in its code, and then those in what it has captured."""

    def parts(value: Any) -> Iterable[Any]:
        if isinstance(value, FunctionType) and not modules.is_refused_function(value):
            steps = source_lookup.instructions(value.__code__)
            own = [step.argval for step in steps if step.opname.endswith(("_CONST", "_SMALL_INT"))]
            return *own, *_captured_values(value), value.__defaults__, value.__kwdefaults__
        if isinstance(value, partial):
            return value.func, value.args, value.keywords
        if isinstance(value, ModuleType) and value.__name__ not in sys.modules:
            return [x for name, x in vars(value).items() if not name.startswith("__")]
        if isinstance(value, dict):
            return value.items()
        return value if isinstance(value, list | tuple | set | frozenset) else ()

    found, seen = [function, function_behind(function)], set[int]()
    for value in found:  # it grows
        if id(value) not in seen:
            seen.add(id(value))
            found += islice(parts(value), _MOST_VALUES - len(found))
    return list(dict.fromkeys(x for x in found if type(x) in (str, bytes, int, float)))


def importable_name(value: Any) -> str | None:
    """A method of a built-in class names its module through that class, and an old NumPy's ufunc
    names none."""
    owner = getattr(value, "__objclass__", value)
    module = getattr(owner, "__module__", None) or type(value).__module__
    name = getattr(value, "__qualname__", None) or getattr(value, "__name__", None)
    with suppress(ImportError, AttributeError, ValueError):
        if module != "__main__" and pkgutil.resolve_name(f"{module}:{name}") is value:
            return f"{module}.{name}"
    return None


def mask_of(function: Callable[..., Any]) -> Callable[..., Any]:
    """`lambda df: df.x > 0` for `lambda df: df[df.x > 0]`. Any other function stays as it is."""
    if not isinstance(function, FunctionType) or function.__defaults__ or has_opted_out(function):
        return function
    match _nodes(function)[:1]:
        case [ast.Lambda(given, body) | ast.FunctionDef(_, given, [ast.Return(body)])]:
            names = [argument.arg for argument in ast.walk(given) if isinstance(argument, ast.arg)]
            if (
                isinstance(body, ast.Subscript)
                and not _path(body)
                and names == [ast.unparse(body.value)]
            ):
                text = f"lambda {names[0]}: ({ast.unparse(body.slice)})"
                with suppress(SyntaxError):  # it is a slice
                    return define(text, {"__name__": "__main__", **captured(function)})
    return function


def define(text: str, namespace: dict[str, Any]) -> FunctionType:
    """Of one `def` or lambda. The compiler and tracebacks can find its source."""
    file = f"{_FROM_TEXT}{hashlib.sha256(text.encode()).hexdigest()[:12]}>"
    linecache.cache[file] = len(text), None, f"{text}\n".splitlines(keepends=True), file
    (node,) = ast.parse(text).body
    mode = "exec" if isinstance(node, ast.FunctionDef) else "eval"
    code = compile(text, file, mode, __future__.annotations.compiler_flag, dont_inherit=True)
    value = eval(code, namespace)
    function: FunctionType = namespace[node.name] if isinstance(node, ast.FunctionDef) else value
    return function


def is_defined_from_text(function: Callable[..., Any]) -> bool:
    is_plain = isinstance(function, FunctionType)
    return is_plain and function.__code__.co_filename.startswith(_FROM_TEXT)


def wrapper(
    function: Callable[..., Any], count: int, lines: list[str], constants: Mapping[str, Any]
) -> FunctionType:
    """A function of x0, x1 and so on, whose `lines` call `function`. The compiler needs it to have
    a fixed number of arguments. Only `constants` hold anything of the user's."""
    # The compiler tells a user's package from the installed ones by the outermost function.
    home = getattr(function_behind(function), "__globals__", {}).get("__name__", "__main__")
    head = f"def wrapper({', '.join(f'x{i}' for i in range(count))}):"
    namespace = {"__name__": home, "function": function, **constants}
    made = define("\n    ".join([head, *lines]), namespace)
    made.__name__ = getattr(function, "__name__", "function")
    return keep_python(made) if has_opted_out(function) else made
