"""The areas under the ROC and precision-recall curves of all the rows, with a weight for each.

The scores are cut into ranges. Given the weight above it, a range's share needs no other range.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

import numpy as np

from twinudf.metrics import threads
from twinudf.metrics.request import Request
from twinudf.metrics.tables import Rows

# Adding weights in blocks of this size keeps rounding errors under 1e-12. Counts add up exactly,
# and in larger blocks threads wait less for the GIL.
_WEIGHTS_BLOCK, _COUNTS_BLOCK = 1 << 13, 1 << 18

# Keeps the product of two tiny weights from underflowing. That of the largest still fits.
_SCALE = 2.0**600


@dataclass
class Curve:
    """Walks down the ties, best first, from below `positive` and `negative` weight."""

    convention: str
    positive: float = 0.0
    negative: float = 0.0
    discordant: float = 0.0
    """The weight of the pairs in which the negative wins, with a tie as half, times _SCALE."""
    precision: float = 0.0
    """The integral of precision over the weight of the positives."""
    block: int = _WEIGHTS_BLOCK

    def add(self, positive: Any, negative: Any, xp: Any = np, *, retrieved: bool = True) -> None:
        """Takes the weights of some more ties."""
        block = self.block if xp is np else max(len(positive), 1)
        for start in range(0, len(positive), block):
            self._add(
                positive[start : start + block], negative[start : start + block], xp, retrieved
            )

    def _add(self, positive: Any, negative: Any, xp: Any, retrieved: bool) -> None:
        hits, misses = (xp.concatenate([xp.zeros(1), w.cumsum()]) for w in (positive, negative))
        hits += self.positive
        misses += self.negative
        self.positive, self.negative = float(hits[-1]), float(misses[-1])
        chosen = xp.flatnonzero(positive > 0)
        positive, negative, hits, misses = (a[chosen] for a in (positive, negative, hits, misses))
        self.discordant += float((positive * _SCALE * (misses + negative / 2)).sum())
        if retrieved:
            precisions = self._mean_precisions(
                positive, positive + negative, hits, hits + misses, xp
            )
            self.precision += float((positive * precisions).sum())

    def _mean_precisions(self, positive: Any, tied: Any, hits: Any, above: Any, xp: Any) -> Any:
        """As RankingMetric::curve_height has it for rows of equal weight."""
        after = (hits + positive) / (above + tied)
        if self.convention in ("sklearn", "trec"):
            return after
        top = above == 0
        above = xp.where(top, 1.0, above)
        if self.convention == "spark":
            return xp.where(top, after, (hits / above + after) / 2)
        share = positive / tied
        return xp.where(top, after, share + (hits - above * share) * xp.log1p(tied / above) / tied)


def starts(totals: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    """From each range's positive and negative weight, those above each range and then in all."""
    return list(accumulate(totals, lambda a, b: (a[0] + b[0], a[1] + b[1]), initial=(0.0, 0.0)))


def areas(
    shares: Iterable[tuple[float, float]], positive: float, negative: float
) -> dict[str, float]:
    """From each range's `discordant` and `precision`. NaN if there is one class."""
    if not (positive > 0 and negative > 0):
        return {"auc": math.nan, "aucpr": math.nan}
    discordant, precision = map(math.fsum, zip(*shares, strict=True))
    return {
        "auc": max(1 - discordant / (positive * _SCALE) / negative, 0.0),
        "aucpr": min(precision / positive, 1.0),
    }


def evaluate(rows: Rows, request: Request, cores: int) -> dict[str, float]:
    found = _evaluate(_as_classes(rows, request.positive_above), request.convention, cores)
    if request.takes_any_two and math.isnan(found["auc"]):
        classes = rows.xp.unique(rows.values["label"])
        if len(classes) == 2:
            found["auc"] = _evaluate(_as_classes(rows, classes[0]), request.convention, cores)[
                "auc"
            ]
    return found


def _as_classes(rows: Rows, threshold: Any) -> Rows:
    """In each label's place, whether it is a positive, or the share of one if some are shares."""
    labels = rows.values["label"]
    if threshold is None and labels.dtype.kind == "f" and ((labels > 0) & (labels < 1)).any():
        labels = rows.xp.minimum(labels, 1).astype(np.float64)
    else:
        labels = labels > (0 if threshold is None else threshold)
    return replace(rows, values={**rows.values, "label": labels})


def _is_unweighted(rows: Rows) -> bool:
    """Whether each row counts as one positive or one negative."""
    return "weight" not in rows.values and rows.values["label"].dtype.kind == "b"


def _evaluate(rows: Rows, convention: str, cores: int) -> dict[str, float]:
    xp, unscored = rows.xp, rows.nulls.get("score")
    scored = rows if unscored is None else rows.take(~unscored)
    scores = scored.values["score"]
    sample: Any = np.sort(scores[:: len(scores) // 4096 + 1])[::-1] if cores > 1 else []
    splits = sorted(set(sample[len(sample) // cores :: len(sample) // cores + 1]), reverse=True)

    def ties_of(high: Any, low: Any) -> tuple[Any, Any]:
        if high is None and low is None:
            return _ties(scored)
        inside = (scores >= low if low is not None else True) & (
            scores < high if high is not None else True
        )
        return _ties(scored.take(np.flatnonzero(inside)))

    ranges = threads.map_ranges([None, *splits, None], ties_of, cores)
    if unscored is not None:
        ranges.append(tuple(w.sum(keepdims=True) for w in _weights(rows.take(unscored))))
    above = starts([(float(p.sum()), float(n.sum())) for p, n in ranges])

    block = _COUNTS_BLOCK if _is_unweighted(rows) else _WEIGHTS_BLOCK

    def share(number: int, _: int) -> tuple[float, float]:
        curve = Curve(convention, *above[number], block=block)
        curve.add(*ranges[number], xp, retrieved=number <= len(splits))
        return curve.discordant, curve.precision

    return areas(threads.map_ranges(range(len(above)), share, cores), *above[-1])


def _weights(rows: Rows) -> tuple[Any, Any]:
    share = rows.values["label"]
    weight = rows.values["weight"].astype(np.float64) if "weight" in rows.values else 1.0
    return share * weight, (1.0 - share) * weight


def _ties(rows: Rows) -> tuple[Any, Any]:
    """The positive and the negative weight of each score, best first."""
    xp, scores = rows.xp, rows.values["score"]
    if not len(rows):
        return xp.empty(0), xp.empty(0)
    if _is_unweighted(rows):
        return _unweighted_ties(scores, rows.values["label"], xp)
    order = xp.argsort(scores)[::-1]
    scores = scores[order]
    firsts = xp.flatnonzero(xp.concatenate([xp.ones(1, bool), scores[1:] != scores[:-1]]))
    positive, negative = (xp.add.reduceat(weights[order], firsts) for weights in _weights(rows))
    return positive, negative


def _unweighted_ties(scores: Any, relevant: Any, xp: Any) -> tuple[Any, Any]:
    """Sorts scores alone, which is far faster, and makes one step of each run of negatives."""
    values, counts = xp.unique(scores[relevant], return_counts=True)
    others = xp.sort(scores[~relevant])
    edges = xp.empty(2 * len(values) + 2)
    edges[0], edges[-1] = 0, len(others)
    edges[1:-1:2] = xp.searchsorted(others, values, "left")
    edges[2:-1:2] = xp.searchsorted(others, values, "right")
    positive = xp.zeros(len(edges) - 1)
    positive[1::2] = counts
    return positive[::-1], xp.diff(edges)[::-1]
