"""The CUDA twin. A C++ compiler builds the same text for the host."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from twinudf.compiler import ir
from twinudf.compiler.back.printer import Pool, Pooled, Printer
from twinudf.compiler.columns import ColumnType

MOST_NODES = 48
"""As in device/frame.hpp."""

# In lines. NVRTC would take seconds over all the copies of longer functions.
_LONGEST_INLINED, _LONGEST_IN_A_LARGE_PROGRAM, _LARGE_PROGRAM = 40, 20, 1500
_COLUMNS = {
    "boolean": "Flags",
    "byte": "Ints<signed char>",
    "short": "Ints<short>",
    "integer": "Ints<int>",
    "long": "Ints<long>",
    "float": "Floats<float>",
    "double": "Floats<double>",
    "string": "Texts<Tag::str>",
    "binary": "Texts<Tag::bytes>",
    "void": "Nulls",
    "date": "Ints<int>",
    "timestamp": "Ints<long>",
    "array": "Arrays",
    "map": "Arrays",
    "struct": "Structs",
}


class _Cuda(Printer):
    TYPES = {  # noqa: RUF012
        "bool": "bool",
        "int": "long",
        "float": "double",
        "text": "Text",
        "items": "Items",
        "any": "Any",
        "error": "Failure",
        "void": "void",
    }
    NOTHING, NONE = "{}", "none()"

    def head(self, lines: int) -> str:
        if lines <= _LONGEST_IN_A_LARGE_PROGRAM:
            return "TWIN_FUNCTION"
        return "TWIN_APART" if lines > _LONGEST_INLINED else "TWIN_MIDDLING"

    def constant_use(self, constant: Pooled) -> str:
        return f"{constant.name}()"

    def block(self, label: str, body: list[str]) -> list[str]:
        return ["{", *body, f"}} {label}:;"]

    def jump(self, label: str, is_loop: bool) -> str:
        return f"goto {label};"


def obstacle(given: Sequence[ColumnType], result: ColumnType) -> str:
    """Why these types have no CUDA twin, if they have none."""
    inputs, outputs = [node for column in given for node in column.nodes()], list(result.nodes())
    if any(node.name == "vector" for node in inputs):
        return "the plugin refuses ML vectors"
    if any(node.name == "timestamp_ntz" for node in inputs + outputs):
        return "the plugin refuses timestamp_ntz"
    if not given or any(node.name == "struct" and not node.children for node in inputs + outputs):
        return "it has no arguments, or an empty struct"
    if max(len(inputs), len(outputs)) > MOST_NODES:
        return f"its arguments or its result have over {MOST_NODES} fields"
    return ""


def _column(column: ColumnType) -> str:
    children = ", ".join(map(_column, column.children))
    return _COLUMNS[column.name] + (f"<{children}>" if children else "")


def source(
    entry: ir.Function,
    pool: Pool,
    reads_messages: bool,
    given: Sequence[ColumnType],
    result: ColumnType,
) -> str:
    printer = _Cuda(pool, explains=reads_messages)
    name = printer.function(entry)
    constants = "".join(
        f"  TWIN_FUNCTION Text {c.name}() {{ return constant({c.start}, {c.size}, "
        f"{str(c.is_ascii).lower()}); }}{c.remark}\n"
        for c in printer.constants
    )
    reads, node = "", 0
    for at, column in enumerate(given):
        reads += f"    const Any a{at} = {_column(column)}::read(*this, inputs + {node}, row);\n"
        node += len(list(column.nodes()))
    call = f"{name}({', '.join(f'a{at}' for at in range(len(given)))})"
    methods = "\n\n".join(reversed(printer.methods))
    middling = "TWIN_APART" if methods.count("\n") > _LARGE_PROGRAM else "TWIN_FUNCTION"
    return f"""#include "kernel.cuh"

#define TWIN_MIDDLING {middling}

namespace twin::compiled {{

struct Udf : Row {{
  using Result = {_column(result)};
{constants}
  TWIN_FUNCTION Any run(const Node* inputs, long row) {{
{reads}    return failed() ? none() : {call if entry.rep == "any" else f"({call}, none())"};
  }}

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
    text = files("twinudf.compiler").joinpath("device").joinpath(name).read_text("utf-8")
    return text.replace("#pragma once\n", "")
