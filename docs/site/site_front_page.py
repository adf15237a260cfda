"""Make the README the front page, without putting Sphinx's markup into it."""

import shutil
from pathlib import Path

from sphinx.application import Sphinx

CONTENTS = Path(__file__).with_name("contents.md")


def add_contents(app: Sphinx, page: str, source: list[str]) -> None:
    if page == app.config.root_doc:
        app.env.note_dependency(CONTENTS)
        source[0] += "\n" + CONTENTS.read_text(encoding="utf-8")


def write_index(app: Sphinx, error: Exception | None) -> None:
    if error is None and app.builder.name == "html":
        shutil.copyfile(app.outdir / f"{app.config.root_doc}.html", app.outdir / "index.html")


def setup(app: Sphinx) -> None:
    app.connect("source-read", add_contents)
    app.connect("build-finished", write_index)
