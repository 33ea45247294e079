"""pip's build step: runs Maven, which runs CMake, and puts what they make in the package.

By default it builds for this machine: with CUDA and the RAPIDS jar only if there is a GPU, and then
for that chip. TWINUDF_BUILD=full builds them for every chip, and TWINUDF_BUILD=cpu leaves them out.
TWINUDF_WERROR=true makes compiler warnings errors.
"""

import os
import runpy
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BuildHook(BuildHookInterface):  # type: ignore[type-arg]  # its arity varies by version
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        header = root / "native/include/twinudf_frame.hpp"  # compiled UDFs' kernels include it
        files = {source: f"twinudf/lib/{source.name}" for source in (*build(root), header)}
        if version == "editable":
            shutil.rmtree(root / "python/twinudf/lib", ignore_errors=True)
            (root / "python/twinudf/lib").mkdir()
            for source, target in files.items():
                shutil.copy2(source, root / "python" / target)
        else:
            build_data["force_include"] |= {str(source): to for source, to in files.items()}
        # The library is loaded through ctypes, so one wheel serves every Python.
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data |= {"tag": f"py3-none-{platform}", "pure_python": False}


def build(root: Path) -> list[Path]:
    """Gives the jars and the library."""
    if sys.platform not in ("linux", "darwin"):
        sys.exit("twinudf runs on Linux and macOS. On Windows, install it inside WSL.")
    scope, environment = os.environ.get("TWINUDF_BUILD"), dict(os.environ)
    if not scope:
        chips = runpy.run_path(str(root / "scripts/build_native.py"))["local_chips"]
        environment["CUDAARCHS"] = os.environ.get("CUDAARCHS") or ("native" if chips() else "")
        scope = "full" if environment["CUDAARCHS"] and sys.platform == "linux" else "cpu"
    if scope not in ("cpu", "full"):
        sys.exit(f"TWINUDF_BUILD must be cpu or full, got {scope!r}.")
    if not shutil.which("mvn"):
        sys.exit("Building twinudf needs Maven and a JDK (17 or newer). Its wheel needs neither.")

    werror = os.environ.get("TWINUDF_WERROR", "false")
    maven = ["mvn", "-B", "-q", "package", f"-Dpython={sys.executable}", f"-Dwerror={werror}"]
    maven.append("-Pudf-native-examples" if scope == "full" else "-Pnative-cpu")
    if subprocess.run(maven, cwd=root, env=environment, check=False).returncode:
        failure = "twinudf's build failed. The cause is above."
        suggestion = " To build for the CPU alone, with no CUDA, set TWINUDF_BUILD=cpu."
        sys.exit(failure + suggestion * (scope == "full"))

    target = root / "target"
    if scope == "cpu":
        return [target / "twinudf-cpu.jar", target / "native-cpu/libtwinudf.so"]
    [library] = target.glob("rapids-classes/io/twinudf/gpu/*/libtwinudf.so")
    return [target / "twinudf-cpu.jar", target / "twinudf-rapids.jar", library]
