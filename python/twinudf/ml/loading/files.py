"""A loader's Parquet files."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import fs

from twinudf.errors import UnreadableFileError
from twinudf.features import datatypes
from twinudf.features.datatypes import Type, sql_name
from twinudf.features.schema import METADATA_KEY, Field, Schema, check_present
from twinudf.features.storage.locations import arrow_path
from twinudf.ml.loading import partitions

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

_SPARK_SCHEMA = b"org.apache.spark.sql.parquet.row.metadata"
_HIDDEN = re.compile(r"/\.|/_[^/=]*(/|$)")
_FOOTER_THREADS = 16
_BUFFER_BYTES = 1 << 20


class File(NamedTuple):
    system: Any
    path: str
    constants: Mapping[str, pa.Scalar]
    """The columns in its folders' names."""

    @contextmanager
    def named_in_errors(self) -> Iterator[None]:
        """Puts its name on an error in reading it."""
        try:
            yield
        except (OSError, ValueError, TypeError, pa.ArrowException) as error:
            cause = str(error).strip().rstrip(".")
            raise UnreadableFileError(f"Cannot load {self.path}: {cause}.") from error

    @contextmanager
    def opened(self) -> Iterator[pq.ParquetFile]:
        """It reads through a buffer for each column, so that a row group may be of any size."""
        with self.named_in_errors(), self.system.open_input_file(self.path) as source:
            yield pq.ParquetFile(
                source, buffer_size=_BUFFER_BYTES, pre_buffer=False, page_checksum_verification=True
            )

    def group_sizes(self) -> list[int]:
        with self.opened() as file:
            return [file.metadata.row_group(i).num_rows for i in range(file.num_row_groups)]


class Piece(NamedTuple):
    """Some rows of a row group."""

    file: File
    group: int
    start: int
    stop: int

    def read(self, types: Mapping[str, Type], batch_rows: int) -> Iterator[pa.RecordBatch]:
        with self.file.opened() as file:
            absent = types.keys() - file.schema_arrow.names
            constants = {name: x for name, x in self.file.constants.items() if name in absent}
            types = {name: kind for name, kind in types.items() if name not in constants}
            _check_columns(file.schema_arrow, types)
            groups, done = [self.group] * (self.group < file.num_row_groups), 0
            for batch in file.iter_batches(batch_rows, groups, list(types)):
                first, last = max(self.start - done, 0), min(self.stop - done, len(batch))
                if first < last:
                    rows = batch.slice(first, last - first)
                    for name, value in constants.items():
                        rows = rows.append_column(name, pa.repeat(value, len(rows)))
                    yield rows
                done += len(batch)
                if done >= self.stop:
                    return
            raise ValueError("it has fewer rows than when the loader first read it")


class Files:
    """Files, and those under folders, less the names that Spark hides: `_SUCCESS`, `.part.crc`."""

    def __init__(self, paths: Paths) -> None:
        listed = [paths] if isinstance(paths, str | os.PathLike) else paths
        found = [file for path in listed for file in _files_at(os.fspath(path))]
        columns = partitions.columns([inner for _, _, inner in found])
        self._files = [
            File(system, root + inner, {name: x[number] for name, x in columns.items()})
            for number, (system, root, inner) in enumerate(found)
        ]
        if not self._files:
            raise FileNotFoundError(f"There are no Parquet files in {paths}.")

    @cached_property
    def groups(self) -> list[Piece]:
        with ThreadPoolExecutor(_FOOTER_THREADS) as pool:
            sizes = list(pool.map(File.group_sizes, self._files))
        return [
            Piece(file, group, 0, rows)
            for file, groups in zip(self._files, sizes, strict=True)
            for group, rows in enumerate(groups)
            if rows
        ]

    @cached_property
    def schema(self) -> Schema:
        """The first file's, with the tags and cardinalities that a workflow left in it."""
        with self._files[0].opened() as file:
            columns = file.schema_arrow
            described = json.loads((columns.metadata or {}).get(_SPARK_SCHEMA, '{"fields": []}'))
        notes = {f["name"]: f["metadata"].get(METADATA_KEY, {}) for f in described["fields"]}
        fields = []
        for column in columns:
            known = notes.get(column.name, {})
            with suppress(TypeError):  # no batch could hold it
                kind = datatypes.from_arrow(column.type, column.name)
                tags = frozenset(known.get("tags", ()))
                fields.append(Field(column.name, kind, tags, known.get("cardinality")))
        constants = self._files[0].constants.items()
        return Schema(fields + [Field(n, x.type) for n, x in constants if n not in columns.names])


def _check_columns(columns: pa.Schema, types: Mapping[str, Type]) -> None:
    check_present(types, columns.names, "it")
    for name, wanted in types.items():
        found = datatypes.from_arrow(columns.field(name).type, f"the column {name!r}")
        if datatypes.accepted(found, wanted) is None:
            raise TypeError(
                f"{name!r} is {sql_name(found)} here, and {sql_name(wanted)} in the first file"
            )


def _files_at(path: str) -> list[tuple[Any, str, str]]:
    """Each one's file system, the path there of `path`, and the rest of its own."""
    system, root = arrow_path(path)
    kind = system.get_file_info(root).type
    if kind == fs.FileType.NotFound:
        raise FileNotFoundError(f"There is no file or folder {path}.")
    if kind != fs.FileType.Directory:
        return [(system, root, "")]
    found = system.get_file_info(fs.FileSelector(root, recursive=True))
    paths = sorted(
        entry.path[len(root) :] for entry in found if entry.type != fs.FileType.Directory
    )
    return [(system, root, inner) for inner in paths if not _HIDDEN.search(inner)]
