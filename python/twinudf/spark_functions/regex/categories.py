"""Unicode's categories and cases, and the characters for which Java's may differ from Python's.

The two seldom have the same version of Unicode. But Python also has version 3.2, which is older
than any Java's. A character is in doubt only if that version lacks it, and if it matters whether
Java has it: an emoji is no letter either way.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from twinudf.compiler.library.regex.character_classes import Edges
from twinudf.spark_functions.regex import sets

NAMES = (
    *("Lu", "Ll", "Lt", "Lm", "Lo", "Mn", "Mc", "Me", "Nd", "Nl", "No", "Zs", "Zl", "Zp"),
    *("Pc", "Pd", "Ps", "Pe", "Pi", "Pf", "Po", "Sm", "Sc", "Sk", "So"),
    *("Cc", "Cf", "Cs", "Co", "Cn"),
)
CASED = ("Lu", "Ll", "Lt")
DOUBT = "a pattern met a character that Java's version of Unicode may class differently"
# Currency signs, symbols and emoji that have not changed since Unicode 10, which Java 11 has.
_SETTLED = (
    *(range(0x20A0, 0x20C0), range(0x2600, 0x27C0), range(0x1F1E6, 0x1F200)),
    *(range(0x1F300, 0x1F6D5), range(0x1F910, 0x1F93F), range(0x1F950, 0x1F96C)),
)
# These have changed their category since then.
_GEORGIAN = slice(0x10D0, 0x1100)
_MOVED = (0x295, 0x166D, 0x1734, 0x1CF2, 0x1CF3, 0xA9BD, 0x111C9, 0x1171E, 0x11A07, 0x11A08)


@cache
def _numbers(category: Callable[[str], str]) -> NDArray[np.uint8]:
    number = {name: at for at, name in enumerate(NAMES)}
    found = np.full(sets.EVERYTHING[1], number["Cn"], np.uint8)
    found[0xF0000:0xFFFFE] = found[0x100000:0x10FFFE] = number["Co"]
    for used in (range(0x34000), range(0xE0000, 0xE1000)):
        found[used.start : used.stop] = [number[category(chr(code))] for code in used]
    return found


def _marked(category: Callable[[str], str], prefixes: tuple[str, ...]) -> NDArray[np.bool_]:
    return np.array([name.startswith(prefixes) for name in NAMES])[_numbers(category)]


def _edges(marked: NDArray[np.bool_]) -> Edges:
    return tuple(np.flatnonzero(np.diff(marked, prepend=False, append=False)).tolist())


@cache
def members(*prefixes: str) -> Edges:
    """Of the categories whose names start so."""
    return _edges(_marked(unicodedata.category, prefixes))


@cache
def doubtful(*prefixes: str) -> Edges:
    """The characters that Java may or may not count among those members."""
    now, then = unicodedata.category, unicodedata.ucd_3_2_0.category
    is_new = _marked(then, ("Cn",))
    is_new[_GEORGIAN] = True
    marked = is_new & (_marked(now, prefixes) != _marked(then, prefixes)) | _marked(now, ("Cn",))
    for settled in _SETTLED:
        marked[settled.start : settled.stop] = False
    marked[[*_MOVED]] = True
    return _edges(marked)


@cache
def cases() -> dict[int, tuple[int, int]]:
    """For each character that has a case: Character.toUpperCase of it, and toLowerCase of that."""
    found = {}
    for letter in map(chr, range(0x20000)):
        if letter.upper() != letter or letter.lower() != letter:
            upper = next(one for one in (letter.upper(), letter.title(), letter) if len(one) == 1)
            found[ord(letter)] = ord(upper), ord(upper.lower()[0])
    return found
