"""The Java twin, in the dialect that Janino compiles."""

from __future__ import annotations

from twinudf.compiler import ir
from twinudf.compiler.back.printer import Pool, Pooled, Printer


class _Java(Printer):
    TYPES = {  # noqa: RUF012
        "bool": "boolean",
        "int": "long",
        "float": "double",
        "text": "Text",
        "items": "Items",
        "any": "Object",
        "error": "Failure",
        "void": "void",
    }
    NOTHING = NONE = "null"

    def head(self, lines: int) -> str:
        return "final"

    def constant_use(self, constant: Pooled) -> str:
        return constant.name

    def block(self, label: str, body: list[str]) -> list[str]:
        return [f"{label}: {{", *body, "}"]

    def jump(self, label: str, is_loop: bool) -> str:
        return f"{'continue' if is_loop else 'break'} {label};"


def source(entry: ir.Function, pool: Pool, reads_messages: bool) -> str:
    printer = _Java(pool, explains=True)
    arguments = ", ".join(f"arguments[{at}]" for at in range(len(entry.parameters)))
    call = f"{printer.function(entry)}({arguments})"
    constants = "".join(
        f"  static final Text {c.name} = constant({c.start}, {c.size}, {str(c.is_ascii).lower()});"
        f"{c.remark}\n"
        for c in printer.constants
    )
    explain = "    explainAlways();\n" if reads_messages else ""
    result = f"return {call};" if entry.rep == "any" else f"{call};\n    return null;"
    methods = "\n\n".join(reversed(printer.methods))
    return f"""import io.twinudf.compiled.*;

public final class Udf extends Row {{
{constants}
  public Row another() {{
    return new Udf();
  }}

  public Object run(Object[] arguments) {{
{explain}    {result}
  }}

{methods}
}}
"""
