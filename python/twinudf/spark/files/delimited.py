"""CSV and its kin. DuckDB finds the delimiter, Python's csv checks the quotes, and Spark reads."""

from __future__ import annotations

import csv
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from pyspark.sql import Column, DataFrame, Row
from pyspark.sql import functions as F

from twinudf.extras import require
from twinudf.spark.files import text
from twinudf.spark.files.listing import Listing, name_of, suffix_of

_SAMPLE = 100  # lines
_SAMPLE_WIDTH = 4000  # characters of each, since DuckDB refuses a row of 2 MB
_STAND_IN = "\x1f"  # for the delimiter, since Python's csv takes only one character


class Part(NamedTuple):
    """Files that are laid out alike."""

    name: str
    first_row: list[str]
    table: DataFrame
    """Has the strings _c0, _c1 and so on, and then the columns that subfolders give."""


def parts(files: Listing, delimiter: str | None, encoding: str, *, header: bool) -> Iterator[Part]:
    has_odd_quotes = F.regexp_count("value", F.lit('"')) % 2 == 1
    may_be_open = F.bool_or(has_odd_quotes | F.col("value").rlike('(^|[,;|\t]) *"[^"]+$'))
    layout = F.col("value") if header else F.regexp_replace("value", "[^,;|\t]", "")
    facts = {"layout": text.of_first(F.xxhash64(layout)), "spans_lines": may_be_open}
    groups = defaultdict(list)
    for row in text.summarize(text.lines(files, encoding), **facts):
        groups[row.layout, suffix_of(row.file), row.spans_lines].append(row.file)

    for (_, suffix, spans_lines), uris in groups.items():
        sample = [row.value for row in text.lines(files.only(uris[:1]), encoding).head(_SAMPLE)]
        given = delimiter and delimiter.replace(r"\t", "\t")
        sep = given or ("\t" if suffix == "tsv" else _sniff(sample))
        if spans_lines:
            _check_quotes(text.lines(files.only(uris), encoding), sep)
        marked = (line.replace(sep, _STAND_IN) + "\n" for line in sample)
        first_row = next(csv.reader(marked, delimiter=_STAND_IN, skipinitialspace=True))
        # Otherwise Spark takes the first line's ending for the only one. It trims a CR before LF.
        ends = {"lineSep": "\n"} if spans_lines and _has_line_feeds(files.only(uris)) else {}
        table = files.only(uris).load(
            "csv",
            ", ".join(f"_c{at} STRING" for at in range(len(first_row))),
            header=header,
            sep=sep,
            encoding=encoding,
            multiLine=spans_lines or not text.is_utf8(encoding),  # which cannot split a file
            escape='"',
            # Between tabs, many programs quote nothing, so a stray quote there is text.
            unescapedQuoteHandling="STOP_AT_DELIMITER" if sep == "\t" else "RAISE_ERROR",
            ignoreLeadingWhiteSpace=True,
            ignoreTrailingWhiteSpace=True,
            **ends,
        )
        first_row = [field.replace(_STAND_IN, sep).strip() for field in first_row]
        # Files that were joined end to end repeat the header.
        repeat = _STAND_IN.join(filter(None, first_row)) if header and len(first_row) > 1 else ""
        repeats = [repeat, "\ufeff" + repeat] if repeat else []
        table = table.where(_differs(table.columns[: len(first_row)], "", *repeats))
        yield Part(name_of(uris[0]), first_row, table)


def with_header(part: Part) -> DataFrame:
    """Its columns under their names. One with neither a name nor a value is left out."""
    table, names = part.table, part.first_row
    unnamed = [f"_c{at}" for at, name in enumerate(names) if not name]
    if unnamed and not table.where(_differs(unnamed, "")).isEmpty():
        raise ValueError(
            f"a column of {part.name} has values and no name. The first line must be the header, "
            "with no title above it. In pandas, save it with index=False."
        )
    lower = [name.lower() for name in names if name]
    if twice := [name for name in lower if lower.count(name) > 1]:
        raise ValueError(f"{part.name} has several columns named {twice[0]!r}.")
    named = [table[at].alias(name) for at, name in enumerate(names) if name]
    return table.select(*named, *(n for n in table.columns[len(names) :] if n.lower() not in lower))


def _differs(columns: list[str], *texts: str) -> Column:
    """Whether those columns, run together, are none of the texts.

    The second term is never true, and makes the test nondeterministic. Otherwise the optimizer
    restates it for each subset of the columns that are renamed later, and runs out of memory.
    """
    return ~F.concat_ws(_STAND_IN, *columns).isin(*texts) | (F.monotonically_increasing_id() < 0)


def _has_line_feeds(files: Listing) -> bool:
    """Whether the first line of each file ends with LF or CR LF, and not with CR alone."""
    lines = replace(files, folder=None).load("text", lineSep="\n")
    starts = lines.where(F.input_file_block_start() == 0).select(
        F.input_file_name().alias("file"), F.monotonically_increasing_id().alias("place"), "value"
    )
    firsts = starts.groupBy("file").agg(text.of_first(F.col("value")).alias("value"))
    return firsts.where(F.col("value").rlike(r"\r[^\x00]")).isEmpty()


def _sniff(sample: list[str]) -> str:
    """Only the delimiter is taken: DuckDB would explain damage away by skipping rows or quotes."""
    require("Finding the delimiter of a CSV file", "csv")
    import duckdb

    options = "skip = 0, comment = '', all_varchar = true, ignore_errors = true"
    with tempfile.TemporaryDirectory() as folder, duckdb.connect() as database:
        path = Path(folder, "sample.csv")
        path.write_bytes("".join(line[:_SAMPLE_WIDTH] + "\n" for line in sample).encode())
        query = database.execute(f"SELECT Delimiter FROM sniff_csv(?, {options})", [str(path)])
        return str(query.fetchall()[0][0])


def _check_quotes(lines: DataFrame, sep: str) -> None:
    """On the executors. Spark lets a quote that is not closed swallow the rows after it."""

    def faults(rows: Iterable[Row]) -> Iterator[tuple[str, int]]:
        csv.field_size_limit(2**31 - 1)
        for file, its_rows in groupby(rows, lambda row: row[0]):
            marked, sound = (row[1].replace(sep, _STAND_IN) for row in its_rows), 0
            try:
                for _ in csv.reader(
                    marked, delimiter=_STAND_IN, skipinitialspace=True, strict=True
                ):
                    sound += 1
            except csv.Error:
                yield file, sound + 1

    ordered = lines.repartition("file").sortWithinPartitions("file", "place")
    if found := ordered.select("file", "value").rdd.mapPartitions(faults).collect():
        file, number = min(found)
        raise ValueError(
            f'row {number:,} of {name_of(file)} opens a quote (") that does not close at the end '
            "of a value. Close that quote, and double each quote inside the value."
        )
