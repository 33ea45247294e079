"""The plugin takes a workflow's functions. In explainOnly mode it needs no GPU."""

import os

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.sql import DataFrameWriter, SparkSession

from support import workflows
from support.isolated import isolated
from twinudf import features as ops
from twinudf.deploy import plugin
from twinudf.deploy.machine import find_spark
from twinudf.spark.explain import plugin_verdicts


@pytest.mark.rapids_udf_example_native
@pytest.mark.skipif(
    not plugin.SUPPORTED_SPARKS.fullmatch(find_spark().version),
    reason="no plugin supports this Spark",
)
@pytest.mark.slow
@isolated
def test_the_plugin_accepts_every_plan(tmp_path):
    settings = {
        "spark.jars": str(plugin.find_plugin(find_spark(), 13, os.getenv("TWINUDF_PLUGIN_JAR"))),
        "spark.plugins": plugin.PLUGIN_CLASS,
        "spark.rapids.sql.mode": "explainOnly",
        "spark.rapids.sql.rowBasedUDF.enabled": "false",
        "spark.rapids.sql.expression.cpuBridge.enabled": "false",
        "spark.sql.session.timeZone": "Asia/Tokyo",
        "spark.executorEnv.TZ": "America/New_York",
    }
    spark = SparkSession.builder.config(map=settings).getOrCreate()
    pq.write_table(pa.table(workflows.EVENTS), tmp_path / "table")
    df, plans, write = spark.read.parquet("table"), [], DataFrameWriter.parquet
    DataFrameWriter.parquet = lambda self, path: (plans.append(self._df), write(self, path))

    result = ops.Workflow(workflows.with_functions()).fit_transform(df)
    in_sql = ops.Workflow(workflows.with_sql()).fit_transform(df)
    for plan in [result, in_sql, *plans]:
        assert "!" not in (verdicts := plugin_verdicts(plan)), verdicts
    assert "Python" not in (verdicts := plugin_verdicts(result, "ALL")), verdicts
    assert verdicts.count("UDF>") >= 5, verdicts
    assert [row.hour for row in result.orderBy("row").collect()] == [21, 23, 1]
