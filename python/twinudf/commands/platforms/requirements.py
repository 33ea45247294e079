"""What a cluster installs for each of twinudf's extras."""

from __future__ import annotations

from collections.abc import Sequence

EXTRAS = (
    *("arrow", "bench", "csv", "cudf", "cupy", "features", "numba", "nvrtc"),
    *("pandas", "pca", "tensorflow", "torch", "triton", "xgboost"),
)
"""Those of pyproject.toml that a cluster can use. pip only warns of an unknown name."""

# These extras are for CUDA 13, which needs driver 580. CUDA 12's builds run on any from 525.
_CUPY = "cupy-cuda12x[ctk]>=14"
_FOR_CUDA_12 = {
    "cupy": [_CUPY],
    "numba": [_CUPY, "numba-cuda[cu12]>=0.20", "numpy<2.5"],
    "cudf": [_CUPY, "cudf-cu12>=26.8", "numpy<2.5"],
}


def for_cuda_12(extras: Sequence[str]) -> tuple[list[str], list[str]]:
    """The extras to ask pip for, and the requirements that take the place of the others."""
    kept = ["arrow" if extra in _FOR_CUDA_12 else extra for extra in extras]
    others = [one for extra in extras for one in _FOR_CUDA_12.get(extra, [])]
    return list(dict.fromkeys(kept)), list(dict.fromkeys(others))
