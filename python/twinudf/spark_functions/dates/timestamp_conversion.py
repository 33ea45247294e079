"""Spark's ToTimestamp: a text by a constant pattern, a date or a timestamp, as a timestamp."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.registry import inline
from twinudf.compiler.library.text import codes
from twinudf.spark_functions.dates import (
    field_resolution,
    gregorian,
    legacy,
    pattern_parser,
    patterns,
    zones,
)
from twinudf.spark_functions.dates.errors import invalid
from twinudf.spark_functions.dates.field_resolution import ABSENT, INVALID
from twinudf.spark_functions.dates.zones import LARGEST_OFFSET
from twinudf.spark_functions.expression import Expression, UnsupportedArguments

LEFT_TO_SPARK = f"a pattern with a zone's name (`z`, `v`, `VV`), {patterns.LEFT_TO_SPARK}"


def converter(expression: Expression) -> Callable[[Any], int | None]:
    source, zone = expression.arguments[0].type.name, zones.of(expression)
    if "timestamp_ntz" in (source, expression.type.name):
        raise UnsupportedArguments("timestamp_ntz")
    if source == "string":
        return _parser(expression, zone)
    expression.arguments[1].constant("a pattern")  # which Spark ignores, even if it is NULL

    @inline
    def converted(value: int) -> int:
        return (
            gregorian.timestamp(zones.start_of_day(zone, value), 0) if source == "date" else value
        )

    return converted


def _parser(expression: Expression, zone: zones.Zone) -> Callable[[str], int | None]:
    pattern, fails = patterns.pattern_of(expression), expression.fields["failOnError"]
    layout = pattern_parser.layout_of(patterns.for_parsing(pattern))
    has_other_cases = any(not c.isascii() and c.lower() != c.upper() for c in pattern)
    if has_other_cases and "[" in pattern:
        raise UnsupportedArguments("a pattern with an optional section and a letter outside ASCII")
    raises_on_legacy = expression.setting(patterns.POLICY) == "exception" and not fails
    legacy_steps = legacy.steps_of(pattern) if raises_on_legacy else None

    @inline
    def parsed(string: str) -> int | None:
        text = p.as_bytes(string)
        end, fields = pattern_parser.read(text, layout)
        if end == p.size(text):
            local, (nanosecond, offset) = field_resolution.local_time(fields), fields[-2:]
            if local != INVALID and (offset == ABSENT or abs(offset) <= LARGEST_OFFSET):
                instant = zones.instant_of(zone, local) if offset == ABSENT else local - offset
                return gregorian.timestamp(instant, field_resolution.given(nanosecond, 0) // 1000)
        if end != p.size(text) and not string.isascii() and (has_other_cases or _folds(string)):
            raise p.HandOver("a date may match its pattern by Unicode's rules of case")
        if legacy_steps is not None and legacy.might_take(text, legacy_steps):
            raise p.HandOver("Spark's legacy parser may take a text that its new one refuses")
        return invalid(fails)

    return parsed


def _folds(text: str) -> bool:
    """Whether it has one of the four characters whose other case is in ASCII."""
    return any(code in (0x130, 0x131, 0x17F, 0x212A) for code in codes(text))
