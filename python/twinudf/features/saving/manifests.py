"""The files `workflow-N.json` of a folder, each of which describes one save.

A save writes its tables under new names, and renames its manifest into place with a higher N than
any there. Only then does it delete the lower manifests, and the tables that they name. So the
highest is always whole, on any file system, and no save touches what another is still writing.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, TypeVar

from twinudf.features.storage.locations import Location

FORMAT = "twinudf workflow"
TABLE = re.compile(r"[0-9a-f]{32}")

_NAME = re.compile(r"workflow-([0-9]+)\.json")
_MARK = re.compile(rb'"format":\s*"%b"' % FORMAT.encode())

Result = TypeVar("Result")


class Manifest(NamedTuple):
    name: str
    content: bytes

    @property
    def is_ours(self) -> bool:
        """A user's own file may have such a name. One of ours that is cut short still counts."""
        return bool(_MARK.search(self.content))

    @property
    def is_format_1(self) -> bool:
        return bool(re.search(rb'"version":\s*1\b', self.content))

    @property
    def tables(self) -> set[str]:
        """Their folders' names, or none if it is damaged."""
        try:
            named = {table["folder"] for table in json.loads(self.content)["tables"]}
            return set(filter(TABLE.fullmatch, named))
        except (LookupError, TypeError, ValueError):
            return set()


def read(folder: Location) -> list[Manifest]:
    """The newest is last."""

    def attempt() -> list[Manifest]:
        files = (name for name in _numbers(folder) if not (folder / name).is_folder())
        return [Manifest(name, (folder / name).read()) for name in files]

    return retry_during_saves(folder, attempt)


def retry_during_saves(folder: Location, attempt: Callable[[], Result]) -> Result:
    """Tries again if it fails while another save replaces the one that it reads."""
    while True:
        before = _numbers(folder)
        try:
            return attempt()
        except Exception:
            if _numbers(folder) == before:
                raise


def publish(folder: Location, draft: Location) -> None:
    """Makes the draft the newest."""
    while True:
        with suppress(FileExistsError):  # another save took that number
            return draft.rename(f"workflow-{max(_numbers(folder).values(), default=0) + 1}.json")


def delete_replaced(folder: Location) -> None:
    """A manifest goes after its tables, so that the next save can finish what this one leaves."""
    ours = [manifest for manifest in read(folder) if manifest.is_ours]
    for manifest in ours[:-1]:
        for name in manifest.tables - ours[-1].tables:
            (folder / "tables" / name).delete()
        (folder / manifest.name).delete()


def _numbers(folder: Location) -> dict[str, int]:
    """By name, in ascending order."""
    matches = filter(None, map(_NAME.fullmatch, folder.listing()))
    return {name: number for number, name in sorted((int(m[1]), m[0]) for m in matches)}
