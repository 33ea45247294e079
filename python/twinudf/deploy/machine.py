"""What this machine has: a Spark, and perhaps a GPU."""

from __future__ import annotations

import os
import platform
import re
import subprocess
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from twinudf.errors import SetupError

NO_SPARK = "Spark is not installed. Run `pip install pyspark==4.2.0`, or set SPARK_HOME."
DEVICES = ("auto", "cpu", "gpu")

_PCI_DEVICES = Path("/sys/bus/pci/devices")
_NVIDIA, _DISPLAY_CLASS = "0x10de", "0x03"


@dataclass(frozen=True)
class Spark:
    home: Path
    version: str
    scala: str

    @property
    def conf_folder(self) -> Path:
        return Path(os.environ.get("SPARK_CONF_DIR") or self.home / "conf")


@dataclass(frozen=True)
class Gpu:
    name: str
    driver: str
    capability: float

    @property
    def cuda(self) -> int:
        """The newest major version of CUDA that the driver runs."""
        major = int(self.driver.split(".")[0])
        return 13 if major >= 580 else 12 if major >= 525 else 11

    def check_runs(self, built_with: int) -> None:
        """Raises SetupError unless it runs kernels of that CUDA version, such as 13000."""
        if self.capability < 7.5:
            raise SetupError(
                f"{self.name} has compute capability {self.capability}. Use a GPU of 7.5 or newer."
            )
        if self.cuda < built_with // 1000:
            raise SetupError(
                f"twinudf was built with CUDA {built_with // 1000}, which driver {self.driver} "
                "cannot run. Upgrade the driver (CUDA 13 needs 580, CUDA 12 needs 525), "
                "or install twinudf's released wheel, which is built with CUDA 12."
            )


def check_device(device: str) -> None:
    if device not in DEVICES:
        raise ValueError(f"device must be one of {', '.join(DEVICES)}, got {device!r}.")


def find_spark() -> Spark:
    """The Spark in SPARK_HOME, or else the installed PySpark."""
    if os.environ.get("SPARK_HOME"):
        home = Path(os.environ["SPARK_HOME"])
    elif (pyspark := find_spec("pyspark")) and pyspark.origin:
        home = Path(pyspark.origin).parent
    else:
        raise SetupError(NO_SPARK)
    for jar in home.glob("jars/spark-core_*.jar"):
        if match := re.fullmatch(r"spark-core_([\d.]+)-(\d+\.\d+\.\d+).*", jar.stem):
            return Spark(home, version=match[2], scala=match[1])
    raise SetupError(f"{home} holds no Spark: it has no jars/spark-core_*.jar. Check SPARK_HOME.")


def use_pyspark_of_spark_home() -> None:
    """Has this process and its children import SPARK_HOME's PySpark and py4j, as Spark's own
    scripts do. It must come before PySpark is imported."""
    if not os.environ.get("SPARK_HOME"):
        return
    home = Path(os.environ["SPARK_HOME"]).resolve()
    found = find_spec("pyspark")
    if (
        found
        and found.origin
        and home in Path(found.origin).resolve().parents
        and find_spec("py4j")
    ):
        return
    folder = home / "python"
    unpacked = [folder] if (folder / "pyspark/__init__.py").is_file() else []  # quicker than a zip
    if paths := [str(path) for path in (*unpacked, *sorted(folder.glob("lib/*.zip")))]:
        sys.path[1:1] = paths
        theirs = os.environ.get("PYTHONPATH")
        os.environ["PYTHONPATH"] = os.pathsep.join([*paths, theirs] if theirs else paths)


def architecture() -> str:
    """This machine's, as Java names it on Linux: "amd64" or "aarch64"."""
    name = platform.machine().lower()
    return {"x86_64": "amd64", "arm64": "aarch64"}.get(name, name)


def find_gpu() -> Gpu | None:
    """The first GPU, found without starting CUDA in this process."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return None
    match = re.match(r"(.+), ([\d.]+), ([\d.]+)", _listing())
    return Gpu(match[1], match[2], float(match[3])) if match else None


def has_gpu_without_driver() -> bool:
    """Whether the PCI bus has a GPU of NVIDIA's, and nvidia-smi lists none."""
    for device in _PCI_DEVICES.glob("*"):
        try:
            vendor, kind = ((device / name).read_text().strip() for name in ("vendor", "class"))
        except OSError:
            continue
        if vendor == _NVIDIA and kind.startswith(_DISPLAY_CLASS):
            return not _listing()
    return False


def oldest_chip() -> int | None:
    """The least compute capability here, such as 90. PTX for it runs on every GPU here."""
    found = re.findall(r", (\d+)\.(\d)$", _listing(), re.MULTILINE)
    return min((int(major + minor) for major, minor in found), default=None)


def count_gpus() -> int:
    """Those that CUDA would show this process."""
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    count = len(_listing().splitlines()) if find_gpu() else 0
    return count if visible is None else min(count, len(visible.split(",")))


def _listing() -> str:
    query = ["nvidia-smi", "--query-gpu=name,driver_version,compute_cap", "--format=csv,noheader"]
    try:
        return subprocess.run(query, capture_output=True, text=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return ""
