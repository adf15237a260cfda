"""Equations of degree two that a whole cloud obeys.

PCA seeks the linear f with the least Var f / E|grad f|^2, which is the cloud's squared thickness
across f = 0. Allowing quadratic f (Taubin 1991) finds spheres, ellipsoids, tori and matrix groups
from far fewer points than it takes for a ball to be small.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from msvd._spectra.ladder import quadratic_terms
from msvd._utils.products import gram
from msvd._utils.types import Floats

MAX_DIRECTIONS = 43  # whose quadrics have 989 terms, and take a twentieth of a second
MAX_LEADING = 30  # directions that are fitted when not all can be
MIN_POINTS_PER_TERM = 1.3  # with fewer, anything obeys an equation
AMPLE_POINTS_PER_TERM = 6  # more add little
# Among the leading directions alone, those left out blur an equation more than few points do.
MAX_ROWS, MAX_LEADING_ROWS = 3000, 1500
MIN_THINNESS = 2e-4  # what an exact equation is given; a Gaussian has 0.5 and a cube 0.2
N_PROBES = 8  # points at which the normals are found


@dataclass(frozen=True)
class Equations:
    """How thin the cloud is, once curvature is allowed for, in its first `span` directions.

    Attributes
    ----------
    thinness : ndarray of shape (span,)
        Its logarithm along each of the local axes, in whitened coordinates, thickest first. The
        first k are large, and each of the others stands for one equation.
    thickness : ndarray of shape (span,)
        The same in the cloud's own lengths.
    least, skewness, kurtosis : float
        Of the values of the best equation: a noisy shell is Gaussian, a solid ball is skewed.
    n_points : int
    """

    thinness: Floats
    thickness: Floats
    least: float
    skewness: float
    kurtosis: float
    n_points: int

    @property
    def span(self) -> int:
        return len(self.thinness)


def testable_span(n: int, K: int, volume: float) -> int:
    """How many of K directions n points can fit every quadric in; 0 if that would tell nothing.

    >>> testable_span(2000, 40, volume=20), testable_span(500, 40, volume=20)
    (40, 26)
    """
    spans = np.arange(1, MAX_DIRECTIONS + 1)
    most = int(np.count_nonzero(MIN_POINTS_PER_TERM * quadratic_terms(spans) <= n))
    useful = max(10, int(4 * volume))
    span = K if min(most, useful) >= K else min(most, useful, MAX_LEADING)
    return span if span == K > 1 or K > span > max(volume, 1) else 0


def rows_for(span: int, K: int) -> int:
    """The number of points that `fit_equations` can use, for `span` of a cloud's K directions."""
    most = MAX_ROWS if span == K else MAX_LEADING_ROWS
    return min(AMPLE_POINTS_PER_TERM * quadratic_terms(span) + 600, most)


def fit_equations(scores: Floats) -> Equations:
    """Find the quadrics that principal coordinates obey, and their normals at a few points.

    With M the covariance of the terms and J their derivatives at a point, the singular values of
    M^-1 J are large along the normals there, however many quadrics say the same thing.

    Examples
    --------
    >>> from msvd.datasets import sphere
    >>> thinness = fit_equations(sphere(k=3, n=200)).thinness
    >>> (thinness < np.log(0.01)).tolist()
    [False, False, False, True]
    """
    (n, K), spread = scores.shape, np.maximum(scores.std(axis=0), 1e-70)
    z = np.ascontiguousarray(((scores - scores.mean(axis=0)) / spread).T, dtype=np.float32)
    i, j = np.triu_indices(K)
    scale = np.where(i == j, 0.5, np.sqrt(0.5)).astype(np.float32)  # for E|grad|^2 = 1
    terms = np.vstack([z, z[i] * scale[:, None] * z[j]])
    terms -= terms.mean(axis=1, keepdims=True)
    size = len(terms)
    try:
        factor = _factorized(terms)
    except np.linalg.LinAlgError:  # where values repeat, single-precision errors add up
        factor = _factorized(terms.astype(float))

    probes, products = z[:, :N_PROBES], K + np.arange(len(i))
    slopes = np.zeros((size, K, probes.shape[1]))
    slopes[np.arange(K), np.arange(K)] = 1
    slopes[products, i] = scale[:, None] * probes[j]
    slopes[products, j] += scale[:, None] * probes[i]
    solved = cho_solve(factor, slopes.reshape(size, -1), check_finite=False)
    each = np.ascontiguousarray(solved.reshape(slopes.shape).transpose(2, 1, 0))
    normals = each @ each.mT

    def log_widths(products: Floats) -> Floats:
        values = np.linalg.eigvalsh(products)
        return -np.log(np.maximum(values, 1e-15 * values[:, -1:])).mean(axis=0) / 2

    best = solved[:, np.einsum("ij,ij->j", solved, solved).argmax()]
    for _ in range(3):  # inverse iteration
        best = cho_solve(factor, best / np.linalg.norm(best), check_finite=False)
    values = (best / np.linalg.norm(best)).astype(np.float32) @ terms
    variance = float(values.astype(float) @ values) / n + MIN_THINNESS
    standard = values.astype(float) / np.sqrt(variance)
    return Equations(
        log_widths(normals),
        log_widths(normals / np.outer(spread, spread)),
        least=float(np.log(variance * n / (n - size))),
        skewness=float(abs(standard**2 @ standard) / n),
        kurtosis=float(standard**2 @ standard**2 / n),
        n_points=n,
    )


def roundness(scores: Floats) -> Floats:
    """For each k, how nearly the first k principal coordinates lie on a sphere or an ellipsoid.

    These two quadrics need few points, so they can be tested where `fit_equations` cannot. The rows
    of the result are Var |x - c|^2 about the best centre c, as a share of a Gaussian's; the same
    for whitened coordinates about their mean; the skewness of the latter; and the kurtosis of
    coordinate k alone.

    >>> from msvd.datasets import sphere
    >>> roundness(sphere(k=2, n=2000))[0].round(1)
    array([0.4, 0.2, 0. ])
    """
    n, K = scores.shape
    x = scores - np.ones(n) @ scores / n
    variances = np.maximum(np.einsum("ij,ij->j", x, x) / n, 1e-70)
    # The table adds 0.003 to these spreads before it takes logarithms, so single precision will do.
    z = np.multiply(x, variances**-0.5, dtype=np.float32).T
    shares, lower = (variances / variances[0]).astype(np.float32), np.tri(K, dtype=np.float32)
    squares = z * z - 1
    lengths, whitened = (lower * shares) @ squares, lower @ squares
    linear = ((lengths @ z.T / n) ** 2 * lower).sum(axis=1)
    sphere = (np.einsum("ij,ij->i", lengths, lengths) / n - linear) / (2 * np.cumsum(shares**2))
    second = whitened * whitened
    variance = second.mean(axis=1) + 1e-9
    return np.array(
        [
            np.maximum(sphere, 0),
            variance / (2 * np.arange(1, K + 1)),
            np.einsum("ij,ij->i", second, whitened) / n / variance**1.5,
            1 + np.einsum("ij,ij->i", squares, squares) / n,
        ]
    )


def _factorized(terms: Floats) -> tuple[Floats, bool]:
    """The Cholesky factor of the covariance of the (term, point) values, with a ridge."""
    size, n = terms.shape
    moments = gram(terms) / (n - size)
    # The second part of the ridge outweighs the usual rounding of a single-precision product.
    moments[np.diag_indices(size)] += MIN_THINNESS + 1e-6 * moments.trace() / np.sqrt(size)
    return cho_factor(moments, overwrite_a=True, check_finite=False)
