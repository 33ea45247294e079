"""A captured collection that a row chooses, or takes out of another, is copied for that row.

A loop over the copy costs what Python's does. One lookup in it does not, so a UDF that makes one in
a large copy is left to Python.
"""

from __future__ import annotations

import bisect
import operator

from twinudf.compiler.lower import kinds
from twinudf.compiler.refusal import NeedsConstantError

MOST_KEYS = 256
_MOST_ITEMS = 4096  # so that a vector may be read by index
_LOOKUPS = (operator.getitem, len, bisect.bisect_left, bisect.bisect_right)
_SUGGESTION = "Look it up in each branch, or use one dict with tuples as keys."


def mark_list(copy: kinds.List, size: int) -> None:
    copy.mark("captured", *["large"] * (size > _MOST_ITEMS))


def check_keys(size: int) -> None:
    if size > MOST_KEYS:
        construct = f"a captured dict or set of over {MOST_KEYS} keys that each row would copy"
        raise NeedsConstantError(construct, _SUGGESTION)


def check_call(target: object, first: kinds.Kind) -> None:
    is_large = any(isinstance(kind, kinds.List) and kind.is_large for kind in first.members)
    if is_large and any(target is lookup for lookup in _LOOKUPS):
        construct = f"a lookup in a captured list of over {_MOST_ITEMS} that each row would copy"
        raise NeedsConstantError(construct, _SUGGESTION)
