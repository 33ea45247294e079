"""Answers the JVM while it plans a query: compiles each call of a UDF, or says why not.

It runs as a thread of the driver's Python, or as a process that the JVM starts. A program that is
in the cache needs neither a Spark session nor the compiler's stages, so those are imported late.
"""
