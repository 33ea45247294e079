"""`@udtf` in a session that compiles. With a GPU it has the plugin."""

import re
from datetime import date

import pytest
from pyspark.errors import PythonException
from pyspark.sql import functions as F

from support.beside_python import compiled_here
from support.switched import handed, same_rows
from twinudf.compiler.refusal import NotCompiledError
from twinudf.compiler.table_functions import compile_table_function
from twinudf.spark.state import version_of

TEXTS = """SELECT id, element_at(array('a bb  c', '', NULL, 'é odd', 'the end'), int(id % 5) + 1) t
FROM range(0, 40, 1, 2)"""


@pytest.fixture(params=[False, True], ids=["pickle", "arrow"])
def lateral(request, fast):
    if request.param and version_of(fast) < (4, 1):
        pytest.skip("before Spark 4.1 an Arrow table function passes through pandas")
    fast.sql(TEXTS).createOrReplaceTempView("texts")

    def query(handler, columns):
        function = F.udtf(handler, returnType=columns, useArrow=request.param)
        fast.udtf.register("tested", function)
        return fast.sql("SELECT id, r.* FROM texts, LATERAL tested(t) r")

    return query


@pytest.mark.smoke
def test_rows_and_those_that_are_handed_over(fast, lateral):
    class Words:
        def __init__(self):
            self.word, self.stop = re.compile(r"\w+"), {"the"}

        def eval(self, text):
            for match in self.word.finditer(text or ""):
                if match.group() == "odd":
                    print("an odd word")
                if match.group() not in self.stop:
                    yield match.group(), match.start(), date(2020, 1, match.end()), [len(text), 2]

    fast.conf.set("spark.twinudf.verify", True)
    columns = "word string, at int, day date, sizes array<bigint>"
    found = same_rows(fast, lambda: lateral(Words, columns))["tested"]
    assert (found.place, found.rows, handed(found)) == (compiled_here(fast).pop()[1], 40, 8)
    assert found.site == f"{__file__}:{Words.eval.__code__.co_firstlineno}"
    assert "32 rows were verified" in found.note


def test_a_list_of_rows_and_values_of_other_types(fast, lateral):
    class Mixed:
        def eval(self, text):
            if text:
                return [(len(text), len(text), None, text == "")]
            return None

    found = same_rows(fast, lambda: lateral(Mixed, "a double, b string, c int, d string"))
    assert (found["tested"].rows, handed(found["tested"])) == (40, 0)


def test_a_long_arrow_table_goes_to_python_and_not_into_an_array(fast):
    class Numbers:
        def eval(self, count):
            for n in range(count):
                yield n, str(n)

    def query():
        fast.udtf.register("tested", F.udtf(Numbers, returnType="n int, t string", useArrow=True))
        counts = "SELECT id, if(id IN (1, 3), 50000 + id, id) AS size FROM range(0, 5, 1, 1)"
        rows = fast.sql(f"SELECT id, r.* FROM ({counts}), LATERAL tested(size) r")
        return rows.groupBy("id").agg(F.count("n"), F.sum("n"), F.max("t"))

    if version_of(fast) < (4, 1):
        pytest.skip("before Spark 4.1 an Arrow table function passes through pandas")
    found = same_rows(fast, query, in_order=False)["tested"]
    assert [("50,000 rows" in why, n) for why, n in found.handed_over.items()] == [(True, 2)]


def test_an_error_is_pysparks_unless_a_limit_hides_it(lateral):
    class Failing:
        def eval(self, text):
            yield (len(text),)

    with pytest.raises(PythonException, match=r"(?s)in eval.*TypeError.*has no len"):
        lateral(Failing, "n int").collect()
    assert lateral(Failing, "n int").take(1) == [(0, 7)]


def test_from_a_data_frame_and_in_an_outer_join(fast):
    if version_of(fast) < (4, 0):
        pytest.skip("lateralJoin and named arguments came with Spark 4.0")

    @F.udtf(returnType="n bigint")
    class Multiples:
        def eval(self, count, step=1):
            for n in range(count):
                yield (n * step,) if n != 2 else None

    def query():
        rows = Multiples(F.col("id").outer(), step=F.lit(3))
        return fast.range(5).lateralJoin(rows, how="left")

    assert same_rows(fast, query, in_order=False)["Multiples"].place != "python"


class Counting:
    def __init__(self):
        self.seen = 0

    def eval(self, text):
        self.seen += 1
        yield (text,)


class Ending:
    def eval(self, text):
        yield (text,)

    def terminate(self):
        yield ("end",)


class Skipping:
    def eval(self, text):
        yield (self.checked(text),)

    def checked(self, text):
        if not text:
            raise F.SkipRestOfInputTableException
        return text


class Loading:
    def __init__(self):
        print("This must not run on the driver.")

    def eval(self, text):
        yield (text,)


class Analyzed:
    def __init__(self, analyze_result=None):
        self.separator = analyze_result and analyze_result.separator

    @staticmethod
    def analyze(text):
        raise NotImplementedError

    def eval(self, text):
        yield (text.split(self.separator)[0],)


class Naming:
    def eval(self, text):
        yield {"w": text}


@pytest.mark.parametrize(
    ("handler", "why"),
    [
        (Counting, "would last from row to row"),
        (Ending, "`terminate`"),
        (Skipping, "SkipRestOfInputTableException"),
        (Loading, "print"),
        (Analyzed, "the result of `analyze`"),
        (Naming, "not a tuple"),
    ],
)
def test_what_stays_python(handler, why, capsys):
    row = {"type": "struct", "fields": [{"name": "w", "type": "string", "nullable": True}]}
    rows = {"type": "array", "elementType": row, "containsNull": True}
    with pytest.raises(NotCompiledError, match=why) as refused:
        compile_table_function(handler, ["string"], rows)
    assert not refused.value.site or refused.value.site.file == __file__
    assert not capsys.readouterr().out
