"""The `twinudf` command."""

from __future__ import annotations

import argparse
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from twinudf.commands.launch import OPTIONS_HELP, launch
from twinudf.deploy.machine import NO_SPARK, use_pyspark_of_spark_home
from twinudf.errors import SetupError

_COMMANDS = {
    "submit": "run a job through spark-submit, with the jars and, given a GPU, the plugin",
    "shell": "open pyspark in the same way",
    "doctor": "check Java, Spark, the GPU and the jars, and run a query by each route",
    "check": "say which of a file's UDFs compile, without running its job",
    "databricks": "write a Databricks cluster's init script and JSON",
    "emr": "write an Amazon EMR cluster's bootstrap action and configurations",
    "dataproc": "write a Dataproc cluster's initialization action",
    "bench": "measure twinudf beside its peers",
}
_LAUNCHERS = {"submit": ("spark-submit", " JOB.py [ARGS]"), "shell": ("pyspark", "")}
_PLATFORMS = "databricks", "emr", "dataproc"


def main(argv: Sequence[str] | None = None) -> None:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="twinudf")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, summary in _COMMANDS.items():
        commands.add_parser(name, help=summary)
    command, arguments = parser.parse_args(words[:1]).command, words[1:]

    warnings.formatwarning = lambda message, *_, **__: f"twinudf: {message}\n"
    try:
        if command not in _LAUNCHERS:
            use_pyspark_of_spark_home()
            module = f"platforms.{command}" if command in _PLATFORMS else f"{command}.command"
            sys.exit(import_module(f"twinudf.commands.{module}").main(arguments))
        program, operands = _LAUNCHERS[command]
        if arguments[:1] in (["-h"], ["--help"]):
            print(f"usage: twinudf {command} [options]{operands}\n\n{OPTIONS_HELP}")
            return
        launch(program, arguments)
    except (SetupError, ValueError) as error:
        sys.exit(f"twinudf: {error}")
    except ModuleNotFoundError as error:
        if error.name not in ("pyspark", "py4j"):
            raise
        sys.exit(f"twinudf: {command} needs {error.name}. {NO_SPARK}")
