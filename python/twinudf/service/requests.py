"""Answers the questions of one query."""

from __future__ import annotations

import hashlib
import logging
import os
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from twinudf.compiler.backends import nvrtc
from twinudf.compiler.refusal import NotCompiledError, Site, site_of
from twinudf.deploy.machine import oldest_chip
from twinudf.errors import NotCompiledWarning
from twinudf.opting_out import has_opted_out
from twinudf.service import dependencies
from twinudf.service.answers import Answer
from twinudf.service.cache import Cache
from twinudf.service.questions import Question
from twinudf.service.unpickling import Functions

_OF_WORKERS = "PYTHONHASHSEED", "TZ"
_warned: dict[Any, Any] = {}
_local_chip = cache(oldest_chip)


@dataclass
class _Call:
    question: Question
    sites: list[Site] = field(default_factory=list)
    answer: Future[Answer] = field(default_factory=Future)


def warn(name: str, verdict: str, file: str, line: int) -> None:
    warnings.warn_explicit(f"{name} {verdict}", NotCompiledWarning, file, line, registry=_warned)


def answer_all(request: Mapping[str, Any], questions: Sequence[Question], *, warns: bool) -> None:
    """An answer goes out as soon as it is known, so that the JVM can load it meanwhile."""
    kept = Cache(None if request["isEncrypted"] else request["cacheDir"], questions[0].paths[0])
    has_gpu = request["isLocal"] and any(question.facts["gpu"] for question in questions)
    chip = _local_chip() if has_gpu else None  # a cluster's GPUs may be any
    calls, unchecked = [*map(_Call, questions)], []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for call in calls:
            _start(call, kept, chip, pool)
            call.question.channel.send({"kind": "progress"})
        for call in calls:
            if (answer := call.answer.result()).parts and answer.reads:
                unchecked.append(call)
            else:
                _send(call)
    dependencies.refuse_what_differs_in_a_worker({c.question: c.answer.result() for c in unchecked})
    for call in unchecked:
        _send(call)
    kept.trim()
    for call in calls:
        if warns and call.question.warns:
            _warn_of(call)


def _start(call: _Call, kept: Cache, chip: int | None, pool: Executor) -> None:
    question = call.question
    key: object
    kernel = (chip, nvrtc.installed()) if question.facts["gpu"] else None
    try:
        if not question.commands:
            if known := kept.get(key := (question.facts, kernel)):
                call.answer.set_result(known)
                return
            from twinudf.service import spark_functions

            call.answer = pool.submit(_finished, spark_functions.start(question, chip), kept, key)
            return
        if question.python != (ours := "{}.{}".format(*sys.version_info)):
            raise NotCompiledError(
                f"a function of Python {question.python} with Python {ours}",
                "Name the job's own Python in spark.twinudf.python.",
            )
        functions = Functions(question)
        call.sites = [*map(site_of, functions)]
        if kept_in_python := [*filter(has_opted_out, functions)]:
            from twinudf.compiler.capture.state import state_of

            name = getattr(kept_in_python[0], "__name__", "It")
            chosen = {"cause": f"{name} has opted out, with twinudf.keep_python.", "fix": ""}
            answer = Answer([chosen], ["OPTED_OUT", "CHANGES_ARGUMENTS"])
            answer.changes = dependencies.names_of(state_of(functions).changed)
            call.answer.set_result(answer)
            return
        key = functions.digest, question.facts, kernel, [*map(question.variables.get, _OF_WORKERS)]
        if (known := kept.get(key)) and dependencies.still_hold(known, question, functions):
            call.answer.set_result(known)
            return
        from twinudf.service import compiling

        call.answer = pool.submit(_finished, compiling.start(question, functions, chip), kept, key)
    except (EOFError, BrokenPipeError):
        raise
    except Exception as error:
        call.answer.set_result(_refused(error))


def _finished(finish: Callable[[], Answer], kept: Cache, key: object) -> Answer:
    try:
        if (answer := finish()).is_lasting:
            kept.put(key, answer)
    except Exception as error:
        return _refused(error)
    return answer


def _refused(error: Exception) -> Answer:
    if not isinstance(error, NotCompiledError):
        logging.getLogger(__name__).debug("A fault of twinudf's", exc_info=error)
        construct = f"this function, by a fault of twinudf's ({error!r})"
        error = NotCompiledError(construct, "Please report it.")
    return Answer(traits=["CHANGES_ARGUMENTS"]).refuse([error])


def _send(call: _Call) -> None:
    answer = call.answer.result()
    digests = b"".join(hashlib.sha256(part).digest() for part in answer.parts)
    fields = {
        "sites": [f"{site.file}:{site.line}" if site.file else "" for site in call.sites],
        "obstacles": answer.obstacles,
        "traits": answer.traits,
        "causes": answer.causes,
        "noKernel": answer.no_kernel,
        "values": {
            "taken": [f"{m}.{part}" for m, name, *_ in answer.reads for part in (name, "*")],
            "changed": answer.changes,
        },
        "digest": hashlib.sha256(digests).hexdigest() if digests else "",
    }
    header = {"kind": "answer", "question": call.question.number, "answer": fields}
    call.question.channel.send(header, answer.parts)


def _warn_of(call: _Call) -> None:
    """Only `twinudf.udf` warns, since its user has asked for this very function."""
    answer, name = call.answer.result(), call.question.name
    file, line = answer.stop if answer.stop[0] or not call.sites else call.sites[-1][:2]
    if not answer.parts and "OPTED_OUT" not in answer.traits:
        warn(name, "runs as a Python UDF. {cause} {fix}".format(**answer.obstacles[0]), file, line)
    elif answer.no_kernel and not answer.is_lasting:
        warn(name, f"runs on the CPU. {answer.no_kernel}.", file, line)
