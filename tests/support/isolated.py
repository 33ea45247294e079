"""Runs a test's body in a process of its own, and so in a JVM of its own."""

import functools
import os
import subprocess
import sys
from pathlib import Path

import pytest

_BODY = """
import java_names, pathlib, runpy, sys
java_names.remember()
runpy.run_path(sys.argv[1])[sys.argv[2]].__wrapped__(pathlib.Path.cwd())
"""


def isolated(test):
    """The test takes `tmp_path`, which is its working folder, and nothing else."""

    @pytest.mark.own_jvm
    @functools.wraps(test)
    def run(tmp_path):
        paths = [str(Path(__file__).parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])]
        result = subprocess.run(
            [sys.executable, "-c", _BODY, test.__code__.co_filename, test.__name__],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(paths)},
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )
        assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-9000:]

    return run
