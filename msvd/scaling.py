"""Classical scaling: points with given distances (Torgerson 1952)."""

import numpy as np

from msvd.blocks import ROUNDING, Floats
from theory.random_matrices import marchenko_pastur_quantile

MIRROR = 1.5  # errors raise eigenvalues about as far above zero as they sink others below it
MOST_NUMBERS = 2**25  # 256 MB of coordinates
WIDEST = 64  # columns to a row; beyond it the noise's eigenvalues are as good as equal


def classical_scaling(distance: Floats) -> Floats:
    """Coordinates for distinct points, from the symmetric matrix of their distances."""
    n, unit = len(distance), distance.max()
    if n == 1:
        return np.zeros((1, 1))
    gram = (distance / unit) ** 2 / -2
    gram -= gram.mean(axis=0)
    gram -= gram.mean(axis=1, keepdims=True)
    values, vectors = np.linalg.eigh(gram)
    values, vectors = values[::-1], vectors[:, ::-1]
    rank = max(1, np.count_nonzero(values > max(-MIRROR * values[-1], ROUNDING * values[0])))
    points = vectors[:, :rank] * (np.sqrt(values[:rank]) * unit)
    return _widen(points, _width(values[:rank])) if rank == n - 1 > 8 else points


def _width(values: Floats) -> int:
    """The number of columns that would give noise the spread of the smaller half of `values`.

    n points span only n - 1 directions, however many columns they came from, but the noise floor
    depends on that number: m eigenvalues of noise in D columns follow the Marchenko-Pastur law of
    ratio m / D.
    """
    m = len(values)
    ratios, shares = np.geomspace(1 / WIDEST, 1, 256), np.array([0.1, 0.5])
    expected = np.divide(*marchenko_pastur_quantile(shares[:, None], ratios))
    seen = np.divide(*np.quantile(values, shares))
    return min(round(m / ratios[abs(expected - seen).argmin()]), MOST_NUMBERS // m)


def _widen(points: Floats, width: int) -> Floats:
    """Share the last coordinate out among more columns, which changes no distance."""
    copies = max(1, width - points.shape[1] + 1)
    return np.hstack([points[:, :-1], np.repeat(points[:, -1:] / np.sqrt(copies), copies, axis=1)])
