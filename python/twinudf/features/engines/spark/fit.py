"""A Spark DataFrame as the data that a workflow is fitted on."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from functools import partial

from pyspark.sql import DataFrame

from twinudf.features.datatypes import Type
from twinudf.features.engines.spark import folds, profiles, tallies, transform
from twinudf.features.engines.spark.sorting import SparkSorter
from twinudf.features.engines.spark.workspace import THREADS, Workspace
from twinudf.features.fitting import profiling
from twinudf.features.fitting.fitted import Fitted
from twinudf.features.fitting.folds import Folds
from twinudf.features.fitting.passes import TallyName, inputs_of
from twinudf.features.fitting.profile import Binning, Summary
from twinudf.features.graph.computation import Record
from twinudf.features.graph.nodes import Step
from twinudf.features.inputs import frames
from twinudf.features.storage.tables import Table


class SparkData:
    """A `passes.TrainingData`."""

    threads = THREADS

    def __init__(self, space: Workspace, df: DataFrame) -> None:
        self.space, self.names, self._df = space, df.columns, df
        self.sorter = SparkSorter(space)

    def zone(self, timestamps: Sequence[str], for_functions: Collection[str]) -> str:
        return str(self._df.sparkSession.conf.get("spark.sql.session.timeZone"))

    def types(self, names: Sequence[str], fitted: Fitted) -> dict[str, Type]:
        return transform.types_to_read(self._df, names, fitted)

    def hashable_type(self, name: str) -> Type | None:
        with suppress(TypeError):
            return frames.types_of(self._df, frames.hashable(self._df, [name])).get(name)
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
        known = fitted.folds
        identify = partial(folds.identify_for_fitting, known, folded) if known and folded else None
        query, columns, _ = transform.run(self.space, inputs_of(steps), fitted, self._df, identify)
        wanted: dict[TallyName, list[Record]] = {}
        for step in steps:
            inputs, fit_inputs = (
                [columns[f.slot] for f in x] for x in (step.inputs, step.fit_inputs)
            )
            for name, records in step.computation.records(query, inputs, fit_inputs).items():
                wanted[step, name] = records
        for name, records in folds.records().items() if with_fold_tallies else ():
            wanted[None, name] = records
        tables = tallies.take(self.space, query.df, [*wanted.values()], [*map(earlier, wanted)])
        return dict(zip(wanted, tables, strict=True))

    def learn_folds(self, known: Folds, tallies: Mapping[str, Table]) -> Folds:
        return folds.learn(self.space, known, tallies)

    def quantiles(
        self, fitted: Fitted, binnings: Sequence[Binning], shares: Sequence[float]
    ) -> list[Sequence[float]]:
        return profiles.quantiles(self.space, self._df, fitted, binnings, shares)

    def count_bins(
        self, fitted: Fitted, binnings: Sequence[Binning], earlier: Sequence[Table | None]
    ) -> list[Table]:
        return profiles.count(self.space, self._df, fitted, binnings, earlier)

    def summarize_categories(
        self, tally: Table, earlier: Sequence[Table]
    ) -> tuple[Table, Summary, Table]:
        if self.space.are_small(tally, *earlier):
            return profiling.summarize_categories(tally, earlier)
        counts = profiles.count_by_digest(self.space, tally, earlier)
        summary = profiles.summarize(self.space, counts)
        common = summary.common.arrow()["k0"].to_pylist()
        return counts, summary, profiles.with_digests(self.space, tally, common)
