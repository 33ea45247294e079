"""`.str`. pandas 2 calls Python's methods, and pandas 3 calls Arrow's kernels."""

from __future__ import annotations

import math
import operator
import re
from dataclasses import replace
from functools import partial
from typing import Any

from twinudf.compiler.batches import patterns
from twinudf.compiler.batches.batch import Batch, check_constants, may_be_none, unsupported
from twinudf.compiler.batches.registry import compiles
from twinudf.compiler.batches.values import BOOL, FLAG, INT, WHOLE, Column, Frame
from twinudf.compiler.library.batches import strings
from twinudf.compiler.lower.values import Value

CASES = ("lower", "upper", "title", "capitalize", "swapcase")
CLASSES = ("alnum", "alpha", "decimal", "digit", "lower", "numeric", "space", "title", "upper")
_KEEP_THE_DTYPE = (*CASES, "strip", "lstrip", "rstrip", "replace", "slice", "zfill")
"""Those that are compiled for the dtype "string" too."""
_OMITTED: Any = object()


def _text(batch: Batch, name: str, given: Column, *, takes_words: bool = False) -> Column:
    column = batch.operand(given, inferred=True, masked=name in _KEEP_THE_DTYPE)
    if column.dtype.if_all_missing == "float":
        batch.note_needs_values("`.str`", column)
        column = column.view(dtype=replace(column.dtype, if_all_missing="object"))
    if column.dtype.name != "text" and not (takes_words and column.dtype.name == "words"):
        raise unsupported(f"`.str.{name}`", column)
    return column


def _is_by_objects(batch: Batch, column: Column) -> bool:
    """Whether pandas may loop over objects, and infer the result's dtype."""
    dtype = column.dtype
    return batch.runtime.pandas < 3 or dtype.name == "words" or bool(dtype.if_all_missing)


def _texts(batch: Batch, value: Value, column: Column, name: str = "text") -> Column:
    batch.all_missing.derive(value, column.value)
    dtype = replace(column.dtype, name=name)
    is_inferred = name == "words" or _is_by_objects(batch, column)
    if is_inferred and not dtype.is_masked and may_be_none(column) and dtype.missing != "None":
        dtype = replace(dtype, if_all_missing="float")
    return batch.made(value, dtype, column)


def _counts(batch: Batch, column: Column, *kernel: Any) -> Column:
    dtype = WHOLE if may_be_none(column) else INT
    if may_be_none(column) and _is_by_objects(batch, column):
        dtype = replace(dtype, if_all_missing="object")
    return batch.made(batch.mapped(kernel[0], column, *kernel[1:], other=math.nan), dtype, column)


def _tests(batch: Batch, column: Column, na: Any, *kernel: Any) -> Column:
    if na is _OMITTED and batch.runtime.pandas >= 3:
        column, na = batch.operand(column), False
    if na is not _OMITTED:
        check_constants("na", bool, na)
    is_sure = na is not _OMITTED or not may_be_none(column)
    value = batch.mapped(kernel[0], column, *kernel[1:], other=None if na is _OMITTED else na)
    if_all_missing: Any = "" if column.dtype.missing == "None" else "float"
    flag = replace(FLAG, missing=column.dtype.missing, if_all_missing=if_all_missing)
    return batch.made(value, BOOL if is_sure else flag, column)


def check_is_common(batch: Batch, column: Column, name: str) -> None:
    if batch.runtime.pandas != 2 or column.dtype.is_masked:
        batch.guard(strings.check_is_common, column, name != "isnumeric")


def _cased(name: str, batch: Batch, given: Column) -> Column:
    check_is_common(batch, column := _text(batch, name, given), name)
    return _texts(batch, batch.mapped(getattr(str, name), column), column)


def _classified(name: str, batch: Batch, given: Column) -> Column:
    check_is_common(batch, column := _text(batch, name, given), name)
    return _tests(batch, column, _OMITTED, getattr(str, name))


def _stripped(name: str, batch: Batch, given: Column, to_strip: Any = None) -> Column:
    check_constants(name, str | None, to_strip)
    column = _text(batch, name, given)
    return _texts(batch, batch.mapped(getattr(str, name), column, to_strip), column)


def _removed(name: str, batch: Batch, given: Column, part: Any, /) -> Column:
    check_constants(name, str, part)
    if not part:
        raise unsupported(f"`{name}` of an empty string")
    column = _text(batch, name, given)
    return _texts(batch, batch.mapped(getattr(str, name), column, part), column)


def _padded(name: str, batch: Batch, given: Column, width: Any, fillchar: Any = " ") -> Column:
    if type(width) is not int or width < 0 or type(fillchar) is not str or len(fillchar) != 1:
        raise unsupported(f"this call of `{name}`")
    column, more = _text(batch, name, given), [fillchar] * (name != "zfill")
    return _texts(batch, batch.mapped(getattr(str, name), column, width, *more), column)


@compiles("str.zfill")
def zfill(batch: Batch, given: Column, width: Any) -> Column:
    return _padded("zfill", batch, given, width)


@compiles("str.pad")
def pad(batch: Batch, given: Column, width: Any, side: Any = "left", fillchar: Any = " ") -> Column:
    if side not in ("left", "right"):
        raise unsupported("this call of `pad`")
    return _padded("rjust" if side == "left" else "ljust", batch, given, width, fillchar)


def _ends(name: str, batch: Batch, given: Column, pat: Any, na: Any = _OMITTED) -> Column:
    check_constants(name, str, *(pat if type(pat) is tuple else [pat]))
    return _tests(batch, _text(batch, name, given), na, getattr(str, name), pat)


@compiles("str.len")
def length(batch: Batch, given: Column) -> Column:
    return _counts(batch, _text(batch, "len", given, takes_words=True), len)


@compiles("str.slice")
def sliced(batch: Batch, given: Column, start: Any = None, stop: Any = None) -> Column:
    check_constants("slice", int | None, start, stop)
    column = _text(batch, "slice", given, takes_words=True)
    value = batch.mapped(strings.sliced, column, start, stop)
    return _texts(batch, value, column, column.dtype.name)


@compiles("str.get")
def get(batch: Batch, given: Column, i: Any) -> Column:
    check_constants("get", int, i)
    column = _text(batch, "get", given, takes_words=True)
    dtype = replace(batch.text, missing="NaN")
    if _is_by_objects(batch, column):
        is_nan = column.dtype.missing == "NaN" or not may_be_none(column)
        dtype = replace(dtype, missing="NaN" if is_nan else "either", if_all_missing="float")
    value = batch.mapped(strings.item, column, i)
    if i in (0, -1) and column.value in batch.all_missing.never_empty:
        batch.all_missing.derive(value, column.value)
    return batch.made(value, dtype, column)


@compiles("str.__getitem__")
def item(batch: Batch, given: Column, key: Any) -> Column:
    if not isinstance(key, slice):
        return get(batch, given, key)
    if key.step is not None:
        raise unsupported("a slice with a step")
    return sliced(batch, given, key.start, key.stop)


@compiles("str.join")
def join(batch: Batch, given: Column, sep: Any) -> Column:
    check_constants("join", str, sep)
    if (column := _text(batch, "join", given, takes_words=True)).dtype.name != "words":
        raise unsupported("`.str.join`", column)
    found = _texts(batch, batch.mapped(strings.joined, column, sep), column)
    is_objects = batch.runtime.pandas >= 3 and not found.dtype.if_all_missing
    return found.view(dtype=replace(found.dtype, if_all_missing="object")) if is_objects else found


@compiles("str.cat")
def cat(batch: Batch, given: Column, others: Any, sep: Any = "") -> Column:
    check_constants("cat", str, sep)
    parts = [given, *(others if type(others) is list else [others])]
    columns = [batch.operand(part) for part in parts]
    if any(column.dtype.name != "text" or column.form != "Series" for column in columns):
        raise unsupported("`.str.cat`", *columns)
    value = given.value
    for column in columns[1:]:
        value = batch.unless_none(
            partial(batch.call, operator.add), batch.mapped(operator.add, value, sep), column
        )
    return batch.made(value, replace(batch.text, missing="NaN"), *columns)


@compiles("str.split")
def split(
    batch: Batch, given: Column, pat: Any = None, *, n: Any = -1, regex: Any = None
) -> Column:
    check_constants("split", str | None, pat)
    check_constants("split", int, n)
    column = _text(batch, "split", given)
    if pat is None or regex is False or (regex is None and len(pat) == 1):
        value = batch.mapped(str.split, column, pat, n or -1)
        if pat:
            batch.all_missing.never_empty.add(value)
        return _texts(batch, value, column, "words")
    if (pattern := patterns.compiled(pat)).groups:
        raise unsupported("`.str.split` at a pattern with groups")
    value = batch.unless_none(lambda x: batch.call(re.Pattern.split, pattern, x, max(n, 0)), column)
    return _texts(batch, value, column, "words")


@compiles("str.findall")
def findall(batch: Batch, given: Column, pat: Any, flags: Any = 0) -> Column:
    column, pattern = _text(batch, "findall", given), patterns.compiled(pat, flags=flags)
    if pattern.groups > 1:
        raise unsupported("`.str.findall` with several groups")
    value = batch.unless_none(partial(batch.call, re.Pattern.findall, pattern), column)
    return _texts(batch, value, column, "words")


@compiles("str.extract")
def extract(batch: Batch, given: Column, pat: Any, flags: Any = 0, expand: Any = True) -> Any:
    column, pattern = _text(batch, "extract", given), patterns.compiled(pat, flags=flags)
    if not pattern.groups:
        raise unsupported("`.str.extract` with no group")
    names = {number: name for name, number in pattern.groupindex.items()}
    is_kept = (
        _is_by_objects(batch, column) and may_be_none(column) and column.dtype.missing != "NaN"
    )
    dtype = replace(column.dtype, missing="either" if is_kept else "NaN")
    found = {
        names.get(at + 1, at): batch.made(
            batch.mapped(strings.group, column, pattern, at + 1), dtype, column
        )
        for at in range(pattern.groups)
    }
    if not expand and len(found) == 1:
        return found.popitem()[1]
    return batch.owning(Frame(found, column.rows))


def _searched(
    name: str,
    batch: Batch,
    given: Column,
    pat: Any,
    case: Any = True,
    flags: Any = 0,
    na: Any = _OMITTED,
) -> Column:
    column = _text(batch, name, given)
    pattern = patterns.for_a_column(batch, column, pat, case, flags, name)
    return _tests(batch, column, na, strings.matches, getattr(re.Pattern, name), pattern)


@compiles("str.contains")
def contains(
    batch: Batch,
    given: Column,
    pat: Any,
    case: Any = True,
    flags: Any = 0,
    na: Any = _OMITTED,
    regex: Any = True,
) -> Column:
    check_constants("contains", bool, case, regex)
    is_literal = type(pat) is str and (not regex or re.escape(pat) == pat.replace(" ", r"\ "))
    if is_literal and case and not flags:
        return _tests(batch, _text(batch, "contains", given), na, operator.contains, pat)
    if not regex:
        check_constants("contains", str, pat)
        if flags or not pat.isascii():
            raise unsupported("this call of `contains`")
        batch.guard(strings.check_is_plain, _text(batch, "contains", given))
    return _searched("search", batch, given, pat if regex else re.escape(pat), case, flags, na)


@compiles("str.count")
def count(batch: Batch, given: Column, pat: Any, flags: Any = 0) -> Column:
    column = _text(batch, "count", given)
    pattern = patterns.for_a_column(batch, column, pat, True, flags, "count")
    return _counts(batch, column, strings.count, pattern)


@compiles("str.replace")
def replaced(
    batch: Batch,
    given: Column,
    pat: Any,
    repl: Any,
    *,
    case: Any = None,
    flags: Any = 0,
    regex: Any = False,
) -> Column:
    column = _text(batch, "replace", given)
    check_constants("replace", str, repl)
    if not regex:
        if type(pat) is not str or not pat or case is False or flags:
            raise unsupported("this call of `replace`")
        if len(pat) == len(repl) == 1 and (pat + repl).isascii():
            value = batch.mapped(strings.with_byte_replaced, column, ord(pat), ord(repl))
            return _texts(batch, value, column)
        return _texts(batch, batch.mapped(str.replace, column, pat, repl), column)
    if isinstance(pat, re.Pattern) and case is not None:
        raise unsupported("this call of `replace`")
    pattern = patterns.for_a_column(batch, column, pat, case is not False, flags, "replace")
    patterns.check_replacement(batch, pattern, repl)
    value = batch.unless_none(partial(batch.call, re.Pattern.sub, pattern, repl), column)
    return _texts(batch, value, column)


def _register() -> None:
    families: dict[Any, tuple[str, ...]] = {
        _cased: CASES,
        _classified: tuple(f"is{name}" for name in CLASSES),
        _stripped: ("strip", "lstrip", "rstrip"),
        _removed: ("removeprefix", "removesuffix"),
        _padded: ("ljust", "rjust"),
        _ends: ("startswith", "endswith"),
        _searched: ("match", "fullmatch"),
    }
    for handler, names in families.items():
        for name in names:
            compiles(f"str.{name}")(partial(handler, name))


_register()
