"""Reads a pattern's text, and the parts of it that stand for one character."""

from __future__ import annotations

import re

from twinudf.compiler.library.regex.character_classes import Edges
from twinudf.spark_functions.expression import UnsupportedArguments
from twinudf.spark_functions.regex import categories, properties, sets

_CONTROLS = dict(zip("aefnrt", b"\a\x1b\f\n\r\t", strict=True))
_HEX = "[0-9a-fA-F]"


def _unquoted(pattern: str) -> str:
    """With escapes in the place of `\\Q...\\E`."""

    def escaped(one: str) -> str:
        return one if one.isalpha() or not one.isascii() else "\\" + "x3" * one.isdigit() + one

    return re.sub(
        r"(?s)\\Q(.*?)(?:\\E|\Z)|\\.",
        lambda found: found[0] if found[1] is None else "".join(map(escaped, found[1])),
        pattern,
    )


class Scanner:
    def __init__(self, pattern: str, java: int) -> None:
        self.text, self.at, self.java = _unquoted(pattern), 0, java
        self.flags: frozenset[str] = frozenset()
        self.doubtful: set[Edges] = set()
        """The characters that Java may class differently."""

    def sees(self, token: str) -> re.Match[str] | None:
        return re.compile(token, re.DOTALL).match(self.text, self.at)

    def take(self, token: str) -> re.Match[str] | None:
        if found := self.sees(token):
            self.at = found.end()
        return found

    def refusal(self) -> UnsupportedArguments:
        """For what Java rejects too, and for the rarest of what it takes."""
        rest = self.text[self.at : self.at + 4]
        return UnsupportedArguments(f"a pattern with `{rest}`" if rest else "an unfinished pattern")

    def code(self) -> int:
        """Of a character that stands for itself, or of an escape."""
        if found := self.take(r"([^\\])|\\([^0-9A-Za-z])"):
            return ord(found[1] or found[2])
        if found := self.take(r"\\([aefnrt])"):
            return _CONTROLS[found[1]]
        if found := self.take(r"\\c([@-\[\]-z])"):
            return ord(found[1]) ^ 64
        if "x" not in self.flags and (found := self.take(r"\\0([0-3][0-7]{2}|[0-7]{1,2})")):
            return int(found[1], 8)
        if found := self.take(rf"\\u([dD][89abAB]{_HEX}{{2}})\\u([dD][c-fC-F]{_HEX}{{2}})"):
            return ord(bytes.fromhex(found[1] + found[2]).decode("utf-16-be"))
        if found := self.take(
            rf"\\u{_HEX}{{4}}|\\x{_HEX}{{2}}|\\x\{{0*(10|{_HEX})?{_HEX}{{1,4}}\}}"
        ):
            return int(found[0][2:].strip("{}"), 16)
        raise self.refusal()

    def literal(self, first: int, last: int | None = None) -> Edges:
        """One character or a range, under the flags."""
        if "i" not in self.flags:
            return first, (first if last is None else last) + 1
        if "u" in self.flags:
            self.doubtful.add(categories.doubtful(*categories.CASED))
        return properties.in_any_case(first, last, "u" in self.flags)

    def named_class(self) -> Edges | None:
        if found := self.take(r"\\([dDsSwWhHvV])"):
            named = properties.of_escape(found[1].lower(), self.flags)
        elif found := self.take(r"\\([pP])(?:\{([^}]+)\}|([A-Z]))"):
            named = properties.named(found[2] or found[3], self.flags, self.java)
        else:
            return None
        self.doubtful.add(named.doubtful)
        return sets.complement(named.members) if found[1].isupper() else named.members

    def bracketed_class(self) -> Edges | None:
        if not (opening := self.take(r"\[(\^?)")):
            return None
        operands = [self._operand()]
        while self.take("&&"):
            operands.append(self._later_operand())
        if not self.take(r"\]"):
            raise self.refusal()
        members = sets.intersection(*operands)
        return sets.complement(members) if opening[1] else members

    def _operand(self) -> Edges:
        """Its first item may be `]`."""
        if self.sees("&&"):
            raise self.refusal()
        items = [self._item()]
        while not self.sees(r"\]|&&"):
            items.append(self._item())
        return sets.union(*items)

    def _later_operand(self) -> Edges:
        """Java's versions differ on one that has other items after a class in brackets."""
        if self.sees(r"[\]&]"):
            raise self.refusal()
        nested = [*iter(self.bracketed_class, None)]
        return sets.union(*nested) if nested else self._operand()

    def _item(self) -> Edges:
        if self.sees(r"\\v-"):  # which is one character there
            raise self.refusal()
        for read in (self.bracketed_class, self.named_class):
            if (members := read()) is not None:
                return members
        first = self._code_in_a_class()
        if not self.take(r"-(?![\[\]])"):
            return self.literal(first)
        last = self._code_in_a_class()
        if last < first:
            raise UnsupportedArguments("a pattern with a range that runs backwards")
        return self.literal(first, last)

    def _code_in_a_class(self) -> int:
        if "x" in self.flags and self.sees(r"[\t-\r #]"):
            raise UnsupportedArguments("a pattern with (?x) and a space or a comment in a class")
        return self.code()
