"""Whether the cluster can run XGBoost's workers. If it cannot, Spark would wait for ever."""

from __future__ import annotations

import time
from importlib.util import find_spec

from pyspark.sql import SparkSession

from twinudf.deploy.machine import check_device, count_gpus
from twinudf.errors import SetupError
from twinudf.spark.state import has_task_gpus, is_local

_EXECUTORS_WAIT = 30  # seconds


def use_gpu(spark: SparkSession, device: str, workers: int) -> bool:
    """Raises SetupError unless there are a task slot and, on GPUs, a GPU for each worker."""
    check_device(device)
    if not (find_spec("xgboost") and find_spec("sklearn")):
        raise SetupError('XGBoost and scikit-learn are needed. Install the extra "xgboost".')
    import xgboost

    local = is_local(spark)
    has_gpus = bool(count_gpus()) if local else has_task_gpus(spark)
    if device == "gpu" and not has_gpus:
        cause = "nvidia-smi finds none" if local else "spark.task.resource.gpu.amount is not set"
        raise SetupError(f"A GPU was asked for, and {cause}.")
    has_cuda = xgboost.build_info()["USE_CUDA"]
    if device == "gpu" and not has_cuda:
        raise SetupError("This XGBoost has no CUDA. Install xgboost in place of xgboost-cpu.")
    on_gpu = device != "cpu" and has_gpus and bool(has_cuda)

    deadline = time.monotonic() + (0 if local else _EXECUTORS_WAIT)
    while workers > (capacity := _capacity(spark, local=local, on_gpu=on_gpu))[0]:
        if time.monotonic() >= deadline:
            raise SetupError(
                f"{workers} workers must run at once, and there are {capacity[0]} {capacity[1]}. "
                "Ask for fewer."
            )
        time.sleep(0.5)  # executors may still be starting
    return on_gpu


def _capacity(spark: SparkSession, *, local: bool, on_gpu: bool) -> tuple[int, str]:
    context = spark.sparkContext._jsc.sc()
    slots = context.maxNumConcurrentTasks(context.resourceProfileManager().defaultResourceProfile())
    capacity = [(int(slots), "task slots")]
    if on_gpu:
        each = int(spark.conf.get("spark.executor.resource.gpu.amount", None) or 1)
        executors = context.getExecutorMemoryStatus().size() - 1  # less the driver
        capacity.append((count_gpus() if local else each * executors, "GPUs"))
    return min(capacity)
