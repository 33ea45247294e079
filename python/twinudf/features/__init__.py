"""Feature engineering for recommenders: fitted in Spark, and applied there or with no Spark.

Each layer imports only those below it:

    spark        workflows as stages of Spark ML, and `write_parquet`
    workflow     `Workflow`
    saving       the saved format
    engines      run the steps, in Spark or in memory
    fitting      the passes over the data, folds and profiles, for either engine
    ops          the operators
    udfs         users' own functions
    graph        steps and their order, and the protocols that the engines implement
    inputs       users' tables, DataFrames and SQL expressions
    schema       what is known of each column
    storage      a workflow's own tables, and folders
    arrays, sql  the twin pieces that operators are built from
    datatypes    column types
"""

from twinudf.extras import require

require("twinudf.features", "features")

from twinudf.features.graph.nodes import Columns
from twinudf.features.ops.categorify import Categorify
from twinudf.features.ops.columns import (
    AddMetadata,
    AddProperties,
    AddTags,
    Rename,
    TagAsItemFeatures,
    TagAsItemID,
    TagAsUserFeatures,
    TagAsUserID,
)
from twinudf.features.ops.filters import Dropna, Filter
from twinudf.features.ops.functions import LambdaOp
from twinudf.features.ops.hashes import HashBucket, HashedCross
from twinudf.features.ops.joins import JoinExternal
from twinudf.features.ops.lists import ListSlice
from twinudf.features.ops.missing import FillMedian, FillMissing
from twinudf.features.ops.numbers import Bucketize, Clip, LogOp, Normalize, NormalizeMinMax
from twinudf.features.ops.sequences import DifferenceLag, Groupby
from twinudf.features.ops.similarity import ColumnSimilarity
from twinudf.features.ops.sizes import DropLowCardinality, ReduceDtypeSize, ValueCount
from twinudf.features.ops.statistics import JoinGroupby, TargetEncoding
from twinudf.features.schema import Field, Schema, Tags
from twinudf.features.spark.output import write_parquet
from twinudf.features.workflow import Workflow

__all__ = [
    "AddMetadata",
    "AddProperties",
    "AddTags",
    "Bucketize",
    "Categorify",
    "Clip",
    "ColumnSimilarity",
    "Columns",
    "DifferenceLag",
    "DropLowCardinality",
    "Dropna",
    "Field",
    "FillMedian",
    "FillMissing",
    "Filter",
    "Groupby",
    "HashBucket",
    "HashedCross",
    "JoinExternal",
    "JoinGroupby",
    "LambdaOp",
    "ListSlice",
    "LogOp",
    "Normalize",
    "NormalizeMinMax",
    "ReduceDtypeSize",
    "Rename",
    "Schema",
    "TagAsItemFeatures",
    "TagAsItemID",
    "TagAsUserFeatures",
    "TagAsUserID",
    "Tags",
    "TargetEncoding",
    "ValueCount",
    "Workflow",
    "write_parquet",
]


def _stage_class(is_fitted: bool) -> type[Workflow]:
    from twinudf.features.spark import stages

    return stages.WorkflowModel if is_fitted else stages.WorkflowEstimator


Workflow._stage_class = _stage_class
