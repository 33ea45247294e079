"""Cases in which a workflow could give another answer with no error."""

import datetime
import pickle

import pandas as pd
import pyarrow as pa
import pytest

from twinudf import features as ops


def test_folds_stay_with_the_training_rows(frame):
    df = frame({"k": [1] * 12, "y": [0, 1, 1] * 4, "row": list(range(12))})
    workflow = ops.Workflow((["k"] >> ops.TargetEncoding("y", p_smooth=1)) + "row").fit(df)

    def encoded(result):
        return [row[0] for row in result.orderBy("row").collect()]

    folded = encoded(workflow.transform(df))
    assert len(set(folded)) > 1
    assert encoded(workflow.transform(df.selectExpr("*", "1 AS z"))) == folded
    assert encoded(workflow.select(workflow.output_names).transform(df)) == folded
    assert len(set(encoded(workflow.partial_fit(df.limit(1)).transform(df)))) > 1
    with pytest.raises(ValueError, match="'row' is missing"):
        workflow.select("TE_k_y").transform(df.drop("row"))


def test_times_with_no_zone(frame, setting, tmp_path):
    setting("spark.sql.session.timeZone", "America/New_York")
    df = frame({"t": pa.array([0, 3600 * 10**6, None], pa.timestamp("us", "UTC"))})
    ops.Workflow(["t"] >> ops.Categorify()).fit(df).save(tmp_path)
    assert ops.Workflow.load(tmp_path).transform(df.toPandas())["t"].tolist() == [3, 4, 1]
    with pytest.raises(TypeError, match="tzinfo"):
        ops.Workflow(["t"] >> ops.Filter(("t", ">", datetime.datetime(1970, 1, 1)))).fit(df)


def test_pandas_gaps_and_a_pickle(frame):
    df = frame({"id": [2**60 + 1, 5], "text": ["a", "b"]})
    fitted = ops.Workflow(pd.Index(["id", "text"]) >> ops.Categorify()).fit(df)
    workflow = pickle.loads(pickle.dumps(fitted))
    rows = {"id": [5.0, None, 6.0], "text": ["b", float("nan"), pd.NA]}
    assert pa.table(workflow.transform(rows)).to_pydict() == {"id": [3, 1, 2], "text": [4, 1, 1]}
    with pytest.raises(ValueError, match="lose digits"):
        workflow.transform(pd.DataFrame({"id": [2**60 + 1, None], "text": "a"}))


def test_with_no_fit_a_type_that_pandas_may_have_changed_is_not_hashed(frame):
    workflow = ops.Workflow(["a"] >> ops.FillMissing() >> ops.HashBucket(1000))
    table = pa.table({"a": [7, None]})
    with pytest.raises(ValueError, match=r"pandas may have changed .* Fit the workflow"):
        workflow.transform(table.to_pandas())
    with pytest.raises(ValueError, match="pandas may have changed"):
        ops.Workflow(["a"] >> ops.HashBucket(9)).transform(pd.DataFrame({"a": [pd.Timestamp(0)]}))
    assert len(workflow.transform(pd.DataFrame({"a": [0.5, None]}))) == 2
    wanted = workflow.transform(table)["a"].to_pylist()
    assert workflow.fit(frame(table)).transform(table.to_pandas())["a"].tolist() == wanted


def test_groups_outlive_operators_on_single_values():
    filled = [["a", "b"], ["b", "c"]] >> ops.FillMissing() >> ops.Clip(0)
    assert (filled >> ops.HashedCross(9)).names == ["a_X_b", "b_X_c"]
    with pytest.raises(ValueError, match="needs stats"):
        ["k"] >> ops.JoinGroupby(["x"])
