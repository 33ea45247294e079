"""PySpark's daemon, for executors whose GPU address is a UUID, as a MIG slice's is.

Name it in spark.python.daemon.module. A worker then sees only its task's device, as number 0,
which is what libraries such as XGBoost can read.
"""

from __future__ import annotations

from pyspark import TaskContext, daemon
from pyspark.resource import ResourceInformation

from twinudf.compute import gpus

_given = TaskContext.resources


def _resources(context: TaskContext) -> dict[str, ResourceInformation]:
    found = _given(context)
    if "gpu" not in found or (address := found["gpu"].addresses[0]).isdigit():
        return found
    gpus.assign(address)
    return found | {"gpu": ResourceInformation("gpu", ["0"])}


if __name__ == "__main__":
    TaskContext.resources = _resources  # type: ignore[method-assign, assignment]
    daemon.manager()  # type: ignore[no-untyped-call, unused-ignore]
