"""Compiles a Python function to Java and CUDA. Imports no Spark."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from twinudf.compiler.refusal import NotCompiledError

if TYPE_CHECKING:
    from twinudf.compiler.program import Program, compile_function

__all__ = ["NotCompiledError", "Program", "compile_function"]


def __getattr__(name: str) -> Any:
    """The stages take a second to import, and a job whose programs are cached needs none."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("twinudf.compiler.program"), name)
