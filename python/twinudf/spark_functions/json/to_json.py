from __future__ import annotations

import base64
import json
import re
from collections.abc import Callable
from dataclasses import replace
from math import inf
from typing import Any, TypeAlias

from twinudf.compiler.columns import ColumnType
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library import string_builder
from twinudf.compiler.library.registry import inline
from twinudf.spark_functions.dates import formatting, patterns, zones
from twinudf.spark_functions.expression import Expression, UnsupportedArguments
from twinudf.spark_functions.numbers import float_text
from twinudf.spark_functions.table import RowFunction, replaces
from twinudf.spark_types import INTEGER_BITS

Writer: TypeAlias = Callable[[bytes, int, Any], tuple[bytes, int]]
"""It adds a value to a buffer, of which so much is used, and gives the same two."""

_OPTIONS = {"ignorenullfields", "dateformat", "timestampformat"}
_SHORT_ESCAPES = dict(zip(b'"\\\b\f\n\r\t', b'"\\bfnrt', strict=True))
_ESCAPES = bytes(_SHORT_ESCAPES.get(byte, ord("u") * (byte < 32)) for byte in range(256))
_USUAL_BYTES = 128
_HEX = b"0123456789ABCDEF"
_COMMA, _DAY = ord(","), 86_400_000_000
_SECONDS_OF_AN_OFFSET = "spark.sql.files.supportSecondOffsetFormat"


def _add(made: bytes, used: int, text: str, spare: int) -> tuple[bytes, int]:
    """It leaves `spare` bytes, which hold all names and punctuation up to the next value."""
    made = string_builder.with_room(made, used, p.size(text) + spare)
    return made, p.copy(made, used, text)


def _add_quoted(made: bytes, used: int, text: str, spare: int) -> tuple[bytes, int]:
    data, extra = p.as_bytes(text), 0
    for byte in data:
        extra += 5 * (_ESCAPES[byte] != 0)
    made = string_builder.with_room(made, used, p.size(data) + extra + 2 + spare)
    used = p.copy(made, used, '"')
    if extra == 0:
        return made, p.copy(made, p.copy(made, used, data), '"')
    for byte in data:
        letter = _ESCAPES[byte]
        used = p.copy(made, used, "\\") if letter != 0 else used
        p.store(made, used, letter if letter != 0 else byte)
        used += 1
        if letter == ord("u"):
            used = p.copy(made, used, "00") + 2
            p.store(made, used - 2, _HEX[byte >> 4])
            p.store(made, used - 1, _HEX[byte & 15])
    return made, p.copy(made, used, '"')


@inline
def _mark(made: bytes, used: int, mark: int) -> int:
    p.store(made, used, mark)
    return used + 1


@inline
def _close(made: bytes, used: int, bracket: int) -> tuple[bytes, int]:
    """Each item has been followed by a comma."""
    return made, _mark(made, used - (made[used - 1] == _COMMA), bracket)


class _Writers:
    def __init__(self, expression: Expression) -> None:
        self._expression = expression
        self._options = {k.lower(): v for k, v in expression.fields.get("options", {}).items()}
        if others := self._options.keys() - _OPTIONS:
            raise UnsupportedArguments(f"the option {min(others)}")
        usual = expression.setting("spark.sql.jsonGenerator.ignoreNullFields", "true")
        chosen = self._options.get("ignorenullfields", usual).lower()
        if chosen not in ("true", "false"):
            raise UnsupportedArguments("this ignoreNullFields")
        self._writes_nulls = chosen == "false"
        nodes = [*expression.arguments[0].type.nodes()]
        names = (_quoted(name).encode() for node in nodes for name in node.fields)
        self.spare = sum(map(len, names)) + len(":null,[]") * len(nodes)

    def of(self, column: ColumnType) -> Writer:
        if column.name == "struct":
            return self._of_a_struct(column)
        if column.name in ("array", "map"):
            return self._of_a_map(column) if column.name == "map" else self._of_an_array(column)
        if column.name in ("float", "double"):
            return _of_a_float(column.name == "float", self.spare)
        text, add = self._as_text(column), _add if column.name in _BARE else _add_quoted
        spare = self.spare
        return inline(lambda made, used, value: add(made, used, text(value), spare))

    def _as_text(self, column: ColumnType) -> RowFunction:
        if column.name in ("date", "timestamp"):
            return self._of_a_time(column.name)
        if column.name == "timestamp_ntz":
            raise UnsupportedArguments("a timestamp_ntz")
        if column.name == "binary":
            return _in_base64
        return _flag if column.name == "boolean" else str

    def _of_a_time(self, kind: str) -> RowFunction:
        expression, zone = self._expression, zones.of(self._expression)
        patterns.check_policy(expression)
        if kind == "timestamp":
            has_seconds = expression.setting(_SECONDS_OF_AN_OFFSET, "false") == "true"
            usual = f"yyyy-MM-dd'T'HH:mm:ss.SSS{'XXXXX' if has_seconds else 'XXX'}"
            pattern = self._options.get("timestampformat", usual)
            return formatting.formatter_of(pattern, zone, expression.java)
        pattern = self._options.get("dateformat", "yyyy-MM-dd")
        if any(piece.letter not in "yMdDE" for piece in patterns.for_formatting(pattern)):
            raise UnsupportedArguments("this dateFormat")
        in_utc = replace(zone, is_fixed=True, first_offset=0)
        formatted = formatting.formatter_of(pattern, in_utc, expression.java)
        return inline(lambda day: formatted(p.checked_mul(day, _DAY)))

    def _of_a_struct(self, column: ColumnType) -> Writer:
        names = [f"{_quoted(name)}:" for name in column.fields]
        fields = [*enumerate(zip(names, map(self.of, column.children), strict=True))]
        writes_nulls = self._writes_nulls

        def write(made: bytes, used: int, value: Any) -> tuple[bytes, int]:
            used = _mark(made, used, ord("{"))
            for at, (name, write_field) in p.unrolled(fields):
                if writes_nulls or value[at] is not None:
                    used = p.copy(made, used, name)
                    made, used = _item(made, used, value[at], write_field)
            return _close(made, used, ord("}"))

        return write

    def _of_an_array(self, column: ColumnType) -> Writer:
        write_item, spare = self.of(column.children[0]), self.spare

        def write(made: bytes, used: int, items: Any) -> tuple[bytes, int]:
            used = _mark(made, used, ord("["))
            for item in items:
                made = string_builder.with_room(made, used, spare)
                made, used = _item(made, used, item, write_item)
            return _close(made, used, ord("]"))

        return write

    def _of_a_map(self, column: ColumnType) -> Writer:
        key, held = column.children[0].children
        if key.name not in (*INTEGER_BITS, "string", "boolean", "date", "timestamp"):
            raise UnsupportedArguments(f"a map whose keys are of {key.name}")
        text, write_value = _flag if key.name == "boolean" else str, self.of(held)
        spare = self.spare

        def write(made: bytes, used: int, pairs: Any) -> tuple[bytes, int]:
            used = _mark(made, used, ord("{"))
            for key, value in pairs:
                made, used = _add_quoted(made, used, text(key), spare)
                used = _mark(made, used, ord(":"))
                made, used = _item(made, used, value, write_value)
            return _close(made, used, ord("}"))

        return write


_BARE = (*INTEGER_BITS, "boolean", "decimal", "void")


@inline
def _item(made: bytes, used: int, value: Any, write: Writer) -> tuple[bytes, int]:
    if value is None:
        return made, p.copy(made, used, "null,")
    made, used = write(made, used, value)
    return made, _mark(made, used, _COMMA)


def _quoted(name: str) -> str:
    """For the compiler. Python's own escapes have small letters."""
    text = json.dumps(name, ensure_ascii=False)
    return re.sub(r"\\(u....|.)", lambda escape: escape[0][:2] + escape[0][2:].upper(), text)


def _flag(value: bool) -> str:
    return "true" if value else "false"


def _in_base64(data: bytes) -> str:
    return p.as_str(base64.b64encode(data), True)


def _of_a_float(is_single: bool, spare: int) -> Writer:
    def write(made: bytes, used: int, x: float) -> tuple[bytes, int]:
        text = float_text.shown(x, is_single)
        return _add(made, used, text if abs(x) < inf else f'"{text}"', spare)

    return write


@replaces(
    "StructsToJson",
    "json.StructsToJsonEvaluator.evaluate",
    examples={"to_json": "to_json(struct(s, n, x))"},
    left_to_spark="options other than `ignoreNullFields`, `dateFormat` and `timestampFormat`; "
    "fields with a default value; maps whose keys are not strings, integers or booleans",
)
def to_json(expression: Expression) -> RowFunction:
    [argument] = expression.arguments
    if "EXISTS_DEFAULT" in json.dumps(argument.json_type):
        raise UnsupportedArguments("a field with a default value")
    writers = _Writers(expression)
    write, room = writers.of(argument.type), writers.spare + _USUAL_BYTES

    def row(value: Any) -> str:
        made, used = write(p.buffer(room), 0, value)
        return p.as_str(p.view(made, 0, used), False)

    return row
