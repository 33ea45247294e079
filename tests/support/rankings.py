"""The ranking metrics by their definitions, averaged by trying every order of the ties."""

import itertools
import math
from statistics import fmean

LIKE_XGBOOST = ("twinudf", "xgboost")
CONVENTIONS = (*LIKE_XGBOOST, "sklearn", "trec", "spark")
BY_RANK = ("ndcg", "average_precision", "precision_at_k", "recall_at_k", "reciprocal_rank")
AREAS = ("auc", "aucpr")


def of_one_order(name, ranked, labels, k, convention):
    """`ranked` holds the labels of the retrieved items, best first, and `labels` those of all."""
    exponential = convention in (*LIKE_XGBOOST, "spark")
    relevant, top = sum(label > 0 for label in labels), ranked[:k]
    hits = [rank for rank, label in enumerate(top, 1) if label > 0]

    def dcg(order):
        gains = [2**label - 1 if exponential else label for label in order]
        return math.fsum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains, 1))

    if not relevant:
        return float(convention == "xgboost" and name in BY_RANK[:2])
    if name == "ndcg":
        return dcg(top) / dcg(sorted(labels, reverse=True)[:k])
    if name == "average_precision":
        divisor = min(relevant, k or relevant) if exponential else relevant
        return math.fsum(count / rank for count, rank in enumerate(hits, 1)) / divisor
    if name == "precision_at_k":
        return len(hits) / ((len(top) if convention in LIKE_XGBOOST or not k else k) or 1)
    if name == "recall_at_k":
        return len(hits) / relevant
    return 1 / hits[0] if hits else 0.0


def takes_negative(name, convention):
    takers = {"trec": (*BY_RANK, *AREAS), "sklearn": (*BY_RANK[1:], *AREAS), "spark": AREAS}
    return name in takers.get(convention, ())


def shares(name, labels, convention):
    """How much of a positive each label is, for an area."""
    if convention in LIKE_XGBOOST:
        return [min(label, 1) for label in labels]
    if (name, convention, len(set(labels))) == ("auc", "sklearn", 2):
        return [label == max(labels) for label in labels]
    return [label > (0.5 if convention == "spark" else 0) for label in labels]


def area(name, scores, labels, convention):
    items = list(zip(scores, shares(name, labels, convention), strict=True))
    positives = sum(share for _, share in items)
    if positives in (0, len(items)):
        return None
    if name == "auc":
        keyed = [((score is not None, score or 0), share) for score, share in items]
        won = sum(p * (1 - n) * ((a > b) + (a == b) / 2) for a, p in keyed for b, n in keyed)
        return won / positives / (len(items) - positives)
    total = hits = seen = 0
    for score in sorted({score for score in scores if score is not None}, reverse=True):
        more, tied = sum(share for other, share in items if other == score), scores.count(score)
        after = (hits + more) / (seen + tied)
        if convention in LIKE_XGBOOST:  # Simpson's rule along the tie
            steps = [(hits + more * t / 2000) / (seen + tied * t / 2000 or 1) for t in range(2001)]
            inner = 4 * sum(steps[1::2]) + 2 * sum(steps[2:-1:2])
            height = (steps[0] + inner + steps[-1]) / 6000 if seen else after
        else:
            height = (hits / seen + after) / 2 if convention == "spark" and seen else after
        total, hits, seen = total + more * height, hits + more, seen + tied
    return total / positives


def expected(name, scores, labels, k=None, convention="twinudf"):
    if convention == "trec" and all(label is None for label in labels):
        return None
    labels = [label or 0 for label in labels]
    if name not in BY_RANK:
        return area(name, scores, labels, convention)
    labels = [max(label, 0) for label in labels]
    if convention == "twinudf" and not any(labels):
        return None
    ties = [
        [label for other, label in zip(scores, labels, strict=True) if other == score]
        for score in sorted({score for score in scores if score is not None}, reverse=True)
    ]
    return fmean(
        of_one_order(name, list(itertools.chain(*order)), labels, k, convention)
        for order in itertools.product(*map(itertools.permutations, ties))
    )
