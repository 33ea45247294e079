"""A loaded workflow's own copy of a large table, since anything may happen to the saved one."""

from __future__ import annotations

import mmap
import tempfile
from collections.abc import Iterable, Iterator, Mapping


class Copy:
    """Parquet files, end to end in a temporary file that has no name. They take no memory until
    they are read, no other process can delete them, and they go with this object."""

    def __init__(self, contents: Iterable[bytes], columns: Mapping[str, str]) -> None:
        self.columns = columns
        """What the files call each of the table's columns."""
        self._spans = []
        with tempfile.TemporaryFile() as file:
            for content in contents:
                self._spans.append(slice(file.tell(), file.tell() + len(content)))
                file.write(content)
            file.flush()
            self._mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

    def contents(self) -> Iterator[bytes]:
        return (self._mapped[span] for span in self._spans)
