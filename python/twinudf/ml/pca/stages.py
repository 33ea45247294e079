"""PCA as a Spark ML estimator and model. Saved pipelines hold these classes' names."""

from __future__ import annotations

import io
import json
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.errors import AnalysisException
from pyspark.ml import Estimator, Model
from pyspark.ml.functions import array_to_vector, vector_to_array
from pyspark.ml.linalg import DenseMatrix, DenseVector, VectorUDT
from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.param.shared import HasInputCol, HasOutputCol
from pyspark.ml.util import DefaultParamsReadable, DefaultParamsReader
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, FloatType, NumericType

from twinudf.deploy.machine import check_device
from twinudf.features.ops import options
from twinudf.features.schema import check_present
from twinudf.features.spark.stage_writer import ParamsWritable, StageWriter
from twinudf.features.storage.locations import Location
from twinudf.metrics.spark.columns import column_named
from twinudf.ml.pca import distributed, scatter

_DATA, _VERSION = "components.parquet", b"1"


class _Params(HasInputCol, HasOutputCol, ParamsWritable):
    k = Param(Params._dummy(), "k", "the number of components", TypeConverters.toInt)
    device = Param(Params._dummy(), "device", "auto, cpu or gpu", TypeConverters.toString)

    def __init__(self) -> None:
        super().__init__()
        self._setDefault(device="auto")

    def getK(self) -> int:
        return int(self.getOrDefault(self.k))

    def setInputCol(self, value: str) -> Any:
        return self._set(inputCol=value)

    def setOutputCol(self, value: str) -> Any:
        return self._set(outputCol=value)

    def _device(self) -> str:
        device: str = self.getOrDefault(self.device)
        check_device(device)
        return device

    def _arrays(self, df: DataFrame) -> tuple[Column, bool]:
        """The input as arrays of floats or doubles, and whether it is vectors."""
        if not self.isDefined(self.inputCol):
            raise ValueError("PCA needs inputCol.")
        name = self.getInputCol()
        column = column_named(name) if name in df.columns else F.col(name)
        try:
            kind = df.select(column).schema[0].dataType
        except AnalysisException:
            check_present([name], df.columns)
            raise
        if self.getOutputCol() in df.columns:
            raise ValueError(f"PCA: the data already has the column {self.getOutputCol()!r}.")
        if isinstance(kind, VectorUDT):
            return F.when(column.isNotNull(), vector_to_array(column)), True
        if not (isinstance(kind, ArrayType) and isinstance(kind.elementType, NumericType)):
            raise TypeError(
                f"PCA: {name!r} must hold vectors or arrays of numbers, got {kind.simpleString()}."
            )
        return column if kind.elementType == FloatType() else column.cast("array<double>"), False


class PCAModel(Model, _Params, DefaultParamsReadable["PCAModel"]):
    """Like Spark's, it projects rows without centring them. Subtract `mean @ pc` to centre them.

    Vectors give vectors, and arrays give arrays of doubles.
    """

    def __init__(self, components: Any = None, shares: Any = None, mean: Any = None) -> None:
        super().__init__()
        self._components, self._shares, self._mean = components, shares, mean

    @property
    def pc(self) -> DenseMatrix:
        """A column for each component, whose largest element is positive."""
        rows, columns = self._components.shape
        return DenseMatrix(rows, columns, self._components.ravel("F"))

    @property
    def explainedVariance(self) -> DenseVector:
        """Each component's share of the variance."""
        return DenseVector(self._shares)

    @property
    def mean(self) -> DenseVector:
        return DenseVector(self._mean)

    def _transform(self, dataset: DataFrame) -> DataFrame:
        arrays, is_vector = self._arrays(dataset)
        placement = distributed.Placement.of(dataset.sparkSession, self._device())
        result = distributed.projected(arrays, self._components, placement)
        if is_vector:
            result = F.when(result.isNotNull(), array_to_vector(result))
            result = result.alias("y", metadata={"ml_attr": {"num_attrs": len(self._shares)}})
        return dataset.withColumn(self.getOutputCol(), result)

    def write(self) -> StageWriter:
        return _Writer(self)

    @classmethod
    def read(cls) -> _Reader:
        return _Reader(cls)


class PCA(Estimator[PCAModel], _Params, DefaultParamsReadable["PCA"]):
    """Stands in for `pyspark.ml.feature.PCA`, on a column of vectors or of arrays."""

    def __init__(
        self,
        *,
        k: int | None = None,
        inputCol: str | None = None,
        outputCol: str | None = None,
        device: str | None = None,
    ) -> None:
        super().__init__()
        self.setParams(k=k, inputCol=inputCol, outputCol=outputCol, device=device)

    def setParams(self, **params: Any) -> PCA:
        return self._set(**{name: value for name, value in params.items() if value is not None})

    def setK(self, value: int) -> PCA:
        return self._set(k=value)

    def _fit(self, dataset: DataFrame) -> PCAModel:
        if not self.isDefined(self.k):
            raise ValueError("PCA needs k.")
        vectors = dataset.select(self._arrays(dataset)[0].alias("x"))
        first = vectors.where("x IS NOT NULL").select(F.size("x")).head(1)
        if not first:
            raise ValueError("PCA needs two rows or more, and there are none.")
        width = options.integer("PCA: the vectors' size", first[0][0], 1, scatter.MAX_DIMENSIONS)
        k = options.integer("PCA: k", self.getK(), 1, width)
        found = distributed.scatter_of(vectors, width, self._device())
        if found.rows < 2:
            raise ValueError("PCA needs two rows or more, and there is one.")
        model = PCAModel(*scatter.components(found, k), found.mean)
        return self._copyValues(model._resetUid(self.uid))


class _Writer(StageWriter):
    def save_data(self, folder: Location, described: str) -> None:
        """The first row is the mean, and each of the others a component. The Params are in this
        file too, so that a load never pairs them with another save's components."""
        model = self.instance
        assert isinstance(model, PCAModel)
        if _DATA in folder.listing() and not _is_ours(folder / _DATA):
            raise FileExistsError(f"{folder / _DATA} is not a model's. Move it, or save elsewhere.")
        rows = {"values": [model._mean, *model._components.T], "share": [None, *model._shares]}
        content = io.BytesIO()
        table = pa.table(rows, metadata={"version": _VERSION, "stage": described})
        pq.write_table(table, content, write_page_checksum=True)
        (folder / _DATA).replace(content.getvalue())


def _is_ours(file: Location) -> bool:
    try:
        schema = pq.read_schema(pa.BufferReader(file.read()))
    except pa.ArrowInvalid:
        return False
    return schema.names == ["values", "share"] and b"version" in (schema.metadata or {})


class _Reader(DefaultParamsReader[PCAModel]):
    def load(self, path: str) -> PCAModel:
        if _DATA not in Location.of(path).listing():
            raise ValueError(
                f"{path} holds no PCAModel of twinudf's. Spark's own have another form."
            )
        model = super().load(path)
        if not isinstance(model, PCAModel):
            raise TypeError(f"{path} holds a {type(model).__name__}, not a PCAModel.")
        content = pa.BufferReader((Location.of(path) / _DATA).read())
        table = pq.ParquetFile(content, page_checksum_verification=True).read()
        notes = table.schema.metadata or {}
        if notes.get(b"version") != _VERSION:
            raise ValueError(f"The model in {path} comes from a newer twinudf. Upgrade twinudf.")
        if b"stage" in notes:
            described = json.loads(notes[b"stage"])
            model = PCAModel()._resetUid(described["uid"])
            self.getAndSetParams(model, described)
        model._mean, *components = table["values"].to_numpy()
        model._components, model._shares = np.stack(components, 1), table["share"][1:].to_numpy()
        return model
