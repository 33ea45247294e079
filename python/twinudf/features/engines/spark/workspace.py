"""The folder through which a workflow's tables reach executors.

They are Parquet and not cached DataFrames. The plugin then reads them on the GPU, they outlive an
executor, and nothing can compute them again from data that has changed.
"""

from __future__ import annotations

import re
import tempfile
import uuid
from collections.abc import Mapping
from functools import cache, cached_property
from typing import Any

from pyspark.sql import DataFrame, DataFrameWriter, SparkSession

from twinudf.errors import SetupError
from twinudf.features.inputs import frames
from twinudf.features.storage import locations
from twinudf.features.storage.locations import Location
from twinudf.features.storage.tables import Stored, Table, refuse_repeats
from twinudf.spark import jar
from twinudf.spark.jar import reach_jar
from twinudf.spark.state import is_connect

THREADS = 8
"""Tallies are worked on side by side, since a large one takes jobs of its own."""


class Workspace:
    def __init__(self, spark: SparkSession, work_dir: str | None, broadcast_bytes: int) -> None:
        self.spark, self._work_dir, self._broadcast_bytes = spark, work_dir, broadcast_bytes

    @cached_property
    def _root(self) -> Location:
        if self._work_dir:
            return _scratch(Location.of(self._work_dir))
        if not is_connect(self.spark):
            context = self.spark.sparkContext
            if str(context.master).startswith("local"):
                return _scratch(locations.local(tempfile.gettempdir()))
            if checkpoints := context.getCheckpointDir():
                return _scratch(Location.of(checkpoints))
            warehouse = Location.of(str(self.spark.conf.get("spark.sql.warehouse.dir")))
            if not warehouse.is_local:
                return _scratch(warehouse)
        raise SetupError(
            "A workflow needs a folder that this process and the executors can all reach. "
            "Pass work_dir to Workflow or to Workflow.load."
        )

    @cached_property
    def has_twins(self) -> bool:
        """Whether the jar's functions can run here, on the device that the queries run on."""
        spark = self.spark
        return (
            not is_connect(spark)
            and reach_jar(spark)
            and (jar.has_gpu_twins(spark) or not self.uses_gpu)
        )

    @cached_property
    def uses_gpu(self) -> bool:
        return jar.plugin_is_on(self.spark)

    @cached_property
    def lookups(self) -> Any:
        """The jar's TableLookups. It needs `has_twins`."""
        return jar.new_instance(self.spark, "io.twinudf.catalyst.TableLookups")

    def new_folder(self) -> Location:
        return self._root / uuid.uuid4().hex

    def stored(self, table: Table) -> Stored:
        """Puts the table where executors can read it, unless it is there."""
        if table.pending:
            frame, what = table.pending
            written = self.write(frame)
            rows = self.read(written)
            refuse_repeats(what, rows.count() - rows.select(table.keys).distinct().count())
            table.stored, table.pending = written.stored, None
        if not table.stored or (table.stored.folder.is_local and not self._root.is_local):
            table.stored = table.write(self.new_folder())
        return table.stored

    def is_small(self, table: Table) -> bool:
        """A small table is broadcast, and the driver may hold it."""
        most = self._broadcast_bytes
        return table.is_held_within(most) or self.stored(table).size <= most

    def are_small(self, *tables: Table | None) -> bool:
        return all(self.is_small(table) for table in tables if table)

    def read(self, table: Table, names: Mapping[str, str] | None = None) -> DataFrame:
        """All its columns, or those in `names` under their new names."""
        folder, files, columns = stored = self.stored(table)
        stored.check()
        names = names or {name: name for name in table.types}
        reader = self.spark.read.schema(
            frames.spark_schema({columns[name]: table.types[name] for name in names})
        )
        path = re.sub(r"[][{}*?\\]", r"\\\g<0>", folder.uri)  # or Spark would take it for a pattern
        reader = reader.options(ignoreCorruptFiles=False, ignoreMissingFiles=False)
        reader = reader.option("parquet.page.verify-checksum.enabled", True)
        return reader.parquet(*[path] * bool(files)).toDF(*names.values())

    def write(self, df: DataFrame, folder: Location | None = None) -> Table:
        folder = folder or self.new_folder()
        writer(df).parquet(folder.uri)
        columns = {name: name for name in df.columns}
        return Table(frames.types_of(df, df.columns), Stored.found(folder, columns))

    def copy(self, table: Table, folder: Location | None = None) -> Stored:
        """Executors do it, so that the rows do not pass through this process."""
        folder = folder or self.new_folder()
        writer(self.read(table)).parquet(folder.uri)
        self.stored(table).check()  # it may have lost a file before Spark listed them
        return Stored.found(folder, {name: name for name in table.types})


def writer(df: DataFrame) -> DataFrameWriter:
    """Whatever the session's codec, PyArrow must be able to read the files."""
    return df.write.option("compression", "snappy")


@cache
def _scratch(parent: Location) -> Location:
    """Lazy DataFrames may read its files at any time, so it lasts as long as the process."""
    folder = parent / f"twinudf-{uuid.uuid4().hex}"
    folder.delete_at_exit()
    return folder
