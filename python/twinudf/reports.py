"""What became of a job's Python functions, as text, as a table and as JSON."""

from __future__ import annotations

import html
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

Place = Literal["gpu", "cpu", "spark", "python", "compiles", "unjudged"]

_PLACES: dict[Place, str] = {
    "gpu": "compiled, GPU",
    "cpu": "compiled, CPU",
    "spark": "Spark's aggregate",
    "compiles": "compiles",
    "python": "Python",
    "unjudged": "not judged",
}
_COUNTED: dict[Place, str] = {
    "gpu": "compiled for the GPU",
    "cpu": "compiled for the CPU",
    "spark": "replaced by Spark's own aggregates",
    "compiles": "can be compiled",
    "python": "left in Python",
    "unjudged": "not judged",
}
_HEADINGS = "UDF", "Defined at", "Runs as", "Rows", "Handed to Python"


@dataclass(frozen=True)
class Obstacle:
    """Something that keeps a UDF, or the rows that reach it, in Python."""

    cause: str
    fix: str = ""

    def __str__(self) -> str:
        return f"{self.cause} {self.fix}".strip()


@dataclass(frozen=True)
class UdfReport:
    """One function in one place. `twinudf check` runs no query, so it says "compiles" for "gpu" or
    "cpu", and "unjudged" where it cannot tell."""

    name: str
    site: str
    """Its file and line."""
    place: Place
    rows: int | None = None
    """None if they were not counted."""
    handed_over: Mapping[str, int] = field(default_factory=dict, hash=False)
    """The rows that its compiled code left to Python, by cause."""
    obstacles: tuple[Obstacle, ...] = ()
    note: str = ""

    def _cells(self) -> tuple[str, ...]:
        rows = "" if self.rows is None else f"{self.rows:,}"
        handed = f"{sum(self.handed_over.values()):,}" if self.place in ("gpu", "cpu") else ""
        return self.name, _shortened(self.site), _PLACES[self.place], rows, handed

    def _remarks(self) -> list[str]:
        lead = "" if self.place in ("python", "unjudged") else "Only for rows that reach it: "
        fixes = {one.cause.rstrip("."): one.fix for one in self.obstacles}
        met = [
            f"Handed to Python, {n:,} row{'s' * (n != 1)}: {why}. {fixes.get(why, '')}".strip()
            for why, n in self.handed_over.items()
        ]
        unmet = [one for one in self.obstacles if one.cause.rstrip(".") not in self.handed_over]
        remarks = [self.note, *met, *(f"{lead}{obstacle}" for obstacle in unmet)]
        return [_shortened(remark) for remark in remarks if remark]


@dataclass(frozen=True)
class BuiltInReport:
    """One of Spark's own functions that twinudf has run on the GPU."""

    name: str
    rows: int
    handed_over: Mapping[str, int] = field(default_factory=dict, hash=False)
    """The rows that it left to Spark's own code, by cause."""

    def __str__(self) -> str:
        handed = (f" Handed to Spark, {n:,} of them: {why}." for why, n in self.handed_over.items())
        return f"{self.name}: {self.rows:,} rows.{''.join(handed)}"


@dataclass(frozen=True)
class OffGpu:
    """A part of a plan that leaves the GPU."""

    name: str
    kind: Literal["operator", "function", "bridge", "python"]
    """A whole operator, a function that takes its operator with it, a function that goes through
    the plugin's CPU bridge, or one that goes to a Python worker."""
    operator: str
    reason: str
    fix: str = ""
    queries: int = 1

    def __str__(self) -> str:
        what = {
            "operator": f"The operator {self.name} runs on the CPU",
            "function": f"{self.name} takes its {self.operator} to the CPU",
            "bridge": f"{self.name} goes through the plugin's CPU bridge",
            "python": f"{self.name} runs in Python",
        }[self.kind]
        often = f", in {self.queries} queries" * (self.queries > 1)
        return f"{what}{often}. {self.reason} {self.fix}".strip()


def listed(heading: str, items: Sequence[object]) -> list[str]:
    return [heading, *(f"  {item}" for item in items)] if items else []


class Report(list[UdfReport]):
    built_ins: Sequence[BuiltInReport] = ()
    off_gpu: Sequence[OffGpu] = ()
    """All that has left the GPU under the RAPIDS plugin, be it twinudf's or not."""

    def to_json(self) -> str:
        parts: dict[str, Sequence[Any]]
        parts = {"udfs": self, "built_ins": self.built_ins, "off_gpu": self.off_gpu}
        return json.dumps({key: [*map(asdict, part)] for key, part in parts.items()}, indent=2)

    def __str__(self) -> str:
        return "\n".join([self._udfs_as_text(), *self._about_the_gpu()])

    def _about_the_gpu(self) -> list[str]:
        return [
            *listed("Spark's own functions that twinudf ran on the GPU:", self.built_ins),
            *listed("What left the GPU:", self.off_gpu),
        ]

    def _udfs_as_text(self) -> str:
        if not self:
            return self._summary()
        table = self._table()
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = [self._summary()]
        for cells, udf in zip(table, [None, *self], strict=True):
            padded = (
                cell.ljust(width) if column < 3 else cell.rjust(width)
                for column, (cell, width) in enumerate(zip(cells, widths, strict=True))
            )
            lines.append("  ".join(padded).rstrip())
            lines += [f"    {remark}" for remark in (udf._remarks() if udf else ())]
        return "\n".join(lines)

    __repr__ = __str__

    def _repr_html_(self) -> str:
        headings, *table = self._table()
        rows = ["".join(f"<th>{heading}</th>" for heading in (*headings, "Why"))]
        for cells, udf in zip(table, self, strict=True):
            remarks = "<br>".join(map(html.escape, udf._remarks()))
            rows.append("".join(f"<td>{text}</td>" for text in (*map(html.escape, cells), remarks)))
        body = "".join(f"<tr>{row}</tr>" for row in rows)
        rest = "\n".join(map(html.escape, self._about_the_gpu()))
        table_of_udfs = f"<table><caption>{self._summary()}</caption>{body}</table>"
        return table_of_udfs + (rest and f"<pre>{rest}</pre>")

    def _table(self) -> list[tuple[str, ...]]:
        columns = len(_HEADINGS) if any(udf.rows is not None for udf in self) else 3
        return [cells[:columns] for cells in (_HEADINGS, *(udf._cells() for udf in self))]

    def _summary(self) -> str:
        counts = Counter(udf.place for udf in self)
        parts = [f"{counts[place]} {text}" for place, text in _COUNTED.items() if counts[place]]
        return f"twinudf's report on Python UDFs: {', '.join(parts) or 'it found none'}."


def _shortened(text: str) -> str:
    here = Path.cwd()
    return text.replace(f"{here}/", "") if here != here.parent else text
