import json
import subprocess
import sys
import threading
import time
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from twinudf import UnreadableFileError
from twinudf import features as ops
from twinudf.ml import Loader
from twinudf.ml.loading import order

pytestmark = pytest.mark.rapids_udf_example_native


@pytest.fixture(autouse=True)
def short_runs(monkeypatch):
    monkeypatch.setattr(order, "RUN_ROWS", 16)


def rows_of(batches):
    """Each batch's row numbers, once it is sure that every row is whole."""
    found = []
    for given in batches:
        batch = {key: x.get() if hasattr(x, "get") else np.asarray(x) for key, x in given.items()}
        row = batch.pop("row")
        expected = {
            "categorical": np.stack([row % 7, row * 2], 1),
            "continuous": np.where(row % 5, row / 2, np.nan).astype(np.float32)[:, None],
            "labels": (row % 2 == 0).astype(np.float32)[:, None],
            "items__values": row.repeat(row % 3),
            "items__offsets": np.concatenate([[0], (row % 3).cumsum()]),
        }
        np.testing.assert_equal(batch, expected)
        assert {k: x.dtype for k, x in batch.items()} == {k: x.dtype for k, x in expected.items()}
        found.append(row.tolist())
    return found


def flat(batches):
    return [row for batch in batches for row in batch]


def test_in_order(files, loader, device):
    path = files(30, 0, 45, group=20)
    (path / "_SUCCESS").touch()
    (path / ".0.parquet.crc").touch()
    batches = rows_of(loader(path, 32, shuffle=False, window_rows=40, device=device))
    assert list(map(len, batches)) == [32, 32, 11]
    assert flat(batches) == list(range(75))


def test_a_seed_and_an_epoch_fix_the_order(files, loader, device):
    path = files(200, 300, group=70)
    first = loader(path, 50, seed=1, window_rows=100, device=device)
    epochs = [flat(rows_of(first)) for _ in range(2)]
    assert sorted(epochs[0]) == sorted(epochs[1]) == list(range(500))
    assert epochs[0] != epochs[1]
    assert np.mean(np.abs(np.diff(epochs[0])) == 1) < 0.1
    assert len({row // 70 for row in epochs[0][:50]}) > 2
    again = loader(path, 50, seed=1, window_rows=100)
    again.set_epoch(1)
    assert flat(rows_of(again)) == epochs[1]
    assert flat(rows_of(loader(path, 50, seed=2, window_rows=100))) != epochs[0]


@pytest.mark.parametrize("drop_last", [False, True])
@pytest.mark.parametrize(
    ("sizes", "ranks", "size"),
    [([100], 3, 8), ([33], 4, 8), ([9], 4, 2), ([1, 90, 7], 5, 3), ([64], 2, 1), ([5], 5, 1)],
)
def test_ranks(files, loader, sizes, ranks, size, drop_last):
    path, options = files(*sizes), {"world_size": ranks, "drop_last": drop_last, "window_rows": 8}
    loaders = [loader(path, size, rank=rank, **options) for rank in range(ranks)]
    shares = list(map(rows_of, loaders))
    assert len({*map(len, shares), *map(len, loaders)}) == 1
    rows = flat(flat(shares))
    assert len(set(rows)) == len(rows) == (sum(sizes) - drop_last * (sum(sizes) % (ranks * size)))
    assert all((size if drop_last else 1) <= len(batch) <= size for batch in flat(shares))


def test_too_few_rows_for_the_ranks(files, loader):
    with pytest.raises(ValueError, match="4 ranks cannot share 3 rows"):
        len(loader(files(3), 8, world_size=4))
    with pytest.raises(ValueError, match="would drop them all"):
        len(loader(files(7), 8, drop_last=True))
    assert list(loader(files(0), 8)) == []


@pytest.mark.parametrize("shuffle", [False, True])
def test_resuming_after_any_batch(files, loader, shuffle):
    path = files(90, 17, 134, group=40)
    options = {"shuffle": shuffle, "window_rows": 30, "world_size": 2}
    whole = loader(path, 10, rank=0, **options)
    expected = rows_of(whole) + rows_of(whole)
    for done in range(len(whole) + 1):
        other_rank, resumed = (loader(path, 10, rank=rank, **options) for rank in (1, 0))
        list(islice(other_rank, done))
        resumed.load_state_dict(json.loads(json.dumps(other_rank.state_dict())))
        resumed.set_epoch(done // len(whole))
        next(iter(resumed if done < len(whole) - 1 else other_rank))
        rest = rows_of(resumed) + (rows_of(resumed) if done < len(whole) else [])
        assert rest == expected[done:]
    with pytest.raises(ValueError, match="the state's batch_size is 10, and this loader's 5"):
        loader(path, 5, **options).load_state_dict(whole.state_dict())


def flip(path):
    content = bytearray(path.read_bytes())
    content[100] ^= 1
    path.write_bytes(content)


def change(column, values):
    def damage(path):
        table = pq.read_table(path).drop_columns(column)
        pq.write_table(
            table.append_column(column, [values * len(table)]) if values else table, path
        )

    return damage


@pytest.mark.parametrize("late", [False, True])
@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-9]), "magic bytes"),
        (lambda path: path.write_bytes(b""), "0 bytes"),
        (flip, "checksum"),
        (change("b", None), "it has no column 'b'"),
        (change("b", ["text"]), "'b'"),
        (change("b", [[1]]), "'b'"),
        (change("b", [0.5]), "'b'"),
        (change("items", [1]), "'items'"),
        (change("a", [None]), "'a' has NULL"),
        (change("y", [None]), "'y' has NULL"),
        (change("y", [np.nan]), "'y' is DOUBLE"),
    ],
)
def test_a_bad_file_is_named(files, loader, damage, cause, late):
    path = files(50, 50, 50)
    batches = loader(path, 10, window_rows=10)
    if late:
        len(batches)
    damage(path / "1.parquet")
    with pytest.raises(UnreadableFileError, match=rf"1\.parquet: .*{cause}"):
        list(batches)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"rank": 1}, ValueError, "rank must be from 0 to 0"),
        ({"window_rows": 0.5}, TypeError, "window_rows must be a whole number"),
        ({"labels": "yy"}, ValueError, "The nearest is 'y'"),
        ({"labels": "x"}, ValueError, "'x' is named twice"),
        ({"categorical": "text"}, TypeError, "'text' must hold integer ids"),
    ],
)
def test_mistakes(files, loader, options, error, message):
    with pytest.raises(error, match=message):
        list(loader(files(5), 2, **options))


def test_no_files(tmp_path):
    for path in (tmp_path, tmp_path / "absent"):
        with pytest.raises(FileNotFoundError, match=path.name):
            Loader(path)


def test_threads_end_with_the_loop(files, loader):
    next(iter(loader(files(5000), 10, window_rows=10)))
    deadline = time.monotonic() + 20
    while any("twinudf-loader" in thread.name for thread in threading.enumerate()):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_memory_follows_the_window_and_not_the_row_group(tmp_path):
    values = np.random.default_rng(0).integers(1 << 62, size=16_000_000)
    pq.write_table(pa.table({"a": values}), tmp_path / "a.parquet", row_group_size=len(values))
    program = """
import sys, pyarrow
from twinudf.ml import Loader
loader = Loader(sys.argv[1], window_rows=1 << 17, device="cpu")
print(sum(len(batch["a"]) for batch in loader), pyarrow.default_memory_pool().max_memory())
unfinished = iter(loader)
next(unfinished)
assert not {"pyspark", "pandas"} & set(sys.modules)
"""
    output = subprocess.check_output([sys.executable, "-c", program, tmp_path], timeout=60)
    rows, peak = map(int, output.split())
    assert rows == len(values)
    assert peak < values.nbytes / 5


def test_a_workflows_tags_choose_the_columns(frame, tmp_path):
    df = frame({"u": ["a", "b"], "t": [["x"], []], "p": [0, 9], "click": [1, 0], "w": [0.5, 2.0]})
    ids, label = ["u", "t"] >> ops.Categorify(), ["click"] >> ops.AddTags("target")
    workflow = ops.Workflow(ids + (["p"] >> ops.NormalizeMinMax()) + label + "w")
    ops.write_parquet(workflow.fit_transform(df), tmp_path / "out", shuffle=None)
    loader = Loader(tmp_path / "out", shuffle=False)
    assert [{key: x.tolist() for key, x in batch.items()} for batch in loader] == [
        {
            "categorical": [[3], [4]],
            "continuous": [[0], [1]],
            "labels": [[1], [0]],
            "w": [0.5, 2],
            "t__values": [3],
            "t__offsets": [0, 1, 1],
        }
    ]
    assert loader.columns == {"labels": ["click"], "categorical": ["u"], "continuous": ["p"]}
    assert loader.schema.embedding_sizes() == workflow.output_schema.embedding_sizes()


@pytest.mark.parametrize("library", ["torch", "tensorflow"])
def test_the_frameworks(files, loader, library, device):
    framework = pytest.importorskip(library, reason=f"scripts/test_ml.sh installs {library}")
    face, path = pytest.importorskip(f"twinudf.ml.{library}").Loader, files(100)
    batches = list(loader(path, 7, face, device=device, window_rows=30))
    assert all(isinstance(x, framework.Tensor) for batch in batches for x in batch.values())
    used = [{key: x + x - x for key, x in batch.items()} for batch in batches]
    on_host = [{k: x.cpu() if library == "torch" else x for k, x in b.items()} for b in used]
    assert rows_of(on_host) == rows_of(loader(path, 7, window_rows=30))


def test_keras_fits_from_the_dataset(files):
    keras = pytest.importorskip("tensorflow", reason="scripts/test_ml.sh installs it").keras
    from twinudf.ml.tensorflow import Loader

    loader = Loader(files(70), 7, continuous="a", labels="y", others=[])
    inputs = {"continuous": keras.Input((1,), name="continuous")}
    model = keras.Model(inputs, keras.layers.Dense(1)(inputs["continuous"]))
    model.compile("adam", "mse")
    model.fit(loader.dataset(), epochs=3, shuffle=False, verbose=0)
    assert int(model.optimizer.iterations) == 30
    assert loader.epoch == 3

    states = []

    def remember(batch, logs):
        time.sleep(0.02)  # in which TensorFlow could read ahead
        states.append(loader.state_dict())

    callback = keras.callbacks.LambdaCallback(on_train_batch_end=remember)
    model.fit(loader.dataset(), shuffle=False, verbose=0, callbacks=[callback])
    assert [state["batch"] for state in states] == [*range(1, 10), 0]
    loader.load_state_dict(states[3])
    with pytest.raises(Exception, match=r"call dataset\(\) again"):
        model.fit(loader.dataset(), epochs=2, shuffle=False, verbose=0)
    assert int(model.optimizer.iterations) == 46


def test_a_loader_that_was_made_before_the_process_group(files, monkeypatch):
    torch = pytest.importorskip("torch", reason="scripts/test_ml.sh installs it")
    from twinudf.ml.torch import Loader

    early, whole = Loader(files(9), others="row"), Loader(files(9), others="row", world_size=1)
    monkeypatch.setattr(torch.distributed, "is_initialized", lambda: True)
    monkeypatch.setattr(torch.distributed, "get_world_size", lambda: 2)
    with pytest.raises(ValueError, match="before init_process_group"):
        iter(early)
    assert len(next(iter(whole))["row"]) == 9


def test_numbers_in_folder_names_are_columns(tmp_path):
    table = pa.table({"x": [1, 2, 3], "y": [True, False, True], "_day": [7, 7, -1], "s": [*"aab"]})
    pq.write_to_dataset(table, tmp_path / "n=1", ["s", "y", "_day"])
    options = {"labels": "y", "shuffle": False, "device": "cpu"}
    (batch,) = Loader(tmp_path / "n=1", **options)
    assert {key: x.tolist() for key, x in batch.items()} == {
        "labels": [[0], [1], [1]],
        "x": [2, 1, 3],
        "_day": [7, 7, -1],
    }
    (batch,) = Loader(tmp_path / "n=1", others=[], **options)
    assert batch["labels"].tolist() == [[0], [1], [1]]
