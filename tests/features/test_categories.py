"""Ids and hashes."""

import datetime
import random
import re
from collections import Counter
from math import nan

import pyarrow as pa
import pytest

import twinudf
from support.inputs import strings
from twinudf import features as ops
from twinudf.features import Workflow
from twinudf.spark import jar, plans

SMALL_AND_LARGE = pytest.mark.parametrize("broadcast_bytes", [1 << 20, 0])


def ranked(values, least=1):
    counts = Counter(value for value in values if value is not None)
    return sorted((v for v in counts if counts[v] >= least), key=lambda v: (-counts[v], v))


@pytest.mark.smoke
def test_the_layout_of_ids(frame, both):
    train = {
        "row": range(7),
        "s": ["b", "a", "c", "c", None, "é", "Z"],
        "i": pa.array([5, 5, -1, 7, None, 7, 7], pa.int32()),
        "x": [0.0, -0.0, nan, None, 2.5, 2.5, 2.5],
        "l": [["a", "q"], ["q", None], [], None, ["q"], ["c"], ["c"]],
    }
    columns = [
        ["s", "x"] >> ops.Categorify(),
        ["i"] >> ops.Categorify(freq_threshold=2),
        ["s"] >> ops.Categorify(max_size=5) >> ops.Rename(name="top"),
        ["s"] >> ops.Categorify(vocabs={"s": ["é", "new"]}) >> ops.Rename(name="given"),
        [["s", "l"]] >> ops.Categorify() >> ops.Rename(postfix=" joint"),
        [["s", "i"]] >> ops.Categorify(encode_type="combo"),
        "row",
    ]
    workflow = Workflow(columns).fit(frame(train))
    found = both(workflow, train)
    assert found["s"] == [6, 5, 3, 3, 1, 7, 4]
    assert found["x"] == [4, 4, 1, 1, 3, 3, 3]
    assert found["i"] == [4, 4, 2, 3, 1, 3, 3]
    assert found["top"] == [2, 2, 3, 3, 1, 2, 4]
    assert found["given"] == [2, 2, 2, 2, 1, 3, 2]
    assert found["s joint"] == [7, 5, 3, 3, 1, 8, 6]
    assert found["l joint"] == [[5, 4], [4, 1], [], None, [4], [3], [3]]
    assert found["s_i"] == [5, 4, 6, 7, 1, 8, 3]

    schema = workflow.output_schema
    assert schema.embedding_sizes()["s"] == (8, 16)
    assert schema["l joint"].tags == {"categorical", "list"}
    assert [schema[name].cardinality for name in ("top", "given", "row")] == [5, 5, None]
    assert workflow.vocabulary("i").to_pydict() == {"id": [3, 4], "value": [7, 5]}

    new = {"row": [0, 1], "s": ["new", None], "i": [2**40, 5], "x": [1, 0], "l": [["z"], ["a"]]}
    found = both(workflow, new)
    assert [found[n] for n in ("s", "i", "x", "given", "s_i")] == [
        [2, 1],
        [2, 4],
        [2, 4],
        [4, 1],
        [2, 2],
    ]

    ids = workflow.transform(frame(train))
    back = workflow.inverse_transform(workflow.transform(pa.table(train)))
    assert [
        r.asDict(True) for r in workflow.inverse_transform(ids).orderBy("row").collect()
    ] == back.to_pylist()
    assert back["s"].to_pylist() == train["s"]
    assert back["l joint"].to_pylist() == train["l"]
    assert back["i"].equals(pa.chunked_array([[5, 5, None, 7, None, 7, 7]], pa.int32()))
    assert back["s_i"].to_pylist()[3:5] == [{"s": "c", "i": 7}, None]
    assert workflow.inverse_transform({"s": [0, 2, 3, 99]})["s"].to_pylist() == [
        None,
        None,
        "c",
        None,
    ]


@SMALL_AND_LARGE
def test_ids_ignore_partitions_and_stay_as_the_vocabulary_grows(
    frame, both, setting, broadcast_bytes
):
    setting("spark.sql.shuffle.partitions", "3")
    setting("spark.sql.adaptive.coalescePartitions.enabled", "false")
    rng = random.Random(0)
    first, second = (
        [
            rng.choice([None, *(f"{rng.choice('aé😀ￜ')}{rng.randrange(n)}" for _ in range(9))])
            for _ in range(400)
        ]
        for n in (40, 70)
    )
    columns = [
        ["s"] >> ops.Categorify(freq_threshold=3),
        ["s"] >> ops.Categorify(max_size=150) >> ops.Rename(name="top"),
    ]
    workflow = Workflow([*columns, "row"], broadcast_bytes=broadcast_bytes)
    earlier = workflow.fit(frame({"s": first, "row": range(400)}, files=4))
    workflow.partial_fit(frame({"s": second, "row": range(400)}))

    old, top = ranked(first, 3), ranked(first)
    assert earlier.vocabulary("s")["value"].to_pylist() == old
    grown = old + [value for value in ranked(first + second, 3) if value not in old]
    top += [value for value in ranked(first + second) if value not in top]
    assert len(top) > 147 > len(ranked(first))
    assert workflow.vocabulary("top")["value"].to_pylist() == top[:147]
    assert workflow.output_schema["s"].cardinality == 3 + len(grown)
    ids = {None: 1} | {value: number for number, value in enumerate(grown, 3)}
    found = both(workflow, {"s": second, "row": range(400)})
    assert found["s"] == [ids.get(value, 2) for value in second]


def test_a_large_vocabulary_stays_off_the_driver(spark, monkeypatch, tmp_path):
    def refuse(*arguments):
        raise AssertionError("the driver read a table")

    monkeypatch.setattr("twinudf.features.storage.tables.parse", refuse)
    monkeypatch.setattr("twinudf.features.saving.saved.parse", refuse)
    df = spark.range(5000).selectExpr("id AS row", "-id AS a")
    Workflow((["a"] >> ops.Categorify()) + "row", broadcast_bytes=999).fit(df).save(tmp_path)
    workflow = Workflow.load(tmp_path)
    workflow.save(tmp_path)  # over the files that it reads
    result = workflow.transform(df)
    assert result.where("a = 5002 - row").count() == workflow.vocabulary("a", spark).count() == 5000
    assert "Broadcast" not in result._jdf.queryExecution().executedPlan().toString()


def test_hashes_are_sparks(frame, both):
    rng = random.Random(1)
    table = {
        "s": strings([None, b"\xff", *(rng.randbytes(size) for size in range(70))]),
        "i": pa.array([None, -1, *range(70)], pa.int16()),
        "wide": [None, -1, *range(70)],
        "x": [None, nan, 0.0, -0.0, *(rng.random() for _ in range(68))],
        "b": [None, True, False] * 24,
        "day": [None, *(datetime.date(1960 + n, 1, 1) for n in range(71))],
        "time": pa.array([None, *range(71)], pa.timestamp("us", "UTC")),
    }
    names = list(table)
    table["l"] = [[n, None] for n in range(72)]
    columns = [
        [*names, "l"] >> ops.HashBucket(1000),
        [["i", "wide"], ["s", "x", "b"]] >> ops.HashedCross(2**31 - 1),
        ["s"] >> ops.Categorify(num_buckets=1000, vocabs={"s": ["a"]}) >> ops.Rename(name="unseen"),
        names >> ops.Categorify() >> ops.Rename(postfix=" id"),
    ]
    df = frame(table)
    found = both(Workflow(columns).fit(df), table)
    assert found["s"] == [row[0] for row in df.selectExpr("pmod(xxhash64(s), 1000)").collect()]
    assert found["i"] == found["wide"]
    assert found["x"][0] == found["x"][1] != found["x"][2] == found["x"][3]
    assert len(set(found["i_X_wide"])) == 72  # equal values do not cancel
    assert found["unseen"] == [1, *(2 + bucket for bucket in found["s"][1:])]
    assert sorted(found["s id"]) == [1, *range(3, 74)]


@pytest.mark.smoke
def test_a_small_vocabulary_needs_no_join(spark, frame, both):
    def names():
        return spark.sql("SHOW USER FUNCTIONS LIKE '*lookup*'").collect()

    long = "a key of over eight bytes"
    table = {"s": [long, long[:-1] + "z", "", None], "l": [[7, None, -1], [], None, [8]]}
    given = {"s": ["", long], "l": [-1, 7]}
    columns = [
        ["s", "l"] >> ops.Categorify(vocabs=given),
        ["l"] >> ops.Categorify(vocabs={"l": [-1]}, num_buckets=9) >> ops.Rename(name="hashed"),
    ]
    found = both(workflow := Workflow(columns), table)
    assert found["s"] == [4, 2, 3, 1]
    assert found["l"] == [[4, 1, 3], [], None, [2]]
    result = workflow.transform(frame(table))
    assert not re.search("Join|Exchange", plans.text_of(result))
    assert [(use.function, use.device) for use in twinudf.explain(result)] == [
        ("vocabulary_id", "gpu" if jar.plugin_is_on(spark) else "cpu")
    ]
    assert not names()


@pytest.mark.rapids_udf_example_native
def test_a_session_on_a_python_route_joins(workers_of):
    workflow = Workflow(["id"] >> ops.Categorify(vocabs={"id": [1]}))
    with workers_of("pandas", "cpu").active() as workers:
        result = workflow.transform(workers.spark.range(2))
        assert "Join" in plans.text_of(result)
        assert [row.id for row in result.collect()] == [2, 3]


@pytest.mark.parametrize("key", [b"\xff", "\ufffd".encode(), b"a"])
def test_invalid_text_keeps_its_id(spark, frame, key):
    """Spark evaluates a projection of VALUES itself, through a plain UDF."""
    df = spark.sql(f"SELECT * FROM VALUES (string(X'{key.hex()}')), (string(X'fe')) AS t(s)")
    workflow = Workflow(["s"] >> ops.Categorify(vocabs={"s": strings([key])}))
    assert [row.s for row in workflow.transform(df).collect()] == [3, 2]
    lists = frame({"s": pa.ListArray.from_arrays([0, 3], strings([key, b"\xfe", None]))})
    assert workflow.transform(lists).first().s == [3, 2, 1]
