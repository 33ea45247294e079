"""Runs a query with its Python functions compiled and without, in a session like `fast`."""

from itertools import groupby

import twinudf
from support.beside_python import without_the_plugin
from twinudf.spark import plans


def same_rows(spark, query, *, in_order=True):
    """Gives the report, by name. Rows are compared as text, which tells -0.0 and NaN apart."""
    ours = query()
    found = list(map(repr, ours.collect()))
    spark.conf.set("spark.twinudf.compile", False)
    try:
        with without_the_plugin(spark):
            theirs = query()
            expected = list(map(repr, theirs.collect()))
    finally:
        spark.conf.set("spark.twinudf.compile", True)
    arrange = list if in_order else sorted
    assert ours.schema == theirs.schema
    assert arrange(found) == arrange(expected)
    return {udf.name: udf for udf in twinudf.report(spark)}


def handed(udf):
    return sum(udf.handed_over.values())


def check_frames_that_keep_every_row(spark, adapts):
    """`applyInPandas` by a column, by an expression and by nothing. Gives the query."""

    def doubled(price):
        if price == 2.5:
            print("an odd price")
        return price * 2

    def by_key(key, frame):
        return frame.assign(twice=frame.price.apply(doubled), shop=key[0])

    def by_any(frame):
        return frame.assign(twice=frame.price.apply(doubled))

    columns = "shop string, price double, twice double"
    df = spark.range(0, 60, 1, 2).selectExpr("string(id % 7) AS shop", "id % 13 / 4 AS price")

    def query():
        others = [df.groupBy(*keys) for keys in ([df.price > 1], [])]
        frames = [groups.applyInPandas(by_any, columns) for groups in others]
        return df.groupBy("shop").applyInPandas(by_key, columns).union(frames[0]).union(frames[1])

    with plans.setting(df, "spark.sql.adaptive.enabled", str(adapts)):
        shops = [row.shop for row in query().collect()[:60]]
        assert len([*groupby(shops)]) == 7
        found = same_rows(spark, query, in_order=False)
    assert all(0 < handed(found[name]) < found[name].rows for name in ("by_key", "by_any"))
    return query()
