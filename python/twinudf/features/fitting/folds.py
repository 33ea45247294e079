"""Which fold a row is in, for TargetEncoding. `spark.folds` and `memory.folds` are the twins.

A row's *content* is a hash of its columns other than the targets, and its *label* a hash of those.
Its *identity*, from which each step takes its fold, is a hash of its content. So the row keeps its
fold among any other rows, and a new row's label has no say in its encoding.

Training rows of equal content are *repeats*. In one fold they would learn nothing from each other,
so their identity also has their label, and their number among those with that label. Any such row
can stand for any other. But a new row can look the same, and only all of the data can tell which it
is: see `are_fitted_rows`.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import pyarrow as pa

from twinudf.features import datatypes
from twinudf.features.datatypes import Type, element, sql_name
from twinudf.features.fitting import fold_samples
from twinudf.features.graph.nodes import Step
from twinudf.features.graph.plan import Plan, value_inputs
from twinudf.features.storage.tables import Table

DIGEST_RANGE = 1 << 20
"""Of each row's share of a digest, so that their sum is exact in a double."""
DIGEST_TALLIES = "of_keys", "of_contents"

_MAX_LABEL_WEIGHT = 0.01
_IF_NEW = "If these are new rows, pass training=False or leave out the target."


class Digest(NamedTuple):
    """Of some data, in whatever order its rows come."""

    rows: int
    keys: int
    """Of the keys and the targets."""
    contents: int
    """Of the contents and the labels."""


class Overlap(NamedTuple):
    """How some data's rows compare with the repeats whose content they have."""

    new_labels: int
    """Rows with a label that no such repeat had."""
    extra: int
    """Rows beyond the number that had their label, those with a new label included."""
    absent: int
    """Repeats that have no row here."""
    label_weight: float
    """The sum over the rows of 1 / the number of their repeats: their labels' greatest weight."""


@dataclass(frozen=True)
class Folds:
    """What fitting keeps, so that a training row finds its fold again."""

    targets: Sequence[str]
    hashed: Sequence[str] | None
    """The columns of the content. None stands for all but the targets."""
    types: Mapping[str, Type]
    keys: Sequence[str] = ()
    """The columns that the keys come from. A float in any other counts only as a FLOAT, since text
    files and sums in another order change its last digits."""
    digests: Sequence[Sequence[int]] = ()
    """Of each table that was fitted."""
    sample: fold_samples.Sample = ()
    contents: Table | None = None
    """The repeats' `count` by content, or None if there were none."""
    labels: Table | None = None
    """Their `count` by content and label."""
    by_order: bool = False
    """As format 1 has it: values are hashed as they are, and every identity has the row's number
    among those of its content, in the order of the targets."""

    def columns(self, given: Collection[str], *, is_training: bool) -> tuple[list[str], list[str]]:
        """Those of the content, and those of the label if they are all `given`. `is_training` is
        whether the user says that these are training rows."""
        hashed = sorted({*given} - {*self.targets}) if self.hashed is None else [*self.hashed]
        if self.hashed is None and not is_training and (other := {*hashed} - {*self.types}):
            raise unknown_fold_error(
                f"this workflow was saved with no record of whether it was fitted on "
                f"{min(other)!r}. If so pass training=True, and if not drop that column"
            )
        needed = [*hashed, *self.targets] if self.contents or self.by_order else hashed
        if missing := [name for name in needed if name not in given]:
            raise unknown_fold_error(
                f"it follows from all the columns that were fitted on, and {missing[0]!r} is "
                "missing. Keep it, or drop it before fitting"
            )
        return hashed, [*self.targets] if {*self.targets} <= {*given} else []

    def read_as(self, name: str, given: Type, *, exactly: bool = False) -> Type:
        """The type in which a column hashes as it did. Integers of any width do."""
        fitted = self.types.get(name, given)
        kind = datatypes.accepted(given, fitted)
        exactly = exactly or self.by_order or pa.types.is_nested(element(fitted))
        if kind is None or (exactly and kind != fitted):
            raise unknown_fold_error(
                f"the column {name!r} was {sql_name(fitted)} when the workflow was fitted, and is "
                f"{sql_name(given)} here. Cast it first"
            )
        return kind

    def extended(
        self, tallies: Mapping[str, Table], sample: fold_samples.Sample, *, has_repeats: bool
    ) -> Folds:
        """After more data, of which these are the folds' own `tallies` and the `sample`."""
        sums = [row for name in DIGEST_TALLIES for row in tallies[name].read().to_pylist()]
        digest = [sums[0]["count"], *(int(row["sum"]) for row in sums)] if sums else [0, 0, 0]
        sample = fold_samples.merged([*self.sample, *sample])
        folds = replace(self, digests=[*self.digests, digest], sample=sample)
        if not has_repeats:
            return folds
        return replace(folds, contents=tallies["contents"], labels=tallies["labels"])

    def are_fitted_rows(
        self,
        digest: Digest,
        overlap: Overlap | None,
        sample: Callable[[], fold_samples.Sample],
        *,
        is_training: bool,
    ) -> bool:
        """Whether to take rows that look like repeats for those repeats.

        Either mistake lets a label into its own encoding. So unless the data shows which it is, or
        the labels weigh next to nothing, the user must say.
        """
        fitted = [Digest(*numbers) for numbers in self.digests]
        if digest in fitted or digest == tuple(map(sum, zip(*fitted, strict=True))):
            return True
        has_all_keys = digest.rows and any(digest[:2] == other[:2] for other in fitted)
        if has_all_keys or (self.sample and fold_samples.have_changed(self.sample, sample())):
            raise unknown_fold_error(
                "these rows have keys and targets that were fitted, and other values in some "
                "other column. Drop a column that changes, such as the time of the query, before "
                "fitting"
            )
        if is_training or not overlap or not (overlap.extra or overlap.absent):
            return True
        if overlap.new_labels and overlap.absent:
            return False
        if overlap.label_weight <= _MAX_LABEL_WEIGHT * digest.rows:
            return True
        raise ambiguous_rows_error("these may be some of those rows, or new ones like them")


def unknown_fold_error(cause: str) -> ValueError:
    return ValueError(f"TargetEncoding cannot tell a training row's fold: {cause}. {_IF_NEW}")


def ambiguous_rows_error(cause: str) -> ValueError:
    return unknown_fold_error(
        f"some rows that were fitted differed only in the target, and {cause}. Fit on data with a "
        "column that tells its rows apart, or pass training=True for a batch of training rows"
    )


def out_of_fold(plan: Plan, given: Collection[str], training: bool | None) -> list[Step]:
    """The steps that are to be. By default they are those whose target is among the `given`."""
    steps = [step for step in plan.steps if step.computation.needs_identity]
    if training is None:
        return [step for step in steps if {*value_inputs(step.fit_inputs)} <= {*given}]
    return steps if training else []


def of_input_rows(steps: Iterable[Step]) -> list[Step]:
    """The others follow a Groupby, whose keys are its rows' identity."""
    return [step for step in steps if not any(other.computation.merges_rows for other in step.rows)]


def grouped_inputs(steps: Sequence[Step]) -> list[str]:
    """The input columns behind the keys of those steps that follow a Groupby."""
    of_rows = of_input_rows(steps)
    return Plan([f for step in steps if step not in of_rows for f in step.inputs]).inputs


def required(folds: Folds | None) -> Folds:
    if not folds:
        raise unknown_fold_error("this workflow was exported for serving, without its folds")
    return folds
