"""Makes the names without `twin_` give way to the user's own functions.

Ours are temporary functions, which Spark prefers to a persistent one and will not let
CREATE TEMPORARY FUNCTION replace. Spark has no hook ahead of a statement on a running session, so
PySpark's own calls are wrapped. In the JVM each call also checks for itself: see BareNames.java.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, wraps
from typing import Any

from pyspark.errors import AnalysisException
from pyspark.sql import SparkSession

from twinudf.catalogue import FUNCTIONS
from twinudf.spark import jar
from twinudf.spark.state import is_connect, registration_of

_QUOTED_OR_COMMENT = re.compile(
    r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|--[^\n]*|/\*.*?\*/""", re.DOTALL
)
_CALLED = re.compile(r"(\w+)\s*\(")
_NAMED = re.compile(r"\bfunction\s+(?:if\s+(?:not\s+)?exists\s+|extended\s+)?([\w.]+)")
_CREATES = re.compile(r"\s*create\s+(or\s+replace\s+)?(temp\w*\s+)?function\b")
_CHANGES_SCHEMA = re.compile(r"\s*(use|set\s+catalog)\b")


def free_names(spark: SparkSession) -> list[str]:
    """Those that are unused, or ours."""
    return [n for n in FUNCTIONS if _is_ours(spark, n) or not spark.catalog.functionExists(n)]


def watch(spark: SparkSession) -> None:
    session: Any = spark
    _wrap_sql(session.__class__)
    _wrap_catalog(session.catalog.__class__)
    _wrap_registration(session.udf.__class__)


@cache
def _wrap_sql(session_class: Any) -> None:
    run = session_class.sql

    @wraps(run)
    def sql(spark: SparkSession, sqlQuery: str, *arguments: Any, **named: Any) -> Any:
        code = _QUOTED_OR_COMMENT.sub(" ", str(sqlQuery)).lower().replace("`", "")
        subjects = [name.rpartition(".")[2] for name in _NAMED.findall(code)]
        if _CREATES.match(code):
            _withdraw(spark, subjects[:1], is_being_made=True)
        if not re.match(r"\s*drop\s+temp", code):
            _withdraw(spark, [*subjects, *_CALLED.findall(code)])
        result = run(spark, sqlQuery, *arguments, **named)
        if _CHANGES_SCHEMA.match(code):
            _after_a_change_of_schema(spark)
        return result

    session_class.sql = sql


@cache
def _wrap_catalog(catalog_class: Any) -> None:
    def wrap(change: Any) -> Any:
        @wraps(change)
        def changed(catalog: Any, *arguments: Any, **named: Any) -> None:
            change(catalog, *arguments, **named)
            _after_a_change_of_schema(catalog._sparkSession)

        return changed

    for method in ("setCurrentCatalog", "setCurrentDatabase"):
        setattr(catalog_class, method, wrap(getattr(catalog_class, method)))


@cache
def _wrap_registration(registration_class: Any) -> None:
    """Nothing in the JVM tells the user's Python UDF from one of ours, so this keeps the record."""

    def wrap(register: Any) -> Any:
        @wraps(register)
        def registered(udfs: Any, name: str, *arguments: Any, **named: Any) -> Any:
            result = register(udfs, name, *arguments, **named)
            _forget(udfs.sparkSession, name.lower())
            return result

        return registered

    for method in ("register", "registerJavaFunction", "registerJavaUDAF"):
        setattr(registration_class, method, wrap(getattr(registration_class, method)))


def _after_a_change_of_schema(spark: SparkSession) -> None:
    if registration := registration_of(spark):
        _withdraw(spark, [name for name, meant in registration.names.items() if name == meant])


def _withdraw(spark: SparkSession, names: Iterable[str], *, is_being_made: bool = False) -> None:
    for name in FUNCTIONS.keys() & set(names):
        if not is_connect(spark) and not _is_python_udf_of_ours(spark, name):
            if jar.has_jar(spark):
                in_jvm = jar.new_instance(spark, "io.twinudf.catalyst.BareNames")
                in_jvm.withdraw(spark._jsparkSession, name, is_being_made)
        elif _is_ours(spark, name) and (is_being_made or _is_persistent(spark, name)):
            spark.sql(f"DROP TEMPORARY FUNCTION IF EXISTS {name}")
            _forget(spark, name)


def _forget(spark: SparkSession, name: str) -> None:
    if name in FUNCTIONS and _is_python_udf_of_ours(spark, name):
        registration = registration_of(spark)
        assert registration
        del registration.names[name]
        registration.save(spark)


def _is_python_udf_of_ours(spark: SparkSession, name: str) -> bool:
    registration = registration_of(spark)
    return bool(registration and registration.names.get(name) == name)


def _is_ours(spark: SparkSession, name: str) -> bool:
    if _is_python_udf_of_ours(spark, name):
        return True
    catalog = spark.catalog
    owner = catalog.getFunction(name).className if catalog.functionExists(name) else None
    return (owner or "").startswith("io.twinudf.catalyst.BareNames")


def _is_persistent(spark: SparkSession, name: str) -> bool:
    catalog = spark.catalog
    with suppress(AnalysisException):  # from a catalog that has no functions
        place = catalog.currentCatalog().replace("`", "``")
        return catalog.functionExists(f"`{place}`.{catalog.currentDatabase()}.{name}")
    return False
