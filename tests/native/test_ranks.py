"""The GPU's warps and sorts against the host's loops, which tests/functions checks."""

import numpy as np
import pyarrow as pa
import pytest

from support.routes import Kernels


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("null_share", [0, 0.05])
def test_lists_of_every_size(dtype, null_share):
    rng = np.random.default_rng(1)
    offsets = np.cumsum([0, 5, 20_000, *range(70), 1025, 8193, 9000], dtype=np.int32)
    size = offsets[-1]
    scores = pa.array(
        rng.normal(size=size).round(2).astype(dtype), mask=rng.random(size) < null_share
    )
    labels = pa.array((rng.integers(4, size=size) * (rng.random(size) < 0.3)).astype(dtype))
    lists = [pa.ListArray.from_arrays(offsets, values)[1:] for values in (scores, labels)]
    for name in ("ndcg", "average_precision", "precision_at_k", "reciprocal_rank", "auc", "aucpr"):
        for options in ([0, 0], [3] if name.startswith("auc") else [10, 3]):
            cpu, gpu = (Kernels(device)(name, *lists, options=options) for device in ("cpu", "gpu"))
            assert gpu == pytest.approx(cpu, abs=1e-12), (name, options)
    for convention, grades in (("twinudf", [0, 0.1, 0.7, 2]), ("sklearn", [1, 2, 2, 2])):
        graded = pa.array(np.take(grades, labels.to_numpy().astype(int)).astype(dtype))
        columns = lists[0], pa.ListArray.from_arrays(offsets, graded)[1:]
        for name in ("auc", "aucpr"):
            cpu, gpu = (Kernels(d)(name, *columns, convention=convention) for d in ("cpu", "gpu"))
            assert gpu == pytest.approx(cpu, abs=1e-12), (name, convention)
