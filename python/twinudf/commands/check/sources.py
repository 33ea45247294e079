"""The job's files: those under a path, their syntax, and the one that an import names."""

from __future__ import annotations

import ast
import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

from twinudf.compiler.capture.modules import is_refused

_NOT_THE_JOBS = ("__pycache__", "site-packages", "dist-packages", "node_modules")
_OF_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta")


def files_under(folder: Path) -> Iterator[Path]:
    """Raises OSError for a folder that cannot be listed."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name in _NOT_THE_JOBS:
            continue
        if not path.is_dir():
            yield from [path] if path.suffix.lower() == ".py" else []
        elif not any((path / mark).exists() for mark in _OF_AN_ENVIRONMENT):
            is_a_cycle = path.resolve() in (parent.resolve() for parent in path.parents)
            yield from () if is_a_cycle else files_under(path)


def parse(file: Path) -> ast.Module:
    """Raises OSError, SyntaxError or ValueError for what Python would not run."""
    if file.suffix in (".ipynb", ".zip", ".whl", ".egg", ".pyc"):
        raise ValueError(f"it is a {file.suffix} file, and only .py source is read")
    source = file.read_bytes()
    if b"\0" in source:
        raise ValueError("it has null bytes, as UTF-16 does, and Python needs UTF-8")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        compile(source, file, "exec", dont_inherit=True)  # the parser alone lets some errors by
        return ast.parse(source, file)


def module_name(file: Path) -> str:
    parts = file.with_suffix("").relative_to(_above_its_package(file)).parts
    return ".".join(part for part in parts if part != "__init__")


def _above_its_package(file: Path) -> Path:
    return next((up for up in file.parents if not (up / "__init__.py").exists()), file.parent)


def module_at(stem: Path) -> Path | None:
    """A module's file, or the folder of a package that has no `__init__.py`."""
    files = stem / "__init__.py", stem.parent / f"{stem.name}.py"
    return next(filter(Path.is_file, files), stem if stem.is_dir() else None)


class SearchPath:
    """Where the job's own modules may be, as `sys.path` would have them when it is submitted."""

    def __init__(self, given: Iterable[Path]) -> None:
        folders = [path if path.is_dir() else _above_its_package(path) for path in given]
        listed = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
        folders += [*(Path(entry).resolve() for entry in listed), Path.cwd()]
        self._roots = [root for folder in folders for root in (folder, folder / "src")]

    def find(self, package: str, importer: Path) -> Path | None:
        if is_refused(package):  # only a file beside the script hides it, until it is loaded
            beside = _above_its_package(importer) / f"{package}.py"
            hides = package not in sys.modules and beside != importer and beside.is_file()
            return beside if hides else None
        # An importer's own folders are tried too, for packages with no `__init__.py`.
        above = [up.parent for up in importer.parents if up.name == package]
        roots = _above_its_package(importer), *self._roots, *above
        found = [path for root in roots if (path := module_at(root / package))]
        with_source = (path for path in found if path.is_file() or any(path.rglob("*.py")))
        return min(with_source, key=Path.is_dir, default=None)
