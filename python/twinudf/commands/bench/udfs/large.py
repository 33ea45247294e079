"""Two UDFs of the sales that are large: one in its source, and one in what it captures."""

from __future__ import annotations

import linecache
from bisect import bisect_right
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

Wordings = tuple[Callable[..., Any], Callable[..., Any]]

_HISTORY = 300_000
_STYLES = ("RED", "PINK", "BLUE", "WHITE", "VINTAGE", "RETROSPOT", "CHRISTMAS")
_PRODUCTS = ("BAG", "BOX", "HEART", "MUG", "CANDLE", "CARD", "SIGN")

# The opening, the six lines that each style and product get, and the end: 300 lines in all.
_RULES = (
    """\
def sales_score(description, quantity, price):
    if description is None:
        return None
    name = description.upper()
    score = 0
""",
    """\
    if "{style}" in name and "{product}" in name:
        score += {points} if price > {price} else 1
    elif quantity >= {bulk} and name.endswith("{product}"):
        score += min(quantity // {bulk}, {points})
    elif quantity < 0 and price * quantity < -{bulk}:
        score -= 1
""",
    "    return score\n",
)
_RULES_REWORDED = (
    """\
def has_both(name, style, product):
    return style in name and product in name

def sales_score_reworded(description, quantity, price):
    if description is None:
        return None
    name = description.upper()
    total = price * quantity
    score = 0
""",
    """\
    if has_both(name, "{style}", "{product}"):
        points = {points} if price > {price} else 1
        score = score + points
    elif quantity >= {bulk} and name.endswith("{product}"):
        cases = quantity // {bulk}
        score = score + min(cases, {points})
    elif quantity < 0 and total < -{bulk}:
        score = score - 1
""",
    "    return score\n",
)


def sales_score() -> Wordings:
    """Business rules, as they pile up in one function over the years."""
    return _generate("sales_score", *_RULES), _generate("sales_score_reworded", *_RULES_REWORDED)


def _generate(name: str, opening: str, rule: str, end: str) -> Callable[..., Any]:
    rules = (
        rule.format(style=style, product=item, points=2 + n % 9, price=n % 8 + 0.5, bulk=6 + n)
        for n, (style, item) in enumerate(product(_STYLES, _PRODUCTS))
    )
    source, file = "".join([opening, *rules, end]), f"<{name}>"
    # The compiler reads the source from here, as it does that of a notebook's cell.
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    namespace: dict[str, Any] = {"__name__": "__main__"}
    exec(compile(source, file, "exec"), namespace)
    function: Callable[..., Any] = namespace[name]
    return function


def percentile() -> Wordings:
    """Where a sale ranks in a captured list of earlier totals."""
    history = np.sort(np.random.default_rng(0).lognormal(2.2, 1.2, _HISTORY)).tolist()

    def percentile(quantity: int, price: float) -> float:
        return 100 * bisect_right(history, quantity * price) / len(history)

    def share_below(values: list[float], limit: float) -> float:
        rank = bisect_right(values, limit)
        count = len(values)
        return 100 * rank / count

    def percentile_reworded(quantity: int, price: float) -> float:
        total = quantity * price
        return share_below(history, total)

    return percentile, percentile_reworded
