"""The similarity functions and minhash: kernels beside cuDF, and one thread beside RapidFuzz."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
import pyarrow as pa

from twinudf import compute
from twinudf.catalogue import FUNCTIONS
from twinudf.commands.bench import data, names
from twinudf.commands.bench.options import Options
from twinudf.commands.bench.results import Result, check, race

_PAIRS_A_SECOND = 2e9
_SCORERS = {
    "levenshtein": "Levenshtein.distance",
    "osa_distance": "OSA.distance",
    "damerau_levenshtein": "DamerauLevenshtein.distance",
    "jaro_winkler": "JaroWinkler.similarity",
}


def on_cpu(options: Options) -> Iterator[Result]:
    """RapidFuzz gets Python lists, which it reads fastest."""
    from rapidfuzz import distance, process

    for label, pair in names.pairs(options, 4 << 20).items():
        lists = [side.to_pylist() for side in pair]
        for name, scorer in _SCORERS.items():
            if not options.wants(name) or (name == "damerau_levenshtein" and "names" not in label):
                continue
            module, function = scorer.split(".")
            scoring = getattr(getattr(distance, module), function)
            ours = partial(getattr(compute, name), *pair, device="cpu")
            theirs = partial(process.cpdist, *lists, scorer=scoring, workers=1)
            check(np.allclose(ours(), theirs(), atol=1e-6), f"{name} of {label}")
            times = race({"ours": ours, "theirs": theirs}, budget=1)
            size = sum(side.nbytes for side in pair)
            yield Result(
                "matching", f"{name} {label}", size, times["ours"], "cpdist", times["theirs"], 1
            )


def _timed(name: str, blocks: list[pa.Array], times: int, **options: object) -> tuple[float, int]:
    """The seconds and the bytes of `times` copies of the blocks, once the answer is the CPU's."""
    from twinudf.commands.bench.kernels import gpu_seconds
    from twinudf.native import gpu
    from twinudf.native.column import from_arrow

    function, call = FUNCTIONS[name], getattr(compute, name)
    few = [block[:2000] for block in blocks]
    check(call(*few, device="gpu", **options) == call(*few, device="cpu", **options), name)
    arrays = [data.repeated(block, times) for block in blocks]
    columns = [gpu.upload(from_arrow(array)) for array in arrays]
    numbers = function.encode([options[o.name] for o in function.options if o.name in options])
    run = partial(gpu.call, name, columns, options=function.kernel_options(numbers))
    return gpu_seconds(run), sum(array.nbytes for array in arrays)


def _cudfs(blocks: list[pa.Array], times: int, operation: Callable[..., Any]) -> float:
    import pylibcudf

    from twinudf.commands.bench.kernels import cudf_seconds

    arrays = [data.repeated(block, times) for block in blocks]
    return cudf_seconds(partial(operation, pylibcudf), *arrays)


def _edit_distance(plc: Any, a: Any, b: Any) -> Any:
    return plc.nvtext.edit_distance.edit_distance(a, b)


def _minhash(plc: Any, texts: Any) -> Any:
    keys = plc.Column.from_arrow(pa.array(range(1, 257, 2), pa.uint32()))
    return plc.nvtext.minhash.minhash(texts, 0, keys, keys, 5)


def on_gpu(options: Options) -> Iterator[Result]:
    size, times = data.blocks(options.column_bytes // 4)
    has_cudf = find_spec("pylibcudf")
    for label, pair in names.pairs(options, size).items():
        rows = len(pair[0]) * times
        for name in ("levenshtein", "jaro_winkler", "osa_distance", "fuzz_ratio", "jaccard"):
            seconds, total = _timed(name, pair, times)
            result = partial(Result, "matching", f"{name} {label}", total, seconds)
            rate = {"pairs_per_second": rows / seconds}
            if name == "levenshtein" and has_cudf:
                yield result("cuDF edit_distance", _cudfs(pair, times, _edit_distance), 10, rate)
            else:
                wanted = 1 if name == "jaro_winkler" and "names" in label else None
                yield result("2 billion pairs/s", rows / _PAIRS_A_SECOND, wanted, rate)
    for label, texts in names.documents(options, size).items():
        seconds, total = _timed("minhash", [texts], times, size=5, unit="character")
        if has_cudf:
            peer = _cudfs([texts], times, _minhash)
            yield Result("matching", f"minhash {label}", total, seconds, "cuDF minhash", peer, 2)
        by_word = _timed("minhash", [texts], times)[0]
        yield Result("matching", f"minhash {label}, words", total, by_word, "by character", seconds)
    yield from _one_long_row(options)


def _one_long_row(options: Options) -> Iterator[Result]:
    """What a row of the largest size, or of 1 MiB, adds to a batch of names."""
    short = names.pairs(options, 16 << 20)["generated names"]
    sizes = {"levenshtein": 1 << 16, "jaro_winkler": 1 << 16, "damerau_levenshtein": 1 << 12}
    for name in (*sizes, "jaccard", "minhash", "gopher_quality", "base64", "crc32"):
        columns = short[: len(FUNCTIONS[name].parameters)]
        long = [names.letters(np.array([sizes.get(name, 1 << 20)]), seed) for seed in (1, 2)]
        mixed = [pa.concat_arrays(pair) for pair in zip(columns, long, strict=False)]
        (alone, _), (seconds, total) = (_timed(name, arrays, 1) for arrays in (columns, mixed))
        yield Result("matching", f"{name}, one long row", total, seconds, "without it", alone)
