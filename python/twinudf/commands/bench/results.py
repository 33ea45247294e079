"""Timing, and the table that the timings go into."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field


class WrongAnswerError(AssertionError):
    """A figure for a wrong answer is worthless, so the benchmark stops."""


def check(right: bool, what: str) -> None:
    if not right:
        raise WrongAnswerError(f"{what} gave a wrong answer.")


def race(
    entrants: Mapping[str, Callable[[], object]], *, rounds: int = 9, budget: float = 3.0
) -> dict[str, float]:
    """Each entrant's median time, after a warm-up. They take turns, so that a drift in the
    machine's speed hits all alike. One that has used `budget` seconds sits out the rest."""
    times: dict[str, list[float]] = {name: [] for name in entrants}
    for _ in range(rounds + 1):
        for name, run in entrants.items():
            if sum(times[name][1:]) < budget:
                start = time.perf_counter()
                run()
                times[name].append(time.perf_counter() - start)
    return {name: statistics.median(taken[1:]) for name, taken in times.items()}


@dataclass(frozen=True)
class Result:
    """Our time and a peer's. `target` is the least speed-up over the peer that is wanted."""

    suite: str
    case: str
    input_bytes: int
    seconds: float
    peer: str
    peer_seconds: float
    target: float | None = None
    extra: dict[str, float] = field(default_factory=dict)

    @property
    def speedup(self) -> float:
        return self.peer_seconds / self.seconds

    @property
    def met(self) -> bool:
        return self.target is None or self.speedup >= self.target

    def __str__(self) -> str:
        verdict = "" if self.target is None else f"{self.target:.2f}x "
        verdict += "" if self.target is None else "met" if self.met else "MISSED"
        return _ROW.format(
            self.case,
            f"{self.seconds * 1e3:.3f}",
            f"{self.input_bytes / self.seconds / 1e9:.2f}",
            self.peer,
            f"{self.peer_seconds * 1e3:.3f}",
            f"{self.speedup:.2f}x",
            verdict,
            " ".join(f"{key}={value:.3g}" for key, value in self.extra.items()),
        ).rstrip()


_ROW = "{:<34} {:>9} {:>8}  {:<24} {:>10} {:>8}  {:<13} {}"
HEADER = _ROW.format("case", "ms", "GB/s", "peer", "peer ms", "speed-up", "target", "").rstrip()
