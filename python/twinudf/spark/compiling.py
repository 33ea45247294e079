"""Answers the JVM's questions while it plans a query: compiles each call, or says why not."""

from __future__ import annotations

import hashlib
import json
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import FunctionType
from typing import Any

from py4j.protocol import Py4JJavaError

from twinudf.compiler import NotCompiledError, Program, compile_function
from twinudf.compiler.backends.nvrtc import KernelCode
from twinudf.compiler.capture.state import state_of
from twinudf.compiler.refusal import Site, site_of
from twinudf.errors import NotCompiledWarning, SetupError
from twinudf.spark import pickled
from twinudf.spark.conversion import uses_arrow
from twinudf.spark.probing import SparkWorker

_warned: dict[Any, Any] = {}


@dataclass
class _Call:
    question: Any
    """The JVM's."""
    functions: list[Any] = field(default_factory=list)
    outcome: Program | NotCompiledError | None = None

    @property
    def site(self) -> Site:
        return site_of(self.functions[-1] if self.functions else None)


def warn(name: str, verdict: str, site: Site) -> None:
    text = f"{name} {verdict}"
    warnings.warn_explicit(text, NotCompiledWarning, site.file, site.line, registry=_warned)


def answer(request: Any, version: tuple[int, ...], chip: int | None) -> None:
    """Raises NotCompiledError for a strict UDF. `chip` is the GPUs', if that is known."""
    settings = dict(request.settings())
    calls = [_Call(question) for question in request.questions()]
    for call in calls:
        try:
            call.functions = _functions_of(call.question)
            call.outcome = _compiled(request, call, settings, version)
        except NotCompiledError as refusal:
            call.outcome = refusal
    _check_modules(request, calls)
    for call in calls:
        try:
            if not isinstance(call.outcome, Program):
                raise call.outcome or AssertionError
            _accept(call, call.outcome, settings["gpu"] == "true", chip)
        except NotCompiledError as refusal:
            _leave_to_python(call, refusal)


def _functions_of(question: Any) -> list[Any]:
    try:
        return [
            pickled.function_of(question.command(function), function.broadcastVars())
            for function in question.functions()
        ]
    except Exception as error:
        construct = f"a captured value that does not load on the driver ({error!r})"
        raise NotCompiledError(construct, "Capture plain data.") from error


def _compiled(
    request: Any, call: _Call, settings: Mapping[str, str], version: tuple[int, ...]
) -> Program:
    types = list(map(json.loads, call.question.argumentTypes()))
    arrow, result = uses_arrow(settings, version, types), json.loads(call.question.resultType())
    worker = SparkWorker(request, call.question, call.functions)
    return compile_function(call.functions, types, result, arrow=arrow, worker=worker)


def _check_modules(request: Any, calls: Sequence[_Call]) -> None:
    """With one job for them all."""
    programs = [(call, call.outcome) for call in calls if isinstance(call.outcome, Program)]
    if reads := {key: value for _, program in programs for key, value in program.reads.items()}:
        differences = SparkWorker(request, programs[0][0].question, []).differences(reads)
        for call, program in programs:
            for key in program.reads.keys() & differences.keys():
                call.outcome = differences[key]


def _accept(call: _Call, program: Program, for_the_gpu: bool, chip: int | None) -> None:
    kernel, no_kernel = KernelCode(b""), program.no_cuda
    if program.cuda and for_the_gpu:
        try:
            kernel = program.kernel(chip)
        except SetupError as error:
            no_kernel = str(error).partition(".")[0]
            warn(call.question.name(), f"runs on the CPU. {error}", call.site)
    parts = program.java.encode(), program.constants, *kernel
    digest = hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()
    causes = [cause.text for cause in program.causes]
    facts = no_kernel, _details(call, program.obstacles), _traits(call, program)
    try:
        with tempfile.TemporaryDirectory(prefix="twinudf-") as folder:
            files = [Path(folder, str(number)) for number in range(len(parts))]
            for file, part in zip(files, parts, strict=True):
                file.write_bytes(part)
            call.question.accept(digest, [*map(str, files)], causes, *facts)
    except Py4JJavaError as error:
        cause = str(error.java_exception.getMessage()).partition("\n")[0][:200]
        raise NotCompiledError(f"a function that the JVM refuses ({cause})", "Split it.") from None


def _leave_to_python(call: _Call, refusal: NotCompiledError) -> None:
    refusal.site = refusal.site or call.site
    if call.question.isStrict():
        raise refusal
    warn(call.question.name(), f"runs as a Python UDF. {refusal}", refusal.site)
    call.question.leaveToPython(_details(call, [refusal, *refusal.others]), _traits(call))


def _details(call: _Call, obstacles: Sequence[NotCompiledError]) -> str:
    worded = [(obstacle.cause, obstacle.way_round) for obstacle in obstacles]
    return json.dumps({"site": f"{call.site.file}:{call.site.line}", "obstacles": worded})


def _traits(call: _Call, program: Program | None = None) -> list[str]:
    """As Verdict.Trait names them."""
    are_plain = call.functions and all(isinstance(one, FunctionType) for one in call.functions)
    changes = call.question.sharesArguments() and (
        not are_plain or state_of(call.functions).may_change_arguments
    )
    traits = {
        "KEEPS_STATE": program and program.keeps_state,
        "HAS_EFFECTS": program and program.obstacles,
        "CHANGES_ARGUMENTS": changes,
    }
    return [trait for trait, holds in traits.items() if holds]
