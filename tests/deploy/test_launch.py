"""The command that `twinudf submit` builds, against a Spark and a plugin that are only files."""

import shlex
import subprocess
import sys
import zipfile

import pytest

from twinudf import SetupError
from twinudf.commands import cli
from twinudf.commands.launch import command_line
from twinudf.compiler.backends import nvrtc
from twinudf.deploy import machine, plugin, settings
from twinudf.deploy.machine import Gpu, find_spark

pytestmark = pytest.mark.rapids_udf_example_native  # the RAPIDS jar must exist


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (tmp_path / "jars").mkdir()
    (tmp_path / "jars/spark-core_2.13-4.2.0.jar").touch()
    monkeypatch.setenv("SPARK_HOME", str(tmp_path))
    monkeypatch.setenv("SPARK_CONF_DIR", str(tmp_path))
    monkeypatch.delenv("TWINUDF_DEVICE", raising=False)
    monkeypatch.delenv("TWINUDF_PLUGIN_JAR", raising=False)
    monkeypatch.setattr(settings, "find_gpu", lambda: None)
    monkeypatch.setattr(plugin, "CACHE", tmp_path / "cache")
    monkeypatch.setattr(machine.platform, "machine", lambda: "x86_64")
    return tmp_path


@pytest.fixture
def gpu(monkeypatch):
    monkeypatch.setattr(settings, "find_gpu", lambda: Gpu("A GPU", "550.54.15", 8.0))
    monkeypatch.setattr(settings, "cuda_version", lambda: 12080)


def plugin_jar(folder, name="rapids-4-spark_2.13-26.08.1-cuda12.jar", shim="spark420"):
    folder.mkdir(exist_ok=True)
    with zipfile.ZipFile(folder / name, "w") as jar:
        jar.writestr(f"{shim}/A.class", "")
    return folder / name


def conf_of(*arguments):
    words = command_line("spark-submit", [*map(str, arguments), "job.py"]).words
    return dict(words[i + 1].split("=", 1) for i, word in enumerate(words) if word == "--conf")


def test_the_jobs_arguments_stay_its_own(home):
    job = ["job.py", "--device", "a b; $(c)", "--conf", "x"]
    words = command_line("spark-submit", ["--name", "n", "--verbose", *job]).words
    assert words[0] == str(home / "bin/spark-submit")
    assert words[-8:] == ["--name", "n", "--verbose", *job]


def test_without_a_gpu():
    conf = conf_of()
    assert conf["spark.jars"].endswith("/twinudf-cpu.jar")
    assert conf["spark.sql.catalogImplementation"] == "hive"
    assert "spark.plugins" not in conf
    with pytest.raises(SetupError, match="nvidia-smi finds none"):
        conf_of("--device", "gpu")


def test_the_plugins_reader_gets_a_setting_with_which_it_does_not_hang(home, gpu):
    given = "--plugin-jar", plugin_jar(home / "plugin")
    assert conf_of(*given)[settings.READER_LIMIT] == "false"
    assert conf_of(*given, "-c", f"{settings.READER_LIMIT}=true")[settings.READER_LIMIT] == "true"


def test_the_users_settings_are_kept(home):
    (home / "spark-defaults.conf").write_text(
        "# spark.jars no.jar\nspark.sql.extensions = a.B,\\\n  c.D\r\n"
        "spark.sql.catalogImplementation in-memory\n"
    )
    conf = conf_of("--jars=mine.jar", "-c", "spark.x=1=2", "--master", "yarn")
    assert conf["spark.jars"].startswith("mine.jar,")
    assert conf["spark.sql.extensions"] == "a.B,c.D,io.twinudf.Extensions"
    assert (conf["spark.x"], conf["spark.master"]) == ("1=2", "yarn")
    assert "spark.sql.catalogImplementation" not in conf


def test_a_gpu_takes_the_plugin_that_fits_its_driver(home, gpu):
    cached = plugin_jar(home / "cache")
    conf = conf_of()
    assert conf["spark.plugins"] == plugin.PLUGIN_CLASS
    assert conf["spark.jars"].startswith(cached.as_uri())
    assert conf["spark.jars"].endswith("/twinudf-rapids.jar")
    assert "spark.plugins" not in conf_of("--device", "cpu")
    assert "spark.plugins" not in conf_of("--master", "yarn")
    assert "spark.plugins" in conf_of("--master", "yarn", "--device", "gpu")


@pytest.mark.parametrize(
    ("chip", "driver", "master", "classifier"),
    [
        ("x86_64", None, "yarn", "cuda12"),
        ("x86_64", "580.1", "yarn", "cuda12"),  # a gateway's GPU is not the cluster's
        ("x86_64", "580.1", "local", "cuda13"),
        ("aarch64", "580.1", "local", "cuda13-arm64"),
        ("aarch64", None, "yarn", "cuda12-arm64"),
    ],
)
def test_the_plugin_that_is_fetched(home, gpu, monkeypatch, chip, driver, master, classifier):
    monkeypatch.setattr(machine.platform, "machine", lambda: chip)
    monkeypatch.setattr(settings, "find_gpu", lambda: driver and Gpu("A GPU", driver, 9.0))
    monkeypatch.setenv("PATH", str(home))
    with pytest.raises(SetupError, match=rf"Download \S+:jar:{classifier} .* --plugin-jar"):
        conf_of("--master", master, "--device", "gpu")


def test_java_8_gets_no_jar(home, monkeypatch):
    (home / "jars/spark-core_2.13-4.2.0.jar").rename(home / "jars/spark-core_2.12-3.5.5.jar")
    for version in ("1.8.0_472", "11.0.29"):
        (java := home / version / "bin/java").parent.mkdir(parents=True)
        java.write_text(f"#!/bin/sh\necho 'openjdk version \"{version}\"' >&2\n")
        java.chmod(0o755)
    monkeypatch.setenv("JAVA_HOME", str(home / "1.8.0_472"))
    with pytest.warns(UserWarning, match="Java 8, so the job runs in Python") as said:
        conf = conf_of("-c", f"spark.sql.extensions=a.B, {settings.EXTENSION}")
    assert (len(said), conf.get("spark.jars"), conf["spark.sql.extensions"]) == (1, None, "a.B")
    with pytest.raises(SetupError, match="No UDF compiles on Java 8"):
        conf_of("--strict")
    elsewhere = "--deploy-mode", "cluster", "-c", "spark.yarn.appMasterEnv.JAVA_HOME=/java"
    assert "spark.jars" in conf_of("--master", "yarn", *elsewhere)

    (home / "spark-env.sh").write_text("echo hello\nJAVA_HOME=$SPARK_HOME/11.0.29\n")
    assert conf_of()["spark.sql.extensions"] == settings.EXTENSION


def test_when_no_plugin_fits(home, gpu):
    (home / "jars/spark-core_2.13-4.2.0.jar").rename(home / "jars/spark-core_2.13-4.3.0.jar")
    with pytest.warns(UserWarning, match=r"on the CPU .* No RAPIDS plugin fits Spark 4\.3\.0"):
        assert "spark.plugins" not in conf_of()
    with pytest.raises(SetupError, match="No RAPIDS plugin fits"):
        conf_of("--device", "gpu")


@pytest.mark.parametrize(
    ("found", "phrase"),
    [
        (Gpu("A GPU", "550.54.15", 8.0), r"built with CUDA 13, which driver 550\.54\.15 cannot"),
        (Gpu("An old GPU", "580.1", 7.0), r"compute capability 7\.0"),
    ],
)
def test_a_gpu_that_cannot_run_the_kernels(monkeypatch, found, phrase):
    monkeypatch.setattr(settings, "find_gpu", lambda: found)
    monkeypatch.setattr(settings, "cuda_version", lambda: 13000)
    with pytest.warns(UserWarning, match=phrase):
        assert "spark.plugins" not in conf_of()
    with pytest.raises(SetupError, match=phrase):
        conf_of("--device", "gpu")


def test_a_given_plugin_is_checked(home, gpu):
    assert "spark.plugins" in conf_of("--plugin-jar", plugin_jar(home, "any.jar"))
    for jar, phrase in {
        plugin_jar(home, "old.jar", "spark355"): r"does not fit Spark 4\.2\.0: it supports 3\.5\.5",
        plugin_jar(home, "rapids-4-spark_2.12-1.jar"): r"is for Scala 2\.12",
        plugin_jar(home, "other.jar", "org"): "is not the RAPIDS plugin",
        home / "missing.jar": "cannot be read",
    }.items():
        with pytest.raises(SetupError, match=phrase):
            conf_of("--plugin-jar", jar)


def test_the_plugin_is_fetched_once(home, monkeypatch):
    maven = home / "mvn"
    maven.write_text('#!/bin/sh\necho "$4" > rapids-4-spark_2.13-26.08.1-cuda13.jar\n')
    maven.chmod(0o755)
    monkeypatch.setenv("PATH", str(home))
    jar = plugin.find_plugin(find_spark(), 13)
    assert jar.read_text() == "-Dartifact=com.nvidia:rapids-4-spark_2.13:26.08.1:jar:cuda13\n"
    maven.unlink()
    assert plugin.find_plugin(find_spark(), 13) == jar
    with pytest.raises(SetupError, match="needs Maven"):
        plugin.find_plugin(find_spark(), 12)


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        ([], "Name the job"),
        (["--master"], "--master needs a value"),
        (["--conf", "x", "job.py"], "KEY=VALUE"),
        (["--device", "tpu", "job.py"], "device must be one of"),
    ],
)
def test_mistakes_get_one_line(arguments, phrase):
    with pytest.raises(SystemExit, match=phrase):
        cli.main(["submit", *arguments])


IMAGE = ["--conf", "spark.kubernetes.container.image=ours"]
GPU = "spark.executor.resource.gpu."


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--master", "spark://m:7077"], {f"{GPU}discoveryScript": None}),
        (
            ["--master", "yarn", "--deploy-mode", "cluster", "--mig"],
            {
                f"{GPU}discoveryScript": "./discover_gpus.py",
                "spark.yarn.resourceGpuDeviceName": "nvidia/miggpu",
                "spark.executorEnv.YARN_CONTAINER_RUNTIME_TYPE": "docker",
                "spark.yarn.appMasterEnv.PYTHONPATH": ".",
            },
        ),
        (["--master", "k8s://https://k", *IMAGE], {f"{GPU}vendor": "nvidia.com"}),
    ],
)
def test_clusters(home, options, expected):
    plugin_jar(home / "cache")
    conf = conf_of(*options, "--device", "gpu", "--executor-cores", 6, "--archives", "env.zip")
    assert {key: conf.get(key) for key in expected} == expected
    assert (conf[f"{GPU}amount"], conf["spark.task.resource.gpu.amount"]) == ("1", "0.1666")
    assert conf["spark.jars"].endswith("twinudf-rapids.jar")
    theirs, ours = conf["spark.archives"].split(",")
    assert theirs == "env.zip"
    with zipfile.ZipFile(ours.removeprefix("file://").removesuffix("#twinudf")) as package:
        assert {"__init__.py", "lib/libtwinudf.so"} <= set(package.namelist())


@pytest.mark.skipif(not nvrtc.installed(), reason="NVRTC is not installed")
def test_a_driver_in_the_cluster_compiles_for_the_gpu_from_the_archive(home):
    archive = conf_of("--master", "yarn", "--deploy-mode", "cluster")["spark.archives"]
    with zipfile.ZipFile(archive.removeprefix("file://").removesuffix("#twinudf")) as package:
        package.extractall(home / "container" / "twinudf")
    (job := home / "container" / "job.py").write_text(
        "from twinudf import compiler\n"
        "program = compiler.compile_function(lambda s: s.upper(), ['string'], 'string')\n"
        "print(compiler.__file__, len(program.kernel().ptx) > 0)\n"
    )
    printed = subprocess.check_output([sys.executable, job], text=True)
    assert printed.split() == [str(job.parent / "twinudf/compiler/__init__.py"), "True"]


def test_slices_within_the_users_limits():
    theirs = ["--total-executor-cores", 4, "--conf", "spark.executorEnv.PYTHONPATH=/x"]
    conf = conf_of("--master", "spark://m:7077", "--mig", *theirs)
    assert (conf["spark.executor.cores"], conf["spark.executorEnv.PYTHONPATH"]) == ("4", "/x:.")
    assert "spark.plugins" not in conf


def test_a_dry_run_is_a_shell_command(capsys, monkeypatch):
    monkeypatch.delenv("PYSPARK_PYTHON")
    cli.main(["submit", "--dry-run", "--master", "yarn", "job.py", "it's; odd"])
    words = shlex.split(capsys.readouterr().out.replace("\\\n", ""))
    assert words[-2:] == ["job.py", "it's; odd"]
    assert words[0].startswith("PYSPARK_DRIVER_PYTHON=")
    assert not any("resource.gpu" in word for word in words)


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        (["--master", "k8s://https://k"], "needs an image"),
        (["--master", "k8s://https://k", *IMAGE, "--deploy-mode", "cluster"], "upload.path"),
        (["--master", "spark://m:7077", "--deploy-mode", "cluster"], "no Python driver"),
        (["--master", "yarn", "--mig", "--device", "cpu"], "asks for GPUs"),
        (["--master", "yarn", "--mig", "-c", f"{GPU}amount=2"], "one MIG slice"),
        (["--mig"], "for standalone and YARN"),
    ],
)
def test_cluster_mistakes(options, phrase):
    with pytest.raises(SetupError, match=phrase):
        conf_of(*options)
