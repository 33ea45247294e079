"""The annotations that choose among a function's overloads. lower/overloads.py has their tests.

A parameter that is annotated `Any` takes a union whole. With any other annotation, `object` too,
the function is compiled for each member. `int` takes a bool as an int.
"""

from __future__ import annotations

from typing import Any, TypeAlias

Text: TypeAlias = Any
"""str or bytes, and the same in one call."""
Real: TypeAlias = float
"""A float, or an int or a bool made into one."""
Plain: TypeAlias = Any
"""None, a number, a text, a list or a tuple."""
Items: TypeAlias = Any
"""A list, a tuple or a Row that exists at run time."""
RowList: TypeAlias = Any
"""A list that exists at run time. `list` also takes a captured one, which is copied to fit."""
CapturedList: TypeAlias = Any
CapturedCollection: TypeAlias = Any
"""Any captured collection."""
CapturedSequence: TypeAlias = Any
"""A captured list, tuple or range."""
CapturedDict: TypeAlias = Any
"""A captured dict. `dict` and `set` are those of a row, and a captured one is copied to fit."""
HashTable: TypeAlias = Any
"""A row's dict, set, or view of a dict."""
SetLike: TypeAlias = Any
"""A set, a frozenset or a dict's keys, captured or not."""
Callback: TypeAlias = Any
UrlParts: TypeAlias = Any
"""What urlsplit or urlparse gives."""
Boxed: TypeAlias = Any
"""A value whose type the compiler does not follow."""
Vector: TypeAlias = Any
"""Spark ML's."""
ndarray: TypeAlias = Any
NumpyScalar: TypeAlias = Any
Number: TypeAlias = Any
"""A bool, an int, a float or one of NumPy's scalars, as it is."""
ArrayLike: TypeAlias = Any
"""An array, a vector, a list or a tuple."""


class Omitted:
    """The default of an argument for which None would mean something else."""


OMITTED: Any = Omitted()
