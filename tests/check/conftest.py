import json
from textwrap import dedent
from typing import NamedTuple

import pytest

from twinudf.commands.check.command import main


class Checked(NamedTuple):
    status: int
    udfs: list[dict]
    errors: str

    @property
    def places(self):
        return {udf["name"]: udf["place"] for udf in self.udfs}

    def text(self, name=None):
        """The notes and obstacles of the UDFs with this name, or of all."""
        chosen = [udf for udf in self.udfs if name in (None, udf["name"])]
        obstacles = [f"{one['cause']} {one['fix']}" for udf in chosen for one in udf["obstacles"]]
        return " ".join([*(udf["note"] for udf in chosen), *obstacles])


@pytest.fixture
def check(tmp_path, monkeypatch, capsys):
    """Writes the files, and checks the paths from their folder."""
    monkeypatch.chdir(tmp_path)

    def run(files, *paths):
        for name, source in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            saved = source if isinstance(source, bytes) else dedent(source).encode()
            (tmp_path / name).write_bytes(saved)
        status = main(["--json", *(paths or ["."])])
        printed = capsys.readouterr()
        return Checked(status, json.loads(printed.out)["udfs"], printed.err)

    return run
