"""CUDA source to PTX. It needs no GPU."""

from __future__ import annotations

from functools import lru_cache

from twinudf.errors import SetupError

# The oldest chip that twinudf supports; the driver compiles for its own. With no fused
# multiply-add, arithmetic rounds as CPython's does.
_OPTIONS = [b"--gpu-architecture=compute_75", b"--std=c++17", b"--fmad=false", b"-w"]


@lru_cache(256)
def to_ptx(source: str) -> bytes:
    try:
        from cuda.bindings import nvrtc

        _, program = nvrtc.nvrtcCreateProgram(source.encode(), b"udf.cu", 0, [], [])
    except (ImportError, RuntimeError) as error:
        raise SetupError(
            'NVRTC is missing on the driver. Run `pip install "twinudf[nvrtc]"`.'
        ) from error
    try:
        if int(nvrtc.nvrtcCompileProgram(program, len(_OPTIONS), _OPTIONS)[0]):
            nvrtc.nvrtcGetProgramLog(
                program, log := bytearray(nvrtc.nvrtcGetProgramLogSize(program)[1])
            )
            raise SetupError(f"NVRTC rejected twinudf's CUDA. Please report this:\n{log.decode()}")
        nvrtc.nvrtcGetPTX(program, ptx := bytearray(nvrtc.nvrtcGetPTXSize(program)[1]))
        return bytes(ptx)
    finally:
        nvrtc.nvrtcDestroyProgram(program)
