"""Runs the compiler for one of Spark's own expressions that the cache has no answer to."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from twinudf.service.answers import Answer
from twinudf.service.compiling import with_program
from twinudf.service.questions import Question
from twinudf.spark_functions.compiling import compile_expression


def start(question: Question, chip: int | None) -> Callable[[], Answer]:
    """The rest is NVRTC's work, which another thread can do meanwhile."""
    return partial(with_program, Answer(), compile_expression(question.facts), True, chip)
