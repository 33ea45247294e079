"""LambdaOp and Filter with functions of values, of pandas and of PyArrow, and with SQL."""

import math
import re
import warnings
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from textwrap import shorten

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pytest

from twinudf import features as ops
from twinudf.errors import NotCompiledWarning
from twinudf.features import Columns, Filter, LambdaOp, Workflow

UTC = timezone.utc
# New York's clocks go back between the first two, which are both at 1:30 there.
TIMES = [datetime(2020, 11, 1, hour, 30, tzinfo=UTC) for hour in (5, 6, 23)]
TABLE = {
    "row": [0, 1, 2, 3],
    "n": pa.array([2, 0, None, 100], pa.int8()),
    "x": [1.0, 4.0, math.nan, None],
    "s": ["a-b", "Cde", None, ""],
    "t": [*TIMES, None],
    "d": [date(2020, 1, 6), date(2020, 1, 7), None, date(2020, 2, 29)],
    "xs": [[1, 2], [], None, [3]],
    "m": [Decimal("1.25"), Decimal("2.50"), None, Decimal("0.10")],
}


def hinted(n: int) -> float:
    return n // 2


def upper_of_rows(strings):
    values = strings.to_pylist()
    return pa.array([values[0] and values[0].upper(), *(v and v.upper() for v in values[1:])])


# A column, an operator or a function, and the results.
OF_VALUES = [
    ("t", lambda t: t.hour, [5, 6, 23, None]),
    ("t", lambda t: t.replace(minute=0), [*(t.replace(minute=0) for t in TIMES), None]),
    ("d", lambda d: d + timedelta(days=1), [d and d + timedelta(days=1) for d in TABLE["d"]]),
    ("s", lambda s: s[:2], ["a-", "Cd", None, ""]),
    ("s", lambda s: s and s.upper(), ["A-B", "CDE", None, ""]),
    ("s", lambda s: s or "?", ["a-b", "Cde", "?", "?"]),
    ("s", lambda s: "dash" if "-" in s else s, ["dash", "Cde", None, ""]),
    ("s", lambda s: s if len(s) < 9 else "long", ["a-b", "Cde", None, ""]),
    ("s", lambda s: s.split("-"), [["a", "b"], ["Cde"], None, [""]]),
    ("s", len, [3, 3, None, 0]),
    ("s", str.lower, ["a-b", "cde", None, ""]),
    ("x", math.sqrt, [1.0, 2.0, None, None]),
    ("x", lambda x: -1.0 if x is None else x, [1.0, 4.0, -1.0, -1.0]),
    ("n", hinted, [1.0, 0.0, None, 50.0]),
    ("n", LambdaOp(lambda n: str(n), skip_nulls=False), ["2", "0", "None", "100"]),
    ("n", LambdaOp(lambda n, s: f"{n}{s}", "s"), ["2a-b", "0Cde", None, "100"]),
    ("n", LambdaOp(lambda n: max(n, 1), dtype="float32"), [2.0, 1.0, None, 100.0]),
    ("xs", lambda xs: xs[-1:], [[2], [], None, [3]]),
    ("xs", lambda xs: [x * 2 for x in xs], [[2, 4], [], None, [6]]),
    ("m", lambda m: m * 2, [Decimal("2.5"), 5, None, Decimal("0.2")]),
]
OF_PANDAS = [
    ("t", lambda col: col.dt.hour, [5, 6, 23, None]),
    ("d", lambda col: col.dt.dayofweek, [0, 1, None, 5]),
    ("x", lambda col: np.log2(col), [0.0, 2.0, None, None]),
    ("x", np.sqrt, [1.0, 2.0, None, None]),
    ("n", lambda col: col * 100, [200, 0, None, 10_000]),
    ("n", lambda col: (col > 3).astype("int8"), [0, 0, 0, 1]),
    ("n", lambda col: np.where(col == 2, 0, 1), [0, 1, 1, 1]),
    ("n", lambda col: col.fillna(0.5), [2, 0, 0.5, 100]),
    ("s", lambda col: col.str.slice(0, 2), ["a-", "Cd", None, ""]),
    ("s", lambda col: col.isnull(), [False, False, True, False]),
    ("s", lambda col: col.map({"Cde": "found"}), [None, "found", None, None]),
    ("x", LambdaOp(lambda col, df: col / df["n"], ["n"]), [0.5, math.inf, None, None]),
    ("s", LambdaOp(lambda s: s.replace("-", " "), takes="values"), ["a b", "Cde", None, ""]),
    ("n", lambda col: col.fillna(0).astype("int64").astype(str), ["2", "0", "0", "100"]),
]
IN_PYTHON = [
    ("s", pc.utf8_upper, ["A-B", "CDE", None, ""]),
    ("s", LambdaOp(upper_of_rows, dtype="string"), ["A-B", "CDE", None, ""]),
    ("n", lambda a: pc.divide(a, 4), [0, 0, None, 25]),
    ("s", LambdaOp(lambda a: [v == "" for v in a.to_pylist()], dtype=bool), [0, 0, 0, 1]),
    ("s", lambda s: shorten(s, 5), ["a-b", "Cde", None, ""]),
    # A NULL must not make the other rows' integers floats.
    ("n", lambda col: col.astype(str).where(col.notna()), ["2", "0", None, "100"]),
]


def workflow_of(cases):
    named = (Columns.of(c) >> f >> ops.Rename(name=f"f{i}") for i, (c, f, _) in enumerate(cases))
    return Workflow(["row", *named])


def answers_of(cases):
    return {"row": TABLE["row"]} | {f"f{i}": case[2] for i, case in enumerate(cases)}


def from_spark(df):
    """Spark gives times in the zone of this process."""
    rows = df.orderBy("row").collect()
    return {
        name: [x.astimezone(UTC) if isinstance(x, datetime) else x for x in values]
        for name, values in zip(df.columns, zip(*rows, strict=True), strict=True)
    }


@pytest.fixture(scope="module")
def df(frame):
    return frame(TABLE)


@pytest.fixture
def in_utc(setting):
    setting("spark.sql.session.timeZone", "UTC")


@pytest.mark.usefixtures("in_utc")
def test_functions_are_compiled_and_agree_in_memory_and_after_loading(df, tmp_path):
    cases = OF_VALUES + OF_PANDAS
    workflow = workflow_of(cases).fit(df)
    assert workflow.transform(pa.table(TABLE)).to_pydict() == answers_of(cases)
    workflow.save(tmp_path)
    loaded = Workflow.load(tmp_path, allow_functions=workflow.function_names)
    assert loaded.output_schema == workflow.output_schema
    assert loaded.transform(pa.table(TABLE)).to_pydict() == answers_of(cases)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", NotCompiledWarning)
        result = loaded.transform(df)
        assert from_spark(result) == answers_of(cases)
    assert [str(w.message) for w in caught if w.category is NotCompiledWarning] == []
    plan = result._jdf.queryExecution().executedPlan().toString()
    assert not re.search("EvalPython|MapInArrow", plan), plan
    assert plan.count("\n") < len(cases), "the functions share their operators"


def test_what_does_not_compile_runs_in_python(df):
    workflow = workflow_of(IN_PYTHON)
    assert workflow.transform(pa.table(TABLE)).to_pydict() == answers_of(IN_PYTHON)
    with pytest.warns(NotCompiledWarning, match="runs in Python"):
        assert from_spark(workflow.transform(df)) == answers_of(IN_PYTHON)


def test_a_large_table_in_memory_gives_the_same():
    table = pa.concat_tables([pa.table(TABLE)] * 1100)
    result = workflow_of(OF_VALUES[:4]).transform(table)
    assert result[-4:].to_pydict() == answers_of(OF_VALUES[:4])


def test_times_are_in_the_zone_of_the_fit(df, setting):
    cases = [
        ("t", lambda t: t.hour, [1, 1, 18, None]),
        ("t", lambda col: col.dt.hour, [1, 1, 18, None]),
        ("t", lambda t: t.timestamp(), [*(t.timestamp() for t in TIMES), None]),
        ("t", lambda col: col.dt.normalize(), [*[TIMES[0].replace(hour=4, minute=0)] * 3, None]),
    ]
    workflow = workflow_of(cases)
    setting("spark.sql.session.timeZone", "America/New_York")
    with pytest.raises(ValueError, match="Call fit first"):
        workflow.transform(df)
    assert from_spark(workflow.fit_transform(df)) == answers_of(cases)
    assert workflow.transform(pa.table(TABLE)).to_pydict() == answers_of(cases)
    local = pd.DataFrame({"row": [0], "t": [datetime(2020, 11, 1, 18, 30)]})
    assert workflow.transform(local).iloc[0, 1:3].tolist() == [18, 18]
    setting("spark.sql.session.timeZone", "Asia/Tokyo")
    with pytest.warns(NotCompiledWarning, match="fitted in the time zone America/New_York"):
        assert from_spark(workflow.transform(df)) == answers_of(cases)


@pytest.mark.parametrize(("zone", "hour"), [("Asia/Tokyo", 14), ("-03:30", 2), ("UTC", 5)])
def test_times_in_memory_are_in_the_zone_of_their_column(zone, hour, tmp_path):
    times = pa.array(TIMES[:1], pa.timestamp("us", zone))
    lists = pa.ListArray.from_arrays([0, 1], times)
    table = pa.table({"t": times, "u": times, "ts": lists, "unread": TIMES[:1]})
    hours = [["t"] >> LambdaOp(lambda t: t.hour), ["u"] >> LambdaOp(lambda col: col.dt.hour)]
    workflow = Workflow([*hours, "unread"])
    for data in (table, table.to_pandas()):
        assert [np.asarray(workflow.transform(data)[name])[0] for name in "tu"] == [hour] * 2
    workflow.fit(table.to_pandas()).save(tmp_path)
    loaded = Workflow.load(tmp_path, allow_functions=True)
    in_utc = dict.fromkeys(["t", "u", "unread"], TIMES[:1])
    assert [loaded.transform(in_utc)[name].to_pylist() for name in "tu"] == [[hour]] * 2
    firsts = Workflow(["ts"] >> LambdaOp(lambda ts: ts[0].hour, dtype="int64"))
    assert firsts.fit_transform(table)["ts"].to_pylist() == [hour]


def test_functions_cannot_read_columns_of_two_zones():
    table = {"t": pa.array(TIMES, pa.timestamp("us", "Asia/Tokyo")), "u": TIMES}
    with pytest.raises(ValueError, match="'t' is in the time zone Asia/Tokyo, and 'u' is in UTC"):
        Workflow(["t", "u"] >> LambdaOp(lambda t: t.hour)).fit(table)


FILTERS = [
    (["n"], lambda value: value > 0, [0, 3]),
    (["s"], lambda value: value.startswith("a"), [0]),
    (["n", "s"], lambda s: s is None, [2]),
    (["n", "s"], lambda s, n: n > 0 and s, [0]),
    (["n", "s"], lambda a, b: a > 0 and b, [0]),
    (["n", "x", "s"], lambda r: r["n"] > 0 and len(r["s"]) < 2, [3]),
    (["n", "s"], lambda r: r.n is None or r.n > 2, [2, 3]),
    (["n", "x"], lambda df: df.x.isnull(), [2, 3]),
    (["n", "x"], lambda df: (df["n"] >= 0) & (df["x"] > 2), [1]),
    (["n", "x"], lambda df: df[df["n"] > 0], [0, 3]),
    (["n", "x"], lambda rows: pc.greater(rows["n"], 0), [0, 3]),
    (["n"], lambda rows: rows.column(0).is_null(), [2]),
    (["n"], lambda df: df.dropna(), [0, 1, 3]),
    (["s"], lambda df: df.dropna(subset=["s"]), [0, 1, 3]),
    (["n"], lambda df: df.query("n > 1"), [0, 3]),
    (["n"], lambda df: df[df.notna().all(axis=1)], [0, 1, 3]),
    (["n", "x"], lambda df: df.dropna(), [0, 1]),
    (["n", "x"], lambda df: df.sum(axis=1) > 3, [1, 3]),
    (["n", "s"], lambda df: df[df.s == "Cde"], [1]),
    (["n", "s"], lambda df: ~(df["s"] == "Cde") & (df["n"] > 0), [0, 3]),
]


@pytest.mark.parametrize(("columns", "condition", "rows"), FILTERS)
def test_filters_in_memory(columns, condition, rows, tmp_path):
    workflow = Workflow((columns >> Filter(condition)) + "row")
    assert workflow.transform(TABLE)["row"].to_pylist() == rows
    workflow.save(tmp_path)
    assert Workflow.load(tmp_path, allow_functions=True).transform(TABLE)["row"].to_pylist() == rows


def test_a_function_gets_no_row_that_a_filter_has_dropped(df):
    kept = ["row", "n", "s"] >> Filter(lambda df: df[df["n"] != 0], lambda r: r.s is None or r.n)
    kept >>= Filter(lambda r: 100 // r["n"] > 0 and len(r["s"]) < 9)
    workflow = Workflow(kept["row"] + (kept["n"] >> (lambda n: max(100 // n, 0))))
    with warnings.catch_warnings():
        warnings.simplefilter("error", NotCompiledWarning)
        assert from_spark(workflow.transform(df)) == {"row": [0, 3], "n": [50, 1]}
    assert workflow.transform(pa.table(TABLE)).to_pydict() == {"row": [0, 3], "n": [50, 1]}


def test_sql(df, setting):
    setting("spark.sql.session.timeZone", "Asia/Tokyo")
    kept = ["row", "s"] >> Filter("s IS NOT NULL -- a comment")
    hour = ["t"] >> LambdaOp("hour(x) + n", "n", dtype="float32")
    workflow = Workflow(kept["row"] + hour + (["s"] >> LambdaOp("upper(x)"))).fit(df)
    assert workflow.output_schema["t"].type == pa.float32()
    expected = {"row": [0, 1, 3], "t": [16, 15, None], "s": ["A-B", "CDE", ""]}
    assert from_spark(workflow.transform(df)) == expected
    with pytest.raises(TypeError, match="runs only in Spark"):
        workflow.transform(TABLE)
    setting("spark.sql.session.timeZone", "UTC")
    with pytest.raises(ValueError, match="fitted in the time zone Asia/Tokyo"):
        workflow.transform(df)
    for condition, rows in [("x > 2", [1]), ("x IS NULL", [2, 3])]:  # NaN is NULL
        assert from_spark(Workflow(["row", "x"] >> Filter(condition)).transform(df))["row"] == rows
    roots = Workflow(["row", ["x"] >> LambdaOp("sqrt(coalesce(x, 2) - 2)")]).transform(df)
    assert from_spark(roots)["x"] == [None, math.sqrt(2), 0, 0]
    for text in ("sum(x)", "lag(x) OVER (ORDER BY x)", "explode(array(x))", "s", "x +"):
        with pytest.raises(ValueError, match="must be a SQL expression of one row's x"):
            Workflow(["n"] >> LambdaOp(text)).fit(df)
    with pytest.raises(TypeError, match="must be BOOLEAN"):
        Workflow(["n"] >> Filter("n + 1")).fit(df)


@pytest.mark.parametrize(
    ("column", "operator", "message"),
    [
        ("x", LambdaOp(lambda col: col - col.mean()), "depends on the other rows"),
        ("x", Filter(lambda df: df["x"] > df["x"].mean()), "depends on the other rows"),
        ("x", lambda c: c.fillna(c.mean()), "depends on the other rows"),
        ("n", lambda c: c.fillna(c.mean()), "depends on the other rows"),
        ("x", lambda c: c.ffill(), "depends on the other rows"),
        ("x", lambda c: c.convert_dtypes().ffill(), "depends on the other rows"),
        ("s", lambda c: c.map(c.value_counts()), "depends on the other rows"),
        ("x", lambda c: c.clip(upper=c.quantile(0.99) + 1e6), "since it uses `.quantile`"),
        ("s", Filter(lambda df: df.drop_duplicates("s")), "depends on the other rows"),
        (["s", "n"], Filter(lambda df: df.drop_duplicates()), "depends on the other rows"),
        (
            ["s", "n"],
            Filter(lambda df: df[df.groupby("s").n.transform("count") > 99]),
            "other rows",
        ),
        ("s", lambda s: s.replace("-", " "), 'Pass takes="values" or takes="pandas"'),
        ("s", lambda s, old="été": s.replace(old, ""), "For '.*été.*' it gives"),
        (["s", "n"], Filter(lambda r: r["s"].replace("x", "") == ""), "can be read in two ways"),
        ("n", lambda c: c.fillna(0).astype(str), "integers as floats"),
        ("n", lambda c: c.fillna(7).map(lambda v: len(f"{v}")), "integers as floats"),
        ("t", lambda c: c.dt.hour.astype(str), "integers as floats"),
        (["row", "n"], Filter(lambda df: df[df["rows"] > 1]), "'rows'.* The nearest is 'row'"),
        (["row", "n"], Filter(lambda r: r["n"] > 999 and r["rows"]), "The nearest is 'row'"),
        (["row", "n"], Filter(lambda df: df.rows > 1), "The nearest is 'row'"),
        (["row", "n"], Filter(lambda df, name="rows": df[name] > 1), "The nearest is 'row'"),
        ("row", Filter(lambda df: df["rows"] > 1), "The nearest is 'row'"),
        ("s", Filter(lambda s: s.begins_with("a")), "Filter cannot call"),
        ("n", Filter(lambda n: n), "must return booleans"),
        ("x", LambdaOp(lambda col: col / 3, dtype="int64"), "do not fit BIGINT"),
        ("x", LambdaOp(lambda x: x.nothing), "cannot tell what type"),
        ("x", LambdaOp(lambda a, b: a + b), "Name the other columns in dependency"),
        ("x", Filter(lambda df: df["x"] + 1), "must return booleans"),
        ("x", Filter(lambda df: df[df.x > 2].reset_index(drop=True), takes="pandas"), "unchanged"),
        ("x", "x + 1", "Expected an operator or a function"),
    ],
)
def test_mistakes(column, operator, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Workflow(Columns.of(column) >> operator).transform(TABLE)


def test_what_only_looks_as_if_it_depended_on_the_batch():
    cases = [
        ("n", lambda col: np.maximum(col, 1), [2, 1, None, 100]),
        ("n", lambda col: col.map({v: v + 1 for v in col.unique()}), [3, 1, None, 101]),
        ("s", lambda col: col.replace({"Cde": "found"}), ["a-b", "found", None, ""]),
        ("s", lambda col: col.str.replace("-", " "), ["a b", "Cde", None, ""]),
    ]
    assert workflow_of(cases).transform(pa.table(TABLE)).to_pydict() == answers_of(cases)


def test_a_filter_of_one_column_of_booleans():
    table = {"row": [0, 1, 2], "b": [True, False, None]}
    for function, rows in [(lambda b: b, [0]), (lambda df: df.dropna(), [0, 1])]:
        workflow = Workflow((["b"] >> Filter(function)) + "row")
        assert workflow.transform(table)["row"].to_pylist() == rows


def test_a_column_of_objects_with_no_rows_holds_strings():
    rows = pd.DataFrame({"s": ["a", None]}, dtype=object)
    workflow = Workflow(["s"] >> LambdaOp(str.upper) >> ops.Categorify()).fit(rows.iloc[:0])
    assert workflow.transform(rows)["s"].tolist() == [2, 1]
    assert workflow.partial_fit(rows).transform(rows)["s"].tolist() == [3, 1]
