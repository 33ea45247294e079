"""Saves a workflow as JSON and Parquet, and loads it. None of it needs Spark."""
