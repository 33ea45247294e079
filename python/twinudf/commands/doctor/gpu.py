"""Checks the GPU's driver against all that is built for a version of CUDA."""

from __future__ import annotations

import os
import re
from importlib import metadata
from pathlib import Path

from twinudf.commands.doctor.finding import FAULT, NOTE, OK, Verdict
from twinudf.commands.doctor.host import sample_program
from twinudf.compiler.backends import nvrtc
from twinudf.compute import gpus
from twinudf.deploy import plugin
from twinudf.deploy.machine import find_gpu, find_spark, has_gpu_without_driver
from twinudf.native import library

_NVRTC_FIX = "Install twinudf's `nvrtc` extra."


def check_gpu(*, needs_driver: bool = False) -> Verdict:
    if not (gpu := find_gpu()):
        if has_gpu_without_driver():
            return FAULT if needs_driver else NOTE, (
                "This machine has an NVIDIA GPU, and nvidia-smi finds no driver for it. "
                "To use the GPU, install driver 525 or newer."
            )
        return NOTE, "nvidia-smi finds no GPU, so everything runs on the CPU."
    gpu.check_runs(library.cuda_version())
    library.check_gpu()
    return OK, f"{gpu.name}, compute capability {gpu.capability}, driver {gpu.driver}"


def check_nvrtc(*, is_needed: bool = False) -> Verdict:
    if not (found := nvrtc.installed()):
        return FAULT if is_needed else NOTE, f"Compiled UDFs need it to run on a GPU. {_NVRTC_FIX}"
    name, gpu = f"NVRTC {found.version[0]}.{found.version[1]}", find_gpu()
    if gpu and found.version[0] > gpu.cuda:
        return FAULT, (
            f"The kernels of {name} need driver {found.oldest_driver}, and this is {gpu.driver}, "
            f"so compiled UDFs run on the CPU. {_NVRTC_FIX}"
        )
    sample_program().kernel()
    return OK, f"{name}, for drivers from {found.oldest_driver}, {found.file}"


def check_plugin() -> Verdict:
    gpu, given = find_gpu(), os.environ.get("TWINUDF_PLUGIN_JAR")
    if not (gpu or given):
        return NOTE, "not needed without a GPU."
    try:
        with plugin.without_fetching():
            jar = plugin.find_plugin(find_spark(), gpu.cuda if gpu else None, given)
    except plugin.NotFetchedError as error:
        return NOTE, str(error)
    return check_plugin_jar(jar)


def check_plugin_jar(jar: Path) -> Verdict:
    gpu = find_gpu()
    plugin.check_machine(jar, gpu.cuda if gpu else None)
    build = plugin.build_of(jar)
    facts = build.cuda and f"CUDA {build.cuda}", build.architecture, str(jar)
    return OK, ", ".join(fact for fact in facts if fact)


def check_cupy() -> Verdict:
    if not (gpu := find_gpu()):
        return NOTE, "not needed without a GPU."
    installed = sorted(set(metadata.packages_distributions().get("cupy", [])))
    if not installed:
        return NOTE, f"Python uses the GPU only with CuPy. {gpus.NO_CUPY}"
    built = re.search(r"cuda(\d+)x", installed[0])
    if len(installed) > 1 or (built and int(built[1]) > gpu.cuda):
        return FAULT, (
            f"Driver {gpu.driver} needs cupy-cuda{gpu.cuda}x alone, got {' and '.join(installed)}. "
            "Uninstall what is there, and install that."
        )
    with gpus.current():
        try:
            (gpus.import_cupy().arange(2) + 1).get()
        except Exception as error:  # its compiler fails in many ways
            cause = str(error).strip().partition("\n")[0]
            return FAULT, f'CuPy cannot compile: {cause} Run `pip install "{installed[0]}[ctk]"`.'
        return OK, f"{installed[0]} {metadata.version(installed[0])}"
