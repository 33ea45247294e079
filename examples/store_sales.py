"""Forecasts daily sales in the manner of the Rossmann competition, and scores the last six weeks.

    twinudf submit examples/store_sales.py [PATH] [--stores PATH]

PATH has Rossmann's Store, Date and Sales. Or it has the invoices of the Online Retail data set, and
then each product stands for a store. With no path, sales are generated.
"""

from __future__ import annotations

import argparse
import datetime
import sys
from collections.abc import Sequence
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.ml import Pipeline
from pyspark.ml.feature import VectorAssembler
from pyspark.ml.regression import RandomForestRegressor
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

import twinudf
from twinudf import features as ops
from twinudf.spark import files

KNOWN_AHEAD = ("Promo", "StateHoliday", "SchoolHoliday")
HELD_OUT = datetime.timedelta(weeks=6)


def generate(spark: SparkSession) -> tuple[DataFrame, DataFrame]:
    stores = spark.range(50).selectExpr("id AS Store", "char(97 + id % 4) AS StoreType")
    days = spark.range(500).selectExpr("date_add(DATE'2024-01-01', int(id)) AS Date")
    sales = stores.crossJoin(days).selectExpr(
        "Store", "Date", "int(pmod(hash(Store, weekofyear(Date)), 3) = 0) AS Promo"
    )
    size, weekday = "2000 + pmod(hash(Store), 6000)", "1 + dayofweek(Date) * (Store % 4) / 20"
    noise = "0.9 + pmod(hash(Store, Date), 200) / 1000"
    amount = f"round(({size}) * ({weekday}) * (1 + Promo * 0.3D) * ({noise}))"
    return sales.withColumn("Sales", F.expr(amount)), stores


def with_names(df: DataFrame, required: Sequence[str], optional: Sequence[str] = ()) -> DataFrame:
    """Those columns, under these spellings."""
    names = [*required, *(n for n in optional if files.find_column(df, [n]) is not None)]
    return df.select([files.require_column(df, [name]).alias(name) for name in names])


def load_sales(df: DataFrame) -> DataFrame:
    """Store ids are strings, as they are in any CSV file."""
    if files.find_column(df, ["InvoiceDate"]) is None:
        df = with_names(df, ["Store", "Date", "Sales"], KNOWN_AHEAD)
        df = files.typed(df, {"Date": "DATE", "Sales": "DOUBLE"})
    else:
        kinds = {"InvoiceDate": "DATE", "Quantity": "DOUBLE", "UnitPrice": "DOUBLE"}
        df = files.typed(with_names(df, ["StockCode", *kinds]), kinds)
        if unpriced := df.where("Quantity * UnitPrice IS NULL").count():
            raise ValueError(f"{unpriced:,} rows have no Quantity or no UnitPrice.")
        df = df.groupBy(F.col("StockCode").alias("Store"), F.col("InvoiceDate").alias("Date")).agg(
            F.expr("sum(Quantity * UnitPrice)").alias("Sales")
        )
    return df.withColumn("Store", F.col("Store").cast("string"))


def load(spark: SparkSession, args: argparse.Namespace) -> tuple[DataFrame, DataFrame | None]:
    sales = load_sales(files.read_with(spark, args.path, args))
    if not args.stores:
        return sales, None
    stores = files.read_with(spark, args.stores, args)
    stores = stores.withColumn("Store", files.require_column(stores, ["Store"]).cast("string"))
    if sales.join(stores, "Store").isEmpty():
        raise ValueError(f"no Store of it is in {args.stores}. Write ids alike, not as 1 and 1.0.")
    return sales, stores


def workflow_for(sales: DataFrame, stores: DataFrame | None) -> ops.Workflow:
    known = [name for name in KNOWN_AHEAD if name in sales.columns]
    columns = ops.Columns.of(["Store", "Weekday", "Month", *known])
    if stores:
        columns >>= ops.JoinExternal(stores, on="Store")
    target = ["Sales"] >> ops.LogOp() >> ops.Rename(name="label")
    keys = columns + columns[[["Store", "Weekday"]]]
    means = keys >> ops.TargetEncoding(target, kfold=5, p_smooth=5)
    open_days = ["Store"] >> ops.JoinGroupby() >> ops.LogOp()
    numbers = (means + open_days) >> ops.FillMissing() >> ops.Normalize()
    ids = (columns - "Store") >> ops.Categorify()
    return ops.Workflow(numbers + ids + target + ["Store", "Sales"])


def forecast(sales: DataFrame, stores: DataFrame | None) -> None:
    dated = sales.withColumns({"Weekday": F.dayofweek("Date"), "Month": F.month("Date")})
    days = dated.where("Sales > 0").persist()  # a percentage of nothing has no meaning
    last = days.selectExpr("max(Date)").collect()[0][0]
    total, nameless = dated.selectExpr(
        "count(*)", "count_if(Sales > 0 AND (Date IS NULL OR Store IS NULL))"
    ).collect()[0]
    if nameless or not last:
        raise ValueError("every row needs a Store and a Date, and some must have Sales.")
    train, test = (
        days.where(F.col("Date") <= last - HELD_OUT),
        days.where(F.col("Date") > last - HELD_OUT),
    )
    if train.isEmpty():
        raise ValueError("it must span more than six weeks.")

    workflow = workflow_for(days, stores)
    inputs = [name for name in workflow.output_names if name not in ("label", "Store", "Sales")]
    forest = RandomForestRegressor(numTrees=10, maxDepth=9, featureSubsetStrategy="0.7", seed=0)
    assembler = VectorAssembler(inputCols=inputs, outputCol="features")
    stages: list[Any] = [workflow, assembler, forest]
    model = Pipeline(stages=stages).fit(train)

    usual = train.groupBy("Store").agg(F.avg("Sales").alias("usual"))
    scored = model.transform(test).join(usual, "Store", "left")
    guesses = "expm1(prediction)", "coalesce(usual, expm1(prediction))"
    errors = [f"sqrt(avg(pow(1 - {guess} / Sales, 2)))" for guess in guesses]
    errors += [f"sqrt(avg(pow(log1p({guess}) - label, 2)))" for guess in guesses]
    count, rmspe, plain_rmspe, rmsle, plain_rmsle = scored.selectExpr(
        "count(*)", *errors
    ).collect()[0]
    print(f"Trained on {train.count():,} days with {len(inputs)} features, and scored {count:,}.")
    if closed := total - days.count():
        print(f"Left out {closed:,} days with no sales above zero.")
    print(f"the model:         RMSPE {rmspe:.3f}, RMSLE {rmsle:.3f}")
    print(f"each store's mean: RMSPE {plain_rmspe:.3f}, RMSLE {plain_rmsle:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("path", nargs="?", help="Parquet, CSV or JSON")
    parser.add_argument("--stores", help="a row of facts for each Store")
    files.add_options(parser)
    args = parser.parse_args()
    if args.stores and not args.path:
        parser.error("--stores needs a path of sales")
    quiet = {"spark.log.level": "OFF", "spark.ui.showConsoleProgress": False}
    spark = twinudf.session(conf=quiet | {"spark.sql.catalogImplementation": "in-memory"})
    try:
        forecast(*(load(spark, args) if args.path else generate(spark)))
    except (ValueError, TypeError, PySparkException, Py4JJavaError) as error:
        sys.exit(f"Cannot forecast {args.path or 'the sample'}: {files.causes(error)}")


if __name__ == "__main__":
    main()
