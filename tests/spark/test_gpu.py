"""What only a GPU under the plugin can show."""

import pyarrow as pa
import pytest
from py4j.protocol import Py4JJavaError
from pyspark.sql import functions as F

import twinudf
from support import builtins, oracles
from support.inputs import strings, texts
from support.routes import evaluate_columnar
from twinudf import functions as T

pytestmark = pytest.mark.gpu


def test_sparks_url_functions_stay_on_the_gpu(queries, setting):
    table = queries.table(strings(texts()))
    decoded = oracles.each(oracles.try_url_decode, texts(), queries.lenient)
    assert queries.collect(table, F.expr("try_url_decode(c0)")) == decoded
    repaired = oracles.each(lambda raw: oracles.java_text(raw).encode(), texts())
    assert queries.collect(table, F.expr("url_decode(url_encode(c0))")) == repaired
    with pytest.raises(Exception, match="CANNOT_DECODE_URL"):
        table.select(F.url_decode("c0")).collect()
    setting("spark.twinudf.replaceBuiltins", "false")
    assert not twinudf.explain(table.select(F.url_decode("c0")))


def test_explain_sees_a_fallback(queries, setting):
    setting("spark.rapids.sql.expression.ScalaUDF", "false")
    result = queries.table(pa.array(["a b"])).select(T.word_count("c0"))
    assert result.collect() == [(2,)]
    assert [placement.device for placement in twinudf.explain(result)] == ["cpu"]


def test_out_of_memory_at_any_allocation_leaks_nothing(spark):
    jvm = spark._jvm
    cudf, rmm_spark = jvm.ai.rapids.cudf, jvm.com.nvidia.spark.rapids.jni.RmmSpark
    rows = spark.sparkContext._gateway.new_array(jvm.java.lang.String, 2)
    rows[0], rows[1] = "a%20b", "%"
    columns = [cudf.ColumnVector.fromStrings(rows)]
    function, task, gpu_only = jvm.io.twinudf.java.TryUrlDecode(), 1 << 40, 2
    rmm_spark.currentThreadIsDedicatedToTask(task)
    try:
        before = cudf.Rmm.getTotalBytesAllocated()
        for allowed in range(8):  # it allocates eight blocks
            rmm_spark.forceRetryOOM(rmm_spark.getCurrentThreadId(), 1, gpu_only, allowed)
            with pytest.raises(Py4JJavaError, match="GpuRetryOOM"):
                evaluate_columnar(spark, function, columns)
            assert cudf.Rmm.getTotalBytesAllocated() == before
        evaluate_columnar(spark, function, columns).close()
        assert cudf.Rmm.getTotalBytesAllocated() == before
    finally:
        rmm_spark.taskDone(task)
        columns[0].close()


def test_the_plugin_retries_out_of_memory(queries, setting):
    table = queries.table(pa.array(["a%20b", None]))
    setting("spark.rapids.sql.test.injectRetryOOM", "num_ooms=1,skip=3,type=GPU")
    assert queries.collect(table, T.url_decode("c0")) == [b"a b", None]


def test_a_result_over_2_gib(spark):
    """800 MB of slashes encode to 2.4 GB."""
    text = F.concat(F.lit("/" * 8000), (F.col("id") % 10).cast("string"))
    batch = spark.range(0, 100_000, 1, 1).select(T.url_encode(text).alias("encoded"))
    total = batch.select(F.sum(F.octet_length("encoded")))
    plugin = spark._jvm.java.util.Properties()
    loader = spark._jsparkSession.sharedState().jarClassLoader()
    plugin.load(loader.getResourceAsStream("rapids4spark-version-info.properties"))
    if plugin.getProperty("version") >= "26.08":
        assert total.collect() == [(100_000 * 24_001,)]
    else:
        with pytest.raises(Exception, match="a string column holds at most 2 GiB"):
            total.collect()


def test_sparks_own_functions_stay_on_the_gpu(queries, setting):
    table, calls = builtins.table(queries), builtins.replaced(queries.spark)
    found = builtins.answers(table, calls)
    assert {use.device for use in twinudf.explain(table.selectExpr(*calls), show=False)} == {"gpu"}
    setting("spark.rapids.sql.enabled", "false")
    assert found == builtins.answers(table, calls)


def test_sparks_own_functions_take_any_text(queries, setting):
    table, calls = builtins.hard_texts(queries, 70_000)  # too long for the kernel
    found = builtins.answers(table, calls)
    assert {use.device for use in twinudf.explain(table.selectExpr(*calls), show=False)} == {"gpu"}
    setting("spark.rapids.sql.enabled", "false")
    assert found == builtins.answers(table.repartition(1), calls)


@pytest.mark.parametrize("decode", ["url_decode", "twin_url_decode"])
def test_a_guard_that_holds_on_the_cpu(queries, decode):
    """Only the rows of kind 1 can be decoded."""
    kinds, urls = pa.array([1, 2, None, 1]), pa.array(["a%20b", "%zz", "%", "c"])
    table, call = queries.table(kinds, urls), f"{decode}(c1)"
    is_bad = "NOT (c0 <=> 1)"
    values = table.selectExpr(
        f"CASE WHEN {is_bad} THEN 0 WHEN {call} = 'c' THEN 1 WHEN {call} > '' THEN 2 END",
        f"coalesce(IF({is_bad}, 'none', NULL), {call}, 'empty')",
    )
    assert values.collect() == [(2, "a b"), (0, "none"), (0, "none"), (1, "c")]
    kept = table.where(f"(c0 = 1 OR length(c1) > 9) AND {call} > 'a' AND length({call}) < 3")
    assert [row.c1 for row in kept.collect()] == ["c"]
    for query in (values, kept):
        assert {use.device for use in twinudf.explain(query, show=False)} == {"gpu"}
