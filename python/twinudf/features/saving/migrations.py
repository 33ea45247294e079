"""Brings the JSON of a workflow that an earlier release saved to the present format."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

Body = Mapping[str, Any]


def migrated(body: Body, version: int) -> dict[str, Any]:
    for migration in (_from_version_1, _from_version_2)[version - 1 :]:
        body = migration(body)
    return dict(body)


def _from_version_1(body: Body) -> Body:
    """It kept only the names of the columns that folds come from."""
    if not (known := body["fitted"]):
        return body
    folds = {
        "targets": known["targets"],
        "hashed": known.get("hashed"),
        "types": {"named": known["types"]},
        "by_order": True,
    }
    return {**body, "fitted": {**known, "folds": folds if known["targets"] else None}}


def _from_version_2(body: Body) -> Body:
    """Every function took PyArrow, and the only metadata was tags."""
    on_arrow = {"takes": "arrow", "skips_null": []}
    changes: dict[str, tuple[str, dict[str, Any]]] = {
        "Call": ("Call", {**on_arrow, "names": []}),
        "Predicate": ("Predicate", {**on_arrow, "result": {"type": "boolean"}}),
        "AddTags": ("AddMetadata", {}),
    }

    def changed(step: Body) -> Body:
        work, added = changes.get(step["work"], (step["work"], {}))
        return {**step, "work": work, "options": {**step["options"], **added}}

    return {**body, "steps": list(map(changed, body["steps"]))}
