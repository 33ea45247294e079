"""Answers on disk, by the content of their questions.

An answer holds what its function has captured, so only the user may read the folder. A file is
renamed into place and has checksums, so neither a second process nor a kill leaves a wrong one.
"""

from __future__ import annotations

import hashlib
import json
import os
import stat
import sys
import sysconfig
import tempfile
import time
import zipfile
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from twinudf.deploy.plugin import CACHE
from twinudf.service.answers import Answer

MOST_BYTES = 512 << 20
_BLOCK = 4096
_ABANDONED_SECONDS = 3600
_SPARK_FILES = "<the folder of Spark's files>"
_ZONES = "/usr/share/zoneinfo"


class Cache:
    def __init__(self, folder: str | None, spark_files: str = _SPARK_FILES) -> None:
        """Empty is the usual one. With None, or a folder that is not safe, nothing is kept.

        `spark_files` is where this run has its --py-files, which answers may name.
        """
        self._folder, self._has_grown = None, False
        self._spark_files = json.dumps(spark_files)[1:-1]
        if folder is not None:
            with suppress(OSError):
                self._folder = _private(Path(folder or CACHE).expanduser() / f"udfs-{os.getuid()}")

    def get(self, question: object) -> Answer | None:
        """`question` is anything that JSON can hold."""
        if not (file := self._file(question)):
            return None
        try:
            with zipfile.ZipFile(file) as archive:
                fields, *parts = map(archive.read, archive.namelist())
            os.utime(file)
            text = fields.decode().replace(_SPARK_FILES, self._spark_files)
            return replace(Answer(**json.loads(text)), parts=parts)
        except Exception:  # zipfile has many for a damaged file
            return None

    def put(self, question: object, answer: Answer) -> None:
        if not (file := self._file(question)) or sum(map(len, answer.parts)) > MOST_BYTES // 4:
            return
        text = json.dumps(vars(replace(answer, parts=[])))
        fields = text.replace(self._spark_files, _SPARK_FILES).encode()
        with suppress(OSError):  # such as a full disk
            handle, draft = tempfile.mkstemp(".draft", dir=file.parent)
            self._has_grown = True
            with open(handle, "wb") as output, zipfile.ZipFile(output, "w") as archive:
                for number, part in enumerate((fields, *answer.parts)):
                    archive.writestr(str(number), part)
            os.replace(draft, file)

    def trim(self) -> None:
        """The files that were used last stay."""
        if not (self._folder and self._has_grown):
            return
        files, total = [], 0
        for file in self._folder.glob("*"):
            with suppress(OSError):  # another process has removed it
                files.append((file.stat(), file))
        for state, file in sorted(files, key=lambda found: -found[0].st_mtime):
            total += max(state.st_size, _BLOCK)
            is_old = time.time() - state.st_mtime > _ABANDONED_SECONDS
            if total > MOST_BYTES or (is_old and file.suffix == ".draft"):
                with suppress(OSError):
                    file.unlink()

    def _file(self, question: object) -> Path | None:
        text = json.dumps([_installation(), question], sort_keys=True)
        return self._folder and self._folder / f"{hashlib.sha256(text.encode()).hexdigest()}.zip"


def _private(folder: Path) -> Path | None:
    folder.mkdir(0o700, parents=True, exist_ok=True)
    state = folder.lstat()
    is_ours = stat.S_ISDIR(state.st_mode) and state.st_uid == os.getuid()
    return folder if is_ours and not state.st_mode & 0o077 else None


@cache
def _installation() -> str:
    """A digest of the compiler itself, and of the Python and the time zones that it reads."""
    package, digest = Path(__file__).parents[1], hashlib.sha256(sys.version.encode())
    for folder in ("compiler", "service", "catalogue", "spark_functions"):
        for file in sorted((package / folder).rglob("*.*")):
            if "__pycache__" not in file.parts:
                digest.update(file.read_bytes())
    for file in (package / "spark_types.py", *package.glob("lib/*.hpp")):
        digest.update(file.read_bytes())
    zones = (os.environ.get("PYTHONTZPATH") or sysconfig.get_config_var("TZPATH") or _ZONES).split(
        ":"
    )
    for place in (*zones, getattr(find_spec("tzdata"), "origin", "")):
        with suppress(OSError):
            digest.update(b"%d" % os.stat(place).st_mtime_ns)
    return digest.hexdigest()
