"""One query twice, with twinudf.udf and with PySpark's own."""

from collections import Counter
from contextlib import contextmanager

from pyspark.sql import functions as F

import twinudf
from twinudf.spark.jar import plugin_is_on


def placed(df):
    return {(p.route, p.device) for p in twinudf.explain(df, show=False)}


def compiled_here(spark):
    return {("jvm", "gpu" if plugin_is_on(spark) else "cpu")}


def handed_over(df):
    return sum((Counter(p.handed_over) for p in twinudf.explain(df, show=False)), Counter())


@contextmanager
def without_the_plugin(spark):
    before = spark.conf.get("spark.rapids.sql.enabled", "true")
    spark.conf.set("spark.rapids.sql.enabled", False)
    try:
        yield
    finally:
        spark.conf.set("spark.rapids.sql.enabled", before)


def assert_same_rows(query, arrow=None, *, in_order=True, places=None):
    """`query` takes a function like `udf`, and gives a DataFrame. This gives back our one."""
    ours, theirs = (
        query(lambda f, kind, make=make: make(f, kind, useArrow=arrow))
        for make in (twinudf.udf, F.udf)
    )
    assert ours.schema == theirs.schema
    with without_the_plugin(ours.sparkSession):
        expected = list(map(repr, theirs.collect()))
    found = list(map(repr, ours.collect()))
    assert found == expected if in_order else sorted(found) == sorted(expected)
    assert placed(ours) == (places or compiled_here(ours.sparkSession))
    return ours


def assert_as_python(df, calls, arrow=None):
    """Each call is a function, its type and its columns."""

    def query(udf):
        return df.select([udf(function, kind)(*columns) for function, kind, *columns in calls])

    return assert_same_rows(query, arrow)
