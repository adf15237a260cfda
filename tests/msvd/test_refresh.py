import runpy
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

main = runpy.run_path(str(Path(__file__).parents[2] / "notebooks" / "refresh.py"))["main"]

PICTURE = """
import io, ipywidgets, PIL.Image
display(ipywidgets.IntSlider(), PIL.Image.new("RGB", (4, 4), "red"))
print(6 * 7)
"""


def write(path, source):
    cell = new_code_cell(source, metadata={"scrolled": True})
    nbformat.write(new_notebook(cells=[cell], metadata={"widgets": {}}), path)
    return path.read_bytes()


def test_outputs_are_fresh_and_hold_nothing_of_the_run(tmp_path):
    path = tmp_path / "good.ipynb"
    write(path, PICTURE)
    assert main([str(path)]) == 0
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    (cell,) = notebook.cells
    slider, picture, printed = cell.outputs
    assert (cell.id, cell.metadata, printed.text) == ("cell-1", {}, "42\n")
    assert set(notebook.metadata) == {"kernelspec", "language_info"}
    assert set(slider.data) == {"text/plain"}
    assert "image/png" in picture.data


def test_a_broken_or_oversized_notebook_fails_and_is_left_alone(tmp_path, capsys):
    big = "print(('x' * 59 + chr(10)) * 10_000)"
    sources = {tmp_path / "broken.ipynb": "1 / 0", tmp_path / "big.ipynb": big}
    before = {path: write(path, source) for path, source in sources.items()}
    assert main([str(path) for path in sources]) == 1
    assert {path: path.read_bytes() for path in sources} == before
    message = capsys.readouterr().err
    assert "ZeroDivisionError" in message
    assert "over the limit of 600 kB" in message


def test_a_solution_shows_what_it_prints_and_leaves_no_names(tmp_path):
    path = tmp_path / "exercises.ipynb"
    stale = "```python\nx += 1\nprint(x)\n```\n\nIt prints:\n\n```text\nstale\n```\n\nAfter."
    solved = [new_markdown_cell(stale, metadata={"tags": ["solution"]}) for _ in range(2)]
    nbformat.write(new_notebook(cells=[new_code_cell("x = 41"), *solved]), path)
    assert main([str(path)]) == 0
    _, *refreshed = nbformat.read(path, as_version=4).cells
    assert [cell.source for cell in refreshed] == [stale.replace("stale", "42")] * 2
    assert [cell.metadata.tags for cell in refreshed] == [["solution"]] * 2
