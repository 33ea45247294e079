"""pandas and Arrow UDFs in a session, with the switch on and off."""

from collections.abc import Iterator
from contextlib import nullcontext
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pyarrow.compute as pc
import pytest
from pyspark.sql import functions as F

import twinudf
from support.beside_python import compiled_here, handed_over, placed, without_the_plugin
from twinudf.compiler.library.batches.results import BY_BATCH
from twinudf.spark.state import version_of

COLUMNS = {
    "n": [1, None, -7, 40, 0],
    "x": [2.5, float("nan"), None, 100.0, -1.0],
    "s": ["Ab c", None, "", "rare", "É"],
}


def switch_on(setting):
    setting("spark.twinudf.compile", True)
    setting("spark.twinudf.minInputBytes", 0)


@pytest.fixture
def compared(spark, frame, setting):
    def compare(*columns):
        df = frame(COLUMNS)
        with without_the_plugin(spark):
            expected = df.select(*columns).collect()
        switch_on(setting)
        ours = df.select(*columns)
        assert repr(ours.collect()) == repr(expected)
        return ours

    return compare


@pytest.mark.smoke
def test_series_to_series(spark, compared):
    def label(text):
        if text == "rare":
            print("a rare row")
        return text.upper() if isinstance(text, str) else None

    @F.pandas_udf("double")
    def scaled(batches: Iterator[tuple[pd.Series, pd.Series]]) -> Iterator[pd.Series]:
        for n, x in batches:
            yield pd.Series(np.where(x > 0, n * x, 0))

    plus = F.pandas_udf(lambda n: n + 1, "bigint")
    labelled = F.pandas_udf(lambda s: s.apply(label), "string")
    parts = F.pandas_udf(
        lambda s: pd.DataFrame({"a": s.str.lower(), "b": s.str.len()}), "a string, b int"
    )
    columns = [plus(plus("n")), labelled("s"), parts("s"), scaled("n", "x")]
    if version_of(spark) >= (4, 2):
        columns.append(F.arrow_udf(lambda n, x: pc.multiply(n, x), "double")("n", "x"))
    ours = compared(*columns)
    assert placed(ours) == compiled_here(spark)
    assert handed_over(ours).total() == 1


def test_integers_beside_a_null_get_the_answers_of_their_own_batches(spark, setting):
    def label(text):
        if text in ("2", "13"):
            print("a rare row")
        return text + "!"

    def tripled(batches):
        for frame in batches:
            yield frame.assign(n=frame.n * 3)

    def frames(batches):
        for frame in tripled(batches):
            yield frame[frame.id != 1]

    def group(frame):
        return frame.assign(n=frame.n + 1)

    def rows():
        plus = F.pandas_udf(lambda n, step: n + step, "bigint")
        negated = F.pandas_udf(lambda n: -n, "double")
        both = F.pandas_udf(
            lambda t, n: pd.DataFrame({"t": t.apply(label), "n": n * 2}), "t string, n bigint"
        )
        text, small = F.col("id").cast("string"), F.col("n") % 9
        columns = plus(F.col("n") + 0, F.lit(2)), negated(small), both(text, small)
        found = [
            df.select(*columns),
            df.mapInPandas(frames, df.schema).union(df.mapInPandas(tripled, df.schema)),
            df.groupBy(F.expr("id div 4")).applyInPandas(group, df.schema),
        ]
        return [sorted(map(repr, query.collect())) for query in found], found[0]

    huge = 2**53 + 1
    batches = [[1, None, 3, 4], [huge, 2, 0, 1], [huge, 0, None, 5], [6, 7, 8, None], [None, huge]]
    values = [*enumerate(value for batch in batches for value in batch)]
    df = (
        spark.createDataFrame(values, "id bigint, n bigint")
        .repartition(1)
        .sortWithinPartitions("id")
    )
    setting("spark.sql.execution.arrow.maxRecordsPerBatch", 4)
    with without_the_plugin(spark):
        expected, _ = rows()
    switch_on(setting)
    found, ours = rows()
    assert found == expected
    assert placed(ours) == compiled_here(spark)
    assert handed_over(ours)[BY_BATCH]


@pytest.mark.parametrize("way", ["in the stage", "row by row", "verified", "under a limit"])
def test_rows_that_wait_for_the_end_of_their_batch(spark, setting, way):
    def mark(text):
        if text[-1] == "7":
            print("a rare row")
        return text[::-1]

    def moment(number):
        return datetime.fromisoformat("2020-01-02T03:00" + ("+01:00" if number[-1] == "9" else ""))

    def rows():
        plus = F.pandas_udf(lambda n: n + 2, "bigint")
        marked = F.pandas_udf(lambda t: t.apply(mark), "string")
        both = F.pandas_udf(
            lambda t, n: pd.DataFrame({"t": t.apply(mark), "n": -n}), "t string, n bigint"
        )
        moments = F.pandas_udf(lambda t: t.apply(moment), "timestamp")
        # Times hold every batch, so they have a query of their own.
        found = [df.select("t", plus("n"), marked("t"), both("t", "n")), df.select(moments("t"))]
        found = [query.limit(200) if way == "under a limit" else query for query in found]
        return [repr(query.collect()) for query in found], found

    # Each of these rows comes at every place of a batch, with and without the others.
    n = F.expr(f"CASE WHEN id % 13 = 3 THEN NULL WHEN id % 7 = 2 THEN {2**53 + 1} ELSE id END")
    df = spark.range(0, 366, 1, 2).select(F.col("id").cast("string").alias("t"), n.alias("n"))
    setting("spark.sql.session.timeZone", "Asia/Kolkata")
    setting("spark.sql.execution.arrow.maxRecordsPerBatch", 4)
    with without_the_plugin(spark):
        expected, _ = rows()
        switch_on(setting)
        setting("spark.sql.codegen.wholeStage", way != "row by row")
        setting("spark.twinudf.verify", way == "verified")
        found, queries = rows()
        assert found == expected
        for query in queries:
            assert placed(query) == {("jvm", "cpu")}
            assert handed_over(query)[BY_BATCH]


@pytest.mark.parametrize("way", ["in the stage", "under a limit", "on the plugin's device"])
def test_what_python_gives_for_one_row_changes_the_integers_beside_it(spark, setting, way):
    def key(text):
        if text[-1] == "7":
            print("a rare row")
            return 2**60 + 1 if len(text) == 1 else None
        return 2**53 + int(text) if text[0] == "1" else len(text)

    def rows():
        keys = F.pandas_udf(lambda t: t.apply(key), "bigint")
        below = F.pandas_udf(lambda t: t.apply(lambda a: 2 ** (int(a) + 34)) - 2**40 > 0, "boolean")
        found = [df.select(keys("t")), df.select(below("t"))]
        found = [query.limit(99) if way == "under a limit" else query for query in found]
        return [query.collect() for query in found], found

    texts = [*map(str, [2, 11, 3, 4, 7, 5, 6, 8, 11, 17, 13, 2, 1, 29, 3, 4])]
    df = spark.range(0, len(texts), 1, 1).select(F.lit(texts)[F.col("id")].alias("t"))
    setting("spark.sql.execution.arrow.maxRecordsPerBatch", 4)
    with without_the_plugin(spark):
        expected, _ = rows()
    assert {2**53 + 11, 2**53 + 12, 2**60 + 1} <= {row[0] for row in expected[0]}
    assert [row[0] for row in expected[1][:3] + expected[1][-4:]] == [0, 1, 0, 1, 1, 1, 1]
    switch_on(setting)
    with nullcontext() if way == "on the plugin's device" else without_the_plugin(spark):
        found, queries = rows()
    assert found == expected
    assert all(0 < handed_over(query).total() < len(texts) for query in queries)


@pytest.mark.parametrize("large", [False, True])
def test_a_batch_ends_where_its_bytes_reach_sparks_limit(spark, setting, large):
    if version_of(spark) < (4, 0):
        pytest.skip("Spark 3.5 limits only the rows of a batch")

    def frames(batches):
        for frame in batches:
            yield frame.assign(n=frame.n + 2)[["n"]]

    def rows():
        plus = F.pandas_udf(lambda n, *_: n + 2, "bigint")
        found = [df.select(plus(*df.columns, "s")), df.mapInPandas(frames, "n bigint")]
        return [query.collect() for query in found], found

    # Whether a batch has a NULL shows in all of its rows.
    df = spark.range(0, 1500, 1, 1).selectExpr(
        f"if(id % 29 = 3, NULL, {2**53 + 1}) AS n",
        "nullif(repeat('é', id % 5), 'éé') AS s",
        "nullif(id % 2 = 0, false) AS b",
        "cast(id AS decimal(9, 2)) AS c",
        "if(id % 7 = 0, NULL, array_repeat(string(id), int(id % 3))) AS a",
        "if(id % 4 = 0, NULL, map('k', string(id))) AS m",
    )
    setting("spark.sql.execution.arrow.maxBytesPerBatch", 1000)
    setting("spark.sql.execution.arrow.useLargeVarTypes", large)
    with without_the_plugin(spark):
        expected, _ = rows()
        switch_on(setting)
        found, queries = rows()
        assert found == expected
        assert all(0 < handed_over(query)[BY_BATCH] < 1500 for query in queries)


@pytest.mark.parametrize(
    "way", ["in the stage", "row by row", "verified", "under a limit", "arrow"]
)
def test_the_arguments_of_other_udfs_count_towards_a_batchs_bytes(spark, setting, way):
    if version_of(spark) < (4, 2 if way == "arrow" else 0):
        pytest.skip("this Spark limits only the rows of a batch, or compiles no Arrow UDF")

    def query():
        if way == "arrow":
            centred = F.arrow_udf(lambda n: pc.subtract(n, pc.min(n)), "bigint")
            return df.select(centred("id"), F.arrow_udf(lambda s: pc.utf8_length(s), "int")(text))
        centred = F.pandas_udf(lambda n: n - n.min(), "bigint")
        plus = F.pandas_udf(lambda n: n + 2, "bigint")
        initial = F.pandas_udf(lambda s: s.str[:1], "string")
        found = df.select(centred("id"), plus("n"), initial(text))
        found = found.coalesce(1)  # so that one task has two partitions
        return found.limit(290) if way == "under a limit" else found

    df = spark.range(0, 300, 1, 2).selectExpr("id", f"if(id % 29 = 3, NULL, {2**53 + 1}) AS n")
    text = F.expr("repeat('x', id % 90)")
    setting("spark.sql.execution.arrow.maxBytesPerBatch", 500)
    with without_the_plugin(spark):
        expected = query().collect()
        assert 3 < max(row[0] for row in expected) < 25
        switch_on(setting)
        setting("spark.sql.codegen.wholeStage", way != "row by row")
        setting("spark.twinudf.verify", way == "verified")
        assert (ours := query()).collect() == expected
        assert placed(ours) == {("jvm", "cpu"), ("python", "cpu")}
        assert "ballast" not in str(twinudf.explain(ours, show=False)) + str(twinudf.report(spark))


def test_a_batch_of_any_size_is_kept(spark, setting):
    """Its arguments are more than the heap holds of them, and only its last rows are odd."""
    count, huge = 200_000, 2**53 + 1
    setting("spark.sql.execution.arrow.maxRecordsPerBatch", count)
    switch_on(setting)
    n = F.expr(f"CASE id % {count} WHEN {count - 2} THEN {huge} ELSE nullif(id, {count - 1}) END")
    plus = F.pandas_udf(lambda n: n + 2, "bigint")
    with without_the_plugin(spark):
        df = spark.range(0, 2 * count, 1, 1).select("id", plus(n).alias("found"))
        odd = df.agg(F.collect_list(F.expr("nullif(found, id + 2)")))
        assert odd.collect()[0][0] == [int(float(huge) + 2), huge + 2]
        assert handed_over(odd) == {BY_BATCH: count}


def test_an_input_that_has_a_column_twice(spark, setting):
    switch_on(setting)
    setting("spark.sql.codegen.fallback", False)
    texts = spark.range(2).selectExpr("id", "string(id) AS s")
    twice = texts.select("id", "s", "s", "id").localCheckpoint()
    ours = twice.select("*", F.pandas_udf(lambda s: s + "!", "string")("s"))
    assert ours.collect() == [(0, "0", "0", 0, "0!"), (1, "1", "1", 1, "1!")]
    assert placed(ours) == compiled_here(spark)


def test_a_function_of_the_whole_batch_stays_python(compared):
    ours = compared(F.pandas_udf(lambda x: x - x.mean(), "double")("x"))
    assert {route for route, _ in placed(ours)} == {"python"}


def test_timestamps_are_in_the_sessions_zone(spark, compared, setting):
    setting("spark.sql.session.timeZone", "Asia/Kolkata")
    moment = F.timestamp_seconds(F.col("n") * 5000 + 1_700_000_000)
    hour = F.pandas_udf(lambda t: t.dt.hour, "int")
    later = F.pandas_udf(lambda t: t.dt.normalize() + timedelta(days=1), "timestamp")
    assert placed(compared(hour(moment), later(moment))) == compiled_here(spark)
