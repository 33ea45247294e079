import json
import random
import struct
from decimal import Decimal

import pyarrow as pa
import pytest

from support.inputs import real_sales
from support.spark_functions import ZONE, Rows

TEXTS = ["", "a", 'q"\\/', "\b\f\n\r\t\x00\x1f\x7f", "é中😀", "plain text " * 30, None]


def documents(draw, count):
    def value(depth):
        kind = draw.randrange(3 if depth < 3 else 1) if depth else draw.randint(1, 2)
        if kind == 0:
            return draw.choice([True, False, 0, -12, 1.5e-9, 20.25, *TEXTS[:5], None])
        items = [value(depth + 1) for _ in range(draw.randrange(4))]
        return items if kind == 1 else {draw.choice(TEXTS[:5]): item for item in items}

    for _ in range(count):
        text = json.dumps(value(0), ensure_ascii=draw.random() < 0.5, indent=draw.choice([None, 1]))
        text = list(text.replace('"', "'") if draw.random() < 0.1 else text)
        for _ in range(draw.choice([0, 0, 1, 1, 2])):
            at = draw.randrange(len(text) + 1)
            text[at : at + draw.randrange(2)] = draw.choice(
                [*"[]{},:\"'\\ \t\x0b\0-+.01eEuN/", "", ""]
            )
        yield "".join(text)


def test_lengths_and_keys(frame):
    odd = [None, "", "[", "{", "[1,]", "[01]", "[-]", "[NaN]", "[truex]", "[] x", '{"a":1,"a":2}}']
    odd += ['{"\\ud83d":1,"\\ude00\\ud83d\\u0041":2}', "[" * 1001 + "]" * 1001, f"[{'1' * 1001}]"]
    rows = Rows(frame, {"s": [*odd, *documents(random.Random(2), 4000)]})
    for counts in rows.check(
        "json_array_length(s)", "json_object_keys(s)", handed_over=0.001
    ).values():
        assert counts["equal"] > 500 < counts["null"]


@pytest.fixture(scope="module")
def values(frame):
    draw = random.Random(3)

    def some(kind, *choices):
        return pa.array([draw.choice([*choices, None]) for _ in range(200)], kind)

    pairs = [("z", 1), ("a\n", None), ("z", 3), *((key, 0) for key in "qwerty")]
    point = pa.struct([("x", pa.int8()), ('a "b"\x1f', pa.list_(pa.string()))])
    return Rows(
        frame,
        {
            "s": some(pa.string(), *TEXTS),
            "l": some(pa.int64(), 0, -(2**63), 2**63 - 1),
            "flag": some(pa.bool_(), True, False),
            "x": some(pa.float64(), -0.0, 1e7, 0.001, 0.1 + 0.2, float("nan"), -float("inf")),
            "m": some(
                pa.decimal128(30, 9), Decimal(0), Decimal("1e-8"), Decimal("-1e20"), Decimal("2.5")
            ),
            "b": some(pa.binary(), b"", b"\xff\xfe", b"abc" * 40),
            "pairs": some(pa.map_(pa.string(), pa.int32()), [], pairs),
            "points": some(pa.list_(point), [], [(1, TEXTS), None, (None, None)]),
            "d": some(pa.date32(), 0, 19_000, -100_000, 2_932_896),
            "ts": some(pa.timestamp("us", "UTC"), 0, 1_700_000_000_123_456, -2 * 10**15),
        },
    )


def test_to_json(values):
    whole = "to_json(struct(s, l, flag, x, m, b, pairs, points, id, NULL)"
    values.check(f"{whole})", "to_json(pairs)", "to_json(map(id, flag))")
    values.check("to_json(points, map('IgnoreNullFields', 'false'))")
    values.check(
        "to_json(struct(s))", settings={"spark.sql.jsonGenerator.ignoreNullFields": "false"}
    )
    values.check("to_json(struct(d, ts))", settings={ZONE: "Europe/Amsterdam"})
    formats = "map('dateFormat', 'EEE d MMM y', 'timestampFormat', 'HH:mm \"z\"')"
    values.check(f"to_json(struct(d, ts), {formats})", settings={ZONE: "America/New_York"})
    values.refuses("to_json(pairs, map('pretty', 'true'))", "the option pretty")


def test_floats_are_written_as_java_writes_them(frame):
    draw = random.Random(4)
    usual = [draw.uniform(-1, 1) * 10 ** draw.randint(0, 6) for _ in range(6000)]
    usual += [round(x, draw.randrange(5)) for x in usual]
    any_bits = [struct.unpack("d", draw.randbytes(8))[0] for _ in range(500)]
    any_bits += [draw.random() * 10 ** draw.randint(-12, 18) for _ in range(6000)]
    any_bits += [base**power for base in (2.0, 10.0) for power in range(-70, 70)]
    calls = "to_json(array(x))", "to_json(array(float(x)))"
    Rows(frame, {"x": usual}).check(*calls, handed_over=0.01)
    Rows(frame, {"x": any_bits}).check(*calls, handed_over=0.7)


def test_real_sales(frame):
    names = "Description", "Quantity", "UnitPrice", "CustomerID"
    rows = Rows(frame, real_sales(*names))
    rows.check(f"json_object_keys(concat(to_json(struct({', '.join(names)})), ' '))")
