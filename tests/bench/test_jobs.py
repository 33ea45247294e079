"""examples/flights.py, the same job in SQL, and the suites of `twinudf bench` that time them."""

import runpy
from argparse import Namespace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.sql import functions as F

import twinudf
from support.inputs import ROOT, real_file
from twinudf.commands.bench import command
from twinudf.commands.bench.jobs import flights, flights_sql
from twinudf.commands.bench.results import WrongAnswerError

pytestmark = pytest.mark.filterwarnings("ignore:Cannot infer the eval type")
EXAMPLE = ROOT / "examples/flights.py"
ARGUMENTS = {
    "carrier_name": "string",
    "still_flying": "string",
    "is_international": "string",
    "state_of": "string",
    "main_city": "string",
    "region_of": "string",
    "route_of": "string string",
    "great_circle_miles": "double double double double",
    "is_weekend": "date",
    "is_holiday": "date",
    "clock_minutes": "long long",
    "day_part": "string",
    "status_of": "double double double",
    "cancelled_by": "string",
    "main_cause": "double double double double",
    "delay_cost": "double",
    "voucher": "double double",
    "speed_mph": "double double",
    "taxi_minutes": "double double",
    "has_fleet_tail": "string",
    "haul_of": "double",
}


@pytest.fixture
def job():
    """Anew for each test, since a UDF keeps hold of the session that first ran it."""
    return Namespace(**runpy.run_path(str(EXAMPLE)))


def udfs_of(job):
    found = {name: value for name, value in vars(job).items() if hasattr(value, "returnType")}
    return found | {"day_part": F.udf(job.day_part)}


def test_every_udf_is_listed(job):
    assert set(udfs_of(job)) == set(ARGUMENTS)
    assert len(ARGUMENTS) == flights.UDFS
    assert not any("twinudf" in getattr(value, "__name__", "") for value in vars(job).values())


@pytest.mark.parametrize("arrow", [False, True], ids=["pickled", "arrow"])
@pytest.mark.parametrize("name", ARGUMENTS)
def test_each_udf_compiles_wholly(job, name, arrow):
    udf = udfs_of(job)[name]
    twin = twinudf.udf(udf.func, udf.returnType, useArrow=arrow)
    program = twin.compile(*ARGUMENTS[name].split())
    assert not program.obstacles
    assert not program.no_cuda


@pytest.mark.parametrize("source", ["sample", "real"])
def test_the_udfs_and_the_sql_agree(spark, job, source):
    if source == "real":
        folder, count = str(real_file("us-flights")), 4999
        tables = [job.read(spark, folder, name) for name in flights_sql.TABLES]
    else:
        tables, count = job.generate(spark, 5000), 5000
    result = job.scorecard(*tables)
    rows = sorted(result.collect())
    in_sql = flights_sql.scorecard(*tables)
    for name in flights_sql.TABLES:
        spark.catalog.dropTempView(name)
    assert in_sql.dtypes == result.dtypes
    assert sorted(in_sql.collect()) == rows
    assert sum(row.flights for row in rows) == count
    assert all(any(row[name] for row in rows) for name in result.columns)


def test_bad_tables_are_refused(spark, job, tmp_path):
    def refused(phrase):
        with pytest.raises(ValueError, match=phrase):
            job.read(spark, str(tmp_path), "carriers")

    path = tmp_path / "carriers.parquet"
    refused("carriers.parquet is not there")
    path.write_text("code,description\n")
    refused("cannot be read as Parquet")
    pq.write_table(pa.table({"CODE": ["9E"]}), path)
    refused("lacks these columns: description")
    pq.write_table(pa.table({"code": [9], "description": ["Nine"]}), path)
    refused("must be string, got bigint")


def test_a_report_must_have_every_udf_on_the_device():
    ran = {"site": "flights.py:1", "place": "gpu", "handed_over": {}}
    first, *rest = [ran | {"name": name} for name in ARGUMENTS]
    flights.check_report([first, first, *rest], "gpu")
    with pytest.raises(WrongAnswerError, match="lists 20 UDFs"):
        flights.check_report(rest, "gpu")
    for change in ({"place": "cpu"}, {"place": "python"}, {"handed_over": {"an overflow": 1}}):
        with pytest.raises(WrongAnswerError, match=first["name"]):
            flights.check_report([first | change, *rest], "gpu")


def test_the_suite_says_that_it_needs_the_example(monkeypatch, capsys):
    monkeypatch.setattr(command, "find_example", lambda name: None)
    assert command.main(["job-cpu"]) == 0
    assert "examples/flights.py (run it in a checkout" in capsys.readouterr().out
