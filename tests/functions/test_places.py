import math
import random

import numpy as np
import pyarrow as pa
import pytest

from twinudf import functions as T

RADIUS = 6371.0088


def columns(rows):
    return [pa.array(column, pa.float64()) for column in zip(*rows, strict=True)]


def test_haversine(twin):
    def direction(lat, lon):
        lat, lon = np.radians([lat, lon])
        return np.array([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])

    rng = random.Random(0)
    rows = [
        (1, 2, 1, 2),
        (90, 0, -90, 0),
        (30, 10, -30, -170),
        (0, 179.9999, 0, -179.9999),
        (5, 359, 5, -1),
    ]
    rows += [[rng.uniform(-most, most) for most in (90, 180, 90, 180)] for _ in range(1000)]
    pairs = [(direction(*row[:2]), direction(*row[2:])) for row in rows]
    expected = [RADIUS * math.atan2(np.linalg.norm(np.cross(a, b)), a @ b) for a, b in pairs]
    assert twin("haversine", *columns(rows)) == pytest.approx(expected, abs=1e-9, rel=0)


def test_geohash(twin):
    rows = [(42.605, -5.603), (57.64911, 10.40744), (0, 0), (90, 180), (-90, -180), (math.nan, 0)]
    found = twin("geohash", *columns(rows), precision=5)
    assert found == [b"ezs42", b"u4pru", b"s0000", b"zzzzz", b"00000", None]


@pytest.mark.parametrize(
    ("name", "row"), [("geohash", (0, 181)), ("haversine", (math.nan, 0, 122.4, 37.8))]
)
def test_a_place_out_of_range(twin, name, row):
    with pytest.raises(Exception, match=r"Latitude goes first|a row was rejected"):
        twin(name, *columns([[0] * len(row), row]))


def test_the_distance_to_a_constant_place(queries):
    table = queries.table(pa.array([0, None], pa.int32()), pa.array([90.0, 1.0], pa.float32()))
    for column in (T.haversine("c0", "c1", 0, 0.0), T.haversine(0, "c1", "c0", "c0")):
        assert queries.collect(table, column) == [pytest.approx(RADIUS * math.pi / 2), None]
