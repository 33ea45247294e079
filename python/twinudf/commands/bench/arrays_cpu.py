"""twinudf.compute on one thread, beside each installed library that has the function."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from twinudf import compute
from twinudf.commands.bench import data
from twinudf.commands.bench.options import Options
from twinudf.commands.bench.results import Result, check, race

Entrants = dict[str, Callable[[], Any]]

_LARGEST = 64 << 20  # more than a cache holds, and the peers take long enough
_WORD = r"[^\x00-\x20]+"


def _duckdb(expression: str, **columns: pa.Array) -> Entrants:
    """From a table that is loaded already, to Arrow."""
    if not find_spec("duckdb"):
        return {}
    import duckdb

    connection = duckdb.connect(config={"threads": 1})
    connection.from_arrow(pa.table(columns)).create("t")
    return {"DuckDB": lambda: pa.table(connection.sql(f"SELECT {expression} FROM t"))[0]}


def _race(
    name: str, label: str, arguments: list[Any], peers: Mapping[str, Any], answer: Any, target: int
) -> Iterator[Result]:
    case = f"{name} {label}"
    entrants = {"ours": partial(getattr(compute, name), *arguments, device="cpu"), **peers}
    for entrant, run in entrants.items():
        if isinstance(answer, np.ndarray):  # some peers add in single precision
            right = np.allclose(run(), answer, rtol=0, atol=1e-4)
        else:
            right = pc.all(pc.equal(run(), answer)).as_py()
        check(right, f"{case} by {entrant}")
    times = race(entrants, budget=1)
    ours, size = times.pop("ours"), sum(argument.nbytes for argument in arguments)
    for peer, seconds in times.items():
        yield Result("arrays-cpu", case, size, ours, peer, seconds, target)


def _numpy_cosines(x: np.ndarray, y: np.ndarray) -> Any:
    dot = partial(np.einsum, "ij,ij->i")
    return dot(x, y) / np.sqrt(dot(x, x) * dot(y, y))


def _simsimd_cosines(x: np.ndarray, y: np.ndarray) -> Any:
    import simsimd

    return 1 - np.asarray(simsimd.cosine(x, y))


def run(options: Options) -> Iterator[Result]:
    size = min(options.column_bytes, _LARGEST)
    for shape in options.shapes:
        text = data.text(shape, size)
        # DuckDB's codecs are those of RFC 3986.
        peers = _duckdb("url_decode(x)", x=text.quoted)
        yield from _race("url_decode", shape, [text.quoted], peers, text.plain, 2)
        peers = _duckdb("url_encode(x)", x=text.plain)
        yield from _race("url_quote", shape, [text.plain], peers, text.quoted, 2)
        peers = _duckdb(f"len(regexp_extract_all(x, '{_WORD}'))", x=text.plain)
        peers["PyArrow"] = partial(_split_and_count, text.plain)
        words = pc.count_substring(text.plain, " ")
        yield from _race("word_count", shape, [text.plain], peers, words, 1)

    for dimensions in (8, 25, 128, 768, 1536):
        a, b = (data.vectors(dimensions, size, seed) for seed in (1, 2))
        x, y = (side.values.to_numpy().reshape(len(side), -1) for side in (a, b))
        fixed = pa.list_(pa.float32(), dimensions)
        peers = _duckdb("array_cosine_similarity(a, b)", a=a.cast(fixed), b=b.cast(fixed))
        peers["NumPy"] = partial(_numpy_cosines, x, y)
        if find_spec("simsimd"):
            peers["SimSIMD"] = partial(_simsimd_cosines, x, y)
        label = f"{dimensions}d"
        yield from _race("cosine_similarity", label, [x, y], peers, data.cosines(a, b), 1)

    for precision in (18, 38):
        values, fractions = data.decimals(precision, size)
        peers = _duckdb("x - trunc(x)" if precision < 38 else "x % 1", x=values)
        if precision < 38:  # its difference has one digit more
            peers["PyArrow"] = partial(lambda x: pc.subtract(x, pc.trunc(x)), values)
        yield from _race("decimal_fraction", f"({precision},4)", [values], peers, fractions, 1)


def _split_and_count(text: pa.Array) -> pa.Array:
    """Right for this input, in which a single space follows each word."""
    return pc.subtract(pc.list_value_length(pc.ascii_split_whitespace(text)), 1)
