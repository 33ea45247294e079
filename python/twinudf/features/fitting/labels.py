"""Rows that come without their label, as they do when they are scored."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from twinudf.features.fitting.fitted import Fitted
from twinudf.features.graph.nodes import Feature, Step
from twinudf.features.graph.plan import Plan, value_inputs
from twinudf.features.ops.columns import AddMetadata
from twinudf.features.ops.filters import Compare, Dropna
from twinudf.features.schema import Tags

SPARKS_LABEL = "label"


def label_columns(outputs: Sequence[Feature], named: Collection[str] = ()) -> list[str]:
    """The input columns that labels come from. Outputs that are `named` are labels too."""
    steps = Plan(outputs).steps
    targets = [feature for step in steps if _has_target(step) for feature in step.fit_inputs]
    return value_inputs([*targets, *(f for f in outputs if _is_label(f, targets, named))])


def without(
    outputs: Sequence[Feature],
    fitted: Fitted | None,
    absent: Collection[str],
    named: Collection[str],
) -> tuple[list[Feature], Fitted | None]:
    """The graph with no need of the `absent` columns, as far as they are only labels: without the
    outputs that are labels, and without dropping rows for them. What else needs them stays."""
    absent = {*absent} & {*label_columns(outputs, named)}
    plan = Plan(outputs, fitting=True)
    targets = [feature for step in plan.steps if _has_target(step) for feature in step.fit_inputs]
    renewed: dict[Step, Step | None] = {}

    def is_gone(feature: Feature) -> bool:
        is_label = _is_label(feature, targets, named) or not _source(feature).slot[0]
        return is_label and not absent.isdisjoint(value_inputs([feature]))

    def renew(feature: Feature) -> Feature:
        step, place = feature.slot
        rows = frozenset(filter(None, map(renewed.get, feature.rows)))
        return Feature(feature.name, (step and renewed[step], place), rows)

    for step in plan.steps:
        inputs = step.inputs
        if isinstance(step.computation, Dropna | Compare):
            inputs = tuple(feature for feature in inputs if not is_gone(feature))
        parts = (tuple(map(renew, part)) for part in (inputs, step.fit_inputs))
        renewed[step] = Step(step.computation, *parts) if inputs else None
    kept = [renew(feature) for feature in outputs if not is_gone(feature)]
    if fitted:
        states = {new: fitted.states[s] for s, new in renewed.items() if new and s in fitted.states}
        fitted = replace(fitted, states=states)
    return kept, fitted


def _has_target(step: Step) -> bool:
    return step.computation.title == "TargetEncoding"


def _is_label(feature: Feature, targets: Sequence[Feature], named: Collection[str]) -> bool:
    slots = {_source(target).slot for target in targets}
    return (
        feature.name in (SPARKS_LABEL, *named) or _source(feature).slot in slots or _tagged(feature)
    )


def _source(feature: Feature) -> Feature:
    """Before it was tagged."""
    step = feature.slot[0]
    return (
        _source(step.inputs[0]) if step and isinstance(step.computation, AddMetadata) else feature
    )


def _tagged(feature: Feature) -> bool:
    """As a target, here or on its way here through steps that change only its values."""
    step, place = feature.slot
    if not step or step.fit_inputs or len(step.inputs) > 1 or place:
        return False
    is_tagged = isinstance(step.computation, AddMetadata) and step.computation.has_tag(Tags.TARGET)
    return is_tagged or _tagged(step.inputs[0])
