"""Sessions that were started without twinudf."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

import twinudf
from support.isolated import isolated
from twinudf import artifacts
from twinudf import functions as T
from twinudf.features import Categorify, Workflow
from twinudf.spark.state import activate

WORDS = "SELECT sum(word_count(repeat('a ', id))) FROM range(0, 10, 1, 4)"


@pytest.mark.parametrize("route", ["jvm", "pandas"])
def test_registering_again_logs_no_warning(spark, route):
    session, log4j = spark.newSession(), spark._jvm.org.apache.logging.log4j
    twinudf.register(session, route=route)
    log = spark._jvm.java.io.StringWriter()
    appender = log4j.core.appender.WriterAppender.createAppender(None, None, log, "t", False, True)
    appender.start()
    logger = log4j.LogManager.getLogger(
        "org.apache.spark.sql.catalyst.analysis.SimpleFunctionRegistry"
    )
    level = logger.getLevel()
    logger.addAppender(appender)
    logger.setLevel(log4j.Level.WARN)
    try:
        twinudf.register(session)
        assert log.toString() == ""
        for _ in range(2):
            session.udf.register("same", lambda text: text)
        assert "replaced a previously registered function" in log.toString()
    finally:
        logger.removeAppender(appender)
        logger.setLevel(level)
        activate(spark)


@pytest.mark.slow
@pytest.mark.smoke
@isolated
def test_running_sessions_with_executors_in_other_jvms(tmp_path):
    os.environ.setdefault("SPARK_SCALA_VERSION", "2.13")
    artifacts._FOLDER = shutil.copytree(artifacts._FOLDER, tmp_path / 'an "odd" folder')
    spark = SparkSession.builder.master("local-cluster[2,1,1024]").getOrCreate()
    spark.range(10).count()
    spark.udf.register("url_quote", lambda text: "theirs")

    texts = spark.range(0, 10, 1, 4).select(F.expr("repeat('a ', id)").alias("text"))
    assert texts.select(F.sum(T.word_count("text"))).first()[0] == 45
    twinudf.register(spark)
    assert spark._jsparkSession.experimental().extraOptimizations().size() == 1
    assert spark.sql("SELECT url_quote(' '), twin_url_quote(' ')").first() == ("theirs", "%20")

    second = spark.newSession()
    assert not second.catalog.functionExists("twin_word_count")
    with ThreadPoolExecutor(1) as thread:
        thread.submit(twinudf.register, second).result()
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(lambda: second.sql(WORDS).first()[0]).result() == 45
    assert spark.sql(WORDS).first()[0] == 45


@pytest.mark.slow
@isolated
def test_a_workflow_brings_the_jar_to_each_new_cluster_and_takes_no_name(tmp_path):
    os.environ.setdefault("SPARK_SCALA_VERSION", "2.13")
    workflow = Workflow(["id"] >> Categorify(vocabs={"id": [1]}), work_dir=tmp_path)
    for _ in range(2):
        spark = SparkSession.builder.master("local-cluster[1,1,1024]").getOrCreate()
        result = workflow.transform(spark.range(2))
        assert [row.id for row in result.collect()] == [2, 3]
        assert [use.function for use in twinudf.explain(result)] == ["vocabulary_id"]
        assert not spark.catalog.functionExists("word_count")
        spark.stop()


@pytest.mark.smoke
@isolated
def test_class_names_after_register(tmp_path):
    spark = SparkSession.builder.master("local[2]").enableHiveSupport().getOrCreate()
    twinudf.register(spark)
    spark.sql("CREATE TEMPORARY FUNCTION wc AS 'io.twinudf.hive.WordCount'")
    spark.udf.registerJavaFunction("quoted", "io.twinudf.java.UrlQuote")
    result = spark.sql(
        "SELECT wc(id || ' a'), quoted(id || ' a'), word_count(id || '') FROM range(1)"
    )
    assert result.collect() == [(2, "0%20a", 1)]
    assert len(twinudf.explain(result)) == 2

    spark.stop()
    assert twinudf.session(master="local[1]").sql(WORDS).first()[0] == 45
    with pytest.raises(twinudf.SetupError, match="A GPU was asked for"):
        twinudf.session(device="gpu")


@pytest.mark.slow
@pytest.mark.smoke
@isolated
def test_the_extension_alone(tmp_path):
    settings = {"spark.jars": twinudf.jar_path(), "spark.sql.extensions": "io.twinudf.Extensions"}
    spark = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    asking = spark.newSession()
    assert not spark.catalog.functionExists("word_count")
    assert spark.sql(WORDS.replace("word_count", "twin_word_count")).first()[0] == 45
    asking.conf.set("spark.twinudf.bareNames", "true")
    result = asking.sql(WORDS)
    assert result.first()[0] == 45
    assert "WordCount[].apply" in result._jdf.queryExecution().optimizedPlan().toString()


@pytest.mark.slow
@pytest.mark.rapids_udf_example_native
@isolated
def test_the_rapids_jar_without_the_plugin(tmp_path):
    spark = SparkSession.builder.config("spark.jars", twinudf.jar_path(rapids=True)).getOrCreate()
    with pytest.raises(twinudf.SetupError, match="RAPIDS jar but not the RAPIDS plugin"):
        twinudf.register(spark)


def test_an_unknown_route(spark):
    with pytest.raises(ValueError, match="route must be one of"):
        twinudf.register(spark, route="fast")
