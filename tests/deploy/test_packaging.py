"""The last commit as a user installs it, by the script that the Dockerfile runs."""

import os
import shutil
import subprocess

import pytest

from support.inputs import ROOT
from twinudf.deploy.machine import find_spark

PROGRAM = """
import os, sys, twinudf
from twinudf.native.library import cuda_version
assert twinudf.__file__.startswith(sys.prefix)
assert os.path.isfile(twinudf.jar_path())
from twinudf.compiler.backends.cuda import whole
assert "struct Row" in whole('#include "kernel.cuh"')
print(twinudf.compute.url_decode(["a+b"]), cuda_version())
"""


@pytest.mark.slow
@pytest.mark.rapids_udf_example_native
@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is no git checkout")
@pytest.mark.skipif(not shutil.which("mvn"), reason="Maven is not installed")
def test_a_wheel_from_git_works_with_no_checkout_and_no_cuda(tmp_path):
    spark, folder = find_spark(), tmp_path / "env"
    cached = tmp_path / f".cache/twinudf/rapids-4-spark_{spark.scala}-26.08.1-cuda12.jar"
    cached.parent.mkdir(parents=True)
    cached.write_text("the plugin")
    (tmp_path / "spark/jars").mkdir(parents=True)
    (tmp_path / f"spark/jars/spark-core_{spark.scala}-4.2.0.jar").touch()
    # Optimizing the kernels would be most of the build, and every other test runs them optimized.
    (tmp_path / "quick.cmake").write_text('set(CMAKE_CXX_FLAGS_RELEASE "-O0" CACHE STRING "")')
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"} | {
        "TWINUDF_BUILD": "cpu",
        "CMAKE_TOOLCHAIN_FILE": str(tmp_path / "quick.cmake"),
        "EXTRAS": "arrow",
        "PLUGIN_CUDA": "12",
        "SPARK_HOME": str(tmp_path / "spark"),
        "XDG_CACHE_HOME": str(tmp_path / ".cache"),
    }

    def run(*command):
        options = {"cwd": tmp_path, "env": environment, "stdout": subprocess.PIPE, "text": True}
        return subprocess.run(command, check=True, **options).stdout

    run(ROOT / "scripts/install_into.sh", folder, f"git+{ROOT.as_uri()}")
    assert run(folder / "bin/python", "-c", PROGRAM) == "['a b'] 0\n"
    assert "usage: twinudf submit" in run(folder / "bin/twinudf", "submit", "--help")
    assert (folder / "rapids-4-spark.jar").read_text() == "the plugin"
