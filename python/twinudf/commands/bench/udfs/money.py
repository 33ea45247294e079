"""The gross amount of an invoice's line, in decimals."""

from __future__ import annotations

from decimal import ROUND_HALF_UP, Decimal

PENNY = Decimal("0.01")
VAT = {
    "United Kingdom": Decimal("0.20"),
    "Germany": Decimal("0.19"),
    "France": Decimal("0.196"),
    "EIRE": Decimal("0.21"),
}
BULK_QUANTITY, BULK_SHARE = 24, Decimal("0.95")


def gross(price: Decimal, quantity: int, country: str) -> Decimal:
    net = price * quantity * (BULK_SHARE if quantity >= BULK_QUANTITY else 1)
    return (net * (1 + VAT.get(country, 0))).quantize(PENNY, rounding=ROUND_HALF_UP)


def gross_reworded(price: Decimal, quantity: int, country: str) -> Decimal:
    amount = quantity * price
    if quantity >= BULK_QUANTITY:
        amount *= BULK_SHARE
    if country in VAT:
        amount += amount * VAT[country]
    return amount.quantize(PENNY, ROUND_HALF_UP)
