"""Text tables, parsed by pandas."""

import csv
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import dropwhile, islice, takewhile
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any

import numpy as np

from msvd._input.advice import refusal
from msvd._input.files.layout import HEAD_COLUMNS, Row, check_widths, find_layout, records
from msvd._input.files.notation import MISSING, find_notation, rough_value, value
from msvd._input.files.options import Column, Hints, Table, handle, kept_columns, query_markers
from msvd._input.suspects import EXACT_INTEGERS, check_exact
from msvd._utils.text import counted, listing
from msvd._utils.types import Bools

# Above the table, comments start as numpy, PLUMED, GROMACS or MATLAB write them. But a mark alone
# in its cell is a name, #N/A is a missing value, and a label such as #7 may begin a point.
_POINT = r".*[,;|\t][-+.\deE ]+$"
_PREAMBLE = re.compile(rf" *(#! FIELDS|[#%@]++)(?![,;|\t]|[A-Z/0]+[!?]?[,;\t\n]|\S{_POINT})")
_COMMENT = re.compile(rf" *(#[#! \n](?!{_POINT})|$)")  # anywhere; or a blank line
_UNNAMED = re.compile(r"(Unnamed: 0(\.\d+)?)?")  # pandas' index, also after being read and saved
MAX_BYTES_IN_MEMORY = 2**23  # a longer text waits in a temporary file, since it dwarfs its numbers


@dataclass(frozen=True)
class Text:
    """The lines of a table, which can be gone through again, as those of a pipe cannot."""

    file: IO[bytes]

    def __iter__(self) -> Iterator[str]:
        self.file.seek(0)
        return map(bytes.decode, self.file)


def read(
    path: Path, lines: Iterable[str], drop: list[Column], keep: list[Column], hints: Hints
) -> Table:
    """The points in a text table."""
    with SpooledTemporaryFile(MAX_BYTES_IN_MEMORY) as file:
        comment = _copy_without_comments(lines, file, hints.skip_rows)
        return _read(path, Text(file), comment, drop, keep, hints)


def _read(
    path: Path, lines: Text, comment: str, drop: list[Column], keep: list[Column], hints: Hints
) -> Table:
    delimiter, names, start, head = find_layout(path, lines, comment, hints)
    kept = _without_index(path, names, head, kept_columns(path, names, drop), hints.index)
    some = {handle(names, j): head[:, j] for j in kept[:: len(kept) // HEAD_COLUMNS + 1]}
    decimal, grouped = find_notation(path, some, delimiter, hints.decimal)
    # Empty rows between the header and the first point are rows too, as they are for pandas.
    above = list(islice(lines, start - 1))
    gap = takewhile(lambda line: not line.strip(f'{delimiter}" \t\n'), above[::-1])
    n_leading = sum(line != "\n" for line in gap)
    frame = _parse(path, lines, start, delimiter, len(names), decimal)
    integers = frame.select_dtypes("integer")
    X, empty, missing = _numbers(frame, set(kept), decimal, grouped)
    del frame  # so that there are never more than two copies of the numbers
    # Spreadsheets save empty rows and columns, and some programs end each line with a delimiter.
    filled, unused = ~np.all(empty, axis=1), np.all(empty, axis=0)
    if not (kept := [j for j in kept if names[j] or not unused[j]]):
        raise refusal(f"{path} has only an index.", ("To read that, pass {}.", "index", False))
    X, missing = (cells[np.ix_(filled, np.array(kept))] for cells in (X, missing))
    skipped = np.any(missing, axis=1) & hints.skip_missing
    bad = ~np.isfinite(X)
    if not (skipped.all() or bad.all(axis=0).any()):
        bad[skipped] = False
    if bad.any():
        raise _complaint(path, _rows_from(start, lines, delimiter), names, kept, bad, drop, hints)
    if skipped.any():
        X, filled[filled] = X[~skipped], ~skipped
    if hints.index is not False:
        query_markers(path, X, names, kept, drop, keep)
    large = {*np.compress((abs(X) >= EXACT_INTEGERS).any(axis=0), kept).tolist()} & {*integers}
    check_exact({handle(names, j): integers[j].to_numpy() for j in large}, str(path))
    filled = np.append(np.zeros(n_leading, dtype=bool), filled)
    return Table(X, filled, [handle(names, j) for j in kept])


def _copy_without_comments(lines: Iterable[str], file: IO[bytes], skip: int) -> str:
    """Copy the lines, with comments and the first `skip` blank, so that all keep their numbers.

    Returns the last comment above the table.
    """
    comment, at_top, in_quotes = "", True, False
    for i, line in enumerate(lines):
        kept = "\n"
        if i >= skip and at_top and (mark := _PREAMBLE.match(line)):
            comment = comment if line.startswith(("#! SET", "@")) else line[mark.end() :]
        elif i >= skip and (in_quotes or not _COMMENT.match(line)):
            kept, at_top, in_quotes = line, False, in_quotes != line.count('"') % 2
        file.write(kept.encode())
    return comment


def _rows_from(start: int, lines: Text, delimiter: str) -> Iterator[Row]:
    return dropwhile(lambda row: row[0] < start, records(lines, delimiter))


def _without_index(
    path: Path, names: list[str], head: Any, kept: list[int], index: bool | None
) -> list[int]:
    """Leave out the first columns if they label the rows; pandas and R give those no name."""
    filled = (j for j in range(len(names)) if any(head[:, j]))
    if index is not None or not any(names):
        return sorted({*kept} - {*islice(filled, bool(index))})
    found = {*takewhile(lambda j: _UNNAMED.fullmatch(names[j]), filled)} & {*kept}
    if fractional := [j for j in found if any(rough_value(cell) % 1 > 0 for cell in head[:, j])]:
        raise refusal(
            f"{path}: column {fractional[0]} has no name, like an index, but holds fractions.",
            ("Pass {} if it labels the rows,", "index", True),
            ("or {} if it is a coordinate.", "index", False),
        )
    return sorted({*kept} - found)


def _parse(path: Path, lines: Text, start: int, delimiter: str, width: int, decimal: str) -> Any:
    """The table from line `start` on, as a DataFrame."""
    import pandas as pd

    options: dict[str, Any] = {
        "skipinitialspace": True,
        "keep_default_na": False,
        "na_values": [""],
    }
    if tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1):
        options["float_precision"] = "round_trip"  # else it stops at 17 digits, leading zeros too
    sep = r"\s+" if delimiter == " " else delimiter
    lines.file.seek(sum(len(line.encode()) for line in islice(lines, start - 1)))
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(lines.file, sep=sep, names=range(width), decimal=decimal, **options)
    except pd.errors.ParserError as error:
        check_widths(path, _rows_from(start, lines, delimiter), width)
        raise csv.Error(str(error).strip()) from error


def _numbers(frame: Any, wanted: set[int], decimal: str, grouped: bool) -> tuple[Any, ...]:
    """The frame as floats, or NaN; which cells are empty; and which are empty or marked missing."""
    empty = frame.isna().to_numpy(copy=True)
    missing = empty.copy()
    for j in frame.select_dtypes(exclude=["number", "bool"]):
        cells = frame[j].tolist()  # a long file is converted in pieces, so not all are strings
        words = [str(cell).strip().lower() for cell in cells]
        empty[:, j] |= [not word for word in words]
        missing[:, j] |= [word in MISSING for word in words]
        numbers = (value(c, decimal, grouped) if isinstance(c, str) else float(c) for c in cells)
        frame[j] = list(numbers) if j in wanted else np.nan
    return frame.to_numpy(dtype=float), empty, missing


def _complaint(
    path: Path,
    rows: Iterator[Row],
    names: list[str],
    kept: list[int],
    bad: Bools,
    drop: list[Column],
    hints: Hints,
) -> ValueError:
    """Name the first cell that is no finite number, and the way out."""
    if no_numbers := bad.all(axis=0).any():  # such columns come first: dropping them may be enough
        bad = bad & bad.all(axis=0)
    row, k = divmod(int(bad.argmax()), len(kept))
    line, cells = next(islice(rows, row, None))
    cell = "".join(cells[kept[k] : kept[k] + 1])[:40]
    columns = [handle(names, kept[k]) for k in np.flatnonzero(bad.any(axis=0))]
    place = f"{path}, line {line}, column {handle(names, kept[k])!r}"
    place += "" if names[kept[k]] else " (counting from 0)"
    if not np.isnan(rough_value(cell)) and {*cell} & {*".,"}:
        cause = f"{place}: {cell!r} is out of range, or does not match the file's decimal mark."
        return ValueError(f"{cause} Use one mark throughout, and no thousands separators.")
    fault = f"{cell!r} is not a finite number" if cell else "the cell is missing"
    cause = f"{place}: {fault}; {counted(bad.any(axis=1).sum(), 'line')} in all."
    if no_numbers:
        cause = f"{path} has no numbers in {listing('column', map(repr, columns))}; "
        cause += f"line {line} has {cell!r}."
    elif cell.lower() in MISSING and not hints.skip_missing:
        return refusal(cause, ("Fill in, or leave such lines out with {}.", "skip_missing", True))
    elif not bad[1:].any():
        return refusal(cause, ("Correct it, or start below it with {}.", "skip_rows", line))
    way_out = "Correct the file, or leave that out with {}.", "drop", [*drop, *columns]
    if len(columns) == len(kept):
        return ValueError(f"{cause} Correct it.")
    return refusal(cause, way_out)
