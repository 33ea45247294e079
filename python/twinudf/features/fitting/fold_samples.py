"""Finds training rows in which some column has changed, and which would get another fold.

One such row looks like a new row with a key and a target that were fitted before. Many do not,
since new rows also bring pairs of key and target that were never fitted. Every sample here has the
pairs with the least hashes, so that samples of different data can be compared.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

SAMPLE_SIZE = 512
_FALSE_POSITIVE_RATE = 1e-6


class KeyGroup(NamedTuple):
    """The rows that share their keys and targets."""

    keys: int
    """The hash of those."""
    rows: int
    content: int
    """The least of the rows' shares of the digest of contents."""


Sample = Sequence[Sequence[int]]


def merged(samples: Iterable[Sequence[int]]) -> list[list[int]]:
    found: dict[int, list[int]] = {}
    for keys, rows, content in samples:
        _, more, other = found.get(keys, (keys, 0, content))
        found[keys] = [keys, rows + more, min(content, other)]
    return sorted(found.values())[:SAMPLE_SIZE]


def have_changed(fitted: Sample, given: Sample) -> bool:
    """Whether the `given` rows are fitted ones, some of which have another content now."""
    known = {group[0]: KeyGroup(*group) for group in fitted}
    changed = 0
    for keys, _, content in given:
        if keys in known:
            changed += known[keys].rows == 1 and content != known[keys].content
        elif len(known) < SAMPLE_SIZE or keys < fitted[-1][0]:
            return False
    # By Good and Turing, new rows meet a pair that was fitted once, or else a new one, at odds of
    # twice the pairs that were fitted twice to those that were fitted once.
    pairs = Counter(group.rows for group in known.values())
    odds = 2 * (pairs[2] + 3 * pairs[2] ** 0.5 + 5)  # with a margin for the sample's size
    return bool((odds / (odds + pairs[1])) ** changed < _FALSE_POSITIVE_RATE)
