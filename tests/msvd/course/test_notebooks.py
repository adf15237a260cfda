"""Every notebook's exercises follow the pattern that notebooks/README.md describes."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from msvd.course._exercises import expected_answers
from msvd.course._solutions import printed, solutions

FOLDER = Path(__file__).parents[3] / "notebooks"
NOTEBOOKS = {path.name: nbformat.read(path, 4) for path in sorted(FOLDER.glob("*.ipynb"))}
ROLES = ["exercise", "work", "solution"]


def role(cell):
    return next((tag for tag in cell.metadata.get("tags", []) if tag in ROLES), None)


def folded(title):
    return rf"<details>\n<summary>{title}</summary>\n\n.+\n\n</details>"


def exercises(name):
    """Each exercise's number, question, work cell and solution."""
    cells = NOTEBOOKS[name].cells
    starts = [i for i, cell in enumerate(cells) if role(cell) == "exercise"]
    return [(f"{int(name[:2])}.{n}", *cells[i : i + 3]) for n, i in enumerate(starts, start=1)]


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_an_exercise_has_a_difficulty_a_hint_a_cell_to_work_in_and_a_folded_solution(name):
    found, cells = exercises(name), NOTEBOOKS[name].cells
    assert len(found) >= 2
    assert [role(cell) for cell in cells if role(cell)] == ROLES * len(found)
    assert not any(re.search(r"^#+ Solution", cell.source, re.M) for cell in cells)
    for number, question, work, solution in found:
        heading = rf"### Exercise {number} \((easy|medium|hard)\): [^\n]+"
        assert re.fullmatch(rf"{heading}\n\n.+\n\n{folded('Hint')}", question.source, re.S)
        assert (role(work), work.cell_type) == ("work", "code")
        assert (role(solution), solution.cell_type) == ("solution", "markdown")
        assert re.fullmatch(folded("Solution"), solution.source, re.S)
    assert all(printed(solution) for solution in solutions(NOTEBOOKS[name]))


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_check_starts_untried_and_accepts_the_solution(name):
    """The notebooks' own tests confirm that these stored outputs are what the code prints."""
    checked = [found for found in exercises(name) if "check_answer" in found[2].source]
    listed = [number for number in expected_answers() if number.startswith(f"{int(name[:2])}.")]
    assert [number for number, *_ in checked] == listed
    assert checked
    for number, _, work, solution in checked:
        call = ast.parse(work.source).body[-1].value
        assert [keyword.arg for keyword in call.keywords] == list(expected_answers()[number])
        assert work.outputs[-1].text.endswith(f"Exercise {number}: not tried yet.\n")
        assert printed(solution).endswith(f"Exercise {number}: correct.\n")


def test_the_documented_homework_command_drops_the_solutions_and_nothing_else(tmp_path):
    """No cell that is left can need a solution's names, since a notebook never runs a solution."""
    page = (FOLDER.parent / "docs" / "teaching.md").read_text(encoding="utf-8")
    options = re.search(r"jupyter (nbconvert .*?)notebooks/", page, re.S)[1].replace("\\", "")
    paths = [FOLDER / name for name in NOTEBOOKS]
    subprocess.run([sys.executable, "-m", *options.split(), *paths], cwd=tmp_path, check=True)
    for name, notebook in NOTEBOOKS.items():
        homework = nbformat.read(tmp_path / "homework" / name, 4)
        assert homework.cells == [cell for cell in notebook.cells if role(cell) != "solution"]
        text = nbformat.writes(homework)
        assert "<summary>Solution" not in text
        assert ": correct." not in text
