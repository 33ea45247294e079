"""Replaces an exported folder, which a server may be loading and a user may have added to."""

from __future__ import annotations

import ctypes
import os
import shutil
from collections.abc import Collection
from pathlib import Path

_CURRENT_FOLDER, _EXCHANGE = -100, 2  # Linux's AT_FDCWD and RENAME_EXCHANGE


def copy_without(folder: Path, draft: Path, names: Collection[str]) -> None:
    """All of `folder` but the paths `names` within it."""

    def left_out(parent: str, entries: list[str]) -> list[str]:
        return [x for x in entries if Path(parent, x).relative_to(folder).as_posix() in names]

    shutil.copytree(folder, draft, symlinks=True, ignore=left_out, copy_function=_link_or_copy)


def _link_or_copy(path: str, new_path: str) -> None:
    try:
        os.link(path, new_path)
    except OSError:
        shutil.copy2(path, new_path)


def swap(draft: Path, folder: Path) -> None:
    """Afterwards `draft` is the old folder. That takes one step where the file system allows."""
    if rename := getattr(ctypes.CDLL(None), "renameat2", None):
        paths = _CURRENT_FOLDER, bytes(draft), _CURRENT_FOLDER, bytes(folder)
        if rename(*paths, _EXCHANGE) == 0:
            return
    aside = folder.with_name(f"{draft.parent.name}-old")  # where nothing clears it away
    folder.rename(aside)
    try:
        draft.rename(folder)
    except BaseException:
        aside.rename(folder)
        raise
    aside.rename(draft)
