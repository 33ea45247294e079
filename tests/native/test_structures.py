"""The ctypes structures beside the C header that they mirror."""

import ctypes
import subprocess
from pathlib import Path

from twinudf.compiler.backends import cuda
from twinudf.native import abi

INCLUDE = Path(__file__).parents[2] / "native/include"


def test_python_agrees_with_the_headers():
    facts = [
        f"TWIN_MOST_CHILDREN == {abi.MOST_CHILDREN}",
        f"twin::compiled::most_nodes == {cuda.MOST_NODES}",
        *(f"TWIN_{status.name} == {status.value}" for status in abi.Status),
    ]
    for structure in (abi.Column, abi.Request, abi.Error, abi.Program):
        name = f"twin_{structure.__name__.lower()}"
        facts.append(f"sizeof({name}) == {ctypes.sizeof(structure)}")
        for field, _ in structure._fields_:
            facts.append(f"offsetof({name}, {field}) == {getattr(structure, field).offset}")
    lines = ["#include <cstddef>", '#include "twinudf.h"', '#include "twinudf_frame.hpp"']
    lines += [f'static_assert({fact}, "{fact}");' for fact in facts]
    command = ["c++", "-std=c++17", "-fsyntax-only", f"-I{INCLUDE}", "-x", "c++", "-"]
    done = subprocess.run(command, input="\n".join(lines), text=True, capture_output=True)
    assert done.returncode == 0, done.stderr
