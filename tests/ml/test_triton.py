"""Against a real server, which scripts/test_ml.sh installs. `Service` is also tested with none."""

import datetime
import os
import socket
import subprocess
import sysconfig
import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from support import workflows
from support.inputs import ROOT
from twinudf import features as ops
from twinudf.ml import Loader, triton
from twinudf.ml.triton import tensors
from twinudf.ml.triton.service import Service

pytestmark = pytest.mark.rapids_udf_example_native

ODD = 'an "odd" \\ naïve name'
NEW = {
    "row": [7, 8, 9, 10, 11],
    "user": [1, 2, 0, 99, 1],
    "item": ["a", "unseen", "é", "a", "b\0"],
    "tags": [["y", None, "new"], None, [], ["x"], ["z"]],
    "price": [None, 2.0, np.nan, 1.0, -5.0],
    "day": [datetime.date(2020, 2, 1)] * 5,
    "click": [0, None, 1, 0, 1],
}
TYPES = {
    ODD: pa.array([True, None]),
    "byte": pa.array([None, -1], pa.int8()),
    "float": pa.array([None, 0.5], pa.float32()),
    "bytes": [b"\xff\0", None],
    "time": pa.array([1, None], pa.timestamp("us", "UTC")),
    "money": [None, Decimal("1.50")],
    "lists": [[[1], None, []], None],
}
CLICKS = {
    "user": ["a", "b", None, "a"] * 5,
    "tags": [["x"], [], ["x", "y"], None] * 5,
    "price": [1.0, None, 3.0, 8.0] * 5,
    "click": [0, 1, 1, 0] * 5,
}


@pytest.fixture(scope="module")
def fitted(frame):
    clicks = (["user", "tags"] >> ops.Categorify()) + (["click"] >> ops.AddTags("target"))
    clicks += ["price"] >> ops.FillMissing() >> ops.Normalize()
    return {
        "every": ops.Workflow.load(
            ROOT / "tests/features/saved-v1/rows", allow_functions=workflows.FUNCTIONS
        ),
        "types": ops.Workflow(list(TYPES)).fit(frame(TYPES)),
        "clicks": ops.Workflow(clicks).fit(frame(CLICKS)),
    }


@pytest.fixture(scope="module")
def net():
    torch = pytest.importorskip("torch", reason="scripts/test_ml.sh installs it")

    class Net(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.users = torch.nn.Embedding(9, 2)
            self.tags = torch.nn.EmbeddingBag(9, 2, include_last_offset=True)

        def forward(self, batch):
            tags = self.tags(batch["tags__values"], batch["tags__offsets"])
            return self.users(batch["categorical"][:, 0]) * batch["continuous"] + tags

    return Net()


@pytest.fixture(scope="module")
def booster(fitted):
    xgboost = pytest.importorskip("xgboost")
    table = fitted["clicks"].transform(pd.DataFrame(CLICKS))
    return xgboost.XGBRegressor(n_estimators=3, missing=1).fit(
        table[["price", "user"]], table["click"]
    )


@pytest.fixture(scope="module")
def server(request, tmp_path_factory):
    if "TRITON_HOME" not in os.environ or not find_spec("tritonclient"):
        pytest.skip("it needs a Triton server: run scripts/test_ml.sh")
    from tritonclient import http

    fitted, repository = request.getfixturevalue("fitted"), tmp_path_factory.mktemp("models")
    for name, workflow in fitted.items():
        triton.export(workflow, repository, name)
    for name in ("net", "booster"):
        triton.export(fitted["clicks"], repository, name, model=request.getfixturevalue(name))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    home, log = Path(os.environ["TRITON_HOME"]), repository.parent / "triton.log"
    command = [
        home / "bin/tritonserver",
        f"--model-repository={repository}",
        "--exit-timeout-secs=2",
        f"--backend-directory={home / 'backends'}",
        *("--http-address=127.0.0.1", f"--http-port={port}"),
        *(f"--allow-{other}=false" for other in ("grpc", "metrics", "sagemaker", "vertex-ai")),
    ]
    env = os.environ | {  # the backend finds its Python by these
        "PATH": os.pathsep.join([f"{os.environ['TRITON_PYTHON']}/bin", os.environ["PATH"]]),
        "LD_LIBRARY_PATH": sysconfig.get_config_var("LIBDIR"),
    }
    with (
        log.open("w") as output,
        subprocess.Popen(command, env=env, stdout=output, stderr=output) as process,
    ):
        try:
            deadline = time.monotonic() + 200
            while "Started HTTPService" not in log.read_text():
                assert process.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            assert http.InferenceServerClient(f"127.0.0.1:{port}").is_server_ready()
            yield f"127.0.0.1:{port}"
        finally:
            process.terminate()


def request_for(columns):
    table = pa.table(columns)
    encoded = (tensors.encode(name, table[name].combine_chunks()) for name in table.column_names)
    return {key: array for column in encoded for key, array in column.items()}


@pytest.mark.parametrize(("name", "columns"), [("every", NEW), ("types", TYPES)])
def test_the_service_gives_what_transform_does(fitted, tmp_path, name, columns):
    service = Service(triton.export(fitted[name], tmp_path) / "1", workflows.FUNCTIONS)
    service.warm_up()
    answer = service(request_for(columns))
    assert answer.keys() <= {tensor.name for tensor in service.outputs()}
    served = {n: tensors.decode(n, kind, answer) for n, kind in service.output_types().items()}
    assert pa.table(served) == fitted[name].transform(pa.table(columns), training=False)


def test_export_mistakes(fitted, frame, tmp_path):
    clicks = fitted["clicks"]
    config = triton.export(clicks, tmp_path) / "config.pbtxt"
    before = config.read_text()
    assert '"click"' not in before
    with pytest.raises(FileExistsError, match="overwrite=True"):
        triton.export(clicks, tmp_path)
    with pytest.raises(TypeError, match="PyTorch module or an XGBoost model, got str"):
        triton.export(clicks, tmp_path, model="net.pt", overwrite=True)
    with pytest.raises(ValueError, match="A model's name"):
        triton.export(clicks, tmp_path, "../other")
    with pytest.raises(ValueError, match="Two input tensors would be named 'a__null'"):
        triton.export(
            ops.Workflow(["a", "a__null"]).fit(frame({"a": [1], "a__null": [1]})), tmp_path, "b"
        )
    sessions = ops.Workflow(["a"] >> ops.DifferenceLag("a")).fit(frame({"a": [1]}))
    with pytest.raises(TypeError, match="runs only in Spark"):
        triton.export(sessions, tmp_path, "sessions")
    assert config.read_text() == before
    assert os.listdir(tmp_path) == ["features"]


def test_a_model_is_served_its_loaders_columns(frame, tmp_path):
    torch = pytest.importorskip("torch", reason="scripts/test_ml.sh installs it")

    class Ids(torch.nn.Module):
        def forward(self, batch):
            return batch["categorical"] + 0

    table = {"a": ["x", "y"], "b": ["y", "x"], "y": [0, 1]}
    workflow = ops.Workflow((["a", "b"] >> ops.Categorify()) + "y").fit(frame(table), profile=True)
    workflow.transform(frame(table)).write.parquet(str(tmp_path / "out"))
    loader = Loader(tmp_path / "out", categorical=["b", "a"], labels="y")
    folder = triton.export(workflow, tmp_path, model=Ids(), loader=loader) / "1"
    answer = Service(folder, [])(request_for({"a": ["x"], "b": ["y"]}))
    assert answer["prediction"].tolist() == [[4, 3]]
    assert not ops.Workflow.load(folder / "workflow")._fitted.profile


def test_served_features_equal_sparks(server, fitted, frame):
    served = triton.Client(server, "every").infer(pa.table(NEW))
    in_spark = fitted["every"].transform(frame(NEW), training=False).orderBy("row").collect()
    assert served.to_pylist() == [row.asDict() for row in in_spark]
    assert triton.Client(server, "every").infer(pd.DataFrame(NEW)).index.tolist() == [0, 1, 2, 4]


@pytest.mark.parametrize("rows", [0, 1, 2])
def test_every_type_comes_back(server, rows):
    table = pa.table(TYPES)[:rows]
    with ThreadPoolExecutor(2) as pool:
        answers = pool.map(triton.Client(server, "types").infer, [table] * 3, timeout=30)
        assert [answer.to_pylist() for answer in answers] == [table.to_pylist()] * 3


@pytest.mark.parametrize("rows", [slice(0, 1), slice(1, 2), slice(0, 20)])
def test_a_chained_model(server, fitted, net, booster, frame, tmp_path, rows):
    from twinudf.ml.torch import Loader as TorchLoader

    data = pa.table(CLICKS)[rows]
    features = fitted["clicks"].transform(frame(data))
    features.coalesce(1).write.parquet(str(tmp_path / "out"))
    (batch,) = TorchLoader(tmp_path / "out", shuffle=False, device="cpu")
    request = data.drop_columns("click")
    served = triton.Client(server, "net").infer(request)["prediction"]
    assert np.allclose(np.sort(served, 0), np.sort(net(batch).detach().numpy(), 0))
    served = triton.Client(server, "booster").infer(request)["prediction"]
    local = fitted["clicks"].transform(data).to_pandas()
    assert served.tolist() == booster.predict(local[["price", "user"]]).tolist()


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"price": None}, "price"),
        ({"prize": np.ones(20)}, "prize"),
        ({"price": np.ones(20, np.int32)}, "price"),
        ({"price": np.ones((20, 1))}, "price"),
        ({"price": np.ones(3), "price__null": None}, "'price' has 3 rows"),
        ({"user__null": np.ones(3, bool)}, "'user__null' has 3 values"),
        ({"tags__offsets": np.arange(21) * 10**9}, "'tags__offsets' must ascend"),
        ({"tags__offsets": np.array([0, 99, *[15] * 19])}, "'tags__offsets' must ascend"),
        ({"tags__offsets": np.arange(0)}, "'tags__offsets' must ascend"),
    ],
)
def test_a_bad_request_names_its_input_and_the_server_lives(server, change, named):
    from tritonclient import http

    def infer(arrays):
        given = {name: x for name, x in arrays.items() if x is not None}
        inputs = [
            http.InferInput(n, x.shape, http.np_to_triton_dtype(x.dtype)) for n, x in given.items()
        ]
        for tensor, array in zip(inputs, given.values(), strict=True):
            tensor.set_data_from_numpy(array)
        return http.InferenceServerClient(server).infer("clicks", inputs)

    good = request_for({name: CLICKS[name] for name in ("user", "tags", "price")})
    with pytest.raises(http.InferenceServerException, match=named):
        infer(good | change)
    assert infer(good).as_numpy("user").tolist() == [3, 4, 1, 3] * 5
