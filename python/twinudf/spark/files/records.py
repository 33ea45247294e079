"""JSON: a file is one value, or has one on each line. A value is a record or an array of them."""

from __future__ import annotations

from collections.abc import Iterator

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, DataType, StructType

from twinudf.spark.files import text
from twinudf.spark.files.listing import Listing, name_of

_CASE_SENSITIVE = "spark.sql.caseSensitive"


def parts(files: Listing) -> Iterator[DataFrame]:
    # Spark ignores whatever follows a first value. Inside brackets, it has to parse all of it.
    is_one = F.expr("size(from_json('[' || ltrim('\ufeff', value) || ']', 'array<string>')) <=> 1")
    found = text.summarize(
        text.lines(files).withColumn("is_one", is_one),
        by_line=text.of_first(F.col("is_one")),
        faults=F.count_if(~F.col("is_one")),
    )
    by_line = [row.file for row in found if row.by_line]
    whole = [row.file for row in found if not row.by_line]
    damaged = [row.file for row in found if row.by_line and row.faults]
    if whole:
        documents = files.only(whole).load("text", wholetext=True)
        damaged += [row[0] for row in documents.where(~is_one).select(F.input_file_name()).head(1)]
    if damaged:
        raise ValueError(
            f"{name_of(damaged[0])} is neither one JSON value, nor one on each line. Look for a "
            "record that is cut short, two on a line, a stray comma, or text that is not JSON."
        )
    for uris, multi_line in ((by_line, False), (whole, True)):
        if uris:
            yield _load(files.only(uris), multi_line)


def _load(files: Listing, multi_line: bool) -> DataFrame:
    """Spark would make one column of keys that differ in case, and fill it from one of them."""
    conf = files.spark.conf
    before = str(conf.get(_CASE_SENSITIVE))
    conf.set(_CASE_SENSITIVE, "true")
    try:
        table = files.load("json", multiLine=multi_line)
    finally:
        conf.set(_CASE_SENSITIVE, before)
    _check_keys(table.schema)
    return table


def _check_keys(kind: DataType) -> None:
    if isinstance(kind, ArrayType):
        _check_keys(kind.elementType)
    spellings: dict[str, str] = {}
    for field in kind if isinstance(kind, StructType) else ():
        if (other := spellings.setdefault(field.name.lower(), field.name)) != field.name:
            raise ValueError(
                f"it has both the keys {other!r} and {field.name!r}. Spell them alike."
            )
        _check_keys(field.dataType)
