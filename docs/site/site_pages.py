"""Adapt the repository's pages to the site, without putting Sphinx's markup into them."""

import shutil
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx

CONTENTS = Path(__file__).with_name("contents.md")


def add_contents(app: Sphinx, page: str, source: list[str]) -> None:
    if page == app.config.root_doc:
        app.env.note_dependency(CONTENTS)
        source[0] += "\n" + CONTENTS.read_text(encoding="utf-8")


def trim_code(app: Sphinx, tree: nodes.document, page: str) -> None:
    """Drop the blank line that ends a doctest, and the empty output that a widget leaves."""
    for block in list(tree.findall(nodes.literal_block)):
        if text := block.astext().rstrip():
            block.rawsource, block[:] = text, [nodes.Text(text)]
        else:
            block.parent.remove(block)


def write_index(app: Sphinx, error: Exception | None) -> None:
    if error is None and app.builder.name == "html":
        shutil.copyfile(app.outdir / f"{app.config.root_doc}.html", app.outdir / "index.html")


def setup(app: Sphinx) -> None:
    app.connect("source-read", add_contents)
    app.connect("doctree-resolved", trim_code)
    app.connect("build-finished", write_index)
