"""twinudf.udf beside PySpark's own, in a session. With a GPU that session has the plugin."""

import gc
import importlib
import json
import math
import warnings
from collections import Counter
from datetime import date, datetime, timedelta, timezone

import pyarrow as pa
import pytest
from pyspark.errors import AnalysisException, PythonException
from pyspark.ml.linalg import Vectors
from pyspark.sql import functions as F
from pyspark.sql import types as T

import twinudf
from support.beside_python import assert_as_python, assert_same_rows, handed_over, placed
from support.isolated import isolated
from support.programs import defined
from twinudf.spark.jar import plugin_is_on
from twinudf.spark.state import version_of

pytestmark = pytest.mark.filterwarnings("error::twinudf.NotCompiledWarning")

POINT = pa.struct([("name", pa.string()), ("tags", pa.list_(pa.string())), ("x", pa.float32())])
COLUMNS = {
    "s": ["  Ada LOVELACE ", "", None, "é😀 ΟΔΟΣ", "w " * 3000],
    "n": pa.array([1, -2, 3, None, 100], pa.int8()),
    "x": [1.5, None, -0.0, math.inf, 0.1],
    "f": [True, False, None, True, False],
    "b": [b"\xff", b"", b"ab", None, b"\x00"],
    "xs": [[1.0, 2.5], [], None, [None], [3.0] * 500],
    "p": pa.array(
        [("a", ["x", None], 0.1), None, (None, None, None), ("", [], 1.0), ("é", [""], 2.0)], POINT
    ),
}


@pytest.fixture(scope="module")
def df(frame):
    return frame(COLUMNS)


@pytest.mark.smoke
def test_every_type_of_argument_and_result(df, arrow):
    calls = [
        (lambda s: s and s.strip().title(), "string", "s"),
        (lambda s: s.split() if s else None, "array<string>", "s"),
        (lambda n, x, f: f"{n} {x} {f}", T.StringType(), "n", F.col("x"), "f"),
        (lambda n, k: n and n * k, "smallint", "n", F.lit(3)),
        (lambda f, v: f if v is None else not f, "boolean", "f", F.lit(None)),
        (lambda x: x and x / 3, "float", "x"),
        (
            lambda xs: None if xs is None else [[v, v] for v in xs[:70]],
            "array<array<double>>",
            "xs",
        ),
        (
            lambda p: p and (p.name, p["tags"], p[2]),
            "name string, tags array<string>, x double",
            "p",
        ),
        (lambda s: [(w, len(w)) for w in (s or "").split()], "array<struct<w:string,n:int>>", "s"),
        (lambda s: None if s is None else s.encode(), "binary", "s"),
        (lambda s: None, "array<string>", "s"),
    ]
    if version_of(df.sparkSession) >= (4, 1):
        calls.append((lambda b: [b[::-1], b.hex().encode()] if b else None, "array<binary>", "b"))
    assert_as_python(df, calls, arrow)


@pytest.fixture
def dated(frame, setting):
    setting("spark.sql.parquet.datetimeRebaseModeInRead", "CORRECTED")  # Spark 4's default
    seconds = [0, 1730606400, 1730610000, 1710048600, None, -(2**33), 2**37]
    days = [date(2024, 2, 29), date(1969, 12, 31), date(1600, 1, 1), date(9999, 1, 1)]
    return frame(
        {
            "t": pa.array([s and s * 10**6 + 5 for s in seconds], pa.timestamp("us", "UTC")),
            "d": [*days, None, date(2024, 3, 10), date(2024, 11, 3)],
        }
    )


@pytest.fixture(params=["UTC", pytest.param("America/St_Johns", marks=pytest.mark.smoke)])
def zone(request, spark, monkeypatch):
    """Of the Python workers, which the session's own zone does not change."""
    monkeypatch.setitem(spark.sparkContext.environment, "TZ", request.param)


@pytest.mark.usefixtures("zone")
def test_dates_and_timestamps(dated, arrow):
    calls = [
        (lambda t, d: f"{t!r} {d!r}", "string", "t", "d"),
        (lambda t: t and t.timestamp(), "double", "t"),
        (lambda t: t and t + timedelta(hours=12), "timestamp", "t"),
        (lambda t: t and t.replace(tzinfo=timezone(timedelta(hours=2))), "timestamp", "t"),
        (lambda d: d and datetime(d.year, d.month, d.day, 2, 30), "timestamp", "d"),
        (lambda t: t, "date", "t"),
        (lambda v: [d and d + timedelta(1) for d in v], "array<date>", F.array("d", "d")),
        (lambda v: v.t and (v.t.date(), v["d"]), "a date, b date", F.struct("t", "d")),
    ]
    assert_as_python(dated, calls + [(lambda t: t, "string", "t")] * arrow, arrow)


def test_timestamps_with_no_zone(spark, arrow):
    df = spark.sql("SELECT TIMESTAMP_NTZ'2024-03-10 02:30:00.5' AS t")
    later = twinudf.udf(lambda t: t + timedelta(t.hour), "timestamp_ntz", useArrow=arrow)
    assert df.select(later("t")).first()[0] == datetime(2024, 3, 12, 2, 30, 0, 500_000)


@pytest.mark.smoke
def test_maps_and_dicts(frame, arrow):
    words = [[(f"{k}é😀"[: k % 5], k or None) for k in range(n)] for n in (0, 3, 5)]
    words += [[(f"key {k}", k) for k in range(n)] for n in (*range(1, 8), 12, 13, 100)]
    words += [[(key, 1) for key in "abdzq"[:n]] for n in range(2, 6)]
    numbers = [[(k * 7**k - 9, [str(k)]) for k in range(len(row) % 20)] for row in words]
    df = frame(
        {
            "m": pa.array([*words, None], pa.map_(pa.string(), pa.int32())),
            "n": pa.array([None, *numbers], pa.map_(pa.int64(), pa.list_(pa.string()))),
        }
    )
    calls = [
        (lambda m, n: f"{m} {n}", "string", "m", "n"),
        (lambda m: {k.upper(): [v] for k, v in (m or {}).items()}, "map<string,array<int>>", "m"),
        (lambda n: n, "map<long,array<string>>", "n"),
        (lambda m: dict(Counter("".join(m or ""))), "map<string,int>", "m"),
        (lambda m: {"n": len(m or ""), "s": "x", "other": 1.5}, "s string, n int, f float", "m"),
        (lambda m: T.Row(b=len(m or ""), a="x"), "first int, second string", "m"),
    ]
    assert_as_python(df, calls, arrow)


def test_results_whose_type_only_the_json_knows(frame, arrow):
    texts = ['{"n": 1, "s": "é", "l": [1, null], "m": {"a": 2}}', '{"n": null, "s": 7}', "{}"]
    texts += [
        '{"s": [1.5, {"a": true}], "n": -2.5}'
        if arrow
        else '{"n": "1", "s": false, "l": [2.5, {}]}'
    ]
    texts += ['{"s": 1.5}', '{"s": -1234.0625, "l": "xy"}'][: 2 - arrow]
    calls = [
        (lambda j: json.loads(j).get("n"), "int", "j"),
        (lambda j: json.loads(j).get("n"), "double", "j"),
        (lambda j: json.loads(j).get("s"), "string", "j"),
        (lambda j: json.loads(j).get("l"), "array<long>", "j"),
        (lambda j: json.loads(j).get("m"), "map<string,int>", "j"),
        (lambda j: json.loads(j), "s string, m struct<a:int>", "j"),
    ]
    assert_as_python(frame({"j": texts}), calls, arrow)


def test_an_error_in_a_row_of_dates_and_maps(dated):
    query = dated.select(
        twinudf.udf(lambda m, t: m["b"])(F.create_map(F.lit("a"), F.col("d")), "t")
    )
    with pytest.raises(Exception, match="KeyError: 'b'"):
        query.collect()


@pytest.mark.smoke
@pytest.mark.parametrize("seed", ["0", "77"])
def test_a_set_has_the_workers_order(spark, frame, monkeypatch, seed):
    monkeypatch.setitem(spark.sparkContext.environment, "PYTHONHASHSEED", seed)
    df = frame({"s": ["the quick brown föx", "jumps over it"], "xs": [[3, 3, 1, 1, 2], [9, 8]]})
    letters = spark.sparkContext.broadcast(set("abcdefghij"))
    words = {"it", "the", "over", "quick", "brown"}
    calls = [
        (lambda xs: max(set(xs), key=xs.count), "long", "xs"),
        (lambda s: list(set(s.split())), "array<string>", "s"),
        (lambda s: [w for w in words if w in s], "array<string>", "s"),
        (lambda s: "".join(c for c in letters.value if c in s), "string", "s"),
    ]
    assert not handed_over(assert_as_python(df, calls, False))


@pytest.mark.smoke
def test_a_pickled_map_has_sparks_order(spark):
    calls = [
        (lambda n: {f"key {k}": k for k in range(n)}, "map<string,int>", "id"),
        (lambda n: {k * 5 ** (k % 24) - 9: k for k in range(n)}, "map<long,int>", "id"),
        (lambda n: [{k * 16: 1 for k in range(n % 6)}], "array<map<string,int>>", "id"),
    ]

    def query(udf):
        maps = [udf(function, kind)(column) for function, kind, column in calls]
        return spark.range(100).select(*map(F.map_keys, (*maps[:2], maps[2][0])))

    assert not handed_over(assert_same_rows(query, False))


def test_the_coercions_are_sparks_own(df, arrow):
    calls = [
        (lambda n: n, "string", "n"),
        (lambda f: f, "string", "f"),
        (lambda n: n, "double", "n"),
        (lambda n: n, "float", "n"),
        (lambda n, x: [n, x], "array<double>", "n", "x"),
        (lambda n, f: (n, f, n), "a string, b string, c double", "n", "f"),
        (lambda x: x and x * 1e300, "float", "x"),
        (lambda x: x, "string", "x") if arrow else (lambda n: n and n << 30, "int", "n"),
    ]
    assert_as_python(df, calls, arrow)


@pytest.mark.parametrize(
    ("shift", "kind"), [(31, "int"), (7, "tinyint"), (54, "double"), (25, "float")]
)
def test_what_arrow_cannot_hold_is_an_error(spark, shift, kind):
    if version_of(spark) < (4, 1):
        pytest.skip("before Spark 4.1 an Arrow UDF stays Python")
    for make in (twinudf.udf, F.udf):
        query = spark.range(1, 2).select(
            make(lambda n: (n << shift) + 1, kind, useArrow=True)("id")
        )
        with pytest.raises(Exception, match=r"does not fit|Arrow|ARROW|range"):
            query.collect()


@pytest.mark.smoke
def test_as_a_decorator_and_in_sql(spark, df):
    @twinudf.udf("array<string>")
    def initials(name: str | None) -> list[str]:
        """The first letters."""
        return [word[0] for word in (name or "").split()[:2]]

    @twinudf.udf("int")
    def size(text, extra=1):
        return len(text or "") + extra

    @twinudf.udf(returnType=T.LongType())
    def answer():
        return 42

    twinudf.register(spark, functions={"size_of": size})
    df.createOrReplaceTempView("people")
    assert initials.func("a b") == ["a", "b"]
    assert (initials.__doc__, initials.returnType) == (
        "The first letters.",
        T.ArrayType(T.StringType()),
    )
    assert df.select(initials("s"), answer()).first().asDict() == {
        "initials(s)": ["A", "L"],
        "answer()": 42,
    }
    found = spark.sql("SELECT size_of(s), size_of('é', 5) FROM people WHERE size_of(s) = 1")
    assert found.columns == ["size_of(s)", "size_of(é, 5)"]
    assert found.collect() == [(1, 6), (1, 6)]
    assert spark.sql("SELECT size_of(v) FROM VALUES ('abc') t(v)").first()[0] == 4
    assert df.groupBy(size("s") > 1).count().count() == 2
    assert df.select(size.asNondeterministic()("s")).first()[0] == 16
    spark.udf.register("size_in_python", size)
    assert spark.sql("SELECT size_in_python('ab')").first()[0] == 3


def test_captured_values_are_those_of_the_first_call(spark):
    codes = spark.sparkContext.broadcast({f"k{i}": i for i in range(50_000)})
    columns = []
    for step in (1, 2):
        columns.append(twinudf.udf(lambda n: codes.value.get(f"k{n * step}", -1), "int")("id"))  # noqa: B023
    assert spark.range(30_000, 30_001).select(columns).first() == (30_000, -1)


def test_a_modules_values_are_the_workers(spark, tmp_path, monkeypatch):
    file = tmp_path / "rules_of_a_site.py"
    source = "import os\nLIMIT, SITE = 5, os.environ.get('SITE', 'driver')\n"
    file.write_text(source + "def capped(n): return min(n, LIMIT)\ndef site(n): return SITE\n")
    spark.sparkContext.addPyFile(str(file))
    monkeypatch.setitem(spark.sparkContext.environment, "SITE", "worker")
    rules, df = importlib.import_module("rules_of_a_site"), spark.range(9, 10)

    def found(function, kind):
        query = df.select(twinudf.udf(function, kind)("id"))
        return query.collect()[0][0], placed(query).pop()[0]

    assert found(rules.capped, "int") == (5, "jvm")
    with pytest.warns(twinudf.NotCompiledWarning, match="`rules_of_a_site.SITE`, which is not the"):
        assert found(rules.site, "string") == ("worker", "python")
    rules.LIMIT = 7
    with pytest.warns(twinudf.NotCompiledWarning, match="rules_of_a_site.LIMIT"):
        assert found(lambda n: n + rules.LIMIT, "int") == (14, "python")


def test_a_query_that_a_module_runs_as_it_is_imported(spark, tmp_path, monkeypatch):
    """No worker can import it, and none need."""
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "eager_job.py").write_text(
        "import twinudf\nfrom pyspark.sql import SparkSession\ndef one(n): return n + 1\n"
        "FOUND = SparkSession.active().range(1).select(twinudf.udf(one, 'int')('id')).first()\n"
    )
    assert importlib.import_module("eager_job").FOUND == (1,)


def test_a_function_that_pyspark_sends_as_a_broadcast(spark):
    codes = {f"key {n}": n for n in range(150_000)}
    found = twinudf.udf(lambda n: codes[f"key {n}"], "int", strict=True)
    assert spark.range(149_999, 150_000).select(found("id")).first()[0] == 149_999


@pytest.mark.slow
@isolated
def test_captured_data_is_freed_with_its_udf(tmp_path):
    """Together the tables are more than the driver's heap."""
    gc.set_threshold(700)  # as in a user's Python, and not as in tests/conf
    spark = twinudf.session(master="local[1]", device="cpu", conf={"spark.driver.memory": "500m"})
    for turn in range(26):
        shared = spark.sparkContext.broadcast([f"{turn}{n:0999}" for n in range(20_000)])
        size = twinudf.udf(lambda n, shared=shared: len(shared.value[n]), "int", strict=True)
        assert spark.range(2).select(F.max(size("id"))).first()[0] == 999 + len(str(turn))
        shared.destroy()


@pytest.mark.parametrize(
    ("hint", "spelled"),
    [("int", "bigint"), ("list[float] | None", "array<double>"), ("dict", "<type>")],
)
def test_a_return_hint_never_changes_the_columns_type(spark, hint, spelled):
    function = defined(f"def udf(s) -> {hint}:\n    return None\n")
    with pytest.raises(TypeError, match=rf'@udf\("{spelled}"\) .* or @udf\("string"\)'):
        twinudf.udf(function)
    assert twinudf.udf(function, "int").returnType == T.IntegerType()
    for text in ("str", "str | None", "'str'"):
        assert twinudf.udf(defined(f"def udf(s) -> {text}: pass\n")).returnType == T.StringType()


@pytest.mark.smoke
def test_explain_takes_a_stream(spark):
    stream = spark.readStream.format("rate").load().withWatermark("timestamp", "1 minute")
    words = twinudf.functions.word_count(F.col("value").cast("string"))
    calls = twinudf.udf(lambda n: -n, "long")("value").alias("n"), words.alias("words")
    query = stream.dropDuplicatesWithinWatermark().select(*calls)
    device = "gpu" if plugin_is_on(spark) else "cpu"
    found = {(use.function, use.device) for use in twinudf.explain(query, show=False)}
    assert found == {("<lambda>", device), ("word_count", device)}


@pytest.mark.smoke
def test_in_other_sessions_and_streams(spark, frame, tmp_path):
    found, rows = [], frame({"n": [1, 2]})

    def each(batch, _):
        query = batch.select(twinudf.udf(lambda n: n * 3, "long")("n"))
        found.extend(row[0] for row in query.collect())

    folder = rows.inputFiles()[0].rpartition("/")[0]
    stream = spark.readStream.schema(rows.schema).parquet(folder)
    writer = stream.select(twinudf.udf(lambda n: n + 1, "long")("n").alias("n")).writeStream
    writer.foreachBatch(each).trigger(availableNow=True).start(
        checkpointLocation=str(tmp_path)
    ).awaitTermination()
    assert sorted(found) == [6, 9]
    other = spark.newSession().range(5, 6).select(twinudf.udf(lambda n: -n, "long")("id"))
    assert (other.first()[0], placed(other).pop()[0]) == (-5, "jvm")


def test_ml_vectors(spark):
    vectors = [(Vectors.dense([1.0, 2.5]),), (Vectors.sparse(3, [1], [4.0]),), (None,)]
    df = spark.createDataFrame(vectors, ["v"])
    second = twinudf.udf(lambda v: None if v is None else float(v[1]) + v.size, "double")
    listed = twinudf.udf(lambda v: [] if v is None else v.toArray().tolist(), "array<double>")
    assert df.select(second("v"), listed("v")).collect() == [
        (4.5, [1.0, 2.5]),
        (7.0, [0.0, 4.0, 0.0]),
        (None, []),
    ]
    item = twinudf.udf(lambda v, i: float(v[i]), "double", strict=True)
    assert df.where("v IS NOT NULL").select(item("v", F.lit(1))).collect() == [(2.5,), (4.0,)]
    with pytest.raises(Exception, match="TypeError"):
        df.where("v IS NULL").select(item("v", F.lit(1))).collect()
    with pytest.raises(PythonException):
        df.where("v IS NOT NULL").select(item("v", F.lit(None).cast("int"))).collect()


@pytest.mark.smoke
def test_what_does_not_compile_stays_python_with_one_warning(df):
    source = "import shlex\ndef udf(s):\n    s = s or ''\n    return shlex.quote(s)\n"
    plain, other = twinudf.udf(defined(source)), F.udf(defined(source))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        query = df.select(plain("s"), plain(F.lower("s")), plain(F.col("n").cast("string")))
        assert query.first() == ("'  Ada LOVELACE '", "'  ada lovelace '", "1")
    (warning,) = (w for w in caught if w.category is twinudf.NotCompiledWarning)
    assert warning.lineno == 4
    assert "cannot compile shlex.quote. Do that step" in str(warning.message)
    assert ">:4: cannot compile shlex.quote" in str(twinudf.explain(query, show=False))
    assert not twinudf.explain(df.select(other("s")), show=False)
    with pytest.raises(AnalysisException, match=r">:4: cannot compile shlex\.quote"):
        df.select(twinudf.udf(defined(source), strict=True)("s")).collect()


def test_other_types_and_modes_stay_python(spark, setting):
    df = spark.sql("SELECT INTERVAL 2 DAYS AS wait, 1.5D AS x")
    with pytest.warns(twinudf.NotCompiledWarning, match="the type interval"):
        assert df.select(twinudf.udf(lambda d: d.days, "int")("wait")).first()[0] == 2
    with pytest.warns(twinudf.NotCompiledWarning, match="is float where integer is declared"):
        assert (
            df.select(twinudf.udf(lambda x: x + 1, "int", useArrow=False)("x")).first()[0] is None
        )
    setting("spark.sql.legacy.execution.pythonUDF.pandas.conversion.enabled", "true")
    with pytest.warns(twinudf.NotCompiledWarning, match="pandas"):
        assert df.select(twinudf.udf(lambda x: x * 2, "double", useArrow=True)("x")).first()[0] == 3
