"""The verdict on a `pandas_udf` or an `arrow_udf`, with this machine's pandas as the workers'.

Its hints name no column types, so it is said to compile only for types that the job shows.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from types import FunctionType
from typing import Any, NamedTuple

from twinudf.commands.check.declarations import ARROW_UDF, Udf
from twinudf.commands.check.trials import SPARK
from twinudf.commands.check.values import path_of
from twinudf.compiler import NotCompiledError, declared_types
from twinudf.compiler.capture import source
from twinudf.compiler.capture.worker import Worker
from twinudf.compiler.refusal import UndefinedNameError
from twinudf.reports import Place
from twinudf.service.forms import series
from twinudf.service.forms.call import Call

_GUESSES = ("double", "bigint", "string")
_SETTINGS = {"spark.sql.session.timeZone": "UTC"}
_BY_FUNCTION_TYPE = {"SCALAR": False, "SCALAR_ITER": True}
_COLUMN = re.compile(r"\b(Series|DataFrame|Array)\b")
_ITERATOR = re.compile(r"\b(Iterator|Generator)\b")


class Verdict(NamedTuple):
    place: Place
    note: str
    """For one that is not judged, the reason."""
    refusals: Sequence[NotCompiledError] = ()


def judge(
    udf: Udf, function: Any, result: Any, signature: list[Any] | None, unknown: Mapping[str, str]
) -> Verdict:
    """`signature` has None for a type that is not known, and is None for a call that is not."""
    if not isinstance(function, FunctionType):
        return Verdict("unjudged", "It is no plain function, and so is not judged here.")
    if (is_iterator := _is_an_iterator(udf, function)) is None:
        return Verdict("unjudged", "It may be an aggregate, which is not judged here.")
    if not find_spec("pyarrow"):
        return Verdict("unjudged", "PyArrow is missing. Install twinudf with its `pandas` extra.")
    from twinudf.compiler.batches.expressions import ManyRowsError  # which needs it

    kinds = series.EVAL_TYPES[2:] if udf.stage == ARROW_UDF else series.EVAL_TYPES[:2]

    def tried(types: list[Any]) -> Verdict:
        facts = {"evalType": kinds[is_iterator], "spark": SPARK, "settings": _SETTINGS}
        call = Call([function], types, result, facts | {"keywords": []}, Worker([function]))
        shown = f"its columns are {', '.join(map(declared_types.to_ddl, types))}"
        try:
            program = series.compile_call(call)
        except NotCompiledError as refusal:
            return Verdict("python", shown, [refusal, *refusal.others])
        return Verdict("python" if program.only_guards else "compiles", shown, program.obstacles)

    if signature is None:
        signature = [None] * (1 if is_iterator else len(declared_types.required_of(function)) or 1)
    guesses = _GUESSES[: 1 if all(signature) else None]
    found = [
        tried([kind or declared_types.of_ddl(guess) for kind in signature]) for guess in guesses
    ]
    for verdict in found:
        if verdict.refusals and isinstance(verdict.refusals[0], ManyRowsError):
            return verdict._replace(note="It stays Python whatever its columns' types are.")
    if unknown or any(isinstance(one, UndefinedNameError) for one in found[0].refusals):
        why = "; ".join(f"`{name}` {why}" for name, why in unknown.items())
        return Verdict("unjudged", f"{why or 'A name is not defined'}.")
    if all(signature):
        return found[0]._replace(note=f"Judged where {found[0].note}.")
    best = next((verdict for verdict in found if verdict.place == "compiles"), found[0])
    outcome = "compiles" if best.place == "compiles" else "stays Python"
    return Verdict(
        "unjudged", f"No type is known for a column. It {outcome} if {best.note}.", best.refusals
    )


def _is_an_iterator(udf: Udf, function: FunctionType) -> bool | None:
    """As PySpark tells by the hints. None means that it may not give a result for each row."""
    if udf.function_type is not None:
        return _BY_FUNCTION_TYPE.get(path_of(udf.function_type).rpartition(".")[2])
    node = source.definition_of(function).node
    hints = [arg.annotation for arg in ast.walk(node.args) if isinstance(arg, ast.arg)]
    if not (returned := getattr(node, "returns", None)):
        return None if any(hints) else False
    written = ast.unparse(returned)
    return bool(_ITERATOR.search(written)) if _COLUMN.search(written) else None
