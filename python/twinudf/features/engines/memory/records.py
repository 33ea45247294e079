"""What each step that learns adds to its tallies: the twins of `Computation.records`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import singledispatch

import pyarrow as pa
import pyarrow.compute as pc

from twinudf.features import arrays
from twinudf.features.datatypes import DOUBLE, element, is_list
from twinudf.features.engines.memory.tallies import Record
from twinudf.features.graph.computation import Computation
from twinudf.features.ops.categories import Encode
from twinudf.features.ops.missing import FillMedian
from twinudf.features.ops.numbers import Normalize, NormalizeMinMax
from twinudf.features.ops.single_table import SingleTable
from twinudf.features.ops.sizes import ReduceDtypeSize, ValueCount
from twinudf.features.ops.statistics import KeyCount, KeyStatistics, TargetMean

_Arrays = Sequence[pa.Array]
_Records = dict[str, list[Record]]


@singledispatch
def records_of(
    computation: Computation, inputs: _Arrays, fit_inputs: _Arrays, identity: pa.Array
) -> _Records:
    """By the name of the tally. `identity` is None unless the computation needs it."""
    raise TypeError(f"{computation.title} can be fitted only in Spark. Pass a Spark DataFrame.")


@records_of.register(Encode)
def _categories(
    computation: Encode, inputs: _Arrays, fit_inputs: _Arrays, identity: pa.Array
) -> _Records:
    keys = [arrays.each(x, arrays.key) for x in inputs]
    return {"counts": [Record(keys)] if computation.combo else [Record([key]) for key in keys]}


@records_of.register(FillMedian)
def _values(
    computation: Computation, inputs: _Arrays, fit_inputs: _Arrays, identity: pa.Array
) -> _Records:
    return {"counts": [Record([arrays.each(inputs[0], lambda x: arrays.key(arrays.finite(x)))])]}


@records_of.register(Normalize)
@records_of.register(NormalizeMinMax)
def _moments(
    computation: Computation, inputs: _Arrays, fit_inputs: _Arrays, identity: pa.Array
) -> _Records:
    return {"moments": [Record((), arrays.each(inputs[0], arrays.finite))]}


@records_of.register(KeyCount)
@records_of.register(KeyStatistics)
def _by_key(
    computation: Computation, inputs: _Arrays, fit_inputs: _Arrays, identity: pa.Array
) -> _Records:
    value = arrays.finite(fit_inputs[0]) if fit_inputs else None
    return {"keys": [Record(list(map(arrays.key, inputs)), value)]}


@records_of.register(TargetMean)
def _targets(
    computation: TargetMean, inputs: _Arrays, fit_inputs: _Arrays, identity: pa.Array
) -> _Records:
    records = _by_key(computation, inputs, fit_inputs, identity)
    keys, target = records["keys"][0]
    records["overall"] = [Record((), target)]
    if computation.needs_identity:
        hashes = arrays.xxhash64([identity, arrays.constant(computation.seed, len(identity))])
        records["folds"] = [
            Record([*keys, pa.array(hashes.to_numpy() % computation.folds)], target)
        ]
    return records


@records_of.register(SingleTable)
def _parts(
    computation: SingleTable, inputs: _Arrays, fit_inputs: _Arrays, identity: pa.Array
) -> _Records:
    return {
        part.key(name): records
        for part in computation.parts()
        if part.encode.learns
        for name, records in _categories(part.encode, inputs[part.inputs], (), identity).items()
    }


@records_of.register(ValueCount)
def _lengths(
    computation: Computation, inputs: _Arrays, fit_inputs: _Arrays, identity: pa.Array
) -> _Records:
    (x,) = inputs
    lengths = pc.list_value_length(x) if is_list(x.type) else pa.nulls(len(x))
    return {"moments": [Record((), lengths.cast(DOUBLE))]}


@records_of.register(ReduceDtypeSize)
def _integers(
    computation: Computation, inputs: _Arrays, fit_inputs: _Arrays, identity: pa.Array
) -> _Records:
    (x,) = inputs
    is_integer = pa.types.is_integer(element(x.type))
    values = arrays.each(x, arrays.finite) if is_integer else pa.nulls(len(x), DOUBLE)
    return {"moments": [Record((), values)]}
