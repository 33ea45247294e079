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
    only: tuple[str, ...] = ()
    """The UDFs or functions to time, if not all."""
    names: Path | None = None
    """A Parquet file of real names, to time beside the generated ones. `texts` has real text."""
    texts: Path | None = None
    data: Path = Path("../shared/data")
    """The folder of real data sets."""
    rounds: int = 2
    """Warm runs of a query with compiled UDFs, of which the best counts."""
    python: bool = True
    """Whether the Python UDFs run beside the compiled ones."""

    def wants(self, name: str) -> bool:
        return not self.only or name in self.only
