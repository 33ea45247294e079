"""Small tables are looked up by a function, which must give what a join gives."""

import datetime
import random
import re
from decimal import Decimal
from math import inf

import numpy as np
import pyarrow as pa
import pytest

import twinudf
from support.inputs import strings
from twinudf import features as ops
from twinudf.features import Workflow
from twinudf.features.engines.spark import lookups
from twinudf.features.engines.spark.workspace import Workspace
from twinudf.spark import jar, plans

LONG_AGO = datetime.date(1582, 10, 10)  # which java.sql.Date does not have
VALUES = {
    "flag": [True, False],
    "tiny": pa.array([-128, 7], pa.int8()),
    "short": pa.array([-300, 7], pa.int16()),
    "single": pa.array([-inf, 0.5], pa.float32()),
    "text": ["é" * 9, ""],
    "bytes": [b"\xff", b""],
    "day": [datetime.date(1960, 1, 1), datetime.date(2020, 1, 1)],
    "time": pa.array([-1, 10**15], pa.timestamp("us", "UTC")),
    "cents": [Decimal("-1.25"), Decimal("3")],
    "money": pa.array([Decimal("-1.25"), Decimal(10**15)], pa.decimal128(18, 2)),
    "wide": [Decimal(-(10**30)), Decimal("0.5")],
    "lists": [[["a", None], None, []], []],
    "empty": pa.array([[], []], pa.list_(pa.string())),
    "struct": [{"a": 1, "b": [1.5, None]}, {"a": None, "b": None}],
}


def has_joins(df):
    return bool(re.search("Join|Exchange", plans.text_of(df)))


def with_a_null(values):
    return pa.array(values).take(pa.array([0, 1, None]))


@pytest.mark.smoke
def test_values_of_every_type(spark, frame):
    items = pa.table({"k": [1.0, 2, 3]} | {name: with_a_null(x) for name, x in VALUES.items()})
    workflow = Workflow(["k"] >> ops.JoinExternal(items, "k"))
    table = pa.table({"k": [3.0, 1, None, 2, 9, 1]})
    wanted = frame(workflow.transform(table)).collect()
    result = workflow.transform(frame(table))
    assert result.collect() == wanted
    assert not has_joins(result)
    numbers = ["flag", "tiny", "short", "single", "day", "time", "cents", "money"]
    of_fixed_width = Workflow(["k"] >> ops.JoinExternal(items, "k", columns_ext=numbers))
    assert (
        of_fixed_width.transform(frame(table)).collect() == result.select("k", *numbers).collect()
    )
    assert {(use.function, use.device) for use in twinudf.explain(result)} == {
        ("table_lookup", "gpu" if jar.plugin_is_on(spark) else "cpu")
    }
    # Spark evaluates a projection of VALUES itself, through a plain UDF.
    values = spark.sql("SELECT * FROM VALUES (3D), (1D), (NULL), (2D), (9D), (1D) AS t(k)")
    assert workflow.transform(values).collect() == wanted


def test_keys_of_every_type_and_several_together(frame, both, setting):
    rng = random.Random(0)
    choices = {
        "s": ["", "\0", "a", "eight by", "eight byt", "eight bytes and more", "\ufffd"],
        "i": [0, -1, 8, 2**40],
        "x": [0.0, -0.0, 2.5, inf],
        "b": [True, False],
        "d": VALUES["day"],
    }
    train, new = (
        {name: rng.choices([*x, None], k=200) for name, x in choices.items()}
        | {"y": rng.choices(range(9), k=200), "row": [*range(200)]}
        for _ in range(2)
    )
    groups = [["s", "i"], ["i", "s"], ["x", "b", "d"]]
    columns = [
        "row",
        ["x", "b", "d", *groups] >> ops.Categorify(encode_type="combo", num_buckets=3),
        ["s", ["d", "s"]] >> ops.JoinGroupby("y", ["count", "max"]),
        ["s"] >> ops.TargetEncoding("y"),
    ]
    workflow = Workflow(columns).fit(train)
    found = both(workflow, new)
    assert not has_joins(workflow.transform(frame(new), training=False))
    setting(lookups.MAX_BYTES, "0")
    assert both(workflow, new) == found


def test_integer_keys_that_lie_close_together_or_far_apart(spark, both):
    least, most = -(2**63), 2**63 - 1
    keys = {
        "dense": [-2, 0, 3, None],
        "low": [least, least + 2, least + 3, None],
        "high": [most, most - 2, most - 3, None],
        "sparse": [0, 3, 2**32, None],
        "widest": [least, 0, most, None],
    }
    others = [least, least + 1, -3, -1, 4, 2**32 - 2, 2**32 + 3, most - 1, most]
    columns = ["row", [*keys] >> ops.Categorify(), [*keys] >> ops.JoinGroupby("y", ["max"])]
    workflow = Workflow(columns).fit(keys | {"y": [1, 2, 3, 4], "row": [0] * 4})
    found = both(workflow, {name: x + others for name, x in keys.items()} | {"row": [*range(13)]})
    assert found["dense"] == [3, 4, 5, 1, *[2] * 9]
    assert found["dense_y_max"] == [1, 2, 3, 4, *[None] * 9]
    df = spark.range(2).toDF("dense")
    assert not has_joins(workflow.select("dense").transform(df))
    assert has_joins(workflow.select("dense_y_max").transform(df)) != jar.plugin_is_on(spark)


def test_what_a_plain_udf_would_change(spark):
    """Its Java strings and dates hold neither invalid UTF-8 nor every day."""
    keys = {"s": strings([b"\xff", b"a"]), "d": [LONG_AGO] * 2}
    items = pa.table(keys | {"text": strings([b"\xfe", b"b"]), "day": [LONG_AGO, None]})
    workflow = Workflow(["s", "d"] >> ops.JoinExternal(items, ["s", "d"]))
    rows = [
        f"(string(X'{s}'), DATE'1582-10-{day}')" for s, day in (("ff", 10), ("fe", 10), ("ff", 15))
    ]
    result = workflow.transform(spark.sql(f"SELECT * FROM VALUES {', '.join(rows)} AS t(s, d)"))
    found = result.selectExpr("hex(text)", "day = DATE'1582-10-10'").collect()
    assert found == [("FE", True), (None, None), (None, None)]


def test_times_as_keys_and_an_empty_table(both):
    table = pa.table(
        {"t": pa.array([-1, 0, 10**15, None], pa.timestamp("us", "UTC")), "k": [1, 2, 3, 4]}
    )
    nothing = pa.table({"k": [1], "v": ["a"]})[:0]
    columns = [["t"] >> ops.Categorify(), ["k"] >> ops.JoinExternal(nothing, "k")]
    found = both(Workflow(columns).fit(table[1:]), table)
    assert found == {"t": [2, 3, 4, 1], "k": [1, 2, 3, 4], "v": [None] * 4}


def test_times_with_no_zone_as_keys(spark, both):
    if jar.plugin_is_on(spark):
        pytest.skip("the plugin has no TIMESTAMP_NTZ")
    times = pa.array([-1, 0, 10**15], pa.timestamp("us"))
    items = pa.table({"t": times[::2], "then": times[:2]})
    found = both(Workflow(["t"] >> ops.JoinExternal(items, "t")), {"t": times})
    assert found["then"] == [times[0].as_py(), None, times[1].as_py()]


def test_a_table_that_is_too_large_or_has_maps_is_joined(spark, setting):
    def transformed(values):
        items = pa.table({"id": [0.0, 1.0], "v": values})
        df = spark.range(2).selectExpr("double(id) AS id")
        return Workflow(["id"] >> ops.JoinExternal(items, "id")).transform(df)

    assert has_joins(transformed(pa.array([[], []], pa.map_(pa.string(), pa.int8()))))
    setting(lookups.MAX_BYTES, "1000")
    assert not has_joins(transformed(["a", "b"]))
    assert has_joins(transformed(["a" * 1000, "b"]))
    setting(lookups.MAX_BYTES, "1g")
    with pytest.raises(ValueError, match="maxLookupBytes must be from 0 to"):
        transformed(["a", "b"])


def test_the_kernel_searches_the_index_that_java_built(spark, kernels):
    space, rng = Workspace(spark, None, 0), random.Random(2)
    assert space.has_twins
    texts = [rng.randbytes(rng.randrange(4)).rjust(size, b"\0") for size in [*range(20)] * 9]
    numbers = [0, -1, 2**63 - 1, -(2**63), *(rng.getrandbits(20) << 40 for _ in range(99))]
    kinds = {"s": (strings, texts), "i": (pa.array, numbers), "x": (pa.array, [0.0, 0.5, inf])}
    for parts in ("s", "i", "x", "si", "iss", "xsisisis"):
        drawn = (tuple(rng.choice([None] * 3 + kinds[p][1]) for p in parts) for _ in range(400))
        rows = list(dict.fromkeys(drawn))
        keys = [kinds[p][0](list(x)) for p, x in zip(parts, zip(*rows, strict=True), strict=True)]
        for size in (0, len(rows) // 2):
            with lookups._files(space, [key[1 : size + 1] for key in keys]) as files:
                twin = space.lookups.ids(*files, 5, 2)
            words = spark._jvm.java.util.Arrays.toString(twin.index().words())
            index = pa.array([np.array(words[1:-1].split(", "), np.int64).tobytes()])
            options = list(twin.kernelOptions())
            wanted = [*range(5, 5 + size), *[2] * (len(rows) - size - 1)]
            sliced = [key[1:] for key in keys]
            assert kernels("table_lookup", *sliced, index, options=options) == wanted
            if len(parts) == 1:
                ids = [None if x == (None,) else n for x, n in zip(rows[1:], wanted, strict=True)]
                assert kernels("vocabulary_id", *sliced, index, options=options) == ids


def test_the_kernel_reads_nothing_outside_a_short_index(kernels):
    for index in (b"", b"\xff" * 40):
        found = kernels("table_lookup", pa.array([-1, 1]), pa.array([index]), options=[9, 0, 5, 2])
        assert found == [2, 2]
    with pytest.raises(Exception, match="wrong number of columns"):
        kernels("table_lookup", *[strings([b"a"])] * 10, options=[0])
