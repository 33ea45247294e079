"""The classes that Java names, such as `\\w` and `\\p{L}`, and its two ways to ignore case."""

from __future__ import annotations

import string
from typing import NamedTuple

from twinudf.compiler.library.regex.character_classes import Edges
from twinudf.spark_functions.expression import UnsupportedArguments
from twinudf.spark_functions.regex import categories, sets
from twinudf.spark_functions.regex.sets import of_ranges


class Property(NamedTuple):
    listed: Edges = ()
    of_categories: tuple[str, ...] = ()

    @property
    def members(self) -> Edges:
        names = self.of_categories
        return sets.union(self.listed, categories.members(*names)) if names else self.listed

    @property
    def doubtful(self) -> Edges:
        return categories.doubtful(*self.of_categories) if self.of_categories else ()


LINE_TERMINATORS = of_ranges("\n", "\r", "\x85", "\u2028\u2029")
VERTICAL_SPACE = sets.union(LINE_TERMINATORS, of_ranges("\v\f"))
_HORIZONTAL_SPACE = of_ranges(*"\t \xa0\u1680\u180e\u202f\u205f\u3000", "\u2000\u200a")
_ENCLOSED_LETTERS = "Ⓐⓩ", "\U0001f130\U0001f149", "\U0001f150\U0001f169", "\U0001f170\U0001f189"
UNICODE_WORD = Property(of_ranges("\u200c\u200d", *_ENCLOSED_LETTERS), ("L", "M", "Nd", "Nl", "Pc"))
_WHITE_SPACE = Property(of_ranges("\t\r", "\x85"), ("Z",))
_POSIX = {
    "Lower": of_ranges("az"),
    "Upper": of_ranges("AZ"),
    "Alpha": of_ranges("az", "AZ"),
    "Digit": of_ranges("09"),
    "Alnum": of_ranges("az", "AZ", "09"),
    "Punct": of_ranges(*string.punctuation),
    "Graph": of_ranges("!~"),
    "Print": of_ranges(" ~"),
    "Blank": of_ranges(" ", "\t"),
    "Cntrl": of_ranges("\0\x1f", "\x7f"),
    "XDigit": of_ranges("09", "af", "AF"),
    "Space": of_ranges(" ", "\t\r"),
}
_ESCAPES = {
    "d": Property(_POSIX["Digit"]),
    "s": Property(_POSIX["Space"]),
    "w": Property(of_ranges("az", "AZ", "09", "_")),
    "h": Property(_HORIZONTAL_SPACE),
    "v": Property(VERTICAL_SPACE),
}
_UNICODE_ESCAPES = _ESCAPES | {"d": Property((), ("Nd",)), "s": _WHITE_SPACE, "w": UNICODE_WORD}
_CATEGORIES: dict[str, tuple[str, ...]] = {"LC": categories.CASED, "LD": ("L", "Nd")}
_CATEGORIES |= {name: (name,) for name in (*categories.NAMES, *"LMNZPSC")}
_NAMED = {
    "ASCII": Property(of_ranges("\0\x7f")),
    "IsLetter": Property((), ("L",)),
    "IsDigit": Property((), ("Nd",)),
    "IsPunctuation": Property((), ("P",)),
    "IsControl": Property((), ("Cc",)),
    "IsWhite_Space": _WHITE_SPACE,
    "IsWhiteSpace": _WHITE_SPACE,
    "javaLetter": Property((), ("L",)),
    "javaDigit": Property((), ("Nd",)),
    "javaLetterOrDigit": Property((), ("L", "Nd")),
    "InBasicLatin": Property((0, 0x80)),
    "InCombiningDiacriticalMarks": Property((0x300, 0x370)),
    "InGreek": Property((0x370, 0x400)),
    "InCyrillic": Property((0x400, 0x500)),
    "InHebrew": Property((0x590, 0x600)),
    "InArabic": Property((0x600, 0x700)),
    "InDevanagari": Property((0x900, 0x980)),
    "InThai": Property((0xE00, 0xE80)),
    "InHiragana": Property((0x3040, 0x30A0)),
    "InKatakana": Property((0x30A0, 0x3100)),
    "InCJKUnifiedIdeographs": Property((0x4E00, 0xA000)),
}
_ASCII_CASES = {ord(one): (ord(one.upper()), ord(one.lower())) for one in string.ascii_letters}


def of_escape(letter: str, flags: frozenset[str]) -> Property:
    return (_UNICODE_ESCAPES if "U" in flags else _ESCAPES)[letter]


def named(name: str, flags: frozenset[str], java: int) -> Property:
    category = name.removeprefix("Is")
    if "i" in flags and category in (*categories.CASED, "Lower", "Upper"):
        if java < 17:  # whose updates differ
            raise UnsupportedArguments(f"a pattern with \\p{{{name}}} that ignores case")
        name = category = "Alpha" if name in _POSIX else "LC" if category in _CATEGORIES else name
    if category in _CATEGORIES:
        return Property((), _CATEGORIES[category])
    if name in _POSIX and "U" not in flags:
        return Property(_POSIX[name])
    if name not in _NAMED:
        raise UnsupportedArguments(f"a pattern with \\p{{{name}}}")
    return _NAMED[name]


def in_any_case(first: int, last: int | None, is_unicode: bool) -> Edges:
    """One character, or a range, for which Java has another rule."""
    own = first, (first if last is None else last) + 1
    if is_unicode and sets.intersection(own, categories.doubtful(*categories.CASED)):
        raise UnsupportedArguments(
            "a pattern that ignores the case of recent or unassigned letters"
        )
    cases = categories.cases() if is_unicode else _ASCII_CASES
    if last is not None:
        others = [code for code, both in cases.items() if any(first <= c <= last for c in both)]
    else:
        others = [code for code in cases if first in cases and cases[code][1] == cases[first][1]]
    return sets.union(own, sets.of_codes(others))
