"""An airline scorecard: an ordinary PySpark job, with 21 Python UDFs and three joins.

    twinudf submit examples/flights.py [FOLDER] [--output FILE.csv]

It does not import twinudf, and runs under spark-submit too. To time it with its UDFs in Python, put
`--conf spark.twinudf.compile=false` before the file's name.

FOLDER has flights.parquet and carriers.parquet, from the US Bureau of Transportation Statistics,
and airports.parquet, from the Global Airport Database. With no folder, a sample is generated.
"""

from __future__ import annotations

import argparse
import csv
import math
import re
import sys
import time
import warnings
from datetime import date
from itertools import groupby
from pathlib import Path

from py4j.protocol import Py4JJavaError
from pyspark.errors import AnalysisException
from pyspark.sql import Column, DataFrame, Row, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import BooleanType, IntegerType, NumericType, StringType

# PySpark 4.2 says the first of any plain UDF with type hints, and the second of pandas 3.
warnings.filterwarnings("ignore", "Cannot infer the eval type|PySpark does not yet fully")

SAMPLE_ROWS = 3_000_000
COLUMNS = {
    "flights": {
        "date": "fl_date",
        "string": "op_unique_carrier tail_num origin origin_city_name dest dest_city_name "
        "dep_time_blk cancellation_code",
        "bigint": "crs_dep_time crs_arr_time",
        "double": "cancelled diverted distance air_time taxi_out taxi_in arr_delay carrier_delay "
        "weather_delay nas_delay late_aircraft_delay",
    },
    "carriers": {"string": "code description"},
    "airports": {"string": "iata name city country", "double": "latitude longitude"},
}

STATES = {
    "Northeast": "CT MA ME NH NJ NY PA RI VT",
    "Midwest": "IA IL IN KS MI MN MO ND NE OH SD WI",
    "South": "AL AR DC DE FL GA KY LA MD MS NC OK SC TN TX VA WV",
    "West": "AK AZ CA CO HI ID MT NM NV OR UT WA WY",
}
REGIONS = {state: region for region, states in STATES.items() for state in states.split()}
CANCELLATIONS = {"A": "carrier", "B": "weather", "C": "air traffic", "D": "security"}
FIXED_HOLIDAYS = {(1, 1), (7, 4), (11, 11), (12, 25)}
CARRIER = re.compile(r"(.*) \(([0-9]{4}) - ([0-9]{4})?\)")
FLEET_TAIL = re.compile(r"N[0-9]{1,3}[A-Z]{2}")
EARTH_RADIUS_MILES = 3958.8
LATE_MINUTES = 15


# Carriers and airports


@F.udf(returnType=StringType())
def carrier_name(description: str | None) -> str | None:
    """Of "Endeavor Air Inc. (2013 - )", that is "Endeavor Air"."""
    match = CARRIER.fullmatch(description or "")
    return match.group(1).removesuffix(" Inc.") if match else None


@F.udf(returnType=BooleanType())
def still_flying(description: str | None) -> bool:
    match = CARRIER.fullmatch(description or "")
    return match is not None and match.group(3) is None


@F.udf(returnType=BooleanType())
def is_international(name: str | None) -> bool:
    return name is not None and any(word in name for word in ("INTERNATIONAL", "INTL"))


# Places


@F.udf(returnType=StringType())
def state_of(place: str | None) -> str | None:
    return place.split(", ")[-1] if place else None


@F.udf(returnType=StringType())
def main_city(place: str | None) -> str | None:
    """Of "Dallas/Fort Worth, TX", that is "DALLAS", as the airports' table writes it."""
    if place is None:
        return None
    cities, _, _ = place.partition(",")
    return cities.split("/")[0].upper()


region_of = F.udf(lambda state: REGIONS.get(state, "Other"), StringType())


@F.udf(returnType=StringType())
def route_of(origin: str | None, dest: str | None) -> str | None:
    """The same in both directions."""
    if origin is None or dest is None:
        return None
    return f"{min(origin, dest)}-{max(origin, dest)}"


@F.udf(returnType=IntegerType())
def great_circle_miles(
    lat1: float | None, lon1: float | None, lat2: float | None, lon2: float | None
) -> int | None:
    if not (lat1 and lon1 and lat2 and lon2):  # an unknown position is written as 0
        return None
    north = math.sin(math.radians(lat2 - lat1) / 2)
    east = math.sin(math.radians(lon2 - lon1) / 2)
    a = north**2 + math.cos(math.radians(lat1)) * math.cos(math.radians(lat2)) * east**2
    return round(2 * EARTH_RADIUS_MILES * math.asin(math.sqrt(a)))


# Dates and times


is_weekend = F.udf(lambda day: day is not None and day.weekday() >= 5, BooleanType())


@F.udf(returnType=BooleanType())
def is_holiday(day: date | None) -> bool:
    if day is None:
        return False
    week = (day.day - 1) // 7 + 1
    king_or_presidents = day.month in (1, 2) and day.weekday() == 0 and week == 3
    thanksgiving = day.month == 11 and day.weekday() == 3 and week == 4
    return (day.month, day.day) in FIXED_HOLIDAYS or king_or_presidents or thanksgiving


def minutes_of(hhmm: int) -> int:
    hours, minutes = divmod(hhmm, 100)
    return hours * 60 + minutes


@F.udf(returnType=IntegerType())
def clock_minutes(departure: int | None, arrival: int | None) -> int | None:
    """Between two local times such as 745, which may have midnight between them."""
    if departure is None or arrival is None:
        return None
    return (minutes_of(arrival) - minutes_of(departure)) % (24 * 60)


def day_part(block: str | None) -> str | None:
    """Of a block such as "1600-1659"."""
    if block is None:
        return None
    try:
        hour = int(block[:2])
    except ValueError:
        return None
    if hour < 6:
        return "night"
    if hour < 12:
        return "morning"
    return "afternoon" if hour < 18 else "evening"


# Operations


@F.udf(returnType=StringType())
def status_of(cancelled: float | None, diverted: float | None, delay: float | None) -> str:
    if cancelled:
        return "cancelled"
    if diverted:
        return "diverted"
    if delay is None:
        return "unknown"
    return "late" if delay >= LATE_MINUTES else "on time"


cancelled_by = F.udf(lambda code: CANCELLATIONS.get(code), StringType())


@F.udf(returnType=StringType())
def main_cause(
    carrier: float | None, weather: float | None, traffic: float | None, aircraft: float | None
) -> str | None:
    """Of equal delays, the first counts."""
    cause, longest = None, 0.0
    for name, minutes in [
        ("carrier", carrier),
        ("weather", weather),
        ("air traffic", traffic),
        ("late aircraft", aircraft),
    ]:
        if minutes is not None and minutes > longest:
            cause, longest = name, minutes
    return cause


@F.udf(returnType=IntegerType())
def delay_cost(delay: float | None) -> int:
    """In dollars: 74 a minute, and half as much again after the first hour."""
    if delay is None or delay < LATE_MINUTES:
        return 0
    minutes = int(delay)
    return 74 * minutes + 37 * max(minutes - 60, 0)


@F.udf(returnType=IntegerType())
def voucher(delay: float | None, miles: float | None) -> int:
    """The dollars owed to each passenger."""
    if delay is None or miles is None or delay < 120:
        return 0
    amount = 100 if miles < 500 else 200 if miles < 1500 else 400
    return amount if delay >= 180 else amount // 2


@F.udf(returnType=IntegerType())
def speed_mph(miles: float | None, minutes: float | None) -> int | None:
    if miles is None or not minutes:
        return None
    return round(miles / minutes * 60)


taxi_minutes = F.udf(lambda out, back: int((out or 0) + (back or 0)), IntegerType())


@F.udf(returnType=BooleanType())
def has_fleet_tail(tail: str | None) -> bool:
    """Airlines reserve runs of registrations that end in two letters, as N820AY does."""
    return bool(tail and FLEET_TAIL.fullmatch(tail.strip().upper()))


@F.udf(returnType=StringType())
def haul_of(miles: float | None) -> str | None:
    if miles is None:
        return None
    for limit, haul in [(300, "hop"), (700, "short"), (1500, "medium")]:
        if miles < limit:
            return haul
    return "long"


def scorecard(flights: DataFrame, carriers: DataFrame, airports: DataFrame) -> DataFrame:
    """A row for each airline and region of departure."""
    flights.sparkSession.udf.register("day_part", day_part, StringType())
    airlines = carriers.where(still_flying("description")).select(
        F.col("code").alias("op_unique_carrier"), carrier_name("description").alias("carrier")
    )
    known = airports.where((F.col("country") == "USA") & (F.col("name") != "N/A"))
    origins = known.selectExpr(
        "iata AS origin", "city AS origin_city", "latitude AS lat1", "longitude AS lon1"
    )
    destinations = known.select(
        F.col("iata").alias("dest"),
        is_international("name").alias("international"),
        F.col("latitude").alias("lat2"),
        F.col("longitude").alias("lon2"),
    )
    legs = (
        flights.join(F.broadcast(airlines), "op_unique_carrier", "left")
        .join(F.broadcast(origins), "origin", "left")
        .join(F.broadcast(destinations), "dest", "left")
        .withColumns(
            {
                "airline": F.coalesce("carrier", "op_unique_carrier"),
                "state": state_of("origin_city_name"),
                "route": route_of("origin", "dest"),
                "status": status_of("cancelled", "diverted", "arr_delay"),
                "cause": main_cause(
                    "carrier_delay", "weather_delay", "nas_delay", "late_aircraft_delay"
                ),
            }
        )
        .withColumn("region", region_of("state"))
    )

    def count(condition: Column) -> Column:
        return F.count(F.when(condition, 1))

    measures = {
        "flights": F.count("*"),
        "routes": F.count_distinct("route"),
        "within_a_state": count(F.col("state") == state_of("dest_city_name")),
        "from_the_main_city": count(main_city("origin_city_name") == F.col("origin_city")),
        "to_international": count(F.col("international")),
        "hops": count(haul_of("distance") == "hop"),
        "on_days_off": count(is_weekend("fl_date") | is_holiday("fl_date")),
        "in_the_evening": count(F.expr("day_part(dep_time_blk) = 'evening'")),
        "fleet_tails": count(has_fleet_tail("tail_num")),
        "on_time": count(F.col("status") == "on time"),
        "late_by_carrier": count((F.col("status") == "late") & (F.col("cause") == "carrier")),
        "lost_to_weather": count(cancelled_by("cancellation_code") == "weather"),
        "direct_miles": F.sum(great_circle_miles("lat1", "lon1", "lat2", "lon2")),
        "timetable_minutes": F.sum(clock_minutes("crs_dep_time", "crs_arr_time")),
        "taxi_minutes": F.sum(taxi_minutes("taxi_out", "taxi_in")),
        "top_speed_mph": F.max(speed_mph("distance", "air_time")),
        "delay_dollars": F.sum(delay_cost("arr_delay")),
        "voucher_dollars": F.sum(voucher("arr_delay", "distance")),
    }
    return legs.groupBy("airline", "region").agg(*(m.alias(name) for name, m in measures.items()))


def generate(spark: SparkSession, rows: int) -> list[DataFrame]:
    """Flights, carriers and airports. As in the real tables, one airport is not listed."""
    codes = "array('ATL', 'DFW', 'ORD', 'MSP', 'JFK', 'LGA', 'LAX', 'SFO', 'XNA')"
    places = """array('Atlanta, GA', 'Dallas/Fort Worth, TX', 'Chicago, IL', 'Minneapolis, MN',
        'New York, NY', 'New York, NY', 'Los Angeles, CA', 'San Francisco, CA',
        'Fayetteville, AR')"""
    airports = spark.range(8).selectExpr(
        f"{codes}[id] AS iata",
        f"{codes}[id] || if(id % 3 = 2, ' FIELD', ' INTERNATIONAL') AS name",
        f"upper(substring_index({places}[id], ',', 1)) AS city",
        "'USA' AS country",
        "double(array(33.64, 32.9, 41.98, 44.88, 40.64, 40.78, 33.94, 37.62)[id]) AS latitude",
        "-double(array(84.43, 97.04, 87.9, 93.22, 73.78, 73.87, 118.4, 122.4)[id]) AS longitude",
    )
    carriers = spark.range(2).selectExpr(
        "'ZZ' AS code",
        "if(id = 0, 'Old Airways (1985 - 2013)', 'Sample Air Inc. (2013 - )') AS description",
    )
    sizes = {"day": 365, "a": 9, "b": 8, "hour": 19, "minute": 60, "luck": 1000, "plane": 900}
    draws = spark.range(rows).select(
        [F.pmod(F.hash("id", F.lit(name)), size).alias(name) for name, size in sizes.items()]
    )
    trips = draws.selectExpr(
        "*",
        "(a + b + 1) % 9 AS z",
        "lpad(string(hour + 5), 2, '0') AS hh",
        "150 + 230 * b + 11 * a AS miles",
        "(hour + 7) * 60 + minute + 25 * b AS lands",
        "CASE WHEN luck < 20 THEN NULL WHEN luck < 220 THEN luck - 5 ELSE luck % 35 - 20 END AS d",
    )
    flights = trips.selectExpr(
        "date_add(DATE'2019-01-01', day) AS fl_date",
        "'ZZ' AS op_unique_carrier",
        "if(luck < 5, NULL, 'N' || string(plane + 100) || if(plane < 700, 'ZZ', '1A')) AS tail_num",
        f"{codes}[a] AS origin",
        f"{places}[a] AS origin_city_name",
        f"{codes}[z] AS dest",
        f"{places}[z] AS dest_city_name",
        "hh || '00-' || hh || '59' AS dep_time_blk",
        "CASE WHEN luck < 6 THEN 'A' WHEN luck < 17 THEN 'B' END AS cancellation_code",
        "bigint((hour + 5) * 100 + minute) AS crs_dep_time",
        "lands div 60 % 24 * 100 + lands % 60 AS crs_arr_time",
        "double(luck < 17) AS cancelled",
        "double(luck BETWEEN 17 AND 19) AS diverted",
        "double(miles) AS distance",
        "if(d IS NULL, NULL, double(miles div 8 + 15 + plane % 20)) AS air_time",
        "if(luck < 17, NULL, double(8 + plane % 25)) AS taxi_out",
        "if(luck < 17, NULL, double(2 + plane % 11)) AS taxi_in",
        "double(d) AS arr_delay",
        *(
            f"if(d >= 15, double(if(plane % 4 = {n}, d - 9, 3)), NULL) AS {cause}_delay"
            for n, cause in enumerate(["carrier", "weather", "nas", "late_aircraft"])
        ),
    )
    return [flights, carriers, airports]


def read(spark: SparkSession, folder: str, table: str) -> DataFrame:
    path = f"{folder.rstrip('/')}/{table}.parquet"
    try:
        df = spark.read.parquet(path)
    except (AnalysisException, Py4JJavaError) as error:
        problem = "is not there" if "PATH_NOT_FOUND" in str(error) else "cannot be read as Parquet"
        raise ValueError(f"{path} {problem}. See --help for what the folder holds.") from error
    found = {field.name.lower(): field.dataType for field in df.schema}
    wanted = {name: kind for kind, names in COLUMNS[table].items() for name in names.split()}
    if missing := [name for name in wanted if name not in found]:
        raise ValueError(f"{path} lacks these columns: {', '.join(missing)}.")
    for name, kind in wanted.items():
        numbers = kind in ("bigint", "double") and isinstance(found[name], NumericType)
        if not numbers and found[name].simpleString() != kind:
            raise ValueError(f"{name} in {path} must be {kind}, got {found[name].simpleString()}.")
    return df.select([F.col(name).cast(kind).alias(name) for name, kind in wanted.items()])


def show(rows: list[Row]) -> None:
    for airline, group in groupby(rows, lambda row: row.airline):
        regions = [row.asDict() for row in group]
        print(f"\n{airline!s:<20}", *(f"{region['region']:>14}" for region in regions))
        for measure in list(regions[0])[2:]:
            values = (region[measure] for region in regions)
            print(f"{measure:<20}", *(f"{'-':>14}" if v is None else f"{v:>14,}" for v in values))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", nargs="?", help="of the three tables")
    hint = "a few thousand are too few for twinudf to compile"
    parser.add_argument("--rows", type=int, help=f"flights to generate ({SAMPLE_ROWS:,}); {hint}")
    parser.add_argument("--output", type=Path, help="also write the scorecard to this CSV file")
    args = parser.parse_args()
    if args.rows is not None and (args.folder or args.rows < 1):
        parser.error("--rows needs a positive number, and no folder")
    if args.output and (args.output.is_dir() or not args.output.parent.is_dir()):
        parser.error(f"--output needs a file in a folder that exists, got {args.output}")

    spark = (
        SparkSession.builder.appName("flights")
        .config("spark.log.level", "ERROR")
        .config("spark.sql.catalogImplementation", "in-memory")
        .getOrCreate()
    )
    start = time.perf_counter()
    try:
        if args.folder:
            tables = [read(spark, args.folder, table) for table in COLUMNS]
        else:
            tables = generate(spark, args.rows or SAMPLE_ROWS)
    except ValueError as error:
        sys.exit(f"Cannot score the flights: {error}")
    result = scorecard(*tables)
    rows = sorted(result.collect(), key=lambda row: (row.airline or "", row.region))
    seconds = time.perf_counter() - start

    show(rows)
    if args.output:
        with args.output.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([result.columns, *rows])
    print(f"\nScored {sum(row.flights for row in rows):,} flights in {seconds:.1f} s.")


if __name__ == "__main__":
    main()
