"""A DataFrame with a column for each role, and the checks of its rows."""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce
from operator import or_

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.types import AtomicType, BooleanType, FloatType, NullType, NumericType

from twinudf.metrics import validation
from twinudf.metrics.request import ID_ROLES, LARGEST, Request


def column_named(name: str) -> Column:
    return F.col("`" + name.replace("`", "``") + "`")


def by_role(df: DataFrame, request: Request) -> DataFrame:
    request.check_present(df.columns)
    columns = []
    for role, name in request.columns.items():
        kind, column = df.schema[name].dataType, column_named(name)
        is_id = role in ID_ROLES
        if not isinstance(kind, AtomicType if is_id else NumericType | BooleanType | NullType):
            raise request.wrong_type(role, kind.simpleString())
        if is_id and getattr(kind, "collation", "UTF8_BINARY") != "UTF8_BINARY":
            raise request.wrong_type(role, f"{kind.simpleString()}. Cast it to STRING first")
        if is_id and kind.typeName() in ("float", "double"):
            column = F.when(~F.isnan(column), column + 0)  # no NaN, and one zero
        elif not is_id and not isinstance(kind, FloatType):
            column = column.cast("double")
        columns.append(column.alias(role))
    return df.select(columns)


def with_one_group(rows: DataFrame) -> DataFrame:
    """With no group column, all the rows are one group."""
    return rows if "group" in rows.columns else rows.withColumn("group", F.lit(0))


def break_ties(rows: DataFrame) -> DataFrame:
    """Replaces each score by its rank in its group, by score and then by tie-break."""
    if "tie_break" not in rows.columns:
        return rows
    order = Window.partitionBy("group").orderBy("score", "tie_break")
    ranked = F.when(~F.isnan("score"), F.dense_rank().over(order)).otherwise(F.col("score"))
    return rows.withColumn("score", F.when(F.col("score").isNotNull(), ranked.cast("double")))


def weight_of(rows: DataFrame) -> Column:
    return F.col("weight").cast("double") if "weight" in rows.columns else F.lit(1.0)


@dataclass(frozen=True)
class _Sql:
    """The operators that `validation` uses, as text. Each one on a Column calls the JVM several
    times, which would add up to much of a short query's time."""

    text: str

    def __lt__(self, limit: float) -> _Sql:
        return _Sql(f"({self.text} < {float(limit)!r}D)")

    def __gt__(self, limit: float) -> _Sql:
        return _Sql(f"({self.text} > {float(limit)!r}D)")

    def __and__(self, other: _Sql) -> _Sql:
        return _Sql(f"({self.text} AND {other.text})")

    def __or__(self, other: _Sql) -> _Sql:
        return _Sql(f"({self.text} OR {other.text})")

    def __invert__(self) -> _Sql:
        return _Sql(f"(NOT {self.text})")


def _conditions(request: Request) -> dict[validation.Problem, _Sql]:
    values = {role: _Sql(f"`{role}`") for role in request.columns}
    nulls = {role: _Sql(f"({column.text} IS NULL)") for role, column in values.items()}
    return dict(validation.conditions(request, values, nulls, lambda x: _Sql(f"isnan({x.text})")))


def is_bad(request: Request) -> Column:
    """True for a row that has a problem, and false or NULL for another."""
    return F.expr(reduce(or_, _conditions(request).values()).text)


def any_of(condition: Column) -> Column:
    return F.max(F.when(condition, 1).otherwise(0)) > 0


def check(rows: DataFrame, request: Request) -> None:
    """Counts the rows that have each problem, and raises an error if there are any."""
    conditions = _conditions(request)
    counts = rows.selectExpr(
        *(f"count(IF({x.text}, 1, NULL))" for x in conditions.values())
    ).collect()[0]
    validation.raise_if_any(request, dict(zip(conditions, counts, strict=True)))
    if "weight" in rows.columns and "group" in rows.columns:
        weights = rows.groupBy("group", "weight").count()
        least = F.min("weight").over(Window.partitionBy("group"))
        uneven = weights.withColumn("least", least).where("weight > least").agg(F.sum("count"))
        validation.raise_if_any(request, {validation.UNEVEN_WEIGHT: uneven.collect()[0][0]})


def raise_for_bad_rows(rows: DataFrame, request: Request) -> None:
    """For rows among which a query has found a bad one."""
    check(rows, request)
    raise ValueError("Some rows were bad, and a second reading differs. Persist the DataFrame.")


def exact_sum(term: str) -> Column:
    """Of a SQL expression.

    The part of each term that fits in a float adds up with no rounding, or next to none, and the
    rest is too small for its rounding to show. So the sum does not depend on the partitioning.
    """
    head = f"IF(({term}) <= {LARGEST!r}D, CAST(CAST({term} AS FLOAT) AS DOUBLE), {term})"
    return F.expr(f"coalesce(sum({head}) + sum(({term}) - {head}), 0D)")
