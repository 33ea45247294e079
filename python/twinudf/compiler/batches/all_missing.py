"""Some steps raise for a batch whose strings are all NaN, since pandas has made it float64.

Compiled code gives such rows the NULL that they have in any other batch. But the rows that it hands
over form batches of their own, which must not fail where the job's own batches would not.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from twinudf.compiler.ir import causes
from twinudf.compiler.library.batches import numbers, results, strings
from twinudf.compiler.lower.values import Value
from twinudf.compiler.program import Program
from twinudf.compiler.refusal import NotCompiledError, Site

_HARMLESS = {
    *(cause.text for cause in causes.OF_EVERY_PROGRAM),
    *("an argument is not valid UTF-8", "the result does not fit its type"),
    *(strings.NO_STRING, results.NO_LIST, numbers.NO_INTEGER),
    results.BY_BATCH,  # Python gets the job's own batch
}
"""The job fails for most such rows anyway, and the others are past a limit of memory or steps."""


@dataclass
class AllMissing:
    of_the_argument: set[Value] = field(default_factory=set)
    """The values that are missing exactly where the function's one argument is NULL."""
    never_empty: set[Value] = field(default_factory=set)
    """Lists."""
    _refusal: NotCompiledError | None = None
    _follows_the_argument: bool = True

    def derive(self, made: Value, source: Value) -> None:
        if source in self.of_the_argument:
            self.of_the_argument.add(made)

    def note_a_guard(self, text: Value) -> None:
        """It hands over some of the rows that have a text."""
        self._follows_the_argument &= text in self.of_the_argument

    def note_a_step(self, what: str, value: Value, site: Site) -> None:
        self._follows_the_argument &= value in self.of_the_argument
        self._refusal = self._refusal or NotCompiledError(
            f"{what}, which fails if all of a batch's values are NaN, as they may be in the rows"
            " that this function hands over",
            "Do that step and those before it in one function behind `.apply`.",
            site,
        )

    def check(self, program: Program) -> None:
        guards = {strings.UNCOMMON, strings.NOT_PLAIN} if self._follows_the_argument else set()
        if self._refusal and {cause.text for cause in program.causes} - _HARMLESS - guards:
            raise self._refusal.among(program.obstacles)
