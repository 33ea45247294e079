"""Works out the parts of a batch's code that hold no column, such as a set-up before the loop."""

from __future__ import annotations

import importlib
import re
from collections.abc import Callable
from datetime import date, datetime, timedelta
from functools import partial
from types import BuiltinMethodType, ModuleType
from typing import Any

import numpy as np

from twinudf.compiler.batches.arrow import TYPE_MAKERS
from twinudf.compiler.batches.batch import Batch
from twinudf.compiler.batches.registry import LIBRARIES
from twinudf.compiler.capture import environment, purity
from twinudf.compiler.lower import attributes, objects, values
from twinudf.compiler.lower.values import constant
from twinudf.compiler.refusal import NotCompiledError

_SCALARS = (type(None), bool, int, float, str, bytes, date, datetime, timedelta, range, slice)
_PLAIN = (*_SCALARS, re.Pattern, re.RegexFlag, np.float64, np.int64)
_SETS = (set, frozenset)
_IGNORE_ORDER = (set, frozenset, sorted, len)
_MAKERS = (dict, list, str, bool, range, date, datetime, timedelta, re.compile, str.maketrans)
_ITERATORS = (zip, enumerate, reversed)
_READERS = ("get", "items", "keys", "values", "copy", "index", "count")


def is_plain(value: Any, depth: int = 20) -> bool:
    """Whether working with it runs none of the user's code."""
    if type(value) in _PLAIN:
        return True
    if not environment.is_collection(value) or not depth:
        return False
    items = [*value, *value.values()] if type(value) is dict else value
    return all(is_plain(item, depth - 1) for item in items)


def constant_folded(function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    if not is_plain((arguments, keywords)):
        raise NotCompiledError("this operation on an object", "Work it out outside the function.")
    try:
        return function(*arguments, **keywords)
    except Exception as error:
        raise NotCompiledError(f"code that raises {error!r} for every batch", "Mend it.") from None


def is_pure(target: Any, arguments: list[Any]) -> bool:
    if any(target is function for function in _IGNORE_ORDER):
        return True
    if any(type(one) in _SETS for one in arguments):  # a worker may have them in another order
        return False
    if any(target is function for function in (*_MAKERS, *_ITERATORS, *TYPE_MAKERS)):
        return True
    if isinstance(target, np.ufunc):
        return all(type(one) in (int, float, np.float64) for one in arguments)
    owner = target.__self__ if isinstance(target, BuiltinMethodType) else None
    is_reader = type(owner) in (dict, list, tuple) and target.__name__ in _READERS
    return is_reader or type(owner) in (str, bytes) or purity.is_pure(target)


def call(batch: Batch, target: Any, arguments: list[Any], keywords: dict[str, Any]) -> Any:
    if any(target is function for function in _ITERATORS):
        return constant_folded(lambda *given: tuple(target(*given, **keywords)), *arguments)
    found = constant_folded(target, *arguments, **keywords)
    is_new = any(target is function for function in (dict, list, sorted))
    return batch.owning(found) if is_new else found


def imported(batch: Batch, name: str) -> ModuleType:
    if name in LIBRARIES:
        try:
            return importlib.import_module(name)
        except ImportError:
            raise NotCompiledError(f"{name}, which the driver lacks", "Install it.") from None
    return environment.imported(name, batch.flow.unit.reads)


def attribute(batch: Batch, holder: Any, name: str) -> Any:
    if isinstance(holder, ModuleType) and holder.__name__ in LIBRARIES and hasattr(holder, name):
        return getattr(holder, name)
    if type(holder) in (*_PLAIN, *environment.COLLECTIONS) and type(holder) is not re.Pattern:
        return constant_folded(lambda: getattr(holder, name))
    flow, known = batch.flow, constant(holder)
    if not objects.class_of(known.kind) and not objects.is_class(known):
        return environment.attribute_of(holder, name, flow.unit.reads, in_library=False)
    with batch.apart():
        found = attributes.attribute(flow, known, name)
    if not found.is_known:
        raise NotCompiledError(f"`.{name}` here", "Put its value in a variable outside the UDF.")
    if isinstance(method := found.known, values.Method):
        return partial(method.callee.known, *(first.known for first in method.first))
    return found.known
