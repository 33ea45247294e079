"""Six shapes of query that the plugin speeds up, on tables in the shape of TPC-DS's.

Each query ends in a few exact numbers, so that the devices' answers can be compared.
"""

from __future__ import annotations

import math
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from pyspark.sql import SparkSession

from twinudf.commands.bench.options import Options
from twinudf.commands.bench.results import Result, check, race
from twinudf.commands.bench.tables import bench_session
from twinudf.deploy.machine import find_gpu

_CHANNELS = {"store_sales": 1, "catalog_sales": 2, "web_sales": 4}  # and the divisor of each's rows


def tables(sales: int) -> dict[str, str]:
    """The query that generates each."""
    customers, items = max(sales // 100, 10), max(sales // 1000, 10)

    def pick(salt: str, count: int, row: str = "id") -> str:
        return f"CAST(pmod(xxhash64({row}, '{salt}'), {count}) AS INT)"

    def sold(salt: str, row: str = "id") -> str:
        """One sale in 25 has no customer, as in TPC-DS."""
        return f"""{row} AS ticket, {pick(salt + "item", items, row)} AS item,
            IF({pick("known", 25, row)} = 0, NULL, {pick(salt, customers, row)}) AS customer,
            {pick("address", customers // 2, row)} AS address, {pick("day", 1826, row)} AS day,
            CAST({pick("price", 20_000, row)} / 100 AS DECIMAL(7, 2)) AS price"""

    return {
        name: f"SELECT {sold(name)} FROM range({sales // divisor})"
        for name, divisor in _CHANNELS.items()
    } | {
        "store_returns": f"SELECT {sold('store_sales', 'id * 10')} FROM range({sales // 10})",
        "customer": f"""SELECT id AS customer, {pick("household", 7200)} AS household,
            {pick("year", 69)} + 1924 AS birth_year, {pick("month", 12)} + 1 AS birth_month,
            {pick("address", customers // 2)} AS address FROM range({customers})""",
        "item": f"""SELECT id AS item, {pick("brand", 950)} AS brand, {pick("class", 16)} AS class,
            {pick("category", 10)} AS category FROM range({items})""",
        "date_dim": "SELECT id AS day, 1998 + CAST(id / 365.2 AS INT) AS year FROM range(1826)",
    }


def queries(sales: int) -> dict[str, str]:
    counts = [
        f"count(DISTINCT IF(birth_month = {month}, {column}, NULL))"
        for month in range(1, 13)
        for column in ("customer", "address")
    ]
    means = [
        f"coalesce(avg(IF(birth_year > {year}, CAST(birth_month AS DECIMAL(4)), NULL)), 0)"
        for year in range(1930, 1980, 5)
    ]
    window = """SELECT count(*), sum(mean) FROM (SELECT avg(moving) AS mean FROM (
        SELECT customer, avg(price) OVER (PARTITION BY customer ORDER BY day, ticket
            ROWS BETWEEN 50 PRECEDING AND 50 FOLLOWING) AS moving FROM store_sales {})
        GROUP BY customer)"""
    kinds = " INTERSECT ".join(
        f"""SELECT brand, class, category FROM {name} JOIN item USING (item)
            JOIN date_dim USING (day) WHERE year BETWEEN 1999 AND 2001"""
        for name in _CHANNELS
    )
    # Pairs grow as a square, so their number and not the customers' follows the scale.
    few = f"(SELECT customer FROM customer WHERE customer < {math.isqrt(sales * 200)})"
    return {
        "expand and aggregate": f"""SELECT count(*), sum(total) FROM (
            SELECT {" + ".join(counts + means)} AS total FROM customer GROUP BY household)""",
        "window": window.format("WHERE customer IS NOT NULL"),
        "skewed window": window.format(""),
        "intersect": f"SELECT count(*), sum(brand) FROM ({kinds})",
        "cross join": f"SELECT count(*) FROM {few} a JOIN {few} b ON a.customer > b.customer",
        "hash join": """SELECT count(*), sum(s.price)
            FROM store_sales s JOIN store_returns r USING (item, address)""",
    }


def _answer(spark: SparkSession, query: str, on_gpu: bool, answers: set[Any]) -> None:
    spark.conf.set("spark.rapids.sql.enabled", on_gpu)
    answers.add(spark.sql(query).collect()[0])


def run(options: Options) -> Iterator[Result]:
    has_gpu = find_gpu() is not None
    spark = bench_session("gpu" if has_gpu else "cpu")
    entrants = {"ours": True, "Spark on the CPU": False} if has_gpu else {"ours": False}
    if not has_gpu:
        print("There is no GPU, so these are the CPU's times alone.")
    with tempfile.TemporaryDirectory(prefix="twinudf-bench-") as folder:
        for name, query in tables(options.sales).items():
            spark.sql(query).write.parquet(f"{folder}/{name}")
            spark.read.parquet(f"{folder}/{name}").createOrReplaceTempView(name)
        size = sum(file.stat().st_size for file in Path(folder).rglob("*.parquet"))
        for name, query in queries(options.sales).items():
            answers: set[Any] = set()
            runs = {
                key: partial(_answer, spark, query, gpu, answers) for key, gpu in entrants.items()
            }
            ours, *peer = race(runs, rounds=3).values()
            check(len(answers) == 1 and all(*answers), name)
            case = f"{name}, {'plugin' if has_gpu else 'cpu'}"
            yield Result(
                "relational", case, size, ours, "Spark on the CPU", peer[0] if peer else ours
            )
