"""What an import gives: a module of the job as it was read, or a stand-in for a library."""

from __future__ import annotations

import ast
import importlib
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from twinudf.commands.check import sources
from twinudf.commands.check.scopes import REBOUND, Scope
from twinudf.commands.check.values import JobModule, Outside, Unknown
from twinudf.compiler.capture import environment, modules

_REAL = (environment.MODULES - {"twinudf"}) | {"pyspark.sql.types"}
_FUNCTIONS = ("pyspark.sql.functions", "pyspark.sql.connect.functions")
_OFTEN_SHADOWED = ("abs", "all", "any", "divmod", "max", "min", "pow", "round", "sum")


class Importer:
    def __init__(
        self, search: sources.SearchPath, run: Callable[[Sequence[ast.stmt], Scope], object]
    ) -> None:
        self._search, self._run = search, run
        self._modules: dict[Path, Any] = {}
        self.unreadable: dict[Path, Exception] = {}
        self.not_followed: set[str] = set()
        """The packages that are neither the job's nor known to the compiler."""
        self.mentioned: set[str] = set()
        """Every name and attribute that the job's files use."""

    def load(self, path: Path, *, as_main: bool = False) -> Any:
        if path in self._modules:
            return self._modules[path]
        module = self._modules[path] = JobModule("__main__" if as_main else path.stem)
        names = vars(module)
        names |= {"__file__": Unknown(), REBOUND: set()}
        if path.is_dir() or path.name == "__init__.py":
            names["__path__"] = [path if path.is_dir() else path.parent]
        if path.is_dir():
            return module
        try:
            tree = sources.parse(path)
            names["__name__"] = "__main__" if as_main else sources.module_name(path)
            for node in ast.walk(tree):
                self.mentioned.add(getattr(node, "id", "") or getattr(node, "attr", ""))
                names[REBOUND].update(node.names if isinstance(node, ast.Global) else ())
            self._run(tree.body, Scope(path, names))
        except Exception as error:  # the file's, or else a fault of ours, which must not pass
            self.unreadable[path] = error
            self._modules[path] = Unknown(why=f"comes from {path.name}, which could not be read")
        return self._modules[path]

    def run(self, node: ast.Import | ast.ImportFrom, scope: Scope) -> None:
        for alias in node.names:
            if isinstance(node, ast.Import):
                top = alias.name.partition(".")[0]
                module = self._named(alias.name, scope.file)
                scope.bind(
                    alias.asname or top, module if alias.asname else self._named(top, scope.file)
                )
                continue
            module = self._named(node.module or "", scope.file, node.level)
            if alias.name != "*":
                scope.bind(alias.asname or alias.name, self.attribute(module, alias.name))
            elif (names := _exported(module)) is None:
                scope.forget(_OFTEN_SHADOWED)
            else:
                for name in names:
                    scope.bind(name, self.attribute(module, name))

    def attribute(self, module: Any, name: str) -> Any:
        if isinstance(module, Unknown):
            return Unknown(f"{module.path}.{name}", module.why)
        if isinstance(module, JobModule):
            names = vars(module)
            if name in names:
                return Unknown() if name in names[REBOUND] else names[name]
            return self._submodule(module, name) or Unknown(name)
        whole = f"{module.__name__}.{name}"
        if whole in _REAL:
            return importlib.import_module(whole)
        value = getattr(module, name, Outside(whole))
        is_another = isinstance(value, ModuleType) and not isinstance(value, Outside)
        return Outside(whole) if is_another else value

    def _named(self, name: str, importer: Path, level: int = 0) -> Any:
        parts = name.split(".") if name else []
        if level:
            folder = importer.parents[min(level, len(importer.parents)) - 1]
            module = self.load(sources.module_at(folder / "__init__") or folder)
        elif path := self._search.find(parts[0], importer):
            module, parts = self.load(path), parts[1:]
        else:
            return self._library(name)
        for part in parts:
            if isinstance(module, Unknown):
                break
            if not (module := self._submodule(module, part)):
                self.not_followed.add("." * level + name)
                return Unknown(name, f"comes from {name}, which was not found")
        return module

    def _submodule(self, package: JobModule, name: str) -> Any:
        for folder in vars(package).get("__path__", ()):
            if path := sources.module_at(folder / name):
                module = self.load(path)
                vars(package).setdefault(name, module)
                return module
        return None

    def _library(self, name: str) -> Any:
        if name in _REAL:
            return importlib.import_module(name)
        if modules.is_refused(name):
            module = Outside(name)
            module.is_module = True
            return module
        package = name.partition(".")[0]
        self.not_followed.add(package)
        return Unknown(name, f"comes from {package}, which is not among the job's files")


def _exported(module: Any) -> list[str] | None:
    """What `import *` binds, if that can be found."""
    if isinstance(module, Outside) and module.__name__ in _FUNCTIONS:
        module = importlib.import_module(_FUNCTIONS[0])
    if isinstance(module, Outside) and module.__name__.startswith(("pyspark", "typing")):
        return ["Row"] if module.__name__ == "pyspark.sql" else []
    if isinstance(module, Unknown | Outside):
        return None
    listed = vars(module).get("__all__")
    if isinstance(listed, list | tuple) and all(isinstance(name, str) for name in listed):
        return list(listed)
    return [name for name in vars(module) if name.isidentifier() and not name.startswith("_")]
