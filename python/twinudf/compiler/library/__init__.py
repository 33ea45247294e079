"""Python's built-ins, written in the compiled subset. They are compiled for both twins, never run.

The dialect differs from users' code so that it can implement the checks: `+ - * << >>` on integers
are unchecked, `//` and `%` truncate, `/` never raises, and indices are trusted.
`operator.add` and the like give the checked forms. Generators are allowed, and are inlined.
A function that is marked `folded` is ordinary Python, which the compiler runs on constants.

`registry` says which of several overloads is taken.
"""

from twinudf.compiler.library import (  # noqa: F401
    arithmetic,
    arrays,
    base64_codec,
    catalogue,
    comparisons,
    csv_lines,
    dates,
    decimals,
    dicts,
    digests,
    encoding,
    exact_statistics,
    exact_sums,
    formatting,
    groupby,
    hash_tables,
    heaps,
    hmacs,
    html_escaping,
    ip_addresses,
    iterables,
    iterator_tools,
    json,
    letter_case,
    lists,
    literals,
    maths,
    normalizing,
    parsing,
    paths,
    randoms,
    regex,
    searching,
    sets,
    sorting,
    splitting,
    structs,
    tables,
    text,
    third_party,
    url_parsing,
    url_quoting,
    uuids,
    vectors,
)
