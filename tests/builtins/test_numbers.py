import pyarrow as pa
import pytest

from support.spark_functions import Rows


@pytest.fixture(scope="module")
def rows(frame):
    return Rows(frame, {"n": pa.array([None, -(2**31), 2**31 - 1, *range(-2, 25)], pa.int32())})


def test_factorial(rows):
    assert rows.check("factorial(n)")["factorial(n)"] == {"equal": 21, "null": 9}
