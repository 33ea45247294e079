"""The examples and `twinudf bench`, run as a user runs them."""

import gzip
import json
import re
import subprocess
import sys
from importlib.util import find_spec
from xml.etree import ElementTree

import pytest

from support.inputs import ROOT, real_file
from twinudf.deploy.machine import find_gpu
from twinudf.features import Workflow

pytestmark = pytest.mark.own_jvm
WEB_LOGS = ROOT / "examples/web_logs.py"
REAL_FILES = (
    "access-log-urls/requests.parquet",
    "wikipedia-mars/links.parquet",
    "wikipedia-mars/paragraphs.parquet",
    "glove-twitter-25d/vectors.parquet",
)
RETAIL = "online-retail/online_retail.parquet"
PAIRS = {
    "haversine_cupy": "longest trip: 4",
    "collatz_numba": "most steps: 350",
    "hosts_cudf": "hosts: {'shop0.example': 33334, 'shop1.example': 33333",
}
# Every entrant warms up and runs once. More rounds would only steady times that no test reads.
IN_ONE_ROUND = """
import java_names, runpy
from twinudf.commands.bench import results
java_names.remember()
race = results.race
results.race = lambda entrants, **options: race(entrants, **options | {"rounds": 1})
runpy.run_module("twinudf", run_name="__main__")
"""


def twinudf(folder, *arguments, status=0, stdin="", start=("-m", "twinudf")):
    command = [sys.executable, *start, *map(str, arguments)]
    run = subprocess.run(command, cwd=folder, input=stdin, capture_output=True, text=True)
    assert run.returncode == status, run.stdout + run.stderr
    return run.stdout + run.stderr * status


def results(output):
    return [line for line in output.splitlines() if not line.startswith("  [")]


def test_the_generated_sample(tmp_path):
    output = twinudf(tmp_path, "submit", WEB_LOGS)
    assert "urls: 1000" in output
    assert "/search?q=café au lait" in output
    for function in ("try_url_decode", "word_count", "cosine_similarity"):
        assert re.search(rf"\[{function} runs on the [CG]PU", output)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_csv_and_json_agree_and_a_ragged_file_is_refused(tmp_path):
    rows = [("a%20b", 'say "x",\ny', [1, 0]), ("100%", "z", [1, 1])]
    (tmp_path / "a.json").write_text(
        "\n".join(json.dumps({"url": u, "text": t, "vector": v}) for u, t, v in rows)
    )
    (tmp_path / "a.csv").write_bytes(
        b'\xef\xbb\xbfURL,text,vector\r\na%20b,"say ""x"",\ny","[1, 0]"\r\n100%,z,"[1, 1]"\r\n'
    )
    (tmp_path / "b.csv").write_text("url,text\na,b,c\n")
    output = twinudf(tmp_path, "submit", WEB_LOGS, "a.json", "a.csv", "b.csv", status=1)
    _, from_json, from_csv, ragged = re.split(r"\n== .*\n", output)
    assert from_json == from_csv
    assert "urls: 2, malformed: 1" in from_csv
    assert "texts: 2, words: 4" in from_csv
    assert "similarity: 0.7071067811865475" in from_csv
    assert "Cannot process b.csv" in ragged


@pytest.mark.gpu
def test_real_data_gives_equal_results_on_both_devices(tmp_path):
    paths = list(map(real_file, REAL_FILES))
    cpu, gpu = (
        twinudf(tmp_path, "submit", "--device", d, WEB_LOGS, *paths) for d in ("cpu", "gpu")
    )
    assert results(cpu) == results(gpu)
    assert re.findall(r"\[\w+ runs on the (\w+)", gpu) == ["GPU"] * 6


@pytest.mark.slow
@pytest.mark.parametrize("name", PAIRS)
def test_the_pairs(examples, name):
    library = name.partition("_")[2]
    if find_gpu() and not find_spec(library):
        pytest.skip(f"{library} is not installed")
    output = examples.run(ROOT / f"examples/pairs/{name}.py")
    assert PAIRS[name] in output
    assert f"runs on the {'GPU' if find_gpu() else 'CPU'}, in a Python worker" in output


@pytest.mark.slow
def test_the_shell(tmp_path):
    program = "print('words:', spark.sql(\"SELECT twin_word_count('a b')\").first()[0])\n"
    assert "words: 2" in twinudf(tmp_path, "shell", "--device", "cpu", stdin=program)


@pytest.mark.slow
def test_the_benchmarks_run(tmp_path):
    small = ["--mib", 1, "--rows", 2000, "--shapes", "short", "--groups", 50, "--clicks", 1000]
    small += ["--vectors", 300, "--width", 16, "--sales", 5000]
    files = ["--json", "out.json", "--chart", "out.svg"]
    twinudf(tmp_path, "bench", *small, *files, start=("-c", IN_ONE_ROUND))
    assert "Spark ML" in "".join(ElementTree.parse(tmp_path / "out.svg").getroot().itertext())
    report = json.loads((tmp_path / "out.json").read_text())
    assert report["hardware"]["cpu"]
    assert "Spark's url_decode" in {result["peer"] for result in report["results"]}


@pytest.mark.slow
def test_criteo_in_its_own_format(examples):
    rows = [[n % 2, *[n or ""] * 13, *[f"{n % 3:08x}"] * 25, ""] for n in range(40)]
    lines = ["\t".join(map(str, row)) + "\n" for row in rows]
    (examples.folder / "day_0.gz").write_bytes(gzip.compress("".join(lines).encode()))
    options = ["--threshold", "14", "--files", "2", "--output", "out"]
    output = examples.run(ROOT / "examples/criteo.py", "day_0.gz", *options)
    assert "train: 40 rows, 20 clicks" in output
    assert "C1: 4 ids" in output
    assert "C26: 3 ids" in output
    assert len(list((examples.folder / "out/train").glob("*.parquet"))) == 2
    saved = Workflow.load(examples.folder / "out/workflow")
    assert saved.vocabulary("C1")["value"].to_pylist() == ["00000000"]


@pytest.mark.slow
@pytest.mark.parametrize("data", ["sample", RETAIL])
def test_store_sales_beats_each_stores_mean(examples, data):
    paths = [real_file(data)] if data == RETAIL else []
    output = examples.run(ROOT / "examples/store_sales.py", *paths)
    model, mean = map(float, re.findall(r"RMSLE ([\d.]+)", output))
    assert model < mean
