"""The rows that a compiled UDF leaves to Python. With a GPU the session has the plugin."""

import itertools
import json
import logging
import math
import os
import shlex
import threading
import time
import zipfile
from functools import partial
from pathlib import Path

import pyarrow as pa
import pytest
from pyspark.errors import PythonException
from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F

import twinudf
from support import programs, random_programs, twins
from support.beside_python import (
    assert_as_python,
    assert_same_rows,
    compiled_here,
    handed_over,
    placed,
    without_the_plugin,
)
from support.isolated import isolated
from support.programs import defined
from twinudf.native.programs import arrow_type
from twinudf.spark.jar import plugin_is_on
from twinudf.spark.state import version_of

pytestmark = pytest.mark.filterwarnings("error::twinudf.NotCompiledWarning")

WIDE = "an integer went past 64 bits"
ON_THE_CPU = {("jvm", "cpu")}


def thirds():
    """It hands over every seventh row. Spark pickles it by value, as it does a job's own."""
    return lambda n: (n * 2**62 // 2**62 if n % 7 == 0 else n) // 3


@pytest.fixture(scope="module")
def numbers(frame):
    return frame({"n": range(3000), "s": [f"{n:5}é" for n in range(3000)]}, files=2)


@pytest.mark.smoke
def test_what_a_twin_cannot_hold(frame, arrow):
    texts = ['{"a": 1}', '{"a": 2, "id": 12345678901234567890123}', '{"a": 3, "s": "\\ud800"}']
    texts += ['{"a": 4, "deep": ' + "[" * 300 + "]" * 300 + "}"]
    df = frame({"j": texts, "x": [1.0, math.nan, -8.0, 2.0]})
    calls = [
        (lambda j: json.loads(j)["a"], "int", "j"),
        (lambda x: sorted([3.0, x, 0.5]), "array<double>", "x"),
        (lambda x: str(x**0.5 if x < 0 else x), "string", "x"),
        (lambda j: len(j * (2**28 // len(j) + 9 if len(j) < 9 else 1)) % 10, "int", "j"),
    ]
    assert handed_over(assert_as_python(df, calls, arrow)) == {
        WIDE: 1,
        "a JSON string holds a lone surrogate, which UTF-8 cannot": 1,
        "a value nests over 200 deep": 1,
        "a sort met NaN, which has no place in an order": 1,
        "a negative number to a fractional power is complex": 1,
        "the row needed over 256 MiB": 1,
    }


def test_invalid_utf8_and_results_of_another_type(frame):
    df = frame({"b": [b"a\xffb", b"ok", None]}).select(F.col("b").cast("string").alias("s"))
    calls = [
        (lambda s: s and s.upper(), "string", "s"),
        (lambda s: 1 if s else "one", "int", "s"),
        (lambda s: [1.5, 2] if s else 2.5, "string", "s"),
    ]
    counts = handed_over(assert_as_python(df, calls[:2], False))
    assert counts["an argument is not valid UTF-8"] == 2
    with pytest.warns(twinudf.NotCompiledWarning, match="where string is declared"):
        assert df.select(twinudf.udf(calls[2][0], useArrow=False)("s")).collect()[2] == ("2.5",)


def test_answers_of_every_type_take_their_rows_places(numbers, arrow):
    third = thirds()
    calls = [
        (lambda n: third(n) % 100, "tinyint", "n"),
        (lambda n: third(n), "smallint", "n"),
        (lambda n: third(n) / 8, "float", "n"),
        (lambda n: third(n) % 2 == 0, "boolean", "n"),
        (lambda n, s: None if n % 2 else s * (third(n) % 3), "string", "n", "s"),
        (lambda n: str(third(n)).encode(), "binary", "n"),
        (lambda n: [[third(n), None], None, []][: n % 4], "array<array<long>>", "n"),
        (lambda n: {"a": third(n) / 3, str(n): None}, "map<string,double>", "n"),
        (lambda n: None if third(n) % 2 else (n, [str(n)]), "n int, s array<string>", "n"),
    ]
    query = assert_as_python(numbers, calls, arrow)
    assert {tuple(p.handed_over) for p in twinudf.explain(query, show=False)} == {(WIDE,)}


@pytest.mark.smoke
def test_an_uncaught_exception_is_pysparks_own(numbers, arrow):
    source = "def half(n):\n    return 10 // (n - 77)\ndef udf(n):\n    return half(n)\n"
    query = numbers.select(twinudf.udf(defined(source), "long", useArrow=arrow)("n"))
    with pytest.raises(PythonException, match=r"(?s)line 4, in udf.*line 2, in half.*ZeroDivision"):
        query.collect()


@pytest.mark.smoke
def test_side_effects_happen_once_for_each_row_that_has_them(spark, numbers, tmp_path, arrow):
    bad, log = spark.sparkContext.accumulator(0), logging.getLogger("job")
    names, file = spark.sparkContext.broadcast({0: "<none>"}), str(tmp_path / "seen")

    @twinudf.udf("string", useArrow=arrow, strict=True)
    def share(n):
        try:
            return str(1000 // (n % 100))
        except ZeroDivisionError as error:
            log.info("row %d: %s", n, error)
            bad.add(1)
            with open(file, "a") as seen:
                print(n, file=seen)
            return shlex.quote(names.value[0])

    query = numbers.select("n", share("n").alias("a"), F.length(share("n")))
    found = {row.n: row.a for row in query.collect()}
    assert (found[200], found[250], bad.value) == ("'<none>'", "20", 30)
    assert sorted(map(int, Path(file).read_text().split())) == list(range(0, 3000, 100))
    [use] = twinudf.explain(query, show=False)
    assert {(use.route, use.device)} == compiled_here(spark)
    assert "test_hand_over.py" in use.obstacles[0]
    assert "Handed to Python, 30 rows: " in str(use)


def test_an_object_that_keeps_state_gets_its_rows_in_one_go(numbers, arrow):
    tickets = itertools.count(1)

    def query(udf):
        ticket = udf(lambda n: -next(tickets) if n % 500 == 499 else n, "long")
        return numbers.coalesce(1).select(ticket("n"))

    counts = handed_over(assert_same_rows(query, arrow, places=ON_THE_CPU))
    assert 0 < counts["an earlier row of the task was handed over"] < 3000


SHAPES = {
    "filter": lambda df, f: df.filter(f("n") % 2 == 0),
    "when": lambda df, f: df.select(F.when(df.n > 9, f("n")).when(f(df.n + 1) > 1, 0)),
    "aggregate": lambda df, f: df.groupBy(f("n") % 5).agg(F.sum(f(df.n + 7)), f(F.max("n") * 7)),
    "join key": lambda df, f: df.join(df.select(df.n.alias("m")), f("n") == F.col("m")),
    "join of both": lambda df, f: df.where("n < 30").join(
        df.selectExpr("n AS m").where("m < 30"), f(F.expr("n * m")) < 9
    ),
    "explode": lambda df, f: df.select("s", F.explode(F.array_repeat(f("n"), 3))),
    "after explode": lambda df, f: df.select(F.explode(F.array("n", df.n * 7))).select(f("col")),
    "stacked": lambda df, f: df.select(f(f("n") + 1), f(f("n"))),
    "sorted": lambda df, f: df.select(F.lag(f("n")).over(Window.orderBy("n"))),
    "subquery": lambda df, f: df.select(
        f(F.lit(14)), f(F.expr("(SELECT max(v) FROM VALUES (21), (7) t(v))")).alias("most")
    ),
    "wide": lambda df, f: df.select(*(F.lit(k) + df.n for k in range(120)), f("n")),
}


@pytest.mark.parametrize("shape", [*SHAPES])
def test_in_any_operator(numbers, shape):
    assert_same_rows(lambda udf: SHAPES[shape](numbers, udf(thirds(), "long")), in_order=False)


@pytest.mark.parametrize("generates_code", [True, False])
def test_rows_keep_their_order_past_a_full_backlog(spark, setting, generates_code):
    """They have over 128 MiB."""
    setting("spark.sql.codegen.wholeStage", generates_code)
    df = spark.range(40_000, numPartitions=1).withColumn("s", F.expr("space(4000) || id"))
    third = twinudf.udf(thirds(), "long")
    query = df.select("id", "s", third("id").alias("n")).select("id", "n", F.trim("s").cast("long"))
    assert query.collect() == [(n, n // 3, n) for n in range(40_000)]
    assert handed_over(query) == {WIDE: 5714}


def test_the_udf_sees_no_row_that_python_would_not(spark, frame, tmp_path):
    rows = {"kind": ["num", "text", "num"], "s": ["7", "n/a", "3"]}
    frame(rows).write.partitionBy("s").parquet(str(tmp_path / "by_s"))
    by_s = spark.read.schema("kind string, s string").parquet(str(tmp_path / "by_s"))
    local, is_number = spark.createDataFrame(pa.table(rows).to_pandas()), F.col("kind") == "num"
    for query in (
        lambda n: frame(rows).filter((n("s") > 5) & is_number),
        lambda n: by_s.filter(is_number & (n("s") > 5)),
        lambda n: local.withColumn("n", n("s")).filter(is_number),
    ):
        found = query(twinudf.udf(lambda s: int(s), "int"))
        assert found.collect() == query(F.udf(lambda s: int(s), "int")).collect()
        assert not handed_over(found)


def test_a_limit_hides_the_errors_that_it_hides_from_python(spark, arrow):
    third, rows = thirds(), spark.range(100_000, numPartitions=1)

    def query(udf):
        failing = udf(lambda n: third(n) + 1 // (10_000 - n), "long")
        return rows.filter(failing("id") % 1000 == 5).limit(3)

    with without_the_plugin(spark):  # which reads a whole batch ahead, from a Python UDF too
        assert_same_rows(query, arrow, places=ON_THE_CPU)
    if plugin_is_on(spark):
        # The plugin's own Arrow operator hides the error behind a failed assertion.
        for make, error in ((F.udf, Exception), (twinudf.udf, PythonException)):
            with pytest.raises(error):
                query(partial(make, useArrow=arrow)).collect()
    assert_same_rows(lambda udf: rows.select(udf(third, "long")("id")).limit(9), arrow)


def test_a_chain_passes_values_as_they_are(numbers, arrow):
    def query(udf):
        pair = udf(lambda n: (n, 1.5), "string")
        return numbers.select(udf(lambda v: repr(v), "string")(pair("n")))

    assert assert_same_rows(query, arrow).first()[0].endswith(", 1.5)")


def test_a_list_that_one_udf_changes_and_the_next_reads(frame):
    df = frame({"xs": [[3, 1, 2]]})

    def query(udf, first):
        return df.select(udf(first, "int")("xs"), udf(lambda xs: xs[0], "int")("xs"))

    assert_same_rows(lambda udf: query(udf, lambda xs: sorted(xs)[0]), False)
    changes = assert_same_rows(
        lambda udf: query(udf, lambda xs: xs.sort()), False, places={("python", "cpu")}
    )
    assert changes.first() == (None, 1)


def test_in_a_stream(spark, numbers, tmp_path):
    folder = numbers.inputFiles()[0].rpartition("/")[0]
    stream = spark.readStream.schema(numbers.schema).option("maxFilesPerTrigger", 1).parquet(folder)
    writer = stream.select(twinudf.udf(thirds(), "long")("n").alias("n")).writeStream
    writer.trigger(availableNow=True).start(
        str(tmp_path / "out"), checkpointLocation=str(tmp_path / "state")
    ).awaitTermination()
    found = spark.read.parquet(str(tmp_path / "out")).collect()
    assert sorted(row.n for row in found) == [n // 3 for n in range(3000)]


def test_no_worker_starts_if_no_row_is_handed_over(spark, numbers, monkeypatch):
    monkeypatch.setattr(spark.sparkContext, "pythonExec", "no-such-python")
    rare = twinudf.udf(lambda n: print(n) if n < 0 else n + 1, "long")
    assert numbers.select(F.sum(rare("n"))).first()[0] == 3000 * 3001 // 2
    with pytest.raises(Exception, match="no-such-python"):
        numbers.select(rare(-numbers.n)).collect()


def test_a_worker_that_dies_fails_the_task(numbers):
    dying = twinudf.udf(lambda n: os._exit(1) if n == 5 else n, "long")
    with pytest.raises(Exception, match="Python worker exited unexpectedly"):
        numbers.select(dying("n")).collect()


@pytest.mark.slow
def test_cancelling_a_job_ends_its_worker(spark, tmp_path):
    """In the task's second call of that worker."""
    context, file, errors = spark.sparkContext, str(tmp_path / "pid"), []

    def endless(n):
        if n == 3:
            Path(file).write_text(str(os.getpid()))
            time.sleep(600)
        return n

    def run():
        context.setJobGroup("endless row", "", interruptOnCancel=False)
        calls = [twinudf.udf(function, "long")("id") for function in (thirds(), endless)]
        try:
            spark.range(9, numPartitions=1).select(calls).collect()
        except Exception as error:
            errors.append(str(error))

    def eventually(holds):
        return any(holds() or time.sleep(0.1) for _ in range(600))

    (thread := threading.Thread(target=run)).start()
    assert eventually(lambda: os.path.exists(file) and os.path.getsize(file))
    context.cancelJobGroup("endless row")
    thread.join()
    assert "cancelled" in errors[0]
    assert eventually(lambda: not os.path.exists(f"/proc/{Path(file).read_text()}/cwd"))


@pytest.mark.parametrize("seed", range(int(os.environ.get("RANDOM_BATCHES", "1"))))
def test_random_programs_agree_on_every_row(spark, frame, seed):
    """With each exception's message as the result."""
    if version_of(spark) < (4, 1):
        pytest.skip("before Spark 4.1 a binary argument stays Python")
    cases, rows, _ = random_programs.batch(100 + seed, 25)
    every = [(k, *row) for k in range(len(cases.cases)) for row in rows]
    found = twins.in_java(cases.program, every)
    every = [row for row, x in zip(every, found, strict=True) if x not in programs.RUNAWAY]
    names = ["k", *programs.ARGUMENTS]
    columns = zip(names, zip(*every, strict=True), cases.program.arguments, strict=True)
    df = frame({name: pa.array(values, arrow_type(kind)) for name, values, kind in columns})
    function = programs.worded(cases.cases)
    assert handed_over(assert_as_python(df, [(function, "string", *names)], bool(seed % 2)))


@pytest.mark.slow
@pytest.mark.smoke
@isolated
def test_on_a_cluster_that_got_the_jar_late(tmp_path):
    with zipfile.ZipFile(tmp_path / "rules.zip", "w") as archive:
        source = "import shlex\nRATE = 3\ndef price(n):\n"
        source += "    return shlex.quote('<') if n == 2 else n * RATE\n"
        archive.writestr("shipped_rules.py", source)
    spark = SparkSession.builder.master("local-cluster[1,1,1024]").getOrCreate()
    spark.sparkContext.addPyFile(str(tmp_path / "rules.zip"))
    import shipped_rules

    query = spark.range(3).select(twinudf.udf(shipped_rules.price, strict=True)("id"))
    assert query.collect() == [("0",), ("3",), ("'<'",)]
    assert placed(query) == ON_THE_CPU
    assert sum(handed_over(query).values()) == 1
    with pytest.raises(PythonException, match="ZeroDivisionError"):
        spark.range(1).select(twinudf.udf(lambda n: 1 // n, "long")("id")).collect()
