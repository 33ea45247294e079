"""The class that Triton's Python backend runs. Exported repositories import it by this name."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import triton_python_backend_utils as triton

from twinudf.errors import SetupError
from twinudf.ml.triton.service import Service


class TritonPythonModel:
    def initialize(self, arguments: Mapping[str, str]) -> None:
        _check_numpy()
        allowed = json.loads(arguments["model_config"])["parameters"]["allow_functions"]
        folder = Path(arguments["model_repository"], arguments["model_version"])
        self._service = Service(folder, json.loads(allowed["string_value"]))
        self._service.warm_up()

    def execute(self, requests: Sequence[Any]) -> list[Any]:
        return list(map(self._respond, requests))

    def _respond(self, request: Any) -> Any:
        try:
            outputs = self._service({x.name(): x.as_numpy() for x in request.inputs()})
            return triton.InferenceResponse([triton.Tensor(*pair) for pair in outputs.items()])
        except Exception as error:  # it belongs to this request alone
            is_callers = isinstance(error, ValueError | TypeError)
            code = triton.TritonError.INVALID_ARG if is_callers else triton.TritonError.INTERNAL
            text = str(error) if is_callers else repr(error)
            return triton.InferenceResponse(error=triton.TritonError(text, code))


def _check_numpy() -> None:
    """A backend built for NumPy 1 starts under NumPy 2, and then garbles tensors or aborts. It
    states no version, but its old pybind11 looks for NumPy under a name that newer ones dropped."""
    is_old = b"numpy.core.multiarray" in Path("/proc/self/exe").read_bytes()
    if is_old and not np.__version__.startswith("1."):
        raise SetupError(
            f"This Triton cannot use NumPy {np.__version__}. Install numpy<2 in its Python."
        )
