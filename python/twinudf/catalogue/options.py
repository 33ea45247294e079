"""The constants of a call: keywords in Python, and the arguments that come last in SQL.

Each is encoded as one number, which both twins take. io.twinudf.Option has the same rules.
"""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Integral
from typing import TypeAlias


def _mistake(function: str, option: Option, value: object) -> ValueError:
    return ValueError(f"{function}: {option.name} must be {option.wanted}, got {value!r}.")


@dataclass(frozen=True)
class Number:
    """A default outside the range stands for "none"."""

    name: str
    default: int
    least: int = 1
    most: int = 2**63 - 1

    @property
    def wanted(self) -> str:
        if (self.least, self.most) == (1, Number.most):
            return "a positive whole number"
        return f"a whole number from {self.least} to {self.most}"

    @property
    def keyword(self) -> str:
        return f"int = {self.default}" if self.default >= self.least else "int | None = None"

    def encode(self, value: object, function: str) -> int:
        if value is None:
            return self.default
        whole = isinstance(value, Integral) and not isinstance(value, bool)
        if whole and self.least <= (number := int(str(value))) <= self.most:
            return number
        raise _mistake(function, self, value)


@dataclass(frozen=True)
class Choice:
    name: str
    choices: tuple[str, ...]
    setting: str = ""
    """A setting of Spark's that, when it is false, makes the second choice the default."""
    default = 0

    @property
    def wanted(self) -> str:
        return f"one of {', '.join(self.choices)}"

    @property
    def keyword(self) -> str:
        return "str | None = None" if self.setting else f'str = "{self.choices[0]}"'

    def encode(self, value: object, function: str) -> int:
        if value is None:
            return self.default
        if isinstance(value, str) and value in self.choices:
            return self.choices.index(value)
        raise _mistake(function, self, value)


@dataclass(frozen=True)
class Character:
    """None is -1."""

    name: str
    default: int
    wanted = "one character below U+10000, or NULL"

    @property
    def keyword(self) -> str:
        return "str | None = " + ("None" if self.default < 0 else f'"{chr(self.default)}"')

    def encode(self, value: object, function: str) -> int:
        if value is None:
            return -1
        if (
            isinstance(value, str)
            and len(value.encode("utf-16-le", "ignore")) == 2 * len(value) == 2
        ):
            return ord(value)
        raise _mistake(function, self, value)


Option: TypeAlias = Number | Choice | Character
