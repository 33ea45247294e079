"""Functions and SQL in saved workflows: what is kept, and what loading may run."""

import json
import re
import subprocess
import sys
import threading
import urllib.parse
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from support import workflows
from twinudf import SavedWorkflowError
from twinudf import features as ops
from twinudf.features import LambdaOp, Workflow
from twinudf.features.saving import codec, saved
from twinudf.features.udfs import constants
from twinudf.ml.triton import export, tensors
from twinudf.ml.triton.service import Service

# Every later release must open these. Never save them again.
V3 = Path(__file__).with_name("saved-v3")
ALLOWED = json.loads((V3 / "allowed.json").read_text())
ANSWERS = {
    "row": [0, 2, 4],
    "hour": [21, 23, 1],  # in Tokyo
    "weekday": [2, 2, 3],
    "log": [0.0, 2.0, 3.0],
    "weighted": [0.5, 2.0, 8.0],
    "small": [0, 2, 4],
    "lengths": [["x", "y"], ["y"], ["y"]],
    "item": [3, 3, 5],
    "tags": [[10, 9], [9], [9]],
    "rate": [0.5, 0.5, 11 / 21],
}


def edit(folder, change):
    """As another program could, with the checksum that the new content has."""
    (file,) = folder.glob("workflow-*.json")
    body = json.loads(file.read_text())
    head = {key: body.pop(key) for key in ("format", "version", "checksum")}
    change(body)
    file.write_text(json.dumps(head | {"checksum": saved._checksum(body)} | body))


def test_the_fixtures_have_every_step():
    files = V3.parent.glob("saved-v*/*/workflow-*.json")
    computations = {
        step["work"] for file in files for step in json.loads(file.read_text())["steps"]
    }
    assert computations == {*codec.COMPUTATIONS, "AddTags"}  # which is now AddMetadata


def test_version_3_opens_whole(frame, setting):
    setting("spark.sql.session.timeZone", "Asia/Tokyo")
    workflow, df = Workflow.load(V3 / "rows", allow_functions=ALLOWED), frame(workflows.EVENTS)
    assert workflow.transform(pa.table(workflows.EVENTS)).to_pydict() == ANSWERS
    rows = [row.asDict() for row in workflow.transform(df).orderBy("row").collect()]
    assert rows == pa.table(ANSWERS).to_pylist()
    properties = {"value_count": {"min": 0, "max": 2}, "source": "log"}
    assert workflow.output_schema["lengths"].properties == properties
    in_sql = Workflow.load(V3 / "sql", allow_functions=ALLOWED).transform(df)
    assert sorted(map(tuple, in_sql.collect())) == [(2, 25), (3, 2), (4, 1), (5, None)]


def test_functions_of_earlier_formats_still_take_pyarrow(tmp_path):
    old = Workflow.load(V3.with_name("saved-v1") / "rows", allow_functions=workflows.FUNCTIONS)
    old.save(tmp_path)
    steps = json.loads((tmp_path / "workflow-1.json").read_text())["steps"]
    assert [s["options"]["takes"] for s in steps if "function" in s["options"]] == ["arrow"] * 2
    again = Workflow.load(tmp_path, allow_functions=workflows.FUNCTIONS)
    assert again.transform(workflows.TABLE) == old.transform(workflows.TABLE)
    assert again.output_schema["row"].tags == {"key"}


def test_a_server_needs_neither_spark_nor_the_compilers_stages():
    program = f"""
import sys, pyarrow
from support import workflows
from twinudf.features import Workflow
workflow = Workflow.load({str(V3 / "rows")!r}, allow_functions={ALLOWED!r})
print(workflow.transform(pyarrow.table(workflows.EVENTS))["hour"].to_pylist())
print("pyspark" in sys.modules, "twinudf.compiler.program" in sys.modules)
"""
    output = subprocess.check_output([sys.executable, "-c", program], cwd=V3.parents[1], text=True)
    assert output == f"{ANSWERS['hour']}\nFalse False\n"


def test_an_export_for_triton_allows_its_own_functions(tmp_path):
    folder = export(Workflow.load(V3 / "rows", allow_functions=True), tmp_path)
    listed = re.search(r'"allow_functions".*?: "(.*)"', (folder / "config.pbtxt").read_text())[1]
    service = Service(folder / "1", json.loads(listed.replace(r"\042", '"')))
    service.warm_up()
    table, request = pa.table(workflows.EVENTS), {}
    for name in service.types:
        request |= tensors.encode(name, table[name].combine_chunks())
    answer = service(request)
    assert answer["hour"].tolist() == ANSWERS["hour"]
    assert "constant" not in answer
    assert '"counts' not in (folder / "1/workflow/workflow-1.json").read_text()
    with pytest.raises(TypeError, match="runs only in Spark"):
        export(Workflow.load(V3 / "sql", allow_functions=True), tmp_path, "sql")


def test_helpers_defaults_and_modules_are_saved(tmp_path):
    def digits(n):
        return 1 if n < 10 else 1 + digits(n // 10)

    def describe(text: str, suffix=re.compile("!+"), *, times=2) -> str:
        return urllib.parse.quote(suffix.sub("", text)) * times + str(digits(len(text)))

    workflow = Workflow(["a"] >> LambdaOp(describe))
    workflow.save(tmp_path)
    loaded = Workflow.load(tmp_path, allow_functions=workflow.function_names)
    assert loaded.transform({"a": ["a b!!!!!!!", None]})["a"].to_pylist() == ["a%20ba%20b2", None]
    assert loaded.function_names == workflow.function_names


@pytest.mark.parametrize(
    "value",
    [
        {("a", 1): [b"\xff", None, -np.inf], 2: frozenset({1}), "s": {Decimal("1.50")}},
        [date(2020, 1, 2), timedelta(-1, 2, 3), range(1, 9, 2), re.compile(b"a", re.I)],
        datetime(2020, 11, 1, 1, 30, tzinfo=ZoneInfo("America/New_York"), fold=1),
        [timezone.utc, timezone(timedelta(hours=2), "EET")],
        [np.float32(0.1), np.dtype("int8"), np.eye(2), np.array(["a"]), np.datetime64(5, "ns")],
        [pd.Timestamp("2020-01-01 12:00"), pd.Timestamp(7, tz=timezone.utc), pd.Timedelta(days=1)],
    ],
)
def test_captured_values_come_back_as_they_were(value):
    text = json.dumps(constants.encode(value, pytest.fail), allow_nan=False)
    assert repr(constants.decode(json.loads(text), pytest.fail)) == repr(value)


def test_what_cannot_be_saved(tmp_path):
    lock, calls = threading.Lock(), 0

    def counting(x):
        nonlocal calls
        calls += 1

    for function, message in [(lambda x: lock, "lock holds a lock"), (counting, "nonlocal")]:
        with pytest.raises(ValueError, match=f"Cannot save the function .*{message}"):
            Workflow(["a"] >> LambdaOp(function)).save(tmp_path)


def test_nothing_is_imported_or_defined_until_all_of_it_is_allowed(tmp_path, monkeypatch):
    (tmp_path / "noticed.py").write_text("STEP = 1")
    monkeypatch.syspath_prepend(tmp_path)
    noticed, limit = __import__("noticed"), 5
    columns = ["a"] >> LambdaOp(lambda a: a + noticed.STEP) >> ops.Filter(lambda a: a < limit)
    Workflow(columns).save(tmp_path)
    names = Workflow(columns).function_names
    del sys.modules["noticed"]

    for allowed in (False, names[:1], names[1:], "lambda", [name[:-1] for name in names]):
        with pytest.raises(PermissionError, match="allow_functions="):
            Workflow.load(tmp_path, allow_functions=allowed)
    with pytest.raises(PermissionError, match=r"(?s)imports noticed.*a \+ noticed.STEP.*a < limit"):
        Workflow.load(tmp_path)
    assert "noticed" not in sys.modules
    loaded = Workflow.load(tmp_path, allow_functions=names)
    assert loaded.transform({"a": [1, 9]})["a"].to_pylist() == [2]
    del sys.modules["noticed"]

    # Its name covers a function's captured values too.
    def change_the_limit(body):
        body["steps"][1]["options"]["function"]["source"][0]["globals"]["limit"] = 6

    edit(tmp_path, change_the_limit)
    with pytest.raises(PermissionError, match="a < limit"):
        Workflow.load(tmp_path, allow_functions=names)


def test_the_request_to_allow_shows_every_value(tmp_path):
    text, table = "x + 41\n", {"a": [b"import", 1.5]}

    def hidden(x, first="one", *, second=("two",)):
        return eval(text), table, hidden.third, (lambda: text)

    hidden.third = date(2020, 1, 2)
    Workflow(["a"] >> LambdaOp(hidden)).save(tmp_path)
    with pytest.raises(PermissionError) as refusal:
        Workflow.load(tmp_path)
    assert [line.strip() for line in str(refusal.value).splitlines() if "#" in line] == [
        "# hidden: <function 1>",
        "# table: {'a': [b'import', 1.5]}",
        "# text: 'x + 41\\n'",
        "# its attribute third: date('2020-01-02')",
        "# its defaults: ('one')",
        "# its keyword defaults: {'second': ('two')}",
    ]


def test_sql_is_code_too():
    with pytest.raises(PermissionError, match=r"(?s)hour\(x\) \+ user.*'sql@[0-9a-f]{32}'"):
        Workflow.load(V3 / "sql")


@pytest.mark.parametrize(
    ("operator", "option", "text"),
    [
        (LambdaOp("x + 1"), "expression", "x + 2"),
        (ops.TargetEncoding("b"), "seed", "1 + 1"),
        (ops.DifferenceLag("b"), "shifts", ["1 + 1"]),
        (ops.Groupby("b", aggs="min"), "aggregates", ["upper"]),
    ],
)
def test_no_option_can_hold_sql(tmp_path, operator, option, text):
    Workflow(["a"] >> operator).save(tmp_path)
    edit(tmp_path, lambda body: body["steps"][0]["options"].update({option: text}))
    with pytest.raises(SavedWorkflowError, match="a step cannot be read"):
        Workflow.load(tmp_path)
