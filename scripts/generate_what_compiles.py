"""Writes the list of what compiles, from the tables in which the compiler looks calls up."""

from __future__ import annotations

import hashlib
import inspect
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from pkgutil import resolve_name
from typing import Any

from twinudf.compiler import library  # noqa: F401
from twinudf.compiler.batches import entry as batches  # noqa: F401
from twinudf.compiler.batches.registry import CALLS, PROPERTIES
from twinudf.compiler.capture import environment, purity
from twinudf.compiler.groups import calls as groups  # noqa: F401
from twinudf.compiler.groups.frames import METHODS
from twinudf.compiler.library import third_party
from twinudf.compiler.library.registry import IMPLEMENTATIONS
from twinudf.compiler.lower import built_ins  # noqa: F401
from twinudf.compiler.lower.intrinsics import HANDLERS

LIBRARIES = "standard-library.md"
SECTIONS = {
    ("Built-ins and arithmetic", "language.md#built-in-functions"): """
        builtins builtins.str builtins.bytes builtins.int builtins.float builtins.list
        builtins.tuple math operator string bisect""",
    ("Objects", "language.md#objects"): "dataclasses functools",
    ("Dicts and sets", f"{LIBRARIES}#dicts-and-sets"): """
        builtins.dict builtins.set builtins.frozenset collections collections.Counter
        collections.OrderedDict""",
    ("Regular expressions", f"{LIBRARIES}#regular-expressions"): "re re.Pattern re.Match",
    ("Dates and times", f"{LIBRARIES}#dates-and-times"): """
        datetime datetime.date datetime.datetime datetime.time datetime.timedelta zoneinfo time
        calendar dateutil.parser dateutil.relativedelta dateutil.relativedelta.relativedelta""",
    ("Decimals", f"{LIBRARIES}#decimals"): "decimal decimal.Decimal",
    ("Random numbers", "language.md#random-numbers-and-the-time"): "random",
    ("Iterators and statistics", f"{LIBRARIES}#iterators-and-statistics"): """
        itertools itertools.chain heapq statistics pandas""",
    ("JSON and other formats", f"{LIBRARIES}#json-and-other-formats"): "json ast csv html struct",
    (
        "Hashes, encodings, paths and addresses",
        f"{LIBRARIES}#hashes-encodings-paths-and-addresses",
    ): """
        hashlib hashlib.HASH hmac hmac.HMAC zlib uuid uuid.UUID base64 unicodedata urllib.parse
        urllib.parse.SplitResult urllib.parse.ParseResult os.path ipaddress ipaddress.IPv4Address
        ipaddress.IPv6Address ipaddress.IPv4Network ipaddress.IPv6Network""",
    ("NumPy", f"{LIBRARIES}#numpy"): "numpy numpy.linalg numpy.ndarray numpy.generic",
    ("ML vectors", f"{LIBRARIES}#ml-vectors"): """
        pyspark.ml.linalg pyspark.ml.linalg.Vectors pyspark.ml.linalg.Vector""",
}
"""The modules and classes to list, under each title and the place of their limits."""

IN_SOME_VERSIONS = {
    "calendar": ["weekday"],
    "statistics": ["pstdev", "pvariance", "stdev", "variance"],
}
"""Listed under any Python, so that the page does not depend on who generates it."""

NAMED_TUPLES = {
    "urllib.parse.ParseResult": "urllib.parse.urlparse",
    "urllib.parse.SplitResult": "urllib.parse.urlsplit",
}
"""Their fields compile if the function that makes them does."""

PUBLIC_NAMES = {
    "Array": "pyarrow.Array",
    "ArrowArray": "pyarrow.Array",
    "ArrowScalar": "pyarrow.Scalar",
    "StringMethods": "Series.str",
    "dt": "Series.dt",
    "ndarray": "numpy.ndarray",
    "str": "Series.str",
}
SPECIAL_CASES = ("ObjectArray", "Presence", "Present", "Unread")
"""Types that the compiler of groups uses for a Series or an array, and that users never see."""


def holder_of(path: str) -> Any:
    return type(hashlib.md5()) if path == "hashlib.HASH" else resolve_name(path)


def members(path: str) -> Iterator[tuple[str, Hashable]]:
    """Each public name, with each key under which the compiler could have it."""
    holder = holder_of(path)
    public = getattr(holder, "__all__", None) if inspect.ismodule(holder) else None
    for name in environment._FIXED_NAMES.get(path) or public or dir(holder):
        found = getattr(holder, name, None)
        is_borrowed = path != "builtins" and any(found is kind for kind in (bytes, int))  # by uuid
        if not name.startswith("_") and not is_borrowed and isinstance(found, Hashable):
            yield name, found
        if path in NAMED_TUPLES and name in holder._fields:
            yield name, resolve_name(NAMED_TUPLES[path])
    for key in IMPLEMENTATIONS if inspect.isclass(holder) else ():
        if isinstance(key, tuple) and getattr(key[0], "__name__", None) == holder.__name__:
            yield key[1], key
        elif isinstance(key, str) and key.startswith(f"{holder.__name__}."):
            yield key.partition(".")[2], key


def is_a_librarys(key: Hashable) -> bool:
    """As opposed to the compiler's own operations, and the names that other sections list."""
    owner = key[0] if isinstance(key, tuple) else key
    module = getattr(owner, "__module__", None) or ""
    return not isinstance(owner, str) and not module.startswith("twinudf")


def table(rows: dict[str, Iterable[str]]) -> str:
    lines = ["| Of | These compile |", "| --- | --- |"]
    for holder, names in rows.items():
        if public := sorted(
            {name for name in names if name[0] != "_"}, key=lambda n: (n.lower(), n)
        ):
            lines.append(f"| `{holder}` | {', '.join(f'`{name}`' for name in public)} |")
    return "\n".join(lines)


def by_holder(paths: Iterable[str]) -> dict[str, Iterable[str]]:
    rows = defaultdict(list)
    for path in sorted(paths):
        holder, _, name = path.rpartition(".")
        if holder not in SPECIAL_CASES:
            rows[PUBLIC_NAMES.get(holder, holder)].append(name)
    return dict(sorted(rows.items()))


def in_plain_udfs() -> Iterator[str]:
    for path in " ".join(SECTIONS.values()).split():
        holder_of(path)  # the compiler knows a package only once it is imported
    third_party.register_loaded()
    compiled = {*IMPLEMENTATIONS, *HANDLERS}
    unlisted = set(filter(is_a_librarys, compiled))
    for (title, limits), paths in SECTIONS.items():
        rows: dict[str, Iterable[str]] = {}
        for path in paths.split():
            found = [(name, key) for name, key in members(path) if key in compiled]
            unlisted -= {key for _, key in found}
            names = [name for name, _ in found] + IN_SOME_VERSIONS.get(path, [])
            rows[path.removeprefix("builtins.")] = names
        yield from (f"## {title}", table(rows), f"See [their limits]({limits}).")
    if unlisted:
        raise SystemExit(f"Add the module or class of these to SECTIONS in {__file__}: {unlisted}")


def page() -> str:
    of_groups = [
        *(key for key in IMPLEMENTATIONS if isinstance(key, str) and not key.startswith("Vector.")),
        *(f"DataFrame.{name}" for name in METHODS),
    ]
    parts = [
        "<!-- Generated from the compiler's tables by scripts/generate.py. -->\n# What compiles",
        "This page lists the functions, classes, methods and attributes that a compiled UDF can "
        "use. It can also use [most of Python's syntax](language.md), your own functions and "
        "classes, and every function of [`twinudf.compute`](compute.md).",
        "A name may have limits on its arguments, so each section links to those. If a UDF calls "
        "something else, only the rows that reach that call "
        "[run in Python](concepts.md#handing-a-row-over). To ask about your own code, run "
        "[`twinudf check`](testing.md#without-running-the-job).",
        *in_plain_udfs(),
        "## Only with constant arguments",
        "Any function of these modules compiles [if all its arguments are constants]"
        "(language.md#calls-with-constant-arguments): "
        + ", ".join(f"`{name}`" for name in sorted(purity.MODULES))
        + ".",
        "## In pandas and Arrow UDFs",
        "These work on whole columns, in a `pandas_udf`, an `arrow_udf` or `mapInPandas`.",
        table(by_holder([*CALLS, *PROPERTIES])),
        "See [their limits](pandas.md#what-compiles).",
        "## In pandas aggregates",
        "These work on the columns of one group, besides all that a plain UDF can use.",
        table(by_holder(of_groups)),
        "See [their limits](aggregates.md#what-compiles).",
    ]
    return "\n\n".join(parts) + "\n"
