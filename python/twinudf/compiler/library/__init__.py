"""Python's built-ins, written in the compiled subset. They are compiled for both twins, never run.

The dialect differs from users' code so that it can implement the checks: `+ - * << >>` on integers
are unchecked, `//` and `%` truncate, `/` never raises, and indices are trusted.
`operator.add` and the like give the checked forms. Generators are allowed, and are inlined.
"""

from twinudf.compiler.library import (
    arithmetic,
    cases,
    catalogue,
    comparing,
    encoding,
    formatting,
    iterables,
    lists,
    maths,
    parsing,
    ranking,
    searching,
    sorting,
    splitting,
    tables,
    text,
    urls,
    vectors,
)

__all__ = [
    "arithmetic",
    "cases",
    "catalogue",
    "comparing",
    "encoding",
    "formatting",
    "iterables",
    "lists",
    "maths",
    "parsing",
    "ranking",
    "searching",
    "sorting",
    "splitting",
    "tables",
    "text",
    "urls",
    "vectors",
]
