"""How NumPy's values are held. A scalar is a record of Python's own number.

An array is a record of bytes, eight for each item, and its class says what those are. Only
mutation.py writes to one, which is then a copy. So a slice is a view, and a captured array is a
constant.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.registry import inline


class Array(np.ndarray[Any, Any]):
    pass


class Floats(Array):
    pass


class Ints(Array):
    pass


class Flags(Array):
    pass


class Indices(Array):
    """The int32 of a sparse vector. They can be read, but have no arithmetic."""


class Vector:
    """Spark ML's, dense or sparse: its size, whether it is sparse, its Indices and its Floats."""

    # The keys under which the library has its methods, since pyspark.ml may not be loaded.
    toArray, tolist, numNonzeros = "Vector.toArray", "Vector.tolist", "Vector.numNonzeros"
    norm, dot, squared_distance = "Vector.norm", "Vector.dot", "Vector.squared_distance"


SCALARS = (np.float64, np.int64, np.int32, np.bool_)
_BY_DTYPE = {np.dtype(np.float64): Floats, np.dtype(np.int64): Ints, np.dtype(np.bool_): Flags}


def of_constant(value: Any) -> tuple[type, object] | None:
    """For the compiler: the class and the part, if this is one that a row can hold."""
    if type(value) in SCALARS:
        return type(value), value.item()
    if type(value) is np.ndarray and value.ndim == 1 and (kind := _BY_DTYPE.get(value.dtype)):
        return kind, (value.astype(np.int64) if kind is Flags else value).tobytes()
    return None


def of_a_captured_vector(value: Any) -> tuple[int, bool, bytes, bytes] | None:
    """For the compiler: what a Vector holds, if this is one of Spark ML's."""
    module, name = type(value).__module__, type(value).__name__
    if module != "pyspark.ml.linalg" or name not in ("DenseVector", "SparseVector"):
        return None
    is_sparse = name == "SparseVector"
    indices = np.array(value.indices if is_sparse else [], np.int64)
    if value.values.dtype != np.float64 or value.values.ndim != 1:
        return None
    return len(value), is_sparse, indices.tobytes(), value.values.tobytes()


@inline
def plain(x: Any) -> Any:
    """Python's own number for a scalar. Anything else stays as it is."""
    return p.part(x, 0) if isinstance(x, SCALARS) else x


@inline
def scalar(x: Any) -> Any:
    if isinstance(x, bool):
        return p.record(np.bool_, x)
    return p.record(np.float64 if isinstance(x, float) else np.int64, x)


@inline
def kind_of(x: Any) -> Any:
    """The class of an array, or of one that would hold this number."""
    if isinstance(x, Array):
        return Floats if isinstance(x, Floats) else Flags if isinstance(x, Flags) else Ints
    return Floats if isinstance(plain(x), float) else Flags if isinstance(plain(x), bool) else Ints


@inline
def common_kind(a: Any, b: Any) -> Any:
    if kind_of(a) is Floats or kind_of(b) is Floats:
        return Floats
    return Flags if kind_of(a) is Flags and kind_of(b) is Flags else Ints


@inline
def as_kind(kind: Any, x: Any) -> Any:
    return float(x) if kind is Floats else bool(x) if kind is Flags else int(x)


@inline
def length(array: Any) -> int:
    return p.size(p.part(array, 0)) >> 3


@inline
def at(x: Any, index: int) -> Any:
    """As Python's own number. A scalar is at every index."""
    if not isinstance(x, Array):
        return plain(x)
    word = p.word64(p.part(x, 0), index)
    return (
        p.from_bits(word) if isinstance(x, Floats) else word != 0 if isinstance(x, Flags) else word
    )


@inline
def new(kind: Any, count: int) -> Any:
    """Each item is yet to be put."""
    return p.record(kind, p.buffer(p.checked_mul(count, 8)))


@inline
def put(array: Any, index: int, x: Any) -> None:
    word = p.to_bits(float(x)) if isinstance(array, Floats) else int(as_kind(kind_of(array), x))
    p.store32(p.part(array, 0), 2 * index, word)
    p.store32(p.part(array, 0), 2 * index + 1, word >> 32)


def converted(array: Any, kind: Any) -> Any:
    if kind_of(array) is kind and not isinstance(array, Indices):
        return array
    made = new(kind, length(array))
    for index in range(length(array)):
        x = at(array, index)
        if kind is Ints and not abs(x) < 2**62:
            raise p.HandOver("NumPy made an integer of NaN or of a huge float")
        put(made, index, x)
    return made


def of_list(items: list[Any], kind: Any, is_inferred: bool) -> Any:
    made, has_floats = new(kind, len(items)), False
    for index, item in enumerate(items):
        x = plain(item)
        if not isinstance(x, (int, float)) or (is_inferred and isinstance(item, np.int32)):
            raise p.HandOver("NumPy was given a list with None, or with what is no number")
        has_floats |= isinstance(x, float)
        if is_inferred and kind is Ints and isinstance(x, bool):
            raise p.HandOver("NumPy was given a list of both ints and bools")
        put(made, index, x)
    if is_inferred and (kind is Floats) != (has_floats or not items):
        raise p.HandOver("the dtype of an array depends on the row, as an empty one's does")
    return made


def of_vector(vector: Any) -> Any:
    if not p.part(vector, 1):
        return p.part(vector, 3)
    made = new(Floats, p.part(vector, 0))
    for index in range(length(made)):
        put(made, index, 0.0)
    for index in range(length(p.part(vector, 2))):
        put(made, at(p.part(vector, 2), index), at(p.part(vector, 3), index))
    return made


@inline
def operand(x: Any, kind: Any = None) -> Any:
    """What NumPy makes of an argument: an array, or a scalar that stays as it is."""
    if isinstance(x, Vector):
        return of_vector(x)
    if isinstance(x, (np.int32, Indices)) and kind is None:
        return p.refuse("arithmetic on int32", "Wrap each index in int(...).")
    if not isinstance(x, (list, tuple, range)):
        return x
    items = x if isinstance(x, list) and not p.is_known(x) else list(x)
    if kind is not None:
        return of_list(items, kind, False)
    if p.may_hold(items, (float, np.float64)):
        return of_list(items, Floats, True)
    if p.may_hold(items, (int, np.int64)):
        return of_list(items, Ints, True)
    if p.may_hold(items, (str, bytes, list, tuple)):
        return p.refuse("a NumPy array of texts, or of two dimensions", "Use lists and loops.")
    return of_list(items, Flags if p.may_hold(items, (bool, np.bool_)) else Floats, True)
