"""Following a refusal's way round gives a UDF that compiles whole, and that means the same."""

import textwrap

import pytest

from support import twins
from support.programs import defined
from twinudf import NotCompiledError

ABOVE = """
import binascii, copy, functools, heapq, math, operator, os, re
import numpy as np
from collections import defaultdict, deque
from contextlib import suppress
from fractions import Fraction
"""
ROWS = [("a/b <c>", [3, 1, 2]), ("aab 12", [5, 5, 8, 1]), ("[1, 2]", [7, 2])]
# A phrase of the way round, the UDF, and the UDF after it. `---` ends what is outside the function.
PAIRS = [
    ("Remove it", "print(s); return s", "return s"),
    (
        "variable outside",
        "return os.getenv('A', s)",
        "A = os.getenv('A')\n---\nreturn s if A is None else A",
    ),
    (
        "variable outside",
        "return os.environ.get('A', 'b')",
        "A = os.environ.get('A', 'b')\n---\nreturn A",
    ),
    (
        "a lambda",
        "return max(enumerate(ns), key=operator.itemgetter(1))[0]",
        "return max(enumerate(ns), key=lambda p: p[1])[0]",
    ),
    ("sort the result", "return max(heapq.merge(ns, ns))", "return max(sorted(ns + ns))"),
    (
        "(?:...)",
        "return re.sub('a(?!(ab))', '', s)",
        "return re.sub('a(?!(?:ab))', '', s)",
    ),
    ("pop(0)", "return deque(ns).popleft()", "return list(ns).pop(0)"),
    ("list(x)", "return str(copy.copy(ns))", "return str(list(ns))"),
    (
        "tolist",
        "W = np.array([1, 2], 'uint8')\n---\nreturn int(W[ns[0] % 2])",
        "W = np.array([1, 2], 'uint8').tolist()\n---\nreturn int(W[ns[0] % 2])",
    ),
    (
        "cents",
        "return int(Fraction(ns[0]) * Fraction('1.25'))",
        "return ns[0] * 125 // 100",
    ),
    (
        "hex()",
        "return binascii.hexlify(s.encode()).decode()",
        "return s.encode().hex().encode().decode()",
    ),
    ("bytes on it", "return bytes(bytearray(ns)).hex()", "return bytes(ns).hex()"),
    (
        "use get",
        "D = defaultdict(int, a=1)\n---\nreturn D[s[0]]",
        "D = dict(defaultdict(int, a=1))\n---\nreturn D.get(s[0], 0)",
    ),
    (
        "If it is a cache",
        "C = {}\n---\nif s not in C: C[s] = s.upper()\nreturn C[s]",
        "return s.upper()",
    ),
    (
        "use lists",
        "t = (1, 2) if ns[0] > 4 else (1,)\nreturn len(t)",
        "t = [1, 2] if ns[0] > 4 else [1]\nreturn len(t)",
    ),
    ("rjust", "return f'{s:>{ns[0] + 5}}'", "return s.rjust(ns[0] + 5)"),
    ("f-string", "return '%(a)s!' % {'a': s}", "return f'{s}!'"),
    (
        "try and except",
        "with suppress(ValueError): return int(s[-2:])",
        "try: return int(s[-2:])\nexcept ValueError: pass",
    ),
    ("list(...)", "g = (n for n in ns)\nreturn next(g)", "g = list(n for n in ns)\nreturn g[0]"),
    (
        "a display",
        "d = {}\nd.update(a=s)\nreturn str(d)",
        "d = {}\nd.update({'a': s})\nreturn str(d)",
    ),
    (
        "lengths first",
        "return len(list(zip(ns, ns, strict=True)))",
        "assert len(ns) == len(ns)\nreturn len(list(zip(ns, ns)))",
    ),
    ("lists, loops", "return len(np.append(ns, 1))", "return len(ns + [1])"),
    (
        "a loop that squares",
        "return pow(ns[0], 5, 7)",
        "r, b, e = 1, ns[0], 5\nwhile e:\n"
        "  r, b, e = r * b % 7 if e & 1 else r, b * b % 7, e >> 1\nreturn r",
    ),
    ("list(...)", "return bool(filter(None, ns))", "return bool(list(filter(None, ns)))"),
    (
        "returns a tuple",
        "return str(sorted(ns, key=functools.cmp_to_key(lambda a, b: b - a)))",
        "return str(sorted(ns, key=lambda a: (-a,)))",
    ),
    ("Use ==", "return s is s", "return s == s"),
]


def udf_of(text):
    outside, _, body = text.rpartition("---\n")
    return defined(f"{ABOVE}{outside}def udf(s, ns):\n{textwrap.indent(body, '    ')}\n")


def compiled(function):
    return twins.compiled(function, ["string", "array<bigint>"], "string")


def shown(value):
    """As Spark writes it to a string column."""
    return value if value is None else str(value).lower() if type(value) is bool else str(value)


@pytest.mark.parametrize(("advice", "before", "after"), PAIRS, ids=[pair[1] for pair in PAIRS])
def test_the_suggestion_works(advice, before, after):
    try:
        obstacles = compiled(udf_of(before)).obstacles
    except NotCompiledError as refusal:
        obstacles = [refusal, *refusal.others]
    assert obstacles
    assert all(advice in obstacle.suggestion for obstacle in obstacles), list(map(str, obstacles))
    program = compiled(udf_of(after))
    assert not program.obstacles
    expected = twins.in_python(udf_of(before), ROWS)
    assert twins.in_java(program, ROWS) == list(map(shown, expected))
