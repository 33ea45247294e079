"""What is linear in CPython is linear here, and what never ends is handed over.

Nothing is timed. Each input is so large that a quadratic twin would pass the limit of steps.
"""

import re
import threading
import time

import pytest

import twinudf
from support import twins
from support.programs import defined
from twinudf.commands.bench.udfs import large, logs
from twinudf.deploy.machine import find_gpu

pytestmark = pytest.mark.rapids_udf_example_native

TEXT = "é" + "word, " * 50_000
LINEAR = {
    "index": "return sum(s[i] == 'w' for i in range(len(s)))",
    "index from the end": "return sum(s[-i] == 'w' for i in range(1, len(s)))",
    "length": "i = 0\nwhile i < len(s): i += 1\nreturn i",
    "slice": "return sum(s[i : i + 2] == 'wo' for i in range(len(s)))",
    "find": "i = n = 0\nwhile (i := s.find(',', i) + 1): n += 1\nreturn n",
    "rfind in a window": "return sum(s.rfind('!', i, i + 9) for i in range(len(s)))",
    "two texts": "t = s.upper()\nreturn sum(s[i] == t[i] for i in range(len(s)))",
    "match positions": "return sum(m.start() for m in re.finditer('wo', s))",
    "append text": "out = ''\nfor c in s: out += c\nreturn len(out)",
    "append to two": "a = b = ''\nfor c in s: a += c; b += c.upper()\nreturn len(a + b)",
    "read what grows": "out, n = '', 0\nfor c in s:\n  out += c\n"
    "  n += len(out) + (out[len(out) // 2] == 'w')\nreturn n",
    "prefixes": "return sum(len(s[:i]) for i in range(len(s)))",
    "subtract": "t = set(range(len(s) // 3))\nfor k in range(9, len(s)): t -= {k}\nreturn len(t)",
    "toggle": "t = {0}\nfor k in range(len(s) // 3): t ^= {k}\nreturn len(t)",
    "pop keys": "d = dict.fromkeys(range(len(s) // 3), 1)\nreturn sum([d.pop(k) for k in list(d)])",
    "pop the first": "d = dict.fromkeys(range(len(s) // 3), 1)\nn = 0\n"
    "while d: n += d.pop(next(iter(d)))\nreturn n",
    "discard": "t = set(range(len(s) // 3))\nfor k in range(len(s)): t.discard(k)\nreturn len(t)",
    "near matches": "return ('a' * len(s)).find('a' * 5000 + 'b')",
    "keys that differ late": "return len({f'{i:016}' for i in range(len(s) // 6)})",
}
ENDLESS = {
    "search": ("while not re.search(r'\\d', s): pass", "million steps"),
    "search for a word": ("while not re.search(r'\\bend\\b', s): pass", "million steps"),
    "find": ("while '!' not in s: pass", "million steps"),
    "lower": ("while s.lower(): pass", "million steps"),
    "keep strings": (
        "kept = []\nwhile s: kept.append(s + str(len(kept)))\nreturn len(kept[0])",
        "",
    ),
}


def function_of(body):
    return defined("import re\ndef udf(s):\n    " + body.replace("\n", "\n    ") + "\n")


@pytest.mark.parametrize("case", LINEAR)
def test_linear_python_stays_linear(case, device):
    function = function_of(LINEAR[case])
    program, rows = twins.compiled(function, ["string"], "bigint"), [(TEXT,)]
    assert twins.in_java(program, rows) == twins.Kernel(program, device)(rows) == [function(TEXT)]


def test_a_few_lookups_in_a_long_text_need_no_cache(device):
    function = function_of("return len(s) + s.rfind(',') + ord(s[len(s) // 2]) + len(s[99:-99])")
    program, rows = twins.compiled(function, ["string"], "bigint"), [(TEXT,)]
    assert "bookmarks" not in program.cuda + program.java
    assert twins.in_java(program, rows) == twins.Kernel(program, device)(rows) == [function(TEXT)]


@pytest.mark.parametrize("case", ENDLESS)
def test_an_endless_row_is_handed_over(case, device):
    body, reason = ENDLESS[case]
    program = twins.compiled(function_of(body), ["string"], "bigint")
    assert reason in twins.in_java(program, [(TEXT,)])[0].cause
    assert re.search("steps|MiB", twins.Kernel(program, device)([(TEXT,)])[0].cause)


@pytest.mark.skipif(bool(find_gpu()), reason="a kernel runs to the end of its batch")
def test_a_cancelled_job_ends_its_rows(spark):
    """Each row stays under the limit, and all of them would take hours."""

    @twinudf.udf("bigint", strict=True)
    def slow(n):
        text = "word " * 20_000 + str(n)
        return sum(1 for _ in range(200) if re.search(r"\d{9}", text))

    context, errors = spark.sparkContext, []

    def run():
        context.setJobGroup("slow rows", "", interruptOnCancel=False)
        try:
            spark.range(10**6, numPartitions=1).select(slow("id")).groupBy().sum().first()
        except Exception as error:
            errors.append(str(error))

    def active_tasks():
        tracker = context._jsc.sc().statusTracker()
        return sum(executor.numRunningTasks() for executor in tracker.getExecutorInfos())

    thread = threading.Thread(target=run)
    thread.start()
    while thread.is_alive():
        time.sleep(1)
        if active_tasks():
            context.cancelJobGroup("slow rows")
    for _ in range(600):
        if not active_tasks():
            break
        time.sleep(0.1)
    assert not active_tasks()
    assert "cancelled" in errors[0]


@pytest.mark.parametrize(
    ("function", "given", "result"),
    [
        (logs.event_label, ["string"], "string"),
        (logs.request_time, ["string"], "timestamp"),
        *((one, ["string", "int", "double"], "bigint") for one in large.sales_score()),
    ],
)
def test_hotspot_can_compile_every_method(function, given, result):
    assert max(twins.bytecodes(twins.compiled(function, given, result))) < 8000


TABLES = """from bisect import bisect
A, B = dict.fromkeys(range(300), 1), dict.fromkeys(range(300), 2)
L, M = list(range(5000)), list(range(1, 5001))
G, SHORT = {0: L, 1: M}, {0: L[:768], 1: M[:768]}
def udf(n):
    return """


@pytest.mark.parametrize(
    "lookup",
    ["(A if n else B)[n]", "(L if n else M)[n]", "G[n][0]", "len(G.get(n, []))", "bisect(G[n], 5)"],
)
def test_one_lookup_does_not_copy_a_large_collection(lookup):
    with pytest.raises(twinudf.NotCompiledError, match="that each row would copy"):
        twins.compiled(defined(TABLES + lookup), ["bigint"], "bigint")


def test_large_collections_may_be_looped_over_and_looked_up_in_place():
    function = defined(TABLES + "sum(G[n]) + SHORT[n][7] + (A[n] + L[n] if n else B[n] + M[n])")
    program = twins.compiled(function, ["bigint"], "bigint")
    assert twins.in_java(program, [(0,), (1,)]) == [function(0), function(1)]
