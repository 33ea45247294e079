"""What is particular to the arrow and pandas routes, on classic Spark and on Spark Connect."""

import math
import os
import warnings
from decimal import Decimal
from importlib.util import find_spec
from pathlib import Path

import pyarrow as pa
import pytest
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

import twinudf
from support import routes
from support.isolated import isolated
from twinudf import artifacts
from twinudf import functions as T
from twinudf.deploy.machine import find_gpu, find_spark
from twinudf.spark import plans
from twinudf.spark.python_routes import best_route

pytestmark = pytest.mark.rapids_udf_example_native
COLUMNS = {
    "text": pa.array(["a b%20c", None]),
    "number": pa.array([1, 2], pa.int32()),
    "floats": pa.array([[3, 4], [4, 3]], pa.list_(pa.float32())),
    "price": pa.array([Decimal("-1.25"), None], pa.decimal128(12, 2)),
}


@pytest.fixture(params=["arrow", "pandas"])
def table(request, workers_of):
    with workers_of(request.param, "cpu").active() as route:
        yield route.table(*COLUMNS.values()).toDF("id", *COLUMNS)


def check_queries(table, route):
    """One query by each face, with the names and types that the route promises."""
    result = table.select(
        T.word_count(T.url_decode("text")),
        T.cosine_similarity("floats", [3, 4]),
        T.decimal_fraction(table.price),
    )
    assert result.dtypes == [
        ("word_count(url_decode(text))", "int"),
        ("cosine_similarity", "float"),
        ("decimal_fraction(price)", "decimal(12,2)"),
    ]
    expected = [(3, 1, Decimal("-0.25")), (None, pytest.approx(0.96, abs=6e-8), None)]
    assert result.collect() == expected
    in_sql = table.selectExpr(
        "word_count(twin_url_decode(text))",
        "cosine_similarity(floats, array(3, 4.0))",
        "decimal_fraction(price)",
    )
    assert in_sql.collect() == expected
    names = {"word_count", "url_decode", "cosine_similarity", "decimal_fraction"}
    sql_route = route if route == "jvm" else best_route(table.sparkSession)
    for query, taken in ((result, route), (in_sql, sql_route)):
        found = twinudf.explain(query, show=False)
        assert {(p.function, p.route) for p in found} == {(name, taken) for name in names}
    return found


@pytest.mark.smoke
def test_names_types_and_explanations(table, request):
    found = check_queries(table, request.node.callspec.id)
    assert {placement.device for placement in found} == {"cpu"}


def test_mistakes(table):
    with pytest.raises(Exception, match=r"(?i)word_count: text must be STRING, got int"):
        table.select(T.word_count("number")).collect()
    with pytest.raises(Exception, match="decimal_fraction: value must be DECIMAL, got int"):
        table.select(T.decimal_fraction("number")).collect()
    for call, message in {
        "word_count(number)": "word_count: text must be STRING, got int",
        "word_count(text, text)": r"takes 1 argument \(text\), got 2",
        "cosine_similarity(floats, array(number, 1))": "b must be ARRAY<FLOAT>",
    }.items():
        with pytest.raises(Exception, match=message):
            table.selectExpr(call).collect()


def test_nulls_constants_and_grouping(table):
    none = F.lit(None)
    calls = T.word_count(none), T.cosine_similarity(none, "floats"), T.decimal_fraction(none)
    result = table.select(*calls, T.cosine_similarity([1, 0], [2, 0]))
    assert [kind[:7] for _, kind in result.dtypes] == ["int", "float", "decimal", "double"]
    assert result.first() == (None, None, None, 1)
    grouped = table.groupBy(T.word_count("text")).agg(T.url_quote(F.max("text")))
    assert set(grouped.collect()) == {(2, "a%20b%2520c"), (None, None)}


@pytest.mark.slow
def test_deep_nesting_stays_small(table):
    text, price = F.col("text"), F.col("price")
    for _ in range(8):
        text, price = T.url_decode(T.url_quote(text)), T.decimal_fraction(price)
    result = table.select(text, price)
    assert result.dtypes[1][1] == "decimal(12,2)"
    assert result.first() == ("a b%20c", Decimal("-0.25"))


@pytest.fixture(params=["arrow", "pandas"])
def own_table(request, spark, tmp_path):
    """In a session that a test may change."""
    with routes.Workers(spark, tmp_path, request.param, "cpu").active() as route:
        yield route.table(*COLUMNS.values()).toDF("id", *COLUMNS)


def test_pairs(own_table):
    table, spark = own_table, own_table.sparkSession
    twice = twinudf.paired("bigint")(lambda text, n: len(text) * n).gpu(print)
    twinudf.register(spark, functions={"twice": twice})
    result = table.select(twice("text", table.number), F.expr("twice(text, 2)"))
    assert result.collect() == [(7, 14), (None, None)]
    assert {use.reason for use in twinudf.explain(result)} == {'It was called under device="cpu".'}
    twinudf.register(spark, route="pandas", device="auto")
    assert table.selectExpr("twice(text, 3)").first()[0] == 21
    with pytest.raises(TypeError, match="func takes values"):
        twice(3)


@pytest.mark.smoke
def test_a_pair_gets_nan_and_large_integers_as_they_are(spark, tmp_path):
    odd = 2**53 + 1
    columns = (
        [odd, None, 1],
        [math.nan, 0.1, None],
        [[math.nan, None], [], [1.5]],
        [[odd, None]] * 3,
    )
    shown = twinudf.paired("string")(repr).gpu(print)
    with routes.Workers(spark, tmp_path, "pandas", "cpu").active() as route:
        twinudf.register(route.spark, functions={"shown": shown})
        table = route.table(*map(pa.array, columns))
        names = table.columns[1:]
        for calls in ([shown(n) for n in names], [F.expr(f"shown({n})") for n in names]):
            found = list(zip(*sorted(table.select("id", *calls).collect()), strict=True))[1:]
            assert found == [tuple(None if x is None else repr(x) for x in c) for c in columns]


@pytest.mark.smoke
def test_sql_never_takes_nan_for_null(spark, workers_of):
    """It gives the jvm route's answer or, where Spark has only pandas UDFs, an error."""
    calls = {
        "twin_ndcg(array(1D, double('nan'), 3D), array(1, 2, 0))": "NaN",
        "twin_atan2(double('nan'), 1D)": math.nan,
        "twin_normalize(array(double('inf'), 1D))[0]": math.nan,
        "twin_gopher_quality(string(NULL)) IS NULL": True,
    }
    with workers_of("pandas", "cpu").active() as route:
        for call, expected in calls.items():
            query = route.spark.range(1).selectExpr(call)
            if best_route(spark) == "pandas" or expected == "NaN":
                with pytest.raises(Exception, match=r"NaN|NULL struct"):
                    query.collect()
            else:
                assert repr(query.first()[0]) == repr(expected)


@pytest.mark.smoke
def test_changing_routes_leaves_the_users_own_names(spark, tmp_path):
    with routes.Workers(spark, tmp_path, "pandas", "auto").active() as route:
        session, table = route.spark, route.table(*COLUMNS.values()).toDF("id", *COLUMNS)
        twinudf.register(session)
        check_queries(table, "pandas")
        twinudf.register(session, route="jvm")
        check_queries(table, "jvm")
        session.udf.register("url_quote", lambda text: "theirs")
        twinudf.register(session, route="pandas")
        assert table.selectExpr("url_quote(text)", "twin_url_quote(' ')").first() == (
            "theirs",
            "%20",
        )
        session.udf.register("word_count", lambda text: "theirs too")
        for again in ("pandas", "jvm"):
            twinudf.register(session, route=again)
            assert table.selectExpr("word_count(text)").first()[0] == "theirs too"


def test_the_plans_text_agrees_with_the_plan(queries):
    """Only the text is there to read on Spark Connect."""
    table = queries.table(*COLUMNS.values()).toDF("id", *COLUMNS)
    result = table.where(T.word_count("text") > 0).select(T.cosine_similarity("floats", [3, 4]))
    result = result.distinct().withColumn("url_quote(text)", F.lit(1))
    found = {(name, gpu) for name, _, gpu in plans.jvm_uses(plans.settled_text_of(result))}
    gpu = queries.device == "gpu"
    assert found == {("word_count", gpu), ("cosine_similarity", gpu)}, plans.text_of(result)


@pytest.mark.skipif(find_gpu() is not None, reason="this machine has a GPU")
def test_asking_for_a_gpu_that_is_not_there(spark):
    with pytest.raises(twinudf.SetupError, match="nvidia-smi finds none"):
        twinudf.register(spark.newSession(), route="pandas", device="gpu")


@pytest.mark.skipif(find_spark().version < "4", reason="PySpark 3.5 holds no Connect server")
@pytest.mark.skipif(not find_spec("grpc_status"), reason="Connect's client is not installed")
@pytest.mark.slow
@isolated
def test_spark_connect(tmp_path):
    builder = SparkSession.builder.config("spark.connect.grpc.binding.address", "127.0.0.1")
    spark = builder.remote("local[2]").getOrCreate()
    table = routes.Queries(spark, tmp_path).table(*COLUMNS.values()).toDF("id", *COLUMNS)

    good, artifacts._FOLDER = artifacts._FOLDER, tmp_path
    (tmp_path / "twinudf-cpu.jar").write_bytes(b"PK\5\6" + bytes(18))  # a jar with no classes
    with pytest.raises(twinudf.SetupError, match="refuses twinudf's jar"):
        twinudf.register(spark, route="jvm")
    with pytest.warns(UserWarning, match=f"takes the {best_route(spark)} route.*refuses its jar"):
        twinudf.register(spark)
    assert "refused the jar" in check_queries(table, best_route(spark))[0].reason
    twinudf.register(spark, route="pandas")
    check_queries(table, "pandas")
    if not find_gpu():
        twinudf.register(spark, device="gpu")
        with pytest.raises(Exception, match="cannot use the GPU"):
            table.select(T.word_count("text")).collect()

    artifacts._FOLDER = good
    second = SparkSession.builder.remote(f"sc://{spark.client._builder.endpoint}").create()
    table = routes.Queries(second, tmp_path).table(*COLUMNS.values()).toDF("id", *COLUMNS)
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "twinudf")
        twinudf.register(second)
        twinudf.register(second, device="cpu")
    check_queries(table, "jvm")

    doubled = twinudf.udf(lambda n: 2 * n, "long")
    with pytest.warns(twinudf.NotCompiledWarning, match="on this Spark Connect server"):
        query = second.range(3, 4).select(doubled("id"))
    assert query.first()[0] == 6
    assert "on this Spark Connect server" in str(twinudf.explain(query, show=False))
    with pytest.raises(twinudf.NotCompiledError, match="on this Spark Connect server"):
        twinudf.udf(doubled.func, strict=True)("id")


@pytest.mark.slow
@isolated
def test_workers_take_the_gpu_that_spark_assigns(tmp_path):
    """With no GPU, the address is made up and only its arrival is checked."""
    address = "0" if find_gpu() else "3"
    script = Path(tmp_path, "gpus.sh")
    script.write_text(f'#!/bin/sh\necho \'{{"name": "gpu", "addresses": ["{address}"]}}\'\n')
    script.chmod(0o755)
    os.environ.setdefault("SPARK_SCALA_VERSION", "2.13")
    settings = {
        "spark.worker.resource.gpu.discoveryScript": str(script),
        **{f"spark.{who}.resource.gpu.amount": "1" for who in ("worker", "executor")},
        "spark.task.resource.gpu.amount": "0.5",
    }
    spark = (
        SparkSession.builder.master("local-cluster[1,2,1024]").config(map=settings).getOrCreate()
    )
    twinudf.register(spark, route="pandas", device="gpu" if find_gpu() else "auto")

    def seen(words):
        from twinudf.compute import gpus

        return 10 * words + gpus._ordinal

    words = T.word_count(F.lit("a b"))
    result = spark.range(0, 4, 1, 2).select(twinudf.paired("int")(seen).gpu(seen)(words))
    assert set(result.collect()) == {(20 + int(address),)}
