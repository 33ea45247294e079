"""Rows that are scored have no label."""

import pyarrow as pa
import pytest
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.feature import RFormula, StringIndexer, VectorAssembler
from pyspark.ml.regression import LinearRegression

from twinudf import features as ops
from twinudf.features import Workflow

TABLE = pa.table(
    {"row": [0, 1, 2], "k": ["a", "a", None], "x": [1.0, 2.0, 4.0], "y": [0.0, None, 1.0]}
)
NUMBERS = (["x"] >> ops.NormalizeMinMax()) + "row"
TAGGED = ["y"] >> ops.AddTags("target")
LOGS = ["y"] >> ops.LogOp() >> ops.Rename(name="log")


@pytest.mark.parametrize(
    "label",
    [
        TAGGED,
        TAGGED >> ops.Clip(0),
        (LOGS >> ops.Rename(name="label")) + "y",
        TAGGED >> ops.Dropna(),
    ],
)
def test_a_label_is_left_out_if_it_does_not_come(label):
    workflow = Workflow(label + "row")
    assert workflow.transform(TABLE).column_names == workflow.output_names
    assert workflow.transform(TABLE.drop_columns("y")) == TABLE.select(["row"])


def test_rows_are_not_dropped_for_a_label_that_does_not_come(frame, both):
    rows = ["row", "k", "y"] >> ops.Dropna() >> ops.Filter(("y", ">=", 0))
    target = rows["y"] >> ops.LogOp()
    workflow = Workflow((rows["k"] >> ops.TargetEncoding(target)) + target + rows["row"])
    found = both(workflow.fit(frame(TABLE)), TABLE.drop_columns("y"))
    assert found == {"TE_k_y": [0, 0], "row": [0, 1]}


def test_a_label_has_no_say_in_the_folds_of_another_target(frame):
    workflow = Workflow((["k"] >> ops.TargetEncoding("x")) + TAGGED).fit(frame(TABLE))
    assert workflow.transform(TABLE.drop_columns("y")) == workflow.transform(TABLE).select([0])


@pytest.mark.parametrize(
    ("columns", "gone"),
    [
        (TAGGED + "row" + "x", "x"),
        (TAGGED + "row" + LOGS, "y"),
        (["row", "y"], "y"),
        (TAGGED, "y"),
        ((TAGGED + "row") >> ops.Filter(lambda rows: rows["y"].is_valid()), "y"),
    ],
)
def test_any_other_missing_column_is_an_error(columns, gone):
    with pytest.raises(ValueError, match=f"no column '{gone}'"):
        Workflow(columns).transform(TABLE.drop_columns(gone))


@pytest.mark.smoke
def test_a_saved_pipeline_scores_rows_with_no_label(frame, tmp_path):
    df = frame(TABLE.drop_null().append_column("weight", [[1.0]]))
    stages = [
        Workflow(NUMBERS + "y" + "weight"),
        VectorAssembler(inputCols=["x"], outputCol="features"),
        LinearRegression(labelCol="y", weightCol="weight"),
    ]
    Pipeline(stages=stages).fit(df).save(str(tmp_path / "model"))
    model = PipelineModel.load(str(tmp_path / "model"))
    scored = model.transform(df.drop("y", "weight"))
    assert scored.collect() == model.transform(df).drop("y", "weight").collect()
    with pytest.raises(ValueError, match="no column 'row'"):
        model.transform(df.drop("y", "row"))


def test_a_label_that_a_later_stage_prepares(frame):
    df = frame(TABLE[:2])
    indexed = [StringIndexer(inputCol="k", outputCol="id"), RFormula(formula="id ~ x")]
    model = Pipeline(stages=[Workflow(["x", "k"]), Pipeline(stages=indexed)]).fit(df)
    assert model.transform(df.drop("k")).columns == ["x", "features"]
