import pytest

from twinudf.spark.state import version_of


@pytest.fixture(params=[False, True], ids=["pickle", "arrow"])
def arrow(request, spark):
    if request.param and version_of(spark) < (4, 1):
        pytest.skip("before Spark 4.1 an Arrow UDF passes through pandas, and stays Python")
    return request.param
