"""A table in memory as the data that a workflow is fitted on."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from twinudf.features import arrays
from twinudf.features.datatypes import Type
from twinudf.features.fitted import Fitted
from twinudf.features.fitting import TallyName, inputs_of
from twinudf.features.folds import Folds
from twinudf.features.graph import Step
from twinudf.features.memory import folds, tallies
from twinudf.features.memory.frames import Inputs
from twinudf.features.memory.program import Program
from twinudf.features.memory.records import records_of
from twinudf.features.memory.tallies import Record
from twinudf.features.profile import Binning
from twinudf.features.storage.inputs import column_of, names_of
from twinudf.features.storage.tables import Table


class MemoryData:
    """A `fitting.TrainingData`."""

    space, zone, threads = None, "UTC", pa.cpu_count()

    def __init__(self, data: Any) -> None:
        self.names, self._data = names_of(data), data

    def types(self, names: Sequence[str], fitted: Fitted) -> dict[str, Type]:
        return self._inputs(names, fitted).types

    def _inputs(self, names: Sequence[str], fitted: Fitted) -> Inputs:
        return Inputs(self._data, names, fitted.types, fitted.zone)

    def hashable_type(self, name: str) -> Type | None:
        with suppress(TypeError, OverflowError):
            kind = column_of(self._data, name)[1]
            return kind if folds.is_hashable(kind) else None
        return None

    def tally(
        self,
        steps: Sequence[Step],
        fitted: Fitted,
        earlier: Callable[[TallyName], Table | None],
        folded: Sequence[Step],
        *,
        with_fold_tallies: bool,
    ) -> dict[TallyName, Table]:
        tables: dict[TallyName, Table] = {}

        def take(owner: Step | None, batches: Sequence[Mapping[str, Sequence[Record]]]) -> None:
            for name in batches[0]:
                records = [record for batch in batches for record in batch[name]]
                tables[owner, name] = tallies.take(records, earlier((owner, name)))

        identity = None
        if fitted.folds and folded:
            identity, fold_records = folds.identify_for_fitting(fitted, folded, self._data)
            if with_fold_tallies:
                take(None, [fold_records])
        if not steps:
            return tables
        plan = inputs_of(steps)
        given = self._inputs(plan.inputs, fitted)
        batches = list(Program(plan, fitted).batches(given, folded, identity))
        for step in steps:
            records = []
            for values, _, identities in batches:
                inputs, studied = ([values[f.slot] for f in x] for x in (step.inputs, step.studied))
                records.append(records_of(step.work, inputs, studied, identities))
            take(step, records)
        return tables

    def learn_folds(self, known: Folds, tallies: Mapping[str, Table]) -> Folds:
        return folds.learn(known, tallies)

    def quantiles(
        self, fitted: Fitted, binnings: Sequence[Binning], shares: Sequence[float]
    ) -> list[Sequence[float]]:
        """They are exact, as Spark's `percentile_approx` is for a few thousand values."""

        def of(binning: Binning) -> Sequence[float]:
            parts = self._batches(fitted, binning, binning.values_in_arrow)
            values = np.concatenate([*map(arrays.numbers, parts)])
            values = np.sort(values[np.isfinite(values)])
            ranks = np.ceil(np.multiply(shares, len(values))).astype(np.int64)
            return list(map(float, values[ranks - 1])) if len(values) else []

        return list(map(of, binnings))

    def count_bins(
        self, fitted: Fitted, binnings: Sequence[Binning], earlier: Sequence[Table | None]
    ) -> list[Table]:
        keys = map(partial(self._batches, fitted), binnings, (x.in_arrow for x in binnings))
        return [
            tallies.take([Record([batch]) for batch in batches], before)
            for batches, before in zip(keys, earlier, strict=True)
        ]

    def _batches(
        self, fitted: Fitted, binning: Binning, convert: Callable[[pa.Array], pa.Array]
    ) -> Iterator[pa.Array]:
        for _, batch in self._inputs([binning.column], fitted).batches():
            yield convert(batch[binning.column])
