"""Finds a function's source: in its file, in a zip, in a notebook's history or in a string.

Any text may be tried, since a definition counts only if it compiles to the function's bytecode.
"""

from __future__ import annotations
import __future__

import ast
import copy
import dis
import linecache
import sys
import textwrap
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, lru_cache, partial
from importlib.util import decode_source
from inspect import CO_VARARGS, CO_VARKEYWORDS
from itertools import pairwise
from pathlib import Path
from types import CodeType, FrameType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple, TypeAlias

from twinudf.compiler.capture import modules
from twinudf.compiler.refusal import NoSourceError, site_of

FunctionNode: TypeAlias = ast.FunctionDef | ast.Lambda
Sources: TypeAlias = Mapping[str, Sequence[str]]
"""Texts, by the `co_filename` of the functions that they define."""

_PROMPT_FILE = "<stdin>"
_HISTORY_LINES = 2000
_MOST_ITEMS = 1000  # of a list or a dict that may hold a function's text
_LONGEST_TEXT = 1 << 20
_INDENTED = "if 1:\n"  # to dedent a text would change the strings in it
_NAMING_FIELDS: dict[type, str] = {ast.Name: "id", ast.Attribute: "attr", ast.arg: "arg"}
_offers: dict[object, Sources] = {}


class Found(NamedTuple):
    node: FunctionNode
    text: str
    shift: int
    """From a line's number in the text to its number in the function's tracebacks."""


def node_of(function: FunctionType) -> FunctionNode:
    """With the line numbers of its tracebacks. Raises NoSourceError."""
    node, _, shift = _find(function)
    return ast.increment_lineno(copy.deepcopy(node), shift) if shift else node


def trusted_node_of(function: FunctionType) -> FunctionNode:
    """Of a function of twinudf's own, which needs no proof."""
    return next(_candidates(_parse(next(_files(function))), function.__code__))


def sources_of(function: object) -> dict[str, list[str]]:
    """What to offer a process that has only the function's pickle: the text of each function that
    is in the pickle by value, and nothing else of their files. One with no source is left out."""
    sources: dict[str, list[str]] = {}
    for reached in _pickled_by_value(function):
        with suppress(Exception):  # such as a text too deep to parse
            text = _own_text(_find(reached))
            if text not in (texts := sources.setdefault(reached.__code__.co_filename, [])):
                texts.append(text)
    return sources


@contextmanager
def offered(sources: Sources) -> Iterator[None]:
    """Meanwhile the compiler also tries these texts, in every thread."""
    _offers[key := object()] = sources
    try:
        yield
    finally:
        del _offers[key]


def _find(function: FunctionType) -> Found:
    code = function.__code__
    wanted = _fingerprint(code)
    for text in _texts(function):
        with suppress(SyntaxError, ValueError):
            tree = _parse(text)
            for written in _candidates(tree, code):
                node = _mangled(written, function)
                if wanted in map(_fingerprint, _compiled(node, tree, code)):
                    return Found(node, text, code.co_firstlineno - _first_line(node))
    raise _no_source(function)


def _mangled(node: FunctionNode, function: FunctionType) -> FunctionNode:
    """As Python renames the private names inside a class."""
    names = getattr(function.__code__, "co_qualname", function.__qualname__).split(".")
    classes = [name for name, inner in pairwise(names) if "<locals>" not in (name, inner)]
    if not classes or not (prefix := classes[-1].lstrip("_")):
        return node
    for part in ast.walk(node := copy.deepcopy(node)):
        field = _NAMING_FIELDS.get(type(part), "")
        name = getattr(part, field, "")
        if name.startswith("__") and not name.endswith("__"):
            setattr(part, field, f"_{prefix}{name}")
    return node


def _no_source(function: FunctionType) -> NoSourceError:
    name, file = function.__code__.co_name, function.__code__.co_filename
    reason, suggestion = "whose source Python has not kept", "Define it in a file."
    if file == "<string>":
        suggestion = "Define it in a file, or keep the text that defines it in a global variable."
    elif not file.startswith("<") and any(_files(function)):
        reason = "whose source does not match its bytecode"
        suggestion = (
            "If the file has changed, start Python again. If an import hook rewrites the function,"
            " as pytest does one with `assert`, move it to another module."
        )
    elif not file.startswith("<"):
        suggestion = f"Put {Path(file).name} beside its .pyc, or on sys.path, on the driver."
    return NoSourceError(f"{name}, {reason}", suggestion, site_of(function))


def _texts(function: FunctionType) -> Iterator[str]:
    """The likeliest first."""
    code = function.__code__
    for sources in list(_offers.values()):
        for text in sources.get(code.co_filename, ()):
            yield _INDENTED + text if text[:1].isspace() else text
    yield from _files(function)
    if kept := getattr(linecache, "_getlines_from_code", None):  # newer Pythons' prompts
        yield "".join(kept(code))
    if code.co_filename == _PROMPT_FILE:
        yield from _typed()
    word, seen = "lambda" if code.co_name == "<lambda>" else code.co_name, set[str]()
    for text in _in_memory(function):
        yield from _with_those_quoted(text, word, seen)


def _files(function: FunctionType) -> Iterator[str]:
    file = function.__code__.co_filename
    linecache.checkcache(file)  # the module may have been edited and reloaded
    if lines := linecache.getlines(file, function.__globals__):
        yield "".join(lines)
    if not file.startswith("<"):
        yield from filter(None, map(_read, dict.fromkeys(_paths(function))))


def _paths(function: FunctionType) -> Iterator[Path]:
    """Bytecode names the file that it was compiled from, which may have moved since."""
    yield (named := Path(function.__code__.co_filename))
    module = str(function.__globals__.get("__name__"))
    for namespace in (function.__globals__, _namespace_of(module)):
        if isinstance(file := namespace.get("__file__"), str):
            folder = Path(file).parent
            folder = folder.parent if folder.name == "__pycache__" else folder
            yield folder / f"{Path(file).name.partition('.')[0]}.py"
            yield folder / named.name
    packages = module.split(".")[: None if named.stem == "__init__" else -1]
    yield from (Path(str(entry), *packages, named.name) for entry in sys.path)


def _read(path: Path) -> str:
    """The path may lead into a zip."""
    with suppress(Exception):  # each kind of compression has errors of its own
        holder = next(part for part in (path, *path.parents) if part.is_file())
        if holder == path:
            return decode_source(path.read_bytes())
        with zipfile.ZipFile(holder) as archive:
            return decode_source(archive.read(path.relative_to(holder).as_posix()))
    return ""


def _typed() -> Iterator[str]:
    """What may be statements in the prompt's history, the latest first."""
    if not (readline := sys.modules.get("readline")):
        return
    last = readline.get_current_history_length()
    numbers = range(max(last - _HISTORY_LINES, 0) + 1, last + 1)
    lines = [readline.get_history_item(number) or "" for number in numbers]
    starts = [i for i, line in enumerate(lines) if line[:1] not in " \t)]}"]
    for start, stop in reversed(list(pairwise([*starts, len(lines)]))):
        yield "\n".join(lines[start:stop]) + "\n"


def _in_memory(function: FunctionType) -> Iterator[str]:
    """What may have been given to `exec`, to `python -c` or to one of IPython's magics."""
    yield from sys.orig_argv
    for entry in reversed(list(linecache.cache.values())):
        if len(entry) > 1 and entry[1] is None:  # a cell, which has no time of change
            yield "".join(entry[2])
    module = str(function.__globals__.get("__name__"))
    namespaces: list[Mapping[str, Any]] = [function.__globals__, _namespace_of(module)]
    namespaces.append(_namespace_of("__main__"))
    for frame in _users_frames():
        namespaces += [frame.f_locals, frame.f_globals]
    for namespace in {id(namespace): namespace for namespace in namespaces}.values():
        for value in list(namespace.values()):
            items = list(value.values()) if type(value) is dict and _is_short(value) else value
            items = items if type(items) in (list, tuple) else [items]
            yield from (item for item in items[-_MOST_ITEMS:] if type(item) is str)
        if isinstance(file := namespace.get("__file__"), str):
            yield _read(Path(file))


def _is_short(table: dict[Any, Any]) -> bool:
    return len(table) <= _MOST_ITEMS


def _namespace_of(module: str) -> Mapping[str, Any]:
    return getattr(sys.modules.get(module), "__dict__", {})


def _users_frames() -> Iterator[FrameType]:
    """Of every thread, since Spark asks for a compilation on one of its own."""
    frame: FrameType | None
    for frame in sys._current_frames().values():
        while frame:
            if not modules.is_refused_namespace(frame.f_globals):
                yield frame
            frame = frame.f_back


def _with_those_quoted(text: str, word: str, seen: set[str]) -> Iterator[str]:
    """The text and the strings in it, if they have the word. IPython makes a string of the body
    of a `%%time` cell."""
    if len(text) > _LONGEST_TEXT or word not in text or text in seen:
        return
    if "def" not in text and "lambda" not in text:
        return
    seen.add(text)
    for form in dict.fromkeys([text, textwrap.dedent(text), _without_magics(text)]):
        try:
            tree = _parse(form)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
        yield form
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield from _with_those_quoted(node.value, word, seen)


def _without_magics(cell: str) -> str:
    with suppress(Exception):  # IPython is not in use, or this is no cell
        transformers = sys.modules["IPython.core.inputtransformer2"]
        return str(transformers.TransformerManager().transform_cell(cell))
    return cell


@lru_cache(64)
def _parse(text: str) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Python has given them once
        return ast.parse(text)


def _first_line(node: FunctionNode) -> int:
    return int(min(part.lineno for part in [node, *getattr(node, "decorator_list", [])]))


@lru_cache(64)
def _functions_by_name(tree: ast.Module) -> dict[str, list[FunctionNode]]:
    found: dict[str, list[FunctionNode]] = {}
    for node in ast.walk(tree):
        if isinstance(node, FunctionNode):
            found.setdefault(getattr(node, "name", "<lambda>"), []).append(node)
    return found


def _candidates(tree: ast.Module, code: CodeType) -> Iterator[FunctionNode]:
    """Those of its name, the nearest to its line first."""
    named = _functions_by_name(tree).get(code.co_name, [])
    return iter(sorted(named, key=lambda node: abs(_first_line(node) - code.co_firstlineno)))


def _compiled(node: FunctionNode, tree: ast.Module, like: CodeType) -> Iterator[CodeType]:
    """Inside a function that has the same free names."""
    outer = ast.parse(f"def outer({', '.join(like.co_freevars)}): pass").body[0]
    assert isinstance(outer, ast.FunctionDef)
    if isinstance(node, ast.Lambda):
        outer.body = [ast.Expr(node)]
    else:
        outer.body = [node] if node.name in like.co_freevars else [ast.Global([node.name]), node]
    flags = like.co_flags & __future__.annotations.compiler_flag
    for names in _imported_names(node, tree, like):
        imports = [ast.Import([ast.alias(name)]) for name in names]
        module = ast.fix_missing_locations(ast.Module([*imports, outer], []))
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                code = compile(module, like.co_filename, "exec", flags, dont_inherit=True)
        except SyntaxError:  # it is another function, with other free names
            return
        for _ in range(2):
            code = [c for c in code.co_consts if isinstance(c, CodeType)][-1]
        yield code


def _imported_names(node: FunctionNode, tree: ast.Module, like: CodeType) -> Iterator[set[str]]:
    """A method call on an imported name compiles in another way. A notebook compiles the import
    apart, and an offered text has none, so these are guesses at which names were imported."""
    yield set()
    as_objects = set()
    for load, step in pairwise(s for s in instructions(like) if s.opname != "EXTENDED_ARG"):
        is_method = sys.version_info >= (3, 12) and step.opname == "LOAD_ATTR" and step.arg & 1
        if is_method or step.opname == "LOAD_METHOD":
            as_objects.add(load.argval[-1] if type(load.argval) is tuple and load.argval else None)
            as_objects.add(load.argval if type(load.argval) is str else None)
    yield {part.id for part in ast.walk(node) if isinstance(part, ast.Name)} - as_objects
    aliases = (part for part in ast.walk(tree) if isinstance(part, ast.alias))
    yield {alias.asname or alias.name.partition(".")[0] for alias in aliases} - {"*"}


def instructions(code: CodeType) -> Iterator[dis.Instruction]:
    """With those of the functions in it."""
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from instructions(inner)


def _fingerprint(value: object) -> object:
    if isinstance(value, CodeType):
        names = value.co_names, value.co_varnames, value.co_freevars, value.co_cellvars
        starred = value.co_flags & (CO_VARARGS | CO_VARKEYWORDS)
        counts = value.co_argcount, value.co_posonlyargcount, value.co_kwonlyargcount, starred
        handlers = getattr(value, "co_exceptiontable", b"")
        constants = value.co_consts
        if sys.version_info < (3, 11):  # a nested function's qualified name follows its code
            pairs = zip((None, *constants), constants, strict=False)
            constants = tuple(c for before, c in pairs if not isinstance(before, CodeType))
        return value.co_code, names, counts, handlers, [_fingerprint(c) for c in constants]
    return sorted(map(repr, value)) if isinstance(value, frozenset) else repr(value)


def _own_text(found: Found) -> str:
    node = found.node
    if isinstance(node, ast.Lambda):
        return f"({ast.get_source_segment(found.text, node)})"
    lines = found.text.encode().splitlines()[_first_line(node) - 1 : node.end_lineno]
    return b"\n".join([*lines[:-1], lines[-1][: node.end_col_offset]]).decode()


def _pickled_by_value(root: object) -> Iterator[FunctionType]:
    """The functions whose code cloudpickle would write."""
    pending, seen = [root], set()
    for value in pending:  # it grows, and so keeps alive what `seen` names
        if id(value) in seen:
            continue
        seen.add(id(value))
        try:
            if modules.is_pickled_by_name(value):
                continue
            pending += [part for part in _parts_of(value) if type(part) not in modules.SCALARS]
        except Exception:  # an object's own attributes may raise any
            continue
        if type(value) is FunctionType and not modules.is_refused_function(value):
            yield value


def _parts_of(value: Any) -> Iterable[object]:
    if isinstance(value, FunctionType):
        steps = instructions(value.__code__)
        parts = [value.__globals__.get(s.argval) for s in steps if s.opname.endswith("_GLOBAL")]
        for cell in value.__closure__ or ():
            with suppress(ValueError):  # it is empty
                parts.append(cell.cell_contents)
        return *parts, value.__defaults__, value.__kwdefaults__, vars(value)
    if isinstance(value, dict):
        return *value, *value.values()
    if isinstance(value, list | tuple | set | frozenset):
        return value
    if isinstance(value, partial):
        return value.func, value.args, value.keywords
    if isinstance(value, MethodType | staticmethod | classmethod):
        return value.__func__, getattr(value, "__self__", None)
    if isinstance(value, cached_property):
        return [value.func]
    if isinstance(value, property):
        return value.fget, value.fset
    if isinstance(value, type):
        return *vars(value).values(), *value.__bases__
    held = getattr(value, "__dict__", {})
    if isinstance(value, ModuleType):
        return [part for name, part in held.items() if name != "__builtins__"]
    if modules.is_refused(type(value).__module__):  # a UDF, or a wrapper such as lru_cache's
        return held.get("func"), held.get("__wrapped__")
    return type(value), *held.values()
