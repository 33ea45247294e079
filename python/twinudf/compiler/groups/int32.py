"""NumPy's arithmetic on int32, which an `int` column gives and the library has only for 64 bits.

It is done in 64 bits, and the group is handed over where 32 would not have held the result.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from twinudf.compiler.library import registry
from twinudf.compiler.library.arrays.storage import Floats, Indices, Ints
from twinudf.compiler.library.groups import numpy_reductions
from twinudf.compiler.lower import arrays, kinds
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.values import Value

_ONLY_READ = (
    *(operator.getitem, registry.slice_of, len),
    *(np.ndarray.tolist, np.ndarray.size, np.ndarray.shape),
)
_GIVE_INT64 = (
    *(np.cumsum, np.argmax, np.argmin, np.argsort, np.int64, np.count_nonzero, np.ndarray.astype),
    *(np.ndarray.cumsum, np.ndarray.argmax, np.ndarray.argmin, np.ndarray.argsort),
)
_COMPARISONS = (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)


def _is_int32(kind: kinds.Kind) -> bool:
    return kinds.python_type(kind) in (np.int32, Indices)


def is_taken(target: Any, given: Sequence[Value], *, is_an_operator: bool) -> bool:
    if not any(_is_int32(kind) for value in given for kind in value.kind.members):
        return False
    is_numpys = isinstance(target, np.ufunc) or getattr(target, "__objclass__", None) is np.ndarray
    is_numpys |= str(getattr(target, "__module__", "")).partition(".")[0] == "numpy"
    return (is_numpys or is_an_operator) and target not in _ONLY_READ


def call(
    flow: Flow, target: Any, given: Sequence[Value], again: Callable[[Sequence[Value]], Value]
) -> Value:
    """`again` makes the call with other values. Before NumPy 2, no scalar widens an array."""
    classes = {kinds.python_type(value.kind) for value in given}
    has_dtype = target in (np.array, np.asarray) and len(given) > 1
    is_wide = bool(classes & {Ints, Floats}) or (np.int64 in classes and Indices not in classes)
    is_wide |= has_dtype or target in _GIVE_INT64
    for value in () if is_wide or target in _COMPARISONS else given:
        if value.kind is kinds.INT:
            flow.call(numpy_reductions.check_narrow, value)
    found = again(
        [flow.call(numpy_reductions.widened, v) if _is_int32(v.kind) else v for v in given]
    )
    if is_wide or not arrays.any_is_numpy(found):
        return found
    return flow.each([found], lambda one: flow.call(numpy_reductions.narrowed, one))
