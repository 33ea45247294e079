"""A Series that cannot be read, only reduced as one of Spark's own aggregates would reduce it.

The number that comes of it cannot be read either, so a function that returns one did nothing else.
"""

from __future__ import annotations

from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.groups.storage import Held, attribute, method


class Unread(Held):
    pass


class Present(Held):
    """What `dropna` gives."""


class Presence(Held):
    """What `notna` gives."""


class Total(Held):
    """A count or a sum. Its note names the aggregate."""


class Extreme(Held):
    """The same for one that may be NaN."""


def _gives(kind: type, note: str | None, register: Any) -> None:
    def given(_: Any, /) -> Any:
        return p.record(kind, 0, note=note)

    register(given)


for _owner, _count in (("Unread", "COUNT_ROWS"), ("Present", "COUNT")):
    _gives(Total, _count, method("__len__", of=_owner))
    _gives(Total, _count, attribute("size", of=_owner))
    _gives(Total, "COUNT", method("count", of=_owner))
    _gives(Total, "SUM", method("sum", of=_owner))
    _gives(Extreme, "MIN", method("min", of=_owner))
    _gives(Extreme, "MAX", method("max", of=_owner))
    _gives(Present, None, method("dropna", of=_owner))
_gives(Presence, None, method("notna", "notnull", of="Unread"))
_gives(Total, "COUNT", method("sum", of="Presence"))


@attribute("shape", of="Unread")
@attribute("shape", of="Present")
def shape(s: Any, /) -> Any:
    return (len(s),)


@method("__int__", "__float__", of="Total")
@method("__float__", of="Extreme")
def converted(number: Any, /) -> Any:
    return number
