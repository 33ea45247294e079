"""An epoch of Criteo's features in shuffled batches: beside other loaders, and in training."""

from __future__ import annotations

import runpy
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet as pq

from twinudf.commands.bench.checkout import find_example
from twinudf.commands.bench.options import Options
from twinudf.commands.bench.results import Result, check, race
from twinudf.commands.bench.serving import fitted_criteo
from twinudf.commands.bench.tables import bench_session
from twinudf.features import write_parquet
from twinudf.ml import Loader
from twinudf.ml.layout import Batch

Columns = Mapping[str, Sequence[str]]
Peer = Callable[[Path, Columns], Iterator[Batch]]
Epoch = Callable[[], Iterator[Batch]]

_BATCH = 65_536
_COPIES = 10


def _matrices(rows: Any, columns: Columns) -> Batch:
    return {
        key: np.stack([rows[name].to_numpy() for name in names], 1).astype(
            np.int64 if key == "categorical" else np.float32, copy=False
        )
        for key, names in columns.items()
    }


def _plain(folder: Path, columns: Columns) -> Iterator[Batch]:
    """It shuffles only within each batch."""
    random = np.random.default_rng(0)
    for path in sorted(folder.glob("*.parquet")):
        for batch in pq.ParquetFile(path).iter_batches(_BATCH):
            yield _matrices(batch.take(random.permutation(len(batch))), columns)


def _by_row(folder: Path, columns: Columns) -> Iterator[Batch]:
    """It reads all the files into memory first."""
    import torch

    tensors = map(torch.from_numpy, _matrices(pq.read_table(folder), columns).values())
    rows = torch.utils.data.TensorDataset(*tensors)
    for batch in torch.utils.data.DataLoader(rows, _BATCH, shuffle=True):
        yield {key: tensor.numpy() for key, tensor in zip(columns, batch, strict=True)}


def _drain(epoch: Epoch) -> None:
    for _ in epoch():
        pass


def _digest(batches: Iterable[Batch]) -> int:
    """The same in any order of the rows, as long as each row stays whole."""
    return sum(
        int((b["categorical"].sum(1) * (b["continuous"][:, 0] > b["labels"][:, 0])).sum())
        for b in batches
    )


def _race(folder: Path, peers: Mapping[str, tuple[Peer, float]]) -> Iterator[Result]:
    loader = Loader(folder, _BATCH, device="cpu")
    epochs: dict[str, Epoch] = {"ours": loader.__iter__}
    epochs |= {name: partial(peer, folder, loader.columns) for name, (peer, _) in peers.items()}
    check(len({_digest(epoch()) for epoch in epochs.values()}) == 1, "The loader")
    times = race({name: partial(_drain, e) for name, e in epochs.items()}, budget=10)
    rows = sum(len(batch["labels"]) for batch in loader)
    size = sum(array.nbytes for batch in loader for array in batch.values())
    figures, rate = (size, times["ours"]), {"rows_per_second": rows / times["ours"]}
    for name, (_, target) in peers.items():
        yield Result("loader", f"Criteo, {rows:,} rows", *figures, name, times[name], target, rate)


@contextmanager
def _features(options: Options) -> Iterator[Path]:
    with fitted_criteo(options) as (workflow, scratch):
        raw = bench_session("cpu").read.parquet(str(scratch / "raw"))
        write_parquet(workflow.transform(raw), scratch / "features")
        yield scratch / "features"


def _multiply(folder: Path) -> None:
    for file, copy in product(list(folder.glob("*.parquet")), range(1, _COPIES)):
        shutil.copy(file, folder / f"{copy}-{file.name}")


def run(options: Options) -> Iterator[Result]:
    """A longer epoch, of copies of the files, is too long for the DataLoader."""
    with _features(options) as folder:
        plain: dict[str, tuple[Peer, float]] = {"PyArrow batches": (_plain, 1.5)}
        if find_spec("torch"):
            yield from _race(folder, plain | {"PyTorch's DataLoader": (_by_row, 10)})
        else:
            print("PyTorch's DataLoader is left out: it needs torch")
            yield from _race(folder, plain)
        _multiply(folder)
        yield from _race(folder, plain)


def training(options: Options) -> Iterator[Result]:
    """The click model's wait for data, in a new process, since a first epoch pays for its start."""
    with _features(options) as folder, ProcessPoolExecutor(1, get_context("spawn")) as process:
        _multiply(folder)
        size = sum(file.stat().st_size for file in folder.glob("*.parquet"))
        epochs = process.submit(_train, folder).result()
    for name, (seconds, waited) in zip(("first", "second"), epochs, strict=True):
        extra = {"epoch_seconds": seconds, "percent_waiting": 100 * waited / seconds}
        case = f"the wait in a {name} epoch"
        yield Result("training", case, size, waited, "10% of the epoch", seconds / 10, 1, extra)


def _train(folder: Path) -> list[tuple[float, float]]:
    """Two epochs' seconds and waits. Opening the loader counts as a wait in the first."""
    import torch

    from twinudf.ml.torch import Loader

    example = runpy.run_path(str(find_example("click_model.py")))
    # CUDA starts here, which a program pays for with any loader.
    device = torch.zeros(1, device="cuda" if torch.cuda.is_available() else "cpu").device
    start = time.perf_counter()
    loader = Loader(folder, _BATCH)
    check(len(loader) > 0 and len(loader.columns) == 3, "The loader")
    opening = time.perf_counter() - start
    model = example["model_for"](loader).to(device)
    optimizer = example["optimizer_for"](model)
    (seconds, waited), second = (example["train_epoch"](model, optimizer, loader) for _ in range(2))
    check(loader.epoch == 2 and all(x.isfinite().all() for x in model.parameters()), "Training")
    return [(seconds + opening, waited + opening), second]
