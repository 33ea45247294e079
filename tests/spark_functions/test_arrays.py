import random

import pyarrow as pa
import pytest

from support.inputs import real_sales
from support.spark_functions import ANSI, Rows

ASCENDING = "CASE WHEN {0} < {1} THEN -1 WHEN {0} > {1} THEN 1 ELSE 0 END"


@pytest.fixture(scope="module")
def rows(frame):
    draw = random.Random(5)

    def arrays(kind, usual, rare):
        def one():
            choices = [*usual, *rare] if draw.random() < 0.3 else usual
            return draw.choices(choices, k=draw.choice([0, 1, 2, 3, 5, 9, 9, 31, 32, 70]))

        return pa.array([None, *(one() for _ in range(399))], pa.list_(kind))

    item = pa.struct([("name", pa.string()), ("price", pa.float64())])
    nan = float("nan")
    return Rows(
        frame,
        {
            "n": pa.array([draw.choice([None, *range(-12, 13)]) for _ in range(400)], pa.int32()),
            "a": arrays(pa.int32(), range(-9, 10), [None, 2**31 - 1, -(2**31)]),
            "big": arrays(pa.int64(), range(9), [None, 2**63 - 1, -(2**63)]),
            "v": arrays(pa.float32(), [0.1, -2.7, 3e5, 0.0], [None, nan, -0.0, 3e38]),
            "words": arrays(pa.string(), ["", "a", "ab", "b", "é", "\uffff", "😀"], [None]),
            "items": arrays(
                item, [("a", 1.5), ("b", 1.5), ("c", 0.2)], [None, ("d", nan), (None, None)]
            ),
        },
    )


@pytest.mark.parametrize("ansi", ["true", "false"])
def test_arithmetic_in_lambdas(rows, ansi):
    counts = rows.check(
        "aggregate(a, 0, (sum, x) -> sum * 3 + abs(x) % n, sum -> -sum)",
        "aggregate(big, 1L, (all, x) -> coalesce(all * x - n, all))",
        "zip_with(a, big, (x, y) -> struct(x / y, y DIV x, smallint(y), string(x)))",
        settings={ANSI: ansi},
        handed_over=0.05,  # Spark skips the right operand beside a NULL
    )
    assert all(one["equal"] and (ansi == "true") == bool(one["failed"]) for one in counts.values())


def test_other_lambdas(rows):
    rows.check(
        "aggregate(v, 0F, (sum, x) -> sum + x * x, sum -> sqrt(sum))",
        "aggregate(items, named_struct('most', 0D, 'count', 0), (all, x) -> named_struct('most', "
        "greatest(all.most, x.price), 'count', all.count + 1), all -> all.most + all.count)",
        "aggregate(words, '', (w, x) -> if(x IS NULL OR length(x) > n, w, concat(w, '-', x)))",
        "zip_with(v, reverse(v), (x, y) -> least(pow(x - y, 2), double(x)))",
        "forall(v, x -> NOT x = n AND (x <= 1 OR id IN (3, n, NULL)))",
    )
    rows.refuses("forall(a, x -> size(filter(a, y -> y > x)) > 0)", "a lambda inside a lambda")
    rows.refuses("aggregate(words, '', (all, x) -> md5(x))", "a lambda with")


def test_array_sort(rows):
    rows.check(
        f"array_sort(filter(words, x -> x IS NOT NULL), (x, y) -> {ASCENDING.format('y', 'x')})",
        f"array_sort(filter(v, x -> x IS NOT NULL), (x, y) -> {ASCENDING.format('x', 'y')})",
    )
    sloppy = rows.check(  # only long arrays are handed over
        f"array_sort(items, (x, y) -> {ASCENDING.format('x.price', 'y.price')})",
        "array_sort(a, (x, y) -> if(x < y, 1, -1))",
        "array_sort(a, (x, y) -> x % 3 - y % 3)",
        handed_over=0.25,
    )
    assert all(counts["equal"] > 250 for counts in sloppy.values())


def test_array_insert(rows):
    rows.check(
        "array_insert(a, n, n)",
        "array_insert(items, n, items[0])",
        "array_prepend(words, 'x')",
        settings={ANSI: "false"},
    )
    rows.check(
        "array_insert(a, n, int(NULL))",
        settings={"spark.sql.legacy.negativeIndexInArrayInsert": "true"},
    )


def test_array_compact(rows):
    if rows.spark.version < "4":
        pytest.skip("before Spark 4 it is a filter, which the plugin runs")
    rows.check("array_compact(a)", "array_compact(items)")


def test_real_words(frame):
    rows = Rows(frame, real_sales("Description"))
    rows.check("array_sort(split(Description, ' '), (x, y) -> length(y) - length(x))")
