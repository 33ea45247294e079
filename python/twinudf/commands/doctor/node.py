"""Ends an init script: `python -m` this module, with `cpu|gpu|gpu-before-driver [PLUGIN_JAR]`.

It leaves out Java and Spark, which a platform may install later, and a node may have no GPU.
A GPU with no driver is a fault, except with `gpu-before-driver`.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from twinudf.commands.doctor import gpu, host
from twinudf.commands.doctor.finding import FAULT, Verdict, findings_of


def main(device: str, plugin_jar: str | None = None) -> int:
    checks: dict[str, Callable[[], Verdict]] = {
        "glibc": host.check_glibc,
        "native library": host.check_library,
        "compiler": host.check_compiler,
    }
    if device != "cpu":
        checks["GPU and driver"] = partial(gpu.check_gpu, needs_driver=device == "gpu")
        checks["NVRTC"] = partial(gpu.check_nvrtc, is_needed=True)
    if plugin_jar:
        checks["RAPIDS plugin"] = partial(gpu.check_plugin_jar, Path(plugin_jar))
    findings = list(findings_of(checks))
    for finding in findings:
        print(finding, file=sys.stderr if finding.status == FAULT else sys.stdout)
    return int(any(finding.status == FAULT for finding in findings))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
