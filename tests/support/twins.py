"""Runs a compiled function with no Spark: its Java twin, and its CUDA twin on either device."""

import ctypes
import json
import math
import os
import pickle
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from py4j.java_gateway import JavaGateway

import twinudf
from twinudf.compiler import compile_function, declared
from twinudf.compiler.back import cuda
from twinudf.deploy.machine import find_spark
from twinudf.native import library

# Pickled rows in and out, so that a call crosses py4j once.
_HARNESS = """
import io.twinudf.compiled.*;
import net.razorvine.pickle.*;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.python.EvaluatePython$;
import org.apache.spark.sql.types.*;

public class Harness {
  public byte[] run(byte[] source, byte[] constants, String given, String result, byte[] rows)
      throws Exception {
    StructType arguments = (StructType) DataType.fromJson(given);
    DataType type = DataType.fromJson(result);
    Code code = new Code(new byte[][] {source, constants, new byte[0]}, arguments, type);
    scala.Function1 convert = EvaluatePython$.MODULE$.makeFromJava(arguments);
    java.util.List found = new java.util.ArrayList();
    for (Object row : (java.util.List) new Unpickler().loads(rows)) {
      try {
        found.add(new Object[] {plain(code.evaluate((InternalRow) convert.apply(row)), type)});
      } catch (PythonError error) {
        found.add(error.getMessage());
      }
    }
    return new Pickler(false).dumps(found);
  }

  Object plain(Object value, DataType type) {
    if (value != null && type instanceof StructType) {
      StructField[] fields = ((StructType) type).fields();
      Object[] items = new Object[fields.length];
      for (int i = 0; i < items.length; i++) {
        items[i] = plain(((InternalRow) value).get(i, fields[i].dataType()), fields[i].dataType());
      }
      return items;
    }
    if (value != null && type instanceof ArrayType) {
      java.util.List items = new java.util.ArrayList();
      for (Object item : ((org.apache.spark.sql.catalyst.util.ArrayData) value).array()) {
        items.add(plain(item, ((ArrayType) type).elementType()));
      }
      return items;
    }
    return value != null && type instanceof StringType ? value.toString() : value;
  }
}
"""
_ARROW = {
    "boolean": pa.uint8(),
    "byte": pa.int8(),
    "short": pa.int16(),
    "integer": pa.int32(),
    "long": pa.int64(),
    "float": pa.float32(),
    "double": pa.float64(),
    "string": pa.string(),
    "binary": pa.binary(),
}
STOPPED = "A compiled UDF stopped"


class Raised(NamedTuple):
    text: str | None = None
    """The GPU's twin does not word its errors."""


def compiled(function, given, result, **options):
    types = [declared.of_ddl(kind) for kind in given]
    return compile_function(function, types, declared.of_ddl(result), **options)


def in_python(function, rows):
    def one(row):
        try:
            return function(*pickle.loads(pickle.dumps(row)))
        except Exception as error:
            return Raised(type(error).__name__ + (f": {error}" if str(error) else ""))

    return [one(row) for row in rows]


@cache
def _jvm():
    jars = os.pathsep.join([twinudf.jar_path(), str(Path(find_spark().home, "jars", "*"))])
    gateway = JavaGateway.launch_gateway(
        jarpath=str(next(Path(find_spark().home, "jars").glob("py4j*"))),
        classpath=jars,
        die_on_exit=True,
        javaopts=["-Xmx1500m", "-XX:+UseSerialGC", "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED"],
    )
    janino = gateway.jvm.org.codehaus.janino.SimpleCompiler()
    janino.cook(_HARNESS)
    return janino.getClassLoader().loadClass("Harness").newInstance()


def _json(column):
    if column.name == "struct":
        return declared.struct_of(zip(column.fields, map(_json, column.children), strict=True))
    return declared.array_of(_json(column.children[0])) if column.children else column.name


def in_java(program, rows):
    given = declared.struct_of((f"_{i}", _json(c)) for i, c in enumerate(program.arguments))
    types = json.dumps(given), json.dumps(_json(program.result))
    data = pickle.dumps([tuple(row) for row in rows], 4)
    found = pickle.loads(_jvm().run(program.java.encode(), program.constants, *types, data))
    return [Raised(x) if isinstance(x, str) else x[0] for x in found]


class _Node(ctypes.Structure):
    _names = "validity offsets values width has_offsets list rows nulls elements"
    _fields_ = tuple((name, ctypes.c_int64) for name in _names.split())


class _Program(ctypes.Structure):
    _fields_ = (
        ("code", ctypes.c_void_p),
        ("id", ctypes.c_int64),
        ("constants", ctypes.c_char_p),
        ("constant_bytes", ctypes.c_int64),
        ("inputs", ctypes.POINTER(_Node)),
        ("outputs", ctypes.POINTER(_Node)),
        ("input_count", ctypes.c_int32),
        ("output_count", ctypes.c_int32),
    )


def _arrow(column):
    if column.name == "struct":
        return pa.struct([(f"_{i}", _arrow(child)) for i, child in enumerate(column.children)])
    return pa.list_(_arrow(column.children[0])) if column.children else _ARROW[column.name]


def _numeric(value, column):
    """cuDF keeps a bool in a byte."""
    if value is None or not (column.children or column.name == "boolean"):
        return value
    if column.name == "struct":
        return tuple(map(_numeric, value, column.children))
    return [_numeric(x, column.children[0]) for x in value] if column.children else int(value)


class Kernel:
    """The CUDA twin behind the C ABI, as the JVM calls it."""

    def __init__(self, program, device):
        self.program, self.on_gpu = program, device == "gpu"
        if self.on_gpu:
            import cupy

            self.xp, self._ptx = cupy, program.ptx()
            self._code = ctypes.cast(self._ptx, ctypes.c_void_p)
            return
        with tempfile.TemporaryDirectory() as folder:
            flags = "-std=c++17 -O0 -w -shared -fPIC -ffp-contract=off -fno-builtin -x c++ -"
            # It traps what the GPU would get silently wrong, such as signed overflow.
            checks = "-fsanitize=undefined -fsanitize-undefined-trap-on-error"
            checks += " -fno-sanitize=null,pointer-overflow,vptr"
            command = ["c++", *flags.split(), *checks.split(), "-o", f"{folder}/udf.so"]
            subprocess.run(command, input=cuda.whole(program.cuda).encode(), check=True)
            self.xp, self._library = np, ctypes.CDLL(f"{folder}/udf.so")
        self._code = ctypes.cast(self._library.twin_rows, ctypes.c_void_p)

    def __call__(self, rows):
        """A failure stops the batch, so the rows on either side of it run again."""
        found, pending = [], [rows]
        while pending:
            part = pending.pop()
            result = self.batch(part) if part and part != Raised() else None
            if isinstance(result, int):
                pending += [part[result + 1 :], Raised(), part[:result]]
            else:
                found += [part] if part == Raised() else result or []
        return found

    def _keep(self, array):
        address = array.data.ptr if self.on_gpu else array.ctypes.data
        self._blocks[address] = array
        return address

    def _inputs(self, array, column):
        buffers = array.buffers()[: array.type.num_buffers]
        if not column.children and len(buffers) == 2:
            buffers.insert(1, None)
        yield _Node(
            *(self._keep(self.xp.asarray(np.frombuffer(b, "u1"))) if b else 0 for b in buffers)
        )
        for at, child in enumerate(column.children):
            yield from self._inputs(
                array.values if column.name == "array" else array.field(at), child
            )

    def _layout(self, column, above, nodes):
        text, array = column.name in ("string", "binary"), column.name == "array"
        width = 1 if text else 0 if column.children else _ARROW[column.name].byte_width
        nodes.append(_Node(width=width, has_offsets=text or array, list=above))
        above = len(nodes) - 1 if array else above
        for child in column.children:
            self._layout(child, above, nodes)
        return nodes

    def batch(self, rows):
        """The results, or the number of a row that failed."""
        self._blocks, program = {}, self.program
        inputs = [
            node
            for column, values in zip(program.arguments, zip(*rows, strict=True), strict=True)
            for node in self._inputs(
                pa.array([_numeric(v, column) for v in values], _arrow(column)), column
            )
        ]
        layout = self._layout(program.result, -1, [])
        outputs, error = (_Node * len(layout))(*layout), library._Error()
        allocate = library._Callback(lambda _, size: self._keep(self.xp.empty(size, "u1")))
        request = library._Request(
            rows=len(rows), on_gpu=self.on_gpu, allocate=allocate, allocator=self
        )
        described = _Program(
            *(self._code, hash(program.cuda), program.constants, len(program.constants)),
            *((_Node * len(inputs))(*inputs), outputs, len(inputs), len(layout)),
        )
        status = library.loaded().twin_run(*map(ctypes.byref, (request, described, error)))
        if status == library._Status.ROW_FAILED:
            return error.row
        assert status == 0, error.message
        return self._values(iter(outputs), program.result)

    def _values(self, nodes, column):
        node = next(nodes)

        def read(address, dtype="u1"):
            block = self._blocks[address]
            block = block.get() if self.on_gpu else block
            return block[: len(block) - len(block) % np.dtype(dtype).itemsize].view(dtype)

        valid = np.unpackbits(read(node.validity), bitorder="little")[: node.rows]
        assert node.nulls == node.rows - valid.sum()
        inner = [self._values(nodes, child) for child in column.children]
        if node.has_offsets:
            offsets = read(node.offsets, "i4").tolist()
            whole = inner[0] if inner else read(node.values).tobytes()
            values = [whole[offsets[i] : offsets[i + 1]] for i in range(node.rows)]
            values = [v.decode() for v in values] if column.name == "string" else values
        elif inner:
            values = list(zip(*inner, strict=True))
        else:
            dtype = "?" if column.name == "boolean" else _ARROW[column.name].to_pandas_dtype()
            values = read(node.values, dtype).tolist()
        return [value if ok else None for value, ok in zip(values, valid, strict=False)]


def agrees(found, expected, *, tolerance=0.0):
    """A twin that stops has reported an error, which the caller may or may not allow."""
    if isinstance(expected, Raised) or isinstance(found, Raised):
        if not (isinstance(expected, Raised) and isinstance(found, Raised)):
            return False
        return found.text is None or found.text.rpartition("\n  File ")[0] == expected.text
    if isinstance(expected, list | tuple) and isinstance(found, list | tuple):
        pairs = zip(found, expected, strict=False)
        return len(found) == len(expected) and all(agrees(*p, tolerance=tolerance) for p in pairs)
    if tolerance and type(found) is type(expected) is float and math.isfinite(expected):
        return math.isclose(found, expected, rel_tol=tolerance)
    return repr(bytes(found) if isinstance(found, bytearray) else found) == repr(expected)


def has_stopped(found, reasons):
    text = found.text if isinstance(found, Raised) else ""
    return text.startswith(STOPPED) and any(reason in text for reason in reasons)
