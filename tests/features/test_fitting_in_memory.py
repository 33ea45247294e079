"""Fitting a table in memory must give the workflow that Spark does."""

import dataclasses
import datetime
import subprocess
import sys
from decimal import Decimal
from math import inf, nan

import numpy as np
import pyarrow as pa
import pytest

from support import workflows
from twinudf import features as ops
from twinudf.features import Workflow, arrays
from twinudf.features.engines.memory.records import records_of
from twinudf.features.graph.computation import Computation
from twinudf.features.saving import codec
from twinudf.features.storage.tables import Table


def events(seed, rows=150):
    """With the columns of `workflows.TABLE`, and more. Some rows differ only in the target."""
    random = np.random.default_rng(seed)

    def column(values, kind=None):
        return pa.array([*values, None], kind).take(random.integers(0, len(values) + 1, rows))

    table = pa.table(
        {
            "row": np.arange(rows) + seed * rows,
            "user": column(range(4)),
            "item": column([*"aaaaaabbé", "", "😀", f"only in {seed}"]),
            "tags": column([[], ["x"], ["y", None, "x"], ["x", "y"]]),
            "price": column([-0.0, 0.0, nan, inf, *random.random(30) * 9]),
            "day": column([datetime.date(2020, 1, n) for n in range(1, 9)]),
            "small": column([-0.0, nan, 0.1, 7], pa.float32()),
            "flag": column([True, False]),
            "time": column([-1, 0, 10**15], pa.timestamp("us", "UTC")),
            "money": column([Decimal("1.10"), Decimal("-3")]),
            "wide": column([2**55, 2**55 + 1, -(2**55)]),
            "scores": column([[], [1.5, nan, None], [-inf, 2.0], [-0.0]]),
        }
    )
    table = pa.concat_tables([table, table[:20], table[:9]])
    return table.append_column("click", pa.array(random.integers(0, 2, len(table)), pa.int8()))


def described(x):
    """As nested lists, in which tables have an order and floats a tolerance."""
    if isinstance(x, Table):
        rows = x.read().sort_by([(key, "ascending") for key in x.keys]) if x.keys else x.read()
        return [list(x.types.items()), described(rows.to_pydict())]
    if dataclasses.is_dataclass(x):
        return described(vars(x))
    if isinstance(x, dict):
        return described(list(x.items()))
    if isinstance(x, list | tuple):
        return list(map(described, x))
    return Close(x) if isinstance(x, float) else x


class Close(float):
    """Sums that were taken in another order differ in their last digits."""

    __hash__ = None

    def __eq__(self, other):
        close = pytest.approx(float(self), rel=1e-9, abs=1e-12, nan_ok=True)
        return isinstance(other, float) and float(other) == close


def assert_same_fit(in_memory, in_spark):
    ours, sparks = in_memory._fitted, in_spark._fitted
    assert ours.types == sparks.types
    assert ours.states.keys() == sparks.states.keys()
    for step, state in sparks.states.items():
        assert described(ours.states[step]) == described(state), step.computation
    assert described(ours.folds) == described(sparks.folds)
    assert described(ours.profile) == described(sparks.profile)
    assert in_memory.output_schema == in_spark.output_schema


def assert_same_rows(table, df):
    first = table.column_names[0]
    rows = df.orderBy(first).collect()
    for name, values in table.sort_by(first).to_pydict().items():
        assert described(values) == described([row[name] for row in rows]), name


def of_each_row():
    keys = ["small", "flag", "day", "time"]
    return [
        workflows.of_each_row(),
        keys >> ops.Categorify(max_size=5) >> ops.Rename(postfix=" id"),
        [["item", "tags"]] >> ops.Categorify() >> ops.Rename(postfix=" joint"),
        ["scores", "money", "small"] >> ops.FillMedian() >> ops.Rename(postfix=" median"),
        ["scores", "money", "flag"] >> ops.Normalize() >> ops.Rename(postfix=" scaled"),
        [["flag", "small"]] >> ops.JoinGroupby("money", ["count", "var"]),
        [["item", "day"]] >> ops.TargetEncoding("click", kfold=4) >> ops.NormalizeMinMax(),
    ]


def of_sessions():
    lagged = ["price", "time", "wide"] >> ops.DifferenceLag(["user", "flag"], [2, -1])
    ordered = ["list", "first", "last"]
    any_type = ["count", "nunique", "min", "max"]
    numbers = [*any_type, "sum", "mean", "median", "std", "var"]
    aggs = dict.fromkeys(lagged.names, "list") | dict.fromkeys(
        ["price", "click", "money", "flag"], numbers
    )
    aggs |= {"item": ordered + any_type, "tags": ordered, "day": any_type, "row": "min"}
    rows = [lagged, "price", "click", "money", "flag", "item", "tags", "day", "row"]
    groups = rows >> ops.Groupby(["user", "small"], "day", aggs, ascending=False)
    return [
        groups["row_min"],
        groups - "row_min",
        groups["item_list"] >> ops.Categorify() >> ops.Rename(name="ids"),
        groups["user"] >> ops.TargetEncoding(groups["click_mean"]),
    ]


@pytest.mark.smoke
def test_every_operator_on_rows(frame):
    columns, first, second = of_each_row(), events(0), events(1)
    in_memory, in_spark = Workflow(columns), Workflow(columns)
    earlier = in_spark.fit(frame(first, files=2), profile=True)
    assert_same_fit(in_memory.fit(first, profile=True), earlier)
    assert_same_fit(in_memory.partial_fit(second), in_spark.partial_fit(frame(second)))
    assert_same_fit(earlier.partial_fit(second), in_spark)


def test_operators_that_read_other_rows(frame):
    columns, df = of_sessions(), frame(table := events(0))
    in_memory = Workflow(columns).fit(table)
    assert_same_fit(in_memory, Workflow(columns).fit(df))
    assert_same_rows(in_memory.transform(table), in_memory.transform(df))
    by_user = Workflow(["click"] >> ops.Groupby("user", aggs="sum"))
    assert by_user.transform(table.to_pandas()).index.tolist() == list(range(5))
    assert len(Workflow(columns).fit_transform(table[:0])) == 0


def test_no_rows(frame):
    columns, table = workflows.on_the_gpu()[["filled", "id", "TE_user_click"]], events(0)[:0]
    assert_same_fit(*(Workflow(columns).fit(x, profile=True) for x in (table, frame(table))))


def test_every_step_that_learns_can_be_fitted_in_memory():
    learning = {
        computation
        for computation in codec.COMPUTATIONS.values()
        if computation.records is not Computation.records
    }
    assert learning <= {*records_of.registry}


def test_each_container_and_many_batches():
    table = events(0).select(["item", "price", "row", "tags", "click"])
    columns = [
        ["item", "tags"] >> ops.Categorify(),
        ["price"] >> ops.FillMedian() >> ops.Normalize(),
        ["item"] >> ops.TargetEncoding("click"),
    ]
    wanted = Workflow(columns).fit(table, profile=True)
    polars = pytest.importorskip("polars").from_arrow(table)
    for data in (table.to_pandas(), polars, table.combine_chunks().to_batches()[0]):
        workflow = Workflow(columns)
        result = workflow.fit_transform(data, profile=True)
        assert type(result) is type(data)
        assert_same_fit(workflow, wanted)
    many = pa.concat_tables([table] * 400)
    workflow = Workflow(columns[:2]).fit(many)
    assert workflow.vocabulary("item") == wanted.vocabulary("item")
    scaled = workflow.transform(many)["price"].to_numpy()
    assert scaled[scaled != inf].mean() == pytest.approx(0)


def test_a_large_mean_costs_a_deviation_no_precision():
    workflow = Workflow(["x"] >> ops.Normalize()).fit({"x": [1e9, 1e9 + 1]})
    scaled = workflow.partial_fit({"x": [1e9 + 2]}).transform({"x": [1e9 + 2]})
    assert scaled["x"].to_pylist() == pytest.approx([1])


def test_bad_tables():
    for columns, table, message in (
        (["x"] >> ops.Normalize(), {"y": [1]}, "no column 'x'"),
        (["x"] >> ops.Normalize(), {"x": ["a"]}, "must hold numbers"),
        (["x"] >> ops.Normalize(), {"x": [1e308, 1.7e308]}, "too large"),
        (["x"] >> ops.TargetEncoding("y"), {"x": [1], "y": [1], "z": [1, 2]}, "all have 1 rows"),
        (["x"] >> ops.Groupby("k", aggs="sum"), {"k": [1, 1], "x": [2**62] * 2}, "BIGINT"),
    ):
        with pytest.raises((TypeError, ValueError), match=message):
            Workflow(columns).fit_transform(table)


def test_many_numbers_hash_as_a_few_do():
    table = events(0).drop_columns(["tags", "scores"]).combine_chunks()
    columns = [column.chunk(0) for column in table]
    one_by_one = [arrays.xxhash64([x[row : row + 1] for x in columns]) for row in range(len(table))]
    assert arrays.xxhash64(columns) == pa.concat_arrays(one_by_one)


def test_it_needs_no_pyspark(tmp_path):
    script = """
import sys
sys.modules["pyspark"] = None
from twinudf.features import *
columns = [["k"] >> Categorify(), ["y"] >> FillMedian(), ["k"] >> TargetEncoding("y")]
Workflow(columns).fit({"k": ["a", "b", "b"], "y": [1, None, 3]}, profile=True).save(sys.argv[1])
"""
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)
    result = Workflow.load(tmp_path).transform({"k": ["b"], "y": [None]}, training=False)
    assert [result[name][0].as_py() for name in "ky"] == [3, 2]
