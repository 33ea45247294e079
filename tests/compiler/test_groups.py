"""Functions that reduce a group, against the installed pandas and PySpark's own conversions."""

import random
import re
from dataclasses import replace

import pytest

from support import groups, twins
from twinudf.compiler.refusal import NotCompiledError
from twinudf.service.forms import groups as form

GROUPS = groups.sample(50)
SHORT = {"doubles": "array<double>", "longs": "array<bigint>", "texts": "array<string>"}

# The declared type, and the body. Its columns are those of groups.COLUMNS that it names.
CASES = {
    "moments": ("doubles", "[x.sum(), x.mean(), x.std(), x.var(ddof=0), x.sem(), x.count()]"),
    "ranks": (
        "doubles",
        "low, high = x.quantile([0.07, 0.75])\n"
        "return [x.min(), x.max(), x.median(), x.quantile(0.57), high - low]",
    ),
    "int64": ("string", "f'{n.sum()} {n.max()} {n.iloc[-1]} {n.mean()} {n.tolist()[:2]}'"),
    "int32": ("doubles", "[k.max() - k.min(), (k * k + 1).sum(), (k % -7).prod(), k.diff().max()]"),
    "bools": ("doubles", "[f.sum(), f.mean(), float(f.any()), float(f.all()), f.idxmax()]"),
    "whose NaN": (
        "doubles",
        "e = x[x > 9]\n"
        "found = e.mean(), e.std(), e.median(), e.min(), e.quantile(), x.median(), x.std()\n"
        "return [float(isinstance(v, np.floating)) for v in found]",
    ),
    "NumPy": (
        "doubles",
        "v = x.values\n"
        "return [np.mean(x), np.std(x), np.median(x), v.mean(), np.nansum(v), np.quantile(v, 0.9)]",
    ),
    "weighted": (
        "double",
        "ok = x.notna() & y.gt(0)\nif not ok.any():\n    return None\n"
        "return np.average(x.loc[ok], weights=y[ok]) - (x * y).sum() / y[x[ok].index].sum()",
    ),
    "running": (
        "doubles",
        "(x.cumsum() - x.cummax()).tolist() + x.shift().tolist() + x.pct_change().tolist()",
    ),
    "replacing": (
        "doubles",
        "x.fillna(0).clip(0, 5).tolist() + x.where(y > 1).round(1).tolist() + (x / y).tolist()",
    ),
    "counting": (
        "doubles",
        "x.mode().tolist() + [x.nunique(), *x.unique()] + x.value_counts(normalize=True).tolist()",
    ),
    "sorting": (
        "doubles",
        "x.sort_values(kind='stable', ascending=False).index.tolist() + x.nlargest(2).tolist()",
    ),
    "labels": ("double", "v = x.dropna()\nreturn y[v.idxmax()] + v.iloc[1:].index[0]"),
    "strings": (
        "texts",
        "[', '.join(sorted(set(s.dropna()))), s.str.cat(sep='|'), s.iloc[0], str(s.tolist()[:3]),"
        " *s.mode().tolist(), str(s.isin({'a', 'b'}).sum())]",
    ),
    "a string": ("string", "s.iloc[-1]"),
    "dates": ("bigint", "(d.max() - d.min()).days + d.nunique() + (d > date(2024, 6, 1)).sum()"),
    "loops": (
        "bigint",
        "best = run = 0\nfor v, w in zip(f, x):\n    run = run + 1 if v or w > 5 else 0\n"
        "    best = max(best, run)\nreturn best + sum(1 for v in x if v > 1)",
    ),
    "runs": (
        "longs",
        "[s.groupby((s != s.shift()).cumsum()).size().max(), f.groupby((~f).cumsum()).sum().max()]",
    ),
    "a float for an int": ("int", "np.floor(x.median())"),
}
FRAMES = {
    "by name": (
        "c bigint, a double, k int",
        "out = pd.DataFrame({'k': key[0], 'a': [df.loc[df.x > 5, 'y'].sum()], 'c': df.shape[0]})\n"
        "return out",
    ),
    "by place": ("a int, c bigint", "return pd.DataFrame([key + (len(df),)])"),
    "sorted": (
        "a double, b double",
        "df = df.dropna(subset=['y']).sort_values(['s', 'd'], ascending=[False, True])\n"
        "df['z'] = df.x * df['y']\n"
        "return pd.DataFrame([[df.iloc[0]['x'], df.z.sum()]], columns=['b', 'a'])",
    ),
}


def call_of(result, body, **facts):
    names = [name for name in groups.COLUMNS if re.search(rf"(?<![\w.'])\b{name}\b(?!')", body)]
    given = [groups.COLUMNS[name] for name in names]
    call = groups.call_of(groups.defined(names, body), given, SHORT.get(result, result), **facts)
    return call, [[group[name] for name in names] for group in GROUPS]


def frame_call_of(result, body):
    names, parameters = list(groups.COLUMNS), ["key", "df"] if "key" in body else ["df"]
    facts = {"eval_type": form.GROUPED_MAP, "names": names, "keys": [names.index("k")]}
    call = groups.call_of(
        groups.defined(parameters, body), groups.COLUMNS.values(), result, **facts
    )
    return call, [list(group.values()) for group in GROUPS]


def share_handed_over(call, rows, device=None):
    program = form.compile_call(call)
    assert not program.obstacles
    expected = [groups.in_python(call, row) for row in rows]
    return groups.share_handed_over(rows, groups.in_twins(program, rows, device), expected)


@pytest.mark.parametrize("case", CASES)
def test_answers_are_pandas(case):
    assert share_handed_over(*call_of(*CASES[case])) < 0.15


@pytest.mark.parametrize("case", FRAMES)
def test_a_data_frame_of_one_row(case):
    assert share_handed_over(*frame_call_of(*FRAMES[case])) < 0.15


@pytest.mark.skipif(groups.SPARK < [4, 2], reason="only these Arrow UDFs have been matched")
@pytest.mark.parametrize(
    ("result", "body"),
    [
        ("double", "pa.compute.mean(x)"),
        ("double", "pc.sum(k).as_py() if k.null_count else pc.sum(x).as_py()"),
        (
            "string",
            "str([pc.max(x).as_py(), pc.min(s).as_py(), pc.mean(n).as_py(),"
            " pc.sum(f).as_py(), pc.count(d).as_py(), len(d), x.to_pylist()[0]])",
        ),
        (
            "double",
            "None if x.null_count else np.average(x, weights=np.asarray(x) * 2) + np.mean(x)",
        ),
    ],
)
def test_answers_are_arrows(result, body):
    call, rows = call_of(result, body, eval_type=form.ARROW_AGGREGATE)
    found = groups.in_twins(form.compile_call(call), rows)
    expected = [groups.in_arrow(call, row) for row in rows]
    assert groups.share_handed_over(rows, found, expected) < 0.2


def test_the_cuda_twin_agrees(device):
    body = (
        "df = df[df.y.notna()].sort_values('y', kind='stable')\n"
        "row = {'a': df.x.std() + df.x.median(), 'b': df.n.sum(), 'c': df.s.mode().str.cat()}\n"
        "return pd.DataFrame([row])"
    )
    assert share_handed_over(*frame_call_of("a double, b bigint, c string", body), device) < 0.15


def test_a_large_group_is_summed_in_numpys_order():
    rng, size = random.Random(0), 70_001
    xs = [rng.uniform(-2, 9) ** 5 if rng.random() < 0.9 else None for _ in range(size)]
    ns = [rng.getrandbits(rng.choice([20, 44, 61])) for _ in range(size)]
    body = "[x.sum(), x.mean(), x.std(), x.median(), n.mean(), n.std(), np.nanmean(x.values)]"
    assert share_handed_over(call_of("doubles", body)[0], [[xs, ns]]) == 0


def test_a_fraction_is_cut_off_only_if_the_conversion_is_not_safe():
    call, rows = call_of("int", "x.median()", settings={groups.SAFELY: "false"})
    assert share_handed_over(call, rows) < 0.1
    safe = form.compile_call(call_of("int", "x.median()")[0])
    assert isinstance(twins.in_java(safe, [[[1.0, 2.0]]])[0], twins.HandedOver)


@pytest.mark.parametrize(
    ("result", "body", "most"),
    [
        ("doubles", "[n.sum(), n.median(), n.max(), x[n > 20].sum(), len(x)]", 0.1),
        ("string", "str(n.max())", 1),
    ],
)
def test_the_frames_of_a_window(result, body, most):
    """A frame has the dtypes of its partition, and may be empty."""
    call, partitions = call_of(result, body, eval_type=form.WINDOW, isBounded=True)
    rows, expected = [], []
    for columns in (one for one in partitions if len(one[0]) < 10):
        frames = [(max(place - 3, 0), place) for place in range(len(columns[0]))]
        rows += [[column[start:stop] for column in columns] for start, stop in frames]
        expected += groups.in_python(call, columns, frames)
    found = groups.in_twins(form.compile_call(call), rows)
    assert groups.share_handed_over(rows, found, expected) < most


@pytest.mark.parametrize(
    "body",
    [
        "x += 1\nreturn x.sum()",
        "x.iloc[0] = 1.0\nreturn x.sum()",
        "v = x.values\nv[0] = 1.0\nreturn x.sum()",
        "v = np.zeros(len(n), int)\nv += n\nreturn v.sum()",
        "float(1.0 in x)",
        "1.0 if x else 2.0",
        "float(isinstance(x, list))",
        "x.sum(axis=1)",
        "np.dot(x, y)",
        "k.where(k > 5).mean()",
        "x",
    ],
)
def test_what_would_differ_is_refused(body):
    with pytest.raises(NotCompiledError) as refusal:
        form.compile_call(call_of("double", body)[0])
    assert "fault" not in refusal.value.construct


def test_labels_compile_only_for_a_whole_partition():
    whole, frame = (
        call_of("double", "x[0]", eval_type=form.WINDOW, isBounded=is_bounded)[0]
        for is_bounded in (False, True)
    )
    assert twins.in_java(form.compile_call(whole), [[[2.5, 1.0]]]) == [2.5]
    with pytest.raises(NotCompiledError, match="a label of a window's frame"):
        form.compile_call(frame)


def test_what_bottleneck_would_work_out_is_refused():
    call, _ = call_of("double", "x.std()")
    versions = call.worker.versions() | {"bottleneck": "1.4.2"}
    call.worker.versions = lambda: versions
    with pytest.raises(NotCompiledError, match="bottleneck"):
        form.compile_call(call)


@pytest.mark.parametrize(
    "body",
    [
        "return df",
        "return pd.DataFrame({'a': df.x})",
        "return pd.DataFrame({'a': [1.0, 2.0]})",
        "return pd.DataFrame({'a': [1.0]}, index=df.index)",
        "rows = [[1.0]]\nrows.append([2.0])\nreturn pd.DataFrame(rows)",
        "out = pd.DataFrame({'a': [1.0]})\nout.loc[1] = 2.0\nreturn out",
        "try:\n    return pd.DataFrame({'a': [1.0]})\nexcept Exception:\n    return pd.DataFrame()",
        "other = df\ndf['x'] = df.y\nreturn pd.DataFrame({'a': [other.x.sum()]})",
        "return pd.DataFrame({'b': [1.0]})",
    ],
)
def test_a_data_frame_that_may_differ_is_refused(body):
    with pytest.raises(NotCompiledError) as refusal:
        form.compile_call(frame_call_of("a double", body)[0])
    assert "fault" not in refusal.value.construct


@pytest.mark.parametrize(
    ("result", "body", "expected"),
    [
        ("bigint", "len(x)", "COUNT_ROWS"),
        ("int", "rows = s.shape[0]\nreturn rows", "COUNT_ROWS"),
        ("double", "def size(v):\n    return float(v.size)\nreturn size(x)", "COUNT_ROWS"),
        ("bigint", "s.count()", "COUNT"),
        ("bigint", "int(n.notna().sum())", "COUNT"),
        ("bigint", "len(k.dropna())", "COUNT"),
        ("bigint", "np.sum(k)", "SUM"),
        ("int", "k.min()", "MIN"),
        ("double", "float(k.dropna().max())", "MAX"),
        ("bigint", "x.count()", ""),  # Spark counts NaN
        ("bigint", "n.sum()", ""),  # it wraps round, or is a float
        ("double", "x.sum()", ""),
        ("double", "x.max()", ""),
        ("bigint", "n.max()", ""),
        ("int", "k.sum()", ""),
        ("int", "int(k.max())", ""),  # it raises for a group of NULLs
        ("bigint", "sum(k)", ""),
        ("bigint", "k.sum(min_count=1)", ""),
        ("bigint", "len(k) + 1", ""),
        ("bigint", "len(k) if len(k) > 1 else None", ""),
        ("bigint", "print('called')\nreturn len(k)", ""),
    ],
)
def test_sparks_own_aggregates(result, body, expected):
    call = call_of(result, body)[0]
    assert form.spark_aggregate(call) == expected
    if expected == "SUM":  # beside a NULL, pandas adds floats
        assert not form.spark_aggregate(replace(call, facts={**call.facts, "mayBeNull": True}))
