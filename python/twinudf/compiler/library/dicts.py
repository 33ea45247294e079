"""`dict`, and its subclasses in `collections`, as a row builds them."""

from __future__ import annotations

import operator
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable, Collection, Iterable
from typing import Any

from twinudf.compiler.library import hash_tables, nested
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.comparisons import same
from twinudf.compiler.library.hash_index import KEYS, VALUES
from twinudf.compiler.library.hints import OMITTED, Callback, CapturedDict, Omitted
from twinudf.compiler.library.registry import Function, folded, implements, inline
from twinudf.compiler.library.tables import hashable
from twinudf.compiler.refusal import NotCompiledError


def _method(name: str) -> Callable[[Function], Function]:
    return implements(*{getattr(kind, name) for kind in (dict, OrderedDict)})


def add(table: dict[Any, Any], key: Any, value: Any) -> None:
    """Of a hashable key that is not there."""
    hash_tables.append(table, key)
    p.part(table, VALUES).append(value)
    p.mixes_types(p.part(table, VALUES))


@implements(operator.setitem)
@inline
def put(table: dict[Any, Any], key: Any, value: Any, /) -> None:
    """The lookup is the caller's, where an earlier one may stand in for it."""
    key = hashable(key)
    _put_at(table, hash_tables.position(table, key), key, value)


def _put_at(table: dict[Any, Any], at: int, key: Any, value: Any) -> None:
    if at < 0:
        add(table, key, value)
    else:
        p.part(table, VALUES)[at] = value


@inline
def spread(table: dict[Any, Any], more: Any) -> None:
    """`**more` in a display."""
    if not isinstance(more, dict):
        raise TypeError
    update(table, more)


@folded("a defaultdict's function")
def _only(factories: Collection[Any]) -> Any:
    if len(factories) > 1:
        raise NotCompiledError("a variable with defaultdicts of several kinds", "Use two names.")
    return next(iter(factories))


@implements(operator.getitem, fallback=True)
@inline
def look_up(table: dict[Any, Any], key: Any, /) -> Any:
    at = hash_tables.find(table, key)
    if at >= 0:
        return p.part(table, VALUES)[at]
    if isinstance(table, Counter):
        return 0
    if not isinstance(table, defaultdict):
        raise KeyError
    made = _only(p.notes(table))()
    put(table, key, made)
    return made


@implements(dict.get, fallback=True)
@inline
def get(table: dict[Any, Any], key: Any, default: Any = None, /) -> Any:
    at = hash_tables.find(table, key)
    return default if at < 0 else p.part(table, VALUES)[at]


@_method("setdefault")
@inline
def set_default(table: dict[Any, Any], key: Any, default: Any = None, /) -> Any:
    at = hash_tables.find(table, key)
    if at < 0:
        put(table, key, default)
    return default if at < 0 else p.part(table, VALUES)[at]


@_method("pop")
@inline
def pop(table: dict[Any, Any], key: Any, default: Any = OMITTED, /) -> Any:
    at = hash_tables.find(table, key) if table or isinstance(table, OrderedDict) else -1
    if at < 0:
        if isinstance(default, Omitted):
            raise KeyError
        return default
    value = p.part(table, VALUES)[at]
    hash_tables.remove_at(table, at)
    return value


@implements(operator.delitem)
def delete(table: dict[Any, Any], key: Any, /) -> None:
    at = hash_tables.find(table, key)
    if at >= 0:
        hash_tables.remove_at(table, at)
    elif not isinstance(table, Counter):
        raise KeyError


@implements(dict.popitem)
def pop_last(table: dict[Any, Any], /) -> tuple[Any, Any]:
    if not table:
        raise KeyError
    last = p.count(p.part(table, KEYS)) - 1
    item = p.part(table, KEYS)[last], p.part(table, VALUES)[last]
    hash_tables.remove_at(table, last)
    return item


@_method("clear")
def clear(table: dict[Any, Any], /) -> None:
    hash_tables.clear(table)


def _view(name: str) -> None:
    kind = type(getattr({}, name)())

    @_method(name)
    @inline
    def of(table: dict[Any, Any], /) -> Any:
        return p.as_class(table, kind)


for _name in ("keys", "values", "items"):
    _view(_name)


def _pair(item: object) -> Any:
    if not isinstance(item, (list, tuple, str)):
        raise TypeError
    if len(item) != 2:
        raise ValueError
    return item[0], item[1]


@_method("update")
@inline
def update(table: dict[Any, Any], more: CapturedDict | Iterable[Any] = (), /) -> None:
    for item in more.items() if isinstance(more, dict) else more:
        key, value = item if isinstance(item, tuple) and len(item) == 2 else _pair(item)
        put(table, key, value)


@inline
def _filled(table: dict[Any, Any], items: Any) -> Any:
    update(table, items)
    return table


@implements(operator.ior)
@inline
def updated(table: dict[Any, Any], more: CapturedDict | Iterable[Any], /) -> Any:
    if isinstance(table, Counter):
        p.refuse("`|=` on a Counter", "Write it as a loop.")
    return _filled(table, more)


def _class(kind: Any) -> None:
    @implements(kind, kind.copy)
    @inline
    def made(items: CapturedDict | Iterable[Any] = (), /, **named: Any) -> Any:
        table = _filled(hash_tables.new(kind, []), items)
        for name, value in p.unrolled(named):
            put(table, name, value)
        return table

    @implements(kind.fromkeys)
    @inline
    def from_keys(keys: Iterable[Any], value: Any = None, /) -> Any:
        table = hash_tables.new(kind, [])
        for key in keys:
            put(table, key, value)
        return table


_class(dict)
_class(OrderedDict)


@implements(operator.or_)
def merged(a: CapturedDict | dict[Any, Any], b: CapturedDict | dict[Any, Any], /) -> Any:
    if type(a) is not dict or type(b) is not dict:
        p.refuse("`|` on a subclass of dict", "Use update.")
    return _filled(dict(a), b)


@implements(operator.eq)
def equal(a: dict[Any, Any], b: dict[Any, Any], /) -> bool:
    if type(a) is type(b) and isinstance(a, (Counter, OrderedDict)):
        p.refuse("`==` between Counters or OrderedDicts", "Compare dict(a) with dict(b).")
    if p.is_recursive(a) and p.is_recursive(b):
        return nested.equal(p.box(a), p.box(b))
    if len(a) != len(b):
        return False
    for key, value in a.items():
        at = hash_tables.position(b, key)
        if at < 0 or not same(value, p.part(b, VALUES)[at]):
            return False
    return True


@implements(str, repr)
def show(table: dict[Any, Any], /) -> str:
    if type(table) is not dict:
        p.refuse("the text of a subclass of dict", "Wrap it in dict(...).")
    if p.is_recursive(table):
        return nested.show(p.box(table))
    return "{" + ", ".join([f"{key!r}: {value!r}" for key, value in table.items()]) + "}"


@implements(defaultdict)
@inline
def with_default(factory: Callback, items: CapturedDict | Iterable[Any] = (), /) -> Any:
    return _filled(hash_tables.new(defaultdict, [], factory), items)


@inline
def _tally(counts: Counter[Any], items: Any, change: Any) -> None:
    for item in items.items() if isinstance(items, dict) else items:
        key, amount = item if isinstance(items, dict) else (item, 1)
        at, values = hash_tables.find(counts, key), p.part(counts, VALUES)
        if at < 0:
            add(counts, hashable(key), change(0, amount))
        else:
            values[at] = change(values[at], amount)


@implements(Counter.update)
@inline
def count_in(counts: Counter[Any], items: CapturedDict | Iterable[Any] | None = None, /) -> None:
    if isinstance(items, dict) and not counts:
        update(counts, items)
    elif items is not None:
        _tally(counts, items, operator.add)


@implements(Counter.subtract)
@inline
def count_out(counts: Counter[Any], items: CapturedDict | Iterable[Any] | None = None, /) -> None:
    if items is not None:
        _tally(counts, items, operator.sub)


@implements(Counter, Counter.copy)
@inline
def counted(items: CapturedDict | Iterable[Any] | None = None, /) -> Any:
    counts = hash_tables.new(Counter, [])
    count_in(counts, items)
    return counts


@implements(Counter.most_common)
def most_common(counts: Counter[Any], /, n: int | None = None) -> list[Any]:
    if n == 1 and counts:
        return [max(counts.items(), key=lambda item: item[1])]
    ranked = sorted(counts.items(), key=lambda item: item[1], reverse=True)
    return ranked if n is None else ranked[: max(n, 0)]


@implements(Counter.total)
def total(counts: Counter[Any], /) -> Any:
    return sum(counts.values())


@implements(Counter.elements)
def elements(counts: Counter[Any], /) -> Iterable[Any]:
    for key, count in counts.items():
        for _ in range(count):
            yield key


def _multiset(target: Any, in_place: Any, combine: Any) -> None:
    @implements(target)
    def of(a: Counter[Any], b: Counter[Any], /) -> Any:
        both = [(key, combine(count, b[key])) for key, count in a.items()]
        both += [(key, combine(0, count)) for key, count in b.items() if key not in a]
        return _filled(Counter(), [item for item in both if item[1] > 0])

    @implements(in_place)
    def into(a: Counter[Any], b: Counter[Any], /) -> Any:
        kept = of(a, b)
        a.clear()
        return _filled(a, kept)


_multiset(operator.add, operator.iadd, operator.add)
_multiset(operator.sub, operator.isub, operator.sub)
_multiset(operator.and_, operator.iand, lambda mine, theirs: mine if mine < theirs else theirs)
