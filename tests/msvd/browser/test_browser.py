"""The explorers, the exercises and a file of one's own, as a user meets them in JupyterLab."""

import shutil
from pathlib import Path

import nbformat
import numpy as np
import pytest
from playwright.sync_api import expect

import msvd

NOTEBOOKS = Path(__file__).parents[3] / "notebooks"
AWKWARD = "Column '<b>a</b>' costs $1 or $2."
CELLS = [
    f"""import dataclasses, msvd
X = msvd.datasets.circle(300)
result = dataclasses.replace(msvd.estimate(X), reliable=False, reason={AWKWARD!r})
msvd.explore(X, result, rows=[0, 1])""",
    "msvd.explorers.sphere_lab(n=100, D=5)",
    "msvd.explorers.curvature_lab(n=1000)",
    "msvd.explorers.random_matrix_lab(n=100, D=50)",
    "result",
]
N_PICTURES = 4 + 2 + 3 + 2
BOXES = "images => images.map(image => image.getBoundingClientRect().toJSON())"
ALL_LOADED = "images => Promise.all(images.map(image => image.decode()))"
WATCH_SIGN = """screen => {
    const sign = screen.querySelector(".msvd-busy");
    sign.style.transition = "none";
    window.signs = [];
    const note = () => window.signs.push(getComputedStyle(sign).visibility);
    new MutationObserver(note).observe(screen, {attributeFilter: ["aria-busy"]});
}"""


@pytest.fixture(scope="module")
def running(lab):
    lab.write("live.ipynb", *CELLS)
    notebook = lab.open("live.ipynb")
    lab.run_all()
    expect(notebook.locator(".msvd-panels img")).to_have_count(N_PICTURES)


@pytest.fixture
def live(lab, running):
    """The notebook of running explorers, in front."""
    return lab.open("live.ipynb")


def drag_to_end(explorer, label, end):
    """Drag a slider's handle past its left (0) or right (1) end, and wait for its readout."""
    slider = explorer.locator(f'.widget-hslider:has(label:text-is("{label}"))')
    readout, mouse = slider.locator(".widget-readout"), explorer.page.mouse
    before = readout.inner_text()
    slider.locator(".noUi-handle").hover()
    track = slider.locator(".noUi-base").bounding_box()
    mouse.down()
    mouse.move(track["x"] - 10 + end * (track["width"] + 20), track["y"])
    mouse.up()
    expect(readout).not_to_have_text(before)


def test_a_click_moves_the_centre_and_reset_takes_it_back(live):
    explorer = live.locator(".msvd-explorer").first
    caption, picture = explorer.locator(".msvd-caption"), explorer.locator("img").first
    opening, source = caption.inner_text(), picture.get_attribute("src")
    expect(live.locator(".msvd-still:visible")).to_have_count(0)
    rows = []
    for across in (0.2, 0.92):  # left and right of the circle, level with its middle
        before, box = caption.inner_text(), picture.bounding_box()
        picture.click(position={"x": across * box["width"], "y": 0.47 * box["height"]})
        expect(caption).not_to_have_text(before)
        rows.append(int(caption.inner_text().split()[1]))
        expect(explorer.locator(".widget-readout").first).to_have_text(f"row {rows[-1]}")
    left, right = msvd.datasets.circle(300)[rows]
    assert np.linalg.norm(left - right) > 1.95
    assert picture.get_attribute("src") != source
    explorer.get_by_role("button", name="Reset").click()
    expect(caption).to_have_text(opening)
    expect(explorer.locator(".widget-readout").first).to_have_text("row 0")


@pytest.mark.parametrize(
    ("index", "moves", "words"),
    [
        (0, {"centre": 1, "scale": 0}, "Row 1 at scale 0.0"),
        (0, {"scale": 1}, "300 points"),
        (1, {"sigma": 1, "D": 1, "k": 1}, "100 points on the 47-sphere, D = 200, sigma = 0.2"),
        (2, {"kappa1": 1, "kappa2": 1, "n": 1}, "64,000 points, sigma = 0The formula fails"),
        (3, {"n": 0, "D": 1, "strength": 0}, "n = 50, D = 800, strength 0 "),
    ],
)
def test_sliders_reach_their_extremes(live, index, moves, words):
    explorer = live.locator(".msvd-explorer").nth(index)
    for label, end in moves.items():
        drag_to_end(explorer, label, end)
    expect(explorer.locator(".msvd-words")).to_contain_text(words)
    expect(explorer.locator(".msvd-screen")).to_have_attribute("aria-busy", "false")
    explorer.locator("img").evaluate_all(ALL_LOADED)


def test_a_busy_sign_shows_while_the_kernel_draws(lab, live):
    explorer = live.locator(".msvd-explorer").nth(1)
    # The page itself keeps watch, since the sign may come and go between two looks from here.
    explorer.locator(".msvd-screen").evaluate(WATCH_SIGN)
    drag_to_end(explorer, "seed", 1)
    lab.page.wait_for_function("window.signs.length === 2")
    assert lab.page.evaluate("window.signs") == ["visible", "hidden"]


def test_panels_wrap_in_a_narrow_window(lab, live):
    wide, panels = lab.page.viewport_size, live.locator(".msvd-panels").first
    assert len({box["x"] for box in panels.locator("img").evaluate_all(BOXES)}) == 2
    lab.page.set_viewport_size({"width": 900, "height": 1000})
    try:
        lab.page.wait_for_function(
            "panels => panels.clientWidth < 600", arg=panels.element_handle()
        )
        edge = live.bounding_box()
        for box in live.locator(".msvd-explorer :is(img, .noUi-base, button)").evaluate_all(BOXES):
            assert edge["x"] <= box["left"] < box["right"] <= edge["x"] + edge["width"] <= 900
        for box in live.locator(".msvd-panels img").evaluate_all(BOXES):
            assert box["width"] >= 320
    finally:
        lab.page.set_viewport_size(wide)
        lab.page.wait_for_function(
            "panels => panels.clientWidth > 600", arg=panels.element_handle()
        )


def test_reopened_with_a_new_kernel_each_shows_its_last_picture(lab, live):
    last = live.locator(".msvd-explorer").last
    before = last.locator(".msvd-caption").inner_text()
    drag_to_end(last, "seed", 1)
    expect(last.locator(".msvd-caption")).not_to_have_text(before)
    captions = live.locator(".msvd-caption").all_inner_texts()
    expect(live.locator(".msvd-still").last).to_contain_text(captions[-1])
    lab.save("live.ipynb")
    shutil.copy(lab.folder / "live.ipynb", lab.folder / "copy.ipynb")

    reopened = lab.open("copy.ipynb")
    errors, stills = reopened.get_by_text("model not found"), reopened.locator(".msvd-still")
    expect(errors).to_have_count(4)  # so JupyterLab has given up on the old widgets
    assert "model not found" not in reopened.inner_text()
    for still, caption in zip(stills.all(), captions, strict=True):
        expect(still).to_be_visible()
        expect(still).to_contain_text(caption)
        expect(still).to_contain_text("run this cell")
    expect(stills.locator("img:visible")).to_have_count(N_PICTURES)
    stills.locator("img").evaluate_all(ALL_LOADED)
    for notebook in (live, reopened):  # in the explorer or its still, and on the card
        for output in (
            notebook.locator(".jp-Cell").nth(i).locator(".jp-OutputArea") for i in (0, 4)
        ):
            expect(output).to_contain_text(AWKWARD)
            expect(output.locator("mjx-container")).to_have_count(0)


def test_the_notebook_for_your_own_data_runs_on_a_foreign_file(lab):
    points = msvd.datasets.sphere(2, n=400, D=7, sigma=0.01)
    lines = ["Probe;" + ";".join(f"Größe {j}" for j in range(7))]
    lines += [
        f"P{i};" + ";".join(f"{x:.4f}".replace(".", ",") for x in p) for i, p in enumerate(points)
    ]
    file = {"name": "Messung 1.csv", "mimeType": "text/csv", "buffer": "\r\n".join(lines).encode()}
    with lab.page.expect_file_chooser() as chooser:
        lab.page.locator('#filebrowser [title="Upload Files"]').first.click()
    chooser.value.set_files(file)
    expect(lab.page.locator(".jp-DirListing-item", has_text=file["name"])).to_be_visible()

    source = nbformat.read(NOTEBOOKS / "12_your_own_data.ipynb", as_version=4)
    cells = [cell.source for cell in source.cells if cell.cell_type == "code"]
    own = [cell.replace("path = None", f"path = {file['name']!r}") for cell in cells]
    assert own != cells
    lab.write("own.ipynb", *own)
    notebook = lab.open("own.ipynb")
    lab.run_all()
    expect(notebook).to_contain_text("400 points in 7 columns")
    expect(notebook).to_contain_text("Dimension 2 (reliable)")
    ran = lab.save("own.ipynb").cells
    assert [o.evalue for cell in ran for o in cell.outputs if o.output_type == "error"] == []
    assert all(cell.execution_count for cell in ran if cell.source.strip())
    assert (lab.folder / file["name"]).read_bytes() == file["buffer"]


def test_a_hint_and_a_solution_stay_folded_until_they_are_clicked(lab):
    notebook = nbformat.read(NOTEBOOKS / "02_curves.ipynb", as_version=4)
    start = next(i for i, cell in enumerate(notebook.cells) if "Exercise 2.2" in cell.source)
    question, work, solution = notebook.cells[start : start + 3]
    work.source = "from msvd.course import check_answer\n" + work.source.replace("n=...", "n=2")
    work.outputs, notebook.cells = [], [question, work, solution]
    nbformat.write(notebook, lab.folder / "exercise.ipynb")

    panel = lab.open("exercise.ipynb")
    titles, insides = panel.locator("details summary"), panel.locator("details > p:first-of-type")
    code = panel.locator("details pre").first

    def expect_folded():
        expect(titles).to_have_text(["Hint", "Solution"])
        for hidden in (insides.first, insides.last, code):
            expect(hidden).to_be_attached()
            expect(hidden).to_be_hidden()

    expect_folded()
    lab.run_all()
    expect(panel.locator(".jp-OutputArea-output")).to_contain_text("dimension: correct.")
    expect_folded()

    titles.first.click()
    expect(insides.first.locator("mjx-container").first).to_be_visible()
    expect(code).to_be_hidden()
    titles.last.click()
    expect(code).to_be_visible()
