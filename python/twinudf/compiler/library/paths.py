"""The functions of `os.path` that do not look at files, for POSIX."""

from __future__ import annotations

import posixpath
from typing import Any

from twinudf.compiler.library import primitives
from twinudf.compiler.library.registry import implements, inline

# Python names most of these parameters `p`, so the primitives go by their full name here.


@implements(posixpath.basename)
def base_name(p: str) -> str:
    return p.rpartition("/")[2]


@implements(posixpath.dirname)
def folder(p: str) -> str:
    head: str = primitives.view(p, 0, primitives.size(p) - primitives.size(base_name(p)))
    return head.rstrip("/") or head


@implements(posixpath.split)
def split(p: str) -> tuple[str, str]:
    return folder(p), base_name(p)


@implements(posixpath.splitext)
def split_extension(p: str) -> tuple[str, str]:
    _, dot, extension = base_name(p).lstrip(".").rpartition(".")
    size = primitives.size(p)
    at = size - primitives.size(extension) - 1 if dot else size
    return primitives.view(p, 0, at), primitives.view(p, at, size)


@implements(posixpath.isabs)
def is_absolute(s: str) -> bool:
    return s.startswith("/")


def _joined(path: str, part: object) -> str:
    if part is None:
        raise TypeError
    if not isinstance(part, str):
        raise primitives.HandOver("os.path.join was given a part that is not a str")
    if part.startswith("/") or not path:
        return part
    return path + part if path.endswith("/") else f"{path}/{part}"


@implements(posixpath.join)
@inline
def join(a: str, /, *parts: Any) -> str:
    path = a
    for part in primitives.unrolled(parts):
        path = _joined(path, part)
    return path


@implements(posixpath.normpath)
def normalized(path: str) -> str:
    if "\0" in path:
        raise primitives.HandOver("a path holds NUL, which versions of Python disagree on")
    slashes = len(path) - len(path.lstrip("/"))
    root = "//" if slashes == 2 else "/" if slashes else ""
    kept: list[str] = []
    for name in path.split("/"):
        if name != "..":
            if name and name != ".":
                kept.append(name)
        elif kept and kept[len(kept) - 1] != "..":
            kept.pop()
        elif not root:
            kept.append(name)
    return root + "/".join(kept) or "."
