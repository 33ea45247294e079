"""What the library is built on, under one name: the IR's primitives, the intrinsics and `HandOver`.

The library imports this as `p`.
"""

from twinudf.compiler.ir.primitives import *  # noqa: F403
from twinudf.compiler.library.intrinsics.boxing import *  # noqa: F403
from twinudf.compiler.library.intrinsics.captured import *  # noqa: F403
from twinudf.compiler.library.intrinsics.compile_time import *  # noqa: F403
from twinudf.compiler.library.intrinsics.program import *  # noqa: F403
from twinudf.compiler.library.intrinsics.records import *  # noqa: F403
from twinudf.compiler.library.intrinsics.sequences import *  # noqa: F403


class HandOver(BaseException):
    """Leaves the row to Python, with a constant that says why. No handler catches it."""
