"""Whole jobs, each timed as a process beside the same job in Spark SQL."""
