"""The loader for PyTorch."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np
import torch

from twinudf.errors import SetupError
from twinudf.ml.layout import Batch
from twinudf.ml.loading import loader, windows
from twinudf.ml.loading.files import Paths
from twinudf.ml.loading.streams import Chunk
from twinudf.ml.loading.windows import Window


class Loader(loader.Loader):
    """`twinudf.ml.Loader` with tensors, on the current GPU if there is one. It takes the place of
    a DataLoader. `rank` and `world_size` are by default those of `torch.distributed`."""

    def __init__(self, path: Paths, batch_size: int = 65_536, **options: Any) -> None:
        self._assumes_one_rank = not _is_distributed() and "world_size" not in options
        self._has_started = False
        if _is_distributed():
            options.setdefault("rank", torch.distributed.get_rank())
            options.setdefault("world_size", torch.distributed.get_world_size())
        super().__init__(path, batch_size, **options)

    def __iter__(self) -> Iterator[Batch]:
        if self._assumes_one_rank and _is_distributed() and torch.distributed.get_world_size() > 1:
            raise ValueError(
                "Loader: it was made before init_process_group, so every rank would get all the "
                "rows. Make it afterwards, or pass rank and world_size."
            )
        return super().__iter__()

    def _to_framework(self, batch: Batch) -> Batch:
        if self.device == "gpu":
            return batch
        return {key: torch.from_dlpack(array) for key, array in batch.items()}

    def _choose_device(self, wanted: str) -> str:
        usable = wanted != "cpu" and torch.cuda.is_available()
        if wanted == "gpu" and not usable:
            raise SetupError("Loader: device='gpu' needs a GPU, and a PyTorch that has CUDA.")
        return "gpu" if usable else "cpu"

    def _window_builder(self) -> Callable[..., Window]:
        """PyTorch moves the windows itself. Importing CuPy and compiling a kernel of its would hold
        up the first batch."""
        on_host = partial(windows.on_host, self._layout)
        if self.device == "cpu":
            return on_host
        training = torch.cuda.current_stream()

        def build(chunks: Iterable[Chunk], positions: Any) -> Window:
            # A copy from memory that is not pinned stalls the training. But pinning takes longer
            # than such a copy, and nothing trains before the first window.
            memory = {"allocate": _pinned} if self._has_started else {}
            self._has_started = True
            with torch.cuda.device(training.device):
                return _on_gpu(on_host(chunks, positions, **memory), training)

        return build


def _pinned(shape: tuple[int, ...], dtype: Any) -> Any:
    size = math.prod(shape) * np.dtype(dtype).itemsize
    return np.ndarray(shape, dtype, torch.empty(size, dtype=torch.uint8, pin_memory=True).numpy())


def _on_gpu(window: Window, training: Any) -> Window:
    """The copies go on a stream of their own, beside the `training` stream."""

    def copied(array: Any) -> Any:
        tensor = torch.from_numpy(np.require(array, requirements="W")).to(training.device)
        tensor.record_stream(training)  # or its memory could be reused under a running kernel
        return tensor

    with torch.cuda.stream(_copy_stream(training.device)):
        return Window(
            {key: copied(array) for key, array in window.by_row.items()},
            {name: (copied(v), copied(o), o) for name, (v, o, _) in window.lists.items()},
        )


@cache
def _copy_stream(device: Any) -> Any:
    """One for each device, since PyTorch keeps freed memory by stream."""
    return torch.cuda.Stream(device)


def _is_distributed() -> bool:
    return bool(torch.distributed.is_available() and torch.distributed.is_initialized())
