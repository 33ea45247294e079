"""A window: many batches' rows, shuffled once, of which each batch is a slice."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from twinudf.features import arrays
from twinudf.ml.layout import Batch, Layout, list_keys
from twinudf.ml.loading.streams import Chunk
from twinudf.native.host import scatter_rows

# Decoding Parquet needs the other cores.
COPY_THREADS = min(max((os.cpu_count() or 1) // 2, 1), 4)


class Window(NamedTuple):
    by_row: Mapping[str, Any]
    lists: Mapping[str, tuple[Any, Any, Any]]
    """The values, their offsets, and those offsets on the host."""

    def batch(self, start: int, stop: int) -> Batch:
        batch = {key: array[start:stop] for key, array in self.by_row.items()}
        for name, (values, offsets, on_host) in self.lists.items():
            first, last = int(on_host[start]), int(on_host[stop])
            parts = values[first:last], offsets[start : stop + 1] - first
            batch |= zip(list_keys(name), parts, strict=True)
        return batch


def _pooled(shape: tuple[int, ...], dtype: Any) -> Any:
    """Arrow's pool reuses memory, where NumPy would fault in new pages for each window."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    return np.ndarray(shape, dtype, pa.allocate_buffer(size))


def on_host(
    layout: Layout, chunks: Iterable[Chunk], positions: Any, allocate: Callable[..., Any] = _pooled
) -> Window:
    """The chunks' row i becomes the window's row `positions[i]`."""

    def empty(like: str, *width: int) -> Any:
        return allocate((len(positions), *width), layout.types[like].to_pandas_dtype())

    by_row = {key: empty(names[0], len(names)) for key, names in layout.matrices.items()}
    by_row |= {name: empty(name) for name in layout.vectors}

    def numbered() -> Iterator[tuple[Chunk, Any]]:
        done = 0
        for chunk in chunks:
            yield chunk, positions[done : done + len(chunk.rows)]
            done += len(chunk.rows)

    def copy(chunk: Chunk, here: Any) -> list[tuple[Any, Any]]:
        """It returns each list column's values and lengths."""
        file, rows = chunk
        with file.named_in_errors():
            for key, names in layout.matrices.items():
                scatter_rows([layout.numbers(n, rows[n]) for n in names], here, by_row[key])
            for name in layout.vectors:
                by_row[name][here] = layout.numbers(name, rows[name])
            return [layout.split(name, rows[name]) for name in layout.lists]

    with ThreadPoolExecutor(COPY_THREADS, "twinudf-loader") as pool:
        copies = [pool.submit(copy, *pair) for pair in numbered()]
        lists = zip(layout.lists, *(each.result() for each in copies), strict=True)
    return Window(by_row, {name: _permuted(parts, positions) for name, *parts in lists})


def on_gpu(layout: Layout, chunks: Iterable[Chunk], positions: Any, device: int) -> Window:
    """The same window in CuPy. The GPU shuffles all but the lists."""
    import cupy
    import cupyx

    with cupy.cuda.Device(device):  # from pinned memory the copy needs no staging
        plain = on_host(
            layout, chunks, np.arange(len(positions), dtype=np.int32), cupyx.empty_pinned
        )
    lists = {
        name: _permuted([(values, np.diff(offsets))], positions)
        for name, (values, offsets, _) in plain.lists.items()
    }
    with cupy.cuda.Device(device):
        # Copies go on a stream of their own, beside the training. What the model will read comes
        # from the default stream, so that CuPy does not reuse it under a kernel that still runs.
        with _copy_stream(cupy, device) as stream:
            d_positions, *d_rows = map(cupy.asarray, [positions, *plain.by_row.values()])
            stream.synchronize()
        by_row = dict(zip(plain.by_row, map(cupy.empty_like, d_rows), strict=True))
        for target, source in zip(by_row.values(), d_rows, strict=True):
            target[d_positions] = source
        d_lists = {n: (cupy.asarray(v), cupy.asarray(o), o) for n, (v, o, _) in lists.items()}
        cupy.cuda.get_current_stream().synchronize()
    return Window(by_row, d_lists)


@cache
def _copy_stream(cupy: Any, device: int) -> Any:
    """One for each device, since CuPy keeps freed memory by stream."""
    return cupy.cuda.Stream(non_blocking=True)


def _permuted(parts: list[tuple[Any, Any]], positions: Any) -> tuple[Any, Any, Any]:
    values, sizes = map(np.concatenate, zip(*parts, strict=True))
    sources = np.empty_like(positions)
    sources[positions] = np.arange(len(positions), dtype=positions.dtype)
    lists = pa.LargeListArray.from_arrays(arrays.offsets_of(sizes), values).take(sources)
    offsets = lists.offsets.to_numpy()
    return np.array(lists.values), offsets, offsets
