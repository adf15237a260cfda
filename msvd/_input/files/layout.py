"""Work out, from its first lines, how a text file lays out its table."""

import csv
import math
import re
from collections.abc import Iterable, Iterator
from itertools import dropwhile, islice, takewhile
from pathlib import Path
from statistics import mode
from typing import Any, TypeAlias

import numpy as np

from msvd._input.advice import refusal
from msvd._input.files.notation import is_text, rough_value
from msvd._input.files.options import Hints

Row: TypeAlias = tuple[int, list[str]]  # the line that it starts on, counting from 1, and its cells

DELIMITERS = "\t;|, "  # in this order, since commas and spaces also occur inside cells
HEAD_LINES = 200  # the layout is worked out from so many rows
WIDE_HEAD_LINES, MIN_WIDE_LINE = 12, 2000  # or from 12, if a line has 2000 characters or more
HEAD_COLUMNS = 256  # enough to tell a header from a point, and to see the decimal mark
MIN_COUNTING_NAMES = 8  # so many cells that count 0, 1, 2, ... are names, even above whole numbers
MIN_ROWS_BELOW_AXIS = 8  # with fewer, a first row may lie far outside the rest by chance
_is_whole = re.compile(r"-?\d+").fullmatch


def find_layout(
    path: Path, lines: Iterable[str], comment: str, hints: Hints
) -> tuple[str, list[str], int, Any]:
    """The delimiter, the columns' names, the first point's line, and the cells of the first points.

    The `lines` are gone through several times. They have no comments, but the last `comment` above
    them may name the columns.
    """
    wide = any(len(line) >= MIN_WIDE_LINE for line in islice(lines, HEAD_LINES))
    size = WIDE_HEAD_LINES if wide else HEAD_LINES
    delimiter = hints.delimiter or _delimiter(islice(filter(str.strip, lines), HEAD_LINES))
    above = [] if hints.header is False else list(takewhile(_is_wording, records(lines, delimiter)))
    if not (rows := list(islice(records(lines, delimiter), len(above), len(above) + size))):
        way_out = "If it has an unusual delimiter, name it, as in {}.", "delimiter", ":"
        raise refusal(f"{path} has no rows of numbers.", way_out)
    check_widths(path, rows, mode(len(cells) for _, cells in rows[::-1]))
    used = max(map(_used, rows))
    # Among titles, names and units, the names are the first line that covers the columns best.
    titles = [row for row in above if 2 * _used(row) >= used and (_used(row) > 1 or used < 3)]
    titles = [row for row in titles if delimiter != " " or _used(row) <= used]  # not a sentence
    best = max(titles, key=lambda row: (_used(row) == used, sum(map(bool, row[1]))), default=None)
    line, header = best or (0, [])
    remark = next((cells for _, cells in records([comment], delimiter) if len(cells) == used), [])
    named = bool(header or remark)
    told = hints.header and not named
    if told or (hints.header is None and _is_header(path, rows, header, named)):
        (line, header), rows = best or rows[0], list(dropwhile(_is_wording, rows[1:]))
    if not rows:
        raise ValueError(f"{path} has a header, but no rows of numbers under it.")
    names, cells = header or remark, _grid(rows, len(header))
    if 0 < len(names) < used:  # R's write.table leaves out the cell above the names of the rows
        labels = list(cells[:, 0])
        row_names = _counts(labels) or (all(map(is_text, labels)) and len({*labels}) == len(labels))
        if len(names) < used - 1 or not (row_names if hints.index is None else hints.index):
            cause = f"{path}, line {line}, names {len(names)} of {used} columns."
            raise refusal(cause, ("Correct it, or leave it out with {}.", "skip_rows", line))
        names = ["", *names]
    return delimiter, names + [""] * (cells.shape[1] - len(names)), rows[0][0], cells


def records(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    """The rows that are not empty."""
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    reader, done = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 0
    for row in reader:
        if any(cells := [cell.strip() for cell in row]):
            yield done + 1, cells
        done = reader.line_num


def check_widths(path: Path, rows: Iterable[Row], width: int) -> None:
    """Refuse a row with cells beyond the table."""
    for line, cells in rows:
        if any(cells[width:]):
            cause = f"{path}, line {line}, has {len(cells)} cells where other lines have {width}."
            way_out = "Correct it or, if the table starts below it, pass {}.", "skip_rows", line
            raise refusal(cause, way_out)


def _delimiter(lines: Iterable[str]) -> str:
    """The first candidate that splits most lines; without any, there is one column."""
    # Quoted cells are cut out, not parsed: under a wrong delimiter the quotes would not pair up.
    table = [line.strip(" ") for line in re.sub(r'"[^"]*"', "x", "".join(lines)).splitlines()]
    return next((d for d in DELIMITERS if 2 * sum(d in line for line in table) > len(table)), "\t")


def _is_wording(row: Row) -> bool:
    """A title, names or units; a row of missing values is none, and will be reported."""
    return all(math.isnan(rough_value(cell)) for cell in row[1]) and any(map(is_text, row[1]))


def _is_header(path: Path, rows: list[Row], above: list[str], named: bool) -> bool:
    """Whether the first row with numbers in it is a header, perhaps under the one `above`."""
    (line, first), cells = rows[0], _grid(rows)[:, :HEAD_COLUMNS]
    values = np.reshape([rough_value(cell) for cell in cells.flat], cells.shape)
    numeric = 2 * np.isfinite(values[1:]).sum(axis=0) >= len(rows)
    words = [cell for cell in cells[0, numeric] if is_text(cell) and not above]
    numeric &= np.isfinite(values[0])
    labels, below = list(cells[0, numeric]), cells[1:, numeric].ravel()
    # Names are often whole numbers, and the numbers of the table seldom are.
    stands_out = all(map(_is_whole, labels)) and 2 * sum(map(bool, map(_is_whole, below))) < len(
        below
    )
    counting = _counts(labels) and not _counts(list(cells[1, numeric]))  # pandas' default names
    corner = not any([first[0], *above[:1]]) and any(cells[1:, 0])  # the empty cell above an index
    # In a header of two levels, names repeat and the numbers under them tell the columns apart.
    pairs = [pair for pair in zip(above, first, strict=False) if pair[0]]
    levels = len(dict(pairs)) < len(pairs) == len({*pairs})
    lone = not named and labels == ["0"] and not any(first[1:])  # the default name of a Series
    if (
        (corner and (counting or labels == ["0"] or _counts(list(cells[1:, 0]))))
        or (stands_out and (levels or (counting and len(labels) > 2)))
        or (lone and not any(map(_is_whole, below)))
        or (counting and len(labels) >= MIN_COUNTING_NAMES)
    ):
        return True
    if not (words or _is_axis(values[:, numeric]) or (not above and (corner or counting or lone))):
        return False
    sign = f"has {words[0][:40]!r} above a column of numbers" if words else f"starts {first[:4]}"
    raise refusal(  # where the columns have names already, header=True says that there are no more
        f"{path}, line {line}, {sign}, and may be a header or a point.",
        ("For a header, pass {};", *(("skip_rows", line) if named else ("header", True))),
        ("for a point, {}.", "header", named),
    )


def _is_axis(values: Any) -> bool:
    """Whether the first row runs one way, far outside the rest, as wavelengths or years do."""
    top, below = values[0], values[1:]
    if len(top) < 3 or len(below) < MIN_ROWS_BELOW_AXIS or abs(np.sign(np.diff(top)).mean()) < 1:
        return False
    low, high = np.fmin.reduce(below), np.fmax.reduce(below)
    return np.mean(np.maximum(low - top, top - high) > high - low) > 0.5


def _grid(rows: list[Row], least_width: int = 0) -> Any:
    width = max(least_width, *(len(cells) for _, cells in rows))
    return np.array([cells + [""] * (width - len(cells)) for _, cells in rows], dtype=object)


def _used(row: Row) -> int:
    """The number of cells, without empty ones at the end."""
    return max(j for j, cell in enumerate(row[1], 1) if cell)


def _counts(cells: list[str]) -> bool:
    """Whether the cells are 0, 1, 2, ... or 1, 2, 3, ..."""
    return len(cells) > 1 and cells in ([str(i + at) for i in range(len(cells))] for at in (0, 1))
