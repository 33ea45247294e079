"""Statistics by key, joins, sessions and dropped rows."""

import datetime
from math import inf, nan

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pytest
import scipy.sparse
from sklearn.metrics.pairwise import cosine_similarity

from twinudf import features as ops
from twinudf.features import Workflow


def test_statistics_by_key_cover_all_the_data_so_far(frame, both):
    first = {
        "k": ["a", "a", None, "b"],
        "j": [1, 1, 1, 2],
        "y": [1.0, None, 4.0, nan],
        "z": [0, 1, 1, 1],
    }
    second = {"k": ["a", "a", "c"], "j": [1, 2, 2], "y": [3.0, 8.0, inf], "z": [0, 0, 1]}
    stats = ["count", "sum", "mean", "std", "var", "min", "max"]
    workflow = Workflow(
        (["k", ["k", "j"]] >> ops.JoinGroupby(["y"], stats))
        + (["k"] >> ops.TargetEncoding(["y", "z"], p_smooth=2))
        + (["z"] >> ops.Normalize())
    )
    workflow.partial_fit(frame(first)).partial_fit(frame(second))
    new = {"k": ["a", None, "b", "new"], "j": [1] * 4, "z": [1] * 4}
    found = both(workflow, new, training=False)
    assert [found[f"k_y_{stat}"][0] for stat in stats[1:]] == pytest.approx(
        [12, 4, 13**0.5, 13, 1, 8]
    )
    assert found["k_count"] == [4, 1, 1, 0]
    assert found["k_j_count"] == [3, 1, 0, 0]
    assert found["k_y_mean"] == [4, 4, None, None]
    assert found["k_y_std"][1:] == [None] * 3
    assert found["TE_k_y"] == [4] * 4
    mean = 4 / 7
    assert found["TE_k_z"] == pytest.approx([(1 + 2 * mean) / 6, *[(1 + 2 * mean) / 3] * 2, mean])
    assert found["z"][0] == pytest.approx((1 - mean) / np.std([0, 0, 0, 1, 1, 1, 1], ddof=1))


def test_target_encoding_leaves_out_a_rows_own_fold(frame):
    """Each target is a bit, so a sum says which rows are in it."""
    table = {
        "row": range(24),
        "k": [n % 2 for n in range(24)],
        "y": [2.0 ** (n // 2) for n in range(24)],
    }
    workflow = Workflow((["k"] >> ops.TargetEncoding("y", p_smooth=0)) + "row")

    def encoded(df, **options):
        return [row[0] for row in workflow.transform(df, **options).orderBy("row").collect()]

    workflow.fit(train := frame(table))
    values = encoded(train)
    for key in (0, 1):
        own = list(zip(table["y"][key::2], values[key::2], strict=True))
        assert len(set(values[key::2])) == 3
        for _, value in own:
            assert value == pytest.approx(np.mean([y for y, other in own if other != value]))
    assert encoded(frame(table, files=3)) == values
    assert encoded(train.drop("y")) == pytest.approx([4095 / 12] * 24)


def test_equal_rows_fall_in_different_folds(spark):
    df = spark.range(300).selectExpr("'a' AS k", "int(id % 10 = 0) AS y")
    result = Workflow((["k"] >> ops.TargetEncoding("y")) + "y").fit_transform(df).toPandas()
    assert result.groupby("y")["TE_k_y"].nunique().tolist() == [3, 3]


@pytest.mark.parametrize("kind", ["spark", "pandas"])
def test_external_tables(frame, both, kind, tmp_path):
    def given(columns):
        return frame(columns) if kind == "spark" else pa.table(columns).to_pandas()

    items = {"id": ["a", "b", "b", None], "price": [1.5, 2.0, 2.0, 9.0], "tags": [[1], [], [], [2]]}
    options = {"on": "item", "on_ext": "id", "drop_duplicates_ext": True}
    left = ["item"] >> ops.JoinExternal(given(items), **options)
    table = {"item": ["b", "z", None, "a"], "n": [1, 2, 3, 4]}
    Workflow(left).save(tmp_path)
    assert both(Workflow.load(tmp_path), table) == {
        "item": table["item"],
        "price": [2, None, None, 1.5],
        "tags": [[], None, None, [1]],
    }
    inner = ["item"] >> ops.JoinExternal(given(items), how="inner", columns_ext="price", **options)
    assert both(Workflow(inner["price"] + "n"), table) == {"price": [2, 1.5], "n": [1, 4]}
    with pytest.raises(ValueError, match=r"each key once\. Rows that repeat one: 1"):
        Workflow(["item"] >> ops.JoinExternal(given(items), "item", on_ext="id")).fit(frame(table))


def test_similarities(both):
    rng = np.random.default_rng(0)
    a, b = (rng.random((rows, 9)) * (rng.random((rows, 9)) < 0.5) for rows in (5, 4))
    a[0] = 0
    table = {"i": [*np.repeat(range(5), 4).tolist(), 5, None], "j": [*range(4)] * 5 + [0, 0]}
    columns = [
        [["i", "j"]]
        >> ops.ColumnSimilarity(scipy.sparse.coo_matrix(a), b, metric)
        >> ops.Rename(name=metric)
        for metric in ("inner", "cosine", "tfidf")
    ]
    found = both(Workflow(columns), table)
    weighted = (m * np.log(len(m) / np.maximum((m != 0).sum(0), 1)) for m in (a, b))
    wanted = {
        "inner": a @ b.T,
        "cosine": cosine_similarity(a, b),
        "tfidf": cosine_similarity(*weighted),
    }
    for metric, matrix in wanted.items():
        assert found[metric] == pytest.approx([*matrix.ravel(), None, None])


EVENTS = {
    "user": [1, 2, 1, 1, None, 2],
    "time": pa.array([30, 5, 10, 20, 1, 7], pa.timestamp("s", "UTC")),
    "item": ["c", "x", "a", None, "a", "a"],
    "price": [3.0, nan, 1.0, 8.0, 2.0, 4.0],
}


@pytest.mark.smoke
def test_sessions(frame):
    aggs = [
        "list",
        "first",
        "last",
        "count",
        "nunique",
        "sum",
        "mean",
        "median",
        "var",
        "min",
        "max",
    ]
    events = (["item"] >> ops.Categorify()) + "price"
    sessions = events >> ops.Groupby(
        "user", "time", {"item": "list", "price": aggs}, ascending=False
    )
    recent = sessions["item_list"] >> ops.ListSlice(2, pad=True)
    long = (sessions - "item_list" + recent) >> ops.Filter(("user", "in", [1, 2]))
    workflow = Workflow(
        long + (long["price_sum"] >> ops.NormalizeMinMax() >> ops.Rename(name="unit"))
    )
    result = workflow.fit_transform(frame(EVENTS, files=3))
    assert list(map(tuple, result.orderBy("user").collect())) == [
        (1, [3, 8, 1], 1, 3, 3, 3, 12, 4, 3, 13, 1, 8, [4, 1], 1),
        (2, [4, None], None, 4, 1, 1, 4, 4, 4, None, 4, 4, [3, 5], 0),
    ]
    assert workflow.output_schema["item_list"].cardinality == 6
    assert workflow.inverse_transform({"item_list": [[3, 5]]})["item_list"].to_pylist() == [
        ["a", "x"]
    ]
    rows = workflow.transform(pa.table(EVENTS)).to_pylist()
    assert rows == [row.asDict() for row in result.orderBy("user").collect()]


def test_lags(frame):
    days = [datetime.date(2020, 1, n) for n in (9, 1, 2, 4, 1, 3)]
    table = EVENTS | {
        "row": range(6),
        "day": days,
        "nanos": [2**62 + n for n in (9, 1, 2, 4, 1, 3)],
    }
    ordered = ["price", "time", "day", "nanos"] >> ops.DifferenceLag(
        "user", [1, -1], sort_cols="time"
    )
    as_read = ["price"] >> ops.DifferenceLag("user") >> ops.Rename(name="as read")
    workflow = Workflow(ordered + as_read + (["row"] >> ops.Filter(("row", "!=", 2))))
    found = pa.Table.from_pylist(
        [r.asDict() for r in workflow.transform(frame(table)).orderBy("row").collect()]
    ).to_pydict()
    assert found["price_difference_lag_1"] == [-5, None, 7, None, None]  # row 2 still counts
    assert found["time_difference_lag_-1"] == [None, -2, -10, None, None]
    assert found["day_difference_lag_1"] == found["nanos_difference_lag_1"] == [5, None, 2, None, 2]
    assert found["as read"] == [None, None, 7, None, None]


def test_dropped_rows_leave_every_branch_and_only_their_own_fit(frame, both):
    table = {
        "a": [1.0, nan, 3.0, None, 5.0, 7.0],
        "b": [0, 10, 20, 30, 40, 50],
        "s": list("uvwxyz"),
    }
    kept = ["a", "b"] >> ops.Dropna() >> ops.Filter(("s", "not in", ["z"]))
    kept >>= ops.Filter(lambda rows: pc.greater(rows["b"], 0))
    own = kept["b"] >> ops.NormalizeMinMax()
    every = ["b"] >> ops.NormalizeMinMax() >> ops.Rename(name="every")
    doubled = kept["a"] >> ops.LambdaOp(pc.multiply, dependency="b")
    workflow = Workflow(own + every + doubled + (["s"] >> ops.LambdaOp(pc.utf8_upper))).fit(
        frame(table)
    )
    assert both(workflow, table) == {
        "b": [0, 1],
        "every": [0.4, 0.8],
        "a": [60, 200],
        "s": ["W", "Y"],
    }
    assert workflow.transform(pd.DataFrame(table, index=list("ABCDEF"))).index.tolist() == [
        "C",
        "E",
    ]


def test_a_large_mean_costs_a_deviation_no_precision(frame):
    df = frame({"k": [1, 1, 1], "x": [1e9, 1e9 + 1, 1e9 + 2]})
    grouped = ["x"] >> ops.Groupby("k", aggs="std")
    for columns in (grouped, ["k"] >> ops.JoinGroupby("x", "std")):
        assert Workflow(columns).fit_transform(df).first()[-1] == pytest.approx(1)
