"""Adapters for users' data: NumPy, pandas, Polars, PyArrow and plain lists. Imports no Spark."""
