"""A small vocabulary as a function with twins, which is much faster than a broadcast join."""

from __future__ import annotations

import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from twinudf.features import arrays, sql
from twinudf.features.datatypes import LONG
from twinudf.features.spark.workspace import Workspace
from twinudf.features.sql import Sql
from twinudf.features.storage.tables import Table
from twinudf.spark import jar

_FUNCTIONS = "io.twinudf.catalyst.Vocabularies"
_MOST_BYTES = 256 << 20  # the GPU twin takes them anew for each batch
_SLOT_BYTES = 64  # for each key, at most

IdOf = Callable[[Sql], str]


class _Broadcast(NamedTuple):
    context: object
    twin: Any
    is_clean: bool


_broadcasts: WeakKeyDictionary[Table, _Broadcast] = WeakKeyDictionary()


def can_be_function(space: Workspace, vocabulary: Table) -> bool:
    kinds = [vocabulary.types[key] for key in vocabulary.keys]
    if (
        kinds not in ([pa.string()], [LONG])
        or not space.is_small(vocabulary)
        or not space.has_twins
    ):
        return False
    keys = vocabulary.arrow()["k0"]
    return bool(keys.nbytes + _SLOT_BYTES * len(keys) <= _MOST_BYTES)


@contextmanager
def function(space: Workspace, vocabulary: Table, first: int, unseen: int) -> Iterator[IdOf]:
    """From a key to its id, and from NULL to NULL. The vocabulary's ids count up from `first`.

    A query that resolves it meanwhile keeps it.
    """
    spark = space.spark
    context, functions = spark.sparkContext, jar.new_instance(spark, _FUNCTIONS)
    sent = _broadcasts.get(vocabulary)
    if not sent or sent.context is not context:
        rows = vocabulary.arrow()
        keys = arrays.whole(rows["k0"]).take(pc.sort_indices(rows["id"]))
        with tempfile.NamedTemporaryFile(dir=context._temp_dir) as file:
            file.write(packed(keys))
            file.flush()
            twin = functions.broadcast(context._jsc, file.name, first, unseen)
        sent = _broadcasts[vocabulary] = _Broadcast(context, twin, _is_clean(keys))
    name = f"twin_vocabulary_{uuid.uuid4().hex}"
    functions.register(spark._jsparkSession, name, sent.twin, not jar.plugin_is_on(spark))
    try:
        yield lambda key: f"{name}({key if sent.is_clean else sql.cast(key, pa.binary())})"
    finally:
        functions.drop(spark._jsparkSession, name)


def _is_clean(keys: pa.Array) -> bool:
    """Where Spark falls back to a plain UDF, it puts U+FFFD in place of a string's invalid UTF-8.
    That can change an id only if a key has one or the other."""
    try:
        keys.validate(full=True)
    except pa.ArrowInvalid:
        return False
    return keys.type == LONG or not pc.any(pc.match_substring(keys, "\ufffd")).as_py()


def packed(keys: pa.Array) -> bytes:
    """As KeyIndex.java describes."""
    if keys.type == LONG:
        sizes, content = np.full(len(keys), 8), keys.to_numpy().astype("<i8").tobytes()
    else:
        keys = keys.view(pa.binary())
        sizes = pc.binary_length(keys).to_numpy()
        one_list = pa.ListArray.from_arrays([0, len(keys)], keys)
        content = pc.binary_join(one_list, b"")[0].as_py()
    offsets = arrays.offsets_of(sizes) + 4 * (len(keys) + 1)
    return bytes(offsets.astype("<i4").tobytes() + content)
