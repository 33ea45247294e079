"""What a check says."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from twinudf.errors import SetupError

OK, NOTE, FAULT = "ok", "note", "FAULT"


class Finding(NamedTuple):
    status: str
    topic: str
    text: str
    """For a fault, it ends with the fix."""

    def __str__(self) -> str:
        return f"{self.status:<6}{self.topic:<18}{self.text}"


Verdict = tuple[str, str]


def findings_of(checks: Mapping[str, Callable[[], Verdict]]) -> Iterator[Finding]:
    for topic, check in checks.items():
        try:
            status, text = check()
        except SetupError as error:
            status, text = FAULT, str(error)
        yield Finding(status, topic, text)
