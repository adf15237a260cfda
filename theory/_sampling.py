"""Random points and their spectra: the simulation code that the bounds and the planner share."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.special import betainc, betaincinv

Array = NDArray[np.float64]

GAUSSIAN_NORM = (8 / 3) ** 0.5  # the psi_2 norm of a standard Gaussian: E exp(3 x**2 / 8) = 2


def sphere(rng: Generator, n: int, D: int) -> Array:
    """``n`` uniform unit vectors in R^D."""
    points = rng.standard_normal((n, D))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def ball(rng: Generator, n: int, k: int) -> Array:
    """``n`` uniform points of the unit ball in R^k."""
    return sphere(rng, n, k) * rng.random((n, 1)) ** (1 / k)


def cap(rng: Generator, n: int, k: int, r: float) -> Array:
    """``n`` uniform points of the unit k-sphere within ``r`` of a pole; the last axis is normal."""
    # A quarter of the squared distance to the pole follows the law Beta(k/2, k/2).
    u = betaincinv(k / 2, k / 2, rng.random((n, 1)) * betainc(k / 2, k / 2, r**2 / 4))
    return np.hstack([2 * np.sqrt(u * (1 - u)) * sphere(rng, n, k), 2 * u])


def signs(rng: Generator, *shape: int) -> Array:
    """Fair signs: the simplest subgaussian law that is not Gaussian."""
    return 2.0 * rng.integers(2, size=shape) - 1


def embed(points: Array, D: int) -> Array:
    """The points in the first coordinates of R^D."""
    return np.pad(points, [(0, 0), (0, D - points.shape[1])])


def noisy(rng: Generator, points: Array, D: int, sigma: float) -> Array:
    """The points in R^D, with Gaussian noise in every coordinate."""
    return embed(points, D) + sigma * rng.standard_normal((len(points), D))


def covariance(points: Array) -> Array:
    """The covariance about the points' own mean, with their number as divisor."""
    centered = points - points.mean(axis=0)
    return centered.T @ centered / len(points)


def eigenvalues(X: Array) -> Array:
    """All the eigenvalues of ``X'X / n``, largest first; those past the rank are exactly 0."""
    n, D = X.shape
    values = np.linalg.eigvalsh(X.T @ X if n > D else X @ X.T)[::-1]
    return np.concatenate([values.clip(0) / n, np.zeros(D - len(values))])


def norm(matrix: Array) -> float:
    """The operator norm."""
    return np.sqrt(eigenvalues(matrix)[0] * len(matrix))


def gaps(values: Array) -> Array:
    """The gaps of a decreasing spectrum. The last gap is the last value."""
    return -np.diff(values, append=0)


def shows_dimension(points: Array, k: int) -> bool:
    """Whether the k-th gap of the points' covariance is the largest."""
    return len(points) > k and gaps(eigenvalues(points - points.mean(axis=0))).argmax() == k - 1


def in_ball(points: Array, center: Array, r: float) -> Array:
    """The points within ``r`` of the centre."""
    return points[np.linalg.norm(points - center, axis=1) <= r]


def coordinate_spectrum(rng: Generator, n: int, D: int) -> Array:
    """The eigenvalues of ``X'X / n``, unsorted, for rows drawn among the ``+-sqrt(D) e_i``.

    These isotropic rows are the worst of their length: every axis must be drawn at least once.
    """
    return D * rng.multinomial(n, np.full(D, 1 / D)) / n


def outward_shift(matrix: Array, k: int) -> float:
    """The most that the off-diagonal block raises a top-k eigenvalue or lowers another.

    It is infinite if any eigenvalue moves inwards by more than rounding, so that no bound holds.
    """
    whole, top, rest = map(np.linalg.eigvalsh, (matrix, matrix[:k, :k], matrix[k:, k:]))
    shifts = np.concatenate([rest - whole[:-k], whole[-k:] - top])
    rounding = 1e-13 * abs(whole).max()
    return max(shifts.max() - rounding, 0) if shifts.min() >= -rounding else np.inf


def subgaussian_norm(rng: Generator, n: int, D: int, M: float) -> Array:
    """Centred vectors whose lengths are half-normal, with psi_2 norm ``M``."""
    return sphere(rng, n, D) * rng.standard_normal((n, 1)) * M / GAUSSIAN_NORM


def mean_error(points: Array) -> float:
    """The length of the mean of points drawn from a centred law."""
    return float(np.linalg.norm(points.mean(axis=0)))
