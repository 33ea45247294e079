"""Aggregates, windows and functions of data frames in a session that compiles. With a GPU it has
the plugin."""

import pandas as pd
import pytest
from pyspark.errors import PythonException
from pyspark.sql import Window
from pyspark.sql import functions as F

import twinudf
from support.beside_python import compiled_here
from support.switched import (
    check_frames_that_suit_the_gpu,
    check_frames_that_would_leave_the_gpu,
    handed,
    same_rows,
)

pytestmark = pytest.mark.filterwarnings("ignore:It is preferred to use")


def sales(spark, rows=60, groups=7):
    """Prices are quarters, so that no sum depends on the order of a group's rows."""
    return spark.range(0, rows, 1, 2).selectExpr(
        "id",
        f"nullif(id % {groups}, 3) AS shop",
        "if(id % 11 = 0, NULL, double(id % 13) / 4) AS price",
        "int(id % 5) AS n",
        "if(id % 9 = 0, NULL, 'item' || string(id % 4)) AS item",
    )


def aggregate(function, result):
    function.__annotations__ = {
        **dict.fromkeys(function.__code__.co_varnames[: function.__code__.co_argcount], pd.Series),
        "return": float,
    }
    return F.pandas_udf(function, result)


def weighted(price, n):
    return (price * n).sum() / (n.sum() + 1)


def listed(item):
    return ",".join(sorted(set(item.dropna())))


def device_of(spark):
    return compiled_here(spark).pop()[1]


@pytest.mark.smoke
def test_aggregates(fast):
    def query():
        mean = aggregate(weighted, "double")("price", F.col("n") + 1)
        items = aggregate(listed, "string")("item")
        return sales(fast).groupBy("shop").agg(mean, mean * 2 + F.col("shop"), F.upper(items))

    fast.conf.set("spark.twinudf.verify", True)
    found = same_rows(fast, query, in_order=device_of(fast) == "cpu")
    assert {(udf.place, udf.rows, handed(udf)) for udf in found.values()} == {
        (device_of(fast), 7, 0)
    }
    assert "7 rows were verified" in found["listed"].note


@pytest.mark.smoke
def test_groups_that_are_handed_over_keep_their_places(fast):
    def peak(price, shop):
        if shop.iloc[0] in (4, 1500):
            print("an odd shop")
        return price.max()

    def query():
        many = sales(fast, 12_000, 2000).where("shop IS NOT NULL").repartition(1)
        return many.groupBy("shop").agg(aggregate(peak, "double")("price", "shop"))

    found = same_rows(fast, query, in_order=device_of(fast) == "cpu")["peak"]
    assert found.rows == 1999
    assert [("print" in why, n) for why, n in found.handed_over.items()] == [(True, 2)]
    assert len(same_rows(fast, lambda: query().limit(2000), in_order=False)) == 1


def test_a_sorted_group_keeps_its_order(fast):
    def longest_run(n):
        longest = run = 0
        for value in n:
            run = run + 1 if value > 1 else 0
            longest = max(longest, run)
        return longest

    def query():
        ordered = sales(fast, 200).repartition("item").sortWithinPartitions("item", F.desc("id"))
        return ordered.groupBy("item").agg(aggregate(longest_run, "int")("n"))

    assert same_rows(fast, query, in_order=False)["longest_run"].place == "cpu"


@pytest.mark.parametrize("kept", ["true", "id * n < 0"])
def test_one_group_of_all_rows_or_of_none(fast, kept):
    def query():
        return sales(fast).where(kept).agg(aggregate(weighted, "double")("price", "n"))

    assert same_rows(fast, query)["weighted"].place == "cpu"


def test_a_group_too_large_for_the_heap_streams_to_python(fast):
    rows = fast._jvm.java.lang.Runtime.getRuntime().maxMemory() // 2000

    def query():
        return sales(fast, rows).agg(aggregate(weighted, "double")("price", "n"))

    fast.conf.set("spark.sql.adaptive.enabled", False)
    fast.conf.set("spark.rapids.sql.enabled", False)  # or the plugin's operator would take it
    found = same_rows(fast, query)["weighted"]
    assert ["so large" in why for why in found.handed_over] == [True]


def skewed(spark, groups):
    """Nearly all of its rows are of one shop."""
    shop = f"if(id % 50 = 0, id div 50 % {groups}, 0) AS shop"
    return spark.range(0, 260_000, 1, 2).selectExpr(shop, "double(id % 1001) AS price")


def middle(price):
    return price.median()


def test_a_few_large_groups_are_left_to_sparks_operator(fast):
    def summary(frame):
        return pd.DataFrame({"price": [frame.price.median()]})

    def query():
        shops, call = skewed(fast, 3), aggregate(middle, "double")("price")
        in_a_window = shops.select(call.over(Window.partitionBy("shop")).alias("price")).distinct()
        reduced = shops.groupBy("shop").applyInPandas(summary, "price double")
        return shops.groupBy("shop").agg(call).drop("shop").union(reduced).union(in_a_window)

    fast.conf.set("spark.sql.shuffle.partitions", 8)
    fast.conf.set("spark.twinudf.strict", True)
    ours = query()
    assert {row[0] for row in ours.collect()} == {499.0, 499.5, 500.0}
    assert {use.route for use in twinudf.explain(ours, show=False)} == {"python"}
    report = twinudf.report(fast)
    assert {(udf.name, udf.place) for udf in report} == {
        ("middle", "python"),
        ("summary", "python"),
    }


def test_a_large_group_among_many_is_left_to_no_thread_of_a_kernel(fast):
    def query():
        return skewed(fast, 500).groupBy("shop").agg(aggregate(middle, "double")("price"))

    fast.conf.set("spark.sql.shuffle.partitions", 8)
    found = same_rows(fast, query, in_order=False)["middle"]
    assert (found.place, found.rows) == (device_of(fast), 500)
    assert handed(found) <= (device_of(fast) == "cpu")


def test_counts_are_sparks_own(fast):
    def size(item):
        return len(item)

    def priced(item):
        return item.count()

    def total(n):
        return n.sum()

    def query():
        known = sales(fast).withColumn("n", F.coalesce("n", F.lit(0)))
        counts = aggregate(size, "long")("item"), aggregate(priced, "int")("item")
        return known.groupBy("shop").agg(*counts, aggregate(total, "long")("n"))

    assert {udf.place for udf in same_rows(fast, query, in_order=False).values()} == {"spark"}
    failing = aggregate(size, "long")(F.expr("if(n < 4, item, raise_error('too many'))"))
    with pytest.raises(Exception, match="too many"):
        sales(fast).groupBy("shop").agg(failing).collect()


def test_a_series_that_python_changes_is_seen_by_the_next_udf(fast):
    def filled(price):
        price.clip(upper=price.mean() * 0 + 1, inplace=True)
        return price

    def query():
        first, second = F.pandas_udf(filled, "double"), F.pandas_udf(lambda s: s * 2, "double")
        return sales(fast).select(first("price"), second("price"))

    fast.conf.set("spark.rapids.sql.enabled", False)
    assert "filled may change" in same_rows(fast, query)["<lambda>"].obstacles[0].cause


def test_one_aggregate_in_python_keeps_the_others_there(fast):
    def skewness(price):
        return pd.eval("price + 1").sum()

    def query():
        calls = aggregate(weighted, "double")("price", "n"), aggregate(skewness, "double")("price")
        return sales(fast).groupBy("shop").agg(*calls)

    fast.conf.set("spark.rapids.sql.enabled", False)
    found = same_rows(fast, query)
    assert "together with skewness" in found["weighted"].obstacles[0].cause


def test_an_aggregates_error_is_pysparks(fast):
    def third(price):
        return price.iloc[8]

    with pytest.raises(PythonException, match="IndexError"):
        sales(fast).groupBy("shop").agg(aggregate(third, "double")("price")).collect()


@pytest.mark.smoke
def test_windows(fast):
    def total(price):
        if price.sum() == 0.25:
            print("an odd sum")
        return price.sum() + 100 * len(price)

    shop, far = Window.partitionBy("shop"), Window.unboundedFollowing
    by_id, gaps = shop.orderBy("id"), F.expr("nullif(id div 10, 2)")
    windows = [
        shop,
        by_id.rowsBetween(-2, 1),
        by_id.rowsBetween(1, far),
        by_id.rowsBetween(-3, -2),
        by_id.rangeBetween(-14, 7),
        shop.orderBy("n"),
        shop.orderBy(gaps.desc_nulls_first()).rangeBetween(-1, 2),
        shop.orderBy(gaps.asc_nulls_last()).rangeBetween(1, far),
    ]

    def query():
        call = aggregate(total, "double")("price")
        return sales(fast).select("id", *(call.over(window) for window in windows))

    fast.conf.set("spark.twinudf.verify", True)
    found = same_rows(fast, query, in_order=False)["total"]
    assert (found.place, found.rows) == ("cpu", 60 * len(windows))
    assert 0 < handed(found) < found.rows / 2


def test_a_range_of_fractions_stays_python(fast):
    def query():
        window = Window.partitionBy("shop").orderBy("price").rangeBetween(-1, 1)
        return sales(fast).select(aggregate(weighted, "double")("price", "n").over(window))

    found = same_rows(fast, query, in_order=False)["weighted"]
    assert "not whole numbers" in found.obstacles[0].cause


def checked(price):
    if price == 2.75:
        print("an odd price")
    return price * 2


@pytest.mark.smoke
@pytest.mark.parametrize("filters", [False, True])
def test_map_in_pandas(fast, filters):
    def doubled(frames):
        for frame in frames:
            yield frame.assign(twice=frame.price.apply(checked))

    def dear(frames):
        for frame in frames:
            frame = frame.assign(twice=frame.price.apply(checked))
            yield frame[frame.price > 1]

    def query():
        columns = "price double, item string, twice double"
        return sales(fast).select("price", "item").mapInPandas(function, columns)

    function = dear if filters else doubled
    fast.conf.set("spark.twinudf.verify", True)
    found = same_rows(fast, query)[function.__name__]
    assert (found.place, found.rows) == ("cpu" if filters else device_of(fast), 60)
    assert 0 < handed(found) < 60


@pytest.mark.smoke
def test_apply_in_pandas(fast):
    def priced(frame):
        return frame[frame.price > 1].assign(total=lambda kept: kept.price * 2)[["n", "total"]]

    def summary(key, frame):
        return pd.DataFrame({"n": [key[0]], "total": [frame.price.sum()]})

    def query():
        items, columns = sales(fast).groupBy("n"), "n int, total double"
        return items.applyInPandas(priced, columns).union(items.applyInPandas(summary, columns))

    found = same_rows(fast, query, in_order=device_of(fast) == "cpu")
    assert (found["priced"].rows, found["summary"].rows) == (60, 5)
    assert (found["priced"].place, found["summary"].place) == ("cpu", device_of(fast))
    assert not any(map(handed, found.values()))


@pytest.mark.parametrize("adapts", [True, False])
def test_frames_that_suit_the_gpu(fast, adapts):
    check_frames_that_suit_the_gpu(fast, adapts)
    assert {udf.place for udf in twinudf.report(fast)} == {device_of(fast)}


def test_frames_that_would_leave_the_gpu_need_adaptive_execution(fast):
    check_frames_that_would_leave_the_gpu(fast, has_the_plugin=device_of(fast) == "gpu")
