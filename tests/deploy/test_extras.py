"""What works with NumPy alone, and what each other part says that it needs."""

import json
import subprocess
import sys
from importlib import metadata

import pytest

from support.inputs import ROOT
from twinudf import extras
from twinudf.errors import SetupError

WITH_NUMPY_ALONE = """
import json, sys
sys.modules |= dict.fromkeys(["duckdb", "pandas", "pyarrow", "scipy", "xxhash"])
import twinudf, twinudf.commands.check.command, twinudf.commands.cli
import twinudf.functions, twinudf.service.compiling
import twinudf.commands.doctor.command, twinudf.commands.platforms.databricks
from twinudf.compiler import compile_function

twinudf.accelerate, twinudf.explain, twinudf.register, twinudf.session, twinudf.udf
assert compile_function(lambda s: s.upper(), ["string"], "string").java
refusals = {}
for use in sys.argv[1:]:
    try:
        exec(use)
    except twinudf.SetupError as error:
        refusals[use] = str(error).split("`")[1]
print(json.dumps(refusals))
"""
USES = {
    "twinudf.compute.word_count(['a'])": "arrow",
    "twinudf.paired": "arrow",
    "twinudf.testing": "arrow",
    "twinudf.metrics": "arrow",
    "twinudf.spark.registration.python_routes.install": "arrow",
    "twinudf.features": "features",
    "import twinudf.ml.torch": "features",
    "import twinudf.commands.bench.command": "bench",
    "from twinudf.spark.files.delimited import _sniff; _sniff(['a,b'])": "csv",
}


def test_with_numpy_alone_udfs_compile_and_other_parts_name_their_extra(tmp_path):
    (script := tmp_path / "job.py").write_text(WITH_NUMPY_ALONE)
    assert json.loads(subprocess.check_output([sys.executable, script, *USES])) == USES


def test_a_library_that_is_too_old(monkeypatch):
    versions = {"pyarrow": "19.0.1", "pandas": "2.1.4"}
    monkeypatch.setattr(metadata, "version", versions.get)
    extras.require("One part", "arrow")
    with pytest.raises(
        SetupError, match=r"pandas 2\.2 or newer, .* has 2\.1\.4\. .* `pandas` extra"
    ):
        extras.require("Another", "pandas")
    versions["pandas"] = "2.10.0rc1"
    extras.require("Another", "pandas")


def test_each_extra_installs_what_its_parts_check_for():
    tomllib = pytest.importorskip("tomllib", reason="Python 3.10 cannot read TOML")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]

    def installed(extra):
        for line in project["optional-dependencies"][extra]:
            inner = line.removeprefix("twinudf[").removesuffix("]").split(",")
            yield from [x for e in inner for x in installed(e)] if "twinudf[" in line else [line]

    for extra, needs in extras.NEEDS.items():
        wanted = {f"{library}>={oldest}" for library, oldest in needs.items()}
        assert wanted <= set(installed(extra)) & set(installed("spark"))
    assert project["dependencies"] == ["numpy>=1.23"]
