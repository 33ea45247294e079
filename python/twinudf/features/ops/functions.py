"""LambdaOp: the user's own function on Arrow arrays."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from twinudf.features import datatypes
from twinudf.features.datatypes import Type
from twinudf.features.graph import Columns, Feature, Operator, Selection, Step
from twinudf.features.ops import options
from twinudf.features.ops.work import State, Work
from twinudf.features.schema import Field, Tags
from twinudf.features.sql import Sql
from twinudf.interop.containers import to_chunks

if TYPE_CHECKING:
    from twinudf.features.spark.query import Query


@dataclass(frozen=True)
class LambdaOp(Operator):
    """Calls `f(column, *dependency)` on batches of PyArrow arrays, for each column. It returns a
    value for each row, which must not depend on the other rows.

    `dtype` is the PyArrow type of the result. Without it, `f` is called on no rows to find out.
    """

    f: Callable[..., Any]
    _: KW_ONLY
    dependency: Selection = ()
    dtype: Any = None

    def __post_init__(self) -> None:
        if not callable(self.f):
            raise TypeError(f"Expected an operator or a function, got {self.f!r}.")
        if (kind := self.dtype) is not None:
            kind = pa.type_for_alias(kind) if isinstance(kind, str) else kind
            kind = kind if isinstance(kind, pa.DataType) else pa.from_numpy_dtype(np.dtype(kind))
            options.settle(self, dtype=datatypes.from_arrow(kind, "LambdaOp's result"))

    def apply(self, columns: Columns) -> Iterable[Feature]:
        for feature in columns.features:
            inputs = (feature, *columns.find(self.dependency))
            yield from Step(Call(self.f, self.dtype), inputs).outputs([feature.name])


@dataclass(frozen=True)
class Call(Work):
    function: Callable[..., Any]
    result: Type | None

    title = "LambdaOp"

    def _result(self, kinds: Sequence[Type]) -> Type:
        if self.result is not None:
            return self.result
        return call(self.function, None, [pa.array([], kind) for kind in kinds]).type

    def fields(self, inputs: Sequence[Field], state: State) -> list[Field]:
        try:
            kind = self._result([field.type for field in inputs])
        except Exception as error:
            raise TypeError(
                f"LambdaOp: its function failed on no rows of {inputs[0].name!r} ({error}). It "
                "takes and returns PyArrow arrays. If it needs rows, pass dtype."
            ) from error
        if datatypes.element(kind) == pa.null():
            raise TypeError(f"LambdaOp cannot tell its type for {inputs[0].name!r}. Pass dtype.")
        return [Field("", kind, inputs[0].tags - {Tags.CATEGORICAL, Tags.CONTINUOUS})]

    def in_sql(self, query: Query, inputs: Sequence[Sql], state: State) -> list[str]:
        kind = self._result([x.type for x in inputs])
        return [query.call(partial(call, self.function, kind), inputs, kind)]

    def in_arrow(self, inputs: Sequence[pa.Array], state: State) -> list[pa.Array]:
        return [call(self.function, self._result([x.type for x in inputs]), inputs)]


def call(function: Callable[..., Any], kind: Type | None, inputs: Sequence[pa.Array]) -> pa.Array:
    what = f"The result of {getattr(function, '__name__', 'the function')}"
    result = to_chunks(function(*inputs), what)
    if len(result) != len(inputs[0]):
        raise ValueError(f"{what} has {len(result)} rows, for {len(inputs[0])} that it was given.")
    kind = datatypes.from_arrow(result.type, what) if kind is None else kind
    return result.cast(kind).combine_chunks()
