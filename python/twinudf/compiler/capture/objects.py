"""The user's classes and their objects, read without running any of their code."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from enum import Enum
from functools import cache, cached_property, lru_cache, partial
from types import FunctionType, MethodType
from typing import Any

from twinudf.compiler.capture import modules, probes, source_lookup

MISSING: Any = object()
CACHED: type = type(cache(len))
"""What `lru_cache` and `cache` make of a function."""
CONSTRUCTORS = ("__init__", "__post_init__", "__new__")
_MIXINS = (str, int, float, bytes, tuple)

_is_open = lru_cache(1024)(probes.is_inspectable)


def is_class(value: object) -> bool:
    """Whether the compiler reads its attributes and compiles its methods."""
    return issubclass(type(value), type) and _is_open(value)


def is_object(value: object) -> bool:
    return is_class(type(value))


def is_enum(value: object) -> bool:
    return is_class(value) and issubclass(value, Enum)  # type: ignore[arg-type]


def lookup(kind: type, name: str, after: type | None = None) -> Any:
    """As the class holds it, unbound. `after` is the class whose `super()` asks."""
    bases = kind.__mro__[kind.__mro__.index(after) + 1 if after else 0 :]
    return next((vars(base)[name] for base in bases if name in vars(base)), MISSING)


def is_generated(function: object) -> bool:
    """By `dataclass`, which leaves no source."""
    if not isinstance(function, FunctionType):
        return False
    code = function.__code__
    if name := getattr(code, "co_qualname", None):
        is_made = name.startswith("__create_fn__")
    else:
        is_made = code.co_filename == "<string>" and code.co_firstlineno < 20
    is_guarded = modules.is_refused_function(function)  # as its __repr__ is against recursion
    return is_made or (is_guarded and is_generated(vars(function).get("__wrapped__")))


def has_source(function: object) -> bool:
    """Whether it is a function with source that the compiler takes."""
    if not isinstance(function, FunctionType) or function.__code__.co_filename.startswith(
        "<frozen"
    ):
        return False
    is_a_tuples = str(function.__globals__.get("__name__")).startswith("namedtuple_")
    return not (is_a_tuples or is_generated(function) or modules.is_refused_function(function))


def owner_of(kind: type, member: object) -> type:
    return next(
        base for base in kind.__mro__ if any(held is member for held in vars(base).values())
    )


def fields_of(kind: type) -> list[dataclasses.Field[Any]]:
    return list(dataclasses.fields(kind)) if dataclasses.is_dataclass(kind) else []


def has_default(default: object) -> bool:
    """A pickle holds a copy of `dataclasses.MISSING`."""
    return not isinstance(default, type(dataclasses.MISSING))


def mixin_of(kind: type) -> type | None:
    """The built-in that an enum or a named tuple is also an instance of."""
    return next((base for base in _MIXINS if issubclass(kind, base)), None)


def behaves_as_its_mixin(kind: type, *names: str) -> bool:
    base = mixin_of(kind)
    return base is not None and all(lookup(kind, name) is lookup(base, name) for name in names)


def plain_value(value: Any) -> Any:
    """As an instance of its mixin itself."""
    base: Any = mixin_of(type(value))
    return base.__getnewargs__(value)[0]


def compares_by_identity(kind: type) -> bool:
    hashed = lookup(kind, "__hash__")
    is_usual = hashed is vars(object)["__hash__"] or hashed is vars(Enum)["__hash__"]
    names = "__eq__", "__ne__"
    return is_usual and all(lookup(kind, name) is lookup(object, name) for name in names)


def compares_by_value(kind: type) -> bool:
    """As the number, string or tuple that it is."""
    return behaves_as_its_mixin(kind, "__eq__", "__ne__", "__hash__")


def functions_in(member: object) -> Iterator[FunctionType]:
    """Of an attribute of a class, or of a callable that stands for another."""
    inner: tuple[object, ...] = ()
    if isinstance(member, FunctionType):
        yield member
    elif isinstance(member, property):
        inner = member.fget, member.fset, member.fdel
    elif isinstance(member, staticmethod | classmethod | MethodType):
        inner = (member.__func__,)
    elif isinstance(member, cached_property | partial):
        inner = (member.func,)
    elif isinstance(member, CACHED):
        inner = (vars(member)["__wrapped__"],)
    for part in inner:
        yield from functions_in(part)


def attribute_names(kind: type) -> tuple[str, ...]:
    """Those that its fields and its methods may give an object."""
    names = [field.name for field in fields_of(kind)]
    members = (member for base in kind.__mro__ for member in vars(base).values())
    for function in filter(has_source, (f for member in members for f in functions_in(member))):
        steps = source_lookup.instructions(function.__code__)
        names += [step.argval for step in steps if step.opname == "STORE_ATTR"]
    return tuple(dict.fromkeys(names))


def is_frozen(kind: type) -> bool:
    """Whether it is a dataclass whose objects have all their attributes from the start."""
    start = lookup(kind, "__init__")
    if not (is_generated(start) and is_generated(lookup(kind, "__setattr__"))):
        return False
    fields = fields_of(owner_of(kind, start))
    is_whole = tuple(field.name for field in fields if field.init) == attribute_names(kind)
    return is_whole and "__post_init__" not in start.__code__.co_names
