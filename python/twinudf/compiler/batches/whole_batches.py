"""Programs none of whose answers is sure until the twin has seen all of the batch."""

from __future__ import annotations

from twinudf.compiler.program import Program


class WholeBatchProgram(Program):
    """One that is `by_batch`, and in which a row that needs its batch may change the answers of
    rows that the twin has finished. An aware time makes pandas read the naive ones as UTC, and a
    result of Python code from 2^63 on makes the column unsigned for the next step."""
