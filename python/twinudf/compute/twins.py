"""A user's row function with its columnar body for the GPU, if it has one. Imports no Spark."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, overload

import pyarrow as pa
import pyarrow.compute as pc

from twinudf.compute import costs, gpus
from twinudf.compute.entry import apply
from twinudf.compute.rows import in_python, layouts, types
from twinudf.compute.rows.adapter import name_of
from twinudf.compute.rows.plans import Call
from twinudf.compute.splitting import in_halves
from twinudf.deploy.machine import check_device
from twinudf.errors import SetupError, UnfitColumnError
from twinudf.interop import containers

Body = Callable[..., Any]
Self = TypeVar("Self", bound="Twins")


class Twins:
    """A row with a NULL argument gives NULL, and neither twin sees it."""

    def __init__(self, func: Body, return_type: str | None) -> None:
        self.func = func
        self.name = name_of(func)
        self._declared = return_type or types.hint_of(func)
        self.gpu_func: Body | None = None
        self._library = "cupy"

    @property
    def return_type(self) -> str:
        """Spark's name for it."""
        if not self._declared:
            raise TypeError(
                f'{self.name} needs a return type: write @twinudf.paired("double"), or give the '
                "function a return hint."
            )
        return self._declared

    @overload
    def gpu(self: Self, body: Body, *, columns: str = ...) -> Self: ...

    @overload
    def gpu(self: Self, *, columns: str = ...) -> Callable[[Body], Self]: ...

    def gpu(self, body: Body | None = None, *, columns: str = "cupy") -> Any:
        """Attaches the GPU twin and returns the pair. It takes and returns whole columns.

        With `columns="cupy"` they are CuPy arrays, which Numba kernels also take, and arrays of
        equal length are a matrix. With `columns="cudf"` they are cuDF series.
        """
        if columns not in ("cupy", "cudf"):
            raise ValueError(f'{self.name}: columns must be "cupy" or "cudf", got {columns!r}.')
        if body is None:
            return functools.partial(self.gpu, columns=columns)
        self.gpu_func, self._library = body, columns
        return self

    def compute(self, *columns: Any, device: str = "auto") -> Any:
        """Evaluates it with no Spark. A pair with a GPU body takes only host data."""
        if not self.gpu_func:
            return apply(self.func, *columns, returns=self._declared, device=device)
        check_device(device)
        chunks = [containers.to_chunks(column, f"{self.name}: an argument") for column in columns]
        layouts.check_lengths(self.name, map(len, chunks))
        table = pa.table({str(i): column for i, column in enumerate(chunks)})
        kind = types.returned(self.return_type)
        results = [self._batch(batch, kind, device) for batch in table.to_batches()]
        return containers.like(columns[0], results, kind)

    def _batch(self, batch: pa.RecordBatch, kind: pa.DataType, device: str) -> pa.Array:
        arrays = list(map(containers.with_valid_utf8, batch.columns))
        present = functools.reduce(pc.and_, [array.is_valid() for array in arrays])
        rows = present.true_count
        if rows == len(batch):
            return self._rows(arrays, kind, device)
        if rows == 0:
            return pa.nulls(len(batch), kind)
        result = self._rows([array.filter(present) for array in arrays], kind, device)
        mask = present.to_numpy(zero_copy_only=False)
        return result.take(pa.array(mask.cumsum() - 1, mask=~mask))

    def _rows(self, arrays: Sequence[pa.Array], kind: pa.DataType, device: str) -> pa.Array:
        def on_gpu(start: int, stop: int) -> pa.Array:
            return self._checked(self._on_gpu([a[start:stop] for a in arrays]), kind, stop - start)

        rows = len(arrays[0])
        if rows and costs.takes_gpu(costs.PAIRS, rows, device):
            try:
                with gpus.current():
                    return pa.concat_arrays(in_halves(on_gpu, 0, rows))
            except (ImportError, MemoryError, UnfitColumnError) as error:
                if device == "auto":
                    warnings.warn(f"{self.name} runs on the CPU: {error}", stacklevel=2)
                elif isinstance(error, ImportError):
                    fix = 'Install it: twinudf has the extras "cudf" and "numba".'
                    raise SetupError(f"{self.name}: {error}. {fix}") from error
                else:
                    raise
        return in_python.evaluate(Call(self.func, kind, True), arrays).combine_chunks()

    def _on_gpu(self, arrays: Sequence[pa.Array]) -> pa.Array:
        from twinudf.compute import gpu_bodies

        assert self.gpu_func is not None
        return gpu_bodies.run(self.name, self.gpu_func, arrays, self._library)

    def _checked(self, values: pa.Array, kind: pa.DataType, rows: int) -> pa.Array:
        """The cast refuses to cut a fraction or to overflow, as the row twin's conversion does."""
        if len(values) != rows:
            raise ValueError(f"{self.name}: the GPU twin gave {len(values)} rows for {rows}.")
        try:
            return values.cast(kind)
        except pa.ArrowException as error:
            raise TypeError(f"{self.name} must return {self.return_type}: {error}") from error
