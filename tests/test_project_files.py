"""The files that describe the project agree with it, and with each other."""

import runpy
from pathlib import Path

import pytest

import msvd
import theory

ROOT = Path(__file__).parents[1]


def lines(path):
    return (ROOT / path).read_text(encoding="utf-8").splitlines()


def test_the_citation_names_this_version():
    assert f"version: {msvd.__version__}" in lines("CITATION.cff")


def test_both_readmes_open_the_notebooks_with_the_same_command():
    (command,) = [line for line in lines("README.md") if "jupyter lab" in line]
    assert command.startswith("uv run --extra notebooks ")
    assert command in lines("notebooks/README.md")


@pytest.fixture(scope="module")
def reference():
    """The names that have an entry on each page of the site's reference."""
    writer = runpy.run_path(ROOT / "docs/site/site_reference.py")
    pages = {module.__name__: writer["page"](module) for module in writer["public_modules"]()}
    return {
        name: {line.split()[-1] for line in page.splitlines() if line.startswith(".. ")}
        for name, page in pages.items()
    }


@pytest.mark.parametrize("package", [msvd, theory], ids=["msvd", "theory"])
def test_the_reference_has_every_public_name(reference, package):
    for name in package.__all__:
        if (module := f"{package.__name__}.{name}") in reference:
            assert set(getattr(getattr(package, name), "__all__", [])) <= reference[module]
        else:
            assert name in reference[package.__name__]


def test_the_reference_has_the_names_that_no_list_holds(reference):
    assert {statement.name for statement in theory.bounds.STATEMENTS} <= reference["theory.bounds"]
    assert {"Plan", "predict"} <= reference["theory.planning"]
    assert "check_count" not in reference["theory.planning"]
