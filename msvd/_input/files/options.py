"""What the user says of a file: its layout, and which columns count."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeAlias

from msvd._input.advice import refusal
from msvd._input.suspects import row_markers
from msvd._utils.checks import check_count, check_flag
from msvd._utils.text import listing
from msvd._utils.types import Bools, Floats, Points

Column: TypeAlias = str | int


class Table(NamedTuple):
    """The points in a file, and where they stand in it."""

    X: Points
    filled: Bools  # for each row of the file, whether it holds a point
    columns: Sequence[Column] | None  # their names or positions; None if these are those in X


@dataclass(frozen=True)
class Hints:
    """The options of `msvd.load` that concern only text tables."""

    header: bool | None = None
    index: bool | None = None
    delimiter: str | None = None
    decimal: str | None = None
    skip_rows: int = 0
    skip_missing: bool = False
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        check_flag(self.header, "header", optional=True)
        check_flag(self.index, "index", optional=True)
        check_flag(self.skip_missing, "skip_missing")
        check_count(self.skip_rows, "skip_rows", least=0)
        if self.delimiter is not None and not re.fullmatch(r"[\t !#-~]", self.delimiter):
            raise ValueError(
                f"The delimiter must be one ASCII character, and no quote, not {self.delimiter!r}."
            )
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"The decimal mark must be '.' or ',', not {self.decimal!r}.")


def positions(path: Path, names: Sequence[str], columns: Sequence[Column]) -> set[int]:
    """Where the given columns are. A string is a name first, and else a position.

    >>> positions(Path("points.csv"), ["id", "x", "y", ""], ["id", "-1"])
    {0, 3}
    """
    width, found = len(names), set()
    for column in columns:
        if column != "" and column in names:
            found |= {j for j, name in enumerate(names) if name == column}
        elif re.fullmatch(r"-?\d+", str(column)) and -width <= int(column) < width:
            found.add(int(column) % width)
        else:
            named = [repr(name) for name in names if name]
            known = f"one of the {listing('name', named, 10)}, or " if named else ""
            raise ValueError(
                f"{path} has no column {column!r}. Give {known}a position from 0 to {width - 1}."
            )
    return found


def kept_columns(path: Path, names: Sequence[str], drop: Sequence[Column]) -> list[int]:
    """The positions that remain after `drop`."""
    if kept := sorted({*range(len(names))} - positions(path, names, drop)):
        return kept
    raise ValueError(f"No column of {path} is left. Drop fewer.")


def query_markers(
    path: Path, X: Floats, names: list[str], kept: list[int], drop: list[Column], keep: list[Column]
) -> None:
    """Ask about `kept` columns that look like ids or times, unless the user said to `keep` them."""
    sure, markers = positions(path, names, keep), row_markers(X, [names[j] for j in kept])
    if signs := {handle(names, kept[k]): s for k, s in markers.items() if kept[k] not in sure}:
        raise refusal(
            f"{path}: " + "; ".join(f"column {j!r} {signs[j]}" for j in list(signs)[:5]) + ".",
            ("Leave that out with {},", "drop", [*drop, *signs]),
            ("or pass {} if it is a coordinate.", "keep", [*keep, *signs]),
        )


def handle(names: Sequence[str], j: int) -> Column:
    """A name or position that means column `j` and no other, also in a list on the command line."""
    if names[j] and "," not in names[j] and names.count(names[j]) == 1:
        return names[j]
    return j - len(names) if str(j) in names else j


def listed(columns: Column | Iterable[Column]) -> list[Column]:
    """One column or several, as a list."""
    if isinstance(columns, Iterable) and not isinstance(columns, str):
        return list(columns)
    return [columns]
