"""Follows the expressions of a batch's code."""

from __future__ import annotations

import ast
import operator
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import singledispatch
from typing import Any

from twinudf.compiler.batches import (
    applying,
    casts,
    constants,
    frames,
    numbers,
    operators,
    registry,
)
from twinudf.compiler.batches.batch import BY_ROWS, Batch
from twinudf.compiler.batches.row_code import carried, stored_names
from twinudf.compiler.batches.runtime import Runtime
from twinudf.compiler.batches.values import (
    Accessor,
    Batches,
    Carried,
    Closure,
    Column,
    Frame,
    Index,
    Length,
    Method,
    Variables,
    Zipped,
    is_constant,
)
from twinudf.compiler.capture import environment
from twinudf.compiler.capture.source import Definition, FunctionNode
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.operators import operator_function
from twinudf.compiler.lower.paths import JoinPoint
from twinudf.compiler.refusal import NotCompiledError, quoted

_MOST_ROUNDS = 1000
_OF_MANY_ROWS = """
    agg aggregate all any argmax argmin argsort at bfill count cummax cummin cumprod cumsum
    describe diff drop_duplicates duplicated ewm expanding ffill groupby head iat idxmax idxmin iloc
    interpolate max mean median merge min mode nlargest nsmallest nunique pct_change prod quantile
    rank rolling sample shift sort_values std sum tail transform unique value_counts var
"""
_USE_SPARK = (
    "Work it out with Spark's `agg` or a window, and pass it in as a column. For a test of the"
    " whole batch, use `np.where`."
)


class ManyRowsError(NotCompiledError):
    """No type of column avoids it."""


class Evaluator(Batch):
    """A batch with the variables of the code that is being followed."""

    def __init__(self, flow: Flow, runtime: Runtime, dropped: JoinPoint | None) -> None:
        super().__init__(flow, runtime, dropped)
        self.variables = Variables(self.definition, frozenset())

    @abstractmethod
    def assign(self, target: ast.expr, value: Any) -> None:
        """As a statement would."""

    @abstractmethod
    def start_batches(self, source: Any) -> Any:
        """The item of a loop over them. What was made before it is shared by all of its rounds."""

    @contextmanager
    def inside(self, variables: Variables) -> Iterator[None]:
        before = self.variables, self.definition
        self.variables, self.definition = variables, variables.definition
        try:
            yield
        finally:
            self.variables, self.definition = before

    @contextmanager
    def at(self, node: ast.expr | ast.stmt) -> Iterator[None]:
        before, self.line = self.line, node.lineno
        try:
            yield
        except NotCompiledError as refusal:
            refusal.site = refusal.site or self.definition.site(node.lineno)
            raise
        finally:
            self.line = before

    def evaluate(self, node: ast.expr) -> Any:
        with self.at(node):
            return evaluate(node, self)

    def length_of(self, holder: Any) -> Length:
        if isinstance(holder, Frame) and holder.columns:
            return Length(frames.rows_of(self, holder))
        if isinstance(holder, Index) or (
            isinstance(holder, Column) and holder.form not in ("iterator", "key")
        ):
            return Length(holder.rows)
        raise NotCompiledError(f"the length of this {kind_of(holder)}", BY_ROWS)

    def store_item(self, holder: Any, key: Any, value: Any) -> None:
        if isinstance(holder, Column | Frame | Accessor):
            method(self, holder, "__setitem__", key, value)
        else:
            self.check_owns(holder)
            constants.constant_folded(lambda plain: holder.__setitem__(plain, value), key)


def of_many_rows(what: str) -> NotCompiledError:
    return ManyRowsError(f"{what}, which depends on the other rows of the batch", _USE_SPARK)


def kind_of(holder: Any) -> str:
    """What the registry lists its methods under."""
    if isinstance(holder, Column | Accessor):
        return holder.form if isinstance(holder, Column) else holder.name
    return "DataFrame" if isinstance(holder, Frame) else type(holder).__name__


def method(batch: Evaluator, holder: Any, name: str, /, *given: Any, **named: Any) -> Any:
    if (key := f"{kind_of(holder)}.{name}") not in registry.CALLS:
        raise unknown(holder, name)
    return registry.call(
        key, batch, holder.holder if isinstance(holder, Accessor) else holder, *given, **named
    )


def unknown(holder: Any, name: str) -> NotCompiledError:
    if name in _OF_MANY_ROWS.split() and not isinstance(holder, Accessor):
        return of_many_rows(f"`.{name}`")
    return NotCompiledError(f"`{kind_of(holder)}.{name}`", BY_ROWS)


def truth(batch: Evaluator, value: Any) -> bool:
    if isinstance(value, Length):
        return _compare_a_length(batch, "gt", value, 0)
    if not is_constant(value) and type(value) not in (list, tuple, dict):
        raise of_many_rows("a test of a whole column")
    return (
        bool(value)
        if type(value) in (list, tuple, dict)
        else bool(constants.constant_folded(bool, value))
    )


def _compare_a_length(batch: Evaluator, name: str, length: Length, other: Any) -> bool:
    """A row's own batch is not empty, and that is all that is known of it."""
    known = {("eq", 0): False, ("ne", 0): True, ("gt", 0): True, ("lt", 1): False, ("ge", 1): True}
    if type(other) is not int or (name, other) not in known or length.rows.mask:
        raise of_many_rows("the number of rows")
    batch.check_rows(length.rows)
    if length.rows.filters:
        raise NotCompiledError("a test of whether a filter has left any row", "Leave the test out.")
    return known[name, other]


def items_of(value: Any) -> list[Any]:
    """Of a constant collection, or of one that holds columns."""
    if not environment.is_collection(value) and type(value) is not str:
        raise NotCompiledError(f"a loop over this {kind_of(value)}", "Loop over `zip` of columns.")
    if isinstance(value, set | frozenset) or len(value) > _MOST_ROUNDS:
        raise NotCompiledError("a loop over a set or a long list", "Do it outside the function.")
    return [*value]


def evaluate_all(batch: Evaluator, nodes: Sequence[ast.expr]) -> list[Any]:
    found: list[Any] = []
    for node in nodes:
        is_spread = isinstance(node, ast.Starred)
        found += (
            items_of(batch.evaluate(getattr(node, "value", node)))
            if is_spread
            else [batch.evaluate(node)]
        )
    return found


def binary(batch: Evaluator, op: ast.AST, a: Any, b: Any) -> Any:
    function = operator_function(op)[0]
    if isinstance(a, Length) and isinstance(op, ast.cmpop):
        return _compare_a_length(batch, function.__name__, a, b)
    if isinstance(op, ast.Mult) and type(a) is list and len(a) == 1 and isinstance(b, Length):
        return casts.repeated(batch, a[0], b)
    if isinstance(a, Length) or isinstance(b, Length):
        raise of_many_rows("the number of rows")
    if isinstance(a, Column) or isinstance(b, Column):
        return operators.binary(batch, function.__name__, a, b)
    if isinstance(a, Frame) or isinstance(b, Frame):
        raise NotCompiledError("an operator on a whole frame", "Work out each column apart.")
    return constants.constant_folded(function, a, b)


def closure(batch: Evaluator, node: FunctionNode) -> Closure:
    a, outer = node.args, batch.variables
    named = zip(reversed([*a.posonlyargs, *a.args]), reversed(a.defaults), strict=False)
    given = [*named, *zip(a.kwonlyargs, a.kw_defaults, strict=True)]
    defaults = {arg.arg: batch.evaluate(part) for arg, part in given if part}
    definition = batch.flow.unit.once(
        node, lambda: Definition(node, outer.definition.function, True)
    )
    return Closure(definition, outer, defaults)


def attribute(batch: Evaluator, holder: Any, name: str) -> Any:
    if not isinstance(holder, Column | Frame | Accessor | Index):
        if (
            type(holder) in (list, dict)
            and not is_constant(holder)
            and name not in ("items", "keys", "values", "append")
        ):
            raise unknown(holder, name)
        return constants.attribute(batch, holder, name)
    kind = kind_of(holder)
    if (kind, name) in (
        ("Series", "str"),
        ("Series", "dt"),
        ("Series", "loc"),
        ("DataFrame", "loc"),
    ):
        return Accessor(name, holder)
    if kind in ("Series", "DataFrame") and name == "empty":
        return not truth(batch, batch.length_of(holder))
    if kind in ("Series", "ndarray") and name in ("size", "shape"):
        return batch.length_of(holder) if name == "size" else (batch.length_of(holder),)
    if read := registry.PROPERTIES.get(f"{kind}.{name}"):
        return read(batch, holder.holder if isinstance(holder, Accessor) else holder)
    if f"{kind}.{name}" in registry.CALLS:
        return Method(holder, name)
    is_column = isinstance(holder, Frame) and name in holder.columns
    if is_column and not hasattr(constants.imported(batch, "pandas").DataFrame, name):
        return item(batch, holder, name)
    raise unknown(holder, name)


def item(batch: Evaluator, holder: Any, key: Any) -> Any:
    if isinstance(holder, Column | Frame | Accessor):
        return method(batch, holder, "__getitem__", key)
    if type(holder) not in (list, tuple, dict, str, range):
        raise NotCompiledError(f"an item of this {kind_of(holder)}", BY_ROWS)
    return constants.constant_folded(holder.__getitem__, key)


@singledispatch
def evaluate(node: ast.expr, batch: Evaluator) -> Any:
    raise NotCompiledError(f"{quoted(node)} outside a row's code", BY_ROWS)


@evaluate.register(ast.Constant)
def _(node: ast.Constant, batch: Evaluator) -> Any:
    return node.value


@evaluate.register(ast.Name)
def _(node: ast.Name, batch: Evaluator) -> Any:
    if not (owner := batch.variables.owner_of(node.id)):
        return environment.value_of(batch.definition.function, node.id, batch.flow.unit.reads)
    if isinstance(found := owner.values.get(node.id, Carried()), Carried):
        raise carried(node.id)
    return found


@evaluate.register(ast.Tuple)
@evaluate.register(ast.List)
@evaluate.register(ast.Set)
def _(node: ast.Tuple | ast.List | ast.Set, batch: Evaluator) -> Any:
    items = evaluate_all(batch, node.elts)
    if isinstance(node, ast.Set):
        return constants.constant_folded(set, items)
    return tuple(items) if isinstance(node, ast.Tuple) else batch.owning(items)


@evaluate.register(ast.Dict)
def _(node: ast.Dict, batch: Evaluator) -> Any:
    made = batch.owning({})
    for key, value in zip(node.keys, node.values, strict=True):
        if key:
            batch.store_item(made, batch.evaluate(key), batch.evaluate(value))
        elif type(spread := batch.evaluate(value)) is dict:
            made |= spread
        else:
            raise NotCompiledError(f"`**` of {quoted(value)}", "Spread a plain dict.")
    return made


@evaluate.register(ast.BinOp)
def _(node: ast.BinOp, batch: Evaluator) -> Any:
    return binary(batch, node.op, batch.evaluate(node.left), batch.evaluate(node.right))


@evaluate.register(ast.UnaryOp)
def _(node: ast.UnaryOp, batch: Evaluator) -> Any:
    operand = batch.evaluate(node.operand)
    if isinstance(node.op, ast.Not):
        return not truth(batch, operand)
    if not isinstance(operand, Column) or isinstance(node.op, ast.UAdd):
        return constants.constant_folded(operator_function(node.op)[0], operand)
    return (numbers.negative if isinstance(node.op, ast.USub) else operators.inverted)(
        batch, operand
    )


@evaluate.register(ast.BoolOp)
def _(node: ast.BoolOp, batch: Evaluator) -> Any:
    for part in node.values[:-1]:
        if truth(batch, found := batch.evaluate(part)) == isinstance(node.op, ast.Or):
            return found
    return batch.evaluate(node.values[-1])


@evaluate.register(ast.IfExp)
def _(node: ast.IfExp, batch: Evaluator) -> Any:
    return batch.evaluate(node.body if truth(batch, batch.evaluate(node.test)) else node.orelse)


@evaluate.register(ast.Compare)
def _(node: ast.Compare, batch: Evaluator) -> Any:
    if len(node.ops) > 1:
        raise NotCompiledError(f"the chained comparison {quoted(node)}", "Join two with `&`.")
    op, a, b = node.ops[0], batch.evaluate(node.left), batch.evaluate(node.comparators[0])
    if isinstance(op, ast.Is | ast.IsNot):
        is_key = any(isinstance(one, Column) and one.form == "key" for one in (a, b))
        if is_key or not any(one is None or type(one) is bool for one in (a, b)):
            raise NotCompiledError(quoted(node), "Use ==.")
        return (a is b) == isinstance(op, ast.Is)
    if isinstance(op, ast.In | ast.NotIn):
        holder = [*b.columns] if isinstance(b, Frame) else [*b] if type(b) is dict else b
        return constants.constant_folded(operator.contains, holder, a) == isinstance(op, ast.In)
    return binary(batch, op, a, b)


@evaluate.register(ast.Attribute)
def _(node: ast.Attribute, batch: Evaluator) -> Any:
    return attribute(batch, batch.evaluate(node.value), node.attr)


@evaluate.register(ast.Subscript)
def _(node: ast.Subscript, batch: Evaluator) -> Any:
    return item(batch, batch.evaluate(node.value), batch.evaluate(node.slice))


@evaluate.register(ast.Slice)
def _(node: ast.Slice, batch: Evaluator) -> Any:
    parts = (node.lower, node.upper, node.step)
    return constants.constant_folded(slice, *(part and batch.evaluate(part) for part in parts))


@evaluate.register(ast.Call)
def _(node: ast.Call, batch: Evaluator) -> Any:
    callee, arguments = batch.evaluate(node.func), evaluate_all(batch, node.args)
    keywords: dict[str, Any] = {}
    for keyword in node.keywords:
        value = batch.evaluate(keyword.value)
        if not keyword.arg and (type(value) is not dict or value.keys() & keywords.keys()):
            raise NotCompiledError(f"`**` of {quoted(keyword.value)}", "Name each argument.")
        keywords |= {keyword.arg: value} if keyword.arg else value
    return batch.follow(callee, arguments, keywords)


@evaluate.register(ast.Lambda)
def _(node: ast.Lambda, batch: Evaluator) -> Any:
    return closure(batch, node)


@evaluate.register(ast.JoinedStr)
def _(node: ast.JoinedStr, batch: Evaluator) -> Any:
    return "".join(map(batch.evaluate, node.values))


@evaluate.register(ast.FormattedValue)
def _(node: ast.FormattedValue, batch: Evaluator) -> Any:
    value, spec = batch.evaluate(node.value), node.format_spec and batch.evaluate(node.format_spec)
    if node.conversion >= 0 or type(value) not in (str, int, float):
        raise NotCompiledError(f"{quoted(node.value)} in an f-string", "Join strings with `+`.")
    return constants.constant_folded(format, value, spec or "")


@evaluate.register(ast.ListComp)
@evaluate.register(ast.GeneratorExp)
@evaluate.register(ast.DictComp)
def _(node: ast.ListComp | ast.GeneratorExp | ast.DictComp, batch: Evaluator) -> Any:
    first, source = node.generators[0], batch.evaluate(node.generators[0].iter)
    is_simple = len(node.generators) == 1 and not first.ifs and not isinstance(node, ast.DictComp)
    if isinstance(source, Column | Zipped | Batches) and not is_simple:
        raise NotCompiledError(
            "a comprehension that does not give one value for each row",
            "Write the condition as `a if test else b`.",
        )
    element: Any = ast.Tuple([node.key, node.value]) if isinstance(node, ast.DictComp) else node.elt
    if isinstance(source, Column | Zipped):
        for name in stored_names([element]):  # `:=` binds outside the comprehension
            (batch.variables.owner_of(name) or batch.variables).values[name] = Carried()
        form: Any = "list" if isinstance(node, ast.ListComp) else "iterator"
        return applying.looped(batch, batch.variables, source, first.target, element, form)
    local = frozenset(stored_names(clause.target for clause in node.generators))
    with batch.inside(Variables(batch.definition, local, batch.variables)):
        if isinstance(source, Batches):
            batch.assign(first.target, batch.start_batches(source))
            return Batches(batch.evaluate(element))
        found = [*_rounds(batch, node.generators, source, ast.copy_location(element, node))]
    if not isinstance(node, ast.DictComp):
        return batch.owning(found)
    made = batch.owning({})
    for key, value in found:
        batch.store_item(made, key, value)
    return made


def _rounds(
    batch: Evaluator, clauses: Sequence[ast.comprehension], source: Any, element: ast.expr
) -> Iterator[Any]:
    first, *rest = clauses
    for one in items_of(source):
        batch.assign(first.target, one)
        if not all(truth(batch, batch.evaluate(test)) for test in first.ifs):
            continue
        if rest:
            yield from _rounds(batch, rest, batch.evaluate(rest[0].iter), element)
        else:
            yield batch.evaluate(element)
