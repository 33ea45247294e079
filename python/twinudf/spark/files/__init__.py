"""Reads a user's Parquet, CSV or JSON path strictly: a damaged file is an error, not fewer rows."""

from twinudf.spark.files.columns import CSV_HINT, find_column, present, require_column, typed
from twinudf.spark.files.command_line import add_options, causes, read_with
from twinudf.spark.files.listing import Listing
from twinudf.spark.files.tables import read

__all__ = [
    "CSV_HINT",
    "Listing",
    "add_options",
    "causes",
    "find_column",
    "present",
    "read",
    "read_with",
    "require_column",
    "typed",
]
