"""The operations that the library calls by name. Row.java and device/ implement them."""

from twinudf.compiler.ir.primitives.libm import *  # noqa: F403
from twinudf.compiler.ir.primitives.memory import *  # noqa: F403
from twinudf.compiler.ir.primitives.numbers import *  # noqa: F403
from twinudf.compiler.ir.primitives.row import *  # noqa: F403
from twinudf.compiler.ir.primitives.scans import *  # noqa: F403
