"""Which UDFs run on which table."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any, NamedTuple

from twinudf.commands.bench.udfs import large, logs, money, sales, text, vectors

OF_SALES = ("sales", "invoices")
PROSE = ("paragraphs", "documents", "skewed")


class Udf(NamedTuple):
    wordings: tuple[Callable[..., Any], Callable[..., Any]]
    result: str
    """A type of Spark's, by a name that is both its DDL and its JSON."""
    columns: tuple[str, ...]
    sql: str | None = None

    @property
    def name(self) -> str:
        return self.wordings[0].__name__


class Case(NamedTuple):
    """The UDFs of one projection."""

    table: str
    name: str
    udfs: tuple[Udf, ...]

    @property
    def label(self) -> str:
        return f"{self.table}/{self.name}"

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(column for udf in self.udfs for column in udf.columns))


def _udf(module: ModuleType, name: str, result: str, *columns: str) -> Udf:
    wordings = getattr(module, name), getattr(module, f"{name}_reworded")
    return Udf(wordings, result, columns, sales.SQL.get(name))


def _singly(table: str, *udfs: Udf) -> list[Case]:
    return [Case(table, udf.name, (udf,)) for udf in udfs]


_SHORT = (
    _udf(sales, "product_name", "string", "description"),
    _udf(sales, "total_pence", "long", "quantity", "price"),
    _udf(sales, "region", "string", "country"),
    _udf(sales, "price_band", "string", "price"),
    _udf(sales, "invoice_month", "string", "sold"),
    _udf(sales, "customer_key", "string", "customer", "invoice"),
)
_TEXT = (
    _udf(text, "word_count", "integer", "text"),
    _udf(text, "clean_text", "string", "text"),
    _udf(text, "drop_stop_words", "string", "text"),
    _udf(text, "commonest_word", "string", "text"),
)
CASES = (
    Case("sales", "six_together", _SHORT),
    *_singly(
        "sales",
        *_SHORT,
        Udf(large.sales_score(), "long", ("description", "quantity", "price")),
        Udf(large.percentile(), "double", ("quantity", "price")),
    ),
    *(case for table in PROSE for case in _singly(table, *_TEXT)),
    *_singly(
        "logs",
        _udf(logs, "served_path", "string", "line"),
        _udf(logs, "traffic_source", "string", "referrer"),
        _udf(logs, "request_time", "timestamp", "time"),
    ),
    *_singly("events", _udf(logs, "event_label", "string", "event")),
    *_singly("invoices", _udf(money, "gross", "decimal(12,2)", "price", "quantity", "country")),
    *_singly("embeddings", _udf(vectors, "distance", "double", "vector")),
)


def chosen(only: Sequence[str]) -> list[Case]:
    """Those that a name in `only` picks: a table's, a UDF's, or both as in `skewed/word_count`."""
    cases = [case for case in CASES if not only or {case.table, case.name, case.label} & {*only}]
    if not cases:
        print(f"--only names none of its cases: {', '.join(case.label for case in CASES)}")
    return cases
