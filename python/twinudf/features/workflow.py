"""A graph of operators, and what was fitted for it."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, ClassVar

import pyarrow as pa

from twinudf.errors import SetupError
from twinudf.features.engines.memory import inverse
from twinudf.features.engines.memory.fit import MemoryData
from twinudf.features.engines.memory.program import Program
from twinudf.features.fitting import labels, passes, profiling
from twinudf.features.fitting.fitted import Fitted
from twinudf.features.fitting.profile import ColumnProfile
from twinudf.features.graph.nodes import Columns, Feature, Selection
from twinudf.features.graph.plan import Plan
from twinudf.features.inputs.tables import names_of
from twinudf.features.ops import options
from twinudf.features.saving import codec, saved
from twinudf.features.schema import Field, Schema, check_present
from twinudf.features.storage.copies import Copy
from twinudf.features.storage.locations import Location
from twinudf.features.storage.tables import Stored, Table
from twinudf.features.udfs import snapshots
from twinudf.interop.libraries import is_spark_frame

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from twinudf.features.engines.spark.workspace import Workspace

BROADCAST_BYTES = 16 << 20


class Workflow:
    """Computes `columns`, such as `(["a", "b"] >> Categorify()) + ["label"]`.

    A table of up to `broadcast_bytes` in Parquet is broadcast. A larger one is joined by a shuffle,
    and never reaches the driver. Tables lie under `work_dir` until the process ends.
    """

    _stage_class: ClassVar[Callable[[bool], type[Workflow]]]
    """The subclass that is a stage of Spark ML, for a workflow that is fitted or is not. The
    package sets it, since those classes are built on this one."""

    def __new__(cls, *arguments: Any, **options: Any) -> Workflow:
        """Where there is PySpark, a workflow is also its Estimator."""
        is_stage = cls is Workflow and find_spec("pyspark")
        return object.__new__(Workflow._stage_class(False) if is_stage else cls)

    def __init__(
        self,
        columns: Selection,
        *,
        work_dir: str | os.PathLike[str] | None = None,
        broadcast_bytes: int = BROADCAST_BYTES,
    ) -> None:
        self._plan = Plan(Columns.of(columns).features)
        if not self._plan.outputs:
            raise ValueError("A workflow needs some columns.")
        self._work_dir = None if work_dir is None else os.fspath(work_dir)
        self._broadcast_bytes = options.integer("broadcast_bytes", broadcast_bytes, 0)
        computations = [step.computation for step in Plan(self._plan.outputs, fitting=True).steps]
        self._given_tables = [
            x for w in computations for x in vars(w).values() if isinstance(x, Table)
        ]
        self._fitted: Fitted | None = None
        self._program: Program | None = None
        self._unlabelled: dict[tuple[frozenset[str], ...], Workflow] = {}

    def fit(
        self, df: Any, params: Any = None, *, profile: bool | str | Sequence[str] = False
    ) -> Workflow:
        """Fits it afresh on a Spark DataFrame or, with no Spark, on a table in memory. It returns a
        copy that later fits leave alone. `params` is Spark ML's, and fitting reads none.

        `profile` also keeps a profile of every input column, or of those named, for
        `twinudf.ml.drift`. It reads the data twice more.
        """
        inputs = Plan(self._plan.outputs, fitting=True).inputs
        names = inputs if profile is True else options.listed(profile or [])
        check_present(names, inputs, "The workflow's input")
        fitted = self._fit_more(df, Fitted(), list(dict.fromkeys(names)))
        return _create(self._plan.outputs, fitted, self._work_dir, self._broadcast_bytes)

    def partial_fit(self, df: Any) -> Workflow:
        """Adds more data. Statistics and the profile cover all of it, and vocabularies grow while
        old ids stay."""
        before = self._fitted or Fitted()
        self._fit_more(df, before, _profiled(before))
        return self

    def _fit_more(self, df: Any, before: Fitted, profiled: Sequence[str]) -> Fitted:
        data: passes.TrainingData
        if is_spark_frame(df):
            from twinudf.features.engines.spark.fit import SparkData

            data = SparkData(self._workspace(df.sparkSession), df)
        else:
            data = MemoryData(df)
            self._read_given_tables()
        outputs = self._plan.outputs if before.types else _with_snapshots(self._plan.outputs)
        fitted = passes.fit(outputs, data, before)
        if profiled:
            profile = profiling.take(outputs, data, fitted, profiled)
            fitted = replace(fitted, profile=profile)
        self._read_given_tables()
        self._plan = Plan(outputs)
        self._fitted, self._program, self._unlabelled = fitted, None, {}
        return fitted

    def transform(self, data: Any, params: Any = None, *, training: bool | None = None) -> Any:
        """The output columns of a Spark DataFrame or, with no Spark, of a table in memory.

        TargetEncoding is out of fold if the data has its target. `training` decides that instead.
        Data with no label gives all the outputs but the label.
        """
        given = names_of(data)
        workflow = self._without_labels({*self._plan.inputs}.difference(given))
        if not is_spark_frame(data):
            return workflow._in_zone_of(data)._memory_program().transform(data, training)
        from twinudf.features.engines.spark.transform import transform

        space = self._workspace(data.sparkSession)
        return transform(space, workflow._output_plan(), workflow._state(), data, training=training)

    def _in_zone_of(self, data: Any) -> Workflow:
        """One that runs with no fit has no time zone, and takes that of each table in memory."""
        plan = self._plan
        if self._fitted or not any(step.computation.needs_context for step in plan.steps):
            return self
        given = MemoryData(data)
        if passes.zone_of(plan, given.types(plan.inputs, self._state()), given) == "UTC":
            return self
        return _create(plan.outputs, None, self._work_dir, self._broadcast_bytes).fit(data)

    def _without_labels(self, absent: Collection[str], named: Collection[str] = ()) -> Workflow:
        """One that does not need those of the `absent` columns that are only labels."""
        if not absent:
            return self
        named = frozenset([*named, *self._named_labels()])
        if (key := (frozenset(absent), named)) not in self._unlabelled:
            outputs, fitted = labels.without(self._plan.outputs, self._fitted, absent, named)
            if not outputs:
                return self
            self._unlabelled[key] = _create(outputs, fitted, self._work_dir, self._broadcast_bytes)
        return self._unlabelled[key]

    def _named_labels(self) -> Collection[str]:
        """Outputs that are known to be labels from outside the workflow."""
        return ()

    def fit_transform(self, df: Any, *, profile: bool | str | Sequence[str] = False) -> Any:
        return self.fit(df, profile=profile).transform(df, training=True)

    def inverse_transform(self, data: Any) -> Any:
        """Turns Categorify's ids back into values, in the columns that are named as its outputs.

        The ids for padding, NULL and unseen values give NULL. Other columns stay as they are.
        """
        schema, given = self.output_schema, names_of(data)
        encoded = [name for name, field in schema.items() if field.encoding]
        names = [name for name in encoded if name in given]
        if not names:
            raise ValueError(f"The data has none of the columns that hold ids: {encoded}.")
        check_present(names, given)
        if not is_spark_frame(data):
            return inverse.inverse_transform(schema, data, names)
        from twinudf.features.engines.spark.transform import inverse_transform

        return inverse_transform(self._workspace(data.sparkSession), schema, data, names)

    def vocabulary(self, name: str, spark: SparkSession | None = None) -> Any:
        """An output column's `id` and `value`, or a combination's parts: as a PyArrow table in the
        order of the ids or, given `spark`, as a DataFrame."""
        encoding = self.output_schema[name].encoding
        if not encoding:
            raise ValueError(f"The column {name!r} does not hold Categorify's ids.")
        table, names = encoding.vocabulary, ["id", *encoding.parts]
        if spark:
            return self._workspace(spark).read(table).select("id", *table.keys).toDF(*names)
        rows: pa.Table = table.read().select(["id", *table.keys]).sort_by("id")
        return rows.rename_columns(names)

    @property
    def input_schema(self) -> Schema:
        """The columns that `transform` needs."""
        return Schema(
            Field(name, self._need_fit().types[name]) for name in self._output_plan().inputs
        )

    @property
    def output_names(self) -> list[str]:
        """Known before fitting, except for those that DropLowCardinality then leaves out."""
        plan = self._output_plan() if self._fitted else self._plan
        return [feature.name for feature in plan.outputs]

    @property
    def function_names(self) -> list[str]:
        """What `load` must be given as `allow_functions`, once this workflow is saved."""
        return codec.function_names(self._plan.outputs)

    @property
    def output_schema(self) -> Schema:
        fitted = self._need_fit()
        return self._output_plan().schema(fitted.types, fitted.states)

    @property
    def profile(self) -> Mapping[str, ColumnProfile]:
        """By input column."""
        if not self._need_fit().profile:
            raise ValueError("This workflow has no profile. Fit it with profile=True.")
        return self._need_fit().profile

    def select(self, names: str | Sequence[str]) -> Workflow:
        """A copy with only these outputs."""
        kept = Columns(tuple((f,) for f in self._plan.outputs))[options.listed(names)].features
        fitted = self._fitted
        if fitted:
            inputs, steps = Plan(kept).inputs, Plan(kept, fitting=True).steps
            profile = {name: p for name, p in fitted.profile.items() if p.column in inputs}
            folds = fitted.folds if any(step.computation.needs_identity for step in steps) else None
            fitted = replace(fitted, profile=profile, folds=folds)
        return _create(kept, fitted, self._work_dir, self._broadcast_bytes)

    def remove_inputs(self, names: str | Sequence[str]) -> Workflow:
        """A copy with no output that needs these columns, such as the label when serving."""
        gone = options.listed(names)
        check_present(gone, Plan(self._plan.outputs, fitting=True).inputs, "The workflow's input")
        kept = [f for f in self._plan.outputs if set(gone).isdisjoint(Plan([f]).inputs)]
        if not kept:
            raise ValueError(f"Every output needs one of {gone}, for its values or its rows.")
        return self.select([feature.name for feature in kept])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes JSON and Parquet into a folder. It replaces a workflow that is there, which stays
        whole if this fails, and leaves all other files."""
        body, tables = codec.encode(self._plan.outputs, self._fitted)
        self._read_given_tables()
        body["broadcast_bytes"] = self._broadcast_bytes
        saved.save(Location.of(path), body, tables, self._copy_large)

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        *,
        allow_functions: bool | Collection[str] = False,
        work_dir: str | os.PathLike[str] | None = None,
    ) -> Workflow:
        """`allow_functions` names the functions and SQL expressions of LambdaOp and Filter that may
        run, as `function_names` does, or is True for any. The result does not need the folder."""
        folder = Location.of(path)
        allowed = [allow_functions] if isinstance(allow_functions, str) else allow_functions
        body, tables = saved.load(folder, partial(_own_copy, work_dir))
        try:
            outputs, fitted = codec.decode(body, tables, allowed)
        except (LookupError, TypeError, ValueError) as error:
            raise saved.damaged(folder, f"a step cannot be read ({error!r})") from error
        return _create(outputs, fitted, work_dir, body["broadcast_bytes"])

    def _as(self, kind: type[Workflow]) -> Workflow:
        return _create(
            self._plan.outputs, self._fitted, self._work_dir, self._broadcast_bytes, kind
        )

    def _need_fit(self) -> Fitted:
        if self._fitted is None:
            raise ValueError("This workflow has not been fitted. Call fit first.")
        return self._fitted

    def _output_plan(self) -> Plan:
        if not self._plan.drops_columns:
            return self._plan
        return self._plan.without_dropped(self._need_fit().types, self._need_fit().states)

    def _state(self) -> Fitted:
        """A workflow in which nothing learns runs with no fit."""
        learns = any(step.computation.learns for step in self._plan.steps)
        return self._need_fit() if learns else self._fitted or Fitted()

    def _in_memory(self) -> Program:
        """For a server, whose batches hold any rows that happen to come together."""
        for step in self._plan.steps:
            if step.computation.needs_other_rows:
                raise TypeError(
                    f"{step.computation.title} needs the other rows of each group, so it cannot be "
                    "served. Keep that step in a workflow of its own."
                )
        return self._memory_program()

    def _memory_program(self) -> Program:
        if not self._program:
            self._read_given_tables()
            self._program = Program(self._output_plan(), self._state())
        return self._program

    def _workspace(self, spark: SparkSession) -> Workspace:
        from twinudf.features.engines.spark.workspace import Workspace

        return Workspace(spark, self._work_dir, self._broadcast_bytes)

    def _read_given_tables(self) -> None:
        """Stores those that are still the user's DataFrames."""
        for table in self._given_tables:
            if table.pending:
                self._workspace(table.pending.frame.sparkSession).stored(table)

    def _copy_large(self, table: Table, folder: Location) -> Stored:
        spark = _active_session()
        return self._workspace(spark).copy(table, folder) if spark else table.write(folder)


def _active_session() -> Any:
    sessions = sys.modules.get("pyspark.sql")
    return sessions and sessions.SparkSession.getActiveSession()


def _own_copy(work_dir: str | os.PathLike[str] | None, table: Table) -> Table:
    """Of a saved table. Executors copy one that is not on this machine, if they have a folder."""
    assert table.stored
    if not table.stored.folder.is_local and (spark := _active_session()):
        from twinudf.features.engines.spark.workspace import Workspace

        with suppress(SetupError):
            space = Workspace(spark, None if work_dir is None else os.fspath(work_dir), 0)
            return Table(table.types, space.copy(table))
    return Table(table.types, Copy(table.stored.contents(), table.stored.columns))


def _with_snapshots(outputs: Sequence[Feature]) -> list[Feature]:
    """What is fitted must not follow later changes to the values that its functions capture."""
    taken: dict[int, Any] = {}

    def take(function: Callable[..., Any]) -> Any:
        if id(function) not in taken:
            taken[id(function)] = snapshots.take(function)
        return taken[id(function)]

    return Plan(outputs, fitting=True).with_computations(lambda step: step.with_snapshot(take))


def _profiled(fitted: Fitted) -> list[str]:
    return list(dict.fromkeys(profile.column for profile in fitted.profile.values()))


def _create(
    outputs: Sequence[Feature],
    fitted: Fitted | None,
    work_dir: str | os.PathLike[str] | None,
    broadcast_bytes: int,
    kind: type[Workflow] = Workflow,
) -> Workflow:
    """A process that serves a workflow must not import PySpark for it."""
    if kind is Workflow and sys.modules.get("pyspark"):
        kind = Workflow._stage_class(fitted is not None)
    workflow = object.__new__(kind)
    columns = Columns(tuple((feature,) for feature in outputs))
    kind.__init__(workflow, columns, work_dir=work_dir, broadcast_bytes=broadcast_bytes)
    workflow._fitted = fitted
    return workflow
