"""Compiles a function of pandas' or Arrow's columns to a program for one row.

`interpreter.py` follows the function's code with a `Column` in the place of each column, and the
other files emit what each operation does to one row. They know only operations whose result for a
row is the same in any batch, and refuse the rest. `integers.py` finds the rows that are exceptions.
"""
