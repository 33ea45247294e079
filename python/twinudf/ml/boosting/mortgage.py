"""Whether a loan that is up to date falls 90 days behind within a year, from Fannie Mae's
single-family loan performance files: a line for each loan and month, with `|` between its fields.

Nothing leaks the label. A row's features are those of its own month, in which the loan is not late,
and all of a loan's rows fall on one side of the split.
"""

from __future__ import annotations

import math
from typing import Any

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from twinudf.ml.boosting import reading
from twinudf.ml.boosting.recipe import HELD_OUT, LABEL, UNIT, Recipe, Source
from twinudf.spark import files

# Each field's place on the line, from 0.
_NUMBERS = {
    "original_rate": 7,
    "rate": 8,
    "original_balance": 9,
    "balance": 11,
    "term": 12,
    "age": 15,
    "loan_to_value": 19,
    "combined_loan_to_value": 20,
    "borrowers": 21,
    "debt_to_income": 22,
    "credit_score": 23,
    "second_credit_score": 24,
    "units": 28,
    "insured_percent": 33,
}
_CATEGORIES = {
    "channel": 3,
    "seller": 4,
    "first_home": 25,
    "purpose": 26,
    "property_type": 27,
    "occupancy": 29,
    "state": 30,
}
_PLACES = {UNIT: 1, "period": 2, "months_late": 39, "end_code": 43} | _NUMBERS | _CATEGORIES
_FIELDS = 108
_HORIZON, _LATE = 12, 3  # months


def _months(source: Source) -> DataFrame:
    """Parquet has the same columns in the same order, under any names."""
    least = max(_PLACES.values()) + 1
    if not reading.is_parquet(source):
        return reading.fields(source, least, _PLACES)
    df = reading.table(source)
    if len(df.columns) < least:
        raise ValueError(f"it has {len(df.columns)} columns, and Fannie Mae's files {_FIELDS}.")
    return df.select([df[at].cast("string").alias(name) for name, at in _PLACES.items()])


def _prepare(source: Source) -> DataFrame:
    df = reading.by_part(source, _months)
    df = df.withColumn("months_late", F.nullif("months_late", F.lit("XX")))  # not known
    if not df.where(~F.concat_ws("", "period").rlike(r"^(0?[1-9]|1[0-2])\d{4}$")).isEmpty():
        raise ValueError("a line's third field is no month as MMYYYY. These files have no header.")
    df = files.typed(df, dict.fromkeys([*_NUMBERS, "months_late", "period"], "DOUBLE"))
    df = df.withColumn("month", F.expr("CAST(period % 10000 * 12 + floor(period / 10000) AS INT)"))

    loan = Window.partitionBy(UNIT)
    coming = loan.orderBy("month").rangeBetween(1, _HORIZON)
    df = df.withColumns(
        {
            LABEL: F.coalesce(F.max("months_late").over(coming) >= _LATE, F.lit(False)),
            "last_month": F.max("month").over(loan),
            "ends": F.max(F.coalesce(F.length("end_code"), F.lit(0))).over(loan) > 0,
        }
    )
    # A row needs its whole year on record, unless the loan ended. Keeping those that fell behind
    # in a part of a year, and not the others, would make the last year look all bad.
    known = f"ends AND month < last_month OR month + {_HORIZON} <= last_month"
    names = [
        F.nullif(F.upper(F.regexp_replace(n, r"\W", "")), F.lit("")).alias(n) for n in _CATEGORIES
    ]
    return df.where(f"months_late = 0 AND ({known})").select(
        UNIT, *_NUMBERS, *names, F.col(LABEL).cast("double"), *{HELD_OUT} & set(df.columns)
    )


def _sample(random: Any) -> list[str]:
    """A loan falls behind more often with a low score, and with much debt."""
    lines = []
    for number in range(3000):
        score, debt, share = random.normal([730, 35, 75], [50, 9, 12]).round().astype(int)
        risk = 0.004 * math.exp((730 - score) / 40 + (debt - 35) / 12)
        loan = {
            UNIT: 100_000_000 + number,
            "original_rate": (rate := round(9 - score / 150 + random.normal(0, 0.3), 3)),
            "rate": rate,
            "original_balance": (lent := int(random.integers(80, 600)) * 1000),
            "term": 360,
            "loan_to_value": share,
            "debt_to_income": debt,
            "credit_score": score,
            "channel": random.choice(list("RCB")),
            "seller": random.choice(["First Bank, N.A.", "FIRST BANK NA", "Other"]),
            "state": random.choice(["CA", "NY", "TX", "OH"]),
        }
        late = 0
        for age in range(30):
            late = late + 1 if random.random() < (0.7 if late else risk) else 0
            end = "09" if late > 5 else "01" if random.random() < 0.01 else ""
            month = {"period": f"{age % 12 + 1:02}{2020 + age // 12}", "months_late": f"{late:02}"}
            values = loan | month | {"age": age, "balance": lent - 300 * age, "end_code": end}
            by_place = {_PLACES[name]: value for name, value in values.items()}
            lines.append("|".join(str(by_place.get(at, "")) for at in range(_FIELDS)))
            if end:
                break
    return lines


_PARAMETERS = {"learning_rate": 0.1, "max_depth": 4, "min_child_weight": 30}
RECIPE = Recipe("classify", _prepare, _sample, "loans.csv", _PARAMETERS)
