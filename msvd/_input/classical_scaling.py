"""Classical scaling: points with given distances."""

from multiprocessing.pool import ThreadPool

import numpy as np

from msvd._utils.precision import ROUNDING, TINY
from msvd._utils.random_matrices import marchenko_pastur_quantile
from msvd._utils.types import Floats, Ints

# Errors in the distances make negative eigenvalues, and false positive ones of about their size.
# A coordinate is kept if its eigenvalue is at least this many times the most negative one.
MIN_EIGENVALUE_RATIO = 1.5
# The misfit is the sine of the angle between a point's given and reproduced distances to its
# neighbours. It is about 0.4 if one direction of two is lost, and 0.2 for a graph's shortest paths.
MAX_MISFIT = 0.3
MAX_UNRELAXED_MISFIT = 0.1  # a larger one would show in the spectra of small balls
# So many neighbours of so many points measure the misfit to a few percent.
N_NEIGHBORS, N_MISFIT_POINTS = 10, 128
N_SWEEPS = 30  # so many sweeps of `_relax` even out a neighbourhood, and do not bend the whole
MAX_COORDINATES = 2**25  # the points are widened to no more numbers than this, which take 256 MB
MAX_COLUMNS_PER_ROW = 64  # in wider data, the eigenvalues of noise are as good as equal


def classical_scaling(distance: Floats) -> Floats:
    """Coordinates for distinct points, from the symmetric matrix of their distances.

    Euclidean distances are reproduced, noise and all. Of others, and of rounded ones, only the
    coordinates that stand out from the negative eigenvalues are kept, and any more
    that the distances between neighbours call for.

    Examples
    --------
    >>> abs(classical_scaling(np.array([[0.0, 1, 2], [1, 0, 1], [2, 1, 0]]))).round(6).ravel()
    array([1., 0., 1.])
    """
    n, unit = len(distance), distance.max()
    if n == 1:
        return np.zeros((1, 1))
    gram = (distance / unit) ** 2 / -2
    gram -= gram.mean(axis=0)
    gram -= gram.mean(axis=1, keepdims=True)
    with ThreadPool(1) as pool:  # in a thread, so that Ctrl-C need not wait for LAPACK
        values, vectors = pool.apply(np.linalg.eigh, (gram,))
    values, vectors = values[::-1], vectors[:, ::-1]
    positive = values[values > ROUNDING * values[0]]
    points = vectors[:, : len(positive)] * np.sqrt(positive)
    rank = max(1, int(np.count_nonzero(positive > -MIN_EIGENVALUE_RATIO * values[-1])))
    points = _fit_neighbors(points, distance / unit, rank) * unit
    return _widen(points, _width(positive)) if points.shape[1] == n - 1 > N_NEIGHBORS else points


def _fit_neighbors(points: Floats, distance: Floats, least: int) -> Floats:
    """From `least` up, the coordinates that the distances between neighbours need."""
    near = np.array([np.argsort(row)[1 : N_NEIGHBORS + 1].copy() for row in distance])
    given = np.take_along_axis(distance, near, axis=1)
    rows = np.arange(0, len(points), len(points) // N_MISFIT_POINTS + 1)
    found = np.sqrt(np.cumsum((points[near[rows]] - points[rows, None]) ** 2, axis=2))
    misfit = _misfit(given[rows], found[..., least - 1 :])
    # Geodesic distances have large negative eigenvalues, and a short true direction can lie among
    # the positive ones that mirror them.
    if misfit.min() > MAX_MISFIT:
        raise ValueError(
            "No points in a Euclidean space have the distances that X gives to neighbours. Far "
            "outliers or pieces can drown them in rounding: leave those out, or pass the points."
        )
    extra = int(np.argmax(misfit <= MAX_MISFIT))
    points = points[:, : least + extra]
    return _relax(points, near, given) if misfit[extra] > MAX_UNRELAXED_MISFIT else points


def _misfit(given: Floats, found: Floats) -> Floats:
    """For each rank, the typical sine of the angle between a point's given and found distances."""
    lengths = np.linalg.norm(given, axis=1)[:, None] * np.linalg.norm(found, axis=1)
    cosine = np.einsum("ij,ijk->ik", given, found) / np.maximum(lengths, TINY)
    return np.median(np.sqrt(np.maximum(1 - cosine**2, 0)), axis=0)


def _relax(points: Floats, near: Ints, given: Floats) -> Floats:
    """Move each point to where its neighbours would have it, as in stress majorisation.

    The shortest paths of a graph share their links, which draws the points into streaks.
    """
    links = points[:, None] - points[near]
    given = given * np.median(np.linalg.norm(links, axis=2) / given)
    for _ in range(N_SWEEPS):
        links = points[:, None] - points[near]
        length = np.maximum(np.linalg.norm(links, axis=2), np.finfo(float).eps)
        points = points + np.einsum("ij,ijk->ik", given / length - 1, links) / (2 * near.shape[1])
    return points


def _width(values: Floats) -> int:
    """The number of columns that would give noise the spread of the smaller half of `values`.

    n points span only n - 1 directions, however many columns they came from, but the noise floor
    depends on that number: m eigenvalues of noise in D columns follow the Marchenko-Pastur law of
    ratio m / D.
    """
    m = len(values)
    ratios, shares = np.geomspace(1 / MAX_COLUMNS_PER_ROW, 1, 256), np.array([0.1, 0.5])
    expected = np.divide(*marchenko_pastur_quantile(shares[:, None], ratios))
    seen = np.divide(*np.quantile(values, shares))
    return min(round(m / ratios[abs(expected - seen).argmin()]), MAX_COORDINATES // m)


def _widen(points: Floats, width: int) -> Floats:
    """Share the last coordinate out among more columns, which changes no distance."""
    copies = max(1, width - points.shape[1] + 1)
    return np.hstack([points[:, :-1], np.repeat(points[:, -1:] / np.sqrt(copies), copies, axis=1)])
