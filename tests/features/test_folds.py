"""TargetEncoding must not show a row its own target, however the row comes."""

import datetime
import json
import pickle
from decimal import Decimal
from math import nan
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from pyspark.ml import Pipeline, PipelineModel
from sklearn.metrics import roc_auc_score

from twinudf import features as ops
from twinudf.features import Workflow

# Every later release must open it. Never save it again.
V2 = Path(__file__).with_name("saved-v2")
RANDOM = np.random.default_rng(0)
# Each key has one row. Its label is noise, which only a leak can predict.
DISTINCT = pa.table(
    {
        "k": RANDOM.permutation(400),
        "n": pa.array(RANDOM.integers(0, 9, 400), pa.int32(), mask=RANDOM.random(400) < 0.2),
        "x": np.where(RANDOM.random(400) < 0.2, nan, RANDOM.random(400)),
        "y": RANDOM.integers(0, 2, 400),
    }
)
# Each key has about three rows, which nothing but the label tells apart.
REPEATED, HELD_OUT = (
    pa.table({"k": RANDOM.integers(0, 1000, 3000), "y": RANDOM.integers(0, 2, 3000)})
    for _ in range(2)
)


def encoder(**options):
    return Workflow((["k"] >> ops.TargetEncoding("y", **options)) + ["k", "y"])


def rows_of(result):
    if not hasattr(result, "sparkSession"):
        return sorted(zip(*pa.table(result).to_pydict().values(), strict=False))
    return sorted(map(tuple, result.collect()))


def auc_of(rows):
    return roc_auc_score([row[-1] for row in rows], [row[0] for row in rows])


@pytest.fixture(scope="module")
def distinct(frame):
    return encoder().fit(frame(DISTINCT))


@pytest.fixture(scope="module")
def repeated(frame):
    return encoder().fit(frame(REPEATED))


@pytest.mark.smoke
def test_the_training_rows_are_out_of_fold_in_any_object(distinct, frame, tmp_path):
    train = frame(DISTINCT, files=3)
    distinct.save(tmp_path)
    loaded = Workflow.load(tmp_path)
    for data in (
        train.repartition(2),
        train.selectExpr("y", "x", "1 AS more", "bigint(n) AS n", "int(k) AS k"),
        train.union(train),
        train.where("y = 1 OR k % 3 = 0"),
        DISTINCT,
        DISTINCT[100:300],
        DISTINCT.to_pandas(),
        DISTINCT.to_pydict(),
    ):
        assert auc_of(rows_of(loaded.transform(data))) == 0.5
    assert auc_of(rows_of(pickle.loads(pickle.dumps(distinct)).transform(DISTINCT))) == 0.5
    for data in (train, DISTINCT):
        assert auc_of(rows_of(loaded.transform(data, training=False))) == 1


def test_a_fold_that_cannot_be_known_stops(distinct, frame):
    for table, message in (
        (DISTINCT.drop_columns("x"), "'x' is missing"),
        (DISTINCT.set_column(1, "n", DISTINCT["n"].cast("string")), "'n' was INT"),
        (DISTINCT.set_column(1, "n", DISTINCT["n"].fill_null(0)), "other values"),
    ):
        for data in (table, frame(table)):
            with pytest.raises(ValueError, match=rf"{message}.* training=False"):
                distinct.transform(data)
            distinct.transform(data, training=False)


@pytest.mark.parametrize("rows_for_a_key", [1, 3])
def test_some_training_rows_with_a_changed_column_stop(frame, tmp_path, rows_for_a_key):
    def rows(seed):
        random = np.random.default_rng(seed)
        keys = random.integers(0, 10**9 if rows_for_a_key == 1 else 1000, 3000)
        return pa.table({"k": keys, "x": random.random(3000), "y": random.integers(0, 2, 3000)})

    train = rows(0)
    encoder().fit(frame(train[:1000])).partial_fit(frame(train[1000:])).save(tmp_path)
    workflow = Workflow.load(tmp_path)
    changed = train.set_column(1, "x", pa.array(train["x"].to_numpy() + 1))
    for data in (changed[1:], changed[:1500], frame(changed[1500:])):
        with pytest.raises(ValueError, match="other values"):
            workflow.transform(data)
    for data in (train[1:], frame(train[:1500]), frame(rows(1)), *map(rows, range(2, 6))):
        assert auc_of(rows_of(workflow.transform(data))) < 0.55
    for seed in range(1, 100):
        assert len(workflow.transform(rows(seed)[:seed])) == seed


def test_a_column_that_changes_with_each_query_stops(spark):
    df = spark.range(9).selectExpr("id AS k", "id % 2 AS y", "current_timestamp() AS loaded")
    with pytest.raises(ValueError, match="other values"):
        encoder().fit_transform(df)
    df = spark.range(900).selectExpr("id AS k", "id % 2 AS y", "current_timestamp() AS loaded")
    with pytest.raises(ValueError, match="other values"):
        encoder().fit(df).transform(df.sample(0.1, 1))


def test_every_type_gives_one_fold_in_spark_and_in_memory(frame):
    def column(values, kind=None):
        return pa.array([*values, None][:3] * 20, kind)

    table = pa.table(
        {
            "k": [0, 1] * 30,
            "y": np.arange(60.0),
            "row": pa.array(range(60), pa.int16()),
            "flag": column([True, False]),
            "zero": column([-0.0, nan], pa.float32()),
            "text": column(["é", ""]),
            "bytes": column([b"\xff", b""]),
            "day": column([datetime.date(1960, 1, 1), datetime.date(2020, 1, 1)]),
            "time": column([1, -1], pa.timestamp("us", "UTC")),
            "money": column([Decimal("1.10"), Decimal("-3")]),
            "list": column([[1.5, None, nan], []]),
            "struct": column(
                [{"a": -1, "b": [[-0.0]], "c": Decimal(-128), "d": Decimal("0.5")}, {"a": 1}],
                pa.struct(
                    {
                        "a": pa.int8(),
                        "b": pa.list_(pa.list_(pa.float64())),
                        "c": pa.decimal128(30),
                        "d": pa.decimal128(9, 2),
                    }
                ),
            ),
            "map": column([[("a", 1)], []], pa.map_(pa.string(), pa.int8())),
        }
    )
    workflow = encoder(fold_seed=-7).fit(frame(table))
    folded = rows_of(workflow.transform(frame(table)))
    assert len({row[0] for row in folded}) == 6
    assert rows_of(workflow.transform(table)) == folded
    assert set(rows_of(workflow.transform(table[7:20].drop_columns("map")))) < set(folded)


def test_repeated_rows_keep_their_folds(repeated, frame, tmp_path):
    repeated.save(tmp_path)
    workflow = Workflow.load(tmp_path)
    folded = rows_of(workflow.transform(frame(REPEATED, files=3)))
    assert auc_of(folded) == pytest.approx(0.5, abs=0.04)  # four standard errors
    assert rows_of(workflow.transform(REPEATED)) == folded
    some_keys = REPEATED.filter(REPEATED["k"].to_numpy() < 99)
    for data in (some_keys, frame(some_keys)):
        assert rows_of(workflow.transform(data)) == [row for row in folded if row[1] < 99]


@pytest.mark.parametrize(
    "table",
    [
        REPEATED[:1000],
        REPEATED.take(RANDOM.integers(0, 3000, 3000)),
        pa.concat_tables([REPEATED, HELD_OUT]),
    ],
    ids=["a sample", "a bootstrap", "with new rows"],
)
def test_repeated_rows_that_may_be_old_or_new_stop(repeated, frame, table):
    for data in (table, frame(table)):
        with pytest.raises(ValueError, match=r"training=True.* training=False"):
            repeated.transform(data)
    said = rows_of(repeated.transform(frame(table), training=True))
    assert said == rows_of(repeated.transform(table, training=True))
    if len(table) <= len(REPEATED):
        assert set(said) < set(rows_of(repeated.transform(REPEATED)))


def test_new_rows_are_encoded_whatever_their_labels(repeated, frame):
    rows = rows_of(repeated.transform(frame(HELD_OUT)))
    assert rows == rows_of(repeated.transform(HELD_OUT))
    assert len({row[:2] for row in rows}) == len(HELD_OUT["k"].unique())


def test_large_groups_of_equal_rows_need_no_choice(frame):
    k = np.arange(900) % 3
    table = pa.table({"k": k, "y": (np.random.default_rng(1).random(900) < 0.1 + k * 0.4) * 1})
    workflow = encoder().fit(frame(table[:700]))
    assert auc_of(rows_of(workflow.transform(table[700:]))) > 0.75


def test_each_part_that_was_fitted_stays_out_of_fold(frame):
    workflow = encoder().partial_fit(frame(REPEATED)).partial_fit(frame(HELD_OUT))
    for table in (REPEATED, HELD_OUT, pa.concat_tables([REPEATED, HELD_OUT])):
        assert auc_of(rows_of(workflow.transform(table))) == pytest.approx(0.5, abs=0.04)


def test_only_the_targets_that_come_are_out_of_fold(frame, both):
    table = DISTINCT.append_column("row", pa.array(range(400)))
    kept = ["k", "row"] >> ops.Filter(("k", ">", 9))
    workflow = Workflow((kept["k"] >> ops.TargetEncoding(["y", "x"])) + kept["row"])
    found = both(workflow.fit(frame(table)), table.drop_columns("x"))
    assert len(set(found["TE_k_y"])) == 1 < len(set(found["TE_k_x"]))


def test_folds_after_a_groupby(frame):
    table = DISTINCT.set_column(0, "k", DISTINCT["k"].cast("int32"))
    users = ["y"] >> ops.Groupby("k", aggs="max")
    workflow = Workflow((users["k"] >> ops.TargetEncoding(users["y_max"])) + users["y_max"])
    workflow.fit(df := frame(table))
    assert auc_of(rows_of(workflow.transform(df.select("y", "k").limit(99)))) == 0.5
    with pytest.raises(ValueError, match="'k' was INT"):
        workflow.transform(frame(DISTINCT))


def test_a_stream_of_training_rows(distinct, repeated, frame, spark, tmp_path):
    df = frame(DISTINCT)
    stream = spark.readStream.schema(df.schema).parquet(df.inputFiles()[0].rpartition("/")[0])
    writer = distinct.transform(stream).writeStream.trigger(availableNow=True)
    writer.start(str(tmp_path / "out"), checkpointLocation=str(tmp_path / "c")).awaitTermination()
    assert auc_of(rows_of(spark.read.parquet(str(tmp_path / "out")))) == 0.5
    with pytest.raises(ValueError, match=r"a stream.* training=False"):
        repeated.transform(stream)


def test_a_pipeline_can_say_that_rows_are_new(distinct, frame, tmp_path):
    df, model = frame(DISTINCT), Pipeline(stages=[distinct]).fit(frame(DISTINCT))
    assert auc_of(rows_of(model.transform(df))) == 0.5
    assert auc_of(rows_of(model.transform(df, {distinct.training: False}))) == 1
    model.copy({distinct.training: False}).save(str(tmp_path / "saved"))
    assert auc_of(rows_of(PipelineModel.load(str(tmp_path / "saved")).transform(df))) == 1


def test_version_2_keeps_its_folds(frame):
    saved = json.loads((V2 / "answers.json").read_text("utf-8"))
    workflow = Workflow.load(V2 / "folds")
    for data in (saved["table"], frame(saved["table"])):
        assert rows_of(workflow.transform(data)) == list(map(tuple, saved["rows"]))
