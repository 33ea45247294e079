"""Ten UDFs that lean on the standard library, and the columns that they take."""

from __future__ import annotations

import hashlib
import json
import re
import unicodedata
from collections import Counter
from datetime import datetime, timedelta
from urllib.parse import parse_qs, quote_plus, urlsplit

import numpy as np
import pyarrow as pa

from twinudf.bench import udfs
from twinudf.bench.udfs import Case

LOG_LINE = re.compile(r'^(\S+) \S+ \S+ \[([^\]]+)\] "(\w+) (\S+) [^"]*" (\d{3}) (\d+|-)$')


def log_path(line: str) -> str | None:
    match = LOG_LINE.match(line)
    return match.group(4) if match and match.group(5) != "404" else None


def digits_only(phone: str) -> str:
    return re.sub(r"\D", "", phone)


def hashtags(post: str) -> list[str]:
    return re.findall(r"#(\w+)", post)


def weekday_of(day: str) -> int | None:
    try:
        return datetime.strptime(day, "%d/%m/%Y %H:%M").weekday()
    except ValueError:
        return None


def billing_month(ordered: datetime) -> str:
    return (ordered + timedelta(days=30)).strftime("%Y-%m")


def order_total(order: str) -> float:
    return float(sum(item["price"] * item["count"] for item in json.loads(order)["items"]))


def commonest_word(text: str) -> str:
    return Counter(text.lower().split()).most_common(1)[0][0]


def pseudonym(name: str) -> str:
    return hashlib.sha256(name.lower().encode()).hexdigest()


def campaign(link: str) -> str | None:
    return parse_qs(urlsplit(link).query).get("utm_campaign", [None])[0]


def slug(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9]+", "-", plain.lower()).strip("-")


CASES = (
    Case(log_path, "string", ("line",)),
    Case(digits_only, "string", ("phone",)),
    Case(hashtags, "array<string>", ("post",)),
    Case(weekday_of, "int", ("day",)),
    Case(billing_month, "string", ("ordered",)),
    Case(order_total, "double", ("basket",)),
    Case(commonest_word, "string", ("text",)),
    Case(pseudonym, "string", ("name",)),
    Case(campaign, "string", ("link",)),
    Case(slug, "string", ("text",)),
)


def table(rows: int) -> pa.Table:
    """One day in twenty is no date."""
    random, base = np.random.default_rng(1), udfs.table(rows).select(["text", "name"])
    words = [text.split() for text in base["text"].to_pylist()]
    numbers = random.integers(0, 250, (rows, 4)).tolist()
    seconds = random.integers(0, 10**8, rows).tolist()
    times = [datetime(2022, 1, 1) + timedelta(seconds=second) for second in seconds]
    columns: dict[str, list[str]] = {}
    for (a, b, c, d), said, when in zip(numbers, words, times, strict=True):
        items = [{"sku": sku, "price": b + 0.99, "count": 1 + c % 3} for sku in said[: 1 + a % 3]]
        row = {
            "line": f'10.{a}.{b}.{c} - - [{when:%d/%b/%Y:%H:%M:%S} +0000] "GET /{said[0]}/{said[1]}'
            f' HTTP/1.1" {200 if d % 10 else 404} {a * b}',
            "phone": f"+1 ({200 + a}) {100 + b}-{1000 + c * d % 9000}",
            "post": " ".join("#" * (at % 5 == a % 5) + word for at, word in enumerate(said)),
            "day": f"{when:%d/%m/%Y %H:%M}" if a % 20 else "unknown",
            "basket": json.dumps({"id": a * b * c, "items": items}),
            "link": f"https://example.com/{quote_plus(said[0])}?utm_source=mail"
            f"&utm_campaign={quote_plus(' '.join(said[1:3]))}&id={a * b}",
        }
        for name, value in row.items():
            columns.setdefault(name, []).append(value)
    ordered = pa.array(times, pa.timestamp("us", "UTC"))
    return pa.table(columns | {"text": base["text"], "name": base["name"], "ordered": ordered})
