import math

import pyarrow as pa
import pytest


@pytest.fixture
def both(frame):
    """A workflow's columns, which must be the same from Spark and from Arrow. Where Spark may
    reorder the rows, the workflow passes a column `row` through."""

    def run(workflow, columns, **options):
        result = workflow.transform(frame(columns), **options)
        rows = (result.orderBy("row") if "row" in result.columns else result).collect()
        local = workflow.transform(pa.table(columns), **options)
        assert result.columns == local.column_names
        assert [types_of(field.dataType) for field in result.schema] == local.schema.types
        in_spark = {name: [row[name] for row in rows] for name in result.columns}
        assert comparable(in_spark) == comparable(local.to_pydict())
        return local.to_pydict()

    return run


def types_of(spark_type):
    from twinudf.features.datatypes import from_json

    return from_json(spark_type.jsonValue(), "")


def comparable(value):
    if isinstance(value, dict):
        return {key: comparable(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(comparable, value))
    return "NaN" if isinstance(value, float) and math.isnan(value) else value
