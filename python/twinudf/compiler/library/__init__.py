"""Python's built-ins, written in the compiled subset. They are compiled for both twins, never run.

The dialect differs from users' code so that it can implement the checks: `+ - * << >>` on integers
are unchecked, `//` and `%` truncate, `/` never raises, and indices are trusted.
`operator.add` and the like give the checked forms. Generators are allowed, and are inlined.
A function that is marked `folded` is ordinary Python, which the compiler runs on constants.

`registry` says which of several overloads is taken.
"""

from twinudf.compiler.library import (  # noqa: F401
    addresses,
    arithmetic,
    arrays,
    averages,
    base64_codec,
    cases,
    catalogue,
    comparing,
    csv_lines,
    dates,
    decimals,
    dicts,
    digests,
    encoding,
    expansions,
    formatting,
    grouping,
    hashed,
    heaps,
    hmacs,
    ip_addresses,
    iterables,
    iterator_tools,
    json,
    lists,
    literals,
    markup,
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
    urls,
    uuids,
    vectors,
)
