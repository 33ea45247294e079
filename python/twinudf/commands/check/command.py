"""The command line of `twinudf check`."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from twinudf.commands.check import sources, verdicts
from twinudf.commands.check.declarations import Udf
from twinudf.commands.check.interpreter import Interpreter
from twinudf.reports import Obstacle, Report, UdfReport

_STAYS_PYTHON, _NOT_JUDGED = 1, 2
_RECURSION = 10_000  # a chain of DataFrame methods nests a few calls for each
_FAULT = "Please report it, and run `twinudf submit --strict` meanwhile."


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="twinudf check",
        description="Says which of a job's UDFs compile. It starts no Spark and does not run the "
        "job. The exit status is 1 if a UDF stays Python, or else 2 if a UDF could not be judged "
        "or a file could not be read.",
    )
    parser.add_argument(
        "paths", nargs="+", type=Path, metavar="PATH", help="a job's file, or a folder"
    )
    parser.add_argument("--json", action="store_true", help="print the report as JSON")
    options = parser.parse_args(arguments)
    with _deep_recursion():
        job = _read([path.resolve() for path in options.paths])
        judged = [(udf, _judged(udf, job)) for udf in job.udfs]
    unread = [_unreadable(*failure) for failure in job.importer.unreadable.items()]
    rows = {repr(row): row for row in (*(row for _, row in judged), *unread)}
    report = Report(sorted(rows.values(), key=_position))
    print(report.to_json() if options.json else report)
    if names := ", ".join(sorted(job.importer.not_followed)):
        print(
            f"twinudf: these imports are not among the job's files, so any UDFs that they make "
            f"are not listed: {names}. To check one, add its folder as a PATH.",
            file=sys.stderr,
        )
    if any(row.place == "python" and not verdicts.is_accepted(udf) for udf, row in judged):
        return _STAYS_PYTHON
    return _NOT_JUDGED if any(row.place == "unjudged" for row in report) else 0


def _read(paths: Sequence[Path]) -> Interpreter:
    job = Interpreter(sources.SearchPath(paths))
    for path in paths:
        try:
            files = list(sources.files_under(path)) if path.is_dir() else [path]
            if not files:
                raise ValueError("it holds no .py file")
        except (OSError, ValueError) as error:
            job.importer.unreadable[path] = error
            continue
        for file in files:
            job.read(file.resolve())
    job.finish()
    return job


def _judged(udf: Udf, job: Interpreter) -> UdfReport:
    assert udf.capture
    try:
        return verdicts.judge(udf, udf.capture.unknown(job.constants), job.arrow_setting)
    except Exception as error:  # one UDF must not cost the report on the others
        obstacle = Obstacle(f"A fault of twinudf's stopped the check ({error!r}).", _FAULT)
        return UdfReport(udf.name, udf.site, "unjudged", obstacles=(obstacle,))


def _unreadable(path: Path, error: Exception) -> UdfReport:
    line = getattr(error, "lineno", None)
    if isinstance(error, SyntaxError | ValueError):
        cause = f"Cannot read it as Python: {getattr(error, 'msg', error)}."
        obstacle = Obstacle(cause, "Mend it, or leave it out of the paths.")
    elif isinstance(error, OSError):
        obstacle = Obstacle(f"Cannot read it: {error.strerror}.", "Check the path.")
    else:
        obstacle = Obstacle(f"A fault of twinudf's stopped its reading ({error!r}).", _FAULT)
    return UdfReport(path.name, f"{path}:{line or 1}", "unjudged", obstacles=(obstacle,))


def _position(row: UdfReport) -> tuple[str, int]:
    file, _, line = row.site.rpartition(":")
    return file, int(line)


@contextmanager
def _deep_recursion() -> Iterator[None]:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _RECURSION))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
