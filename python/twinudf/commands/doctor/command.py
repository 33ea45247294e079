"""The command line of `twinudf doctor`."""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence

from twinudf.commands.doctor import gpu, host
from twinudf.commands.doctor.finding import FAULT, NOTE, Finding, findings_of
from twinudf.commands.doctor.queries import MARK

_CHECKS = {
    "Java": host.check_java,
    "Spark": host.check_spark,
    "Python workers": host.check_workers,
    "jars": host.check_jars,
    "glibc": host.check_glibc,
    "native library": host.check_library,
    "compiler": host.check_compiler,
    "GPU and driver": gpu.check_gpu,
    "NVRTC": gpu.check_nvrtc,
    "RAPIDS plugin": gpu.check_plugin,
    "CuPy": gpu.check_cupy,
}


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="twinudf doctor",
        description="Checks this installation, and prints the fix for each fault. "
        "The exit status is 1 if there is one.",
    )
    parser.add_argument("--remote", metavar="URL", help="run the queries on this Connect server")
    parser.add_argument("--no-queries", action="store_true", help="start no Spark")
    parser.add_argument("--timeout", type=float, default=300, help="seconds for the queries (300)")
    args = parser.parse_args(arguments)

    faults = []

    def report(finding: Finding) -> None:
        print(finding, flush=True)
        if finding.status == FAULT:
            faults.append(finding.topic)

    for finding in findings_of(_CHECKS):
        # A Connect client needs no Java, no Spark and no GPU of its own.
        unneeded = args.remote and finding.topic not in ("jars", "glibc", "native library")
        report(finding._replace(status=NOTE) if unneeded and finding.status == FAULT else finding)
    if not args.no_queries:
        for finding in _queries(args.remote, not {"Java", "Spark"} & set(faults), args.timeout):
            report(finding)
    print(f"\nFaults: {', '.join(dict.fromkeys(faults))}." if faults else "\nNo faults.")
    return int(bool(faults))


def _queries(remote: str | None, with_spark: bool, timeout: float) -> Iterator[Finding]:
    command = [
        sys.executable,
        "-m",
        "twinudf.commands.doctor.queries",
        json.dumps([remote, with_spark]),
    ]
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as process:
            assert process.stdout is not None
            timer = threading.Timer(timeout, process.kill)
            timer.start()
            try:
                for line in process.stdout:
                    if line.startswith(MARK):
                        yield Finding(*json.loads(line.removeprefix(MARK)))
            finally:
                timed_out = not timer.is_alive()
                timer.cancel()
        if timed_out:
            fix = "Check the server's address" if remote else "Check that the master has workers"
            yield Finding(
                FAULT, "queries", f"No answer in {timeout:g} s. {fix}, or raise --timeout."
            )
        elif process.returncode:
            log.seek(0)
            last = log.read().strip().rpartition("\n")[2]
            yield Finding(FAULT, "queries", f"They ended early: {last} Mend the faults above.")
