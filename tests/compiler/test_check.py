import codecs

import pytest

from twinudf.check.command import main

JOB = """\
import html
from pathlib import Path
from pyspark.sql import functions as F
from pyspark.sql.functions import udf
from pyspark.sql.types import *

Path("ran").touch()
NAMES = {"é": "e"}
rate = read_rate()
codes = spark.sparkContext.broadcast({1: "one"})

@udf(returnType=IntegerType())
def words(text):
    return len(text.split())

@F.udf
def digits(text: str) -> str:
    return html.escape(text)

def plain(text):
    return NAMES.get(text.lower(), text)

def main(df):
    df.select(udf(lambda n: n * 1.5, "double")("n"), udf(lambda x: x * rate, "double")("x"))
    spark.udf.register("plain", plain)
    return udf(lambda n: codes.value[n + 1])

main(spark.read.parquet("nowhere"))
"""


@pytest.mark.parametrize(
    "saved",
    [
        JOB.encode(),
        codecs.BOM_UTF8 + JOB.replace("\n", "\r\n").encode(),
        JOB.replace("import html", "import html  # coding: latin-1").encode(),
    ],
    ids=["plain", "windows", "comment"],
)
def test_verdicts_without_running_the_job(saved, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "job.py").write_bytes(saved)
    assert main(["job.py"]) == 1
    assert capsys.readouterr().out.splitlines() == [
        "job.py:13: words compiles, if text is string.",
        "job.py:17: digits stays Python. job.py:18: cannot compile html.escape. "
        "Do that step with Spark's own functions, outside the UDF.",
        "job.py:24: <lambda> compiles, if n is bigint.",
        "job.py:24: <lambda> cannot be judged here: `rate` is known only when the job runs.",
        "job.py:25: plain compiles, if text is string.",
        "job.py:26: <lambda> compiles, if n is bigint.",
    ]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("content", [None, b"def f(:\n", "x = 1".encode("utf-16")])
def test_a_file_that_is_no_python(content, tmp_path, capsys):
    if content:
        (tmp_path / "job.py").write_bytes(content)
    with pytest.raises(SystemExit, match="2"):
        main([str(tmp_path / "job.py")])
    assert "job.py as Python: " in capsys.readouterr().err


@pytest.mark.parametrize(
    ("source", "verdict"),
    [
        ("K = 1\ndef other():\n    K = [1]\nudf(lambda n: K, 'int')", "compiles"),
        ("T = {}\nT['a'] = object()\nudf(lambda s: T.get(s))", "`T` is known only when"),
        ("T = []\nT.append(object())\nudf(lambda s: s in T)", "`T` is known only when"),
        ("K = 1\ndef make(K):\n    return udf(lambda n: K)", "`K` is known only when"),
        ("import re\nR = re.compile('a', re.I)\nudf(lambda s: R.sub('', s))", "compiles, if s is"),
        ("import re\nR = re.enum.sys.argv\nudf(lambda s: s in R)", "`R` is known only when"),
        ("udf(lambda t: t.hour, 'int')", "compiles, if t is timestamp"),
        ("udf(lambda s: s or print(s))", "Rows that reach this run in Python: "),
        ("@udf\ndef f(d: Decimal): return str(d)", "stays Python: d is a Decimal,"),
        ("udf(lambda s: 0.5, useArrow=False)", "stays Python"),
    ],
)
def test_scopes_changes_and_modes(source, verdict, tmp_path, capsys):
    (tmp_path / "job.py").write_text(source)
    main([str(tmp_path / "job.py")])
    assert verdict in capsys.readouterr().out
