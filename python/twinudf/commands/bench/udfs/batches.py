"""Functions of batches, groups and tables, as a retailer's job would have them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd


def revenue(quantity: pd.Series, price: pd.Series) -> pd.Series:
    return (quantity * price).where(quantity > 0, 0.0).round(2)


def pieces(quantity: pd.Series) -> pd.Series:
    return quantity * 12 + 1


def label(description: pd.Series) -> pd.Series:
    return description.fillna("").str.strip().str.lower().str.replace(" ", "-")


def _band(price: float) -> str:
    return "free" if price <= 0 else "cheap" if price < 2 else "mid" if price < 10 else "dear"


def band(price: pd.Series) -> pd.Series:
    return price.apply(_band)


def word_count(description: pd.Series) -> pd.Series:
    return description.fillna("").apply(lambda text: len(text.split()))


def weighted_price(price: pd.Series, quantity: pd.Series) -> float:
    weights = quantity.abs()
    return float((price * weights).sum() / weights.sum())


def median_price(price: pd.Series) -> float:
    return float(price.median())


def country_summary(sales: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({"median": [sales.price.median()], "sales": [len(sales)]})


class Words:
    def eval(self, description: str | None) -> Iterator[tuple[int, str]]:
        yield from enumerate((description or "").lower().split())


def _with_totals(sales: pd.DataFrame) -> pd.DataFrame:
    return sales.assign(total=np.maximum(sales.quantity.astype(float) * sales.price, 0.0))


def totals(batches: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    for sales in batches:
        yield _with_totals(sales)


def paid_totals(batches: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    for sales in batches:
        yield _with_totals(sales[sales.price > 0])


def country_totals(sales: pd.DataFrame) -> pd.DataFrame:
    return _with_totals(sales)


def paid_country_totals(sales: pd.DataFrame) -> pd.DataFrame:
    return _with_totals(sales[sales.price > 0])
