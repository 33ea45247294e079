"""A table that a workflow looks values up in. It is in memory, in Parquet files, or both."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from twinudf.features import arrays
from twinudf.features.datatypes import Type
from twinudf.features.storage.copies import Copy
from twinudf.features.storage.locations import Location
from twinudf.native.host import Index

if TYPE_CHECKING:
    from pyspark.sql import DataFrame


class Stored(NamedTuple):
    folder: Location
    files: Mapping[str, int]
    """The size of each."""
    columns: Mapping[str, str]
    """What the files call each of the table's columns."""

    @staticmethod
    def found(folder: Location, columns: Mapping[str, str]) -> Stored:
        files = {n: s or 0 for n, s in sorted(folder.listing().items()) if _is_data(n)}
        return Stored(folder, files, columns)

    @property
    def size(self) -> int:
        return sum(self.files.values())

    def contents(self) -> Iterator[bytes]:
        self.check()
        return ((self.folder / name).read() for name in self.files)

    def check(self) -> None:
        """Spark would take a folder that has lost its files for a table with fewer rows."""
        if self.files and not self.files.items() <= self.folder.listing().items():
            raise FileNotFoundError(
                f"A workflow's table in {self.folder} has been deleted or changed. Fit or load "
                "the workflow again, with a work_dir that nothing else clears."
            )


class Pending(NamedTuple):
    """A user's DataFrame, which no job has read yet."""

    frame: DataFrame
    what: str


class Table:
    """Its rows never change. The keys are k0, k1 and so on, of the types that `sql.key` gives."""

    def __init__(
        self, types: Mapping[str, Type], source: pa.Table | Stored | Copy | Pending | None
    ) -> None:
        """A subclass that has its own `read` gives no source."""
        self.types = dict(types)
        self.keys = [name for name in types if name[0] == "k" and name[1:].isdigit()]
        self.stored = source if isinstance(source, Stored) else None
        self.copy = source if isinstance(source, Copy) else None
        self.pending = source if isinstance(source, Pending) else None
        self._arrow = source.combine_chunks() if isinstance(source, pa.Table) else None
        self._indexes: dict[tuple[str, ...], Index] = {}
        self._padded: dict[tuple[str, tuple[int, ...]], Any] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the rows, since their files last only as long as this process."""
        return Table, (self.types, self.read())

    def __deepcopy__(self, _: object) -> Table:
        return self

    @staticmethod
    def of(rows: pa.Table) -> Table:
        return Table({field.name: field.type for field in rows.schema}, rows)

    @staticmethod
    def keyed(keys: Sequence[pa.Array], values: Mapping[str, pa.Array]) -> Table:
        return Table.of(pa.table({f"k{i}": key for i, key in enumerate(keys)} | dict(values)))

    def read(self) -> pa.Table:
        """All its rows, which it does not keep."""
        if self._arrow is not None:
            return self._arrow
        files = self.copy or self.stored
        assert files
        return parse(files.contents(), files.columns, self.types)

    def arrow(self) -> pa.Table:
        """All its rows, which it keeps."""
        self._arrow = self.read()
        return self._arrow

    def is_held_within(self, size: int) -> bool:
        """Whether its rows are in memory, in no more bytes than that."""
        return self._arrow is not None and self._arrow.nbytes <= size

    def write(self, folder: Location) -> Stored:
        """Copies it, a file at a time."""
        contents: Iterable[bytes]
        if files := self.copy or self.stored:
            contents, columns = files.contents(), files.columns
        else:
            sink = pa.BufferOutputStream()
            pq.write_table(self.arrow(), sink, write_page_checksum=True, store_schema=False)
            contents, columns = [sink.getvalue().to_pybytes()], {name: name for name in self.types}
        sizes = {}
        for number, content in enumerate(contents):
            name = f"part-{number:05}.parquet" if number else "part.parquet"
            (folder / name).write(content)
            sizes[name] = len(content)
        return Stored(folder, sizes, columns)

    def check_unique(self, what: str) -> None:
        distinct = len(self.arrow().group_by(self.keys).aggregate([]))
        refuse_repeats(what, len(self.arrow()) - distinct)

    def lookup(
        self,
        keys: Sequence[pa.Array],
        wanted: Sequence[str],
        *,
        on: Sequence[str] | None = None,
        nulls_match: bool = False,
    ) -> list[pa.Array]:
        """The `wanted` columns of the row that has each of the `keys`, or NULL."""
        picks = self.find(keys, on)
        missed = picks < 0
        for key in () if nulls_match else keys:
            missed |= arrays.nulls(key)
        indices = pa.array(picks, mask=missed)
        return [arrays.whole(self.arrow()[name]).take(indices) for name in wanted]

    def find(self, keys: Sequence[pa.Array], on: Sequence[str] | None = None) -> Any:
        """As `Index.find`."""
        names = tuple(on or self.keys)
        if names not in self._indexes:
            self._indexes[names] = Index([arrays.whole(self.arrow()[name]) for name in names])
        return self._indexes[names].find(keys)

    def numbers(self, name: str, padding: tuple[int, ...]) -> Any:
        """A column in NumPy and then `padding`, which the negative results of `find` pick."""
        if (name, padding) not in self._padded:
            self._padded[name, padding] = np.append(self.arrow()[name].to_numpy(), padding)
        return self._padded[name, padding]


def parse(
    contents: Iterable[bytes], columns: Mapping[str, str], types: Mapping[str, Type]
) -> pa.Table:
    schema = pa.schema(types.items())
    parts = []
    for content in contents:
        file = pq.ParquetFile(
            pa.BufferReader(content),
            coerce_int96_timestamp_unit="us",
            page_checksum_verification=True,
        )
        rows = file.read(list(columns.values()), use_threads=False)
        parts.append(pa.table({name: rows[columns[name]] for name in types}).cast(schema))
    return pa.concat_tables(parts or [schema.empty_table()]).combine_chunks()


def refuse_repeats(what: str, count: int) -> None:
    if count:
        raise ValueError(f"{what} must have each key once. Rows that repeat one: {count:,}.")


def _is_data(name: str) -> bool:
    """As Spark has it, which passes over the likes of macOS's ._part.parquet."""
    return name.endswith(".parquet") and name[0] not in "._"
