"""Rows' identities in Spark. `fitting.folds` explains them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from twinudf.features import sql
from twinudf.features.datatypes import DOUBLE, LONG
from twinudf.features.engines.spark.query import SparkQuery
from twinudf.features.engines.spark.workspace import Workspace
from twinudf.features.fitting import fold_samples, folds
from twinudf.features.fitting.folds import DIGEST_RANGE, Digest, Folds, Overlap
from twinudf.features.graph.computation import Record
from twinudf.features.graph.nodes import Step
from twinudf.features.inputs import frames
from twinudf.features.sql import Sql
from twinudf.features.storage.tables import Table

_IDENTITY = "identity"
_OF_A_UNIQUE_ROW = "xxhash64(content, 1)"
_NUMBER = "row_number() OVER (PARTITION BY content, label ORDER BY label)"
_PAIR = Sql("content", LONG), Sql("label", LONG)
_SHARES = {
    "of_keys": f"pmod(keys, {DIGEST_RANGE}L)",
    "of_contents": f"pmod(xxhash64(content, label), {DIGEST_RANGE}L)",
}


def identify_for_fitting(
    known: Folds, steps: Sequence[Step], query: SparkQuery, df: DataFrame
) -> None:
    """Gives the rows their identities, and keeps the columns that `records` reads. The repeats'
    numbers go on from those that are `known`, or equal labels would share a fold."""
    if not _hash(known, steps, query, df, is_training=True):
        return
    query.df = query.df.selectExpr("*", "count(*) OVER (PARTITION BY content) > 1 AS repeats")
    query.df = query.df.selectExpr("*", f"{_NUMBER} AS number")
    earlier = query.lookup(known.labels, _PAIR, ["count"])[0] if known.labels else "0L"
    repeat = _of_a_repeat(f"number + coalesce({earlier}, 0L)")
    query.df = query.df.withColumn(_IDENTITY, F.expr(f"IF(repeats, {repeat}, {_OF_A_UNIQUE_ROW})"))
    query.kept += ["content", "label", "keys", "repeats"]


def records() -> dict[str, list[Record]]:
    """The tallies for `learn`. Rows that do not repeat are counted under NULL."""
    content, label = (Sql(f"IF(repeats, {x}, NULL)", LONG) for x in _PAIR)
    shares = {name: Sql(sql.cast(x, DOUBLE), DOUBLE) for name, x in _SHARES.items()}
    return {
        "contents": [Record([content])],
        "labels": [Record([content, label])],
        "by_keys": [Record([Sql("keys", LONG)], shares["of_contents"])],
        **{name: [Record((), share)] for name, share in shares.items()},
    }


def learn(space: Workspace, known: Folds, tallies: Mapping[str, Table]) -> Folds:
    by_keys = space.read(tallies["by_keys"]).selectExpr("k0", "count", "bigint(min)")
    least = by_keys.orderBy("k0").limit(fold_samples.SAMPLE_SIZE).collect()
    contents = tallies["contents"]
    if space.is_small(contents):
        repeats = len(contents.read().drop_null())
    else:
        repeats = space.read(contents).where("k0 IS NOT NULL").count()
    return known.extended(tallies, least, has_repeats=bool(repeats))


def _sample(hashed: DataFrame) -> fold_samples.Sample:
    pairs = hashed.groupBy("keys").agg(F.count("*"), F.min(F.expr(_SHARES["of_contents"])))
    return pairs.orderBy("keys").limit(fold_samples.SAMPLE_SIZE).collect()


def identify(
    known: Folds, steps: Sequence[Step], is_training: bool, query: SparkQuery, df: DataFrame
) -> None:
    """Gives the rows their identities. It reads the data, to check that they are the right ones."""
    if not _hash(known, steps, query, df, is_training=is_training):
        return
    identity = _OF_A_UNIQUE_ROW
    if df.isStreaming:
        if known.contents:
            raise folds.ambiguous_rows_error("a stream's rows cannot be compared with them")
    elif "label" in query.df.columns:
        sample = partial(_sample, query.df)
        are_fitted = known.are_fitted_rows(*_compare(known, query), sample, is_training=is_training)
        if are_fitted and known.labels:
            query.df = query.df.selectExpr("*", f"{_NUMBER} AS number")
            (count,) = query.lookup(known.labels, _PAIR, ["count"])
            repeat = _of_a_repeat(f"pmod(number - 1, {count}) + 1")
            identity = f"IF({count} IS NULL, {_OF_A_UNIQUE_ROW}, {repeat})"
    query.df = query.df.withColumn(_IDENTITY, F.expr(identity))


def _of_a_repeat(number: str) -> str:
    """`number` is a BIGINT."""
    return f"xxhash64(content, label, {number})"


def _hash(
    known: Folds, steps: Sequence[Step], query: SparkQuery, df: DataFrame, *, is_training: bool
) -> bool:
    """Adds `content` and, if the targets are there, `label` and `keys`. Returns False if it has
    added the identity instead."""
    ours = frames.numbered(df)[1]
    query.identity = _IDENTITY
    for name, kind in frames.types_of(df, folds.grouped_inputs(steps)).items():
        known.read_as(name, kind, exactly=True)
    if not folds.of_input_rows(steps):
        query.df = query.df.withColumn(_IDENTITY, F.lit(0))
        return False

    hashed, targets = known.columns(df.columns, is_training=is_training)
    typed = [name for name in [*hashed, *targets] if name in known.types]
    values = {}
    for name, given in frames.types_of(df, typed).items():
        kind = known.read_as(name, given)
        if kind != given:
            column = F.col(ours[name]).cast(frames.spark_type(kind))
            query.df = query.df.withColumn(ours[name], column)
        values[name] = sql.each(Sql(ours[name], kind), partial(_normalized, name in known.keys))
    if known.by_order:
        identity = frames.identity(query.df, *([ours[n] for n in x] for x in (hashed, targets)))
        query.df = query.df.withColumn(_IDENTITY, identity)
        return False
    groups = {"content": hashed}
    if targets:
        groups |= {"label": targets, "keys": [n for n in typed if n in (*known.keys, *targets)]}
    query.df = query.df.selectExpr(
        "*", *(f"{sql.row_hash([values[n] for n in x])} AS {name}" for name, x in groups.items())
    )
    return True


def _normalized(exact: bool, x: Sql) -> str:
    """The same for a number, whatever its type."""
    kind = x.type
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        number = f"({sql.number(x)} + 0D)"
        return number if exact else f"({sql.cast(number, pa.float32())} + 0F)"
    return sql.cast(x, LONG) if pa.types.is_integer(kind) else x.text


def _compare(known: Folds, query: SparkQuery) -> tuple[Digest, Overlap | None]:
    """One job, which shuffles only hashes, and only if there were repeats."""
    sums = {"rows": "count(*)"} | {name: f"sum({share})" for name, share in _SHARES.items()}
    columns = [F.expr(f"{x} AS {name}") for name, x in sums.items()]
    if not (known.contents and known.labels):
        return Digest(*(x or 0 for x in query.df.agg(*columns).collect()[0])), None

    pairs = SparkQuery(query.space, query.df.groupBy("content", "label").agg(*columns))
    (size,) = pairs.lookup(known.contents, _PAIR[:1], ["count"])
    (count,) = pairs.lookup(known.labels, _PAIR, ["count"])
    matched = f"least(`rows`, coalesce({count}, 0L))"
    by_content = {name: f"sum(`{name}`)" for name in sums} | {
        "new_labels": f"sum(IF({size} IS NOT NULL AND {count} IS NULL, `rows`, 0L))",
        "extra": f"sum(IF({size} IS NOT NULL, `rows` - {matched}, 0L))",
        "absent": f"max({size}) - sum({matched})",
        "label_weight": f"sum(`rows` / {size})",
    }
    contents = pairs.df.groupBy("content").agg(
        *(F.expr(x).alias(name) for name, x in by_content.items())
    )
    totals = [x or 0 for x in contents.agg(*map(F.sum, by_content)).collect()[0]]
    return Digest(*totals[: len(sums)]), Overlap(*totals[len(sums) :])
