"""Criteo's click logs: a label, 13 counts and 26 hashed categories on each tab-separated line."""

from __future__ import annotations

from pyspark.sql import DataFrame, SparkSession

from twinudf import features as ops
from twinudf.spark import files

LABEL = "label"
CONTINUOUS = [f"I{i}" for i in range(1, 14)]
CATEGORICAL = [f"C{i}" for i in range(1, 27)]
THRESHOLD = 15

# Roughly the terabyte logs', with the largest cut to ten million.
_CARDINALITIES = [
    *(10_000_000, 36_000, 17_000, 7_400, 20_000, 3, 7_100, 1_400, 60, 10_000_000, 1_300_000),
    *(310_000, 10, 2_200, 11_000, 120, 4, 970, 14, 10_000_000, 7_300_000, 10_000_000, 420_000),
    *(12_000, 100, 36),
]
_ZIPF = 1.1


def workflow_columns(threshold: int = THRESHOLD) -> ops.Columns:
    categories = CATEGORICAL >> ops.Categorify(freq_threshold=threshold)
    counts = CONTINUOUS >> ops.FillMissing() >> ops.Clip(min_value=0) >> ops.LogOp()
    label = [LABEL] >> ops.AddTags(ops.Tags.TARGET)
    return categories + (counts >> ops.Normalize(out_dtype="float32")) + label


def read(spark: SparkSession, path: str) -> DataFrame:
    """A file or a folder of the logs, compressed or not, or of Parquet with these columns."""
    found = files.Listing.of(spark, path)
    if "parquet" in found.formats():
        return files.read(spark, path)
    types = (
        {LABEL: "INT"} | dict.fromkeys(CONTINUOUS, "LONG") | dict.fromkeys(CATEGORICAL, "STRING")
    )
    first = found.load("text").where(r"value RLIKE '\\S'").first()
    if first and (count := first.value.count("\t") + 1) != len(types):
        raise ValueError(
            f"Criteo's lines have {len(types)} fields with tabs between them, and no header or "
            f"title above. Its first line has {count}."
        )
    schema = ", ".join(map(" ".join, types.items()))
    trim = {"ignoreLeadingWhiteSpace": True, "ignoreTrailingWhiteSpace": True}
    return found.load("csv", schema, sep="\t", **trim)


def generate(spark: SparkSession, rows: int, *, seed: int = 0) -> DataFrame:
    """Zipf values, some missing, and clicks that depend on a few of them."""

    def uniform(name: str) -> str:
        return f"(shiftrightunsigned(xxhash64(id, {seed:d}, '{name}'), 11) / {2**53}D)"

    def count(place: int, name: str) -> str:
        value = (
            f"CAST(pow({uniform(name)} + 1e-5D, -{0.4 + place / 20}D) AS LONG) - {1 + place % 2}"
        )
        return f"IF({uniform('no ' + name)} < {place % 5 / 10}D, NULL, {value}) AS {name}"

    def category(place: int, name: str) -> str:
        span = (_CARDINALITIES[place] + 1) ** (1 - _ZIPF) - 1
        rank = f"CAST(pow(1 + {span}D * {uniform(name)}, {1 / (1 - _ZIPF)}D) AS LONG)"
        value = f"lower(lpad(hex(({rank} * 2654435761L + {place}L) % {2**32}L), 8, '0'))"
        return f"IF({uniform('no ' + name)} < {place % 3 / 50}D, NULL, {value}) AS {name}"

    columns = [count(*pair) for pair in enumerate(CONTINUOUS)]
    columns += [category(*pair) for pair in enumerate(CATEGORICAL)]
    effects = " + ".join(f"pmod(hash({name}), 100) / 60D" for name in ("C2", "C9", "C16"))
    logit = f"{effects} + log1p(greatest(I1, 0)) - 6.5D"
    click = f"CAST({uniform(LABEL)} < 1 / (1 + exp(-({logit}))) AS INT) AS {LABEL}"
    parts = max(rows // 1_000_000, min(rows // 50_000, 16), 1)
    table = spark.range(rows, numPartitions=parts).selectExpr("id", *columns)
    return table.selectExpr(click, *CONTINUOUS, *CATEGORICAL)
