"""What a caller asks for, checked before any data is read."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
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
    "auc": "auc",
    "aucpr": "aucpr",
}

LIKE_XGBOOST = ("twinudf", "xgboost")
"""These conventions differ only for a group with nothing relevant."""
LARGEST = 1e38
"""Of a label or a weight."""
LARGEST_EXPONENT = 900
"""Of a label whose gain is 2^label - 1."""


class Metric(NamedTuple):
    name: str
    function: str
    """In the catalogue."""
    k: int | None
    convention: str

    @classmethod
    def parse(cls, name: object, convention: str) -> Metric:
        match = re.fullmatch(r"([a-z]+)(?:@([1-9]\d{0,17}))?(-?)", str(name), re.ASCII)
        function = match and _FUNCTION_OF.get(match[1])
        has_empty_rule = function in ("ndcg", "average_precision") and convention in LIKE_XGBOOST
        if match and function and match[3] and not has_empty_rule:
            raise ValueError(
                f"There is no metric {name!r}: the minus is for ndcg and map, under the default "
                "convention or xgboost's."
            )
        if not (match and function):
            raise ValueError(
                f"There is no metric {name!r}. Choose from ndcg, map, precision, recall and mrr, "
                "each alone or with a cutoff such as @10, and auc and aucpr."
            )
        if match[2] and function.startswith("auc"):
            raise ValueError(f"There is no metric {name!r}: {match[1]} takes no cutoff.")
        # XGBoost's minus gives 0 for a group with nothing relevant. Spark differs only in that.
        k = int(match[2]) if match[2] else None
        return cls(match[0], function, k, "spark" if match[3] else convention)

    @property
    def is_area(self) -> bool:
        return self.function.startswith("auc")

    @property
    def takes_negative(self) -> bool:
        """Whether the convention's peer takes a negative label for this metric."""
        by_peer = {"trec": True, "sklearn": self.function != "ndcg", "spark": self.is_area}
        return by_peer.get(self.convention, False)

    @property
    def options(self) -> list[object]:
        return [getattr(self, option.name) for option in FUNCTIONS[self.function].options]


@dataclass(frozen=True)
class Request:
    columns: Mapping[str, str]
    """The name of each column that was given, by role: score, label, group, weight, tie_break."""
    metrics: tuple[Metric, ...]
    convention: str

    @classmethod
    def of(cls, metrics: str | Iterable[str], convention: str, **columns: str | None) -> Request:
        convention = CONVENTION.choices[CONVENTION.encode(convention, "metrics")]
        listed = () if metrics is None else metrics
        names = dict.fromkeys(map(str, [metrics] if isinstance(metrics, str) else listed))
        if not names:
            raise ValueError('Name at least one metric, such as metrics=["ndcg@10", "auc"].')
        for role, name in columns.items():
            if not isinstance(name, str) and (name is not None or role in ("score", "label")):
                raise TypeError(f"{role} must be a column's name, got {type(name).__name__}.")
        given = {role: name for role, name in columns.items() if name is not None}
        return cls(given, tuple(Metric.parse(name, convention) for name in names), convention)

    @property
    def largest_label(self) -> float:
        exponential = self.convention in (*LIKE_XGBOOST, "spark")
        has_ndcg = any(metric.function == "ndcg" for metric in self.metrics)
        return LARGEST_EXPONENT if exponential and has_ndcg else LARGEST

    @property
    def floor(self) -> float | None:
        """For auc and aucpr, the label above which a row is a positive. None if a label under 1 is
        that share of one."""
        if self.convention in LIKE_XGBOOST:
            return None
        return 0.5 if self.convention == "spark" else 0.0

    @property
    def takes_any_two(self) -> bool:
        """Whether auc takes any two labels as the classes, as `roc_auc_score` does."""
        return self.convention == "sklearn" and any(m.function == "auc" for m in self.metrics)

    def check_present(self, available: Sequence[object]) -> None:
        for role, name in self.columns.items():
            if name not in available:
                near = difflib.get_close_matches(name, [str(other) for other in available], 1)
                hint = f"Did you mean {near[0]!r}?" if near else f"It has {list(available)[:30]}."
                raise ValueError(f"The table has no {role} column {name!r}. {hint}")

    def wrong_type(self, role: str, actual: object) -> TypeError:
        wanted = "plain values" if role in ("group", "tie_break") else "numbers"
        return TypeError(
            f"The {role} column {self.columns[role]!r} must hold {wanted}, got {actual}."
        )
