"""The verdict on one UDF.

With known argument types it is the compiler's. With unknown ones a UDF compiles only if it does
so for each type that its code suits, and stays Python only for an obstacle that no type avoids.
Anything between is not judged.
"""

from __future__ import annotations

import functools
import inspect
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from types import FunctionType
from typing import Any

from twinudf.commands.check import batches, columns, hints
from twinudf.commands.check.candidates import Usage
from twinudf.commands.check.captured_names import CapturedNames
from twinudf.commands.check.declarations import Udf
from twinudf.commands.check.trials import SPARK, Trial, Trials
from twinudf.commands.check.unavoidable import is_unavoidable
from twinudf.compiler import NotCompiledError, declared_types
from twinudf.compiler.refusal import UndefinedNameError
from twinudf.opting_out import has_opted_out
from twinudf.reports import Obstacle, Place, UdfReport

_SUBMIT = "`twinudf submit --strict`, which judges with the real values and columns."
_RUN = f"Run {_SUBMIT}"
_HINT = f"Add type hints, or run {_SUBMIT}"
_BY_ROWS = "If each result depends on one row, write it with `udf`. Or mark it twinudf.keep_python."
_MAY_COMPILE = {
    "a UDTF": "a UDTF",
    **{stage: f"a function for {stage}" for stage in ("mapInPandas", "applyInPandas")},
}
_WORST_FIRST = "python", "unjudged", "compiles"


def is_accepted(udf: Udf) -> bool:
    """Whether it may stay in Python, as it may under `twinudf submit --strict`."""
    return udf.is_on_an_rdd or _has_opted_out(udf)


def _has_opted_out(udf: Udf) -> bool:
    return udf.opted_out or has_opted_out(udf.function)


def judge(udf: Udf, unknown: Mapping[str, str], arrow_setting: object) -> UdfReport:
    """`unknown` says why captured names have no value. The worst of its calls decides."""
    blank = UdfReport(udf.name, udf.site, "python")
    if _has_opted_out(udf):
        return replace(blank, note="It has opted out, with twinudf.keep_python.")
    if udf.stage in _MAY_COMPILE:
        return _unjudged(blank, f"It is {_MAY_COMPILE[udf.stage]}, which is not judged here.", _RUN)
    if udf.stage and not udf.takes_columns:
        cause = f"A Python stage remains, since {udf.stage} is not compiled."
        return replace(blank, obstacles=(Obstacle(cause, "" if udf.is_on_an_rdd else _BY_ROWS),))
    assert udf.capture
    function = udf.capture.function
    result = columns.type_of("string" if udf.return_type is None else udf.return_type)
    if function is None:
        return _unjudged(blank, f"Its function {next(iter(unknown.values()))}.", _RUN)
    if result is None:
        return _unjudged(blank, "Its return type could not be read from the source.", _RUN)
    if udf.is_ours and udf.return_type is None:
        try:
            declared_types.check_return_hint(function)
        except TypeError as error:
            return replace(blank, obstacles=(Obstacle(str(error)),))
    if any(use.by_name for use in udf.uses):
        return _unjudged(blank, "It is called with named columns.", _RUN)
    if udf.takes_columns:
        found = (batches.judge(udf, function, result, one, unknown) for one in _signatures(udf))
        return _worst([_of_batches(blank, verdict) for verdict in found])
    reports = [
        _Judge(blank, Trials(function, result, arrow, udf.is_ours), unknown).of_call(signature)
        for arrow in _modes(udf.use_arrow, arrow_setting)
        for signature in _signatures(udf)
    ]
    if len(_modes(udf.use_arrow, arrow_setting)) > 1 and len({r.place for r in reports}) > 1:
        return _unjudged(blank, "It depends on whether Arrow is used, which the job decides.", _RUN)
    return _worst(reports)


def _of_batches(blank: UdfReport, verdict: batches.Verdict) -> UdfReport:
    if verdict.place == "unjudged":
        return _unjudged(blank, verdict.note, _RUN, *_worded(verdict.refusals))
    return replace(
        blank, place=verdict.place, obstacles=_worded(verdict.refusals), note=verdict.note
    )


def _worst(reports: Sequence[UdfReport]) -> UdfReport:
    place = min((report.place for report in reports), key=_WORST_FIRST.index)
    worst = [report for report in reports if report.place == place]
    notes = dict.fromkeys(report.note for report in worst if report.note)
    obstacles = dict.fromkeys(one for report in worst for one in report.obstacles)
    return replace(worst[0], note=" ".join(notes), obstacles=tuple(obstacles))


def _modes(use_arrow: object, setting: object) -> list[bool]:
    chosen = next((given for given in (use_arrow, setting) if given is not None), SPARK >= (4, 2))
    return [str(chosen).lower() == "true"] if isinstance(chosen, bool | str) else [True, False]


def _signatures(udf: Udf) -> list[list[Any] | None]:
    """None stands for calls that were not seen."""
    seen = {repr(types): types for use in udf.uses for types in use.signatures()}
    return [*seen.values(), *([None] if udf.has_unseen_uses or not seen else [])]


def _unjudged(blank: UdfReport, cause: str, fix: str, *more: Obstacle) -> UdfReport:
    return replace(blank, place="unjudged", obstacles=(Obstacle(cause, fix), *more))


def _worded(refusals: Iterable[NotCompiledError]) -> tuple[Obstacle, ...]:
    real = (one for one in refusals if not isinstance(one, UndefinedNameError))
    return tuple(dict.fromkeys(Obstacle(one.cause, one.suggestion) for one in real))


class _Judge:
    def __init__(self, blank: UdfReport, trials: Trials, unknown: Mapping[str, str]) -> None:
        self._blank, self._trials, self._unknown = blank, trials, unknown
        self._function = trials.function
        self._names: list[str] = []

    def of_call(self, signature: list[Any] | None) -> UdfReport:
        function = self._function
        try:
            if isinstance(function, functools.partial):
                return _unjudged(self._blank, "It is a partial, which is not judged here.", _RUN)
            if not isinstance(function, FunctionType):
                return self._report("python", self._trials.run([]).obstacles)
            if general := self._trials.refusal_of_any_call():
                raise general
            names = CapturedNames(function)
            kinds = {parameter.name: parameter.kind for _, parameter in names.definition.parameters}
        except NotCompiledError as refusal:
            return self._report("python", [refusal])
        rest = [name for name, kind in kinds.items() if kind is inspect.Parameter.VAR_POSITIONAL]
        listed = list(function.__code__.co_varnames[: function.__code__.co_argcount])
        if signature is None and rest:
            cause = f"No call shows how many columns *{rest[0]} takes."
            return _unjudged(self._blank, cause, _RUN)
        if signature is None:
            signature = [None] * (len(listed) - len(function.__defaults__ or ()))
        elif len(signature) > len(listed) and not rest:
            cause = f"It is called with {len(signature)} columns, and takes {len(listed)}."
            return replace(self._blank, obstacles=(Obstacle(cause, "Mend the call."),))
        self._names = [*listed, *rest * len(signature)][: len(signature)]
        hinted = hints.hinted_types(function)
        types = [k or hinted.get(n) for n, k in zip(self._names, signature, strict=True)]
        if all(types) and not self._unknown:
            return self._of_types(types)
        return self._of_guesses(names, types)

    def _of_types(self, types: Sequence[Any], more: str = "") -> UdfReport:
        trial = self._trials.run(types)
        note = f"Judged where {self._described(types)}{more}." if types else ""
        is_partial = trial.compiles and trial.obstacles
        if is_partial and not self._trials.run(types, nullable=False).compiles:
            note += " Only rows with a NULL avoid Python."
        return self._report("compiles" if trial.compiles else "python", trial.obstacles, note)

    def _of_guesses(self, names: CapturedNames, types: Sequence[Any]) -> UdfReport:
        usages = {at: Usage(names, n) for at, n in enumerate(self._names) if not types[at]}
        choices = [
            [kind] if kind else [*map(declared_types.of_ddl, usages[at].candidates() or ["string"])]
            for at, kind in enumerate(types)
        ]
        tried = self._trials.explore(choices)
        suited = [trial for trial in tried if self._trials.suits(trial)]
        refused = [trial for trial in suited or tried if not trial.compiles]
        worst = max(refused, key=lambda trial: len(_worded(trial.obstacles)), default=None)
        is_never = worst and _worded(worst.obstacles) and not self._trials.run(worst.types).compiles
        if worst and is_never and is_unavoidable(self._function, worst.obstacles):
            note = "It stays Python whatever its columns' types are." if usages else ""
            return self._report("python", worst.obstacles, note)
        if self._unknown:
            why = "; ".join(f"`{name}` {why}" for name, why in self._unknown.items())
            return _unjudged(self._blank, f"{why}.", _RUN)
        # One that compiles only for NULLs does so for any type, so it is the last resort.
        good = [trial for trial in suited if trial.compiles]
        if not good:
            good = [trial for trial in suited if self._trials.run(trial.types).compiles]
            refused = [trial for trial in refused if trial not in good]
        if doubt := self._doubt(good, refused, usages):
            shown = _worded(refused[0].obstacles if refused else good[0].obstacles if good else ())
            unsure = " and ".join(dict.fromkeys(self._names[at] for at in usages))
            return _unjudged(self._blank, f"No type is known for {unsure}. {doubt}", _HINT, *shown)
        report = self._of_types(good[0].types, ", and for any other plain type that its code suits")
        if report.place != "compiles":
            cause = f"It stays Python if {self._described(good[0].types)}, which is a guess."
            return _unjudged(self._blank, cause, _HINT, *report.obstacles)
        return report

    def _doubt(
        self, good: Sequence[Trial], refused: Sequence[Trial], usages: Mapping[int, Usage]
    ) -> str:
        """Why the verdict depends on which types the columns have, if it does."""
        if not good and not refused:
            return "No plain type suits its code, so a struct may be meant."
        if not good:
            return f"It stays Python if {self._described(refused[0].types)}."
        compiles = f"It compiles if {self._described(good[0].types)}"
        if refused:
            return f"{compiles}, but not if {self._described(refused[0].types)}."
        for at, usage in usages.items():
            if usage.may_be_a_struct():
                return f"{compiles}, but {self._names[at]} may be a struct."
        return ""

    def _described(self, types: Sequence[Any]) -> str:
        pairs = zip(self._names, types, strict=True)
        return " and ".join(f"{name} is {declared_types.to_ddl(kind)}" for name, kind in pairs)

    def _report(
        self, place: Place, refusals: Iterable[NotCompiledError], note: str = ""
    ) -> UdfReport:
        return replace(self._blank, place=place, obstacles=_worded(refusals), note=note.strip())
