"""CUDA source to PTX and machine code. It needs no GPU."""

from __future__ import annotations

from functools import lru_cache
from typing import Any, NamedTuple

from twinudf.errors import SetupError

_OLDEST_CHIP = 75
# With no fused multiply-add, arithmetic rounds as CPython's does.
_OPTIONS = [b"--std=c++17", b"--fmad=false", b"-w"]
# A long source would take NVRTC up to ten seconds. This takes a third of that, for slower code.
_LONG_SOURCE_LINES, _QUICKLY = 2600, b"--Ofast-compile=mid"


class KernelCode(NamedTuple):
    ptx: bytes
    """Which a driver compiles for its chip, when it first loads the kernel."""
    cubin: bytes = b""
    """Machine code for one chip, which spares it that."""


@lru_cache(64)
def compile_kernel(source: str, chip: int | None = None) -> KernelCode:
    """`chip` is a compute capability such as 90. With none there is only PTX, for any chip."""
    try:
        from cuda.bindings import nvrtc

        _, program = nvrtc.nvrtcCreateProgram(source.encode(), b"udf.cu", 0, [], [])
    except (ImportError, RuntimeError) as error:
        raise SetupError(
            'NVRTC is missing on the driver. Run `pip install "twinudf[nvrtc]"`.'
        ) from error

    def read(get: Any, get_size: Any) -> bytes:
        get(program, content := bytearray(get_size(program)[1]))
        return bytes(content)

    is_known = chip in nvrtc.nvrtcGetSupportedArchs()[1]
    target = f"sm_{chip}" if is_known else f"compute_{_OLDEST_CHIP}"
    options = [f"--gpu-architecture={target}".encode(), *_OPTIONS]
    if source.count("\n") > _LONG_SOURCE_LINES:
        options.append(_QUICKLY)
    try:
        if int(nvrtc.nvrtcCompileProgram(program, len(options), options)[0]):
            log = read(nvrtc.nvrtcGetProgramLog, nvrtc.nvrtcGetProgramLogSize).decode()
            raise SetupError(f"NVRTC rejected twinudf's CUDA. Please report this:\n{log}")
        cubin = read(nvrtc.nvrtcGetCUBIN, nvrtc.nvrtcGetCUBINSize) if is_known else b""
        return KernelCode(read(nvrtc.nvrtcGetPTX, nvrtc.nvrtcGetPTXSize), cubin)
    finally:
        nvrtc.nvrtcDestroyProgram(program)
