"""Where a set's order shows, it is CPython's."""

import random

import pytest

from support import programs, twins
from support.language import listed
from support.programs import defined, row

pytestmark = pytest.mark.rapids_udf_example_native

KNOWN = listed("""
list(set(ns)) ;; list(set(ws)) ;; list(set(xs)) ;; list(frozenset(s)) ;; list({b, b[:1], b * 9})
max(set(ns), key=ns.count) ;; list({(n % 9, w) for w in ws}) ;; list({day(v) for v in ns})
list(set(ns) | set(ws)) ;; list(set(ws) & set(s)) ;; list(set(ws) - STOP) ;; list(set(ns) - {1, 2})
list(set(set(ns))) ;; list(set(dict.fromkeys(ws))) ;; list(set(ns).union(ws)) ;; sum(set(xs))
[w for w in STOP if w in ws] ;; list({w.upper() for w in set(ws)}) ;; str(set(ns))
list(set(ns).difference(ns[:2]))
""")
KNOWN += [
    "seen = set()\nfor w in ws: seen.add(w)\nseen.update(set(ns))\nseen.add(n)\nreturn list(seen)",
    "seen = set(ns)\nseen.discard(ns[0])\nreturn list(seen), [seen.pop() for _ in list(seen)]",
    "try: return any(int(w) > 3 for w in set(ws))\nexcept ValueError: return 'no number'",
]
UNKNOWN = listed("""
list(set(ns) ^ {1}) ;; list(STOP | set(ws)) ;; list(set(ns) & dict.fromkeys(ns[::2]).keys())
list(set(ns) & set(ns))
""")
UNKNOWN += ["seen = set(ns)\nseen.discard(ns[0])\nseen.add(n)\nreturn list(seen)"]


def rows():
    rng = random.Random(0)

    def text():
        letters = rng.choice(["ab", "1234567", "aé ", "Σa€", "a😀"])
        return "".join(rng.choices(letters, k=rng.randint(0, 19)))

    def number():
        return rng.choice([rng.randint(-3, 40), rng.randint(-(2**63), 2**63 - 1), 2**61 - 1])

    def one(size):
        ns, ws = [number() for _ in range(size + 1)], [text() for _ in range(size)]
        xs = [rng.choice([n / 8, rng.random(), -1e-320, n * 1e280, float("inf")]) for n in ns]
        return row(s=text(), b=text().encode(), n=number(), ns=ns, ws=[*ws, "a", "the"], xs=xs)

    return [one(size) for size in (*range(40), 77, 78, 400, 1500)]


def test_sets_that_were_only_added_to_and_then_removed_from(device):
    cases = programs.Batch(KNOWN)
    assert not cases.differences(rows(), device)
    assert cases.handed_over < 0.03


def test_any_other_goes_to_python():
    cases = programs.Batch(UNKNOWN)
    assert not cases.differences(rows(), None)
    assert cases.handed_over > 0.7


def test_a_large_set_grows_more_slowly():
    def function(n):
        return list({k * 7919 for k in range(n)})[::997]

    program = twins.compiled(function, ["int"], "array<long>")
    assert twins.in_java(program, [(90_000,)]) == [function(90_000)]


@pytest.mark.parametrize(
    ("body", "shows"),
    [
        ("''.join(set(s))", True),
        ("str(min(enumerate(set(s))))", True),
        ("hit if any((hit := c) > 'a' for c in set(s)) else ''", True),
        ("''.join(sorted(set(s) | STOP))", False),
        ("str(any(w in s for w in STOP) and len({c.lower() for c in set(s)}))", False),
    ],
)
def test_no_key_is_hashed_where_the_order_cannot_show(body, shows):
    function = defined(f"STOP = {{'a', 'b'}}\ndef udf(s):\n    return {body}\n")
    assert ("siphash" in twins.compiled(function, ["string"], "string").java) is shows
