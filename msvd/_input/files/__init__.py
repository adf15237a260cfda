"""Read points from a file."""

import csv
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from msvd._input.advice import refusal
from msvd._input.files import arrays, tables
from msvd._input.files.formats import refuse_foreign, suffix_of, text_lines
from msvd._input.files.options import (
    Column,
    Hints,
    Table,
    handle,
    kept_columns,
    listed,
    query_markers,
)
from msvd._utils.checks import check_flag
from msvd._utils.text import listing
from msvd._utils.types import Points


def load(
    path: str | os.PathLike[str],
    *,
    array: str | None = None,
    drop: Column | Iterable[Column] = (),
    keep: Column | Iterable[Column] = (),
    transpose: bool = False,
    header: bool | None = None,
    index: bool | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    skip_rows: int = 0,
    skip_missing: bool = False,
    encoding: str = "utf-8",
) -> Points:
    """Read a table of points from a file.

    A .npy, .npz, .mat, .mtx or .arff file is read as such, and any other as a text table, unless
    it is a mesh, a scan or another format that needs its own library. It may be compressed.
    Nothing is unpickled. Where a file can be read in two ways, the error says which option decides.

    Parameters
    ----------
    path : str or path
        A file or a pipe.
    array : str, optional
        The array to read from a .npz or .mat file. Not needed if it holds only one matrix.
    drop : str, int or a list of them
        Columns of the file to leave out, by name or by position from 0.
    keep : str, int or a list of them
        Columns that are coordinates, although they look like row ids or a clock.
    transpose : bool, default False
        Whether the file has one point to a column.
    header : bool, optional
        Whether a text file starts with the names of its columns.
    index : bool, optional
        Whether a text file's first column labels the rows. With False, every column counts.
    delimiter : str, optional
        The character between cells. Tabs, semicolons, bars, commas and spaces are recognised.
    decimal : {".", ","}, optional
        The decimal mark.
    skip_rows : int, default 0
        Lines to pass over at the top of a text file.
    skip_missing : bool, default False
        Whether to leave out the rows of a text file that have an empty cell, or one such as NA.
    encoding : str, default "utf-8"
        That of a text file.

    Returns
    -------
    ndarray, memory map or sparse array of shape (n, D)
        A .npy file is mapped, read-only, and a sparse matrix stays sparse.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = Path(folder, "points.csv")
    ...     _ = path.write_text("name;x;y\\na;0,5;2\\nb;1,25;3\\n")
    ...     load(path, drop="name")
    array([[0.5 , 2.  ],
           [1.25, 3.  ]])
    """
    check_flag(transpose, "transpose")
    hints = Hints(header, index, delimiter, decimal, skip_rows, skip_missing, encoding)
    return read(Path(path).expanduser(), array, listed(drop), listed(keep), transpose, hints).X


def read(
    path: Path,
    array: str | None,
    drop: list[Column],
    keep: list[Column],
    transpose: bool,
    hints: Hints,
) -> Table:
    """The points as `load` gives them, with their places in the file."""
    suffix = suffix_of(path)
    if not path.stat().st_size and path.is_file():
        raise ValueError(f"{path} is empty.")
    refuse_foreign(path, suffix)
    if array is not None and suffix not in (".npz", ".mat"):
        raise refusal(f"{path} holds one table,", ("so leave out {}.", "array", array))
    if suffix in (*arrays.READERS, ".arff"):
        for name, value in vars(hints).items():
            if value != getattr(Hints(), name):
                raise refusal(f"{path} is no plain text table,", ("so leave out {}.", name, value))
    if suffix in arrays.READERS:
        X = arrays.read(path, array)
        kept = kept_columns(path, [""] * X.shape[1], drop) if drop else None
        table = _full(X[:, kept] if kept else X, kept)
    elif suffix == ".arff":
        table = _read_arff(path, drop, keep)
    else:
        try:
            table = tables.read(path, text_lines(path, hints.encoding), drop, keep, hints)
        except (csv.Error, UnicodeError, OverflowError) as error:
            raise ValueError(
                f"{path} cannot be read as a table ({error}). Check its quotes, cells and encoding."
            ) from error
    return _full(table.X.T, None) if transpose else table


def _full(X: Points, columns: Sequence[Column] | None) -> Table:
    return Table(X, np.ones(X.shape[0], dtype=bool), columns)


def _read_arff(path: Path, drop: list[Column], keep: list[Column]) -> Table:
    names, columns = arrays.read_arff(path, text_lines(path, "utf-8"))
    kept = kept_columns(path, names, drop)
    unfit = [j for j in kept if columns[j].dtype.kind != "f" or not np.isfinite(columns[j]).all()]
    if handles := [handle(names, j) for j in unfit]:
        place = listing("column", map(repr, handles))
        cause = f"{path} has classes, dates or missing values in {place}."
        raise refusal(cause, ("Leave that out with {}.", "drop", [*drop, *handles]))
    X = np.column_stack([columns[j] for j in kept])
    query_markers(path, X, names, kept, drop, keep)
    return _full(X, [handle(names, j) for j in kept])
