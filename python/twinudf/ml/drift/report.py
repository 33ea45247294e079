"""The result of `compare`, as a mapping, a table, JSON or HTML."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from typing import Any

import pyarrow as pa

from twinudf.errors import DriftError
from twinudf.features.storage.locations import Location
from twinudf.ml.drift import html_report
from twinudf.ml.drift.measures import ColumnDrift, Thresholds

_MEASURES = [field.name for field in fields(Thresholds)]
_RATES = [name for name in _MEASURES if name.endswith("_rate")]
_SCHEMA = pa.schema(
    {
        "column": pa.string(),
        "kind": pa.string(),
        "count": pa.int64(),
        "drifted": pa.bool_(),
        "alarms": pa.list_(pa.string()),
        **dict.fromkeys(["severity", *_MEASURES], pa.float64()),
        **{f"expected_{name}": pa.float64() for name in _RATES},
    }
)
_NAMED_IN_ERROR = 10


class Report(Mapping[str, ColumnDrift]):
    """Each column's drift, worst first."""

    def __init__(self, columns: Sequence[ColumnDrift]) -> None:
        ranked = sorted(columns, key=lambda column: -column.severity)
        self._columns = {column.name: column for column in ranked}

    def __getitem__(self, name: str) -> ColumnDrift:
        return self._columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def __repr__(self) -> str:
        return "\n".join(map(str, self.values()))

    @property
    def drifted(self) -> list[str]:
        """The columns that have an alarm."""
        return [name for name, column in self.items() if column.alarms]

    def check(self) -> None:
        """Raises DriftError if any column has an alarm."""
        if drifted := self.drifted:
            worst = "".join(f"\n  {self[name]}" for name in drifted[:_NAMED_IN_ERROR])
            raise DriftError(f"{len(drifted)} of {len(self)} columns have drifted:{worst}")

    def to_table(self) -> pa.Table:
        """A row for each column. A measure that does not apply is NULL."""
        return pa.Table.from_pylist(list(map(_row, self.values())), _SCHEMA)

    def to_json(self) -> str:
        """`drifted`, and under `columns` the rows of `to_table`, each with its plot's `bars`."""
        columns = [
            row | {"bars": [bar._asdict() for bar in column.bars]}
            for row, column in zip(self.to_table().to_pylist(), self.values(), strict=True)
        ]
        return json.dumps({"drifted": self.drifted, "columns": columns}, indent=1, allow_nan=False)

    def save_json(self, path: str | os.PathLike[str]) -> None:
        Location.of(path).write(f"{self.to_json()}\n".encode())

    def to_html(self) -> str:
        """One page that needs no other file. It shows the commonest values of each column."""
        return html_report.render(list(self.values()))

    def save_html(self, path: str | os.PathLike[str]) -> None:
        Location.of(path).write(self.to_html().encode())


def _row(column: ColumnDrift) -> dict[str, Any]:
    row = {
        name: getattr(column, name) for name in ("kind", "count", "alarms", "severity", *_MEASURES)
    }
    row |= {f"expected_{name}": rate for name, rate in column.expected.items()}
    return row | {"column": column.name, "drifted": bool(column.alarms)}
