"""`decimal.Decimal` against CPython, and decimal columns against PySpark's own UDFs."""

import decimal
import random
from decimal import Decimal

import pytest
from pyspark.sql import functions as F

from support import programs, twins
from support.beside_python import assert_as_python, handed_over
from twinudf.compiler.capture import probes
from twinudf.compiler.refusal import NotCompiledError

ABOVE = """
import decimal
from dataclasses import dataclass
from decimal import Decimal as D, InvalidOperation, ROUND_HALF_UP
CENT, THIRD = D("0.01"), D(1) / 3
RATES = {"1": D("0.19"), "0": D("0"), "2.5": THIRD, "7": None}
NAMED = {D("2.50"): "a", D(7): "b", 100: "c", D("0.1"): "d"}
BRACKETS = [(D(0), D("0.1")), (D("10.5"), D("0.25")), (D(1000), D("0.4"))]
MODES = [getattr(decimal, name) for name in dir(decimal) if name.startswith("ROUND_")] + ["no"]
@dataclass(frozen=True)
class Fee:
    rate: D = D("0.029")
    def of(self, amount): return (amount * self.rate + D("0.30")).quantize(CENT, ROUND_HALF_UP)
FEE = Fee()
"""
TEXTS = [
    *("0", "-0", "0.00", "0E+3", "0E-9", "1", "-1", "1.00", "7", "100", "2.5", "-2.5", "0.1"),
    *("0.005", "-0.015", "0.025", "2.675", "19.99", "1234567.891", "3", "1E+3", "1.5e-7", "1e30"),
    *("999999999999999999", "1000000000000000000", "-99999999999999999.95", "9223372036854775807"),
    *("9999999999999999999999999999.5", "0.3333333333333333333333333333", "1" + "0" * 27 + "5"),
    *("-12345678901234567890123456789012345678", "0.50000000000000000000000000000001", "1e-30"),
    *(" +1_0.5_ ", "١٢.٥", ".5", "5.", "", ".", "1e", "1e+", "1,5", "€3", "1 2", "NaN", "1e999"),
]
CASES = {
    "arithmetic": [
        *(f"D(s) {op} D(t)" for op in ("+", "-", "*", "/", "//", "%")),
        "D(s) * n, m - D(t), f + D(s)",
        "n / D(s), divmod(D(t), m)",
        "-D(s), +D(s), abs(D(s)), D(s).copy_abs(), D(s).normalize(), D(s).scaleb(n % 5 - 2)",
        "D(s[:9]) ** (n % 9 - 2), (1 + D(m % 99) / 1200) ** D(360)",
        "D(s) * x",
        "D(s) < D(t), D(s) == D(t), D(s) >= n, n != D(t), D(s) == t, bool(D(s))",
        "D(s) <= x, x == D(t), D(t) > 0.1, D(t) == 2.5",
        "D(s).quantize(D(t), rounding=MODES[n % 9])",
        "[D(s).quantize(CENT, mode) for mode in MODES if mode != 'no']",
        "D(s).to_integral_value(MODES[n % 8]), round(D(s), m % 7 - 2)",
    ],
    "conversions": [
        "D(s), str(D(s)), float(D(s))",
        "D(x), D(n), D(f), D(str(y))",
        "int(D(s[:19])), round(D(s[:19])), math.floor(D(t[:9])), math.ceil(D(t[:9]))",
        "f'{D(s):.2f} {D(s):f} {D(s):+,.0f} {D(s):.1%} {D(s):%} {D(s):*^14,} {D(s):012,.1f}'",
        "'%.2f %s %d' % (D(s), D(s), D(t[:9]))",
        "sum(D(w) for w in ws), sum(map(D, ws), CENT)",
        "max(D(s), 0), min(D(s), D(t)), sorted(D(w) for w in ws)",
        "RATES.get(s, CENT), NAMED.get(D(t)), NAMED.get(n), NAMED.get(x), D(s) in (0, CENT)",
        "sum((D(s) - low) * rate for low, rate in BRACKETS if D(s) > low), FEE.of(D(t) or THIRD)",
        "len({D(s), D(t), n}), isinstance(D(s) if f else date(2000, 1, 1), D)",
        """
        try:
            return D(s) / D(t)
        except ZeroDivisionError:
            return "zero"
        except InvalidOperation:
            return "invalid"
        """,
    ],
}


def _texts():
    rng = random.Random(0)
    sizes = [rng.choice([2, 4, 9, 17, 18, 19, 28, 30]) for _ in range(45)]
    return TEXTS + [f"{rng.randrange(-(10**n), 10**n)}e{-rng.randrange(n + 2)}" for n in sizes]


@pytest.mark.parametrize("group", CASES)
def test_decimals_are_pythons(group, device):
    programs.assert_agree(CASES[group], ABOVE, programs.rows(1000, 0, _texts()), device, 0.08)


@pytest.mark.parametrize("kind", ["decimal(9,2)", "decimal(18,4)", "decimal(38,3)"])
def test_a_column_of_each_width(kind, device):
    program = twins.compiled(
        lambda d: [d.copy_negate(), None] if d else [], [kind], f"array<{kind}>"
    )
    column = program.arguments[0]
    wholes = [0, 1, -7, 10**18, 2**63, -(2**64), 2**64 + 5, 10**column.precision - 1]
    given = [Decimal(f"{n}e-{column.scale}") for n in wholes if abs(n) < 10**column.precision]
    rows = [(d,) for d in (*given, *map(Decimal.copy_negate, given), None)]
    expected = [[d.copy_negate(), None] if d else [] for (d,) in rows]
    assert twins.in_java(program, rows) == expected
    assert twins.Kernel(program, device)(rows) == expected


@pytest.mark.parametrize(
    "change",
    [
        "decimal.getcontext().prec = 3",
        "context().prec = 3",
        "decimal.setcontext(decimal.Context(3))",
        "from decimal import getcontext as own; own().prec = 3",
    ],
)
def test_a_udf_that_may_change_the_context_stays_python(change):
    source = f"""
import decimal
from decimal import getcontext as context
def udf(d):
    if d < 0:
        {change}
    return d / 3
"""
    with pytest.raises(NotCompiledError, match="would last from row to row"):
        twins.compiled(programs.defined(source), ["decimal(9,2)"], "decimal(9,2)")


def test_another_context_is_noticed():
    before = probes.digests([("decimal", "getcontext")])
    with decimal.localcontext() as context:
        context.rounding = decimal.ROUND_UP
        assert probes.digests([("decimal", "getcontext")]) != before
        with pytest.raises(NotCompiledError, match="another context"):
            twins.compiled(lambda d: d / 3, ["decimal(9,2)"], "decimal(9,2)")


def test_a_digest_tells_decimals_apart():
    assert len({probes.digest([Decimal(text)]) for text in ("1", "1.0", "2")}) == 3


def test_decimal_columns_are_as_in_pyspark(spark, arrow):
    def row(n):
        texts = f"{n * 125}e-2", f"{n}e-11", f"{n}{'7' * 25}.0000000005" if n % 2 else f"{n}.5"
        return n, *(None if n in (9, 57) else Decimal(text) for text in texts)

    schema = "id bigint, small decimal(9,2), middle decimal(18,11), wide decimal(38,10)"
    df = spark.createDataFrame(map(row, range(-150, 150)), schema).coalesce(1)

    def half(n, d):
        if n % 50 == 7 and n**30 > 0 and n < -100:  # Python answers, since that passes 64 bits
            return None
        return d and d / 2

    def together(ds, rate):
        return [d and d * rate for d in ds], sum((d for d in ds if d), rate)

    calls = [
        (half, "decimal(9,2)", "id", "small"),
        (half, "decimal(18,11)", "id", "middle"),
        (half, "decimal(38,10)", "id", "wide"),
        (lambda a, b, c: f"{a} {b} {c}", "string", "small", "middle", "wide"),
        (
            together,
            "struct<each:array<decimal(38,1)>,total:decimal(30,0)>",
            F.array("wide", "wide"),
            F.expr("0.2"),
        ),
        (lambda n: Decimal(n) if n or arrow else 0, "decimal(5,0)", "id"),
    ]
    causes = handed_over(assert_as_python(df, calls, arrow))
    assert list(causes) == ["an integer went past 64 bits"]
    assert causes.total() <= 3 * 6
