"""A user's own function wins over a name without `twin_`, whenever it is made."""

import os
import re
from contextlib import contextmanager
from pathlib import Path

import pytest
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

import twinudf
from support.isolated import isolated
from twinudf import functions as T
from twinudf.spark.state import activate, version_of

# Spark 3.5 has no SQL functions, so the user's word_count is a Hive class: the length of the text.
LENGTH = "AS 'org.apache.hadoop.hive.ql.udf.generic.GenericUDFLength'"
CALL = "word_count('a,b,c')"
OURS, THEIRS = 1, 5


@pytest.fixture(params=["jvm", pytest.param("pandas", marks=pytest.mark.rapids_udf_example_native)])
def registered(request, spark):
    def make():
        session = spark.newSession()
        session.conf.set("spark.twinudf.bareNames", "false")
        twinudf.register(session, route=request.param)
        return session

    yield make
    activate(spark)


@contextmanager
def persistent(session, name="word_count", definition=LENGTH):
    session.sql(f"CREATE FUNCTION {name} {definition}")
    try:
        yield
    finally:
        session.sql(f"DROP FUNCTION {name}")


def answer(session):
    return session.sql(f"SELECT {CALL}").first()[0]


@pytest.mark.smoke
def test_a_persistent_function_made_before_or_after(spark, registered):
    early = registered()
    assert answer(early) == OURS
    with persistent(early):
        assert early.range(1).selectExpr(CALL).first()[0] == THEIRS
        late = registered()
        late.sql(f"CREATE VIEW their_view AS SELECT {CALL} AS n")
        assert late.table("their_view").first()[0] == answer(late) == THEIRS
        late.sql("DROP VIEW their_view")
        assert late.sql("SELECT twin_word_count('a,b,c')").first()[0] == OURS


@pytest.mark.smoke
def test_a_temporary_function_made_after(registered):
    session = registered()
    session.sql(f"-- the user's own\nCREATE TEMPORARY FUNCTION `Word_Count` {LENGTH}")
    twinudf.register(session)
    assert answer(session) == THEIRS
    session.udf.register("url_quote", lambda text: "theirs")
    assert session.sql("SELECT url_quote(' ')").first()[0] == "theirs"


def test_a_function_of_another_schema_or_made_by_another_session(spark, registered):
    session, other = registered(), registered()
    spark.sql("CREATE DATABASE IF NOT EXISTS theirs")
    with persistent(spark.newSession(), "theirs.word_count"):
        assert answer(session) == OURS
        session.catalog.setCurrentDatabase("theirs")
        assert session.range(1).selectExpr(CALL).first()[0] == THEIRS
    with persistent(spark.newSession()):
        assert answer(other) == THEIRS


def test_every_way_to_call_finds_a_sql_function(spark):
    if version_of(spark) < (4, 0):
        pytest.skip("SQL functions came with Spark 4")
    first, second = spark.newSession(), spark.newSession()
    assert answer(first) == answer(second) == OURS
    definition = "(s STRING) RETURNS INT RETURN size(split(s, ','))"
    with persistent(spark.newSession(), definition=definition):
        assert first.range(1).selectExpr(CALL).first()[0] == 3
        assert second.range(1).select(F.call_function("word_count", F.lit("a,b"))).first()[0] == 2


@pytest.mark.smoke
@isolated
def test_only_register_adds_them(tmp_path):
    settings = Path(os.environ["SPARK_CONF_DIR"], "spark-defaults.conf").read_text()
    Path("spark-defaults.conf").write_text(re.sub(".*ConnectionURL.*", "", settings))
    os.environ["SPARK_CONF_DIR"] = str(tmp_path)  # so a metastore would be a folder here
    spark = SparkSession.builder.master("local[1]").config(
        map={"spark.jars": twinudf.jar_path(), "spark.sql.extensions": "io.twinudf.Extensions"}
    )
    spark = spark.enableHiveSupport().getOrCreate()
    calls = twinudf.udf(lambda n: n + 1, "long")("id"), T.word_count(F.lit("a b"))
    assert spark.range(1).select(*calls).first() == (1, 2)
    registry = spark._jsparkSession.sessionState().functionRegistry()
    assert "twin_word_count" in (names := registry.listFunction().mkString(" "))
    assert "word_count" not in names.replace("twin_word_count", "")
    twinudf.register(spark)
    assert answer(spark) == OURS
    assert not (tmp_path / "metastore_db").exists()
