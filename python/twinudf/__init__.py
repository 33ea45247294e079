"""Spark functions with twins: a CPU row path and a GPU columnar path that give the same answer.

Importing this package starts nothing and needs neither PySpark nor a GPU library.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from twinudf.artifacts import jar_path
from twinudf.errors import (
    BadRowError,
    DriftError,
    NotCompiledWarning,
    SavedWorkflowError,
    SetupError,
    UnreadableFileError,
)
from twinudf.opting_out import keep_python

if TYPE_CHECKING:
    from twinudf import compute, features, metrics, ml, testing
    from twinudf.compiler import NotCompiledError
    from twinudf.pairs import paired
    from twinudf.spark.accelerating import accelerate, report
    from twinudf.spark.explain import explain
    from twinudf.spark.registration import register
    from twinudf.spark.session import session
    from twinudf.spark.udf import udf

__all__ = [
    "BadRowError",
    "DriftError",
    "NotCompiledError",
    "NotCompiledWarning",
    "SavedWorkflowError",
    "SetupError",
    "UnreadableFileError",
    "accelerate",
    "compute",
    "explain",
    "features",
    "jar_path",
    "keep_python",
    "metrics",
    "ml",
    "paired",
    "register",
    "report",
    "session",
    "testing",
    "udf",
]

_LAZY = {
    "NotCompiledError": "twinudf.compiler",
    "accelerate": "twinudf.spark.accelerating",
    "explain": "twinudf.spark.explain",
    "paired": "twinudf.pairs",
    "register": "twinudf.spark.registration",
    "report": "twinudf.spark.accelerating",
    "session": "twinudf.spark.session",
    "udf": "twinudf.spark.udf",
}


def __getattr__(name: str) -> Any:
    if name in ("compute", "features", "functions", "metrics", "ml", "pairs", "testing"):
        return import_module(f"twinudf.{name}")
    if name not in _LAZY:
        raise AttributeError(f"module 'twinudf' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
