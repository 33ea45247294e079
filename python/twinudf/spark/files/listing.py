"""The files that a path stands for, on any file system that Spark reaches."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession

FORMATS = {
    "parquet": "parquet",
    "csv": "csv",
    "tsv": "csv",
    "json": "json",
    "jsonl": "json",
    "ndjson": "json",
}

_NOT_DATA = re.compile(r"(readme|license)(\.txt)?|.*\.md|desktop\.ini|thumbs\.db", re.IGNORECASE)
_WILDCARD = re.compile(r"[][{}*?\\]")
_SETTINGS = {
    "spark.sql.csv.parser.columnPruning.enabled": "false",  # or a ragged row goes unnoticed
    "spark.sql.legacy.javaCharsets": "true",  # such as Excel's cp1252
    "spark.sql.legacy.parquet.nanosAsLong": "true",  # pandas' timestamps
}


@dataclass(frozen=True)
class Listing:
    spark: SparkSession
    uris: list[str]
    folder: str | None
    """Below which a subfolder such as `day=1` gives a column."""

    @staticmethod
    def of(spark: SparkSession, path: str) -> Listing:
        """A file, a pattern, or a folder at every depth, less its notes and hidden files."""
        for key, value in _SETTINGS.items():
            spark.conf.set(key, value)
        is_pattern = _WILDCARD.search(path) and not Path(path).exists()
        local = str(Path(path).absolute())  # the working folder's name may have a wildcard too
        given = _literal(local) if _WILDCARD.search(local) and Path(local).exists() else path
        try:
            found = spark.read.load(given, "binaryFile", recursiveFileLookup=True).inputFiles()
        except AnalysisException as error:
            if "PATH_NOT_FOUND" not in str(error):
                raise
            raise ValueError("there is no such file or folder.") from None
        if list(map(name_of, found)) == [Path(path).name]:
            return Listing(spark, found, None)
        uris = sorted(uri for uri in found if not _NOT_DATA.fullmatch(name_of(uri)))
        if not uris:
            raise ValueError("it is empty, or hidden from Spark by a name that starts with _ or .")
        if len({_partitions(uri) for uri in uris}) > 1:  # Spark would read only some of them
            raise ValueError("only some of its files are in subfolders such as day=1. Move them.")
        return Listing(spark, uris, None if is_pattern else path)

    def formats(self) -> dict[str | None, str]:
        """Each format that the files' names give, or else their folder's, with one such name."""
        outer = suffix_of(self.folder or "")
        return {FORMATS.get(suffix_of(uri) or outer): name_of(uri) for uri in self.uris}

    def only(self, uris: list[str]) -> Listing:
        return replace(self, uris=sorted(uris))

    def load(self, kind: str, schema: str | None = None, **options: Any) -> DataFrame:
        if self.folder and _partitions(self.uris[0]):
            options["basePath"] = self.folder
        paths = [_literal(unquote(uri)) for uri in self.uris]
        return self.spark.read.load(paths, kind, schema, mode="FAILFAST", **options)


def name_of(uri: str) -> str:
    return Path(unquote(uri)).name


def suffix_of(uri: str) -> str:
    """The one that tells the format, as csv does in a.CSV.gz."""
    return next((s for s in name_of(uri).lower().split(".")[:0:-1] if s in FORMATS), "")


def _literal(path: str) -> str:
    return _WILDCARD.sub(r"\\\g<0>", path)


def _partitions(uri: str) -> tuple[str, ...]:
    return tuple(re.findall(r"([^/=]+)=[^/]*/", uri))
