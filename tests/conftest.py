import gc
import os
import sys
from collections import Counter
from functools import cache, partial
from importlib.util import find_spec

import java_names
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import twinudf
from support import routes, startup
from support.examples import submitted
from twinudf.compiler.ir.verify import verify
from twinudf.compiler.passes import pipeline
from twinudf.deploy.machine import find_gpu, find_spark

os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
os.environ.setdefault("SPARK_CONF_DIR", str(startup.CONF))
os.environ.setdefault("SPARK_LAUNCHER_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
os.environ.setdefault("OMP_WAIT_POLICY", "passive")  # a spinning thread takes another test's core
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # its least, or it spins after each import
os.environ["PYTHONPATH"] = os.pathsep.join(
    filter(None, [os.environ.get("PYTHONPATH"), str(startup.CONF / "python")])
)
# Or each of hundreds of processes would compile pandas, PyArrow and twinudf anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

JVMS_THAT_REPAY_AN_ARCHIVE = 6

NATIVE = pytest.mark.rapids_udf_example_native
KERNEL_ROUTES = [
    pytest.param("kernels-cpu", marks=NATIVE),
    pytest.param("kernels-gpu", marks=pytest.mark.gpu),
]
PYTHON_ROUTES = [
    pytest.param(f"{route}-{place}", marks=NATIVE if place == "cpu" else pytest.mark.gpu)
    for route in ("compute", "arrow", "pandas")
    for place in ("cpu", "gpu", *["cudf"] * (route == "compute"))
]
java_names.remember()
pipeline.VERIFIES = True
gc.set_threshold(100_000)  # the compiler makes many small objects, and few cycles


def pytest_addoption(parser):
    parser.addoption(
        "--no-verify-passes",
        action="store_true",
        help="verify the compiler's IR after lowering and layout, but not after each pass",
    )


def _verify_unless_a_pass(function, stage, **options):
    if stage in ("lowering", "layout"):
        verify(function, stage, **options)


def pytest_configure(config):
    if config.option.no_verify_passes:
        pipeline.verify = _verify_unless_a_pass
    config.addinivalue_line("markers", "needs_spark: takes the `spark` fixture, or has `own_jvm`")
    config.option.loadscopereorder = False  # pytest-xdist would start with the files of most tests


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """A process for each core, but only one where they would share a GPU."""
    return 0 if find_gpu() else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    has_gpu = find_gpu() is not None
    for item in items:
        if "spark" in item.fixturenames or item.get_closest_marker("own_jvm"):
            item.add_marker("needs_spark")
        if item.get_closest_marker("gpu"):
            item.add_marker(NATIVE)
            if not has_gpu:
                item.add_marker(pytest.mark.skip(reason="this machine has no GPU"))
            elif not find_spec("cupy"):
                item.add_marker(pytest.mark.skip(reason="CuPy is not installed"))
    items.sort(key=_order(items))


def _order(items):
    """The files with slow tests go first, so that every process has work until the end. One process
    builds what makes Spark start sooner, and meanwhile the others take slow files with no Spark."""
    slow = Counter(item.path for item in items if item.get_closest_marker("slow"))
    with_spark = {item.path for item in items if item.get_closest_marker("needs_spark")}
    first = max((path for path in slow if path in with_spark), key=slow.get, default=None)
    early = slow.keys() - with_spark
    return lambda item: (item.path != first, item.path not in early, -slow[item.path])


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if item.get_closest_marker("needs_spark"):
        _prepare_quick_starts(item.session)


@cache
def _prepare_quick_starts(session):
    startup.compile_pysparks_zip(find_spark())
    jvms = sum(bool(item.get_closest_marker("own_jvm")) for item in session.items)
    if jvms >= JVMS_THAT_REPAY_AN_ARCHIVE and os.environ["SPARK_CONF_DIR"] == str(startup.CONF):
        os.environ["SPARK_CONF_DIR"] = str(startup.conf_with_shared_classes(find_spark()))


@pytest.fixture(scope="session")
def spark(tmp_path_factory, request):
    """One session for most tests: under the plugin if there is a GPU."""
    _prepare_quick_starts(request.session)  # `route` and `twin` ask for Spark only as they run
    folder = tmp_path_factory.mktemp("spark")
    without_native = f"not {NATIVE.name}" in request.config.option.markexpr
    session = twinudf.session(
        master="local[2]",
        device="cpu" if without_native or not find_gpu() else "gpu",
        conf={
            "spark.driver.memory": "3g",
            "spark.driver.extraJavaOptions": f"-Dderby.stream.error.file={folder}/derby.log",
            "spark.executorEnv.PYTHONPATH": os.path.dirname(__file__),
            "spark.sql.warehouse.dir": folder.as_uri(),
            "spark.twinudf.cacheDir": str(folder),
            "spark.twinudf.compile": False,  # PySpark's own UDFs are the reference
        },
    )
    yield session
    session.stop()


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    with submitted(tmp_path_factory.mktemp("examples")) as job:
        yield job


@pytest.fixture(scope="session")
def queries(spark, tmp_path_factory):
    return routes.Functions(spark, tmp_path_factory.mktemp("tables"))


@pytest.fixture(scope="session", params=KERNEL_ROUTES)
def kernels(request):
    return routes.Kernels(request.param.removeprefix("kernels-"))


@pytest.fixture(params=["java", *KERNEL_ROUTES])
def twin(request):
    """Each implementation once. Under the plugin, "java" is the kernel by way of JNI."""
    if request.param == "java":
        return request.getfixturevalue("queries")
    return routes.Kernels(request.param.removeprefix("kernels-"))


@pytest.fixture(params=["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def device(request):
    return request.param


@pytest.fixture(scope="session")
def workers_of(spark, tmp_path_factory):
    """One session for each Python route and device, since a new one starts new workers."""
    return cache(partial(routes.Workers, spark, tmp_path_factory.mktemp("tables")))


@pytest.fixture(params=[*routes.SPARK_ROUTES, *KERNEL_ROUTES, *PYTHON_ROUTES])
def route(request, tmp_path):
    name, _, place = request.param.partition("-")
    if name in ("kernels", "compute"):
        yield (routes.Kernels if name == "kernels" else routes.Compute)(place)
    elif place:
        with request.getfixturevalue("workers_of")(name, place).active() as workers:
            yield workers
    else:
        yield routes.SPARK_ROUTES[name](request.getfixturevalue("spark"), tmp_path)


@pytest.fixture(scope="session")
def frame(spark, tmp_path_factory):
    """A DataFrame of some columns, in so many files."""

    def make(columns, files=1):
        table, folder = pa.table(columns), tmp_path_factory.mktemp("table")
        for number in range(files):
            part = table.take(pa.array(range(number, len(table), files), pa.int64()))
            pq.write_table(part, folder / f"{number}.parquet")
        return spark.read.parquet(str(folder))

    return make


@pytest.fixture
def setting(spark):
    """Changes settings for one test, of `spark` unless it names another session."""
    before = {}

    def change(key, value, session=spark):
        before.setdefault((session, key), session.conf.get(key, None))
        session.conf.set(key, value)

    yield change
    for (session, key), value in before.items():
        session.conf.unset(key) if value is None else session.conf.set(key, value)
