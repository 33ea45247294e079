"""What a caller asks for, checked before any data is read."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from numbers import Integral
from typing import NamedTuple

from twinudf.catalogue import FUNCTIONS
from twinudf.catalogue.ranking import CONVENTION

_FUNCTION_OF = {
    "ndcg": "ndcg",
    "map": "average_precision",
    "precision": "precision_at_k",
    "pre": "precision_at_k",
    "recall": "recall_at_k",
    "mrr": "reciprocal_rank",
    **{name: name for name in ("hit_rate", "coverage", "auc", "aucpr", "logloss", "rmse")},
}

ID_ROLES = ("group", "tie_break", "item")
"""The columns whose values are only compared."""

LIKE_XGBOOST = ("twinudf", "xgboost")
"""These conventions differ only for a group with nothing relevant."""
LARGEST = 1e38
"""Of a label or a weight."""
LARGEST_EXPONENT = 900
"""Of a label whose gain is 2^label - 1."""


class Family(Enum):
    """Metrics that are computed together."""

    AREA = auto()
    LIST = auto()
    LOSS = auto()
    COVERAGE = auto()


_FAMILY_OF = {
    "auc": Family.AREA,
    "aucpr": Family.AREA,
    "logloss": Family.LOSS,
    "rmse": Family.LOSS,
    "coverage": Family.COVERAGE,
}
_UNUSED_ROLES = {Family.LOSS: ("group", "tie_break", "item"), Family.COVERAGE: ("label", "weight")}


class Metric(NamedTuple):
    name: str
    function: str
    k: int | None
    convention: str

    @classmethod
    def parse(cls, name: object, convention: str) -> Metric:
        match = re.fullmatch(r"([a-z_]+)(?:@([1-9]\d{0,17}))?(-?)", str(name), re.ASCII)
        function = match and _FUNCTION_OF.get(match[1])
        has_empty_rule = function in ("ndcg", "average_precision") and convention in LIKE_XGBOOST
        if match and function and match[3] and not has_empty_rule:
            raise ValueError(
                f"There is no metric {name!r}: the minus is for ndcg and map, under the default "
                "convention or xgboost's."
            )
        if not (match and function):
            raise ValueError(
                f"There is no metric {name!r}. Choose from ndcg, map, precision, recall, mrr, "
                "hit_rate and coverage, each alone or with a cutoff such as @10, and auc, aucpr, "
                "logloss and rmse."
            )
        if match[2] and _FAMILY_OF.get(function) in (Family.AREA, Family.LOSS):
            raise ValueError(f"There is no metric {name!r}: {match[1]} takes no cutoff.")
        # XGBoost's minus gives 0 for a group with nothing relevant. Spark differs only in that.
        k = int(match[2]) if match[2] else None
        return cls(match[0], function, k, "spark" if match[3] else convention)

    @property
    def family(self) -> Family:
        return _FAMILY_OF.get(self.function, Family.LIST)

    @property
    def kernel(self) -> str:
        """The function in the catalogue. A hit rate takes from the reciprocal rank its checks, and
        which groups it leaves out."""
        return "reciprocal_rank" if self.function == "hit_rate" else self.function

    @property
    def takes_negative(self) -> bool:
        """Whether the convention's peer takes a negative label for this metric."""
        if self.family is Family.LOSS:
            return True  # logloss has a range of its own
        is_area = self.family is Family.AREA
        by_peer = {"trec": True, "sklearn": self.function != "ndcg", "spark": is_area}
        return by_peer.get(self.convention, False)

    @property
    def options(self) -> list[object]:
        return [getattr(self, option.name) for option in FUNCTIONS[self.kernel].options]


@dataclass(frozen=True)
class Request:
    columns: Mapping[str, str]
    """Each column's name, by its role: score, label, group, weight, tie_break or item."""
    metrics: tuple[Metric, ...]
    convention: str
    catalogue_size: int | None = None

    @classmethod
    def of(
        cls,
        metrics: str | Iterable[str],
        convention: str,
        columns: Mapping[str, str | None] | None = None,
        catalogue_size: int | None = None,
    ) -> Request:
        """With no `columns` it checks only the names of the metrics and the convention."""
        convention = CONVENTION.choices[CONVENTION.encode(convention, "metrics")]
        listed = () if metrics is None else metrics
        names = dict.fromkeys(map(str, [metrics] if isinstance(metrics, str) else listed))
        if not names:
            raise ValueError('Name at least one metric, such as metrics=["ndcg@10", "auc"].')
        for role, name in (columns or {}).items():
            if not isinstance(name, str) and (name is not None or role in ("score", "label")):
                raise TypeError(f"{role} must be a column's name, got {type(name).__name__}.")
        parsed = tuple(Metric.parse(name, convention) for name in names)
        given = {role: name for role, name in (columns or {}).items() if name is not None}
        families = {metric.family for metric in parsed}
        if Family.COVERAGE not in families:
            given.pop("item", None)
        elif columns and "item" not in given:
            raise ValueError("coverage needs item=, the name of the column of item ids.")
        if families == {Family.COVERAGE}:
            given.pop("label", None)
        if catalogue_size is not None:
            if isinstance(catalogue_size, bool) or not isinstance(catalogue_size, Integral):
                raise TypeError(f"catalogue_size must be a whole number, got {catalogue_size!r}.")
            if (catalogue_size := int(catalogue_size)) < 1:
                raise ValueError(f"catalogue_size must be positive, got {catalogue_size}.")
        return cls(given, parsed, convention, catalogue_size)

    def by_family(self, *, areas_by_list: bool) -> dict[Family, Request]:
        """A request for each family, with only the columns that it reads."""
        members: dict[Family, list[Metric]] = {}
        for metric in sorted(self.metrics, key=lambda metric: metric.family.value):
            as_list = areas_by_list and metric.family is Family.AREA
            members.setdefault(Family.LIST if as_list else metric.family, []).append(metric)

        def part(family: Family) -> Request:
            unused = _UNUSED_ROLES.get(family, ("item",))
            columns = {role: name for role, name in self.columns.items() if role not in unused}
            return replace(self, columns=columns, metrics=tuple(members[family]))

        return {family: part(family) for family in members}

    def has(self, *functions: str) -> bool:
        return any(metric.function in functions for metric in self.metrics)

    @property
    def largest_label(self) -> float:
        exponential = self.convention in (*LIKE_XGBOOST, "spark")
        return LARGEST_EXPONENT if exponential and self.has("ndcg") else LARGEST

    @property
    def positive_above(self) -> float | None:
        """For auc and aucpr, the label above which a row is a positive. None if a label under 1 is
        that share of one."""
        if self.convention in LIKE_XGBOOST:
            return None
        return 0.5 if self.convention == "spark" else 0.0

    @property
    def takes_any_two(self) -> bool:
        """Whether auc takes any two labels as the classes, as `roc_auc_score` does."""
        return self.convention == "sklearn" and self.has("auc")

    def check_present(self, available: Sequence[object]) -> None:
        for role, name in self.columns.items():
            if name not in available:
                near = difflib.get_close_matches(name, [str(other) for other in available], 1)
                hint = f"Did you mean {near[0]!r}?" if near else f"It has {list(available)[:30]}."
                raise ValueError(f"The table has no {role} column {name!r}. {hint}")

    def wrong_type(self, role: str, actual: object) -> TypeError:
        wanted = "plain values" if role in ID_ROLES else "numbers"
        return TypeError(
            f"The {role} column {self.columns[role]!r} must hold {wanted}, got {actual}."
        )
