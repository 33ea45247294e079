"""A real standalone cluster, GPU discovery against a made-up NVML, and Databricks' files."""

import json
import os
import shutil
import subprocess
import sys

import pytest

import twinudf
from support import standalone
from twinudf import cli
from twinudf.deploy import discover_gpus


class Nvml:
    """Each GPU is None if it cannot do MIG, False if that is off, or else its slices' places."""

    def __init__(self, gpus):
        self.gpus = gpus
        self.nvmlInit_v2 = self.nvmlShutdown = lambda: 0

    def give(self, pointer, value):
        pointer._obj.value = value
        return 0

    def nvmlDeviceGetCount_v2(self, count):
        return self.give(count, len(self.gpus))

    def nvmlDeviceGetHandleByIndex_v2(self, number, handle):
        return self.give(handle, number + 1)

    def nvmlDeviceGetUUID(self, handle, text, size):
        gpu, part = handle.value % 100 - 1, handle.value // 100 - 1
        text.value = (f"GPU-{gpu}" if part < 0 else f"MIG-{gpu}{part}").encode()
        return 0

    def nvmlDeviceGetMigMode(self, handle, mode, pending):
        gpu = self.gpus[handle.value - 1]
        return 3 if gpu is None else self.give(mode, gpu is not False)

    def nvmlDeviceGetMaxMigDeviceCount(self, handle, count):
        return self.give(count, 7)

    def nvmlDeviceGetMigDeviceHandleByIndex(self, handle, place, part):
        there = place in self.gpus[handle.value - 1]
        return self.give(part, handle.value + 100 * (place + 1)) if there else 6


@pytest.mark.parametrize(
    ("gpus", "visible", "expected"),
    [
        ([None, False], None, ["0", "1"]),
        ([None, False, False], "2,GPU-0,9,1", ["0", "1"]),
        ([None], "", []),
        ([[0, 2], False], None, ["MIG-00", "MIG-02", "GPU-1"]),
        ([[0, 2], False], "MIG-02", ["0"]),
        ([[3]], None, ["0"]),
        ([[]], None, []),
    ],
)
def test_discovery(gpus, visible, expected):
    assert discover_gpus.addresses(discover_gpus.devices(Nvml(gpus)), visible) == expected


@pytest.mark.gpu
def test_discovery_on_this_machine():
    assert json.loads(subprocess.check_output([discover_gpus.__file__]))["addresses"]


@pytest.mark.rapids_udf_example_native
def test_databricks(tmp_path):
    name, output = "/Volumes/a/b/it's $(odd)", tmp_path / "out"
    with pytest.raises(SystemExit, match="0"):
        cli.main(["databricks", "--volume", name, "--node-type", "g5", "--output", str(output)])
    described = json.loads((output / "cluster.json").read_text())
    assert described["spark_version"] == "17.3.x-gpu-ml-scala2.13"
    assert described["init_scripts"] == [{"volumes": {"destination": f"{name}/init.sh"}}]
    if shutil.which("shellcheck"):
        subprocess.run(["shellcheck", "--exclude=SC2016", output / "init.sh"], check=True)

    volume, jars = tmp_path / name[1:], tmp_path / "databricks/jars"
    python = tmp_path / "databricks/python/bin/python"
    for folder in (volume, jars, python.parent):
        folder.mkdir(parents=True)
    log = tmp_path / "pip.log"
    python.write_text(f'#!/bin/sh\n[ "$2" = pip ] && echo "$@" >>{log} || {sys.executable} "$@"')
    python.chmod(0o755)
    (volume / "twinudf-1.whl").touch()

    def start():
        env = os.environ | {"TWINUDF_ROOT": str(tmp_path)}
        return subprocess.run(["bash", output / "init.sh"], env=env, capture_output=True, text=True)

    assert "exactly one rapids-4-spark_2.13 jar, and holds 0" in start().stderr
    assert not log.exists()
    (volume / "rapids-4-spark_2.13-26.08.1-cuda12.jar").write_text("plugin")
    assert [start().returncode, start().returncode] == [0, 0]
    assert sorted(os.listdir(jars)) == ["rapids-4-spark.jar", "twinudf.jar"]
    assert (jars / "twinudf.jar").stat().st_size == os.path.getsize(twinudf.jar_path(rapids=True))
    assert str(volume / "twinudf-1.whl") in log.read_text()


JOB = """
import os, pathlib, sys, time, twinudf
from twinudf import functions as T, metrics
spark, folder = twinudf.session(), pathlib.Path(sys.argv[1])

def wait(batches):
    from xgboost.spark.utils import _get_gpu_id
    from pyspark import TaskContext
    assert "/work-" in os.path.abspath(twinudf.__file__), twinudf.__file__
    assert _get_gpu_id(TaskContext.get()) == 0
    (folder / os.environ["CUDA_VISIBLE_DEVICES"]).touch()
    while not (folder / "go").exists():
        time.sleep(0.1)
    yield from batches

def answer(df):
    text = df.selectExpr("id", "repeat('a ', int(id % 7)) AS text")
    rows = text.select(T.word_count("text").alias("score"), (text.id % 2).alias("label"))
    return rows.selectExpr("sum(score)").first()[0], metrics.evaluate(rows, metrics="auc")

rows = spark.range(0, 1400, 1, 4)
print("killed", answer(rows.mapInArrow(wait, rows.schema)))
"""


@pytest.mark.slow
@pytest.mark.own_jvm
@pytest.mark.rapids_udf_example_native
def test_a_standalone_cluster_of_slices_outlives_a_worker(tmp_path):
    """The executors' Python has no twinudf of its own."""
    pytest.importorskip("xgboost")
    python = tmp_path / "python"
    packages = os.path.dirname(os.path.dirname(pytest.__file__))
    python.write_text(f'#!/bin/sh\nPYTHONPATH=$PYTHONPATH:{packages} exec {sys.executable} -S "$@"')
    python.chmod(0o755)
    with standalone.cluster(tmp_path) as cluster:
        workers = []
        for name in "ab":
            script = tmp_path / f"{name}.sh"
            script.write_text(
                f"""#!/bin/sh\necho '{{"name": "gpu", "addresses": ["MIG-{name}"]}}'"""
            )
            script.chmod(0o755)
            workers.append(cluster.worker(name, script))
        pythons = {"PYSPARK_PYTHON": str(python), "PYSPARK_DRIVER_PYTHON": sys.executable}
        job = cluster.submit(JOB, "--mig", XDG_CACHE_HOME=str(tmp_path), **pythons)
        cluster.wait_for(lambda: len(list(tmp_path.glob("MIG-*"))) == 2 or job.poll() is not None)
        subprocess.run(["pkill", "-KILL", "--session", str(workers[0].pid)], check=True)
        (tmp_path / "go").touch()
        assert job.wait(200) == 0, cluster.log()[-8000:]
        assert "Lost executor" in cluster.log()
        assert "killed (4200, {'auc': 0.5})" in cluster.log()


GPU_JOB = """
import twinudf
from pyspark import TaskContext
from twinudf import functions as T
from twinudf.ml import PCA
spark = twinudf.session()
rows = spark.range(1400).selectExpr("repeat('a ', int(id % 7)) AS text", "array(id, 0) AS x")
total = rows.select(T.word_count("text").alias("words")).selectExpr("sum(words)")
print("words", total.collect()[0][0], twinudf.explain(total, show=False)[0].device)
task = spark.sparkContext.range(1, numSlices=1)
print("given", task.map(lambda _: TaskContext.get().resources()["gpu"].addresses).first())
print("component", PCA(k=1, inputCol="x", outputCol="y", device="gpu").fit(rows).pc[0, 0])
"""


@pytest.mark.gpu
@pytest.mark.slow
@pytest.mark.own_jvm
def test_a_standalone_worker_schedules_its_gpu(tmp_path):
    with standalone.cluster(tmp_path) as cluster:
        cluster.worker("a", discover_gpus.__file__)
        pool = "spark.rapids.memory.gpu."
        small = ["-c", f"{pool}allocFraction=0.1", "-c", f"{pool}minAllocFraction=0.01"]
        assert cluster.submit(GPU_JOB, "--device", "gpu", *small).wait(200) == 0, cluster.log()
        for line in ("words 4200 gpu", "given ['0']", "component 1.0"):
            assert line in cluster.log()
