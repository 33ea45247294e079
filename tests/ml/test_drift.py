import datetime
import json
import math
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import stats
from scipy.spatial.distance import jensenshannon

from support.inputs import real_file
from twinudf import features as ops
from twinudf.ml import drift

pytestmark = pytest.mark.rapids_udf_example_native

MARKUP = '"><script>alert(1)</script>&amp;'


def sample(rows, seed):
    random = np.random.default_rng(seed)
    return {
        "latitude": random.normal(40.7, 0.01, rows),
        "price": pa.array(random.lognormal(0, 2, rows), mask=random.random(rows) < 0.1),
        "visits": random.poisson(0.3, rows),
        "user": random.zipf(1.2, rows),
        MARKUP: random.choice(["a", "", MARKUP], rows, p=[0.6, 0.3, 0.1]),
        "share": random.choice([1 / 34, 1 / 46, 0.7], rows),
        "tags": [list("xyz"[:n]) for n in random.integers(0, 4, rows)],
        "session": [f"{seed} {n}" for n in range(rows)],
        "constant": np.ones(rows),
        "day": [datetime.date(2020, 1, 1) + datetime.timedelta(seed)] * rows,
    }


TRAIN = sample(20_000, 0)


def new_workflow(**options):
    ids = ["user"] >> ops.FillMissing() >> ops.HashBucket(9)
    return ops.Workflow(ids + [name for name in TRAIN if name != "user"], **options)


@pytest.fixture(scope="module")
def workflow(frame):
    return new_workflow().fit(frame(TRAIN, 2), profile=True)


@pytest.mark.parametrize("rows", [1, 5, 30, 200, 5000])
def test_a_random_split_raises_no_alarm(workflow, rows):
    for seed in range(1, 40):
        drift.compare(workflow, sample(rows, seed)).check()
    assert drift.compare(workflow, sample(rows, 1)).drifted == []


@pytest.mark.parametrize(
    ("name", "plant", "alarms"),
    [
        ("latitude", lambda x: x + 0.007, {"psi", "ks", "js"}),
        ("latitude", lambda x: np.where(np.arange(len(x)) % 40, x, math.inf), {"outlier_rate"}),
        ("price", lambda x: x.fill_null(1.0), {"null_rate"}),
        ("price", lambda x: [None] * len(x), {"null_rate"}),
        ("visits", lambda x: x + 1, {"psi", "ks", "js"}),
        ("constant", lambda x: x * 1.001, {"psi", "ks", "js", "outlier_rate"}),
        ("user", lambda x: np.where(x == 2, -2, x), {"unseen_rate"}),
        (MARKUP, lambda x: np.where(x == "a", "", x), {"psi", "js"}),
        ("tags", lambda x: [["x"] * len(tags) for tags in x], {"psi", "js"}),
        ("session", lambda x: ["0 19999"] * len(x), {"psi", "js"}),
        ("day", lambda x: x[::2] + [None] * (len(x) // 2), {"null_rate"}),
    ],
)
def test_a_planted_shift_is_found(workflow, name, plant, alarms):
    data = sample(5000, 1)
    report = drift.compare(workflow, data | {name: plant(data[name])})
    assert report.drifted == list(report)[:1] == [name]
    assert alarms <= set(report[name].alarms)
    with pytest.raises(drift.DriftError, match="1 of 11 columns"):
        report.check()


def clicks(rows, seed, rate=0.006):
    """A rare event, in each form in which tables hold one."""
    random = np.random.default_rng(seed)
    click = random.random(rows) < rate
    return {
        "number": click.astype(int),
        "flag": click,
        "text": np.where(click, "yes", "no"),
        "missed": 1.0 - click,
        "amount": click * random.lognormal(3, 1, rows),
        "item": np.where(click, random.integers(500, size=rows).astype(str), "none"),
        "when": pa.array(np.zeros(rows, np.int32), pa.date32(), mask=~click),
        "event": np.where(click, "click", random.choice(["view", "scroll"], rows)),
    }


@pytest.fixture(scope="module")
def of_clicks(frame):
    train = clicks(40_000, 0)
    return ops.Workflow(list(train)).fit(frame(train), profile=True)


@pytest.mark.parametrize(("rows", "rate"), [(2500, 0), (50_000, 0), (50_000, 0.0002)])
def test_a_rare_event_that_stops_is_found(of_clicks, rows, rate):
    data = clicks(rows, 1, rate)
    report = drift.compare(of_clicks, data)
    assert {name: x.alarms for name, x in report.items()} == {name: ["rare_rate"] for name in data}
    for column in map(report.get, data.keys() - {"amount"}):  # whose clicks fill two bins
        assert column.rare_rate == data["flag"].mean()
        assert column.expected["rare_rate"] == clicks(40_000, 0)["flag"].mean()
    assert not drift.compare(of_clicks, data, thresholds=drift.Thresholds(rare_rate=None)).drifted


@pytest.mark.parametrize("rows", [1, 100, 1000, 10_000])
def test_a_rare_event_that_goes_on_raises_no_alarm(of_clicks, rows):
    for seed in range(1, 25):
        drift.compare(of_clicks, clicks(rows, seed, 0.006 if seed % 2 else 0.003)).check()


@pytest.mark.parametrize("rows", range(500, 3001, 250))
def test_a_rare_events_alarm_follows_fishers_test(of_clicks, rows):
    clicked = clicks(40_000, 0)["flag"].sum()
    chance = stats.fisher_exact([[0, rows], [clicked, 40_000 - clicked]], "less").pvalue
    assert bool(drift.compare(of_clicks, clicks(rows, 1, 0))["flag"].alarms) == (chance < 3e-5)


def test_real_clicks(frame):
    path = real_file("open-bandit-clicks/impressions.parquet")
    rows = pq.read_table(path, columns=["timestamp", "click"]).sort_by("timestamp")
    fitted = ops.Workflow(["click"]).fit(frame(rows[:20_000].select(["click"])), profile=True)
    for size in (500, 4000, 20_000):
        for start in range(20_000, 40_000, size):
            drift.compare(fitted, rows[start : start + size]).check()
    with pytest.raises(drift.DriftError, match=r"click: rare_rate 0\.00% \(expected 0\.49%"):
        drift.compare(fitted, {"click": np.zeros(4000, int)}).check()


def test_the_measures_are_the_textbooks(workflow):
    data = sample(5000, 1)
    data["latitude"] += 0.004
    data[MARKUP] = ["a"] * 1000 + [""] * 3000 + [MARKUP] * 1000
    data["user"][:500] = -1
    report = drift.compare(workflow, data)
    exact = stats.ks_2samp(TRAIN["latitude"], data["latitude"]).statistic
    assert exact - 0.02 <= report["latitude"].ks <= exact + 1e-12  # it is taken at 50 quantiles
    p, q = (
        np.array([np.mean(TRAIN[MARKUP] == x) for x in ("a", "", MARKUP)]),
        np.array([0.2, 0.6, 0.2]),
    )
    assert report[MARKUP].psi == pytest.approx(((q - p) * np.log(q / p)).sum())
    assert report[MARKUP].js == pytest.approx(jensenshannon(p, q, 2))
    assert report["user"].unseen_rate == np.mean(~np.isin(data["user"], TRAIN["user"]))
    assert report["price"].null_rate == data["price"].null_count / 5000
    assert report["session"].unseen_rate == report["session"].expected["unseen_rate"] == 1


@pytest.mark.smoke
def test_spark_agrees_and_reads_the_data_once(spark, frame, workflow):
    data = sample(3000, 1) | {"visits": np.arange(3000)}
    df, reads = frame(data, 2), spark.sparkContext.accumulator(0)

    def counted(row):
        reads.add(1)
        return row

    report = drift.compare(workflow, spark.createDataFrame(df.rdd.map(counted), df.schema))
    assert report == drift.compare(workflow, pa.table(data))
    assert reads.value == 3000


def test_tables_too_large_for_the_driver(frame, workflow):
    data = sample(3000, 1) | {"user": pa.array([None, 1, -1] * 1000)}
    large = new_workflow(broadcast_bytes=0).fit(frame(TRAIN), profile="user")
    assert drift.compare(large, frame(data)) == drift.compare(workflow, data, columns="user")


def test_a_profile_is_saved_and_grows(frame, tmp_path):
    first = {"x": [1.0, 2.0, None], "late": pa.nulls(3, pa.int32()), "c": ["a", "a", "b"]}
    second = {
        "x": [2.0, None, None],
        "late": pa.array([1, 2, 3], pa.int32()),
        "c": ["c", "a", None],
    }
    ops.Workflow(list(first)).fit(frame(first), profile=True).save(tmp_path)
    grown = ops.Workflow.load(tmp_path).partial_fit(frame(second))
    report = drift.compare(grown, pa.concat_tables(map(pa.table, (first, second))))
    assert {name: (x.psi, x.null_rate, x.expected["null_rate"]) for name, x in report.items()} == {
        "x": (0, 0.5, 0.5),
        "late": (0, 0.5, 0.5),
        "c": (0, 1 / 6, 1 / 6),
    }
    assert list(grown.remove_inputs("x").profile) == ["late", "c"]


@pytest.mark.parametrize("options", [{}, {"broadcast_bytes": 0}])
def test_rare_values_are_neither_saved_nor_shown(frame, tmp_path, options):
    first = {"who": ["public"] * 10 + ["growing"] * 5 + [f"secret{n}" for n in range(80)] + [None]}
    second = {"who": ["growing"] * 5 + ["secret0"] * 8 + ["secret"]}
    fitted = ops.Workflow(["who"] >> ops.HashBucket(9), **options).fit(frame(first), profile=True)
    fitted.save(tmp_path / "first")
    ops.Workflow.load(tmp_path / "first").partial_fit(frame(second)).save(tmp_path / "second")
    for name, values in (("first", {"public"}), ("second", {"public", "growing"})):
        tables = map(pq.read_table, (tmp_path / name).rglob("*.parquet"))
        cells = {cell for table in tables for column in table for cell in column.to_pylist()}
        assert {cell for cell in cells if isinstance(cell, str)} == values
        report = drift.compare(ops.Workflow.load(tmp_path / name), first)
        assert {bar.label for bar in report["who"].bars if bar.is_value} == values
        assert "secret" not in report.to_html()
        assert report["who"].unseen_rate == 0
    both = {"who": first["who"] + second["who"]}
    assert drift.compare(ops.Workflow.load(tmp_path / "second"), frame(both))["who"].psi == 0


def test_rounding_is_no_drift_and_shorter_lists_are(workflow):
    data = sample(5000, 1)
    for rounded in (data["share"].astype(np.float32), data["share"].round(6)):
        assert drift.compare(workflow, data | {"share": rounded}).drifted == []
    halved = {"tags": [tags[:1] for tags in data["tags"]]}
    assert "size(tags)" in drift.compare(workflow, halved, columns="tags").drifted


def test_thresholds(workflow):
    data = sample(5000, 1)
    data["latitude"] += 0.002
    assert drift.compare(workflow, data).drifted == []
    strict = {"latitude": drift.Thresholds(ks=0.05, psi=None)}
    assert drift.compare(workflow, data, thresholds=strict)["latitude"].alarms == ["ks"]


def test_mistakes(workflow, frame):
    with pytest.raises(ValueError, match="no column 'user'"):
        drift.compare(workflow, {"price": [1.0]})
    with pytest.raises(TypeError, match="'price' was DOUBLE"):
        drift.compare(workflow, {"price": ["1"]}, columns="price")
    with pytest.raises(ValueError, match="no rows"):
        drift.compare(workflow, pa.table(TRAIN)[:0])
    with pytest.raises(ValueError, match="profile=True"):
        drift.compare(new_workflow().fit(frame(sample(3, 0))), TRAIN)


@pytest.mark.parametrize("library", ["pyarrow", "pandas", "polars"])
def test_two_tables(library):
    def table(columns):
        rows = pa.table(columns)
        if library == "polars":
            return pytest.importorskip("polars").from_arrow(rows)
        return rows.to_pandas() if library == "pandas" else rows

    data = sample(5000, 1)
    assert drift.compare(table(TRAIN), table(data)).drifted == []
    data |= {
        "latitude": data["latitude"] + 0.007,
        "user": np.where(data["user"] == 2, -2, data["user"]),
    }
    report = drift.compare(table(TRAIN), table(data), categorical="user")
    assert sorted(report.drifted) == ["latitude", "user"]
    exact = stats.ks_2samp(TRAIN["latitude"], data["latitude"]).statistic
    assert exact - 0.02 <= report["latitude"].ks <= exact + 1e-12
    assert report["user"].unseen_rate == np.mean(~np.isin(data["user"], TRAIN["user"]))


def test_two_tables_in_spark_or_one_of_each(frame):
    before, after = ({n: sample(500, seed)[n] for n in ("visits", "user")} for seed in (0, 1))
    expected = drift.compare(before, after, categorical="user")
    for pair in ((frame(before), frame(after)), (before, frame(after))):
        assert drift.compare(*pair, categorical="user") == expected


def test_two_tables_whose_numbers_differ_in_type():
    whole = pd.DataFrame({"x": [1, 2, 3, 4] * 100})
    assert drift.compare(whole, whole.astype("float32")).drifted == []
    assert drift.compare(whole + 0.0, whole.astype("int8")).drifted == []
    assert drift.compare(whole, whole * 0.01).drifted == ["x"]
    assert drift.compare(whole, whole.where(whole > 1))["x"].alarms[0] in ("psi", "null_rate")


def test_two_tables_in_memory_need_no_jvm():
    program = """
import sys
sys.modules["pyspark"] = None
from twinudf.ml import drift
print(drift.compare({"x": ["a"] * 99}, {"x": ["b"] * 99}).drifted)
"""
    assert subprocess.check_output([sys.executable, "-c", program], timeout=120) == b"['x']\n"


def test_mistakes_with_two_tables():
    table = pa.table({"x": [1], "y": [2]})
    for before, after, options, error, message in [
        (table, table.select(["x"]), {}, ValueError, "The later table has no column 'y'"),
        (table, table, {"categorical": "z"}, ValueError, "The earlier table has no column 'z'"),
        (table[:0], table, {}, ValueError, "no rows"),
        (table, table[:0], {}, ValueError, "no rows"),
        (pd.DataFrame([[1]]), table, {}, ValueError, "names that are strings"),
        ("day.parquet", table, {}, TypeError, "got str"),
        (table, ops.Workflow(["x"]), {}, TypeError, "Expected a Spark"),
        (ops.Workflow(["x"]), table, {"categorical": "x"}, TypeError, "are for a table"),
    ]:
        with pytest.raises(error, match=message):
            drift.compare(before, after, **options)


def test_the_report_as_a_table_and_as_json(tmp_path):
    report = drift.compare(TRAIN, sample(500, 1) | {"visits": [9] * 500})
    rows = report.to_table().to_pylist()
    assert [row["column"] for row in rows] == list(report)
    for row, column in zip(rows, report.values(), strict=True):
        assert (row["psi"], row["ks"], row["alarms"]) == (column.psi, column.ks, column.alarms)
        assert row["drifted"] == (row["column"] == "visits")
        assert row["expected_unseen_rate"] == column.expected.get("unseen_rate")
    report.save_json(tmp_path / "drift.json")
    saved = json.loads((tmp_path / "drift.json").read_text("utf-8"))
    bars = [column.pop("bars") for column in saved["columns"]]
    assert saved == {"drifted": ["visits"], "columns": rows}
    assert sum(bar["found"] for bar in bars[0]) == pytest.approx(1)


def test_the_page_keeps_values_as_text(workflow, tmp_path):
    class Page(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.append(tag)
            assert not {"src", "href"} & dict(attributes).keys()

        def handle_data(self, data):
            texts.append(data)

    tags, texts = [], []
    report = drift.compare(workflow, sample(500, 1) | {"visits": [9] * 500})
    report.save_html(tmp_path / "drift.html")
    Page().feed((tmp_path / "drift.html").read_text("utf-8"))
    assert "script" not in tags
    assert tags.count("table") == len(report)
    assert texts.count(MARKUP) == 2
    assert next(text for text in texts if text in TRAIN) == "visits"


def test_a_version_1_profile_opens_whole():
    saved = ops.Workflow.load(Path(__file__).with_name("saved-v1") / "profile")
    table = {"x": [1.0, 2.0, None, 2.0], "tags": [["a"], ["a", "b"], [], None]}
    report = drift.compare(saved, table)
    assert {name: (x.psi, x.expected["null_rate"]) for name, x in report.items()} == {
        "x": (0, 0.25),
        "tags": (0, 0.4),
        "size(tags)": (0, 0.25),
    }
    assert report["tags"].unseen_rate == 0
    assert not any(bar.is_value for bar in report["tags"].bars)


def test_a_version_1_profile_grows(frame):
    saved = ops.Workflow.load(Path(__file__).with_name("saved-v1") / "profile")
    saved.partial_fit(frame({"x": [1.0] * 8, "tags": [["a"]] * 8}))
    report = drift.compare(saved, {"tags": [["a"]] * 10 + [["b"]]}, columns="tags")
    assert (report["tags"].psi, report["tags"].unseen_rate) == (0, 0)
    assert [bar.label for bar in report["tags"].bars if bar.is_value] == ["a"]


def test_a_version_2_profile_opens_whole():
    saved = ops.Workflow.load(Path(__file__).with_name("saved-v2") / "profile")
    table = {
        "x": [1.0, 2.0, None, 2.0] * 50,
        "tags": [["a"], ["a", "b"], [], None] * 50,
        "clicked": [1] * 4 + [0] * 196,
        "user": [f"u{n}" for n in range(200)],
    }
    report = drift.compare(saved, table)
    assert {name: (x.psi, x.expected) for name, x in report.items()} == {
        "x": (0, {"null_rate": 0.25, "outlier_rate": 0}),
        "tags": (0, {"null_rate": 0.4, "unseen_rate": 0}),
        "size(tags)": (0, {"null_rate": 0.25, "outlier_rate": 0}),
        "clicked": (0, {"null_rate": 0, "outlier_rate": 0, "rare_rate": 0.02}),
        "user": (0, {"null_rate": 0, "unseen_rate": 1}),
    }
    assert [bar.label for bar in report["tags"].bars if bar.is_value] == ["a", "b"]
    assert report["user"].unseen_rate == 0
