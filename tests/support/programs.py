"""Many small functions of the same arguments, compiled as one and compared on every twin."""

import itertools
import linecache
import math
import random
import re
import textwrap
import warnings

from support import twins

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
# The promise's stated exceptions, and the few cases that are reported in place of an answer.
FAIR_STOPS = (
    "64 bits",
    "32 bits",
    "NaN",
    "surrogate",
    "complex",
    "256 MiB",
    "steps",
    "half sorted",
    "by accident",
)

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
_numbers = itertools.count()


def rows(count, seed, texts=None):
    rng = random.Random(seed)

    def value(kind):
        if rng.random() < 0.04:
            return None
        if kind.startswith("array"):
            return [value(kind[6:-1]) for _ in range(rng.choice([0, 1, 2, 2, 3, 5]))]
        if kind == "bigint" and rng.random() < 0.5:
            return rng.randint(-4, 8)
        if kind == "double" and rng.random() < 0.3:
            return round(rng.uniform(-100, 100), rng.choice([1, 2, 3, 20]))
        pools = {"string": texts or _TEXTS, "bigint": _INTS, "double": _FLOATS, "binary": _BYTES}
        return rng.choice(pools.get(kind, [True, False]))

    return [tuple(map(value, ARGUMENTS.values())) for _ in range(count)]


def defined(source, name="udf"):
    """As a notebook defines it: the source is only in linecache."""
    file = f"<cell {next(_numbers)}>"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    names = {"__name__": "__main__"}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SyntaxWarning)
        exec(compile(source, file, "exec"), names)
    return names[name]


class Batch:
    """A case is an expression, or a body with a `return`. Results are compared by their repr."""

    def __init__(self, cases):
        self.cases, source, calls = list(cases), PRELUDE, ""
        for k, case in enumerate(self.cases):
            body = textwrap.dedent(case).strip() if "\n" in case else f"return {case}"
            used = [name for name in ARGUMENTS if name in re.findall(r"\w+", case)]
            source += f"def case{k}({', '.join(used)}):\n{textwrap.indent(body, '    ')}\n"
            # Each gets lists of its own, or the compiler would have to give them all one type.
            passed = ", ".join(f"copy({n})" if n[1:] else n for n in used)
            calls += f"    if k == {k}: return repr(case{k}({passed}))\n"
        source += f"def udf(k, {', '.join(ARGUMENTS)}):\n{calls}"
        self.function = defined(source)
        self.program = twins.compiled(self.function, ["int", *ARGUMENTS.values()], "string")
        self._kernels = {}

    def differences(self, given, device="cpu"):
        """With `device` None only Java runs."""
        every = [(k, *row) for k in range(len(self.cases)) for row in given]
        java = dict(enumerate(twins.in_java(self.program, every)))
        stops = {at: x.text for at, x in java.items() if twins.has_stopped(x, FAIR_STOPS)}
        self.stops = len(stops) / len(every)
        # Python is not asked where a twin has stopped, since it might fill the memory.
        expected = [
            twins.Raised() if at in stops else twins.in_python(self.function, [row])[0]
            for at, row in enumerate(every)
        ]
        found = {"Java": {at: x for at, x in java.items() if at not in stops}}
        if device:
            if device not in self._kernels:
                self._kernels[device] = twins.Kernel(self.program, device)
            # An error ends a batch, so only one row for each case and error runs, by itself.
            failing = {
                (every[at][0], x.text[:20]): at
                for at, x in java.items()
                if isinstance(x, twins.Raised) and not twins.has_stopped(x, ["steps", "MiB"])
            }
            sound = [at for at, x in java.items() if not isinstance(x, twins.Raised)]
            found[device] = {}
            for places in (sound, *([at] for at in failing.values())):
                results = self._kernels[device]([every[at] for at in places])
                found[device] |= zip(places, results, strict=True)
        wrong = {}
        for twin, results in found.items():
            for at, got in results.items():
                if not twins.agrees(got, expected[at]):
                    case, row = self.cases[every[at][0]], every[at][1:]
                    words = re.findall(r"\w+", case)
                    used = {n: v for n, v in zip(ARGUMENTS, row, strict=True) if n in words}
                    report = f"{case}\n  with {used}\n  {twin}: {got!r}\n  Python: {expected[at]!r}"
                    wrong.setdefault(case, report)
        return list(wrong.values())
