"""Runs a fitted workflow on a table in memory, with no Spark."""
