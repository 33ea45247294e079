"""Which rows a rank reads in an epoch, and in what order.

The row groups are shuffled and laid end to end, and each rank takes an equal shard of the rows.
It reads several of its row groups by turns, so that a window holds rows of each.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from twinudf.ml.loading.files import Piece

RUN_ROWS = 1 << 16
_INTERLEAVED_PIECES = 4


class Shard(NamedTuple):
    """The range of rows that one rank reads."""

    first: int
    rows: int
    batches: int
    batch_size: int

    def start_of(self, batch: int) -> int:
        """Where a rank is a row short of another batch, it halves its last one."""
        if batch == self.batches - 1 and batch * self.batch_size == self.rows:
            return self.rows - self.batch_size // 2
        return min(batch * self.batch_size, self.rows)


def shard_of(total: int, rank: int, ranks: int, batch_size: int, *, drop_last: bool) -> Shard:
    first, fewest = total * rank // ranks, total // ranks
    if drop_last:
        if total and fewest < batch_size:
            raise ValueError(
                f"A rank's {fewest:,} rows fill no batch of {batch_size:,}, and drop_last would "
                "drop them all. Use smaller batches."
            )
        return Shard(first, fewest - fewest % batch_size, fewest // batch_size, batch_size)
    batches = -(-total // (ranks * batch_size))
    if batches > fewest:
        raise ValueError(
            f"{ranks} ranks cannot share {total:,} rows in equally many batches of {batch_size}. "
            "Pass drop_last=True, or use fewer ranks."
        )
    return Shard(first, total * (rank + 1) // ranks - first, batches, batch_size)


def slice_rows(pieces: Sequence[Piece], first: int, rows: int) -> list[Piece]:
    """The pieces that hold `rows` rows from the row `first`, when all are laid end to end."""
    kept = []
    for piece in pieces:
        size = piece.stop - piece.start
        start, stop = max(first, 0), min(first + rows, size)
        if start < stop:
            kept.append(piece._replace(start=piece.start + start, stop=piece.start + stop))
        first -= size
    return kept


def interleave(pieces: Sequence[Piece], *, mixed: bool) -> Iterator[list[tuple[int, Piece]]]:
    """For each bundle of pieces that are open at once, its runs in order, each with the number of
    its piece. Runs end where the reader's batches do."""
    width = _INTERLEAVED_PIECES if mixed else 1
    for first in range(0, len(pieces), width):
        runs = [
            (turn, number, p._replace(start=max(at, p.start), stop=min(at + RUN_ROWS, p.stop)))
            for number, p in enumerate(pieces[first : first + width], first)
            for turn, at in enumerate(range(p.start - p.start % RUN_ROWS, p.stop, RUN_ROWS))
        ]
        yield [(number, run) for _, number, run in sorted(runs, key=lambda run: run[:2])]
