"""What a compiled UDF's times are set beside, and the targets."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from statistics import geometric_mean

from twinudf.commands.bench.results import Result
from twinudf.commands.bench.udfs.cases import CASES, PROSE, Case

FIRST, SECOND = "the first wording", "the second wording"
SCAN, SQL, PYTHON = "the scan alone", "Spark SQL", "the Python UDF"

Times = Mapping[str, float]
"""Seconds, by entrant."""

_WORDINGS_APART = 1.2
_FIRST_RUN_SECONDS = 1

# Least speed-ups of the first wording, by device, peer, and table or case. None stands for any.
_EACH: dict[tuple[str, str, str | None], float] = {
    ("gpu", SQL, "six_together"): 1,
    ("cpu", SQL, "six_together"): 1 / 1.2,
    ("gpu", SCAN, "paragraphs"): 1 / 2.5,
    ("gpu", SCAN, "documents"): 1 / 3,
    ("gpu", SCAN, "skewed"): 1 / 3,
    **{("gpu", SCAN, table): 1 / 1.5 for table in ("invoices", "embeddings")},
    **{("cpu", PYTHON, table): 5 for table in ("invoices", "embeddings")},
    ("cpu", PYTHON, None): 1,
}
_MEAN = {
    ("gpu", SCAN, "paragraphs"): 1 / 1.5,
    ("gpu", SCAN, "documents"): 1 / 3,
    ("gpu", SCAN, "skewed"): 1 / 3,
    **{("cpu", PYTHON, table): 3 for table in PROSE},
}


def beside_peers(device: str, case: Case, size: int, times: Times) -> Iterator[Result]:
    for peer in (peer for peer in (SCAN, SQL, PYTHON) if peer in times):
        keys = [(device, peer, scope) for scope in (case.name, case.table, None)]
        target = next((_EACH[key] for key in keys if key in _EACH), None)
        yield Result(f"udfs-{device}", case.label, size, times[FIRST], peer, times[peer], target)


def wordings(suite: str, case: Case, size: int, times: Times) -> Result:
    """The slower beside the faster, so that one target holds both ways."""
    faster, slower = sorted((FIRST, SECOND), key=times.__getitem__)
    target = 1 / _WORDINGS_APART
    return Result(suite, case.label, size, times[slower], faster, times[faster], target)


def first_run(device: str, case: Case, size: int, cold: Times, warm: Times) -> Result:
    """Of the wording whose first run adds more."""
    worse = max((FIRST, SECOND), key=lambda wording: cold[wording] - warm[wording])
    allowed = _FIRST_RUN_SECONDS * len(case.udfs)
    peer, peer_seconds = f"a warm run and {allowed} s", warm[worse] + allowed
    extra = {"first_run_adds_s": cold[worse] - warm[worse]}
    return Result(f"udfs-{device}", case.label, size, cold[worse], peer, peer_seconds, 1, extra)


def means(device: str, table: str, cases: Sequence[Times]) -> Iterator[Result]:
    """Only for prose, and only if all of the table's UDFs ran."""
    if table not in PROSE or len(cases) < sum(case.table == table for case in CASES):
        return
    mean = {entrant: geometric_mean(times[entrant] for times in cases) for entrant in cases[0]}
    for peer in (peer for peer in (SCAN, PYTHON) if peer in mean):
        label, target = f"{table}, geometric mean", _MEAN.get((device, peer, table))
        yield Result(f"udfs-{device}", label, 0, mean[FIRST], peer, mean[peer], target)
