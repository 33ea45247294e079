"""A small table as a function with twins, which takes the place of a broadcast join.

Each executor hashes the table once. The query keeps its rows in order, and holds no batch for it.
"""

from __future__ import annotations

import tempfile
import uuid
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from twinudf.features import arrays, sql
from twinudf.features.datatypes import DOUBLE, LONG
from twinudf.features.engines.spark import packing
from twinudf.features.engines.spark.workspace import Workspace
from twinudf.features.inputs import frames
from twinudf.features.sql import Sql
from twinudf.features.storage.tables import Table

MAX_BYTES = "spark.twinudf.maxLookupBytes"

_DEFAULT_BYTES, _LARGEST_BYTES = 256 << 20, 1 << 30
_ROW_BYTES, _FIELD_BYTES = 72, 16  # at most what an executor adds to the table's own
_MOST_PARTS = 8  # as in table_lookup.hpp

IdOf = Callable[[Sql], str]


class _Broadcast(NamedTuple):
    twin: Any
    is_clean: bool


_broadcasts: WeakKeyDictionary[Table, dict[Hashable, _Broadcast]] = WeakKeyDictionary()


def can_look_up(space: Workspace, table: Table, on: Sequence[str], wanted: Sequence[str]) -> bool:
    """Whether a function can find the `wanted` columns by those that are `on`."""
    if not (
        len(on) <= _MOST_PARTS
        and all(packing.can_pack(table.types[name]) for name in wanted)
        and (most := _max_bytes(space))
        and space.is_small(table)
        and space.has_twins
    ):
        return False
    if space.uses_gpu and any(pa.types.is_timestamp(table.types[name]) for name in on):
        return False  # the plugin cannot turn a timestamp into its microseconds
    rows = table.arrow()
    keys, values = (sum(rows[name].nbytes for name in names) for names in (on, wanted))
    added = len(rows) * (_ROW_BYTES + _FIELD_BYTES * (len(on) + len(wanted)))
    return bool(2 * keys + values + added <= most)


def join_is_faster(space: Workspace, table: Table, on: Sequence[str]) -> bool:
    """Than a `row_function`. On the CPU, Spark's join has a hash table of its own for one integer
    key, and allocates nothing for a row."""
    return not space.uses_gpu and len(on) == 1 and pa.types.is_integer(table.types[on[0]])


def _max_bytes(space: Workspace) -> int:
    given = str(space.spark.conf.get(MAX_BYTES, None) or _DEFAULT_BYTES)
    if not (given.isdecimal() and int(given) <= _LARGEST_BYTES):
        raise ValueError(f"{MAX_BYTES} must be from 0 to {_LARGEST_BYTES} bytes, got {given!r}.")
    return int(given)


@contextmanager
def id_function(space: Workspace, vocabulary: Table, first: int, unseen: int) -> Iterator[IdOf]:
    """For `Query.id_function`."""

    def send() -> _Broadcast:
        rows = vocabulary.arrow()
        keys = [_as_part(arrays.whole(rows["k0"]).take(pc.sort_indices(rows["id"])))]
        with _files(space, keys) as files:
            twin = space.lookups.ids(*files, first, unseen)
        return _Broadcast(twin, _is_clean(keys))

    sent = _send_once(space, vocabulary, (first, unseen), send)
    with _registered(space, sent) as name:
        yield lambda key: f"{name}({_part_in_sql(sent, key)})"


@contextmanager
def row_function(
    space: Workspace, table: Table, on: Sequence[str], wanted: Sequence[str], *, nulls_match: bool
) -> Iterator[Callable[[Sequence[Sql]], str]]:
    """From keys to a struct of the `wanted` columns, as f0, f1 and so on. They are NULL where the
    table lacks the keys."""

    def send() -> _Broadcast:
        rows = table.arrow()
        if not nulls_match:
            rows = rows.filter(~np.any([arrays.nulls(arrays.whole(rows[x])) for x in on], axis=0))
        keys = [_as_part(arrays.whole(rows[name])) for name in on]
        values = [pa.concat_arrays([*rows[x].chunks, pa.nulls(1, rows[x].type)]) for x in wanted]
        with _files(space, keys, values) as files:
            return _Broadcast(space.lookups.rows(*files), _is_clean(keys))

    sent = _send_once(space, table, (tuple(on), tuple(wanted), nulls_match), send)
    with _registered(space, sent) as name:
        yield lambda keys: f"{name}(struct({', '.join(map(partial(_part_in_sql, sent), keys))}))"


def _send_once(
    space: Workspace, table: Table, use: Hashable, send: Callable[[], _Broadcast]
) -> _Broadcast:
    sent, key = _broadcasts.setdefault(table, {}), (space.spark.sparkContext, use)
    if key not in sent:
        sent[key] = send()
    return sent[key]


@contextmanager
def _files(space: Workspace, *structs: Sequence[pa.Array]) -> Iterator[list[Any]]:
    """The arguments for TableLookups: the context, and then each struct's type and file."""
    context = space.spark.sparkContext
    arguments: list[Any] = [context._jsc]
    with ExitStack() as stack:
        for columns in structs:
            rows = pa.StructArray.from_arrays(columns, [f"f{i}" for i in range(len(columns))])
            file = stack.enter_context(tempfile.NamedTemporaryFile(dir=context._temp_dir))
            file.writelines(packing.pack(rows))
            file.flush()
            arguments += [frames.spark_type(rows.type).json(), file.name]
        yield arguments


@contextmanager
def _registered(space: Workspace, sent: _Broadcast) -> Iterator[str]:
    """A name in SQL. A query that resolves it meanwhile keeps the function."""
    functions, session = space.lookups, space.spark._jsparkSession
    name = f"twin_lookup_{uuid.uuid4().hex}"
    functions.register(session, name, sent.twin, not space.uses_gpu)
    try:
        yield name
    finally:
        functions.drop(session, name)


def _as_part(keys: pa.Array) -> pa.Array:
    """The index holds strings, and numbers of eight bytes."""
    if keys.type in (pa.string(), DOUBLE):
        return keys
    return (keys.view(pa.int32()) if pa.types.is_date(keys.type) else keys).cast(LONG)


def _part_in_sql(sent: _Broadcast, key: Sql) -> str:
    """The twin of `_as_part`."""
    if key.type == pa.string():
        return key.text if sent.is_clean else sql.cast(key, pa.binary())
    if key.type == pa.timestamp("us"):
        return f"timestampdiff(MICROSECOND, TIMESTAMP_NTZ'1970-01-01 00:00:00', {key})"
    if pa.types.is_timestamp(key.type):
        return f"unix_micros({key})"
    if pa.types.is_date(key.type):
        return sql.cast(f"datediff({key}, DATE'1970-01-01')", LONG)
    return key.text if key.type == DOUBLE else sql.cast(key, LONG)


def _is_clean(keys: Sequence[pa.Array]) -> bool:
    """Where Spark falls back to a plain UDF, it puts U+FFFD in place of a string's invalid UTF-8.
    That can change a result only if a key has one or the other."""
    texts = [key for key in keys if key.type == pa.string()]
    try:
        for text in texts:
            text.validate(full=True)
    except pa.ArrowInvalid:
        return False
    return not any(pc.any(pc.match_substring(text, "\ufffd")).as_py() for text in texts)
