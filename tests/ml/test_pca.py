import shutil
from pathlib import Path

import numpy as np
import pytest
from pyspark.ml import Pipeline, PipelineModel, feature
from pyspark.ml.functions import array_to_vector
from pyspark.ml.linalg import Vectors
from sklearn import decomposition

from twinudf.features.storage import locations
from twinudf.ml import PCA, PCAModel

ROWS = np.random.default_rng(0).normal(size=(300, 6)) @ np.random.default_rng(1).normal(size=(6, 6))


def pca(k=3, **params):
    return PCA(k=k, inputCol="x", outputCol="y", **params)


@pytest.mark.parametrize(("offset", "dtype"), [(0, np.float32), (1e9, np.float64)])
def test_it_equals_scikit_learn_however_large_the_mean(frame, setting, device, offset, dtype):
    setting("spark.sql.execution.arrow.maxRecordsPerBatch", "16")
    rows = (ROWS + offset).astype(dtype)
    df = (
        frame({"x": list(rows)})
        .repartitionByRange(3, "x")
        .union(frame({"x": list(rows)}).where("false"))
    )
    model = pca(device=device).fit(df)
    expected = decomposition.PCA(3, svd_solver="full").fit(rows.astype(np.float64) - offset)
    close = {"atol": 1e-7 if offset else 1e-12, "rtol": 0}  # a mean of 1e9 is held to 1e-7
    np.testing.assert_allclose(model.pc.toArray().T, expected.components_, **close)
    np.testing.assert_allclose(model.explainedVariance, expected.explained_variance_ratio_, **close)
    x, y = map(np.array, zip(*model.transform(df).collect(), strict=True))
    np.testing.assert_allclose(y, x @ model.pc.toArray(), rtol=1e-9)


@pytest.mark.smoke
def test_it_stands_in_for_sparks_in_a_saved_pipeline(frame, tmp_path):
    df = frame({"a": list(ROWS)}, 2).select(array_to_vector("a").alias("x"))
    Pipeline(stages=[pca()]).save(str(tmp_path / "unfitted"))
    Pipeline.load(str(tmp_path / "unfitted")).fit(df).save(str(tmp_path / "fitted"))
    ours = PipelineModel.load(str(tmp_path / "fitted"))
    theirs = feature.PCA(k=3, inputCol="x", outputCol="y").fit(df)
    assert ours.transform(df).schema["y"].metadata == theirs.transform(df).schema["y"].metadata
    signs = np.sign((ours.stages[0].pc.toArray() * theirs.pc.toArray()).sum(0))
    found, expected = (
        [row.y.toArray() for row in m.transform(df).collect()] for m in (ours, theirs)
    )
    np.testing.assert_allclose(found * signs, expected, atol=1e-9)
    np.testing.assert_allclose(ours.stages[0].explainedVariance, theirs.explainedVariance)


def test_overwriting_leaves_a_whole_model_and_the_users_files(spark, tmp_path, monkeypatch):
    path = str(shutil.copytree(Path(__file__).with_name("saved-v1") / "pca", tmp_path / "saved"))
    Path(path, "notes.txt").write_text("mine")
    old, new = PCAModel.load(path), PCAModel(np.eye(2), np.ones(2), np.zeros(2))._set(k=2)
    real = locations._Arrow.write

    def found_after_failing_at(part):
        def write(self, content):
            if part in self.uri:
                raise OSError("no space left")
            real(self, content)

        with monkeypatch.context() as patch:
            patch.setattr(locations._Arrow, "write", write)
            with pytest.raises(OSError, match="no space"):
                new.write().overwrite().save(path)
        model = PCAModel.load(path)
        return model.getK(), model.pc

    assert found_after_failing_at("saved") == (1, old.pc)
    assert found_after_failing_at("metadata") == (2, new.pc)
    old.write().overwrite().save(path)
    assert PCAModel.load(path).pc == old.pc
    with pytest.raises(FileExistsError, match="overwrite"):
        pca().save(path)
    pca().write().overwrite().save(path)
    assert PCA.load(path).getK() == 3
    assert Path(path, "notes.txt").read_text() == "mine"
    Path(path, "components.parquet").write_text("mine")
    with pytest.raises(FileExistsError, match="not a model's"):
        new.write().overwrite().save(path)


def test_overwriting_on_a_path_that_only_hadoop_knows(spark, tmp_path):
    hadoop = spark.sparkContext._jsc.hadoopConfiguration()
    hadoop.set("fs.viewfs.mounttable.pca.link./data", tmp_path.as_uri())
    for k in (1, 2):
        model = PCAModel(np.eye(2, k), np.ones(k), np.zeros(2))._set(k=k)
        model.write().overwrite().save("viewfs://pca/data/saved")
        assert PCAModel.load("viewfs://pca/data/saved").pc == model.pc
    assert not list(tmp_path.rglob("*draft*"))


def test_version_1_opens_and_takes_sparse_and_null_rows(spark):
    model = PCAModel.load(str(Path(__file__).with_name("saved-v1") / "pca"))
    rows = [(Vectors.sparse(2, {1: 5}),), (None,)]
    y, nothing = (row.y for row in model.transform(spark.createDataFrame(rows, ["x"])).collect())
    assert (list(y), nothing) == (pytest.approx([4]), None)
    assert (list(model.mean), list(model.explainedVariance)) == ([1.5, 2], pytest.approx([1]))


@pytest.mark.parametrize(
    ("rows", "k", "message"),
    [
        ([[1.0, 2], [3, 4]], 3, "k must be from 1 to 2"),
        ([[1.0, 2]], 1, "two rows or more"),
        ([[1.0, 2], [3]], 1, "must have 2 elements, and one has 1"),
        ([[1.0, 2], None], 1, "has NULL"),
        ([[1.0, 2], [3, np.nan]], 1, "has NaN"),
        ([[0.0] * 10_001], 1, "size must be from 1 to 10,000"),
        (["a"], 1, "must hold vectors or arrays of numbers"),
    ],
)
def test_bad_input(frame, rows, k, message):
    with pytest.raises(Exception, match=message):
        pca(k).fit(frame({"x": rows}))
