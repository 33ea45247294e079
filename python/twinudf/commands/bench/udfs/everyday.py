"""Everyday row functions for `Series.apply`, as a pandas user would write them.

The first eight keep to what cuDF documents for its UDFs, and are timed. The others are what people
also put behind `.apply`. None was left out for failing on either side.
"""

from __future__ import annotations

import hashlib
import json
import math
import re
from collections.abc import Callable
from datetime import datetime
from typing import Any, NamedTuple
from urllib.parse import urlparse

# Hints would spare twinudf the inference that cuDF has to do.
# mypy: allow-untyped-defs

REGIONS = {"United Kingdom": "home", "EIRE": "Europe", "France": "Europe", "Germany": "Europe"}


def with_tax(price):
    return price * 1.2 + 0.5


def discounted(price):
    if price > 10:
        return price * 0.8
    if price > 2:
        return price * 0.95
    return price


def damped(price):
    return math.log(1 + price * price) + math.sin(price)


def line_total(quantity, price):
    return quantity * price if quantity > 0 else 0.0


def line_total_of_row(row):
    return row["quantity"] * row["price"] if row["quantity"] > 0 else 0.0


def length(description):
    return len(description)


def is_a_gift(description):
    return description.startswith("SET") or "HEART" in description


def lower_case(description):
    return description.lower()


def slug(description):
    return description.strip().replace(" ", "-") + ".html"


def clipped(price):
    return min(max(price, 0.5), 100.0)


def rounded(price):
    return round(price * 1.2, 2)


def digit_sum(quantity):
    left, total = abs(quantity), 0
    while left > 0:
        total += left % 10
        left //= 10
    return total


def price_band(price):
    return "budget" if price < 2 else "premium"


def price_tag(price):
    return f"£{price:.2f}"


def is_numeric(invoice):
    return invoice.isdigit()


def invoice_number(invoice):
    return int(invoice) if invoice.isdigit() else -1


def prefix(description):
    return description[:3]


def word_count(description):
    return len(description.split())


def region(country):
    return REGIONS.get(country, "overseas")


def without_digits(description):
    return re.sub(r"\d+", "#", description)


def fingerprint(invoice):
    return hashlib.md5(invoice.encode()).hexdigest()


def is_weekend(sold):
    return sold.weekday() >= 5


def referring_host(referrer):
    return urlparse(referrer).netloc


def request_hour(time):
    return datetime.strptime(time, "%d/%b/%Y:%H:%M:%S %z").hour


def is_an_error(event):
    return json.loads(event)["response"]["status"] >= 400


class Everyday(NamedTuple):
    function: Callable[..., Any]
    """Its parameters are named after its columns."""
    table: str = "sales"
    of_row: Callable[[Any], Any] | None = None
    """The same for `DataFrame.apply`, if it has several columns."""

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def columns(self) -> list[str]:
        code = self.function.__code__
        return list(code.co_varnames[: code.co_argcount])


TIMED = (
    *map(Everyday, (with_tax, discounted, damped)),
    Everyday(line_total, of_row=line_total_of_row),
    *map(Everyday, (length, is_a_gift, lower_case, slug)),
)
ALL = (
    *TIMED,
    *map(Everyday, (clipped, rounded, digit_sum, price_band, price_tag, is_numeric)),
    *map(Everyday, (invoice_number, prefix, word_count, region, without_digits, fingerprint)),
    Everyday(is_weekend),
    Everyday(referring_host, "logs"),
    Everyday(request_hour, "logs"),
    Everyday(is_an_error, "events"),
)
