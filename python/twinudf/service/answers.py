"""What is known of a call once it has been compiled or refused, and what that depends on."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from twinudf.compiler.refusal import NotCompiledError


@dataclass
class Answer:
    """Its first fields are those of io.twinudf.udf.Answer."""

    obstacles: list[dict[str, str]] = field(default_factory=list)
    traits: list[str] = field(default_factory=list)
    causes: list[str] = field(default_factory=list)
    no_kernel: str = ""
    parts: list[bytes] = field(default_factory=list)
    """The Java, the constants, the PTX and the machine code, or nothing if it stays Python."""
    stop: tuple[str, int] = ("", 0)
    """The file and the line of the first obstacle."""
    reads: list[tuple[str, str, str, str]] = field(default_factory=list)
    """Of each value that it took from a module: the module, the name, its digest and its place."""
    python_reads: list[tuple[str, str, str, str]] = field(default_factory=list)
    """The same, of those that only its Python part reads. A worker may have others."""
    changes: list[str] = field(default_factory=list)
    """The values of modules that it may change, as "module.name" or "module.*"."""
    findings: dict[str, str] = field(default_factory=dict)
    broadcasts: list[tuple[int, str]] = field(default_factory=list)
    is_lasting: bool = True
    """Whether the same question would get the same answer in another process."""

    def refuse(self, refusals: Iterable[NotCompiledError]) -> Answer:
        first, *_ = refusals = list(refusals)
        self.obstacles, self.parts = worded(refusals), []
        self.stop = (first.site.file, first.site.line) if first.site else ("", 0)
        return self


def worded(refusals: Iterable[NotCompiledError]) -> list[dict[str, str]]:
    return [{"cause": refusal.cause, "fix": refusal.suggestion} for refusal in refusals]
