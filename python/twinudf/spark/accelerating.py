"""`twinudf.accelerate` and `twinudf.report`."""

from __future__ import annotations

import json
import os
import tempfile
import threading
from weakref import WeakSet

from pyspark import SparkContext
from pyspark.sql import SparkSession

from twinudf.deploy.settings import COMPILE, EXTENSION, STRICT
from twinudf.errors import SetupError
from twinudf.reports import Report
from twinudf.service.channel import Channel
from twinudf.service.ledger import report_of
from twinudf.service.serving import serve
from twinudf.spark import jar
from twinudf.spark.state import is_connect

_served: WeakSet[SparkContext] = WeakSet()
_starting = threading.Lock()


def accelerate(spark: SparkSession) -> SparkSession:
    """From now on the session compiles every Python UDF that it can, whenever that was made.

    Results and errors stay PySpark's. Setting `spark.twinudf.compile` to false turns it off again.
    On a Java or a fork of Spark that cannot run twinudf's jar, it warns and changes nothing.
    """
    if not type(spark).__module__.startswith("pyspark.sql") or not hasattr(spark, "builder"):
        raise TypeError(f"accelerate takes a SparkSession, got {type(spark).__name__}.")
    if obstacle := reach_compiler(spark):
        is_strict = (spark.conf.get(STRICT, None) or "").lower() == "true"
        if not is_strict and (unusable := jar.why_unusable(spark)):
            unusable.warn_once(spark, stacklevel=2)
            return spark
        raise SetupError(f"twinudf cannot compile {obstacle[0]}. {obstacle[1]}")
    if is_connect(spark):
        from twinudf.spark import connect_udfs

        connect_udfs.send_sources(spark)
    spark.conf.set(COMPILE, "true")
    return spark


def report(spark: SparkSession) -> Report:
    """What became of each Python UDF in the session's queries so far.

    Print it, show it in a notebook, or call its `to_json()`.
    """
    if is_connect(spark) and jar.has_extension(spark):
        text = spark.sql("SELECT twinudf_report() AS ledger").collect()[0][0]
    elif not is_connect(spark) and jar.has_jar(spark):
        text = jar.new_instance(spark, "io.twinudf.report.Ledger").report(spark._jsparkSession)
    elif unusable := jar.why_unusable(spark):
        unusable.warn_once(spark, stacklevel=2)
        return Report()
    else:
        raise SetupError("This session compiles no UDF. Call twinudf.accelerate(spark) first.")
    return report_of(json.loads(text))


def reach_compiler(spark: SparkSession) -> tuple[str, str] | None:
    """Gives the session's planner a compiler to ask. If it cannot, it says why and what to do."""
    if not (jar.has_extension(spark) if is_connect(spark) else jar.reach_jar(spark)):
        return _obstacle(spark)
    if is_connect(spark):
        return None
    jar.new_instance(spark, jar.INSTALLER).addPlanner(spark._jsparkSession)
    with _starting:
        if spark.sparkContext not in _served:
            _serve_from_this_process(spark)
            _served.add(spark.sparkContext)
    return None


def _obstacle(spark: SparkSession) -> tuple[str, str]:
    if unusable := jar.why_unusable(spark):
        return f"a UDF {unusable.where}", unusable.fix
    if is_connect(spark):
        fix = f"Start the server with twinudf's jar and spark.sql.extensions={EXTENSION}."
        return "a UDF on this Spark Connect server", fix
    return "a UDF in a session without twinudf's jar", 'Register with route="jvm".'


def _serve_from_this_process(spark: SparkSession) -> None:
    """Only this process has the text of a notebook's cells, so the JVM is to start no other."""
    with tempfile.TemporaryDirectory(prefix="twinudf-") as folder:
        paths, held = [os.path.join(folder, name) for name in ("requests", "answers")], []
        try:
            for path in paths:
                os.mkfifo(path, 0o600)
                held.append(os.open(path, os.O_RDWR))  # so that neither side waits to open it
            jar.new_instance(spark, "io.twinudf.service.Services").attach(*paths)
            requests, answers = open(paths[0], "rb"), open(paths[1], "wb")  # noqa: SIM115
        finally:
            for handle in held:
                os.close(handle)

    def run() -> None:
        with requests, answers:
            serve(Channel(requests, answers))
        _served.clear()  # the JVM has given up on it, and the next call starts another

    threading.Thread(target=run, name="twinudf compiler", daemon=True).start()
