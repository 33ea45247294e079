"""The loader for TensorFlow."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import tensorflow as tf

from twinudf.ml.layout import Batch
from twinudf.ml.loading import loader
from twinudf.ml.loading.files import Paths

_ALIGNMENT = 64


class Loader(loader.Loader):
    """`twinudf.ml.Loader` with tensors, which share its memory where TensorFlow allows."""

    def __init__(self, path: Paths, batch_size: int = 65_536, **options: Any) -> None:
        if options.get("device", "auto") == "auto" and not tf.config.list_physical_devices("GPU"):
            options["device"] = "cpu"
        super().__init__(path, batch_size, **options)

    def _to_framework(self, batch: Batch) -> Batch:
        return {key: _tensor(array) for key, array in batch.items()}

    def dataset(self) -> tf.data.Dataset:
        """For Keras's `fit`: pairs of the rest of a batch and its "labels", if it has them.

        After `load_state_dict` it is the rest of that epoch. Take a new one for the later epochs.
        """
        specs = {
            key: tf.TensorSpec((None, *array.shape[1:]), array.dtype)
            for key, array in self._layout.example(1).items()
        }
        first = self._resume_at

        def epoch() -> Iterator[Batch]:
            if self._resume_at != first:  # Keras would stop at the same length, and say nothing
                raise ValueError(
                    "Loader: this dataset is for an epoch of another length. After resuming, fit "
                    "one epoch on dataset(), and then call dataset() again."
                )
            return iter(self)

        settings = tf.data.Options()
        settings.experimental_optimization.inject_prefetch = False  # or resuming would skip a batch
        batches = tf.data.Dataset.from_generator(epoch, output_signature=specs)
        batches = batches.apply(tf.data.experimental.assert_cardinality(len(self) - first))
        batches = batches.with_options(settings)
        if "labels" not in specs:
            return batches
        return batches.map(lambda x: ({k: x[k] for k in specs if k != "labels"}, x["labels"]))


def _tensor(array: Any) -> Any:
    """TensorFlow's kernels abort on memory that is not aligned, so such a slice is copied."""
    if isinstance(array, np.ndarray):
        if array.ctypes.data % _ALIGNMENT or not array.size:
            return tf.constant(array)
        return tf.experimental.dlpack.from_dlpack(array.__dlpack__())
    aligned = array.copy() if array.data.ptr % _ALIGNMENT else array
    aligned.device.synchronize()  # TensorFlow has streams of its own
    return tf.experimental.dlpack.from_dlpack(aligned.__dlpack__())
