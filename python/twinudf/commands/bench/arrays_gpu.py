"""twinudf.compute on cuDF and CuPy input, by the host's clock, beside the bare kernel."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from typing import Any

import cupy
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from twinudf import compute
from twinudf.commands.bench import data
from twinudf.commands.bench.kernels import gpu_seconds
from twinudf.commands.bench.options import Options
from twinudf.commands.bench.results import Result, check, race
from twinudf.compute.on_gpu import to_column
from twinudf.native import gpu

ALLOWANCE = 0.5e-3


def _case(name: str, label: str, arguments: Sequence[Any], size: int, answer: Any) -> Result:
    def whole_call() -> Any:
        result = getattr(compute, name)(*arguments)
        cupy.cuda.runtime.deviceSynchronize()
        return result

    if isinstance(answer, pa.Array):
        check(pc.all(pc.equal(whole_call().to_arrow(), answer)).as_py(), name)
    else:
        check(np.allclose(whole_call().get(), answer, rtol=0, atol=1e-7), name)
    kernel = gpu_seconds(partial(gpu.call, name, [to_column(a)[0] for a in arguments]))
    ours = race({"ours": whole_call}, rounds=21)["ours"]
    extra = {"over the kernel, ms": (ours - kernel) * 1e3}
    peer = "the kernel + 0.5 ms"
    return Result("arrays-gpu", f"{name} {label}", size, ours, peer, kernel + ALLOWANCE, 1, extra)


def run(options: Options) -> Iterator[Result]:
    block, times = data.blocks(options.column_bytes)
    a, b = (data.vectors(128, block // 2, seed) for seed in (1, 2))
    x, y = (
        cupy.tile(cupy.asarray(v.values.to_numpy().reshape(-1, 128)), (times, 1)) for v in (a, b)
    )
    answer = np.tile(data.cosines(a, b), times)
    yield _case("cosine_similarity", "CuPy", [x, y], x.nbytes + y.nbytes, answer)
    if not find_spec("cudf"):
        return
    import cudf

    text = data.text("short", block)
    cases = {
        "url_decode": (text.form, text.plain),
        "url_encode": (text.plain, text.form),
        "word_count": (text.plain, pc.count_substring(text.plain, " ")),
        "decimal_fraction": data.decimals(38, block),
    }
    for name, blocks in cases.items():
        values, expected = (data.repeated(array, times) for array in blocks)
        series = cudf.Series.from_arrow(values)
        yield _case(name, "cuDF", [series], values.nbytes, expected)
