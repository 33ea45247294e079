"""`twinudf shell` runs this at the prompt's start, in the place of the user's PYTHONSTARTUP."""


def _start(names: dict[str, object]) -> None:
    import os
    from pathlib import Path

    from pyspark.sql import SparkSession

    from twinudf.spark.accelerating import reach_compiler

    del names["_start"]
    reach_compiler(SparkSession.active())  # only this process has what is typed here
    if os.path.isfile(own := os.environ.get("TWINUDF_PYTHONSTARTUP", "")):
        exec(compile(Path(own).read_bytes(), own, "exec"), names)


if __name__ != "twinudf.commands.shell_startup":
    _start(globals())
