"""Makes the catalogue's functions known to a session, by the best route that it allows."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from twinudf.catalogue import FUNCTIONS
from twinudf.deploy.machine import check_device, find_gpu
from twinudf.errors import SetupError
from twinudf.extras import Deferred
from twinudf.spark import bare_names, jar
from twinudf.spark.state import (
    FIRST_USE,
    Registration,
    activate,
    is_connect,
    is_local,
    registration_of,
)

if TYPE_CHECKING:
    from twinudf.compute.twins import Twins
    from twinudf.spark import python_routes
    from twinudf.spark.udf import CompiledUdf
else:
    python_routes = Deferred("twinudf.spark.python_routes")

ROUTES = ("jvm", "arrow", "pandas")

_pairs: dict[int, Twins] = {}  # to register them again when the route or the device changes


def register(
    spark: SparkSession,
    *,
    route: str | None = None,
    device: str | None = None,
    functions: Mapping[str, Twins | CompiledUdf] | None = None,
) -> None:
    """Registers each function as `twin_<name>`, and as `<name>` while the user has no function of
    that name.

    It works on a running session and is safe to repeat: what is left out stays as it was. With no
    `route` it tries "jvm", and warns if it must fall back to "arrow" or "pandas". `device` is where
    Python workers compute: "auto" (the default), "cpu" or "gpu". `functions` gives SQL names to
    pairs and to compiled UDFs.
    """
    _register(spark, route, device, functions, bare=True)


def _register(
    spark: SparkSession,
    route: str | None = None,
    device: str | None = None,
    functions: Mapping[str, Twins | CompiledUdf] | None = None,
    *,
    bare: bool = False,
) -> None:
    check_route(route)
    check_device(device or "auto")
    pairs, compiled = _by_kind(functions or {})
    before = registration_of(spark) or Registration("", "auto")
    wanted = replace(before, route=route or before.route, device=device or before.device)
    if route:
        wanted = replace(wanted, fallback="")
    if device == "gpu" and is_local(spark) and not is_connect(spark) and not find_gpu():
        raise SetupError("A GPU was asked for, and nvidia-smi finds none. Check the driver.")

    if bare:
        bare_names.watch(spark)
    if wanted.route in ("", "jvm"):
        wanted = _try_jar(spark, wanted, bare)
    if wanted.route == "jvm" and device == "gpu" and not jar.has_plugin(spark):
        raise SetupError(
            "A GPU was asked for, and the jvm route reaches it only through the RAPIDS plugin. "
            'Start Spark with `twinudf submit --device gpu`, or pass route="arrow".'
        )
    if wanted.route != "jvm":
        python_routes.check(spark, wanted)
        free = bare_names.free_names(spark) if bare else []
        jar.uninstall_extension(spark)
        wanted = python_routes.install(spark, wanted, free)
    has_moved = (wanted.route, wanted.device) != (before.route, before.device)
    earlier = {name: _pairs[k] for name, k in before.pairs.items() if has_moved and k in _pairs}
    for name, pair in (earlier | pairs).items():
        spark.udf.register(name, python_routes.pair_udf(spark, wanted, pair))
        _pairs[id(pair)] = pair
        wanted.names[name], wanted.pairs[name] = python_routes.name_of(pair), id(pair)
    for name in compiled:
        wanted.names.pop(name, None)
        wanted.pairs.pop(name, None)
    wanted.save(spark)
    for name, function in compiled.items():
        function.register_as(spark, name)
    if route or device:  # twinudf.functions follows the active session
        activate(spark)


def _by_kind(functions: Mapping[str, Any]) -> tuple[dict[str, Twins], dict[str, CompiledUdf]]:
    """A pair with no GPU body is a compiled UDF."""
    udfs = {name: f.compiled() if hasattr(f, "gpu_func") else f for name, f in functions.items()}
    compiled = {name: f for name, f in udfs.items() if hasattr(f, "register_as")}
    pairs = {name: f for name, f in functions.items() if name not in compiled}
    for name, function in pairs.items():
        from twinudf.compute.twins import Twins  # which needs PyArrow

        if not isinstance(function, Twins):
            raise TypeError(f"register: {name} must be made by twinudf.paired or twinudf.udf.")
    return pairs, compiled


def ensure_registered(spark: SparkSession) -> Registration:
    """Adds no bare name, so that the session's own SQL means what it did."""
    with FIRST_USE:
        if not (registration := registration_of(spark)):
            _register(spark)
    return registration or ensure_registered(spark)


def check_route(route: str | None) -> None:
    if route not in (None, *ROUTES):
        raise ValueError(f"route must be one of {', '.join(ROUTES)}, got {route!r}.")


def _try_jar(spark: SparkSession, wanted: Registration, bare: bool) -> Registration:
    ours = [name for name, function in wanted.names.items() if function in FUNCTIONS]
    try:
        jar.load_jar(spark)
        for name in ours:  # or the jar would find the bare names taken
            spark.sql(f"DROP TEMPORARY FUNCTION IF EXISTS {name}")
        jar.install(spark, again=bool(ours), bare=bare)
    except jar.UnusableJarError as unusable:
        if wanted.route:
            raise
        unusable.warn_once(spark, stacklevel=4)
        return replace(wanted, route=python_routes.best_route(spark), fallback=str(unusable))
    except (PySparkException, Py4JError) as error:
        refusal = str(getattr(error, "java_exception", error)).strip().partition("\n")[0][:300]
        if wanted.route:
            raise SetupError(
                f"This session refuses twinudf's jar: {refusal} "
                f'Pass route="{python_routes.best_route(spark)}".'
            ) from error
        route = python_routes.best_route(spark)
        warnings.warn(
            f"twinudf takes the {route} route, which is slower, because this session refuses its "
            f'jar: {refusal} Pass route="{route}" to choose it without this warning.',
            stacklevel=4,
        )
        return replace(wanted, route=route, fallback=refusal)
    pairs = {name: function for name, function in wanted.names.items() if name not in ours}
    return replace(wanted, route="jvm", names=pairs)
