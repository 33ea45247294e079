"""Compiles a Python function to Java and CUDA. Imports no Spark."""

from twinudf.compiler.program import Program, compile_function
from twinudf.compiler.refusal import NotCompiledError

__all__ = ["NotCompiledError", "Program", "compile_function"]
