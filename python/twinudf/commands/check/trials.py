"""Compiles one function for the argument types that it has, or for each that it may have."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pyspark

from twinudf.commands.check.candidates import TYPES
from twinudf.compiler import NotCompiledError, compile_function, declared_types
from twinudf.compiler.columns import ColumnType
from twinudf.compiler.passes import hand_overs
from twinudf.compiler.refusal import WrongResultError
from twinudf.service.conversion import check_is_reproduced

SPARK = tuple(int(part) for part in pyspark.__version__.split(".")[:2])
_MOST_SEARCHED = 150


class Trial(NamedTuple):
    types: tuple[Any, ...]
    compiles: bool
    obstacles: Sequence[NotCompiledError]
    is_mistyped: bool = False


@dataclass
class Trials:
    function: Any
    result: Any
    arrow: bool
    is_ours: bool
    """Only `twinudf.udf` keeps a program that can finish no rows but NULL or empty ones."""
    _done: dict[str, Trial] = field(default_factory=dict)

    def run(self, types: Sequence[Any], *, nullable: bool = True) -> Trial:
        key = repr((list(types), nullable))
        if key not in self._done:
            self._done[key] = self._compile(tuple(types), nullable)
        return self._done[key]

    def explore(self, choices: Sequence[Sequence[Any]]) -> list[Trial]:
        """With no NULLs, which suit every type. All the combinations would be too many, so it finds
        one that compiles and then varies each argument in turn."""
        tried = [self.run(types, nullable=False) for types in _alike(choices)]
        for types in itertools.islice(itertools.product(*choices), _MOST_SEARCHED):
            if any(map(self.suits, tried)):
                break
            tried.append(self.run(types, nullable=False))
        base = next((trial.types for trial in tried if self.suits(trial) and trial.compiles), None)
        for at, kinds in enumerate(choices if base else ()):
            assert base
            tried += [self.run([*base[:at], k, *base[at + 1 :]], nullable=False) for k in kinds]
        return list({id(trial): trial for trial in tried}.values())

    def refusal_of_any_call(self) -> NotCompiledError | None:
        try:
            self._check_the_mode(())
            ColumnType.of(self.result)
        except NotCompiledError as refusal:
            return refusal
        return None

    def suits(self, trial: Trial) -> bool:
        """Whether a job that works might pass its types. Spark makes a string of any float."""
        is_shown = self.result == "string" and "double" in trial.types
        is_wrong = any(isinstance(one, WrongResultError) for one in trial.obstacles)
        return not trial.is_mistyped and (is_shown or not is_wrong)

    def _check_the_mode(self, types: Sequence[Any]) -> None:
        check_is_reproduced({"settings": {}, "spark": [*SPARK], "arrow": self.arrow}, [*types])

    def _compile(self, types: tuple[Any, ...], nullable: bool) -> Trial:
        try:
            self._check_the_mode(types if nullable else ())
            program = compile_function(
                self.function, types, self.result, arrow=self.arrow, nullable=nullable
            )
        except NotCompiledError as refusal:
            return Trial(types, False, [refusal, *refusal.others])
        always_raises = not hand_overs.can_return(program._optimized)
        is_kept = self.is_ours or not program.only_guards
        return Trial(types, is_kept, program.obstacles, program.mistyped or always_raises)


def _alike(choices: Sequence[Sequence[Any]]) -> Iterator[list[Any]]:
    for kind in map(declared_types.of_ddl, TYPES):
        yield [kind if kind in kinds else kinds[0] for kinds in choices]
