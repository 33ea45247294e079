"""Runs examples through `twinudf submit`, several to a JVM, since it is slow to start."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

_DONE, _CRASH = "== done\n", "== crashed"
_JOB = f"""
import java_names, json, runpy, sys, traceback
from pyspark.sql import SparkSession
java_names.remember()
orders = open(sys.argv[1])
while run := json.loads(orders.readline()):
    sys.argv = run
    try:
        runpy.run_path(run[0], run_name="__main__")
    except SystemExit as stop:
        if stop.code:
            print("exit:", stop)
    except Exception:  # which fails one test, and not those after it
        print({_CRASH!r}, traceback.format_exc())
    if spark := SparkSession.getActiveSession():  # the next starts one with its own settings
        spark.stop()
    print({_DONE!r}, end="", flush=True)
"""


class Examples:
    """A job that runs each script that it is given, in `folder`."""

    def __init__(self, folder, job, orders, log):
        self.folder, self._job, self._orders, self._log = folder, job, orders, log

    def attempt(self, script, *arguments):
        """Its output. If it refuses its input, that ends in `exit:` and its message."""
        self._orders.write(json.dumps([script, *arguments], default=str).encode() + b"\n")
        output = ""
        while not output.endswith(_DONE):
            line = self._job.stdout.readline()
            assert line, output + self._log.read_text()
            output += line
        assert _CRASH not in output, output
        return output.removesuffix(_DONE)

    def run(self, script, *arguments):
        """The same, where it may not refuse."""
        output = self.attempt(script, *arguments)
        assert "exit:" not in output, output
        return output


@contextmanager
def submitted(scratch):
    script, pipe, log, folder = (scratch / name for name in ("job.py", "orders", "log", "work"))
    script.write_text(_JOB)
    folder.mkdir()
    os.mkfifo(pipe)  # Spark gives a job no standard input
    command = [sys.executable, "-m", "twinudf", "submit", script, pipe]
    with (
        pipe.open("r+b", buffering=0) as orders,  # opened both ways, it waits for no reader
        log.open("w") as errors,
        subprocess.Popen(
            command, cwd=folder, stdout=subprocess.PIPE, stderr=errors, text=True
        ) as job,
    ):
        try:
            yield Examples(folder, job, orders, log)
        finally:
            orders.write(b"null\n")
            said, _ = job.communicate()
    assert job.returncode == 0, said + log.read_text()
