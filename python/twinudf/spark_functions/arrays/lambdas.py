"""Makes the body of one of Spark's lambdas into a function of the compiled subset.

Each part becomes a function of the columns and the lambda's variables, which gives None for NULL.
A part on which Spark would fail hands its row over.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Any, TypeAlias

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.registry import inline
from twinudf.spark_functions.arrays import operators
from twinudf.spark_functions.expression import Expression, UnsupportedArguments
from twinudf.spark_functions.table import RowFunction

Part: TypeAlias = Callable[[Any, Any], Any]
LEFT_TO_SPARK = (
    "a lambda with more than arithmetic on integers and floats, comparisons, conditions, numeric "
    "casts, structs, `coalesce`, `greatest`, `least`, `abs`, `sqrt`, `concat`, `length` and `size`"
)


def compiled(function: Expression) -> Part:
    """It takes the columns, and a tuple of the lambda's arguments."""
    body, *variables = function.children
    places = {variable.number: place for place, variable in enumerate(variables)}

    def part_of(node: Expression) -> Part:
        if node.is_constant:
            return _constant(node.value)
        if node.name == "BoundReference":
            return _column(node.number)
        if node.name == "NamedLambdaVariable":
            return _variable(places[node.number])
        if node.name == "LambdaFunction":
            raise UnsupportedArguments("a lambda inside a lambda")
        parts = [*map(part_of, node.children)]
        if node.name in _OF_ANY_VALUES:
            return _OF_ANY_VALUES[node.name](*parts)
        if node.name == "In":
            equals = _unless_either_is_null(operators.equality(node.children[0]))
            return reduce(_logical(True), (_of_two(equals, parts[0], one) for one in parts[1:]))
        if node.name in ("Greatest", "Least"):
            choose = operators.extreme(node)
            return reduce(lambda a, b: _of_two(choose, a, b), parts)
        operation = operators.operation_of(node)
        if len(parts) == 1 and node.name != "Concat":
            return _unless_null(operation, parts[0])
        return reduce(lambda a, b: _of_two(_unless_either_is_null(operation), a, b), parts)

    return part_of(body)


def _constant(value: Any) -> Part:
    return inline(lambda columns, variables: value)


def _column(number: int) -> Part:
    return inline(lambda columns, variables: columns[number])


def _variable(place: int) -> Part:
    return inline(lambda columns, variables: variables[place])


def _unless_null(operation: RowFunction, part: Part) -> Part:
    @inline
    def evaluate(columns: Any, variables: Any) -> Any:
        value = part(columns, variables)
        return None if value is None else operation(value)

    return evaluate


def _unless_either_is_null(operation: RowFunction) -> RowFunction:
    return inline(lambda a, b: None if a is None or b is None else operation(a, b))


def _of_two(operation: RowFunction, left: Part, right: Part) -> Part:
    return inline(
        lambda columns, variables: operation(left(columns, variables), right(columns, variables))
    )


def _is_null(part: Part) -> Part:
    return inline(lambda columns, variables: part(columns, variables) is None)


def _is_not_null(part: Part) -> Part:
    return inline(lambda columns, variables: part(columns, variables) is not None)


def _logical(decides: bool) -> Callable[[Part, Part], Part]:
    def joined(left: Part, right: Part) -> Part:
        @inline
        def evaluate(columns: Any, variables: Any) -> Any:
            a = left(columns, variables)
            if a is not None and a == decides:
                return decides
            b = right(columns, variables)
            return b if a is not None or (b is not None and b == decides) else None

        return evaluate

    return joined


def _case(*parts: Part) -> Part:
    """Each condition and its value, and then perhaps the value for ELSE."""
    branches = [*zip(parts[::2], parts[1::2], strict=False)]
    otherwise = parts[-1] if len(parts) % 2 else _constant(None)

    @inline
    def evaluate(columns: Any, variables: Any) -> Any:
        for condition, value in p.unrolled(branches):
            if condition(columns, variables):
                return value(columns, variables)
        return otherwise(columns, variables)

    return evaluate


def _coalesce(first: Part, *others: Part) -> Part:
    rest = _coalesce(*others) if others else _constant(None)

    @inline
    def evaluate(columns: Any, variables: Any) -> Any:
        value = first(columns, variables)
        return rest(columns, variables) if value is None else value

    return evaluate


def _struct(*names_and_parts: Part) -> Part:
    parts = names_and_parts[1::2]
    return inline(
        lambda columns, variables: p.map_tuple(lambda part: part(columns, variables), parts)
    )


_OF_ANY_VALUES: dict[str, Callable[..., Part]] = {
    "IsNull": _is_null,
    "IsNotNull": _is_not_null,
    "And": _logical(False),
    "Or": _logical(True),
    "If": _case,
    "CaseWhen": _case,
    "Coalesce": _coalesce,
    "CreateNamedStruct": _struct,
}
