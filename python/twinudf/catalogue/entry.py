"""What the catalogue says about a function."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum

from twinudf.catalogue.options import Option

PREFIX = "twin_"
"""Every function has an SQL name with this prefix, whatever else the session holds."""


QUALITY_FIELDS = {
    "words": "INT",
    "mean_word_length": "DOUBLE",
    "hash_ratio": "DOUBLE",
    "ellipsis_ratio": "DOUBLE",
    "bullet_line_ratio": "DOUBLE",
    "ellipsis_line_ratio": "DOUBLE",
    "alphabetic_word_ratio": "DOUBLE",
    "stop_words": "INT",
    "passes": "BOOLEAN",
}


class Kind(Enum):
    """A type in a signature. The names are those of io.twinudf.Kind, the values Spark's."""

    STRING = "STRING"
    BINARY = "BINARY"
    BOOLEAN = "BOOLEAN"
    INT = "INT"
    LONG = "BIGINT"  # as an argument, any integer
    FLOAT = "FLOAT"
    DOUBLE = "DOUBLE"  # as an argument, any number
    DECIMAL = "DECIMAL"  # any precision and scale; as a result, those of the first argument
    INT_ARRAY = "ARRAY<INT>"
    LONG_ARRAY = "ARRAY<BIGINT>"
    FLOAT_ARRAY = "ARRAY<FLOAT>"
    DOUBLE_ARRAY = "ARRAY<DOUBLE>"
    NUMBER_ARRAY = "ARRAY<NUMERIC>"  # cast to doubles
    QUALITY = f"STRUCT<{', '.join(map(': '.join, QUALITY_FIELDS.items()))}>"

    @property
    def is_vector(self) -> bool:
        """Whether a constant list may stand for it."""
        return self in (Kind.FLOAT_ARRAY, Kind.DOUBLE_ARRAY)

    @property
    def is_number(self) -> bool:
        return self in (Kind.LONG, Kind.DOUBLE)


@dataclass(frozen=True)
class Signature:
    arguments: tuple[Kind, ...]
    result: Kind


def only(*kinds: Kind) -> tuple[Signature, ...]:
    """One signature: the arguments, and then the result."""
    return (Signature(kinds[:-1], kinds[-1]),)


@dataclass(frozen=True)
class Function:
    """A NULL argument always gives NULL; `bad_input` says what else can go wrong with a row."""

    name: str
    family: str
    parameters: tuple[str, ...]
    signatures: tuple[Signature, ...]
    summary: str
    details: str
    bad_input: str
    example: tuple[tuple[object, ...], ...]
    """Rows of arguments, each followed by its result."""
    example_options: tuple[object, ...] = ()
    versus_spark: str = ""
    related: tuple[str, ...] = ()
    row_error: str = ""
    """Why a kernel rejects a row. {0} and {1} are the lengths of the row's arguments."""
    options: tuple[Option, ...] = ()
    follows_the_jvm: bool = False
    """Whether its kernel's one option is to take the odd escapes that the JVM takes."""
    table: Callable[[], Sequence[int]] = tuple
    """The Unicode table that its kernel takes after the options."""
    literals: tuple[str, ...] = ()
    """The parameters for which a Python string is the value itself, and not a column's name."""
    shared_class: str = ""
    """The Java twin of a family that has one for all, which takes the function's name."""

    @property
    def class_name(self) -> str:
        return self.name.title().replace("_", "")

    @property
    def has_scala_class(self) -> bool:
        return self.signatures == TEXT_TO_TEXT

    def takes_vector(self, position: int) -> bool:
        return self.signatures[0].arguments[position].is_vector

    def encode(self, values: Sequence[object]) -> list[int]:
        """The numbers of all the options, from the values of the first few."""
        numbers = [option.default for option in self.options]
        for place, (option, value) in enumerate(zip(self.options, values, strict=False)):
            numbers[place] = option.encode(value, self.name)
        return numbers

    def kernel_options(self, numbers: Sequence[int]) -> list[int]:
        return [*numbers, *self.table()]

    def takes(self, position: int) -> list[Kind]:
        return list(dict.fromkeys(signature.arguments[position] for signature in self.signatures))

    def wrong_type(self, position: int, actual: str) -> str:
        kinds = [kind.value for kind in self.takes(position)]
        return (
            f"{self.name}: {self.parameters[position]} must be {' or '.join(kinds)}, "
            f"got {actual}. Cast the column first."
        )

    def wrong_count(self, actual: int) -> str:
        count, names = len(self.parameters), ", ".join(self.parameters)
        options = ", ".join(option.name for option in self.options)
        return (
            f"{self.name}: takes {count} argument{'s' * (count > 1)} ({names})"
            f"{options and f' and options ({options})'}, got {actual}."
        )


TEXT_TO_TEXT = only(Kind.STRING, Kind.STRING)
