"""Builds the package's jars and native library: runs Maven, which runs CMake.

By default it builds for this machine: with CUDA and the RAPIDS jar only if there is a GPU, and then
for that chip. TWINUDF_BUILD=full builds them for every chip, and TWINUDF_BUILD=cpu leaves them out.
TWINUDF_WERROR=true makes compiler warnings errors. As a script, it builds for an editable install.
"""

import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def build() -> list[Path]:
    """Gives the files of the package's `lib` folder."""
    if sys.platform not in ("linux", "darwin"):
        sys.exit("twinudf runs on Linux and macOS. On Windows, install it inside WSL.")
    scope, environment = os.environ.get("TWINUDF_BUILD"), dict(os.environ)
    if not scope:
        chips = runpy.run_path(str(ROOT / "scripts/build_native.py"))["local_chips"]
        environment["CUDAARCHS"] = os.environ.get("CUDAARCHS") or ("native" if chips() else "")
        scope = "full" if environment["CUDAARCHS"] and sys.platform == "linux" else "cpu"
    if scope not in ("cpu", "full"):
        sys.exit(f"TWINUDF_BUILD must be cpu or full, got {scope!r}.")
    if not shutil.which("mvn"):
        sys.exit("Building twinudf needs Maven and a JDK (17 or newer). Its wheel needs neither.")

    # Maven is too brief to repay the JVM's optimizing compiler.
    environment.setdefault("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
    werror = os.environ.get("TWINUDF_WERROR", "false")
    maven = ["mvn", "-B", "-q", "package", f"-Dpython={sys.executable}", f"-Dwerror={werror}"]
    maven.append("-Pudf-native-examples" if scope == "full" else "-Pnative-cpu")
    if subprocess.run(maven, cwd=ROOT, env=environment, check=False).returncode:
        failure = "twinudf's build failed. The cause is above."
        suggestion = " To build for the CPU alone, with no CUDA, set TWINUDF_BUILD=cpu."
        sys.exit(failure + suggestion * (scope == "full"))

    target = ROOT / "target"
    header = ROOT / "native/include/twinudf_frame.hpp"  # compiled UDFs' kernels include it
    if scope == "cpu":
        return [header, target / "twinudf-cpu.jar", target / "native-cpu/libtwinudf.so"]
    [library] = target.glob("rapids-classes/io/twinudf/gpu/*/libtwinudf.so")
    return [header, target / "twinudf-cpu.jar", target / "twinudf-rapids.jar", library]


def build_in_place() -> None:
    files, folder = build(), ROOT / "python/twinudf/lib"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for file in files:
        shutil.copy2(file, folder)


if __name__ == "__main__":
    build_in_place()
