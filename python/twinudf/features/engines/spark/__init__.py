"""Fitting and transforming in Spark."""
