"""Proves from a function's syntax that each DataFrame it returns has one row, and reads that row.

The proof holds for the groups that go to Python too. The lists and dicts that are written only to
make the DataFrame are lowered as tuples, so they cost nothing and each cell keeps its own type.
"""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NoReturn

from twinudf.compiler.capture import environment, objects
from twinudf.compiler.capture.source import Definition
from twinudf.compiler.columns import ColumnType
from twinudf.compiler.groups import results
from twinudf.compiler.groups.group import group_of
from twinudf.compiler.library.groups.storage import Held
from twinudf.compiler.lower import containers, functions, kinds, records, values
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.values import Value
from twinudf.compiler.refusal import NotCompiledError, function_behind, quoted

_SUGGESTION = "For one row, return pd.DataFrame({'a': [a], 'b': [b]})."
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


class Written(tuple[Any, ...]):
    """A list or a dict of the syntax, as a tuple. That of a dict has fields."""


class Finished(Held):
    """A DataFrame's one row: a tuple of the declared struct's fields."""


@dataclass
class Proof:
    result: ColumnType
    calls: set[ast.AST] = field(default_factory=set)
    """Of `pandas.DataFrame`."""
    displays: set[ast.AST] = field(default_factory=set)
    functions: set[Definition] = field(default_factory=set)


def prove(flow: Flow, function: Any, proof: Proof) -> None:
    definition = functions.definition_of(flow.unit, function_behind(function))
    if definition not in proof.functions:
        proof.functions.add(definition)
        _Prover(flow, definition, proof).prove()


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    for part in () if isinstance(node, _FUNCTIONS) else ast.iter_child_nodes(node):
        yield from _own_nodes(part)


class _Prover:
    def __init__(self, flow: Flow, definition: Definition, proof: Proof) -> None:
        self.flow, self.definition, self.proof = flow, definition, proof
        self.own = [node for part in definition.body for node in _own_nodes(part)]
        self.returned = [n.value for n in self.own if isinstance(n, ast.Return) and n.value]

    def prove(self) -> None:
        for node in self.returned:
            self._frame(node)

    def _refuse(self, node: ast.expr) -> NoReturn:
        construct = f"{quoted(node)}, which may not be a DataFrame of one row"
        raise NotCompiledError(construct, _SUGGESTION, self.definition.site(node.lineno))

    def _assigned(self, name: ast.Name, reads: Sequence[ast.expr]) -> list[ast.expr]:
        """All that the variable may hold, if only plain assignments and these reads touch it."""
        plain = {
            node.targets[0]: node.value
            for node in self.own
            if isinstance(node, ast.Assign) and len(node.targets) == 1
            if getattr(node.targets[0], "id", "") == name.id
        }
        for node in ast.walk(self.definition.node):
            names = [getattr(node, part, None) for part in ("id", "arg", "name", "asname", "rest")]
            names += getattr(node, "names", ()) if isinstance(node, ast.Global) else ()
            is_its_own = node is self.definition.node or isinstance(node, ast.keyword)
            if name.id in names and not is_its_own and node not in plain and node not in reads:
                return []
        return list(plain.values())

    def _followed(self, node: ast.expr) -> ast.expr:
        found = self._assigned(node, [node]) if isinstance(node, ast.Name) else []
        return found[0] if len(found) == 1 else node

    def _named(self, node: ast.expr) -> object:
        """What a name or a module's attribute stands for, or else None."""
        if isinstance(node, ast.Attribute):
            is_pandas = self._named(node.value) is sys.modules["pandas"]
            return getattr(sys.modules["pandas"], node.attr, None) if is_pandas else None
        if not isinstance(node, ast.Name):
            return None
        if node.id not in self.definition.names.local:
            return environment.value_of(self.definition.function, node.id, self.flow.unit.reads)
        imports = [n for n in self.own if isinstance(n, ast.Import) for n in n.names]
        own = [alias.name for alias in imports if (alias.asname or alias.name) == node.id]
        stores = [n for n in self.own if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
        is_imported = set(own) == {"pandas"} and all(store.id != node.id for store in stores)
        return sys.modules["pandas"] if is_imported else None

    def _frame(self, node: ast.expr) -> None:
        if isinstance(node, ast.IfExp):
            self._frame(node.body)
            self._frame(node.orelse)
        elif isinstance(node, ast.Name) and (found := self._assigned(node, self.returned)):
            for value in found:
                self._frame(value)
        elif not isinstance(node, ast.Call):
            self._refuse(node)
        elif (callee := self._named(node.func)) is sys.modules["pandas"].DataFrame:
            self._constructor(node)
        elif objects.has_source(callee):
            prove(self.flow, callee, self.proof)
        else:
            self._refuse(node)

    def _display(self, node: ast.expr, length: int | None = None) -> list[ast.expr] | None:
        """The items of a list or of a dict with names as keys, which is noted."""
        node, items = self._followed(node), None
        if isinstance(node, ast.List) and not any(isinstance(x, ast.Starred) for x in node.elts):
            items = node.elts if length in (None, len(node.elts)) else None
        elif isinstance(node, ast.Dict) and length is None:
            keys = [key.value if isinstance(key, ast.Constant) else None for key in node.keys]
            are_names = all(type(key) is str for key in keys) and len(set(keys)) == len(keys)
            items = node.values if are_names else None
        if items is not None:
            self.proof.displays.add(node)
        return items

    def _constructor(self, node: ast.Call) -> None:
        given = {keyword.arg: keyword.value for keyword in node.keywords}
        given |= dict(zip(("data", None), node.args, strict=False))
        if "data" not in given or not given.keys() <= {"data", "index", "columns"}:
            self._refuse(node)
        if "index" in given and not self._display(given["index"], 1):
            self._refuse(node)
        if rows := self._display(given["data"], 1):
            self._display(rows[0])
        elif isinstance(self._followed(given["data"]), ast.Dict):
            cells = [self._display(cell, 1) for cell in self._display(given["data"]) or ()]
            if not cells or not (any(cells) or "index" in given):
                self._refuse(node)
        else:
            self._refuse(node)
        self.proof.calls.add(node)


def written(flow: Flow, node: ast.List | ast.Dict) -> Value:
    if isinstance(node, ast.List):
        items = [flow.simple(flow.lower(part)) for part in node.elts]
        return containers.new_tuple(flow, items, None, Written)
    items = [flow.simple(flow.lower(part)) for part in node.values]
    names = tuple(ast.literal_eval(key) for key in node.keys if key)
    return containers.new_tuple(flow, items, names, Written)


def _is_written(value: Value) -> bool:
    return kinds.python_type(value.kind) is Written


def finished(flow: Flow, result: ColumnType, data: Value, columns: Sequence[str] | None) -> Value:
    names, cells = _cells(flow, data)
    if columns is not None and (names is not None or len(columns) != len(cells)):
        raise NotCompiledError("these `columns` of a DataFrame", _SUGGESTION)
    names = names or columns
    if names and group_of(flow).assigns_by_name:
        if sorted(names) != sorted(result.fields) or len(set(names)) < len(names):
            raise NotCompiledError("a result whose columns are not the schema's", "Rename them.")
        cells = [cells[names.index(name)] for name in result.fields]
    if len(cells) != len(result.fields):
        raise NotCompiledError("a result with more or fewer columns than the schema", _SUGGESTION)
    pairs = zip(cells, result.children, strict=True)
    found = [flow.simple(results.conformed(flow, *pair)) for pair in pairs]
    return records.new(flow, Finished, [values.tuple_of(*found)])


def _cells(flow: Flow, data: Value) -> tuple[Sequence[str] | None, list[Value]]:
    assert isinstance(data.kind, kinds.Tuple)
    parts = containers.items_of(flow, data)
    if data.kind.fields is not None:
        if any(kinds.python_type(k) is list for part in parts for k in part.kind.members):
            raise NotCompiledError("a column that is a list of any length", _SUGGESTION)
        return data.kind.fields, [
            containers.items_of(flow, x)[0] if _is_written(x) else x for x in parts
        ]
    (row,) = parts
    if isinstance(row.kind, kinds.Tuple) and row.kind.python in (tuple, Written):
        return row.kind.fields, containers.items_of(flow, row)
    raise NotCompiledError(f"a row that is a {row.kind.name}", _SUGGESTION)
