"""Data that are angles: rows of which only the direction counts, and columns that wrap around."""

import sys
from collections.abc import Container
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from msvd._utils.blocks import BLOCK, map_rows, row_cost, take
from msvd._utils.checks import within
from msvd._utils.mapped import mapped
from msvd._utils.text import counted, listing
from msvd._utils.types import Bools, Floats, Ints, Points

Period: TypeAlias = ArrayLike | list[float | None] | None

N_ARCS = 16  # a circle is divided into so many arcs, to find a quarter of it that is empty
MAX_STRAYS = 0.002  # the share of a column's values that may lie in a quarter that counts as empty
# The empty quarter is sought in 256 long rows, or in up to 4096 short ones.
CUT_SAMPLE = (256, 4096)


def on_unit_sphere(X: Points, name: str = "X") -> Points:
    """Each row over its length, so that a squared distance is twice the cosine distance."""
    if (zero := np.flatnonzero(np.concatenate(map_rows(_are_zero, X)))).size:
        raise ValueError(
            f"{name} has only zeros in {listing('row', zero)}, counting from 0. Such a row has no "
            "direction, which the cosine metric needs: drop it."
        )
    return mapped(_unit_rows, X, X.shape[1])


def check_period(period: Period, D: int) -> Floats:
    """The period of each of D columns, with 0 for one that does not wrap around."""
    entries: Any = np.array(period, dtype=object)
    if entries.ndim and entries.shape != (D,):
        raise ValueError(
            f"period must be one number, or a list with one for each column, but X has "
            f"{counted(D, 'column')} and the shape of period is {entries.shape}. "
            "Give 0 for a column that does not wrap around."
        )
    values = [0 if entry is None else entry for entry in entries.ravel()]
    periods = within("period", values if entries.ndim else values[0], at_least=0)
    return np.broadcast_to(periods, D)


def columns_with_units(period: Period) -> Container[int]:
    """The columns that do not wrap around. A period fixes the unit of the others."""
    periods = check_period(period, np.size(np.array(period, dtype=object)))
    return set(np.flatnonzero(periods == 0).tolist()) if periods.any() else range(sys.maxsize)


def without_seams(X: Points, periods: Floats, cuts: Floats) -> Points:
    """Coordinates in which short distances are right, also where a column wraps around.

    A column with a cut (see `find_cuts`) wraps around there instead, where it has no values. Any
    other with a period is bent into a circle of that circumference, whose second coordinate comes
    after all of the columns.
    """
    if not periods.any():
        return X
    circles = np.flatnonzero((periods > 0) & np.isnan(cuts))
    return mapped(partial(_open_or_bend, periods, cuts, circles), X, X.shape[1] + len(circles))


def find_cuts(X: Points, periods: Floats) -> Floats:
    """For each periodic column, the middle of an empty quarter of its circle; NaN if it has none.

    Cutting is better than bending, since it keeps the noise equal in all coordinates.

    >>> find_cuts(np.array([[170, 0], [-170, 90], [150, 180], [-150, 270]]), np.array([360, 360]))
    array([45., nan])
    """
    cuts, wraps = np.full(len(periods), np.nan), np.flatnonzero(periods)
    if not len(wraps):
        return cuts
    n = min(X.shape[0], int(np.clip(BLOCK // row_cost(X), *CUT_SAMPLE)))
    rows = np.random.default_rng(0).choice(X.shape[0], n, replace=False)
    sample = sparse.coo_array(take(X, rows)[:, wraps])
    arcs = (sample.data / periods[wraps][sample.col] % 1 * N_ARCS).astype(int) % N_ARCS
    counts = np.zeros((len(wraps), N_ARCS), dtype=np.int32)
    np.add.at(counts, (sample.col, arcs), 1)
    counts[:, 0] += n - counts.sum(axis=1)  # the zeros, which are not stored
    quarters = sum(np.roll(counts, -step, axis=1) for step in range(N_ARCS // 4))
    middles = periods[wraps] * (np.argmin(quarters, axis=1) / N_ARCS + 1 / 8)
    cuts[wraps] = np.where(np.min(quarters, axis=1) <= MAX_STRAYS * n, middles, np.nan)
    return cuts


def _are_zero(block: Any) -> Bools:
    return (block != 0).sum(axis=1) == 0


def _unit_rows(block: Any) -> Any:
    # Each row is first divided by its largest entry, so that no square overflows or vanishes.
    if not sparse.issparse(block):
        unit = block / abs(block).max(axis=1, keepdims=True)
        unit /= np.sqrt(np.einsum("ij,ij->i", unit, unit))[:, None]
        return unit
    starts, stored = block.indptr[:-1], np.diff(block.indptr)
    values = block.data / np.maximum.reduceat(abs(block.data), starts).repeat(stored)
    values /= np.sqrt(np.add.reduceat(values**2, starts)).repeat(stored)
    return sparse.csr_array((values, block.indices, block.indptr), block.shape)


def _open_or_bend(periods: Floats, cuts: Floats, circles: Ints, block: Any) -> Any:
    """See `without_seams`. A value of 0 stays 0, so that sparse data stay sparse."""
    if not sparse.issparse(block):
        across = _across(block[:, circles], periods[circles])
        return np.hstack([_along(block, periods, cuts), across])
    along, across = block.copy(), block[:, circles]
    along.data = _along(block.data, periods[block.indices], cuts[block.indices])
    across.data = _across(across.data, periods[circles][across.indices])
    return sparse.hstack([along, across], format="csr")


def _along(values: Floats, periods: Floats, cuts: Floats) -> Floats:
    """The first coordinate; `periods` and `cuts` run along the last axis of `values`."""
    result, cut = values.copy(), ~np.isnan(cuts)
    bent = (periods > 0) & ~cut
    radii = periods[bent] / (2 * np.pi)
    result[..., bent] = radii * np.sin(_radians(values[..., bent], periods[bent]))
    turns = np.floor((values[..., cut] + -cuts[cut] % periods[cut]) / periods[cut])
    result[..., cut] -= turns * periods[cut]
    return result


def _across(values: Floats, periods: Floats) -> Floats:
    return periods / (2 * np.pi) * (1 - np.cos(_radians(values, periods)))


def _radians(values: Floats, periods: Floats) -> Floats:
    turns = values / periods
    return 2 * np.pi * (turns - np.round(turns))
