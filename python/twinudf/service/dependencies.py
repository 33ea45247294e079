"""What an answer depends on besides its question: modules, broadcasts and the workers."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Iterable, Mapping
from itertools import repeat
from typing import Any

from twinudf.compiler.capture import probes
from twinudf.compiler.capture.modules import IMPORTED
from twinudf.compiler.refusal import NotCompiledError, function_behind
from twinudf.service.answers import Answer
from twinudf.service.probing import Prober
from twinudf.service.questions import Question
from twinudf.service.unpickling import Functions


def reads_of(values: Mapping[tuple[str, str], Any]) -> list[tuple[str, str, str, str]]:
    return [(*key, *_described(value)) for key, value in values.items()]


def _described(value: object) -> tuple[str, str]:
    """Its digest and its place. An answer names lines, so it is stale once a function has moved."""
    code = getattr(function_behind(value), "__code__", None)
    place = f"{code.co_filename} {probes.digest([*code.co_lines()])}" if code else ""
    return probes.digest(value), place


def still_hold(answer: Answer, question: Question, functions: Functions) -> bool:
    """For an answer from the cache."""
    try:
        for module, name, *then in (*answer.reads, *answer.python_reads):
            namespace = vars(sys.modules.get(module) or importlib.import_module(module))
            if [*_described(namespace.get(name, ...))] != then:
                return False
        if any(functions.broadcast_digest(place) != then for place, then in answer.broadcasts):
            return False
    except Exception:  # a module's own code may raise any
        return False
    prober = Prober(question)
    for subject in answer.findings:
        prober.find(subject)
    return prober.findings == answer.findings


def names_of(values: Iterable[tuple[str, str]]) -> list[str]:
    return sorted(f"{module}.{name}" for module, name in values)


def refuse_what_differs_in_a_worker(answers: Mapping[Question, Answer]) -> None:
    """With one job for them all."""
    names = list({(m, name): None for answer in answers.values() for m, name, *_ in answer.reads})
    found = Prober(next(iter(answers))).digests(names) if names else []
    theirs = dict(zip(names, found or repeat(""), strict=False))
    for question, answer in answers.items():
        differences = [
            _difference(module, name, theirs[module, name])
            for module, name, ours, _ in answer.reads
            if theirs[module, name] != ours
            # The author of a `twinudf.udf` need not ship modules that only compiled code reads.
            and not (theirs[module, name] is None and question.is_explicit and name != IMPORTED)
        ]
        if differences:
            answer.refuse({one.construct: one for one in differences}.values())


def _difference(module: str, name: str, theirs: str | None) -> NotCompiledError:
    if theirs is None:
        fix = "Install it on the executors, or pass it in --py-files."
        return NotCompiledError(f"`{module}`, which a Python worker cannot import", fix)
    if not theirs:
        return NotCompiledError(f"`{module}`, since no Python worker starts", "See Spark's log.")
    if (module, name) == ("decimal", "getcontext"):
        fix = "Leave the context as it is, and pass a rounding to quantize."
        return NotCompiledError("decimals, since a Python worker has another context", fix)
    return NotCompiledError(
        f"`{module}.{name}`, which is not the same in a Python worker",
        "Read it into a variable of the job, or pass it as an argument.",
    )
