"""Pairs of strings and documents, generated or from the user's files."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from twinudf.commands.bench import data
from twinudf.commands.bench.options import Options


def letters(sizes: np.ndarray, seed: int) -> pa.Array:
    alphabet = np.frombuffer(b"abcdefghijklmnopqrstuvwxyzaeiou   ", np.uint8)
    values = np.random.default_rng(seed).choice(alphabet, sizes.sum())
    offsets = np.append(0, sizes.cumsum()).astype(np.int32)
    return pa.StringArray.from_buffers(len(sizes), pa.py_buffer(offsets), pa.py_buffer(values))


def _drawn(path: Path, size: int, seed: int) -> pa.Array:
    """About `size` bytes of rows, from the file's column of strings that holds the most."""
    kinds = (pa.string(), pa.large_string())
    columns = [column for column in pq.read_table(path).columns if column.type in kinds]
    if not columns:
        raise ValueError(f"{path} has no column of strings.")
    pool = max(columns, key=lambda c: c.nbytes).drop_null().cast(pa.string()).combine_chunks()
    rows = max(size * len(pool) // pool.nbytes, 2)
    return pool.take(np.random.default_rng(seed).integers(len(pool), size=rows))


def pairs(options: Options, size: int) -> dict[str, list[pa.Array]]:
    """Each side has about `size` bytes. Generated names have 5 to 25 letters."""
    rng = np.random.default_rng(0)
    found = {
        "generated names": [letters(rng.integers(5, 26, size // 15), seed) for seed in (1, 2)],
        "1 kB": [letters(np.full(max(size // 1024, 2), 1024), seed) for seed in (1, 2)],
    }
    if options.names:
        found["real names"] = [_drawn(options.names, size, seed) for seed in (1, 2)]
    return found


def documents(options: Options, size: int) -> dict[str, pa.Array]:
    found = {shape: data.text(shape, size).plain for shape in ("long", "skewed")}
    return found | ({"real text": _drawn(options.texts, size, 1)} if options.texts else {})
