"""Many small functions of the same arguments, compiled as one and compared on every twin."""

import itertools
import linecache
import math
import random
import re
import textwrap
import warnings

from support import twins
from twinudf.compiler.ir import causes

ARGUMENTS = {
    "s": "string",
    "t": "string",
    "b": "binary",
    "n": "bigint",
    "m": "bigint",
    "x": "double",
    "y": "double",
    "f": "boolean",
    "ws": "array<string>",
    "ns": "array<bigint>",
    "xs": "array<double>",
}
PRELUDE = """
import base64, bisect, calendar, hashlib, json, math, operator, re, string, unicodedata, zlib
from collections import Counter, OrderedDict, defaultdict
from datetime import date, datetime, time, timedelta, timezone
from urllib.parse import parse_qs, parse_qsl, urlparse, urlsplit
from urllib.parse import quote, quote_plus, unquote, unquote_plus, unquote_to_bytes
from zoneinfo import ZoneInfo
from twinudf import compute
CODES = {"a": 1, "b": 2, "é": 3, "": None, "a b": 2.5}
NAMES = {1: "one", 2.5: "half", None: "none", -3: "minus", (1, "a"): "pair"}
NESTED = {"a": [1, 2], "b": [], "ab": [None, 3]}
WORDS = ["a", "b", "the", "Σ", "a b"]
STOP = frozenset(WORDS)
BANDS = [(0, "low"), (3, "middle"), (10, "high")]
TABLE = str.maketrans("ab", "éB", " ")
MASK = 0xFFFFFFFF
DEEP = {"a": {"b": 1, "": [2]}, "b": {}}
WORD = re.compile(r"(?P<a>\\w)(?P<rest>\\w+)?")
RULES = {"digit": re.compile("[0-9]"), "space": re.compile(" ")}
HOLIDAYS = {date(1970, 1, 1), date(2024, 12, 25)}
START, PARIS = datetime(2001, 2, 3), ZoneInfo("Europe/Paris")
def day(v): return date(1970, 1, 1) + timedelta(v % 3652059 * 7919 % 3652059 - 719162 if v else 0)
def span(v): return timedelta(microseconds=v % 2**20 * 987654321 - 10**14 if v % 2 else v)
def moment(v): return datetime.combine(day(v), time(v % 24, v % 60, v % 7, v % 3 * 499999))
AUTUMN = datetime(2024, 10, 27, tzinfo=timezone.utc)
def near(v): return AUTUMN + timedelta(v % 2 * 154, v % 9 * 1800)
def zone(v): return timezone(timedelta(minutes=v % 3000 * 30, seconds=v % 5 // 4))
class Mine(ValueError): pass
def copy(v): return None if v is None else [*v]
def twice(v, times=2): return v * times
"""
_TEXTS = [
    *(
        "",
        " ",
        "a",
        "b",
        "ab",
        "a b",
        "aXb,c,,d",
        "  Hello  wORLD\t\n",
        "the cat's 2nd-hat",
        "aaaa",
        ",",
    ),
    *(
        "é",
        "Straße ǆ ŉ ﬁ",
        "ΟΔΟΣ Σ aΣ' Σa",
        "İı",
        "\xa0x\u2003y\x1c",
        "日本語 テキスト",
        "a😀b\x00",
        "'\"\\",
    ),
    *(
        "0",
        "-0",
        "12",
        " -7 ",
        "+1_000",
        "1__0",
        "_1",
        "007",
        "0x1F",
        "0b1_0",
        "١٢٣",
        "²",
        "9223372036854775807",
    ),
    *(
        "1.5",
        "-.5e-3",
        "1e400",
        "1_0.2_5e1_0",
        "1.",
        ".",
        "e5",
        "1e",
        "nan",
        "-Infinity",
        "2.675",
        "0.1000000000000000055",
    ),
    *("a%20b+c", "%E2%82%AC%ff%", "%e2%82é%zz", "x\r\ny\x0bz\u2028", "/path?q=1&r=~*"),
]
_INTS = [
    0,
    1,
    -1,
    2,
    3,
    -3,
    5,
    7,
    10,
    -10,
    16,
    36,
    63,
    64,
    255,
    1000,
    -12345,
    2**31,
    2**53 + 1,
    2**62,
    2**63 - 1,
    -(2**63),
]
_FLOATS = [
    *(
        0.0,
        -0.0,
        1.0,
        -1.0,
        0.5,
        1.5,
        2.5,
        -2.5,
        2.675,
        0.1,
        1 / 3,
        3.0,
        10.0,
        1e-5,
        1e-4,
        123456.789,
        0.125,
    ),
    *(
        1e15,
        1e16,
        1e22,
        1e23,
        2.0**53,
        2.0**63,
        1e300,
        5e-324,
        2.2250738585072014e-308,
        1.7976931348623157e308,
    ),
    *(math.inf, -math.inf, math.nan),
]
_BYTES = [
    b"",
    b"a",
    b" Ab c\n",
    b"12",
    b"\xff\x00'",
    "é€".encode(),
    b"\xe2\x82",
    b"\xed\xa0\x80x",
    b"\xf0\x9f\x98a",
]
_SIZES = [0, 1, 2, 2, 3, 5]
_numbers = itertools.count()


def _deck(kind, rng, texts):
    """Every listed value, and 4% of NULL. Most arithmetic hands over a number that is near 64
    bits or past them, so those come once each, and milder ones make up the rest."""
    pools = {"string": texts or _TEXTS, "bigint": _INTS, "double": _FLOATS, "binary": _BYTES}
    pool = _SIZES if kind.startswith("array") else pools.get(kind, [True, False])
    mild = [v for v in pool if not (kind in ("bigint", "double") and abs(v) >= 2**31)]

    def filler():
        if kind == "bigint" and rng.random() < 0.6:
            return rng.randint(-4, 8)
        if kind == "double" and rng.random() < 0.45:
            return round(rng.uniform(-100, 100), rng.choice([1, 2, 3, 20]))
        return rng.choice(mild)

    while True:
        cards = [*pool, *(filler() for _ in range(96 - len(pool)))]
        cards += [None] * (len(cards) // 24)
        yield from rng.sample(cards, len(cards))


def rows(count, seed, texts=None):
    """In 100 rows, each argument that is no array takes every listed value of its type."""
    rng = random.Random(seed)

    def column(kind):
        values = _deck(kind, rng, texts)
        if not kind.startswith("array"):
            return values
        items = column(kind[6:-1])
        return (None if size is None else [*itertools.islice(items, size)] for size in values)

    return list(itertools.islice(zip(*map(column, ARGUMENTS.values()), strict=True), count))


def row(**values):
    """The other arguments are NULL."""
    return tuple((dict.fromkeys(ARGUMENTS) | values).values())


def integer_pairs():
    return [row(n=n, m=m) for n in _INTS for m in _INTS]


def defined(source, name="udf"):
    """As a notebook defines it: the source is only in linecache."""
    file = f"<cell {next(_numbers)}>"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    names = {"__name__": "__main__"}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SyntaxWarning)
        exec(compile(source, file, "exec"), names)
    return names[name]


def _used(case):
    words = re.findall(r"\w+", case)
    return [name for name in ARGUMENTS if name in words]


def _source(cases):
    """Of `udf(k, *row)`, which runs the case of that number. It needs the prelude."""
    source, calls = "", ""
    for k, case in enumerate(cases):
        body = textwrap.dedent(case).strip() if "\n" in case else f"return {case}"
        source += f"def case{k}({', '.join(_used(case))}):\n{textwrap.indent(body, '    ')}\n"
        # Each gets lists of its own, or the compiler would have to give them all one type.
        passed = ", ".join(f"copy({n})" if n[1:] else n for n in _used(case))
        calls += f"    if k == {k}: return repr(case{k}({passed}))\n"
    return f"{source}def udf(k, {', '.join(ARGUMENTS)}):\n{calls}"


def in_python(cases, above=""):
    return defined(PRELUDE + above + _source(cases))


def worded(cases):
    """As `in_python`, but an exception's message is its result."""
    arguments = ", ".join(["k", *ARGUMENTS])
    outer = f"""
def worded({arguments}):
    try:
        return udf({arguments})
    except Exception as error:
        return "error: " + str(error)
"""
    return defined(PRELUDE + _source(cases) + outer, "worded")


RUNAWAY = {twins.HandedOver(cause.text) for cause in (causes.STEPS, causes.MEMORY)}


class Batch:
    """A case is an expression, or a body with a `return`. Results are compared by their repr."""

    def __init__(self, cases, above=""):
        self.cases = list(cases)
        self.function = in_python(self.cases, above)
        self.program = twins.compiled(self.function, ["int", *ARGUMENTS.values()], "string")
        self._kernels = {}

    def differences(self, given, device="cpu"):
        """A report for each case in which a twin gives another answer than Python's, says that
        Python raises where it does not, or hands over other rows than the other twin.

        With `device` None only Java runs. It sets `handed_over`, the share of rows that Python
        would be given for another cause than an exception or its message.
        """
        every = [(k, *row) for k in range(len(self.cases)) for row in given]
        java = twins.in_java(self.program, every)
        self.handed_over = sum(_is_odd(x) and "message" not in x.cause for x in java) / len(every)
        ending = [(row, x) for row, x in zip(every, java, strict=True) if x not in RUNAWAY]
        rows, java = zip(*ending, strict=True)
        if device and device not in self._kernels:
            self._kernels[device] = twins.Kernel(self.program, device)
        kernel = self._kernels[device](rows) if device else java
        wrong = {}
        for (k, *row), *found in zip(rows, java, kernel, strict=True):
            if k not in wrong and (fault := self._fault((k, *row), *found)):
                values = dict(zip(ARGUMENTS, row, strict=True))
                used = {name: values[name] for name in _used(self.cases[k])}
                wrong[k] = f"{self.cases[k]}\n  with {used}\n  {fault}"
        return list(wrong.values())

    def _fault(self, row, java, kernel):
        if kernel != java and kernel not in RUNAWAY:  # the two count memory differently
            return f"Java: {java!r}\n  kernel: {kernel!r}"
        if _is_odd(java):  # Python, which may take long over it, has the last word
            return java.cause if java.cause == causes.UNREACHABLE.text else None
        [expected] = twins.in_python(self.function, [row])
        return None if twins.agrees(java, expected) else f"{java!r}\n  Python: {expected!r}"


def assert_agree(cases, above, given, device, share):
    """All the cases compile and agree, and under that share of the rows is handed over."""
    size = 6 if device == "gpu" else len(cases)  # the driver takes minutes over a large kernel
    shares = []
    for first in range(0, len(cases), size):
        batch = Batch(cases[first : first + size], above)
        assert not batch.program.obstacles, list(map(str, batch.program.obstacles))
        differences = batch.differences(given, device)
        assert not differences, "\n".join(differences)
        shares += [batch.handed_over] * len(batch.cases)
    assert sum(shares) / len(shares) < share, shares


def _is_odd(found):
    return isinstance(found, twins.HandedOver) and found != twins.RAISED
