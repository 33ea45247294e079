"""Writes a Databricks cluster's init script and its JSON."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from twinudf.commands.platforms import cluster, command_line
from twinudf.deploy import plugin

RUNTIME = "17.3"
_SCALA = "2.13"
_PLUGIN = f"rapids-4-spark_{_SCALA}"

_FIND_PLUGIN = f'plugin=$(only "{_PLUGIN} jar" "$files"/{_PLUGIN}-*.jar)\n'
_INSTALL_PLUGIN = 'install -m 644 "$plugin" "$jars/rapids-4-spark.jar"\n'


def init_script(volume: str, extras: Sequence[str], *, gpu: bool) -> str:
    return cluster.init_script(
        f"Databricks {RUNTIME} LTS ML",
        source=volume,
        python="/databricks/python/bin/python",
        jars="/databricks/jars",
        gpu=gpu,
        extras=extras,
        prepare="files=$root$source\n" + _FIND_PLUGIN * gpu,
        finish=_INSTALL_PLUGIN * gpu,
        has_plugin=gpu,
    )


def description(volume: str, node_type: str, workers: int, *, gpu: bool) -> dict[str, Any]:
    """Photon excludes the plugin, and only the dedicated access mode loads jars freely."""
    conf = cluster.spark_settings(gpu=gpu)
    if gpu:
        conf |= {"spark.plugins": plugin.PLUGIN_CLASS, "spark.task.resource.gpu.amount": "0.125"}
    return {
        "cluster_name": "twinudf",
        "spark_version": f"{RUNTIME}.x-{'gpu' if gpu else 'cpu'}-ml-scala{_SCALA}",
        "node_type_id": node_type,
        "num_workers": workers,
        "runtime_engine": "STANDARD",
        "data_security_mode": "SINGLE_USER",
        "autotermination_minutes": 60,
        "spark_conf": conf,
        "init_scripts": [{"volumes": {"destination": f"{volume}/init.sh"}}],
    }


def main(arguments: Sequence[str]) -> int:
    parser = command_line.parser_for("databricks", __doc__, "g5.2xlarge")
    parser.add_argument("--runtime", choices=[RUNTIME], default=RUNTIME, help="LTS ML")
    parser.add_argument(
        "--volume",
        required=True,
        type=command_line.matching(r"/Volumes(/[^/]+){3,}", "in Unity Catalog, as /Volumes/a/b/c"),
        help="/Volumes/CATALOG/SCHEMA/VOLUME[/FOLDER]",
    )
    args = parser.parse_args(arguments)
    if args.workers < 1:
        parser.error("--workers must be 1 or more: a single node has no GPU scheduling")
    gpu = args.device == "gpu"
    described = description(args.volume, args.node_type, args.workers, gpu=gpu)
    files = {
        "init.sh": init_script(args.volume, args.extras, gpu=gpu),
        "cluster.json": json.dumps(described, indent=2) + "\n",
    }
    command_line.write(parser, args.output, files)
    jar = f"the RAPIDS plugin, com.nvidia:{_PLUGIN}:{plugin.VERSION}:jar:cuda12"
    command_line.print_steps(
        args.volume,
        ["init.sh", command_line.WHEEL, *[jar] * gpu],
        ["databricks", "clusters", "create", "--json", f"@{args.output / 'cluster.json'}"],
    )
    return 0
