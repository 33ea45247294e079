"""Reads a call's functions back from the pickles that the JVM keeps for Python workers.

PySpark never loads those on the driver, so loading one must not change anything there.
"""

from __future__ import annotations

import hashlib
import importlib
import io
import os
import pickle
import sys
from collections.abc import Callable, Mapping
from functools import partial
from operator import attrgetter
from types import FunctionType
from typing import Any

from twinudf.compiler.capture import probes
from twinudf.compiler.refusal import NotCompiledError
from twinudf.service.questions import Question

_HOOKS = "__setstate__", "__del__"
_TRUSTED = {*sys.stdlib_module_names, "numpy", "pandas", "pyarrow"}
"""Their hooks change nothing but the object. A type hint is enough to put `Series` in a pickle."""


class Functions(list[Any]):
    """With the values that they had captured when they were pickled."""

    def __init__(self, question: Question) -> None:
        self._question = question
        self._broadcasts: list[int] = []
        self._class_ids: list[str] = []
        self.read_broadcasts: dict[int, str] = {}
        """The digests of those whose values were needed, by their order in the pickles."""
        content = hashlib.sha256()
        for command in question.commands:
            known = len(self._broadcasts)
            found = self._load(command)
            if not isinstance(found, tuple | type):  # a large one is broadcast
                command = self._load(question.broadcast(self._broadcasts.pop()))
                found = self._load(command)
            self.append(found if isinstance(found, type) else found[0])  # a table function's class
            command = self._without_the_folder(self._without_ids(command, known), self[-1])
            content.update(hashlib.sha256(command).digest())
        self.digest = content.hexdigest()
        """It is the same in every run of a job."""

    def broadcast_digest(self, place: int) -> str:
        return hashlib.sha256(self._question.broadcast(self._broadcasts[place])).hexdigest()

    def _load(self, data: bytes) -> Any:
        find = self._find

        class Unpickler(pickle.Unpickler):
            def find_class(self, module: str, name: str) -> Any:
                return find(module, name, partial(super().find_class, module, name))

        try:
            return Unpickler(io.BytesIO(data)).load()
        except NotCompiledError:
            raise
        except (Exception, SystemExit) as error:
            raise NotCompiledError(
                f"a function that does not load on the driver ({error!r})",
                "Install on the driver what its module imports, and capture only plain data.",
            ) from error

    def _find(self, module: str, name: str, usual: Callable[[], Any]) -> Any:
        # An import would wait for ever for a module whose own code is running the query.
        is_loaded = module in sys.modules
        found = attrgetter(name)(sys.modules[module]) if is_loaded else usual()
        if isinstance(found, type):
            for base in found.__mro__:
                _check_has_no_hooks(base, vars(base))
        if not module.startswith("pyspark."):
            return found
        ours: dict[str, Callable[..., Any]] = {
            "_from_id": self._broadcast,
            "subimport": lambda name: sys.modules.get(name) or importlib.import_module(name),
            "_make_skeleton_class": partial(self._new_class, found),
            "_make_skeleton_enum": partial(self._new_class, found),
            "_class_setstate": partial(_filled, found),
        }
        return ours.get(name, found)

    def _new_class(self, make: Callable[..., type], *arguments: Any) -> type:
        """By its id cloudpickle would find the job's own class, and overwrite its methods."""
        self._class_ids.append(arguments[-2])
        return make(*arguments[:-2], None, arguments[-1])

    def _broadcast(self, number: int) -> Any:
        from pyspark import Broadcast

        def load(_: str) -> Any:
            data = self._question.broadcast(number)
            self.read_broadcasts[place] = hashlib.sha256(data).hexdigest()
            return self._load(data)

        place = len(self._broadcasts)
        self._broadcasts.append(number)
        broadcast: Any = Broadcast(path="")
        broadcast.load_from_path = load
        return broadcast

    def _without_the_folder(self, command: bytes, function: object) -> bytes:
        """Each run has another for its --py-files. It matters only if the function can read it."""
        folder = os.fsencode(self._question.paths[0])
        if folder not in command:
            return command
        return command.replace(folder, b"<folder>") + probes.digest(function).encode()

    def _without_ids(self, command: bytes, earlier_broadcasts: int) -> bytes:
        """Those of classes are random, and those of broadcasts depend on what ran before."""
        for place, text in enumerate(filter(None, self._class_ids)):
            command = command.replace(text.encode(), b"<class %d>" % place)
        for place, number in enumerate(self._broadcasts[earlier_broadcasts:]):
            call = pickle.dumps(number, 2)[2:-1] + pickle.TUPLE1 + pickle.MEMOIZE + pickle.REDUCE
            if command.count(call) == 1:
                command = command.replace(call, b"<broadcast %d>" % place)
        return command


def _filled(fill: Callable[..., type], made: type, state: Any) -> type:
    _check_has_no_hooks(made, state[0])
    return fill(made, state)


def _check_has_no_hooks(kind: type, attributes: Mapping[str, object]) -> None:
    if kind.__module__.partition(".")[0] not in _TRUSTED:
        for hook in _HOOKS:
            if isinstance(attributes.get(hook), FunctionType):
                raise NotCompiledError(
                    f"a captured {kind.__name__}, whose {hook} would run on the driver",
                    "Capture only the plain values that the function needs.",
                )
