"""Sends tables to an exported model, through `tritonclient`."""

from __future__ import annotations

import json
import threading
from functools import partial
from typing import Any

import numpy as np

from twinudf.features import datatypes
from twinudf.features.engines.memory.frames import Inputs, like
from twinudf.ml.triton import tensors
from twinudf.ml.triton.service import ROWS


class Client:
    """For the model `name` at `url`, such as "localhost:8000", over HTTP. The `options` are those
    of `tritonclient.http.InferenceServerClient`. Each thread gets its own connection."""

    def __init__(self, url: str, name: str = "features", **options: Any) -> None:
        from tritonclient import http

        self._http, self._name = http, name
        self._connect = partial(http.InferenceServerClient, url, **options)
        self._threads = threading.local()
        parameters = self._client.get_model_config(name).get("parameters", {})
        if "input_columns" not in parameters:
            raise ValueError(f"The model {name!r} was not exported by twinudf.")
        self._zone = json.loads(parameters["time_zone"]["string_value"])
        self._inputs, self._outputs = (
            {
                column: datatypes.from_json(kind, column)
                for column, kind in json.loads(parameters[key]["string_value"]).items()
            }
            for key in ("input_columns", "output_columns")
        )

    def infer(self, data: Any) -> Any:
        """For a table in memory: what `transform` would give or, from a model, a dict of NumPy
        arrays."""
        given = Inputs(data, list(self._inputs), self._inputs, self._zone)
        request = []
        for name, kind in self._inputs.items():
            for key, array in tensors.encode(name, given.exactly(name, kind)).items():
                dtype = self._http.np_to_triton_dtype(array.dtype)
                request.append(self._http.InferInput(key, array.shape, dtype))
                request[-1].set_data_from_numpy(array)
        result = self._client.infer(self._name, request)
        names = [output["name"] for output in result.get_response()["outputs"]]
        answer = {name: result.as_numpy(name) for name in names}
        if not self._outputs:
            return answer
        columns = [tensors.decode(name, kind, answer) for name, kind in self._outputs.items()]
        return like(data, list(self._outputs), [columns], answer.get(ROWS, np.arange(given.rows)))

    @property
    def _client(self) -> Any:
        """tritonclient's hangs in any thread but the one that made it."""
        if not hasattr(self._threads, "client"):
            self._threads.client = self._connect()
        return self._threads.client
