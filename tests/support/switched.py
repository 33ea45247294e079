"""Runs a query with its Python functions compiled and without, in a session like `fast`."""

from functools import reduce
from itertools import groupby

import pandas as pd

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


def check_frames_that_suit_the_gpu(spark, adapts):
    """`applyInPandas` of each row and of each group, by a column and by an expression.

    Gives the query.
    """

    def doubled(price):
        if price == 2.5:
            print("an odd price")
        return price * 2

    def by_key(key, frame):
        return frame.assign(twice=frame.price.apply(doubled), shop=key[0])[columns]

    def by_any(frame):
        return frame.assign(twice=frame.price.apply(doubled))[columns]

    def of_key(key, frame):
        return pd.DataFrame([(key[0], frame.price.sum(), doubled(frame.price.max()))])

    def of_any(frame):
        return pd.DataFrame([(None, frame.price.sum(), doubled(frame.price.max()))])

    columns, schema = ["shop", "price", "twice"], "shop string, price double, twice double"
    df = spark.range(0, 60, 1, 2).selectExpr(
        "string(id % 13) AS shop",
        "if(id = 7, NULL, id % 13 / 4) AS price",
        "timestamp_seconds(id) AS sold",
        "cast(id AS decimal(9, 2)) AS paid",
    )
    twice = [df.price * 2 + 1] * 2
    keys = {by_key: ["shop"], by_any: [df.price > 1], of_key: ["shop"], of_any: twice}

    def query():
        frames = (
            df.groupBy(*key).applyInPandas(function, schema) for function, key in keys.items()
        )
        return reduce(lambda whole, part: whole.union(part), frames)

    with plans.setting(df, "spark.sql.adaptive.enabled", str(adapts)):
        shops = [row.shop for row in query().collect()[:60]]
        assert len([*groupby(shops)]) == 13
        found = same_rows(spark, query, in_order=False)
        in_three = df.repartition(3, "shop").groupBy("shop").applyInPandas(by_key, schema)
        assert in_three.rdd.getNumPartitions() == 3
    for function in keys:
        assert 0 < handed(found[function.__name__]) < found[function.__name__].rows
    return query()


def check_frames_that_would_leave_the_gpu(spark, has_the_plugin):
    def dear(frame):
        return frame[frame.price > 1]

    def query():
        return df.groupBy("shop").applyInPandas(dear, df.schema)

    df = spark.range(9).selectExpr("string(id % 2) AS shop", "id / 4 AS price")
    for adapts in (True, False):
        settings = {"spark.sql.adaptive.enabled": str(adapts), "spark.twinudf.strict": "true"}
        with plans.settings(df, settings):
            routes = {use.route for use in twinudf.explain(query(), show=False)}
            assert routes == {"python" if has_the_plugin and not adapts else "jvm"}
            assert len(query().collect()) == 4
    in_order = df.orderBy("price").cache()
    same = in_order.groupBy("shop").applyInPandas(lambda frame: frame, df.schema)
    [use] = twinudf.explain(same, show=False)
    in_order.unpersist()
    assert ("order of its sorted rows" in use.reason) == has_the_plugin, use
    fixes = [why.fix for udf in twinudf.report(spark) for why in udf.obstacles]
    assert ("Set spark.sql.adaptive.enabled=true." in fixes) == has_the_plugin
