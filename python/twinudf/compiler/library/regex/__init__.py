"""`re`. The compiler turns a pattern into a table, and one machine runs all tables."""

from twinudf.compiler.library.regex import functions, matches

__all__ = ["functions", "matches"]
