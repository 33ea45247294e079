"""Answers on disk. Each new UDF object stands for a new run, since the JVM knows nothing of it."""

import importlib
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest
from pyspark import SparkFiles
from pyspark.sql import functions as F

import twinudf
from support.beside_python import compiled_here, placed
from twinudf.service import cache, compiling
from twinudf.service.answers import Answer
from twinudf.service.cache import Cache


@pytest.fixture
def compiled(monkeypatch):
    """The names of the UDFs that the compiler was run for."""
    names, start = [], compiling.start

    def counted(question, *rest):
        names.append(question.name)
        return start(question, *rest)

    monkeypatch.setattr(compiling, "start", counted)
    return names


def answer_of(spark, function, column="id"):
    return spark.range(5, 6).select(F.udf(function, "long")(column)).collect()[0][0]


def test_only_a_change_is_compiled_again(fast, compiled):
    def made(step):
        class Refused(ValueError):
            pass

        table = fast.sparkContext.broadcast({5: step * 100})

        def scaled(n):
            if n < 0:
                raise Refused
            return n * 31337 + table.value[n]

        return scaled

    assert [answer_of(fast, made(step)) for step in (1, 1, 2, 1)] == [
        156785,
        156785,
        156885,
        156785,
    ]
    assert compiled == ["scaled"] * 3  # a broadcast's content is not in the key, but is checked
    assert answer_of(fast, made(1), F.col("id").cast("int")) == 156785
    assert len(compiled) == 4


def test_a_refusal_is_kept_too(fast, compiled):
    for _ in range(2):
        assert answer_of(fast, lambda n: os.getppid() * 0 + n) == 5
    assert len(compiled) == 1


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("K = 2\ndef f(n): return n * K", "K = 30\ndef f(n): return n * K"),
        (
            "def f(n): return g(n)\ndef g(n): return n * 2",
            "def f(n): return g(n)\ndef g(n): return n * 30",
        ),
        (
            "S = {'K': 2}\nexec(T := 'def f(n): return n * K', S)\nf = S['f']",
            "S = {'K': 30}\nexec(T := 'def f(n): return n * K', S)\nf = S['f']",
        ),
    ],
    ids=["value", "helper", "exec"],
)
def test_a_change_to_a_module(fast, tmp_path, monkeypatch, before, after):
    """The workers lack the module, which only `twinudf.udf` puts up with."""
    monkeypatch.syspath_prepend(tmp_path)
    programs = []
    for text in (before, before, after):
        (tmp_path / "cached_rules.py").write_text(text)
        sys.modules.pop("cached_rules", None)
        rules = importlib.import_module("cached_rules")
        query = fast.range(5, 6).select(
            twinudf.udf(lambda n, rules=rules: rules.f(n), "long")("id")
        )
        assert placed(query) == compiled_here(fast)
        programs.append(query.collect()[0][0])
    assert programs == [10, 10, 150]


def test_a_change_to_what_only_python_runs(fast, tmp_path, monkeypatch):
    text = (
        "SEEN = {}\ndef note(n):\n    print(n)\n    %s\n"
        "def f(n):\n    if n < 0: note(n)\n    return SEEN.get(n, 0)"
    )
    monkeypatch.syspath_prepend(tmp_path)
    places = []
    for last in ("pass", "SEEN[-n] = 1"):
        (tmp_path / "noting_rules.py").write_text(text % last)
        sys.modules.pop("noting_rules", None)
        function = importlib.import_module("noting_rules").f
        places.append(placed(fast.range(1).select(twinudf.udf(function, "long")("id"))))
    assert places == [compiled_here(fast), {("python", "cpu")}]


def test_only_the_user_can_read_it(tmp_path):
    Cache(str(tmp_path)).put("question", Answer(parts=[b"secret"]))
    (folder,) = tmp_path.iterdir()
    assert [path.stat().st_mode & 0o077 for path in (folder, *folder.iterdir())] == [0, 0]
    assert Cache(str(tmp_path)).get("question").parts == [b"secret"]
    folder.chmod(0o777)
    assert Cache(str(tmp_path)).get("question") is None


def test_a_folder_that_cannot_be_made_keeps_nothing(tmp_path):
    (tmp_path / "file").touch()
    kept = Cache(str(tmp_path / "file"))
    kept.put("question", Answer())
    assert kept.get("question") is None


def test_a_damaged_file_is_no_answer(tmp_path):
    kept = Cache(str(tmp_path))
    kept.put("question", Answer(parts=[b"class A {}"]))
    (file,) = tmp_path.glob("*/*")
    whole = file.read_bytes()
    for damaged in (b"", whole[:-30], whole.replace(b"class A", b"class B")):
        file.write_bytes(damaged)
        assert kept.get("question") is None


def test_the_least_used_go_when_it_is_full(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 100_000)
    kept = Cache(str(tmp_path))
    for number in range(9):
        kept.put(number, Answer(parts=[bytes(20_000)]))
    (folder,) = tmp_path.iterdir()
    (folder / "killed.draft").touch()
    for file in folder.iterdir():
        os.utime(file, (0, 0))
    assert kept.get(0)
    kept.trim()
    assert kept.get(0)
    assert [file.suffix for file in folder.iterdir()] == [".zip"] * 4


def write_and_read(folder, byte):
    kept, seen = Cache(folder), set()
    for _ in range(100):
        kept.put("question", Answer(parts=[bytes([byte]) * 100_000]))
        seen.add(kept.get("question").parts[0])
    return seen


def test_two_processes_share_it(tmp_path):
    with ProcessPoolExecutor(2, get_context("fork")) as pool:
        first, second = pool.map(write_and_read, [str(tmp_path)] * 2, [1, 2])
    assert first | second <= {b"\1" * 100_000, b"\2" * 100_000}


def test_the_folder_of_py_files_is_that_of_this_run(tmp_path):
    Cache(str(tmp_path), "/tmp/é1").put("question", Answer(causes=["/tmp/é1/rules.py:3"]))
    assert Cache(str(tmp_path), "/tmp/é2").get("question").causes == ["/tmp/é2/rules.py:3"]


def test_that_folder_matters_to_a_function_that_reads_it(fast, compiled):
    for name in ("a", "b"):
        path = SparkFiles.get(name)
        assert answer_of(fast, lambda n, path=path: ord(path[-1])) == ord(name)
    assert len(compiled) == 2
