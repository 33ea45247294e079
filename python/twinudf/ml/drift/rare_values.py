"""The rare parts of a column, such as a label's clicks.

One can vanish and hardly move a distance, so each is compared by ratio with the profile.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from twinudf.ml.drift.counting import Counts

# Among many values, such as a shop's items, rare ones come and go as a matter of course.
_FEW_VALUES = 10
# The other measures see a larger part vanish.
_RARE_VALUE, _RARE_REST = 0.1, 0.05


class Part(NamedTuple):
    """It has `old` of the profile's `n` values, and `new` of the new data's `m`."""

    old: int
    n: int
    new: int
    m: int

    @property
    def drop(self) -> float:
        """How much of its share it has lost: 1 if all, and under 0 if it has grown."""
        return 1 - self.new * self.n / (self.old * self.m)

    @property
    def log_likelihood_ratio(self) -> float:
        """Minus the logarithm of Chernoff's bound on the chance that sampling splits its rows so
        unevenly. Unlike a normal approximation, it holds for a count of 0."""
        each = (self.old + self.new) / (self.n + self.m)
        sides = (self.old, self.n), (self.new, self.m)
        return sum(count * math.log(count / (size * each)) for count, size in sides if count)


def parts(old: Counts, new: Counts) -> list[Part]:
    """The rows that are not NULL, those that lack the commonest value, and each of a few values,
    as far as they are rare in the profile."""
    n, m = old.present, new.present
    rests = [Part(n, n + old.nulls, m, m + new.nulls)]
    values = []
    if n and m:
        top, used = old.bins.argmax(), np.flatnonzero(old.bins)
        rests.append(Part(n - int(old.bins[top]), n, m - int(new.bins[top]), m))
        if len(used) <= _FEW_VALUES:
            values = [Part(int(old.bins[i]), n, int(new.bins[i]), m) for i in used]
    rare = [part for part in rests if 0 < part.old <= _RARE_REST * part.n]
    rare += [part for part in values if part.old <= _RARE_VALUE * n]
    return list(dict.fromkeys(rare))
