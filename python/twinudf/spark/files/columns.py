"""Finds a user's columns by name, and turns their text into numbers and times."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

CSV_HINT = "A CSV file needs its header on the first line, and perhaps --delimiter or --encoding."

_MISSING = ("", "?", "-", "na", "n/a", "#n/a", "<na>", "nan", "none", "null")
_WANTED = {
    "DOUBLE": "number, such as 1234.5",
    "DATE": "date, such as 2009-01-31",
    "TIMESTAMP_NTZ": "time, such as 2009-01-31 02:52:00",
}


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def find_column(df: DataFrame, wanted: Sequence[str]) -> Column | None:
    """The first that it has, whatever the case and the space around its name."""
    names = {name.strip().lower(): name for name in df.columns}
    name = next((names[n.lower()] for n in wanted if n.lower() in names), None)
    return None if name is None else df[quoted(name)]


def require_column(df: DataFrame, wanted: Sequence[str], option: str | None = None) -> Column:
    if (found := find_column(df, wanted)) is None:
        choice = f"Name one with {option}. " if option else ""
        raise ValueError(
            f"it has no column {' or '.join(map(repr, wanted))}, only {df.columns}. "
            f"{choice}{CSV_HINT}"
        )
    return found


def present(name: str) -> Column:
    """The column as trimmed text, and NULL where it has a mark for a missing value."""
    value = F.trim(F.col(quoted(name)).cast("string"))
    return F.when(~F.lower(value).isin(*_MISSING), value)


def typed(df: DataFrame, kinds: Mapping[str, str]) -> DataFrame:
    """Casts those columns. A value that is neither of its type nor missing is an error."""

    def cast(name: str) -> Column:
        value = F.expr(f"try_cast({quoted(name)} AS {kinds[name]})")
        if kinds[name] == "DOUBLE":
            return F.when(F.abs(value) < float("inf"), value)
        # Spark would take a spreadsheet's day 45293 for a year.
        return F.when(present(name).rlike(r"^\d{4}-\d\d?-\d"), value)

    for name, kind in df.dtypes:
        if kinds.get(name, "DOUBLE") != "DOUBLE" and kind in ("int", "bigint", "double"):
            raise ValueError(
                f"its column {name!r} holds numbers, and needs a {_WANTED[kinds[name]]}. In "
                'pandas, save it with coerce_timestamps="us" or date_format="iso".'
            )
    wrong = [F.count_if(cast(name).isNull() & present(name).isNotNull()) for name in kinds]
    for name, count in zip(kinds, df.select(wrong).collect()[0] if kinds else [], strict=True):
        if count:
            raise ValueError(f"{count:,} values of {name!r} are no {_WANTED[kinds[name]]}.")
    return df.withColumns({name: cast(name) for name in kinds})
