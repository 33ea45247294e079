"""Each function, described once. Its Python, SQL and Java faces and its page are derived."""

from twinudf.catalogue import (
    builtin,
    corpus,
    decimals,
    network,
    places,
    ranking,
    similarity,
    text,
    urls,
    vectors,
)
from twinudf.catalogue.entry import PREFIX, Function, Kind, Signature

__all__ = ["FUNCTIONS", "PREFIX", "SPARKS_OWN", "Function", "Kind", "Signature"]

_FAMILIES = (urls, text, similarity, corpus, vectors, builtin, network, places, decimals, ranking)

FUNCTIONS: dict[str, Function] = {
    function.name: function for family in _FAMILIES for function in family.ENTRIES
}

SPARKS_OWN = frozenset(["levenshtein", "soundex", *(function.name for function in builtin.ENTRIES)])
"""Those that Spark has as expressions of the same name."""
