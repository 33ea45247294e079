"""Reads a job as Python would run it, but with constants alone, and collects its UDFs.

It steps into calls of the job's own functions, so that a factory's UDF has the values that it was
given. Then it reads the code that no call reached, with unknown arguments.
"""

from __future__ import annotations

import ast
import inspect
import logging
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import FunctionType
from typing import Any

from twinudf.commands.check import columns, constants, declarations, hints
from twinudf.commands.check.capture import Capture
from twinudf.commands.check.columns import Column, Use
from twinudf.commands.check.declarations import Udf
from twinudf.commands.check.expressions import MORE, opt_out
from twinudf.commands.check.imports import Importer
from twinudf.commands.check.scopes import FunctionNode, Scope, stored_names
from twinudf.commands.check.sources import SearchPath
from twinudf.commands.check.statements import Statements
from twinudf.commands.check.values import (
    Broadcast,
    Frame,
    Instance,
    JobClass,
    Outside,
    Partial,
    Unknown,
    either,
    path_of,
)

_MOST_CALLS = 1000
_ARROW_SETTING = "spark.sql.execution.pythonUDF.arrow.enabled"
_SPARKS_FUNCTION = re.compile(r"pyspark\.sql\.(connect\.)?functions\.(\w+)")
_CHANGES_NOTHING = ("pyspark", "twinudf", "logging", "typing", "copy", "pprint", "pandas", "numpy")
_LATER = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


class Interpreter(Statements):
    def __init__(self, search: SearchPath) -> None:
        self.constants, self.importer = constants.Constants(), Importer(search, self.run)
        self.visited, self.skipped, self.classes = set(), {}, []
        self.udfs: list[Udf] = []
        self.arrow_setting: Any = None
        """What the job sets Spark's default for `useArrow` to."""
        self._nodes: dict[FunctionType, FunctionNode] = {}
        self._scopes: dict[FunctionType, Scope] = {}
        self._calls: Counter[FunctionNode] = Counter()
        self._running: set[FunctionType] = set()

    def read(self, file: Path) -> None:
        self.importer.load(file, as_main=file.name != "__init__.py")

    def finish(self) -> None:
        """Reads what was not reached. Callers go first, since they may give a factory its values.
        A UDF's own code is left to the compiler."""
        in_udfs: set[FunctionNode] = set()
        count = 0
        while True:
            for udf in self.udfs[count:]:
                in_udfs |= Capture(udf.function, self._nodes).reached
            count = len(self.udfs)
            done = in_udfs | self._calls.keys()
            waiting = [f for f in self._scopes if self._nodes[f] not in done]
            for function in sorted(waiting, key=self._priority):
                if self._nodes[function] not in self._calls and count == len(self.udfs):
                    self._read_uncalled(function)
            if not waiting and not self._read_a_skipped_block():
                break
        self._capture(self.udfs)

    def define(self, node: FunctionNode, scope: Scope) -> FunctionType:
        home, a = scope.around_class or scope, node.args
        function = home.function(node)
        self._nodes[function], self._scopes[function] = node, home
        function.__defaults__ = tuple(self.spread(a.defaults, scope))
        named = zip(a.kwonlyargs, a.kw_defaults, strict=True)
        function.__kwdefaults__ = {
            p.arg: self.evaluate(given, scope) for p, given in named if given
        }
        written = {p.arg: p.annotation for p in ast.walk(a) if isinstance(p, ast.arg)}
        for name, hint in (written | {"return": getattr(node, "returns", None)}).items():
            if found := hints.hint_of(hint, lambda part: self.evaluate(part, scope)):
                function.__annotations__[name] = found
        return function

    def decorate(self, decorator: Any, value: Any, site: str) -> Any:
        return self._call(decorator, [value], {}, site)

    def evaluate_call(self, node: ast.Call, scope: Scope) -> Any:
        is_method = isinstance(node.func, ast.Attribute)
        first = self.evaluate(getattr(node.func, "value", node) if is_method else node.func, scope)
        arguments, keywords = self.spread(node.args, scope), {}
        for keyword in node.keywords:
            value = self.evaluate(keyword.value, scope)
            if keyword.arg:
                keywords[keyword.arg] = value
            elif isinstance(value, dict) and not self.constants.is_changed(value):
                keywords |= value
            else:
                arguments.append(MORE)
        self.steps += sum(len(given) for given in arguments if constants.is_collection(given))
        site = f"{scope.file}:{node.func.end_lineno}"
        if not isinstance(node.func, ast.Attribute):
            return self._call(first, arguments, keywords, site)
        name = node.func.attr
        if isinstance(first, Unknown) and constants.may_change(name):
            self.note_a_change(node.func.value, scope)
        return self._method(first, name, arguments, keywords, site)

    def _method(
        self, holder: Any, name: str, arguments: list[Any], keywords: dict[str, Any], site: str
    ) -> Any:
        match holder, name, arguments:
            case Column(), _, _:
                return columns.of_method(holder, name, arguments)
            case Udf(), "asNondeterministic", _:
                return holder
            case Unknown(), "broadcast", [value]:
                return Broadcast(value)
            case _, "config" | "set", [str(key), value] if key == _ARROW_SETTING:
                self.arrow_setting = value
            case Frame() | Unknown(), "transform", [FunctionType() as step, *rest]:
                return self._call(step, [holder, *rest], keywords, site)
            case Frame() | Unknown(), _, _:
                if frame := columns.after_method(holder, name, arguments, keywords):
                    return frame
        if constants.is_collection(holder) and not constants.only_reads(name):
            self.constants.note_a_change(holder)
        elif constants.is_collection(holder) or constants.is_scalar(holder):
            is_safe = not name.startswith("_") and name not in ("now", "today", "utcnow")
            if is_safe and hasattr(holder, name) and not self.constants.is_changed(holder):
                return self.constants.call(getattr(holder, name), arguments, keywords)
        return self._call(self.attribute(holder, name), arguments, keywords, site)

    def _call(
        self, callee: Any, arguments: Sequence[Any], keywords: Mapping[str, Any], site: str
    ) -> Any:
        if isinstance(callee, Partial):
            arguments, keywords = [*callee.arguments, *arguments], {**callee.keywords, **keywords}
            return self._call(callee.callee, arguments, keywords, site)
        if isinstance(callee, FunctionType) and callee in self._scopes:
            return self._enter(callee, arguments, keywords)
        if isinstance(callee, Udf):
            return self._apply(callee, arguments, keywords)
        if isinstance(callee, JobClass):
            if start := callee.members.get("__init__"):
                self._call(start, [Instance(callee), *arguments], keywords, site)
            return Instance(callee)
        if constants.is_pure(callee) and not any(map(declarations.is_maker, arguments)):
            return self.constants.call(callee, arguments, keywords)
        if made := declarations.declared_by(callee, arguments, keywords, site):
            if isinstance(made, Udf) and made not in self.udfs:
                made.return_type = MORE if MORE in arguments else made.return_type
                self.udfs.append(made)
            return made
        return self._call_a_library(callee, arguments, keywords, site)

    def _call_a_library(
        self, callee: Any, arguments: Sequence[Any], keywords: Mapping[str, Any], site: str
    ) -> Any:
        path = path_of(callee)
        if found := _SPARKS_FUNCTION.fullmatch(path):
            is_frame = found[2] == "broadcast"
            return Unknown() if is_frame else columns.of_function(found[2], arguments, keywords)
        match path, arguments:
            case "twinudf.keep_python", [value]:
                opt_out(value)
                return value
            case "functools.partial", [function, *rest]:
                return Partial(function, rest, keywords)
            case "functools.wraps", [wrapped]:
                return Partial(Outside("functools.update_wrapper"), (), {"wrapped": wrapped})
            case "functools.update_wrapper", [FunctionType() as wrapper] if wrapper in self._scopes:
                if isinstance(wrapped := keywords.get("wrapped"), FunctionType):
                    wrapper.__name__ = wrapped.__name__
                    vars(wrapper).update(vars(wrapped))
                return wrapper
            case "logging.getLogger", _:
                logger = logging.getLogger(f"{__name__}.job")
                logger.setLevel(logging.WARNING)  # as a worker has it, unless a module sets another
                return logger
            case _, [FunctionType()] if callee in (staticmethod, classmethod):
                return Partial(callee, arguments)
        # A method of an unknown object is mostly Spark's, and is taken to fill only what is empty.
        may_change = isinstance(callee, Outside) and not path.startswith(_CHANGES_NOTHING)
        may_change |= isinstance(callee, Unknown) and callee.why != Unknown().why
        may_change |= str(getattr(callee, "__name__", "")).startswith(("insort", "setitem"))
        for value in constants.parts_of([*arguments, *keywords.values()]):
            if isinstance(value, Udf):
                value.has_unseen_uses = True
            elif isinstance(value, Outside) and declarations.is_maker(value):
                self.udfs.append(Udf("<unknown>", site, Unknown()))
            elif constants.is_collection(value) and (may_change or not value):
                self.constants.note_a_change(value)
        return Unknown(f"{path}()")

    def _apply(self, udf: Udf, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        if isinstance(udf.function, Unknown) and arguments and callable(arguments[0]):
            udf.return_type = udf.function  # it was a decorator, of an unknown type
            udf.take(arguments[0])
            return udf
        self._capture([udf])
        use = Use([*map(columns.column_of, arguments)], by_name=bool(keywords))
        if any(argument is MORE for argument in arguments):
            udf.has_unseen_uses = True
        else:
            udf.uses.append(use)
        result = "string" if udf.return_type is None else udf.return_type
        return Column(columns.type_of(result), uses=(use, *columns.uses_in(arguments)))

    def _enter(
        self, function: FunctionType, arguments: Sequence[Any], keywords: Mapping[str, Any]
    ) -> Any:
        node, code = self._nodes[function], function.__code__
        self._calls[node] += 1
        if function in self._running or self._calls[node] > _MOST_CALLS:
            return Unknown()
        body = [ast.Return(node.body)] if isinstance(node, ast.Lambda) else node.body
        local = {*code.co_varnames, *code.co_cellvars, *stored_names(body)}
        shared = (n for n in ast.walk(node) if isinstance(n, ast.Global | ast.Nonlocal))
        local -= {name for n in shared for name in n.names} - {*code.co_varnames, *code.co_cellvars}
        scope = self._scopes[function].inner(sorted(filter(str.isidentifier, local)))
        signature = inspect.signature(function)
        scope.forget(signature.parameters)
        is_last = self._calls[node] == _MOST_CALLS  # it stands for all the later ones
        if not is_last and not any(argument is MORE for argument in arguments):
            try:
                bound = signature.bind(*arguments, **keywords)
                bound.apply_defaults()
                for name, value in bound.arguments.items():
                    scope.bind(name, value)
            except TypeError:
                pass
        self._running.add(function)
        try:
            results = [None] if self.run(body, scope) else []
        finally:
            self._running.discard(function)
        return Unknown() if code.co_flags & _LATER else either([*scope.results, *results])

    def _read_uncalled(self, function: FunctionType) -> None:
        owners = [one for one in self.classes if function in one.members.values()]
        count = function.__code__.co_argcount
        arguments = [Instance(owners[0]), *[Unknown()] * (count - 1)] if owners else [MORE]
        try:
            self._enter(function, [MORE] if function.__kwdefaults__ else arguments, {})
        except Exception as error:  # a fault of ours, which must not pass
            self.importer.unreadable[Path(function.__code__.co_filename)] = error

    def _priority(self, function: FunctionType) -> tuple[bool, bool]:
        names = *function.__code__.co_names, *function.__code__.co_freevars
        makes_udfs = any("udf" in name.lower() for name in names)
        return function.__name__ in self.importer.mentioned, not makes_udfs

    def _read_a_skipped_block(self) -> bool:
        while self.skipped:
            body, test, scope = self.skipped.pop(next(iter(self.skipped)))
            if body[0] not in self.visited:
                before, count = scope.saved(), len(self.udfs)
                tested = {n.id for n in ast.walk(test or ast.Pass()) if isinstance(n, ast.Name)}
                scope.forget(tested & before.keys() - {"__name__"})
                self.run(body, scope)
                self._capture(self.udfs[count:])
                scope.restore([before])
                return True
        return False

    def _capture(self, udfs: Sequence[Udf]) -> None:
        for udf in udfs:
            udf.capture = udf.capture or Capture(udf.function, self._nodes, udf.takes_columns)
