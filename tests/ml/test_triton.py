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
import pyarrow.parquet as pq
import pytest

from support import workflows
from support.inputs import ROOT
from twinudf import features as ops
from twinudf.ml import Loader, triton
from twinudf.ml.triton import folders, predictors, tensors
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
    with pytest.raises(TypeError, match="cannot be served"):
        triton.export(sessions, tmp_path, "sessions")
    assert config.read_text() == before
    assert os.listdir(tmp_path) == ["features"]


def test_an_export_replaces_only_an_export(fitted, tmp_path):
    folder = triton.export(fitted["clicks"], tmp_path)
    mine = [folder / name for name in ("labels.txt", "1/notes", "1/workflow/workflow-2024.json")]
    for file in mine:
        file.write_text("mine")
    triton.export(fitted["types"], tmp_path, overwrite=True)
    assert [file.read_text() for file in mine] == ["mine"] * 3
    assert list(Service(folder / "1", []).types) == list(TYPES)
    (folder / "2").mkdir()
    with pytest.raises(FileExistsError, match="would serve the version"):
        triton.export(fitted["clicks"], tmp_path, overwrite=True)
    (folder / "1/model.py").write_text("class TritonPythonModel: ...")
    with pytest.raises(FileExistsError, match="no export of twinudf's"):
        triton.export(fitted["clicks"], tmp_path, overwrite=True)


def test_an_export_that_fails_at_its_last_step(fitted, tmp_path, monkeypatch):
    folder, rename = triton.export(fitted["clicks"], tmp_path), Path.rename

    def fail(path, new_path):
        if path.name == "new":
            raise OSError("interrupted")
        return rename(path, new_path)

    monkeypatch.setattr(folders, "_EXCHANGE", -1)  # as on a file system that has none
    triton.export(fitted["clicks"], tmp_path, overwrite=True)
    monkeypatch.setattr(Path, "rename", fail)
    with pytest.raises(OSError, match="interrupted"):
        triton.export(fitted["types"], tmp_path, overwrite=True)
    assert "user" in Service(folder / "1", []).types
    assert os.listdir(tmp_path) == ["features"]


def test_a_load_during_an_export_gets_one_export(fitted, booster, tmp_path, monkeypatch):
    folder, load = triton.export(fitted["types"], tmp_path), predictors.load

    def interrupted(*arguments):
        monkeypatch.setattr(predictors, "load", load)
        triton.export(fitted["clicks"], tmp_path, model=booster, overwrite=True)
        return load(*arguments)

    monkeypatch.setattr(predictors, "load", interrupted)
    assert len(Service(folder / "1", [])(request_for(CLICKS))["prediction"]) == 20


def test_an_export_has_no_rare_values_and_needs_no_label(frame, tmp_path):
    df = frame({"user": ["a", "a", "rare"], "y": [0, 1, 1]})
    rows = ["user", "y"] >> ops.Dropna()
    columns = (rows["user"] >> ops.Categorify(2)) + (rows["y"] >> ops.AddTags("target"))
    folder = triton.export(ops.Workflow(columns).fit(df), tmp_path) / "1"
    assert "rare" not in str([pq.read_table(x).to_pylist() for x in folder.rglob("*.parquet")])
    assert Service(folder, [])(request_for({"user": ["a", "rare"]}))["user"].tolist() == [3, 2]
    with pytest.raises(ValueError, match="exported for serving"):
        ops.Workflow.load(folder / "workflow").partial_fit(df)


def test_a_model_is_served_its_loaders_columns(frame, tmp_path):
    torch = pytest.importorskip("torch", reason="scripts/test_ml.sh installs it")

    class Ids(torch.nn.Module):
        def forward(self, batch):
            return batch["categorical"] + 0

    table = {"a": ["x", "y"], "b": ["y", "x"], "y": [0, 1]}
    workflow = ops.Workflow((["a", "b"] >> ops.Categorify()) + "y").fit(frame(table), profile=True)
    workflow.transform(frame(table)).write.parquet(str(tmp_path / "out"))
    loader = Loader(tmp_path / "out", categorical=["b", "a"], labels="y")
    assert len(list(loader)) == 1
    with pytest.raises(ValueError, match="as loader="):
        triton.export(workflow, tmp_path, model=Ids())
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
