"""Checks of operators' options, made when the operator is written."""

from __future__ import annotations

import datetime
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
import pyarrow as pa

from twinudf.features import datatypes
from twinudf.features.datatypes import Constant, Type
from twinudf.features.schema import suggestion

LARGEST_INT = 2**31 - 1


def set_fields(operator: object, **options: object) -> None:
    """Puts checked options in a frozen dataclass."""
    for name, value in options.items():
        object.__setattr__(operator, name, value)


def integer(what: str, value: Any, least: int = -LARGEST_INT, most: int = LARGEST_INT) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{what} must be a whole number, got {value!r}.")
    if not least <= int(value) <= most:
        raise ValueError(f"{what} must be from {least:,} to {most:,}, got {value}.")
    return int(value)


def real(what: str, value: Any) -> int | float:
    if not isinstance(value, Real | Decimal) or value != value:
        raise TypeError(f"{what} must be a number, got {value!r}.")
    return int(value) if isinstance(value, Integral) else float(value)


def constant(what: str, value: Any) -> Constant:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, str | datetime.date):
        return value
    if isinstance(value, Real | Decimal) and value == value:
        return real(what, value)
    raise TypeError(f"{what} must be a number, a string, a date or a time, got {value!r}.")


def choice(what: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{what} must be one of {', '.join(choices)}; got {value!r}.")
    return value


def data_type(what: str, value: Any) -> Type:
    """Of PyArrow's or NumPy's type or its name, or of Python's class."""
    try:
        if isinstance(value, str):
            with suppress(ValueError):
                value = pa.type_for_alias(value)
        kind = value if isinstance(value, pa.DataType) else pa.from_numpy_dtype(np.dtype(value))
    except (TypeError, NotImplementedError):
        raise TypeError(
            f"{what} must be a type of PyArrow's or NumPy's, such as \"int32\", got {value!r}."
        ) from None
    return datatypes.from_arrow(kind, what)


def float_type(what: str, value: Any) -> Type:
    if not pa.types.is_floating(kind := data_type(what, value)):
        raise ValueError(f"{what} must be float32 or float64, got {kind}.")
    return kind


def listed(value: Any) -> list[Any]:
    is_many = isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) > 0
    return list(value) if is_many else [value]


def by_column(what: str, option: Any, names: Sequence[str], default: Any = None) -> list[Any]:
    """An option is one value for all the columns, or a dict. With no default it names them all."""
    if not isinstance(option, Mapping):
        return [option] * len(names)
    for name in option:
        if name not in names:
            raise ValueError(
                f"{what} names {name!r}, which it is not given. {suggestion(name, names)}"
            )
    if default is None and (missing := [name for name in names if name not in option]):
        raise ValueError(f"{what} has nothing for the column {missing[0]!r}.")
    return [option.get(name, default) for name in names]
