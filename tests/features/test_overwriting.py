"""Saves over a folder that is in use: by a loaded workflow, by the user, or by another save."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.evaluation import RegressionEvaluator
from pyspark.ml.feature import VectorAssembler
from pyspark.ml.regression import LinearRegression
from pyspark.ml.tuning import CrossValidatorModel

from twinudf import features as ops
from twinudf.errors import SavedWorkflowError
from twinudf.features import Workflow
from twinudf.features.storage import locations

SMALL_AND_LARGE = pytest.mark.parametrize("broadcast_bytes", [1 << 20, 0])


def giving(number, broadcast_bytes=0):
    """A workflow of two tables, in each of which the id of 0 is `number`."""
    values = [*range(1, number - 2), 0]
    columns = ["a", "b"] >> ops.Categorify(vocabs={"a": values, "b": values})
    return Workflow(columns, broadcast_bytes=broadcast_bytes)


def number_of(workflow):
    (number,) = {ids[0].as_py() for ids in workflow.transform({"a": [0], "b": [0]}).values()}
    return number


def contents(folder):
    return len(list(folder.glob("*.json"))), len(list(folder.glob("tables/*")))


@pytest.fixture
def meanwhile(monkeypatch):
    """Runs `action` once, just before the next call of `method` on a path that has `part`."""

    def arrange(method, part, action):
        real, waiting = getattr(locations._Arrow, method), [action]

        def interrupted(self, *arguments):
            if part in self.uri and waiting:
                waiting.pop()()
            return real(self, *arguments)

        monkeypatch.setattr(locations._Arrow, method, interrupted)

    return arrange


@pytest.fixture(scope="module")
def viewfs(spark, tmp_path_factory):
    """A folder, and its name on a file system that only Hadoop knows."""
    folder = tmp_path_factory.mktemp("viewfs")
    hadoop = spark.sparkContext._jsc.hadoopConfiguration()
    hadoop.set("fs.viewfs.mounttable.overwriting.link./data", folder.as_uri())
    return folder, "viewfs://overwriting/data"


@pytest.mark.parametrize("is_remote", [False, True])
def test_a_loaded_workflow_outlives_its_folder(spark, viewfs, is_remote):
    folder = viewfs[0] / "outlived"
    path = f"{viewfs[1]}/outlived" if is_remote else folder
    giving(5).save(path)
    old, unused = Workflow.load(path), Workflow.load(path)
    lazy = old.transform(spark.range(1).selectExpr("id AS a", "id AS b"))
    giving(6).save(path)
    old.save(path)
    assert number_of(Workflow.load(path)) == 5
    for file in folder.rglob("*.parquet"):
        file.write_bytes(b"")
    shutil.rmtree(folder)
    assert (*lazy.first(), number_of(old), number_of(unused)) == (5, 5, 5, 5)


def test_a_workflow_that_lost_its_work_folder_fails_and_deletes_nothing(spark, tmp_path):
    df = spark.range(9).selectExpr("id AS a")
    options = {"work_dir": tmp_path / "work", "broadcast_bytes": 0}
    workflow = Workflow(["a"] >> ops.Categorify(), **options).fit(df)
    giving(5).save(tmp_path / "saved")
    for file in (tmp_path / "work").rglob("*.parquet"):
        file.unlink()
    for use in (lambda: workflow.save(tmp_path / "saved"), lambda: workflow.transform(df)):
        with pytest.raises(FileNotFoundError, match="A workflow's table"):
            use()
    assert number_of(Workflow.load(tmp_path / "saved")) == 5


@pytest.mark.smoke
def test_spark_overwrites_the_model_that_it_loaded(spark, tmp_path):
    df = spark.range(12, numPartitions=1).selectExpr("id % 3 AS a", "double(id % 3) AS label")
    workflow = Workflow((["a"] >> ops.Categorify()) + "label", broadcast_bytes=0)
    stages = [workflow, VectorAssembler(inputCols=["a"], outputCol="features"), LinearRegression()]
    model = Pipeline(stages=stages).fit(df)
    tuned = CrossValidatorModel(model, [0.0])._set(
        estimator=Pipeline(stages=stages), estimatorParamMaps=[{}], evaluator=RegressionEvaluator()
    )
    for kind, saved in ((PipelineModel, model), (CrossValidatorModel, tuned)):
        saved.save(path := str(tmp_path / kind.__name__))
        kind.load(path).write().overwrite().save(path)
        assert {row.a for row in kind.load(path).transform(df).collect()} == {3, 4, 5}


def test_a_loaded_pipeline_fits_its_workflow_afresh(spark, tmp_path):
    pipeline = Pipeline(stages=[Workflow(["id"] >> ops.Categorify())])
    pipeline.fit(spark.range(1))
    pipeline.save(str(tmp_path / "saved"))
    model = Pipeline.load(str(tmp_path / "saved")).fit(spark.range(7, 9))
    assert model.stages[0].vocabulary("id")["value"].to_pylist() == [7, 8]


def test_a_save_deletes_only_what_a_save_wrote(tmp_path):
    mine = {
        "workflow-1.json": "not JSON",
        "workflow-3.json": "[]",
        "workflow-2024.json": json.dumps({"steps": []}),
        "workflow-9.json/notes": "a folder",
        f"tables/{'0' * 32}/part.parquet": "named by its MD5",
    }
    for name, text in mine.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    for number in (4, 5, 6):
        giving(number).save(tmp_path)
        assert number_of(Workflow.load(tmp_path)) == number
    assert {name: (tmp_path / name).read_text() for name in mine} == mine
    assert contents(tmp_path) == (4 + 1, 1 + 2)


def test_a_stage_leaves_a_users_metadata(spark, tmp_path):
    giving(4).save(tmp_path)
    (tmp_path / "metadata").write_text("mine")
    with pytest.raises(FileExistsError, match="metadata"):
        giving(5).write().overwrite().save(str(tmp_path))
    assert (tmp_path / "metadata").read_text() == "mine"
    assert number_of(Workflow.load(tmp_path)) == 4


@SMALL_AND_LARGE
@pytest.mark.parametrize(
    ("method", "part"), [("read", ".json"), ("listing", "tables/"), ("read", ".parquet")]
)
def test_a_load_during_a_save(tmp_path, meanwhile, method, part, broadcast_bytes):
    giving(4, broadcast_bytes).save(tmp_path)
    meanwhile(method, part, lambda: giving(5, broadcast_bytes).save(tmp_path))
    assert number_of(Workflow.load(tmp_path)) in (4, 5)


def test_a_load_during_the_first_save_finds_nothing(tmp_path, meanwhile):
    def load():
        with pytest.raises(FileNotFoundError, match="no saved workflow"):
            Workflow.load(tmp_path)

    meanwhile("rename", "draft", load)
    giving(4).save(tmp_path)


@pytest.mark.parametrize("others", [[5], [5, 6]])
@pytest.mark.parametrize(("method", "part"), [("rename", "draft"), ("delete", "")])
def test_a_save_during_a_save(tmp_path, meanwhile, method, part, others):
    giving(3).save(tmp_path)
    meanwhile(method, part, lambda: [giving(number).save(tmp_path) for number in others])
    giving(4).save(tmp_path)
    assert number_of(Workflow.load(tmp_path)) in (4, others[-1])
    assert contents(tmp_path) == (1, 2)


def test_many_saves_and_loads_at_once(tmp_path):
    def save_and_load(number):
        giving(number).save(tmp_path)
        return number_of(Workflow.load(tmp_path))

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(save_and_load, [3, 4, 5, 6] * 15)) <= {3, 4, 5, 6}
    assert contents(tmp_path) == (1, 2)


def test_training_data_is_not_written_over_its_source(spark, tmp_path):
    spark.range(3).write.parquet(path := str(tmp_path / "the rows"))
    with pytest.raises(ValueError, match="reads files in"):
        ops.write_parquet(spark.read.parquet(path), path, mode="overwrite")
    assert spark.read.parquet(path).count() == 3


def test_a_save_that_is_copied_over_another_is_not_taken_for_it(tmp_path):
    deployed, new = tmp_path / "deployed", tmp_path / "new"
    for number, folder in ((3, deployed), (4, deployed), (5, new)):
        giving(number).save(folder)
    shutil.copytree(new, deployed, dirs_exist_ok=True)
    with pytest.raises(SavedWorkflowError, match=r"workflow-1\.json and workflow-2\.json"):
        Workflow.load(deployed)
    (deployed / "workflow-2.json").unlink()
    assert number_of(Workflow.load(deployed)) == 5
