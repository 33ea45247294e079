import runpy
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from support.inputs import ROOT, real_file
from twinudf import SetupError
from twinudf.deploy.machine import count_gpus
from twinudf.ml import boosting
from twinudf.ml.boosting import RECIPES, mortgage, reading
from twinudf.ml.boosting.recipe import Source

pytest.importorskip("xgboost")
pytestmark = pytest.mark.rapids_udf_example_native


def run(spark, recipe, path, tmp_path, **options):
    return boosting.run(
        spark, RECIPES[recipe], path and str(path), str(tmp_path / "out"), **options
    )


def prepared(spark, recipe, path, content=None, delimiter=None):
    if content is not None:
        path.write_bytes(content.encode())
    return RECIPES[recipe].prepare(Source(spark, str(path), delimiter))


@pytest.mark.slow
def test_taxi(spark, tmp_path):
    outcome = run(spark, "taxi", real_file("nyc-taxi"), tmp_path)
    assert outcome.metrics["RMSE"] <= 2.1
    assert outcome.rows["held out"] > 1900
    assert prepared(spark, "taxi", real_file("nyc-taxi/raw-2009-01.csv.gz")).count() > 480


@pytest.mark.slow
def test_agaricus(spark, tmp_path):
    outcome = run(spark, "agaricus", real_file("agaricus"), tmp_path, workers=count_gpus() or 2)
    assert outcome.metrics["accuracy"] >= 0.99
    assert outcome.rows == {"for training": 6513, "held out": 1611}


@pytest.mark.parametrize(
    ("recipe", "folds", "metric", "low", "high"),
    [
        ("agaricus", 0, "accuracy", 0.99, 1),
        pytest.param("taxi", 2, "RMSE", 0.9, 2, marks=pytest.mark.slow),
        pytest.param("ranking", 2, "NDCG@10", 0.8, 1, marks=pytest.mark.slow),
        pytest.param("mortgage", 2, "ROC AUC", 0.7, 0.92, marks=pytest.mark.slow),  # more: a leak
    ],
)
def test_the_samples(spark, tmp_path, recipe, folds, metric, low, high):
    outcome = run(spark, recipe, None, tmp_path, folds=folds, parameters={"n_estimators": 40})
    assert low <= outcome.metrics[metric] <= high
    assert len(outcome.by_depth) == (3 if folds else 0)
    assert f"{metric}: " in str(outcome)


def test_a_mortgages_label_is_its_next_year(spark, tmp_path):
    def lines(loan, late, end=""):
        for age, months in enumerate(late):
            period = f"{age % 12 + 1:02}{2020 + age // 12}"
            known = {1: loan, 2: period, 15: age, 39: months, 43: end * (age == len(late) - 1)}
            yield "|".join(str(known.get(at, "")) for at in range(108))

    loans = [
        *lines("falls", [0] * 12 + [1, 2, 3, "XX"], "09"),
        *lines("repaid", [0, 0, 0], "01"),
        *lines("running", [0] * 14),
    ]
    df = prepared(spark, "mortgage", tmp_path / "a.csv", "\r\n".join(loans))
    assert sorted(df.select("unit", "age", "label").collect()) == [
        *(("falls", age, age >= 2) for age in range(12)),
        *((loan, age, 0) for loan in ("repaid", "running") for age in (0, 1)),
    ]
    assert set(df.columns) == {"unit", "label", *mortgage._NUMBERS, *mortgage._CATEGORIES}
    (tmp_path / "a.csv").rename(tmp_path / "train.csv")
    (tmp_path / "test.csv").write_text("\n".join(lines("new", [0, 0], "01")))
    assert prepared(spark, "mortgage", tmp_path).where("held_out").first().unit == "new"


TRIPS = "\n".join(RECIPES["taxi"].sample(np.random.default_rng(0))[:4])


@pytest.mark.parametrize(
    ("content", "delimiter"),
    [
        ("\ufeff" + TRIPS.replace("\n", "\r\n"), None),
        (TRIPS.replace("\n", "\r\n").replace("\r\n", "\n\r\n", 1), None),
        (TRIPS.upper().replace("_", " "), None),
        (TRIPS.replace(",", "\t").replace("\t1\t", "\t1.0\t"), r"\t"),
        (TRIPS.replace(",", ";") + "\n;;;;;;;;;\n", None),
    ],
)
def test_csv_as_people_save_it(spark, tmp_path, content, delimiter):
    clean = prepared(spark, "taxi", tmp_path / "clean.csv", TRIPS).collect()
    assert prepared(spark, "taxi", tmp_path / "a.csv", content, delimiter).collect() == clean != []


@pytest.mark.parametrize(
    ("recipe", "content", "message"),
    [
        ("taxi", None, "no such file"),
        ("taxi", "", "it is empty"),
        ("taxi", TRIPS.replace("fare_amount", "cost"), "no column named fare_amount"),
        ("taxi", TRIPS.replace("2012-11", "Nov"), "3 values of 'pickup_datetime'"),
        ("mortgage", "a,b", "has 2 fields, and needs 44"),
        ("mortgage", "name|" * 107, "no header"),
        ("agaricus", "1 1:1\n0 2;1", "1 lines are not LIBSVM"),
        ("agaricus", "1 99999:1", "the most is 2,000"),
        ("agaricus", 'label,x\n1,"1,5"', "1 values of 'x' are no number"),
        ("agaricus", "label,x,y\n1,1,$12.50", "1 values of 'y' are no number"),
        ("agaricus", "label,x\n1,1.5 kg", "1 values of 'x' are no number"),
        ("agaricus", "label,x\n2,1", "label must be 0 or 1"),
        ("agaricus", "label,x\n1,one\n0,2\n1,3", "1 values of 'x' are no number"),
        ("agaricus", ",label,x\n0,1,2", "index=False"),
        ("agaricus", "\0".join("label,x\n1,2"), "UTF-16"),
        ("ranking", "1 1:1", "no column named .*qid"),
    ],
)
def test_bad_files(spark, tmp_path, recipe, content, message):
    if content is not None:
        (tmp_path / "a.csv").write_text(content)
    with pytest.raises(ValueError, match=message):
        run(spark, recipe, tmp_path / "a.csv", tmp_path)


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ("label,qid\n1,b", "have the column 'x'"),
        ("label,qid,x\n0,a,1", "1 queries or loans are in both"),
    ],
)
def test_a_given_split_is_checked(spark, tmp_path, test, message):
    (folder := tmp_path / "data").mkdir()
    (folder / "train.csv").write_text("label,qid,x\n1,a,2")
    (folder / "test.csv").write_text(test)
    with pytest.raises(ValueError, match=message):
        run(spark, "ranking", folder, tmp_path)


def test_a_given_split_has_one_type_for_each_column(spark, tmp_path):
    (tmp_path / "train.csv").write_text("label,size\n1,small\n0,large")
    (tmp_path / "test.csv").write_text("label;size\n1;10")
    (tmp_path / "train_and_test.csv").write_text("label,size\n1,small\n0,large\n1,10")
    found = prepared(spark, "agaricus", tmp_path).select("size", "held_out").collect()
    assert sorted(found) == [("10", True), ("large", False), ("small", False)]


def test_ids_and_features_keep_their_meaning(spark, tmp_path):
    content = "label,qid,unit,weight,x\n1,1.1,kg,2,n/a\n0,1.10,kg,3,n/a\n0,007,kg,4,5"
    df = prepared(spark, "ranking", tmp_path / "a.csv", content)
    assert df.columns == ["label", "unit", "unit_", "weight_", "x"]
    assert df.select("unit", "x").collect() == [("1.1", None), ("1.10", None), ("007", 5)]


def test_libsvm_with_a_comment_and_padded_indexes(spark, tmp_path):
    df = prepared(spark, "agaricus", tmp_path / "a.txt", "# by scikit-learn\n1 00:4 01:5")
    assert df.collect() == [(1, 4, 5)]


def test_what_is_left_out_is_counted(spark, tmp_path):
    (folder := tmp_path / "data").mkdir()
    for name in ("train", "test", "valid"):
        (folder / f"{name}.csv").write_text(TRIPS + "\nCMT,1,2012-11-01 10:00:00,1,1,0,0,0,0,5")
    outcome = run(spark, "taxi", folder, tmp_path, parameters={"n_estimators": 1})
    assert outcome.rows == {"for training": 3, "held out": 3, "left out as implausible": 2}
    assert outcome.unread == ["valid.csv"]


def test_a_quoted_delimiter(spark, tmp_path):
    (tmp_path / "a.csv").write_text('1,"a, b",2\n3,c,"4"')
    found = reading.fields(Source(spark, str(tmp_path / "a.csv")), 3, {"x": 1, "y": 2})
    assert found.collect() == [("a, b", "2"), ("c", "4")]


def test_too_many_workers(spark, tmp_path):
    with pytest.raises(SetupError, match="3 workers must run at once, and there are"):
        run(spark, "taxi", None, tmp_path, workers=3)


@pytest.mark.slow
def test_the_databricks_notebook(spark, tmp_path, monkeypatch):
    values, shown = {"output": str(tmp_path)}, []
    widgets = SimpleNamespace(text=values.setdefault, get=values.get)
    runtime = SimpleNamespace(
        spark=spark, display=shown.append, dbutils=SimpleNamespace(widgets=widgets)
    )
    monkeypatch.setitem(sys.modules, "databricks.sdk.runtime", runtime)
    runpy.run_path(str(ROOT / "examples/databricks/mortgage.py"))
    expected = [row.expected for row in shown[0].where("months > 300").collect()]
    assert expected[0] > expected[-1] > 0
