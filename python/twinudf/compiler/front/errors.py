"""Raising and catching. An error is a number in the row, which each caller tests."""

from __future__ import annotations

import ast
import zlib
from collections.abc import Callable
from typing import NoReturn

from twinudf.compiler import ir
from twinudf.compiler.front import calls, expressions, kinds, statements, values
from twinudf.compiler.front.flow import Caught, Classes, Flow, Junction
from twinudf.compiler.front.values import Value, constant, raw
from twinudf.compiler.library.primitives import Fatal as Fatal
from twinudf.compiler.refusal import NotCompiledError

FATAL: Classes = frozenset({Fatal})
_FAILED = ir.Operation("bool", "failed")
_numbers: dict[type, int] = {}


def _number(kind: type[BaseException]) -> ir.Expression:
    """Negative for what no handler may catch."""
    if kind not in _numbers:
        number = zlib.crc32(kind.__qualname__.encode()) % 1000 + 1
        while number in _numbers.values():
            number += 1
        _numbers[kind] = number
    return raw(constant(-1 if issubclass(kind, Fatal) else _numbers[kind]))


def fail(flow: Flow, kind: type[BaseException], message: str | Callable[[], Value]) -> NoReturn:
    def explain() -> None:
        with flow.inside(handler=None):
            text = constant(message) if isinstance(message, str) else message()
        flow.do("describe", raw(constant(kind.__name__)), raw(text))

    flow.emit(ir.Explain(flow.block(explain)))
    flow.do("fail", _number(kind))
    propagate(flow, FATAL if issubclass(kind, Fatal) else frozenset({kind}))


def check(flow: Flow, classes: Classes) -> None:
    """After a call that may have raised one of `classes`."""
    if classes:
        flow.emit(ir.If(_FAILED, flow.block(lambda: propagate(flow, classes))))


def propagate(flow: Flow, classes: Classes) -> NoReturn:
    if site := flow.context.site:
        flow.emit(ir.Explain(flow.block(lambda: flow.do("locate", raw(constant(_text(site)))))))
    if (handler := flow.context.handler) and classes - FATAL:
        handler.classes |= classes
        flow.arrive(handler)
    flow.raises |= classes
    flow.end(ir.Return())


def _text(site: object) -> str:
    return str(site).encode(errors="replace").decode()


def lower_raise(flow: Flow, node: ast.Raise) -> NoReturn:
    caught = flow.context.caught
    again = isinstance(node.exc, ast.Name) and caught and node.exc.id == caught.name
    if node.exc is None or again:
        if not caught:
            raise NotCompiledError("`raise` outside a handler", "Name the exception.")
        _raise_again(flow, caught)
    call = node.exc if isinstance(node.exc, ast.Call) else ast.Call(node.exc, [], [])
    (kind,) = _classes(expressions.lower(flow, call.func))
    plain = all(
        method not in vars(base) or base.__module__ == "builtins"
        for base in kind.__mro__
        for method in ("__init__", "__new__", "__str__")
    )
    special = not plain or issubclass(kind, UnicodeError | SyntaxError | StopIteration)
    special = special and not flow.in_library
    if special or len(call.args) > 1 or call.keywords or "Group" in kind.__name__:
        raise NotCompiledError(f"this {kind.__name__}", "Raise a ValueError with one message.")
    if node.cause and ast.unparse(node.cause) not in ("None", caught and caught.name):
        raise NotCompiledError("`raise ... from` another exception", "Leave the cause out.")
    if not call.args:
        fail(flow, kind, "")
    show = repr if issubclass(kind, KeyError) else str
    if flow.in_library:  # its messages have no effects, so they too can wait
        fail(flow, kind, lambda: calls.call(flow, show, expressions.lower(flow, call.args[0])))
    message = expressions.lower(flow, call.args[0])
    fail(flow, kind, lambda: calls.call(flow, show, message))


def _raise_again(flow: Flow, caught: Caught) -> NoReturn:
    flow.do("restore_error", caught.saved)
    propagate(flow, caught.classes)


def _classes(value: Value) -> tuple[type[BaseException], ...]:
    found = value.known if value.is_known else None
    found = found if isinstance(found, tuple) else (found,)
    if not all(isinstance(kind, type) and issubclass(kind, BaseException) for kind in found):
        raise NotCompiledError(f"a {value.kind.name} as an exception", "Name its class here.")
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
            statements.lower_all(flow, node.finalbody)
        _raise_again(flow, caught)

    _guard(flow, body, lambda: statements.lower_all(flow, node.finalbody), handle)


def _try_except(flow: Flow, node: ast.Try) -> None:
    def handle(caught: Caught, handlers: list[ast.ExceptHandler]) -> None:
        if not handlers:
            _raise_again(flow, caught)
        first, *rest = handlers
        wanted = _classes(expressions.lower(flow, first.type)) if first.type else (BaseException,)
        taken = frozenset(kind for kind in caught.classes if issubclass(kind, wanted))
        left = caught.classes - taken
        test = constant(bool(taken))
        if taken and left:
            test = values.FALSE
            for kind in sorted(taken, key=lambda kind: kind.__qualname__):
                same = ir.Operation("bool", "error_is", (caught.saved, _number(kind)))
                test = values.operation(kinds.BOOL, "||", raw(test), same)
        flow.choose(
            test,
            lambda: _run_handler(flow, first, Caught(first.name, taken, caught.saved)),
            lambda: handle(caught._replace(classes=left), rest),
        )

    _guard(
        flow,
        lambda: statements.lower_all(flow, node.body),
        lambda: statements.lower_all(flow, node.orelse),
        lambda caught: handle(caught, node.handlers),
    )


def _run_handler(flow: Flow, node: ast.ExceptHandler, caught: Caught) -> None:
    outer = flow.context
    unbind: list[ast.stmt] = []
    if node.name:
        message = values.operation(kinds.CAUGHT, "message_of", caught.saved)
        flow.bind(outer.scope, node.name, message)
        unbind = [ast.copy_location(statements.Unbind(node.name), node)]
    with flow.inside(caught=caught, finalizers=(*outer.finalizers, (outer, unbind))):
        statements.lower_all(flow, node.body)
    statements.lower_all(flow, unbind)


def _guard(
    flow: Flow,
    body: Callable[[], None],
    afterwards: Callable[[], None],
    handle: Callable[[Caught], None],
) -> None:
    """`afterwards` follows a body that raised nothing, and is not guarded."""

    def whole(done: Junction) -> None:
        handlers: list[Junction] = []

        def attempt(handler: Junction) -> NoReturn:
            handlers.append(handler)
            with flow.inside(handler=handler):
                body()
            afterwards()
            flow.arrive(done)

        flow.meet(attempt)
        classes = handlers[0].classes
        if classes & FATAL:
            leave = flow.block(lambda: propagate(flow, FATAL))
            flow.emit(ir.If(ir.Operation("bool", "failed_fatally"), leave))
        saved = ir.Variable("error", "caught")
        flow.emit(ir.Assign(saved, ir.Operation("error", "take_error")))
        handle(Caught(None, classes - FATAL, saved))

    flow.meet(whole)
