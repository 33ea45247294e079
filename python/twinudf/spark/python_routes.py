"""The arrow and pandas routes: the functions as UDFs that Python workers run."""

from __future__ import annotations

import re
import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import Any

from twinudf.extras import require

require("A route through Python workers", "arrow")

import pyarrow as pa
import pyspark
from pyspark.sql import Column, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as sql_types
from pyspark.sql.pandas.types import from_arrow_type

from twinudf.catalogue import FUNCTIONS, PREFIX, Function, Kind
from twinudf.catalogue.options import Choice
from twinudf.compute.constants import Constant
from twinudf.compute.twins import Twins
from twinudf.deploy.settings import ALLOC_FRACTION, COLUMNAR_INPUT
from twinudf.errors import SetupError
from twinudf.native.column import ARROW_TYPES
from twinudf.spark import pandas_losses, result_types
from twinudf.spark.jar import has_plugin
from twinudf.spark.state import PAIR, Registration, is_local, version_of
from twinudf.spark.worker import FRACTION, WITH_NANS, CatalogueFunction, Compute, Worker


def best_route(spark: SparkSession) -> str:
    return "arrow" if version_of(spark) >= (4, 1) and hasattr(F, "arrow_udf") else "pandas"


def check(spark: SparkSession, registration: Registration) -> None:
    require(f"The {registration.route} route", registration.route)
    if registration.route == "arrow" and best_route(spark) != "arrow":
        raise SetupError(
            f"The arrow route needs Spark 4.1 or newer, got Spark {spark.version} and PySpark "
            f'{pyspark.__version__}. Pass route="pandas".'
        )
    if (
        registration.device == "gpu"
        and has_plugin(spark)
        and not spark.conf.get(ALLOC_FRACTION, None)
    ):
        warnings.warn(
            "The RAPIDS plugin takes nearly all of the GPU's memory, and Python workers need some. "
            f"Start Spark with {ALLOC_FRACTION}=0.8.",
            stacklevel=3,
        )


def install(spark: SparkSession, registration: Registration, free: Sequence[str]) -> Registration:
    """Registers each function under its prefixed name and, if that is `free`, its bare one."""
    # Spark 3.5 lacks try_url_decode, and runs on no Java that is strict.
    probe = "SELECT try_url_decode('%+1') IS NOT NULL"
    lenient = version_of(spark) < (4, 0) or spark.sql(probe).collect()[0][0]
    names = {PREFIX + name: name for name in FUNCTIONS} | {name: name for name in free}
    replaced = names.keys() & registration.names.keys()
    registration = replace(registration, lenient_escapes=lenient, names=registration.names | names)
    # SQL cannot pack its arguments for pandas, so it takes Arrow wherever Spark has it.
    in_sql = replace(registration, route=best_route(spark))
    for sql_name, name in names.items():
        options = _options(spark, registration, FUNCTIONS[name])
        compute: Compute = CatalogueFunction(name, options)
        if in_sql.route == "pandas":
            compute = partial(pandas_losses.refusing, name, compute)
        if sql_name in replaced:  # Spark would log a warning for each
            spark.sql(f"DROP TEMPORARY FUNCTION IF EXISTS {sql_name}")
        spark.udf.register(sql_name, _udf(spark, in_sql, name, compute, _declared(name)))
    return registration


def column(
    spark: SparkSession,
    registration: Registration,
    function: Function,
    arguments: Sequence[Column | Constant],
    options: Sequence[object],
) -> Column:
    constants = {i: a for i, a in enumerate(arguments) if isinstance(a, Constant)}
    columns = {i: a for i, a in enumerate(arguments) if not isinstance(a, Constant)}
    packed = registration.route == "pandas"
    passed = [
        part for i, c in columns.items() for part in (pack(function, i, c) if packed else [c])
    ]
    name = function.name
    numbers = _options(spark, registration, function, options)
    compute = CatalogueFunction(name, numbers, constants, packed)
    result = _udf(spark, registration, name, compute, _declared(name))(*passed)
    if packed and function.signatures[-1].result is Kind.DOUBLE_ARRAY:  # pandas made NULL of NaN
        result = F.transform(result, lambda element: F.coalesce(element, F.lit(float("nan"))))
    return result_types.with_result_type(function, columns, result)


def pack(function: Function, position: int, argument: Column) -> list[Column]:
    """The argument in a form that survives pandas, which holds no invalid UTF-8, does not tell NULL
    from NaN, and makes floats of integers that have a NULL among them."""
    kind = function.takes(position)[-1]
    if kind is Kind.STRING and not result_types.is_ours(argument):
        return [result_types.checked(function, position, argument).cast("string").cast("binary")]
    if kind is Kind.LONG:
        return [result_types.checked(function, position, argument).cast("string")]
    if kind is Kind.DOUBLE:
        number = result_types.checked(function, position, argument).cast("double")
        return [number, F.isnan(number)]
    if kind not in WITH_NANS:
        return [argument]
    doubles = argument.cast("array<double>")
    has_nan = F.array_contains(doubles, float("nan"))
    return [argument, F.when(has_nan, F.transform(doubles, lambda element: F.isnan(element)))]


def pair_udf(spark: SparkSession, registration: Registration, pair: Twins) -> Any:
    """For SQL. Where Spark has no Arrow UDF, only a pickled one gets the values as they are."""
    if best_route(spark) == "arrow":
        return _pair_udf(spark, registration, pair, pair.compute)
    if registration.device == "gpu":
        compute = partial(pandas_losses.refusing_gaps, pair.name, pair.compute)
        return _pair_udf(spark, registration, pair, compute)

    def row(*values):  # type: ignore[no-untyped-def]  # Spark would read hints for its type
        return pair.compute(*([value] for value in values), device="cpu")[0]

    row.__name__ = PREFIX + name_of(pair)
    return F.udf(row, pair.return_type, useArrow=False)


def pair_column(
    spark: SparkSession, registration: Registration, pair: Twins, columns: Sequence[Column]
) -> Column:
    """For pandas, numbers also travel as text, which keeps NaN and each digit of an integer."""
    compute: Compute = pair.compute
    if best_route(spark) == "pandas":
        kinds = [F.typeof(column) for column in columns]
        texts = [
            F.when(kind.rlike(r"^(array<)?(\w*int|float|double)>?$"), column.cast("string"))
            for kind, column in zip(kinds, columns, strict=True)
        ]
        compute = partial(pandas_losses.restored, pair.name, compute)
        columns = [*columns, *texts, *kinds]
    result: Column = _pair_udf(spark, registration, pair, compute)(*columns)
    return result


def _pair_udf(
    spark: SparkSession, registration: Registration, pair: Twins, compute: Compute
) -> Any:
    registration = replace(registration, route=best_route(spark))
    return _udf(spark, registration, name_of(pair), compute, pair.return_type)


def name_of(pair: Twins) -> str:
    """Its name in a plan, from which `explain` can tell that it is a pair."""
    return PAIR + re.sub(r"\W", "", pair.name)


def _udf(
    spark: SparkSession, registration: Registration, name: str, compute: Compute, result: Any
) -> Any:
    require(f"The {registration.route} route", registration.route)
    if spark.version.startswith("4.2.0"):
        spark.conf.set(COLUMNAR_INPUT, "false")
    worker = Worker(compute, registration.route, registration.device, is_local(spark))

    def batch(*columns):  # type: ignore[no-untyped-def]  # Spark would read hints for its type
        return worker(*columns)

    # `explain` reads the device from the name, since the session's may have changed by then.
    batch.__name__ = (
        PREFIX + name + ("" if registration.device == "auto" else f"_on_{registration.device}")
    )
    return getattr(F, f"{registration.route}_udf")(batch, result)


def _options(
    spark: SparkSession,
    registration: Registration,
    function: Function,
    given: Sequence[object] = (),
) -> list[int]:
    numbers = function.encode(given)
    for place, (option, value) in enumerate(zip_longest(function.options, given)):
        if isinstance(option, Choice) and option.setting and value is None:
            numbers[place] = str(spark.conf.get(option.setting, "true")).strip().lower() == "false"
    return numbers + [registration.lenient_escapes] * function.follows_the_jvm


def _declared(name: str) -> sql_types.DataType:
    result = FUNCTIONS[name].signatures[-1].result
    kind = pa.decimal128(*FRACTION) if result is Kind.DECIMAL else ARROW_TYPES[result]
    return from_arrow_type(kind)
