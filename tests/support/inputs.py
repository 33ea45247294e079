"""Generated and real inputs. All of it is seeded."""

import random
from functools import cache
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import sre_yield
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT.parent / "shared" / "data"

# The bytes at which UTF-8's rules change.
EDGES = bytes.fromhex("007f808f909fa0bfc0c1c2dfe0e1eceeedeff0f1f3f4f5ff")
PIECES = [
    *(bytes([byte]) for byte in EDGES),
    *(b"%%%02X" % byte for byte in EDGES),
    *(text.encode() for text in ("a", "F", "0", "+", "-", " ", "\t", "*~._", "é", "中", "😀")),
    *(b"%c3%a9", b"%E4%B8%AD", b"%F0%9F%98%80", b"%2B", b"%25", b"%20", b"%+1", b"%-0"),
]
MALFORMED = [b"%", b"%4", b"%zz", b"%-1", b"%%", "%é1".encode(), "%1中".encode()]


def strings(values):
    """A string array that may hold invalid UTF-8, as Spark's may."""
    return pa.array(values, pa.binary()).view(pa.string())


def real_file(name):
    if not (DATA / name).exists():
        pytest.skip(f"../shared/data/{name} is not there")
    return DATA / name


def real_column(name, column):
    array = pq.read_table(real_file(name))[column].combine_chunks()
    return array.cast(pa.list_(pa.float32()) if array.type.num_fields else pa.string())


def draw(strategy, count):
    """Hypothesis's examples as one list, since a Spark query for each would be slow."""
    found = []

    @settings(
        max_examples=count,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(strategy)
    def collect(value):
        found.append(value)

    collect()
    return found


def dirty_text(rng, rows, *, longest=40, pieces=PIECES, malformed=0.1):
    def row():
        parts = rng.choices(pieces, k=rng.randrange(longest))
        if rng.random() < malformed:
            parts.insert(rng.randint(0, len(parts)), rng.choice(MALFORMED))
        return b"".join(parts)

    return [None if rng.random() < 0.03 else row() for _ in range(rows)]


@cache
def texts():
    """URL grammars, Hypothesis's text and bytes, and dirty rows from empty to 100 kB."""
    rng = random.Random(1)
    grammars = (
        r"[a%]?%[0Cc9g+%-][0A9g+%-]?[x+]?",
        r"(%(E0|ED|F0|F4|C2|80|9F|A0)|a){1,3}",
        r"https?://a\.b/(%7e|%2F|\+|é){0,2}\?q=(%|%2|%26)?",
    )
    return [
        *(text.encode() for grammar in grammars for text in sre_yield.AllStrings(grammar)),
        *(text.encode() for text in draw(st.text(), 200)),
        *draw(st.binary(), 200),
        *draw(st.lists(st.sampled_from(PIECES + MALFORMED)).map(b"".join), 200),
        *dirty_text(rng, 3000),
        *dirty_text(rng, 6, longest=40_000, malformed=0.4),
    ]


def real_sales(*names):
    """These columns of every hundredth sale."""
    sales = pq.read_table(real_file("online-retail/online_retail.parquet"), columns=list(names))
    return {name: sales[name].take(pa.array(range(0, len(sales), 100))) for name in names}
