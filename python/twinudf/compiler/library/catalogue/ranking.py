"""The catalogue's ranking metrics, with the terms and order of native/functions/ranking.hpp."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from typing import Any

from twinudf.catalogue.ranking import CONVENTION
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.registry import catalogue_function, implements
from twinudf.errors import BadRowError

_CONVENTIONS = CONVENTION.choices
_LIKE_XGBOOST = ("twinudf", "xgboost")
_EXPONENTIAL = (*_LIKE_XGBOOST, "spark")
_NO_CUTOFF = 2**31 - 1


def _numbers(items: Any, missing: float) -> list[float]:
    for x in items if isinstance(items, list) else [""]:
        if x is not None and type(x) is not float and type(x) is not int:
            p.refuse("a ranking metric of anything but lists of numbers", "Pass [scores].")
    return [float(x) if isinstance(x, int | float) else missing for x in items]


def _discounts(above: int, count: int) -> float:
    total = 0.0
    for rank in range(above + 1, above + count + 1):
        total += 1 / math.log2(rank + 1)
    return total


def _reciprocals(above: int, count: int) -> float:
    total = 0.0
    for rank in range(above + 1, above + count + 1):
        total += 1 / rank
    return total


def _gain(label: float, exponential: bool) -> float:
    if not exponential:
        return label
    return p.c_pow(2.0, label) - 1 if label >= 1 else p.c_expm1(label * math.log(2))


def _relevance(name: str, labels: list[float], convention: str) -> list[float]:
    """Of each label, from 0 to 1."""
    if name.startswith("auc") and convention in _LIKE_XGBOOST:
        return [min(label, 1.0) for label in labels]
    floor = 0.5 if name.startswith("auc") and convention == "spark" else 0.0
    if name == "auc" and convention == "sklearn" and len(labels) > 0:
        low, high = min(labels), max(labels)
        if low < high and not any(low < label < high for label in labels):
            floor = low
    return [1.0 if label > floor else 0.0 for label in labels]


def _takes_negative(name: str, convention: str) -> bool:
    if convention == "spark":
        return name.startswith("auc")
    return convention == "trec" or (convention == "sklearn" and name != "ndcg")


def _term(
    name: str, convention: str, shown: int, above: int, tied: int, hits_above: float, hits: float
) -> float:
    """The share of a relevant item, which is one of the `hits` among `tied` items."""
    if name == "ndcg":
        return _discounts(above, shown) / tied
    if name == "auc":
        return above - hits_above + 0.5 * (tied - hits)
    if name == "average_precision":
        if tied == 1:
            return (hits_above + 1.0) / (above + 1.0)
        chance = (hits - 1.0) / (tied - 1.0)
        excess = hits_above + 1.0 - chance * (above + 1.0)
        return (chance * shown + excess * _reciprocals(above, shown)) / tied
    if name == "reciprocal_rank":
        total, none_yet = 0.0, 1.0
        for place in range(0 if hits_above > 0 else shown):
            hit = hits / (tied - place)
            total, none_yet = total + none_yet * hit / (above + place + 1.0), none_yet * (1 - hit)
        return total / hits
    if name == "aucpr":
        after, share = (hits_above + hits) / (above + tied), hits / tied
        if above > 0 and convention == "spark":
            return (hits_above / above + after) / 2
        if above > 0 and convention in _LIKE_XGBOOST:
            return share + (hits_above - above * share) * p.c_log1p(tied / above) / tied
        return after
    return shown / tied


def _metric(
    name: str, scores: list[float], labels: list[float], k: int, convention: str
) -> float | None:
    """An item that was not retrieved has NaN for its score."""
    cutoff, exponential = k or _NO_CUTOFF, convention in _EXPONENTIAL
    ranked = sorted([-x for x in scores if x == x])
    relevance, relevant = _relevance(name, labels, convention), 0.0
    hits = [0.0] * len(ranked)  # at the first place of each tie
    for at, x in enumerate(scores):
        relevant += relevance[at]
        if x == x and relevance[at] > 0:
            hits[bisect_left(ranked, -x)] += relevance[at]
    before = [0.0] * (len(ranked) + 1)
    for place in range(len(ranked)):
        before[place + 1] = before[place] + hits[place]
    found, irrelevant = before[len(ranked)], len(labels) - relevant
    if name.startswith("auc") and relevant * irrelevant == 0:
        return None
    if convention == "twinudf" and relevant == 0:
        return None
    total, divisor = 0.0, relevant
    for at, x in enumerate(scores):
        if x == x and relevance[at] > 0 and (above := bisect_left(ranked, -x)) < cutoff:
            tied = bisect_right(ranked, -x) - above
            shown = min(tied, cutoff - above)
            weight = _gain(labels[at], exponential) if name == "ndcg" else relevance[at]
            total += weight * _term(
                name, convention, shown, above, tied, before[above], hits[above]
            )
    if name == "ndcg":
        divisor, best = 0.0, sorted([-label for label in labels if label > 0])
        for above in range(min(len(best), cutoff)):
            divisor += _gain(-best[above], exponential) * _discounts(above, 1)
    elif name == "reciprocal_rank":
        divisor = 1.0
    elif name == "average_precision" and exponential:
        divisor = min(relevant, float(cutoff))
    elif name == "precision_at_k":
        by_size = k == 0 or (convention in _LIKE_XGBOOST and len(ranked) < k)
        divisor = float(len(ranked) if by_size else k)
    elif name == "auc":
        divisor = relevant * irrelevant
        lost = (relevant - found) * (irrelevant + len(ranked) - found) / 2
        total = divisor - total - lost
    if divisor > 0:
        return min(max(total / divisor, 0.0), 1.0)
    return float(convention == "xgboost" and (name == "ndcg" or name == "average_precision"))


def _row(name: str, scores: Any, labels: Any, k: int, convention: str) -> float | None:
    if scores is None or labels is None:
        return None
    exponential = name == "ndcg" and convention in _EXPONENTIAL
    largest = 900.0 if exponential else 9.999999680285692e37  # 1e38 as a float32
    smallest = -largest if _takes_negative(name, convention) else 0.0
    grades = _numbers(labels, 0.0 if convention == "trec" else math.nan)
    if (
        len(scores) != len(labels)
        or any(x != x for x in _numbers(scores, 0.0))
        or not all(smallest <= label <= largest for label in grades)
    ):
        raise BadRowError
    if convention == "trec" and all(label is None for label in labels):
        return None
    return _metric(name, _numbers(scores, math.nan), grades, k, convention)


def _rows(name: str, scores: list[Any], labels: list[Any], k: Any, convention: str) -> list[Any]:
    if k is not None and type(k) is not int:
        p.refuse("a cutoff that is not an int", "Pass int(k).")
    cutoff = k if isinstance(k, int) else 0
    if len(scores) != len(labels) or convention not in _CONVENTIONS or (k is not None and k < 1):
        raise p.HandOver(
            "a ranking metric takes equal numbers of lists, a positive k, a convention"
        )
    return [_row(name, scores[r], labels[r], cutoff, convention) for r in range(len(scores))]


def _with_cutoff(name: str) -> None:
    @implements(catalogue_function(name))
    def metric(
        scores: list[Any], labels: list[Any], *, k: Any = None, convention: str = "twinudf"
    ) -> list[Any]:
        return _rows(name, scores, labels, k, convention)


def _area(name: str) -> None:
    @implements(catalogue_function(name))
    def area(scores: list[Any], labels: list[Any], *, convention: str = "twinudf") -> list[Any]:
        return _rows(name, scores, labels, None, convention)


for _name in ("ndcg", "average_precision", "precision_at_k", "recall_at_k", "reciprocal_rank"):
    _with_cutoff(_name)
_area("auc")
_area("aucpr")
