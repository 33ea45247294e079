"""Data that has its features already: LIBSVM text, or a table with a column `label`."""

from __future__ import annotations

from functools import partial
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import BooleanType, NumericType, StringType

from twinudf.ml.boosting import reading
from twinudf.ml.boosting.recipe import HELD_OUT, LABEL, UNIT, Recipe, Source
from twinudf.spark import files

MAX_FEATURES = 2000

# A feature of such a name would decide the split, or XGBoost would take it for its own column.
_RESERVED = (UNIT, HELD_OUT, "prediction", "probability", "qid", "values", "weight")

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_LINE = rf"^{_NUMBER}(?: qid:\S+)?(?: \d{{1,9}}:{_NUMBER})*+$"
# Also 1,5 and $12, (3), 45% or 1.5 kg, which `typed` then refuses. As categories they would pass.
_AMOUNT = r"[-+\u2212(]?\p{Sc}?\h?[.,]?\d[\d.,'\h]*[-%)\p{Sc}]?"
_LIKE_A_NUMBER = rf"^(?:{_NUMBER}|{_AMOUNT}|-?\d+[.,]\d+\h?\p{{L}}+)$"
_LIBSVM_START = r"\s*[^\s,;|]+\s+(qid|\d+):"


def _prepare(source: Source, *, queries: bool) -> DataFrame:
    def read(part: Source) -> DataFrame:
        df = _libsvm(part) if reading.starts_with(part, _LIBSVM_START) else _table(part)
        ids = {"qid": ["query", "query_id", "group"]} if queries else {}
        names = {LABEL: ["class", "target", "relevance"], **ids}
        taken = {reading.name_of(df, ours, others) for ours, others in names.items()}
        features = {n + "_" * (n in _RESERVED): [n] for n in df.columns if n not in taken}
        return reading.renamed(df, names | features).withColumnsRenamed(dict.fromkeys(ids, UNIT))

    df = reading.by_part(source, read)
    numbers = [] if reading.is_parquet(source) else _numbers(df)
    return files.typed(df, dict.fromkeys([LABEL, *numbers], "DOUBLE"))


def _libsvm(source: Source) -> DataFrame:
    """An index that a line lacks is missing, as it is when XGBoost reads such a file."""
    spaced = F.regexp_replace(F.regexp_replace("value", "#.*", ""), r"[\s\h]+", " ")
    plain = F.trim(F.regexp_replace(spaced, r" 0+(?=\d+:)", " "))  # the index 07 is 7
    text = reading.lines(source).select(plain.alias("line")).where("line != ''")
    pairs = "str_to_map(substring(line, instr(line || ' ', ' ') + 1), ' ', ':')"
    indexes = F.regexp_extract_all("line", F.lit(r" (\d{1,9}):")).cast("array<int>")
    bad, last, has_ids = text.select(
        F.count_if(~F.col("line").rlike(_LINE)),
        F.max(F.array_max(indexes)),
        F.bool_and(F.col("line").contains(" qid:")),
    ).collect()[0]
    if bad:
        raise ValueError(f"{bad:,} lines are not LIBSVM's `label [qid:id] index:value ...`.")
    if (last or 0) > MAX_FEATURES:
        raise ValueError(f"it has the index {last:,}, and the most is {MAX_FEATURES:,}.")
    rows = text.selectExpr(f"substring_index(line, ' ', 1) AS {LABEL}", f"{pairs} AS pairs")
    values = [f"CAST(pairs['{i}'] AS FLOAT) AS {reading.SPARSE}{i}" for i in range((last or 0) + 1)]
    return rows.selectExpr(LABEL, *["pairs['qid'] AS qid"] * has_ids, *values)


def _table(source: Source) -> DataFrame:
    df = reading.table(source)
    for field in df.schema:
        if not isinstance(field.dataType, StringType | NumericType | BooleanType):
            raise TypeError(f"the column {field.name!r} holds neither numbers nor text.")
    return df


def _numbers(df: DataFrame) -> list[str]:
    """The features in text of which most values are numbers. The others are categories."""
    texts = [name for name, kind in df.dtypes if kind == "string" and name not in (LABEL, UNIT)]
    shares = [F.mean(files.present(name).rlike(_LIKE_A_NUMBER).cast("int")) for name in texts]
    found = df.select(shares).collect()[0] if texts else []
    return [name for name, share in zip(texts, found, strict=True) if share is None or share > 0.5]


def _mushrooms(random: Any) -> list[str]:
    """Six traits of five values each, one-hot. Two of them tell the poisonous."""
    lines = []
    for traits in random.integers(5, size=(4000, 6)):
        hot = " ".join(f"{5 * place + trait + 1}:1" for place, trait in enumerate(traits))
        lines.append(f"{int(traits[0] < 2 or traits[3] == 4)} {hot}")
    return lines


def _searches(random: Any) -> list[str]:
    lines = []
    for query in range(400):
        for x in random.normal(size=(20, 5)):
            grade = min(max(int(x[0] + x[1] * x[2] + random.normal(0, 0.5)), 0), 4)
            values = " ".join(f"{index}:{value:.3f}" for index, value in enumerate(x, 1))
            lines.append(f"{grade} qid:{query} {values}")
    return lines


AGARICUS = Recipe("classify", partial(_prepare, queries=False), _mushrooms, "mushrooms.txt")
RANKING = Recipe("rank", partial(_prepare, queries=True), _searches, "searches.txt")
