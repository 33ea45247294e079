"""The one call through which every function of twinudf.functions reaches Spark."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, TypeAlias

from pyspark.errors import AnalysisException
from pyspark.sql import Column, SparkSession
from pyspark.sql import functions as F

from twinudf.catalogue import FUNCTIONS, PREFIX, Function
from twinudf.compute.constants import Constant
from twinudf.extras import Deferred
from twinudf.spark import result_types
from twinudf.spark.registration import ensure_registered
from twinudf.spark.state import Registration, registration_of

if TYPE_CHECKING:
    from twinudf.compute.twins import Twins
    from twinudf.spark import python_routes
else:
    python_routes = Deferred("twinudf.spark.python_routes")

ColumnOrName: TypeAlias = Column | str
ColumnOrNumber: TypeAlias = Column | str | float
ColumnOrVector: TypeAlias = Column | str | Iterable[float]

_NAME = "_twinudf_name"


def call(name: str, *arguments: ColumnOrVector | float, options: Sequence[object] = ()) -> Column:
    function = FUNCTIONS[name]
    function.encode(options)  # refuses a bad one now
    spark = SparkSession.active()
    passed = [_argument(function, i, argument) for i, argument in enumerate(arguments)]
    constants = [isinstance(argument, Constant) for argument in passed]
    has_vector = any(constants) and function.takes_vector(0)
    registration = ensure_registered(spark)

    if registration.route == "jvm":
        column = F.call_function(PREFIX + name, *map(_as_column, passed), *map(F.lit, options))
        # Spark would name the column after every element of a constant vector.
        return column.alias(name) if has_vector else column
    if all(constants):
        passed[0] = _as_column(passed[0])
    column = python_routes.column(spark, registration, function, passed, options)
    column = column.alias(name) if has_vector else _named(column, name, passed)
    return result_types.mark(column, function, passed[0])


def check_columns(pair: str, arguments: Sequence[object]) -> None:
    if not arguments or not all(map(_is_column, arguments)):
        raise TypeError(f"{pair} takes columns or their names. {pair}.func takes values.")


def call_pair(pair: Twins, arguments: Sequence[ColumnOrName]) -> Column:
    spark = SparkSession.active()
    registration = registration_of(spark) or Registration("jvm", "auto")
    columns = [F.col(argument) if isinstance(argument, str) else argument for argument in arguments]
    result = python_routes.pair_column(spark, registration, pair, columns)
    return _named(result, pair.name, columns)


def _named(column: Column, function: str, arguments: Sequence[object]) -> Column:
    """Named as Spark names a call, and not after the expression that gives it its type."""
    name = f"{function}({', '.join(map(_name_of, arguments))})"
    column = column.alias(name)
    vars(column)[_NAME] = name
    return column


def _name_of(column: object) -> str:
    if isinstance(column, Constant):
        return str(column.value)
    try:
        text = vars(column).get(_NAME) or repr(column).removeprefix("Column<'").removesuffix("'>")
    except AnalysisException:  # Spark 3.5 cannot print some expressions before they are resolved
        return "_"
    return str(text)


def _is_column(argument: object) -> bool:
    # In Spark 3.5, Connect's Column is no Column.
    return isinstance(argument, str) or hasattr(type(argument), "isNotNull")


def _argument(function: Function, position: int, argument: Any) -> Column | Constant:
    if isinstance(argument, str) and function.parameters[position] in function.literals:
        return Constant(argument)
    if isinstance(argument, Real) and function.takes(position)[0].is_number:
        return F.lit(int(argument) if isinstance(argument, Integral) else float(argument))
    if _is_column(argument):
        return F.col(argument) if isinstance(argument, str) else argument
    what = f"{function.name}: {function.parameters[position]}"
    if not function.takes_vector(position):
        raise TypeError(f"{what} must be a column or its name, got {type(argument).__name__}.")
    if hasattr(argument, "toArray"):  # Spark ML's vectors
        argument = argument.toArray()
    if not isinstance(argument, Iterable) or isinstance(argument, bytes | dict | set):
        raise TypeError(
            f"{what} must be a column, its name or a list of numbers, "
            f"got {type(argument).__name__}."
        )
    elements = list(argument)
    for element in elements:
        if element is not None and not isinstance(element, Real):
            raise TypeError(f"{what} must hold numbers, got {type(element).__name__}.")
    return Constant(tuple(None if element is None else float(element) for element in elements))


def _as_column(argument: Column | Constant) -> Column:
    if not isinstance(argument, Constant):
        return argument
    if not isinstance(argument.value, tuple):
        return F.lit(argument.value)
    # One SQL expression, since F.lit would call the JVM for each element.
    return F.expr(f"array({', '.join(map(_double_literal, argument.value))})")


def _double_literal(value: float | None) -> str:
    if value is None:
        return "NULL"
    text = repr(value)
    return f"{text}D" if text[-1].isdigit() else f"CAST('{text}' AS DOUBLE)"
