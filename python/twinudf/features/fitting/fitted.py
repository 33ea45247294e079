"""What fitting leaves."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from twinudf.features.datatypes import Type
from twinudf.features.fitting.folds import Folds
from twinudf.features.fitting.profile import ColumnProfile
from twinudf.features.graph.nodes import Step
from twinudf.features.graph.plan import Plan, States


@dataclass(frozen=True)
class Fitted:
    types: Mapping[str, Type] = field(default_factory=dict)
    """Of the input columns."""
    states: States = field(default_factory=dict)
    folds: Folds | None = None
    zone: str = "UTC"
    """That of the session or of the data. A time that has no zone is read in it."""
    profile: Mapping[str, ColumnProfile] = field(default_factory=dict)

    def for_serving(self) -> Fitted:
        """With only what new rows need. The rest holds values that no vocabulary has."""
        states = {
            step: {name: x for name, x in state.items() if not name.startswith(("counts", "folds"))}
            for step, state in self.states.items()
        }
        return replace(self, states=states, folds=None, profile={})

    def with_context(self, plan: Plan) -> Fitted:
        """For running the plan's steps, some of which need more than their own state."""
        return replace(self, states=plan.with_context(self.types, self.states, self.zone))

    def out_of_fold_in(self, steps: Collection[Step]) -> Fitted:
        """Every other step loses its tally by fold, and so gives the plain formula."""
        states = {
            step: {name: x for name, x in state.items() if name != "folds" or step in steps}
            for step, state in self.states.items()
        }
        return replace(self, states=states)
