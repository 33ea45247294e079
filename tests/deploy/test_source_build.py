"""What a build from source chooses, with stand-ins for Maven and the machine."""

import os
import runpy
import subprocess
import sys

import pytest

from support.inputs import ROOT


def put_tools(folder, **tools):
    for name, body in tools.items():
        (tool := folder / name.replace("_", "-")).write_text(f"#!/bin/sh\n{body}\n")
        tool.chmod(0o755)


@pytest.mark.parametrize(
    ("system", "scope", "chips", "built", "said"),
    [
        ("win32", "", "", None, "inside WSL"),
        ("linux", "", "", "-Pnative-cpu ", "is above.\n"),
        ("linux", "", "6.1", "-Pnative-cpu ", "is above.\n"),
        ("linux", "", "8.9", "-Pudf-native-examples native", "TWINUDF_BUILD=cpu"),
        ("linux", "full", "8.9", "-Pudf-native-examples ", "TWINUDF_BUILD=cpu"),
        ("linux", "cpu", "8.9", "-Pnative-cpu ", "is above.\n"),
    ],
)
def test_what_pip_builds_and_what_it_says_if_that_fails(
    tmp_path, system, scope, chips, built, said
):
    failing = 'for last; do :; done; echo "$last $CUDAARCHS"; exit 1'
    put_tools(tmp_path, mvn=failing, nvidia_smi=f"echo {chips}")
    program = (
        "import runpy, sys; build = runpy.run_path('scripts/build_package.py')['build']; "
        f"sys.platform = {system!r}; build()"
    )
    given = os.environ | {"PATH": str(tmp_path), "TWINUDF_BUILD": scope, "CUDAARCHS": ""}
    result = subprocess.run(
        [sys.executable, "-c", program], cwd=ROOT, env=given, capture_output=True, text=True
    )
    assert (result.returncode, result.stdout) == (1, f"{built}\n" if built else "")
    assert said in result.stderr


def test_this_machines_chips_are_the_nearest_that_nvcc_knows(tmp_path, monkeypatch):
    put_tools(tmp_path, nvcc=r"printf 'sm_75\nsm_89\nsm_90\n'", nvidia_smi=r"printf '12.0\n8.9\n'")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CUDAARCHS", "native")
    architectures = runpy.run_path(str(ROOT / "scripts/build_native.py"))["architectures"]
    assert architectures(tmp_path / "nvcc") == "89;90"
