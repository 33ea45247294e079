"""Queries that call Spark's own functions, for the optimizer rule."""

import os
import re
from collections import defaultdict
from itertools import zip_longest

import pyarrow as pa
from pyspark.sql import functions as F

import twinudf
from support.inputs import strings
from twinudf.spark import plans
from twinudf.spark_functions.table import replacements

_CALLS = """
url_decode(s) ;; url_encode(s) ;; levenshtein(s, t) ;; levenshtein(s, 'kitten', 3) ;; soundex(s)
levenshtein(s, t, n) ;; levenshtein(s, t, -1) ;; base64(s) ;; base64(unhex(t)) ;; unbase64(s)
crc32(s) ;; unhex(t) ;; luhn_check(t) ;; mask(s) ;; mask(s, 'é', NULL, '#', '_') ;; chr(n)
find_in_set(s, 'a,kitten,') ;; find_in_set('', t) ;; atan2(n, 2) ;; atan2(n, n)
"""
_VECTORS = """
vector_cosine_similarity(v, w) ;; vector_inner_product(v, w) ;; vector_norm(v)
vector_l2_distance(v, array_repeat(0.5F, 11)) ;; vector_norm(v, 1.0F)
vector_normalize(v) ;; vector_normalize(w, float('inf'))
"""


def _listed(text):
    return text.strip().replace("\n", " ;; ").split(" ;; ")


def table(queries):
    texts = ["kitten", "Émile Zola!", "", None, "abcd" * 40]
    vectors = [[(row * 7 + i) % 5 / 3 * row for i in range(11)] for row in range(4)]
    floats = pa.list_(pa.float32())
    return queries.table(
        pa.array(texts),
        pa.array(["sitting", "79927398713", "", "a", None]),
        pa.array([3, None, 0, 321, -1], pa.int32()),
        pa.array([*vectors, None], floats),
        pa.array([[None] * 11, *reversed(vectors)], floats),
    ).toDF("id", "s", "t", "n", "v", "w")


def replaced(spark):
    calls = _listed(_CALLS) + ["try_url_decode(s)"] * (spark.version >= "4")
    return calls + _listed(_VECTORS) * (spark.version >= "4.2")


def left_alone(spark):
    calls = ["to_binary(t, 'hex')", "to_binary(s, 'base64')"]
    collated = ["url_decode(s COLLATE UTF8_LCASE)", "find_in_set(s COLLATE UTF8_LCASE, 'A')"]
    degrees = ["vector_norm(v, 3.0F)", "vector_norm(v, float(n))"]
    return calls + collated * (spark.version >= "4") + degrees * (spark.version >= "4.2")


def answers(df, calls):
    rows = sorted(df.selectExpr("id", *calls).collect(), key=lambda row: row[0])
    return dict(zip(["id", *calls], zip(*rows, strict=True), strict=True))


def hard_texts(queries, longest):
    """Invalid UTF-8, last characters that are cut short, and a pair of `longest` characters."""
    long = b"ab" * (longest // 2)
    pairs = [
        (bytes.fromhex("252D31254333E282"), bytes.fromhex("E4B8AD7AE282")),
        (b"\xff,a\xc1", b"\xfe,\xff,a\xc1"),
        (b"\xff", b"\xfe,\xff"),
        (b"kitten", b"sitting"),
        (long, long[:200] + b"x" + long[200:]),
    ]
    table = queries.table(*map(strings, zip(*pairs, strict=True))).toDF("id", "s", "t")
    calls = ["levenshtein(s, t, 9)", "find_in_set(s, t)", "binary(soundex(s))", "url_encode(s)"]
    return table, calls


def examples(spark, folder):
    """A table with the columns that the examples name, and those of the compiled replacements."""
    if not (folder / "examples").exists():
        spark.sql(
            "SELECT '2024' s, '2' t, 2 n, 3L l, 1.5D x, cast(1.5 AS decimal(9, 2)) m,"
            " binary('a') b, date'2024-02-29' d, timestamp'2024-02-29 12:00:00' ts,"
            " array(3, 1) a, array(1F) v"
        ).write.parquet(str(folder / "examples"))
    compiled = [one for one in replacements() if one.build and spark.version >= one.since]
    calls = {name: call for one in compiled for name, call in one.examples.items()}
    return spark.read.parquet(str(folder / "examples")), calls


def check_the_table(spark, folder):
    """The plugin refuses each example, and the rule would compile it for a larger table."""
    df, calls = examples(spark, folder)
    by_key = defaultdict(list)
    for one in replacements():
        by_key[one.keys[0]] += [calls[name] for name in one.examples if name in calls]
    for some in zip_longest(*by_key.values()):  # those of one expression would be listed as one
        query = df.selectExpr(*(some := [*filter(None, some)]))
        left = twinudf.explain(query, show=False).off_gpu
        wanted = sorted(one.name for one in left if "too small for compiling" in one.reason)
        assert len(wanted) >= len(some), (wanted, some)


def check_what_leaves_the_gpu(spark, folder):
    df, _ = examples(spark, folder)

    def left(query):
        return {one.name: one for one in twinudf.explain(query, show=False).off_gpu}

    with plans.setting(df, "spark.twinudf.minInputBytes", "0"):
        ours = df.where("factorial(n) > 1").selectExpr("factorial(n)", "upper(s)", "sha1(s)")
        assert not left(ours)
        assert [use.function for use in twinudf.explain(ours, show=False)] == ["factorial"]
        assert not twinudf.explain(df.selectExpr("date_format(ts, 'yyyy-MM-dd')"), show=False)

        found = left(df.selectExpr("csc(factorial(n))", f"to_char(m, '{'9' * 19}')"))
        assert {name: one.kind for name, one in found.items()} == {
            "csc": "bridge",
            "to_char": "bridge",
        }, found
        assert "a format of over 18 digits" in found["to_char"].reason

        # Where the operator leaves the GPU all the same, Spark gets its own expression back.
        query = df.selectExpr("factorial(n)", "java_method('java.lang.Math', 'abs', n)")
        found = left(query)
        assert {name: one.kind for name, one in found.items()} == {
            "java_method": "function",
            "Project": "operator",
        }
        assert "struct" not in plans.text_of(query).partition("Scan")[0]
        assert query.collect() == [(2, "2")]

        computed = left(df.selectExpr("elt(n, s, string(l DIV n))"))
        assert computed["elt"].kind == "bridge"  # Spark works out only the chosen argument

    in_python = df.select(F.pandas_udf(lambda s: s + os.getpid(), "long")("n"))
    assert [one.kind for one in left(in_python).values()] == ["python"]
    with plans.setting(df, "spark.twinudf.replaceBuiltins", "false"):
        assert "replaceBuiltins" in left(df.selectExpr("factorial(n)"))["factorial"].fix


def check_the_plans_shapes(spark, folder):
    """A replacement changes none of Spark's choices: pruning, joins, and a Python UDF's rows."""
    spark.sql(
        "SELECT string(id) v, if(id = 2, 'x', string(id)) s,"
        " date_add('2024-01-01', 7 * int(id)) day FROM range(3)"
    ).write.partitionBy("day").parquet(str(folder / "days"))
    df = spark.read.parquet(str(folder / "days"))
    df.createOrReplaceTempView("days")
    as_int = F.udf(lambda s: int(s), "int")
    queries = [
        lambda: df.where("int(s) >= 0 AND weekofyear(day) = 1 AND crc32(string(day)) > 0"),
        lambda: df.withColumn("k", as_int("s")).where("k >= 0").where("crc32(s) != crc32('x')"),
        lambda: spark.sql("SELECT v FROM days WHERE crc32(s) NOT IN (SELECT crc32(v) FROM days)"),
        lambda: df.where("try_to_number(s, '9') > 0 AND to_number(s, '9') < 5"),
        lambda: df.selectExpr("mode(length(s))", "forall(collect_list(v), x -> x <= max(v))"),
    ]

    def planned(make):
        query = make()
        operators = re.findall(r"^\W*(?:\d+\) )?(\w+)", plans.text_of(query), re.MULTILINE)
        filters = re.findall(r"PartitionFilters: \[.*?\]", plans.text_of(query))
        return operators, [re.sub(r"#\d+", "", one) for one in filters], sorted(query.collect())

    with (
        plans.setting(df, "spark.twinudf.minInputBytes", "0"),
        plans.setting(df, "spark.twinudf.compile", "false"),
    ):
        ours = [*map(planned, queries)]
        assert re.search(r"if \(.*try_to_number.*to_number", plans.text_of(queries[3]()))
        left = twinudf.explain(queries[4](), show=False).off_gpu
        assert "mode" in [one.name for one in left], left
        with plans.setting(df, "spark.twinudf.replaceBuiltins", "false"):
            assert ours == [*map(planned, queries)]
