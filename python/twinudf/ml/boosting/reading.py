"""Users' files as columns under our names."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from functools import reduce

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from twinudf.features.storage.locations import Location
from twinudf.ml.boosting.recipe import HELD_OUT, Source
from twinudf.spark import files
from twinudf.spark.files import delimited, text

SPARSE = "_f"
"""What the names of LIBSVM's features start with. A file need not have them all."""


def _sides(source: Source) -> dict[str, bool | None]:
    """Whether each name in a folder is for testing. None if it has both words or neither."""
    folder, sides = Location.of(source.path), {}
    for name in sorted(folder.listing() if folder.is_folder() else []):
        words = {"train", "test"} & set(re.split(r"[^a-z]+", name.lower()))
        if name[0] not in "._":
            sides[name] = "test" in words if len(words) == 1 else None
    return sides


def beside_split(source: Source) -> list[str]:
    return [name for name, held in _sides(source).items() if held is None]


def by_part(source: Source, read: Callable[[Source], DataFrame]) -> DataFrame:
    """In a folder with a `train` and a `test` file or folder, those two. Otherwise all of it."""
    folder, sides = Location.of(source.path), _sides(source)
    if not {False, True} <= set(sides.values()):
        return read(source)
    frames = [
        read(source._replace(path=str(folder / name))).withColumn(HELD_OUT, F.lit(held))
        for name, held in sides.items()
        if held is not None
    ]
    names_in = [set(frame.columns) for frame in frames]
    uneven = set.union(*names_in) - set.intersection(*names_in)
    if lacking := sorted(name for name in uneven if not name.startswith(SPARSE)):
        raise ValueError(f"only some of its train and test files have the column {lacking[0]!r}.")
    return reduce(lambda a, b: a.unionByName(b, allowMissingColumns=True), frames)


def listing(source: Source) -> files.Listing:
    return files.Listing.of(source.spark, source.path)


def is_parquet(source: Source) -> bool:
    return "parquet" in listing(source).formats()


def lines(source: Source) -> DataFrame:
    """The column `value`, for each line that is not blank."""
    found = text.lines(listing(source), source.encoding)
    text.summarize(found)
    return found.select("value")


def starts_with(source: Source, pattern: str) -> bool:
    """Whether it is text, and its first line that is no comment starts so."""
    if is_parquet(source):
        return False
    found = text.lines(listing(source), source.encoding).where("value NOT LIKE '#%'").first()
    return bool(found and re.match(pattern, found.value))


def table(source: Source) -> DataFrame:
    """Parquet, or text with a header. Its names are in lower case, with `_` between words."""
    spark, path, delimiter, encoding = source
    kind = None if is_parquet(source) else "csv"
    df = files.read(spark, path, kind=kind, delimiter=delimiter, encoding=encoding)
    names = [re.sub(r"\W+", "_", name.lower()).strip("_") or "_" for name in df.columns]
    if twice := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"it has several columns named {twice[0]!r}.")
    return df.toDF(*names)


def fields(source: Source, least: int, places: Mapping[str, int]) -> DataFrame:
    """Of text with no header, whose lines have at least so many fields."""
    tables = []
    for part in delimited.parts(listing(source), source.delimiter, source.encoding, header=False):
        if len(part.first_row) < least:
            raise ValueError(
                f"the first line of {part.name} has {len(part.first_row)} fields, and needs "
                f"{least}. Remove any title above the data, or name the delimiter."
            )
        tables.append(part.table.select([part.table[at].alias(n) for n, at in places.items()]))
    return reduce(lambda a, b: a.union(b), tables)


def name_of(df: DataFrame, ours: str, others: Sequence[str]) -> str:
    """The first of those names that the data has."""
    for name in (ours, *others):
        if name in df.columns:
            return name
    raise ValueError(
        f"it has no column named {' or '.join([ours, *others])}. "
        f"Its first line or its schema gives: {', '.join(df.columns)[:300]}. {files.CSV_HINT}"
    )


def renamed(df: DataFrame, names: Mapping[str, Sequence[str]]) -> DataFrame:
    """The columns `names`, each of which the data may call by that name or by one of its others."""
    return df.select([F.col(name_of(df, ours, names[ours])).alias(ours) for ours in names])
