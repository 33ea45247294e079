"""JSON: a file is one value, or has one on each line. A value is a record or an array of them."""

from __future__ import annotations

from collections.abc import Iterator

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from twinudf.spark.files import text
from twinudf.spark.files.listing import Listing, name_of


def parts(files: Listing) -> Iterator[DataFrame]:
    # Spark ignores whatever follows a first value. Inside brackets, it has to parse all of it.
    is_one = F.expr("size(from_json('[' || ltrim('\ufeff', value) || ']', 'array<string>')) <=> 1")
    found = text.survey(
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
            yield files.only(uris).load("json", multiLine=multi_line)
