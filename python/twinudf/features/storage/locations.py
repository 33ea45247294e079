"""Files and folders: on Hadoop's file systems if Spark is running, and else on PyArrow's."""

from __future__ import annotations

import atexit
import os
import re
import sys
import uuid
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from pyarrow import fs

_SCHEME = re.compile(r"[A-Za-z][\w+.-]+:(?=/)")
_RENAMING = {"hdfs", "viewfs", "webhdfs", "swebhdfs", "abfs", "abfss"}


@dataclass(frozen=True)
class Location(ABC):
    uri: str
    """As Hadoop writes it, with nothing escaped."""

    @staticmethod
    def of(path: str | os.PathLike[str]) -> Location:
        text, context = os.fspath(path), _spark_context()
        if context and text and not text.startswith("file:"):
            hadoop = context._jvm.org.apache.hadoop.fs
            configuration = context._jsc.hadoopConfiguration()
            default = hadoop.FileSystem.getDefaultUri(configuration).getScheme()
            if _SCHEME.match(text) or default != "file":
                system = hadoop.Path(text).getFileSystem(configuration)
                uri = system.makeQualified(hadoop.Path(text)).toString()
                return _Hadoop(uri, system, hadoop.Path)
        if _SCHEME.match(text) and not text.startswith("file:"):
            return _Arrow(text.rstrip("/"), *arrow_path(text))
        return local(arrow_path(text)[1])

    @property
    def is_local(self) -> bool:
        return self.uri.startswith("file:")

    def __str__(self) -> str:
        return self.uri.removeprefix("file:")

    def __truediv__(self, name: str) -> Location:
        return replace(self, uri=f"{self.uri}/{name}")

    @abstractmethod
    def listing(self) -> dict[str, int | None]:
        """The size of each file in this folder, and None for each folder. Empty if it is absent."""

    @abstractmethod
    def is_folder(self) -> bool: ...

    @abstractmethod
    def read(self) -> bytes: ...

    @abstractmethod
    def write(self, content: bytes) -> None: ...

    @abstractmethod
    def rename(self, name: str) -> None:
        """Within its folder. A name that is taken raises FileExistsError."""

    @abstractmethod
    def replace(self, content: bytes) -> None:
        """Writes it so that a reader gets all of the old content or all of the new."""

    @abstractmethod
    def delete(self) -> None: ...

    def delete_at_exit(self) -> None:
        """Of this process, and not of one that is forked from it."""
        owner = os.getpid()
        atexit.register(lambda: os.getpid() == owner and self.delete())


def arrow_path(text: str) -> tuple[Any, str]:
    """PyArrow's file system for a path or a URI as Hadoop writes it, and the path within it."""
    if not text:
        raise ValueError("The path is empty.")
    if _SCHEME.match(text) and not text.startswith("file:"):
        system, inner = fs.FileSystem.from_uri(re.sub("^s3[an]:", "s3:", text))
        return system, inner.rstrip("/")
    return fs.LocalFileSystem(), os.path.abspath(re.sub("^file:/+", "/", text))


def local(path: str) -> Location:
    path = os.path.abspath(path)
    return _Arrow(f"file:{path}", fs.LocalFileSystem(), path)


def _linked(path: str, new_path: str) -> bool:
    """Unlike a move, a link takes no name that is in use. Some file systems have none."""
    try:
        os.link(path, new_path)
    except FileExistsError:
        raise
    except OSError:
        return False
    return True


def _draft_name() -> str:
    """Spark passes over it."""
    return f".draft-{uuid.uuid4().hex}"


def _spark_context() -> Any:
    context = getattr(sys.modules.get("pyspark"), "SparkContext", None)
    return getattr(context, "_active_spark_context", None)


@dataclass(frozen=True)
class _Arrow(Location):
    system: Any = field(compare=False)
    path: str

    def __truediv__(self, name: str) -> Location:
        return replace(self, uri=f"{self.uri}/{name}", path=f"{self.path}/{name}")

    def listing(self) -> dict[str, int | None]:
        found = self.system.get_file_info(fs.FileSelector(self.path, allow_not_found=True))
        return {entry.base_name: entry.size if entry.is_file else None for entry in found}

    def is_folder(self) -> bool:
        return bool(self.system.get_file_info(self.path).type == fs.FileType.Directory)

    def read(self) -> bytes:
        with self.system.open_input_file(self.path) as file:
            return bytes(file.read())

    def write(self, content: bytes) -> None:
        self.system.create_dir(self.path.rpartition("/")[0])
        with self.system.open_output_stream(self.path, compression=None) as file:
            file.write(content)

    def rename(self, name: str) -> None:
        target = self._beside(name)
        if self.is_local and _linked(self.path, target.path):
            self.delete()
        elif self.system.get_file_info(target.path).type == fs.FileType.NotFound:
            self.system.move(self.path, target.path)
        else:
            raise FileExistsError(f"{target} exists.")

    def replace(self, content: bytes) -> None:
        draft = self._beside(_draft_name())
        try:
            draft.write(content)
            self._beside(f".{self.path.rpartition('/')[2]}.crc").delete()  # Hadoop's, of the old
            self.system.move(draft.path, self.path)
        finally:
            draft.delete()

    def delete(self) -> None:
        while (kind := self.system.get_file_info(self.path).type) != fs.FileType.NotFound:
            is_folder = kind == fs.FileType.Directory
            with suppress(FileNotFoundError):  # another process is deleting it too
                (self.system.delete_dir if is_folder else self.system.delete_file)(self.path)
                return

    def _beside(self, name: str) -> _Arrow:
        uri, path = (f"{whole.rpartition('/')[0]}/{name}" for whole in (self.uri, self.path))
        return _Arrow(uri, self.system, path)


@dataclass(frozen=True)
class _Hadoop(Location):
    system: Any = field(compare=False)
    path_class: Any = field(compare=False)

    @property
    def _path(self) -> Any:
        return self.path_class(self.uri)

    def listing(self) -> dict[str, int | None]:
        found = self.system.listStatus(self._path) if self.system.exists(self._path) else []
        return {e.getPath().getName(): e.getLen() if e.isFile() else None for e in found}

    def is_folder(self) -> bool:
        return bool(self.system.isDirectory(self._path))

    def read(self) -> bytes:
        stream = self.system.open(self._path)
        try:
            return bytes(stream.readAllBytes())
        finally:
            stream.close()

    def write(self, content: bytes) -> None:
        stream = self.system.create(self._path)
        try:
            stream.write(content)
        finally:
            stream.close()

    def rename(self, name: str) -> None:
        target = self.path_class(self._path.getParent(), name)
        if self.system.exists(target) or not self.system.rename(self._path, target):
            kind = FileExistsError if self.system.exists(target) else OSError
            raise kind(f"Cannot rename {self} to {name}.")

    def replace(self, content: bytes) -> None:
        """HDFS shows a file while it is written, and only a FileContext renames over another. An
        object store shows it once it is whole."""
        if self.system.getUri().getScheme() not in _RENAMING:
            return self.write(content)
        context = _spark_context()
        hadoop = context._jvm.org.apache.hadoop.fs
        options = context._gateway.new_array(hadoop.Options.Rename, 1)
        options[0] = hadoop.Options.Rename.OVERWRITE
        files = hadoop.FileContext.getFileContext(self.system.getUri(), self.system.getConf())
        draft = replace(self, uri=f"{self.uri.rpartition('/')[0]}/{_draft_name()}")
        try:
            draft.write(content)
            files.rename(draft._path, self._path, options)
        finally:
            draft.delete()

    def delete(self) -> None:
        self.system.delete(self._path, True)

    def delete_at_exit(self) -> None:
        """The JVM may be gone before Python's handlers run, so it does this itself."""
        self.system.mkdirs(self._path)
        self.system.deleteOnExit(self._path)
