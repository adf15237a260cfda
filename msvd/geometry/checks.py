"""Checks on the arguments that several of this package's functions take."""

import numbers
from typing import Any

import numpy as np

from msvd.blocks import Points
from msvd.points import check_points


def check_positive(value: Any, name: str, *, below: float = np.inf) -> float:
    """Return `value` as a float between 0 and `below`, or explain why it is none."""
    if not isinstance(value, numbers.Real) or isinstance(value, bool):
        raise TypeError(f"{name} must be a number, not {value!r}.")
    if not 0 < float(value) < below:
        limit = "finite" if below == np.inf else f"below {below:g}"
        raise ValueError(f"{name} must be positive and {limit}, not {value}.")
    return float(value)


def check_rows(points: Any, D: int, name: str) -> Points:
    """One point or several, as a checked table of D columns."""
    # A list may be ragged; check_points explains that better than numpy does.
    axes = np.ndim(points[:1] if isinstance(points, list | tuple) else points)
    if axes == 0:
        raise TypeError(f"{name} must hold {D} coordinates, such as X[0], not {points!r}.")
    single = axes == 1 and hasattr(points, "reshape")
    table = points.reshape((1, -1)) if single else [points] if axes == 1 else points
    table = check_points(table, name=name)
    if table.shape[1] != D:
        raise ValueError(f"{name} has {table.shape[1]} coordinates, but the cloud has {D}.")
    return table
