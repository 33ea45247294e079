"""Users' files, as the examples read them."""

import gzip

import pandas as pd
import pytest
from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException

from twinudf.spark.files import causes, read, typed

ROWS = [("é", "1"), ("b", "2")]
CSV = "url,n\né,1\nb,2\n"
ARRAY = '[\n {"url": "é",\n  "n": "1"}\n]'
LINES = '{"url": "é", "n": "1"}\n{"url": "b", "n": "2"}\n'


def rows_of(spark, folder, files, path=None, **options):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    table = read(spark, str(folder / (path or next(iter(files)))), **options)
    return sorted(table.select("url", "n").collect(), reverse=True)


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("my logs.csv", CSV, {}),
        ("a.CSV.gz", gzip.compress(CSV.encode(), mtime=0), {}),
        ("a.tsv", CSV.replace(",", "\t"), {}),
        ("a.txt", CSV.encode("cp1252"), {"kind": "csv", "encoding": "cp1252"}),
        ("a.csv", CSV.replace(",", ";"), {}),
        ("a.csv", CSV.replace(",", "\t").encode("utf-16"), {"encoding": "UTF-16"}),
        ("a.csv", CSV.replace(",", "::"), {"delimiter": "::"}),
        ("r[1].csv", '\ufeff\r\nurl , N,\r\n é, "1",\n  \n,,\nurl,N,\rb,2,', {}),
        ("a.ndjson", LINES, {}),
        ("a.json", LINES.replace("{", "[{").replace("}", "}]"), {}),
        ("a.json", '\n[\n {"url": "é",\n  "n": "1"},\n {"url": "b", "n": "2"}\n]', {}),
    ],
)
def test_spellings_of_one_table(spark, tmp_path, name, content, options):
    assert rows_of(spark, tmp_path, {name: content}, **options) == ROWS


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("a;b\n1,5;2,5\n3,5;4,5\n", [("1,5", "2,5"), ("3,5", "4,5")]),
        pytest.param(f"a;b\n{'x' * 3_000_000};1", [("x" * 3_000_000, "1")], id="a long row"),
        ('a\r\n"x\ny"\r\nc d\ne\r\nf\n', [("x\ny",), ("c d",), ("e",), ("f",)]),
        ('a,b\r\n1,"x\ny"\r\n2,c\n3,"d"\r\n', [("1", "x\ny"), ("2", "c"), ("3", "d")]),
        ('a,b\r1,"x\ry"\r2,c\r', [("1", "x\ny"), ("2", "c")]),
        ("\ufeffa,b\n,ab\n\ufeffa,b\n2,c\n", [(None, "ab"), ("2", "c")]),
        ("url\n/a;b\n/c;d\n", [("/a;b",), ("/c;d",)]),
        ('a,b\n5" nail,"x\ny"\r\n#2,\'z\'\n', [('5" nail', "x\ny"), ("#2", "'z'")]),
        ('a\tb\n"Hi" he said\t1\n\t2\n', [('"Hi" he said', "1"), (None, "2")]),
    ],
)
def test_values_that_look_like_structure(spark, tmp_path, content, rows):
    (tmp_path / "a.csv").write_bytes(content.encode())
    assert read(spark, str(tmp_path / "a.csv")).collect() == rows


@pytest.mark.parametrize(
    ("files", "path"),
    [
        ({"d/README.md": "notes", "d/a.csv": "url,n\né,1", "d/b.TSV": "N\turl\n2\tb"}, "d"),
        ({"d/a.csv": "url,n\né,1", "d/old/b.csv": "url;n\nb;2", "d/c.csv": ""}, "d"),
        ({"d/n=1/a.csv": "url\né", "d/n=2/a.csv": "url\nb"}, "d"),
        ({"d/a.json": ARRAY, "d/b.json": '{"url": "b", "n": 2}'}, "d"),
        ({"d/a.csv": CSV, "d/notes.txt": "notes"}, "d/*.csv"),
    ],
)
def test_each_file_of_a_folder_is_read_in_its_own_way(spark, tmp_path, files, path):
    assert [(url, str(n)) for url, n in rows_of(spark, tmp_path, files, path)] == ROWS


def test_a_folder_of_parquet(spark, tmp_path):
    frame = pd.DataFrame(ROWS, columns=["url", "n"])
    frame["at"] = pd.Series([1, 2], dtype="datetime64[ns]")
    frame.assign(day=[1, 2]).to_parquet(tmp_path / "parts", partition_cols=["day"])
    assert rows_of(spark, tmp_path, {}, "parts") == ROWS
    frame.assign(later=1).to_parquet(tmp_path / "parts/day=2/z.parquet")
    assert {"day", "later"} <= set(read(spark, str(tmp_path / "parts")).columns)


def test_a_wide_table_can_be_planned(spark, tmp_path):
    (tmp_path / "a.csv").write_text(",".join(f"x{i}" for i in range(60)) + "\n1" + ",2" * 59)
    assert read(spark, str(tmp_path / "a.csv")).where("x0 = '1'").count() == 1


@pytest.mark.parametrize(
    ("files", "path", "phrase"),
    [
        ({}, "a.csv", "no such file"),
        ({"a.dat": CSV}, None, "Name the format"),
        ({"a.json": "\n"}, None, "it is empty"),
        ({"a.csv": CSV.encode("cp1252")}, None, "a.csv is not UTF-8"),
        ({"a.csv": 'url,n\na,"1\nb,2\nc,"3\nd,4\n'}, None, "row 2 of a.csv opens a quote"),
        ({"a.csv": 'url,n\n5" a,1\nb,"2\nc,3\n'}, None, "row 3 of a.csv opens a quote"),
        ({"a.csv": 'url,n\n"a \\"b\\" c",1\n'}, None, "must be doubled"),
        ({"a.csv": "url,n\na,1,x\n"}, None, "needs the same fields"),
        ({"a.csv": "Report,\n" + CSV}, None, "no title above it"),
        ({"a.csv": "url,n,N\na,1,2\n"}, None, "several columns named 'n'"),
        ({"a.json": LINES.replace("\n", "")}, None, "a.json is neither one JSON value"),
        ({"a.json": LINES + LINES.replace("\n", ",", 1)}, None, "neither one JSON value"),
        ({"a.csv": 'url,n\n5" a,"1\n'}, None, "row 2 of a.csv opens a quote"),
        ({"d/a.json": '{"n": 1}', "d/b.json": '{"N": 2}'}, "d", "both the keys 'N' and 'n'"),
        ({"a.json": ARRAY + ARRAY}, None, "neither one JSON value"),
        ({"d/a.csv": CSV, "d/b.csv": "url,m\nc,3\n"}, "d", "a.csv and b.csv has the column 'm'"),
        ({"d/a.csv": CSV, "d/b.json": LINES}, "d", "a.csv and b.json do not give one format"),
        ({"d/a.csv": CSV, "d/b.txt": CSV}, "d", "a.csv and b.txt do not give one format"),
        ({"d/a.csv": CSV, "d/day=1/b.csv": CSV}, "d", "only some of its files"),
    ],
)
def test_what_is_refused(spark, tmp_path, files, path, phrase):
    with pytest.raises((ValueError, Py4JJavaError, PySparkException)) as raised:
        rows_of(spark, tmp_path, files, path)
    assert phrase in causes(raised.value)


def test_missing_values(spark):
    df = spark.sql("SELECT explode(array(' 1e3', 'n/a', '#N/A', 'NaN', '', NULL)) AS x")
    assert [row.x for row in typed(df, {"x": "DOUBLE"}).collect()] == [1000, *[None] * 5]


@pytest.mark.parametrize(
    ("value", "kind", "phrase"),
    [
        ("'1,5'", "DOUBLE", "no number"),
        ("'inf'", "DOUBLE", "no number"),
        ("'45293'", "DATE", "no date"),
        ("'01/02/2024'", "TIMESTAMP_NTZ", "no time"),
        ("1704067200000", "DATE", "holds numbers"),
    ],
)
def test_values_that_are_not_guessed_at(spark, value, kind, phrase):
    with pytest.raises(ValueError, match=phrase):
        typed(spark.sql(f"SELECT {value} AS x"), {"x": kind})
