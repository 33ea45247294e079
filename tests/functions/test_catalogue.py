"""Tests that walk the catalogue, so that they cover a new function at once."""

import subprocess
import sys

import pyarrow as pa
import pytest

from support import routes
from support.inputs import ROOT
from support.oracles import corpus
from twinudf.catalogue import FUNCTIONS
from twinudf.catalogue.entry import QUALITY_FIELDS

each_function = pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)


def expected_of(value):
    if isinstance(value, tuple):
        return dict(zip(QUALITY_FIELDS, value, strict=True))
    if isinstance(value, float):
        return pytest.approx(value, rel=1e-12)
    return value.encode() if isinstance(value, str) else value


def example(function, route=None):
    """Its arguments, options and results. A call by class name takes no options."""
    *columns, results = zip(*function.example, strict=True)
    options = dict(zip([o.name for o in function.options], function.example_options, strict=False))
    if function.name == "lsh_bands":
        repeats = 4 if isinstance(route, routes.Hive | routes.Java) else 1  # for 16 bands
        columns = [pa.array([v and v * repeats for v in columns[0]], pa.list_(pa.int32()))]
    arrays = [pa.array(values) for values in columns]
    if options and isinstance(route, routes.Hive | routes.Java):
        options, results = {}, map(getattr(corpus, function.name), arrays[0].to_pylist())
    return arrays, options, list(map(expected_of, results))


def results_of(route, calls):
    if isinstance(route, routes.Queries):
        return route.together(calls)
    return [route(name, *arrays, **options) for name, arrays, options in calls]


def offered_by(route):
    return [
        f for f in FUNCTIONS.values() if f.has_scala_class or not isinstance(route, routes.Scala)
    ]


@pytest.mark.smoke
def test_documented_examples(route):
    examples = {function.name: example(function, route) for function in offered_by(route)}
    found = results_of(route, [(name, *rest[:2]) for name, rest in examples.items()])
    assert dict(zip(examples, found, strict=True)) == {n: rest[2] for n, rest in examples.items()}


def test_all_nulls(route):
    calls = [
        (function.name, [pa.nulls(33, array.type) for array in example(function)[0]], {})
        for function in offered_by(route)
    ]
    assert results_of(route, calls) == [[None] * 33] * len(calls)


@each_function
def test_row_counts_and_slices(kernels, function):
    arguments, options, expected = example(function)
    for rows in (0, 1, 2, 31, 32, 33, 511, 513, 20_001):
        picks = [i % len(expected) for i in range(rows + 20)]
        for start in (0, 1, 11):
            sliced = [array.take(picks).slice(start, rows) for array in arguments]
            found = kernels(function.name, *sliced, **options)
            assert found == [expected[i] for i in picks[start:][:rows]], (rows, start)


def test_generated_files_are_current():
    subprocess.run([sys.executable, ROOT / "scripts/generate.py", "--check"], check=True)
