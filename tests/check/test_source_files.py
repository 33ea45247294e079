"""Files as people save them, and paths as they type them."""

import codecs

import pytest

from twinudf.commands.check.command import main

JOB = "from pyspark.sql.functions import udf\n@udf\ndef plain(s):\n    return s.replace('é', 'e')\n"


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + JOB.replace("\n", "\r\n").encode(),
        JOB.replace("\n", "\r").encode(),
        f"# -*- coding: latin-1 -*-\n{JOB}".encode("latin-1"),
        JOB.replace("    ", "\t").rstrip().encode(),
    ],
    ids=["windows", "mac", "latin-1", "tabs"],
)
def test_a_file_that_python_runs(check, saved):
    checked = check({"my job.py": saved})
    assert (checked.places, checked.status) == ({"plain": "compiles"}, 0)


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (b"x = 1\ndef f(:\n", "Cannot read it as Python"),
        (b"return 1\n", "outside function"),
        (JOB.encode("utf-16"), "UTF-16"),
        (JOB.encode("latin-1"), "utf-8"),
        (b"# coding: nonesuch\n", "nonesuch"),
    ],
)
def test_a_bad_file_is_named_and_the_rest_is_judged(check, saved, cause):
    user = "from bad import helper\nuser = udf(lambda s: helper(s))"
    checked = check({"bad.py": saved, "job.py": JOB, "user.py": user})
    assert checked.places == {"bad.py": "unjudged", "plain": "compiles", "user": "unjudged"}
    assert cause in checked.text("bad.py")
    assert "comes from bad.py" in checked.text("user")
    assert checked.status == 2


@pytest.mark.parametrize(
    ("path", "cause"), [("no.py", "No such file"), ("docs", "no .py"), ("docs/a.ipynb", ".ipynb")]
)
def test_a_path_with_no_source(check, path, cause):
    checked = check({"docs/a.ipynb": "{}"}, path)
    assert checked.status == 2
    assert cause in checked.text()


def test_a_path_with_no_udf_says_so(tmp_path, capsys):
    (tmp_path / "job.py").write_text("x = 1")
    assert main([str(tmp_path)]) == 0
    assert "found none" in capsys.readouterr().out


def test_cyclic_imports_and_packages_with_no_init(check):
    files = {
        "etl/a.py": "import etl.b\nEND = '!'\nshout = udf(lambda s: etl.b.loud(s))",
        "etl/b.py": "from . import a\ndef loud(s): return s.upper() + a.END",
    }
    assert check(files, "etl/a.py").places == {"shout": "compiles"}


def test_a_module_named_as_a_standard_one(check):
    files = {
        "wave.py": "def loud(s): return s.upper()",
        "job.py": "import wave\nshout = udf(lambda s: wave.loud(s))",
    }
    assert check(files, "job.py").places == {"shout": "compiles"}
