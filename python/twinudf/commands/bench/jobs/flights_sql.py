"""The scorecard of examples/flights.py in Spark SQL, with no UDF.

    twinudf submit flights_sql.py FOLDER --output FILE.csv

Where SQL has a choice, it takes the cheaper expression, and one that the RAPIDS plugin runs. It
imports neither twinudf nor the example, whose start-up would count in its time.
"""

from __future__ import annotations

import argparse
import csv
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession

TABLES = "flights", "carriers", "airports"

_QUERY = r"""
WITH airlines AS (
  SELECT code,
    left(description, length(description) - if(contains(description, ' Inc. ('), 15, 10))
      AS carrier
  FROM carriers
  WHERE endswith(description, ' - )')
),
known AS (
  SELECT iata, city, contains(name, 'INTERNATIONAL') OR contains(name, 'INTL') AS international,
    nullif(latitude, 0) AS lat, nullif(longitude, 0) AS lon
  FROM airports
  WHERE country = 'USA' AND name != 'N/A'
),
legs AS (
  SELECT /*+ BROADCAST(c, o, d) */ f.*, o.city AS origin_city, d.international,
    coalesce(c.carrier, f.op_unique_carrier) AS airline,
    substring_index(nullif(origin_city_name, ''), ', ', -1) AS state,
    coalesce(cancelled, 0) = 0 AND coalesce(diverted, 0) = 0 AS arrived,
    month(fl_date) AS m, day(fl_date) AS dom, weekday(fl_date) AS dow,
    pow(sin(radians(d.lat - o.lat) / 2), 2)
      + cos(radians(o.lat)) * cos(radians(d.lat)) * pow(sin(radians(d.lon - o.lon) / 2), 2)
      AS haversine
  FROM flights f
  LEFT JOIN airlines c ON f.op_unique_carrier = c.code
  LEFT JOIN known o ON f.origin = o.iata
  LEFT JOIN known d ON f.dest = d.iata
)
SELECT airline,
  CASE
    WHEN state IN ('CT', 'MA', 'ME', 'NH', 'NJ', 'NY', 'PA', 'RI', 'VT') THEN 'Northeast'
    WHEN state IN ('IA', 'IL', 'IN', 'KS', 'MI', 'MN', 'MO', 'ND', 'NE', 'OH', 'SD', 'WI')
      THEN 'Midwest'
    WHEN state IN ('AL', 'AR', 'DC', 'DE', 'FL', 'GA', 'KY', 'LA', 'MD', 'MS', 'NC', 'OK', 'SC',
      'TN', 'TX', 'VA', 'WV') THEN 'South'
    WHEN state IN ('AK', 'AZ', 'CA', 'CO', 'HI', 'ID', 'MT', 'NM', 'NV', 'OR', 'UT', 'WA', 'WY')
      THEN 'West'
    ELSE 'Other'
  END AS region,
  count(*) AS flights,
  count(DISTINCT if(origin < dest, origin || '-' || dest, dest || '-' || origin)) AS routes,
  count_if(state = substring_index(dest_city_name, ', ', -1)) AS within_a_state,
  count_if(upper(substring_index(substring_index(origin_city_name, ',', 1), '/', 1)) = origin_city)
    AS from_the_main_city,
  count_if(international) AS to_international,
  count_if(distance < 300) AS hops,
  count_if(dow >= 5 OR m * 100 + dom IN (101, 704, 1111, 1225)
    OR m <= 2 AND dow = 0 AND dom BETWEEN 15 AND 21
    OR m = 11 AND dow = 3 AND dom BETWEEN 22 AND 28) AS on_days_off,
  count_if(substring(dep_time_blk, 1, 2) BETWEEN '18' AND '99') AS in_the_evening,
  count_if(upper(trim(tail_num)) RLIKE '^N[0-9]{1,3}[A-Z]{2}$') AS fleet_tails,
  count_if(arrived AND arr_delay < 15) AS on_time,
  count_if(arrived AND arr_delay >= 15 AND carrier_delay > 0
    AND carrier_delay = greatest(carrier_delay, weather_delay, nas_delay, late_aircraft_delay))
    AS late_by_carrier,
  count_if(cancellation_code = 'B') AS lost_to_weather,
  sum(int(rint(2 * 3958.8D * asin(sqrt(haversine))))) AS direct_miles,
  sum(pmod((crs_arr_time div 100 - crs_dep_time div 100) * 60
    + crs_arr_time % 100 - crs_dep_time % 100, 1440)) AS timetable_minutes,
  sum(int(coalesce(taxi_out, 0) + coalesce(taxi_in, 0))) AS taxi_minutes,
  max(int(rint(distance / nullif(air_time, 0) * 60))) AS top_speed_mph,
  sum(if(arr_delay >= 15, 74 * int(arr_delay) + 37 * greatest(int(arr_delay) - 60, 0), 0))
    AS delay_dollars,
  sum(CASE WHEN arr_delay >= 180 THEN 2 WHEN arr_delay >= 120 THEN 1 ELSE 0 END
    * CASE WHEN distance < 500 THEN 50 WHEN distance < 1500 THEN 100
      WHEN distance >= 1500 THEN 200 ELSE 0 END) AS voucher_dollars
FROM legs
GROUP BY airline, region
"""


def scorecard(flights: DataFrame, carriers: DataFrame, airports: DataFrame) -> DataFrame:
    for name, table in zip(TABLES, (flights, carriers, airports), strict=True):
        table.createOrReplaceTempView(name)
    return flights.sparkSession.sql(_QUERY)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--output", type=Path, required=True)
    args = parser.parse_args()
    spark = (
        SparkSession.builder.appName("flights in SQL")
        .config("spark.log.level", "ERROR")
        .config("spark.sql.catalogImplementation", "in-memory")
        .getOrCreate()
    )
    result = scorecard(*(spark.read.parquet(f"{args.folder}/{name}.parquet") for name in TABLES))
    rows = sorted(result.collect(), key=lambda row: (row.airline or "", row.region))
    with args.output.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([result.columns, *rows])


if __name__ == "__main__":
    main()
