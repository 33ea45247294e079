"""Users' tables as Arrow arrays of the fitted types, and results back in the same kind."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from twinudf.features import arrays
from twinudf.features.datatypes import LONG, Type, element, is_list, shaped_like, sql_name
from twinudf.features.graph.plan import conform
from twinudf.features.inputs.tables import column_of, names_of
from twinudf.features.schema import check_present
from twinudf.interop.containers import dense
from twinudf.interop.libraries import library_of
from twinudf.interop.tables import table_like, to_pandas

_BATCH_ROWS = 1 << 16
_ARROW = pa.Array, pa.ChunkedArray
_TIMES = {pa.timestamp("us"), pa.timestamp("us", "UTC")}
_EXACT_FLOATS = 2**53


class Inputs:
    """The columns `names` of `data`, and the type to read each one as."""

    def __init__(
        self, data: Any, names: Sequence[str], fitted: Mapping[str, Type], zone: str
    ) -> None:
        check_present(names, names_of(data))
        self._columns: dict[str, pa.Array | pa.ChunkedArray] = {}
        self.types: dict[str, Type] = {}
        for name in names:
            column = data[name]
            if isinstance(column, _ARROW) and name in fitted and column.type.equals(fitted[name]):
                self.types[name] = fitted[name]
            else:
                is_typed = isinstance(column, _ARROW)
                column, given = column_of(data, name)
                if given == pa.null() and not is_typed and not len(column):
                    given = pa.string()  # what a column of pandas' objects most often holds
                self.types[name] = _type_to_read(name, column, given, fitted)
                if {element(given), element(self.types[name])} == _TIMES:
                    column = _in_zone(name, read(name, column, given), zone)
            self._columns[name] = column
        self.rows, *others = set(map(len, self._columns.values()))
        if others:
            lengths = {name: len(column) for name, column in self._columns.items()}
            raise ValueError(f"The columns must have equal row counts, got {lengths}.")

    def batches(self, size: int = _BATCH_ROWS) -> Iterator[tuple[int, dict[str, pa.Array]]]:
        """At least one, each with the number of its first row."""
        for start in range(0, max(self.rows, 1), size):
            parts = self._columns
            if self.rows > size:
                parts = {name: column.slice(start, size) for name, column in parts.items()}
            yield start, {name: read(name, part, self.types[name]) for name, part in parts.items()}

    def may_be_converted(self, name: str) -> bool:
        """Whether it holds times with no zone, or floats that are all whole."""
        column = read(name, self._columns[name], self.types[name])
        column = column.flatten() if is_list(column.type) else column
        if pa.types.is_floating(column.type):
            column = arrays.present(column)
            return bool(pc.all(pc.equal(pc.floor(column), column)).as_py())
        return bool(column.type == pa.timestamp("us") and column.null_count < len(column))

    def exactly(self, name: str, kind: Type) -> pa.Array:
        """A whole column, which must fit in that type."""
        try:
            return read(name, self._columns[name], self.types[name]).cast(kind)
        except pa.ArrowInvalid as error:
            raise _cast_error(name, kind) from error


def _type_to_read(
    name: str, column: pa.ChunkedArray, given: Type, fitted: Mapping[str, Type]
) -> Type:
    """Python has only wide integers, and pandas holds those with a NULL as floats."""
    wanted = fitted.get(name, given)
    if wanted == given or column.null_count == len(column):
        return wanted
    if pa.types.is_integer(element(wanted)) and is_list(given) == is_list(wanted):
        if pa.types.is_floating(element(given)):
            if not _fits(column, _EXACT_FLOATS):
                raise ValueError(
                    f"The column {name!r} holds integers as floats, which lose digits from 2^53. "
                    "In pandas, use the dtype Int64."
                )
            given = shaped_like(given, LONG)
        if pa.types.is_integer(element(given)) and (
            element(wanted) == LONG or _fits(column, 2 ** (element(wanted).bit_width - 1))
        ):
            return wanted
    return conform(name, given, fitted)


def _fits(column: pa.ChunkedArray, limit: int) -> bool:
    column = pc.list_flatten(column) if column.type.num_fields else column
    column = column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column
    return not any(
        end and (end < -limit or end >= limit) for end in pc.min_max(column).as_py().values()
    )


def read(name: str, column: pa.Array | pa.ChunkedArray, kind: Type) -> pa.Array:
    array = arrays.whole(column) if isinstance(column, pa.ChunkedArray) else column
    if array.type.equals(kind):
        return array
    if array.null_count == len(array):
        return pa.nulls(len(array), kind)
    if isinstance(array, pa.DictionaryArray):
        array = dense(array)
    try:
        if pa.types.is_integer(element(kind)):
            return arrays.each(array.cast(_plain_list(array.type)), arrays.present).cast(kind)
        return arrays.cast(array, kind)
    except pa.ArrowInvalid as error:
        raise _cast_error(name, kind) from error


def _cast_error(name: str, kind: Type) -> ValueError:
    return ValueError(f"The column {name!r} has a value that is no {sql_name(kind)}.")


def _in_zone(name: str, column: pa.Array, zone: str) -> pa.Array:
    """Local times as instants, or the other way round, as Spark casts them."""

    def convert(times: pa.Array) -> pa.Array:
        if times.type.tz:
            return pc.local_timestamp(times.cast(pa.timestamp("us", zone)))
        return pc.assume_timezone(times, zone, ambiguous="earliest")

    try:
        return arrays.each(column, convert)
    except pa.ArrowInvalid as error:
        raise ValueError(f"The column {name!r} cannot be read in the time zone {zone}.") from error


def _plain_list(kind: Type) -> Type:
    return pa.list_(kind.value_type) if kind.num_fields else kind


def like(data: Any, names: Sequence[str], batches: Sequence[Sequence[pa.Array]], rows: Any) -> Any:
    """Columns in a table of the kind of `data`, whose `rows` they have unless that is None."""
    if isinstance(data, pa.RecordBatch | Mapping):
        columns = (
            batches[0]
            if len(batches) == 1
            else [*map(pa.concat_arrays, zip(*batches, strict=True))]
        )
        if isinstance(data, Mapping):
            return dict(zip(names, columns, strict=True))
        return pa.RecordBatch.from_arrays(columns, names)
    table = pa.Table.from_batches([pa.RecordBatch.from_arrays(batch, names) for batch in batches])
    if library_of(data) == "pandas":
        if rows is None:
            return to_pandas(table, range(len(table)))
        return to_pandas(table, data.index if len(rows) == len(data) else data.index[rows])
    return table_like(data, table)
