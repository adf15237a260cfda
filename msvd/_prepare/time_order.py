"""Rows in time order: a small ball then holds a piece of the path, whatever the path explores.

The cure is to keep every s-th row, with s so large that a row's nearest neighbour is seldom the
next one. A path that runs out of rows first makes a single pass, and really is a curve.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from msvd._prepare.sample import central_frame, clip_far
from msvd._utils.blocks import dense, row_cost, take
from msvd._utils.neighbors import neighbors, squared_lengths
from msvd._utils.types import Floats, Ints, Points

MAX_STEP = 0.85  # of the distance between unrelated rows: successive rows on a path lie closer
N_STEPS, MIN_SHORT = 64, 0.9  # steps that are tried, and the share that must be so short
MIN_ON_PATH = 0.35  # the share of rows whose nearest neighbour is adjacent, for there to be a path
MAX_ADJACENT = 0.12  # the same share once the rows are thinned enough
MAX_LEFT = 0.45  # the same share at best, for a path that returns but soon runs out of rows
MIN_ROWS = 64  # that thinning must leave
GROWTH = 1.5  # from one stride to the next
N_PROBES = 128
HELD_NUMBERS, HELD_ROWS = 2**21, (512, 4096)  # how much of the path is searched at each stride
MAX_LAG_RATIO, MAX_DETOUR = 1.6, 1.3  # see `_winds`


@dataclass(frozen=True)
class Path:
    """The rows to use, every `stride`-th; if the path never `returns`, that is all of them."""

    rows: Ints
    stride: int
    returns: bool


def follow(X: Points, rows: Ints, time_series: bool | None) -> Path | None:
    """The path that the increasing `rows` follow, or None if they follow none."""
    if time_series is False or X.shape[1] == 1 or len(rows) < MIN_ROWS // 4:
        return None
    if not (time_series or _steps_are_short(X, rows)):
        return None
    held = int(np.clip(HELD_NUMBERS // row_cost(X), *HELD_ROWS))
    stride, peak, best = 1, 0.0, (MAX_LEFT, 0, False)
    while stride == 1 or len(rows) // stride >= MIN_ROWS:
        Y = _framed(X, rows[::stride][:held])
        probes = np.unique(np.linspace(0, Y.shape[0] - 1, N_PROBES).astype(np.intp))
        nearest = neighbors(Y, probes, 2)[0][:, 1]
        share = float(np.mean(abs(nearest - probes) == 1))
        if stride == 1:
            first = share
        # Noise may hide the path between successive rows, so the share can rise before it falls.
        peak = max(peak, share)
        if peak >= (MAX_ADJACENT if time_series else MIN_ON_PATH) and share < min(
            best[0], peak / 2
        ):
            best = share, stride, _winds(Y, probes, nearest)
            if share < MAX_ADJACENT:
                break
        stride = int(np.ceil(GROWTH * stride))
    _, stride, winds = best
    if stride and not winds:
        return Path(rows[::stride], stride, returns=True)
    return Path(rows, 1, returns=False) if first > MAX_LEFT else None


def _steps_are_short(X: Points, rows: Ints) -> bool:
    """Whether most steps are; rows that come in pairs or triples have many long ones."""
    starts = np.random.default_rng(0).integers(len(rows) - 1, size=N_STEPS)
    Y = take(X, rows[np.append(starts, starts + 1)])
    here, after = Y[:N_STEPS], Y[N_STEPS:]
    with np.errstate(over="ignore"):  # an absurdly far row is simply at infinity
        step, apart = (np.sort(squared_lengths(here - there)) for there in (after, after[::-1]))
    return bool(step[int(MIN_SHORT * N_STEPS)] < MAX_STEP**2 * apart[N_STEPS // 2])


def _winds(Y: Any, probes: Ints, nearest: Ints) -> bool:
    """Whether the path only meets its own last turn, as a coil or the lines of a scan do.

    The nearest return then comes after about the same time everywhere, and on the way there the
    path goes out and back once.
    """
    lags = abs(nearest - probes)
    probes, nearest, lags = probes[lags > 1], nearest[lags > 1], lags[lags > 1]
    low, high = np.quantile(lags, [0.25, 0.75])
    way = np.linspace(probes[::4], nearest[::4], 17).round().astype(np.intp)
    distance: Floats = np.array([np.linalg.norm(dense(Y[i] - Y[way[0]]), axis=1) for i in way])
    detour = abs(np.diff(distance, axis=0)).sum(axis=0) / (2 * distance.max(axis=0))
    return bool(high <= MAX_LAG_RATIO * low and np.median(detour) < MAX_DETOUR)


def _framed(X: Points, rows: Ints) -> Any:
    points = take(X, rows)
    return clip_far(central_frame(points)(points))
