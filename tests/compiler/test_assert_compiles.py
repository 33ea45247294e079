"""`twinudf.testing.assert_compiles`, as a user's test calls it."""

import math
import shlex

import pytest
from pyspark.sql import functions as F

import twinudf
from support.programs import defined
from twinudf import testing
from twinudf.testing import assert_compiles


def test_a_plain_function_with_nan_and_a_row_that_fails(spark):
    rows = [(1.0, 3.0), (math.nan, 1.0), (1.0, 0.0)]
    assert_compiles(lambda x, y: math.exp(x) / y, rows, "x double, y double", "double", spark=spark)


@pytest.mark.parametrize("make", [F.udf, twinudf.udf])
def test_a_udf_has_its_own_type(spark, make):
    words = make(lambda s: (s and s.split()) or None, "array<string>", useArrow=False)
    assert_compiles(words, ["a b", None], "s string", min_compiled_rows=2)


def test_all_obstacles_are_listed(spark):
    function = defined("import shlex\ndef udf(s):\n    print(s)\n    return shlex.quote(s)\n")
    wanted = (
        r"udf does not compile:\n.*:3: cannot compile print.*\n.*:4: cannot compile shlex.quote"
    )
    with pytest.raises(AssertionError, match=wanted):
        assert_compiles(function, ["a"], "s string")


def test_rows_that_only_python_finishes(spark):
    wanted = r"finished 0 of <lambda>'s 2 rows.*\n  2 of them: .*shlex.quote.*\n.*Do that step"
    with pytest.raises(AssertionError, match=wanted):
        assert_compiles(lambda s: s and shlex.quote(s), ["<", "a"], "s string")


def test_rows_that_differ(spark, monkeypatch):
    wrong = {0: 2, 1: 5, 2: testing._Failed(RuntimeError("KeyError: 3"))}
    monkeypatch.setattr(testing._Comparison, "compiled", lambda *_: wrong)
    with pytest.raises(AssertionError) as caught:
        assert_compiles(lambda n: n * 2, [1, 2, 3], "n int", "int")
    assert str(caught.value).splitlines() == [
        "<lambda> differs from Python in 2 of 3 rows:",
        "  row 1: (2,) gives 4 in Python and 5 compiled",
        "  row 2: (3,) gives 6 in Python and an error (KeyError: 3) compiled",
    ]


def test_what_would_check_nothing():
    with pytest.raises(ValueError, match="no rows"):
        assert_compiles(len, [], "s string")
    with pytest.raises(TypeError, match="got str"):
        assert_compiles("len", ["a"], "s string")


def test_a_pandas_udf(spark):
    assert_compiles(F.pandas_udf(lambda n: n + 1, "bigint"), [1, None], "n bigint", spark=spark)
    centred = F.pandas_udf(lambda x: x - x.mean(), "double")
    with pytest.raises(AssertionError, match="other rows of the batch"):
        assert_compiles(centred, [1.0], "x double", spark=spark)
    assert spark.conf.get("spark.twinudf.compile").lower() == "false"
