"""PyTorch's and TensorFlow's tensors as arrays of NumPy or CuPy, with no copy where possible."""

from __future__ import annotations

import sys
from importlib.util import find_spec
from typing import Any

import numpy as np

from twinudf.compute import gpus
from twinudf.interop.libraries import library_of


def as_column(column: Any) -> Any:
    """A tensor becomes an array, and an array of shape (n, 1) becomes flat. Other columns stay."""
    torch, tf = map(sys.modules.get, ("torch", "tensorflow"))
    if torch and isinstance(column, torch.Tensor):
        column = _from_torch(column, torch)
    elif tf and tf.is_tensor(column):
        column = _from_tensorflow(column, tf)
    is_array = isinstance(column, np.ndarray) or library_of(column) == "cupy"
    return column[:, 0] if is_array and column.shape[1:] == (1,) else column


def _from_torch(tensor: Any, torch: Any) -> Any:
    tensor = tensor.detach()
    if tensor.is_floating_point() and tensor.element_size() < 4:  # NumPy has no bfloat16
        tensor = tensor.float()
    if not (tensor.is_cuda and find_spec("cupy")):
        return tensor.cpu().numpy()
    with torch.cuda.device(tensor.device), gpus.current(tensor.device.index):
        return gpus.import_cupy().from_dlpack(tensor)  # which waits for PyTorch's stream


def _from_tensorflow(tensor: Any, tf: Any) -> Any:
    if not tf.executing_eagerly():
        raise TypeError("metrics needs a tensor's values. Call it outside tf.function.")
    tensor = tf.convert_to_tensor(tensor)
    if tensor.dtype.is_floating and tensor.dtype.size < 4:
        tensor = tf.cast(tensor, tf.float32)
    device = tf.DeviceSpec.from_string(tensor.backing_device)
    if not (device.device_type == "GPU" and find_spec("cupy")):
        return np.asarray(tensor)
    return gpus.import_cupy().from_dlpack(tf.experimental.dlpack.to_dlpack(tensor))
