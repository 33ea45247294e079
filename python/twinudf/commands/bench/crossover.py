"""Host data by way of the GPU, copies included, beside one CPU thread, for compute.costs."""

from __future__ import annotations

import math
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import cupy
import numpy as np
import pyarrow as pa

import twinudf
from twinudf import compute
from twinudf.commands.bench import data
from twinudf.commands.bench.options import Options
from twinudf.commands.bench.results import Result, check, race
from twinudf.compute import costs

_START = """
import time
from twinudf import compute
start = time.perf_counter()
compute.word_count(["a"], device="gpu")
print(time.perf_counter() - start)
"""


def _case(
    key: str, function: Callable[..., Any], arrays: list[pa.Array], size: int, unit: str
) -> Result:
    runs = {device: partial(function, *arrays, device=device) for device in ("gpu", "cpu")}
    check(runs["gpu"]().equals(runs["cpu"]()), key)
    times = race(runs, budget=0.15)
    # Wherever "auto" would take the GPU, the GPU must win.
    taken = key in costs.GAINS and size >= costs.GAINS[key].smallest
    extra = {f"saved ns/{unit}": (times["cpu"] - times["gpu"]) / size * 1e9}
    case, input_bytes = f"{key} {size:,} {unit}s", sum(array.nbytes for array in arrays)
    target = 1 if taken else None
    return Result("crossover", case, input_bytes, times["gpu"], "CPU", times["cpu"], target, extra)


def run(options: Options) -> Iterator[Result]:
    start = subprocess.run([sys.executable, "-c", _START], capture_output=True, check=True)
    print(f"starting CuPy and CUDA: {float(start.stdout):.2f} s")
    block, times = data.blocks(min(options.column_bytes, 64 << 20))
    text = data.text("short", block)
    columns = {
        "url_decode": [text.form],
        "url_encode": [text.plain],
        "word_count": [text.plain],
        "cosine_similarity": [data.vectors(128, block // 2, seed) for seed in (1, 2)],
        "decimal_fraction": [data.decimals(38, block)[0]],
    }
    for name, blocks in columns.items():
        whole = [data.repeated(array, times) for array in blocks]
        for size in (4**power for power in range(8, 14) if 4**power <= block * times):
            rows = len(whole[0]) * size // sum(array.nbytes for array in whole) + 1
            yield _case(name, getattr(compute, name), [a[:rows] for a in whole], size, "byte")

    # As cheap a row function as there is, so that any other gains sooner.
    pair = twinudf.paired("double")(lambda x: math.sqrt(x)).gpu(cupy.sqrt)
    for rows in (4**power for power in range(4, 10)):
        yield _case(
            costs.PAIRS, pair.compute, [pa.array(np.arange(rows, dtype=float))], rows, "row"
        )
