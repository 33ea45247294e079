"""Loads the right jar into a running session, and reaches the classes in it."""

from __future__ import annotations

import shutil
import threading
import warnings
from pathlib import Path
from typing import Any

from py4j.protocol import Py4JError, Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from twinudf.artifacts import jar_path
from twinudf.deploy import java
from twinudf.deploy.plugin import PLUGIN_CLASS
from twinudf.deploy.settings import BARE_NAMES, EXTENSION
from twinudf.errors import SetupError
from twinudf.spark.state import FIRST_USE, is_connect, registration_of

_OUR_JAR = "io/twinudf/Twin.class"
_OUR_RAPIDS_JAR = "io/twinudf/gpu/Native.class"
_PLUGIN_JAR = "com/nvidia/spark/RapidsUDF.class"
INSTALLER = "io.twinudf.catalyst.Installer"
_COMPATIBILITY = "io.twinudf.catalyst.Compatibility"
_MISMATCH = "spark.twinudf.mismatch"  # the extension sets it, and then adds nothing
_JAR_LOADED = "spark.twinudf.jarLoaded"
_HAS_WARNED = "spark.twinudf.hasWarned"

_copying = threading.Lock()
_folders_of_copies: set[str] = set()


class UnusableJarError(SetupError):
    """The session's Java or its Spark cannot run the jar."""

    def __init__(self, where: str, fix: str) -> None:
        super().__init__(f"twinudf's jar cannot run {where}. {fix}")
        self.where, self.fix = where, fix

    def warn_once(self, spark: SparkSession, stacklevel: int) -> None:
        if not spark.conf.get(_HAS_WARNED, None):
            spark.conf.set(_HAS_WARNED, "true")
            warnings.warn(
                f"twinudf's jar cannot run {self.where}, so UDFs and twinudf's functions run in "
                f"Python. {self.fix}",
                stacklevel=stacklevel + 1,
            )


def has_plugin(spark: SparkSession) -> bool:
    return PLUGIN_CLASS in (spark.conf.get("spark.plugins", None) or "")


def plugin_is_on(spark: SparkSession) -> bool:
    switch = spark.conf.get("spark.rapids.sql.enabled", None) or "true"
    return has_plugin(spark) and switch.lower() != "false"


def load_jar(spark: SparkSession) -> None:
    """Adds the jar unless Spark started with one, and checks the choice against the plugin.

    It raises UnusableJarError if the jar's classes do not run in this session.
    """
    if unusable := why_unusable(spark):
        raise unusable
    if is_connect(spark):
        if not has_extension(spark):
            spark.addArtifacts(_jar_for(spark))
        return
    loader = _class_loader(spark)
    found = loader.getParent().getResource(_OUR_JAR)
    # A thread keeps the loader of a context that has stopped, and the new executors lack its jar.
    if not found or any(folder in found.toString() for folder in [*_folders_of_copies]):
        # ADD JAR misreads a path with a space in it, so it gets a copy in Spark's own folder.
        source = Path(_jar_for(spark))
        copy = Path(spark.sparkContext._temp_dir, source.name)
        with _copying:
            if not copy.exists():
                shutil.copyfile(source, copy)
                _folders_of_copies.add(copy.parent.name)
        spark.sql(f'ADD JAR "{copy.as_uri()}"')
        if unusable := why_unusable(spark):
            raise unusable

    if loader.getResource(_OUR_RAPIDS_JAR) and not loader.getResource(_PLUGIN_JAR):
        raise SetupError(
            "This session has twinudf's RAPIDS jar but not the RAPIDS plugin, which that jar "
            "needs. Start Spark with the plugin, or with twinudf.jar_path() in its place."
        )
    if has_plugin(spark) and not has_gpu_twins(spark):
        warnings.warn(
            "This session has the RAPIDS plugin but twinudf's CPU jar, so twinudf's functions run "
            "on the CPU. Start Spark with only twinudf.jar_path(rapids=True) in --jars.",
            stacklevel=3,
        )


def reach_jar(spark: SparkSession) -> bool:
    """Whether the session takes the jvm route. One that has no route yet gets the jar if it can
    run it, and no function, so that its own SQL means what it did."""
    with FIRST_USE:
        if registration := registration_of(spark):
            return registration.route == "jvm"
        if not spark.conf.get(_JAR_LOADED, None):
            try:
                load_jar(spark)
            except (PySparkException, Py4JError, UnusableJarError):
                return False
            spark.conf.set(_JAR_LOADED, "true")
    return True


def why_unusable(spark: SparkSession) -> UnusableJarError | None:
    """By the session's Java and, once it has the jar, by a class of that which probes Spark."""
    if is_connect(spark):
        mismatch = spark.conf.get(_MISMATCH, None)
    elif (version := _java_version(spark)) < java.OLDEST:
        return UnusableJarError(f"on Java {version}", java.UPGRADE)
    elif not _class_loader(spark).getResource(_OUR_JAR):
        return None
    else:
        try:
            mismatch = new_instance(spark, _COMPATIBILITY).mismatch()
        except Py4JJavaError as error:
            fix = "Start Spark with no other jar of twinudf's than twinudf.jar_path()."
            return UnusableJarError(f"in this session ({error.java_exception.toString()})", fix)
    if not mismatch:
        return None
    return UnusableJarError(
        f"on this Spark, which differs from Apache Spark 3.5 to 4.3 ({mismatch})",
        "Please report this, with the name of the platform.",
    )


def _java_version(spark: SparkSession) -> int:
    jvm: Any = spark._jvm
    version = jvm.java.lang.System.getProperty("java.specification.version")
    return int(version.removeprefix("1."))


def install(spark: SparkSession, *, again: bool, bare: bool) -> None:
    """Has the loaded jar register the functions and the optimizer rule."""
    if again or not (is_connect(spark) and has_extension(spark)):
        _run_installer(spark, "install")
        if bare:
            _run_installer(spark, "addBareNames")
    elif bare:  # such a server may refuse java_method, and its extension acts after any query
        spark.conf.set(BARE_NAMES, "true")
        spark.sql("SELECT 1")


def uninstall_extension(spark: SparkSession) -> None:
    """Takes the functions that our extension put in the session out of the way of Python UDFs."""
    if has_extension(spark):
        _run_installer(spark, "uninstall")


def _run_installer(spark: SparkSession, action: str) -> None:
    if is_connect(spark):  # Spark evaluates a projection of VALUES on the driver
        call = f"java_method('{INSTALLER}', 'inActiveSession', '{action}')"
        spark.sql(f"SELECT {call} FROM VALUES (1)").collect()
    else:
        getattr(new_instance(spark, INSTALLER), action)(spark._jsparkSession)


def new_instance(spark: SparkSession, class_name: str) -> Any:
    """Goes through the session's loader, since py4j's differs from thread to thread."""
    return _class_loader(spark).loadClass(class_name).newInstance()


def has_jar(spark: SparkSession) -> bool:
    """Whether it has one that runs."""
    return _class_loader(spark).getResource(_OUR_JAR) is not None and not why_unusable(spark)


def has_gpu_twins(spark: SparkSession) -> bool:
    """Whether the RAPIDS jar is loaded, and is not hidden behind the CPU jar."""
    loader = _class_loader(spark)
    first = str(loader.getResource(_OUR_JAR).toString()).removesuffix(_OUR_JAR)
    rapids = loader.getResource(_OUR_RAPIDS_JAR)
    return bool(rapids and rapids.toString().startswith(first))


def has_extension(spark: SparkSession) -> bool:
    """Whether it has ours, and that has installed itself."""
    is_named = EXTENSION in (spark.conf.get("spark.sql.extensions", None) or "")
    return is_named and not spark.conf.get(_MISMATCH, None)


def _jar_for(spark: SparkSession) -> str:
    try:
        return jar_path(rapids=has_plugin(spark))
    except SetupError:  # a build without CUDA; load_jar warns
        return jar_path()


def _class_loader(spark: SparkSession) -> Any:
    return spark._jsparkSession.sharedState().jarClassLoader()
