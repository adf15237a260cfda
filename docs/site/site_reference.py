"""Write a reference page for each public module, and link the manual's names to them."""

import importlib
import inspect
import re
from collections.abc import Iterator
from textwrap import indent
from types import ModuleType
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging
from sphinx.util.rst import escape

from theory.bounds import Statement

PACKAGES = ["msvd", "theory"]
FOLDER = "docs/reference"
FULL_NAME = re.compile(rf"((?:{'|'.join(PACKAGES)})(?:\.\w+)+)(\(.*\))?")


def exports(module: ModuleType) -> dict[str, Any]:
    """The names in `__all__` or `__dir__`, or else the public ones that the module defines."""
    if hasattr(module, "__all__"):
        names = module.__all__ + (dir(module) if "__dir__" in vars(module) else [])
    else:
        names = [n for n, value in vars(module).items() if inspect.getmodule(value) is module]
    return {name: getattr(module, name) for name in sorted(names, key=str.lower) if name[0] != "_"}


def public_modules() -> Iterator[ModuleType]:
    for package in map(importlib.import_module, PACKAGES):
        yield package
        yield from filter(inspect.ismodule, exports(package).values())


def section_of(value: Any) -> str:
    if inspect.ismodule(value):
        return "Modules"
    if inspect.isclass(value):
        return "Classes"
    return "Functions" if inspect.isfunction(inspect.unwrap(value)) else "Objects"


def entry(module: ModuleType, name: str, value: Any) -> str:
    """The markup that documents one name, or points to its shorter name in the package."""
    package = importlib.import_module(module.__name__.partition(".")[0])
    section = section_of(value)
    if module is not package and getattr(package, name, None) is value:
        text = f"The same as `{package.__name__}.{name}`."
    elif section == "Functions":
        return f".. autofunction:: {name}"
    elif section == "Classes":
        return f".. autoclass:: {name}\n   :members:"
    elif isinstance(value, Statement):
        text = f"A `Statement`. **{value.title}** ({value.source}). {escape(value.hypotheses)}"
        if value.latex:
            text += f"\n\n.. math:: {value.latex}"
    else:
        text = f"A `{type(value).__name__}`, described at the top of this page."
    return f".. py:data:: {name}\n\n{indent(text, '   ')}"


def page(module: ModuleType) -> str:
    """The module's docstring, a table of its functions and classes, and then each name in full."""
    members = exports(module)
    names = {
        section: [name for name, value in members.items() if section_of(value) == section]
        for section in ("Functions", "Classes", "Objects", "Modules")
    }
    listed = names["Functions"] + names["Classes"] + names.pop("Modules")
    parts = [
        heading(module.__name__, "="),
        f".. automodule:: {module.__name__}",
        ".. autosummary::\n   :nosignatures:",
        indent("\n".join(listed), "   "),
    ]
    for section in filter(names.get, names):
        parts += [heading(section, "-"), *(entry(module, n, members[n]) for n in names[section])]
    return "\n\n".join(parts) + "\n"


def heading(title: str, rule: str) -> str:
    return f"{title}\n{rule * len(title)}"


def write_pages(app: Sphinx) -> None:
    folder = app.srcdir / FOLDER
    folder.mkdir(exist_ok=True)
    for old in folder.glob("*.rst"):
        old.unlink()
    for module in public_modules():
        (folder / f"{module.__name__}.rst").write_text(page(module), encoding="utf-8")


def link_names(app: Sphinx, tree: nodes.document) -> None:
    """Turn code such as `msvd.estimate(X)` into a link, if the reference has that name."""
    for code in list(tree.findall(nodes.literal)):
        match = FULL_NAME.fullmatch(code.astext())
        if match and isinstance(code.parent, nodes.paragraph):
            link = addnodes.pending_xref(refdomain="py", reftype="obj", reftarget=match[1])
            code.replace_self(link)
            link += code


def check_complete(app: Sphinx, env: BuildEnvironment) -> None:
    documented = env.domains.python_domain.objects
    for module in public_modules():
        for name in exports(module):
            if f"{module.__name__}.{name}" not in documented:
                logging.getLogger(__name__).warning(f"No entry for {module.__name__}.{name}")


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", write_pages)
    app.connect("doctree-read", link_names)
    app.connect("env-check-consistency", check_complete)
