"""The examples of record linkage and of near-duplicate removal, run as a user runs them."""

import random
import re
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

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
def test_the_generated_samples(examples):
    files = set(examples.folder.iterdir())
    linkage, duplicates = examples.run(LINKAGE), examples.run(DUPLICATES)
    for output, floors, functions in [
        (linkage, (0.9, 0.8), {"strip_accents", "jaro_winkler", "jaccard", "fuzz_ratio"}),
        (duplicates, (0.99, 0.9), {"minhash", "lsh_bands", "jaccard"}),
    ]:
        precision, recall = scores(output)
        assert precision >= floors[0], output
        assert recall >= floors[1], output
        assert set(re.findall(r"\[(\w+) runs on the [CG]PU", output)) == functions
    assert set(examples.folder.iterdir()) == files


@pytest.mark.slow
def test_linking_real_names_and_bad_tables(examples):
    folder = examples.folder
    left, right, known = (
        real_file(f"fuzzy-names/{n}.parquet") for n in ("left", "right", "matches")
    )
    (folder / "a.csv").write_text("ID,Name\n1,Émile Zola\n2,Ann Lee\n3,Ann Lee\n4,\n", "utf-8")
    (folder / "b.csv").write_text('id,who\na,"ZOLA, Emile"\nb,«ann\xa0lee»\nc,\nd,Xu\n,\n')
    (folder / "d.csv").write_text("id,name\n1,René\n", "cp1252")
    (folder / "c.csv").write_text("id,name\n,Ann\n")
    real = examples.run(LINKAGE, left, right, "--matches", known, "--group-column", "task")
    examples.run(LINKAGE, "a.csv", "b.csv", "--right-name-column", "who", "--output", "links")
    ungrouped = examples.attempt(LINKAGE, left, right)
    unnamed, no_id, encoded = (examples.attempt(LINKAGE, "a.csv", f"{name}.csv") for name in "bcd")
    precision, recall = scores(real)
    assert precision >= 0.83
    assert recall >= 0.57
    links = {row["id_r"]: row for row in pq.read_table(folder / "links").to_pylist()}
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
def test_removing_copies_of_real_text(examples):
    """The article has next to no duplicates of its own, so they are planted in 18 languages."""
    folder = examples.folder
    paragraphs = real_file("wikipedia-mars/paragraphs.parquet")
    originals = pq.read_table(paragraphs)["text"].to_pylist()
    rng = random.Random(0)
    copies = [text[: len(text) * rng.randint(82, 99) // 100] for text in rng.sample(originals, 600)]
    pq.write_table(pa.table({"text": originals + copies}), folder / "real.parquet")

    notice = "This page uses cookies, and by reading any further you agree to all of them: "
    words = [f"{rng.getrandbits(32):08x}" for _ in range(130)]
    chain = [" ".join(words[at : at + 30]) for at in range(100)]  # whose ends share nothing
    rng.shuffle(chain)
    crowds = [notice] * 20_000 + [f"{notice}{n}" for n in range(3000)]
    texts = [None, None, "", "", " ", chain[0], crowds[0], *chain, *crowds]
    hard = pa.table({"row": range(len(texts)), "text": texts, "a.b": ["x"] * len(texts)})
    pq.write_table(hard, folder / "hard.parquet")

    real = examples.run(DUPLICATES, "real.parquet")
    examples.run(DUPLICATES, "hard.parquet", "--output", "kept", "--sample", "0")
    unnamed = examples.attempt(DUPLICATES, paragraphs, "--text-column", "body")
    numbers = examples.attempt(DUPLICATES, "hard.parquet", "--text-column", "row")
    precision, recall = scores(real)
    assert precision >= 0.97
    assert recall >= 0.93
    assert pq.read_table(folder / "kept").sort_by("row").to_pylist() == hard[:7].to_pylist()
    assert "no column 'body', only ['language', 'text']" in unnamed
    assert "must hold strings, not bigint" in numbers


@pytest.mark.parametrize("script", [LINKAGE, DUPLICATES], ids=["linkage", "duplicates"])
def test_bad_options_are_refused_before_spark_starts(tmp_path, script):
    (tmp_path / "out").write_text("mine")
    assert "out already exists" in refusal(tmp_path, script, "--output", "out")
    assert (tmp_path / "out").read_text() == "mine"
    assert "--threshold" in refusal(tmp_path, script, "--threshold", 80).splitlines()[-1]
