"""The parts of `twinudf bench apply-gpu` that need no GPU."""

import pyarrow as pa

from twinudf.commands.bench import apply
from twinudf.commands.bench.udfs.everyday import TIMED


def test_answers_are_cpythons_and_are_checked_whole():
    case = next(case for case in TIMED if case.of_row)
    table = pa.table({"price": [1.5, None, 2.0], "quantity": [2, 1, -1]})
    rows = apply.real_rows(case, table)
    assert rows["answer"].to_pylist() == list(map(case.of_row, rows.to_pylist())) == [3.0, 0.0]
    verdicts = [
        apply.is_right(pa.array(found), rows["answer"])
        for found in ([3.0, 0.0], [3.0, 1e-9], [3.0, None], [3.0])
    ]
    assert verdicts == [True, False, False, False]
    assert not apply.is_right(pa.array([1.5]), pa.chunked_array([[1]]))
