"""The options and the output that the platforms' commands share."""

from __future__ import annotations

import argparse
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from twinudf.commands.platforms.requirements import EXTRAS

WHEEL = "twinudf's manylinux wheel, for the nodes' architecture"


def parser_for(command: str, description: str | None, node_type: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"twinudf {command}", description=description)
    parser.add_argument(
        "--node-type", required=True, type=NAME, help=f"of the workers, such as {node_type}"
    )
    parser.add_argument("--workers", type=int, default=2, help="(2)")
    parser.add_argument("--device", choices=("gpu", "cpu"), default="gpu", help="(gpu)")
    parser.add_argument(
        "--extras",
        type=_extras,
        default=[],
        metavar="A,B",
        help="twinudf's extras to install, such as features. Compiled UDFs need none.",
    )
    parser.add_argument("--output", type=Path, default=Path(command), help=f"({command})")
    return parser


def matching(pattern: str, wanted: str) -> Callable[[str], str]:
    """An option's type. It drops a final slash."""

    def check(text: str) -> str:
        if not re.fullmatch(pattern, text.rstrip("/")):
            raise argparse.ArgumentTypeError(f"must be {wanted}, got {text!r}")
        return text.rstrip("/")

    return check


def bucket(scheme: str) -> Callable[[str], str]:
    """The clouds' tools read commas, brackets and stars in an address as syntax of their own."""
    wanted = f"{scheme}://BUCKET[/FOLDER], of letters, digits, dots, dashes and underscores"
    return matching(rf"{scheme}://[\w.-]+(/[\w.-]+)*", wanted)


NAME = matching(r"\w[\w.-]*", "a name of letters, digits, dots and dashes")


def _extras(text: str) -> list[str]:
    extras = matching(r"[a-z]+(,[a-z]+)*", "names with commas between them")(text).split(",")
    if "spark" in extras:
        raise argparse.ArgumentTypeError("spark would hide the platform's own PySpark")
    for extra in extras:
        if extra not in EXTRAS:
            raise argparse.ArgumentTypeError(f"must be among {', '.join(EXTRAS)}, got {extra!r}")
    return extras


def write(parser: argparse.ArgumentParser, folder: Path, files: Mapping[str, str]) -> None:
    """All of them, or none if that would overwrite the user's changes."""
    paths = {folder / name: text.encode() for name, text in files.items()}
    try:
        for path, content in paths.items():
            if path.exists() and path.read_bytes() != content:
                parser.error(f"{path} exists, and differs. Remove it, or name another --output")
        folder.mkdir(parents=True, exist_ok=True)
        for path, content in paths.items():
            path.write_bytes(content)
    except OSError as error:
        parser.error(f"cannot write to {folder}: {error.strerror}")
    print(f"Wrote {' and '.join(map(str, paths))}.")


def print_steps(place: str, uploads: Sequence[str], command: Sequence[str]) -> None:
    print(f"Put these in {place}:", *uploads, sep="\n  ")
    words = ("\\\n    " * word.startswith("--") + shlex.quote(word) for word in command)
    print("Then run:\n ", *words)
