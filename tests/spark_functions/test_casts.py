import random
import struct
from decimal import Decimal, localcontext

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.inputs import real_file
from support.mutations import mutations
from support.spark_functions import ANSI, ZONE, Rows

COUNT = 1000
DIRT = ["", " ", "N/A", "NULL", "不明", "TBD", "-", ".", "+"]
INTEGERS = [
    *("0", "-0", "+7", " 12\n", "\x7f1\0", "1.5", "1.", "-.5", "1e3", "1,000", "0" * 30 + "5"),
    *(str(sign * 2**bits + by) for bits in (7, 15, 31, 63) for sign in (1, -1) for by in (-1, 0)),
]
NUMBERS = [
    *("2.55", "-0.0", ".5", "5.", "1e23", "1.5E-7", "1f", "2.5d", "0e50", "1e400", "4.9e-324"),
    *("NaN", "-NaN", "nan", "-nan", "Infinity", "-inf", "+INF", "0x1p3", "0x1F", "16777217"),
    *("9999999.995", "9999999.994", "-0.005", "9" * 38, "9" * 20 + "." + "9" * 19, "85123A"),
]
WORDS = ["true", "T", " yes ", "y", "1", "FALSE", "f", "No", "n", "0", "on"]
TIMES = [
    *("2021", "2021-3", "2021-03-14", " +2020-2-29T", "-0044-03-15 1", "9999-12-31 23:59:59"),
    *("2021-10-03 02:15", "2021-04-04T01:45:00.1234567", "1969-12-31 23:59:59.5Z", "0000-00-00"),
    *("2020-01-01 10:00:00 UTC", "2020-01-01 10:00:00.+1:5", "2020-01-01 10:00:00GMT-08:00:30"),
    *("2020-01-01T10:00:00-0800", "2020-01-01 10:00:00 PM", "294248-01-01", "5881580-07-11"),
    "2020-01-01 10:00:00-08:0:30",
]
FOR_SPARK = ["2020-01-01 10:00:00 Asia/Tokyo", "2020-01-01 10:00:00 PST", "12:30", "T1"]


def hard_floats(count, seed=24):
    """Printed doubles, and numerals at or just beside the middle between two floats or doubles."""
    draw, found = random.Random(seed), []
    with localcontext() as context:
        context.prec = 1200
        while len(found) < count:
            code, word, limit = draw.choice([("d", "Q", 0x7FE << 52), ("f", "I", 0xFE << 23)])
            bits = draw.choice([draw.randrange(limit), limit // 2 + draw.randrange(limit >> 5)])
            low, high = struct.unpack(f"2{code}", struct.pack(f"2{word}", bits, bits + 1))
            middle = (Decimal(low) + Decimal(high)) / 2
            found += [repr(low), f"{middle:.{draw.choice([16, 17, 18, 25, 60])}e}"]
    return found[:count]


def columns(count, seed=24):
    return {
        "whole": mutations(DIRT + INTEGERS, "0123456789 +-.e\t٣", count, seed),
        "number": mutations(DIRT + NUMBERS, "0123456789 +-.eEdf\t\x7f", count, seed),
        "hard": hard_floats(count, seed),
        "word": mutations(DIRT + WORDS, " \0\x7fes1", count, seed),
        "time": mutations(DIRT + TIMES * 4 + FOR_SPARK, "0123456789 +-:.TZ", count, seed),
    }


@pytest.fixture(scope="module")
def rows(frame):
    return Rows(frame, columns(COUNT))


def assert_both_outcomes(counts):
    assert all(count["equal"] > 30 and count["null"] > 30 for count in counts.values()), counts


def test_integers_and_booleans(rows):
    calls = [f"try_cast(whole AS {name})" for name in ("tinyint", "smallint", "int", "bigint")]
    assert_both_outcomes(rows.check(*calls, "try_cast(word AS boolean)"))


def test_floats_and_decimals(rows):
    names = "float", "double", "decimal(9, 2)", "decimal(18, 0)", "decimal(38, 18)"
    calls = [f"try_cast(number AS {name})" for name in names]
    assert_both_outcomes(rows.check(*calls, handed_over=0.02))


def test_floats_are_rounded_once(rows):
    counts = rows.check("try_cast(hard AS float)", "try_cast(hard AS double)")
    assert [*counts.values()] == [{"equal": COUNT}] * 2


@pytest.mark.parametrize("zone", ["UTC", "Australia/Lord_Howe"])
def test_dates_and_timestamps(rows, zone):
    calls = "try_cast(time AS date)", "try_cast(time AS timestamp)"
    assert_both_outcomes(rows.check(*calls, settings={ZONE: zone}, handed_over=0.03))


@pytest.mark.parametrize("ansi", ["false", "true"])
def test_plain_casts(rows, ansi):
    calls = "cast(whole AS int)", "cast(time AS timestamp)", "try_cast(whole AS int)"
    settings = {ANSI: ansi, "spark.rapids.sql.expression.Cast": "false"}
    counts = rows.check(*calls, settings=settings, handed_over=0.03)
    assert [bool(count["failed"]) for count in counts.values()] == [ansi == "true"] * 2 + [False]


def test_other_casts_are_left_to_spark(rows):
    rows.refuses("try_cast(id AS int)", "arguments of these types")


def test_real_sales(frame):
    sales = pq.read_table(real_file("online-retail/online_retail.parquet"))
    sales = sales.take([*range(0, len(sales), 500)])
    kinds = {"StockCode": "int", "UnitPrice": "decimal(9, 2)", "InvoiceDate": "timestamp"}
    rows = Rows(frame, {name: sales[name].cast(pa.string()) for name in kinds})
    counts = rows.check(*(f"try_cast({name} AS {kind})" for name, kind in kinds.items()))
    assert all(count["equal"] > 900 for count in counts.values()), counts
