"""Spark ML's stages and `write_parquet`. What runs a workflow in Spark is in `engines.spark`."""
