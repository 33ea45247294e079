"""Batches of arrays from Parquet files."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from functools import cached_property, partial
from importlib.util import find_spec
from typing import Any

import numpy as np

from twinudf.deploy.machine import DEVICES, find_gpu
from twinudf.errors import SetupError
from twinudf.features.ops import options
from twinudf.features.schema import Schema
from twinudf.ml.layout import Batch, Layout, Names
from twinudf.ml.loading import order, streams, windows
from twinudf.ml.loading.files import Files, Paths
from twinudf.ml.loading.windows import Window

_CHUNKS_AHEAD = 4
_MAX_ROWS = 1 << 28

LAYOUTS_IN_USE: set[tuple[tuple[str, ...], ...]] = set()
"""The `Layout.inputs` of this process's batches, which an exported model may have learnt from."""


class Loader:
    """Iterates over a file, a folder or a list of them, an epoch at a time.

    A batch is a dict of NumPy arrays, or CuPy's on the GPU: the matrices "categorical" (int64),
    "continuous" and "labels" (float32); `<name>__values` and `<name>__offsets` for each list; and
    other numbers under their own names. The files' tags say which column is which, unless
    `categorical`, `continuous`, `labels` or `others` name them.

    `shuffle` mixes the row groups, and the rows within each `window_rows`. `seed` and the epoch fix
    the order. Each `rank` of `world_size` gets its own rows, in as many batches as the others.
    """

    def __init__(
        self,
        path: Paths,
        batch_size: int = 65_536,
        *,
        shuffle: bool = True,
        seed: int = 0,
        rank: int = 0,
        world_size: int = 1,
        drop_last: bool = False,
        window_rows: int = 1 << 19,
        device: str = "auto",
        categorical: Names = None,
        continuous: Names = None,
        labels: Names = None,
        others: Names = None,
    ) -> None:
        self.batch_size = options.integer("Loader: batch_size", batch_size, 1, _MAX_ROWS)
        self.seed = options.integer("Loader: seed", seed, 0, 2**64 - 1)
        self.world_size = options.integer("Loader: world_size", world_size, 1)
        self.rank = options.integer("Loader: rank", rank, 0, self.world_size - 1)
        self.shuffle, self.drop_last = bool(shuffle), bool(drop_last)
        window_rows = options.integer("Loader: window_rows", window_rows, 1, _MAX_ROWS)
        self._window_batches = -(-window_rows // self.batch_size)
        self.device = self._choose_device(options.choice("Loader: device", device, DEVICES))
        self._roles = {
            "categorical": categorical,
            "continuous": continuous,
            "labels": labels,
            "others": others,
        }
        self._files = Files(path)
        self._epoch = self._done = self._resume_at = 0

    @property
    def schema(self) -> Schema:
        """The files' columns, with their tags and cardinalities."""
        return self._files.schema

    @property
    def columns(self) -> dict[str, list[str]]:
        """The names of each matrix's columns, in order."""
        return {key: list(names) for key, names in self._layout.matrices.items()}

    @property
    def epoch(self) -> int:
        """The current epoch's number. It rises by one when the epoch's last batch is yielded."""
        return self._epoch

    def set_epoch(self, epoch: int) -> None:
        """Chooses the next iteration's order. A position loaded for that epoch is kept."""
        if options.integer("Loader: epoch", epoch, 0) != self._epoch:
            self._epoch, self._done, self._resume_at = int(epoch), 0, 0

    def state_dict(self) -> dict[str, int]:
        """The position after the last batch that was yielded. It is the same on every rank."""
        return {"epoch": self._epoch, "batch": self._done, **self._settings()}

    def load_state_dict(self, state: Mapping[str, int]) -> None:
        """Iterating over that epoch goes on from there."""
        for name, ours in self._settings().items():
            if state.get(name) != ours:
                raise ValueError(
                    f"Cannot resume: the state's {name} is {state.get(name)}, and this loader's "
                    f"{ours}. Use set_epoch to start an epoch afresh."
                )
        batch = options.integer("The state's batch", state.get("batch"), 0, max(len(self) - 1, 0))
        self._epoch = options.integer("The state's epoch", state.get("epoch"), 0)
        self._done = self._resume_at = batch

    def __len__(self) -> int:
        return self._shard.batches

    def __iter__(self) -> Iterator[Batch]:
        epoch, first, shard = self._epoch, self._resume_at, self._shard
        self._done = first
        LAYOUTS_IN_USE.add(self._layout.inputs)
        spans = [span for span in self._spans() if span.stop > first]
        filled = streams.prefetch(self._windows(epoch, spans, self._window_builder()), 1)
        for window, span in zip(filled, spans, strict=True):
            base = shard.start_of(span.start)
            for number in range(max(span.start, first), span.stop):
                self._done = number + 1
                if self._done == shard.batches:  # a loop need not ask for one more
                    self.set_epoch(epoch + 1)
                start, stop = shard.start_of(number), shard.start_of(number + 1)
                yield self._to_framework(window.batch(start - base, stop - base))

    def _choose_device(self, wanted: str) -> str:
        usable = wanted != "cpu" and find_gpu() and find_spec("cupy")
        if wanted == "gpu" and not usable:
            raise SetupError("Loader: device='gpu' needs a GPU and CuPy. See `twinudf doctor`.")
        return "gpu" if usable else "cpu"

    def _to_framework(self, batch: Batch) -> Batch:
        return batch

    @cached_property
    def _layout(self) -> Layout:
        return Layout.of(self.schema, self._roles)

    @cached_property
    def _rows(self) -> int:
        return sum(group.stop for group in self._files.groups)

    @cached_property
    def _shard(self) -> order.Shard:
        ranks = self.rank, self.world_size
        return order.shard_of(self._rows, *ranks, self.batch_size, drop_last=self.drop_last)

    def _settings(self) -> dict[str, int]:
        """All that the order depends on."""
        named = ("seed", "shuffle", "batch_size", "world_size", "drop_last")
        return {name: getattr(self, name) for name in named} | {
            "window_rows": self._window_batches * self.batch_size,
            "rows": self._rows,
            "row_groups": len(self._files.groups),
        }

    def _spans(self) -> list[range]:
        """The batches of each window."""
        step = self._window_batches
        return [range(at, min(at + step, len(self))) for at in range(0, len(self), step)]

    def _window_builder(self) -> Callable[..., Window]:
        """The GPU is the current one of the thread that iterates."""
        if self.device == "cpu":
            return partial(windows.on_host, self._layout)
        import cupy

        return partial(windows.on_gpu, self._layout, device=cupy.cuda.Device().id)

    def _windows(
        self, epoch: int, spans: list[range], pack: Callable[..., Window]
    ) -> Iterator[Window]:
        shard, groups = self._shard, self._files.groups
        if self.shuffle:
            groups = [groups[i] for i in self._random(epoch).permutation(len(groups))]
        chunks = streams.read(
            order.slice_rows(groups, shard.first, shard.rows),
            {name: self.schema[name].type for name in self._layout.types},
            mixed=self.shuffle,
            skipped=shard.start_of(spans[0].start) if spans else 0,
        )
        with closing(streams.prefetch(chunks, _CHUNKS_AHEAD)) as ready:
            cursor = streams.Cursor(ready)
            for span in spans:
                rows = shard.start_of(span.stop) - shard.start_of(span.start)
                positions = np.arange(rows, dtype=np.int32)
                if self.shuffle:
                    self._random(epoch, self.rank, span.start).shuffle(positions)
                yield pack(cursor.take(rows), positions)

    def _random(self, *key: int) -> Any:
        """NumPy promises that RandomState, unlike Generator, shuffles alike in every release."""
        return np.random.RandomState(
            np.random.PCG64(np.random.SeedSequence(self.seed, spawn_key=key))
        )
