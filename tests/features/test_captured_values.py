"""A fitted workflow keeps the values that its functions had captured."""

import sys
import threading
import warnings
from functools import partial
from types import ModuleType, SimpleNamespace

import pyarrow as pa
import pytest

from twinudf.errors import NotCompiledWarning
from twinudf.features import Filter, LambdaOp, Normalize, Rename, Workflow

TABLE = pa.table({"x": [1, 3]})
FACTOR = 2


class Settings:
    FACTOR = 2


def negated(x):
    return -x


@pytest.fixture
def settings(monkeypatch):
    module = ModuleType("some_settings")
    module.FACTOR, module.negated, module.inner = 2, negated, Settings
    monkeypatch.setitem(sys.modules, module.__name__, module)
    return module


def workflow_of(functions):
    return Workflow([["x"] >> LambdaOp(f) >> Rename(name=f"f{i}") for i, f in enumerate(functions)])


def results_of(workflow):
    return list(workflow.transform(TABLE).to_pydict().values())


def test_values_are_those_of_the_fit(settings, monkeypatch, tmp_path):
    factor, factors = 2, {"x": [2]}

    def helper(x):
        return x * factor

    def with_attribute(x):
        return x * with_attribute.factor

    with_attribute.factor = 2
    functions = [
        lambda x: x * FACTOR,
        lambda x: x * factor,
        lambda x: helper(x),
        lambda x, given=factors: x * given["x"][0],
        lambda x: -settings.negated(x) * settings.FACTOR,
        lambda x: x * settings.inner.FACTOR,
        lambda x: x * Settings.FACTOR,
        with_attribute,
    ]
    workflow = workflow_of(functions)
    fitted, names = workflow.fit(TABLE), workflow.function_names
    factor = factors["x"][0] = settings.FACTOR = with_attribute.factor = 10
    monkeypatch.setitem(globals(), "FACTOR", 10)
    monkeypatch.setattr(Settings, "FACTOR", 10)

    workflow.partial_fit(TABLE).save(tmp_path)
    loaded = Workflow.load(tmp_path, allow_functions=names)
    assert loaded.function_names == names
    for one in (workflow, fitted, loaded, loaded.fit(TABLE)):
        assert results_of(one) == [[2, 6]] * len(functions)
    assert results_of(workflow.fit(TABLE)) == [[10, 30]] * len(functions)
    assert results_of(fitted) == [[2, 6]] * len(functions)


def test_statistics_and_filters_stay_with_their_values():
    factor = 2
    kept = ["x"] >> Filter(lambda x: x < 2 * factor)
    workflow = Workflow(kept >> LambdaOp(lambda x: x * factor) >> Normalize()).fit(TABLE)
    factor = 1
    assert results_of(workflow) == [pytest.approx([-(0.5**0.5), 0.5**0.5])]


def test_objects_are_copied_if_they_can_be():
    options, lock = SimpleNamespace(factor=2), threading.Lock()
    functions = [
        lambda x: x * options.factor + lock.locked(),
        partial(lambda given, x: x * given.factor, options),
    ]
    workflow = workflow_of(functions).fit(TABLE)
    options.factor = 10
    assert results_of(workflow) == [[2, 6]] * 2


def test_functions_that_assign_a_variable_still_share_it():
    factor = None

    def start():
        nonlocal factor
        factor = 2

    workflow = Workflow(
        ["x"] >> LambdaOp(lambda x: start() or x * factor, takes="values", dtype=int)
    )
    assert results_of(workflow.fit(TABLE)) == [[2, 6]]


def test_an_attribute_that_cannot_be_saved(tmp_path):
    def function(x):
        return x

    function.lock = threading.Lock()
    with pytest.raises(ValueError, match="its attribute lock holds a lock"):
        workflow_of([function]).save(tmp_path)


def test_they_are_compiled_for_spark(frame, monkeypatch):
    here = sys.modules[__name__]
    functions = [
        lambda x: x * FACTOR,
        lambda x: -here.negated(x) * here.FACTOR,
        lambda x: max(-here.negated(x), 0) * here.FACTOR,
    ]
    workflow = workflow_of(functions).fit(TABLE)
    monkeypatch.setitem(globals(), "FACTOR", 10)
    with warnings.catch_warnings():
        warnings.simplefilter("error", NotCompiledWarning)
        rows = workflow.transform(frame(TABLE.to_pydict())).collect()
    assert sorted(map(tuple, rows)) == [(2, 2, 2), (6, 6, 6)]
