import random
from decimal import Decimal

import pyarrow as pa
import pytest

from support.inputs import real_sales
from support.spark_functions import Rows

FORMATS = [
    "999",
    "0,000.99",
    "S$99,999D9",
    "MI99.",
    "9G990.00PR",
    ".99S",
    "S99.9MI",
    "$9MI",
    "S9PR",
]
FLOATS = [0.0, -0.0, 1.0, 2.5, 10.0, -3.0, 1e308, -1e308, float("inf"), float("nan"), None]


@pytest.fixture(scope="module")
def rows(frame):
    draw = random.Random(1)
    starts = [
        "1,234.5",
        "-$12,345.6",
        "<1,234.50>",
        "12",
        ".25-",
        "+1.5-",
        "$5-",
        "0,001",
        "-7.",
        "<3>",
    ]

    def text():
        made = list(draw.choice(starts))
        for _ in range(draw.randrange(3)):
            at = draw.randrange(len(made) + 1)
            made[at : at + draw.randrange(2)] = draw.choice([*"0123456789,.$+-<> \tx", "", "", ""])
        return "".join(made)

    def some(make):
        return [make() for _ in range(1500)]

    return Rows(
        frame,
        {
            "n": pa.array(some(lambda: draw.choice([None, -(2**31), *range(-2, 25)])), pa.int32()),
            "s": [None, "", ".", "$", *some(text)[4:]],
            "m": pa.array(
                some(
                    lambda: Decimal(
                        draw.randint(-9, 9) * draw.randrange(10 ** draw.randrange(6))
                    ).scaleb(-draw.randrange(4))
                ),
                pa.decimal128(12, 3),
            ),
            **{name: some(lambda: draw.choice([*FLOATS, draw.uniform(-9, 9)])) for name in "xyz"},
        },
    )


def test_factorial_and_width_bucket(rows):
    buckets = "width_bucket(x, y, z, n)", "width_bucket(x, -5, 5, 7)"
    for counts in rows.check("factorial(n)", *buckets, handed_over=0.05).values():
        assert counts["equal"] > 100 < counts["null"]


def test_to_number(rows):
    calls = [f"try_to_number(s, '{format}')" for format in FORMATS]
    for counts in rows.check(*calls, handed_over=0.1).values():
        assert counts["equal"] > 10
    [counts] = rows.check("to_number(s, '9,999.99')", handed_over=0.02).values()
    assert counts["equal"] > 100 < counts["failed"]
    rows.refuses(f"to_number(s, '{'9' * 19}')", "over 18 digits")


def test_to_char(rows):
    rows.check(*(f"to_char(m, '{format}')" for format in FORMATS))


def test_real_prices(frame):
    prices = real_sales("UnitPrice")["UnitPrice"]
    rows = Rows(frame, {"x": prices, "s": prices.cast("string")})
    rows.check("to_char(cast(x AS decimal(9,2)), '$9,999.99')", "try_to_number(s, '99.99')")
