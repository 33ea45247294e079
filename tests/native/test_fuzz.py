"""The CPU kernels under AddressSanitizer and UBSan, with each instruction set."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.inputs import ROOT

SEED, ROUNDS = os.environ.get("FUZZ_SEED", "1"), os.environ.get("FUZZ_ROUNDS", "300")


def instruction_limits():
    """Without AVX-512, no limit and the limit of AVX2 run the same code."""
    listing = Path("/proc/cpuinfo")
    lacks_avx512 = listing.exists() and "avx512vl" not in listing.read_text()
    return ["", "portable"] if lacks_avx512 else ["", "avx2", "portable"]


@pytest.mark.slow
@pytest.mark.rapids_udf_example_native
@pytest.mark.skipif(not shutil.which("c++"), reason="there is no C++ compiler")
def test_no_input_is_unsafe_and_instruction_sets_agree():
    subprocess.run([sys.executable, ROOT / "scripts/build_native.py", "--fuzz"], check=True)
    kernels = re.findall(r'\{"(\w+)",', (ROOT / "native/functions/kernels.hpp").read_text())
    outputs = set()
    for limit in instruction_limits():
        run = subprocess.run(
            [ROOT / "target/native-fuzz/twin_fuzz", SEED, ROUNDS, *kernels],
            env=os.environ | {"TWINUDF_INSTRUCTIONS": limit},
            capture_output=True,
            text=True,
        )
        assert run.returncode == 0, f"FUZZ_SEED={SEED}\n{run.stderr}"
        outputs.add(run.stdout)
    assert len(outputs) == 1
    answered = {name: int(count) for name, count, _ in map(str.split, run.stdout.splitlines())}
    assert all(answered[name] > 2 for name in kernels), answered
