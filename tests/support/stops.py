"""Which stops are due on a row, judged by CPython alone.

A copy of the function is rewritten so that its operators, calls and loops go through a watcher,
which notes each limit that the row meets. The limits are those of docs/language.md and
docs/standard-library.md, and nothing here asks the compiler. The run goes on past a limit, since a
twin may do so too, but it is halted before it takes Python much time or memory.
"""

import ast
import ipaddress
import itertools
import json
import math
import operator
import re
import warnings
from collections import Counter
from collections.abc import Iterator, MappingView, Set
from contextlib import suppress
from datetime import datetime, timedelta
from enum import Enum
from fractions import Fraction
from functools import cache, partial
from types import ModuleType
from typing import NamedTuple
from zoneinfo import ZoneInfo

from support import twins


class Stop(Enum):
    """A reason to stop, and the phrase by which its messages are known."""

    OVERFLOW = "past 64 bits"
    STEPS = "268 million steps"
    MEMORY = "256 MiB"
    SURROGATE = "lone surrogate"
    SORTED_NAN = "a sort met NaN"
    TWO_NANS = "compared two NaNs"
    SIGN_OF_NAN = "copysign of a NaN"
    COMPLEX = "is complex"
    EMPTY_NEXT = "next() found nothing"
    HALF_SORTED = "half sorted"
    BACKSLASH = "replacement with a backslash"
    ZONED_TIMETUPLE = "timetuple() of a time in a named zone"
    ISO_ACCIDENT = "fromisoformat met"
    CHANGED_KEYS = "a loop changed the keys"
    NESTING = "over 200 deep"
    ORDERED_JSON = "two arrays from JSON"
    VARIABLE_TEMPLATE = "`%` met a str"
    ADDED_TO_JSON = "added to a value from JSON"
    BRACKETS = "a URL has brackets"


RUNAWAY = frozenset({Stop.STEPS, Stop.MEMORY})
"""Which of these a row meets first depends on the twin."""

_MOST_STEPS = _MOST_BYTES = 2**28
# The most steps that a twin may take for an operation of Python's, and for an item that one reads.
# They are generous to any constant factor, and not to a worse order of cost.
_OPERATION, _ITEM = 256, 8
_MOST_BITS, _MOST_DIGITS, _DEEPEST = 2**16, 4300, 200

_TEXT = str | bytes
_SEQUENCE = str | bytes | list | tuple
_CONTAINER = list | tuple | dict | Set | MappingView
_MICROSECOND = timedelta(microseconds=1)
_CONSTANT_TIME = re.compile(
    "len|bool|type|isinstance|range|iter|next|enumerate|zip|map|filter|reversed|append|add|pop"
    "|popitem|get|setdefault|discard|keys|values|items|startswith|endswith|getitem|setitem|delitem"
)
_SURROGATE = re.compile("[\ud800-\udfff]")
_JSON_TOKEN = re.compile(r'"((?:[^"\\]|\\.)*)"?|(-?\d+)(\.\d+)?([eE][-+]?\d+)?|[][{}]', re.S | re.A)
_JSON_ESCAPE = re.compile(r"\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f][0-9a-f]{2})|.)", re.S | re.I)
_ISO_CLOCK = r"\d\d(:\d\d(:\d\d([.,]\d+)?)?|\d\d(\d\d([.,]\d+)?)?)?"
# Any character may follow the day, but after a week Python has to guess what a digit or dash is.
_ISO_DAY = r"\d{4}(-\d\d-\d\d|\d{4}|(-W\d\d(-\d)?|W\d\d\d?)(?![\d-]))"
_ISO = re.compile(rf"{_ISO_DAY}(.{_ISO_CLOCK}(Z|[+-]{_ISO_CLOCK})?)?", re.S | re.A)


class Run(NamedTuple):
    due: frozenset[Stop]
    result: object
    """What Python returned or raised, or HALTED."""


HALTED = twins.Raised("(halted by the oracle)")


def message_of(found):
    """That of a stop, and None for any other outcome."""
    if isinstance(found, twins.Raised) and found.text and twins.has_stopped(found, [""]):
        return found.text.partition("\n")[0]
    return None


def is_due(message, run):
    return any(stop.value in message for stop in run.due)


def watched(sources, row):
    """Runs the `udf` that the sources define between them."""
    watcher = _Watcher()
    for source in sources:
        exec(_instrumented(source), watcher.names)
    result = HALTED
    with suppress(_Halt):
        for part in _parts(row):
            watcher.saw(part)
        [result] = twins.in_python(watcher.names["udf"], [row])
    return Run(frozenset(watcher.due), HALTED if watcher.is_halted else result)


@cache
def _instrumented(source):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SyntaxWarning)
        tree = ast.fix_missing_locations(_Instrumenter().visit(ast.parse(source)))
        return compile(tree, "<watched>", "exec")


_OPERATORS = {
    **{ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.Mod: "mod"},
    **{ast.FloorDiv: "floordiv", ast.Pow: "pow", ast.LShift: "lshift", ast.RShift: "rshift"},
    **{ast.BitAnd: "and", ast.BitOr: "or", ast.BitXor: "xor", ast.MatMult: "matmul"},
}


def _hook(name, *arguments, keywords=()):
    method = ast.Attribute(ast.Name("_watcher", ast.Load()), name, ast.Load())
    return ast.Call(method, list(arguments), list(keywords))


class _Instrumenter(ast.NodeTransformer):
    """It keeps Python's order of evaluation, and evaluates nothing twice."""

    def visit(self, node):
        if isinstance(node, ast.pattern):
            return node
        match self.generic_visit(node):
            case ast.Call(function, arguments, keywords):
                return _hook("call", function, *arguments, keywords=keywords)
            case ast.BinOp(left, op, right):
                return _hook("operate", ast.Constant(_OPERATORS[type(op)]), left, right)
            case ast.AugAssign(ast.Name() | ast.Subscript()):
                return self._assignments(node)
            case ast.UnaryOp():
                return _hook("saw", node)
            case ast.Constant(int() | str() | bytes()):
                return _hook("literal", node)
            case ast.JoinedStr(parts):
                node.values = [_formatted(part) for part in parts]
                return _hook("saw", node)
            case ast.Compare(left, ops, rest) if not {ast.Is, ast.IsNot} & set(map(type, ops)):
                node.left, *node.comparators = (_hook("operand", x) for x in (left, *rest))
            case ast.Subscript():
                node.value = _hook("operand", node.value)
            case ast.FormattedValue():
                node.value = _hook("shown", node.value)
            case ast.For() | ast.comprehension():
                node.iter = _hook("loop", node.iter)
            case ast.Starred(ctx=ast.Load()):
                node.value = _hook("unpacked", node.value)
            case ast.While():
                node.test = _hook("tested", node.test)
            case ast.Set(items) | ast.Dict(items):
                items[:] = [_key(item) for item in items]
            case ast.SetComp():
                node.elt = _key(node.elt)
            case ast.DictComp():
                node.key = _key(node.key)
        return node

    def _assignments(self, node):
        place, first = node.target, []
        if isinstance(place, ast.Subscript):
            first = ast.parse("_holder, _index = 0").body
            first[0].value = ast.Tuple([place.value, place.slice], ast.Load())
        text = "_holder[_index]" if first else place.id
        [last] = ast.parse(f"{text} = {text}").body
        name = ast.Constant("i" + _OPERATORS[type(node.op)])
        last.value = _hook("operate", name, last.value, node.value)
        return [*first, last]


def _formatted(part):
    return part if isinstance(part, ast.FormattedValue) else ast.FormattedValue(part, -1, None)


def _key(node):
    return node if node is None or isinstance(node, ast.Starred) else _hook("key", node)


class _Operand:
    """Stands for a value in a subscript or a chain of comparisons, which stay Python's own."""

    def __init__(self, watcher, value):
        self.watcher, self.value = watcher, value

    def _operate(self, name, *others):
        others = (x.value if isinstance(x, _Operand) else x for x in others)
        return self.watcher.operate(name, self.value, *others)


for _name in ("eq", "ne", "lt", "le", "gt", "ge", "contains", "getitem", "setitem", "delitem"):
    setattr(_Operand, f"__{_name}__", lambda self, *xs, name=_name: self._operate(name, *xs))


class _Halt(BaseException):
    pass


class _Watcher:
    def __init__(self):
        self.names = {"__name__": "__main__", "_watcher": self}
        self.due, self.is_halted = set(), False
        self._steps, self._has_nan, self._nan_keys = 0, False, 0
        # These are by id. Holding the values keeps their ids from being used again.
        self._literals, self._from_json, self._owners = {}, {}, {}
        self._removals = Counter()

    def _note(self, stop, condition):
        if condition:
            self.due.add(stop)

    def _halt(self, *due):
        self.due.update(due)
        self.is_halted = True
        raise _Halt

    def _spend(self, steps):
        if self.is_halted:  # a bare `except` has caught it
            raise _Halt
        self._steps += steps
        if self._steps > _MOST_STEPS:
            self._halt(*RUNAWAY)

    def saw(self, value):
        """A container's items need no look, since they were seen when they were made."""
        match value:
            case int():
                self._note(Stop.OVERFLOW, _overflows(value))
                if value.bit_length() > _MOST_BITS:
                    self._halt()
            case float():
                self._has_nan |= value != value
            case str():
                self._note(Stop.SURROGATE, not value.isascii() and _SURROGATE.search(value))
            case timedelta():
                self.saw(value // _MICROSECOND)
            case tuple():
                for item in value:
                    self.saw(item)
        return value

    def literal(self, value):
        if isinstance(value, _TEXT) and len(value) > 1:  # a row shares Python's shortest strings
            self._literals[id(value)] = value
        return self.saw(value)

    def tested(self, value):
        self._spend(_OPERATION)
        return value

    def operand(self, value):
        return _Operand(self, value)

    def key(self, value):
        self._nan_keys += self._nans(value)
        self._note(Stop.TWO_NANS, self._nan_keys > 1)
        return value

    def shown(self, value):
        """For what is written out whole, where a part counts each time that it occurs."""
        for part in _parts(value):
            self._spend(_OPERATION + _length(part))
        self._check_whole(value)
        return value

    def unpacked(self, items):
        self._spend(_ITEM * _length(items))
        return items

    def loop(self, items):
        owner = self._owners.get(id(items), (items,))[0]
        return self._looped(iter(items), owner if isinstance(owner, dict | set) else ())

    def _looped(self, iterator, table):
        size, removals = len(table), self._removals[id(table)]
        for item in iterator:
            yield self.tested(item)
            is_changed = self._removals[id(table)] > removals
            self._note(Stop.CHANGED_KEYS, is_changed and len(table) == size)

    def operate(self, name, *operands):
        return self.call(getattr(operator, f"__{name}__"), *operands)

    def call(self, function, /, *arguments, **keywords):
        self._spend(_OPERATION)
        if not callable(function) or getattr(function, "__globals__", None) is self.names:
            return function(*arguments, **keywords)
        name, receiver = _named(function)
        arguments = self._with_inner_steps(name, arguments, keywords)
        operands = (*receiver, *arguments, *keywords.values())
        self._afford(name, operands)
        self._check_operands(name, operands)
        if function is timedelta:
            self.saw(_microseconds(*arguments, **keywords))
        first = operands[0] if operands else None
        size = _length(first)
        try:
            result = function(*arguments, **keywords)
        except StopIteration:
            self._note(Stop.EMPTY_NEXT, name == "next")
            raise
        except TypeError:
            self._note(Stop.HALF_SORTED, name == "sort")
            raise
        if isinstance(first, dict | set) and len(first) < size:
            self._removals[id(first)] += 1
        return self._checked_result(name, operands, result)

    def _with_inner_steps(self, name, arguments, keywords):
        """Lets the watcher see the calls, keys and running totals inside a built-in."""
        if callable(keywords.get("key")) and name in ("sorted", "sort", "min", "max"):
            keywords["key"] = partial(self.call, keywords["key"])
        match name, arguments:
            case "sorted" | "sort", _:
                keywords["key"] = partial(self._sort_key, [], keywords.get("key"))
            case "map" | "filter", (function, *rest) if callable(function):
                return partial(self.call, function), *rest
            case "sum" | "prod", (items, *rest) if hasattr(items, "__iter__"):
                start = rest[0] if rest else keywords.get("start", int(name == "prod"))
                step = operator.add if name == "sum" else operator.mul
                return self._totalled(self.unpacked(items), start, step), *rest
            case "join", (Iterator() as items,):
                return (list(items),)
        return arguments

    def _sort_key(self, keys, function, item):
        keys.append(self.tested(item) if function is None else function(item))
        if len(keys) > 1:
            self._note(Stop.SORTED_NAN, self._nans([keys[0], keys[-1]]))
            self._check_order(keys[0], keys[-1])
        return keys[-1]

    def _totalled(self, items, total, step):
        for item in items:
            with suppress(TypeError):  # the built-in is about to raise it
                total = self.call(step, total, item)
            yield item

    def _afford(self, name, operands):
        """Halts before Python makes a huge value, or reads for too long."""
        if _bits_made(name, operands) > _MOST_BITS:
            self._halt(Stop.OVERFLOW)
        size = _bytes_made(name, operands)
        if size > _MOST_BYTES:
            self._halt(Stop.MEMORY)
        match name, operands:
            case "str" | "repr" | "ascii" | "format" | "dumps" | "join", _:
                read = ()
                for operand in operands:
                    self.shown(operand)
            case "mod", (str() | bytes(), values):
                read = [self.shown(values)]
            case "iadd" | "ior" | "extend" | "update", (_, *read):
                pass
            case "contains" | "remove", (dict() | Set() | range(), *read):
                pass
            case _:
                read = () if _CONSTANT_TIME.fullmatch(name) else operands
        self._spend(size + _ITEM * sum(map(_length, read)))

    def _check_operands(self, name, operands):
        """These go by the operands, since Python may raise before there is a result to see."""
        if any(isinstance(x, _CONTAINER) for x in operands) and _compares(name, operands):
            counts = [self._nans(x) for x in operands]
            is_among_all = name not in ("eq", "ne", "lt", "le", "gt", "ge", "contains")
            self._note(Stop.TWO_NANS, sum(counts) > 1 and (is_among_all or all(counts)))
        match name, operands:
            case "lt" | "le" | "gt" | "ge", (a, b):
                self._check_order(a, b)
            case "min" | "max", (list() as items,):
                for a, b in itertools.pairwise(items):
                    self._check_order(a, b)
            case "min" | "max", (a, b, *_):
                self._check_order(a, b)
            case "eq" | "ne" | "contains", _:
                for operand in operands:
                    self._check_whole(operand)
            case "most_common", (Counter() as counts, *_):
                self._note(Stop.SORTED_NAN, len(counts) > 1 and self._nans(counts.values()))
            case "copysign", (_, sign):
                self._note(Stop.SIGN_OF_NAN, sign != sign)
            case "pow" | "ipow", (int(x) | float(x), float(y)):
                self._note(Stop.COMPLEX, -math.inf < x < 0 and math.isfinite(y) and y != int(y))
            case "mul" | "imul", (timedelta() as span, int(n)) | (int(n), timedelta() as span):
                self.saw(span // _MICROSECOND * n)
            case "mod" | "imod", (str(template) | bytes(template), values):
                self._note(Stop.VARIABLE_TEMPLATE, id(template) not in self._literals)
                self._note(Stop.OVERFLOW, _formats_a_huge_float(template, values))
            case "int", (str(text) | bytes(text), *_):
                self._note(Stop.OVERFLOW, len(text) > _MOST_DIGITS)
            case "sub" | "subn", (_, str(template) | bytes(template), _, *_):
                backslash = "\\" if isinstance(template, str) else b"\\"
                is_constant = id(template) in self._literals
                self._note(Stop.BACKSLASH, backslash in template and not is_constant)
            case "timetuple", (datetime() as moment,):
                self._note(Stop.ZONED_TIMETUPLE, isinstance(moment.tzinfo, ZoneInfo))
            case "loads", (str(text) | bytes(text),):
                self.due.update(_in_json(text))
            case "urlsplit" | "urlparse", (str(url), *_):
                self._note(Stop.BRACKETS, _has_odd_brackets(url))

    def _checked_result(self, name, operands, result):
        match name, operands:
            case "add" | "iadd", (str(), _):
                return result  # its parts have been seen
            case "getitem", (_, slice()):
                self._spend(_ITEM * _length(result))
            case "fromisoformat", (str(text),):
                self._note(Stop.ISO_ACCIDENT, not _ISO.fullmatch(text))
            case "keys" | "values" | "items", (dict() as table,):
                self._owners[id(result)] = table, result
            case "loads", _:
                self._from_json |= {id(part): self.saw(part) for part in _parts(result)}
        if isinstance(result, Iterator):
            return map(lambda item: self.saw(self.tested(item)), result)  # noqa: C417
        return self.saw(result)

    def _nans(self, value):
        return self._has_nan and sum(isinstance(x, float) and x != x for x in _parts(value))

    def _check_order(self, a, b):
        are_arrays = isinstance(a, list) and isinstance(b, list)
        self._note(Stop.ORDERED_JSON, are_arrays and {id(a), id(b)} <= self._from_json.keys())

    def _check_whole(self, value):
        for part, depth in _nested(value) if self._from_json else ():
            self._note(Stop.NESTING, depth >= _DEEPEST and isinstance(part, _CONTAINER))
            if isinstance(part, list | dict) and id(part) in self._from_json:
                plain = list | dict | str | int | float | None
                self._note(Stop.ADDED_TO_JSON, not all(isinstance(x, plain) for x in _parts(part)))


def _named(function):
    """Its name, and the object of a bound method."""
    receiver = getattr(function, "__self__", None)
    if function is math.pow:  # unlike the others of that name, it is never complex
        return "math.pow", ()
    is_bound = not isinstance(receiver, ModuleType | type | None)
    return getattr(function, "__name__", "").rstrip("_"), (receiver,) * is_bound


def _nested(value):
    """It and all that it holds, with their depths. A cycle ends where it is too deep."""
    pending = [(value, 0)]
    while pending:
        part, depth = pending.pop()
        yield part, depth
        if depth > _DEEPEST:
            return
        if isinstance(part, _CONTAINER):
            inner = (*part, *part.values()) if isinstance(part, dict) else part
            pending += ((item, depth + 1) for item in inner)


def _parts(value):
    return (part for part, _ in _nested(value))


def _overflows(number):
    return not -(2**63) <= number < 2**63


def _length(value):
    if isinstance(value, range):  # `len` may overflow
        return max(0, -((value.start - value.stop) // value.step))
    return len(value) if isinstance(value, _TEXT | _CONTAINER) else 0


def _compares(name, operands):
    """Whether it may compare the items of a container with something."""
    if isinstance(operands[0], dict | Set):
        return name not in ("len", "repr", "str", "list", "keys", "values", "items", "copy")
    names = "eq|ne|lt|le|gt|ge|contains|index|count|remove|min|max|bisect.*"
    return re.fullmatch(f"{names}|set|frozenset|dict|Counter|OrderedDict|fromkeys", name)


def _bits_made(name, operands):
    """A lower bound, for the operations that can make a huge integer from small ones."""
    match name, operands:
        case "pow" | "ipow", (int(base), int(exponent)) if abs(base) > 1:
            return (base.bit_length() - 1) * exponent
        case "lshift" | "ilshift", (int(number), int(bits)) if number:
            return bits
        case "factorial", (int(number),):
            return number
    return 0


def _bytes_made(name, operands):
    """For the operations whose result can be far larger than their operands."""
    match name, operands:
        case "mul" | "imul", (items, int(n)) | (int(n), items) if isinstance(items, _SEQUENCE):
            if isinstance(items, str):
                items = items.encode(errors="replace")
            return max(n, 0) * len(items) * (1 if isinstance(items, bytes) else 8)
        case "ljust" | "rjust" | "center" | "zfill", (_, int(width), *_):
            return max(width, 0)
        case "bytes", (int(size),):
            return max(size, 0)
        case "expandtabs", (str(text) | bytes(text), int(width)):
            return max(width, 0) * text.count("\t" if isinstance(text, str) else b"\t")
        case "replace", (str(text) | bytes(text), old, new, *_) if type(old) is type(text):
            return text.count(old) * _length(new)
        case "join", (separator, items):
            return _length(separator) * _length(items)
    return 0


def _microseconds(*arguments, **keywords):
    """Of the timedelta that is asked for, however long."""
    units = ("days", "seconds", "microseconds", "milliseconds", "minutes", "hours", "weeks")
    return round(
        sum(
            Fraction(amount) * (timedelta(**{unit: 1}) // _MICROSECOND)
            for unit, amount in (*zip(units, arguments, strict=False), *keywords.items())
            if unit in units and isinstance(amount, int | float) and abs(amount) < math.inf
        )
    )


def _formats_a_huge_float(template, values):
    """`%d` makes an integer of a float."""
    text = template if isinstance(template, str) else template.decode("latin-1")
    letters = re.findall(r"%[^a-zA-Z%]*([a-zA-Z])", text.replace("%%", ""))
    pairs = zip(letters, values if isinstance(values, tuple) else (values,), strict=False)
    floats = (x for letter, x in pairs if letter in "diu" and isinstance(x, float))
    return any(math.isfinite(x) and _overflows(x) for x in floats)


def _in_json(text):
    """The stops that are due anywhere in a text, which may be malformed further on."""
    if isinstance(text, bytes):
        try:
            text = text.decode(json.detect_encoding(text), "surrogatepass")
        except UnicodeDecodeError:
            return
    if _SURROGATE.search(text):
        yield Stop.SURROGATE
    depth = 0
    for token in _JSON_TOKEN.finditer(text):
        string, whole, fraction, exponent = token.groups()
        depth += (token[0] in "[{") - (token[0] in "]}")
        if depth > _DEEPEST:
            yield Stop.NESTING
        if string and any(_JSON_ESCAPE.findall(string)):
            yield Stop.SURROGATE
        if whole and not (fraction or exponent) and _overflows(int(whole[:21])):
            yield Stop.OVERFLOW


def _has_odd_brackets(url):
    found = re.search("//([^/?#]*)", re.sub("[\t\r\n]", "", url))
    if not (found and "[" in found[1] and "]" in found[1]):
        return False
    if not (host := re.fullmatch(r"(?:[^][]*@)?\[([^][%]*)\](?::[^][]*)?", found[1])):
        return True
    with suppress(ValueError):
        return not ipaddress.IPv6Address(host[1])
    return not re.fullmatch(r"(?!v[0-9a-fA-F]+\.)[a-zA-Z][\w.-]*", host[1])
