"""Puts the README and the changelog in the site, so that MkDocs checks their links too."""

from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).resolve().parents[1]
PAGES = {"README.md": "index.md", "CHANGELOG.md": "changelog.md"}


def on_files(files: Files, config: MkDocsConfig) -> Files:
    for source, page in PAGES.items():
        text = (ROOT / source).read_text("utf-8").replace("](docs/", "](")
        for other, renamed in PAGES.items():
            text = text.replace(f"]({other}", f"]({renamed}")
        files.append(File.generated(config, page, content=text))
    return files
