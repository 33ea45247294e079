"""pandas on one whole group: its Series, their reductions, and the steps that lead to one.

A method is implemented under a name such as "Series.sum", and `compiler/groups/` calls it by that.
"""

from twinudf.compiler.library.groups import (  # noqa: F401
    aggregates,
    arrow,
    counting,
    cumulative,
    elementwise,
    numpy_reductions,
    ordering,
    reductions,
    selecting,
)
