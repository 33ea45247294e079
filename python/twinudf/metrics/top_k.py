"""Hit rate and coverage, which ask whether any row of some set is among a group's first k.

The set is a group's relevant rows, or the rows of one item. Where the cutoff falls inside a tie,
the answer is a probability over the orders of that tie. If `shown` of its `tied` places are within
the cutoff, a row is left out with the chance 1 - shown / (tied - earlier), given that `earlier`
rows of the set have been left out. The product of these is the chance that all the set is left out.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from twinudf.metrics.request import Request
from twinudf.metrics.tables import Rows

NO_CUTOFF = 1 << 62
LOG_ZERO = -1000.0
"""A finite number whose exponential is 0."""


def hit_chances(rows: Rows, offsets: Any, k: int | None) -> Any:
    """For each group between `offsets`, the chance of a relevant row among its first k."""
    xp, count, score = rows.xp, len(offsets) - 1, rows.values["score"].astype(np.float64)
    if "score" in rows.nulls:
        score[rows.nulls["score"]] = math.nan  # which compares as false
    group = group_numbers(offsets, xp)
    relevant = xp.flatnonzero((rows.values["label"] > 0) & ~xp.isnan(score))
    best = xp.full(count, -math.inf)
    xp.maximum.at(best, group[relevant], score[relevant])
    best = best[group]

    def counts(chosen: Any) -> Any:
        return xp.diff(xp.concatenate([xp.zeros(1, np.int64), chosen.cumsum()])[offsets])

    above, tied = counts(score > best), counts(score == best)
    owners = group[relevant[score[relevant] == best[relevant]]]
    terms = _log_miss(k, above[owners], tied[owners], _earlier(owners, xp), xp)
    return _chance_of_any(terms, owners, count, xp)


def coverage(rows: Rows, request: Request) -> dict[str, float]:
    """Of rows that have been checked, and whose tie-break has been applied."""
    xp = rows.xp
    if not len(rows):
        return shares_of_catalogue(request, [0.0] * len(request.metrics), 0)
    items, item = xp.unique(rows.values["item"], return_inverse=True)
    scored = xp.flatnonzero(~rows.nulls["score"]) if "score" in rows.nulls else xp.arange(len(rows))
    if not len(scored):
        return shares_of_catalogue(request, [0.0] * len(request.metrics), len(items))
    score, group = rows.values["score"], rows.values.get("group", xp.zeros(len(rows), np.int8))
    order = scored[xp.argsort(score[scored])[::-1]]
    order = order[xp.argsort(group[order], kind="stable")]
    score, group, item = score[order], group[order], item[order]
    new_group, new_tie = xp.ones(len(order), bool), xp.ones(len(order), bool)
    new_group[1:] = group[1:] != group[:-1]
    new_tie[1:] = new_group[1:] | (score[1:] != score[:-1])
    starts, tie = xp.flatnonzero(new_tie), new_tie.cumsum() - 1
    tied = xp.diff(xp.concatenate([starts, xp.full(1, len(order), starts.dtype)]))
    above = starts - xp.flatnonzero(new_group)[new_group.cumsum()[starts] - 1]

    def covered(k: int | None) -> float:
        within = (above < (k or NO_CUTOFF))[tie]
        keys = xp.sort(tie[within] * len(items) + item[within])
        ties, owners = keys // len(items), keys % len(items)
        terms = _log_miss(k, above[ties], tied[ties], _earlier(keys, xp), xp)
        return float(_chance_of_any(terms, owners, len(items), xp).sum())

    return shares_of_catalogue(request, [covered(m.k) for m in request.metrics], len(items))


def shares_of_catalogue(request: Request, covered: Sequence[float], items: int) -> dict[str, float]:
    """From the number of items that each metric covers, and the number in the table."""
    size = request.catalogue_size or items
    if size < items:
        raise ValueError(
            f"catalogue_size is {size:,}, and the item column {request.columns['item']!r} has "
            f"{items:,} distinct values."
        )
    return {
        metric.name: count / size if items else math.nan
        for metric, count in zip(request.metrics, covered, strict=True)
    }


def group_numbers(offsets: Any, xp: Any) -> Any:
    """For each row, the number of its group. No group is empty."""
    starts = xp.zeros(int(offsets[-1]), np.int64)
    starts[offsets[1:-1]] = 1
    return starts.cumsum()


def _earlier(keys: Any, xp: Any) -> Any:
    """For each of some sorted keys, how many equal ones come before it."""
    return xp.arange(len(keys)) - xp.searchsorted(keys, keys)


def _log_miss(k: int | None, above: Any, tied: Any, earlier: Any, xp: Any) -> Any:
    chance = xp.maximum((k or NO_CUTOFF) - above, 0) / (tied - earlier)
    certain = chance >= 1
    return xp.where(certain, LOG_ZERO, xp.log1p(-xp.where(certain, 0.0, chance)))


def _chance_of_any(log_misses: Any, owners: Any, count: int, xp: Any) -> Any:
    sums = xp.zeros(count)
    xp.add.at(sums, owners, log_misses)
    return xp.abs(xp.expm1(sums))
