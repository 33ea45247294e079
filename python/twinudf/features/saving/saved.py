"""A saved workflow's folder: a manifest, and a folder under `tables` for each table."""

from __future__ import annotations

import hashlib
import json
import re
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from twinudf.errors import SavedWorkflowError
from twinudf.features import datatypes
from twinudf.features.saving import manifests, migrations
from twinudf.features.storage.locations import Location
from twinudf.features.storage.tables import Stored, Table, parse

VERSION = 3

_DRAFT = re.compile(r"draft-[0-9a-f]{32}")
_FILE = re.compile(r"[\w.-]+\.parquet")


def save(
    folder: Location,
    body: Mapping[str, Any],
    tables: Sequence[Table],
    copy_large: Callable[[Table, Location], Stored],
) -> None:
    limit = body["broadcast_bytes"]
    names = [uuid.uuid4().hex for _ in tables]
    fresh = [folder / "tables" / name for name in names]
    draft, marker = (folder / f"draft-{uuid.uuid4().hex}" for _ in range(2))
    try:
        marker.write(b"")  # so that `load` can tell a save that is under way from damage
        stored = [_store(*pair, limit, copy_large) for pair in zip(tables, fresh, strict=True)]
        described = [_describe(*pair, limit) for pair in zip(tables, stored, strict=True)]
        content = {**body, "tables": described}
        head = {"format": manifests.FORMAT, "version": VERSION, "checksum": _checksum(content)}
        draft.write(json.dumps(head | content, indent=1).encode() + b"\n")
        manifests.publish(folder, draft)
    except BaseException:
        with suppress(Exception):
            draft.delete()
            if all(manifest.tables.isdisjoint(names) for manifest in manifests.read(folder)):
                for leftover in fresh:
                    leftover.delete()
                marker.delete()
        raise
    manifests.delete_replaced(folder)
    marker.delete()


def _store(
    table: Table, folder: Location, limit: int, copy_large: Callable[[Table, Location], Stored]
) -> Stored:
    if table.stored and table.stored.size > limit and not table.copy:
        return copy_large(table, folder)
    return table.write(folder)


def _describe(table: Table, stored: Stored, limit: int) -> dict[str, Any]:
    """A small table has a digest, and `load` reads it at once."""
    return {
        "folder": stored.folder.uri.rpartition("/")[2],
        "files": [[name, size] for name, size in stored.files.items()],
        "sha256": _digest(list(stored.contents())) if stored.size <= limit else None,
        "columns": [[n, stored.columns[n], datatypes.to_json(t)] for n, t in table.types.items()],
    }


def load(
    folder: Location, keep_large: Callable[[Table], Table]
) -> tuple[dict[str, Any], list[Table]]:
    """No table needs the folder afterwards: `keep_large` copies those that are not read."""

    def attempt() -> tuple[dict[str, Any], list[Table]]:
        body = _body(folder, _newest(folder))
        tables = [_open(folder, table) for table in body["tables"]]
        return body, [keep_large(table) if table.stored else table for table in tables]

    return manifests.retry_during_saves(folder, attempt)


def _newest(folder: Location) -> manifests.Manifest:
    found = manifests.read(folder)
    names = folder.listing()
    is_saving = any(map(_DRAFT.fullmatch, names))
    if ours := [manifest for manifest in found if manifest.is_ours]:
        # A save of format 1 that was killed left no draft.
        is_sound = is_saving or all(manifest.is_format_1 for manifest in ours)
        if not is_sound and len({manifest.content for manifest in ours}) > 1:
            raise damaged(
                folder,
                f"{ours[0].name} and {ours[-1].name} are of different saves, as when one folder is "
                "copied over another. Delete the one that you do not want",
            )
        return ours[-1]
    if is_saving:
        raise FileNotFoundError(f"There is no saved workflow in {folder}: a save has not finished.")
    if found:
        return found[-1]  # to say what is wrong with it
    if "tables" in names:
        raise damaged(folder, "its workflow-N.json is missing")
    raise FileNotFoundError(f"There is no saved workflow in {folder}.")


def _body(folder: Location, manifest: manifests.Manifest) -> dict[str, Any]:
    name = manifest.name
    try:
        body = json.loads(manifest.content)
    except ValueError as error:
        raise damaged(folder, f"{name} is not JSON ({error})") from None
    if not isinstance(body, dict) or body.pop("format", None) != manifests.FORMAT:
        raise damaged(folder, f"{name} does not describe a workflow")
    if (version := body.pop("version", None)) not in range(1, VERSION + 1):
        if not (isinstance(version, int) and version > VERSION):
            raise damaged(folder, f"{name} has no valid version")
        raise SavedWorkflowError(
            f"The workflow in {folder} has format version {version}, which is newer than the "
            f"{VERSION} that this twinudf reads. Upgrade twinudf."
        )
    if body.pop("checksum", None) != _checksum(body):
        raise damaged(folder, f"{name} has changed since it was saved")
    return migrations.migrated(body, int(version))


def _open(root: Location, table: Mapping[str, Any]) -> Table:
    files = dict(table["files"])
    if not (manifests.TABLE.fullmatch(table["folder"]) and all(map(_FILE.fullmatch, files))):
        raise damaged(root, "it names a file outside its tables")
    where = f"tables/{table['folder']}"
    stored = Stored.found(root / where, {name: held for name, held, _ in table["columns"]})
    for name, size in files.items():
        if (found := stored.files.get(name)) != size:
            fault = "is missing" if found is None else f"has {found:,} bytes, not {size:,}"
            raise damaged(root, f"{where}/{name} {fault}")
    types = {name: datatypes.from_json(kind, name) for name, _, kind in table["columns"]}
    if table["sha256"] is None:
        if strays := [name for name in stored.files if name not in files]:
            raise damaged(root, f"{where}/{strays[0]} does not belong there")
        return Table(types, stored)
    contents = [(stored.folder / name).read() for name in files]
    if _digest(contents) != table["sha256"]:
        raise damaged(root, f"a file in {where} has changed since it was saved")
    return Table(types, parse(contents, stored.columns, types))


def damaged(folder: Location, cause: str) -> SavedWorkflowError:
    return SavedWorkflowError(f"The workflow in {folder} is damaged: {cause}.")


def _checksum(body: Mapping[str, Any]) -> str:
    """Of the values and not the text, whose line ends a checkout may change."""
    return _digest([json.dumps(body, sort_keys=True).encode()])


def _digest(contents: Sequence[bytes]) -> str:
    return hashlib.sha256(b"".join(contents)).hexdigest()
