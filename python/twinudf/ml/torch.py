"""The loader for PyTorch."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import torch

from twinudf.ml.layout import Batch
from twinudf.ml.loading import loader
from twinudf.ml.loading.files import Paths


class Loader(loader.Loader):
    """`twinudf.ml.Loader` with tensors, which share its memory. It takes the place of a
    DataLoader. `rank` and `world_size` are by default those of `torch.distributed`."""

    def __init__(self, path: Paths, batch_size: int = 65_536, **options: Any) -> None:
        self._assumes_one_rank = not _is_distributed() and "world_size" not in options
        if _is_distributed():
            options.setdefault("rank", torch.distributed.get_rank())
            options.setdefault("world_size", torch.distributed.get_world_size())
        if options.get("device", "auto") == "auto" and not torch.cuda.is_available():
            options["device"] = "cpu"
        super().__init__(path, batch_size, **options)

    def __iter__(self) -> Iterator[Batch]:
        if self._assumes_one_rank and _is_distributed() and torch.distributed.get_world_size() > 1:
            raise ValueError(
                "Loader: it was made before init_process_group, so every rank would get all the "
                "rows. Make it afterwards, or pass rank and world_size."
            )
        return super().__iter__()

    def _handed_over(self, batch: Batch) -> Batch:
        return {key: torch.from_dlpack(array) for key, array in batch.items()}


def _is_distributed() -> bool:
    return bool(torch.distributed.is_available() and torch.distributed.is_initialized())
