"""Distances and rates between two sets of counts, and which of them are alarming."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from twinudf.features.fitting.profile import CATEGORIES, TAIL_BUCKETS, ColumnProfile
from twinudf.features.ops import options
from twinudf.ml.drift import rare_values
from twinudf.ml.drift.counting import Counts, reference

# Sampling alone passes a measure's noise floor about once in 30,000 times.
_DEVIATIONS = 4
_CHANCE = 3e-5
_GROUPS = 10


@dataclass(frozen=True)
class Thresholds:
    """An alarm needs a measure that is above its threshold, and above what sampling explains.

    The rates' thresholds are for their change from the profile, and that of `rare_rate` is the part
    of the expected rate that must be gone. None turns a measure's alarm off.
    """

    psi: float | None = 0.2
    ks: float | None = 0.1
    js: float | None = 0.15
    null_rate: float | None = 0.05
    unseen_rate: float | None = 0.05
    outlier_rate: float | None = 0.01
    rare_rate: float | None = 0.9

    def __post_init__(self) -> None:
        for field in fields(self):
            value, what = getattr(self, field.name), f"Thresholds: {field.name}"
            if value is not None and options.real(what, value) < 0:
                raise ValueError(f"{what} must not be negative, got {value}.")


class Bar(NamedTuple):
    """A bin's share of the values that are not NULL."""

    label: str
    expected: float
    found: float
    is_value: bool = False
    """Whether the label comes from the data."""


@dataclass(frozen=True)
class ColumnDrift:
    """A measure is None where it does not apply. Rates other than `null_rate` leave NULL out."""

    name: str
    kind: str
    count: int
    """Of the new rows, or of their lists' elements."""
    expected: Mapping[str, float]
    """Each rate in the profile."""
    alarms: Sequence[str]
    """The names of the measures that passed their thresholds."""
    severity: float
    """The largest ratio of a measure to the level at which it alarms."""
    bars: Sequence[Bar]
    psi: float | None = None
    ks: float | None = None
    js: float | None = None
    null_rate: float | None = None
    unseen_rate: float | None = None
    outlier_rate: float | None = None
    rare_rate: float | None = None

    def figure(self, measure: str) -> str:
        value = getattr(self, measure)
        if measure not in self.expected:
            return f"{value:.3f}"
        return f"{value:.2%} (expected {self.expected[measure]:.2%})"

    def __str__(self) -> str:
        found = ", ".join(f"{measure} {self.figure(measure)}" for measure in self.alarms)
        return f"{self.name}: {found or 'no drift'}"


class _Measure(NamedTuple):
    value: float
    noise: float
    expected: float | None = None
    change: float | None = None
    """What the threshold and the noise apply to, if not the rise from `expected`."""

    def severity(self, threshold: float) -> float:
        change = self.value - (self.expected or 0) if self.change is None else self.change
        return change / max(threshold, self.noise, 1e-12)


def measure(name: str, profile: ColumnProfile, new: Counts, limits: Thresholds) -> ColumnDrift:
    old = reference(profile)
    n, m = old.present, new.present
    found: dict[str, _Measure] = {}
    bars: list[Bar] = []
    if n + old.nulls:
        nulls = _rate(old.nulls, n + old.nulls, new.nulls, m + new.nulls)
        found["null_rate"] = nulls._replace(change=abs(nulls.value - old.nulls / (n + old.nulls)))
    if n and m and profile.edges:
        starts = _groups(old.bins)
        before, after = (np.add.reduceat(counts.bins, starts) for counts in (old, new))
        labels = _ranges(profile, starts, old.bins + new.bins)
        bars = list(map(Bar, labels, (before / n).tolist(), (after / m).tolist()))
        found |= _distances(before, after) | {"ks": _ks(old.bins, new.bins)}
        found["outlier_rate"] = _rate(before[0] + before[-1], n, after[0] + after[-1], m)
    elif n and m and profile.kind == CATEGORIES:
        found |= _distances(old.bins, new.bins)
        # Good and Turing: the share of the values seen once is the share to expect unseen.
        found["unseen_rate"] = _rate(profile.seen_once, n, new.unseen, m)
        bars = _category_bars(profile, old, new)
    if parts := rare_values.parts(old, new):
        drops = (_drop(part, len(parts)) for part in parts)
        found["rare_rate"] = max(drops, key=lambda drop: drop.severity(limits.rare_rate or 0))
    severities = {
        key: each.severity(limit)
        for key, each in found.items()
        if (limit := getattr(limits, key)) is not None
    }
    return ColumnDrift(
        name,
        profile.kind,
        m + new.nulls,
        {key: each.expected for key, each in found.items() if each.expected is not None},
        sorted((key for key in severities if severities[key] > 1), key=lambda k: -severities[k]),
        max(severities.values(), default=0),
        bars,
        **{key: each.value for key, each in found.items()},
    )


def _distances(old: Any, new: Any) -> dict[str, _Measure]:
    """PSI, and the Jensen-Shannon distance in bits. Under no drift both follow a chi-square."""
    used = old + new > 0
    old, new = old[used], new[used]
    n, m = int(old.sum()), int(new.sum())
    # A bin that is empty on one side would make PSI infinite, so it counts as half a row there.
    p, q = old / n, new / m
    floored_p = np.where(old > 0, p, np.minimum(0.5 / n, q / 2))
    floored_q = np.where(new > 0, q, np.minimum(0.5 / m, p / 2))
    psi = float(((floored_q - floored_p) * np.log(floored_q / floored_p)).sum())
    middle = (p + q) / 2
    bits = sum((x[x > 0] * np.log2(x[x > 0] / middle[x > 0])).sum() for x in (p, q)) / 2
    noise = _chi_square(max(len(old) - 1, 1)) * (1 / n + 1 / m)
    return {
        "psi": _Measure(psi, noise),
        "js": _Measure(math.sqrt(max(bits, 0)), math.sqrt(noise / 4 / math.log(2))),
    }


def _chi_square(freedom: int) -> float:
    """Its upper quantile, by Wilson and Hilferty's cube."""
    spread = 2 / (9 * freedom)
    return freedom * (1 - spread + _DEVIATIONS * math.sqrt(spread)) ** 3


def _ks(old: Any, new: Any) -> _Measure:
    n, m = int(old.sum()), int(new.sum())
    distance = float(np.abs(old.cumsum() / n - new.cumsum() / m).max())
    return _Measure(distance, math.sqrt(-math.log(_CHANCE / 2) / 2 * (1 / n + 1 / m)))


def _rate(old: int, n: int, new: int, m: int) -> _Measure:
    """The noise is Bernstein's bound, which also holds for rare events in small batches."""
    pooled, scale, odds = int(old + new) / (n + m), 1 / n + 1 / m, -math.log(_CHANCE)
    noise = math.sqrt(2 * pooled * (1 - pooled) * scale * odds) + scale * odds / 3
    return _Measure(int(new) / m, noise, int(old) / n)


def _drop(part: rare_values.Part, tested: int) -> _Measure:
    """The drop is above its noise if chance explains it in none of `tested` parts."""
    noise = abs(part.drop) * math.sqrt(
        math.log(tested / _CHANCE) / max(part.log_likelihood_ratio, 1e-12)
    )
    return _Measure(part.new / part.m, noise, part.old / part.n, part.drop)


def _groups(bins: Any) -> list[int]:
    """Where groups of about a tenth of the profile start. Each side's outliers are one more."""
    starts, held, tenth = [0, 1], 0, bins.sum() / _GROUPS
    for place in range(1, len(bins) - 2):
        held += bins[place]
        rest = bins[place + 1 : -1].sum()
        if rest and held and (held >= 0.95 * tenth or bins[place + 1] >= tenth):
            starts.append(place + 1)
            held = 0
    return [*starts, len(bins) - 1]


def _ranges(profile: ColumnProfile, starts: Sequence[int], used: Any) -> list[str]:
    """A group is named for those of its bins that hold something."""
    marks, cuts = profile.marks, {profile.marks[start - 1] for start in starts[1:]}
    digits = next(d for d in range(4, 18) if len({f"{c:.{d}g}" for c in cuts}) == len(cuts))
    texts, labels = [f"{mark:,.{digits}g}" for mark in marks], []
    for start, stop in pairwise(starts[1:]):
        held = [place for place in range(start, stop) if used[place]] or [start, stop - 1]
        low, high = held[0] - 1, held[-1]
        span = f"{'over ' * (profile.edges[low] > marks[low])}{texts[low]} to {texts[high]}"
        labels.append(texts[low] if marks[low] == marks[high] else span)
    return [f"outliers under {texts[0]}", *labels, f"outliers over {texts[-1]}"]


def _category_bars(profile: ColumnProfile, old: Counts, new: Counts) -> list[Bar]:
    """The values that are commonest on either side, then all others, then the unseen."""
    p, q = old.bins / old.present, new.bins / new.present
    shown = np.sort(np.argsort(-np.maximum(p, q)[:-TAIL_BUCKETS], kind="stable")[:_GROUPS])
    bars = [
        Bar(
            _text(name) if name.is_valid else "a rare value",
            float(p[i]),
            float(q[i]),
            name.is_valid,
        )
        for name, i in zip(profile.names().take(shown), shown, strict=True)
    ]
    # The profile's values that were seen once stand for those that new data is expected to bring.
    rare = min(profile.seen_once, int(old.present - old.bins[shown].sum()))
    unseen = rare / old.present, new.unseen / new.present
    others = 1 - float(p[shown].sum()) - unseen[0], 1 - float(q[shown].sum()) - unseen[1]
    rest = [
        Bar("other values", max(others[0], 0), max(others[1], 0)),
        Bar("unseen values", unseen[0], unseen[1]),
    ]
    return bars + [bar for bar in rest if bar.expected + bar.found > 1e-12]


def _text(key: Any) -> str:
    """Spark's strings need not be UTF-8."""
    if hasattr(key, "as_buffer"):
        return str(key.as_buffer().to_pybytes(), "utf-8", "replace")
    return str(key)
