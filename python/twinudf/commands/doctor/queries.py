"""One query by each route. `twinudf doctor` runs this in a process of its own, which may hang."""

from __future__ import annotations

import json
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING

import twinudf
from twinudf import compute, extras
from twinudf.commands.doctor import host
from twinudf.commands.doctor.finding import FAULT, NOTE, OK, Finding
from twinudf.compute import gpus
from twinudf.deploy import plugin

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

MARK = "finding: "

_URL, _TEXT = "caf%C3%A9+", "café "
_FIXES = {
    "session": "Mend the faults above. `twinudf shell` shows Spark's whole error.",
    "jvm": 'Where jars are refused, use twinudf.register(spark, route="arrow").',
    "arrow": "Install the same twinudf, pandas and PyArrow in the Python of every executor.",
    "compiled": "Mend the faults above.",
    "arrays": "Mend the faults above, or install twinudf again.",
}
_FIXES["pandas"] = _FIXES["arrow"]


def _attempt(topic: str, query: Callable[[], str]) -> Finding:
    try:
        return Finding(OK, topic, query())
    except Exception as error:  # whatever it is, it is the finding
        lines = [line for line in str(error).splitlines() if line[:1].strip()] or [repr(error)]
        cause = lines[-1 if "Traceback" in str(error) else 0][:400]
        if details := re.search(r'details = "(.*)"', str(error)):  # gRPC's
            return Finding(FAULT, topic, f"{details[1]}. Check the server's address and token.")
        own_fix = isinstance(error, twinudf.SetupError)
        return Finding(FAULT, topic, cause if own_fix else f"{cause} {_FIXES[topic.split()[0]]}")


def _lack(topic: str, extra: str) -> Finding | None:
    """An extra that is left out is no fault."""
    try:
        extras.require("This part", extra)
    except twinudf.SetupError as error:
        return Finding(NOTE, topic, str(error))
    return None


def _check(found: object, expected: object) -> None:
    if found != expected:
        raise AssertionError(f"url_decode gave {found!r}, not {expected!r}.")


def _on_arrays(device: str) -> str:
    _check(compute.url_decode([_URL], device=device), [_TEXT])
    return "twinudf.compute gave the right answer."


def _in_spark(spark: SparkSession, route: str, device: str | None) -> str:
    twinudf.register(spark, route=route, device=device)
    urls = spark.range(1).selectExpr(f"concat('{_URL}', id) AS url")
    result = urls.select(twinudf.functions.url_decode("url"))  # SQL may not take the pandas route
    _check(result.collect()[0][0], f"{_TEXT}0")
    return str(twinudf.explain(result, show=False)[0])


def _compiled_udf(spark: SparkSession) -> str:
    doubled = twinudf.udf(lambda number: 2 * number, "long", strict=True)
    if (found := spark.range(21, 22).select(doubled("id")).collect()[0][0]) != 42:
        raise AssertionError(f"2 * 21 gave {found!r}.")
    udf = twinudf.report(spark)[-1]
    return f"It ran on the {udf.place.upper()}. {udf.note}".strip()


def findings(remote: str | None, with_spark: bool) -> Iterator[Finding]:
    devices = ["cpu", "gpu"] if find_spec("cupy") and gpus.usable() else ["cpu"]
    if lack := _lack("arrays", "arrow"):
        yield lack
    else:
        for device in devices:
            yield _attempt(f"arrays on {device}", partial(_on_arrays, device))
    if not with_spark:
        return
    from pyspark.sql import SparkSession

    from twinudf.spark import jar
    from twinudf.spark.state import has_task_gpus

    def start() -> str:
        if remote:
            spark = SparkSession.builder.remote(remote).getOrCreate()
            spark.client.set_retry_policies([])  # or a wrong address would be tried for minutes
            return f"Spark {spark.version}"
        quiet = {"spark.ui.enabled": False, "spark.sql.catalogImplementation": "in-memory"}
        quiet["spark.sql.warehouse.dir"] = tempfile.gettempdir()  # and not the user's folder
        with plugin.without_fetching():
            return f"Spark {twinudf.session(conf=quiet).version}"

    yield (session := _attempt("session", start))
    if session.status == FAULT:
        return
    spark = SparkSession.active()
    if remote:
        devices = ["cpu", "gpu"] if has_task_gpus(spark) else ["cpu"]
    yield _attempt("jvm route", partial(_in_spark, spark, "jvm", None))
    if not remote or jar.has_extension(spark):
        yield _attempt("compiled UDF", partial(_compiled_udf, spark))
    if lack := _lack("Python routes", "pandas"):
        yield lack
        return
    if not remote and (lacks := host.find_workers().lacks):
        yield Finding(NOTE, "Python routes", f"They were not run, since workers lack {lacks}.")
        return
    from twinudf.spark.python_routes import best_route

    if best_route(spark) != "arrow":
        yield Finding(NOTE, "arrow route", "It needs Spark 4.1 or newer.")
    for route in dict.fromkeys([best_route(spark), "pandas"]):
        for device in devices:
            yield _attempt(f"{route} route", partial(_in_spark, spark, route, device))


if __name__ == "__main__":
    for finding in findings(*json.loads(sys.argv[1])):
        print(MARK + json.dumps(finding), flush=True)
