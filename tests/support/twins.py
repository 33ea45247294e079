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

import pyarrow as pa
from py4j.java_gateway import JavaGateway

import twinudf
from support.builds import built
from twinudf.compiler import compile_function, declared_types
from twinudf.compiler.backends import cuda
from twinudf.compiler.capture.worker import Worker
from twinudf.compiler.ir import causes
from twinudf.deploy.machine import find_spark
from twinudf.native import programs

# Pickled rows in and out, so that a call crosses py4j once.
_HARNESS = """
import io.twinudf.compiled.*;
import net.razorvine.pickle.*;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.python.EvaluatePython$;
import org.apache.spark.sql.types.*;
import org.codehaus.janino.util.ClassFile;

public class Harness {
  public byte[] run(byte[] source, byte[] constants, String given, String result, byte[] rows)
      throws Exception {
    StructType arguments = (StructType) DataType.fromJson(given);
    DataType type = DataType.fromJson(result);
    Code code = new Code(new byte[][] {source, constants, new byte[0], new byte[0]});
    Row twin = code.newRow();
    scala.Function1 convert = EvaluatePython$.MODULE$.makeFromJava(arguments);
    java.util.List found = new java.util.ArrayList();
    for (Object row : (java.util.List) new Unpickler().loads(rows)) {
      Object value = twin.evaluate((InternalRow) convert.apply(row));
      if (value instanceof HandOver) {
        found.add(Integer.valueOf(((HandOver) value).cause));
      } else {
        found.add(new Object[] {plain(value, type)});
      }
    }
    return new Pickler(false).dumps(found);
  }

  public java.util.List bytecodes(String source) throws Exception {
    org.codehaus.janino.SimpleCompiler janino = new org.codehaus.janino.SimpleCompiler();
    janino.setParentClassLoader(Row.class.getClassLoader());
    janino.cook(source);
    java.util.List sizes = new java.util.ArrayList();
    for (Object method : janino.getClassFiles()[0].methodInfos) {
      for (Object part : ((ClassFile.MethodInfo) method).getAttributes()) {
        if (part instanceof ClassFile.CodeAttribute) {
          sizes.add(Integer.valueOf(((ClassFile.CodeAttribute) part).code.length));
        }
      }
    }
    return sizes;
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
    if (value instanceof Decimal) {
      return ((Decimal) value).toJavaBigDecimal();
    }
    return value != null && type instanceof StringType ? value.toString() : value;
  }
}
"""


class HandedOver(NamedTuple):
    cause: str


RAISED = HandedOver(causes.RAISED.text)
"""It also stands for any exception of Python's."""

_HASH_KEY = tuple((ctypes.c_int64 * 2).in_dll(ctypes.pythonapi, "_Py_HashSecret"))


def this_process(function):
    """As the worker, so that a set has the order that it has here, whatever the hash seed."""
    worker = Worker([function])
    worker.hash_key = _HASH_KEY
    return worker


def compiled(function, given, result, **options):
    types, worker = [declared_types.of_ddl(kind) for kind in given], this_process(function)
    return compile_function(
        function, types, declared_types.of_ddl(result), worker=worker, **options
    )


def in_python(function, rows):
    def one(row):
        try:
            return function(*pickle.loads(pickle.dumps(row)))
        except Exception:
            return RAISED

    return [one(row) for row in rows]


@cache
def _jvm():
    jars = os.pathsep.join([twinudf.jar_path(), str(Path(find_spark().home, "jars", "*"))])
    gateway = JavaGateway.launch_gateway(
        jarpath=str(next(Path(find_spark().home, "jars").glob("py4j*"))),
        classpath=jars,
        die_on_exit=True,
        javaopts=[
            *("-Xmx1500m", "-XX:+UseSerialGC", "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED"),
            *("-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=240m"),  # as in tests/conf
        ],
    )
    janino = gateway.jvm.org.codehaus.janino.SimpleCompiler()
    janino.cook(_HARNESS)
    return janino.getClassLoader().loadClass("Harness").newInstance()


def _json(column):
    if column.name == "struct":
        return declared_types.struct_of(
            zip(column.fields, map(_json, column.children), strict=True)
        )
    if column.name == "decimal":
        return f"decimal({column.precision},{column.scale})"
    return declared_types.array_of(_json(column.children[0])) if column.children else column.name


def in_java(program, rows):
    given = declared_types.struct_of((f"_{i}", _json(c)) for i, c in enumerate(program.arguments))
    types = json.dumps(given), json.dumps(_json(program.result))
    data = pickle.dumps([tuple(row) for row in rows], 4)
    found = pickle.loads(_jvm().run(program.java.encode(), program.constants, *types, data))
    return [HandedOver(program.causes[x].text) if isinstance(x, int) else x[0] for x in found]


def bytecodes(program):
    """The size of each method."""
    return list(_jvm().bytecodes(program.java))


def _as_arrow(value, column):
    if value is None or not column.children:
        return value
    if column.name == "struct":
        return tuple(map(_as_arrow, value, column.children))
    return [_as_arrow(x, column.children[0]) for x in getattr(value, "items", lambda: value)()]


def _as_python(value):
    if isinstance(value, dict):
        return tuple(map(_as_python, value.values()))
    return list(map(_as_python, value)) if isinstance(value, list) else value


_CXX = [
    *("c++", "-std=c++17", "-O0", "-w", "-fPIC", "-ffp-contract=off", "-fno-builtin"),
    # It traps what the GPU would get silently wrong, such as signed overflow.
    *("-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"),
    "-fno-sanitize=null,pointer-overflow,vptr",
]


@cache
def _compiler():
    return _CXX, subprocess.check_output(["c++", "--version"])


@cache
def _c_headers():
    """Precompiled, since they take a third of the time of a small twin."""

    def build(folder):
        folder.mkdir()
        (folder / "c.h").write_text("#include <math.h>\n#include <string.h>\n")
        subprocess.run([*_CXX, "-x", "c++-header", "c.h", "-o", "c.h.gch"], cwd=folder, check=True)

    return built("headers", _compiler(), build) / "c.h"


def _library(text):
    """Later runs and other Pythons reuse it, unless it holds this process's key for hashes."""

    def build(path):
        command = [*_CXX, "-include", _c_headers(), "-shared", "-x", "c++", "-", "-o", path]
        subprocess.run(command, input=text.encode(), check=True)

    if str(_HASH_KEY[0]) not in text:
        return ctypes.CDLL(str(built("twins", [_compiler(), text], build)))
    with tempfile.TemporaryDirectory() as folder:
        build(path := f"{folder}/udf.so")
        return ctypes.CDLL(path)


class Kernel:
    """The CUDA twin behind the C ABI, as the JVM calls it. Timestamps are naive, and in UTC."""

    def __init__(self, program, device):
        self.program, on_host = program, None
        if device != "gpu":
            self._library = _library(cuda.whole(program.cuda))
            on_host = ctypes.cast(self._library.twin_rows, ctypes.c_void_p).value
        self._kernel = programs.Kernel(program, on_host)

    def __call__(self, rows):
        arrays = [
            pa.array([_as_arrow(value, column) for value in values], programs.arrow_type(column))
            for column, values in zip(self.program.arguments, zip(*rows, strict=True), strict=True)
        ]
        result = self._kernel.run(self._kernel.upload(arrays))
        found = _as_python(self._kernel.download(result).to_pylist())
        for row, cause in self._kernel.handed_over(result).items():
            assert found[row] is None
            found[row] = HandedOver(self.program.causes[cause].text)
        return found


def agrees(found, expected, *, tolerance=0.0):
    if isinstance(expected, HandedOver) or isinstance(found, HandedOver):
        return type(found) is type(expected) and found == expected
    if isinstance(expected, list | tuple) and isinstance(found, list | tuple):
        pairs = zip(found, expected, strict=False)
        return len(found) == len(expected) and all(agrees(*p, tolerance=tolerance) for p in pairs)
    if tolerance and type(found) is type(expected) is float and math.isfinite(expected):
        return math.isclose(found, expected, rel_tol=tolerance)
    return repr(bytes(found) if isinstance(found, bytearray) else found) == repr(expected)
