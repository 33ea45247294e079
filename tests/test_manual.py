"""Runs the manual's examples, and checks that it lists every setting.

A page's ```python blocks run in order, as one script named job.py in an empty folder. A ```text
block directly after one is what it prints, with `...` for any text. A block under a line such as
`<!-- needs: gpu cudf -->` runs in a test of its own, after the plain blocks above it, and only
where there is a GPU and those modules.
"""

import doctest
import re
import sys
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import pytest
from pyspark.sql import SparkSession

from twinudf.deploy.machine import find_gpu
from twinudf.spark.state import activate

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(
    r"^(?:<!-- needs: ([^>]*) -->\n+)?```python\n(.*?)^```\n(?:\n```text\n(.*?)^```$)?",
    re.MULTILINE | re.DOTALL,
)
SETTING = re.compile(r"spark\.twinudf\.[a-z]\w*|\bTWINUDF_(?!(?:HOST_)?H\b)[A-Z_]+")
NOT_FOR_USERS = {
    # twinudf passes these to itself.
    "spark.twinudf.explaining",
    "spark.twinudf.wouldAdapt",
    "spark.twinudf.hasWarned",
    "spark.twinudf.jarLoaded",
    "spark.twinudf.logsMismatch",
    "spark.twinudf.mismatch",
    "spark.twinudf.registration",
    "TWINUDF_PYTHONSTARTUP",
    # Only tests set these.
    "TWINUDF_INSTRUCTIONS",
    "TWINUDF_ROOT",
}


class Block(NamedTuple):
    needs: str
    source: str
    prints: str


def blocks_of(page):
    return [Block(*parts) for parts in BLOCK.findall(page.read_text("utf-8"))]


def scripts():
    for page in PAGES:
        blocks = blocks_of(page)
        for needs, last in {block.needs: place for place, block in enumerate(blocks)}.items():
            chosen = [block for block in blocks[: last + 1] if block.needs in ("", needs)]
            marks = [pytest.mark.gpu] * ("gpu" in needs.split())
            yield pytest.param(chosen, marks=marks, id="-".join([page.stem, *needs.split()]))


@pytest.fixture
def readers_session(spark, monkeypatch):
    """What `getOrCreate` gives an example, set up as by `twinudf submit`."""
    session = spark.newSession()
    session.conf.set("spark.twinudf.compile", True)
    monkeypatch.setattr(SparkSession, "_instantiatedSession", session)
    activate(session)
    yield session
    activate(spark)


@pytest.mark.rapids_udf_example_native
@pytest.mark.usefixtures("readers_session")
@pytest.mark.parametrize("blocks", list(scripts()))
def test_examples(blocks, tmp_path, monkeypatch, capsys):
    for module in sorted(set(blocks[-1].needs.split()) - {"gpu"}):
        pytest.importorskip(module)
    job, main = tmp_path / "job.py", ModuleType("__main__")
    job.write_text("".join(block.source for block in blocks), "utf-8")
    main.__file__ = str(job)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "__main__", main)
    lines_above = 0
    for block in blocks:
        if "import xgboost" in block.source:  # the test extra has it only on Linux
            pytest.importorskip("xgboost")
        code = compile("\n" * lines_above + block.source, str(job), "exec", dont_inherit=True)
        lines_above += block.source.count("\n")
        exec(code, vars(main))
        printed = capsys.readouterr().out.replace(f"{tmp_path}/", "")
        if block.prints and not find_gpu():  # the manual shows what a machine with no GPU prints
            flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            assert doctest.OutputChecker().check_output(block.prints, printed, flags), printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_no_example_is_overlooked(page):
    """As one would be that is indented, or that has more on its first line."""
    assert len(blocks_of(page)) == page.read_text("utf-8").count("```python")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_session_comes_before_a_type_in_ddl(page):
    """PySpark needs one to read it, and the examples run here have one from the start."""
    script = "".join(block.source for block in blocks_of(page))
    before = re.split(r"getOrCreate\(|twinudf\.session\(", script)[0]
    assert not re.search(r'(?<!twinudf\.)\b(pandas_|arrow_)?udt?f\((returnType=)?"', before)


def test_the_contributors_guide_imports_what_exists():
    """Its ```py blocks are source to add, and running them would register their functions."""
    guide = (ROOT / "docs/contributing.md").read_text("utf-8")
    imports = re.findall(r"^from twinudf.*", guide, re.MULTILINE)
    assert imports
    exec("\n".join(imports), {})


def test_every_setting_is_listed():
    patterns = ["python/**/*.py", "udfs/src/**/*.java", "native/**/*.?pp", "scripts/*.*"]
    sources = [path for pattern in patterns for path in ROOT.glob(pattern)]
    used = {name for path in sources for name in SETTING.findall(path.read_text("utf-8"))}
    rows = re.findall(r"^\| `(.*?)`", (ROOT / "docs/settings.md").read_text("utf-8"), re.MULTILINE)
    assert set(filter(SETTING.fullmatch, rows)) == used - NOT_FOR_USERS
