"""Whose a module is, and what a function reads from those that a pickle holds only by name."""

from __future__ import annotations

import builtins
import os
import sys
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from twinudf.compiler.refusal import function_behind

SCALARS = frozenset({type(None), bool, int, float, str, bytes})
IMPORTED = "__name__"
"""What a function reads of a module by importing it."""
_IN_USE = ("numpy", "pyarrow", "pyspark", "twinudf")
"""This process needs them, so no module of a user's can have taken their names."""
_IF_INSTALLED = {"pandas": "pandas", "scipy": "scipy", "sklearn": "scikit-learn", "torch": "torch"}
"""Packages, and the names of their distributions."""
_LIKE_A_USERS = "twinudf.commands.bench"
_INSTALLED = frozenset({"site-packages", "dist-packages"})
_STANDARD = Path(os.__file__).resolve().parent
_OF_THE_PROCESS = frozenset(
    ("time", name) for name in ("altzone", "daylight", "timezone", "tzname")
)


def is_within(module: str, package: str) -> bool:
    return module == package or module.startswith(f"{package}.")


def is_refused(module: str) -> bool:
    """Whether the module that has this name here is a library that would only be refused further
    in. A library's own tests are not, nor is a user's module of the same name."""
    found = sys.modules.get(module) or sys.modules.get(module.partition(".")[0])
    return _is_refused(module, _file_of(getattr(found, "__dict__", {})))


def is_refused_namespace(namespace: Mapping[str, Any]) -> bool:
    return _is_refused(str(namespace.get("__name__")), _file_of(namespace))


def is_refused_function(function: FunctionType) -> bool:
    """One that was pickled by value may come from a module that this process does not have."""
    file = _file_of(function.__globals__) or function.__code__.co_filename
    return _is_refused(str(function.__globals__.get("__name__")), file)


def _file_of(namespace: Mapping[str, Any]) -> str:
    return str(namespace.get("__file__") or next(iter(namespace.get("__path__") or ()), ""))


@lru_cache(4096)
def _is_refused(module: str, file: str) -> bool:
    package, *inner = module.split(".")
    if "tests" in inner or is_within(module, _LIKE_A_USERS):
        return False
    has_no_file = file[:1] in ("", "<")
    if package in sys.stdlib_module_names:
        return has_no_file or _is_standard(Path(file).resolve())
    if package in _IF_INSTALLED:
        return has_no_file or _is_installed(package, Path(file))
    return package in _IN_USE


def _is_installed(package: str, file: Path) -> bool:
    """Outside site-packages, as after `pip install --target`, it has its metadata beside it."""
    folders = (folder for folder in file.parents if folder.name == package)
    return not _INSTALLED.isdisjoint(file.parts) or any(map(_has_metadata, folders))


@lru_cache(64)
def _has_metadata(package: Path) -> bool:
    from importlib.metadata import distributions  # it is slow to import, and seldom needed

    return any(distributions(name=_IF_INSTALLED[package.name], path=[str(package.parent)]))


def _is_standard(file: Path) -> bool:
    if file.is_relative_to(_STANDARD):
        return _INSTALLED.isdisjoint(file.relative_to(_STANDARD).parts)
    return file.parent.name in ("lib-dynload", "DLLs")


def is_third_party(module: str, udfs: Iterable[object]) -> bool:
    """Whether it is installed, and in another package than the UDFs are."""
    package = module.partition(".")[0]
    if package == "__main__":  # its file may be a launcher's, such as a notebook's
        return False
    homes = (getattr(function_behind(udf), "__globals__", {}).get("__name__") for udf in udfs)
    if any(str(home).partition(".")[0] == package for home in homes):
        return False
    folders = Path(getattr(sys.modules.get(module), "__file__", None) or "").parts
    return not _INSTALLED.isdisjoint(folders) and package != "twinudf"


def is_pickled_by_name(value: object) -> bool:
    """As cloudpickle decides it for a module, a function or a class."""
    if isinstance(value, ModuleType):
        module = value.__name__ if value.__name__ in sys.modules else None
    else:
        module = home.__name__ if (home := _home_of(value)) else None
    picklers = filter(None, map(sys.modules.get, ("pyspark.cloudpickle", "cloudpickle")))
    by_value = [name for pickler in picklers for name in pickler.list_registry_pickle_by_value()]
    return module is not None and not any(is_within(module, package) for package in by_value)


def _home_of(value: object) -> ModuleType | None:
    """The module in which a function or a class is found under its own qualified name."""
    if not callable(value):
        return None
    module, name = getattr(value, "__module__", None), getattr(value, "__qualname__", None)
    if not isinstance(module, str) or not isinstance(name, str) or module == "__main__":
        return None
    found: object = sys.modules.get(module)
    for part in name.split("."):
        found = getattr(found, part, None)
    return sys.modules[module] if found is value else None


class Reads(dict[tuple[str, str], Any]):
    """Values, by module and name, with `...` for a name that is missing. A worker imports those
    modules itself, and may find others."""

    def of_a_module(self, namespace: Mapping[str, Any], name: str) -> Any:
        module, value = str(namespace.get("__name__")), namespace.get(name, ...)
        # A function that was pickled by value has globals of its own.
        is_imported = getattr(sys.modules.get(module), "__dict__", None) is namespace
        is_fixed = is_refused_namespace(namespace) and (module, name) not in _OF_THE_PROCESS
        if is_imported and not is_fixed:
            self[module, name] = value
        self.note(value)
        return value

    def of_globals(self, function: FunctionType, name: str) -> None:
        """Those of the main script are in the pickle."""
        namespace = function.__globals__
        if namespace.get("__name__") == "__main__":
            self.note(namespace.get(name))
        else:
            self.of_a_module(namespace, name)
        if name not in namespace and not _is_pythons(
            built_in := vars(builtins).get(name, ...), name
        ):
            self["builtins", name] = built_in

    def note(self, value: object) -> None:
        """A function or a class that a pickle would name, wherever it was found. For a method it
        is the outermost class."""
        for part in value.__mro__ if isinstance(value, type) else [value]:
            if (home := _home_of(part)) and not is_refused_namespace(vars(home)):
                name = part.__qualname__.partition(".")[0]  # type: ignore[attr-defined]
                self[home.__name__, name] = vars(home).get(name, ...)


def _is_pythons(built_in: object, name: str) -> bool:
    """And not something that a job has put among the built-ins."""
    is_named = getattr(built_in, "__name__", None) == name
    return is_named and getattr(built_in, "__module__", None) in ("builtins", "io", "_io")
