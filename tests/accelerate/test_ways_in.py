"""Jobs that do not import twinudf, each in a JVM of its own."""

import json
import os
import subprocess
import sys
import zipfile

import pytest
from pyspark.errors import AnalysisException, PythonException
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

import twinudf
from support.isolated import isolated
from twinudf.deploy.machine import find_spark
from twinudf.deploy.settings import EXTENSION

pytestmark = [pytest.mark.slow, pytest.mark.own_jvm]

JOB = """\
from xml.sax import saxutils
from pyspark.sql import SparkSession, functions as F
import rules

spark = SparkSession.builder.getOrCreate()
spark.udf.register("tripled", rules.tripled, "long")
halved = F.udf(rules.halved, "long")
print("sums", *spark.range(200_000).select(F.sum(halved("id")), F.expr("sum(tripled(id))")).first())

@F.udf
def escaped(n):
    return saxutils.escape(f"<{n}")

print(spark.newSession().range(200_000).select(F.max(escaped("id"))).first()[0])
"""
RULES = "print('imported')\nK = 3\ndef tripled(n):\n    return n * K\nhalved = lambda n: n // 2"
OPTIONS = [
    *("--master", "local[2]", "--conf", "spark.twinudf.cacheDir=."),
    *("--conf", "spark.sql.catalogImplementation=in-memory"),
]
ANSWERS = "sums 9999900000 59999700000\n&lt;99999\n"


@pytest.fixture
def job(tmp_path):
    (tmp_path / "job.py").write_text(JOB)
    with zipfile.ZipFile(tmp_path / "rules.zip", "w") as archive:
        archive.writestr("rules.py", RULES)

    def run(*command):
        return subprocess.run(
            [*map(str, command), *OPTIONS, "--py-files", "rules.zip", "job.py"],
            cwd=tmp_path,
            env=os.environ | {"PYTHONWARNINGS": "ignore"},
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )

    return run


def twinudf_command(*words):
    return sys.executable, "-m", "twinudf", *words, "--device", "cpu"


def with_settings_alone(*settings):
    settings = (f"spark.sql.extensions={EXTENSION}", *settings)
    options = [word for setting in settings for word in ("--conf", setting)]
    return find_spark().home / "bin/spark-submit", "--jars", twinudf.jar_path(), *options


def saved_report(tmp_path):
    return {udf["name"]: udf for udf in json.loads((tmp_path / "udfs.json").read_text())["udfs"]}


@pytest.mark.smoke
def test_submit(job, tmp_path):
    result = job(*twinudf_command("submit", "--verify", "--report", "udfs.json"))
    assert (result.returncode, result.stdout) == (0, f"imported\n{ANSWERS}"), result.stderr
    assert "2 compiled for the CPU, 1 left in Python" in result.stderr
    assert "job.py:12: cannot compile xml.sax.saxutils.escape" in result.stderr
    found = saved_report(tmp_path)
    assert {udf["rows"] for udf in found.values()} == {200_000}
    assert found["tripled"]["site"] == "rules.zip/rules.py:3"
    assert "verified" in found["tripled"]["note"]


def test_strict_fails_the_job(job):
    result = job(*twinudf_command("submit", "--strict"))
    assert (result.returncode, "&lt;" in result.stdout) == (1, False)
    assert "escaped stays Python" in result.stdout + result.stderr


def test_settings_alone_and_a_second_run(job, tmp_path):
    files = []
    for _ in range(2):
        result = job(*with_settings_alone("spark.twinudf.reportFile=udfs.json"))
        assert result.stdout == f"imported\n{ANSWERS}", result.stderr
        places = {name: udf["place"] for name, udf in saved_report(tmp_path).items()}
        assert places == {"<lambda>": "cpu", "tripled": "cpu", "escaped": "python"}
        files.append({file.stat().st_ino for file in tmp_path.glob("udfs-*/*")})
    assert (len(files[0]), files[0]) == (3, files[1])


def test_a_python_without_twinudf_fails_no_job(job, tmp_path):
    python = tmp_path / "bare"
    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" -I -S "$@"\n')
    python.chmod(0o755)
    result = job(*with_settings_alone(f"spark.twinudf.python={python}", "spark.log.level=WARN"))
    assert (result.returncode, result.stdout) == (0, f"imported\n{ANSWERS}"), result.stderr
    assert "If that Python lacks twinudf" in result.stderr


def test_what_is_typed_in_the_shell(tmp_path):
    (tmp_path / "start.py").write_text("OWN = 7")
    keyboard, terminal = os.openpty()
    os.write(
        keyboard,
        b"from pyspark.sql import functions as F; import twinudf\n"
        b"def added(n):\n    return n + OWN\n\n"
        b"n = spark.range(200_000).select(F.min(F.udf(added, 'long')('id'))).first()[0]\n"
        b"print(n, twinudf.report(spark), file=open('said', 'w'), flush=True)\nexit()\n",
    )
    variables = {"PYTHONSTARTUP": "start.py", "PYTHON_BASIC_REPL": "1", "HOME": str(tmp_path)}
    command = [*twinudf_command("shell"), *OPTIONS]
    with open(keyboard), open(terminal) as screen:
        options = {"stdin": screen, "stdout": screen, "env": os.environ | variables}
        subprocess.run(command, cwd=tmp_path, timeout=600, check=True, **options)
    said = (tmp_path / "said").read_text()
    assert said.startswith("7 twinudf's report on Python UDFs: 1 compiled for the CPU."), said


@isolated
def test_a_session_that_knows_nothing_of_twinudf(tmp_path):
    builder = SparkSession.builder.config("spark.twinudf.cacheDir", str(tmp_path))
    negated = F.udf(lambda n: -n)
    for _ in range(2):  # a notebook may stop its session, and start another
        spark = builder.master("local[2]").getOrCreate()
        twinudf.accelerate(twinudf.accelerate(spark))
        column = F.udf(negated.func, "long")("id")
        assert spark.range(200_000).select(F.min(column)).first()[0] == -199_999
        assert [(udf.place, udf.rows) for udf in twinudf.report(spark)] == [("cpu", 200_000)]
        spark.stop()


@isolated
def test_a_connect_server(tmp_path):
    settings = {
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.jars": twinudf.jar_path(),
        "spark.sql.extensions": EXTENSION,
        "spark.twinudf.cacheDir": str(tmp_path),
        "spark.twinudf.report": "true",
    }
    spark = SparkSession.builder.config(map=settings).remote("local[2]").getOrCreate()
    rows = spark.range(200_000)

    def reported(session=spark):
        return {udf.name: (udf.place, udf.rows) for udf in twinudf.report(session)}

    def on_this_machine(n):
        return n + 1

    assert rows.select(F.min(F.udf(on_this_machine, "long")("id"))).first()[0] == 1
    assert reported() == {"on_this_machine": ("cpu", 200_000)}

    names, source = {}, "def only_here(n):\n    return 10 // (n + 1)\n"
    exec(source, names)
    twinudf.accelerate(spark)
    spark.udf.register("only_here", names["only_here"], "long")
    query = rows.selectExpr("max(only_here(id))")
    assert query.collect()[0][0] == 10
    assert [p.route for p in twinudf.explain(query, show=False)] == ["jvm"]
    with pytest.raises(PythonException, match="ZeroDivisionError"):
        rows.selectExpr("max(only_here(id - 1))").collect()

    other = SparkSession.builder.remote(f"sc://{spark.client._builder.endpoint}").create()
    for session in (spark, other):
        session.sql("RESET").collect()
    other.conf.set("spark.twinudf.compile", False)
    type(other)._set_default_and_active_session(other)
    assert other.range(3, 4).select(twinudf.udf(lambda n: 2 * n, "long")("id")).first()[0] == 6
    assert reported(other) == {"<lambda>": ("cpu", 1)}
    with pytest.raises(AnalysisException, match="stays Python"):
        other.range(1).select(twinudf.udf(lambda n: os.getpid(), "long", strict=True)("id")).first()
    other.client.close()
    spark.stop()
