"""Copies of functions that keep the values which those had captured at one moment.

What is saved by its name stays as it is, so a fitted workflow and a loaded one read the same.
"""

from __future__ import annotations

import copy
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from types import BuiltinMethodType, CellType, FunctionType, ModuleType
from typing import Any

from twinudf.compiler.capture import modules, source_lookup
from twinudf.features.udfs import constants, source

_OF_A_MODULE = ("__name__", "__file__", "__package__", "__loader__", "__spec__", "__builtins__")
_READS_ANY_GLOBAL = {"eval", "exec", "globals"}
_NEVER_COPIED = ("pyarrow", "pyspark", "py4j")
_AS_FITTED = " as fitted"


class _CannotCopyError(Exception):
    """A function shares a variable that is assigned later, which a copy would not see."""


def take(function: Callable[..., Any]) -> Callable[..., Any]:
    """One that was loaded has values of its own already."""
    if source.is_defined_from_text(function):
        return function
    try:
        copied: Callable[..., Any] = _copy(function, {})
    except _CannotCopyError:
        return function
    return copied


def _copy(value: Any, memo: dict[int, Any]) -> Any:
    kind = type(value)
    if kind in modules.SCALARS or kind is object or kind.__module__.startswith(_NEVER_COPIED):
        return value
    if id(value) in memo:
        return memo[id(value)]
    if callable(value) and source.importable_name(value):
        return value
    if kind is FunctionType:
        return value if modules.is_refused_function(value) else _copy_function(value, memo)
    if kind is partial:
        return partial(*_copy((value.func, *value.args), {}), **_copy(value.keywords, {}))
    if kind is BuiltinMethodType and isinstance(value.__self__, dict | list | set):
        return getattr(_copy(value.__self__, memo), value.__name__)
    if kind is tuple:
        return tuple(_copy(item, memo) for item in value)
    if kind is list:
        memo[id(value)] = []
        memo[id(value)].extend(_copy(item, memo) for item in value)
        return memo[id(value)]
    if kind is dict:
        memo[id(value)] = {}
        memo[id(value)].update((key, _copy(item, memo)) for key, item in value.items())
        return memo[id(value)]
    try:
        memo[id(value)] = copy.deepcopy(value)
    except Exception:  # such as a module, a lock or a connection
        return value
    return memo[id(value)]


def _copy_function(function: FunctionType, memo: dict[int, Any]) -> FunctionType:
    code, own = function.__code__, function.__globals__
    for step in source_lookup.instructions(code):
        is_enclosed = step.opname == "STORE_DEREF" and step.argval in code.co_freevars
        if is_enclosed or step.opname == "STORE_GLOBAL":
            raise _CannotCopyError
    try:
        captured = source.captured(function)
    except ValueError:  # an enclosed variable has no value yet
        raise _CannotCopyError from None
    names = own if _READS_ANY_GLOBAL & {*code.co_names} else _OF_A_MODULE
    namespace = {name: own[name] for name in names if name in own}
    cells = {name: CellType() for name in code.co_freevars}
    made = FunctionType(code, namespace, function.__name__, None, tuple(cells.values()))
    memo[id(function)] = made
    for name in ("__module__", "__qualname__", "__doc__"):
        setattr(made, name, getattr(function, name))
    made.__annotations__ = function.__annotations__
    made.__defaults__ = _copy(function.__defaults__, memo)
    made.__kwdefaults__ = _copy(function.__kwdefaults__, memo)
    vars(made).update(_copy(vars(function), memo))
    variables = {name: _copy(value, memo) for name, value in captured.items()}
    values = {name: _copy(value, memo) for name, value in module_values(function).items()}
    pin(function, variables, values)
    for name, value in variables.items():
        if name in cells:
            cells[name].cell_contents = value
        else:
            namespace[name] = value
    return made


def module_values(function: FunctionType) -> dict[str, Any]:
    """The plain data that it reads from the user's modules and classes, by names like `cfg.K`."""

    def found(name: str, value: Any, paths: Sequence[Sequence[str]]) -> Iterator[tuple[str, Any]]:
        real = behind(value)
        if isinstance(real, ModuleType) or (isinstance(real, type) and all(paths)):
            if modules.is_refused(real.__module__ if isinstance(real, type) else real.__name__):
                return
            for attribute in sorted({path[0] for path in paths if path}):
                rest = [path[1:] for path in paths if path and path[0] == attribute]
                with suppress(AttributeError):
                    yield from found(f"{name}.{attribute}", getattr(value, attribute), rest)
        elif "." in name and constants.is_plain(value):
            yield name, value

    reads, captured = source.attribute_paths(function), source.captured(function)
    return dict(x for name, value in captured.items() for x in found(name, value, reads[name]))


def pin(function: FunctionType, variables: dict[str, Any], values: Mapping[str, Any]) -> None:
    """Replaces the modules among its `variables` with stand-ins that have these `module_values`."""
    named = {x for uses in source.attribute_paths(function).values() for use in uses for x in use}
    for path, value in values.items():
        *holders, attribute = path.split(".")
        namespace = variables
        for name in holders:
            held = namespace[name] if name in namespace else namespace["__getattr__"](name)
            namespace[name] = _stand_in(held, named)
            namespace = vars(namespace[name])
        namespace[attribute] = value


def _stand_in(holder: Any, named: Collection[str]) -> Any:
    """It cannot be imported, so it reaches Spark's workers with its values. All its other
    attributes are the holder's. The compiler follows only those that it holds itself."""
    if behind(holder) is not holder:
        return holder
    module = ModuleType(holder.__name__ + _AS_FITTED)
    vars(module)["__getattr__"] = partial(getattr, holder)
    for name in named:
        value = vars(holder).get(name)
        if isinstance(value, ModuleType) or (callable(value) and source.importable_name(value)):
            setattr(module, name, value)
    return module


def behind(value: Any) -> Any:
    """The module or the class that it stands in for, or else the value itself."""
    is_stand_in = isinstance(value, ModuleType) and value.__name__.endswith(_AS_FITTED)
    return vars(value)["__getattr__"].args[0] if is_stand_in else value
