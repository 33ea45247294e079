"""The only operations that are really carried out: those on plain data that have no effects."""

from __future__ import annotations

import ast
import builtins
import math
import operator
import re
import warnings
from collections import Counter, OrderedDict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from itertools import islice
from types import NoneType
from typing import Any
from zoneinfo import ZoneInfo

from pyspark.sql import types

from twinudf.commands.check.values import Consumed, Unknown
from twinudf.compiler.capture.environment import VIEWS

MOST_ITEMS = 1_000_000
_MOST_BITS = 4096
_CHANGEABLE = (list, dict, set)
_COLLECTIONS = (*_CHANGEABLE, tuple, frozenset, *VIEWS)
_SCALARS = (NoneType, int, float, str, bytes, slice, date, time, timedelta, tzinfo, re.Pattern)
_BUILT_IN = (
    "abs all any bool bytes chr dict divmod enumerate float format frozenset int len list map max "
    "min ord range repr reversed round set sorted str sum tuple zip"
)
_PURE = (
    *(getattr(builtins, name) for name in _BUILT_IN.split()),
    *(value for value in vars(math).values() if callable(value)),
    *(value for name, value in vars(types).items() if name.endswith(("Type", "StructField"))),
    *(re.compile, re.escape, date, datetime, time, timedelta, timezone, ZoneInfo),
    *(Counter, OrderedDict, dict.fromkeys, str.maketrans, bytes.maketrans, bytes.fromhex),
    *(date.fromisoformat, datetime.fromisoformat, datetime.strptime, str.lower, str.upper),
)
_READS = re.compile("copy|count|get|index|items|keys|values|union|intersection|difference|is.*")
OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitOr: operator.or_,
    ast.BitAnd: operator.and_,
    ast.BitXor: operator.xor,
    ast.MatMult: operator.matmul,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
    ast.Not: operator.not_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.In: lambda item, holder: item in holder,
    ast.NotIn: lambda item, holder: item not in holder,
}


def is_pure(callee: object) -> bool:
    return callable(callee) and callee in _PURE


def is_collection(value: object) -> bool:
    return isinstance(value, _COLLECTIONS)


def is_scalar(value: object) -> bool:
    return isinstance(value, (*_SCALARS, types.DataType))


def only_reads(method: str) -> bool:
    return bool(_READS.fullmatch(method))


def may_change(method: str) -> bool:
    return not only_reads(method) and any(hasattr(kind, method) for kind in _CHANGEABLE)


def parts_of(value: Any) -> Iterator[Any]:
    """Itself, and all that it holds."""
    yield value
    if is_collection(value):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from parts_of(item)


class Constants:
    """A collection is never changed here. One that the job changes is unknown from then on."""

    def __init__(self) -> None:
        self._changed: dict[int, object] = {}

    def note_a_change(self, value: object) -> None:
        self._changed |= {id(p): p for p in parts_of(value) if isinstance(p, _CHANGEABLE)}

    def is_changed(self, value: object) -> bool:
        return id(value) in self._changed

    def is_known(self, value: object) -> bool:
        return all(
            is_scalar(part) or self.items_of(part) is not None or is_pure(part)
            for part in parts_of(value)
        )

    def items_of(self, value: Any) -> Iterable[Any] | None:
        """Which may themselves be unknown."""
        if isinstance(value, range):
            return None if value[MOST_ITEMS:] else value
        has_items = is_collection(value) or isinstance(value, str | bytes)
        return value if has_items and not self.is_changed(value) else None

    def truth(self, value: object) -> bool | None:
        return bool(value) if is_scalar(value) or self.items_of(value) is not None else None

    def call(
        self, callee: Any, arguments: Sequence[Any], keywords: Mapping[str, Any] | None = None
    ) -> Any:
        """`callee` must have no effects."""
        given = [*arguments, *(keywords or {}).values()]
        if not self.is_known(given) or _is_huge(callee, arguments):
            return Unknown()
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                value = callee(*arguments, **keywords or {})
                is_lazy = isinstance(value, Iterator)
                return Consumed(islice(value, MOST_ITEMS)) if is_lazy else value
        except Exception:  # the job may catch it, or never get here
            return Unknown()


def _is_huge(callee: object, operands: Sequence[Any]) -> bool:
    numbers = [abs(operand) for operand in operands if isinstance(operand, int)]
    if callee in (operator.pow, operator.lshift):
        return isinstance(operands[1], int) and operands[1] > _MOST_BITS
    repeats = callee is bytes or (callee is operator.mul and len(numbers) == 1)
    has_float = any(isinstance(operand, float) for operand in operands)
    return repeats and not has_float and max(numbers, default=0) > MOST_ITEMS
