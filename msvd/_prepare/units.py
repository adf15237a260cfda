"""Columns that outweigh all the others, as a clock or a change of units makes them."""

from typing import Any

import numpy as np
from scipy import sparse

from msvd._utils.types import Floats, Ints

MIN_DOMINANT_SHARE = 0.95  # of the variance is in the dominant columns
MAX_COLUMNS = 5  # that can be dominant; and they are at most half of those that vary
MIN_RATIO = 100  # between the variances of the least dominant column and of a typical other one
MAX_NOISE_RATIO = 3  # between the variances of columns that hold only white noise
N_ROWS = 200


def dominant_columns(points: Any, *, has_floor: bool) -> Ints:
    """The few columns of a sample that carry nearly all its variance, if there are such.

    A shape in several columns, with a floor of equal noise in the others, is no fault of units.
    Nor is a sparse table, whose columns are all of one kind.
    """
    none = np.zeros(0, dtype=np.intp)
    if sparse.issparse(points):
        return none
    variances = points[:N_ROWS].var(axis=0)
    order = np.argsort(-variances)[: np.count_nonzero(variances)]
    count = 1 + int(
        np.searchsorted(np.cumsum(variances[order]), MIN_DOMINANT_SHARE * variances.sum())
    )
    if count > min(MAX_COLUMNS, len(order) / 2):
        return none
    rest = variances[order[count:]]
    level = np.median(rest)
    noise = rest[rest < MIN_RATIO * level]
    even = noise[0] < MAX_NOISE_RATIO * noise[-1] if len(noise) > 1 else False
    padded = has_floor and even and len(order) - len(noise) > 1
    return none if padded or variances[order[count - 1]] < MIN_RATIO * level else order[:count]


def standardized(points: Floats) -> Floats:
    """Each column that varies, over its standard deviation."""
    spread = points.std(axis=0)
    return points[:, spread > 0] / spread[spread > 0]
