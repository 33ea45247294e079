"""examples/flights.py beside its SQL, from `twinudf submit` to the end of the process."""

from __future__ import annotations

import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow.parquet as pq

from twinudf.commands.bench.checkout import find_example
from twinudf.commands.bench.jobs import flights_sql
from twinudf.commands.bench.options import Options
from twinudf.commands.bench.results import Result, WrongAnswerError, check
from twinudf.commands.bench.udfs.sample import repeated
from twinudf.errors import SetupError

UDFS = 21
"""In the example. A report that lists fewer has missed some."""

_SQL, _FIRST, _SECOND, _PYTHON = "the job in SQL", "first run", "second run", "Python UDFs"
_TIMES_SQL, _COMPILING_SECONDS = 1.15, 5
_FILE_ROWS, _WARM_UP_ROWS = 1 << 20, 5000


def on_cpu(options: Options) -> Iterator[Result]:
    return _run(options, "cpu")


def on_gpu(options: Options) -> Iterator[Result]:
    return _run(options, "gpu")


class _Run(NamedTuple):
    seconds: float
    scorecard: list[dict[str, str]]


@dataclass(frozen=True)
class _Launcher:
    device: str
    folder: Path

    def run(
        self,
        job: Path,
        tables: Path,
        options: Sequence[str] = (),
        variables: Mapping[str, str] | None = None,
    ) -> _Run:
        output = self.folder / "scorecard.csv"
        output.unlink(missing_ok=True)
        command = [sys.executable, "-m", "twinudf", "submit", "--device", self.device, *options]
        command += ["--conf", f"spark.driver.memory={max(2, (os.cpu_count() or 1) // 2)}g"]
        command += ["--conf", "spark.ui.enabled=false"]
        command += [str(job), str(tables), "--output", str(output)]
        environment = {**os.environ, **(variables or {})}
        start = time.perf_counter()
        process = subprocess.run(command, env=environment, capture_output=True, text=True)
        seconds = time.perf_counter() - start
        if process.returncode:
            printed = process.stderr[-4000:] + process.stdout[-4000:]
            raise SetupError(f"{job.name} failed on the {self.device}:\n{printed}")
        print(f"{job.name} took {seconds:.1f} s.", file=sys.stderr, flush=True)
        with output.open(encoding="utf-8", newline="") as file:
            return _Run(seconds, list(csv.DictReader(file)))

    def run_compiled(self, job: Path, tables: Path, caches: Path) -> _Run:
        report = self.folder / "report.json"
        report.unlink(missing_ok=True)
        options = ["--report", str(report), "--conf", f"spark.twinudf.cacheDir={caches / 'udfs'}"]
        # The GPU's driver keeps the machine code that it makes of PTX, which a first run lacks too.
        run = self.run(job, tables, options, {"CUDA_CACHE_PATH": str(caches / "cuda")})
        check_report(json.loads(report.read_text("utf-8"))["udfs"], self.device)
        return run


def check_report(udfs: Sequence[Mapping[str, Any]], device: str) -> None:
    strays = [udf for udf in udfs if udf["place"] != device or any(udf["handed_over"].values())]
    if strays:
        listing = json.dumps(strays, indent=2)
        raise WrongAnswerError(f"These UDFs did not run wholly compiled on the {device}: {listing}")
    if (listed := len({(udf["name"], udf["site"]) for udf in udfs})) != UDFS:
        raise WrongAnswerError(f"The report lists {listed} UDFs, and the job has {UDFS}.")


def _repeat_flights(source: Path, folder: Path, rows: int) -> tuple[int, int]:
    """Gives the rows written, and their bytes in memory. One file is encoded and then copied, as
    often for each core, so `rows` is rounded up."""
    cores = os.cpu_count() or 1
    files = cores * -(-rows // (cores * _FILE_ROWS))
    real = pq.read_table(source / "flights.parquet")
    block = repeated(real, -(-rows // files))
    first = folder / "flights.parquet" / "0.parquet"
    first.parent.mkdir(parents=True)
    pq.write_table(block, first)
    for copy in range(1, files):
        shutil.copyfile(first, first.with_stem(str(copy)))
    for name in ("carriers.parquet", "airports.parquet"):
        pq.write_table(pq.read_table(source / name), folder / name)
    return len(block) * files, block.nbytes * files


def _run(options: Options, device: str) -> Iterator[Result]:
    job, sql_job = find_example("flights.py"), Path(flights_sql.__file__)
    assert job, "the command skips a suite whose example is absent"
    source = options.data / "us-flights"
    runs: dict[str, list[_Run]] = {_SQL: [], _FIRST: [], _SECOND: []}
    with tempfile.TemporaryDirectory(prefix="twinudf-bench-") as folder:
        launcher, tables = _Launcher(device, Path(folder)), Path(folder, "tables")
        rows, size = _repeat_flights(source, tables, options.rows)
        _repeat_flights(source, few := Path(folder, "few"), _WARM_UP_ROWS)
        launcher.run(sql_job, few)  # or the first to be timed would fetch and page in the jars
        for number in range(options.rounds):
            runs[_SQL].append(launcher.run(sql_job, tables))
            for name in (_FIRST, _SECOND):
                runs[name].append(launcher.run_compiled(job, tables, Path(folder, str(number))))
        if options.python:
            runs[_PYTHON] = [launcher.run(job, tables, ["--conf", "spark.twinudf.compile=false"])]

    expected = runs[_SQL][0].scorecard
    check(sum(int(row["flights"]) for row in expected) == rows, _SQL)
    for name, made in runs.items():
        check(all(run.scorecard == expected for run in made), f"flights.py ({name})")
    times = {name: min(run.seconds for run in made) for name, made in runs.items()}

    def result(case: str, peer: str, most: float | None = None) -> Result:
        label, target = f"flights, {case}", most and 1 / most
        return Result(f"job-{device}", label, size, times[case], peer, times[peer], target)

    yield result(_SECOND, _SQL, _TIMES_SQL)
    yield result(_FIRST, _SECOND, 1 + _COMPILING_SECONDS / times[_SECOND])
    if options.python:
        yield result(_SECOND, _PYTHON)
