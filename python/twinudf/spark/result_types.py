"""Gives a Python UDF's column the result type of the jvm route.

A Python UDF declares one result type before its arguments' types are known. But `typeof` is a
constant, `named_struct` takes constants as field names and `round` as its scale. So these
expressions choose by type while Spark analyses the query, and its optimizer then removes them.
"""

from __future__ import annotations

from collections.abc import Mapping

from pyspark.sql import Column
from pyspark.sql import functions as F

from twinudf.catalogue import Function, Kind

_TYPE_NAMES = {
    Kind.STRING: r"STRING.*|(VAR)?CHAR\(.*",
    Kind.BINARY: "BINARY",
    Kind.LONG: "(TINY|SMALL|BIG)?INT",
    Kind.DOUBLE: r"(TINY|SMALL|BIG)?INT|FLOAT|DOUBLE|DECIMAL\(.*",
    Kind.FLOAT_ARRAY: "ARRAY<(FLOAT|VOID)>",
}
_MODEL = "_twinudf_model"


def is_ours(column: Column) -> bool:
    return _MODEL in vars(column)


def mark(column: Column, function: Function, first: object) -> Column:
    """Notes on a result a small expression of the same type. A call around it asks that one for its
    type, or each level of nesting would multiply the size of the expression."""
    result = function.signatures[-1].result
    if result is Kind.DECIMAL:
        vars(column)[_MODEL] = vars(first).get(_MODEL, first)
    elif all(signature.result is result for signature in function.signatures):
        vars(column)[_MODEL] = F.lit(None).cast(result.value)
    return column


def checked(function: Function, position: int, argument: Column) -> Column:
    """`argument`, or an AnalysisException that has our message for the name of a field."""
    dotless = function.wrong_type(position, "\0").replace(". C", "; c").rstrip(".")  # as names are
    before, after = dotless.split("\0")
    message = F.concat(F.lit(before), _type_of(argument), F.lit(after))
    parameter = function.parameters[position]
    allowed = "|".join(map(_pattern, function.takes(position)))
    name = F.regexp_replace(message, rf"^.*?, got ({allowed})\Q{after}\E$", parameter)
    return F.named_struct(name, argument).getField(parameter)


def with_result_type(function: Function, arguments: Mapping[int, Column], udf: Column) -> Column:
    models = {i: vars(argument).get(_MODEL, argument) for i, argument in arguments.items()}
    *narrower, widest = function.signatures
    result = _like_decimal(udf, models[0]) if widest.result is Kind.DECIMAL else udf
    if widest.result is Kind.QUALITY:  # a pandas UDF cannot return a NULL struct
        return F.when(arguments[0].isNotNull(), udf)
    for signature in reversed(narrower):
        if signature.result is not widest.result:
            fits = F.lit(True)
            for i, model in models.items():
                fits &= _type_of(model).rlike(f"^{_pattern(signature.arguments[i])}$")
            result = _choose(fits, udf.cast(signature.result.value), result)
    return result


def _like_decimal(fraction: Column, model: Column) -> Column:
    name = F.concat(F.typeof(model), F.lit("(10,0)"))  # the default, for other types

    def digits(group: int) -> Column:
        return F.regexp_extract(name, r"(\d+),(\d+)", group).cast("int")

    # Another type gets as far as the worker, whose error is the clearer.
    model = _choose(F.typeof(model).startswith("decimal"), model, F.lit(None))
    widened = F.when(F.lit(False), model).otherwise(F.call_function("round", fraction, digits(2)))
    # Rounding adds an integer digit. A type with none holds only fractions already.
    return _choose(digits(1) == digits(2), model, widened)


def _choose(constant: Column, if_true: Column, if_false: Column) -> Column:
    names = constant.cast("string"), (~constant).cast("string")
    return F.named_struct(names[0], if_true, names[1], if_false).getField("true")


def _type_of(column: Column) -> Column:
    return F.upper(F.typeof(column))


def _pattern(kind: Kind) -> str:
    return f"(VOID|{_TYPE_NAMES[kind]})"
