import numpy as np
import pytest

from twinudf.metrics import evaluate, per_group

pytestmark = pytest.mark.rapids_udf_example_native
OPTIONS = {"group": "g", "item": "i", "metrics": ["hit_rate@2", "coverage@2", "auc", "logloss"]}
_rng = np.random.default_rng(0)
ARRAYS = {
    "score": (_rng.integers(1, 64, 200) / 64).astype(np.float32),  # exact in 16 bits too
    "label": _rng.integers(2, size=200).astype(np.float32),
    "g": _rng.integers(9, size=200),
    "i": _rng.integers(50, size=200),
}


def assert_as_arrays(tensors):
    assert evaluate(tensors, **OPTIONS) == pytest.approx(evaluate(ARRAYS, **OPTIONS), abs=1e-12)
    found, expected = (per_group(t, group="g", metrics=["mrr", "rmse"]) for t in (tensors, ARRAYS))
    for name, values in expected.items():
        assert found[name].tolist() == pytest.approx(values.tolist(), abs=1e-12)
    return found


def test_arrays_of_one_column(device):
    xp = np if device == "cpu" else pytest.importorskip("cupy")
    arrays = {name: xp.asarray(values)[:, None] for name, values in ARRAYS.items()}
    assert_as_arrays(arrays | {"label": arrays["label"].astype(np.float16)})
    with pytest.raises(TypeError, match=r"'label' .* shape \(200, 2\)\. Pass the shape \(n,\)"):
        evaluate(arrays | {"label": xp.zeros((200, 2))}, metrics="auc")


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_pytorch(device, dtype):
    torch = pytest.importorskip("torch", reason="scripts/test_ml.sh installs it")
    place = "cuda" if device == "gpu" else "cpu"
    tensors = {name: torch.tensor(values, device=place) for name, values in ARRAYS.items()}
    score = tensors["score"].to(getattr(torch, dtype)).requires_grad_()
    labels = torch.stack([1 - tensors["label"], tensors["label"]], 1)[:, 1:]
    found = assert_as_arrays(tensors | {"score": score * 1, "label": labels})
    assert isinstance(found["mrr"], np.ndarray) == (device == "cpu")
    assert_as_arrays(ARRAYS | {"score": score, "label": labels.bool()})


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_tensorflow(device, dtype):
    tf = pytest.importorskip("tensorflow", reason="scripts/test_ml.sh installs it")
    with tf.device(device.upper()):
        tensors = {name: tf.identity(values) for name, values in ARRAYS.items()}
        score, label = tf.Variable(tf.cast(tensors["score"], dtype)), tensors["label"][:, None]
    assert_as_arrays(tensors | {"score": score, "label": label})
    users = tf.constant([f"u{id_}" for id_ in ARRAYS["g"]])
    assert evaluate(tensors | {"g": users}, **OPTIONS) == pytest.approx(evaluate(ARRAYS, **OPTIONS))
    with pytest.raises(TypeError, match=r"outside tf\.function"):
        tf.function(lambda: evaluate(tensors, metrics="auc"), autograph=False)()
