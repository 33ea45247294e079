"""A job as teams write them: several modules, few hints, and effects as it is imported."""

import sys

import pytest

from twinudf.commands.check.command import main

PACKAGE = {
    "run.py": """
        import sys
        from pathlib import Path

        from pyspark.sql import SparkSession

        from shop import pipeline

        Path("ran").touch()

        if __name__ == "__main__":
            spark = SparkSession.builder.appName("shop").getOrCreate()
            pipeline.run(spark, sys.argv[1])
        """,
    "src/shop/__init__.py": "open('imported', 'w').close()",
    "src/shop/config.py": """
        import os
        import re

        VAT = 0.2
        COUNTRIES = {"DE": "Germany", "FR": "France"}
        CODES = {name.lower(): code for code, name in COUNTRIES.items()}
        SPACES = re.compile(r"\\s+")
        SALT = os.environ["SALT"]
        """,
    "src/shop/schemas.py": """
        from pyspark.sql import types as T

        ORDERS = T.StructType(
            [T.StructField(name, T.StringType()) for name in ("email", "country", "note")]
        ).add("quantity", T.IntegerType()).add("price", T.DecimalType(10, 2))
        NAME = T.StructType([T.StructField("first", T.StringType()),
                             T.StructField("last", T.StringType())])
        """,
    "src/shop/text/__init__.py": "from .cleaning import squeeze",
    "src/shop/text/cleaning.py": """
        import shlex
        import logging

        from ..config import SPACES

        log = logging.getLogger(__name__)

        def squeeze(text):
            return SPACES.sub(" ", text).strip()

        def parse_count(text):
            try:
                return int(text.replace(",", ""))
            except ValueError:
                log.warning("bad count")
                return None

        def render(text):
            if text.startswith("<"):
                return shlex.split(text)
            return shlex.quote(text)
        """,
    "src/shop/udfs.py": """
        import hashlib

        import pandas as pd
        import pyspark.sql.functions as sf
        import twinudf
        from pyspark.sql.functions import pandas_udf, udf as spark_udf
        from slugify import slugify

        from . import config, schemas
        from .text import cleaning, squeeze

        @sf.udf(returnType=schemas.NAME)
        def split_name(name):
            first, _, last = squeeze(name).partition(" ")
            return first, last

        @spark_udf
        def country_name(code):
            return config.COUNTRIES.get(code, "other")

        @twinudf.udf("double")
        def gross(net):
            return net * (1 + config.VAT) if net > 0 else 0.0

        @sf.udf("string")
        def pseudonym(email):
            return hashlib.sha256((config.SALT + email).encode()).hexdigest()

        @sf.udf("string")
        @twinudf.keep_python
        def audited(text):
            print(text)
            return text

        @pandas_udf("double")
        def zscore(values: pd.Series) -> pd.Series:
            return (values - values.mean()) / values.std()

        count = spark_udf(cleaning.parse_count, "long")
        rendered = spark_udf(cleaning.render)
        slug = spark_udf(lambda title: slugify(title))
        is_large = spark_udf(lambda amount: amount > 100, "boolean")

        def bucketer(width):
            return sf.udf(lambda value: value // width, "int")
        """,
    "src/shop/pipeline.py": """
        from pyspark.sql import functions as F

        from shop import udfs
        from shop.config import CODES
        from shop.schemas import ORDERS

        def enrich(orders):
            dozens = udfs.bucketer(12)
            return (
                orders.withColumn("dozens", dozens("quantity"))
                .withColumn("large", udfs.is_large(F.col("price")))
                .withColumn("gross", udfs.gross(F.col("price").cast("double")))
            )

        def summarize(frame):
            return frame.head(1)

        def run(spark, path):
            spark.udf.register("country_code", lambda name: CODES.get(name.lower()))
            orders = spark.read.schema(ORDERS).option("header", True).csv(path)
            enriched = orders.filter("quantity > 0").transform(enrich)
            enriched.groupBy("country").applyInPandas(summarize, enriched.schema).show()
        """,
    ".venv/lib/other.py": "udf(lambda s: print(s))",
    "env/pyvenv.cfg": "",
    "env/lib/other.py": "udf(lambda s: print(s))",
}
EXPECTED = {
    "split_name": ("compiles", "name is string"),
    "country_name": ("compiles", "code is string"),
    "country_code": ("compiles", "name is string"),
    "gross": ("compiles", "net is double"),
    "dozens": ("compiles", "value is integer"),
    "parse_count": ("compiles", "cleaning.py:"),
    "render": ("python", "shlex.split"),
    "is_large": ("compiles", "decimal(10,2)"),
    "audited": ("python", "opted out"),
    "zscore": ("python", "other rows of the batch"),
    "summarize": ("unjudged", "applyInPandas"),
    "pseudonym": ("unjudged", "`config.SALT` is known only when the job runs"),
    "slug": ("unjudged", "`slugify` comes from slugify"),
}


@pytest.mark.parametrize("path", [".", "run.py", "src/shop"])
def test_every_udf_is_found_and_nothing_runs(check, tmp_path, path):
    checked = check(PACKAGE, path)
    assert checked.places == {name: place for name, (place, _) in EXPECTED.items()}
    assert len(checked.udfs) == len(EXPECTED)
    for name, (_, phrase) in EXPECTED.items():
        assert phrase in checked.text(name)
    assert "shlex.quote" in checked.text("render")
    assert checked.status == 1
    assert "not listed: slugify." in checked.errors
    assert not {"ran", "imported"} & {file.name for file in tmp_path.iterdir()}
    assert "shop" not in sys.modules


def test_the_report_as_text(check, capsys):
    check(PACKAGE, "src/shop/config.py")
    main(["run.py"])
    lines = capsys.readouterr().out.splitlines()
    assert "7 can be compiled, 3 left in Python, 3 not judged" in lines[0]
    assert ["split_name", "src/shop/udfs.py:13", "compiles"] in map(str.split, lines)
