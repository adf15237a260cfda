"""The code and the printed text inside a solution's Markdown cell.

A solution is Markdown so that it stays folded in every viewer, and Run All never runs it. The tests
and the command that refreshes the notebooks run it instead, after the notebook's last cell.
"""

import re
from typing import Any

BLOCKS = re.compile(
    r"```python\n(?P<code>.*?)```\n(?:\nIt prints:\n\n```text\n(?P<printed>.*?)```\n)?", re.S
)


def solutions(notebook: Any) -> list[Any]:
    """The cells of a notebook that hold a solution with code."""
    tagged = [cell for cell in notebook.cells if "solution" in cell.metadata.get("tags", [])]
    return [cell for cell in tagged if BLOCKS.search(cell.source)]


def runnable(solution: Any) -> str:
    """A solution's code, run on a copy of the notebook's names so that no other can rely on it."""
    return f"exec({_blocks(solution)['code']!r}, globals().copy())"


def printed(solution: Any) -> str:
    """The text that a solution shows as the output of its code."""
    return _blocks(solution)["printed"] or ""


def store_printed(solution: Any, text: str) -> None:
    """Show this text as the output of a solution's code."""
    output = f"\nIt prints:\n\n```text\n{text.rstrip()}\n```\n" if text else ""
    solution.source = BLOCKS.sub(lambda m: f"```python\n{m['code']}```\n{output}", solution.source)


def _blocks(solution: Any) -> re.Match[str]:
    first, *others = BLOCKS.finditer(solution.source)
    if others:
        raise ValueError("a solution may hold only one block of Python.")
    return first
