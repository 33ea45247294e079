"""Writes the Java that follows from the catalogue: its definitions and the UDF classes.

Maven runs this before it compiles, with the folder to write to. It needs no installed package.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "python"))

from twinudf.catalogue import FUNCTIONS, Function, Kind
from twinudf.catalogue.options import Choice, Number, Option

JAVA_TYPES = {
    Kind.STRING: "String",
    Kind.BINARY: "byte[]",
    Kind.BOOLEAN: "Boolean",
    Kind.INT: "Integer",
    Kind.LONG: "Long",
    Kind.FLOAT: "Float",
    Kind.DOUBLE: "Double",
    Kind.DECIMAL: "java.math.BigDecimal",
    Kind.QUALITY: "org.apache.spark.sql.Row",
}
HEADER = "// Generated from python/twinudf/catalogue.\n"


def strings(texts: tuple[str, ...]) -> str:
    return ", ".join(f'"{text}"' for text in texts)


def java_option(option: Option) -> str:
    rule, value = "OneCharacter()", option.default
    if isinstance(option, Number):
        rule = f"Within({option.least}L, {option.most}L)"
    elif isinstance(option, Choice):
        rule = f'OneOf(List.of({strings(option.choices)}), "{option.setting}")'
        value = -1 if option.setting else value
    return f'new Option("{option.name}", "{option.wanted}", new Option.{rule}, {value}L)'


def definition(function: Function) -> str:
    parameters = strings(function.parameters)
    options = ", ".join(map(java_option, function.options))
    twin = f'{function.shared_class}("{function.name}")' if function.shared_class else None
    signatures = ",\n".join(
        f"          new Definition.Signature(Kind.{signature.result.name}, List.of("
        + ", ".join(f"Kind.{kind.name}" for kind in signature.arguments)
        + "))"
        for signature in function.signatures
    )
    return f"""\
  public static final Definition {function.name.upper()} = new Definition(
      "{function.name}",
      List.of({parameters}),
      List.of({options}),
      List.of(
{signatures}),
      new io.twinudf.functions.{function.family}.{twin or function.class_name + "()"});
"""


def catalogue() -> str:
    definitions = "\n".join(map(definition, FUNCTIONS.values()))
    table = Path(__file__).resolve().parents[1] / "udfs/src/main/replaced.tsv"
    replaced = ", ".join(map(json.dumps, table.read_text("utf-8").splitlines()))
    return f"""package io.twinudf;

import java.util.List;

public final class Catalogue {{
  static final String QUALITY = "{Kind.QUALITY.value}";

{definitions}
  public static final List<Definition> ALL = List.of({", ".join(map(str.upper, FUNCTIONS))});
  public static final List<String> REPLACED = List.of({replaced});

  private Catalogue() {{}}
}}
"""


def adapters(function: Function) -> Iterator[tuple[str, str]]:
    """The package and the supertypes of each flavour. The first signature gives the result."""
    count = len(function.parameters)
    taken = [
        {JAVA_TYPES.get(kind, "scala.collection.Seq<?>") for kind in function.takes(position)}
        for position in range(count)
    ]
    result = JAVA_TYPES.get(function.signatures[0].result, "java.util.List<?>")
    types = ", ".join([*(each.pop() if len(each) == 1 else "Object" for each in taken), result])
    base = {1: "Unary", 2: "Binary", 4: "Quaternary"}[count]
    yield "hive", "HiveAdapter"
    yield (
        "java",
        f"JavaAdapter.{base}<{types}>\n    implements org.apache.spark.sql.api.java.UDF{count}"
        f"<{types}>",
    )
    if function.has_scala_class:
        yield "scala", f"ScalaAdapter<{types}>"


def sources() -> Iterator[tuple[str, str]]:
    yield "Catalogue", catalogue()
    for function in FUNCTIONS.values():
        for package, supertypes in adapters(function):
            yield (
                f"{package}/{function.class_name}",
                f"""package io.twinudf.{package};

/** {function.summary} */
public class {function.class_name} extends io.twinudf.adapters.{supertypes} {{
  @Override
  public io.twinudf.Definition definition() {{
    return io.twinudf.Catalogue.{function.name.upper()};
  }}
}}
""",
            )


def main() -> None:
    root = Path(sys.argv[1], "io", "twinudf")
    wanted = {root / f"{name}.java": HEADER + text for name, text in sources()}
    for stale in set(root.rglob("*.java")) - set(wanted):
        stale.unlink()
    for path, text in wanted.items():
        if not path.exists() or path.read_text("utf-8") != text:  # spares a recompile
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")


if __name__ == "__main__":
    main()
