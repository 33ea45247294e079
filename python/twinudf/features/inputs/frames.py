"""Users' DataFrames, under our names and types."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import DataType, StructField, StructType

from twinudf.features import datatypes, sql
from twinudf.features.datatypes import Type
from twinudf.features.schema import check_present
from twinudf.features.sql import Sql


def types_of(df: DataFrame, names: Sequence[str]) -> dict[str, Type]:
    check_present(names, df.columns)
    return {
        name: datatypes.from_json(df.schema[name].dataType.jsonValue(), f"The column {name!r}")
        for name in names
    }


def spark_type(kind: Type) -> DataType:
    field = {"name": "x", "type": datatypes.to_json(kind), "nullable": True, "metadata": {}}
    return StructField.fromJson(field).dataType


def spark_schema(types: Mapping[str, Type]) -> StructType:
    return StructType([StructField(name, spark_type(kind)) for name, kind in types.items()])


def numbered(df: DataFrame) -> tuple[DataFrame, dict[str, str]]:
    """With its columns named by their place, and those names by the user's."""
    ours = [f"in{i}" for i in range(len(df.columns))]
    return df.toDF(*ours), dict(zip(df.columns, ours, strict=True))


def keyed(
    df: DataFrame, names: Sequence[str], key_types: Sequence[Type], new_names: Sequence[str]
) -> DataFrame:
    """The columns `names`, of which the first are keys, less the rows with a NULL key."""
    df, ours = numbered(df)
    columns = [ours[name] for name in names]
    keys = [sql.key(Sql(*pair)).text for pair in zip(columns, key_types, strict=False)]
    df = df.selectExpr(*keys, *columns[len(keys) :]).toDF(*new_names)
    return df.where(" AND ".join(f"{name} IS NOT NULL" for name in new_names[: len(keys)]))


def hashable(df: DataFrame, names: Sequence[str]) -> list[str]:
    """Spark can neither hash nor sort maps and variants."""
    kinds = ((name, df.schema[name].dataType.simpleString()) for name in names)
    return [name for name, kind in kinds if "map<" not in kind and "variant" not in kind]


def identity(df: DataFrame, hashed: Sequence[str], ties: Sequence[str] = ()) -> Column:
    """A pseudo-random number for each row, which does not depend on the partitioning.

    It comes from those of the columns `hashed` that are hashable. Rows that are equal in those get
    different numbers, in the order of `ties`.
    """
    content = sql.row_hash(hashable(df, hashed))
    order = ", ".join(hashable(df, ties)) or content
    return F.expr(
        f"xxhash64({content}, row_number() OVER (PARTITION BY {content} ORDER BY {order}))"
    )
