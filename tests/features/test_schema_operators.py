"""Tags and properties, types, dropped columns and one range of ids for several columns."""

import numpy as np
import pyarrow as pa
import pytest

from twinudf import features as ops
from twinudf.features import Tags, Workflow

TABLE = {
    "row": [0, 1, 2],
    "user": ["u", "v", "u"],
    "tags": [[7, 8, 7], None, [300]],
    "one": ["same"] * 3,
    "big": [2**63 - 1, 0, None],
    "price": [0.1, None, 3.0],
    "y": [1, 0, 0],
}
MORE = {name: values[:1] for name, values in TABLE.items()} | {"user": ["w"], "tags": [[9, 7]]}


@pytest.fixture(params=["spark", "memory"])
def data(request):
    return request.getfixturevalue("frame") if request.param == "spark" else pa.table


def test_tags_and_properties_follow_a_column():
    columns = (
        (["user"] >> ops.TagAsUserID() >> ops.AddProperties({"a": (1,)}) >> ops.Categorify())
        + (["row"] >> ops.TagAsItemID("key") >> ops.AddMetadata("x", {"a": 1, "b": 2}))
        + (["price"] >> ops.TagAsItemFeatures() >> ops.LogOp())
        + (["one"] >> ops.TagAsUserFeatures())
        + (["y"] >> ops.LambdaOp(lambda y: y > 0, tags=Tags.TARGET, properties={"b": None}))
    )
    workflow = Workflow(columns).fit(pa.table(TABLE))
    assert {name: (f.tags, f.properties) for name, f in workflow.output_schema.items()} == {
        "user": ({"user", "id", "categorical"}, {"a": [1]}),
        "row": ({"item", "id", "key", "x"}, {"a": 1, "b": 2}),
        "price": ({"item", "continuous"}, {}),
        "one": ({"user"}, {}),
        "y": ({"target"}, {"b": None}),
    }
    assert "y" not in workflow.transform(pa.table(TABLE).drop_columns("y")).column_names


def test_sizes(data, both):
    small = ["row", "tags", "big", "price"] >> ops.ValueCount() >> ops.ReduceDtypeSize()
    ids = ["user", "one"] >> ops.Categorify(dtype=np.int32) >> ops.DropLowCardinality()
    workflow = Workflow(
        small
        + (small["tags"] >> ops.ListSlice(1) >> ops.Rename(name="first"))
        + (ids >> ops.Rename(postfix="_id") >> ops.AddTags("kept"))
        + (["one"] >> ops.HashBucket(1000) >> ops.ReduceDtypeSize())
        + (["user"] >> ops.TargetEncoding("y", kfold=1, out_col="rate", out_dtype=np.float64))
    )
    assert "one_id" in workflow.output_names
    schema = workflow.fit(data(TABLE)).output_schema
    assert {name: field.type for name, field in schema.items()} == {
        "row": pa.int8(),
        "tags": pa.list_(pa.int16()),
        "big": pa.int64(),
        "price": pa.float32(),
        "first": pa.list_(pa.int16()),
        "user_id": pa.int32(),
        "one": pa.int16(),
        "rate": pa.float64(),
    }
    assert {name: f.properties for name, f in schema.items() if f.properties} == {
        "tags": {"value_count": {"min": 1, "max": 3}}
    }
    result = both(workflow, TABLE)
    assert list(result) == workflow.output_names == list(schema)
    assert (result["tags"], result["user_id"]) == (TABLE["tags"], [3, 4, 3])
    assert result["rate"][1] == pytest.approx(20 / 3 / 21, rel=1e-12)


def test_an_integer_that_does_not_fit_is_an_error(frame, setting):
    setting("spark.sql.ansi.enabled", "false")
    workflow = Workflow(["a"] >> ops.ReduceDtypeSize()).fit({"a": [-128, 127]})
    with pytest.raises(ValueError, match="'a' has a value outside the range of TINYINT"):
        workflow.transform({"a": [128]})
    with pytest.raises(Exception, match="'a' has a value outside the range of TINYINT"):
        workflow.transform(frame({"a": [128]})).collect()
    assert workflow.partial_fit({"a": [128]}).transform({"a": [128]})["a"].type == pa.int16()


def test_a_single_table_keeps_its_ids_when_it_grows(data, both):
    ids = ["user", "tags", "one"] >> ops.Categorify(
        single_table=True, dtype="int16", vocabs={"one": ["same"]}
    )
    workflow = Workflow(ids + "row").fit(data(TABLE))
    old = {"user": [3, 4, 3], "tags": [[8, 9, 8], None, [10]], "one": [14] * 3, "row": [0, 1, 2]}
    assert workflow.transform(pa.table(TABLE)).to_pydict() == old
    assert {size for size, _ in workflow.output_schema.embedding_sizes().values()} == {15}

    workflow.partial_fit(data(MORE))
    assert workflow.transform(pa.table(TABLE)).to_pydict() == old
    new = {"user": ["w", "?", None], "tags": [[9, 7], [0, None], []], "one": ["?", None, "same"]}
    encoded = both(workflow, new | {"row": [0, 1, 2]})
    assert encoded == old | {"user": [15, 2, 1], "tags": [[16, 8], [7, 6], []], "one": [13, 12, 14]}
    assert workflow.output_schema["one"].cardinality == 17
    assert workflow.vocabulary("user").to_pydict() == {"id": [3, 4, 15], "value": ["u", "v", "w"]}
    decoded = workflow.inverse_transform(data(encoded))
    decoded = decoded.to_pylist() if data is pa.table else decoded.orderBy("row").collect()
    assert (decoded[0]["user"], decoded[0]["tags"]) == ("w", [9, 7])


def test_names_for_several_targets():
    operator = ops.TargetEncoding(["y", "z"], out_col=[["ay", "az"], ["by", "bz"]])
    assert (["a", ["b", "c"]] >> operator).names == ["ay", "az", "by", "bz"]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (lambda: ["a"] >> ops.Categorify(dtype="int8"), "203 ids do not fit in int8"),
        (lambda: ["b", "c"] >> ops.Categorify(single_table=True, dtype="int8"), "206 ids do not"),
        (lambda: ["a"] >> ops.Categorify(vocabs={"a": [*range(200)]}, dtype="int8"), "do not fit"),
        (lambda: ops.Categorify(dtype=float), "must be an integer type"),
        (lambda: ops.Categorify(dtype="whole"), "must be a type of PyArrow's or NumPy's"),
        (lambda: ops.TargetEncoding("b", out_dtype="int32"), "float32 or float64"),
        (lambda: ["a", "b"] >> ops.TargetEncoding("c", out_col="x"), "an entry for each of 2"),
        (lambda: ops.AddProperties({"a": object()}), "values that JSON can hold"),
        (lambda: ["a"] >> ops.HashBucket(4) >> ops.DropLowCardinality(), "dropped every column"),
    ],
)
def test_mistakes(columns, message):
    table = {"a": [*range(200)], "b": [*range(100)] * 2, "c": [*range(100)] * 2}
    with pytest.raises((TypeError, ValueError), match=message):
        Workflow(columns()).fit_transform(table)
