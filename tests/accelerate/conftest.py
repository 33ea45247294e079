import pytest

import twinudf
from twinudf.spark.state import activate


@pytest.fixture
def fast(spark):
    """A session with a report of its own, which compiles every UDF however small its query."""
    session = twinudf.accelerate(spark.newSession())
    session.conf.set("spark.twinudf.minInputBytes", 0)
    activate(session)
    yield session
    activate(spark)
