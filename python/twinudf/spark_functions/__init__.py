"""GPU twins of Spark's own functions that the RAPIDS plugin would run on the CPU.

Each module adds its functions to the table in `table.py`. They are written in the dialect of
`twinudf.compiler.library`, which is compiled and never run: integers wrap and `//` truncates, as in
Java. docs/contributing.md shows how to add one.
"""
