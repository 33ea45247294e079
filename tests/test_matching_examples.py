"""The examples of record linkage and of near-duplicate removal, run as a user runs them."""

import random
import re
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.examples import submit_all, submit_each
from support.inputs import ROOT, real_file

pytestmark = pytest.mark.own_jvm
LINKAGE = ROOT / "examples/record_linkage.py"
DUPLICATES = ROOT / "examples/near_duplicates.py"


def refusal(folder, *arguments):
    command = [sys.executable, *map(str, arguments)]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert run.returncode == 2, run.stdout + run.stderr
    return run.stderr


def scores(output):
    found = re.findall(r"(?:precision|recall): ([\d.]+)", output)
    assert len(found) == 2, output
    return map(float, found)


@pytest.mark.slow
def test_the_generated_samples(tmp_path):
    linkage, duplicates = submit_all(tmp_path, [LINKAGE], [DUPLICATES])
    for output, floors, functions in [
        (linkage, (0.9, 0.8), {"strip_accents", "jaro_winkler", "jaccard", "fuzz_ratio"}),
        (duplicates, (0.99, 0.9), {"minhash", "lsh_bands", "jaccard"}),
    ]:
        precision, recall = scores(output)
        assert precision >= floors[0], output
        assert recall >= floors[1], output
        assert set(re.findall(r"\[(\w+) runs on the [CG]PU", output)) == functions
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_linking_real_names_and_bad_tables(tmp_path):
    left, right, known = (
        real_file(f"fuzzy-names/{n}.parquet") for n in ("left", "right", "matches")
    )
    (tmp_path / "a.csv").write_text("ID,Name\n1,Émile Zola\n2,Ann Lee\n3,Ann Lee\n4,\n", "utf-8")
    (tmp_path / "b.csv").write_text('id,who\na,"ZOLA, Emile"\nb,«ann\xa0lee»\nc,\nd,Xu\n,\n')
    (tmp_path / "d.csv").write_text("id,name\n1,René\n", "cp1252")
    (tmp_path / "c.csv").write_text("id,name\n,Ann\n")
    real, _, ungrouped, unnamed, no_id, encoded = submit_each(
        tmp_path,
        [LINKAGE, left, right, "--matches", known, "--group-column", "task"],
        [LINKAGE, "a.csv", "b.csv", "--right-name-column", "who", "--output", "out"],
        [LINKAGE, left, right],
        [LINKAGE, "a.csv", "b.csv"],
        [LINKAGE, "a.csv", "c.csv"],
        [LINKAGE, "a.csv", "d.csv"],
    )
    precision, recall = scores(real)
    assert precision >= 0.83
    assert recall >= 0.57
    links = {row["id_r"]: row for row in pq.read_table(tmp_path / "out").to_pylist()}
    assert {key: (row["id_l"], row["verdict"]) for key, row in links.items()} == {
        "a": ("1", "linked"),
        "b": ("2", "ambiguous"),
        "c": (None, "no candidate"),
        "d": (None, "no candidate"),
    }
    assert "distinct ids" in ungrouped
    assert "Cannot read b.csv: it has no column 'name' or 'title', only ['id', 'who']" in unnamed
    assert "missing in 1 of 1 rows" in no_id
    assert "d.csv is not UTF-8" in encoded


@pytest.mark.slow
def test_removing_copies_of_real_text(tmp_path):
    """The article has next to no duplicates of its own, so they are planted in 18 languages."""
    paragraphs = real_file("wikipedia-mars/paragraphs.parquet")
    originals = pq.read_table(paragraphs)["text"].to_pylist()
    rng = random.Random(0)
    copies = [text[: len(text) * rng.randint(82, 99) // 100] for text in rng.sample(originals, 600)]
    pq.write_table(pa.table({"text": originals + copies}), tmp_path / "real.parquet")

    notice = "This page uses cookies, and by reading any further you agree to all of them: "
    words = [f"{rng.getrandbits(32):08x}" for _ in range(130)]
    chain = [" ".join(words[at : at + 30]) for at in range(100)]  # whose ends share nothing
    rng.shuffle(chain)
    crowds = [notice] * 20_000 + [f"{notice}{n}" for n in range(3000)]
    texts = [None, None, "", "", " ", chain[0], crowds[0], *chain, *crowds]
    hard = pa.table({"row": range(len(texts)), "text": texts, "a.b": ["x"] * len(texts)})
    pq.write_table(hard, tmp_path / "hard.parquet")

    real, _, unnamed, numbers = submit_each(
        tmp_path,
        [DUPLICATES, "real.parquet"],
        [DUPLICATES, "hard.parquet", "--output", "out", "--sample", "0"],
        [DUPLICATES, paragraphs, "--text-column", "body"],
        [DUPLICATES, "hard.parquet", "--text-column", "row"],
    )
    precision, recall = scores(real)
    assert precision >= 0.97
    assert recall >= 0.93
    assert pq.read_table(tmp_path / "out").sort_by("row").to_pylist() == hard[:7].to_pylist()
    assert "no column 'body', only ['language', 'text']" in unnamed
    assert "must hold strings, not bigint" in numbers


@pytest.mark.parametrize("script", [LINKAGE, DUPLICATES], ids=["linkage", "duplicates"])
def test_bad_options_are_refused_before_spark_starts(tmp_path, script):
    (tmp_path / "out").write_text("mine")
    assert "out already exists" in refusal(tmp_path, script, "--output", "out")
    assert (tmp_path / "out").read_text() == "mine"
    assert "--threshold" in refusal(tmp_path, script, "--threshold", 80).splitlines()[-1]
