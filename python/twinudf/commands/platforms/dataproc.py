"""Writes a Dataproc cluster's initialization action."""

from __future__ import annotations

from collections.abc import Sequence

from twinudf.commands.platforms import cluster, command_line
from twinudf.deploy import plugin

IMAGE = "2.2-ubuntu22"
_ARM_TYPES = "t2a-", "c4a-"

_PREPARE = """\
files=$scratch
gsutil -q cp "$source/*.whl" "$files"
"""
_CONFIGURE = """\

# Of two lines for one setting Spark takes the later, so ours repeats any earlier extensions.
defaults=$root/etc/spark/conf/spark-defaults.conf
if ! grep -qF {extension} "$defaults"; then
  theirs=$(sed -nE 's/^\\s*spark\\.sql\\.extensions\\s*[=: ]\\s*//p' "$defaults" | tail -n 1)
  printf '\\nspark.sql.extensions=%s\\n' "${{theirs:+$theirs,}}{extension}" >>"$defaults"
fi
by_default() {{
  grep -q "^\\s*$1[=: ]" "$defaults" || printf '\\n%s=%s\\n' "$1" "$2" >>"$defaults"
}}
{settings}
"""


def initialization_action(bucket: str, extras: Sequence[str], *, gpu: bool) -> str:
    """It runs after Dataproc has set Spark up, and after Google's action for the plugin."""
    settings = cluster.spark_settings(gpu=gpu)
    extension = settings.pop("spark.sql.extensions")
    listed = "\n".join(f"by_default {key} {value}" for key, value in settings.items())
    return cluster.init_script(
        "Dataproc",
        source=bucket,
        python="/opt/conda/default/bin/python",
        jars="/usr/lib/spark/jars",
        gpu=gpu,
        extras=extras,
        prepare=_PREPARE,
        finish=_CONFIGURE.format(extension=extension, settings=listed),
    )


def main(arguments: Sequence[str]) -> int:
    name = command_line.NAME
    parser = command_line.parser_for("dataproc", __doc__, "n1-standard-8")
    parser.add_argument(
        "--bucket", required=True, type=command_line.bucket("gs"), help="gs://BUCKET[/FOLDER]"
    )
    parser.add_argument("--region", required=True, type=name, help="such as us-central1")
    parser.add_argument(
        "--image",
        default=IMAGE,
        type=command_line.matching(r"2\.[23]([.-][\w.-]+)?", "an image of Dataproc 2.2 or 2.3"),
        help=f"({IMAGE})",
    )
    parser.add_argument(
        "--gpu-type", default="nvidia-tesla-t4", type=name, help="one a worker (nvidia-tesla-t4)"
    )
    args = parser.parse_args(arguments)
    if args.workers < 2:
        parser.error("--workers must be 2 or more, as Dataproc requires")
    gpu = args.device == "gpu"
    command_line.write(
        parser, args.output, {"init.sh": initialization_action(args.bucket, args.extras, gpu=gpu)}
    )
    # It installs the driver and the plugin, and has YARN schedule the GPUs.
    googles = (
        f"gs://goog-dataproc-initialization-actions-{args.region}/spark-rapids/spark-rapids.sh"
    )
    command = [
        *("gcloud", "dataproc", "clusters", "create", "twinudf"),
        *("--region", args.region),
        *("--image-version", args.image),
        *("--num-workers", str(args.workers)),
        *("--worker-machine-type", args.node_type),
        *("--max-idle", "1h"),
        *("--initialization-actions", f"{googles}," * gpu + f"{args.bucket}/init.sh"),
    ]
    if args.node_type.startswith(_ARM_TYPES):  # one wheel serves every node
        command += ["--master-machine-type", args.node_type]
    if gpu:
        command += [
            *("--initialization-action-timeout", "30m"),
            *("--worker-accelerator", f"type={args.gpu_type},count=1"),
            *("--metadata", f"spark-rapids-version={plugin.VERSION}"),
            "--no-shielded-secure-boot",  # or the driver's module does not load
        ]
    command_line.print_steps(args.bucket, ["init.sh", command_line.WHEEL], command)
    return 0
