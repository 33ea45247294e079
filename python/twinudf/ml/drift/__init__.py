"""Compares new data with earlier data, or with the profile that a workflow keeps of it."""

from twinudf.errors import DriftError
from twinudf.ml.drift.comparison import compare
from twinudf.ml.drift.measures import ColumnDrift, Thresholds
from twinudf.ml.drift.report import Report

__all__ = ["ColumnDrift", "DriftError", "Report", "Thresholds", "compare"]
