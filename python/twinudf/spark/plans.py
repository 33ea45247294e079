"""Reads the text of a physical plan, which is all that a Connect client sees."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator
from contextlib import redirect_stdout

from pyspark.sql import DataFrame

from twinudf.catalogue import FUNCTIONS, PREFIX
from twinudf.spark.jar import has_plugin
from twinudf.spark.state import Registration

_ADAPTIVE = "spark.sql.adaptive.enabled"
_PANDAS_UDF = "200"  # PythonEvalType.SQL_SCALAR_PANDAS_UDF


def text_of(df: DataFrame) -> str:
    with redirect_stdout(io.StringIO()) as text:
        df.explain()
    return text.getvalue()


def settled_text_of(df: DataFrame) -> str:
    """An adaptive plan reaches the plugin only as it runs, so this plans without adaptation."""
    conf = df.sparkSession.conf
    if not has_plugin(df.sparkSession):
        return text_of(df)
    before = conf.get(_ADAPTIVE)
    conf.set(_ADAPTIVE, "false")
    try:
        return text_of(df.select("*"))
    finally:
        conf.set(_ADAPTIVE, str(before))


def is_columnar_scan(df: DataFrame) -> bool:
    """Whether it only projects and filters Parquet or ORC files."""
    light = r"(Gpu)*(Project|Filter|ColumnarToRow|CoalesceBatches|(File|Gpu)*Scan (parquet|orc)) "
    lines = text_of(df).strip().splitlines()[1:]
    return all(re.match(rf"[^A-Za-z]*{light}", f"{line} ") for line in lines)


def python_uses(plan: str, registration: Registration) -> Iterator[tuple[str, str, str]]:
    """The name, the route and the device of each of our Python UDFs."""
    for calls, kind in re.findall(r"ArrowEvalPython (.*), (\d+)", plan):
        route = "pandas" if kind == _PANDAS_UDF else "arrow"
        for name, device in re.findall(r"(\w+?)(?:_on_([cg]pu))?\(", calls):
            if name in registration.names and not device:
                yield registration.names[name], route, registration.device
            elif name.startswith(PREFIX):
                yield name.removeprefix(PREFIX), route, device or "auto"


def jvm_uses(plan: str) -> Iterator[tuple[str, str, bool]]:
    """The name and the operator of each use on the jvm route, and whether it is on the GPU."""
    for operator, details in re.findall(r"^[^A-Za-z\n]*(\w+)(.*)", plan, re.MULTILINE):
        if "EvalPython" in operator or "Scan" in operator:  # a scan only mentions its filters
            continue
        called = _called(details)
        for name, function in FUNCTIONS.items():
            if f"gpu_{name}" in called:  # as the plugin prints a UDF that it has taken
                yield name, operator, True
            if name in called or re.search(rf"\b{function.class_name}\[|kernel={name},", details):
                yield name, operator, False


def _called(text: str) -> list[str]:
    """A call has a column's #id inside its brackets. A column that is named after one has not."""
    return re.findall(r"(\w+)\((?=[^)]*#)", text)
