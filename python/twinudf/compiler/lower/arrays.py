"""Where NumPy's values differ from the others that a row holds."""

from __future__ import annotations

import ast
import importlib
import math
import operator
from collections.abc import Sequence
from typing import Any

from twinudf.compiler.library import registry, vectors
from twinudf.compiler.library.arrays import storage
from twinudf.compiler.lower import kinds
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.values import Value, constant

_ASK_THE_OBJECT = ("ceil", "floor", "trunc")
_TAKE_NUMBERS = (
    *(range, chr, registry.slice_of, list.pop),
    *(getattr(math, name) for name in dir(math) if name[0] != "_" and name not in _ASK_THE_OBJECT),
)
_TAKE_AN_INDEX = (operator.getitem, operator.setitem)


def is_scalar(kind: kinds.Kind) -> bool:
    return isinstance(kind, kinds.Record) and kind.python in storage.SCALARS


def is_array(kind: kinds.Kind) -> bool:
    return isinstance(kind, kinds.Record) and issubclass(kind.python, storage.Array)


def is_vector(kind: kinds.Kind) -> bool:
    return isinstance(kind, kinds.Record) and kind.python is storage.Vector


def any_is_numpy(*operands: Value) -> bool:
    return any(is_scalar(k) or is_array(k) for value in operands for k in value.kind.members)


def plain(flow: Flow, value: Value) -> Value:
    """With Python's own number in the place of a scalar."""
    if not any(map(is_scalar, value.kind.members)):
        return value
    return flow.each([value], lambda one: flow.call(storage.plain, one))


def may_change(flow: Flow, node: ast.expr, value: Value) -> bool:
    """Whether this is a name, and this an array that nothing else holds while it is changed."""
    alone = flow.context.scope.definition.changed_alone if is_array(value.kind) else ()
    return isinstance(node, ast.Name) and node.id in alone


def is_an_instance(flow: Flow, vector: Value, classes: tuple[Any, ...]) -> Value:
    """Only a row knows whether its vector is sparse."""
    linalg = importlib.import_module("pyspark.ml.linalg")
    dense, sparse = (
        issubclass(kind, classes) for kind in (linalg.DenseVector, linalg.SparseVector)
    )
    return flow.choose(
        flow.call(vectors.is_sparse, vector), lambda: constant(sparse), lambda: constant(dense)
    )


def as_taken(flow: Flow, target: object, arguments: Sequence[Value]) -> Sequence[Value]:
    """The arguments of a function that takes a scalar for the number that it is."""
    members = [kind for value in arguments for kind in value.kind.members]
    if not any(map(is_scalar, members)) or any(kind.tag == "bool_" for kind in members):
        return arguments
    if any(target is function for function in _TAKE_NUMBERS):
        return [plain(flow, value) for value in arguments]
    if any(target is function for function in _TAKE_AN_INDEX) and all(
        kinds.python_type(kind) in (type(None), list, tuple, str, bytes)
        for kind in arguments[0].kind.members
    ):
        return [arguments[0], plain(flow, arguments[1]), *arguments[2:]]
    return arguments
