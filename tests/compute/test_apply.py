"""Plain functions over columns: in Python, in a build for the CPU, and on the GPU."""

import json
import math
import random
import sys
import warnings
from collections import namedtuple
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from functools import partial
from types import ModuleType

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import twinudf
from support.inputs import strings
from twinudf import NotCompiledWarning, compute
from twinudf.compute import costs
from twinudf.compute.rows import host_build, in_python, layouts, plans, types
from twinudf.deploy.machine import find_gpu
from twinudf.native.column import from_arrow, to_arrow
from twinudf.native.memory import HOST

pytestmark = [
    pytest.mark.rapids_udf_example_native,
    pytest.mark.filterwarnings("error::twinudf.NotCompiledWarning"),
]
needs_cpp = pytest.mark.skipif(not host_build.compiler(), reason="there is no C++ compiler")

RATE = 2
Parts = namedtuple("Parts", "words size")
NOON = datetime(2024, 3, 31, 12)


def scaled(x):
    return x * RATE


def squared_mod(x):
    """Its square may pass 64 bits, and Python then takes the row."""
    return x * x % 7 if x else None


def parts(text):
    return Parts(text.split(), len(text))


def everything(small, large, moment, items, price):
    return small + large % 1000, moment + timedelta(hours=moment.hour), sum(items), price * 2


def everything_columns():
    return [
        pa.array([1, 200, 255, None], pa.uint8()),
        pa.array([1, 2**64 - 1, 3, 4], pa.uint64()),
        pa.array([NOON] * 4, pa.timestamp("ns")),
        pa.array([[1], [], [2, 3], [4]], pa.list_(pa.int32())),
        pa.array([Decimal("-1.25"), Decimal(3), Decimal("0.01"), Decimal(0)], pa.decimal128(12, 2)),
    ]


EVERYTHING = "n int, later timestamp, total double, twice decimal(30,2)"
LATER = NOON + timedelta(hours=12)
EVERYTHING_GIVES = [
    {"n": 2, "later": LATER, "total": 1.0, "twice": Decimal("-2.5")},
    {"n": 815, "later": LATER, "total": 0.0, "twice": Decimal(6)},
    {"n": 258, "later": LATER, "total": 5.0, "twice": Decimal("0.02")},
    None,
]


@pytest.fixture
def in_python_rows(monkeypatch):
    """How many rows each call of the interpreter got."""
    counts, evaluate = [], in_python.evaluate

    def counted(call, columns):
        counts.append(len(columns[0]))
        return evaluate(call, columns)

    monkeypatch.setattr(in_python, "evaluate", counted)
    return counts


@pytest.fixture(
    params=[pytest.param("cpu", marks=needs_cpp), pytest.param("gpu", marks=pytest.mark.gpu)]
)
def compiled(request, monkeypatch):
    """compute.apply, with a kernel for the fewest rows."""
    monkeypatch.setattr(costs, "compiles", lambda *_: True)
    monkeypatch.setattr(plans, "_warned", set())
    monkeypatch.setattr(host_build, "_FLAGS", host_build._FLAGS.replace("-O2", "-O0"))
    return partial(compute.apply, device=request.param)


def plan(function, *given):
    return plans.plan_of(plans.Call(function, None, True), given)


@pytest.mark.parametrize(
    ("function", "given", "result"),
    [
        (scaled, pa.int32(), pa.int64()),
        (lambda x: x / 2 if x else 0, pa.int64(), pa.float64()),
        (lambda x: x > 1 or None, pa.float32(), pa.bool_()),
        (lambda x: "none" if x is None else x, pa.bool_(), pa.bool_()),
        (math.sqrt, pa.int64(), pa.float64()),
        (str.encode, pa.large_string(), pa.binary()),
        (lambda t: t.date(), pa.timestamp("ms", "Europe/Paris"), pa.date32()),
        (lambda x: [x, x], pa.string(), pa.list_(pa.string())),
        (lambda x: (x, 1.5), pa.int8(), pa.struct({"_1": pa.int64(), "_2": pa.float64()})),
    ],
)
def test_the_type_is_inferred_with_no_value_to_go_by(function, given, result):
    assert compute.apply(function, pa.array([None], given), device="cpu") == pa.nulls(1, result)


@dataclass
class Sized:
    text: str
    size: int = 0


@dataclass(frozen=True)
class Halves:
    first: Sized
    rest: list


def test_a_dataclass_is_a_struct(compiled, in_python_rows):
    def halves(text):
        return Halves(Sized(text[:1], len(text)), [Sized(text[1:])])

    expected = [{"first": {"text": "a", "size": 2}, "rest": [{"text": "b", "size": 0}]}, None]
    assert compiled(halves, ["ab", None]) == expected
    assert not in_python_rows
    assert compute.apply(twinudf.keep_python(halves), ["ab", None]) == expected
    sized = twinudf.keep_python(lambda text: Sized(text, 1))
    assert compute.apply(sized, ["a"], returns="size double") == [{"size": 1.0}]


def test_nan_in_a_list_of_a_series_stays_nan():
    series = pd.Series([[1.0, math.nan], None, math.nan, [None]])
    found = compute.apply(lambda xs: sum(x is not None and x != x for x in xs), series)
    assert found.fillna(-1).tolist() == [1, -1, -1, 0]


@pytest.mark.parametrize("container", [list, partial(pd.Series, dtype=object)])
@pytest.mark.parametrize("values", [[1, 2.5], [[1], [2.5]], [{"a": 1}, {"a": 2.5}]])
def test_values_of_several_types_reach_the_function_as_they_are(container, values, monkeypatch):
    monkeypatch.setattr(plans, "_warned", set())
    with pytest.warns(NotCompiledWarning, match="several types"):
        found = compute.apply(lambda x, n: str(x) * n, container(values), np.int64([1, 1]))
    assert list(found) == list(map(str, values))


def test_the_container_that_came_in_goes_out():
    series = compute.apply(scaled, pd.Series([1.5, None], [7, 8], name="x"))
    pd.testing.assert_series_equal(series, pd.Series([3.0, None], [7, 8], name="x"))
    pl = pytest.importorskip("polars", reason="Polars is not installed")
    assert compute.apply(scaled, pl.Series("x", [1, None])).equals(pl.Series("x", [2, None]))
    assert compute.apply(scaled, pa.chunked_array([[1], [2]])) == pa.chunked_array([[2, 4]])
    assert compute.apply(scaled, [None]) == [None]
    assert compute.apply(scaled, []) == []
    assert compute.apply(sum, np.int64([[1, 2], [3, 4]])).tolist() == [3, 7]
    ragged = compute.apply(lambda v: v[: v[0]], np.int64([[1, 0, 0], [3, 4, 5]]))
    assert [row.tolist() for row in ragged] == [[1], [3, 4, 5]]
    zoned = pd.Series([NOON], dtype="datetime64[us, UTC]")
    same = compute.apply(lambda t: t, zoned, returns=pa.timestamp("us", "UTC"))
    pd.testing.assert_series_equal(same, zoned)


def test_python_and_a_kernel_convert_alike(compiled, in_python_rows):
    found = compiled(everything, *everything_columns(), returns=EVERYTHING)
    assert (found.to_pylist(), in_python_rows) == (EVERYTHING_GIVES, [1])
    call = plans.Call(everything, types.returned(EVERYTHING), True)
    assert in_python.evaluate(call, everything_columns()).chunk(0) == found


def test_python_finishes_the_rows_that_are_handed_over(compiled, in_python_rows):
    numbers = pa.chunked_array([[5, 3, 2**40, None], [], [0, 2**41]])[1:]
    assert compiled(squared_mod, numbers).to_pylist() == [2, 4, None, None, 2]
    assert in_python_rows == [1, 1]
    text = strings([b"a b", b"\xff", None]).cast(pa.large_string())
    for column in (text, text.dictionary_encode()):
        found = compiled(parts, column).to_pylist()
        assert found == [{"words": ["a", "b"], "size": 3}, {"words": ["\ufffd"], "size": 1}, None]


def test_errors_are_pythons_own_and_no_value_is_coerced(compiled):
    def field(text):
        return json.loads(text)["a"]

    apply = partial(compiled, field, returns="int")
    assert apply(['{"a": 1}', '{"a": 2.0}', '{"a": null}']) == [1, 2, None]
    with pytest.raises(KeyError, match="'a'"):
        apply(['{"a": 1}', "{}", "{"])
    for value in ("1.5", '"1"', 2**31):
        with pytest.raises(TypeError, match="field must return int"):
            apply([f'{{"a": {value}}}'])


def test_the_function_may_ask_for_nulls(compiled, in_python_rows):
    found = compiled(lambda x: -1 if x is None else x, [None, 3], skip_nulls=False)
    assert (found, in_python_rows) == ([-1, 3], [])


def test_a_kernel_follows_a_global(compiled, monkeypatch):
    assert compiled(scaled, [1]) == [2]
    monkeypatch.setitem(globals(), "RATE", 0.5)
    assert compiled(scaled, [1]) == [0.5]


def test_a_plan_is_kept_until_something_that_it_read_changes(monkeypatch, tmp_path):
    source = "TABLE = {1: 2}\nclass Options:\n    step = 1\n"
    source += "def inner(x): return TABLE.get(x, 0) + Options.step\n"
    (file := tmp_path / "job.py").write_text(source)
    main = ModuleType("__main__")
    monkeypatch.setitem(sys.modules, "__main__", main)
    exec(compile(source, file, "exec"), vars(main))
    inner, extra = main.inner, [1]

    def current():
        return plan(lambda x: inner(x) + extra[0], pa.int64())

    changes = [
        lambda: main.TABLE.update({1: 3}),
        lambda: main.TABLE.update({1: 3.0}),
        lambda: setattr(main.Options, "step", 2),
        lambda: extra.insert(0, 5),
    ]
    for change in changes:
        before = current()
        assert before.program
        assert current() is before
        change()
        assert current() is not before


def test_what_does_not_compile_runs_in_python_with_one_warning(compiled):
    seen = []

    def numbered(x):
        seen.append(x)
        return len(seen), x

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        found = [compiled(numbered, ["a", None]) for _ in range(2)]
    assert found == [[{"_1": n, "_2": "a"}, None] for n in (1, 2)]
    assert [(w.category, w.filename) for w in caught] == [(NotCompiledWarning, __file__)]
    assert compiled(twinudf.keep_python(lambda x: id(x) * 0), [1]) == [0]


def test_other_reasons_to_stay_in_python():
    def partly(x):
        return 0 if x > 0 else math.gamma(id(x) * 0 + 0.5)

    with pytest.warns(NotCompiledWarning, match="Pass `returns`"):
        assert compute.apply(partly, [1, 0]) == [0, math.gamma(0.5)]
    assert compute.apply(partly, [1, 0], returns="double") == [0, math.gamma(0.5)]
    with pytest.warns(NotCompiledWarning, match="an argument of struct"):
        assert compute.apply(lambda row: row["a"], [{"a": 1}]) == [1]
    with pytest.warns(NotCompiledWarning, match="random"):
        compute.apply(lambda x: x + random.random(), [1])


@needs_cpp
def test_a_kernel_is_built_once_it_would_have_paid(monkeypatch, in_python_rows):
    monkeypatch.setattr(costs, "BUILD_SECONDS", 1.5 * costs.python_seconds(5000, 40_000))
    for rows in (5000, 5000, 5000, 1):
        found = compute.apply(lambda x: x - 1, np.arange(rows), device="cpu")
        assert found.tolist() == list(range(-1, rows - 1))
    assert in_python_rows == [5000, 1]


def test_the_cpu_needs_no_cpp_compiler(monkeypatch):
    monkeypatch.setattr(costs, "compiles", lambda *_: True)
    monkeypatch.setattr(host_build, "compiler", lambda: None)
    assert compute.apply(lambda x: x + 2, [1], device="cpu") == [3]
    monkeypatch.setattr(host_build, "compiler", lambda: "false")
    with pytest.warns(NotCompiledWarning, match="could not build it"):
        assert compute.apply(lambda x: x + 3, [1], device="cpu") == [4]


@pytest.mark.parametrize(
    ("arguments", "options", "error", "message"),
    [
        (([1], scaled), {}, TypeError, "takes a function first"),
        ((scaled,), {}, TypeError, "at least one column"),
        ((scaled, 1), {}, TypeError, "must be an array"),
        ((max, [1], [1, 2]), {}, ValueError, "one length"),
        ((scaled, [1]), {"returns": "dubble"}, ValueError, "return type must be"),
        ((scaled, [1]), {"returns": pa.uint8()}, ValueError, "return type must be"),
        ((scaled, [1]), {"returns": float}, TypeError, "must be a name"),
        ((scaled, [1]), {"device": "cuda"}, ValueError, "device must be"),
        ((scaled, [2**62]), {}, TypeError, "must return bigint"),
        ((lambda x: x.replace(tzinfo=timezone.utc), [NOON]), {}, TypeError, "return timestamp"),
        ((lambda x: x / 8, [Decimal(1)]), {"returns": "decimal(5,2)"}, TypeError, "return decimal"),
    ],
)
def test_mistakes(arguments, options, error, message):
    with pytest.raises(error, match=message):
        compute.apply(*arguments, **options)


@pytest.mark.skipif(find_gpu() is not None, reason="this machine has a GPU")
def test_no_gpu_is_an_error_if_one_is_asked_for():
    with pytest.raises(twinudf.SetupError, match="cannot use the GPU"):
        compute.apply(scaled, [1], device="gpu")


@needs_cpp
def test_columns_are_read_in_place_as_on_a_gpu():
    def joined(text, words, pair, number):
        return (text + "".join(words)).encode(), [sum(pair)], Decimal(number)

    count = 30
    arrays = [
        pa.array([None if n % 5 == 0 else str(n) for n in range(count)], pa.large_string()),
        pa.array([["x"] * (n % 3) for n in range(count)]),
        pa.array([[n, 1.0] for n in range(count)], pa.list_(pa.float64(), 2)),
        pa.array([None if n % 7 == 0 else -n for n in range(count)], pa.int16()),
    ]
    call = plans.Call(joined, types.returned("a binary, b array<double>, c decimal(20,1)"), True)
    kernel = plans.plan_of(call, [array.type for array in arrays]).kernel(None)
    for start in (0, 3, 8, 13):
        columns = [from_arrow(array).slice(start, count) for array in arrays]
        result = kernel.run(layouts.batch_of(columns, HOST, np))
        made = layouts.column_of(result, call.result, HOST, np)
        expected = in_python.evaluate(call, [array[start:] for array in arrays]).chunk(0)
        assert not result.causes
        assert to_arrow(made) == pa.array(expected.to_pylist(), made.type)


@pytest.mark.gpu
def test_cupy_arrays_stay_on_the_gpu(in_python_rows):
    import cupy

    found = compute.apply(lambda x, v: x + sum(v), cupy.arange(6)[::2], cupy.ones((3, 2)))
    assert isinstance(found, cupy.ndarray)
    assert (found.tolist(), in_python_rows) == ([2.0, 4.0, 6.0], [])
    assert compute.apply(lambda b: not b, cupy.array([True, False])).tolist() == [False, True]
    found = compute.apply(squared_mod, cupy.array([3, 2**40]))
    assert (found.dtype, found.tolist(), in_python_rows) == (np.int64, [2, 4], [1])
    found = compute.apply(squared_mod, cupy.array([0, 2**40]))
    np.testing.assert_array_equal(found.get(), [np.nan, 4])
    assert compute.apply(squared_mod, cupy.empty(0, np.int64)).dtype == np.int64
    with pytest.warns(NotCompiledWarning):
        assert compute.apply(lambda x: id(x) * 0 + x, cupy.array([1.5])).tolist() == [1.5]
    with pytest.raises(TypeError, match="CuPy cannot hold"):
        compute.apply(str, cupy.arange(2))


@pytest.mark.gpu
def test_cudf_series_stay_on_the_gpu(in_python_rows):
    cudf = pytest.importorskip("cudf")
    values = [None if n % 5 == 0 else f"é {n}" for n in range(100)]
    whole = cudf.Series(values, index=range(100, 200), name="x")
    for column in (text := whole[11:], whole.astype("category")[11:]):
        found = compute.apply(str.upper, column)
        assert (type(found), found.name, found.index[0]) == (cudf.Series, "x", 111)
        assert found.to_arrow().to_pylist() == [v and v.upper() for v in values[11:]]
    bare = compute.apply(str.upper, text.to_pylibcudf()[0])
    assert bare.to_arrow().to_pylist() == found.to_arrow().to_pylist()
    found = compute.apply(parts, text[:1]).to_arrow().to_pylist()
    assert (found, in_python_rows) == ([{"words": ["é", "11"], "size": 4}], [])
    assert len(compute.apply(str.upper, text[:0])) == 0
    with pytest.warns(NotCompiledWarning):
        found = compute.apply(lambda s: s * (id(s) > 0), text)
    assert found.to_arrow().to_pylist() == values[11:]


@pytest.mark.gpu
def test_only_the_rows_that_python_needs_leave_cudf(in_python_rows):
    cudf = pytest.importorskip("cudf")
    numbers = cudf.Series([5, 3, 2**40, None, 0])[1:]
    assert compute.apply(squared_mod, numbers).to_arrow().to_pylist() == [2, 4, None, None]
    found = compute.apply(lambda x: str(x * x), numbers).to_arrow().to_pylist()
    assert (found, in_python_rows) == (["9", str(2**80), None, "0"], [1, 1])
    with pytest.raises(ZeroDivisionError):
        compute.apply(lambda x: 1 / x, numbers)


@pytest.mark.gpu
def test_cudfs_types():
    cudf = pytest.importorskip("cudf")
    columns = map(cudf.Series.from_arrow, everything_columns())
    found = compute.apply(everything, *columns, returns=EVERYTHING)
    assert found.to_arrow().to_pylist() == EVERYTHING_GIVES
    zoned = cudf.Series.from_arrow(pa.array([NOON], pa.timestamp("s", "Europe/Paris")))
    assert compute.apply(lambda t: t.hour, zoned).to_arrow().to_pylist() == [14]
    days = compute.apply(lambda b: date(2024, 1, 1 + b), cudf.Series([True]))
    assert days.to_arrow().to_pylist() == [datetime(2024, 1, 2)]
