"""Files as lines, from which each format learns how they are laid out."""

from __future__ import annotations

from dataclasses import replace

from pyspark.sql import Column, DataFrame, Row
from pyspark.sql import functions as F

from twinudf.spark.files.listing import Listing, name_of


def is_utf8(encoding: str) -> bool:
    return encoding.lower() in ("utf-8", "utf8")


def lines(files: Listing, encoding: str = "UTF-8") -> DataFrame:
    """The `file`, `place` and `value` of each line that is not blank."""
    files = replace(files, folder=None)
    if is_utf8(encoding):
        text = files.load("text")
    else:  # only Spark's CSV reader decodes, and no text has this delimiter
        options = {"sep": "\uffff", "quote": "", "multiLine": True, "encoding": encoding}
        text = files.load("csv", "value STRING", **options)
    place = F.struct(F.input_file_block_start(), F.monotonically_increasing_id())
    located = text.select(F.input_file_name().alias("file"), place.alias("place"), "value")
    return located.where(F.col("value").rlike(r"\S"))


def of_first(fact: Column) -> Column:
    """An aggregate of `lines`: that fact about the first."""
    return F.min_by(fact, "place")


def summarize(text: DataFrame, **facts: Column) -> list[Row]:
    """Of each file that has `lines`: its `file`, and those aggregates. Its bytes are checked."""
    # A regular expression sees U+FFFD for invalid bytes, and `contains` sees the bytes.
    is_invalid = F.col("value").rlike("\ufffd") & ~F.col("value").contains("\ufffd")
    is_utf16 = F.col("value").rlike(r"\x00.\x00")
    facts["invalid"] = F.bool_or(is_invalid) | of_first(is_utf16)
    found = sorted(text.groupBy("file").agg(*(x.alias(n) for n, x in facts.items())).collect())
    if not found:
        raise ValueError("it is empty.")
    for row in found:
        if row.invalid:
            raise ValueError(
                f"{name_of(row.file)} is not UTF-8 text. Save it as UTF-8 or, for CSV, name its "
                "encoding, such as --encoding cp1252 or --encoding UTF-16."
            )
    return found
