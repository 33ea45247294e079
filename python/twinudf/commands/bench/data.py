"""Seeded benchmark input, with the right answers known by construction."""

from __future__ import annotations

from dataclasses import dataclass
from urllib.parse import quote, quote_plus

import numpy as np
import pyarrow as pa

SHAPES = ("short", "long", "skewed")

# A column repeats a block of at most this size, which is far more than a cache can learn.
BLOCK_BYTES = 32 << 20
_VOCABULARY = 4096


@dataclass(frozen=True)
class Text:
    """The same rows in three spellings."""

    plain: pa.Array
    form: pa.Array
    quoted: pa.Array


def text(shape: str, size: int, *, measured: str = "plain", dirty: bool = False) -> Text:
    """Random words, some multi-byte and some reserved, whose `measured` spelling has `size` bytes.

    Rows are 20-100 bytes (short), 1-3 kB (long), or Pareto with shape 1.1 and scale 40, cut at
    1 MiB (skewed). With `dirty`, one word in a thousand holds a Latin-1 escape.
    """
    rng = np.random.default_rng(7)
    plain = [_word(rng) for _ in range(_VOCABULARY)]
    spellings = {
        "plain": plain,
        "form": [quote_plus(word) for word in plain],
        "quoted": [quote(word, safe="") for word in plain],
    }
    if dirty:
        spellings["plain"][:4] = ["caf\ufffd "] * 4
        spellings["form"][:4] = ["caf%E9+"] * 4
    widths = {key: np.array([len(w.encode()) for w in words]) for key, words in spellings.items()}
    picks = rng.integers(_VOCABULARY, size=int(size / widths[measured].mean()))
    starts = {key: np.append(0, width[picks].cumsum()) for key, width in widths.items()}
    ends = _row_lengths(shape, size, rng).cumsum()
    cuts = np.searchsorted(starts[measured], [0, *ends[ends < starts[measured][-1]]])
    cuts = np.append(cuts, len(picks))

    def column(key: str) -> pa.Array:
        values = pa.array(spellings[key]).take(picks).buffers()[2][: starts[key][-1]]
        offsets = pa.py_buffer(starts[key][cuts].astype(np.int32))
        return pa.StringArray.from_buffers(len(cuts) - 1, offsets, values)

    return Text(column("plain"), column("form"), column("quoted"))


def vectors(dimensions: int, size: int, seed: int) -> pa.Array:
    rows = max(size // 4 // dimensions, 2)
    values = np.random.default_rng(seed).standard_normal(rows * dimensions, np.float32)
    return pa.ListArray.from_arrays(np.arange(rows + 1, dtype=np.int32) * dimensions, values)


def cosines(a: pa.Array, b: pa.Array) -> np.ndarray:
    x, y = (side.flatten().to_numpy().astype(float).reshape(len(side), -1) for side in (a, b))
    return np.asarray((x * y).sum(1) / np.sqrt((x * x).sum(1) * (y * y).sum(1)))


def decimals(precision: int, size: int) -> tuple[pa.Array, pa.Array]:
    """Values of scale 4 and up to 18 digits, and their fractions."""
    unscaled = np.random.default_rng(3).integers(1 - 10**18, 10**18, max(size // 16, 2))
    values, fractions = (
        pa.array(numbers).cast(pa.decimal128(19)).view(pa.decimal128(precision, 4))
        for numbers in (unscaled, np.fmod(unscaled, 10**4))
    )
    return values, fractions


def rankings(groups: int) -> dict[str, np.ndarray]:
    """Contiguous groups of 20-218 rows, a quarter of them relevant, with scores that tell."""
    rng = np.random.default_rng(5)
    ids = np.repeat(np.arange(groups, dtype=np.int32), rng.integers(20, 219, groups))
    labels = (rng.random(len(ids), np.float32) < 0.25).astype(np.float32)
    return {
        "group": ids,
        "label": labels,
        "score": labels + rng.standard_normal(len(ids), np.float32),
    }


def repeated(block: pa.Array, times: int) -> pa.Array:
    return pa.concat_arrays([block] * times)


def blocks(size: int) -> tuple[int, int]:
    """The size of a block and the number of repeats for a column of `size` bytes."""
    times = -(-size // BLOCK_BYTES)
    return size // times, times


def _word(rng: np.random.Generator) -> str:
    alphabet = list("abcdefghijklmnopqrstuvwxyz0123456789" * 5 + "é中ж😀/?&=:%")
    return "".join(rng.choice(alphabet, rng.integers(2, 10))) + " "


def _row_lengths(shape: str, size: int, rng: np.random.Generator) -> np.ndarray:
    if shape == "short":
        return rng.integers(20, 101, size // 20)
    if shape == "long":
        return rng.integers(1000, 3001, size // 1000 + 1)
    return np.minimum((rng.pareto(1.1, size // 40) + 1) * 40, 1 << 20).astype(np.int64)
