"""Saves a stage of Spark ML in Spark's own layout, but replaces an earlier save a file at a time.

Spark's writer deletes the whole folder first. That takes the user's other files with it, and leaves
nothing to load until it is done, or ever if it fails.
"""

from __future__ import annotations

import re
from typing import Any

from pyspark.ml.util import DefaultParamsWritable, DefaultParamsWriter
from pyspark.sql.utils import is_remote

from twinudf.features.storage.locations import Location

METADATA = "metadata"

_PART = "part-00000"
_SPARKS = re.compile(r"\.?(part-[0-9]{5}(-.*\.txt)?|_SUCCESS)(\.crc)?")


class StageWriter(DefaultParamsWriter):
    def _handleOverwrite(self, path: str) -> None:
        """Nothing goes before its replacement is there."""

    def saveImpl(self, path: str) -> None:
        folder = Location.of(path)
        metadata = folder / METADATA
        if METADATA in folder.listing():
            if not self.shouldOverwrite:
                raise FileExistsError(f"{folder} exists. Use write().overwrite().")
            if not metadata.is_folder() or any(
                not _SPARKS.fullmatch(name) and name[0] not in "._" for name in metadata.listing()
            ):
                raise FileExistsError(f"{metadata} is not Spark's. Move it, or save elsewhere.")
        described = self._get_metadata_to_save(self.instance, self.sparkSession)
        self.save_data(folder, described)
        (metadata / _PART).replace(f"{described}\n".encode())
        for name in filter(_SPARKS.fullmatch, metadata.listing()):
            if name.lstrip(".").startswith(f"{_PART}-"):  # as Spark's own writer names it
                (metadata / name).delete()

    def save_data(self, folder: Location, described: str) -> None:
        """Whatever the stage has beside its Params, which `described` holds as JSON."""


class ParamsWritable(DefaultParamsWritable):
    """In place of DefaultParamsWritable, for a stage that has nothing but Params."""

    def write(self) -> Any:
        """Under Spark Connect the path is the server's, which only Spark's writer reaches."""
        stage: Any = self
        return DefaultParamsWriter(stage) if is_remote() else StageWriter(stage)
