"""The types of columns, where the job's code makes them certain: by a schema, a cast, a literal or
a function with one result type. A type is Spark's JSON value, or None if it is not certain."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pyspark.sql.types import DataType

from twinudf.commands.check.constants import parts_of
from twinudf.commands.check.values import Frame, Unknown
from twinudf.compiler import declared_types

_RESULTS = {
    "string": "lower upper trim ltrim rtrim initcap concat_ws regexp_replace regexp_extract "
    "date_format to_json md5 sha1 sha2 format_string get_json_object",
    "int": "length size year month dayofmonth dayofweek hour minute second datediff",
    "bigint": "count unix_timestamp monotonically_increasing_id",
    "double": "rand randn sqrt exp log",
    "date": "to_date current_date date_add date_sub",
    "timestamp": "current_timestamp",
    "array<string>": "split",
}
_RESULT_OF = {name: kind for kind, names in _RESULTS.items() for name in names.split()}
_LITERALS = {str: "string", bool: "boolean", int: "long", float: "double"}
_READS = ("csv", "json", "parquet", "orc", "load")
_KEEP_COLUMNS = (
    *(*_READS, "format", "option", "options", "filter", "where", "distinct", "dropDuplicates"),
    *("dropna", "fillna", "limit", "orderBy", "sort", "cache", "persist", "repartition"),
    *("coalesce", "sample", "alias", "hint", "withWatermark", "drop"),
)


@dataclass(eq=False)
class Use:
    """One call of a UDF."""

    arguments: Sequence[Column]
    by_name: bool = False
    """Whether it passes a column by keyword."""
    frames: list[Frame] = field(default_factory=list)
    """Those in which its column was seen to be used."""

    def signatures(self) -> list[list[Any]]:
        frames = self.frames or [Frame({})]
        return [[column.type_in(frame) for column in self.arguments] for frame in frames]


@dataclass(frozen=True, eq=False)
class Column:
    type: Any = None
    source: str = ""
    """The frame's column that it stands for."""
    name: str = ""
    uses: tuple[Use, ...] = ()

    def type_in(self, frame: Frame) -> Any:
        return self.type or frame.columns.get(self.source)


def type_of(given: object) -> Any:
    """Of a DataType or of DDL."""
    if isinstance(given, str):
        given = re.sub(r"(?i)\b(var)?char\(\d+\)", "string", given)
    try:
        return declared_types.of_type(given) if isinstance(given, str | DataType) else None
    except ValueError:
        return None


def column_of(value: object) -> Column:
    if isinstance(value, str):
        return Column(source=value.lower(), name=value.lower())
    return value if isinstance(value, Column) else Column()


def uses_in(values: Iterable[Any]) -> tuple[Use, ...]:
    columns = (part for value in values for part in parts_of(value) if isinstance(part, Column))
    return tuple(dict.fromkeys(use for column in columns for use in column.uses))


def of_function(name: str, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> Column:
    """What a function of `pyspark.sql.functions` gives."""
    if name in ("col", "column") and arguments:
        return column_of(arguments[0])
    if name == "lit" and arguments:
        return Column(_LITERALS.get(type(arguments[0])), uses=uses_in(arguments))
    return Column(type_of(_RESULT_OF.get(name)), uses=uses_in([*arguments, *keywords.values()]))


def of_method(column: Column, name: str, arguments: Sequence[Any]) -> Column:
    if name in ("cast", "astype", "try_cast") and arguments:
        return Column(type_of(arguments[0]), name=column.name, uses=column.uses)
    if name == "alias" and len(arguments) == 1:
        return replace(column, name=column_of(arguments[0]).name)
    return Column(uses=uses_in([column, *arguments]))


def after_method(
    receiver: Frame | Unknown, name: str, arguments: Sequence[Any], keywords: Mapping[str, Any]
) -> Frame | None:
    """The frame that a method gives, if anything is known about it."""
    frame = receiver if isinstance(receiver, Frame) else Frame({})
    for use in uses_in([*arguments, *keywords.values()]):
        use.frames.append(frame)
    columns = dict(frame.columns)
    match name, arguments:
        case ("schema", [schema]) | ("createDataFrame", [_, schema, *_]):
            return _of_schema(schema)
        case _ if "schema" in keywords and name in (*_READS, "createDataFrame"):
            return _of_schema(keywords["schema"])
        case "withColumn", [str(new), column]:
            columns[new.lower()] = column_of(column).type_in(frame)
        case "withColumnRenamed", [str(old), str(new)]:
            columns[new.lower()] = columns.pop(old.lower(), None)
        case "select", _ if arguments:
            chosen = [column_of(part) for given in arguments for part in parts_of(given)]
            columns = columns if any(column.source == "*" for column in chosen) else {}
            columns |= {column.name: column.type_in(frame) for column in chosen if column.name}
        case "drop", _:  # a join may bring the name back with another type
            dropped = [column_of(given).name for given in arguments]
            columns = {n: kind for n, kind in columns.items() if all(dropped) and n not in dropped}
        case _ if name not in _KEEP_COLUMNS:
            return None
    known = {name: kind for name, kind in columns.items() if kind}
    return Frame(known) if known else None


def _of_schema(schema: object) -> Frame | None:
    kind = type_of(schema)
    fields = kind.get("fields") if isinstance(kind, dict) else None
    return Frame({one["name"].lower(): one["type"] for one in fields}) if fields else None
