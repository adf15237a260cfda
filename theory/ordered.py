"""What a finite sample makes of a spectrum: the mean of each ordered eigenvalue.

Take N independent Gaussian rows, whose covariance has the eigenvalues t with multiplicities p. The
law of Marchenko and Pastur for such a population is traced by the map

    z(u) = u + (u/N) sum p t/(u - t)

along the curve in the upper half-plane on which z is real: sum p t^2/|u - t|^2 = N, or the real
axis where that has no solution (Silverstein and Choi 1995). The number of sample eigenvalues above
z(u) is the imaginary part of log det(z - S), over pi, which has a closed form:

    [sum p arg(u - t) + (N - sum p) arg u + Im sum p t/(u - t) + arg z'(u)/2] / pi.

The last term is the correction for real, not complex, rows (Bai and Silverstein 2004). With it,
the count is i - 1/2 close to the mean of the i-th eigenvalue, even at an edge or in a group of two.
Spikes, their escape from the noise and the spreading of equal eigenvalues all follow from it.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from msvd._utils.checks import check_count, check_number, within
from msvd._utils.precision import TINY
from msvd._utils.types import Floats, Ints

PRECISION = 0.005  # an eigenvalue is located to this share of its standard deviation
HEIGHT_STEPS = 3  # Newton steps for the curve's height; they converge quadratically from below
ANCHORS = 16  # ranks solved for in a group of equal eigenvalues; the others are interpolated
# Eigenvalues under this share of the largest are raised to it, to keep logarithms finite.
NEGLIGIBLE = 1e-30
MAX_LEVELS = 1000  # distinct eigenvalues in a population; the work grows as the square of this


def sample_ssv(population: ArrayLike, m: int, *, k: int = 0, kurtosis: float = 1.0) -> Floats:
    """The mean ordered SSVs of m independent points, given the SSVs of their population.

    This is the second stage of `expected_ssv`. Nothing is sampled.

    Parameters
    ----------
    population : array_like of shape (D,)
        The eigenvalues of the true covariance, in any order; at most 1000 distinct values.
    m : int
        The number of points. They are centred on their own mean, and the divisor is m.
    k : int, default 0
        How many of the largest eigenvalues belong to directions that are not Gaussian.
    kurtosis : float, default 1
        E[x^2 y^2] / (E[x^2] E[y^2]) for two of those directions. It is 1 for a Gaussian,
        (k + 2)/(k + 4) in a solid k-ball and k/(k + 2) on its surface. Bounded data have less than
        1, and their SSVs spread less.

    Returns
    -------
    ndarray of shape (D,)
        Largest first. Those from the m-th on are 0.

    References
    ----------
    J. W. Silverstein and S.-I. Choi, "Analysis of the limiting spectral distribution of
    large dimensional random matrices", J. Multivariate Anal. 54 (1995).

    Z. D. Bai and J. W. Silverstein, "CLT for linear spectral statistics of large-dimensional
    sample covariance matrices", Ann. Probab. 32 (2004).

    Examples
    --------
    Three equal eigenvalues spread apart, and a weak one is pushed down:

    >>> sample_ssv([1, 1, 1, 0.1], m=50).round(2)
    array([1.29, 0.96, 0.69, 0.09])
    """
    values = within("population", population, at_least=0)
    if values.ndim != 1 or not values.size:
        raise ValueError(f"population must be a flat list of SSVs; its shape is {values.shape}.")
    m, k = check_count(m, "m"), check_count(k, "k", least=0, most=len(values))
    values = np.sort(values)[::-1]
    (bounded, first), (gaussian, second) = (
        np.unique(-part, return_counts=True) for part in (values[:k], values[k:])
    )
    levels, sizes = -np.r_[bounded, gaussian], np.r_[first, second]
    check_count(len(levels), "the number of distinct SSVs", most=MAX_LEVELS)
    kurtoses = np.full((1, len(first)), check_number(kurtosis, "kurtosis", above=0))
    (spectrum,) = mean_spectra(levels[None], sizes, np.array([m]), kurtoses)
    return np.pad(spectrum, (0, len(values) - len(spectrum)))


def mean_spectra(levels: Floats, sizes: Ints, counts: Ints, kurtosis: Floats) -> Iterator[Floats]:
    """For each ball of `counts` points in turn, its mean ordered SSVs as far as they are not 0.

    `levels` (ball, group) are the population's eigenvalues and `sizes` their multiplicities.
    `kurtosis` (ball, j) is that of the first j groups; the others are Gaussian.
    """
    rank = np.minimum(counts - 1, (levels > 0) @ sizes)
    ranks = _anchors(sizes, rank)
    roots = np.sqrt(mean_at_ranks(levels, sizes, np.maximum(counts - 1.0, 1), ranks, kurtosis))
    traces = levels @ sizes * (1 - 1 / np.maximum(counts, 1))
    for last, known, root, trace in zip(rank, ranks, roots, traces, strict=True):
        # Singular values, unlike their squares, are nearly linear in the rank next to zero.
        spectrum = np.interp(np.arange(1.0, last + 1), known, root) ** 2
        # The mean trace is known exactly. It takes out what bias is common to all ranks.
        yield spectrum * (trace / spectrum.sum() if spectrum.any() else 0)


def mean_at_ranks(
    levels: Floats, sizes: Ints, rows: Floats, ranks: Ints, kurtosis: Floats
) -> Floats:
    """The mean eigenvalues of X'X/N at the given `ranks` (ball, j), from 1, for N = `rows`.

    A kurtosis scales the variance of the off-diagonal entries, as if there were N/kurtosis rows.
    Its effect is found on the groups that have it, taken alone, and added to their means.
    """
    means = _gaussian_means(levels, sizes, rows, ranks)
    ends = np.cumsum(sizes[: kurtosis.shape[1]])
    if not len(ends):
        return means
    columns = (ranks <= ends[-1]).any(axis=0)
    leading = np.minimum(ranks[:, columns], ends[-1])
    own = np.take_along_axis(kurtosis, np.searchsorted(ends, leading), axis=1)
    block = levels[:, : len(ends)], sizes[: len(ends)]
    effective = rows[:, None] / own
    change = _gaussian_means(*block, effective, leading) - _gaussian_means(*block, rows, leading)
    means[:, columns] += np.where(ranks[:, columns] <= ends[-1], change, 0)
    return -np.sort(-means.clip(0), axis=1)


def _anchors(sizes: Ints, rank: Ints) -> Ints:
    """Increasing ranks that crowd towards both ends of each group, where the spectrum bends."""
    parts = []
    for size, end in zip(sizes, np.cumsum(sizes), strict=True):
        first = end - size + 1
        steps = (1 - np.cos(np.linspace(0, np.pi, ANCHORS))) / 2
        if size <= ANCHORS:
            parts.append(np.tile(np.arange(first, end + 1), (len(rank), 1)))
        else:
            parts.append(first + np.outer(np.clip(rank, first, end) - first, steps).round())
            parts.append(np.tile([first + 1, first + 2], (len(rank), 1)))
    return np.sort(np.hstack(parts)).clip(1, np.maximum(rank, 1)[:, None]).astype(np.intp)


def _gaussian_means(levels: Floats, sizes: Ints, rows: Floats, ranks: Ints) -> Floats:
    """Bisect along the curve until the count above z(u) is each rank less a half."""
    unit = levels.max(axis=1, keepdims=True)
    t = np.maximum(levels / (unit + TINY), NEGLIGIBLE).T[:, :, None]
    p, N = sizes[:, None, None], rows.reshape(len(levels), -1)
    reach, least = np.sqrt(sizes.sum() / N), t.min(axis=0)
    # Bisect in arcsinh(Re u), as the levels may span many decades and Re u may be negative.
    ends = np.minimum(least * (1 - reach), 1 - reach), 1 + reach
    low, high = (np.arcsinh(end / least) + np.zeros(ranks.shape) for end in ends)
    for _ in range(int(np.log2((high - low).max() * np.sqrt(N.max()) / PRECISION)) + 1):
        middle = (low + high) / 2
        z, above = _on_curve(least * np.sinh(middle), t, p, N)
        too_low = above > ranks - 0.5
        low, high = np.where(too_low, middle, low), np.where(too_low, high, middle)
    return unit * z.clip(0)


def _on_curve(x: Floats, t: Floats, p: Ints, N: Floats) -> tuple[Floats, Floats]:
    """z(u) and the number of eigenvalues above it, at the point u of the curve with real part x."""
    gap, weight = x - t, p * t**2 / N
    squares = gap**2 + (np.finfo(float).eps * t) ** 2
    # Solve sum weight/(gap^2 + y^2) = 1 for y^2. The reciprocal of the sum is concave in y^2.
    height = (weight - squares).max(axis=0).clip(0)
    for _ in range(HEIGHT_STEPS):
        inverse = 1 / (squares + height)
        terms = weight * inverse
        total = terms.sum(axis=0)
        height = (height + total * (total - 1) / (terms * inverse).sum(axis=0)).clip(0)
    y = np.sqrt(height)
    # In real arithmetic, which is several times faster: 1/(u - t) = (gap - i y) * inverse.
    inverse = 1 / (squares + height)
    pull, bend = p * t * inverse, weight * inverse**2
    real, imaginary = (pull * gap).sum(axis=0), -y * pull.sum(axis=0)
    slope_angle = np.arctan2(
        2 * y * (bend * gap).sum(axis=0), 1 - (bend * (squares - height)).sum(axis=0)
    )
    angles = (p * np.arctan2(y, gap)).sum(axis=0) + (N - p.sum()) * np.arctan2(y, x)
    return x + (x * real - y * imaginary) / N, (angles + imaginary + slope_angle / 2) / np.pi
