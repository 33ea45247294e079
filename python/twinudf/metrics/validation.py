"""The rows that no metric can take. The conditions serve NumPy, CuPy and Spark columns alike."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from twinudf.metrics.request import LARGEST, Request


class Problem(NamedTuple):
    role: str
    text: str
    """It follows "N rows"."""


class BadInputError(ValueError):
    pass


UNEVEN_WEIGHT = Problem(
    "weight",
    "whose weight is not the least of their group. Rows have weights of their own only in "
    "logloss and rmse, and in auc and aucpr with no group",
)

_NEGATIVE_LABEL = Problem(
    "label",
    'with a negative value. Clip it at 0, or pass convention="trec", "sklearn" (not for ndcg) or '
    '"spark" (only for auc and aucpr)',
)

_NO_PROBABILITY = {
    "score": "outside 0 to 1. logloss needs probabilities, so apply the sigmoid to logits first",
    "label": "outside 0 to 1, which logloss does not take",
}


def conditions(
    request: Request,
    values: Mapping[str, Any],
    nulls: Mapping[str, Any],
    is_nan: Callable[[Any], Any],
) -> Iterator[tuple[Problem, Any]]:
    """Each problem, and which rows have it. `nulls` may leave out a column that has none."""
    yield (
        Problem(
            "score",
            "with NaN. For a row that was not retrieved, use NULL (in pandas, the Float64 dtype)",
        ),
        is_nan(values["score"]),
    )
    has_loss = request.has("logloss", "rmse")
    nullable = [] if has_loss else ["score", *["label"] * (request.convention == "trec")]
    for role in ("score", "label", "weight", "group", "item"):
        if role in nulls and role not in nullable:
            yield Problem(role, "with NULL"), nulls[role]
    if request.has("logloss"):
        for role, text in _NO_PROBABILITY.items():
            column = values[role]
            yield Problem(role, text), ((column < 0) | (column > 1)) & ~is_nan(column)
    elif has_loss:
        column = values["score"]
        beyond = ((column < -LARGEST) | (column > LARGEST)) & ~is_nan(column)
        yield Problem("score", f"with a value beyond {LARGEST:g}"), beyond
    for role, largest in (("label", request.largest_label), ("weight", LARGEST)):
        if role in values:
            column = values[role]
            yield Problem(role, "with NaN"), is_nan(column)
            if role == "weight":
                yield Problem(role, "with a negative value"), column < 0
            elif all(metric.takes_negative for metric in request.metrics):
                yield Problem(role, f"with a value under {-LARGEST:g}"), column < -LARGEST
            else:
                yield _NEGATIVE_LABEL, column < 0
            yield (
                Problem(role, f"with a value over {largest:g}"),
                (column > float(largest)) & ~is_nan(column),
            )


def raise_if_any(request: Request, counts: Mapping[Problem, int]) -> None:
    """Raises BadInputError if any count is positive."""
    if lines := [
        f"The {role} column {request.columns[role]!r} has {count:,} row{'s' * (count > 1)} {text}."
        for (role, text), count in counts.items()
        if count
    ]:
        raise BadInputError(" ".join(lines))
