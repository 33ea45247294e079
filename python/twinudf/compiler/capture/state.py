"""What the Python part of a UDF could keep from one row to the next.

A row that is handed over runs all of the function, also what was never compiled. So this reads the
function's syntax, and that of the helpers that it may call.
"""

from __future__ import annotations

import ast
import inspect
import logging
import numbers
import re
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, time, timedelta, tzinfo
from enum import Enum
from functools import cached_property, partial
from pathlib import PurePath
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from twinudf.compiler.capture import (
    decimal_context,
    environment,
    modules,
    objects,
    probes,
    seeding,
    source,
    source_lookup,
)
from twinudf.compiler.refusal import (
    KEEP_NO_STATE,
    NotCompiledError,
    SharedStateError,
    function_behind,
)

_UNCHANGING = (
    *(type(None), numbers.Number, str, bytes, range, date, time, timedelta, tzinfo, re.Pattern),
    *(Enum, PurePath, logging.Logger, logging.LoggerAdapter),
)
_CONTAINERS = (list, dict, set, bytearray, deque)
_CHANGES = re.compile(
    r"add|append(left)?|clear|discard|extend(left)?|insert|move_to_end|pop(item|left)?|remove"
    r"|reverse|rotate|setdefault|sort|subtract|(\w+_)?update|__(set|del)item__"
)
_CHANGE_AN_ARGUMENT = re.compile(
    r"heap(p\w+|ify|replace)|shuffle|insort\w*|(set|del)(attr|item)|__(set|del)attr__"
)
_SETS_STATE = re.compile("setLevel|basicConfig|(dict|file)Config|disable|__init__")
_NEW_VALUES = (
    *(ast.List, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.SetComp),
    *(ast.Constant, ast.BinOp, ast.JoinedStr),
)
_MAKES_A_NEW_VALUE = re.compile("list|dict|set|sorted|Counter|defaultdict|copy|r?split|findall")
_UNKNOWN = object()


@dataclass
class State:
    change: SharedStateError | None = None
    """To something that compiled rows may read. Its `others` are the rest of them."""
    may_be_kept: bool = False
    """By an object that only Python uses, which must then get all of a task's rows in one go."""
    may_change_arguments: bool = False
    may_change_series: bool = False
    """In the ways that only arrays have, such as `s += 1` and `inplace=True`."""
    reads: modules.Reads = field(default_factory=modules.Reads)
    """What these answers rest on. A worker may have other values, where only Python reads them."""
    changed: set[tuple[str, str]] = field(default_factory=set)
    """What other UDFs would see it change: modules and names, with "*" for any name."""


def state_of(functions: Sequence[FunctionType], entered: Iterable[FunctionType] = ()) -> State:
    """`entered` are the functions of installed packages that are to be read too."""
    reader = _Reader(functions)
    for function in (*functions, *entered):
        reader.enter(function)
    reader.check_objects()
    state = reader.state
    state.may_change_arguments |= bool(reader.unsure_change)
    if reader.is_exposed:
        state.change = state.change or reader.unsure_change
    return state


class _Reader:
    def __init__(self, udfs: Sequence[FunctionType]) -> None:
        self.state, self._udfs = State(), udfs
        self.unsure_change: SharedStateError | None = None
        """To a collection that the function did not make itself."""
        self.is_exposed = False
        """Whether a captured collection may go by another name."""
        self._seen: set[int] = set()
        self._classes: dict[type, bool] = {}
        """The user's that the code can reach, and whether an object of each is captured."""
        self._named: set[str] = set()
        """The attributes that the code names."""
        self._own_changes: dict[FunctionType, SharedStateError] = {}
        """Of each function that changes its first argument, as a method may."""

    def enter(self, function: object) -> None:
        if isinstance(function, FunctionType):
            self.read(function)
        else:
            self._look_into(function)
            if isinstance(behind := function_behind(function), FunctionType):
                self.read(behind)

    def check_objects(self) -> None:
        """A captured object keeps state if a method that the code names changes it. It may keep
        some if anything else is changed that the code did not make itself."""
        for kind, is_captured in self._classes.items():
            for name, member in (pair for base in kind.__mro__ for pair in vars(base).items()):
                is_called = name in {*self._named, "__call__"}.difference(objects.CONSTRUCTORS)
                if is_called and (is_captured or isinstance(member, classmethod)):
                    for method in self._own_changes.keys() & objects.functions_in(member):
                        self._add(self._own_changes[method])
        self.state.may_be_kept |= bool(self._classes and self.unsure_change)

    def read(self, function: FunctionType) -> None:
        if id(function) in self._seen:
            return
        self._seen.add(id(function))
        self.state.reads.note(function)
        try:
            body = _Body(source.definition_of(function), self.state.reads)
        except NotCompiledError:
            self.state.may_be_kept = self.state.may_change_arguments = True
            return
        for node in ast.walk(body.node):
            for name in node.names if isinstance(node, ast.Global | ast.Nonlocal) else ():
                if name in body.rebound and not environment.is_accumulator(body.captured.get(name)):
                    self._add(body.refusal(body.store_of(name) or node, f"`{name}`"))
                    rebound = modules.Reads()
                    rebound.of_a_module(function.__globals__, name)
                    self.state.changed |= {key for key in rebound if key[1] == name}
            if isinstance(node, ast.Attribute):
                self._named.add(node.attr)
            self.state.may_be_kept |= _may_keep_state(node)
            self.state.may_change_series |= isinstance(node, ast.AugAssign) or (
                isinstance(node, ast.keyword) and node.arg in ("inplace", "out")
            )
            if decimal_context.may_change(node, body.value_of(node)):
                self._add(body.refusal(node, "the context of `decimal`"))
                self.state.changed.add(decimal_context.KEY)
            if seeding.may_seed(node, body.value_of):
                self._add(body.refusal(node, "the seed of `random`"))
                self.state.changed.add(seeding.KEY)
            if (changed := _changed_by(node)) is not None and not body.constructs(node, changed):
                self._note_a_change(body, node, changed)
            parent = body.parents.get(node)
            if (value := body.value_of(node)) is not _UNKNOWN and (
                not isinstance(parent, ast.Attribute) or body.value_of(parent) is _UNKNOWN
            ):
                self._note_a_use(body, node, value)

    def _add(self, change: SharedStateError) -> None:
        self.state.change = self.state.change or change
        self.state.change.among([change])

    def _note_a_change(self, body: _Body, node: ast.AST, changed: ast.expr) -> None:
        holder = changed
        while (value := body.value_of(holder)) is _UNKNOWN and (inner := _holder_of(holder)):
            holder = inner
        is_stored_to = isinstance(node, ast.Attribute) and isinstance(value, ModuleType | type)
        is_read = isinstance(getattr(node, "ctx", None), ast.Load)
        is_a_function = holder is changed and isinstance(value, ModuleType)  # as in np.append
        is_new = isinstance(changed, ast.Call) and changed.func is holder  # as in deque(xs).pop
        if is_stored_to and is_read and (is_a_function or is_new):
            return
        is_stored_to |= not is_read and holder is changed and objects.is_object(value)
        is_stored_to |= isinstance(value, ModuleType | type) and _sets_by_name(node, changed)
        if is_stored_to or (value is not _UNKNOWN and _can_change(value)):
            self._add(body.refusal(node, f"`{ast.unparse(holder)}`"))
            self.state.changed |= self._names_of(body, node, holder)
        elif value is _UNKNOWN and getattr(changed, "id", None) not in body.own:
            self.unsure_change = body.refusal(node, f"`{ast.unparse(changed)}`, perhaps captured")
            if body.is_first_parameter(holder) and not isinstance(node, ast.AugAssign):
                change = body.refusal(node, f"`{ast.unparse(changed)}` of a captured object")
                self._own_changes.setdefault(body.function, change)

    def _names_of(self, body: _Body, node: ast.AST, holder: ast.expr) -> set[tuple[str, str]]:
        """Of the values in modules that a change to `holder` shows in."""
        if isinstance(module := body.value_of(holder), ModuleType):
            is_named = isinstance(node, ast.Attribute) and node.value is holder
            return {(module.__name__, getattr(node, "attr", "*") if is_named else "*")}
        held = [body.value_of(part) for part in ast.walk(holder)]
        ids = {id(value) for value in held if not isinstance(value, ModuleType)}
        return {key for key, value in self.state.reads.items() if id(value) in ids}

    def _note_a_use(self, body: _Body, node: ast.AST, value: Any) -> None:
        is_deep = self._look_into(value)
        parent = body.parents[node]
        if not is_deep and (not isinstance(value, _CONTAINERS) or _only_reads(parent, node)):
            return
        self.is_exposed = True
        while isinstance(parent, ast.Subscript | ast.keyword | ast.Starred):
            node, parent = parent, body.parents[parent]
        if isinstance(parent, ast.Call) and node is not parent.func:
            callee = body.value_of(parent.func)
            is_built_in = getattr(callee, "__module__", None) == "builtins"
            if callable(callee) and not is_built_in:
                self.state.may_be_kept |= self._is_opaque(callee)

    def _look_into(self, value: Any) -> bool:
        """Reads its code, and notes what may keep state. It says whether it holds a collection."""
        is_deep = False
        self.state.reads.note(value)
        if isinstance(value, (*_CONTAINERS, tuple, frozenset)):
            items = [*value, *value.values()] if isinstance(value, dict) else value
            if id(value) not in self._seen:
                self._seen.add(id(value))
                for item in _one_of_each_kind(items):
                    self._look_into(item)
            is_deep = any(map(_can_change, _one_of_each_kind(items)))
        elif isinstance(value, FunctionType) and not self._is_opaque(value):
            self.read(value)
        elif isinstance(value, type) and not self._is_opaque(value):
            if objects.is_class(value):
                self._classes.setdefault(value, False)
            for base in value.__mro__ if self._is_new(value) else ():
                if not self._is_opaque(base):
                    self._look_into_members(base)
        elif objects.is_object(value) and not modules.is_third_party(
            type(value).__module__, self._udfs
        ):
            if self._is_new(value):
                self._classes[type(value)] = True
                for part in (type(value), *probes.attributes_of(value).values()):
                    self._look_into(part)
        elif isinstance(value, partial):
            for part in (value.func, *value.args, *value.keywords.values()):
                self.is_exposed |= self._look_into(part) or _can_change(part)
        elif isinstance(value, MethodType) and objects.has_source(value.__func__):
            self._named.add(value.__name__)
            self._look_into(value.__func__)
            self._look_into(value.__self__)
        elif isinstance(value, objects.CACHED):
            self.state.may_be_kept = True
            self._look_into(vars(value)["__wrapped__"])
        elif not _is_stateless(value):
            self.state.may_be_kept = True
            self._look_into(type(getattr(value, "__self__", value)))
        return is_deep

    def _is_new(self, value: object) -> bool:
        is_new = id(value) not in self._seen
        self._seen.add(id(value))
        return is_new

    def _look_into_members(self, kind: type) -> None:
        for name, member in vars(kind).items():
            for method in filter(objects.has_source, objects.functions_in(member)):
                self.read(method)
            self.state.may_be_kept |= isinstance(member, objects.CACHED | cached_property)
            is_data = not name.startswith("_") or not name.endswith("_")
            if is_data and name != "_abc_impl" and not hasattr(type(member), "__get__"):
                self._look_into(member)

    def _is_opaque(self, value: object) -> bool:
        module = str(getattr(value, "__module__", None))
        if isinstance(value, FunctionType) and value.__globals__.get("__name__") == module:
            is_refused = modules.is_refused_function(value)
        else:
            is_refused = modules.is_refused(module)
        return is_refused or modules.is_third_party(module, self._udfs)


class _Body:
    """One function's syntax, and the values of the names that it takes from outside."""

    def __init__(self, definition: source.Definition, reads: modules.Reads) -> None:
        self._definition, self.node, self._reads = definition, definition.node, reads
        self.function = definition.function
        function, nodes = definition.function, list(ast.walk(definition.node))
        self.parents = {child: node for node in nodes for child in ast.iter_child_nodes(node)}
        code = function.__code__
        outside = [
            step
            for step in source_lookup.instructions(code)
            if step.opname.endswith("_GLOBAL")
            or (step.opname.endswith("_DEREF") and step.argval in code.co_freevars)
        ]
        self.rebound = {step.argval for step in outside if not step.opname.startswith("LOAD")}
        parameters = inspect.signature(function, follow_wrapped=False).parameters.values()
        self.captured = {p.name: p.default for p in parameters if p.default is not p.empty}
        for step in outside:
            with suppress(NotCompiledError):
                name = step.argval
                self.captured[name] = environment.value_of(function, name, reads)
        names = [node for node in nodes if isinstance(node, ast.Name)]
        bound = [(name.id, self._is_new(name)) for name in names if isinstance(name.ctx, ast.Store)]
        shared = {name for name, is_new in bound if not is_new} | {p.name for p in parameters}
        self.own = {name for name, _ in bound} - shared
        """The names that hold only what the function has made."""

    def is_first_parameter(self, node: ast.AST) -> bool:
        first = [*self.node.args.posonlyargs, *self.node.args.args][:1]
        return any(getattr(node, "id", None) == parameter.arg for parameter in first)

    def constructs(self, node: ast.AST, changed: ast.expr) -> bool:
        """Whether it gives a new object one of its attributes."""
        is_stored = isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        is_stored |= isinstance(node, ast.Call) and _name_of(node) == "__setattr__"
        is_new = self._definition.name in objects.CONSTRUCTORS
        return is_stored and is_new and self.is_first_parameter(changed)

    def _is_new(self, target: ast.AST) -> bool:
        parent = self.parents[target]
        value = parent.value if isinstance(parent, ast.Assign | ast.AnnAssign) else None
        is_made = isinstance(value, ast.Call) and _MAKES_A_NEW_VALUE.fullmatch(_name_of(value))
        return bool(is_made) or isinstance(value, _NEW_VALUES) or isinstance(parent, ast.AugAssign)

    def value_of(self, node: ast.AST) -> Any:
        """Of a captured name, or of plain attributes of one."""
        if isinstance(node, ast.Name):
            return self.captured.get(node.id, _UNKNOWN)
        if not isinstance(node, ast.Attribute) or (held := self.value_of(node.value)) is _UNKNOWN:
            return _UNKNOWN
        if environment.is_broadcast(held) and node.attr == "value":
            return held.value
        if isinstance(held, ModuleType) and modules.is_refused_namespace(vars(held)):
            found = getattr(held, node.attr, None)
            return found if isinstance(found, ModuleType | FunctionType | type) else _UNKNOWN
        if isinstance(held, ModuleType):
            self._reads.of_a_module(vars(held), node.attr)
        is_opaque = isinstance(held, _UNCHANGING) or environment.is_accumulator(held)
        found = _UNKNOWN if is_opaque else getattr(held, "__dict__", {}).get(node.attr, _UNKNOWN)
        return _UNKNOWN if isinstance(found, classmethod | staticmethod) else found

    def store_of(self, name: str) -> ast.Name | None:
        names = (node for node in self.parents if isinstance(node, ast.Name) and node.id == name)
        return next((node for node in names if not isinstance(node.ctx, ast.Load)), None)

    def refusal(self, node: Any, what: str) -> SharedStateError:
        construct = f"a change to {what}, which would last from row to row"
        return SharedStateError(construct, KEEP_NO_STATE, self._definition.site(node.lineno))


def _name_of(call: ast.Call) -> str:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


def _changed_by(node: ast.AST) -> ast.expr | None:
    if isinstance(node, ast.Subscript | ast.Attribute) and not isinstance(node.ctx, ast.Load):
        return node.value
    if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
        return None if isinstance(node.value, ast.Constant) else node.target
    if isinstance(node, ast.Attribute) and _CHANGES.fullmatch(node.attr):
        return node.value
    if isinstance(node, ast.Call) and node.args and _CHANGE_AN_ARGUMENT.fullmatch(_name_of(node)):
        return node.args[0]
    return None


def _may_keep_state(node: ast.AST) -> bool:
    """In a way that the rest of this file cannot follow."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        names = (
            [alias.name for alias in node.names] if isinstance(node, ast.Import) else [node.module]
        )
        return bool(getattr(node, "level", 0)) or not all(map(modules.is_refused, map(str, names)))
    if not isinstance(node, ast.Call) or not _SETS_STATE.fullmatch(_name_of(node)):
        return False
    return "super()" not in ast.unparse(node.func)


def _sets_by_name(node: ast.AST, changed: ast.expr) -> bool:
    """As `setattr(config, name, 1)` and `vars(config)[name] = 1` do."""
    if isinstance(node, ast.Call):
        return _name_of(node).strip("_") in ("setattr", "delattr")
    return isinstance(changed, ast.Call) and _name_of(changed) == "vars"


def _holder_of(node: ast.expr) -> ast.expr | None:
    if isinstance(node, ast.Call) and _name_of(node) in ("vars", "getattr") and node.args:
        return node.args[0]
    if isinstance(node, ast.Call):
        return None if _MAKES_A_NEW_VALUE.fullmatch(_name_of(node)) else node.func
    return node.value if isinstance(node, ast.Subscript | ast.Attribute) else None


def _only_reads(parent: ast.AST, node: ast.AST) -> bool:
    if isinstance(parent, ast.Call):
        return _name_of(parent) == "len" or bool(_MAKES_A_NEW_VALUE.fullmatch(_name_of(parent)))
    readers = ast.Subscript | ast.Attribute | ast.Compare | ast.BinOp | ast.FormattedValue
    return isinstance(parent, readers) or getattr(parent, "iter", None) is node


def _one_of_each_kind(items: Iterable[Any]) -> list[Any]:
    """And every function and object of the user's, since each has code or values of its own."""
    kinds = {type(item): item for item in items}
    apart = {kind for kind, item in kinds.items() if callable(item) or objects.is_object(item)}
    alike = [item for kind, item in kinds.items() if kind not in apart]
    return alike + [item for item in items if type(item) in apart] if apart else alike


def _can_change(value: object) -> bool:
    if isinstance(value, tuple) and any(map(_can_change, value)):
        return True
    is_a_vector = type(value).__module__ == "pyspark.ml.linalg"
    return is_a_vector or isinstance(value, (*_CONTAINERS, np.ndarray))


def _is_stateless(value: object) -> bool:
    if isinstance(value, BuiltinFunctionType):
        return isinstance(value.__self__, (ModuleType, type, *_UNCHANGING))
    is_code = isinstance(value, ModuleType | FunctionType | type | np.ufunc | type(np.sum))
    return is_code or isinstance(value, _UNCHANGING) or environment.is_accumulator(value)
