"""Whose a module is, and what a function reads from those that a pickle holds only by name."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import FunctionType
from typing import Any

_FOREIGN = ("numpy", "pandas", "pyarrow", "pyspark", "scipy", "sklearn", "torch", "twinudf")
_REFUSED = sys.stdlib_module_names.union(_FOREIGN)
_LIKE_A_USERS = "twinudf.bench"


def is_refused(module: str) -> bool:
    """Whether it is a library that would only be refused further in."""
    return module.partition(".")[0] in _REFUSED and not module.startswith(_LIKE_A_USERS)


def is_third_party(module: str, udfs: Iterable[FunctionType]) -> bool:
    """Whether it is installed, and in another package than the UDFs are."""
    package = module.partition(".")[0]
    if any(str(udf.__globals__.get("__name__")).partition(".")[0] == package for udf in udfs):
        return False
    folders = Path(getattr(sys.modules.get(module), "__file__", None) or "").parts
    return not {"site-packages", "dist-packages"}.isdisjoint(folders) and package != "twinudf"


class Reads(dict[tuple[str, str], Any]):
    """Values, by module and name. A worker imports those modules itself, and may find others."""

    def read(self, namespace: Mapping[str, Any], name: str) -> Any:
        module = str(namespace.get("__name__"))
        # A function that was pickled by value has globals of its own.
        is_imported = getattr(sys.modules.get(module), "__dict__", None) is namespace
        if is_imported and not is_refused(module) and module != "__main__":
            self[module, name] = namespace[name]
        return namespace[name]

    def note_a_function(self, function: FunctionType) -> None:
        if function.__globals__.get(function.__name__) is function:
            self.read(function.__globals__, function.__name__)
