"""Work out, from its first lines, how a text file lays out its table."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

DELIMITERS = "\t;|, "  # in this order, since commas and spaces also occur inside cells
HEAD_LINES = (24, 200)  # that are looked at: fewer of a wide table, to keep within HEAD_SIZE
HEAD_SIZE = 2**17  # characters
SURE_RUN = 8  # whole numbers in a row that count up by one are labels, not chance
MISSING = {"", "na", "n/a", "nan", "-nan", "null", "none", "<na>", "#n/a", "?", "-", "--", "."}
_NUMBER = re.compile(r"[-+]?((\d[\d.,]*|[.,]\d+)(e[-+]?\d+)?|inf(inity)?)|true|false", re.I)
_WHOLE = re.compile(r"[-+]?\d+")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,]\d{3})+")
_UNNAMED = re.compile(r"(Unnamed: 0(\.\d+)?)?")  # pandas' index, also after being read and saved


@dataclass(frozen=True)
class Hints:
    """What the user says of a text file; see `msvd.load`."""

    header: bool | None = None
    index: bool | None = None
    delimiter: str | None = None
    decimal: str | None = None
    skip_rows: int = 0
    encoding: str = "utf-8"


class Record(NamedTuple):
    """A row of cells, and the line that it starts on, counting from 1."""

    line: int
    cells: list[str]


@dataclass(frozen=True)
class Layout:
    """The `names` of all columns, empty where there is none, and the first `rows` of data."""

    delimiter: str
    names: list[str]
    has_header: bool
    rows: list[Record]


def find_layout(path: Path, hints: Hints) -> Layout:
    """Find the delimiter, the header and the first row of data."""
    lines = _head(path, hints)
    delimiter = hints.delimiter or _delimiter(lines)
    head = list(records(lines, delimiter, hints.skip_rows))
    # Titles, comments and headers; a line of missing values is data, and will be reported.
    above = list(takewhile(_is_wording, head))
    rows = head[len(above) :]
    if hints.header is False and above and not above[0].cells[0].startswith("#"):
        above, rows = [], head
    if not rows:
        raise ValueError(
            f"{path} has no rows of numbers near its top. If its cells are parted in an unusual "
            "way, name the character, as in delimiter=':'."
        )
    width = Counter(len(row.cells) for row in rows[::-1]).most_common(1)[0][0]
    named = [row for row in above if _fits(row, width, delimiter) and hints.header is not False]
    header = max(named, key=lambda row: sum(map(bool, row.cells)), default=None)
    if header and 2 * sum(map(bool, header.cells)) < _used(rows) - 1:
        header = None  # a title that a spreadsheet has padded with empty cells
    if header is None and (hints.header or hints.header is None and _is_header(path, rows)):
        if hints.header and above and not _fits(rows[0], width, delimiter):
            header = above[-1]
        else:
            header, *rows = rows
    if not rows:
        raise ValueError(f"{path} has a header, but no rows of numbers under it.")
    check_widths(path, [*filter(None, [header]), *rows], width)
    names = _names(path, header, rows, hints) if header else []
    size = max(len(row.cells) for row in rows)
    return Layout(delimiter, (names + [""] * size)[:size], header is not None, rows)


def open_text(path: Path, hints: Hints, skip: int) -> TextIO:
    """The file, past its first `skip` lines. A wrong byte can spoil a name, but never a number."""
    encoding = "utf-8-sig" if hints.encoding.lower() in ("utf-8", "utf8") else hints.encoding
    try:
        file = path.open(encoding=encoding, errors="replace")
    except LookupError:
        raise ValueError(f"{encoding!r} is no encoding. Try 'utf-16' or 'cp1252'.") from None
    next(islice(file, skip, skip), None)
    return file


def records(lines: Iterable[str], delimiter: str, skipped: int) -> Iterator[Record]:
    """The rows that are not blank."""
    lines = map(str.strip, lines) if delimiter == " " else lines
    reader, done = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 0
    for row in reader:
        if any(cells := [cell.strip() for cell in row]):
            yield Record(skipped + done + 1, cells)
        done = reader.line_num


def check_widths(path: Path, rows: Iterable[Record], width: int) -> None:
    """Refuse a row with cells beyond the table."""
    for line, cells in rows:
        if any(cells[width:]):
            raise ValueError(
                f"{path}, line {line}, has {len(cells)} cells where other lines have {width}. "
                f"Correct it or, if the table starts below it, pass skip_rows={line}."
            )


def find_decimal(path: Path, rows: list[Record], columns: list[int], delimiter: str) -> str:
    """The decimal mark of the given columns, unless it could as well part thousands."""
    cells = [(line, j, row[j]) for line, row in rows for j in columns if j < len(row)]
    numbers = [entry for entry in cells if is_number(entry[2])]
    commas, dots = ([entry for entry in numbers if mark in entry[2]] for mark in ",.")
    mark, marked = (",", commas) if len(commas) > len(dots) else (".", dots)
    # Where commas part the cells, and in a column without plain whole numbers, 1.234 is safe.
    whole = {j for _, j, cell in numbers if _WHOLE.fullmatch(cell)}
    doubt = mark == "," or delimiter == ";" and any(j in whole for _, j, _ in dots)
    if doubt and all(_GROUPED.fullmatch(cell) for *_, cell in marked):
        line, _, cell = marked[0]
        raise ValueError(
            f"{path}, line {line}: {cell!r} may be a decimal, or have a thousands separator. "
            f"Pass decimal={mark!r} if it is a decimal, or save the file without such separators."
        )
    return mark


def index_columns(path: Path, layout: Layout, hints: Hints, kept: list[int]) -> list[int]:
    """The leading columns that label the rows, as pandas and R write them, without a name."""
    filled = (j for j in range(len(layout.names)) if any(_column(layout.rows, j)))
    if hints.index is not None:
        return list(islice(filled, int(hints.index)))
    unnamed = takewhile(lambda j: _UNNAMED.fullmatch(layout.names[j]), filled)
    found = list(unnamed) if layout.has_header else []
    for j in set(found) & set(kept):
        if any(is_number(c) and not _WHOLE.fullmatch(c) for c in _column(layout.rows, j)):
            raise ValueError(
                f"{path}: column {j} has no name, like an index, but holds fractions. "
                "Pass index=True if it labels the rows, or index=False if it is a coordinate."
            )
    return found


def is_number(cell: str) -> bool:
    """Whether a cell looks like a number in any locale."""
    return bool(_NUMBER.fullmatch(cell))


def _head(path: Path, hints: Hints) -> list[str]:
    lines: list[str] = []
    size = count = 0
    with open_text(path, hints, hints.skip_rows) as file:
        for line in file:
            lines.append(line)
            size, count = size + len(line), count + bool(re.match(r"[^#]*\d", line))
            if count >= HEAD_LINES[size < HEAD_SIZE] or len(lines) > HEAD_SIZE:
                break
    if "\0" in "".join(lines):
        raise ValueError(
            f"{path} is not {hints.encoding} text. If it is a spreadsheet's 'Unicode text', "
            "pass encoding='utf-16'; if it is not text at all, save it as CSV."
        )
    return lines


def _delimiter(lines: list[str]) -> str:
    """The first candidate that splits most lines of the table."""
    table = [line for line in lines if line.strip() and not line.startswith("#")]
    for delimiter in DELIMITERS:
        # Quotes are cut out, not parsed: under a wrong delimiter they would not pair up.
        split = [delimiter in re.sub(r'"[^"]*"', "x", line.strip()) for line in table]
        if 2 * sum(split) > len(split):
            return delimiter
    return "\t"  # one column


def _is_wording(row: Record) -> bool:
    if row.cells[0].startswith("#") and row.cells[0].lower() not in MISSING:
        return not re.match(r"#\w", row.cells[0]) or not any(map(is_number, row.cells))
    return not any(map(is_number, row.cells)) and any(map(_is_text, row.cells))


def _is_text(cell: str) -> bool:
    return not is_number(cell) and cell.lower() not in MISSING


def _fits(row: Record, width: int, delimiter: str) -> bool:
    """Whether a line of words can name the columns. A comment can only if it has the right size."""
    if row.cells[0].startswith("#"):
        return len(row.cells) == width and (delimiter != " " or row.cells[0] != "#")
    return len(row.cells) > 1 or width <= 1


def _is_header(path: Path, rows: list[Record]) -> bool:
    """Whether a first row that has numbers in it names the columns."""
    (line, first), rest = rows[0], rows[1:]
    if not rest:
        return False
    numeric = [j for j in range(len(first)) if _mostly(map(is_number, _column(rest, j)))]
    words = [j for j in numeric if _is_text(first[j])]
    labels = [j for j in numeric if is_number(first[j])]
    # A label over an index, or none, leaves no doubt; alone, 0, 1, 2 could also be a point.
    if _counts([first[j] for j in labels]):
        fractions = _mostly(not _WHOLE.fullmatch(c) for j in labels for c in _column(rest, j))
        alone = not _counts([c for j in labels for c in _column(rest[:1], j)])
        index = not first[0] and _counts(_column(rest, 0))
        if index or len(labels) >= (SURE_RUN if not fractions else 2 if words else 3) and alone:
            return True
    elif len(words) <= len(labels) and not words and not _is_axis(first, rest, labels):
        if first[0] or not _counts(_column(rest, 0)):
            return False
    if len(labels) < 2 and not words and first[0]:
        return False
    shown = ", ".join([first[j] for j in sorted(words + labels)][:4])
    cause = f"has {first[words[0]]!r} above a column of numbers" if words else f"starts {shown}"
    raise ValueError(
        f"{path}, line {line}, {cause}, and may be a header or a point. "
        "Pass header=True or header=False."
    )


def _is_axis(first: list[str], rest: list[Record], columns: list[int]) -> bool:
    """Whether a row runs one way, far outside the others, as wavelengths or years would."""
    if len(columns) < 3 or len(rest) < SURE_RUN:
        return False
    table = [first, *(row.cells for row in rest if len(row.cells) >= len(first))]
    values = np.array([[_value(cells[j]) for j in columns[: HEAD_LINES[1]]] for cells in table])
    top, others = values[0], values[1:][np.isfinite(values[1:]).all(axis=1)]
    if not len(others) or not np.isfinite(top).all():
        return False
    outside = abs(top - others.mean(axis=0)) > 2 * np.ptp(others, axis=0)
    return abs(np.sign(np.diff(top)).mean()) == 1 and _mostly(outside)


def _names(path: Path, header: Record, rows: list[Record], hints: Hints) -> list[str]:
    names, used = [re.sub(r"^#\s+", "", name) for name in header.cells], _used(rows)
    if len(names) >= used:
        return names
    labels = _column(rows, 0)
    # R's write.table leaves out the cell above the names of the rows.
    named_rows = len(set(labels)) == len(labels) and (
        _counts(labels) or _mostly(map(_is_text, labels))
    )
    if len(names) == used - 1 and (hints.index or hints.index is None and named_rows):
        return ["", *names]
    raise ValueError(
        f"{path}, line {header.line}, has {len(names)} names for {used} columns. "
        f"Correct it, or leave it out with skip_rows={header.line}."
    )


def _used(rows: list[Record]) -> int:
    """The number of columns, without empty ones at the end."""
    return max(max(j for j, cell in enumerate(row.cells, 1) if cell) for row in rows)


def _column(rows: list[Record], j: int) -> list[str]:
    return [row.cells[j] for row in rows if j < len(row.cells)]


def _counts(cells: list[str]) -> bool:
    """Whether the cells are 0, 1, 2, ... or 1, 2, 3, ..."""
    runs = ([str(i + start) for i in range(len(cells))] for start in (0, 1))
    return len(cells) > 1 and cells in runs


def _mostly(flags: Iterable[bool]) -> bool:
    votes = list(flags)
    return 2 * sum(votes) > len(votes)


def _value(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return np.nan
