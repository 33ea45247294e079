"""The tables' distinct rows, made from four public data sets."""

from __future__ import annotations

import json
import random
import re
from collections.abc import Callable, Iterator
from itertools import cycle
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

_RETAIL = "online-retail/online_retail.parquet"
_REQUESTS = "access-log-urls/requests.parquet"
_PARAGRAPHS = "wikipedia-mars/paragraphs.parquet"
_VECTORS = "glove-twitter-25d/vectors.parquet"
FILES = (_RETAIL, _REQUESTS, _PARAGRAPHS, _VECTORS)

_SALES_COLUMNS = {
    "InvoiceNo": ("invoice", pa.string()),
    "Description": ("description", pa.string()),
    "Quantity": ("quantity", pa.int32()),
    "InvoiceDate": ("sold", pa.timestamp("us", "UTC")),  # the plugin refuses one with no zone
    "UnitPrice": ("price", pa.float64()),
    "CustomerID": ("customer", pa.int32()),
    "Country": ("country", pa.string()),
}
_DOCUMENTS = 150
_LONG_ROW_BYTES = (200_000, 1_000_000, 500_000)
_SENTENCE_END = re.compile(r"(?<=[.!?।])\s+|(?<=。)")


def _sales(folder: Path) -> pa.Table:
    table = pq.read_table(folder / _RETAIL)
    return pa.table({new: table[old].cast(kind) for old, (new, kind) in _SALES_COLUMNS.items()})


def _invoices(folder: Path) -> pa.Table:
    sales = _sales(folder)
    prices = sales["price"].cast(pa.decimal128(9, 3))
    return sales.select(["quantity", "country"]).append_column("price", prices)


def _embeddings(folder: Path) -> pa.Table:
    return pq.read_table(folder / _VECTORS, columns=["vector"])


def _requests(folder: Path) -> list[dict[str, Any]]:
    """The data set has no clients' addresses, so each request gets a private one."""
    rows, rng = pq.read_table(folder / _REQUESTS).to_pylist(), random.Random(0)
    return [row | {"client": "10.{}.{}.{}".format(*rng.randbytes(3))} for row in rows]


def _logs(folder: Path) -> pa.Table:
    def line(row: dict[str, Any]) -> str:
        fields = {key: "-" if value is None else value for key, value in row.items()}
        layout = '{client} - - [{time}] "{method} {target} HTTP/1.1" {status} {bytes} "{referrer}"'
        return layout.format_map(fields)

    return pa.Table.from_pylist(
        [{"line": line(r), "referrer": r["referrer"], "time": r["time"]} for r in _requests(folder)]
    )


def _events(folder: Path) -> pa.Table:
    def event(row: dict[str, Any]) -> str:
        path, _, query = row["target"].partition("?")
        request = {"method": row["method"], "path": path} | ({"query": query} if query else {})
        response = {"status": row["status"], "bytes": row["bytes"]}
        plain = {key: row[key] for key in ("time", "client", "referrer")}
        return json.dumps(plain | {"request": request, "response": response})

    return pa.table({"event": list(map(event, _requests(folder)))})


def _prose(folder: Path) -> list[str]:
    paragraphs: list[str] = pq.read_table(folder / _PARAGRAPHS)["text"].to_pylist()
    return paragraphs


def _shuffled(texts: list[str], seed: int = 0) -> list[str]:
    return random.Random(seed).sample(texts, len(texts))


def _document(paragraphs: Iterator[str], size: float) -> str:
    """Paragraphs that follow each other, so that none repeats for Snappy to find."""
    taken = []
    while size > 0:
        taken.append(next(paragraphs))
        size -= len(taken[-1].encode()) + 2
    return "\n\n".join(taken)


def _paragraphs(folder: Path) -> pa.Table:
    return pa.table({"text": _shuffled(_prose(folder))})


def _documents(folder: Path) -> pa.Table:
    """Of 1 to 200 kB, evenly spread on a log scale."""
    paragraphs, rng = cycle(_prose(folder)), random.Random(0)
    sizes = [1000 * 200 ** (n / _DOCUMENTS) for n in rng.sample(range(_DOCUMENTS), _DOCUMENTS)]
    return pa.table({"text": [_document(paragraphs, size) for size in sizes]})


def _skewed(folder: Path) -> pa.Table:
    """Sentences, and a few documents that hold a third of the bytes."""
    prose = _prose(folder)
    sentences = [part for paragraph in prose for part in _SENTENCE_END.split(paragraph) if part]
    paragraphs, rows = cycle(prose), []
    for size in _LONG_ROW_BYTES:
        rows += _shuffled([*sentences, _document(paragraphs, size)], seed=size)
    return pa.table({"text": rows})


TABLES: dict[str, Callable[[Path], pa.Table]] = {
    "sales": _sales,
    "invoices": _invoices,
    "embeddings": _embeddings,
    "logs": _logs,
    "events": _events,
    "paragraphs": _paragraphs,
    "documents": _documents,
    "skewed": _skewed,
}
