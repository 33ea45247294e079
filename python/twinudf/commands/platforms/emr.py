"""Writes an Amazon EMR cluster's bootstrap action and its configurations."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from twinudf.commands.platforms import cluster, command_line
from twinudf.deploy import plugin
from twinudf.deploy.clusters import task_share

RELEASE = "emr-7.13.0"
_PYTHON = "/usr/bin/python3.11"  # EMR's python3 is 3.9
_CGROUPS = "/spark-rapids-cgroup"
# Graviton's types have a g after their generation, as in g5g. The last is NVIDIA's Grace.
_ARM_TYPE = re.compile(r"[a-z]+\d+g|a1\.|\w+-gb\d")

_PREPARE = """\
if [[ -z $root && $EUID != 0 ]]; then # EMR runs it as the user hadoop
  sudo bash "$0"
  exit
fi
"$python" -m pip --version >/dev/null 2>&1 || dnf install -y python3.11 python3.11-pip
files=$scratch
aws s3 cp --only-show-errors --recursive --exclude '*' --include '*.whl' "$source/" "$files"
"""
_MOUNT_CGROUPS = f"""\

# YARN keeps GPUs apart by version 1 of cgroups, which Amazon Linux 2023 does not mount.
cgroups=$root{_CGROUPS}
mkdir -p "$cgroups/devices"
mountpoint -q "$cgroups/devices" || mount -t cgroup -o devices cgroupv1-devices "$cgroups/devices"
chmod -R a+rwx "$cgroups"
"""

_GPU_YARN = {
    "yarn.resource-types": "yarn.io/gpu",
    "yarn.nodemanager.resource-plugins": "yarn.io/gpu",
    "yarn.nodemanager.resource-plugins.gpu.allowed-gpu-devices": "auto",
    "yarn.nodemanager.resource-plugins.gpu.path-to-discovery-executables": "/usr/bin",
    "yarn.nodemanager.container-executor.class": (
        "org.apache.hadoop.yarn.server.nodemanager.LinuxContainerExecutor"
    ),
    "yarn.nodemanager.linux-container-executor.cgroups.hierarchy": "yarn",
    "yarn.nodemanager.linux-container-executor.cgroups.mount": "true",
    "yarn.nodemanager.linux-container-executor.cgroups.mount-path": _CGROUPS,
}
_LIBRARY_PATH = [
    *(
        f"/usr/local/cuda/{folder}"
        for folder in (
            "targets/x86_64-linux/lib",
            "extras/CUPTI/lib64",
            "compat/lib",
            "lib",
            "lib64",
        )
    ),
    *(
        f"{root}/usr/lib/{name}/lib/native"
        for root in ("", "/docker")
        for name in ("hadoop", "hadoop-lzo")
    ),
]
_CALCULATOR = "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"


def bootstrap_action(bucket: str, extras: Sequence[str], *, gpu: bool) -> str:
    """It runs before EMR installs Spark and the plugin, so Spark's settings are not its work."""
    return cluster.init_script(
        f"Amazon EMR, release {RELEASE}",
        source=bucket,
        python=_PYTHON,
        jars="/usr/lib/spark/jars",
        gpu=gpu,
        extras=extras,
        prepare=_PREPARE,
        finish=_MOUNT_CGROUPS * gpu,
        before_driver=True,
    )


def configurations(cores: int, *, gpu: bool) -> list[dict[str, Any]]:
    python = _group("spark-env", {}, _group("export", {"PYSPARK_PYTHON": _PYTHON}))
    conf = cluster.spark_settings(gpu=gpu) | {"spark.yarn.appMasterEnv.PYSPARK_PYTHON": _PYTHON}
    if not gpu:
        return [python, _group("spark-defaults", conf)]
    conf |= {
        "spark.plugins": plugin.PLUGIN_CLASS,
        "spark.executor.cores": str(cores),
        "spark.executor.extraLibraryPath": ":".join(_LIBRARY_PATH),
        "spark.executor.resource.gpu.amount": "1",
        "spark.executor.resource.gpu.discoveryScript": (
            "/usr/lib/spark/scripts/gpu/getGpusResources.sh"
        ),
        "spark.task.resource.gpu.amount": task_share(cores),
    }
    return [
        python,
        _group("spark-defaults", conf),
        _group("spark", {"enableSparkRapids": "true"}),  # EMR's own build, for its fork of Spark
        _group("yarn-site", _GPU_YARN),
        _group("capacity-scheduler", {"yarn.scheduler.capacity.resource-calculator": _CALCULATOR}),
        _group(
            "container-executor",
            {},
            _group("gpu", {"module.enabled": "true"}),
            _group("cgroups", {"root": _CGROUPS, "yarn-hierarchy": "yarn"}),
        ),
    ]


def _group(name: str, properties: Mapping[str, str], *inner: dict[str, Any]) -> dict[str, Any]:
    group: dict[str, Any] = {"Classification": name, "Properties": dict(properties)}
    return group | ({"Configurations": list(inner)} if inner else {})


def main(arguments: Sequence[str]) -> int:
    parser = command_line.parser_for("emr", __doc__, "g5.2xlarge")
    parser.add_argument(
        "--bucket", required=True, type=command_line.bucket("s3"), help="s3://BUCKET[/FOLDER]"
    )
    parser.add_argument("--executor-cores", type=int, default=4, help="for each GPU (4)")
    args = parser.parse_args(arguments)
    if min(args.workers, args.executor_cores) < 1:
        parser.error("--workers and --executor-cores must be 1 or more")
    gpu = args.device == "gpu"
    if gpu and _ARM_TYPE.match(args.node_type):
        parser.error(
            f"{args.node_type} is ARM, where EMR's RAPIDS plugin does not run. "
            "Name an x86-64 type such as g5.2xlarge, or pass --device cpu"
        )
    files = {
        "init.sh": bootstrap_action(args.bucket, args.extras, gpu=gpu),
        "configurations.json": json.dumps(configurations(args.executor_cores, gpu=gpu), indent=2)
        + "\n",
    }
    command_line.write(parser, args.output, files)
    # One wheel serves every node, so the primary has the workers' architecture.
    primary = "m5.xlarge" if gpu else args.node_type
    command = [
        *("aws", "emr", "create-cluster"),
        *("--name", "twinudf"),
        *("--release-label", RELEASE),
        *("--applications", "Name=Hadoop", "Name=Spark"),
        *("--service-role", "EMR_DefaultRole_V2"),
        *("--ec2-attributes", "InstanceProfile=EMR_EC2_DefaultRole"),
        *("--ebs-root-volume-size", "32"),
        "--instance-groups",
        f"InstanceGroupType=MASTER,InstanceCount=1,InstanceType={primary}",
        f"InstanceGroupType=CORE,InstanceCount={args.workers},InstanceType={args.node_type}",
        *("--auto-termination-policy", "IdleTimeout=3600"),
        *("--configurations", f"file://{args.output / 'configurations.json'}"),
        *("--bootstrap-actions", f"Name=twinudf,Path={args.bucket}/init.sh"),
    ]
    command_line.print_steps(args.bucket, ["init.sh", command_line.WHEEL], command)
    return 0
