"""What every platform's cluster gets: Spark's settings, and a script that installs twinudf."""

from __future__ import annotations

import shlex
from collections.abc import Sequence

from twinudf.commands.platforms import requirements
from twinudf.deploy.settings import (
    ALLOC_FRACTION,
    EXTENSION,
    HUGE_METHOD_LIMIT,
    READER_LIMIT,
    SESSION_DEFAULTS,
)

_SCRIPT = """\
#!/usr/bin/env bash
# Installs twinudf on a node of {platform}. It is safe to run again.
set -euo pipefail
shopt -s nullglob
umask 022
root=${{TWINUDF_ROOT:-}} # a scratch folder, for trying it elsewhere
source={source}
python=$root{python}
jars=$root{jars}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

only() {{
  local wanted=$1
  shift
  if (($# != 1)); then
    echo "twinudf: $source must hold exactly one $wanted, and holds $#." >&2
    return 1
  fi
  printf '%s' "$1"
}}

{prepare}
wheel=$(only "twinudf wheel" "$files"/twinudf-*.whl)

# The platform's own libraries are built against these, so pip may not replace them.
"$python" - >"$scratch/kept.txt" <<'END'
from importlib import metadata

for name in ("numpy", "pandas", "pyarrow", "scipy"):
    for found in list(metadata.distributions(name=name))[:1]:
        print(f"{{name}}=={{found.version}}")
END
if ! "$python" -m pip install --quiet --constraint "$scratch/kept.txt" \\
  --find-links "$files" {wanted}; then
  echo "twinudf: pip failed. It was to keep these as they are: $(xargs <"$scratch/kept.txt")." >&2
  exit 1
fi
"$python" -m pip install --quiet --force-reinstall --no-deps "$wheel" # a new build of one version

"$python" -m twinudf.commands.doctor.node {checked}
jar=$("$python" -c 'import twinudf; print(twinudf.jar_path(rapids={gpu}))')
install -D -m 644 "$jar" "$jars/twinudf.jar"
{finish}echo "twinudf: installed."
"""


def init_script(
    platform: str,
    *,
    source: str,
    python: str,
    jars: str,
    gpu: bool,
    extras: Sequence[str],
    prepare: str,
    finish: str = "",
    has_plugin: bool = False,
    before_driver: bool = False,
) -> str:
    """`source` is where the user puts the wheel, and `jars` the folder of Spark's class path.

    `prepare` and `finish` are the platform's own lines. The first sets $files to a local folder
    with what `source` holds and, with `has_plugin`, $plugin to the RAPIDS plugin's jar.
    `before_driver` says that the platform may install NVIDIA's driver after the script.
    """
    kept, others = requirements.for_cuda_12([*extras, *["nvrtc"] * gpu])
    wheel = f'"${{wheel}}[{",".join(kept)}]"' if kept else '"$wheel"'
    device = "cpu" if not gpu else "gpu-before-driver" if before_driver else "gpu"
    return _SCRIPT.format(
        platform=platform,
        source=shlex.quote(source),
        python=python,
        jars=jars,
        gpu=gpu,
        prepare=prepare,
        wanted=" ".join([wheel, *map(shlex.quote, others)]),
        checked=device + ' "$plugin"' * has_plugin,
        finish=finish,
    )


def spark_settings(*, gpu: bool) -> dict[str, str]:
    """Beside those that switch the plugin on, which differ by platform."""
    settings = {
        "spark.sql.extensions": EXTENSION,
        HUGE_METHOD_LIMIT: SESSION_DEFAULTS[HUGE_METHOD_LIMIT],
    }
    if gpu:
        settings[READER_LIMIT] = "false"
        settings[ALLOC_FRACTION] = "0.5"  # the rest is for XGBoost and other Python workers
    return settings
