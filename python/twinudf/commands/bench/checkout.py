"""The examples that the benchmark times. They are in the repository, and not in the wheel."""

from __future__ import annotations

from pathlib import Path


def find_example(name: str) -> Path | None:
    """In the checkout that holds this package, or else in the current folder."""
    paths = (root / "examples" / name for root in (Path(__file__).parents[4], Path.cwd()))
    return next((path for path in paths if path.is_file()), None)
