"""Plain statements of the right answers. test_urls.py checks the URL ones against Spark."""

import math
import re
import unicodedata
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import cache
from types import SimpleNamespace
from urllib.parse import quote

from support.inputs import ROOT


def java_text(raw):
    """new String(raw, UTF_8): unlike Python, it takes an encoded surrogate as one sequence."""
    return re.sub(rb"\xed[\xa0-\xbf][\x80-\xbf]?", b"\xff", raw).decode("utf-8", "replace")


def _digit(character, lenient):
    if lenient and "\uff10" <= character <= "\uff46":
        character = unicodedata.normalize("NFKC", character)
    if character in "0123456789abcdefABCDEF" or (
        lenient and character <= "\uffff" and character.isdecimal()
    ):
        return int(character, 16)
    raise ValueError


def _escape(pair, lenient):
    if lenient and pair[0] in "+-":
        value = _digit(pair[1], lenient)
        if pair[0] == "-" and value:
            raise ValueError
        return value
    return _digit(pair[0], lenient) * 16 + _digit(pair[1], lenient)


@cache  # every route asks about the same rows
def try_url_decode(raw, lenient=True):
    def piece(match):
        if match[0] == "+":
            return " "
        if match[0] == "%":
            raise ValueError
        run = match[0]
        return java_text(bytes(_escape(run[i + 1 : i + 3], lenient) for i in range(0, len(run), 3)))

    try:
        return re.sub(r"(?:%..)+|[%+]", piece, java_text(raw), flags=re.DOTALL).encode()
    except ValueError:
        return None


@cache
def url_quote(raw):
    return quote(java_text(raw), safe="").encode()


@cache
def url_encode(raw):
    return quote(java_text(raw), safe="* ").replace("~", "%7E").replace(" ", "+").encode()


def word_count(raw):
    return len(re.findall(rb"[^\x00-\x20]+", raw))


def cosine_similarity(a, b):
    """In exact arithmetic up to a square root of 60 digits."""
    if a is None or b is None or None in a or None in b:
        return None
    if not any(a) or not any(b):
        return None
    if not all(map(math.isfinite, a + b)):
        return math.nan
    a, b = list(map(Fraction, a)), list(map(Fraction, b))
    dot = sum(x * y for x, y in zip(a, b, strict=True))
    square = dot**2 / (sum(x * x for x in a) * sum(y * y for y in b))
    with localcontext() as context:
        context.prec = 60
        size = float((Decimal(square.numerator) / square.denominator).sqrt())
    return size if dot >= 0 else -size


def decimal_fraction(value):
    with localcontext() as context:
        context.prec = 80
        return value - int(value)


def each(oracle, values, *options):
    return [None if value is None else oracle(value, *options) for value in values]


def _stated_in(page):
    """The functions in a page's Python blocks, each giving None for None."""
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)), names)

    def nullable(function):
        return lambda value, **options: None if value is None else function(value, **options)

    return SimpleNamespace(**{name: nullable(f) for name, f in names.items() if callable(f)})


corpus = _stated_in(ROOT / "docs/corpus.md")
