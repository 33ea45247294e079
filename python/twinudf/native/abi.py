"""The types of native/include/twinudf.h, as ctypes has them."""

from __future__ import annotations

import ctypes
from ctypes import POINTER, c_char, c_char_p, c_int32, c_int64, c_void_p, py_object
from enum import IntEnum

MOST_CHILDREN = 16


class Status(IntEnum):
    """twin_status"""

    OK = 0
    BAD_ARGUMENT = 1
    ROW_FAILED = 2
    TOO_LARGE = 3
    OUT_OF_MEMORY = 4
    NO_GPU = 5


class Column(ctypes.Structure):
    """twin_column"""

    _fields_ = (
        ("type", c_int32),
        ("scale", c_int32),
        ("rows", c_int64),
        ("offset", c_int64),
        ("width", c_int64),
        ("validity", c_void_p),
        ("offsets", c_void_p),
        ("values", c_void_p),
        ("child", c_void_p),
    )


Callback = ctypes.CFUNCTYPE(c_void_p, py_object, c_int64)


class Request(ctypes.Structure):
    """twin_request"""

    _fields_ = (
        ("kernel", c_char_p),
        ("rows", c_int64),
        ("columns", POINTER(Column)),
        ("options", POINTER(c_int64)),
        ("column_count", c_int32),
        ("option_count", c_int32),
        ("on_gpu", c_int32),
        ("allocate", Callback),
        ("allocator", py_object),
        ("stream", c_void_p),
        ("children", POINTER(Column)),
    )


class Error(ctypes.Structure):
    """twin_error"""

    _fields_ = (("row", c_int64), ("message", c_char * 512))


class Program(ctypes.Structure):
    """twin_program"""

    _fields_ = (
        ("code", c_void_p),
        ("cubin", c_char_p),
        ("constants", c_char_p),
        ("constant_bytes", c_int64),
        ("on_gpu", c_int32),
    )
