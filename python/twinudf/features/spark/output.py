"""Shuffled Parquet for training."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from twinudf.features.ops import options
from twinudf.features.storage.locations import Location
from twinudf.interop.libraries import is_spark_frame

if TYPE_CHECKING:
    from pyspark.sql import DataFrame


def write_parquet(
    df: DataFrame,
    path: str | os.PathLike[str],
    *,
    files: int | None = None,
    shuffle: str | None = "partition",
    seed: int = 0,
    mode: str = "error",
) -> None:
    """Writes `df` with its rows shuffled, in so many `files`, or in one for each partition.

    `shuffle="partition"` shuffles within each file. `"full"` shuffles all the rows, and with
    `files` gives the same files for a `seed` however `df` is partitioned. None does not shuffle.
    `mode` is Spark's: "error", "overwrite", "append" or "ignore".
    """
    if not is_spark_frame(df):
        raise TypeError(f"write_parquet takes a Spark DataFrame, got {type(df).__name__}.")
    from pyspark.sql import functions as F

    from twinudf.features.inputs import frames

    if shuffle is not None:
        options.choice("write_parquet: shuffle", shuffle, ("partition", "full"))
    options.choice("write_parquet: mode", mode, ("error", "overwrite", "append", "ignore"))
    number = F.lit(options.integer("write_parquet: seed", seed, -(2**63), 2**63 - 1)).cast("long")
    count: list[Any] = [] if files is None else [options.integer("write_parquet: files", files, 1)]
    if mode == "overwrite":
        _check_not_read(df, path)

    rows, _ = frames.numbered(df)
    if shuffle == "full":
        rows = rows.withColumn("key", F.xxhash64(frames.identity(rows, rows.columns), number))
        rows = rows.repartition(*count, "key").sortWithinPartitions("key")
    else:
        rows = rows.repartition(*count) if count else rows
        if shuffle:
            rows = rows.withColumn("key", F.xxhash64(F.monotonically_increasing_id(), number))
            rows = rows.sortWithinPartitions("key")
    writer = rows.drop("key").toDF(*df.columns).write.mode(mode)
    (writer.option("maxRecordsPerFile", 0) if count else writer).parquet(os.fspath(path))


def _check_not_read(df: DataFrame, path: str | os.PathLike[str]) -> None:
    """Spark would delete the files first, and then fail to read them."""

    def plain(uri: str) -> str:
        return os.path.realpath(uri.removeprefix("file:")) if uri.startswith("file:") else uri

    text = os.fspath(path)
    folder = plain(text if "://" in text else Location.of(text).uri).rstrip("/")
    if any(f"{plain(unquote(file))}/".startswith(f"{folder}/") for file in df.inputFiles()):
        raise ValueError(
            f"write_parquet: the DataFrame reads files in {text}, which overwriting would delete "
            "first. Write to another folder."
        )
