"""Makes Spark start sooner, since the tests start it in a hundred JVMs and Python workers.

Nothing here changes which of twinudf's code runs. What it builds is kept for the next run.
"""

import os
import py_compile
import shutil
import subprocess
import sys
import tempfile
import zipfile
from importlib.util import MAGIC_NUMBER
from pathlib import Path

from support.builds import built
from support.inputs import ROOT

CONF = ROOT / "tests/conf"

# It loads the classes that most tests need.
_TYPICAL_JOB = """
from pyspark.sql import SparkSession, functions as F
spark = SparkSession.builder.master("local[2]").enableHiveSupport().getOrCreate()
spark.sql("SELECT id, id % 7 AS k, split(id || ' a', ' ') AS w FROM range(99)").write.parquet("t")
table = spark.read.parquet("t")
table.join(table.groupBy("k").agg(F.sum("id")), "k").orderBy("id").collect()
table.select(F.explode("w"), F.udf(abs, "long", useArrow=False)("id")).collect()
spark.catalog.functionExists("f")
"""


def compile_pysparks_zip(spark):
    """Workers import PySpark from a zip of sources, and Python caches no bytecode for a zip. This
    adds it, unless the Spark is outside the checkout, and so not ours to change."""
    path = spark.home / "python/lib/pyspark.zip"
    if ROOT not in path.resolve().parents:
        return
    with zipfile.ZipFile(path) as archive:
        if "pyspark/__init__.pyc" in archive.namelist():
            return

    def build(copy):
        shutil.copyfile(path, copy)
        with zipfile.ZipFile(copy, "a") as archive, tempfile.TemporaryDirectory() as folder:
            for name in archive.namelist():
                if name.endswith(".py") and "/tests/" not in name:
                    mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
                    source = archive.extract(name, folder)
                    py_compile.compile(
                        source, f"{source}c", f"{path}/{name}", invalidation_mode=mode
                    )
                    archive.write(f"{source}c", f"{name}c")

    compiled = built("pyspark", [path, spark.version, MAGIC_NUMBER], build)
    shutil.copyfile(compiled, draft := path.with_suffix(f".{os.getpid()}"))
    draft.replace(path)


def _without_yarns_defaults():
    """A jar that hides them. No test runs on YARN, and they are half of the settings of Hadoop's,
    which Spark compresses one by one for each job that reads or writes a file."""

    def build(folder):
        folder.mkdir()
        with zipfile.ZipFile(folder / "yarn.jar", "w") as jar:
            jar.writestr("yarn-default.xml", "<configuration/>")

    return built("yarn", [], build) / "yarn.jar"


def conf_with_shared_classes(spark):
    """A copy of tests/conf with which each JVM maps Spark's classes from an archive, already parsed
    and verified (HotSpot's class data sharing). A JVM that the archive does not fit ignores it."""
    java = Path(os.environ["JAVA_HOME"], "bin/java") if os.environ.get("JAVA_HOME") else "java"
    # The JVM searches them in order for each class, and most classes are in the largest.
    by_size = sorted(spark.home.glob("jars/*.jar"), key=lambda jar: -jar.stat().st_size)
    jars = os.pathsep.join(map(str, [_without_yarns_defaults(), *by_size]))
    stamps = [file.stat().st_mtime for file in (Path(shutil.which(java)), spark.home / "jars")]

    def build_archive(archive):
        with tempfile.TemporaryDirectory() as folder:
            options = {"cwd": folder, "check": True, "capture_output": True}
            listing = {"SPARK_SUBMIT_OPTS": "-XX:DumpLoadedClassList=classes"}
            subprocess.run(
                [sys.executable, "-c", _TYPICAL_JOB], env=os.environ | listing, **options
            )
            dump = ["-Xshare:dump", "-XX:+UseSerialGC", "-XX:SharedClassListFile=classes"]
            dump += ["-XX:+UnlockExperimentalVMOptions", "-XX:SymbolTableSize=524288"]
            subprocess.run(
                [java, *dump, f"-XX:SharedArchiveFile={archive}", "-cp", jars], **options
            )

    archive = built("classes", [jars, stamps, _TYPICAL_JOB], build_archive)
    settings = (CONF / "spark-defaults.conf").read_text()
    for role in ("driver", "executor"):
        key = f"spark.{role}.defaultJavaOptions"
        settings = settings.replace(key, f'{key} "-XX:SharedArchiveFile={archive}" -Xlog:cds*=off')
        settings += f"spark.{role}.extraClassPath {jars}\n"  # the archive's jars must come first

    def build_conf(folder):
        shutil.copytree(CONF, folder)
        (folder / "spark-defaults.conf").write_text(settings)

    return built("conf", [settings, (CONF / "log4j2.properties").read_text()], build_conf)
