"""A workflow with every kind of step. tests/features/saved-v1 holds it, fitted on TABLE."""

import datetime
from math import inf

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from twinudf import features as ops

TABLE = {
    "row": [0, 1, 2, 3, 4, 5],
    "user": [1, 1, 2, 2, 0, 3],
    "item": ["a", "b", "a", None, "é", "a"],
    "tags": [["x", "y"], [], ["y"], None, ["y"], ["z"]],
    "price": [1.0, None, 4.0, 2.5, 8.0, 3.0],
    "day": [datetime.date(2020, 1, n) for n in range(1, 7)],
    "click": [0, 1, 0, 1, 1, 0],
}
_NOON = datetime.datetime(2020, 1, 1, 12, tzinfo=datetime.timezone.utc)
EVENTS = TABLE | {
    "time": [*(_NOON + datetime.timedelta(hours=n) for n in range(5)), None],
    "one": [1] * 6,
}
FUNCTIONS = ["pyarrow.compute.utf8_upper", "support.workflows.has_item"]


def has_item(rows):
    return rows["item"].is_valid()


def on_the_gpu():
    """The steps that call no Python."""
    named = {
        "filled": ["price"]
        >> ops.FillMissing(-1)
        >> ops.Clip(0, inf)
        >> ops.LogOp()
        >> ops.Normalize(),
        "median": ["price"] >> ops.FillMedian() >> ops.NormalizeMinMax(),
        "band": ["price"] >> ops.Bucketize([2, 5]),
        "id": ["item"] >> ops.Categorify(freq_threshold=2, num_buckets=3),
        "given": ["item"] >> ops.Categorify(vocabs={"item": ["é"]}),
        "pair": [["user", "item"]] >> ops.Categorify(encode_type="combo"),
        "tag ids": ["tags"] >> ops.Categorify() >> ops.ListSlice(-2, pad=True),
        "hash": ["item"] >> ops.HashBucket(100),
        "cross": ["user", "item"] >> ops.HashedCross(100),
        "similar": ["user", "click"] >> ops.ColumnSimilarity(np.tri(3), metric="cosine"),
    }
    users = pa.table({"user": [0, 1, 2], "age": [30, 40, 50]})
    return ops.Columns.of(
        [
            *(columns >> ops.Rename(name=name) for name, columns in named.items()),
            ["user"] >> ops.TargetEncoding("click", p_smooth=1),
            ["user"] >> ops.JoinGroupby("price", ["count", "mean", "std"]),
            ["user"] >> ops.JoinExternal(users, "user", "inner"),
            ["row"] >> ops.Filter(("day", ">", datetime.date(2020, 1, 1))) >> ops.AddTags("key"),
        ]
    )


def of_each_row():
    return on_the_gpu() + (["item"] >> ops.Filter(has_item) >> ops.LambdaOp(pc.utf8_upper))


def of_sessions():
    gaps = ["day"] >> ops.DifferenceLag("user", sort_cols="day")
    aggs = ["list", "first", "count", "nunique", "sum", "mean", "median", "std", "min"]
    return (gaps + "price") >> ops.Groupby("user", "day", {"price": aggs, gaps.names[0]: "max"})


def with_functions():
    """The steps that are new in format 3. tests/features/saved-v3 holds it, fitted on EVENTS."""
    weights = {"a": 0.5, "b": 2.0}

    def weight(item):
        return weights.get(item, 1.0)

    kept = ["row", "price"] >> ops.Filter(lambda row, price: row < 2 or price > 3)
    named = {
        "hour": ["time"] >> ops.LambdaOp(lambda time: time.hour),
        "weekday": ["time"] >> ops.LambdaOp(lambda col: col.dt.dayofweek),
        "log": ["price"] >> ops.LambdaOp(lambda col: np.log2(col)) >> ops.ReduceDtypeSize(),
        "weighted": ["price"] >> ops.LambdaOp(lambda p, item: p * weight(item), "item"),
        "small": ["row"] >> ops.ReduceDtypeSize() >> ops.TagAsItemID(),
        "lengths": ["tags"] >> ops.ValueCount() >> ops.AddProperties({"source": "log"}),
        "constant": ["one"] >> ops.Categorify(dtype="int8") >> ops.DropLowCardinality(),
    }
    return ops.Columns.of(
        [
            kept["row"],
            *(columns >> ops.Rename(name=name) for name, columns in named.items()),
            ["item", "tags"] >> ops.Categorify(single_table=True, dtype="int32"),
            ["user"] >> ops.TargetEncoding("click", kfold=1, out_col="rate", out_dtype="float64"),
        ]
    )


def with_sql():
    kept = ["row", "price"] >> ops.Filter("price > 2")
    return kept["row"] + (["time"] >> ops.LambdaOp("hour(x) + user", dependency="user"))
