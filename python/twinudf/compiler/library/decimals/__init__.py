"""`decimal.Decimal` under the default context. NaN and the infinities are left to Python."""

from twinudf.compiler.library.decimals import arithmetic, conversion, rounding, text  # noqa: F401
