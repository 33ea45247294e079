"""The fare of a New York taxi trip, from the city's trip records or NVIDIA's sample of them."""

from __future__ import annotations

import datetime
import math
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from twinudf.ml.boosting import reading
from twinudf.ml.boosting.recipe import HELD_OUT, LABEL, Recipe, Source
from twinudf.spark import files

# What the records have called each column over the years.
_NUMBERS = {
    "passenger_count": [],
    "trip_distance": [],
    "pickup_longitude": ["start_lon"],
    "pickup_latitude": ["start_lat"],
    "dropoff_longitude": ["end_lon"],
    "dropoff_latitude": ["end_lat"],
    "fare_amount": ["fare_amt"],
}
_CATEGORIES = {"vendor_id": ["vendor_name", "vendorid"], "rate_code": ["ratecodeid"]}
_TIME = {
    "pickup_datetime": ["trip_pickup_datetime", "tpep_pickup_datetime", "lpep_pickup_datetime"]
}

_DATE_PARTS = ["hour", "year", "month", "day"]
_SAMPLE_COLUMNS = [
    *("vendor_id", "passenger_count", "trip_distance", "pickup_longitude", "pickup_latitude"),
    *("rate_code", "store_and_fwd", "dropoff_longitude", "dropoff_latitude", "fare_amount"),
    *_DATE_PARTS,
]
_EARTH_DIAMETER_KM = 12_742
_PLAUSIBLE = [
    f"{LABEL} > 0 AND {LABEL} < 500",
    "passenger_count BETWEEN 1 AND 6",
    *(f"{end}_longitude BETWEEN -75 AND -73" for end in ("pickup", "dropoff")),
    *(f"{end}_latitude BETWEEN 40 AND 42" for end in ("pickup", "dropoff")),
]


def _trips(source: Source) -> DataFrame:
    """NVIDIA's sample has no header. Its days of the week are wrong, so they are not read."""
    if reading.starts_with(source, r'"?-?[\d.]+"?[,;|\t]'):
        places = {name: at for at, name in enumerate(_SAMPLE_COLUMNS) if name != "store_and_fwd"}
        df = reading.fields(source, len(_SAMPLE_COLUMNS), places)
        df = files.typed(df, dict.fromkeys([*_NUMBERS, *_DATE_PARTS], "DOUBLE"))
        return df.withColumns({name: df[name].cast("int") for name in _DATE_PARTS})
    df = reading.renamed(reading.table(source), _NUMBERS | _CATEGORIES | _TIME)
    df = files.typed(df, dict.fromkeys(_NUMBERS, "DOUBLE") | dict.fromkeys(_TIME, "TIMESTAMP_NTZ"))
    return df.selectExpr(
        *_NUMBERS,
        *(f"CAST({name} AS STRING) AS {name}" for name in _CATEGORIES),
        *(f"{part}(pickup_datetime) AS {part}" for part in _DATE_PARTS),
    )


def _prepare(source: Source) -> DataFrame:
    df = reading.by_part(source, _trips)
    # The code 1 is 1.0 in a file whose column once had a missing value.
    df = df.withColumns({name: F.regexp_replace(name, r"\.0+$", "") for name in _CATEGORIES})
    north, east = (
        f"pow(sin(radians(dropoff_{axis} - pickup_{axis}) / 2), 2)"
        for axis in ("latitude", "longitude")
    )
    widths = "cos(radians(pickup_latitude)) * cos(radians(dropoff_latitude))"
    return df.selectExpr(
        *(name for name in (*_NUMBERS, *_CATEGORIES, *_DATE_PARTS) if name != "fare_amount"),
        "weekday(try_cast(year || '-' || month || '-' || day AS DATE)) AS day_of_week",
        f"{_EARTH_DIAMETER_KM} * asin(sqrt({north} + {widths} * {east})) AS straight_km",
        f"fare_amount AS {LABEL}",
        *[HELD_OUT] * (HELD_OUT in df.columns),
    )


def _sample(random: Any) -> list[str]:
    lines = [",".join([*_CATEGORIES, *_TIME, *_NUMBERS])]
    for _ in range(10_000):
        start, end = random.normal([-73.98, 40.75], 0.025, (2, 2))
        miles = 1.3 * math.hypot(*((end - start) * [52, 69]))
        time = datetime.datetime(2012, 11, 1) + datetime.timedelta(0, int(random.integers(2e6)))
        fare = 2.5 + miles * (3.2 if 7 <= time.hour < 19 else 2.5) + random.normal()
        trip = [random.integers(1, 5), miles, *start, *end, fare]
        lines.append(
            f"{random.choice(['CMT', 'VTS'])},1,{time},{','.join(f'{x:.5f}' for x in trip)}"
        )
    return lines


# The rare long trips make most of the error, and XGBoost's 256 bins lump them together.
_PARAMETERS = {"learning_rate": 0.1, "max_depth": 4, "max_bin": 2048}
RECIPE = Recipe("regress", _prepare, _sample, "trips.csv", _PARAMETERS, " AND ".join(_PLAUSIBLE))
