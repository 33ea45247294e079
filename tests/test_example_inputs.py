"""What the examples make of users' tables, in the tests' own Spark."""

import datetime
import runpy
from argparse import Namespace

import pytest

from support.inputs import ROOT
from twinudf.datasets import criteo
from twinudf.spark import files

READING = {"format": None, "delimiter": None, "encoding": "UTF-8"}


def example(name):
    return Namespace(**runpy.run_path(str(ROOT / f"examples/{name}.py")))


def test_the_first_row_of_a_folder_is_that_of_its_first_name(spark, tmp_path):
    (tmp_path / "a.csv").write_text("text\nz\n")
    (tmp_path / "b.csv").write_text("text\ny\nx\n")
    args = Namespace(text_column="text", label_column=None)
    rows = example("near_duplicates").numbered(files.read(spark, str(tmp_path)), args)
    assert [row.text for row in rows.orderBy("row").collect()] == ["z", "y", "x"]


def test_known_matches_need_their_rows(spark, tmp_path, capsys):
    table = spark.sql("SELECT '1' AS id, '' AS group")
    path = tmp_path / "a.csv"
    args = Namespace(matches=str(path), group_column=None, match_columns=["l", "r"], **READING)
    load_matches = example("record_linkage").load_matches
    path.write_text("l,r\n1,1\n1,2\n")
    assert load_matches(spark, table, table, args).count() == 1
    assert "Left out 1 known matches" in capsys.readouterr().out
    path.write_text("l,r\n1.0,1\n")
    with pytest.raises(SystemExit, match="none of its pairs"):
        load_matches(spark, table, table, args)


def test_sales_in_any_case_and_their_stores(spark, tmp_path):
    sales, stores = tmp_path / "sales.csv", tmp_path / "stores.csv"
    sales.write_text("store;date;sales;promo\n1;2024-01-31;5.5;1\n1;2024-02-01;NaN;0\n")
    stores.write_text("Store,Kind\n1.0,a\n")
    load = example("store_sales").load
    df, _ = load(spark, Namespace(path=str(sales), stores=None, **READING))
    assert df.columns == ["Store", "Date", "Sales", "Promo"]
    assert df.where("Sales > 0").collect() == [("1", datetime.date(2024, 1, 31), 5.5, "1")]
    with pytest.raises(ValueError, match="no Store of it is in"):
        load(spark, Namespace(path=str(sales), stores=str(stores), **READING))


def test_criteo_with_quotes_or_commas(spark, tmp_path):
    row, path = (1, *range(13), *"a" * 26), tmp_path / "day_0"
    path.write_text("\n" + "\t".join(f'"{value}"' for value in row))
    assert criteo.read(spark, str(path)).collect() == [row]
    path.write_text(",".join(map(str, row)))
    with pytest.raises(ValueError, match="40 fields with tabs"):
        criteo.read(spark, str(path))


def test_a_no_break_space_parts_words(spark, capsys):
    df = spark.sql("SELECT 'a\u00a0b' AS text")
    example("web_logs").count_words(df, df.text)
    assert "words: 2" in capsys.readouterr().out


def test_vectors_with_no_direction_are_counted(spark, capsys):
    df = spark.sql("SELECT explode(array('[0, 0]', '[1, 2]', NULL)) AS vector")
    example("web_logs").rank(df, df.vector, df.vector, None, 5)
    assert "Left out 1 vectors" in capsys.readouterr().out
