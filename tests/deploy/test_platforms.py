"""The managed platforms' files. Their scripts run in a scratch folder, with stand-ins for pip and
the clouds' tools, and with the real checks of twinudf."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from importlib import metadata
from pathlib import Path

import pytest

import twinudf
from support.inputs import ROOT
from twinudf import artifacts
from twinudf.commands import cli
from twinudf.commands.doctor import node as checks
from twinudf.commands.platforms import requirements
from twinudf.compiler.backends import nvrtc
from twinudf.deploy import machine
from twinudf.deploy.settings import EXTENSION
from twinudf.native import library

pytestmark = pytest.mark.rapids_udf_example_native
needs_nvrtc = pytest.mark.skipif(not nvrtc.installed(), reason="NVRTC is not installed")

_REAL = shlex.quote(sys.executable)
# $SKIP_CHECKS stands for the checks' exit status, since they take a second.
PYTHON = f"""
case $2 in
pip) echo "$@" >>"$TWINUDF_ROOT/log"; [ "$5" != --constraint ] || cp "$6" "$TWINUDF_ROOT/kept" ;;
twinudf.commands.doctor.node) [ -z "$SKIP_CHECKS" ] || exit "$SKIP_CHECKS"; exec {_REAL} "$@" ;;
*) exec {_REAL} "$@" ;;
esac
"""
LOGGING = 'echo "$(basename "$0") $*" >>"$TWINUDF_ROOT/log"\n'
DOWNLOADING = f'{LOGGING}for last; do :; done\ntouch "$last/twinudf-1.whl"'


class Node:
    def __init__(self, root, capsys):
        self.root, self.capsys = root, capsys

    def write(self, name, *arguments):
        """Gives the command that creates the cluster."""
        with pytest.raises(SystemExit, match="0"):
            cli.main([name, "--node-type", "big", *arguments, "--output", str(self.root / "out")])
        if shutil.which("shellcheck"):
            script = self.root / "out/init.sh"
            subprocess.run(["shellcheck", "--exclude=SC2016", script], check=True)
        printed = self.capsys.readouterr().out
        return shlex.split(printed.partition("Then run:")[2].replace("\\\n", ""))

    def add(self, path, text=""):
        (file := self.root / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

    def add_program(self, path, text):
        self.add(path, f"#!/bin/sh\n{text}\n").chmod(0o755)

    def start(self, **variables):
        path = f"{self.root}/bin:{os.environ['PATH']}"
        env = os.environ | {"TWINUDF_ROOT": str(self.root), "PATH": path} | variables
        command = ["bash", self.root / "out/init.sh"]
        return subprocess.run(command, env=env, capture_output=True, text=True)

    def read(self, path):
        return (self.root / path).read_text()

    def has_jar(self, folder, *, rapids):
        ours = Path(twinudf.jar_path(rapids=rapids))
        return (self.root / folder / "twinudf.jar").read_bytes() == ours.read_bytes()


@pytest.fixture
def node(tmp_path, capsys):
    return Node(tmp_path, capsys)


@needs_nvrtc
def test_databricks(node):
    volume = "/Volumes/a/b/it's $(odd)"
    command = node.write("databricks", "--volume", volume, "--extras", "csv,features")
    assert command[-1] == f"@{node.root}/out/cluster.json"
    described = json.loads(node.read("out/cluster.json"))
    assert described["spark_version"] == "17.3.x-gpu-ml-scala2.13"
    assert described["init_scripts"] == [{"volumes": {"destination": f"{volume}/init.sh"}}]
    assert described["spark_conf"]["spark.sql.extensions"] == EXTENSION

    node.add_program("databricks/python/bin/python", PYTHON)
    wheel = node.add(f"{volume[1:]}/twinudf-1.whl")
    assert "exactly one rapids-4-spark_2.13 jar, and holds 0" in node.start().stderr
    assert not (node.root / "log").exists()

    plugin = wheel.with_name("rapids-4-spark_2.13-26.08.1-cuda12.jar")
    with zipfile.ZipFile(plugin, "w") as jar:
        jar.writestr("spark400db173/A.class", "")
        jar.writestr("spark400/A.class", "")
    failed = node.start(SKIP_CHECKS="1")
    assert (failed.returncode, failed.stdout) == (1, "")
    assert not (node.root / "databricks/jars").exists()

    started = node.start()
    assert started.returncode == 0, started.stderr
    for said in ("ok    native library", "ok    NVRTC", "ok    RAPIDS plugin", ": installed."):
        assert said in started.stdout
    assert node.has_jar("databricks/jars", rapids=True)
    assert (node.root / "databricks/jars/rapids-4-spark.jar").read_bytes() == plugin.read_bytes()
    assert f"{wheel}[csv,features,nvrtc]" in node.read("log")
    for name in ("numpy", "pandas", "pyarrow"):
        assert f"{name}=={metadata.version(name)}\n" in node.read("kept")


def test_a_library_that_does_not_load_fails_the_node(tmp_path, monkeypatch, capsys):
    (tmp_path / "libtwinudf.so").write_bytes(b"for another system")
    monkeypatch.setattr(artifacts, "_FOLDER", tmp_path)
    monkeypatch.setattr(library, "loaded", library.loaded.__wrapped__)
    assert checks.main("cpu") == 1
    assert "native library did not load" in capsys.readouterr().err


@needs_nvrtc
@pytest.mark.parametrize(
    ("vendor", "device", "status"),
    [("0x10de", "gpu", 1), ("0x10de", "gpu-before-driver", 0), ("0x1d0f", "gpu", 0)],
)
def test_a_gpu_with_no_driver(node, monkeypatch, capsys, vendor, device, status):
    node.add("0000:00:1e.0/vendor", f"{vendor}\n")
    node.add("0000:00:1e.0/class", "0x030200\n")
    monkeypatch.setattr(machine, "_PCI_DEVICES", node.root)
    monkeypatch.setattr(machine, "_listing", lambda: "")
    assert checks.main(device) == status
    assert ("finds no driver" in "".join(capsys.readouterr())) == (vendor == "0x10de")


def test_the_extras_are_the_projects_but_for_cuda_12():
    tomllib = pytest.importorskip("tomllib", reason="Python 3.10 reads no TOML")
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = declared["optional-dependencies"]
    assert set(requirements.EXTRAS) == set(declared) - {"spark", "test"}
    for extra in requirements.EXTRAS:
        wanted = {*declared[extra], *declared["cupy"] * ("twinudf[cupy]" in declared[extra])}
        for_12 = {re.sub("(cu|cuda)13", r"\g<1>12", one) for one in wanted}
        others = {one for one in for_12 if for_12 != wanted and not one.startswith("twinudf")}
        kept, given = requirements.for_cuda_12([extra])
        assert (kept, set(given)) == (["arrow" if others else extra], others)


@pytest.mark.parametrize(
    ("arguments", "primary"),
    [
        ("emr --bucket s3://a --node-type m7g.large", "MASTER,InstanceCount=1,InstanceType=m7g."),
        ("dataproc --bucket gs://a --region r --node-type c4a-4", "--master-machine-type c4a-4"),
    ],
)
def test_the_primary_is_arm_if_the_workers_are(node, arguments, primary):
    assert primary in " ".join(node.write(*arguments.split(), "--device", "cpu"))


def test_emr(node):
    options = "--executor-cores", "6", "--extras", "cupy", "--node-type", "g4dn.xlarge"
    command = node.write("emr", "--bucket", "s3://ours/twinudf/", *options)
    assert command[:3] == ["aws", "emr", "create-cluster"]
    assert command[-1] == "Name=twinudf,Path=s3://ours/twinudf/init.sh"
    groups = {
        group["Classification"]: group["Properties"]
        for group in json.loads(node.read("out/configurations.json"))
    }
    assert groups["spark"] == {"enableSparkRapids": "true"}
    assert groups["spark-defaults"]["spark.sql.extensions"] == EXTENSION
    assert groups["spark-defaults"]["spark.task.resource.gpu.amount"] == "0.1666"

    node.add_program(groups["spark-defaults"]["spark.yarn.appMasterEnv.PYSPARK_PYTHON"][1:], PYTHON)
    node.add_program("bin/aws", DOWNLOADING)
    node.add_program("bin/mount", LOGGING)
    node.add_program("bin/mountpoint", 'grep -q "^mount " "$TWINUDF_ROOT/log"')
    assert [node.start(SKIP_CHECKS="0").returncode for _ in range(2)] == [0, 0]
    assert node.has_jar("usr/lib/spark/jars", rapids=True)
    assert ".whl[arrow,nvrtc] cupy-cuda12x[ctk]>=14\n" in node.read("log")
    assert "twinudf.commands.doctor.node gpu-before-driver\n" in node.read("out/init.sh")
    (mounted,) = [line for line in node.read("log").splitlines() if line.startswith("mount ")]
    cgroups = groups["yarn-site"]["yarn.nodemanager.linux-container-executor.cgroups.mount-path"]
    assert mounted.endswith(f"{cgroups}/devices")


@pytest.mark.parametrize("device", ["cpu", "gpu"])
def test_dataproc(node, device):
    command = node.write("dataproc", "--bucket", "gs://ours", "--region", "r", "--device", device)
    *first, last = command[command.index("--initialization-actions") + 1].split(",")
    assert (len(first), last) == (device == "gpu", "gs://ours/init.sh")

    node.add_program("opt/conda/default/bin/python", PYTHON)
    node.add_program("bin/gsutil", DOWNLOADING)
    limit = "spark.sql.codegen.hugeMethodLimit"
    theirs = f"spark.sql.extensions a.B\n{limit}=1"
    defaults = node.add("etc/spark/conf/spark-defaults.conf", theirs)
    assert [node.start(SKIP_CHECKS="0").returncode for _ in range(2)] == [0, 0]
    assert node.has_jar("usr/lib/spark/jars", rapids=device == "gpu")
    assert ("[nvrtc]" in node.read("log")) == (device == "gpu")
    extensions, *rest = defaults.read_text().removeprefix(theirs).split()
    assert extensions == f"spark.sql.extensions=a.B,{EXTENSION}"
    assert [line.split(".")[1] for line in rest] == ["rapids"] * 2 * (device == "gpu")


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        ("databricks --volume /Volumes/a/b/c --runtime 14.3", "invalid choice"),
        ("databricks --volume /dbfs/a", "must be in Unity Catalog"),
        ("emr --bucket s3://a,Args=[b]", "must be s3://BUCKET"),
        ("emr --bucket s3://a --extras csv,spark", "platform's own PySpark"),
        ("emr --bucket s3://a --extras csv,featurs", "got 'featurs'"),
        ("emr --bucket s3://a --node-type g5g.2xlarge", "g5g.2xlarge is ARM"),
        ("emr --bucket s3://a --workers 0", "1 or more"),
        ("dataproc --bucket gs://a --region r --image 2.1", "Dataproc 2.2 or 2.3"),
        ("dataproc --bucket gs://a --region r", "exists, and differs"),
    ],
)
def test_mistakes(node, capsys, arguments, phrase):
    node.add("init.sh", "the user's")
    name, *options = arguments.split()
    with pytest.raises(SystemExit, match="2"):
        cli.main([name, "--node-type", "big", *options, "--output", str(node.root)])
    assert phrase in capsys.readouterr().err
    assert os.listdir(node.root) == ["init.sh"]
