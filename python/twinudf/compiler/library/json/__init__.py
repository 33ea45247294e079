"""`json`."""

from twinudf.compiler.library.json import reading, writing

__all__ = ["reading", "writing"]
