"""Passes over the data, containers, mistakes, pipelines and output."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.feature import VectorAssembler
from pyspark.ml.regression import LinearRegression

from support.inputs import real_file
from twinudf import features as ops
from twinudf.features import Workflow, write_parquet
from twinudf.spark import plans


def test_only_a_columnar_file_may_be_scanned_for_counts_and_moments_apart(spark, frame):
    df = frame({"a": [1, 2]})
    assert plans.is_columnar_scan(df.where("a > 1").selectExpr("a + 1"))
    for other in (df.distinct(), df.mapInArrow(lambda b: b, df.schema), spark.range(2)):
        assert not plans.is_columnar_scan(other)


def test_fitting_reads_the_data_once_for_each_level(spark):
    seen = spark.sparkContext.accumulator(0)

    def count(batches):
        for batch in batches:
            seen.add(len(batch))
            yield batch

    df = spark.range(100).selectExpr(
        "id % 7 AS a", "string(id % 3) AS b", "id AS x", "array(id) AS l"
    )
    df = df.mapInArrow(count, df.schema)
    first = [
        ["a", "b", "l"] >> ops.Categorify(),
        ["x"] >> ops.LogOp() >> ops.FillMedian(),
        ["a", ["a", "b"]] >> ops.TargetEncoding("x"),
        ["b"] >> ops.JoinGroupby("x", ["count", "mean"]),
    ]
    Workflow(first).fit(df)
    assert seen.value == 100
    Workflow((first[1] + first[2]) >> ops.Normalize()).fit(df)
    assert seen.value == 300


@pytest.fixture(scope="module")
def fitted(spark):
    df = spark.createDataFrame(
        [(1, "a", 1.0, 0), (2, "b", 3.0, 1)], "i int, s string, x float, y int"
    )
    columns = (["i", "s"] >> ops.Categorify()) + (["x"] >> ops.NormalizeMinMax()) + ["y"]
    return Workflow(columns).fit(df)


def test_each_container_comes_back_as_it_was(fitted):
    table = pa.table(
        {"i": [2, None], "s": ["b", None], "x": [2, None], "y": [1, None], "more": [0, 0]}
    )
    wanted = {"i": [4, 1], "s": [4, 1], "x": [0.5, None], "y": [1, None]}
    in_pandas = table.to_pandas()  # whose integers are now floats
    for data in (
        table,
        table.to_batches()[0],
        table.to_pydict(),
        pa.concat_tables([table, table]).slice(2),
        table.set_column(1, "s", table["s"].dictionary_encode()),
        in_pandas,
        in_pandas.astype({"s": "category", "i": "Int8"}),
        pytest.importorskip("polars").from_arrow(table),
    ):
        result = fitted.transform(data)
        assert type(result) is type(data)
        assert pa.table(result).to_pydict() == wanted
        assert pa.table(result).schema.types == [f.type for f in fitted.output_schema.values()]
        assert pa.table(fitted.inverse_transform(result))["s"].to_pylist() == ["b", None]
    assert fitted.transform(table[:0]).num_rows == 0
    many = pa.concat_tables([table] * 40_000)
    assert fitted.transform(many).to_pydict() == {name: x * 40_000 for name, x in wanted.items()}
    serving = fitted.remove_inputs("y")
    assert serving.input_schema.column_names == ["i", "s", "x"]
    assert serving.transform({"i": [None], "s": [None], "x": [None]})["i"].to_pylist() == [1]


def test_no_rows(frame, both):
    table = pa.table({"s": ["a"], "x": [2.0]})
    columns = [
        ["s"] >> ops.Categorify(),
        ["x"] >> ops.FillMedian() >> ops.Normalize() >> ops.NormalizeMinMax(),
        ["s"] >> ops.TargetEncoding("x"),
        ["s"] >> ops.JoinGroupby("x", ["count", "sum"]),
    ]
    workflow = Workflow(columns).fit(frame(table[:0]))
    assert both(workflow, table) == {
        "s": [2],
        "x": [2],
        "TE_s_x": [None],
        "s_count": [0],
        "s_x_sum": [None],
    }
    assert both(workflow, table[:0])["s"] == []


def test_names_stay_text(frame, both):
    names = ["a.b", "`", "x'); --", "{df}", "c0", "in1", "count", "Count"]
    table = {name: [number, None] for number, name in enumerate(names[:-1])}
    columns = names[:-1] >> ops.Categorify() >> ops.Rename(lambda name: name + " id")
    assert list(both(Workflow(columns).fit(frame(table)), table).values()) == [[3, 1]] * 7


@pytest.mark.parametrize(
    ("columns", "error", "message"),
    [
        (["Prize"] >> ops.LogOp(), ValueError, "no column 'Prize'. The nearest is 'price'"),
        (["name"] >> ops.TargetEncoding("prices"), ValueError, "The nearest is 'price'"),
        (["name"] >> ops.Normalize(), TypeError, "Normalize: 'name' must hold numbers.* STRING"),
        (["price"] >> ops.TargetEncoding("name"), TypeError, "'name' must hold numbers"),
        (["name"] >> ops.FillMissing(), TypeError, "'name' is STRING, which cannot hold 0"),
        (["price"] >> ops.Categorify() >> ops.ListSlice(2), TypeError, "must hold lists"),
        ([["name", "price"]] >> ops.Categorify(), TypeError, "holds DOUBLE, and its vocabulary"),
        (["name"] >> ops.Filter(("name", ">", 1)), TypeError, "Filter: 'name' is STRING"),
        (["name"] >> ops.LambdaOp(lambda x: x.str), TypeError, "cannot tell what type"),
    ],
)
def test_a_bad_column_fails_before_any_job(spark, columns, error, message):
    df = spark.range(1).selectExpr(
        "double(raise_error('a job ran')) AS price", "string(raise_error('a job ran')) AS name"
    )
    first = ["price"] >> ops.Normalize() >> ops.Rename(name="first")
    with pytest.raises(error, match=message):
        Workflow(first + columns).fit(df)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: ["a"] >> ops.Categorify(2, max_size=9), "not both"),
        (lambda: ["a"] >> ops.Categorify(max_size=2), "max_size must be from 3"),
        (lambda: ["ab"] >> ops.Categorify({"ac": 2}), "names 'ac'.* nearest is 'ab'"),
        (lambda: ["a"] >> ops.Categorify(vocabs={"a": [1, 1]}), "each key once"),
        (lambda: ["a"] >> ops.Categorify(vocabs={"a": [1, None]}), "holds NULL"),
        (lambda: ["a", "b"] >> ops.HashBucket({"a": 2}), "nothing for the column 'b'"),
        (lambda: ["a"] >> ops.HashedCross(2), "no column to cross"),
        (lambda: ops.HashBucket(0), "from 1 to"),
        (lambda: ops.Bucketize([2, 1]), "must ascend"),
        (lambda: ops.Clip(), "needs min_value"),
        (lambda: ops.ListSlice(1, -1, pad=True), "no limit"),
        (lambda: ops.Filter(("a", 1)), "takes conditions"),
        (lambda: ops.JoinGroupby(stats="mean"), "cont_cols"),
        (lambda: Workflow((["a"] >> ops.LogOp()) + "a"), "Two columns are named 'a'"),
        (lambda: Workflow((["a"] >> ops.Groupby("k")) + "b"), "do not have the same rows"),
        (lambda: Workflow(["a"] >> ops.Normalize()).transform({"a": [1]}), "not been fitted"),
        (lambda: Workflow(["a"]).fit([1]), "Expected a Spark, pandas or Polars"),
        (
            lambda: Workflow(["a"] >> ops.LambdaOp(lambda x: x[:1], takes="arrow")).transform(
                {"a": [1, 2]}
            ),
            "1 rows, for 2",
        ),
        (
            lambda: Workflow([[c] >> ops.Dropna() >> ops.DifferenceLag("k") for c in "ab"]),
            "another branch drops",
        ),
    ],
)
def test_mistakes(mistake, message):
    with pytest.raises((TypeError, ValueError), match=message):
        mistake()


def test_new_data_of_another_type(fitted, frame):
    table = {"i": ["1"], "s": ["a"], "x": [1.0], "y": [1]}
    for data in (table, frame(table)):
        with pytest.raises(
            TypeError, match="'i' was INT when the workflow was fitted, and is STRING"
        ):
            fitted.transform(data)
    with pytest.raises(ValueError, match="'i' has a value that is no INT"):
        fitted.transform(table | {"i": [1.5]})


@pytest.mark.smoke
def test_a_pipeline(spark, tmp_path):
    train = spark.range(40).selectExpr("id AS k", "double(id % 2) AS label")
    workflow = Workflow((["k"] >> ops.TargetEncoding("label")) + "label")
    assembler = VectorAssembler(inputCols=["TE_k_label"], outputCol="features")
    Pipeline(stages=[workflow, assembler, LinearRegression()]).save(str(tmp_path / "pipeline"))
    pipeline = Pipeline.load(str(tmp_path / "pipeline"))
    model = pipeline.fit(train)
    assert model.stages[-1].coefficients[0] == 0  # a key of one row leaks nothing
    pipeline.getStages()[0].fit(train.limit(1))
    model.write().overwrite().save(str(tmp_path / "model"))
    for folder, name in (("pipeline", "WorkflowEstimator"), ("model", "WorkflowModel")):
        (metadata,) = (tmp_path / folder).glob("stages/0_*/metadata/part-*")
        assert f'"twinudf.features.spark.stages.{name}"' in metadata.read_text()  # as ever saved
    loaded = PipelineModel.load(str(tmp_path / "model"))
    assert loaded.stages[0].uid == model.stages[0].uid
    assert loaded.transform(train).where("label = 1").first()[0] == 0.5
    assert loaded.transform(train.drop("label").where("k = 1")).first()[0] == pytest.approx(11 / 21)


def test_shuffled_output(spark, tmp_path):
    def written(name, partitions, **options):
        df = spark.range(600, numPartitions=partitions).selectExpr("id % 300 AS key")
        write_parquet(
            Workflow(["key"] >> ops.AddTags("target")).transform(df), tmp_path / name, **options
        )
        files = [
            pq.read_table(file)["key"].to_pylist()
            for file in sorted((tmp_path / name).glob("*.parquet"))
        ]
        assert sorted(key for file in files for key in file) == sorted([*range(300)] * 2)
        return files

    full = written("a", 2, shuffle="full", files=3, seed=1)
    assert len(full) == 3
    assert full == written("b", 5, shuffle="full", files=3, seed=1)
    assert full != written("c", 2, shuffle="full", files=3, seed=2)
    assert sum(a == b for a, b in zip(full[0], full[0][1:], strict=False)) < 5
    local = written("d", 4)
    assert sorted(local[0]) == [*range(150)] != local[0]
    assert local == written("d", 4, mode="overwrite")
    assert len(written("e", 2, files=5)) == 5
    metadata = spark.read.parquet(str(tmp_path / "a")).schema["key"].metadata
    assert metadata == {"twinudf": {"tags": ["target"]}}


def test_real_clicks(both, frame):
    table = pq.read_table(real_file("open-bandit-clicks/impressions.parquet")).drop_columns(
        "timestamp"
    )[::8]
    table = table.append_column("row", pa.array(range(len(table))))
    items = pq.read_table(real_file("open-bandit-clicks/items.parquet"))
    keys = ["policy", "campaign", "item_id"]
    joined = keys >> ops.JoinExternal(items, on=keys)
    users = [f"user_feature_{n}" for n in range(4)]
    columns = [
        (joined - "item_feature_0" + users) >> ops.Categorify(freq_threshold=15),
        (joined["item_feature_0"] + "user_item_affinity") >> ops.Normalize(),
        [keys] >> ops.TargetEncoding("click"),
        "row",
    ]
    workflow = Workflow(columns).fit(frame(table, files=2))
    both(workflow, table)
    found = both(workflow, table.drop_columns("click"))
    groups = table.to_pandas().groupby(keys)["click"]
    wanted = (groups.transform("sum") + 20 * groups.obj.mean()) / (groups.transform("count") + 20)
    assert found["TE_policy_campaign_item_id_click"] == pytest.approx(wanted.tolist())
