"""The jar is built against one Spark and one Scala, and must link against each."""

import subprocess
from pathlib import Path
from shutil import which

import pytest

import twinudf
from twinudf.deploy.machine import find_spark


@pytest.mark.smoke
@pytest.mark.skipif(not which("javac"), reason="the check is Java source, and needs a JDK")
def test_this_spark_has_all_that_the_jar_uses():
    check, jar = Path(__file__).parents[1] / "support/Unlinked.java", twinudf.jar_path()
    command = ["java", "-cp", f"{jar}:{find_spark().home}/jars/*", check, jar]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == ""
