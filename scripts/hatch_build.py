"""pip's build step: puts what build_package.py makes in the package."""

import runpy
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BuildHook(BuildHookInterface):  # type: ignore[type-arg]  # its arity varies by version
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        package = runpy.run_path(str(Path(self.root, "scripts/build_package.py")))
        if version == "editable":
            package["build_in_place"]()
        else:
            files = {str(file): f"twinudf/lib/{file.name}" for file in package["build"]()}
            build_data["force_include"] |= files
        # The library is loaded through ctypes, so one wheel serves every Python.
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data |= {"tag": f"py3-none-{platform}", "pure_python": False}
