"""The GPU kernels on device data, beside cuDF and a device-to-device copy.

A time covers the whole call: every kernel, and the GPU's waits for the host between them.
"""

from __future__ import annotations

import statistics
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from typing import Any

import cupy
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from twinudf.commands.bench import data
from twinudf.commands.bench.options import Options
from twinudf.commands.bench.results import Result, check
from twinudf.native import gpu
from twinudf.native.column import Buffer, Column, from_arrow, to_arrow

COSINE_TARGETS = {8: 0.9, 25: 0.75, 128: 0.9, 768: 0.9, 1536: 0.9}


def gpu_seconds(run: Callable[[], object], runs: int = 21) -> float:
    """The median time on the GPU's clock. A sum before each run clears the cache, and covers the
    time that Python takes to make the call."""
    scrap = cupy.ones(128 << 20, cupy.float32)
    start, end = cupy.cuda.Event(), cupy.cuda.Event()
    times: list[float] = []
    while len(times) <= runs and (len(times) < 4 or sum(times) < 0.5):
        scrap.sum()
        start.record()
        run()
        end.record()
        end.synchronize()
        times.append(cupy.cuda.get_elapsed_time(start, end) / 1e3)
    return statistics.median(times[1:])


def _size(column: Column | None) -> int:
    if column is None:
        return 0
    buffers = (column.validity, column.offsets, column.values)
    return sum(buffer.size for buffer in buffers if buffer) + _size(column.child)


class _Run:
    """One kernel on one input: checked, timed, and with its scratch memory counted."""

    def __init__(self, kernel: str, label: str, arrays: Sequence[pa.Array], expected: Any) -> None:
        self.case = f"{kernel} {label}"
        columns = [gpu.upload(from_arrow(array)) for array in arrays]
        sizes: list[int] = []

        def counted(size: int) -> Buffer:
            sizes.append(size)
            return gpu.allocate(size)

        result = gpu.call(kernel, columns, allocate=counted)
        found = to_arrow(gpu.download(result))
        if isinstance(expected, np.ndarray):
            check(np.allclose(found, expected, rtol=0, atol=1e-7), self.case)
        else:
            check(found.equals(expected), self.case)
        self.input = sum(map(_size, columns))
        self.moved = self.input + _size(result)
        self.scratch = (sum(sizes) - _size(result)) / self.input
        self.seconds = gpu_seconds(partial(gpu.call, kernel, columns))

    def beside(self, peer: str, peer_seconds: float, target: float | None = None) -> Result:
        extra = {"scratch/input": self.scratch}
        return Result(
            "kernels", self.case, self.input, self.seconds, peer, peer_seconds, target, extra
        )


def _copy_rate(size: int) -> float:
    """Bytes read plus bytes written, a second."""
    source = cupy.random.random(size // 8)
    target = cupy.empty_like(source)
    copy = partial(target.data.copy_from_device_async, source.data, source.nbytes)
    repeats = 10  # so that the wait for the last one does not count against the copy
    return float(
        2 * source.nbytes * repeats / gpu_seconds(lambda: [copy() for _ in range(repeats)])
    )


def _cudf_seconds(operation: str, array: pa.Array) -> float:
    import pylibcudf

    urls = pylibcudf.strings.convert.convert_urls
    run = getattr(urls, operation, None) or pylibcudf.nvtext.tokenize.count_tokens_scalar
    return cudf_seconds(run, array)


def cudf_seconds(run: Callable[..., object], *arrays: pa.Array) -> float:
    import pylibcudf
    import rmm

    before = rmm.mr.get_current_device_resource()
    rmm.mr.set_current_device_resource(rmm.mr.PoolMemoryResource(before))  # as ours has a pool
    try:
        return gpu_seconds(partial(run, *map(pylibcudf.Column.from_arrow, arrays)))
    finally:
        rmm.mr.set_current_device_resource(before)


def run(options: Options) -> Iterator[Result]:
    block, times = data.blocks(options.column_bytes)
    rate = _copy_rate(options.column_bytes)
    print(f"copy rate: {rate / 1e9:.0f} GB/s")

    def beside_copy(ours: _Run, target: float | None = None) -> Result:
        return ours.beside("copy of input and output", ours.moved / rate, target)

    def text_case(
        kernel: str, label: str, block: pa.Array, answer: pa.Array, peer: str, target: float | None
    ) -> tuple[_Run, Result]:
        array = data.repeated(block, times)
        ours = _Run(kernel, label, [array], data.repeated(answer, times))
        if not find_spec("pylibcudf"):
            return ours, beside_copy(ours)
        return ours, ours.beside(f"cuDF {peer}", _cudf_seconds(peer, array), target)

    decodes = {}
    for shape in data.SHAPES:
        urls = data.text(shape, block, measured="form")
        decodes[shape], result = text_case(
            "url_decode", shape, urls.form, urls.plain, "url_decode", 4
        )
        yield result
        text = data.text(shape, block)
        yield text_case("url_encode", shape, text.plain, text.form, "url_encode", 10)[1]
        yield text_case("url_quote", shape, text.plain, text.quoted, "url_encode", 10)[1]
        words = pc.count_substring(text.plain, " ")
        counts, result = text_case("word_count", shape, text.plain, words, "count_tokens", None)
        yield beside_copy(counts, 0.5)
        if result.peer.startswith("cuDF"):
            yield result
    yield decodes["skewed"].beside("ours on short rows", decodes["short"].seconds, 0.5)
    urls = data.text("skewed", block, measured="form", dirty=True)
    yield text_case("url_decode", "skewed, dirty", urls.form, urls.plain, "url_decode", None)[1]

    for dimensions, target in COSINE_TARGETS.items():
        a, b = (data.vectors(dimensions, block, seed) for seed in (1, 2))
        arrays = [data.repeated(a, times), data.repeated(b, times)]
        expected = np.tile(data.cosines(a, b), times)
        yield beside_copy(_Run("cosine_similarity", f"{dimensions}d", arrays, expected), target)
    cupy.get_default_memory_pool().free_all_blocks()
