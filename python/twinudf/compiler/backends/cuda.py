"""The CUDA twin. A C++ compiler builds the same text for the host."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from twinudf import artifacts
from twinudf.compiler.backends.printer import Printer
from twinudf.compiler.columns import ColumnType
from twinudf.compiler.ir import nodes, types
from twinudf.compiler.ir.causes import Cause

MOST_NODES = 48
"""As in native/include/twinudf_frame.hpp."""

# In lines. NVRTC would take seconds over all the copies of longer functions.
_LONGEST_INLINED, _LONGEST_IN_A_LARGE_PROGRAM, _LARGE_PROGRAM = 60, 25, 1500


class _Cuda(Printer):
    TYPES = {  # noqa: RUF012
        types.NONE: "void",
        types.BOOL: "bool",
        types.INT: "long",
        types.FLOAT: "double",
        types.MEMORY: "Byte*",
        types.ITEMS: "Items*",
        types.REFERENCE: "void*",
        types.COLUMN: "const Node*",
        types.OUTPUT: "Cell",
    }
    NULL = "nullptr"
    TEMPLATES = {"as_memory": "((Byte*) {})", "as_items": "((Items*) {})"}  # noqa: RUF012

    def __init__(self, entry: nodes.Function, causes: Sequence[Cause]) -> None:
        super().__init__(causes)
        statements = (s for function in nodes.reachable(entry) for s in nodes.walk(function.body))
        self._calls = Counter(s.function for s in statements if type(s) is nodes.Call)

    def head(self, function: nodes.Function, lines: int) -> str:
        if self._calls[function] <= 1 and lines < _LARGE_PROGRAM // 4:
            return "TWIN_INLINE_IF_SMALL"
        if lines <= _LONGEST_IN_A_LARGE_PROGRAM:
            return "TWIN_FUNCTION"
        return "TWIN_NOINLINE" if lines > _LONGEST_INLINED else "TWIN_INLINE_IF_SMALL"

    def block(self, label: str, body: list[str]) -> list[str]:
        return ["{", *body, f"}} {label}:;"]

    def jump(self, label: str, is_loop: bool) -> str:
        return f"goto {label};"

    def hand_over(self, cause: int, function: nodes.Function) -> str:
        return f"hand_over({cause});"


def obstacle(given: Sequence[ColumnType], result: ColumnType) -> str:
    """Why these types have no CUDA twin, if they have none."""
    inputs, outputs = [node for column in given for node in column.nodes()], list(result.nodes())
    if any(node.name == "vector" for node in inputs + outputs):
        return "the plugin refuses ML vectors"
    if any(node.name == "timestamp_ntz" for node in inputs + outputs):
        return "the plugin refuses timestamp_ntz"
    if not given or any(node.name == "struct" and not node.children for node in inputs + outputs):
        return "it has no arguments, or an empty struct"
    if max(len(inputs), len(outputs)) > MOST_NODES:
        return f"its arguments or its result have over {MOST_NODES} fields"
    return ""


def source(entry: nodes.Function, causes: Sequence[Cause]) -> str:
    printer = _Cuda(entry, causes)
    call = f"{printer.function(entry)}(frame->inputs)"
    methods = "\n\n".join(reversed(printer.methods))
    is_large = methods.count("\n") > _LARGE_PROGRAM
    return f"""#include "kernel.cuh"

#define TWIN_INLINE_IF_SMALL {"TWIN_NOINLINE" if is_large else "TWIN_FUNCTION"}

namespace twin::compiled {{

struct Udf : Row {{
{printer.members("static constexpr long")}

  TWIN_FUNCTION Cell run() {{ return {call if entry.results else f"{call}, Cell{{}}"}; }}

{methods}
}};

}}  // namespace twin::compiled

TWIN_KERNEL(twin::compiled::Udf)
"""


def whole(text: str, seen: set[str] | None = None) -> str:
    """With the run time's headers in the place of their includes."""
    done = set() if seen is None else seen

    def included(match: re.Match[str]) -> str:
        if match[1] in done:
            return ""
        done.add(match[1])
        return whole(_header(match[1]), done)

    return re.sub(r'^#include "(.*)"$', included, text, flags=re.MULTILINE)


@cache
def _header(name: str) -> str:
    if name == artifacts.FRAME_HEADER:
        text = artifacts.frame_header()
    else:
        text = files("twinudf.compiler").joinpath("device").joinpath(name).read_text("utf-8")
    return text.replace("#pragma once\n", "")
