"""The IR as text, for people and for golden tests."""

from __future__ import annotations

from collections.abc import Iterator

from twinudf.compiler.ir import nodes, types
from twinudf.compiler.ir.nodes import Expression, Function, Statement

_LONGEST_CONSTANT = 40


def show(entry: Function, *, library: bool = False) -> str:
    """The user's functions, from the entry on, and with `library` the others too."""
    functions = [f for f in nodes.reachable(entry) if library or f.site or f is entry]
    return "\n".join(_Printer().function(function) for function in reversed(functions))


def show_type(kind: types.Type, outer: tuple[types.Type, ...] = ()) -> str:
    if isinstance(kind, types.Union):
        return " | ".join(show_type(member, outer) for member in kind.choices) or "never"
    if isinstance(kind, types.List):
        return "list[...]" if kind in outer else f"list[{show_type(kind.element, (*outer, kind))}]"
    if isinstance(kind, types.Tuple):
        return f"{kind.name}[{', '.join(show_type(item, outer) for item in kind.items)}]"
    return "unbound" if kind is types.UNBOUND else kind.name


class _Printer:
    def __init__(self) -> None:
        self._names: dict[object, str] = {}

    def function(self, function: Function) -> str:
        parameters = ", ".join(map(self._target, function.parameters))
        results = ", ".join(map(show_type, function.results)) or "None"
        lines = [f"def {function.name}({parameters}) -> {results}:", *self._block(function.body)]
        return "\n".join(lines) + "\n"

    def _name(self, thing: object, hint: str) -> str:
        return self._names.setdefault(thing, f"{hint}{len(self._names)}")

    def _target(self, variable: nodes.Variable) -> str:
        """With its type, the first time."""
        is_new = variable not in self._names
        name = self._name(variable, variable.hint)
        return f"{name}: {show_type(variable.type)}" if is_new else name

    def _block(self, body: list[Statement]) -> list[str]:
        return [f"    {line}" for node in body for line in self._statement(node)] or ["    pass"]

    def _statement(self, node: Statement) -> Iterator[str]:
        inputs = ", ".join(map(self._expression, nodes.inputs_of(node)))
        targets = ", ".join(map(self._target, nodes.targets_of(node)))
        assigned = f"{targets} = " if targets else ""
        match node:
            case nodes.Assign():
                yield assigned + inputs
            case nodes.Call():
                yield f"{assigned}call {node.function.name}({inputs})"
                yield from ["on error:", *self._block(node.on_error)] if node.on_error else []
            case nodes.If():
                yield from [f"if {inputs}:", *self._block(node.body)]
                yield from ["else:", *self._block(node.otherwise)] if node.otherwise else []
            case nodes.Block(None, body):
                yield from (line for inner in body for line in self._statement(inner))
            case nodes.Block() | nodes.Loop():
                yield f"{self._name(node.label, type(node).__name__.lower())}:"
                yield from self._block(node.body)
            case nodes.ForEach():
                yield f"{self._name(node.label, 'loop')}: for {targets} in {inputs}:"
                yield from self._block(node.body)
            case nodes.Jump():
                name = self._name(node.label, "missing")
                yield f"{'continue' if name.startswith('loop') else 'leave'} {name}"
            case nodes.HandOver():
                yield f"hand over: {node.cause.text}"
            case _:
                yield f"{type(node).__name__.lower()} {inputs}".rstrip()

    def _expression(self, node: Expression, nested: bool = False) -> str:
        if isinstance(node, nodes.Variable):
            return self._name(node, node.hint)
        if isinstance(node, nodes.Constant):
            text = "unbound" if node.type is types.UNBOUND else repr(node.value)
            return text if len(text) <= _LONGEST_CONSTANT else f"{text[:_LONGEST_CONSTANT]}..."
        operands = [self._expression(part, not node.name[0].isalpha()) for part in node.operands]
        if not node.name[0].isalpha():
            text = f" {node.name} ".join(operands) if operands[1:] else node.name + operands[0]
            return f"({text})" if nested and operands[1:] else text
        if node.name == "cast":
            operands.append(show_type(node.type))
        elif node.name == "has_tag":
            operands += sorted(node.attribute)
        elif isinstance(node.attribute, int):
            operands.append(str(node.attribute))
        elif node.name == "span":
            operands.append(self._expression(nodes.Constant(types.BYTES, node.attribute.data)))
        return f"{node.name}({', '.join(operands)})"
