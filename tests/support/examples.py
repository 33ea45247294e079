"""Runs examples through `twinudf submit`, several to a Spark, since it is slow to start."""

import json
import subprocess
import sys

_EACH = """
import json, runpy, sys
for sys.argv in json.loads(sys.argv[1]):
    print("== run")
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
    except SystemExit as stop:
        if stop.code:
            print("exit:", stop)
"""


def submit_each(folder, *runs):
    """The output of each run, which is a script and its arguments. One that fails ends in `exit:`
    and its message."""
    (job := folder / "runs.py").write_text(_EACH)
    command = [sys.executable, "-m", "twinudf", "submit", job, json.dumps(runs, default=str)]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    job.unlink()
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout.split("== run\n")[1:]


def submit_all(folder, *runs):
    """The same, where none may fail."""
    outputs = submit_each(folder, *runs)
    assert not [output for output in outputs if "exit:" in output]
    return outputs
