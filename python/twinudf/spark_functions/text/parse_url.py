from __future__ import annotations

import re

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.hints import Text
from twinudf.compiler.library.registry import inline
from twinudf.spark_functions.expression import Expression, UnsupportedArguments
from twinudf.spark_functions.table import RowFunction, replaces
from twinudf.spark_functions.text import uri

_KEYS = ("ParseUrl", "url.ParseUrlEvaluator.evaluate")
_LEFT = "a part or a key that is a column, and a key with the signs of a regular expression"


@inline
def _part_of(url: str, part: str, is_strict: bool) -> Text | None:
    scheme, authority, path, query, end = uri.split(p.as_bytes(url))
    if scheme < 0:
        if is_strict:
            raise p.HandOver("parse_url met a malformed URL")
        return None
    if part == "PROTOCOL":
        return p.view(url, 0, scheme) if scheme > 0 else None
    if part == "REF":
        return p.view(url, end + 1, p.size(url)) if end < p.size(url) else None
    if part == "QUERY":
        return p.view(url, query + 1, end) if query < end else None
    if part in ("PATH", "FILE"):
        return p.view(url, path, query if part == "PATH" else end) if path >= 0 else None
    if authority == path or part not in ("AUTHORITY", "HOST", "USERINFO"):
        return None
    whole: str = p.view(url, authority, path)
    if part == "AUTHORITY":
        return whole
    first, last = uri.host_of(p.as_bytes(whole))
    if first == last:
        return None
    if part == "HOST":
        return p.view(whole, first, last)
    return p.view(whole, 0, first - 1) if first > 0 else None


def _value_of(query: str, opening: str) -> Text | None:
    start = 0
    while start < p.size(query):
        end = p.skip_others(query, start, ord("&"))
        if p.view(query, start, end).startswith(opening):
            return p.view(query, start + p.size(opening), end)
        start = end + 1
    return None


@replaces(
    *_KEYS, examples={"try_parse_url": "try_parse_url(s, 'FILE')"}, left_to_spark=_LEFT, since="4.0"
)
@replaces(*_KEYS, examples={"parse_url": "parse_url(s, 'REF')"}, left_to_spark=_LEFT)
def parse_url(expression: Expression) -> RowFunction:
    part, is_strict = expression.arguments[1].constant("a part"), expression.fields["failOnError"]

    def row(url: str, _part: str) -> str | None:
        return _part_of(url, part, is_strict)

    if len(expression.arguments) == 2:
        return row
    opening = expression.arguments[2].constant("a key") + "="
    if re.search(r"[$&()*+.?\[\\^{|]", opening):  # Spark puts it in a pattern as it is
        raise UnsupportedArguments("a key with the signs of a regular expression")

    def with_a_key(url: str, _part: str, _key: str) -> str | None:
        query = _part_of(url, part, is_strict) if part == "QUERY" else None
        return None if query is None else _value_of(query, opening)

    return with_a_key
