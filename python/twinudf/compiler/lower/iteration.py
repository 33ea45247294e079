"""Loops over any iterable. An iterator has no state: it emits its loop around the loop's body."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from twinudf.compiler.capture import environment
from twinudf.compiler.library import hash_tables
from twinudf.compiler.lower import (
    choices,
    containers,
    kinds,
    objects,
    overloads,
    type_errors,
    values,
)
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.values import Value

_MOST_UNROLLED = 64


def iterable(flow: Flow, value: Value, user: object = iter) -> Value:
    """Fails now, as `user` would, if it is not one."""

    def checked(one: Value) -> Value:
        if not overloads.is_iterable(one):
            type_errors.raise_as_python(flow, user, [one], {})
        return one

    return flow.simple(flow.each([value], checked))


def iterate(flow: Flow, source: Value, body: Callable[[Value], object]) -> None:
    context = flow.context

    def consume(item: Value) -> None:
        with flow.inside(context):
            body(item)

    def loop(one: Value) -> None:
        iterator = one if values.is_iterator(one) else overloads.call(flow, iter, [one], {})
        iterator.known.run(consume)

    def run(one: Value) -> None:
        if overloads.has_its_own_loop(one):
            one = flow.call_value(objects.special_method(flow, one, "__iter__"), [], {})
        if isinstance(one.kind, kinds.Static) and overloads.is_a_sequence(one.known):
            one = objects.plain(flow, one)

        def one_by_one() -> None:
            for item in containers.items_of(flow, one):
                consume(item)

        if _is_short(one) and one.is_known and _holds_objects(one.known):
            one_by_one()
        elif _is_short(one):
            flow.or_with_constants(lambda: loop(one), one_by_one)
        else:
            loop(one)

    source = flow.call(hash_tables.each_of_json, source) if _is_json(source) else source
    choices.each(flow, [source], run)


def _is_json(value: Value) -> bool:
    iterable = [
        kind
        for kind in value.kind.members
        if kind.tag in ("str", "bytes", "list", "tuple", "hashed", "record")
    ]
    names = {kind.name for kind in iterable}
    return names == {"str", "list", "dict"} and any(map(kinds.is_recursive, iterable))


def _holds_objects(items: Any, depth: int = 0) -> bool:
    """With a body for each of them, a loop need not choose among them as it runs."""
    nested = (item for item in items if type(item) in (tuple, list) and len(item) <= _MOST_UNROLLED)
    return any(map(kinds.can_be_chosen, items)) or (
        depth < 2 and any(_holds_objects(i, depth + 1) for i in nested)
    )


def _is_short(value: Value) -> bool:
    if isinstance(value.kind, kinds.Static) and environment.is_collection(value.known):
        return not isinstance(value.known, set | frozenset) and len(value.known) <= _MOST_UNROLLED
    return isinstance(value.kind, kinds.Tuple)
