import os
import re
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import numpy
import pytest

from twinudf import artifacts
from twinudf.commands.doctor import command, gpu, host
from twinudf.commands.doctor.finding import findings_of
from twinudf.compiler.backends import nvrtc
from twinudf.deploy import plugin
from twinudf.deploy.machine import NO_SPARK, Gpu, find_spark

pytestmark = pytest.mark.rapids_udf_example_native


@pytest.fixture
def faults(capsys):
    def run():
        status = command.main(["--no-queries"])
        lines = [line for line in capsys.readouterr().out.splitlines() if line.startswith("FAULT")]
        assert status == bool(lines)
        return "\n".join(lines)

    return run


@pytest.mark.slow
@pytest.mark.own_jvm
def test_a_sound_machine_answers_by_every_route(tmp_path):
    command = [sys.executable, "-m", "twinudf", "doctor"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert re.search(r"url_decode runs on the [CG]PU\. ", run.stdout)  # in the JVM
    for route in ("pandas", *["arrow"] * (find_spark().version >= "4.1")):
        assert f"(the {route} route)" in run.stdout
    assert "compiled UDF      It ran on the " in run.stdout
    assert ("SPARK-58241" in run.stdout) == (find_spark().version == "4.2.0")
    assert not os.listdir(tmp_path)


def test_queries_that_do_not_end(capsys):
    assert command.main(["--timeout", "0.01"]) == 1
    assert "No answer in 0.01 s" in capsys.readouterr().out


def verdict(check):
    (finding,) = findings_of({"": check})
    return f"{finding.status} {finding.text}"


@pytest.mark.parametrize(
    ("version", "spark", "pattern"),
    [
        ("1.8.0_402", "3.5.5", "FAULT .* is Java 8, on which UDFs stay Python"),
        ("11.0.25", "3.5.5", "ok Java 11"),
        ("11.0.25", "4.2.0", "FAULT .* Use Java 17 to 25"),
        ("21", "3.5.5", "FAULT .* is Java 21. Use Java 11 to 17"),
        (None, "4.2.0", "FAULT .* does not run"),
    ],
)
def test_java(tmp_path, monkeypatch, version, spark, pattern):
    (tmp_path / "jars").mkdir()
    (tmp_path / f"jars/spark-core_2.13-{spark}.jar").touch()
    monkeypatch.setenv("SPARK_HOME", str(tmp_path))
    (tmp_path / "bin").mkdir()
    if version:
        (tmp_path / "bin/java").write_text(f"#!/bin/sh\necho 'openjdk version \"{version}\"' >&2\n")
        (tmp_path / "bin/java").chmod(0o755)
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    assert re.match(pattern, verdict(host.check_java))


@pytest.mark.parametrize(
    ("libc", "pattern"),
    [
        (("glibc", "2.35"), "FAULT .* needs glibc 2.36, and this system has 2.35"),
        (("", ""), "FAULT .* has none"),
        (("glibc", "2.36"), "ok 2.36"),
    ],
)
def test_glibc(tmp_path, monkeypatch, libc, pattern):
    (tmp_path / "libtwinudf.so").write_bytes(b"\0GLIBC_2.4\0GLIBC_2.36\0GLIBC_2.2.5\0")
    monkeypatch.setattr(artifacts, "_FOLDER", tmp_path)
    monkeypatch.setattr(host.platform, "system", lambda: "Linux")
    monkeypatch.setattr(host.platform, "libc_ver", lambda: libc)
    assert re.match(pattern, verdict(host.check_glibc))


@pytest.mark.parametrize(
    ("version", "driver", "pattern"),
    [
        ((13, 0), "570.1", "FAULT .* NVRTC 13.0 need driver 580, and this is 570.1"),
        ((13, 0), None, "ok NVRTC 13.0, for drivers from 580"),
        ((12, 9), "525.1", "ok NVRTC 12.9, for drivers from 525"),
        (None, "580.1", "note .* `nvrtc` extra"),
    ],
)
def test_nvrtc(monkeypatch, version, driver, pattern):
    monkeypatch.setattr(nvrtc, "installed", lambda: version and nvrtc.Nvrtc("file", version))
    monkeypatch.setattr(nvrtc, "compile_kernel", lambda source, chip: None)
    monkeypatch.setattr(gpu, "find_gpu", lambda: driver and Gpu("A GPU", driver, 8.0))
    assert re.match(pattern, verdict(gpu.check_nvrtc))


@pytest.mark.parametrize(
    ("name", "folder", "chips", "pattern"),
    [
        ("a-cuda12.jar", "amd64", "70;90", "ok CUDA 12, amd64"),
        ("a-cuda13.jar", "amd64", "90", "FAULT .* is for CUDA 13, .* Use the cuda12 jar"),
        ("renamed.jar", "amd64", "100;110;120", "FAULT .* is for CUDA 13"),
        ("renamed.jar", "aarch64", "90", "FAULT .* is for aarch64, and this machine is amd64"),
    ],
)
def test_the_plugin(tmp_path, monkeypatch, name, folder, chips, pattern):
    with zipfile.ZipFile(tmp_path / name, "w") as jar:
        jar.writestr(f"spark{find_spark().version.replace('.', '')}/A.class", "")
        jar.writestr(f"{folder}/Linux/libcudf.so", "")
        jar.writestr("spark-rapids-jni-version-info.properties", f"gpu_architectures={chips}\n")
    monkeypatch.setenv("TWINUDF_PLUGIN_JAR", str(tmp_path / name))
    monkeypatch.setattr(plugin, "architecture", lambda: "amd64")
    monkeypatch.setattr(gpu, "find_gpu", lambda: Gpu("A GPU", "550.1", 8.0))
    assert re.match(pattern, verdict(gpu.check_plugin))


def test_a_missing_plugin_is_not_fetched(tmp_path, monkeypatch):
    (tmp_path / "jars").mkdir()
    (tmp_path / "jars/spark-core_2.13-4.2.0.jar").touch()
    (tmp_path / "mvn").write_text(f"#!/bin/sh\n: >{tmp_path}/ran\n")
    (tmp_path / "mvn").chmod(0o755)
    for name in ("SPARK_HOME", "PATH"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.delenv("TWINUDF_PLUGIN_JAR", raising=False)
    monkeypatch.setattr(plugin, "CACHE", tmp_path / "cache")
    monkeypatch.setattr(gpu, "find_gpu", lambda: Gpu("A GPU", "550.1", 8.0))
    assert re.match(r"note .* com.nvidia:\S+:jar:cuda12.* --plugin-jar", verdict(gpu.check_plugin))
    assert not (tmp_path / "ran").exists()


@pytest.fixture
def bare_python(tmp_path, monkeypatch):
    venv.create(tmp_path / "bare", symlinks=True)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    return tmp_path / "bare/bin/python"


def test_workers_need_no_packages(bare_python, monkeypatch):
    monkeypatch.setenv("PYSPARK_PYTHON", str(bare_python))
    assert re.match("note .* lacks twinudf and pyarrow and pandas,", verdict(host.check_workers))


def test_commands_take_the_pyspark_of_spark_home(bare_python, tmp_path, monkeypatch):
    (packages,) = tmp_path.glob("bare/lib/python*/site-packages")
    for folder in [
        Path(artifacts.__file__).parent,
        *Path(numpy.__file__).parents[1].glob("numpy*"),
    ]:
        (packages / folder.name).symlink_to(folder)
    (tmp_path / "job.py").write_text(
        "from pyspark.sql.functions import udf\nf = udf(lambda n: n + 1, 'long')\n"
    )

    def run(*words):
        command = [bare_python, "-m", "twinudf", *words]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    home = find_spark().home
    monkeypatch.delenv("SPARK_HOME", raising=False)
    assert run("check", "job.py") == (1, f"twinudf: check needs pyspark. {NO_SPARK}\n")
    monkeypatch.setenv("SPARK_HOME", str(home))
    status, said = run("check", "job.py")
    assert (status, "job.py:2" in said) == (0, True), said
    assert re.search(r"^(ok|note) +Spark +Spark \d", run("doctor", "--no-queries")[1], re.MULTILINE)


def test_parts_that_do_not_fit(faults, tmp_path, monkeypatch):
    (tmp_path / "jars").mkdir()
    (tmp_path / "jars/spark-core_2.13-4.0.9.jar").touch()
    monkeypatch.setenv("SPARK_HOME", str(tmp_path))
    monkeypatch.setenv("PYSPARK_PYTHON", "false")
    monkeypatch.delenv("TWINUDF_PLUGIN_JAR", raising=False)
    monkeypatch.setattr(artifacts, "_FOLDER", tmp_path)
    monkeypatch.setattr(gpu, "find_gpu", lambda: Gpu("A GPU", "550.1", 8.0))
    monkeypatch.setattr(gpu.library, "cuda_version", lambda: 13000)
    monkeypatch.setattr(gpu.metadata, "packages_distributions", lambda: {"cupy": ["cupy-cuda13x"]})
    found = faults()
    for fix in (
        "pip install pyspark==4.0.9",
        "false does not run. Set PYSPARK_PYTHON",
        "has no twinudf-cpu.jar",
        "Upgrade the driver",
        "No RAPIDS plugin fits Spark 4.0.9",
        "needs cupy-cuda12x",
    ):
        assert fix in found
