"""A session that compiles every Python UDF. With a GPU it has the plugin."""

import importlib
import json
import math
import re
import sys
import warnings
from xml.sax import saxutils

import pyarrow as pa
import pyarrow.compute as pc
import pytest
from pyspark.errors import AnalysisException, PythonException
from pyspark.sql import functions as F
from pyspark.sql.functions import udf as imported_early

import twinudf
from support.beside_python import compiled_here, placed
from support.programs import defined
from twinudf.compiler.backends import java
from twinudf.features import LambdaOp, Workflow
from twinudf.ml import PCA
from twinudf.service import compiling
from twinudf.service.forms import rows as row_udfs
from twinudf.spark.state import version_of

PYTHON = {("python", "cpu")}


def by_name(spark):
    return {udf.name: udf for udf in twinudf.report(spark)}


def device_of(spark):
    return compiled_here(spark).pop()[1]


def shout(text):
    return text and text.upper()


def escaped(text):
    return saxutils.escape(text)


@pytest.mark.smoke
def test_every_way_to_make_a_udf(fast):
    @imported_early("long")
    def squared(n):
        return n * n

    fast.udf.register("shout", shout)
    fast.udf.register("halved", F.udf(lambda n: n / 2, "double").asNondeterministic())
    fast.range(5).withColumn("s", F.lit("é")).createOrReplaceTempView("t")
    fast.sql("CREATE TEMP VIEW v AS SELECT id, shout(concat(s, id)), halved(id) FROM t")

    def query():
        return fast.table("v").select("*", squared("id"), F.udf(lambda n: str(n))("id"))

    ours = query()
    with warnings.catch_warnings():
        warnings.simplefilter("error", twinudf.NotCompiledWarning)
        rows = ours.collect()
    assert placed(ours) == compiled_here(fast)
    fast.conf.set("spark.twinudf.compile", False)
    theirs = query()
    assert (rows, ours.schema) == (theirs.collect(), theirs.schema)
    assert "EvalPython" in theirs._jdf.queryExecution().executedPlan().toString()
    found = by_name(fast)
    assert {(udf.place, udf.rows) for udf in found.values()} == {(device_of(fast), 5)}
    assert found.keys() == {"shout", "halved", "squared", "<lambda>"}
    assert found["shout"].site == f"{__file__}:{shout.__code__.co_firstlineno}"


def test_a_column_that_was_made_before_the_switch(spark, fast):
    fast.conf.set("spark.twinudf.compile", False)
    column = F.udf(lambda n: -n, "long")("id")
    assert not twinudf.explain(fast.range(3).select(column), show=False)
    assert placed(twinudf.accelerate(fast).range(3).select(column)) == compiled_here(fast)
    assert not twinudf.explain(spark.range(3).select(column), show=False)


def test_an_error_is_pysparks(fast):
    with pytest.raises(PythonException, match="ZeroDivisionError"):
        fast.range(3).select(F.udf(lambda n: 1 // n, "long")("id")).collect()


def test_our_own_python_functions_are_not_the_users(fast):
    fast.conf.set("spark.twinudf.strict", True)
    df = fast.range(6, numPartitions=1).selectExpr("id", "array(id, id * 2D) AS x")
    negated = Workflow(["id"] >> LambdaOp(lambda ids: pc.negate(ids), takes="arrow"))
    assert negated.transform(df).collect() == [(-n,) for n in range(6)]
    model = PCA(k=1, inputCol="x", outputCol="y").fit(df)
    assert len(model.transform(df).collect()) == 6
    assert not by_name(fast)


@pytest.mark.smoke
def test_the_report(fast):
    def checked(n):
        if n % 10 == 0:
            print(n)
        return n + 1

    def batches(tables):
        yield from tables

    texts = fast.range(40).select("id", F.col("id").cast("string").alias("s"))
    query = texts.select(F.udf(checked, "long")("id").alias("n"), F.udf(escaped)("s").alias("s"))
    for _ in range(2):
        assert len(query.collect()) == 40
    fast.conf.set("spark.rapids.sql.enabled", False)
    assert len(texts.mapInArrow(batches, texts.schema).collect()) == 40

    report, found = twinudf.report(fast), by_name(fast)
    assert (found["checked"].rows, sum(found["checked"].handed_over.values())) == (80, 8)
    assert "print" in found["checked"].obstacles[0].cause
    assert (found["escaped"].place, found["escaped"].rows) == ("python", 80)
    assert "saxutils.escape" in found["escaped"].obstacles[0].cause
    assert (found["batches"].place, found["batches"].rows) == ("python", 40)
    assert found["batches"].site == f"{__file__}:{batches.__code__.co_firstlineno}"
    assert "2 left in Python" in str(report)
    assert report._repr_html_().count("<tr>") == 4
    assert [udf["name"] for udf in json.loads(report.to_json())["udfs"]] == [*found]
    assert not twinudf.report(fast.newSession())


def test_a_udf_in_python_leaves_its_neighbours_compiled(fast):
    texts = fast.range(3).select(F.concat(F.lit("a<"), "id").alias("s"))
    query = texts.select(F.udf(shout)("s"), F.udf(escaped)("s"), F.udf(lambda s: s[::-1])("s"))
    assert query.collect()[1] == ("A<1", "a&lt;1", "1<a")
    assert placed(query) == compiled_here(fast) | PYTHON


def test_a_small_query_is_not_compiled_until_it_adds_up(fast, monkeypatch):
    fast.conf.unset("spark.twinudf.minInputBytes")
    negated, shouted = F.udf(lambda n: -n, "long"), F.udf(shout)
    small = [
        fast.range(1000).select(negated("id")),
        fast.range(10**9).select(negated("id")).limit(20),
        fast.createDataFrame([("a",), ("b",)], "s string").select(shouted("s")),
    ]
    for query in small:
        query.collect()
        assert placed(query) == PYTHON
    found = by_name(fast)["shout"]
    assert ("too small" in found.obstacles[0].cause, found.rows) == (True, 2)
    assert found.site == f"{__file__}:{shout.__code__.co_firstlineno}"
    doubled = F.udf(lambda n: 2 * n, "long")
    places = [placed(fast.range(50_000).select(doubled("id"))) for _ in range(3)]
    assert places == [PYTHON, PYTHON, compiled_here(fast)]
    large = fast.range(10**6).select(F.udf(lambda n: str(n))("id").alias("t"))
    assert placed(large.crossJoin(small[2])) == compiled_here(fast)


@pytest.mark.parametrize(
    ("body", "stays"),
    [
        ("if s is None: return None\n    return saxutils.escape(s)", True),
        ("if not s or not s.strip(): return ''\n    return saxutils.escape(s)", True),
        ("if s is None: print(s)\n    return s == 'a'", False),
        ("if s > 'x': return saxutils.escape(s)\n    return 'low'", False),
    ],
)
def test_a_udf_that_would_only_guard_python_stays_python(fast, body, stays):
    function = defined(f"from xml.sax import saxutils\ndef udf(s):\n    {body}\n")
    query = fast.range(3).select(F.udf(function)(F.col("id").cast("string")))
    assert placed(query) == (PYTHON if stays else compiled_here(fast))


def test_a_udf_that_hands_over_nearly_all_rows_goes_back_to_python(fast):
    wide = F.udf(lambda n: str(n**9))
    first = fast.range(30_000).select(F.max(wide("id")))
    expected = first.collect()
    second = fast.range(30_000).select(F.max(wide("id")))
    assert (placed(first), placed(second)) == (compiled_here(fast), PYTHON)
    assert second.collect() == expected


def test_opting_out_and_strict(fast):
    @twinudf.keep_python
    @F.udf("long")
    def above(n):
        return n

    @F.udf("long")
    @twinudf.keep_python
    def below(n):
        return n + 1

    fast.conf.set("spark.twinudf.strict", True)
    fast.conf.set("spark.twinudf.exclude", "other, shout")
    text = F.col("id").cast("string")
    query = fast.range(1).select(above("id"), below("id"), F.udf(shout)(text))
    assert (query.collect(), placed(query)) == ([(0, 1, "0")], PYTHON)
    unescaped = F.udf(lambda s: saxutils.unescape(s))
    with pytest.raises(AnalysisException, match=r"(?s)saxutils\.escape.*saxutils\.unescape"):
        fast.range(1).select(F.udf(escaped)(text), unescaped(text)).collect()
    with pytest.raises(AnalysisException, match="MapInArrow"):
        fast.range(1).mapInArrow(lambda tables: tables, "id long").collect()
    kept = twinudf.keep_python(lambda tables: tables)
    assert fast.range(1).mapInArrow(kept, "id long").collect() == [(0,)]


def test_verify_passes_what_agrees(fast, frame):
    fast.conf.set("spark.twinudf.verify", True)
    count = fast.sparkContext.accumulator(0)

    def parts(n):
        if n == 7:
            count.add(1)
        return [{"x": math.sin(n), "y": math.nan}], str(n).encode(), None

    made = F.udf(parts, "a array<map<string,double>>, b binary, c int")
    assert len(fast.range(3000, numPartitions=1).select(made("id")).collect()) == 3000
    assert count.value == 1
    assert re.fullmatch("(999|1,000) rows were verified in Python.", by_name(fast)["parts"].note)


@pytest.mark.parametrize("shape", ["plain", "limit", "interpreted"])
def test_verify_fails_on_a_difference(fast, monkeypatch, shape):
    """The compiler is made to compile another function than it is given."""
    real, wrong = row_udfs.compile_function, lambda n: n + 1 if n < 500 else 0
    monkeypatch.setattr(row_udfs, "compile_function", lambda _, *a, **k: real(wrong, *a, **k))
    fast.conf.set("spark.twinudf.verify", True)
    fast.conf.set("spark.sql.codegen.wholeStage", shape != "interpreted")
    query = fast.range(900).select(F.udf(lambda n: n + 1 + 0 * len(shape), "long")("id").alias("n"))
    with pytest.raises(Exception, match=r"arguments \{\d+\} it gives 0, and Python gives \d+"):
        (query.where("n = 0 OR n > 9999").limit(9999) if shape == "limit" else query).collect()


@pytest.mark.parametrize("fault", ["raises", "writes bad Java"])
def test_a_fault_of_the_compiler_fails_no_query(fast, monkeypatch, fault):
    if fault == "raises":
        monkeypatch.setattr(compiling, "start", lambda *_: 1 / 0)
    else:
        monkeypatch.setattr(java, "source", lambda *_: "class {")
    query = fast.range(1).select(F.udf(lambda n: n + len(fault), "long")("id"))
    assert (query.collect(), placed(query)) == ([(len(fault),)], PYTHON)


def test_compiling_changes_nothing_on_the_driver(fast):
    """A pickle that is loaded would overwrite the methods of its classes, and run their hooks."""
    seen = []

    class Rules:
        def see(self):
            seen.append(1)

    class Model:
        def __setstate__(self, state):
            sys.loaded_a_model = True

    rules, model, method = Rules(), Model(), Rules.see
    model.path = "somewhere"
    calls = [
        F.udf(lambda n, held=held: 1 if n >= 0 else id(held), "int") for held in (rules, model)
    ]
    assert fast.range(1).select([call("id") for call in calls]).collect() == [(1, 1)]
    assert Rules.see is method
    assert not hasattr(sys, "loaded_a_model")


@pytest.mark.smoke
def test_a_stream(fast, frame, tmp_path):
    rows = frame({"s": pa.array(["a", "b"])})
    fast.conf.unset("spark.twinudf.minInputBytes")
    stream = fast.readStream.schema(rows.schema).parquet(rows.inputFiles()[0].rpartition("/")[0])
    writer = stream.select(F.udf(shout)("s").alias("s")).writeStream.format("memory")
    writer.queryName("shouted").trigger(availableNow=True).start().awaitTermination()
    assert sorted(fast.table("shouted").collect()) == [("A",), ("B",)]
    assert [udf.rows for udf in twinudf.report(fast)] == [2]


def test_a_profiled_udf_stays_python(fast):
    if version_of(fast) < (4, 0):
        pytest.skip("Spark 3.5 has no such profiler")
    fast.conf.set("spark.sql.pyspark.udf.profiler", "perf")
    assert placed(fast.range(1).select(F.udf(lambda n: n, "long")("id"))) == PYTHON


def test_a_udf_that_is_made_again_and_again_is_reported_once(fast):
    for turn in range(5):
        fast.range(1).select(F.udf(lambda n, k=turn: n + k, "long")("id")).collect()
    assert [udf.rows for udf in twinudf.report(fast)] == [5]


@pytest.mark.parametrize("codegen", [True, False])
def test_rows_that_wait_for_python_keep_their_files(fast, frame, codegen):
    folder = frame({"n": range(9000)}, files=3).inputFiles()[0].rpartition("/")[0]
    fast.conf.set("spark.sql.codegen.wholeStage", codegen)
    fast.conf.set("spark.sql.files.minPartitionNum", 1)
    fast.conf.set("spark.sql.files.openCostInBytes", 1)
    odd = F.udf(lambda n: n * 10**30 // 10**30 if n % 4000 == 10 else n, "long", useArrow=False)
    rows = fast.read.parquet(folder)
    where = F.input_file_name(), F.input_file_block_length()
    query = rows.select(odd("n"), *where)
    assert sorted(query.collect()) == sorted(rows.select("n", *where).collect())
    assert sum(by_name(fast)["<lambda>"].handed_over.values()) == 3


@pytest.fixture
def module(fast, tmp_path, monkeypatch, request):
    """Makes one, which the workers get too unless it is `local`."""
    monkeypatch.syspath_prepend(tmp_path)

    def make(text, *, local=False):
        name = re.sub(r"\W", "_", request.node.name)
        (tmp_path / f"{name}.py").write_text(text)
        if not local:
            fast.sparkContext.addPyFile(str(tmp_path / f"{name}.py"))
        return importlib.import_module(name)

    return make


def test_a_module_that_the_workers_lack(fast, module):
    rules = module("def doubled(n): return 2 * n", local=True)
    with pytest.raises(PythonException, match="ModuleNotFoundError"):
        fast.range(1).select(F.udf(rules.doubled, "long")("id")).collect()
    assert "a Python worker cannot import" in str(twinudf.report(fast))


@pytest.mark.parametrize("change", ["rules.RATES = [5]", "rules.RATES[0] = 5", "rules.reset()"])
def test_a_value_that_another_udf_changes(fast, module, change):
    rules = module("RATES, K = [1], 7\ndef reset():\n    global RATES\n    RATES = [5]")
    setter = defined(f"import {rules.__name__} as rules\ndef udf(n):\n {change}\n return rules.K")

    def rate(n):
        return rules.RATES[0]

    def bystander(n):
        return rules.K

    calls = [F.udf(f, "long", useArrow=False)("id") for f in (setter, rate, bystander)]
    assert fast.range(1).select(calls).collect() == [(7, 5, 7)]
    assert by_name(fast)["bystander"].place != "python"


def test_setattr_in_a_rare_branch(fast, module):
    rules = module("RATE = 1")

    def rate(n):
        if n == 1:
            setattr(rules, "RATE", 5)  # noqa: B010
        return rules.RATE

    assert fast.range(3, numPartitions=1).select(F.udf(rate, "long")("id")).collect()[2] == (5,)


def test_named_columns(fast):
    if version_of(fast) < (4, 0):
        pytest.skip("Spark 3.5 passes columns only by position")
    power = F.udf(lambda base, by=1, plus=0: str(base**by + plus))
    query = fast.range(2, 4).select(power("id", plus=F.lit(1), by=F.col("id") * 15))
    assert query.collect() == [(str(2**30 + 1),), (str(3**45 + 1),)]
    assert sum(by_name(fast)["<lambda>"].handed_over.values()) == 1
