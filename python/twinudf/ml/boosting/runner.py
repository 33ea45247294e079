"""Runs a recipe: ETL, training, saving, reloading and scoring."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from pyspark.ml import PipelineModel
from pyspark.ml.evaluation import RegressionEvaluator
from pyspark.ml.functions import vector_to_array
from pyspark.ml.tuning import CrossValidator, ParamGridBuilder
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from twinudf import metrics
from twinudf.features import Categorify, Workflow
from twinudf.features.ops import options
from twinudf.features.storage.locations import Location
from twinudf.ml.boosting import reading, resources
from twinudf.ml.boosting.recipe import HELD_OUT, LABEL, UNIT, Recipe, Source

_HELD_OUT_ONE_IN = 5
_DEPTHS = [3, 6, 9]
_QUERY, _FOLD = "twinudf_query", "twinudf_fold"
_LABELS = {
    "classify": ("label IN (0, 1)", "0 or 1"),
    "regress": ("abs(label) < double('inf')", "a finite number"),
    "rank": ("label BETWEEN 0 AND 31 AND label % 1 = 0", "a whole number from 0 to 31"),
}


@dataclass
class Outcome:
    device: str
    model: str
    """The path of a PipelineModel, which takes the prepared rows."""
    rows: dict[str, int] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)
    metrics: dict[str, float] = field(default_factory=dict)
    """On the held-out rows, by the model as it was loaded again."""
    by_depth: dict[int, float] = field(default_factory=dict)
    """Cross-validation's mean of the first metric, for each `max_depth`."""
    unread: list[str] = field(default_factory=list)
    """The files beside a given split that are on neither side of it."""

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[stage] = time.perf_counter() - start

    def __str__(self) -> str:
        first = next(iter(self.metrics))
        depths = ", ".join(f"{depth}: {value:.4f}" for depth, value in self.by_depth.items())
        lines = [
            f"Trained on the {self.device}. Rows: "
            + ", ".join(f"{count:,} {part}" for part, count in self.rows.items()),
            *[f"Not read, as neither train nor test: {', '.join(self.unread)}"] * bool(self.unread),
            "Seconds: " + ", ".join(f"{stage} {x:.1f}" for stage, x in self.seconds.items()),
            *[f"Cross-validated {first} by max_depth: {depths}"] * bool(depths),
            *(f"{name}: {value:.4f}" for name, value in self.metrics.items()),
        ]
        return "\n".join(lines)


def run(
    spark: SparkSession,
    recipe: Recipe,
    path: str | None,
    output: str,
    *,
    workers: int = 1,
    folds: int = 0,
    device: str = "auto",
    delimiter: str | None = None,
    encoding: str = "UTF-8",
    parameters: Mapping[str, Any] | None = None,
) -> Outcome:
    """Writes `prepared` and `model` in the new folder `output`, which executors must reach.

    With no `path` it generates a sample. `folds` cross-validates the trees' depth first.
    """
    if folds:
        options.integer("folds", folds, 2)
    on_gpu = resources.use_gpu(spark, device, options.integer("workers", workers, 1))
    folder = Location.of(output)
    if folder.listing():
        raise ValueError(f"{folder} is not empty. Name a new folder.")
    if path is None:
        sample = folder / recipe.sample_name
        sample.write("\n".join([*recipe.sample(np.random.default_rng(0)), ""]).encode())
        path = str(sample)
    outcome = Outcome("GPU" if on_gpu else "CPU", (folder / "model").uri)

    with outcome.timing("ETL"):
        source = Source(spark, path, delimiter, encoding)
        prepared, dropped = _plausible(recipe.prepare(source), recipe.plausible)
        if HELD_OUT in prepared.columns:
            outcome.unread = reading.beside_split(source)
        features = [name for name in prepared.columns if name not in (LABEL, UNIT, HELD_OUT)]
        _split(prepared).write.parquet((folder / "prepared").uri)
        rows = spark.read.parquet((folder / "prepared").uri)
        outcome.rows = _checked_counts(rows, recipe.task, features, dropped)
        if {UNIT, HELD_OUT} <= set(prepared.columns):
            _check_apart(rows)
        train, test = rows.where(~rows[HELD_OUT]), rows.where(rows[HELD_OUT])
        texts = [name for name, kind in rows.dtypes if name in features and kind == "string"]
        stages: list[Any] = []
        if texts:
            columns = (texts >> Categorify()) + [n for n in rows.columns if n not in texts]
            stages.append(Workflow(columns, work_dir=(folder / "work").uri).fit(train))
            train = stages[0].transform(train)

    settings = {"verbose": False, **recipe.parameters, **(parameters or {})}
    settings["device"] = "cuda" if on_gpu else "cpu"
    estimator = _estimator(recipe.task, features_col=features, num_workers=workers, **settings)
    with outcome.timing("cross-validation and training" if folds else "training"):
        if folds:
            model, outcome.by_depth = _cross_validate(estimator, recipe.task, train, folds)
        else:
            model = estimator.fit(train)
    with outcome.timing("saving and loading"):
        PipelineModel([*stages, model]).save(outcome.model)
        loaded = PipelineModel.load(outcome.model)
    with outcome.timing("scoring"):
        outcome.metrics = _score(loaded.transform(test), recipe.task)
    return outcome


def _plausible(df: DataFrame, condition: str | None) -> tuple[DataFrame, int]:
    """The rows that meet it, and the count of the others."""
    if not condition:
        return df, 0
    return df.where(condition), df.where(f"({condition}) IS NOT TRUE").count()


def _split(df: DataFrame) -> DataFrame:
    """By a hash, so that no partitioning changes it. With no unit, equal rows are one."""
    if UNIT not in df.columns:
        # xxhash64 skips a NULL, so each value follows its position.
        places = enumerate(name for name in df.columns if name != HELD_OUT)
        df = df.withColumn(UNIT, F.xxhash64(*(x for i, n in places for x in (F.lit(i), df[n]))))
    if HELD_OUT not in df.columns:
        df = df.withColumn(
            HELD_OUT, F.pmod(F.xxhash64(UNIT, F.lit(1)), F.lit(_HELD_OUT_ONE_IN)) == 0
        )
    flags = {
        name: df[name].cast("int")
        for name, kind in df.dtypes
        if kind == "boolean" and name != HELD_OUT
    }
    # XGBoost wants a query's id as an integer.
    return df.withColumns(flags | {_QUERY: F.pmod(F.xxhash64(UNIT), F.lit(2**31)).cast("int")})


def _checked_counts(
    rows: DataFrame, task: str, features: list[str], dropped: int
) -> dict[str, int]:
    test, wanted = _LABELS[task]
    train, held_out, wrong, nameless, alike = rows.selectExpr(
        f"count_if(NOT {HELD_OUT})",
        f"count_if({HELD_OUT})",
        f"count_if(NOT coalesce({test}, false))",
        f"count_if({UNIT} IS NULL)",
        "min(label) = max(label)",
    ).collect()[0]
    if wrong:
        raise ValueError(f"each label must be {wanted}, and {wrong:,} are not.")
    if nameless:
        raise ValueError(f"{nameless:,} rows have no id for their query or loan.")
    if not (train and held_out and features):
        raise ValueError(
            f"it gives {len(features)} features, {train} usable rows to train on and {held_out} to "
            "hold out." + f" {dropped:,} more are implausible." * bool(dropped)
        )
    if alike:
        raise ValueError("every row has the same label.")
    counts = {"for training": train, "held out": held_out}
    return counts | ({"left out as implausible": dropped} if dropped else {})


def _check_apart(rows: DataFrame) -> None:
    sides = rows.groupBy(UNIT).agg(F.count_distinct(HELD_OUT).alias("sides"))
    if both := sides.where("sides > 1").count():
        raise ValueError(f"{both:,} queries or loans are in both its train and its test files.")


def _estimator(task: str, **settings: Any) -> Any:
    from xgboost import spark

    if task == "rank":
        return spark.SparkXGBRanker(qid_col=_QUERY, **settings)
    kind = spark.SparkXGBClassifier if task == "classify" else spark.SparkXGBRegressor
    return kind(**settings)


def _cross_validate(
    estimator: Any, task: str, train: DataFrame, folds: int
) -> tuple[Any, dict[int, float]]:
    evaluator = {
        "classify": metrics.MetricEvaluator(metricName="auc"),
        "regress": RegressionEvaluator(metricName="rmse"),
        "rank": metrics.MetricEvaluator(metricName="ndcg@10", scoreCol="prediction", groupCol=UNIT),
    }[task]
    grid = ParamGridBuilder().addGrid(estimator.max_depth, _DEPTHS).build()
    fold = F.pmod(F.xxhash64(UNIT, F.lit(2)), F.lit(folds)).cast("int")
    validator = CrossValidator(
        estimator=estimator,
        estimatorParamMaps=grid,
        evaluator=evaluator,
        numFolds=folds,
        foldCol=_FOLD,
    )
    found = validator.fit(train.withColumn(_FOLD, fold))
    return found.bestModel, dict(zip(_DEPTHS, map(float, found.avgMetrics), strict=True))


def _score(scored: DataFrame, task: str) -> dict[str, float]:
    margin = (
        vector_to_array(F.col("rawPrediction"))[1] if task == "classify" else F.col("prediction")
    )
    rows = scored.select(LABEL, UNIT, "prediction", margin.alias("score")).localCheckpoint()
    if task == "rank":
        names = {"NDCG@10": "ndcg@10", "MAP": "map", "MRR": "mrr"}
        found = metrics.evaluate(rows, group=UNIT, metrics=list(names.values()))
        return dict(zip(names, found.values(), strict=True))
    if task == "regress":
        errors = "sqrt(mean(pow(score - label, 2))) AS RMSE", "mean(abs(score - label)) AS MAE"
        return rows.selectExpr(*errors).collect()[0].asDict()
    auc, area = metrics.evaluate(rows, metrics=["auc", "aucpr"]).values()
    shares = rows.selectExpr("mean(int(prediction = label))", "mean(label)").collect()[0]
    return {"ROC AUC": auc, "PR AUC": area, "accuracy": shares[0], "share of positives": shares[1]}
