"""Where the source of a function is found, when it has no plain file."""

import importlib
import json
import linecache
import pickle
import py_compile
import subprocess
import sys
import textwrap
import zipfile
from runpy import run_path

import pytest
from pyspark import cloudpickle

from twinudf.compiler import compile_function
from twinudf.compiler.capture import source_lookup
from twinudf.compiler.refusal import NoSourceError

# They have no number yet, or the compiler would find their functions here.
MODULE = "def make():\n    return lambda n: n + NUMBER\n"
JOB = '''
import functools, math, re
PASSWORD = "hunter2"
def unrelated(): return "hunter3"
def logged(function):
    @functools.wraps(function)
    def wrapper(n):
        return function(n)
    return wrapper
if True:
    @logged
    def helper(n):
        """Two
        lines, é."""
        return math.floor(n) + len("a b".split())  # hunter4
STEPS = {"twice": (lambda n:
    n * 2), "other": 1}; TOKEN = "hunter5"
twice = STEPS["twice"]
def udf(n):
    if n == 7:
        print(n)
    return twice(helper(n)) + len(re.sub("a", "", str(n)).strip()) + NUMBER
'''


def numbered(text):
    return text.replace("NUMBER", "4321")


def copied(function):
    return pickle.loads(cloudpickle.dumps(function))


def compiles(function):
    return "4321" in compile_function(function, ["long"], "long").java


def run(*arguments):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


@pytest.fixture
def imported(monkeypatch):
    """The copy of a module's function, in a process that does not have the module."""

    def load(entry):
        with monkeypatch.context() as patch:
            patch.syspath_prepend(entry)
            function = importlib.import_module("shipped").make()
        del sys.modules["shipped"]
        return copied(function)

    return load


def test_a_module_in_a_zip(tmp_path, imported):
    with zipfile.ZipFile(tmp_path / "deps.zip", "w") as archive:
        archive.writestr("shipped.py", numbered(MODULE))
    assert compiles(imported(tmp_path / "deps.zip"))


def test_a_pyc_whose_source_has_moved(tmp_path, imported, monkeypatch):
    (source := tmp_path / "shipped.py").write_text(numbered(MODULE))
    py_compile.compile(source, tmp_path / "lib" / "shipped.pyc", dfile="/build/shipped.py")
    function = imported(tmp_path / "lib")
    with pytest.raises(NoSourceError, match=r"Put shipped\.py beside its \.pyc"):
        compiles(function)
    with monkeypatch.context() as patch:
        patch.syspath_prepend(tmp_path)
        assert compiles(function)
    source.rename(tmp_path / "lib" / "shipped.py")
    assert compiles(function)


def test_exec_of_a_text_that_is_kept():
    text, namespace = f"def shifted(n):\n    return n + {4320 + 1}\n", {}
    exec(text, namespace)
    assert compiles(copied(namespace["shifted"]))
    text = text.replace("+", "-")
    with pytest.raises(NoSourceError, match="in a global variable"):
        compiles(copied(namespace["shifted"]))


def test_exec_of_a_literal():
    namespace = {}
    exec(textwrap.dedent("  def literal(n):\n    return 4321 - n\n"), namespace)
    assert compiles(copied(namespace["literal"]))


def test_python_dash_c():
    run("-c", "import twinudf.compiler as c; c.compile_function(lambda n: n + 1, ['long'], 'long')")


def test_a_cell_as_ipython_keeps_it(monkeypatch):
    body, namespace = f"\ndef timed(n):\n    return n * {4320 + 1}\n", {}
    cell = f"get_ipython().run_cell_magic('time', '', {body!r})\n"
    monkeypatch.setitem(linecache.cache, "<cell>", (len(cell), None, [cell], "<cell>"))
    exec(compile(body, "<timed exec>", "exec"), namespace)
    del body, cell
    assert compiles(copied(namespace["timed"]))


def test_ipythons_magics():
    pytest.importorskip("IPython")
    script = """if True:
        from IPython.core.interactiveshell import InteractiveShell
        from twinudf.compiler import compile_function
        shell = InteractiveShell.instance()
        made = shell.user_ns["made"] = []
        magics = ["%%time", "%%capture", "%%timeit -n1 -r1", "%%capture\\n%%time", "%%prun -q"]
        for n, magic in enumerate(magics):
            cell = f"{magic}\\n%pwd\\nimport math\\ndef f(n): return math.floor(n) + {n}"
            shell.run_cell(f"{cell}\\nmade.append(f)").raise_error()
        shell.run_cell("%time made.append(lambda n: n" + " - 9)").raise_error()
        assert len([compile_function(f, ["long"], "long") for f in made]) == 6
    """
    run("-c", script)


def test_offered_sources_stand_in_for_a_file(tmp_path):
    (file := tmp_path / "job.py").write_text(numbered(JOB), encoding="utf-8")
    function = run_path(str(file))["udf"]
    sources = json.loads(json.dumps(source_lookup.sources_of(function)))
    assert list(sources) == [str(file)]
    assert len(sources[str(file)]) == 4
    assert not any(word in str(sources) for word in ("hunter", "import"))
    file.unlink()
    with source_lookup.offered(sources):
        program = compile_function(copied(function), ["long"], "long")
    assert [obstacle.site.line for obstacle in program.obstacles] == [21]
    with pytest.raises(NoSourceError):
        compiles(copied(function))


def test_an_offered_text_is_proved_too():
    function = eval(compile(f"lambda n: n + {4320 + 1} + 0", "gone.py", "eval"))
    with (
        source_lookup.offered({"gone.py": ["(lambda n: n + 1)", "(("]}),
        pytest.raises(NoSourceError),
    ):
        compiles(function)


class Hostile:
    def __getattribute__(self, name):
        raise RuntimeError(name)


@pytest.mark.parametrize("make", [Hostile, lambda: None, lambda: len, lambda: textwrap.dedent])
def test_what_has_no_sources(make):
    assert source_lookup.sources_of(make()) == {}
