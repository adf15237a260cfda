"""Re-execute the notebooks in place: ``python notebooks/refresh.py [NOTEBOOK ...]``.

Without arguments, every notebook in this folder is run. One that raises an error or outgrows the
size limit keeps its old contents, and the command fails.
"""

import argparse
import base64
import io
import re
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from PIL import Image

from msvd.course._solutions import runnable, solutions, store_printed

MAX_BYTES = 600_000  # a page of this size still renders at once on a repository's site
WIDGET = "application/vnd.jupyter.widget-view+json"
EMBEDDED = re.compile(r"(?<=image/png;base64,)[\w+/=]+")
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def refresh(path: Path) -> int:
    """Execute one notebook and its solutions, save it tidied, and return its size in bytes."""
    notebook = nbformat.read(path, as_version=4)
    length, solved = len(notebook.cells), solutions(notebook)
    notebook.cells += [nbformat.v4.new_code_cell(runnable(solution)) for solution in solved]
    NotebookClient(
        notebook,
        kernel_name="python3",
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        resources={"metadata": {"path": path.parent}},
    ).execute()
    for solution, run in zip(solved, notebook.cells[length:], strict=True):
        if any(output.get("name") != "stdout" for output in run.outputs):
            raise ValueError("a solution may only print, but one of them draws, displays or warns.")
        store_printed(solution, "".join(output.text for output in run.outputs))
    del notebook.cells[length:]
    content = (nbformat.writes(tidy(notebook)) + "\n").encode()
    if len(content) > MAX_BYTES:
        raise ValueError(
            f"it would take {len(content) // 1000} kB, over the limit of {MAX_BYTES // 1000} kB. "
            "Draw fewer or smaller figures."
        )
    path.write_bytes(content)
    return len(content)


def tidy(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """Drop whatever differs from one run or one machine to the next, and shrink the pictures."""
    notebook.metadata, notebook.nbformat_minor = nbformat.from_dict(METADATA), 5
    for number, cell in enumerate(notebook.cells, start=1):
        cell.id = f"cell-{number}"
        cell.metadata = {"tags": cell.metadata.tags} if cell.metadata.get("tags") else {}
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            # A widget dies with its kernel, and its stale reference would hide the static picture.
            data.pop(WIDGET, None)
            if "image/png" in data:
                data["image/png"] = _with_palette(data["image/png"])
            if "text/html" in data:
                data["text/html"] = EMBEDDED.sub(lambda m: _with_palette(m[0]), data["text/html"])
    return notebook


def _with_palette(encoded: str) -> str:
    """A plot needs no more than 256 colours, and takes a third of the space with them."""
    picture = Image.open(io.BytesIO(base64.b64decode(encoded))).convert("RGBA")
    flat = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
    buffer = io.BytesIO()
    # Coverage keeps the colours of thin lines, and k-means those of large pale areas.
    flat.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1).save(buffer, "png", optimize=True)
    return base64.b64encode(buffer.getvalue()).decode()


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path)
    paths = parser.parse_args(arguments).notebooks or sorted(Path(__file__).parent.glob("*.ipynb"))
    failed = False
    for path in paths:
        try:
            print(f"{path.name}: {refresh(path) // 1000} kB", flush=True)
        except (CellExecutionError, OSError, ValueError) as error:
            print(f"{path.name} is unchanged: {error}", file=sys.stderr)
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
