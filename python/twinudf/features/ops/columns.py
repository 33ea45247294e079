"""Operators that change only a column's name, its tags or its properties."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

from twinudf.features.graph.computation import State
from twinudf.features.graph.nodes import Columns, Feature, Operator
from twinudf.features.ops import options
from twinudf.features.ops.per_column import PerColumn, Unchanged
from twinudf.features.schema import Field, Tags


@dataclass(frozen=True)
class Rename(Operator):
    """Renames by a function `f` of the name, by adding `postfix`, or one column to `name`.

    Only the new names are saved, so `f` may be a lambda.
    """

    f: Callable[[str], str] | None = None
    _: KW_ONLY
    postfix: str | None = None
    name: str | None = None

    def __post_init__(self) -> None:
        if sum(option is not None for option in (self.f, self.postfix, self.name)) != 1:
            raise ValueError("Rename needs exactly one of f, postfix and name.")
        if not (self.f is None or callable(self.f)):
            raise TypeError(f"Rename: f must be a function, got {self.f!r}. Pass name= instead.")

    def _new(self, old: str) -> str:
        new = self.f(old) if self.f else self.name if self.postfix is None else old + self.postfix
        if not (isinstance(new, str) and new):
            raise TypeError(f"Rename: the new name of {old!r} must be a string, got {new!r}.")
        return new

    def apply(self, columns: Columns) -> Columns:
        if self.name is not None and len(columns.features) > 1:
            raise ValueError(f"Rename: name is for one column, got {len(columns.features)}.")
        return Columns(tuple(tuple(f.named(self._new(f.name)) for f in g) for g in columns.groups))


@dataclass(frozen=True)
class AddMetadata(Unchanged):
    """Gives columns `tags` and `properties` in the output schema. The properties are a dict of
    values that JSON can hold."""

    tags: str | Sequence[str] | None = ()
    properties: Mapping[str, Any] | None = None

    def __post_init__(self) -> None:
        tags = [] if self.tags is None else options.listed(self.tags)
        if not all(isinstance(tag, str) for tag in tags):
            raise TypeError(f"{self.title}: tags must be strings, got {self.tags!r}.")
        try:
            properties = json.loads(json.dumps({**(self.properties or {})}, allow_nan=False))
        except (TypeError, ValueError) as error:
            what = f"{self.title}: properties must be a dict of values that JSON can hold"
            raise TypeError(f"{what} ({error}).") from None
        options.set_fields(self, tags=tags, properties=properties)

    def apply(self, columns: Columns) -> Iterable[Feature]:
        return PerColumn.apply(AddMetadata(self.tags, self.properties), columns)

    def has_tag(self, tag: str) -> bool:
        return tag in options.listed(self.tags)

    def fields(self, inputs: Sequence[Field], state: State) -> list[Field]:
        (x,) = inputs
        properties = {**x.properties, **(self.properties or {})}
        return [replace(x, tags=x.tags.union(options.listed(self.tags)), properties=properties)]


class AddTags(AddMetadata):
    """Tags columns in the output schema."""

    def __init__(self, tags: str | Sequence[str]) -> None:
        super().__init__(tags=tags)


class AddProperties(AddMetadata):
    """Gives columns properties in the output schema: a dict of values that JSON can hold."""

    def __init__(self, properties: Mapping[str, Any]) -> None:
        super().__init__(properties=properties)


class _TagAs(AddMetadata):
    own_tags: tuple[str, ...]

    def __init__(self, tags: str | Sequence[str] = ()) -> None:
        super().__init__(tags=[*self.own_tags, *options.listed(tags)])


class TagAsUserID(_TagAs):
    """Adds the tags "user" and "id", and any other `tags`."""

    own_tags = Tags.USER, Tags.ID


class TagAsItemID(_TagAs):
    """Adds the tags "item" and "id", and any other `tags`."""

    own_tags = Tags.ITEM, Tags.ID


class TagAsUserFeatures(_TagAs):
    """Adds the tag "user", and any other `tags`."""

    own_tags = (Tags.USER,)


class TagAsItemFeatures(_TagAs):
    """Adds the tag "item", and any other `tags`."""

    own_tags = (Tags.ITEM,)
