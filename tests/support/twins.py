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
from twinudf.compiler import compile_function, declared
from twinudf.compiler.backends import cuda
from twinudf.deploy.machine import find_spark
from twinudf.errors import BadRowError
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
      try {
        found.add(new Object[] {plain(twin.evaluate((InternalRow) convert.apply(row)), type)});
      } catch (PythonError error) {
        found.add(error.getMessage());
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
    return value != null && type instanceof StringType ? value.toString() : value;
  }
}
"""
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


class Kernel:
    """The CUDA twin behind the C ABI, as the JVM calls it. Timestamps are naive, and in UTC."""

    def __init__(self, program, device):
        self.program, on_host = program, None
        if device != "gpu":
            with tempfile.TemporaryDirectory() as folder:
                flags = "-std=c++17 -O0 -w -shared -fPIC -ffp-contract=off -fno-builtin -x c++ -"
                # It traps what the GPU would get silently wrong, such as signed overflow.
                checks = "-fsanitize=undefined -fsanitize-undefined-trap-on-error"
                checks += " -fno-sanitize=null,pointer-overflow,vptr"
                command = ["c++", *flags.split(), *checks.split(), "-o", f"{folder}/udf.so"]
                subprocess.run(command, input=cuda.whole(program.cuda).encode(), check=True)
                self._library = ctypes.CDLL(f"{folder}/udf.so")
            on_host = ctypes.cast(self._library.twin_rows, ctypes.c_void_p).value
        self._kernel = programs.Kernel(program, on_host)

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

    def batch(self, rows):
        """The results, or the number of a row that failed."""
        arrays = [
            pa.array([_as_arrow(value, column) for value in values], programs.arrow_type(column))
            for column, values in zip(self.program.arguments, zip(*rows, strict=True), strict=True)
        ]
        try:
            result = self._kernel.run(self._kernel.upload(arrays))
        except BadRowError as error:
            return error.row
        return _as_python(self._kernel.download(result).to_pylist())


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
