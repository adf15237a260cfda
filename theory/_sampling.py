"""Random points and their spectra: the simulation code that the bounds and the planner share."""

import numpy as np
from numpy.random import Generator
from scipy.special import betainc, betaincinv

from msvd._utils.sampling import on_sphere
from msvd._utils.types import Floats


def cap(rng: Generator, n: int, k: int, r: float) -> Floats:
    """``n`` uniform points of the unit k-sphere within ``r`` of a pole; the last axis is normal."""
    # A quarter of the squared distance to the pole follows the law Beta(k/2, k/2).
    u = betaincinv(k / 2, k / 2, rng.random((n, 1)) * betainc(k / 2, k / 2, r**2 / 4))
    return np.hstack([2 * np.sqrt(u * (1 - u)) * on_sphere(rng, n, k), 2 * u])


def embed(points: Floats, D: int) -> Floats:
    """The points in the first coordinates of R^D."""
    return np.pad(points, [(0, 0), (0, D - points.shape[1])])


def noisy(rng: Generator, points: Floats, D: int, sigma: float) -> Floats:
    """The points in R^D, with Gaussian noise in every coordinate."""
    return embed(points, D) + sigma * rng.standard_normal((len(points), D))


def covariance(points: Floats) -> Floats:
    """The covariance about the points' own mean, with their number as divisor."""
    centered = points - points.mean(axis=0)
    return centered.T @ centered / len(points)


def eigenvalues(X: Floats) -> Floats:
    """All the eigenvalues of ``X'X / n``, largest first; those past the rank are exactly 0."""
    n, D = X.shape
    values = np.linalg.eigvalsh(X.T @ X if n > D else X @ X.T)[::-1]
    return np.concatenate([values.clip(0) / n, np.zeros(D - len(values))])


def norm(matrix: Floats) -> float:
    """The operator norm."""
    return np.sqrt(eigenvalues(matrix)[0] * len(matrix))


def gaps(values: Floats) -> Floats:
    """The gaps of a decreasing spectrum. The last gap is the last value."""
    return -np.diff(values, append=0)


def shows_dimension(points: Floats, k: int) -> bool:
    """Whether the k-th gap of the points' covariance is the largest."""
    return len(points) > k and gaps(eigenvalues(points - points.mean(axis=0))).argmax() == k - 1


def cut_ball(points: Floats, center: Floats, r: float) -> Floats:
    """The points within ``r`` of the centre."""
    return points[np.linalg.norm(points - center, axis=1) <= r]


def outward_shift(matrix: Floats, k: int) -> float:
    """The most that the off-diagonal block raises a top-k eigenvalue or lowers another.

    It is infinite if any eigenvalue moves inwards by more than rounding, so that no bound holds.
    """
    whole, top, rest = map(np.linalg.eigvalsh, (matrix, matrix[:k, :k], matrix[k:, k:]))
    shifts = np.concatenate([rest - whole[:-k], whole[-k:] - top])
    rounding = 1e-13 * abs(whole).max()
    return max(shifts.max() - rounding, 0) if shifts.min() >= -rounding else np.inf
