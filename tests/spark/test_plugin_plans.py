"""What the plugin makes of our plans. In explainOnly mode it needs no GPU."""

import os
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.sql import DataFrameWriter, SparkSession
from pyspark.sql import functions as F

import twinudf
from support import builtins, routes, workflows
from support.beside_python import handed_over
from support.isolated import isolated
from support.switched import check_frames_that_suit_the_gpu, check_frames_that_would_leave_the_gpu
from twinudf import features as ops
from twinudf import functions as T
from twinudf import metrics
from twinudf.catalogue import FUNCTIONS
from twinudf.commands.bench import relational
from twinudf.deploy import plugin
from twinudf.deploy.machine import find_gpu, find_spark
from twinudf.spark.explain import plugin_verdicts

pytestmark = [
    pytest.mark.rapids_udf_example_native,
    pytest.mark.skipif(
        not plugin.SUPPORTED_SPARKS.fullmatch(find_spark().version),
        reason="no plugin supports this Spark",
    ),
]


def explaining_session(*our_jars):
    jar = plugin.find_plugin(find_spark(), 13, os.environ.get("TWINUDF_PLUGIN_JAR"))
    settings = {
        "spark.jars": ",".join([f"local:{jar}", *our_jars]),  # which Spark does not copy
        "spark.plugins": plugin.PLUGIN_CLASS,
        "spark.rapids.sql.mode": "explainOnly",
        "spark.rapids.sql.explain": "NONE",
        "spark.executorEnv.TZ": "America/New_York",  # on which no workflow may depend
        # Or the plugin would also accept a UDF that it can run only row by row.
        "spark.rapids.sql.rowBasedUDF.enabled": "false",
    }
    return SparkSession.builder.config(map=settings).enableHiveSupport().getOrCreate()


def assert_accepted(df):
    verdicts = plugin_verdicts(df, "ALL")
    udfs = [line for line in verdicts.splitlines() if "UDF>" in line]
    assert udfs, verdicts
    assert all(line.endswith("will run on GPU") for line in udfs), verdicts
    assert "!" not in verdicts, verdicts


@isolated
def test_the_plugin_accepts_every_function(tmp_path):
    spark = explaining_session()
    twinudf.register(spark)
    values = [pa.array([v]) for function in FUNCTIONS.values() for v in function.example[0][:-1]]
    values = [v.cast(pa.list_(pa.int32())) if v.type == pa.list_(pa.int64()) else v for v in values]
    for kind in routes.SPARK_ROUTES.values():
        route = kind(spark, tmp_path)
        table, columns = route.table(*values), []
        names = iter(table.columns[1:])
        for name, function in FUNCTIONS.items():
            own = [next(names) for _ in function.parameters]
            if kind is not routes.Scala or function.has_scala_class:
                columns.append(route.column(name, table, own))
        assert_accepted(table.select(columns))

    floats = pa.array([[1.0, 2.0]], pa.list_(pa.float32()))
    table = route.table(pa.array(["a%20b"]), floats, pa.array([Decimal("1.5")]))
    ranked = table.select(T.cosine_similarity("c1", [3, 4.25]).alias("score"))
    assert_accepted(ranked)
    assert "4.25" not in ranked._jdf.queryExecution().optimizedPlan().toString()  # it is bound
    assert ranked.first()[0] == pytest.approx(0.98862, abs=1e-5)
    assert "accepts the whole plan" in str(twinudf.explain(ranked))

    rows = route.table(pa.array([1, 1]), pa.array([0.5, 0.2], pa.float32()), pa.array([0, 1]))
    columns = {"group": "c0", "score": "c1", "label": "c2", "weight": "c0", "tie_break": "id"}
    groups = metrics.per_group(rows, **columns, metrics=["mrr", "map@3"])
    assert_accepted(groups)
    assert groups.collect() == [(1, 1, 0.5, 0.5)]

    for function, kind, *names in [
        (lambda s, xs: (s.encode(), [x * 2 for x in xs]), "b binary, xs array<double>", "c0", "c1"),
        (lambda pair: pair.c0.upper(), "string", F.struct("c0", "id")),
    ]:
        compiled = table.select(twinudf.udf(function, kind, strict=True)(*names))
        assert_accepted(compiled)
        assert "accepts the whole plan" in str(twinudf.explain(compiled))
    assert compiled.first()[0] == "A%20B"
    check_what_the_plugin_leaves_on_the_cpu(route)
    guarded = "CASE WHEN id = 0 THEN 1 WHEN url_decode(c0) > '' THEN nvl(id, word_count(c0)) END"
    assert_accepted(table.where("id > -1 AND url_decode(c0) > ''").selectExpr(guarded))

    check_built_ins(spark, builtins.table(route))
    builtins.check_the_table(spark, tmp_path)
    builtins.check_what_leaves_the_gpu(spark, tmp_path)
    builtins.check_the_plans_shapes(spark, tmp_path)
    table, calls = builtins.hard_texts(route, 4000)  # no kernel runs, so none has a limit
    assert_accepted(table.selectExpr(*calls))
    found = builtins.answers(table, calls)
    assert found["levenshtein(s, t, 9)"] == (7, 2, 2, 3, 1)
    spark.conf.set("spark.twinudf.replaceBuiltins", "false")
    assert found == builtins.answers(table.repartition(1), calls)


def check_what_the_plugin_leaves_on_the_cpu(route):
    """Scala's values would lose the order of a map, and the bytes that are not UTF-8."""
    pairs = [(key, 1) for key in "zqbdacy"]
    table = route.table(pa.array([pairs], pa.map_(pa.string(), pa.int32())), pa.array([b"\xff"]))
    keys = twinudf.udf(lambda m: "".join(m), "string", useArrow=True)("c0")
    size = twinudf.udf(lambda s: len(s), "int", useArrow=False)(F.col("c1").cast("string"))
    assert (query := table.select(keys, size)).collect() == [("zqbdacy", 1)]
    assert handed_over(query) == {"an argument is not valid UTF-8": 1}


def check_built_ins(spark, table):
    calls = builtins.replaced(spark)
    spark.conf.set("spark.rapids.sql.expression.cpuBridge.enabled", "false")
    spark.conf.set("spark.twinudf.replaceBuiltins", "false")
    for call in calls:
        assert "!" in plugin_verdicts(table.selectExpr(call)), f"the plugin has {call} itself"
    expected = builtins.answers(table, calls)
    spark.conf.set("spark.twinudf.replaceBuiltins", "true")
    assert_accepted(table.selectExpr(*calls))
    assert builtins.answers(table, calls) == expected
    assert {use.function for use in twinudf.explain(table.selectExpr(*calls), show=False)} == {
        call.partition("(")[0] for call in calls
    }
    assert not twinudf.explain(table.selectExpr(*builtins.left_alone(spark)))
    spark.conf.unset("spark.rapids.sql.expression.cpuBridge.enabled")


@pytest.mark.slow
@isolated
def test_the_plugin_accepts_workflows_and_the_relational_benchmarks(tmp_path):
    spark = explaining_session(twinudf.jar_path(rapids=True))
    if not find_gpu():
        check_a_library_that_cannot_start_says_why_each_time(spark)
    spark.conf.set("spark.rapids.sql.expression.cpuBridge.enabled", "false")
    check_the_relational_benchmarks(spark)
    check_every_plan_of_a_workflow(spark, tmp_path)
    twinudf.accelerate(spark).conf.set("spark.twinudf.minInputBytes", 0)
    for adapts in (True, False):
        assert_accepted(check_frames_that_suit_the_gpu(spark, adapts))
    check_frames_that_would_leave_the_gpu(spark, has_the_plugin=True)


def check_every_plan_of_a_workflow(spark, tmp_path):
    pq.write_table(pa.table(workflows.TABLE), tmp_path / "table")
    df, plans, write = spark.read.parquet("table"), [], DataFrameWriter.parquet
    DataFrameWriter.parquet = lambda self, path: (plans.append(self._df), write(self, path))

    small = ops.Workflow(workflows.on_the_gpu())
    large = ops.Workflow(["price"] >> ops.FillMedian() >> ops.Categorify(), broadcast_bytes=0)
    for workflow in (small, large, ops.Workflow(workflows.of_sessions())):
        plans.append(workflow.fit_transform(df))
    plans.append(small.inverse_transform(small.transform(df)))
    large.partial_fit(df)
    ops.Workflow(["price", "item", "tags"]).fit(df, profile=True)
    ops.write_parquet(df, "shuffled", shuffle="full", files=2)
    assert len(plans) > 10

    spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    pq.write_table(pa.table(workflows.EVENTS), tmp_path / "events")
    events = spark.read.parquet("events")
    result = ops.Workflow(workflows.with_functions()).fit_transform(events)
    assert "Python" not in (verdicts := plugin_verdicts(result, "ALL")), verdicts
    assert verdicts.count("UDF>") >= 5, verdicts
    assert [row.hour for row in result.orderBy("row").collect()] == [21, 23, 1]
    plans += [result, ops.Workflow(workflows.with_sql()).fit_transform(events)]
    for plan in plans:
        assert "!" not in (verdicts := plugin_verdicts(plan)), verdicts


def check_the_relational_benchmarks(spark):
    for name, query in relational.tables(100).items():
        spark.sql(query).write.parquet(name)
        spark.read.parquet(name).createOrReplaceTempView(name)
    for query in relational.queries(100).values():
        assert "!" not in (verdicts := plugin_verdicts(spark.sql(query))), verdicts


@pytest.mark.slow
@isolated
def test_the_cpu_jar_under_the_plugin(tmp_path):
    spark = explaining_session(twinudf.jar_path())
    with pytest.warns(UserWarning, match="the RAPIDS plugin but twinudf's CPU jar"):
        twinudf.register(spark)
    result = spark.sql("SELECT word_count(id || ' a') FROM range(1)")
    assert result.collect() == [(2,)]
    assert "jar_path(rapids=True)" in twinudf.explain(result)[0].fix


def check_a_library_that_cannot_start_says_why_each_time(spark):
    for _ in range(2):
        with pytest.raises(Exception, match=r"cannot use the GPU: no .* spark.rapids.sql.enabled"):
            routes.evaluate_columnar(spark, spark._jvm.io.twinudf.java.WordCount(), [])
