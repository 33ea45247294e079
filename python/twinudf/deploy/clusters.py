"""What a cluster needs beyond the jars: the Python package on its executors, and GPU resources."""

from __future__ import annotations

import hashlib
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path

from twinudf.deploy import plugin
from twinudf.errors import SetupError

DISCOVERY_SCRIPT = Path(__file__).with_name("discover_gpus.py")

_PACKAGE = Path(__file__).parents[1]
_LEFT_OUT = (".jar", ".pyc")
_DEFAULT_CORES = 8
_IN_SPARKS_IMAGES = "/opt/spark/examples/src/main/scripts/getGpusResources.sh"
_GPU = "spark.executor.resource.gpu."


def manager_of(master: str) -> str | None:
    """None for a master that runs on this machine."""
    if master == "yarn":
        return "yarn"
    return {"spark": "standalone", "k8s": "kubernetes"}.get(master.partition("://")[0])


def additions(
    theirs: Mapping[str, str], *, gpu: bool, mig: bool
) -> tuple[dict[str, str], dict[str, str]]:
    """Settings that the user's own win over, and items for settings that are lists."""
    manager = manager_of(theirs.get("spark.master", ""))
    if not manager:
        return {}, {}
    _check(manager, theirs)
    # Spark unpacks it in each executor's folder, which Python workers search.
    defaults: dict[str, str] = {}
    items = {"spark.archives": f"{package_archive().as_uri()}#twinudf"}
    if theirs.get("spark.submit.deployMode") == "cluster":
        prefix = "yarn.appMasterEnv" if manager == "yarn" else "kubernetes.driverEnv"
        items[f"spark.{prefix}.PYTHONPATH"] = "."
    if mig and manager == "standalone":
        defaults["spark.python.daemon.module"] = "twinudf.spark.mig_daemon"
        items["spark.executorEnv.PYTHONPATH"] = "."
    elif mig:
        defaults["spark.yarn.resourceGpuDeviceName"] = "nvidia/miggpu"
        # Outside Docker, YARN counts the slices and shows every executor all of them.
        defaults["spark.executorEnv.YARN_CONTAINER_RUNTIME_TYPE"] = "docker"
    if gpu:
        most = _count("spark.cores.max", theirs.get("spark.cores.max", str(_DEFAULT_CORES)))
        cores = theirs.get("spark.executor.cores", str(min(most, _DEFAULT_CORES)))
        tasks = _count("spark.executor.cores", cores) // _count(
            "spark.task.cpus", theirs.get("spark.task.cpus", "1")
        )
        defaults |= {
            "spark.executor.cores": cores,
            f"{_GPU}amount": "1",
            "spark.task.resource.gpu.amount": task_share(max(tasks, 1)),
        }
        if manager == "kubernetes":
            defaults |= {f"{_GPU}vendor": "nvidia.com", f"{_GPU}discoveryScript": _IN_SPARKS_IMAGES}
        elif manager == "yarn" and f"{_GPU}discoveryScript" not in theirs:
            defaults[f"{_GPU}discoveryScript"] = f"./{DISCOVERY_SCRIPT.name}"
            items["spark.yarn.dist.files"] = DISCOVERY_SCRIPT.as_uri()
    return defaults, items


def task_share(tasks: int) -> str:
    """Of a GPU, so that so many tasks run on it. Spark takes the floor of one over the share."""
    return f"{int(1e4 / tasks) / 1e4:g}"


def check_mig(theirs: Mapping[str, str], device: str) -> None:
    if manager_of(theirs.get("spark.master", "")) not in ("standalone", "yarn"):
        raise SetupError("--mig is for standalone and YARN. Elsewhere a slice is an ordinary GPU.")
    if device == "cpu":
        raise SetupError("--mig asks for GPUs, and the device is cpu. Leave one of them out.")
    if (amount := theirs.get(f"{_GPU}amount", "1")) != "1":
        raise SetupError(f"A process can use one MIG slice. {_GPU}amount must be 1, got {amount}.")


def _check(manager: str, theirs: Mapping[str, str]) -> None:
    in_cluster = theirs.get("spark.submit.deployMode") == "cluster"
    if manager == "standalone" and in_cluster:
        raise SetupError("A standalone cluster runs no Python driver. Use --deploy-mode client.")
    if manager == "kubernetes":
        if not any(key.endswith("container.image") or "podTemplateFile" in key for key in theirs):
            raise SetupError("Kubernetes needs an image. Set spark.kubernetes.container.image.")
        if in_cluster and "spark.kubernetes.file.upload.path" not in theirs:
            raise SetupError(
                "In cluster mode twinudf's files reach Kubernetes through shared storage. Set "
                "spark.kubernetes.file.upload.path."
            )


def _count(key: str, value: str) -> int:
    if not value.isdigit() or not int(value):
        raise ValueError(f"{key} must be a positive whole number, got {value!r}.")
    return int(value)


def package_archive() -> Path:
    """The package without its jars, zipped once for each content."""
    files = sorted(f for f in _PACKAGE.rglob("*") if f.is_file() and f.suffix not in _LEFT_OUT)
    digest = hashlib.sha256()
    for file in files:
        digest.update(f"{file.relative_to(_PACKAGE)}\0".encode() + file.read_bytes())
    archive = plugin.CACHE / f"twinudf-{digest.hexdigest()[:16]}.zip"
    if not archive.exists():
        plugin.CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=plugin.CACHE) as folder:
            draft = Path(folder, archive.name)
            with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as out:
                for file in files:
                    out.write(file, file.relative_to(_PACKAGE))
            draft.replace(archive)
    return archive
