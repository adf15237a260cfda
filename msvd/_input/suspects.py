"""Numeric columns that would mislead: row ids, clocks, and integers that a float cannot hold."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from msvd._utils.blocks import slices
from msvd._utils.text import listing
from msvd._utils.types import Bools, Floats

EXACT_INTEGERS = 2**53  # float64 holds every whole number up to this one
MIN_PATTERN_ROWS = 8  # in fewer rows, a pattern may well be chance
FIRST_ROWS = 64  # enough to clear nearly every column without reading the rest of it
FALSE_ALARM = 1e-3  # the chance that measured columns pass for ids, in the whole table
STEP_TOLERANCE = 0.02  # a clock's steps may differ by this share, as times are rounded when printed
MAX_RESTARTS = 0.05  # the share of rows at which a clock may be set back, for a new run
_ID = re.compile(r"(?i:(.*[\W_])?id|idx|index|row|unnamed: \d+)|.*[a-z]I[dD]")
_CLOCK = re.compile(r"(?i:t|(time|timestamp|frame|step)([\W_].*)?)")


def row_markers(X: NDArray[Any], names: Sequence[Any]) -> dict[int, str]:
    """The columns that number or time the rows, each with what gives it away.

    Such a column adds a dimension, or hides all others behind its large values. If every column
    is one, as on an evenly sampled line, they are taken for coordinates.

    >>> X = np.column_stack([np.arange(20) / 2, np.sin(np.arange(20))])
    >>> row_markers(X, ["t", "x"])
    {0: 'moves in even steps, like a clock'}
    """
    if len(X) < MIN_PATTERN_ROWS:
        return {}
    named = np.array([[bool(p.fullmatch(str(name))) for name in names] for p in (_ID, _CLOCK)])
    first, found = X[:FIRST_ROWS].astype(float), dict[int, str]()
    with np.errstate(all="ignore"):
        plausible = _are_distinct(first) & (_are_whole(first) | _are_sorted(first))
        candidates = np.flatnonzero(plausible | named.any(axis=0))
        for part in slices(len(candidates), len(X)):
            columns = candidates[part]
            signs = _signs(X[:, columns].astype(float), *named[:, columns], width=X.shape[1])
            found |= {int(j): str(sign) for j, sign in zip(columns, signs, strict=True) if sign}
    return found if len(found) < X.shape[1] else {}


def check_exact(columns: Mapping[Any, NDArray[Any]], name: str) -> None:
    """Refuse integer columns whose differences would be lost in float64."""
    rounded = [
        repr(label)
        for label, values in columns.items()
        if values.dtype.kind in "iuO"
        and values.min() != values.max()
        and max(int(values.max()), -int(values.min())) > EXACT_INTEGERS
    ]
    if rounded:
        raise ValueError(
            f"There are whole numbers beyond 2^53 in {listing('column', rounded)} of {name}, and a "
            "float would round their differences away. Subtract from each column its smallest "
            "value or, if the last digits do not matter, convert them to floats."
        )


def _signs(columns: Floats, named_id: Bools, named_clock: Bools, *, width: int) -> NDArray[np.str_]:
    """For each column, what shows that it marks the rows; or nothing."""
    n, steps = len(columns), np.diff(columns, axis=0)
    is_sorted, whole = _are_sorted(columns), _are_whole(columns)
    # Random whole numbers soon repeat, as in the birthday problem, and are hardly ever in order.
    log_chance = -n * (n - 1) / 2 / (np.ptp(columns, axis=0) + 1)
    log_chance += is_sorted * (math.log(2) - math.lgamma(n + 1))
    unique = _are_distinct(columns) & (log_chance < math.log(FALSE_ALARM / width))
    even = (abs(steps / np.median(steps, axis=0) - 1) < STEP_TOLERANCE).mean(axis=0) > 0.5
    rising = (steps < 0).mean(axis=0) <= MAX_RESTARTS
    signs = {
        "": ~steps.any(axis=0),
        "counts the rows": (steps == 1).all(axis=0),
        "moves in even steps, like a clock": even & (is_sorted | named_clock),
        "holds whole numbers that look like ids": whole & (unique | named_id),
        "keeps rising, like a clock": rising & named_clock,
    }
    return np.select(list(signs.values()), list(signs), "")


def _are_whole(columns: Floats) -> Bools:
    return (columns == np.round(columns)).all(axis=0)


def _are_distinct(columns: Floats) -> Bools:
    return np.all(np.diff(np.sort(columns, axis=0), axis=0), axis=0)


def _are_sorted(columns: Floats) -> Bools:
    steps = np.diff(columns, axis=0)
    return np.all(steps > 0, axis=0) | np.all(steps < 0, axis=0)
