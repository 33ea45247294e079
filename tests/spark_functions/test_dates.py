import random
from datetime import datetime, timezone
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from support.inputs import real_file
from support.mutations import mutations
from support.spark_functions import ANSI, ZONE, Rows
from twinudf.spark import plans

POLICY = "spark.sql.legacy.timeParserPolicy"
COUNT = 400
INSTANT = pa.timestamp("us", "UTC")
# Lord Howe moves its clocks by 30 minutes, São Paulo skipped midnight, and Apia a whole day.
PACIFIC, LORD_HOWE, SAO_PAULO, APIA = (
    *("America/Los_Angeles", "Australia/Lord_Howe", "America/Sao_Paulo", "Pacific/Apia"),
)
CHANGES = [
    *("2021-03-14 10:00", "2021-11-07 09:00", "1883-11-18 20:00", "9999-11-07 09:00"),
    *("2021-04-03 15:00", "2021-10-02 15:30", "2017-10-15 03:00", "2011-12-30 10:00"),
]
EVERY_LETTER = (
    "G GGGG y yy yyyyy D DD DDD M LL MMM LLLL d dd Q qq QQQ qqqq F E EEEE a h hh K k kk H m s"
    " S SSS SSSSSSSSS ['o''clock' ''] 年"
)
ZONE_LETTERS = "VV z zzzz v vvvv O OOOO X XX XXX XXXX XXXXX x xx xxx xxxxx Z ZZZZ ZZZZZ"
DIRT = ["", " ", "N/A", "NaN", "NULL", "不明", "0000-00-00", "1609459200000"]
DIRT += ["01-ſep-99 01:00:00 pm"]
TEXTS = {
    "M/d/yyyy H:mm": [
        *("12/1/2010 8:26", "3/14/2021 2:30", "11/7/2021 1:30", "10/3/2021 2:15", "4/4/2021 1:45"),
        *("12/31/9999 23:59", "2/29/2023 0:00", "2/29/1500 0:00", "1/1/+10000 0:00"),
    ],
    "dd-MMM-yy hh:mm:ss a": [
        "29-Feb-00 12:00:00 AM",
        "01-sep-99 12:59:59 pm",
    ],
    "d MMMM y G": ["15 September 44 BC", "1 May 2020 AD", "29 February 1 BC"],
    "yyyyMMddHHmmss": ["20210314023000", "99991231235959", "-00010101000000"],
    "yyyy-MM-dd['T'HH:mm[:ss[.SSSSSS]]][XXX]": [
        *("2021-03-14", "1969-12-31T23:59:59.5Z", "2021-11-07t01:30-08:00"),
        *("2020-02-29T10:00:00.123456+18:00", "2021-10-03T02:15"),
    ],
    "dd/MMM/yyyy:HH:mm:ss Z": ["10/Oct/2000:13:55:36 -0700", "01/Jan/1970:00:00:00 +0000"],
    "yyyy年DDD日[ M] kk[ a] O": ["2020年366日 24 GMT", "2021年060日 3 13 PM GMT-3:30"],
}
ALPHABET = "0123456789 -+:./TZE\t٣"


def micros(text):
    return int(datetime.fromisoformat(text).replace(tzinfo=timezone.utc).timestamp()) * 10**6


def literal(text):
    return f'"{text}"'


def columns(count, seed=24):
    draw, day = random.Random(seed), 86_400 * 10**6

    def instant():
        near = micros(draw.choice(CHANGES)) + draw.randint(-6, 6) * day // 96 - draw.randint(0, 1)
        near += draw.choice([0, 0, -1, 1, -7, -31, -365]) * day
        return draw.choice(
            [near, near, draw.randint(-(2**52), 2**52), draw.randint(-(2**57), 2**59)]
        )

    def second():
        return draw.choice([60, Decimal(draw.randint(-(10**6), 62 * 10**6)).scaleb(-6)])

    def column(kind, edges, make):
        return pa.array([None, *edges, *(make() for _ in range(count - 1 - len(edges)))], kind)

    def number(least, most, edges=(-(2**31), 2**31 - 1)):
        return column(pa.int32(), edges, lambda: draw.randint(least, most))

    ends = [-(2**63), 2**63 - 1, micros("0001-01-01"), micros("9999-12-31 23:59:59")]
    days = [-(2**31), 2**31 - 1, 2932896, *(micros(change) // day for change in CHANGES)]
    names = ["Mon", "tu", "WEDNESDAY", "thu", "Friday", "SA", "sunday", "ſun"]
    return {
        "ts": column(pa.int64(), ends, instant).cast(INSTANT),
        "other": column(pa.int64(), [], instant).cast(INSTANT),
        "d": column(pa.int32(), days, lambda: instant() // day).cast(pa.date32()),
        "l": column(pa.int64(), [2**63 - 1, 1609459200000], lambda: instant() // 10**6),
        "n": column(pa.int32(), [2**31 - 1], lambda: draw.choice([1, -1, draw.randint(-99, 99)])),
        "year": column(pa.int32(), [9999, 300_000, 2**31 - 1], lambda: draw.randint(-9, 2200)),
        "month": number(0, 13, [12, 1, 1]),
        "day": number(0, 32, [31, 1, 1]),
        "hour": number(-1, 24, [23, 0, 0]),
        "second": column(pa.decimal128(16, 6), [60, 9999, 2**32], second),
        "name": mutations(names, "days ", count, seed),
        **{
            f"s{at}": mutations([*DIRT, *texts * 8], ALPHABET, count, seed)
            for at, texts in enumerate(TEXTS.values())
        },
    }


@pytest.fixture(scope="module")
def rows(spark, frame):
    """Spark 3.5 reads no date before 1582 unless it is told the calendar."""
    with plans.setting(spark.range(0), "spark.sql.parquet.datetimeRebaseModeInRead", "CORRECTED"):
        yield Rows(frame, columns(COUNT))


def settings(zone="UTC", ansi=False, policy="CORRECTED"):
    return {ZONE: zone, ANSI: str(ansi).lower(), POLICY: policy}


def parses(function="to_timestamp"):
    return [f"{function}(s{at}, {literal(pattern)})" for at, pattern in enumerate(TEXTS)]


def test_each_letter_is_formatted(rows):
    rows.check(
        f"date_format(ts, {literal(EVERY_LETTER)})",
        "from_unixtime(l, 'yyyy-MM-dd yyy HH:mm:ss z XXX')",
        settings=settings(),
    )


@pytest.mark.parametrize("zone", [PACIFIC, LORD_HOWE, "America/Indiana/Knox"])
def test_formatting_in_a_zone(rows, zone):
    pattern = f"yyyy-MM-dd HH:mm:ss {ZONE_LETTERS if zone == PACIFIC else 'z O'}"
    rows.check(f"date_format(ts, '{pattern}')", settings=settings(zone))


def test_parsing_decides_dirty_texts(rows):
    counts = rows.check(*parses(), settings=settings(PACIFIC), handed_over=0.05)
    assert all(count["equal"] > 15 and count["null"] > 100 for count in counts.values()), counts


def test_a_text_that_only_the_legacy_parser_takes_is_an_error(rows):
    calls = [call for call in parses("unix_timestamp")[:4] if " G" not in call]
    counts = rows.check(*calls, settings=settings(LORD_HOWE, policy="EXCEPTION"), handed_over=0.05)
    assert all(count["failed"] and count["null"] > 100 for count in counts.values()), counts


def test_a_text_that_does_not_parse_is_an_error_in_ansi_mode(rows):
    failing, trying = parses("to_date")[0], parses("try_to_timestamp")[0]
    counts = rows.check(failing, trying, settings=settings(ansi=True), handed_over=0.05)
    assert counts[failing]["null"] == 1
    assert counts[failing]["failed"] > 100
    assert counts[trying]["failed"] == 0


def test_a_date_or_a_timestamp_needs_no_parsing(rows):
    calls = "to_unix_timestamp(d, 'd')", "unix_timestamp(ts, 'd')"
    rows.check(*calls, settings=settings(SAO_PAULO))


@pytest.mark.parametrize(
    ("call", "phrase", "policy"),
    [
        ("date_format(ts, name)", "a pattern that is not a constant", "CORRECTED"),
        ("date_format(ts, 'YYYY')", "a pattern that Spark rejects", "CORRECTED"),
        ("to_timestamp(s0, 'EEE d')", "a pattern that Spark rejects", "CORRECTED"),
        ("to_timestamp(s0, 'H z')", "the name of a time zone", "CORRECTED"),
        ("to_timestamp(s0, 'd')", "LEGACY", "LEGACY"),
        ("make_timestamp(n, n, n, n, n, 0, name)", "a time zone that is not a", "CORRECTED"),
        ("make_timestamp(n, n, n, n, n, 0, 'Mars')", "a time zone that Spark", "CORRECTED"),
    ],
)
def test_what_is_left_to_spark(rows, call, phrase, policy):
    rows.refuses(call, phrase, settings(policy=policy))


@pytest.mark.parametrize("ansi", [False, True])
def test_making_dates_and_timestamps(rows, ansi):
    calls = [
        "make_date(year, month, day)",
        "make_timestamp(year, month, day, hour, day + 28, second)",
        "next_day(d, name)",
    ]
    counts = rows.check(*calls, settings=settings(PACIFIC, ansi), handed_over=0.01)
    assert all(count["failed" if ansi else "null"] > 20 for count in counts.values()), counts


def test_make_timestamp_in_a_gap_and_an_overlap_of_its_own_zone(rows):
    month, day = "if(n > 0, 4, 10)", "if(n > 0, 4, 3)"
    call = f"make_timestamp(2021, {month}, {day}, abs(hour % 3), day * 2, 1.5, '{LORD_HOWE}')"
    assert rows.check(call, settings=settings())[call]["equal"] > 300


def test_functions_of_a_date(rows):
    names = ["weekofyear", "unix_date"] + ["dayname", "monthname"] * (rows.spark.version >= "4")
    rows.check(
        *(f"{name}(d)" for name in names),
        *("extract(YEAROFWEEK FROM d)", "add_months(d, n)", "next_day(d, 'Mon')"),
        *("date_from_unix_date(n)", "unix_seconds(ts)", "unix_millis(ts)", "unix_micros(ts)"),
        handed_over=0.01,
    )


@pytest.mark.parametrize(
    ("zone", "added", "counted"),
    [
        (PACIFIC, ["HOUR", "DAY", "MONTH"], ["HOUR", "MONTH"]),
        (LORD_HOWE, ["YEAR"], ["MINUTE", "WEEK"]),
        (APIA, ["DAY"], []),
        ("+05:45", ["MICROSECOND", "SECOND"], ["MILLISECOND", "QUARTER"]),
    ],
)
def test_timestamp_arithmetic(rows, zone, added, counted):
    calls = [f"timestampadd({unit}, n, ts)" for unit in added]
    calls += [f"timestampdiff({unit}, ts, other)" for unit in counted]
    rows.check(*calls, settings=settings(zone), handed_over=0.01)


def test_real_sales(frame):
    sales = pq.read_table(real_file("online-retail/online_retail.parquet"), columns=["InvoiceDate"])
    times = sales["InvoiceDate"].take([*range(0, len(sales), 500)])
    texts = [f"{one.month}/{one.day}/{one:%Y} {one.hour}:{one:%M}" for one in times.to_pylist()]
    calls = "to_timestamp(s0, 'M/d/yyyy H:mm')", "date_format(ts, 'EEE, d MMM yy h:mm a z')"
    rows = Rows(frame, {"s0": texts, "ts": times.cast(INSTANT)})
    counts = rows.check(*calls, settings=settings("Europe/London"))
    assert [*counts.values()] == [{"equal": len(texts)}] * 2


def test_real_flights(frame):
    flights = pq.read_table(real_file("us-flights/flights.parquet"))
    names = "year", "month", "day_of_month", "dep_time"
    rows = Rows(frame, {name: pc.cast(flights[name], pa.int32()) for name in names})
    call = "make_timestamp(year, month, day_of_month, int(dep_time / 100), dep_time % 100, 0)"
    assert rows.check(call, settings=settings("America/New_York"))[call]["equal"] > 4000
