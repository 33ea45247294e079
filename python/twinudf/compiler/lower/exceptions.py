"""`raise` and `try`. The pending exception is a number in the row, which each caller tests."""

from __future__ import annotations

import ast
from collections.abc import Callable
from types import WrapperDescriptorType
from typing import NoReturn

from twinudf.compiler.capture.objects import has_source, lookup
from twinudf.compiler.library.primitives import HandOver
from twinudf.compiler.lower import construction, kinds, objects, values
from twinudf.compiler.lower.flow import Flow, number_of
from twinudf.compiler.lower.paths import Caught, JoinPoint
from twinudf.compiler.lower.values import constant, operation
from twinudf.compiler.refusal import NotCompiledError


class Unbind(ast.stmt):
    """What ends a handler that names its exception."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name


def lower_raise(flow: Flow, node: ast.Raise) -> NoReturn:
    caught = flow.context.caught
    again = isinstance(node.exc, ast.Name) and caught and node.exc.id == caught.name
    if node.exc is None or again:
        if not caught:
            raise NotCompiledError("`raise` outside a handler", "Name the exception.")
        _raise_again(flow, caught)
    call = node.exc if isinstance(node.exc, ast.Call) else ast.Call(node.exc, [], [])
    (kind,) = _classes(flow, call.func)
    if kind is HandOver:
        flow.hand_over(flow.lower(call.args[0]).known)
    if flow.in_library:
        flow.fail(kind)
    is_made = any(has_source(vars(base).get("__init__")) for base in kind.__mro__)
    special = (
        UnicodeError,
        SyntaxError,
        StopIteration,
        *[OSError] * (is_made or bool(call.args[1:])),
    )
    is_odd = any(
        "__new__" in vars(base) and base.__module__ != "builtins" for base in kind.__mro__
    ) or not (is_made or isinstance(lookup(kind, "__init__"), WrapperDescriptorType))
    if (
        is_odd
        or issubclass(kind, special)
        or "Group" in kind.__name__
        or (call.keywords and not is_made)
    ):
        raise NotCompiledError(
            f"this `raise` of {kind.__name__}",
            "If the UDF catches it, use a class that derives from Exception or ValueError."
            " If not, leave it: Python raises it anyway.",
        )
    if node.cause and ast.unparse(node.cause) not in ("None", caught and caught.name):
        raise NotCompiledError("`raise ... from` another exception", "Leave the cause out.")
    if is_made:
        _fail_with_its_own(flow, kind, call)
    for earlier in call.args if call.args[1:] else ():
        flow.lower(earlier)
    fail_with(flow, kind, call.args[0] if len(call.args) == 1 else None)


def _fail_with_its_own(flow: Flow, kind: type[BaseException], call: ast.Call) -> NoReturn:
    """Its `__init__` runs, since that may raise, and may give the message."""
    if not all(keyword.arg for keyword in call.keywords):
        raise NotCompiledError("`**` in a `raise`", "Name each argument.")
    listed = [flow.lower(part) for part in call.args]
    named = {str(keyword.arg): flow.lower(keyword.value) for keyword in call.keywords}
    made = construction.construct(flow, kind, listed, named)
    message = objects.instance_attribute(flow, made, construction.MESSAGE, lambda: constant(""))
    flow.fail(kind, message if _shows_its_message(kind) else None)


def _shows_its_message(kind: type[BaseException]) -> bool:
    shows = lookup(kind, "__str__")
    return isinstance(shows, WrapperDescriptorType) and not issubclass(kind, KeyError)


def fail_with(flow: Flow, kind: type[BaseException], argument: ast.expr | None) -> NoReturn:
    """Only a message that is text already is kept."""
    message = flow.lower(argument) if argument else values.NONE
    is_kept = message.kind is kinds.STR and _shows_its_message(kind)
    flow.fail(kind, message if is_kept else None)


def _raise_again(flow: Flow, caught: Caught) -> NoReturn:
    number, message = caught.saved
    flow.do("fail", number)
    flow.do("describe", message)
    flow.propagate(caught.classes)


def _classes(flow: Flow, node: ast.expr) -> tuple[type[BaseException], ...]:
    value = flow.lower(node)
    found = value.known if value.is_known else None
    found = found if isinstance(found, tuple) else (found,)
    if not all(isinstance(kind, type) and issubclass(kind, BaseException) for kind in found):
        raise NotCompiledError(
            f"a {value.kind.name} as an exception",
            "Name the class itself after `raise` or `except`.",
        )
    for kind in found:
        flow.unit.reads.note(kind)
    return found


def lower_try(flow: Flow, node: ast.Try) -> None:
    if not node.finalbody:
        _try_except(flow, node)
        return
    outer = flow.context

    def body() -> None:
        with flow.inside(finalizers=(*outer.finalizers, (outer, node.finalbody))):
            _try_except(flow, node)

    def handle(caught: Caught) -> NoReturn:
        with flow.inside(caught=caught):
            flow.lower_body(node.finalbody)
        _raise_again(flow, caught)

    _guard(flow, body, lambda: flow.lower_body(node.finalbody), handle)


def _try_except(flow: Flow, node: ast.Try) -> None:
    def handle(caught: Caught, handlers: list[ast.ExceptHandler]) -> None:
        if not handlers:
            _raise_again(flow, caught)
        first, *rest = handlers
        wanted = _classes(flow, first.type) if first.type else (BaseException,)
        taken = frozenset(kind for kind in caught.classes if issubclass(kind, wanted))
        left = caught.classes - taken
        test = constant(bool(taken))
        if taken and left:
            test = values.FALSE
            for kind in sorted(taken, key=lambda kind: kind.__qualname__):
                same = operation(kinds.BOOL, "==", caught.saved[0], number_of(kind))
                test = operation(kinds.BOOL, "||", test, same)
        flow.choose(
            test,
            lambda: _run_handler(flow, first, Caught(first.name, taken, caught.saved)),
            lambda: handle(caught._replace(classes=left), rest),
        )

    _guard(
        flow,
        lambda: flow.lower_body(node.body),
        lambda: flow.lower_body(node.orelse),
        lambda caught: handle(caught, node.handlers),
    )


def _run_handler(flow: Flow, node: ast.ExceptHandler, caught: Caught) -> None:
    outer = flow.context
    unbind: list[ast.stmt] = []
    if node.name:
        flow.bind(outer.scope, node.name, values.cast(kinds.CAUGHT, caught.saved[1]))
        unbind = [ast.copy_location(Unbind(node.name), node)]
    with flow.inside(caught=caught, finalizers=(*outer.finalizers, (outer, unbind))):
        flow.lower_body(node.body)
    flow.lower_body(unbind)


def _guard(
    flow: Flow,
    body: Callable[[], None],
    afterwards: Callable[[], None],
    handle: Callable[[Caught], None],
) -> None:
    """`afterwards` follows a body that raised nothing, and is not guarded."""

    def whole(done: JoinPoint) -> None:
        handlers: list[JoinPoint] = []

        def attempt(handler: JoinPoint) -> NoReturn:
            handlers.append(handler)
            with flow.inside(handler=handler):
                body()
            afterwards()
            flow.arrive(done)

        flow.meet(attempt)
        message = flow.compute(kinds.STR, "error_message")
        handle(Caught(None, handlers[0].classes, (flow.compute(kinds.INT, "take_error"), message)))

    flow.meet(whole)
