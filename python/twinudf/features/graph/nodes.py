"""The graph that `>>` and `+` build: features, and the steps that compute them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, singledispatch
from typing import Any, TypeAlias

from twinudf.features.graph.computation import Computation
from twinudf.features.schema import suggestion

Selection: TypeAlias = "str | Columns | Sequence[Selection]"
Slot: TypeAlias = "tuple[Step | None, int | str]"


@dataclass(frozen=True)
class Feature:
    name: str
    slot: Slot
    """A step and one of its outputs, or None and the name of an input column."""
    rows: frozenset[Step] = frozenset()
    """The steps on its way that drop or merge rows."""

    def named(self, name: str) -> Feature:
        return replace(self, name=name)


@dataclass(frozen=True, eq=False)
class Step:
    computation: Computation
    inputs: tuple[Feature, ...]
    fit_inputs: tuple[Feature, ...] = ()
    """Those that only fitting reads, such as a target."""

    def __post_init__(self) -> None:
        check_same_rows(self.inputs + self.fit_inputs)

    @cached_property
    def rows(self) -> frozenset[Step]:
        return frozenset().union(*(feature.rows for feature in self.inputs + self.fit_inputs))

    def parents(self, *, fitting: bool) -> list[Step]:
        return sources(self.inputs + self.fit_inputs if fitting else self.inputs) + list(self.rows)

    @cached_property
    def depth(self) -> int:
        return max((parent.depth + 1 for parent in self.parents(fitting=True)), default=0)

    @cached_property
    def level(self) -> int:
        """How many passes over the data must come before the one that fits it."""
        return max((p.level + p.computation.learns for p in self.parents(fitting=True)), default=0)

    def outputs(self, names: Iterable[str]) -> list[Feature]:
        rows = self.rows | {self} if self.computation.merges_rows else self.rows
        return [Feature(name, (self, index), rows) for index, name in enumerate(names)]


def sources(features: Iterable[Feature]) -> list[Step]:
    """The steps that give these features their values or their rows."""
    steps = (step for f in features for step in (f.slot[0], *f.rows) if step)
    return list(dict.fromkeys(steps))


def check_same_rows(features: Sequence[Feature]) -> None:
    groupings = {
        frozenset(s for s in f.rows if s.computation.merges_rows): f.name for f in features
    }
    if len(groupings) > 1:
        first, second, *_ = groupings.values()
        raise ValueError(
            f"{first!r} and {second!r} do not have the same rows, because they did not come "
            "through the same Groupby. Pass both to it."
        )


class Operator(ABC):
    """What stands to the right of `>>`."""

    keeps_groups = False
    """Its outputs include one under the name of each input, which takes that one's place."""

    @abstractmethod
    def apply(self, columns: Columns) -> Iterable[Feature] | Columns: ...

    def __rrshift__(self, selection: Selection) -> Columns:
        return Columns.of(selection) >> self


@singledispatch
def as_operator(value: object) -> Operator:
    """LambdaOp registers itself here for functions."""
    raise TypeError(f"Expected an operator or a function, got {value!r}.")


@dataclass(frozen=True, repr=False)
class Columns:
    """Some columns of a workflow. A nested list, as in `["a", ["b", "c"]]`, makes a group, which
    some operators take as one key."""

    groups: tuple[tuple[Feature, ...], ...]

    @staticmethod
    def of(selection: Selection) -> Columns:
        if isinstance(selection, Columns):
            return selection
        if isinstance(selection, str):
            return Columns(((Feature(selection, (None, selection)),),))
        if hasattr(selection, "tolist"):  # such as pandas' df.columns
            selection = selection.tolist()
        if not isinstance(selection, list | tuple):
            raise TypeError(f"Columns are given as names or lists of them, got {selection!r}.")
        groups: list[tuple[Feature, ...]] = []
        for item in selection:
            inner = Columns.of(item)
            groups += [tuple(inner.features)] if isinstance(item, list | tuple) else inner.groups
        return Columns(tuple(filter(None, groups)))

    @property
    def features(self) -> list[Feature]:
        features = list(dict.fromkeys(feature for group in self.groups for feature in group))
        by_name: dict[str, Feature] = {}
        for feature in features:
            if by_name.setdefault(feature.name, feature) is not feature:
                raise ValueError(f"Two columns are named {feature.name!r}. Rename one of them.")
        return features

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    def find(self, selection: Selection) -> tuple[Feature, ...]:
        """An operator's option names one of these columns if it can, or else one of the input."""
        ours = {feature.name: feature for feature in self.features}
        return tuple(
            ours.get(feature.name, feature) if feature.slot == (None, feature.name) else feature
            for feature in Columns.of(selection).features
        )

    def __rshift__(self, operator: Operator | Callable[..., Any]) -> Columns:
        if isinstance(operator, type) and issubclass(operator, Operator):
            operator = operator()
        elif not isinstance(operator, Operator):
            operator = as_operator(operator)
        if not self.groups:
            return self
        result = operator.apply(self)
        if isinstance(result, Columns):
            return result
        flat = Columns(tuple((f,) for f in result))
        if not operator.keeps_groups or all(len(group) == 1 for group in self.groups):
            return flat
        return flat[[[f.name for f in group] for group in self.groups]] + (flat - self.names)

    def __add__(self, other: Selection) -> Columns:
        return Columns(self.groups + Columns.of(other).groups)

    def __radd__(self, other: Selection) -> Columns:
        return Columns.of(other) + self

    def __sub__(self, other: Selection) -> Columns:
        gone = self[Columns.of(other).names].names
        return self[[name for name in self.names if name not in gone]]

    def __getitem__(self, selection: str | Sequence[str | Sequence[str]]) -> Columns:
        ours = {feature.name: feature for feature in self.features}
        wanted = Columns.of(selection)
        for name in wanted.names:
            if name not in ours:
                raise ValueError(
                    f"There is no column {name!r} here. {suggestion(name, self.names)}"
                )
        return Columns(tuple(tuple(ours[f.name] for f in group) for group in wanted.groups))

    def __repr__(self) -> str:
        return f"Columns({[feature.name for group in self.groups for feature in group]})"
