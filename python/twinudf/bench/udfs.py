"""Twelve UDFs, written as people write them, and the columns that they take."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import quote_plus, unquote_plus

import numpy as np
import pyarrow as pa

STOP_WORDS = {"the", "a", "of", "and", "to", "in", "is", "it", "for", "on"}
COUNTRIES = {
    f"{a}{b}": f"Country {a}{b.lower()}" for a in "ABCDEFGHIJKLMNOP" for b in "ABCDEFGHIJKLMNOP"
}


def clean(text: str | None) -> str | None:
    return text.strip().lower() if text is not None else None


def word_count(text: str) -> int:
    return len(text.split())


def initials(name: str) -> str:
    return "".join(part[0].upper() for part in name.split())


def without_stop_words(text: str) -> str:
    return " ".join(word for word in text.split() if word.lower() not in STOP_WORDS)


def price(text: str) -> float:
    try:
        return float(text.replace("$", "").replace(",", ""))
    except ValueError:
        return 0.0


def country(code: str) -> str:
    return COUNTRIES.get(code, "Unknown")


def age_band(age: int) -> str:
    if age < 18:
        return "child"
    if age < 35:
        return "young adult"
    if age < 65:
        return "adult"
    return "senior"


def label(name: str, age: int, latitude: float) -> str:
    return f"{name} ({age}) at {latitude:.2f}"


def decode(url: str) -> str:
    return unquote_plus(url)


def fnv(text: str) -> int:
    h = 0x811C9DC5
    for byte in text.encode():
        h = ((h ^ byte) * 0x01000193) & 0xFFFFFFFF
    return h


def haversine(lat1: float, lon1: float, lat2: float, lon2: float) -> float:
    dlat, dlon = math.radians(lat2 - lat1), math.radians(lon2 - lon1)
    a = math.sin(dlat / 2) ** 2
    a += math.cos(math.radians(lat1)) * math.cos(math.radians(lat2)) * math.sin(dlon / 2) ** 2
    return 2 * 6371 * math.asin(math.sqrt(a))


def mean(scores: list[float]) -> float | None:
    return sum(scores) / len(scores) if scores else None


class Case(NamedTuple):
    function: Callable[..., Any]
    result: str
    columns: tuple[str, ...]


CASES = (
    Case(clean, "string", ("text",)),
    Case(word_count, "int", ("text",)),
    Case(initials, "string", ("name",)),
    Case(without_stop_words, "string", ("text",)),
    Case(price, "double", ("price",)),
    Case(country, "string", ("code",)),
    Case(age_band, "string", ("age",)),
    Case(label, "string", ("name", "age", "lat1")),
    Case(decode, "string", ("url",)),
    Case(fnv, "long", ("text",)),
    Case(haversine, "double", ("lat1", "lon1", "lat2", "lon2")),
    Case(mean, "double", ("scores",)),
)


def table(rows: int) -> pa.Table:
    """One word in a hundred is not ASCII, and one price in twenty is no number."""
    random = np.random.default_rng(0)
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    words = ["".join(random.choice(letters, size)) for size in random.integers(2, 10, 5000)]
    words[:50] = [word + "é" for word in words[:50]]

    def phrases(pool: list[str], least: int, most: int) -> list[str]:
        picks = random.integers(0, len(pool), (rows, most)).tolist()
        sizes = random.integers(least, most + 1, rows).tolist()
        return [" ".join(pool[i] for i in row[:n]) for row, n in zip(picks, sizes, strict=True)]

    texts = phrases(
        [*words[:4000], *map(str.title, words[4000:]), *sorted(STOP_WORDS) * 200], 4, 16
    )
    prices, sizes = random.lognormal(4, 2, rows), random.integers(0, 16, rows)
    offsets = np.concatenate([[0], sizes.cumsum()])
    codes = [*COUNTRIES, "ZZ"]
    return pa.table(
        {
            "text": [f" {text} " if at % 3 == 0 else text for at, text in enumerate(texts)],
            "name": phrases(words, 2, 3),
            "price": [f"${p:,.2f}" if at % 20 else "N/A" for at, p in enumerate(prices)],
            "code": pa.array(codes).take(random.integers(0, len(codes), rows)),
            "age": random.integers(0, 100, rows, np.int32),
            "url": [quote_plus(f"https://example.com/?q={text[:30]}") for text in texts],
            **{name: random.uniform(-80, 80, rows) for name in ("lat1", "lon1", "lat2", "lon2")},
            "scores": pa.ListArray.from_arrays(
                offsets.astype(np.int32), random.random(offsets[-1])
            ),
        }
    )
