"""Which modules are compiled from, and what a compilation notes of them."""

import importlib
import pickle
import sys

import pytest
from pyspark import cloudpickle

from twinudf.compiler import NotCompiledError, compile_function
from twinudf.compiler.capture import modules
from twinudf.compiler.capture.state import state_of
from twinudf.compiler.capture.worker import Worker

FILES = {
    "base_errors": "class Base(Exception): pass",
    "wrapping": """
import functools
def checked(function):
    @functools.wraps(function)
    def wrapper(n):
        return function(n) + MARGIN
    return wrapper
MARGIN = 1
""",
    "rates": """
import base_errors, wrapping
RATE, SEEN = 3, []
class Bad(base_errors.Base): pass
def scale(n): return abs(n) * RATE
alias = scale
@wrapping.checked
def decorated(n): return n
class Rules:
    @staticmethod
    def double(n): return n * 2
def make(): return lambda n: n + RATE
nested = make()
def noisy(n):
    print(SEEN)
    return n
def __getattr__(name):
    if name == "LAZY": return 5
    raise AttributeError(name)
""",
}


@pytest.fixture
def rates(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / f"{name}.py").write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    yield importlib.import_module("rates")
    for name in FILES:
        del sys.modules[name]


def reads_of(function):
    worker = Worker([function := pickle.loads(cloudpickle.dumps(function))])
    compile_function(function, ["long"], "long", worker=worker)
    return worker.reads


def catching(kinds):
    def udf(n):
        try:
            return 1 // n
        except kinds:
            return 0

    return udf


@pytest.mark.parametrize(
    ("make", "names"),
    [
        (lambda m: m.scale, "rates.scale rates.RATE rates.abs"),
        (lambda m: lambda n: m.alias(n), "rates.alias rates.scale rates.RATE rates.abs"),
        (lambda m: lambda n, f=m.alias: f(n), "rates.scale rates.RATE rates.abs"),
        (lambda m: m.decorated, "rates.decorated wrapping.MARGIN"),
        (lambda m: m.Rules.double, "rates.Rules"),
        (lambda m: lambda n: m.nested(n), "rates.nested rates.RATE"),
        (lambda m: catching((m.Bad, KeyError)), "rates.Bad base_errors.Base"),
        (lambda m: lambda n: n or m.ABSENT, "rates.ABSENT rates.__getattr__"),
    ],
)
def test_what_is_read(rates, make, names):
    reads = reads_of(make(rates))
    assert {".".join(key) for key in reads} == set(names.split())
    assert all(vars(sys.modules[m]).get(name, ...) is value for (m, name), value in reads.items())


def test_what_only_python_reads(rates):
    assert set(state_of([rates.noisy]).reads) == {("rates", n) for n in ("noisy", "print", "SEEN")}


def test_a_value_that_a_module_works_out(rates):
    with pytest.raises(NotCompiledError, match="works out each time"):
        reads_of(lambda n: n + rates.LAZY)


@pytest.mark.parametrize(
    "name", ["pyspark.sql.tests.test_udf", "sched", "mailbox.rules", "torch", "pyspark_jobs"]
)
def test_a_users_module_of_any_name(tmp_path, monkeypatch, name):
    (file := tmp_path / "module.py").write_text("K = 2\ndef f(n): return n * K\ng = lambda n: f(n)")
    spec = importlib.util.spec_from_file_location(name, file)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    assert compile_function(module.g, ["long"], "long")
    monkeypatch.setitem(sys.modules, name, module)
    assert reads_of(lambda n: module.f(n))[name, "K"] == 2


@pytest.mark.parametrize("name", ["os.path", "sys", "math", "json", "numpy", "pyspark.sql.types"])
def test_a_library_is_refused(name):
    importlib.import_module(name)
    assert modules.is_refused(name)


@pytest.mark.parametrize(
    ("package", "metadata", "is_a_library"),
    [
        ("pandas", "pandas-2.3.3.dist-info", True),
        ("sklearn", "scikit_learn-1.7.0.dist-info", True),
        ("pandas", "pandas_stubs-2.3.0.dist-info", False),
    ],
)
def test_a_library_outside_site_packages(tmp_path, package, metadata, is_a_library):
    (tmp_path / metadata).mkdir()
    file = tmp_path / package / "core" / "frame.py"
    namespace = {"__name__": f"{package}.core.frame", "__file__": str(file)}
    assert modules.is_refused_namespace(namespace) == is_a_library
