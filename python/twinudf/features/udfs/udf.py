"""A user's function, and how a workflow calls it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta, timezone, tzinfo
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

import pyarrow as pa

from twinudf.features.datatypes import Type, element

KINDS = VALUES, PANDAS, ARROW = "values", "pandas", "arrow"
"""What a function may take: one row's values, pandas Series or PyArrow arrays."""

TIMESTAMP, TIMESTAMP_NTZ = pa.timestamp("us", "UTC"), pa.timestamp("us")

_UTC = re.compile(r"Z|(Etc/)?(UTC|GMT|UT)")
_OFFSET = re.compile(r"(?:UTC|GMT|UT)?([+-])(\d\d?):?(\d\d)?")

Item = TypeVar("Item")


@dataclass(frozen=True, eq=False)
class Udf:
    function: Callable[..., Any]
    takes: str | None
    """One of KINDS. It and `result` are None until they have been inferred."""
    result: Type | None
    names: Sequence[str]
    """The last inputs reach the function as one table or row, whose columns have these names."""
    skips_null: Sequence[bool]
    """For each input of a function of values, whether NULL gives NULL without a call."""
    is_filter: bool

    @property
    def name(self) -> str:
        return str(getattr(self.function, "__name__", type(self.function).__name__))

    @property
    def title(self) -> str:
        return "Filter" if self.is_filter else "LambdaOp"

    def split(self, inputs: Sequence[Item]) -> tuple[list[Item], list[Item]]:
        """The inputs that are arguments of their own, and those of the table."""
        count = len(inputs) - len(self.names)
        return list(inputs[:count]), list(inputs[count:])

    def check_length(self, found: int, given: int) -> None:
        if found != given:
            raise ValueError(
                f"The result of {self.name} has {found} rows, for {given} that it was given."
            )


def has_timestamps(kinds: Iterable[Type | None]) -> bool:
    return any(kind is not None and element(kind) == TIMESTAMP for kind in kinds)


def time_zone(name: str | None) -> tzinfo:
    """By Spark's name for it. None is UTC."""
    if name is None or _UTC.fullmatch(name):
        return timezone.utc
    if offset := _OFFSET.fullmatch(name):
        minutes = int(offset[2]) * 60 + int(offset[3] or 0)
        return timezone(timedelta(minutes=minutes if offset[1] == "+" else -minutes))
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError):
        raise ValueError(
            f"Python does not know the time zone {name!r}. Set spark.sql.session.timeZone to a "
            "region, such as Europe/Paris, and fit the workflow again."
        ) from None
