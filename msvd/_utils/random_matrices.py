"""The laws of noise spectra that the estimator needs. `theory.random_matrices` exposes them.

``X`` is an ``(n, D)`` matrix of independent noise of variance 1, and ``ratio = D / n``.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import airy

from msvd._utils.checks import within
from msvd._utils.types import Reals

_BISECTIONS = 53  # one for each bit of a double
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(28)  # enough for an error of 1e-12
_AIRY_REACH = 9.0  # Ai(9)**2 is 6e-18, so the kernel may be cut there
_SHORTEST_CUT = 5.0  # keeps the relative accuracy of the far upper tail
_LEAST_PROBABILITY = 1e-10  # rounding spoils the lower tail beyond it
_NEWTON_STEP = 1e-5  # convergence is quadratic, so a step this short leaves an error near 1e-10


def marchenko_pastur_edges(ratio: ArrayLike) -> tuple[Reals, Reals]:
    """The ends ``(1 -+ sqrt(ratio))**2`` of the bulk of nonzero eigenvalues of ``X'X / n``.

    Parameters
    ----------
    ratio : array-like
        D / n, positive.

    Returns
    -------
    low, high : float or ndarray

    References
    ----------
    Little, A. V. (2011). Estimating the Intrinsic Dimension of High-Dimensional Data Sets: A
    Multiscale, Geometric Approach. PhD thesis, Duke University, section 3.2.

    Examples
    --------
    >>> print(*marchenko_pastur_edges(0.25))
    0.25 2.25
    """
    root = np.sqrt(check_ratio(ratio))
    return (1 - root) ** 2, (1 + root) ** 2


def marchenko_pastur_quantile(p: ArrayLike, ratio: ArrayLike) -> Reals:
    """The inverse of `marchenko_pastur_cdf`; 0 where ``p`` falls among the zero eigenvalues.

    The nonzero eigenvalues alone, for ``ratio > 1``, have the quantiles
    ``ratio * marchenko_pastur_quantile(p, 1 / ratio)``.

    Parameters
    ----------
    p : array-like
        Probabilities.
    ratio : array-like
        D / n, positive.

    Returns
    -------
    float or ndarray

    References
    ----------
    Little, A. V. (2011). Estimating the Intrinsic Dimension of High-Dimensional Data Sets: A
    Multiscale, Geometric Approach. PhD thesis, Duke University, section 3.2.

    Examples
    --------
    >>> print(marchenko_pastur_quantile(0.5, [0.25, 1, 4]).round(4))
    [0.916  0.6528 0.    ]
    """
    p, ratio = within("p", p, at_least=0, at_most=1), check_ratio(ratio)
    angle: Reals = np.pi / 2
    for halvings in range(2, _BISECTIONS):
        angle = angle + np.pi / 2**halvings * (2 * (marchenko_pastur_share(angle, ratio) < p) - 1)
    low, high = marchenko_pastur_edges(ratio)
    return (low + (high - low) * np.sin(angle / 2) ** 2) * ((ratio <= 1) | (p > 1 - 1 / ratio))


def tracy_widom_quantile(p: ArrayLike, beta: int = 1) -> Reals:
    """The inverse of `tracy_widom_cdf`, for ``1e-10 <= p < 1``. Each value is cached.

    Parameters
    ----------
    p : array-like
        Probabilities.
    beta : {1, 2}, default 1
        1 for real noise, and 2 for complex noise.

    Returns
    -------
    float or ndarray

    References
    ----------
    Little, A. V. (2011). Estimating the Intrinsic Dimension of High-Dimensional Data Sets: A
    Multiscale, Geometric Approach. PhD thesis, Duke University, section 3.2.

    Examples
    --------
    >>> print(tracy_widom_quantile([0.5, 0.95, 0.99]).round(4))
    [-1.2686  0.9793  2.0234]
    """
    p = within("the probability", p, at_least=_LEAST_PROBABILITY, below=1)
    return np.reshape([_quantile(float(one), beta) for one in p.flat], p.shape)[()]


def johnstone_centering(n: ArrayLike, D: ArrayLike) -> tuple[Reals, Reals]:
    """The centre and scale that make the top eigenvalue of ``X'X`` follow Tracy-Widom's law.

    Parameters
    ----------
    n, D : array-like
        The numbers of rows and of columns.

    Returns
    -------
    center, scale : float or ndarray

    References
    ----------
    Johnstone, I. M. (2001). On the distribution of the largest eigenvalue in principal components
    analysis. Annals of Statistics 29, 295-327.

    Examples
    --------
    >>> center, scale = johnstone_centering(101, 100)
    >>> print(center, scale.round(3))
    400.0 11.696
    """
    rows, columns = np.sqrt(within("n", n, above=1) - 1), np.sqrt(within("D", D, above=0))
    return (rows + columns) ** 2, (rows + columns) * np.cbrt(1 / rows + 1 / columns)


def noise_edge(n: ArrayLike, D: ArrayLike, probability: ArrayLike) -> Reals:
    """The value that the top eigenvalue of ``X'X / n`` stays under with the given probability.

    ``n`` counts independent rows: the covariance of ``m`` points about their own mean, with
    divisor ``m``, has the edge ``noise_edge(m - 1, D, probability) * (m - 1) / m``.

    Parameters
    ----------
    n, D : array-like
        The numbers of rows and of columns.
    probability : array-like

    Returns
    -------
    float or ndarray

    References
    ----------
    Johnstone, I. M. (2001). On the distribution of the largest eigenvalue in principal components
    analysis. Annals of Statistics 29, 295-327.

    Examples
    --------
    >>> print(noise_edge([100, 10_000], 100, 0.99).round(3))
    [4.216 1.221]
    """
    center, scale = johnstone_centering(n, D)
    return (center + scale * tracy_widom_quantile(probability)) / np.asarray(n)


def check_ratio(ratio: ArrayLike) -> Reals:
    return within("ratio = D / n", ratio, above=0)


def marchenko_pastur_share(angle: Reals, ratio: Reals) -> Reals:
    """The Marchenko-Pastur law at ``x = 1 + ratio - 2 sqrt(ratio) cos(angle)``."""
    root = np.sqrt(np.minimum(ratio, 1 / ratio))  # X'X and XX' share their nonzero eigenvalues
    sine = root * np.sin(angle)
    bulk = angle + (sine - (1 - root**2) * np.arctan2(sine, 1 - root * np.cos(angle))) / root**2
    return 1 - (1 - bulk / np.pi) / np.maximum(ratio, 1)


def tracy_widom_log_cdf(s: float, beta: int) -> tuple[float, float]:
    """The logarithm of ``det(1 - K**beta)``, which is the Tracy-Widom law, and its slope."""
    if beta not in (1, 2):
        raise ValueError(f"beta must be 1 (real noise) or 2 (complex noise); got {beta!r}.")
    half = max(_AIRY_REACH - s, _SHORTEST_CUT) / 2
    x, w = half * (_NODES + 1), np.sqrt(half * _WEIGHTS)
    i, j = np.tril_indices(len(x))  # the kernel is symmetric, and Ai is the cost
    kernel = np.zeros((len(x), len(x)))
    kernel[i, j] = w[i] * w[j] * airy(s + x[i] + x[j])[0]
    values, vectors = np.linalg.eigh(kernel)
    # dK/ds = (dK/dx + dK/dy) / 2, so by parts an eigenvalue has the slope -value * phi(0)**2 / 2,
    # and value * phi(0) is the kernel's row at 0 applied to the eigenfunction phi.
    row = (w * airy(s + x)[0]) @ vectors
    if beta == 2:
        return np.log1p(-(values**2)).sum(), (row**2 / (1 - values**2)).sum()
    # 1 / (1 - value) = 1 + value / (1 - value): the first terms sum to Ai(s), with no division.
    return np.log1p(-values).sum(), (airy(s)[0] + (row**2 / (1 - values)).sum()) / 2


@lru_cache(maxsize=1024)
def _quantile(p: float, beta: int) -> float:
    """Newton's method on ``log(-log(cdf))``, which is concave and nearly straight."""
    s, step = 0.0, np.inf
    while abs(step) > _NEWTON_STEP:
        log_cdf, slope = tracy_widom_log_cdf(s, beta)
        step = np.log(log_cdf / np.log(p)) * log_cdf / slope
        s -= step
    return s
