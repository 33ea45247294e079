from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Options:
    column_bytes: int
    """The size of a column, for the suites that run without Spark."""
    rows: int
    """Short rows in a Spark table. Tables of other shapes have as many bytes."""
    shapes: tuple[str, ...]
    groups: int
    """Ranked lists, of 119 rows on average."""
    clicks: int | None = None
    """Rows of Criteo's logs, if not the suite's own number."""
    matrix: tuple[int, int] = (100_000, 2048)
    """PCA's rows and columns."""
    sales: int = 2_000_000
    """Rows of store_sales. The other relational tables follow from it."""
    python_rows: int | None = None
    """Of `rows`, how many a Python UDF is timed on, if not all."""
    only: tuple[str, ...] = ()
    """The UDFs or functions to time, if not all."""
    names: Path | None = None
    """A Parquet file of real names, to time beside the generated ones. `texts` has real text."""
    texts: Path | None = None

    def wants(self, name: str) -> bool:
        return not self.only or name in self.only
