"""The benchmark's own calls, on its real rows."""

from pathlib import Path

import pytest

from support.inputs import DATA, real_file
from support.spark_functions import Rows
from twinudf.commands.bench import spark_functions
from twinudf.commands.bench.options import Options
from twinudf.commands.bench.spark_function_cases import FAMILIES, FILES
from twinudf.deploy.machine import find_spark


@pytest.mark.skipif(find_spark().version < "4.1", reason="they need functions of Spark 4.1")
def test_its_calls_hand_no_real_row_over(spark, frame):
    [real_file(name) for name in FILES]
    block = spark_functions.block_of(spark, Options(0, 300, (), 0, data=Path(DATA)))
    rows = Rows(frame, dict(zip(block.column_names, block.columns, strict=True)))
    rows.check(*(call for calls in FAMILIES.values() for call in calls))
