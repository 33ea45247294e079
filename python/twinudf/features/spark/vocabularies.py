"""A small vocabulary as a function with twins, which is much faster than a broadcast join."""

from __future__ import annotations

import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import SparkSession

from twinudf.features import arrays
from twinudf.features.datatypes import LONG
from twinudf.features.spark.workspace import Workspace
from twinudf.features.storage.tables import Table
from twinudf.spark import jar
from twinudf.spark.registration import ensure_registered
from twinudf.spark.state import is_connect

_FUNCTIONS = "io.twinudf.catalyst.Vocabularies"
_MOST_BYTES = 256 << 20  # the GPU twin uploads them for each batch

# Each table's Vocabulary in the JVM, and the context that broadcast it.
_broadcast: WeakKeyDictionary[Table, tuple[object, Any]] = WeakKeyDictionary()


def can_be_function(space: Workspace, vocabulary: Table) -> bool:
    spark = space.spark
    return (
        [vocabulary.types[key] for key in vocabulary.keys] in ([pa.string()], [LONG])
        and not is_connect(spark)
        and space.is_small(vocabulary)
        and ensure_registered(spark).route == "jvm"
        and (jar.has_gpu_twins(spark) or not jar.plugin_is_on(spark))
        and vocabulary.arrow().nbytes <= _MOST_BYTES
        and _is_clean(vocabulary.arrow()["k0"])
    )


def _is_clean(keys: pa.ChunkedArray) -> bool:
    """Where Spark falls back to a plain UDF, it puts U+FFFD in place of invalid UTF-8. That can
    change an id only if a key has one or the other."""
    try:
        keys.validate(full=True)
    except pa.ArrowInvalid:
        return False
    return keys.type == LONG or not pc.any(pc.match_substring(keys, "\ufffd")).as_py()


@contextmanager
def registered(spark: SparkSession, vocabulary: Table, first: int) -> Iterator[str]:
    """The SQL name of a function from a key to its id. A query that has resolved it keeps it.

    The ids count up from `first`, and an unseen key gives `first - 1`.
    """
    context, functions = spark.sparkContext, jar.new_instance(spark, _FUNCTIONS)
    owner, twin = _broadcast.get(vocabulary, (None, None))
    if owner is not context:
        rows = vocabulary.arrow()
        with tempfile.NamedTemporaryFile(dir=context._temp_dir) as file:
            file.write(packed(arrays.whole(rows["k0"]).take(pc.sort_indices(rows["id"]))))
            file.flush()
            twin = functions.broadcast(context._jsc, file.name, first)
        _broadcast[vocabulary] = context, twin
    name = f"twin_vocabulary_{uuid.uuid4().hex}"
    functions.register(spark._jsparkSession, name, twin)
    try:
        yield name
    finally:
        functions.drop(spark._jsparkSession, name)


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
