"""The rows of an epoch as a stream, which threads read ahead."""

from __future__ import annotations

from collections import deque
from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

import pyarrow as pa

from twinudf.features.datatypes import Type
from twinudf.ml.loading import order
from twinudf.ml.loading.files import File, Piece

Item = TypeVar("Item")


class Chunk(NamedTuple):
    file: File
    rows: pa.RecordBatch


class Cursor:
    """Hands out a stream's rows in any numbers."""

    def __init__(self, chunks: Iterator[Chunk]) -> None:
        self._chunks = chunks
        self._rest: Chunk | None = None

    def take(self, count: int) -> Iterator[Chunk]:
        while count:
            file, rows = self._rest or next(self._chunks)
            self._rest = Chunk(file, rows.slice(count)) if len(rows) > count else None
            yield Chunk(file, rows.slice(0, count))
            count -= min(count, len(rows))


def read(
    pieces: Sequence[Piece], types: Mapping[str, Type], *, mixed: bool, skipped: int
) -> Iterator[Chunk]:
    """A row group that lies wholly within the first `skipped` rows is never opened."""
    for bundle in order.interleave(pieces, mixed=mixed):
        cursors: dict[int, Cursor] = {}
        for number, run in bundle:
            start = min(run.start + skipped, run.stop)
            skipped -= start - run.start
            if start < run.stop:
                if number not in cursors:
                    cursors[number] = Cursor(_chunks(pieces[number]._replace(start=start), types))
                yield from cursors[number].take(run.stop - start)


def _chunks(piece: Piece, types: Mapping[str, Type]) -> Iterator[Chunk]:
    return (Chunk(piece.file, rows) for rows in piece.read(types, order.RUN_ROWS))


def prefetch(items: Iterator[Item], depth: int) -> Generator[Item, None, None]:
    """The `items`, of which a thread keeps `depth` ready. Its error is raised here, in turn."""
    pool = ThreadPoolExecutor(1, "twinudf-loader")

    def advance() -> Item | None:
        return next(items, None)

    try:
        waiting = deque(pool.submit(advance) for _ in range(depth))
        while (item := waiting.popleft().result()) is not None:
            waiting.append(pool.submit(advance))
            yield item
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
