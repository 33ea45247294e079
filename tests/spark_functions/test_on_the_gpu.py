"""What only a GPU shows: the rows that kernels hand back, and the report."""

import pytest

import twinudf
from support import builtins

pytestmark = pytest.mark.gpu


@pytest.fixture(autouse=True)
def _any_size(setting):
    setting("spark.twinudf.minInputBytes", "0")


def test_every_example_stays_on_the_gpu(spark, tmp_path):
    df, calls = builtins.examples(spark, tmp_path)
    explained = twinudf.explain(df.selectExpr(*calls.values()), show=False)
    assert not explained.off_gpu
    assert {use.device for use in explained} == {"gpu"}


def test_spark_has_the_rows_that_a_kernel_cannot_decide(spark, frame, setting):
    df = frame({"s": ["12", "٣", "x", None]})
    assert df.selectExpr("int(try_to_number(s, '99'))").collect() == [(12,), (3,), (None,), (None,)]
    [ran] = [one for one in twinudf.report(spark).built_ins if one.name == "try_to_number"]
    assert ran.handed_over["a number has a character that is not ASCII"] >= 1

    with pytest.raises(Exception, match="MISMATCH_INPUT") as ours:
        df.selectExpr("to_number(s, '99')").collect()
    guarded = "CASE WHEN s = 'x' THEN 0 WHEN to_number(s, '99') > 5 THEN 1 END"
    assert df.selectExpr(guarded).collect() == [(1,), (None,), (0,), (None,)]
    in_turn = df.where("try_to_number(s, '99') > 5 AND to_number(s, '99') < 20")
    assert in_turn.collect() == [("12",)]
    setting("spark.rapids.sql.enabled", "false")
    with pytest.raises(Exception, match="MISMATCH_INPUT") as sparks:
        df.selectExpr("to_number(s, '99')").collect()
    assert ours.type is sparks.type


def test_in_every_kind_of_operator(spark, frame, setting, tmp_path):
    frame({"n": [3, 1, 3, None, 25, 4]}, files=2).selectExpr("n", "n AS p").write.partitionBy(
        "p"
    ).parquet(str(tmp_path / "t"))
    spark.read.parquet(str(tmp_path / "t")).createOrReplaceTempView("numbers")
    setting("spark.sql.autoBroadcastJoinThreshold", "-1")
    queries = [
        "SELECT factorial(n), count(*), max(factorial(n + 1)) FROM numbers GROUP BY 1 ORDER BY 1",
        "SELECT a.n FROM numbers a JOIN numbers b ON factorial(a.n) = factorial(b.n) ORDER BY 1",
        "SELECT n, rank() OVER (PARTITION BY factorial(n) ORDER BY n) FROM numbers ORDER BY n",
        "SELECT n FROM numbers WHERE factorial(p) > 2 ORDER BY factorial(n) DESC LIMIT 2",
        "SELECT explode(transform(array(n, 2), x -> factorial(x))) AS f FROM numbers ORDER BY f",
        "SELECT n FROM numbers WHERE n < (SELECT max(factorial(n)) FROM numbers) ORDER BY n",
    ]
    ours = [spark.sql(query).collect() for query in queries]
    assert "factorial" not in {one.name for one in twinudf.report(spark).off_gpu}
    setting("spark.rapids.sql.enabled", "false")
    assert ours == [spark.sql(query).collect() for query in queries]


def test_the_report_names_what_left_the_gpu(spark, frame):
    df = frame({"x": [1.0]})
    df.selectExpr("sec(x)").collect()
    df.selectExpr("java_method('java.lang.Math', 'abs', x)").collect()
    report = twinudf.report(spark)
    kinds = {one.name: one.kind for one in report.off_gpu}
    assert (kinds["sec"], kinds["java_method"], kinds["Project"]) == (
        "bridge",
        "function",
        "operator",
    )
    assert "sec goes through the plugin's CPU bridge" in str(report)
