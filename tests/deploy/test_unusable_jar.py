"""Jobs where twinudf's jar cannot run: on a fork of Spark, and on Java 8."""

import os
import re
import shutil
import subprocess
import sys
import warnings
import zipfile

import pytest
from pyspark.sql import functions as F

import twinudf
from support.inputs import ROOT
from support.isolated import isolated
from twinudf.deploy.machine import find_spark
from twinudf.deploy.settings import EXTENSION
from twinudf.spark import jar
from twinudf.spark.jar import reach_jar

needs_javac = pytest.mark.skipif(not shutil.which("javac"), reason="the fork needs a JDK")
needs_java_8 = pytest.mark.skipif(
    "JAVA8_HOME" not in os.environ or find_spark().version >= "4",
    reason="it needs Spark 3.5, and a Java 8 in JAVA8_HOME",
)
UNPROBED = {
    *("createFunction", "getTypeName", "toArray"),  # Hive's and Scala's
    *("acquireIfNecessary", "releaseIfNecessary", "getShimClassLoader"),  # the plugin's
    *("cannotBeReplacedReasons", "childExprs", "tagForGpu", "wrapExpr", "wrapped"),
    "failOnError",  # a fault in a replacement leaves Spark its own function
    "resolutionPathEntriesForAnalysis",  # only under a setting that came with it
}
QUICK = {"spark.sql.catalogImplementation": "in-memory", "spark.ui.enabled": False}

# Each hides a class of Spark's. Our jar links to the first, and reflects on the others.
QUEUE = "package org.apache.spark.sql.execution.python; public class HybridRowQueue$ {}"
AGGREGATE = """
package org.apache.spark.sql.catalyst.plans.logical;
import scala.collection.Seq;
public class Aggregate {
  public Aggregate(Seq keys, Seq results, LogicalPlan child, scala.Option hint, int theVendors) {}
  public Seq groupingExpressions() { return null; }
}
"""
COALESCE = """
package org.apache.spark.sql.catalyst.expressions;
public class Coalesce { public Coalesce(java.util.List<Object> children) {} }
"""
UDF = """
package org.apache.spark.sql.catalyst.expressions;
public abstract class ScalaUDF extends Expression {
  public ScalaUDF(Object function, boolean isTheVendors) {}
}
"""
PROBE = """
public class Probe {
  public static void main(String[] arguments) {
    System.out.print(new io.twinudf.catalyst.Compatibility().mismatch());
  }
}
"""
JOB = """
from pyspark.sql import SparkSession, functions as F
spark = SparkSession.builder.getOrCreate().newSession()
print("answer", spark.range(3, 4, 1, 1).select(F.udf(lambda n: -n, "long")("id")).first()[0])
"""


def compile_into(folder, **sources):
    for name, source in sources.items():
        (folder / f"{name}.java").write_text(source)
    path = f"{twinudf.jar_path()}:{find_spark().home}/jars/*"
    options = "-J-XX:TieredStopAtLevel=1", "-proc:none", "-nowarn", "-cp", path, "-d", folder
    subprocess.run(["javac", *options, *folder.glob("*.java")], check=True)
    return f"{folder}:{path}"


@needs_javac
@pytest.mark.parametrize(
    ("hidden", "mismatch"),
    [
        (
            {"HybridRowQueue$": QUEUE},
            "it lacks the MODULE$ of org.apache.spark.sql.execution.python.HybridRowQueue$",
        ),
        (
            {"Aggregate": AGGREGATE},
            "org.apache.spark.sql.catalyst.plans.logical.Aggregate"
            " has no constructor(Seq, Seq, LogicalPlan, Option?)",
        ),
        (
            {"Coalesce": COALESCE},
            "org.apache.spark.sql.catalyst.expressions.Coalesce has no constructor(Seq)",
        ),
    ],
    ids=[
        "a member that the jar links to",
        "one more argument than any version has",
        "another type",
    ],
)
def test_what_the_probe_finds(tmp_path, hidden, mismatch):
    """The sessions of all other tests show that it finds nothing in Apache's Spark."""
    path = compile_into(tmp_path, Probe=PROBE, **hidden)
    said = subprocess.check_output(["java", "-cp", path, "Probe"], text=True)
    assert said == mismatch


def test_the_probe_knows_each_member_that_is_called_by_name():
    sources = {file.stem: file.read_text() for file in (ROOT / "udfs").rglob("*.java")}
    calls = r'Reflection\.call\w*\(\s*(?:[^,()]|\([^()]*\))+,\s*"([\w$]+)"'
    constructions = r"Reflection\.construct\w*\(\s*(\w+)\.class"
    everything, probed = "".join(sources.values()), sources["ReflectedMembers"]
    methods, classes = set(re.findall(calls, everything)), re.findall(constructions, everything)
    assert {"injectFunction", "evaluate", "ScalaUDF"} < {*methods, *classes}
    assert {name for name in methods if f" {name}(" not in probed} == UNPROBED
    assert [name for name in classes if f".{name} new(" not in probed] == []


def check_runs_in_python(start, where):
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        spark = twinudf.accelerate(start())
        assert not reach_jar(spark)
        twinudf.register(spark)
        negated, words = F.udf(lambda n: -n, "long")("id"), F.expr("word_count('a b')")
        assert spark.range(3, 4, 1, 1).select(negated, words).collect() == [(-3, 2)]
        assert not twinudf.report(spark)
        (placement,) = twinudf.explain(spark.sql("SELECT word_count(string(id)) FROM range(1)"))
    assert re.search(f"cannot run on {where}", placement.reason)
    assert "administrator" not in placement.fix
    (message,) = [str(one.message) for one in said if "twinudf" in str(one.message)]
    assert re.search(f"cannot run on {where}", message)
    with pytest.raises(twinudf.SetupError, match=f"cannot run on {where}"):
        twinudf.register(spark, route="jvm")
    with pytest.raises(twinudf.NotCompiledError, match=f"a UDF on {where}"):
        twinudf.udf(lambda n: n, "long", strict=True)("id")
    spark.conf.set("spark.twinudf.strict", True)
    with pytest.raises(twinudf.SetupError, match=f"a UDF on {where}"):
        twinudf.accelerate(spark)


@needs_javac
@isolated
def test_a_fork_with_other_constructors(tmp_path):
    compile_into(tmp_path, ScalaUDF=UDF)
    conf = QUICK | {"spark.driver.extraClassPath": str(tmp_path)}
    where = r"this Spark, .*ScalaUDF has no constructor\(Object, DataType, "
    check_runs_in_python(lambda: twinudf.session(conf=conf, device="cpu"), where)


def test_an_old_java(spark, monkeypatch):
    monkeypatch.setattr(jar, "_java_version", lambda spark: 8)
    session = spark.newSession()
    with pytest.warns(UserWarning, match="on Java 8, so UDFs and twinudf's functions run in"):
        twinudf.accelerate(session)
    assert not reach_jar(session)


@pytest.mark.rapids_udf_example_native
@pytest.mark.parametrize("rapids", [False, True])
def test_the_extension_is_compiled_for_java_8(rapids):
    with zipfile.ZipFile(twinudf.jar_path(rapids=rapids)) as classes:
        assert classes.read(f"{EXTENSION.replace('.', '/')}.class")[6:8] == bytes([0, 52])


@needs_java_8
@pytest.mark.own_jvm
def test_the_extension_on_java_8_under_plain_spark_submit(tmp_path):
    (tmp_path / "job.py").write_text(JOB)
    command = [find_spark().home / "bin/spark-submit", "--master", "local[1]"]
    command += ["--jars", twinudf.jar_path(), "--conf", f"spark.sql.extensions={EXTENSION}"]
    command += ["--conf", "spark.ui.enabled=false", "job.py"]
    env = os.environ | {"JAVA_HOME": os.environ["JAVA8_HOME"], "PYSPARK_PYTHON": sys.executable}
    env["SPARK_CONF_DIR"] = str(tmp_path)  # the tests' own settings hide warnings
    run = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert (run.returncode, "answer -3" in run.stdout) == (0, True), run.stdout + run.stderr
    assert (run.stdout + run.stderr).count("twinudf leaves UDFs in Python on Java 8.") == 1


@needs_java_8
@isolated
def test_java_8(tmp_path):
    os.environ["JAVA_HOME"] = os.environ["JAVA8_HOME"]
    check_runs_in_python(lambda: twinudf.session(conf=QUICK, device="cpu"), "Java 8")
