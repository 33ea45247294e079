"""A table in memory as the data that a workflow is fitted on."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from twinudf.features import arrays
from twinudf.features.datatypes import Type
from twinudf.features.engines.memory import folds, tallies
from twinudf.features.engines.memory.frames import Inputs
from twinudf.features.engines.memory.program import Program
from twinudf.features.engines.memory.records import records_of
from twinudf.features.engines.memory.tallies import Record
from twinudf.features.fitting import profiling
from twinudf.features.fitting.fitted import Fitted
from twinudf.features.fitting.folds import Folds
from twinudf.features.fitting.passes import TallyName, inputs_of
from twinudf.features.fitting.profile import Binning, Summary
from twinudf.features.fitting.sorting import LocalSorter
from twinudf.features.graph.nodes import Step
from twinudf.features.inputs.tables import column_of, names_of
from twinudf.features.storage.tables import Table
from twinudf.features.udfs.udf import time_zone


class MemoryData:
    """A `passes.TrainingData`."""

    sorter, threads = LocalSorter(), pa.cpu_count()

    def __init__(self, data: Any) -> None:
        self.names, self._data = names_of(data), data

    def types(self, names: Sequence[str], fitted: Fitted) -> dict[str, Type]:
        return self._inputs(names, fitted).types

    def _inputs(self, names: Sequence[str], fitted: Fitted) -> Inputs:
        return Inputs(self._data, names, fitted.types, fitted.zone)

    def zone(self, timestamps: Sequence[str], for_functions: Collection[str]) -> str:
        """That of the columns which functions read or, if they read none, the one that all have."""
        zones = {name: _zone_of(column_of(self._data, name)[0].type) for name in timestamps}
        if not (read := [name for name in timestamps if name in for_functions]):
            return zones[timestamps[0]] if len({*zones.values()}) == 1 else "UTC"
        first, *others = read
        for other in others:
            if time_zone(zones[other]) != time_zone(zones[first]):
                raise ValueError(
                    f"The column {first!r} is in the time zone {zones[first]}, and {other!r} is in "
                    f"{zones[other]}. A workflow gives its functions all times in one zone. "
                    "Convert the columns to that zone first, as pandas' dt.tz_convert does."
                )
        return zones[first]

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
                inputs, fit_inputs = (
                    [values[f.slot] for f in x] for x in (step.inputs, step.fit_inputs)
                )
                records.append(records_of(step.computation, inputs, fit_inputs, identities))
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

    def summarize_categories(
        self, tally: Table, earlier: Sequence[Table]
    ) -> tuple[Table, Summary, Table]:
        return profiling.summarize_categories(tally, earlier)

    def _batches(
        self, fitted: Fitted, binning: Binning, convert: Callable[[pa.Array], pa.Array]
    ) -> Iterator[pa.Array]:
        for _, batch in self._inputs([binning.column], fitted).batches():
            yield convert(batch[binning.column])


def _zone_of(kind: pa.DataType) -> str:
    """Of timestamps, which may be in lists or in a dictionary."""
    return str(kind.tz) if pa.types.is_timestamp(kind) else _zone_of(kind.value_type)
