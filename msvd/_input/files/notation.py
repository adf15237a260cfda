"""How a text file writes its numbers."""

import math
import re
from pathlib import Path
from typing import Any

from msvd._input.advice import refusal

MISSING = {"", "na", "n/a", "nan", "-nan", "null", "none", "<na>", "#n/a", "?", "-", "--", "."}
_NAMED_VALUES = {"true": 1.0, "false": 0.0, "inf": math.inf, "-inf": -math.inf}
_TYPESET = str.maketrans("\N{MINUS SIGN}\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}", "-  ")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+|D[-+]\d+)?")  # D is Fortran's exponent
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([, ]\d{3})+(\.\d*)?")
_SWAP = str.maketrans(",.", ".,")


def value(cell: str, decimal: str = ".", grouped: bool = True) -> float:
    """The number in a cell, or NaN. If `grouped`, the other mark may separate thousands.

    >>> value("1.234,5", ","), value("1.234", ",", grouped=False)
    (1234.5, nan)
    """
    cell = cell.strip().translate(_TYPESET)
    cell = cell.translate(_SWAP) if decimal == "," else cell
    if (grouped or "," not in cell) and _GROUPED.fullmatch(cell):
        cell = cell.replace(",", "").replace(" ", "")
    return float(cell.replace("D", "e")) if _NUMBER.fullmatch(cell) else math.nan


def rough_value(cell: str) -> float:
    """The number in a cell under whichever decimal mark reads it, or NaN."""
    number = _NAMED_VALUES.get(cell.lower(), value(cell))
    return value(cell, ",") if math.isnan(number) else number


def is_text(cell: str) -> bool:
    """Whether a cell is neither a number nor a sign that one is missing."""
    return math.isnan(rough_value(cell)) and cell.lower() not in MISSING


def find_notation(
    path: Path, columns: dict[Any, Any], delimiter: str, decimal: str | None
) -> tuple[str, bool]:
    """The decimal mark of some columns, and whether the other mark separates thousands."""
    votes: dict[str, list[str]] = {".": [], ",": []}
    doubts = []
    for name, column in columns.items():
        # 1.234 is taken at face value, except beside whole numbers in a file of continental style.
        continental = delimiter == ";" and any(map(str.isdecimal, column))
        for cell in column:
            marks = [mark for mark in ".," if not math.isnan(value(cell, mark))]
            if len(marks) == 1:  # only a cell such as 0,5 or 1,234.5 shows which mark is which
                votes[marks[0]].append(cell)
            elif marks and ("," in cell or (continental and "." in cell)):
                doubts.append((name, cell))
    mark = decimal or max(votes, key=lambda mark: len(votes[mark]))
    if doubts and not decimal and not votes[mark]:
        name, cell = doubts[0]
        cause = f"{path}, column {name!r}: {cell!r} may be a decimal, or a number of thousands."
        way_out = "Save the file without thousands separators or, for a decimal, pass {}."
        raise refusal(cause, (way_out, "decimal", "," if "," in cell else "."))
    return mark, any("," in cell and "." in cell for cell in votes[mark])
