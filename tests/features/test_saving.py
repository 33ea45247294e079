"""Saved workflows."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pytest

from support import workflows
from twinudf import SavedWorkflowError
from twinudf import features as ops
from twinudf.features import Workflow
from twinudf.features.storage import locations

# Every later release must open these. Never save them again.
V1 = Path(__file__).with_name("saved-v1")
ANSWERS = json.loads((V1 / "answers.json").read_text("utf-8"))


def load(folder):
    return Workflow.load(folder, allow_functions=workflows.FUNCTIONS)


def rounded(rows):
    return json.loads(json.dumps(rows), parse_float=lambda text: round(float(text), 6))


def in_memory(workflow, **options):
    return rounded(workflow.transform(pa.table(workflows.TABLE), **options).to_pylist())


def collected(df, key):
    return rounded([row.asDict() for row in df.orderBy(key).collect()])


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(V1 / "rows", tmp_path / "saved"))


def test_version_1_opens_whole(frame):
    workflow, df = load(V1 / "rows"), frame(workflows.TABLE)
    assert in_memory(workflow, training=False) == ANSWERS["rows"]
    assert in_memory(workflow) == collected(workflow.transform(df), "row") == ANSWERS["training"]
    with pytest.raises(ValueError, match="whether it was fitted on 'more'"):
        workflow.transform(df.selectExpr("*", "1 AS more"))
    with pytest.raises(ValueError, match="NaN from NULL"):
        workflow.transform(pa.table(workflows.TABLE).to_pandas())
    assert collected(load(V1 / "sessions").transform(df), "user") == ANSWERS["sessions"]
    workflow.partial_fit(df)
    assert workflow.vocabulary("id")["value"].to_pylist() == ["a", "b", "é"]
    assert workflow.transform(workflows.TABLE)["user_count"].to_pylist() == [4, 4, 2]


def test_serving_imports_no_spark():
    program = f"""
import sys, pandas
from support import workflows
from twinudf.features import Workflow
workflow = Workflow.load({str(V1 / "rows")!r}, allow_functions=True)
ids = workflow.transform(pandas.DataFrame(workflows.TABLE), training=False)["id"]
print(ids.tolist(), "pyspark" in sys.modules)
"""
    output = subprocess.check_output([sys.executable, "-c", program], cwd=V1.parents[1], text=True)
    assert output == f"{[row['id'] for row in ANSWERS['rows']]} False\n"


def test_a_path_that_only_hadoop_knows(spark, frame, tmp_path):
    (tmp_path / "real").mkdir()
    hadoop = spark.sparkContext._jsc.hadoopConfiguration()
    hadoop.set("fs.viewfs.mounttable.test.link./data", (tmp_path / "real").as_uri())
    df = frame({"a": ["x", "y", "y"]})
    workflow = Workflow(["a"] >> ops.Categorify(), work_dir="viewfs://test/data/work").fit(df)
    for _ in range(2):
        workflow.save("viewfs://test/data/saved [1]")
    assert len(list((tmp_path / "real/saved [1]").glob("workflow-*"))) == 1
    loaded = Workflow.load("viewfs://test/data/saved [1]")
    assert [row[0] for row in loaded.transform(df).collect()] == [4, 3, 3]


@pytest.mark.parametrize("method", ["write", "rename"])
def test_a_failed_save_leaves_the_earlier_one(folder, monkeypatch, method):
    before, real = sorted(folder.rglob("*")), getattr(locations._Arrow, method)

    def fail(self, argument):
        if "draft" in self.uri:
            raise OSError("no space left")
        real(self, argument)

    other = Workflow(["item"] >> ops.Categorify(vocabs={"item": ["b"]}))
    with monkeypatch.context() as patch:
        patch.setattr(locations._Arrow, method, fail)
        with pytest.raises(OSError, match="no space"):
            other.save(folder)
    with pytest.raises(ValueError, match=r"Cannot save the function .*lambda"):
        Workflow(["a"] >> ops.LambdaOp(lambda x: x + len(folder.name))).save(folder)
    assert sorted(folder.rglob("*")) == before
    assert in_memory(load(folder)) == ANSWERS["training"]

    (folder / "notes.txt").write_text("mine")
    other.save(folder)
    assert Workflow.load(folder).transform({"item": ["b"]})["item"].to_pylist() == [3]
    assert sorted(file.name for file in folder.rglob("*.*")) == [
        "notes.txt",
        "part.parquet",
        "workflow-2.json",
    ]


def test_functions_load_only_when_allowed():
    with pytest.raises(PermissionError, match=r"allow_functions=\['support.workflows.has_item'\]"):
        Workflow.load(V1 / "rows", allow_functions=workflows.FUNCTIONS[0])
    with pytest.raises(PermissionError):
        Workflow.load(V1 / "rows")


@pytest.mark.parametrize(
    ("pattern", "damage", "message"),
    [
        ("*.json", lambda b: b[:-99], "is not JSON"),
        ("*.json", lambda b: b"[]", "does not describe a workflow"),
        ("*.json", lambda b: b.replace(b'"version": 1', b'"version": 4'), "newer.* Upgrade"),
        ("*.json", lambda b: b.replace(b'"buckets": 3', b'"buckets": 4'), "has changed"),
        ("*.json", None, "workflow-N.json is missing"),
        ("tables/*/*.parquet", None, r"\.parquet is missing"),
        ("tables/*/*.parquet", lambda b: b[:-1], "bytes, not"),
        ("tables/*/*.parquet", lambda b: b[:30] + bytes([b[30] ^ 1]) + b[31:], "has changed"),
    ],
)
def test_damage_is_refused(folder, pattern, damage, message):
    file = min(folder.glob(pattern))
    file.write_bytes(damage(file.read_bytes())) if damage else file.unlink()
    with pytest.raises(SavedWorkflowError, match=message):
        load(folder)


def test_a_copy_as_other_systems_leave_it(folder):
    manifest = folder / "workflow-1.json"
    manifest.write_bytes(b"\xef\xbb\xbf" + manifest.read_bytes().replace(b"\n", b"\r\n"))
    (min((folder / "tables").iterdir()) / "._part.parquet").write_text("macOS")
    assert load(folder).output_names == list(ANSWERS["rows"][0])
    with pytest.raises(FileNotFoundError, match="no saved workflow"):
        load(folder / "other")
