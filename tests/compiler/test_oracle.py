"""The differential oracle, which accepts a stop only where CPython's run shows one to be due."""

import math

import pytest

from support import language, libraries, programs, random_programs, twins
from support.programs import row
from support.stops import HALTED, RUNAWAY, Stop

LARGEST, LEAST, NAN = 2**63 - 1, -(2**63), math.nan
REPLACING = "d = {1: 1}\nfor k in d.keys():\n    if f: del d[k]; d[k] = 2\n    else: d[k] = 2"
ADDING = "v = json.loads('[]')\nv.append((1,) if f else [1])\nreturn str(v)"

# A case, a row on which that stop is due, and a near miss on which none is.
LIMITS = [
    (Stop.OVERFLOW, "n + 1 - 1", row(n=LARGEST), row(n=LARGEST - 1)),
    (Stop.OVERFLOW, "-n < 0", row(n=LEAST), row(n=-LARGEST)),
    (Stop.OVERFLOW, "twice(n) > 0", row(n=2**62), row(n=-(2**62))),
    (Stop.OVERFLOW, "ns[0] *= 2\nreturn 0", row(ns=[2**62]), row(ns=[2**61])),
    (Stop.OVERFLOW, "f and n * n", row(f=True, n=2**32), row(f=False, n=2**32)),
    (Stop.OVERFLOW, "n << m", row(n=1, m=2**62), row(n=0, m=2**62)),
    (Stop.OVERFLOW, "n ** m", row(n=2, m=2**62), row(n=-1, m=2**62)),
    (Stop.OVERFLOW, "sum(ns)", row(ns=[LARGEST, 1, -1]), row(ns=[LARGEST, -1, 1])),
    (Stop.OVERFLOW, "any(map(int, xs))", row(xs=[2.0**63]), row(xs=[1.0, 2.0**63])),
    (Stop.OVERFLOW, "'%s %d' % (x, y)", row(x=1.0, y=1e19), row(x=1e19, y=1.0)),
    (Stop.OVERFLOW, "timedelta(n)", row(n=106_751_992), row(n=106_751_991)),
    (Stop.OVERFLOW, "timedelta(hours=x)", row(x=1e300), row(x=NAN)),
    (Stop.OVERFLOW, "json.loads(s)", row(s=f"[{2**63}, "), row(s=f'["{2**63}", {2**63}.0]')),
    (Stop.MEMORY, "len(s * n)", row(s="ab", n=2**40), row(s="", n=2**40)),
    (Stop.MEMORY, "len(s.zfill(n))", row(s="", n=2**28 + 1), row(s="", n=2**20)),
    (Stop.SURROGATE, "len(chr(n))", row(n=0xD800), row(n=0xE000)),
    (Stop.SURROGATE, "json.loads(s)", row(s=r'"\ud83d'), row(s=r'"\ud83d\ude00\\ud83d"')),
    (Stop.SORTED_NAN, "sorted(xs)", row(xs=[1.0, NAN]), row(xs=[NAN])),
    (Stop.SORTED_NAN, "sorted(ws, key=float)", row(ws=["nan", "1"]), row(ws=["inf", "1"])),
    (Stop.TWO_NANS, "x == y or x in xs", row(x=NAN, xs=[NAN]), row(x=NAN, y=NAN, xs=[1.0])),
    (Stop.TWO_NANS, "len({x, y})", row(x=NAN, y=NAN), row(x=NAN, y=1.0)),
    (Stop.SIGN_OF_NAN, "math.copysign(x, y)", row(x=1.0, y=NAN), row(x=NAN, y=1.0)),
    (Stop.COMPLEX, "abs(x ** y)", row(x=-1.0, y=0.5), row(x=-1.0, y=2.0)),
    (Stop.COMPLEX, "pow(x, y)", row(x=-9.0, y=9999.5), row(x=9.0, y=9999.5)),
    (Stop.EMPTY_NEXT, "next(v for v in ns)", row(ns=[]), row(ns=[1])),
    (Stop.HALF_SORTED, "ns.sort()", row(ns=[1, None]), row(ns=None)),
    (Stop.BACKSLASH, r"re.sub('(a)', r'\1', re.sub('b', t, 'b'))", row(t=r"\n"), row(t="n")),
    (
        Stop.ZONED_TIMETUPLE,
        "AUTUMN.astimezone(PARIS if f else timezone.utc).timetuple().tm_hour",
        row(f=True),
        row(f=False),
    ),
    (Stop.CHANGED_KEYS, REPLACING, row(f=True), row(f=False)),
    (Stop.NESTING, "json.loads(s)", row(s="[" * 201), row(s="[" * 200 + "]" * 200)),
    (Stop.ORDERED_JSON, "json.loads(s) < json.loads(s)", row(s="[1]"), row(s="1")),
    (Stop.VARIABLE_TEMPLATE, "json.loads(s) % 2", row(s='"%d"'), row(s="3")),
    (Stop.ADDED_TO_JSON, ADDING, row(f=True), row(f=False)),
    (Stop.BRACKETS, "urlsplit(s).path", row(s="//[::1%eth0]/"), row(s="//[::1]/[%]")),
]


@pytest.mark.parametrize(("stop", "case", "past", "within"), LIMITS, ids=[x[1] for x in LIMITS])
def test_a_stop_is_due_only_past_its_limit(stop, case, past, within):
    assert programs.watched(case, past).due == {stop}
    assert not programs.watched(case, within).due


def test_a_date_that_is_taken_by_accident():
    case = "datetime.fromisoformat(s)"
    run = programs.watched(case, row(s="2024-03-10T10:30.5"))
    assert run.due == (set() if isinstance(run.result, twins.Raised) else {Stop.ISO_ACCIDENT})
    for text in ("2024-03-10T10:30:00.500", "tomorrow"):
        assert not programs.watched(case, row(s=text)).due


@pytest.mark.parametrize(
    "case",
    [
        "while True:\n    try: s += s\n    except: pass",
        "while not re.search('[0-9]', s * 100_000):\n    pass",
        "while s:\n    pass",
        "list(range(2**40))",
        "str([s * 2**20] * 2**12)",
    ],
)
def test_a_runaway_row_is_halted(case):
    assert programs.watched(case, row(s="a")) == (RUNAWAY, HALTED)


@pytest.mark.parametrize(
    "case",
    [
        "sum(s[i] == 'a' for i in range(len(s)))",
        "out = ''\nfor c in s: out += c\nreturn len(out)",
        "d = dict.fromkeys(range(len(s)))\nfor k in list(d): d.pop(k)",
    ],
)
def test_no_stop_is_due_where_python_takes_linear_time(case):
    assert not programs.watched(case, row(s="é" + "a" * 25_000)).due


def test_watching_changes_no_answer():
    groups = language.GROUPS | libraries.GROUPS
    groups["random"] = [random_programs.program(seed) for seed in range(100)]
    for name, cases in groups.items():
        function = programs.in_python(cases)
        for given in programs.rows(2, 0, libraries.TEXTS.get(name)):
            for k, case in enumerate(cases):
                if (found := programs.watched(case, given).result) is not HALTED:
                    assert [found] == twins.in_python(function, [(k, *given)]), case


@pytest.fixture
def differences(monkeypatch):
    """Of `n + 1`, between Python and twins that give what they are told to."""

    def of(n, java, kernel=None):
        monkeypatch.setattr(twins, "compiled", lambda *_: None)
        monkeypatch.setattr(twins, "in_java", lambda *_: [java])
        monkeypatch.setattr(twins, "Kernel", lambda *_: lambda rows: [kernel] * len(rows))
        return programs.Batch(["n + 1"]).differences([row(n=n)], kernel and "cpu")

    return of


def stopped(message):
    return twins.Raised(f"A compiled UDF stopped: {message}.\n  File ...")


OVERFLOW = stopped("an integer went past 64 bits, which a compiled UDF cannot hold")


def test_a_due_stop_is_no_difference(differences):
    assert not differences(LARGEST, OVERFLOW)
    assert not differences(LARGEST, OVERFLOW, twins.Raised())


@pytest.mark.parametrize(
    ("n", "java"),
    [
        (LARGEST - 1, OVERFLOW),
        (None, OVERFLOW),
        (LARGEST, stopped("a row asked for more than 256 MiB")),
        (LARGEST, stopped("twinudf has a bug: a path that cannot run has run")),
    ],
)
def test_an_undue_stop_is_a_difference(differences, n, java):
    [report] = differences(n, java)
    assert repr(java) in report


def test_a_twin_that_goes_on_must_give_pythons_answer(differences):
    assert not differences(LARGEST, str(2**63))
    assert not differences(LARGEST, OVERFLOW, str(2**63))
    assert differences(LARGEST, str(LEAST))
    assert differences(LARGEST, OVERFLOW, str(LEAST))


def test_a_kernel_may_not_fail_alone(differences):
    assert differences(1, "2", twins.Raised())
    assert differences(LARGEST, str(2**63), twins.Raised())


def test_only_rows_that_stop_are_watched(differences, monkeypatch):
    monkeypatch.delattr(programs, "watched")
    assert not differences(1, "2", "2")
