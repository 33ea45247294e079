"""NumPy's scalars, and its arrays of one dimension."""

from twinudf.compiler.library.arrays import (  # noqa: F401
    elementwise,
    ordering,
    reductions,
    scalars,
    sequences,
)
