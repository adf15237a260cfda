"""One signal in time, as points whose coordinates are its values at several delays."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft
from scipy.spatial import KDTree

from msvd._input.validation import check_array, check_table
from msvd._utils.blocks import MAX_NUMBERS
from msvd._utils.checks import check_count
from msvd._utils.sampling import evenly_spaced
from msvd._utils.text import counted
from msvd._utils.types import Floats

# Successive coordinates may be this strongly correlated (Rosenstein et al., 1993).
MAX_CORRELATION = 1 - np.exp(-1)
MIN_VALUES = 100  # a shorter series is too short to find a lag or a number of lags
MAX_LAGS = 12  # a series long enough to fill more dimensions than this is rare
# A neighbour is false if the next lag takes it this many times farther away, or this many standard
# deviations of the series away (the two tests of Kennel et al., 1992).
FALSE_RATIO, FALSE_DISTANCE = 10, 2
MAX_FALSE = 0.01  # the share of false neighbours that an unfolded attractor may have
# False neighbours are sought among 10,000 rows, for 500 of them, from the 16 nearest to each.
N_SEARCHED, N_QUERIES, N_CANDIDATES = 10_000, 500, 16
MIN_SEPARATION = 4  # rows this close in time are neighbours only because the signal is smooth
MIN_DISTANCE = 1e-6  # standard deviations; less is rounding, as in an exactly periodic series


def delay_embed(series: Any, *, lag: int | None = None, lags: int | None = None) -> Floats:
    """Turn one signal into points, whose dimension is that of the dynamics behind it.

    Row t is ``series[t], series[t + lag], ..., series[t + (lags - 1) * lag]``. With enough lags
    these points are a smooth copy of the system's attractor [1]_. The rows stay in time order.

    Parameters
    ----------
    series : array-like of shape (n,) or (n, 1)
        Values at equal steps of time.
    lag : int, optional
        The steps between coordinates. By default, the first at which the autocorrelation has fallen
        to 1 - 1/e [2]_, not counting the drop that is due to white noise.
    lags : int, optional
        The number of coordinates. By default, one more than the fewest that leave under 1% of false
        nearest neighbours [3]_, and 12 if none do, as for noise. A dimension that comes out near
        `lags` is only a lower bound.

    Returns
    -------
    ndarray of shape (n - (lags - 1) * lag, lags)

    References
    ----------
    .. [1] F. Takens, "Detecting strange attractors in turbulence", 1981.
    .. [2] M. T. Rosenstein, J. J. Collins and C. J. De Luca, "A practical method for calculating
       largest Lyapunov exponents from small data sets", Physica D 65, 1993.
    .. [3] M. B. Kennel, R. Brown and H. D. I. Abarbanel, "Determining embedding dimension for
       phase-space reconstruction using a geometrical construction", Physical Review A 45, 1992.

    Examples
    --------
    >>> delay_embed([0, 1, 4, 9, 16, 25], lag=2, lags=2)
    array([[ 0.,  4.],
           [ 1.,  9.],
           [ 4., 16.],
           [ 9., 25.]])
    >>> delay_embed(np.sin(np.arange(1000) / 3)).shape  # a loop needs two lags, and gets a spare
    (994, 3)
    """
    lag = None if lag is None else check_count(lag, "lag")
    lags = None if lags is None else check_count(lags, "lags")
    values = _check_series(series)
    if lag is None or lags is None:
        scores = _standardized(values)
        lag = lag or _find_lag(scores, lags or MAX_LAGS)
        lags = lags or _find_lags(scores, lag)
    if (lags - 1) * lag >= len(values):
        raise ValueError(
            f"{lags} lags, {counted(lag, 'step')} apart, need more than the "
            f"{counted(len(values), 'value')} of the series. Lower lag or lags."
        )
    points = _delayed(values, lag, lags)
    if points.size > MAX_NUMBERS:
        raise ValueError(
            f"{len(points):,} points of {lags} lags would take over 1 GiB. Pass a part of the "
            "series, or fewer lags."
        )
    return points.copy()


def _check_series(series: Any) -> Floats:
    table = check_table(series, name="series")
    if table.ndim == 0 or table.shape[1:] not in ((), (1,)):
        raise ValueError(
            f"series must be one signal, but its shape is {table.shape}. Pass one column or, if "
            "the columns are channels, pass them all to msvd.estimate as they are."
        )
    return check_array(table.reshape((table.shape[0], 1)), name="series").ravel()


def _standardized(values: Floats) -> Floats:
    if len(values) < MIN_VALUES:
        raise ValueError(
            f"The series has {counted(len(values), 'value')}, and it takes {MIN_VALUES} to find "
            "lag and lags. Pass both."
        )
    if values.min() == values.max():
        raise ValueError("The series is constant, so it shows no dynamics.")
    scores = values / abs(values).max()  # so that no square overflows
    return (scores - scores.mean()) / scores.std()


def _delayed(values: Floats, lag: int, lags: int) -> Floats:
    return sliding_window_view(values, (lags - 1) * lag + 1)[:, ::lag]


def _find_lag(scores: Floats, lags: int) -> int:
    """The first lag with a low correlation, but none at which `lags` span over half the series."""
    size = fft.next_fast_len(2 * len(scores), real=True)
    covariance = fft.irfft(abs(fft.rfft(scores, size)) ** 2, size)
    # White noise adds only to lag 0, so the signal's variance is read off a parabola through 1, 2.
    variance = min(covariance[0], (4 * covariance[1] - covariance[2]) / 3)
    if variance < covariance[0] / 4:  # a map or noise: successive values are already unlike
        return 1
    low = covariance[1 : len(scores) // (2 * lags)] < MAX_CORRELATION * variance
    return 1 + int(np.append(low, True).argmax())


def _find_lags(scores: Floats, lag: int) -> int:
    most = int(np.clip(len(scores) // (2 * lag), 2, MAX_LAGS))
    if most * lag >= len(scores) - N_CANDIDATES:
        return most
    # Rows about a lag apart, so that few of a row's candidates lie on its own stretch of path.
    points = _delayed(scores, lag, most + 1)
    points = points[:: int(np.clip(len(points) // N_SEARCHED, lag // 2 or 1, lag))][:N_SEARCHED]
    unfolded = (m for m in range(1, most) if _false_share(points[:, : m + 1]) < MAX_FALSE)
    # The spare lag lets the estimate show that the attractor does not fill its space.
    return next(unfolded, most - 1) + 1


def _false_share(points: Floats) -> float:
    """The share of nearest neighbours in all columns but the last that the last one tears apart."""
    probes = evenly_spaced(len(points), N_QUERIES)
    count = min(N_CANDIDATES, len(points))
    distance, rows = KDTree(points[:, :-1]).query(points[probes, :-1], range(1, count + 1))
    nearest = np.arange(len(probes)), (abs(rows - probes[:, None]) > MIN_SEPARATION).argmax(axis=1)
    distance, jump = distance[nearest], abs(points[rows[nearest], -1] - points[probes, -1])
    # Rounded values may coincide although the states differ by up to a step of the rounding.
    steps = np.diff(np.unique(points[:, 0]))
    torn = jump > FALSE_RATIO * np.maximum(distance, max(steps.min(initial=1) / 2, MIN_DISTANCE))
    return float(np.mean(torn | (np.hypot(distance, jump) > FALSE_DISTANCE)))
