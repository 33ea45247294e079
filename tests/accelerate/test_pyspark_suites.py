"""PySpark's own tests of UDFs, from its zip, with every UDF compiled that can be."""

import json
import os
import shlex
import subprocess
import sys
from collections import Counter

import pytest

import twinudf
from twinudf.deploy.machine import find_spark
from twinudf.deploy.settings import EXTENSION

# assertDataFrameEqual imports pandas-on-Spark, which these tests do not use and pandas 3.1 breaks.
RUNNER = """
import java_names, sys, types, unittest
java_names.remember()
unused = types.SimpleNamespace(DataFrame=types.SimpleNamespace, PandasOnSparkTestUtils=None)
sys.modules["pyspark.pandas"] = sys.modules["pyspark.testing.pandasutils"] = unused
unittest.main(None)
"""


@pytest.mark.slow
@pytest.mark.own_jvm
@pytest.mark.parametrize(
    "suite", ["test_udf.UDFTests", "arrow.test_arrow_python_udf.ArrowPythonUDFNonLegacyTests"]
)
def test_pysparks_own_tests_pass(tmp_path, suite):
    (support := tmp_path / "python/test_support/sql").mkdir(parents=True)
    for name in ("people.json", "people1.json"):  # two tests ask for a row's file name
        (support / name).write_text('{"name": "a"}\n')
    settings = [
        f"spark.sql.extensions={EXTENSION}",
        "spark.twinudf.minInputBytes=0",
        "spark.twinudf.cacheDir=.",
        "spark.twinudf.reportFile=udfs.json",
    ]
    options = ["--jars", twinudf.jar_path(), *(w for one in settings for w in ("--conf", one))]
    home = find_spark().home
    paths = [*home.glob("python/lib/*.zip"), os.environ["PYTHONPATH"]]
    variables = {
        "PYSPARK_SUBMIT_ARGS": shlex.join([*options, "pyspark-shell"]),
        "PYTHONPATH": os.pathsep.join(map(str, paths)),
        "SPARK_HOME": str(home),
    }
    result = subprocess.run(
        [sys.executable, "-c", RUNNER, f"pyspark.sql.tests.{suite}"],
        cwd=tmp_path,
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
    )
    assert result.returncode == 0, result.stderr[-9000:]
    udfs = json.loads((tmp_path / "udfs.json").read_text())["udfs"]
    assert Counter(udf["place"] for udf in udfs)["cpu"] >= 50
    assert "fault of twinudf" not in str(udfs)
