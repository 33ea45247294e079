"""Every way to call a function, behind one interface: Arrow arrays in, Python values out.

Strings come back as bytes, so that invalid UTF-8 in a result cannot hide.
"""

import itertools
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import twinudf
from twinudf import compute
from twinudf.catalogue import FUNCTIONS, Kind
from twinudf.native import library
from twinudf.native.column import from_arrow, to_arrow

_numbers = itertools.count()


def to_values(array):
    return (array.view(pa.binary()) if pa.types.is_string(array.type) else array).to_pylist()


def plain(value):
    """One of Spark's values as PyArrow would give it."""
    if hasattr(value, "asDict"):
        return value.asDict()
    return bytes(value) if isinstance(value, bytearray) else value


class Kernels:
    """The C ABI. On the CPU it runs the same row and chunk logic as the GPU."""

    lenient = True
    bad_url = unequal_lengths = "a row was rejected"

    def __init__(self, device):
        self.device = device

    def call(self, name, *arrays, options=()):
        columns = [from_arrow(array) for array in arrays]
        if self.device == "cpu":
            return to_arrow(library.call(name, columns, options=options))
        from twinudf.native import gpu

        result = gpu.call(name, [gpu.upload(column) for column in columns], options=options)
        return to_arrow(gpu.download(result))

    def __call__(self, name, *arrays, options=(), **named):
        if not options and (function := FUNCTIONS.get(name)):
            options = function.kernel_options(
                [
                    o.encode(named[o.name], name) if o.name in named else o.default
                    for o in function.options
                ]
            )
        result = self.call(name, *arrays, options=options)
        self.result_type = result.type
        return to_values(result)


class Compute:
    """twinudf.compute on PyArrow arrays, or on cuDF series."""

    lenient = True
    bad_url = "CANNOT_DECODE_URL"
    unequal_lengths = "must have the same length"

    def __init__(self, place):
        self.cudf = pytest.importorskip("cudf") if place == "cudf" else None
        self.device = "cpu" if place == "cpu" else "gpu"

    def __call__(self, name, *arrays, **options):
        if self.cudf:  # which holds a binary as a list of bytes
            listed = pa.list_(pa.uint8())
            arrays = [
                pa.array([v and list(v) for v in a.to_pylist()], listed)
                if a.type == "binary"
                else a
                for a in arrays
            ]
            arrays = map(self.cudf.Series.from_arrow, arrays)
        result = getattr(compute, name)(*arrays, device=self.device, **options)
        if self.cudf:
            self.result_type, result = result.dtype, result.to_arrow()
            if getattr(result.type, "value_type", None) == pa.uint8():
                return [v if v is None else bytes(v) for v in result.to_pylist()]
            return to_values(result.cast(pa.string()) if result.type == "large_string" else result)
        self.result_type = result.type
        return to_values(result)


class Queries:
    """Runs expressions over Parquet, since Spark would evaluate a local table while planning."""

    bad_url = "CANNOT_DECODE_URL"
    unequal_lengths = "must have the same length"

    def __init__(self, spark, folder):
        self.spark, self.folder = spark, folder
        self.device = "gpu" if "SQLPlugin" in spark.conf.get("spark.plugins", "") else "cpu"

    @property
    def lenient(self):
        return jvm_is_lenient(self.spark)

    def table(self, *arrays):
        """Columns `id`, `c0`, `c1` and so on."""
        columns = {f"c{i}": array for i, array in enumerate(arrays)}
        path = self.folder / f"{next(_numbers)}.parquet"
        ids = pa.array(range(len(arrays[0])), pa.int64())
        pq.write_table(pa.table({"id": ids, **columns}), path)
        return self.spark.read.parquet(str(path))

    def collect(self, table, column):
        """The column's values, once it is clear that they came from the session's device."""
        result = table.select("id", column.alias("result"))
        self.result_type = result.schema["result"].dataType
        if self.result_type.typeName() == "string":
            result = result.select("id", result["result"].cast("binary"))
        rows = sorted(result.collect(), key=lambda row: row[0])
        placements = twinudf.explain(result, show=False)
        if placements or not self.may_skip_the_udf():
            assert {placement.device for placement in placements} == {self.device}, str(placements)
        return [plain(row[1]) for row in rows]

    def together(self, calls):
        """The results of many calls, each a name, arrays and options, from one query."""
        rows = max(len(arrays[0]) for _, arrays, _ in calls)
        padded = [
            a.take([i % len(a) for i in range(rows)]) for _, arrays, _ in calls for a in arrays
        ]
        table = self.table(*padded)
        names = iter(table.columns[1:])
        columns = [
            self.column(name, table, [next(names) for _ in arrays], **options).alias(f"r{place}")
            for place, (name, arrays, options) in enumerate(calls)
        ]
        result = table.select("id", *columns)
        kinds = result.dtypes
        result = result.select([result[n].cast("binary") if k == "string" else n for n, k in kinds])
        _, *found = zip(*sorted(result.collect(), key=lambda row: row[0]), strict=True)
        placements = twinudf.explain(result, show=False)
        assert {use.device for use in placements} == {self.device}, str(placements)
        assert not (unplaced := {c[0] for c in calls} - {use.function for use in placements}), (
            unplaced
        )
        return [
            list(map(plain, values[: len(arrays[0])]))
            for values, (_, arrays, _) in zip(found, calls, strict=True)
        ]

    def may_skip_the_udf(self):
        return False

    def __call__(self, name, *arrays, **options):
        table = self.table(*arrays)
        return self.collect(table, self.column(name, table, table.columns[1:], **options))

    def sql_call(self, function, names):
        from pyspark.sql import functions as F

        return F.expr(f"{function}({', '.join(names)})")

    def hive_function(self, class_name):
        name = f"udf_{next(_numbers)}"
        self.spark.sql(f"CREATE TEMPORARY FUNCTION {name} AS '{class_name}'")
        return name

    def java_function(self, class_name, result_type=None):
        name = f"udf_{next(_numbers)}"
        self.spark.udf.registerJavaFunction(name, class_name, result_type)
        return name

    def scala_function(self, class_name):
        """What spark.udf.register(name, new Class()) does in Scala."""
        name, jvm = f"udf_{next(_numbers)}", self.spark._jvm
        self.spark.conf.set("spark.sql.legacy.allowUntypedScalaUDF", "true")
        function = jvm.org.apache.spark.sql.functions.udf(
            getattr(jvm, class_name)(), jvm.org.apache.spark.sql.types.DataTypes.StringType
        )
        self.spark._jsparkSession.udf().register(name, function)
        return name


class Functions(Queries):
    def column(self, name, table, names, **options):
        from twinudf import functions

        given = zip(FUNCTIONS[name].parameters, names, strict=True)
        columns = [table[n] if p in FUNCTIONS[name].literals else n for p, n in given]
        return getattr(functions, name)(*columns, **options)


class Workers(Functions):
    """The arrow or the pandas route, in a session of its own."""

    def __init__(self, spark, folder, route, device):
        from twinudf.spark.python_routes import best_route

        if route == "arrow" and best_route(spark) != "arrow":
            pytest.skip("the arrow route needs Spark 4.1")
        super().__init__(spark.newSession(), folder)
        self.device, self._usual = device, spark
        with self.active():
            twinudf.register(self.spark, route=route, device=device)

    @contextmanager
    def active(self):
        """twinudf.functions follows the active session."""
        from twinudf.spark.state import activate

        activate(self.spark)
        try:
            yield self
        finally:
            activate(self._usual)

    def may_skip_the_udf(self):
        """A decimal with no integer digits is its own fraction."""
        return getattr(self.result_type, "scale", 0) == getattr(self.result_type, "precision", 1)


class Sql(Queries):
    def column(self, name, table, names, **options):
        constants = [repr(options.get(option.name)) for option in FUNCTIONS[name].options]
        while constants and FUNCTIONS[name].options[len(constants) - 1].name not in options:
            constants.pop()
        return self.sql_call(
            f"twin_{name}", [*names, *(c.replace("None", "NULL") for c in constants)]
        )


class Hive(Queries):
    def column(self, name, table, names):
        function = self.hive_function(f"io.twinudf.hive.{FUNCTIONS[name].class_name}")
        return self.sql_call(function, names)


class Java(Queries):
    def column(self, name, table, names):
        argument = table.schema[names[0]].dataType
        first, *others = FUNCTIONS[name].signatures
        result = first.result.value
        if first.result is first.arguments[0] and (others or first.result is Kind.DECIMAL):
            result = argument
        elif first.result is Kind.FLOAT:
            result = argument.elementType
        elif not result.startswith(("ARRAY", "STRUCT", "BINARY")):
            result = None  # Spark reads it from the class
        function = self.java_function(f"io.twinudf.java.{FUNCTIONS[name].class_name}", result)
        return self.sql_call(function, names)


class Scala(Queries):
    def column(self, name, table, names):
        if not FUNCTIONS[name].has_scala_class:
            pytest.skip("only functions from text to text have a Scala class")
        function = self.scala_function(f"io.twinudf.scala.{FUNCTIONS[name].class_name}")
        return self.sql_call(function, names)


SPARK_ROUTES = {"functions": Functions, "sql": Sql, "hive": Hive, "java": Java, "scala": Scala}


def jvm_is_lenient(spark):
    """Whether this JVM's URLDecoder takes a sign in an escape."""
    from pyspark.errors import IllegalArgumentException

    try:
        spark._jvm.java.net.URLDecoder.decode("%+1", "UTF-8")
    except IllegalArgumentException:
        return False
    return True


def evaluate_columnar(spark, function, columns):
    """Calls a UDF as the plugin does. py4j cannot see the method, so this reflects."""
    jvm = spark._jvm
    (method,) = [
        method
        for method in function.getClass().getMethods()
        if (method.getName(), method.getParameterCount()) == ("evaluateColumnar", 2)
    ]
    new_array = spark.sparkContext._gateway.new_array
    arguments = new_array(jvm.java.lang.Object, 2)
    vectors = new_array(jvm.ai.rapids.cudf.ColumnVector, len(columns))
    for i, column in enumerate(columns):
        vectors[i] = column
    arguments[0], arguments[1] = columns[0].getRowCount() if columns else 0, vectors
    return method.invoke(function, arguments)
