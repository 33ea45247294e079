"""Wraps a user's function in one that skips NULL, reads the arguments and checks the result.

The wrapper is Python, and is compiled together with the function, so that a kernel and the
interpreter convert alike. Its text comes only from types: names and messages are its globals.
"""

from __future__ import annotations

import hashlib
import inspect
import linecache
from collections.abc import Callable, Sequence
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

import numpy as np
import pyarrow as pa

from twinudf.compiler.refusal import function_behind
from twinudf.compute.rows.types import is_time
from twinudf.opting_out import has_opted_out, keep_python
from twinudf.spark_types import INTEGER_BITS, SQL_NAMES

FILE = "<twinudf row "
"""How the name of a wrapper's source starts."""

_EPOCH = datetime(1970, 1, 1)
_NAMES = {
    "np": np,
    "date": date,
    "datetime": datetime,
    "timedelta": timedelta,
    "Decimal": Decimal,
}
_MICROSECONDS = {"s": "x * 1000000", "ms": "x * 1000", "us": "x", "ns": "x // 1000"}
_DECIMAL_DIGITS = 28
_IS_INTEGER = "isinstance(x, (int, np.integer))"
_IS_FLOAT = "isinstance(x, (float, np.floating))"

Cases = list[tuple[str, str]]
"""Conditions on `x`, each with the value that it then becomes."""


def name_of(function: object) -> str:
    return str(getattr(function, "__name__", type(function).__name__))


def adapted(
    function: Callable[..., Any],
    result: pa.DataType | None,
    given: Sequence[pa.DataType] = (),
    *,
    skip_nulls: bool = True,
    raw: bool = False,
) -> Callable[..., Any]:
    """It gives values of `types.stored(result)`, or raises TypeError.

    With `raw` it takes values of the `given` types as a kernel reads them. With no types it is
    for Spark: it takes as many arguments as the function, and a timestamp stays a datetime.
    """
    source = _Source(function, result, for_spark=not given)
    names = [f"x{at}" for at in range(len(given) or _arity(function))]
    if names:  # the compiler then knows that the function gets no None
        guard = [f"if {' or '.join(f'{name} is None' for name in names)}:", "    return None"]
    else:
        guard = ["for value in values:", "    if value is None:", "        return None"]
    passed = [source.read(*pair) for pair in zip(given, names, strict=True)] if raw else names
    call = f"function({', '.join(passed) or '*values'})"
    returned = call if result is None else f"{source.writer(result)}({call})"
    signature = f"row({', '.join(names) or '*values'})"
    source.define(signature, [*(guard if skip_nulls else ()), f"return {returned}"])
    row: Callable[..., Any] = source.run()
    row.__name__ = name_of(function)
    return keep_python(row) if has_opted_out(function) else row


def _arity(function: Callable[..., Any]) -> int:
    """0 unless the number of its arguments is fixed."""
    if not isinstance(function, FunctionType) or function.__defaults__:
        return 0
    return 0 if function.__code__.co_flags & inspect.CO_VARARGS else function.__code__.co_argcount


class _Source:
    def __init__(
        self, function: Callable[..., Any], result: pa.DataType | None, for_spark: bool
    ) -> None:
        # The compiler tells a user's package from the installed ones by the outermost function.
        home = getattr(function_behind(function), "__globals__", {}).get("__name__", "__main__")
        home = "__main__" if home.partition(".")[0] == "twinudf" else home
        wrong = f"{name_of(function)} must return {_shown(result)}, and a value does not fit it: "
        self._globals = _NAMES | {"__name__": home, "function": function, "wrong": wrong}
        self._parts: list[str] = []
        self._for_spark = for_spark

    def define(self, signature: str, lines: Sequence[str]) -> None:
        self._parts.append("\n    ".join([f"def {signature}:", *lines]) + "\n")

    def run(self) -> Any:
        text = "\n\n".join(self._parts)
        file = (code := _compiled(text)).co_filename
        linecache.cache[file] = len(text), None, text.splitlines(keepends=True), file
        exec(code, self._globals)
        return self._globals["row"]

    def _held(self, value: object) -> str:
        self._globals[name := f"constant_{len(self._globals)}"] = value
        return name

    def _converter(self, cases: Cases) -> str:
        name = f"convert_{len(self._parts)}"
        lines = [line for test, value in cases for line in (f"if {test}:", f"    return {value}")]
        self.define(f"{name}(x)", [*lines, "raise TypeError(wrong + type(x).__name__)"])
        return name

    def read(self, kind: pa.DataType, value: str) -> str:
        """A value that it rejects is handed over, and Python then reads the real one."""
        if pa.types.is_unsigned_integer(kind):
            case = ("x >= 0", "x") if kind == pa.uint64() else ("True", f"x % {2**kind.bit_width}")
        elif is_time(kind):
            made = f"timedelta(microseconds={_MICROSECONDS[kind.unit]})"
            if pa.types.is_timestamp(kind) and kind.tz:
                zone = self._held(pa.scalar(0, pa.timestamp("us", kind.tz)).as_py().tzinfo)
                made = f"({self._epoch(kind)} + {made}).astimezone({zone})"
            elif pa.types.is_timestamp(kind):
                made = f"{self._epoch(kind)} + {made}"
            case = "x % 1000 == 0" if kind.unit == "ns" else "True", made
        else:
            return value
        return f"None if {value} is None else {self._converter([case])}({value})"

    def writer(self, kind: pa.DataType) -> str:
        cases = self._nested(kind) if kind.num_fields else self._plain(kind)
        return self._converter([("x is None", "None"), *cases])

    def _nested(self, kind: pa.DataType) -> Cases:
        if pa.types.is_list(kind):
            items = f"[{self.writer(kind.value_type)}(item) for item in x]"
            return [("isinstance(x, (list, tuple, np.ndarray))", items)]
        writers = [self.writer(field.type) for field in kind]

        def fields(values: Sequence[str]) -> str:
            return "({},)".format(", ".join(map("{}({})".format, writers, values)))

        by_place = fields([f"x[{at}]" for at in range(len(writers))])
        names = [self._held(field.name) for field in kind]
        by_name = fields([f"x.get({name})" for name in names])
        by_attribute = fields([f"getattr(x, {name})" for name in names])
        tests = ["not isinstance(x, (list, tuple, dict))", *(f"hasattr(x, {n})" for n in names)]
        is_a_row = f"isinstance(x, (list, tuple)) and len(x) == {len(writers)}"
        is_an_object = " and ".join(tests)
        return [
            (is_a_row, by_place),
            ("isinstance(x, dict)", by_name),
            (is_an_object, by_attribute),
        ]

    def _plain(self, kind: pa.DataType) -> Cases:
        if pa.types.is_integer(kind):
            fits = f"{-(2 ** (kind.bit_width - 1))} <= x <= {2 ** (kind.bit_width - 1) - 1}"
            is_whole = f"{_IS_FLOAT} and {fits} and x == int(x)"
            usual = f"type(x) is int and {fits}", "x"
            return [usual, (f"{_IS_INTEGER} and {fits}", "int(x)"), (is_whole, "int(x)")]
        if pa.types.is_floating(kind):
            most = 2 ** (53 if kind == pa.float64() else 24)
            return [
                ("type(x) is float", "x"),
                (_IS_FLOAT, "float(x)"),
                (f"{_IS_INTEGER} and -{most} <= x <= {most}", "float(x)"),
            ]
        if pa.types.is_decimal(kind):
            limit = self._held(Decimal(10) ** (kind.precision - kind.scale))
            fits = f"x.is_finite() and -{limit} < x < {limit}"
            is_exact = f"x == round(x, {kind.scale})"
            if kind.precision >= _DECIMAL_DIGITS:  # which rounding cannot give
                is_exact = f"len(format(x, 'f').partition('.')[2].rstrip('0')) <= {kind.scale}"
            return [
                (f"isinstance(x, Decimal) and {fits} and {is_exact}", "x"),
                (f"{_IS_INTEGER} and -{limit} < int(x) < {limit}", "Decimal(int(x))"),
            ]
        if is_time(kind) and self._for_spark:
            return [("isinstance(x, datetime)", "x")]
        if is_time(kind):
            tick = self._held(timedelta(microseconds=1))
            if pa.types.is_duration(kind):
                return [("isinstance(x, timedelta)", f"x // {tick}")]
            has_zone = f"x.tzinfo is {'not ' * bool(kind.tz)}None"
            return [
                (f"isinstance(x, datetime) and {has_zone}", f"(x - {self._epoch(kind)}) // {tick}")
            ]
        return {
            pa.bool_(): [("isinstance(x, (bool, np.bool_))", "bool(x)")],
            pa.string(): [("type(x) is str", "x"), ("isinstance(x, str)", "''.join([x])")],
            pa.binary(): [("isinstance(x, (bytes, bytearray))", "x")],
            pa.date32(): [("isinstance(x, datetime)", "x.date()"), ("isinstance(x, date)", "x")],
        }[kind]

    def _epoch(self, kind: pa.DataType) -> str:
        return self._held(_EPOCH.replace(tzinfo=timezone.utc) if kind.tz else _EPOCH)


@lru_cache(256)
def _compiled(text: str) -> CodeType:
    return compile(text, f"{FILE}{hashlib.sha256(text.encode()).hexdigest()[:12]}>", "exec")


def _shown(kind: pa.DataType | None) -> str:
    """By Spark's name, where it has one."""
    if kind is not None and pa.types.is_list(kind):
        return f"array<{_shown(kind.value_type)}>"
    names = {f"int{bits}": SQL_NAMES[name] for name, bits in INTEGER_BITS.items()}
    return names.get(str(kind), str(kind))
