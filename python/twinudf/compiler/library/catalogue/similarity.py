"""The catalogue's measures of two strings."""

from __future__ import annotations

from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.catalogue.calls import each_pair, for_pairs, options
from twinudf.compiler.library.registry import catalogue_function, implements, inline
from twinudf.compiler.library.text import codes

_MOST_CELLS = 2**20  # past this, the kernels' use of whole words repays the trip to Python


def _characters(a: str, b: str) -> tuple[list[int], list[int]]:
    """Those of the longer one come first."""
    first, second = list(codes(a)), list(codes(b))
    if len(first) * len(second) > _MOST_CELLS:
        raise p.HandOver("a measure of similarity met two long strings")
    return (first, second) if len(first) >= len(second) else (second, first)


def _edits(a: str, b: str, replacement: int, swaps: bool) -> int:
    down, across = _characters(a, b)
    above = list(range(len(across) + 1))
    older, row = above.copy(), above.copy()
    for i in range(len(down)):
        row[0] = i + 1
        for j in range(len(across)):
            cell = min(
                min(above[j + 1], row[j]) + 1, above[j] + replacement * (down[i] != across[j])
            )
            if swaps and i > 0 and j > 0 and down[i] == across[j - 1] and down[i - 1] == across[j]:
                cell = min(cell, older[j - 1] + 1)
            row[j + 1] = cell
        older, above, row = above, row, older
    return above[len(across)]


def _levenshtein(a: str, b: str, threshold: int) -> int:
    distance = _edits(a, b, 1, False)
    return -1 if 0 <= threshold < distance else distance


@implements(catalogue_function("levenshtein"))
@inline
def levenshtein(a: list[Any] | str, b: list[Any] | str, /, *, threshold: Any = None) -> list[Any]:
    return each_pair(_levenshtein, a, b, *options("levenshtein", threshold))


def _osa_distance(a: str, b: str) -> int:
    return _edits(a, b, 1, True)


def _fuzz_ratio(a: str, b: str) -> float:
    return (1 - float(_edits(a, b, 2, False)) / max(len(a) + len(b), 1)) * 100


def _damerau_levenshtein(a: str, b: str) -> int:
    """By Lowrance and Wagner's table. Each column keeps the last row that matched it."""
    down, across = _characters(a, b)
    width = len(across) + 1
    table, matched_rows = list(range(width)), [0] * width
    for i in range(1, len(down) + 1):
        table.append(i)
        column = 0
        for j in range(1, width):
            at, row, is_same = i * width + j, matched_rows[j], down[i - 1] == across[j - 1]
            cell = min(
                min(table[at - 1], table[at - width]) + 1, table[at - width - 1] + 1 - is_same
            )
            if row > 0 and column > 0:
                cell = min(cell, table[(row - 1) * width + column - 1] + i - row + j - column - 1)
            if is_same:
                matched_rows[j], column = i, j
            table.append(cell)
    return table[len(table) - 1]


def _hamming(a: str, b: str) -> int:
    longer, shorter = _characters(a, b)
    return len(longer) - sum(longer[at] == shorter[at] for at in range(len(shorter)))


def _jaro(a: str, b: str) -> float:
    longer, shorter = _characters(a, b)
    reach, is_taken = max(len(longer) // 2 - 1, 0), [False] * len(longer)
    paired = []
    for j in range(len(shorter)):
        for i in range(max(j - reach, 0), min(j + reach + 1, len(longer))):
            if longer[i] == shorter[j] and not is_taken[i]:
                is_taken[i] = True
                paired.append(shorter[j])
                break
    if not paired:
        return float(not longer)
    taken = [longer[i] for i in range(len(longer)) if is_taken[i]]
    common, crossed = float(len(paired)), sum(taken[k] != paired[k] for k in range(len(paired)))
    return (common / len(longer) + common / len(shorter) + (common - crossed // 2) / common) / 3


def _jaro_winkler(a: str, b: str) -> float:
    jaro, prefix = _jaro(a, b), 0
    while prefix < min(4, len(a), len(b)) and a[prefix] == b[prefix]:
        prefix += 1
    return jaro if jaro <= 0.7 else jaro + prefix * 0.1 * (1 - jaro)


def _grams(text: str, n: int) -> set[str]:
    return {text[at : at + n] for at in range(max(len(text) - n, 0) + 1)}


def _jaccard(a: str, b: str, n: int) -> float:
    first, second = _grams(a, n), _grams(b, n)
    common = float(len(first & second))
    return common / (len(first) - common + len(second))


@implements(catalogue_function("jaccard"))
@inline
def jaccard(a: list[Any] | str, b: list[Any] | str, /, *, n: Any = 2) -> list[Any]:
    return each_pair(_jaccard, a, b, *options("jaccard", n))


for_pairs("osa_distance", _osa_distance)
for_pairs("fuzz_ratio", _fuzz_ratio)
for_pairs("damerau_levenshtein", _damerau_levenshtein)
for_pairs("hamming", _hamming)
for_pairs("jaro", _jaro)
for_pairs("jaro_winkler", _jaro_winkler)
