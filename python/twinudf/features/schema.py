"""What a workflow knows about its columns."""

from __future__ import annotations

import difflib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from twinudf.features.datatypes import Type, is_list, sql_name
from twinudf.features.storage.tables import Table

METADATA_KEY = "twinudf"
"""In a Spark column's metadata: its tags and its cardinality."""
VALUE_COUNT = "value_count"
"""The property in which ValueCount gives the "min" and the "max" of a column's list lengths."""


class Tags:
    """NVTabular's tags. twinudf itself reads the first four. Any other string is a tag too."""

    CATEGORICAL = "categorical"
    CONTINUOUS = "continuous"
    LIST = "list"
    TARGET = "target"

    ID = "id"
    USER = "user"
    ITEM = "item"
    SESSION = "session"
    CONTEXT = "context"
    SEQUENCE = "sequence"
    TEXT = "text"
    TOKENIZED = "tokenized"
    TIME = "time"
    EMBEDDING = "embedding"
    REGRESSION = "regression"
    CLASSIFICATION = "classification"
    BINARY = "binary"
    MULTI_CLASS = "multi_class"


class Encoding(NamedTuple):
    """Where a column's ids came from."""

    vocabulary: Table
    parts: Mapping[str, Type]
    """The name and type of each key of the vocabulary."""


@dataclass(frozen=True)
class Field:
    name: str
    type: Type
    tags: frozenset[str] = frozenset()
    cardinality: int | None = None
    """Of a categorical column: its ids are below this."""
    encoding: Encoding | None = field(default=None, compare=False, repr=False)
    properties: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        tags = self.tags | {Tags.LIST} if is_list(self.type) else self.tags - {Tags.LIST}
        object.__setattr__(self, "tags", tags)

    def continuous(self, kind: Type) -> Field:
        """A number computed from this column. It keeps the user's tags and properties."""
        tags = self.tags - {Tags.CATEGORICAL} | {Tags.CONTINUOUS}
        return Field(self.name, kind, tags, properties=self.properties)

    def categorical(self, kind: Type, size: int | None, encoding: Encoding | None = None) -> Field:
        tags = self.tags - {Tags.CONTINUOUS} | {Tags.CATEGORICAL}
        return Field(self.name, kind, tags, size, encoding, self.properties)

    def computed(self, kind: Type) -> Field:
        """What a user's function makes of this column, which may be anything."""
        tags = self.tags - {Tags.CATEGORICAL, Tags.CONTINUOUS}
        return Field(self.name, kind, tags, properties=self.resized(kind).properties)

    def resized(self, kind: Type) -> Field:
        """With lists of other lengths."""
        properties = {name: x for name, x in self.properties.items() if name != VALUE_COUNT}
        return replace(self, type=kind, properties=properties)


class Schema(Mapping[str, Field]):
    """Fields by name, in the order of the columns."""

    def __init__(self, fields: Iterable[Field]) -> None:
        self._fields = {field.name: field for field in fields}

    def __getitem__(self, name: str) -> Field:
        if name not in self._fields:
            raise KeyError(f"There is no column {name!r}. {suggestion(name, list(self))}")
        return self._fields[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __repr__(self) -> str:
        return "\n".join(
            f"{f.name}: {sql_name(f.type)} {sorted(f.tags)}"
            + (f", {f.cardinality:,} ids" if f.cardinality else "")
            for f in self.values()
        )

    @property
    def column_names(self) -> list[str]:
        return list(self)

    def select_by_tag(self, tag: str) -> Schema:
        return Schema(field for field in self.values() if tag in field.tags)

    def embedding_sizes(self) -> dict[str, tuple[int, int]]:
        """Each categorical column's cardinality, and the width that NVTabular suggests for it."""
        return {
            name: (field.cardinality, min(max(16, round(1.6 * field.cardinality**0.56)), 512))
            for name, field in self.items()
            if field.cardinality
        }


def suggestion(name: object, names: Sequence[str]) -> str:
    """A sentence for an error about a name that is not among `names`."""
    folded = {other.casefold(): other for other in names}
    close = difflib.get_close_matches(str(name).casefold(), folded, n=1, cutoff=0)
    return f"The nearest is {folded[close[0]]!r}." if close else "There are none."


def check_present(wanted: Iterable[str], names: Sequence[object], what: str = "The data") -> None:
    counts = Counter(names)
    for name in wanted:
        if name not in counts:
            raise ValueError(
                f"{what} has no column {name!r}. {suggestion(name, list(map(str, names)))}"
            )
        if counts[name] > 1:
            raise ValueError(f"{what} has several columns named {name!r}. Rename one.")
