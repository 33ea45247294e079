"""Reads and checks what a user hands over: tables, Spark DataFrames and SQL expressions."""
