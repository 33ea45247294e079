"""`*` and `**` in a call, of a collection whose size or keys only a row knows."""

from __future__ import annotations

import inspect
import string
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from datetime import timedelta
from functools import partial
from types import FunctionType

from twinudf.compiler.capture import objects
from twinudf.compiler.library.language import unpacking
from twinudf.compiler.lower import containers, iteration, kinds, values
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.values import Value, constant, operation
from twinudf.compiler.refusal import NeedsConstantError, NotCompiledError, SharedStateError

_MOST_ITEMS = 8
_OF_A_SPAN = ("days", "seconds", "microseconds", "milliseconds", "minutes", "hours", "weeks")


def by_length(flow: Flow, source: Value, call: Callable[[list[Value]], Value]) -> Value:
    """The call is lowered for each short length. Python gets the rows of any other."""
    items = flow.call(list, iteration.iterable(flow, source))
    count, refusals = flow.call(len, items), list[NotCompiledError]()

    def of(length: int) -> Value:
        try:
            with flow.undone_on(NotCompiledError), flow.inside(path=(*flow.context.path, length)):
                places = map(constant, range(length))
                return call([containers.unchecked_item(flow, items, at) for at in places])
        except (NeedsConstantError, SharedStateError):
            raise
        except NotCompiledError as refusal:
            refusals.append(refusal)
            if len(refusals) > _MOST_ITEMS:
                raise
        return flow.hand_over("`*` gave a call a number of arguments that is not compiled")

    def at_least(length: int) -> Value:
        if length > _MOST_ITEMS:
            flow.hand_over(f"`*` gave a call over {_MOST_ITEMS} arguments")
        is_it = operation(kinds.BOOL, "==", count, constant(length))
        return flow.choose(is_it, partial(of, length), partial(at_least, length + 1))

    return at_least(0)


def by_name(
    flow: Flow, table: Value, callee: Value, given: Sequence[Value], named: Collection[str | None]
) -> dict[str, Value]:
    """The callee says which keys it takes. A row with others, or too few, is handed over.
    `named` are the call's other keywords, with None for another `**`."""
    wanted, takes_others = _wanted(callee, given), callee.is_known and callee.known is str.format
    table, found = flow.simple(table), {}
    is_a_dict = all(
        kinds.python_type(kind) in (dict, *kinds.SCALARS, list) for kind in table.kind.members
    )
    if wanted is None or not is_a_dict or None in named or (takes_others and named):
        raise NotCompiledError(
            "`**` of a dict that a row builds, in this call", "Name each argument."
        )
    table = flow.call(unpacking.as_a_dict, table)
    for name, default in wanted.items():
        if name not in named and default is inspect.Parameter.empty:
            found[name] = flow.simple(flow.call(unpacking.required, table, constant(name)))
        elif name not in named:
            found[name] = flow.simple(flow.call(dict.get, table, constant(name), constant(default)))
    names = values.tuple_of(*map(constant, found))
    flow.call(unpacking.check_keys, table, values.NONE if takes_others else names)
    return found


def _wanted(callee: Value, given: Sequence[Value]) -> dict[str, object] | None:
    """The names that are left, with their defaults."""
    target = callee.known if callee.is_known else None
    if target is str.format and given and given[0].is_constant:
        with suppress(ValueError):
            names = (name for _, name, _, _ in string.Formatter().parse(given[0].known) if name)
            return dict.fromkeys(filter(str.isidentifier, names), inspect.Parameter.empty)
    if target is timedelta:
        return dict.fromkeys(_OF_A_SPAN[len(given) :], 0)
    skipped = len(given)
    if objects.is_class(target) and isinstance(target, type):
        is_a_tuple, skipped = issubclass(target, tuple), skipped + 1
        target = next(
            objects.functions_in(objects.lookup(target, "__new__" if is_a_tuple else "__init__")),
            None,
        )
    elif not objects.has_source(target):
        return None
    if not isinstance(target, FunctionType):
        return None
    left = list(inspect.signature(target, follow_wrapped=False).parameters.values())
    is_plain = all(one.kind in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY) for one in left)
    defaults = {one.name: one.default for one in left[skipped:]}
    are_constant = (
        d is inspect.Parameter.empty or constant(d).is_constant for d in defaults.values()
    )
    return defaults if is_plain and all(are_constant) else None
