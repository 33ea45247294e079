"""Runs a kernel on columns of any size: what does not fit is done in halves."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import TypeVar

from twinudf.catalogue import Function, Signature
from twinudf.errors import BadRowError, ResultTooLargeError
from twinudf.native.column import ARROW_TYPES, Column
from twinudf.native.memory import MAX_SIZE, Memory

T = TypeVar("T")


def in_halves(run: Callable[[int, int], T], start: int, stop: int) -> list[T]:
    """run(start, stop) as one piece, or as many as it takes."""
    if stop - start <= MAX_SIZE:
        try:
            return [run(start, stop)]
        except (ResultTooLargeError, MemoryError):
            if stop - start < 2:
                raise
    middle = (start + stop) // 2
    return in_halves(run, start, middle) + in_halves(run, middle, stop)


@dataclass(frozen=True)
class Call:
    """A function with its types settled. A constant is passed as a column of one row."""

    function: Function
    signature: Signature
    constants: Collection[int]
    options: Sequence[int]

    def pieces(
        self,
        columns: Sequence[Column],
        memory: Memory,
        kernel: Callable[[str, Sequence[Column], Sequence[int]], T],
        first_row: int = 0,
    ) -> list[T]:
        """The results of `kernel`, in order, on `columns` that lie in `memory`."""

        options = self.function.kernel_options(self.options)

        def cut(start: int, stop: int) -> list[Column]:
            return [
                self._fit(column if i in self.constants else column.slice(start, stop), i, memory)
                for i, column in enumerate(columns)
            ]

        def run(start: int, stop: int) -> T:
            try:
                return kernel(self.function.name, cut(start, stop), options)
            except BadRowError as error:
                row = start + error.row
            sizes = [end - begin for begin, end in map(memory.span, cut(row, row + 1))]
            problem = self.function.row_error.format(*sizes)
            raise BadRowError(f"{self.function.name}: {problem}", first_row + row)

        rows = next(c.rows for i, c in enumerate(columns) if i not in self.constants)
        return in_halves(run, 0, rows)

    def _fit(self, column: Column, position: int, memory: Memory) -> Column:
        column = memory.narrow(column)
        kind = self.signature.arguments[position]
        has_numbers = column.child or kind.is_number
        return memory.converted(column, ARROW_TYPES[kind]) if has_numbers else column
