"""The command line of `twinudf check`."""

from __future__ import annotations

import argparse
import itertools
import re
from collections.abc import Sequence
from pathlib import Path
from types import FunctionType
from typing import Any

from pyspark.sql.types import DataType

from twinudf.check.reading import Found, Reader
from twinudf.compiler import NotCompiledError, compile_function, declared
from twinudf.compiler.refusal import UndefinedNameError, WrongResultError

_PLAIN = ("string", "bigint", "double", "array<string>", "array<double>")
_GUESSES = (*_PLAIN, "timestamp", "date", "map<string,string>", "map<string,double>")
_PYTHONS_OWN = r"\b(timedelta|Decimal)\b(?!\.)"
_MOST_GUESSES = 125
_COMPILES, _PYTHON, _UNKNOWN = "compiles", "stays Python", "cannot be judged here"


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="twinudf check",
        description="Says which UDFs in a file compile. It starts no Spark and does not run "
        "the job. The exit status is 1 if one of them stays Python.",
    )
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE.py")
    verdicts = []
    for path in parser.parse_args(arguments).files:
        try:
            udfs = Reader(path).udfs()
        except (OSError, SyntaxError, ValueError) as error:
            parser.exit(2, f"twinudf: cannot read {path} as Python: {error}\n")
        for found in udfs:
            verdict, details = _judge(found)
            verdicts.append(verdict)
            print(f"{path}:{found.line}: {found.name} {verdict}{details}")
        if not udfs:
            print(f"{path}: no UDF found.")
    return int(_PYTHON in verdicts)


def _judge(found: Found) -> tuple[str, str]:
    """An argument with no hint is tried as each of a few types, until the function suits them."""
    function, result = found.function, found.return_type
    if not isinstance(function, FunctionType):
        return _UNKNOWN, ": the function is not a plain one of this file."
    if not isinstance(result, DataType | str | None):
        return _UNKNOWN, ": its return type is known only when the job runs."
    hints = declared.hints_of(function)
    try:
        if result is None:
            declared.check_return_hint(function)
        returned = declared.of_type("string" if result is None else result)
    except (TypeError, ValueError) as error:
        return _PYTHON, f": {error}"
    names = declared.required_of(function)
    for name in names:
        if hint := re.search(_PYTHONS_OWN, str(function.__annotations__.get(name))):
            return _PYTHON, f": {name} is a {hint[0]}, which is not compiled."
    choices = [[None] if name in hints else _GUESSES for name in names]
    alike = ([None if name in hints else guess for name in names] for guess in _PLAIN)
    wrong_result = None
    for guesses in itertools.islice(
        itertools.chain(alike, itertools.product(*choices)), _MOST_GUESSES
    ):
        pairs = list(zip(names, guesses, strict=True))
        types: list[Any] = [
            declared.of_ddl(guess) if guess else hints[name] for name, guess in pairs
        ]
        try:
            if any(guesses):
                tried = compile_function(function, types, returned, nullable=False)
                if tried.mistyped:
                    continue
            program = compile_function(function, types, returned, arrow=found.arrow)
        except WrongResultError as refusal:
            wrong_result = wrong_result or refusal
        except NotCompiledError as refusal:
            return _undefined([refusal, *refusal.others]) or (_PYTHON, f". {refusal}")
        else:
            assumed = ", ".join(f"{name} is {guess}" for name, guess in pairs if guess)
            if unknown := _undefined(program.obstacles):
                return unknown
            lacking = (
                f"\n  Rows that reach this run in Python: {one}" for one in program.obstacles
            )
            return _COMPILES, (f", if {assumed}." if assumed else ".") + "".join(lacking)
    if wrong_result:
        return _PYTHON, f". {wrong_result}"
    return _UNKNOWN, ": give its parameters hints."


def _undefined(obstacles: Sequence[NotCompiledError]) -> tuple[str, str] | None:
    names = [one.name for one in obstacles if isinstance(one, UndefinedNameError)]
    return (_UNKNOWN, f": `{names[0]}` is known only when the job runs.") if names else None
