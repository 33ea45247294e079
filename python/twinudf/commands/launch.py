"""`twinudf submit` and `twinudf shell`: spark-submit and pyspark, with our settings added."""

from __future__ import annotations

import os
import shlex
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from twinudf.deploy import java
from twinudf.deploy.machine import find_spark
from twinudf.deploy.settings import EXTENSION, STRICT, launch_settings, python_variables

OPTIONS_HELP = """\
options:
  --device auto|cpu|gpu  auto (the default, or TWINUDF_DEVICE) takes the GPU when the master is
                         local and this machine has one
  --plugin-jar PATH      the RAPIDS plugin to use (or TWINUDF_PLUGIN_JAR); by default the one that
                         fits this Spark is fetched once through Maven
  --mig                  executors each take a MIG slice, on a standalone cluster or YARN
  --verify               also run a sample of each compiled UDF's rows in Python, and fail on any
                         difference
  --strict               fail if a UDF stays Python
  --report FILE          also save the report on UDFs as JSON
  --dry-run              print Spark's command, and do not run it
Every other option goes to Spark. Python UDFs are compiled wherever they can be, unless you pass
--conf spark.twinudf.compile=false."""

_SPARK_FLAGS = {"--verbose", "-v", "--supervise", "--version", "--load-spark-defaults"}
_SETTING_OF = {
    "--master": "spark.master",
    "--deploy-mode": "spark.submit.deployMode",
    "--jars": "spark.jars",
    "--archives": "spark.archives",
    "--executor-cores": "spark.executor.cores",
    "--total-executor-cores": "spark.cores.max",
    "--verify": "spark.twinudf.verify",
    "--strict": STRICT,
    "--report": "spark.twinudf.reportFile",
}


class Launch(NamedTuple):
    words: list[str]
    variables: dict[str, str]
    dry_run: bool

    def __str__(self) -> str:
        """For a shell, with an option on each line."""
        variables = [f"{name}={shlex.quote(value)}" for name, value in self.variables.items()]
        words = ("\\\n  " * (word == "--conf") + shlex.quote(word) for word in self.words)
        return " ".join([*variables, *words])


def command_line(program: str, arguments: Sequence[str]) -> Launch:
    """The command for Spark's `program`. All that follows the job's file belongs to the job."""
    rest = list(arguments)
    passed: list[str] = []
    conf: dict[str, str] = {}
    options: dict[str, str] = {}
    while rest and rest[0].startswith("-"):
        option, joined, value = rest.pop(0).partition("=")
        if option in _SPARK_FLAGS:
            passed.append(option)
            continue
        if option in ("--mig", "--dry-run", "--verify", "--strict"):
            options[option] = value if joined else "true"
            continue
        if not joined:
            if not rest:
                raise ValueError(f"{option} needs a value.")
            value = rest.pop(0)
        options[option] = value
        if option in ("--conf", "-c"):
            key, assigned, setting = value.partition("=")
            if not assigned:
                raise ValueError(f"--conf needs KEY=VALUE, got {value!r}.")
            conf[key] = setting
        elif option not in ("--device", "--plugin-jar", *_SETTING_OF):
            passed += [option, value]
    if program == "spark-submit" and not rest and "--version" not in passed:
        raise ValueError("Name the job to run: twinudf submit [options] JOB.py [ARGS].")

    if "--report" in options and not Path(options["--report"]).absolute().parent.is_dir():
        raise ValueError(f"--report: the folder of {options['--report']} does not exist.")
    if options.get("--report", "").endswith(".py"):
        raise ValueError(
            f"--report needs a file for its JSON, and would overwrite {options['--report']}."
        )

    spark = find_spark()
    settings = launch_settings(
        spark,
        conf | {key: options[option] for option, key in _SETTING_OF.items() if option in options},
        device=options.get("--device"),
        plugin_jar=options.get("--plugin-jar"),
        properties_file=options.get("--properties-file"),
        mig="--mig" in options,
        defaults={"spark.twinudf.report": "true"} if program == "spark-submit" else {},
    )
    if EXTENSION not in settings.get("spark.sql.extensions", ""):
        warnings.warn(
            f"No UDF compiles on Java {java.find_java(spark).version}, so the job runs in Python "
            f"as it is, with no report. {java.UPGRADE}",
            stacklevel=2,
        )
    as_options = [word for item in settings.items() for word in ("--conf", "=".join(item))]
    words = [str(spark.home / "bin" / program), *as_options, *passed, *rest]
    variables = python_variables(settings) | {"SPARK_HOME": str(spark.home)}
    return Launch(words, variables, "--dry-run" in options)


def launch(program: str, arguments: Sequence[str]) -> None:
    command = command_line(program, arguments)
    if command.dry_run:
        print(command)
        return
    os.environ.update(command.variables)
    if program == "pyspark":
        os.environ["TWINUDF_PYTHONSTARTUP"] = os.environ.get("PYTHONSTARTUP", "")
        os.environ["PYTHONSTARTUP"] = str(Path(__file__).with_name("shell_startup.py"))
        if not os.isatty(0):  # or Python would not run its start-up file
            os.environ.setdefault("PYSPARK_DRIVER_PYTHON_OPTS", "-i")
    sys.stdout.flush()
    os.execv(command.words[0], command.words)
