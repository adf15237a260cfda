"""CSV and TSV files, parsed by pandas."""

import csv
import warnings
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from msvd.blocks import Floats
from msvd.files import layout as lay
from msvd.files.columns import Column, handle, kept_columns
from msvd.files.layout import Hints, Layout
from msvd.points import listing

EXACT_SIZE = 2**24  # bytes; in a larger file the last bit of a float is not worth twice the time


def read(path: Path, drop: Sequence[Column], hints: Hints) -> Floats:
    """The numbers of a text file, without its header, its index and the columns in `drop`."""
    if hints.delimiter is not None and len(hints.delimiter) != 1:
        raise ValueError(f"The delimiter must be one character, not {hints.delimiter!r}.")
    if hints.decimal not in (None, ".", ","):
        raise ValueError(f"The decimal mark must be '.' or ',', not {hints.decimal!r}.")
    try:
        return _read(path, drop, hints)
    except (csv.Error, UnicodeError) as error:
        raise ValueError(
            f"{path} cannot be read as a table ({error}). Check its quotes and its encoding."
        ) from error


def _read(path: Path, drop: Sequence[Column], hints: Hints) -> Floats:
    layout = lay.find_layout(path, hints)
    kept = kept_columns(path, layout.names, drop)
    index = lay.index_columns(path, layout, hints, kept)
    kept = [j for j in kept if j not in index]
    decimal = hints.decimal or lay.find_decimal(path, layout.rows, kept, layout.delimiter)
    frame = _parse(path, layout, hints, decimal)
    # Spreadsheets save empty rows and columns, and some programs end each line with a delimiter.
    empty = frame.isna().to_numpy()
    unused = empty.all(axis=0)
    kept = [j for j in kept if layout.names[j] or not unused[j]]
    if not kept:
        raise ValueError(f"{path} has no column but its index. To read that, pass index=False.")
    frame = frame.loc[~empty.all(axis=1), kept]
    X = _numbers(frame, decimal)
    if not (finite := np.isfinite(X)).all():
        raise ValueError(_complaint(path, layout, hints, kept, ~finite))
    first = kept[0] == np.argmin(unused) and hints.index is None
    if first and X.shape[1] > 1 and len(X) >= lay.SURE_RUN and (np.diff(X[:, 0]) == 1).all():
        raise ValueError(
            f"{path}: column {handle(layout.names, kept[0])!r} counts the rows. Pass index=True "
            "to leave it out, or index=False if it is a coordinate."
        )
    return X


def _parse(path: Path, layout: Layout, hints: Hints, decimal: str) -> Any:
    import pandas as pd

    skip, width = layout.rows[0].line - 1, len(layout.names)
    try:
        with lay.open_text(path, hints, skip) as file, warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # _numbers reports text
            return pd.read_csv(
                file,
                sep=r"\s+" if layout.delimiter == " " else layout.delimiter,
                names=range(width),
                decimal=decimal,
                skipinitialspace=True,
                keep_default_na=False,
                na_values=[""],
                float_precision="round_trip" if path.stat().st_size <= EXACT_SIZE else None,
            )
    except pd.errors.ParserError as error:
        with lay.open_text(path, hints, skip) as file:
            lay.check_widths(path, lay.records(file, layout.delimiter, skip), width)
        raise csv.Error(f"counting from line {skip + 1}: {str(error).strip()}") from error


def _numbers(frame: Any, decimal: str) -> Floats:
    """The frame as floats, with NaN for every cell that is no number."""
    import pandas as pd

    swap = str.maketrans(",.", ".,") if decimal == "," else {}
    for j in frame.select_dtypes(exclude=["number", "bool"]):
        # pandas converts a long file in pieces, so floats and strings can share a column.
        cells = [c.strip().translate(swap) if isinstance(c, str) else c for c in frame[j].tolist()]
        frame[j] = pd.to_numeric(pd.Series(cells, frame.index, dtype=object), errors="coerce")
    return np.array(frame.to_numpy(dtype=float), order="C")


def _complaint(path: Path, layout: Layout, hints: Hints, kept: list[int], bad: Any) -> str:
    """Name the first cell that is no finite number, and the way out."""
    whole = bad.all(axis=0)
    row, column = divmod(int((bad & whole if whole.any() else bad).argmax()), len(kept))
    skip, j = layout.rows[0].line - 1, kept[column]
    with lay.open_text(path, hints, skip) as file:
        line, cells = next(islice(lay.records(file, layout.delimiter, skip), row, None))
    cell, name = cells[j] if j < len(cells) else "", handle(layout.names, j)
    place = f"{path}, line {line}, column {name!r}"
    if not layout.names[j]:
        place += " (counting from 0)"
    if lay.is_number(cell) and any(mark in cell for mark in ".,"):
        return (
            f"{place}: {cell[:40]!r} is out of range, or does not match the file's decimal mark. "
            "Save the numbers with one decimal mark and no thousands separators."
        )
    if whole.any():
        names = [handle(layout.names, kept[k]) for k in np.flatnonzero(whole)]
        way_out = "Save the file with plain numbers."
        if not whole.all():
            way_out = f"Write plain numbers there, or leave that out with drop={names!r}."
        return (
            f"{path} has no numbers in {listing('column', map(repr, names))}; "
            f"line {line} has {cell[:40]!r}. {way_out}"
        )
    fault = f"{cell[:40]!r} is not a finite number" if cell else "the cell is missing"
    others = int(bad.any(axis=1).sum()) - 1
    more = f", and {others} more line{'s have' if others > 1 else ' has'} such a cell" * (
        others > 0
    )
    return (
        f"{place}: {fault}{more}. Correct the cell, delete the line, "
        f"or leave the column out with drop={[name]!r}."
    )
