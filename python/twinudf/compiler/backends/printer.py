"""What printing Java and C++ have in common. In both, functions are methods of a Row.

No text of the user's is printed. Strings are spans of the pool of constants, and names are cut down
to lower-case letters and digits, with a number after them.
"""

from __future__ import annotations

import math
import re
import struct
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

from twinudf.compiler.ir import nodes, types
from twinudf.compiler.ir.causes import Cause
from twinudf.compiler.ir.nodes import Expression, Function, Statement, Variable
from twinudf.compiler.ir.types import Type
from twinudf.compiler.layout.constant_pool import Pooled
from twinudf.compiler.layout.representation import is_reference

_ZEROS: dict[Type, str] = {types.BOOL: "false", types.INT: "0L", types.FLOAT: "0.0"}
_SHOWN = re.compile(rb"[A-Za-z0-9 _.,:'()=<>+-]{1,60}")
_TEMPLATES = {
    "select": "({} ? {} : {})",
    "negate": "(-{})",
    "~": "(~{})",
    "!": "!{}",
    "as_reference": "{}",
}


class Printer(ABC):
    TYPES: ClassVar[Mapping[Type, str]]
    NULL: ClassVar[str]
    TEMPLATES: ClassVar[Mapping[str, str]]
    """For the operations that are not a call of the run time's method of the same name."""

    def __init__(self, causes: Sequence[Cause]) -> None:
        self._causes = causes
        self._functions: dict[Function, str] = {}
        self._by_text: dict[str, str] = {}
        self._constants: dict[Pooled, str] = {}
        self._names: dict[object, str] = {}
        self._loops: set[nodes.Label] = set()
        self._declared_at: dict[Statement, list[Variable]] = {}
        self.methods: list[str] = []
        self.fields: dict[str, Type] = {}
        self.shared: dict[Variable, str] = {}
        """The variables that are fields, since several methods use them."""

    @abstractmethod
    def head(self, function: Function, lines: int) -> str: ...

    @abstractmethod
    def block(self, label: str, body: list[str]) -> list[str]: ...

    @abstractmethod
    def jump(self, label: str, is_loop: bool) -> str: ...

    @abstractmethod
    def hand_over(self, cause: int, function: Function) -> str: ...

    def members(self, constant: str) -> str:
        """The constants, each after those words, and the fields."""
        lines = [
            f"  {constant} {name} = {pooled.span}L;"
            + (f'  // "{pooled.data.decode()}"' if _SHOWN.fullmatch(pooled.data) else "")
            for pooled, name in self._constants.items()
        ]
        return "\n".join(lines + [f"  {self.TYPES[t]} {name};" for name, t in self.fields.items()])

    def function(self, function: Function) -> str:
        """Its name. Functions that print alike are one."""
        if function not in self._functions:
            outer = self._names
            self._names = {v: f"{_plain(v.hint)}_{at}" for at, v in enumerate(function.parameters)}
            result = self.TYPES[_returned(function.results)]
            text = self._text(function)
            self._names = outer
            if (key := result + text) not in self._by_text:
                name = self._by_text[key] = f"{_plain(function.name)}_f{len(self._by_text)}"
                self.methods.append(
                    f"  {self.head(function, text.count(chr(10)))} {result} {name}{text}"
                )
            self._functions[function] = self._by_text[key]
        return self._functions[function]

    def _text(self, function: Function) -> str:
        for variable, statement in _first_uses(function.body).items():
            if variable not in function.parameters and variable not in self.shared:
                self._declared_at.setdefault(statement, []).append(variable)
        parameters = ", ".join(map(self._declaration, function.parameters))
        return "\n  ".join([f"({parameters}) {{", *self._lines(function.body, function), "}"])

    def _declaration(self, variable: Variable) -> str:
        return f"{self.TYPES[variable.type]} {self._name(variable)}"

    def _zero(self, kind: Type) -> str:
        return _ZEROS.get(kind, "{}" if kind is types.OUTPUT and self.NULL != "null" else self.NULL)

    def _name(self, thing: Variable | nodes.Label, hint: str = "") -> str:
        if thing not in self._names:
            own = f"{_plain(getattr(thing, 'hint', hint))}_{len(self._names)}"
            self._names[thing] = self.shared.get(thing, own)  # type: ignore[arg-type]
        return self._names[thing]

    def _lines(self, body: list[Statement], function: Function) -> list[str]:
        lines = []
        for node in body:
            new = self._declared_at.get(node, ())
            first = [v for v in new if v not in nodes.targets_of(node) or v in nodes.reads_of(node)]
            lines += [f"{self._declaration(v)} = {self._zero(v.type)};" for v in first]
            lines += self._statement(node, function, [v for v in new if v not in first])
        return ["  " + line for line in lines]

    def _statement(self, node: Statement, function: Function, new: list[Variable]) -> Iterator[str]:
        def assigned(target: Variable) -> str:
            return f"{self._declaration(target) if target in new else self._name(target)} = "

        match node:
            case nodes.Assign(target, value):
                text = self._expression(value)
                yield f"{assigned(target) if target else ''}{text};"
            case nodes.Call(targets, callee, operands, on_error):
                places = dict(zip(targets, self._places(callee.results), strict=False))
                first = "".join(assigned(target) for target, at in places.items() if not at)
                passed = ", ".join(map(self._expression, operands))
                yield f"{first}{self.function(callee)}({passed});"
                yield from self._if("failed()", on_error, [], function) if on_error else ()
                yield from (f"{assigned(target)}{at};" for target, at in places.items() if at)
            case nodes.Return(values):
                pairs = [
                    *zip(self._places(function.results), map(self._expression, values), strict=True)
                ]
                yield from (f"{at} = {value};" for at, value in pairs if at)
                yield f"return{''.join(f' {value}' for at, value in pairs if not at)};"
            case nodes.Unwind():
                yield (
                    f"return {self._zero(_returned(function.results))};"
                    if function.results
                    else "return;"
                )
            case nodes.HandOver(cause):
                yield self.hand_over(self._causes.index(cause), function)
            case nodes.Jump(label):
                yield self.jump(self._names[label], label in self._loops)
            case nodes.If(test, body, otherwise):
                yield from self._if(self._expression(test), body, otherwise, function)
            case nodes.Loop(label, body):
                self._loops.add(label)
                name = self._name(label, "loop")
                yield from (f"{name}: while (true) {{", *self._lines(body, function), "}")
            case nodes.Block(label, body) if label:
                yield from self.block(self._name(label, "block"), self._lines(body, function))

    def _if(
        self, test: str, body: list[Statement], otherwise: list[Statement], function: Function
    ) -> list[str]:
        first = self._lines(body, function)
        if len(first) == 1 and not otherwise and body[-1] not in self._declared_at:
            return [f"if ({test}) {first[0].strip()}"]
        second = ["} else {", *self._lines(otherwise, function)] if otherwise else []
        return [f"if ({test}) {{", *first, *second, "}"]

    def _places(self, results: tuple[Type, ...]) -> list[str]:
        """A method returns one of its results, and leaves each of the others in a field."""
        places = [
            f"result_{kind.name}{results[:at].count(kind)}" for at, kind in enumerate(results)
        ]
        if results:
            places[results.index(_returned(results))] = ""
        self.fields |= {at: kind for at, kind in zip(places, results, strict=True) if at}
        return places

    def _expression(self, node: Expression, nested: bool = False) -> str:
        if isinstance(node, Variable):
            return self._name(node)
        if isinstance(node, nodes.Constant):
            return self.NULL if node.value is None else _literal(node.value)
        if node.name == "span":
            return self._constants.setdefault(node.attribute, f"K{len(self._constants)}")
        template = self.TEMPLATES.get(node.name, _TEMPLATES.get(node.name))
        if template is None and node.name[0].isalpha():
            return f"{node.name}({', '.join(map(self._expression, node.operands))})"
        if template is None:
            template = f"({{}} {node.name} {{}})" if nested else f"{{}} {node.name} {{}}"
        return template.format(*(self._expression(part, True) for part in node.operands))


def _returned(results: tuple[Type, ...]) -> Type:
    """A reference if there is one, since in Java storing one in a field costs most."""
    return next(filter(is_reference, results), results[0] if results else types.NONE)


def _first_uses(body: list[Statement]) -> dict[Variable, Statement]:
    """For each variable, its first statement in the smallest block that has all its uses."""
    paths: dict[Variable, list[tuple[int, Statement]]] = {}

    def visit(block: list[Statement], outer: list[tuple[int, Statement]]) -> None:
        for statement in block:
            path = [*outer, (id(block), statement)]
            for variable in (*nodes.reads_of(statement), *nodes.targets_of(statement)):
                known = paths.setdefault(variable, path)
                depth = min(len(known), len(path))
                while known[depth - 1][0] != path[depth - 1][0]:
                    depth -= 1
                paths[variable] = known[:depth]
            for inner in nodes.blocks_of(statement):
                visit(inner, path)

    visit(body, [])
    return {variable: path[-1][1] for variable, path in paths.items()}


def _literal(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        return (
            f"{value}L" if value >= 0 else f"(~{~value}L)" if value == -(2**63) else f"({value}L)"
        )
    assert isinstance(value, float)
    if repr(value) == "0.0" or sys.float_info.min < abs(value) < math.inf:
        return repr(value) if value >= 0 else f"({value!r})"
    return f"from_bits({_literal(struct.unpack('q', struct.pack('d', value))[0])})"


def _plain(hint: str) -> str:
    return "_".join(re.findall("[a-z][a-z0-9]*", hint.lower()))[:40] or "value"
