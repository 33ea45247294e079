"""Six short UDFs of an ETL job, and the Spark SQL that gives the same answers on the sales."""

from __future__ import annotations

from datetime import datetime

MARKETS = {
    "Domestic": ["United Kingdom", "Channel Islands"],
    "Western Europe": ["EIRE", "France", "Germany", "Netherlands", "Belgium", "Switzerland"],
    "Southern Europe": ["Spain", "Portugal", "Italy", "Greece", "Cyprus", "Malta"],
    "Nordics": ["Norway", "Sweden", "Finland", "Denmark", "Iceland"],
    "Asia Pacific": ["Australia", "Japan", "Singapore", "Hong Kong"],
}
REGIONS = {country: name for name, countries in MARKETS.items() for country in countries}

_REGION_BRANCHES = " ".join(
    f"WHEN country IN {tuple(countries)} THEN '{name}'" for name, countries in MARKETS.items()
)
SQL = {
    "product_name": "lower(trim(description))",
    "total_pence": "CAST(rint(quantity * price * 100) AS BIGINT)",
    "region": f"CASE {_REGION_BRANCHES} ELSE 'Other' END",
    "price_band": """CASE WHEN price <= 0 THEN 'free' WHEN price < 1 THEN 'budget'
        WHEN price < 5 THEN 'standard' ELSE 'premium' END""",
    "invoice_month": "date_format(sold, 'yyyy-MM')",
    "customer_key": """coalesce(
        concat('C', lpad(CAST(customer AS STRING), 6, '0')), concat('GUEST-', invoice))""",
}


def product_name(description: str | None) -> str | None:
    return description.strip().lower() if description is not None else None


def product_name_reworded(description: str | None) -> str | None:
    if description is None:
        return None
    name = description.strip()
    return name.lower()


def total_pence(quantity: int, price: float) -> int:
    return round(quantity * price * 100)


def _to_pence(pounds: float) -> int:
    return round(pounds * 100)


def total_pence_reworded(quantity: int, price: float) -> int:
    total = quantity * price
    return _to_pence(total)


def region(country: str) -> str:
    return REGIONS.get(country, "Other")


def region_reworded(country: str) -> str:
    if country in REGIONS:
        return REGIONS[country]
    return "Other"


def price_band(price: float) -> str:
    if price <= 0:
        return "free"
    if price < 1:
        return "budget"
    if price < 5:
        return "standard"
    return "premium"


def price_band_reworded(price: float) -> str:
    band = "premium"
    if price <= 0:
        band = "free"
    elif price < 1:
        band = "budget"
    elif price < 5:
        band = "standard"
    return band


def invoice_month(sold: datetime | None) -> str | None:
    return sold.strftime("%Y-%m") if sold else None


def invoice_month_reworded(sold: datetime | None) -> str | None:
    if sold is None:
        return None
    year, month = sold.year, sold.month
    return f"{year}-{month:02d}"


def customer_key(customer: int | None, invoice: str) -> str:
    return f"GUEST-{invoice}" if customer is None else f"C{customer:06d}"


def customer_key_reworded(customer: int | None, invoice: str) -> str:
    if customer is None:
        return "GUEST-" + invoice
    digits = str(customer)
    return "C" + digits.zfill(6)
