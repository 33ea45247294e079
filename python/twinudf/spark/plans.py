"""Reads the text of a physical plan, which is all that a Connect client sees."""

from __future__ import annotations

import io
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stdout

from pyspark.sql import DataFrame

from twinudf.catalogue import FUNCTIONS, PREFIX, SPARKS_OWN
from twinudf.reports import OffGpu
from twinudf.spark.jar import has_plugin
from twinudf.spark.state import Registration

_ADAPTIVE = "spark.sql.adaptive.enabled"
_MOST_FIELDS = "spark.sql.debug.maxToStringFields"
_DOES_NO_WORK_ON_THE_CPU = r"Gpu|Adaptive|AQE|Reused|LocalTable|\w*(Columnar|Stage|Subquery)"
_PANDAS_UDF = "200"  # PythonEvalType.SQL_SCALAR_PANDAS_UDF


@contextmanager
def setting(df: DataFrame, key: str, value: str) -> Iterator[None]:
    conf = df.sparkSession.conf
    before = conf.get(key, None)
    conf.set(key, value)
    try:
        yield
    finally:
        conf.unset(key) if before is None else conf.set(key, before)


@contextmanager
def settings(df: DataFrame, values: Mapping[str, str]) -> Iterator[None]:
    with ExitStack() as stack:
        for key, value in values.items():
            stack.enter_context(setting(df, key, value))
        yield


def text_of(df: DataFrame) -> str:
    with setting(df, _MOST_FIELDS, str(2**31 - 1)), redirect_stdout(io.StringIO()) as text:
        df.explain()
    return text.getvalue()


def settled_text_of(df: DataFrame) -> str:
    """An adaptive plan reaches the plugin only as it runs, so this plans without adaptation."""
    if not has_plugin(df.sparkSession):
        return text_of(df)
    adapts = str(df.sparkSession.conf.get(_ADAPTIVE))
    with settings(df, {"spark.twinudf.wouldAdapt": adapts, _ADAPTIVE: "false"}):
        return text_of(df.select("*"))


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
    for name in re.findall(r"(\w+)\(", " ".join(re.findall(r"BatchEvalPython (.*)", plan))):
        if name in registration.pairs:
            yield registration.names[name], "python", "cpu"


def jvm_uses(plan: str) -> Iterator[tuple[str, str, bool]]:
    """The name and the operator of each use on the jvm route, and whether it is on the GPU."""
    for name, operator in gpu_uses(plan, FUNCTIONS):
        yield name, operator, True
    for operator, details in _operators(plan):
        called = _called(details)
        for name, function in FUNCTIONS.items():
            is_bare = name in called and name not in SPARKS_OWN
            if is_bare or re.search(rf"\b{function.class_name}\[|kernel={name},", details):
                yield name, operator, False


def gpu_uses(plan: str, names: Collection[str]) -> Iterator[tuple[str, str]]:
    """The name and the operator of each of these UDFs that the plugin has taken."""
    for operator, details in _operators(plan):
        called = _called(details)
        yield from ((name, operator) for name in names if f"gpu_{name}" in called)


def udf_uses(plan: str, names: Collection[str]) -> Iterator[tuple[str, str, str]]:
    """The name and the operator of each of these UDFs, and "gpu", "cpu" or "python"."""
    yield from ((name, operator, "gpu") for name, operator in gpu_uses(plan, names))
    for operator, details in re.findall(r"(CompiledUdf|\w+EvalPython) (.*)", plan):
        place = "python" if "Python" in operator else "cpu"
        yield from ((name, operator, place) for name in _called(details) if name in names)


def off_gpu(plan: str) -> Iterator[OffGpu]:
    """A plan's text does not have the plugin's reasons."""
    why = "Set spark.rapids.sql.explain=NOT_ON_GPU to have the plugin log why."
    body = plan.partition("==\n")[2].partition("== Initial Plan ==")[0]
    for operator, details in re.findall(r"^[^A-Za-z=\n]*([A-Z]\w+)(.*)", body, re.MULTILINE):
        if "Python" in operator or "InPandas" in operator:
            yield OffGpu(operator, "python", operator, "Its rows are copied to a worker and back.")
        elif not re.match(_DOES_NO_WORK_ON_THE_CPU, operator):
            yield OffGpu(operator, "operator", operator, why)
        for function in re.findall(r"cpuExpression=\(*(\w+)", details):
            yield OffGpu(function, "bridge", operator, why)


def _operators(plan: str) -> Iterator[tuple[str, str]]:
    for operator, details in re.findall(r"^[^A-Za-z\n]*(\w+)(.*)", plan, re.MULTILINE):
        if "EvalPython" not in operator and "Scan" not in operator:  # a scan only mentions filters
            yield operator, details


def _called(text: str) -> list[str]:
    """A call has a column's #id inside its brackets. A column that is named after one has not."""
    return re.findall(r"([\w<>]+)\((?=[^)]*#)", text)
