"""The operators on numbers, against NumPy and hand-worked answers."""

from decimal import Decimal
from math import inf, log, nan

import numpy as np
import pyarrow as pa
import pytest

from twinudf import features as ops
from twinudf.features import Workflow


def side_by_side(columns, **operators):
    return [columns >> op >> ops.Rename(postfix=f" {name}") for name, op in operators.items()]


@pytest.mark.smoke
def test_operators_that_need_no_fit(both):
    table = {
        "x": [-2.0, -1.0, 0.7, 5.0, None, nan, inf],
        "f": pa.array([-2.0, -1.0, 0.7, 5.0, None, nan, inf], pa.float32()),
        "i": pa.array([-2, -1, 0, 5, None, 127, 3], pa.int8()),
        "d": [Decimal("1.10"), None, *[Decimal("-0.07")] * 5],
        "l": [[1.0, None, nan], [], None, *[[9.0]] * 4],
        "s": ["a", None, *[""] * 5],
    }
    workflow = Workflow(
        side_by_side(
            list("xfidl"),
            fill=ops.FillMissing(add_binary_cols=True),
            half=ops.FillMissing(0.5),
            big=ops.FillMissing(1000),
            clip=ops.Clip(0, 4),
            log=ops.LogOp(),
            bucket=ops.Bucketize([-1, 0.7, 5]),
        )
        + (["s"] >> ops.FillMissing("it's {x} \\ `é`"))
    )
    found = both(workflow, table)
    assert found["x fill"] == [-2, -1, 0.7, 5, 0, 0, inf]
    assert found["x_filled fill"] == [False] * 4 + [True, True, False]
    assert found["i half"][4] == 0.5
    assert found["i big"][4] == 1000
    assert found["d fill"][:3] == [1.1, 0, -0.07]
    assert found["l fill"][:3] == [[1, 0, 0], [], None]
    assert found["x clip"] == [0, 0, 0.7, 4, None, None, 4]
    assert found["i clip"] == [0, 0, 0, 4, None, 4, 3]
    assert found["x log"] == pytest.approx([None, None, log(1.7), log(6), None, None, inf])
    assert found["x bucket"] == found["f bucket"] == [0, 1, 2, 3, 3, 3, 3]
    assert found["s"][:3] == ["a", "it's {x} \\ `é`", ""]


@pytest.mark.parametrize("broadcast_bytes", [1 << 20, 0])
def test_fitted_statistics(frame, both, broadcast_bytes):
    spread = np.random.default_rng(0).normal(size=60)
    table = {
        "x": [*spread, None, nan, inf, -inf],
        "large": [*(spread + 1e9), *[None] * 4],
        "constant": [0.1] * 63 + [None],
        "none": pa.nulls(64, pa.float64()),
        "ints": [1, 2, 2, 3, 9, 10, *[None] * 58],
        "lists": [[1.0, None, 3.0], [8.0], [], *[None] * 61],
    }
    medians = list(table) if broadcast_bytes else ["ints", "none"]
    columns = side_by_side(list(table), z=ops.Normalize(), unit=ops.NormalizeMinMax())
    workflow = Workflow(columns + (medians >> ops.FillMedian()), broadcast_bytes=broadcast_bytes)
    found = both(workflow.fit(frame(table, files=3)), table)

    z = (spread - spread.mean()) / spread.std(ddof=1)
    assert found["x z"] == pytest.approx([*z, None, None, inf, -inf], abs=1e-12)
    assert found["large z"][:60] == pytest.approx(z, abs=1e-6)  # the spacing of doubles at 1e9
    assert found["x unit"][:60] == pytest.approx((spread - spread.min()) / np.ptp(spread))
    assert found["constant z"] == [0] * 63 + [None]
    assert found["constant unit"] == [0.5] * 63 + [None]
    assert found["none z"] == found["none"] == [None] * 64
    assert found["ints"][5:7] == [10, 2.5]
    assert found["lists unit"][:4] == [[0, None, 2 / 7], [1], [], None]
    if broadcast_bytes:
        assert found["x"][60:] == [np.median(spread)] * 2 + [inf, -inf]
        assert found["lists"][0] == [1, 3, 3]


def test_a_large_mean_costs_normalize_no_precision(frame):
    df = frame({"far": [1e9, 1e9 + 1, 1e9 + 2], "near": [0.0, 1.0, 2.0]})
    scaled = (
        Workflow(["far", "near"] >> ops.Normalize())
        .fit(df)
        .transform({"far": [1e9], "near": [0.0]})
    )
    assert [column[0].as_py() for column in scaled.values()] == pytest.approx([-1, -1])


def test_sums_that_overflow_are_refused(frame):
    with pytest.raises(ValueError, match="Normalize of 'x': its values are too large"):
        Workflow(["x"] >> ops.Normalize()).fit(frame({"x": [1e308, 1.5e308]}))


def test_list_slices_are_pythons(both):
    lists = [list(range(1, size + 1)) for size in range(6)]
    bounds = [(2, None), (-2, None), (0, None), (1, 3), (1, -1), (-3, -1), (-3, 2), (3, 1), (0, 0)]
    cuts = {str(pair): ops.ListSlice(*pair) for pair in bounds}
    padded = {
        f"{p} pad": ops.ListSlice(*p, pad=True, pad_value=-1) for p in bounds[:2] + bounds[5:]
    }
    found = both(Workflow(side_by_side(["l"], **cuts, **padded)), {"l": [*lists, None]})
    for start, end in bounds:
        wanted = [x[:start] if end is None and start > 0 else x[start:end] for x in lists]
        assert found[f"l {(start, end)}"] == [*wanted, None]
        if f"{(start, end)} pad" in padded:
            longest = max(map(len, wanted))
            wanted = [x + [-1] * (longest - len(x)) for x in wanted]
            assert found[f"l {(start, end)} pad"] == [*wanted, None]


@pytest.mark.parametrize("rows", [3, 2000])
def test_equal_steps_on_several_columns(rows):
    table = pa.table(
        {"a": [None, -1, 5] * rows, "b": [2, None, 9] * rows, "c": [0.5, 7, None] * rows}
    )[:rows]
    for names in (["a", "b"], ["a", "c"]):
        filled = names >> ops.FillMissing(3, add_binary_cols=True)
        clipped = filled[names] >> ops.Clip(0, 6)
        logs = clipped >> ops.LogOp() >> ops.Clip(1) >> ops.Rename(postfix="_log")
        for workflow in map(ops.Workflow, (logs, logs + clipped + (filled - names))):
            alone = {n: workflow.select(n).transform(table)[n] for n in workflow.output_names}
            assert workflow.transform(table) == pa.table(alone)
