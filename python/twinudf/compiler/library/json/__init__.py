"""`json`."""

from twinudf.compiler.library.json import decoder, encoder

__all__ = ["decoder", "encoder"]
