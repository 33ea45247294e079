"""The functions of Python's that depend on their arguments alone, and change nothing."""

from __future__ import annotations

import re
from types import BuiltinFunctionType, FunctionType, MethodDescriptorType

from twinudf.compiler.capture import modules

MODULES = frozenset(
    {"base64", "binascii", "html", "math", "statistics", "string", "textwrap", "unicodedata"}
    | {"urllib.parse"}
)
_FUNCTIONS = (
    *(abs, all, any, ascii, bin, chr, divmod, float, hex, int, max, min, oct, ord, pow, repr),
    *(round, sum, tuple, re.escape),
)
_CLASSES = (str, bytes, int, float)


def is_pure(target: object) -> bool:
    """When it is given numbers and strings, or lists and tuples of them."""
    if any(target is function for function in _FUNCTIONS):
        return True
    if isinstance(target, MethodDescriptorType):
        return target.__objclass__ in _CLASSES
    if not isinstance(target, BuiltinFunctionType | FunctionType):
        return False
    if any(getattr(target, "__self__", None) is owner for owner in _CLASSES):
        return True
    is_public = not target.__name__.startswith("_") and target.__name__ not in ("main", "test")
    is_pythons = not isinstance(target, FunctionType) or modules.is_refused_function(target)
    return is_public and is_pythons and target.__module__ in MODULES
