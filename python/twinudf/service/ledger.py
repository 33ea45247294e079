"""Makes the report of the JVM's ledger. The JVM runs this module when the application ends."""

from __future__ import annotations

import json
import sys
from base64 import b64decode
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from twinudf.reports import BuiltInReport, Obstacle, OffGpu, Place, Report, UdfReport
from twinudf.service.source_locations import site_in

_TOO_SMALL = Obstacle(
    "Its queries were too small for compiling to pay.",
    "To compile it all the same, set spark.twinudf.minInputBytes=0.",
)
_NOT_TAKEN = "The plugin left its operator on the CPU. twinudf.explain(df) says why."


def report_of(ledger: Mapping[str, Any]) -> Report:
    """A function that a job makes again and again, with other captured values, is listed once."""
    merged: dict[object, UdfReport] = {}
    for entry in sorted(ledger["entries"], key=lambda entry: entry["number"]):
        for found in _udfs_of(entry):
            udf = _without_folder(found, entry["paths"][0])
            key = udf.name, udf.site, udf.place
            merged[key] = _together(merged[key], udf) if key in merged else udf
    compiled = {(udf.name, udf.site) for udf in merged.values() if udf.place != "python"}
    report = Report(
        udf
        for udf in merged.values()
        if udf.rows or udf.obstacles != (_TOO_SMALL,) or (udf.name, udf.site) not in compiled
    )
    report.built_ins = _built_ins(ledger["builtIns"])
    report.off_gpu = [OffGpu(**one, queries=queries) for one, queries in ledger["departures"]]
    return report


def _built_ins(entries: Sequence[Mapping[str, Any]]) -> list[BuiltInReport]:
    """A function has an entry for each set of constants."""
    rows: Counter[str] = Counter()
    handed_over: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for entry in entries:
        rows[entry["name"]] += entry["totals"]["onGpu"]
        handed_over[entry["name"]].update(entry["totals"]["handedOver"])
    return [BuiltInReport(name, n, dict(handed_over[name])) for name, n in (+rows).items()]


def _udfs_of(entry: Mapping[str, Any]) -> Iterator[UdfReport]:
    name, totals = entry["name"], entry["totals"]
    site = entry["site"] or site_in(b64decode(entry["head"]), entry["paths"])
    if device := entry["device"]:
        counted: dict[Place, int] = {"gpu": totals["onGpu"], "cpu": totals["onCpu"]}
        is_left = entry["ofTheWhole"] and entry["rowsInPython"] and device != "spark"
        unrun = {} if is_left else {device: 0}
        places = {place: rows for place, rows in counted.items() if rows} or unrun
        obstacles, handed_over = _obstacles(entry["ofRows"]), totals["handedOver"]
        notes = [f"{totals['verified']:,} rows were verified in Python."] * bool(totals["verified"])
        for place, rows in places.items():
            if place == "cpu" and totals["notLoaded"]:
                notes.append(f"Its kernel did not load, so it ran in Java. {totals['notLoaded']}")
            elif place == "cpu" and entry["noKernel"]:
                notes.append(f"It has no GPU twin: {entry['noKernel']}.")
            elif place == "cpu" and device == "gpu":
                notes.append(_NOT_TAKEN)
            known = None if place == "spark" else rows
            yield UdfReport(name, site, place, known, handed_over, obstacles, " ".join(notes))
            obstacles, handed_over, notes = (), {}, []
    if obstacles := _obstacles(entry["ofTheWhole"]) or (_TOO_SMALL,) * entry["wasTooSmall"]:
        note = entry["calledWith"] and (
            f"Spark runs it in one call with {entry['calledWith']}, so they compile together or "
            "not at all."
        )
        yield UdfReport(name, site, "python", entry["rowsInPython"], {}, obstacles, note)


def _without_folder(udf: UdfReport, spark_files: str) -> UdfReport:
    """Spark's copy of --py-files is in a temporary folder, which would tell a reader nothing."""

    def short(text: str) -> str:
        return text.replace(f"{spark_files}/", "")

    return replace(
        udf,
        site=short(udf.site),
        handed_over={short(cause): rows for cause, rows in udf.handed_over.items()},
        obstacles=tuple(Obstacle(short(one.cause), one.fix) for one in udf.obstacles),
    )


def _obstacles(worded: Sequence[Mapping[str, str]]) -> tuple[Obstacle, ...]:
    return tuple(Obstacle(**fields) for fields in worded)


def _together(first: UdfReport, second: UdfReport) -> UdfReport:
    return replace(
        first,
        rows=(first.rows or 0) + (second.rows or 0),
        handed_over=dict(Counter(first.handed_over) + Counter(second.handed_over)),
        obstacles=tuple(dict.fromkeys(first.obstacles + second.obstacles)),
    )


def main() -> None:
    ledger = json.load(sys.stdin.buffer)
    report, options = report_of(ledger), ledger["options"]
    if options["prints"]:
        print(f"\n{report}", file=sys.stderr)
    if options["file"]:
        try:
            Path(options["file"]).write_text(report.to_json() + "\n")
        except OSError as error:
            sys.exit(f"twinudf: cannot write the report: {error}")


if __name__ == "__main__":
    main()
