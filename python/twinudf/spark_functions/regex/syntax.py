"""Parses the syntax of java.util.regex.Pattern."""

from __future__ import annotations

from dataclasses import dataclass

from twinudf.compiler.library.regex.character_classes import Edges
from twinudf.spark_functions.expression import UnsupportedArguments
from twinudf.spark_functions.regex import anchors, properties, sets, tree
from twinudf.spark_functions.regex.scanner import Scanner
from twinudf.spark_functions.regex.tree import Node

_NAME = "([A-Za-z][A-Za-z0-9]*)"
_COUNTS = {"?": (0, 1), "*": (0, tree.ENDLESS), "+": (1, tree.ENDLESS)}
_FIRST_WITH_ASCII_BOUNDARIES = 19


@dataclass(frozen=True)
class Pattern:
    text: str
    root: Node
    groups: int
    names: dict[str, int]
    doubtful: Edges
    """The characters that Java may class differently."""
    classes: Edges
    """The members of all its classes, other than the dot."""

    @staticmethod
    def of(text: str, java: int) -> Pattern:
        parser = _Parser(text, java)
        root = parser.choice()
        if parser.sees("."):
            raise parser.refusal()
        doubtful, classes = sets.union(*parser.doubtful), sets.union(*parser.classes)
        return Pattern(text, root, parser.opened, parser.names, doubtful, classes)


class _Parser(Scanner):
    def __init__(self, pattern: str, java: int) -> None:
        super().__init__(pattern, java)
        self.opened = 0
        self.closed: dict[int, tree.Group] = {}
        self.names: dict[str, int] = {}
        self.classes: set[Edges] = set()

    def choice(self) -> Node:
        parts = [self._sequence()]
        while self.take(r"\|"):
            parts.append(self._sequence())
        return tree.Choice(tuple(parts)) if len(parts) > 1 else parts[0]

    def _skip_comments(self) -> None:
        if "x" in self.flags:
            ends = "\n" if "d" in self.flags else "\n\r\x85\u2028\u2029"
            self.take(f"(?:[\t-\r ]|#[^\0{ends}]*)*")

    def _sequence(self) -> Node:
        parts: list[Node] = []
        while True:
            self._skip_comments()
            if self.sees(r"[|)]|\Z"):
                return parts[0] if len(parts) == 1 else tree.Sequence(tuple(parts))
            if not self._takes_flags(r"\)"):
                parts.append(self._repeated(self._atom()))

    def _takes_flags(self, ending: str) -> bool:
        found = self.take(rf"\(\?([idmsuxU]*)(?:-([idmsuxU]*))?{ending}")
        if found:
            added, removed = ({*letters.replace("U", "Uu")} for letters in found.groups(""))
            self.flags = (self.flags | added) - removed
        return bool(found)

    def _repeated(self, atom: Node) -> Node:
        self._skip_comments()
        found = self.take(r"([?*+]|\{([0-9]{1,9})(,?)([0-9]{0,9})\})([?+]?)")
        if not found:
            return atom
        sign, low, comma, high, mode = found.groups()
        if sign in _COUNTS:
            least, most = _COUNTS[sign]
        else:
            least, most = int(low), int(high or tree.ENDLESS) if comma else int(low)
        if most < least or (high and not comma):
            raise UnsupportedArguments(f"a pattern with `{sign}`")
        if mode == "+" and least > 1 and not isinstance(atom, tree.Characters):
            atom = tree.Atomic(atom)  # Java goes back into no round
        repeat = tree.Repeat(atom, least, most, mode != "?", sign != "?")
        return tree.Atomic(repeat) if mode == "+" else repeat

    def _atom(self) -> Node:
        if self.sees(r"\("):
            return self._group()
        if self.sees(r"[?*+{]"):
            raise self.refusal()
        if self.take(r"\."):
            ends = sets.of_ranges("\n") if "d" in self.flags else properties.LINE_TERMINATORS
            return tree.Characters(sets.complement(() if "s" in self.flags else ends))
        if self.take(r"\\R"):
            return tree.LineBreak()
        if found := self.take(r"[$^]|\\[AzZbB]"):
            return tree.Anchor(self._anchor(found[0][-1]), found[0] != r"\B")
        return self._reference() or tree.Characters(self._characters())

    def _characters(self) -> Edges:
        for read in (self.bracketed_class, self.named_class):
            if (members := read()) is not None:
                self.classes.add(members)
                return members
        code = self.code()
        if 0xD800 <= code < 0xE000:
            raise UnsupportedArguments("a pattern with half of a surrogate pair")
        return self.literal(code)

    def _anchor(self, sign: str) -> int:
        if sign in "bB":
            if "U" in self.flags:
                return anchors.UNICODE_BOUNDARY
            is_ascii = self.java >= _FIRST_WITH_ASCII_BOUNDARIES
            return anchors.ASCII_BOUNDARY if is_ascii else anchors.LETTER_BOUNDARY
        unix = anchors.UNIX_LINES * ("d" in self.flags)
        if sign in "^$" and "m" in self.flags:
            return (anchors.LINE_START if sign == "^" else anchors.LINE_END) | unix
        if sign in "$Z":
            return anchors.LAST_LINE_END | unix
        return anchors.END if sign == "z" else anchors.START

    def _reference(self) -> Node | None:
        if found := self.take(rf"\\k<{_NAME}>"):
            number = self.names.get(found[1], 0)
        elif found := self.take(r"\\([1-9])"):
            number = int(found[1])
            self._skip_comments()
            while (digit := self.sees("[0-9]")) and 10 * number + int(digit[0]) <= self.opened:
                number, self.at = 10 * number + int(digit[0]), digit.end()
                self._skip_comments()
        else:
            return None
        if number not in self.closed:
            raise UnsupportedArguments("a backreference that does not follow its group")
        if self.flags >= {"i", "u"}:
            raise UnsupportedArguments("a backreference under (?iu)")
        return tree.Reference(self.closed[number], "i" in self.flags)

    def _group(self) -> Node:
        outer = self.flags
        if self._takes_flags(":"):
            return tree.Group(self._body(outer), None)
        if found := self.take(r"\(\?(<?)([=!])"):
            return tree.Look(self._body(outer), not found[1], found[2] == "=")
        if self.take(r"\(\?>"):
            return tree.Atomic(self._body(outer))
        found = self.take(rf"\((?!\?)|\(\?<{_NAME}>")
        if not found:
            raise self.refusal()
        number = self.opened = self.opened + 1
        if found[1] and self.names.setdefault(found[1], number) != number:
            raise UnsupportedArguments("a pattern with two groups of one name")
        self.closed[number] = tree.Group(self._body(outer), number)
        return self.closed[number]

    def _body(self, outer_flags: frozenset[str]) -> Node:
        body = self.choice()
        if not self.take(r"\)"):
            raise self.refusal()
        self.flags = outer_flags
        return body
