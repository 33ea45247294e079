"""Runs the compiler for a call that the cache has no answer to."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from types import FunctionType
from typing import Any

from twinudf.compiler.capture import source_lookup
from twinudf.compiler.capture.state import State, state_of
from twinudf.compiler.capture.worker import Worker
from twinudf.compiler.capture.zones import LocalZone, packed_local_zone
from twinudf.compiler.program import Program
from twinudf.compiler.refusal import NoSourceError, NotCompiledError, function_behind, site_of
from twinudf.errors import SetupError
from twinudf.service import connect_metadata, dependencies, forms
from twinudf.service.answers import Answer, worded
from twinudf.service.forms import series
from twinudf.service.forms.call import Call
from twinudf.service.probing import LOGGER, VERSIONS, ZONE, Prober
from twinudf.service.questions import Question
from twinudf.service.unpickling import Functions


class _SparkWorker(Worker):
    def __init__(self, question: Question, functions: Sequence[object]) -> None:
        seed = question.variables.get("PYTHONHASHSEED", "0")  # if random, any order is Python's
        super().__init__(functions, int(seed) if seed.isdigit() else 0, question.facts["java"])
        self.prober = Prober(question)

    def local_zone(self) -> LocalZone:
        if not (found := self.prober.find(ZONE)):
            raise NotCompiledError("times, since no Python worker starts", "See Spark's log.")
        return _packed(tuple(found[0]), found[1])

    def versions(self) -> Any:
        if not (found := self.prober.find(VERSIONS)):
            raise NotCompiledError("pandas, since no Python worker starts", "See Spark's log.")
        return found

    def ask_for_a_level(self, logger: str) -> Any:
        return self.prober.find(LOGGER + logger)

    def equal_sets(self, digest: str) -> Any:
        return self.prober.find(digest)


_packed = lru_cache(4)(packed_local_zone)


def start(question: Question, functions: Functions, chip: int | None) -> Callable[[], Answer]:
    """The rest is NVRTC's work, which another thread can do meanwhile."""
    facts, answer, program = question.facts, Answer(), None
    traits: Sequence[str] = ()
    worker, types = _SparkWorker(question, functions), [*map(json.loads, facts["argumentTypes"])]
    offers = [connect_metadata.sources_in(command) for command in question.commands]
    sources = {file: [t for o in offers for t in o.get(file, ())] for o in offers for file in o}
    with source_lookup.offered(sources):
        try:
            result = json.loads(facts["resultType"])
            program, traits = forms.compile_call(Call(functions, types, result, facts, worker))
            refusals = program.obstacles
            answer.obstacles = worded(refusals)
        except NotCompiledError as refusal:
            refusal.site = refusal.site or site_of(functions[-1])
            answer.refuse(refusals := [refusal, *refusal.others])
        are_plain = all(isinstance(function_behind(one), FunctionType) for one in functions)
        state = state_of(functions) if refusals or facts["sharesArguments"] else State()
        changes = facts["sharesArguments"] and (not are_plain or state.may_change_arguments)
        if facts["evalType"] == series.PANDAS:  # what is compiled changes no argument
            changes = not program and (changes or state.may_change_series)
        answer.traits = [*_traits(program, changes_arguments=changes), *traits]
    answer.changes = [] if program else dependencies.names_of(state.changed)
    answer.python_reads = dependencies.reads_of(state.reads)
    answer.is_lasting = not any(isinstance(refusal, NoSourceError) for refusal in refusals)
    answer.reads = dependencies.reads_of(worker.reads)
    answer.findings, answer.broadcasts = (
        worker.prober.findings,
        [*functions.read_broadcasts.items()],
    )
    return partial(with_program, answer, program, facts["gpu"], chip) if program else lambda: answer


def with_program(answer: Answer, program: Program, for_the_gpu: bool, chip: int | None) -> Answer:
    kernel, answer.no_kernel = (b"", b""), program.no_cuda
    if program.cuda and for_the_gpu:
        try:
            kernel = program.kernel(chip)
        except SetupError as error:
            answer.no_kernel, answer.is_lasting = str(error).partition("\n")[0].rstrip(".:"), False
    answer.parts = [program.java.encode(), program.constants, *kernel]
    answer.causes = [cause.text for cause in program.causes]
    return answer


def _traits(program: Program | None, *, changes_arguments: bool) -> list[str]:
    """As Verdict.Trait names them."""
    traits = {
        "KEEPS_STATE": program and program.keeps_state,
        "HAS_EFFECTS": program and program.obstacles,
        "ONLY_GUARDS": program and program.only_guards,
        "CHANGES_ARGUMENTS": changes_arguments,
    }
    return [trait for trait, holds in traits.items() if holds]
