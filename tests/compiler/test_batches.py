"""pandas and Arrow UDFs beside the installed pandas, in batches of several sizes, with no Spark."""

from functools import partial

import pyarrow as pa
import pyarrow.compute as pc
import pytest

from support import batch_cases, batches, twins
from support.batches import Case
from twinudf.compiler import NotCompiledError
from twinudf.compiler.batches import strings
from twinudf.compiler.ir.causes import OF_EVERY_PROGRAM
from twinudf.compiler.library.batches.results import BY_BATCH
from twinudf.compiler.library.batches.strings import is_common
from twinudf.service.forms import frames, series

needs_arrow_udfs = pytest.mark.skipif(batches.SPARK < [4, 2], reason="this Spark has none compiled")
OF_PANDAS = [*batch_cases.NUMBERS, *batch_cases.STRINGS, *batch_cases.TIMES, *batch_cases.ROW_CODE]
LEAST_FINISHED = 4  # of twelve rows, many of which are made to raise


def assert_agrees(case, device=None):
    program = case.compiled()
    assert not program.obstacles

    def run(rows):
        if device:
            return twins.Kernel(program, device)(batches.arguments_of(program, rows))
        return batches.in_java(program, rows)

    assert batches.assert_agrees(case, run) >= LEAST_FINISHED


def refusal_of(case, **facts):
    with pytest.raises(NotCompiledError) as raised:
        case.compiled(**facts)
    return raised.value


@pytest.mark.parametrize(("source", "result"), OF_PANDAS)
def test_pandas(source, result):
    assert_agrees(Case.of(source, result))


@needs_arrow_udfs
@pytest.mark.parametrize(("source", "result"), batch_cases.ARROW)
def test_arrow(source, result):
    assert_agrees(Case.of(source, result, series.ARROW))


@pytest.mark.parametrize("name", batch_cases.STATEMENTS)
def test_statements(name):
    result, kind, names, source = batch_cases.STATEMENTS[name]
    if kind >= series.ARROW and batches.SPARK < [4, 2]:
        pytest.skip("this Spark has no Arrow UDFs that are compiled")
    assert_agrees(Case.of(source, result, kind, names, keys=[0] * (kind == frames.GROUPED_MAP)))


def test_the_cuda_twin(device):
    source = """
def udf(frames):
    for frame in frames:
        yield pd.DataFrame({
            "a": (frame.n + 1) * frame.i + (frame.w.dt.year != 2021),
            "b": np.where(frame.x > 0, np.log(frame.x), frame.r * 1.1),
        })
"""
    assert_agrees(Case.of(source, "struct<a:bigint,b:double>", frames.MAP, "n i x r w"), device)
    text = 's.str.strip().str.upper() + n.apply(lambda a: "+" if a > 1 else "-")'
    assert_agrees(Case.of(text, "string"), device)


@pytest.mark.parametrize(("old", "new"), [("C", "-"), ("\0", "\x7f")])
def test_one_character_for_another_at_any_place(old, new, device):
    texts = [f"{'é' * (at % 3)}{'!' * at}{old}Ã{old * (at % 2)}" for at in range(18)] + [""]
    program = Case.of(f"s.str.replace({old!r}, {new!r})", "string").compiled()
    rows, expected = [(text,) for text in texts], [text.replace(old, new) for text in texts]
    assert batches.in_java(program, rows) == twins.Kernel(program, device)(rows) == expected


def test_a_chain_has_no_conversion_in_between():
    inner, outer = Case.of("n / 2", "bigint"), Case.of("x * 2", "bigint")
    assert_agrees(Case([inner.function, outer.function], ["n"], "bigint"))


def test_an_empty_batch_gives_no_rows():
    case = Case.of("n + 1", "bigint")
    assert case.in_python([]) == batches.in_java(case.compiled(), []) == []


@pytest.mark.parametrize(
    ("source", "result", "odd"),
    [
        ("n + 1", "bigint", 2**53),
        ("n.fillna(0)", "bigint", 2**53 + 1),
        ("n * n * n * n % 7", "bigint", 2**16 + 1),
        ("i * i", "bigint", 50_000),
        ("i.abs()", "bigint", -(2**31)),
        ("h ** 2", "int", 200),
        ("-n", "double", 0),
        ("n * -3 / 2", "double", 0),
        ("n % -3", "double", 6),
        ("pd.Series(np.where(n > 3, 2**60 + 1, n))", "bigint", 5),
        ("n.apply(lambda a: a * a * a % 10)", "bigint", 2**20 + 1),
        ("n.apply(lambda a: f'{a * -2:.1f}')", "string", 0),
        ("x.apply(lambda a: None if a != a else int(a) ** 3)", "bigint", 2.0**20 + 1),
        (
            "def udf(n):\n    def f(a):\n        a *= -1\n        return a\n    return n.map(f)",
            "double",
            0,
        ),
    ],
)
def test_a_row_whose_answer_depends_on_a_null_beside_it_needs_its_batch(source, result, odd):
    case, rows = Case.of(source, result), [(odd,), (None,)]
    alone, program = case.in_python(rows[:1], signed=True), case.compiled()
    assert repr(alone[0]) != repr(case.in_python(rows, signed=True)[0])
    assert program.by_batch
    assert program.causes[len(OF_EVERY_PROGRAM)].text == BY_BATCH
    assert batches.in_java(program, rows)[0].cause == BY_BATCH
    exact, beside = batches.in_java(program, rows, has_no_floats=True)
    assert (repr(exact), beside.cause) == (repr(alone[0]), BY_BATCH)


@pytest.mark.parametrize(
    ("source", "result"),
    [
        ("i * x", "double"),
        ("i % 7", "int"),
        ("s.str.len()", "int"),
        ("i.apply(lambda a: 'adult' if a >= 18 else 'child')", "string"),
    ],
)
def test_what_needs_no_batch(source, result):
    assert not Case.of(source, result).compiled().by_batch


@pytest.mark.parametrize("missing", ["None", "0"])
def test_an_unsigned_result_changes_the_next_step_for_the_rows_beside_it(missing):
    squares = f"i.apply(lambda a: int(a) ** 2 * 4 if a == a else {missing})"
    case, rows = Case.of(f"{squares} - 5 > 0", "boolean"), [(1,), (2**31 - 1,)]
    assert case.in_python(rows)[:1] != case.in_python(rows[:1])
    assert case.compiled().changes_other_rows
    for source in (squares, "i * 12 + 1"):
        program = Case.of(source, "bigint").compiled()
        assert (program.by_batch, program.changes_other_rows) == (True, False)


def test_an_aware_time_needs_its_batch_since_it_changes_how_naive_ones_are_read():
    case = Case.of("t.apply(lambda a: datetime.fromisoformat(a))", "timestamp")
    rows, program = [("2020-01-02T03:00:00",), ("2020-01-02T03:00:00+01:00",)], case.compiled()
    assert case.in_python(rows)[:1] != case.in_python(rows[:1])
    assert program.changes_other_rows
    for has_no_floats in (False, True):
        naive, aware = batches.in_java(program, rows, has_no_floats)
        assert ([naive], aware.cause) == (case.in_python(rows[:1]), BY_BATCH)
    assert not case.compiled(settings={"spark.sql.session.timeZone": "UTC"}).by_batch


def test_a_row_function_hands_over_only_the_rows_that_reach_an_obstacle():
    case = Case.of('t.apply(lambda a: print(a) if a == "zz" else "other")', "string")
    program = case.compiled()
    assert [obstacle.construct for obstacle in program.obstacles] == ["print"]
    assert batches.assert_agrees(case, partial(batches.in_java, program)) == len(case.rows) - 1


def test_arrow_and_python_agree_on_the_common_characters():
    letters = [chr(code) for code in range(0xD800) if is_common(code)]
    texts = [form.format(letter) for form in ("{}", "a{}a", "A{}") for letter in letters]
    names = {name: name for name in strings.CASES} | {"strip": "trim_whitespace"}
    for method, kernel in (names | {f"is{name}": f"is_{name}" for name in strings.CLASSES}).items():
        found = getattr(pc, f"utf8_{kernel}")(pa.array(texts)).to_pylist()
        assert found == [*map(getattr(str, method), texts)], method


LOOP = "def udf(x):\n    found, last = [], 0\n    for a in x:\n{}\n    return pd.Series(found)"
BATCHES = "def udf(batches):\n    seen, total = [], 0\n    for x in batches:\n        {}"


@pytest.mark.parametrize(
    ("source", "result", "phrase", "suggestion"),
    [
        ("x - x.mean()", "double", "other rows", None),
        ("x.shift(1)", "double", "other rows", None),
        ("x / len(x)", "double", "number of rows", None),
        ("x if x.notna().all() else x * 2", "double", "other rows", None),
        ("x * y[0]", "double", "by its place", None),
        ("x.isin(y)", "boolean", "every row", "x == y"),
        ("x.apply(lambda a: a - x.mean())", "double", "other rows", None),
        ("pd.Series([a for a in x if a > 0])", "double", "one value for each row", None),
        ("pd.Series([(z := a) if a > 0 else z for a in x])", "double", "earlier row", None),
        ("x[x > 0]", "double", "only some of the rows", "pd.Series(np.where(x > 0, x, np.nan))"),
        ("n.astype(str)", "string", "NULL", "n.fillna(0).astype('int64').astype(str)"),
        (
            "n.apply(str)",
            "string",
            "NULL",
            "n.apply(lambda a: None if pd.isna(a) else str(int(a)))",
        ),
        ("n.apply(lambda a: f'{a + 1}')", "string", "NULL", None),
        ("n.apply(lambda a: str([a]))", "string", "NULL", None),
        ("n.apply(lambda a: '%s' % a)", "string", "NULL", None),
        ("n.apply(lambda a: 'ab' * a)", "string", "NULL", None),
        ("n.apply(lambda a: 'abc'[a % 3])", "string", "NULL", None),
        ("n.apply(lambda a: isinstance(a, int))", "boolean", "NULL", None),
        ("n.apply(lambda a: a.bit_length())", "int", "NULL", None),
        ("n.apply(lambda a: print(a) if a > 5 else 1)", "int", "print", None),
        ("pd.Series([str(b) for b in [a * 2 for a in n]])", "string", "NULL", None),
        ("n & 1", "bigint", "NULL", "n.fillna(0).astype('int64') & 1"),
        ("2 ** n", "double", "negative", "2 ** n.astype(float)"),
        ("x / (n * m)", "double", "-0.0", "x / (n.astype(float) * m)"),
        ("~f", "boolean", "missing", "~(f == True)"),
        ("q['a'] * x > 1", "boolean", "" if batches.SPARK < [4, 2] else "Int64", None),
        (
            "np.log(x.apply(lambda a: a or None))",
            "double",
            "no values",
            "np.log(x.apply(lambda a: a or None).astype(float))",
        ),
        ("x.apply(lambda a: print(a) if a > 5 else 1) + 1", "int", "only in part", None),
        ("x.apply(lambda a: print(a) if a > 5 else 'a' if a else a)", "string", "NaN", None),
        (
            "ws.apply(lambda a: 1 if a else 0)",
            "int",
            "NumPy array",
            "ws.apply(lambda a: 1 if a is not None and list(a) else 0)",
        ),
        (
            "s.str.lower().str.split('@').str[1]",
            "string",
            "" if batches.PANDAS < 3 else "NaN",
            None,
        ),
        ("pd.to_datetime(s).dt.year", "int", "guess", None),
        ("n + 1", "string", "declared", None),
        (
            "def udf(x):\n    x += 1\n    return x",
            "double",
            "an argument",
            "def udf(x):\n    x = x.copy()\n    x += 1\n    return x",
        ),
        (
            "def udf(x):\n    a = x * 2\n    b = a.values\n    a[x > 0] = 0\n    return b * 2",
            "double",
            "another name",
            None,
        ),
        ("def udf(x):\n    print('a batch')\n    return x", "double", "print", None),
        (
            LOOP.format("        last += a\n        found.append(last)"),
            "double",
            "earlier row",
            None,
        ),
        (
            LOOP.format("        if a > 0:\n            found.append(a)"),
            "double",
            "skip a row",
            None,
        ),
        (LOOP.format("        found.append(a)\n        found.append(a)"), "double", "twice", None),
        (LOOP.format("        found.append(len(found))"), "double", "reads the list", None),
        (LOOP.format("        found.append(a)\n        break"), "double", "end early", None),
    ],
)
def test_refusals(source, result, phrase, suggestion):
    if not phrase:
        pytest.skip("this one compiles with the installed Spark and pandas")
    refusal = refusal_of(Case.of(source, result))
    assert phrase in refusal.construct
    assert refusal.site.file.startswith("<cell")
    if suggestion:
        assert_agrees(Case.of(suggestion, result))


@pytest.mark.parametrize(
    ("body", "phrase"),
    [
        ("total += 1\n        yield x + total", "earlier row or batch"),
        ("seen.append(1)\n        yield x + len(seen)", "would last"),
        ("yield x.apply(lambda a: seen.append(a) or len(seen))", "would last"),
        ("yield x\n        yield x", "once for each batch"),
        ("yield x\n        return", "once for each batch"),
    ],
)
def test_nothing_lasts_from_batch_to_batch(body, phrase):
    case = Case.of(BATCHES.format(body), "double", series.PANDAS_ITERATOR, "x")
    assert phrase in refusal_of(case).construct


@pytest.mark.parametrize(
    ("body", "phrase"),
    [
        ("frame.assign(x=frame.x - frame.x.mean())", "other rows"),
        ("frame.head(1)", "other rows"),
        ("frame[frame.x > 0].assign(x=lambda kept: pd.Series(kept.x.values))", "align"),
        ("frame[frame.x > 0].assign(x=frame.x * 2)", "before a filter"),
        ("frame.assign(extra=1)", "are declared"),
    ],
)
def test_refusals_of_groups(body, phrase):
    case = Case.of(
        f"def udf(frame):\n    return {body}", "struct<x:double>", frames.GROUPED_MAP, "x"
    )
    assert phrase in refusal_of(case).construct


def test_an_assignment_into_a_frames_own_numbers():
    source = "def udf(frames):\n    for f in frames:\n        f = f{}\n"
    source += "        f.loc[f.x > 1, 'x'] = 0\n        yield f"
    direct, copied = (
        Case.of(source.format(how), "struct<x:double>", frames.MAP, "x") for how in ("", ".copy()")
    )
    assert_agrees(copied)
    if batches.PANDAS < 3:
        assert_agrees(direct)
    else:
        assert "read-only" in refusal_of(direct).construct


@needs_arrow_udfs
def test_pandas_rules_are_not_applied_to_arrow():
    for source in ("n + 1", "np.sqrt(x)", "pd.Series(x.to_pylist())"):
        assert "pyarrow.compute" in refusal_of(Case.of(source, "double", series.ARROW)).suggestion


def test_versions_and_settings_that_are_not_matched(monkeypatch):
    case, nullable = (
        Case.of("n + 1", "bigint"),
        "spark.sql.execution.pythonUDF.pandas.preferIntExtensionDtype",
    )
    assert "Spark 5.0" in refusal_of(case, spark=[5, 0]).construct
    assert nullable in refusal_of(case, spark=[4, 2], settings={nullable: "true"}).suggestion
    assert "time zone" in refusal_of(Case.of("w.dt.hour", "int"), settings={}).construct
    monkeypatch.setattr("pandas.__version__", "1.5.3")
    assert "pandas 1.5" in refusal_of(case).construct
