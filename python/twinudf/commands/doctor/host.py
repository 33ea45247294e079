"""Checks the parts of an installation that need no GPU against each other. It starts no Spark."""

from __future__ import annotations

import os
import platform
import re
import subprocess
import sys
from importlib import metadata
from pathlib import Path
from types import FunctionType
from typing import NamedTuple

from twinudf import artifacts, compiler
from twinudf.commands.doctor.finding import FAULT, NOTE, OK, Verdict
from twinudf.deploy import java
from twinudf.deploy.machine import find_gpu, find_spark
from twinudf.deploy.settings import COLUMNAR_INPUT
from twinudf.errors import SetupError
from twinudf.native import library

_ASK_A_WORKER = """
import sys
from importlib.util import find_spec
print(*sys.version_info[:2], sep=".")
print(*(name for name in ("twinudf", "pyarrow", "pandas") if not find_spec(name)), sep=" and ")
"""


class Workers(NamedTuple):
    python: str
    version: str
    """Empty if it does not run."""
    lacks: str
    """The packages that the Python routes need and it has not, in words."""


def check_glibc() -> Verdict:
    if platform.system() != "Linux":
        return OK, f"not needed on {platform.system()}."
    content = Path(artifacts.library_path()).read_bytes()
    needed = max(map(int, re.findall(rb"\0GLIBC_2\.(\d+)", content)), default=0)
    name, version = platform.libc_ver()
    if not needed:
        return OK, "not needed by this build."
    if name != "glibc" or int(version.split(".")[1]) < needed:
        return FAULT, (
            f"The native library needs glibc 2.{needed}, and this system has "
            f"{version if name == 'glibc' else 'none'}. Install twinudf's released wheel, which "
            "needs 2.28, or build twinudf on this system."
        )
    return OK, f"{version}. The native library needs 2.{needed}, on executors too."


def check_java() -> Verdict:
    try:
        spark = find_spark()
    except SetupError:  # the next check says so
        spark = None
    path, version = java.find_java(spark)
    fix = "Install Java 17, and name its folder in JAVA_HOME."
    if version is None:
        return FAULT, f"{path} does not run. {fix}"
    if version < java.OLDEST:
        return FAULT, f"{path} is Java {version}, on which UDFs stay Python. {fix}"
    if spark:
        oldest = java.OLDEST if spark.version < "4" else 17
        newest = 17 if spark.version < "4" else 21 if spark.version < "4.2" else 25
        if not oldest <= version <= newest:
            return FAULT, (
                f"{path} is Java {version}. Use Java {oldest} to {newest} with Spark "
                f"{spark.version}."
            )
    return OK, f"Java {version}, {path}"


def check_spark() -> Verdict:
    spark = find_spark()
    if not "3.5" <= spark.version < "4.4":
        return FAULT, f"twinudf supports Spark 3.5 to 4.3, got {spark.version}. Install 4.2.0."
    python = _output(sys.executable, "-c", "import pyspark; print(pyspark.__version__)")
    if not python or not python.startswith(spark.version):
        got = f"PySpark {python.split()[0]}" if python else "no PySpark"
        return FAULT, (
            f"SPARK_HOME holds Spark {spark.version}, and this Python has {got}. "
            f"Run `pip install pyspark=={spark.version}`, or unset SPARK_HOME."
        )
    text = f"Spark {spark.version}, Scala {spark.scala}, {spark.home}"
    for installed in list(metadata.distributions(name="pyspark"))[:1]:
        if not installed.version.startswith(spark.version):
            return NOTE, (
                f"{text}. pip has installed PySpark {installed.version}, which does not fit it. "
                "Start jobs with `twinudf submit` and not with `python`, or unset SPARK_HOME."
            )
    if spark.version == "4.2.0":
        return NOTE, (
            f"{text}. It hangs when an Arrow UDF reads Parquet (SPARK-58241) unless "
            f"{COLUMNAR_INPUT}=false. twinudf sets that in its own sessions and for its own UDFs."
        )
    return OK, text


def check_workers() -> Verdict:
    python, theirs, lacks = find_workers()
    ours = f"{sys.version_info[0]}.{sys.version_info[1]}"
    if theirs != ours:
        problem = f"is Python {theirs}, not {ours}" if theirs else "does not run"
        return FAULT, f"{python} {problem}. Set PYSPARK_PYTHON={sys.executable}."
    if lacks:
        return NOTE, (
            f"Python {ours}, {python}. It lacks {lacks}, which compiled UDFs do not need there. "
            "For the Python routes, install twinudf in it with the `pandas` extra."
        )
    return OK, f"Python {ours}, {python}"


def find_workers() -> Workers:
    python = os.environ.get("PYSPARK_PYTHON") or sys.executable
    version, lacks, *_ = [*(_output(python, "-c", _ASK_A_WORKER) or "").split("\n"), ""]
    return Workers(python, version, lacks)


def check_jars() -> Verdict:
    folder = Path(artifacts.jar_path()).parent
    try:
        artifacts.jar_path(rapids=True)
    except SetupError as error:
        return FAULT if find_gpu() else NOTE, str(error)
    return OK, f"the CPU jar and the RAPIDS jar, in {folder}"


def check_library() -> Verdict:
    cuda = library.cuda_version()
    return OK, f"built with CUDA {cuda // 1000}.{cuda % 1000 // 10}" if cuda else "CPU only"


def check_compiler() -> Verdict:
    sample_program()
    return OK, "It compiled a function to Java."


def sample_program() -> compiler.Program:
    as_a_users = FunctionType(_successor.__code__, {"__name__": "__main__"})
    return compiler.compile_function(as_a_users, ["long"], "long")


def _successor(number: int) -> int:
    return number + 1


def _output(*command: str | Path) -> str | None:
    try:
        run = subprocess.run(command, capture_output=True, text=True, timeout=60, check=True)
    except (OSError, subprocess.SubprocessError):
        return None
    return run.stdout + run.stderr
