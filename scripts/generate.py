"""Writes the committed files that are derived from others. --check fails if one is stale."""

import subprocess
import sys
import textwrap
from importlib import import_module
from itertools import groupby
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "python"))

import generate_chart  # noqa: E402
import generate_what_compiles  # noqa: E402

from twinudf.catalogue import FUNCTIONS, Function, Kind  # noqa: E402
from twinudf.spark_functions import table  # noqa: E402

NOTICE = "Generated from python/twinudf/catalogue by scripts/generate.py."


def docstring(function: Function, arguments: str) -> str:
    parts = [function.details, f"NULL gives NULL. {function.bad_input}", arguments]
    body = "\n\n".join(textwrap.fill(part, 96) for part in parts)
    return textwrap.indent(f'"""{function.summary}\n\n{body}\n"""', "    ")


def keywords(function: Function) -> list[str]:
    return [f"{option.name}: {option.keyword}" for option in function.options]


def definition(function: Function, parameters: list[str], result: str) -> str:
    return f"def {function.name}({', '.join(parameters)}) -> {result}:"


def forwarded(function: Function) -> str:
    options = ", ".join(option.name for option in function.options)
    return f'"{function.name}", {", ".join(function.parameters)}' + (
        options and f", options=[{options}]"
    )


def spark_function(function: Function) -> str:
    vectors = function.takes_vector(0)
    numbers = function.takes(0)[0].is_number
    hint = "ColumnOrVector" if vectors else "ColumnOrNumber" if numbers else "ColumnOrName"
    parameters = [f"{name}: {hint}" for name in function.parameters]
    parameters += ["*", *keywords(function)] * bool(function.options)
    arguments = "A string argument is a column name"
    arguments += "".join(f", except for `{name}`" for name in function.literals)
    arguments += "; a list of numbers is a constant vector." if vectors else "."
    return (
        f"{definition(function, parameters, 'Column')}\n{docstring(function, arguments)}\n"
        f"    return call({forwarded(function)})\n"
    )


def array_function(function: Function) -> str:
    parameters = [f"{name}: Any" for name in function.parameters]
    parameters += ["*", *keywords(function), 'device: str = "auto"']
    arguments = "Returns the kind of container that it was given."
    arguments += " A flat list or array is a constant vector." * function.takes_vector(0)
    if len(function.parameters) > 1 and function.takes(0)[0] in (Kind.STRING, Kind.DOUBLE):
        arguments += " A lone value is a constant."
    return (
        f"{definition(function, parameters, 'Any')}\n{docstring(function, arguments)}\n"
        f"    return _call({forwarded(function)}, device=device)\n"
    )


def module(summary: str, imports: str, definitions: list[str], *others: str) -> str:
    names = "".join(f'    "{name}",\n' for name in sorted([*FUNCTIONS, *others]))
    head = f'"""{summary}"""\n\n# {NOTICE}\n\n{imports}\n\n__all__ = [\n{names}]\n'
    formatter = [sys.executable, "-m", "ruff", "format", "--stdin-filename", "generated.py"]
    source = "\n\n".join([head, *definitions])
    return subprocess.check_output(formatter, input=source, cwd=ROOT, encoding="utf-8")


def cell(value: object) -> str:
    if isinstance(value, str):
        return "`'" + value.replace("\t", "\\t").replace("\n", "\\n") + "'`"
    if isinstance(value, bytes):
        return f"`X'{value.hex().upper()}'`"
    if isinstance(value, bool):
        return f"`{str(value).lower()}`"
    if isinstance(value, float):
        return f"`{value:.6g}`"
    return "NULL" if value is None else f"`{value}`"


def reference_entry(function: Function) -> str:
    signatures = [
        f"{function.name}("
        + ", ".join(f"{n} {k.value}" for n, k in zip(function.parameters, s.arguments, strict=True))
        + "".join(f" [, {option.name}" for option in function.options)
        + "]" * len(function.options)
        + f") -> {s.result.value}"
        for s in function.signatures
    ]
    header = [*function.parameters, "result"]
    rows = [header, ["---"] * len(header), *([cell(v) for v in row] for row in function.example)]
    related = ", ".join(f"[`{name}`](#{name})" for name in function.related)
    options = [
        f"- `{option.name}`: {option.wanted}"
        + (
            "."
            if (default := option.keyword.partition("= ")[2]) == "None"
            else f"; by default `{default}`."
        )
        for option in function.options
    ]
    chosen = zip(function.options, function.example_options, strict=False)
    setting = ", ".join(f"`{option.name}={value!r}`" for option, value in chosen)
    parts = [
        f"### {function.name}",
        function.summary,
        "\n".join(["```", *signatures, "```"]),
        "\n".join(options),
        function.details.replace("docs/corpus.md", "[Text for training sets](corpus.md)"),
        function.bad_input,
        setting and f"With {setting}:",
        "\n".join(f"| {' | '.join(row)} |" for row in rows),
        function.versus_spark,
        f"Class name: `{function.class_name}`." + (f" See also {related}." if related else ""),
    ]
    return "\n\n".join(filter(None, parts))


def reference() -> str:
    parts = [
        f"<!-- {NOTICE} -->\n# Functions",
        "A NULL argument gives NULL. The CPU and the GPU give the same answer, and fail on the "
        "same rows. [Ready-made functions in Spark](spark.md) shows the ways to call a function.",
        "Options in square brackets are constants in SQL and keywords in Python. A call by class "
        "name takes their defaults. With no `k`, a ranking function counts the whole list, and "
        "[Metrics](metrics.md#matching-another-library) explains `convention`.",
        "The JVM decides which characters are letters and digits, or Python does on "
        "[the Python routes](concepts.md#routes). So the routes may differ on a character that "
        "Unicode has added lately.",
    ]
    for family in dict.fromkeys(function.family for function in FUNCTIONS.values()):
        parts.append(f"## {family}")
        parts += [reference_entry(f) for f in FUNCTIONS.values() if f.family == family]
    return "\n\n".join(parts) + "\n"


def replaced_for_java() -> str:
    """Each key, with the name that a user knows it by, and its hand-written kernel."""
    return "".join(
        f"{key}\t{first.kernel or next(iter(first.examples))}\t{first.kernel}\n"
        for key, (first, *_) in sorted(table.keys().items())
    )


def replaced_reference() -> str:
    def family(replacement: table.Replacement) -> str:
        module = replacement.build.__module__.split(".")[2] if replacement.build else "kernels"
        return str(import_module(f"twinudf.spark_functions.{module}").__doc__).partition(".")[0]

    def row(replacement: table.Replacement) -> str:
        names = ", ".join(f"`{name}`" for name in replacement.examples)
        example = f"`{next(iter(replacement.examples.values()))}`"
        cells = names, example, replacement.left_to_spark
        return f"| {' | '.join(cell.replace('|', '&#124;') for cell in cells)} |"

    parts = [
        "<!-- Generated from python/twinudf/spark_functions by scripts/generate.py. -->\n"
        "# Replaced Spark functions",
        "Under the RAPIDS plugin, twinudf runs these functions of Spark's on the GPU wherever the "
        "plugin would not. [Keep a query on the GPU](gpu-plans.md) explains how. A function of "
        "a collated string is always left to Spark.",
    ]
    for title, group in groupby(sorted(table.replacements(), key=family), family):
        heading = "| Function | A call that the plugin leaves on the CPU | Left to Spark |"
        parts += [f"## {title}", "\n".join([heading, "| --- | --- | --- |", *map(row, group)])]
    return "\n\n".join(parts) + "\n"


def files() -> dict[str, str]:
    return {
        "docs/flights.svg": generate_chart.chart((ROOT / "docs/benchmarks.md").read_text("utf-8")),
        "docs/what-compiles.md": generate_what_compiles.page(),
        "docs/functions.md": reference(),
        "docs/replaced-functions.md": replaced_reference(),
        "udfs/src/main/replaced.tsv": replaced_for_java(),
        "python/twinudf/functions.py": module(
            "twinudf's functions as Spark columns. The first call registers the active session.",
            "from __future__ import annotations\n\nfrom typing import TYPE_CHECKING\n\n"
            "from twinudf.spark.call import ColumnOrName, ColumnOrNumber, ColumnOrVector, call\n\n"
            "if TYPE_CHECKING:\n    from pyspark.sql import Column",
            [spark_function(function) for function in FUNCTIONS.values()],
        ),
        "python/twinudf/compute/__init__.py": module(
            "twinudf's functions on arrays and series, on the host or on a GPU. Imports no Spark.",
            "from typing import Any\n\nfrom twinudf.compute.entry import apply\n"
            "from twinudf.compute.entry import call as _call",
            [array_function(function) for function in FUNCTIONS.values()],
            "apply",
        ),
    }


def main() -> None:
    for name, text in files().items():
        path = ROOT / name
        if "--check" not in sys.argv:
            path.write_text(text, "utf-8")
        elif not path.exists() or path.read_text("utf-8") != text:
            sys.exit(f"{name} is stale. Run scripts/generate.py.")


if __name__ == "__main__":
    main()
