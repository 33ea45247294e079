"""What printing Java and C++ have in common. In both, functions are methods of a Row.

No text of the user's is printed. Strings become places in a pool of constant bytes, and names are
cut down to lower-case letters and digits, with a number after them.
"""

from __future__ import annotations

import math
import re
import struct
import sys
from collections.abc import Iterator, Mapping
from typing import ClassVar, NamedTuple

from twinudf.compiler import ir
from twinudf.compiler.back.tidy import tidy

_ZEROS = {"bool": "false", "int": "0", "float": "0.0"}
_SHOWN = re.compile(rb"[A-Za-z0-9 _.,:'()=<>+-]{1,60}")


class Pooled(NamedTuple):
    name: str
    start: int
    size: int
    is_ascii: bool
    remark: str


class Pool:
    def __init__(self) -> None:
        self.data = bytearray()
        self.entries: dict[bytes, Pooled] = {}

    def add(self, data: bytes) -> Pooled:
        if data not in self.entries:
            self.data += bytes(-len(self.data) % 8)  # tables are read in words
            remark = f'  // "{data.decode()}"' if _SHOWN.fullmatch(data) else ""
            name = f"K{len(self.entries)}"
            self.entries[data] = Pooled(name, len(self.data), len(data), data.isascii(), remark)
            self.data += data
        return self.entries[data]


class Printer:
    TYPES: ClassVar[Mapping[str, str]]
    NOTHING: ClassVar[str]
    """The value of a variable that is neither a number nor a bool, before it is assigned."""
    NONE: ClassVar[str]

    def __init__(self, pool: Pool, explains: bool) -> None:
        self._pool, self._explains = pool, explains
        self._functions: dict[ir.Function, str] = {}
        self._by_text: dict[str, str] = {}
        self.methods: list[str] = []
        self.constants: dict[Pooled, None] = {}
        self._names: dict[object, str] = {}
        self._loops: set[ir.Label] = set()

    def head(self, lines: int) -> str:
        raise NotImplementedError

    def constant_use(self, constant: Pooled) -> str:
        raise NotImplementedError

    def block(self, label: str, body: list[str]) -> list[str]:
        raise NotImplementedError

    def jump(self, label: str, is_loop: bool) -> str:
        raise NotImplementedError

    def function(self, function: ir.Function) -> str:
        """Its name. Functions that print alike are one."""
        if function not in self._functions:
            tidy(function)
            outer, self._names = self._names, {}
            text = self._text(function)
            self._names = outer
            if text not in self._by_text:
                name = self._by_text[text] = f"{_plain(function.hint)}_f{len(self._by_text)}"
                head = f"{self.head(text.count(chr(10)))} {self.TYPES[function.rep]} {name}"
                self.methods.append(f"  {head}{text.removeprefix(function.rep)}")
            self._functions[function] = self._by_text[text]
        return self._functions[function]

    def _text(self, function: ir.Function) -> str:
        parameters = ", ".join(f"{self.TYPES[v.rep]} {self._name(v)}" for v in function.parameters)
        body = self._lines(function.body, function.rep)
        by_rep: dict[str, list[str]] = {}
        for variable, name in self._names.items():
            if isinstance(variable, ir.Variable) and variable not in function.parameters:
                by_rep.setdefault(variable.rep, []).append(f"{name} = {self._zero(variable.rep)}")
        declared = [
            f"  {self.TYPES[rep]} {', '.join(names[at : at + 4])};"
            for rep, names in by_rep.items()
            for at in range(0, len(names), 4)
        ]
        return "\n  ".join([f"{function.rep}({parameters}) {{", *declared, *body, "}"])

    def _zero(self, rep: str) -> str:
        return _ZEROS.get(rep, self.NOTHING)

    def _name(self, thing: ir.Variable | ir.Label, hint: str = "") -> str:
        if thing not in self._names:
            self._names[thing] = f"{_plain(getattr(thing, 'hint', hint))}_{len(self._names)}"
        return self._names[thing]

    def _lines(self, body: list[ir.Statement], result: str) -> list[str]:
        return ["  " + line for statement in body for line in self._statement(statement, result)]

    def _statement(self, node: ir.Statement, result: str) -> Iterator[str]:
        if isinstance(node, ir.Assign):
            value = self._expression(node.value)
            yield f"{self._name(node.target)} = {value};" if node.target else f"{value};"
        elif isinstance(node, ir.Return):
            value = self._expression(node.value) if node.value else self._zero(result)
            yield "return;" if result == "void" else f"return {value};"
        elif isinstance(node, ir.Jump):
            yield self.jump(self._names[node.label], node.label in self._loops)
        elif isinstance(node, ir.If):
            test, first = self._expression(node.test), self._lines(node.body, result)
            if len(first) == 1 and not node.otherwise:
                yield f"if ({test}) {first[0].strip()}"
                return
            second = ["} else {", *self._lines(node.otherwise, result)] if node.otherwise else []
            yield from (f"if ({test}) {{", *first, *second, "}")
        elif isinstance(node, ir.Explain):
            if self._explains:
                yield from self._statement(
                    ir.If(ir.Operation("bool", "explaining"), node.body), result
                )
        elif isinstance(node, ir.Loop):
            self._loops.add(node.label)
            label = self._name(node.label, "loop")
            yield from (f"{label}: while (true) {{", *self._lines(node.body, result), "}")
        else:
            assert node.label
            yield from self.block(self._name(node.label, "block"), self._lines(node.body, result))

    def _expression(self, node: ir.Expression, nested: bool = False) -> str:
        if isinstance(node, ir.Variable):
            return self._name(node)
        if isinstance(node, ir.Constant):
            return self._literal(node.value)
        if isinstance(node, ir.Call) or node.name[0].isalpha():
            name = self.function(node.function) if isinstance(node, ir.Call) else node.name
            return f"{name}({', '.join(map(self._expression, node.operands))})"
        a, *rest = (self._expression(operand, True) for operand in node.operands)
        if not rest:
            return f"!{a}" if node.name == "!" else f"({node.name}{a})"
        text = f"{a} ? {rest[0]} : {rest[1]}" if node.name == "?" else f"{a} {node.name} {rest[0]}"
        return f"({text})" if nested else text

    def _literal(self, value: object) -> str:
        if value is None or isinstance(value, bool):
            return self.NONE if value is None else str(value).lower()
        if isinstance(value, int):
            return (
                f"{value}L"
                if value >= 0
                else f"(~{~value}L)"
                if value == -(2**63)
                else f"({value}L)"
            )
        if isinstance(value, float):
            if repr(value) == "0.0" or sys.float_info.min < abs(value) < math.inf:
                return repr(value) if value >= 0 else f"({value!r})"
            return f"from_bits({self._literal(struct.unpack('q', struct.pack('d', value))[0])})"
        assert isinstance(value, str | bytes)
        constant = self._pool.add(value.encode() if isinstance(value, str) else value)
        self.constants[constant] = None
        return self.constant_use(constant)


def _plain(hint: str) -> str:
    return "_".join(re.findall("[a-z][a-z0-9]*", hint.lower()))[:40] or "value"
