"""Calls of `logging` that do nothing at the level that the workers have."""

from __future__ import annotations

import ast
import logging
from collections.abc import Mapping, Sequence
from types import MethodType

from twinudf.compiler.capture import environment, objects
from twinudf.compiler.lower import formats, kinds, values
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.values import Value, constant

_LEVELS = {
    name: getattr(logging, name.upper())
    for name in ("debug", "info", "warning", "error", "critical")
} | {"exception": logging.ERROR}
_OF_THE_ROOT = {name: getattr(logging, name) for name in (*_LEVELS, "log")}


def call(
    flow: Flow, target: object, arguments: Sequence[Value], keywords: Mapping[str, Value]
) -> Value | None:
    """None if it is no such call, or one that logs."""
    first = arguments[0].known if arguments and arguments[0].is_constant else None
    if target is logging.getLogger and not keywords:
        is_named = len(arguments) == 1 and isinstance(first, str)
        return constant(logging.getLogger(first)) if is_named or not arguments else None
    logger, name = _logger_of(target)
    level = first if name in ("log", "isEnabledFor") else _LEVELS.get(name)
    if type(level) is not int or len(arguments) < 1 + (name == "log"):
        return None
    lowest = flow.unit.worker.lowest_logged(logger)
    if lowest is not None and name == "isEnabledFor":
        return constant(level >= lowest)
    return values.NONE if lowest is not None and level < lowest else None


def _logger_of(target: object) -> tuple[str, str]:
    """Its name, and that of its method. Both are empty for any other function."""
    if isinstance(target, MethodType) and environment.is_logger(owner := target.__self__):
        assert isinstance(owner, logging.Logger)
        return "" if owner is logging.root else owner.name, target.__name__
    return "", next((name for name, one in _OF_THE_ROOT.items() if one is target), "")


def without_the_message(flow: Flow, callee: Value, node: ast.Call) -> Sequence[ast.expr]:
    """A call's arguments. An f-string that nothing will read is checked here, and not built."""
    message = node.args[0] if node.args and isinstance(callee.kind, kinds.Static) else None
    if not isinstance(message, ast.JoinedStr) or _logger_of(callee.known)[1] not in _LEVELS:
        return node.args
    if not call(flow, callee.known, [constant("")], {}):
        return node.args
    for part in message.values:
        if isinstance(part, ast.FormattedValue):
            value = flow.lower(part.value)
            spec = flow.lower(part.format_spec) if part.format_spec else None
            if spec or not _is_always_shown(flow, value.kind):
                conversion = "" if part.conversion < 0 else chr(part.conversion)
                formats.field(flow, value, conversion, spec or constant(""))
    return [ast.copy_location(ast.Constant(""), message), *node.args[1:]]


def _is_always_shown(flow: Flow, kind: kinds.Kind) -> bool:
    """Whether `str` and `repr` of it run none of the user's code."""
    if kind is kinds.CAUGHT and flow.context.caught:
        names, classes = ("__str__", "__repr__"), flow.context.caught.classes
        return not any(objects.has_source(objects.lookup(c, n)) for c in classes for n in names)
    inside = (*kind.members, *kinds.within(kind))
    return all(
        one.tag
        and one.tag not in ("choice", "instance")
        and one is not kinds.CAUGHT
        and not objects.is_class(kinds.python_type(one))
        for one in inside
    )
