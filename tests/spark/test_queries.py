"""The registered functions as parts of queries."""

from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from pyspark.errors import AnalysisException
from pyspark.ml.linalg import Vectors
from pyspark.sql import functions as F

import twinudf
from support.routes import Java
from twinudf import functions as T

pytestmark = pytest.mark.smoke


@pytest.fixture(scope="module")
def table(queries):
    columns = {
        "text": pa.array(["a b", "c d", "e", None]),
        "number": pa.array([1, 2, 3, 4], pa.int32()),
        "floats": pa.array([[3, 4], [4, 3], [0, 0], None], pa.list_(pa.float32())),
        "doubles": pa.array([[3.0, 4.0]] * 4),
        "price": pa.array([Decimal("1.25")] * 4, pa.decimal128(12, 2)),
    }
    table = queries.table(*columns.values()).toDF("id", *columns)
    table.createOrReplaceTempView("t")
    return table


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("word_count(number)", "word_count: text must be STRING, got INT"),
        ("twin_url_decode(floats)", "url_decode: url must be STRING, got ARRAY<FLOAT>"),
        ("word_count()", r"word_count: takes 1 argument \(text\), got 0"),
        ("word_count(text, text)", r"word_count: takes 1 argument \(text\), got 2"),
        ("word_count(text => text)", "word_count: takes no named arguments"),
        ("decimal_fraction(number)", "decimal_fraction: value must be DECIMAL, got INT"),
        ("cosine_similarity(floats, text)", "b must be ARRAY<FLOAT> or ARRAY<DOUBLE>, got STRING"),
    ],
)
def test_mistakes_fail_in_planning(table, call, message):
    with pytest.raises(AnalysisException, match=message):
        table.selectExpr(call)


@pytest.mark.parametrize(
    ("class_name", "arguments", "message"),
    [
        ("WordCount", "number", "word_count: text must be STRING, got INT"),
        ("UrlQuote", "text, text", "url_quote: takes 1 argument"),
        ("CosineSimilarity", "floats, doubles", "got ARRAY<FLOAT> and ARRAY<DOUBLE>"),
    ],
)
def test_hive_mistakes_fail_in_planning(queries, table, class_name, arguments, message):
    function = queries.hive_function(f"io.twinudf.hive.{class_name}")
    with pytest.raises(AnalysisException) as failure:
        table.selectExpr(f"{function}({arguments})")
    # Spark 4.3 puts its own message in front, and ours in the cause.
    shown = table.sparkSession.version < "4.3"
    assert message in (str(failure.value) if shown else failure.value._origin.getCause().toString())


def test_a_java_udf_names_a_wrong_type(spark, tmp_path):
    with pytest.raises(Exception, match="word_count: text must be STRING, got INT"):
        Java(spark, tmp_path)("word_count", pa.array([1], pa.int32()))


@pytest.mark.parametrize(
    ("call", "kind"),
    [
        ("cosine_similarity(floats, floats)", "float"),
        ("cosine_similarity(floats, doubles)", "double"),
        ("cosine_similarity(array(1, 2.5), floats)", "float"),
        ("cosine_similarity(doubles, array(1F, 2F))", "double"),
        ("cosine_similarity(array(1, 2), array(3, 4))", "double"),
        ("cosine_similarity(floats, NULL)", "float"),
        ("decimal_fraction(price)", "decimal(12,2)"),
        ("word_count(NULL)", "int"),
    ],
)
def test_result_types(table, call, kind):
    result = table.selectExpr(call)
    assert result.dtypes[0][1] == kind
    assert len(result.collect()) == 4


@pytest.mark.parametrize(
    "query", [[3, 4], (3.0, 4.0), np.array([3e-9, 4e-9], np.float32), Vectors.dense(3, 4)]
)
def test_a_constant_vector(queries, table, query):
    expected = pytest.approx([1, 0.96, None, None], abs=6e-8)  # as floats
    assert queries.collect(table, T.cosine_similarity("floats", query)) == expected
    assert queries.collect(table, T.cosine_similarity(query, table.floats)) == expected


def test_odd_constant_vectors(queries, table):
    def first(query):
        return queries.collect(table, T.cosine_similarity("doubles", query))[0]

    assert first([1, None]) is None
    assert np.isnan(first([float("-inf"), float("nan")]))
    for query in ([1, 2, 3], []):
        with pytest.raises(Exception, match=f"same length, got 2 and {len(query)}"):
            first(query)


@pytest.mark.parametrize(
    ("function", "arguments"),
    [(T.word_count, [3]), (T.cosine_similarity, ["a", 3]), (T.cosine_similarity, ["a", ["1)--"]])],
)
def test_python_mistakes_fail_at_the_call(spark, function, arguments):
    with pytest.raises(TypeError, match=f"{function.__name__}: .* must"):
        function(*arguments)


def test_a_column_is_named_as_the_call(table):
    assert table.select(T.word_count("text")).columns == ["word_count(text)"]
    assert table.select(T.cosine_similarity("floats", [1, 2])).columns == ["cosine_similarity"]


@pytest.mark.parametrize("collation", ["UTF8_BINARY", "UTF8_LCASE"])
def test_collated_text(spark, table, collation):
    if spark.version < "4":
        pytest.skip("Spark 3.5 has no collations")
    text = f"CAST(text AS STRING COLLATE {collation})"
    result = table.selectExpr(f"word_count({text})", f"url_encode({text} COLLATE {collation})")
    assert result.first() == (2, "a+b")


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("SELECT word_count('a b c'), url_quote('a b')", [(3, "a%20b")]),
        (
            "SELECT word_count(text), count(*) FROM t GROUP BY word_count(text) ORDER BY 1",
            [(None, 1), (1, 1), (2, 2)],
        ),
        ("SELECT id FROM t WHERE word_count(text) = (SELECT min(word_count(text)) FROM t)", [(2,)]),
        ("SELECT transform(array(text, ''), x -> word_count(x)) FROM t WHERE id = 0", [([2, 0],)]),
        ("SELECT count(*) FROM t a JOIN t b ON word_count(a.text) = b.number", [(3,)]),
        (
            "SELECT IF(id = 0, twin_url_decode(IF(id = 0, '%41', '%')), '') FROM t WHERE id < 2",
            [("A",), ("",)],
        ),
    ],
)
def test_sql(spark, table, query, expected):
    assert spark.sql(query).collect() == expected


def test_interpreted_evaluation(queries, table, setting):
    setting("spark.sql.codegen.wholeStage", "false")
    setting("spark.sql.codegen.factoryMode", "NO_CODEGEN")
    assert queries.collect(table, T.word_count(T.url_decode("text"))) == [2, 2, 1, None]


def test_the_cpu_plan_converts_no_value(table, setting):
    setting("spark.rapids.sql.enabled", "false")
    result = table.select(T.word_count("text"))
    assert "WordCount[].apply" in result._jdf.queryExecution().executedPlan().toString()
    assert [placement.device for placement in twinudf.explain(result)] == ["cpu"]


def test_explain_before_and_after_an_adaptive_query(queries, table, capsys):
    result = table.groupBy(T.word_count("text")).agg(F.max(T.url_quote("text")))
    expected = {("word_count", queries.device), ("url_quote", queries.device)}
    assert {(p.function, p.device) for p in twinudf.explain(result)} == expected
    result.collect()
    assert {(p.function, p.device) for p in twinudf.explain(result)} == expected
    printed = capsys.readouterr().out
    assert f"word_count runs on the {queries.device.upper()}. It is " in printed
    assert "Fix" not in printed


def test_explain_names_what_never_runs(spark, table):
    local = spark.sql("SELECT word_count(text) FROM VALUES ('a') AS v(text)")
    assert [placement.device for placement in twinudf.explain(local)] == ["none"]
    assert "no twinudf function" in str(twinudf.explain(table))
