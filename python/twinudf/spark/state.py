"""How a session is registered. It is kept in the session's settings, so that it follows the
session's copies and not its Python wrappers."""

from __future__ import annotations

import json
import re
import threading
from dataclasses import asdict, dataclass, field
from typing import Any

from pyspark.sql import SparkSession

_KEY = "spark.twinudf.registration"

FIRST_USE = threading.RLock()
"""Held while a session that nobody has registered gets the jar or the functions."""

PAIR = "pair_"
"""How the name of a pair with a GPU body starts in a plan."""


@dataclass(frozen=True)
class Registration:
    route: str
    device: str
    """For Python workers. On the jvm route the plugin decides."""
    fallback: str = ""
    """Why the jar was not used, if it was tried."""
    lenient_escapes: bool = True
    """Whether this JVM's URLDecoder takes a sign in an escape."""
    names: dict[str, str] = field(default_factory=dict)
    """The SQL names of our Python UDFs, and the function that each stands for."""
    pairs: dict[str, int] = field(default_factory=dict)
    """The SQL names of pairs, and the id of each in this process."""

    def save(self, spark: SparkSession) -> None:
        spark.conf.set(_KEY, json.dumps(asdict(self)))


def registration_of(spark: SparkSession) -> Registration | None:
    saved = spark.conf.get(_KEY, None)
    return Registration(**json.loads(saved)) if saved else None


def activate(spark: SparkSession) -> None:
    """Makes it the active session, as `createDataFrame` does. PySpark has no public call for it."""
    session: Any = spark
    if is_connect(spark):
        type(session)._active_session.session = session
    else:
        SparkSession._activeSession = spark
        session._jvm.SparkSession.setActiveSession(session._jsparkSession)


def is_connect(spark: SparkSession) -> bool:
    return ".connect." in type(spark).__module__


def version_of(spark: SparkSession) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", spark.version)[:2]))


def is_local(spark: SparkSession) -> bool:
    """Whether tasks run in the driver's JVM."""
    return re.fullmatch(r"local(\[.*\])?", spark.conf.get("spark.master", None) or "") is not None


def has_task_gpus(spark: SparkSession) -> bool:
    return float(spark.conf.get("spark.task.resource.gpu.amount", None) or 0) > 0
