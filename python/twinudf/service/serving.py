"""Serves the JVM's requests until it closes the channel. The JVM runs this module as a process."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import invalidate_caches

from twinudf.deploy.machine import use_pyspark_of_spark_home
from twinudf.errors import NotCompiledWarning
from twinudf.service.channel import Channel
from twinudf.service.questions import Question, questions_of
from twinudf.service.requests import answer_all


def serve(channel: Channel, prepare: Callable[[Sequence[Question]], None] | None = None) -> None:
    """With nothing to `prepare`, this is the job's own process, where a user would see warnings."""
    with suppress(EOFError, BrokenPipeError):
        while True:
            request, parts = channel.receive()
            questions, error = questions_of(request, parts, channel), ""
            if prepare and questions[0].commands:
                prepare(questions)
            try:
                answer_all(request, questions, warns=not prepare)
            except NotCompiledWarning as warning:
                error = str(warning)
            channel.send({"kind": "done", "error": error})
            del parts, questions  # the next request may be days away


def _import_as_a_worker_would(questions: Sequence[Question]) -> None:
    from pyspark import SparkFiles, TaskContext

    paths = questions[0].paths
    sys.path[1:1] = [path for path in paths if path not in sys.path]
    invalidate_caches()
    SparkFiles._root_directory, SparkFiles._is_running_on_worker = paths[0], True
    TaskContext._getOrCreate()  # so a module that makes a session as it is imported cannot


def main() -> None:
    # A user's module may read or print as it is imported.
    channel = Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    use_pyspark_of_spark_home()
    with suppress(KeyboardInterrupt):
        serve(channel, _import_as_a_worker_would)


if __name__ == "__main__":
    main()
