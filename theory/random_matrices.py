"""What pure noise does to a spectrum: the bulk, its edge, and the spikes that escape it.

``X`` is an ``(n, D)`` matrix of independent noise of variance 1, and ``ratio = D / n`` has any
positive size. For noise of standard deviation ``sigma``, multiply eigenvalues by ``sigma**2``.
Every function broadcasts over its arguments. Section 3.2 of Little (2011) states the laws.
"""

import numpy as np
from numpy.typing import ArrayLike

from msvd._utils.checks import within
from msvd._utils.random_matrices import (
    check_ratio,
    johnstone_centering,
    marchenko_pastur_edges,
    marchenko_pastur_quantile,
    marchenko_pastur_share,
    noise_edge,
    tracy_widom_log_cdf,
    tracy_widom_quantile,
)
from msvd._utils.types import Reals

__all__ = [
    "johnstone_centering",
    "marchenko_pastur_cdf",
    "marchenko_pastur_density",
    "marchenko_pastur_edges",
    "marchenko_pastur_quantile",
    "noise_edge",
    "semicircle_cdf",
    "semicircle_density",
    "spike_location",
    "spike_overlap",
    "spike_strength",
    "spike_threshold",
    "tracy_widom_cdf",
    "tracy_widom_density",
    "tracy_widom_quantile",
]

_SUPPORT = (-8.5, 60.0)  # under 1e-13 of a Tracy-Widom law lies below, and 1e-130 above


def semicircle_density(x: ArrayLike) -> Reals:
    """Wigner's density on [-1, 1], for a symmetric matrix with entries of variance ``1 / (4 n)``.

    Parameters
    ----------
    x : array-like
        Eigenvalues.

    Returns
    -------
    float or ndarray

    References
    ----------
    Little, A. V. (2011). Estimating the Intrinsic Dimension of High-Dimensional Data Sets: A
    Multiscale, Geometric Approach. PhD thesis, Duke University, section 3.2.

    Examples
    --------
    >>> print(semicircle_density([0, 1]).round(4))
    [0.6366 0.    ]
    """
    return 2 / np.pi * np.sqrt(1 - np.clip(_real("x", x), -1, 1) ** 2)


def semicircle_cdf(x: ArrayLike) -> Reals:
    """The share of the semicircle law at or below ``x``.

    Parameters
    ----------
    x : array-like
        Eigenvalues.

    Returns
    -------
    float or ndarray

    References
    ----------
    Little, A. V. (2011). Estimating the Intrinsic Dimension of High-Dimensional Data Sets: A
    Multiscale, Geometric Approach. PhD thesis, Duke University, section 3.2.

    Examples
    --------
    >>> print(semicircle_cdf([-1, 0, 1]))
    [0.  0.5 1. ]
    """
    x = np.clip(_real("x", x), -1, 1)
    return 0.5 + (x * np.sqrt(1 - x**2) + np.arcsin(x)) / np.pi


def marchenko_pastur_density(x: ArrayLike, ratio: ArrayLike) -> Reals:
    """The limiting density of the ``D`` eigenvalues of ``X'X / n``.

    Where ``ratio > 1`` it integrates to ``1 / ratio``: the other eigenvalues are exactly zero.

    Parameters
    ----------
    x : array-like
        Eigenvalues.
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
    >>> print(marchenko_pastur_density([0, 1, 3], 0.25).round(4))
    [0.     0.6164 0.    ]
    """
    low, high = marchenko_pastur_edges(ratio)
    x = np.clip(_real("x", x), low, high)
    height = np.sqrt((high - x) * (x - low))
    return height / (2 * np.pi * check_ratio(ratio) * np.where(x > 0, x, 1))


def marchenko_pastur_cdf(x: ArrayLike, ratio: ArrayLike) -> Reals:
    """The share of the ``D`` eigenvalues of ``X'X / n`` at or below ``x``, zeros included.

    Parameters
    ----------
    x : array-like
        Eigenvalues.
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
    >>> print(marchenko_pastur_cdf([-1, 0, 5, 9], 4).round(4))
    [0.     0.75   0.9235 1.    ]
    """
    x, ratio = _real("x", x), check_ratio(ratio)
    low, high = marchenko_pastur_edges(ratio)
    inside = np.clip(x, low, high)
    angle = 2 * np.arctan2(np.sqrt(inside - low), np.sqrt(high - inside))
    return np.clip(marchenko_pastur_share(angle, ratio), 0, 1) * (x >= 0)


def tracy_widom_cdf(s: ArrayLike, beta: int = 1) -> Reals:
    """The Tracy-Widom law of the top eigenvalue, for real (``beta=1``) or complex (2) noise.

    It is a Fredholm determinant of the kernel ``Ai(s + x + y)``, evaluated by Gauss-Legendre
    quadrature (Bornemann's method) to about 1e-12.

    Parameters
    ----------
    s : array-like
        The top eigenvalue, centred and scaled as by `johnstone_centering`.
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
    >>> print(tracy_widom_cdf(0).round(6), tracy_widom_cdf(0, beta=2).round(6))
    0.831908 0.969373
    """
    return _tracy_widom(s, beta)[0]


def tracy_widom_density(s: ArrayLike, beta: int = 1) -> Reals:
    """The derivative of `tracy_widom_cdf`.

    Parameters
    ----------
    s : array-like
        The top eigenvalue, centred and scaled as by `johnstone_centering`.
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
    >>> print(tracy_widom_density(0).round(4))
    0.1814
    """
    return _tracy_widom(s, beta)[1]


def spike_threshold(ratio: ArrayLike) -> Reals:
    """The least strength, ``sqrt(ratio)``, at which a spike leaves the bulk.

    A spike of some strength is a direction in which the variance is ``1 + strength``.

    Parameters
    ----------
    ratio : array-like
        D / n, positive.

    Returns
    -------
    float or ndarray

    References
    ----------
    Paul, D. (2007). Asymptotics of sample eigenstructure for a large dimensional spiked covariance
    model. Statistica Sinica 17, 1617-1642.

    Examples
    --------
    >>> print(spike_threshold(0.25))
    0.5
    """
    return np.sqrt(check_ratio(ratio))


def spike_location(strength: ArrayLike, ratio: ArrayLike) -> Reals:
    """Where a spike lands: at ``(1 + strength) (1 + ratio / strength)``, or on the bulk's edge.

    Parameters
    ----------
    strength : array-like
        The variance of the spike's direction, less that of the noise.
    ratio : array-like
        D / n, positive.

    Returns
    -------
    float or ndarray

    References
    ----------
    Paul, D. (2007). Asymptotics of sample eigenstructure for a large dimensional spiked covariance
    model. Statistica Sinica 17, 1617-1642.

    Examples
    --------
    >>> print(spike_location([0.1, 0.5, 1], 0.25))
    [2.25 2.25 2.5 ]
    """
    threshold = spike_threshold(ratio)
    strength = np.maximum(within("strength", strength, at_least=0), threshold)
    return marchenko_pastur_edges(ratio)[1] + (strength - threshold) ** 2 / strength


def spike_strength(location: ArrayLike, ratio: ArrayLike) -> Reals:
    """The strength of the spike that lands at ``location``: the inverse of `spike_location`.

    Parameters
    ----------
    location : array-like
        An eigenvalue of ``X'X / n``.
    ratio : array-like
        D / n, positive.

    Returns
    -------
    float or ndarray

    Raises
    ------
    ValueError
        If ``location`` is below the bulk's upper edge, where no spike lands.

    References
    ----------
    Paul, D. (2007). Asymptotics of sample eigenstructure for a large dimensional spiked covariance
    model. Statistica Sinica 17, 1617-1642.

    Examples
    --------
    >>> print(spike_strength([2.25, 2.5], 0.25))
    [0.5 1.  ]
    """
    threshold = spike_threshold(ratio)
    excess = within("location", location) - marchenko_pastur_edges(ratio)[1]
    if (excess < 0).any():
        raise ValueError(
            f"No spike lands inside the bulk, and a location is {-excess.min():.3g} below its "
            "edge. Pass only eigenvalues of at least marchenko_pastur_edges(ratio)[1]."
        )
    return threshold + (excess + np.sqrt(excess * (excess + 4 * threshold))) / 2


def spike_overlap(strength: ArrayLike, ratio: ArrayLike) -> Reals:
    """The squared cosine between a spike's true direction and the one that the sample shows.

    Parameters
    ----------
    strength : array-like
        The variance of the spike's direction, less that of the noise.
    ratio : array-like
        D / n, positive.

    Returns
    -------
    float or ndarray

    References
    ----------
    Paul, D. (2007). Asymptotics of sample eigenstructure for a large dimensional spiked covariance
    model. Statistica Sinica 17, 1617-1642.

    Examples
    --------
    >>> print(spike_overlap([0.1, 1], 0.25))
    [0.  0.6]
    """
    threshold = spike_threshold(ratio)
    strength = np.maximum(within("strength", strength, at_least=0), threshold)
    return (1 - (threshold / strength) ** 2) / (1 + threshold**2 / strength)


def _real(name: str, value: ArrayLike) -> Reals:
    return within(name, value, at_least=-np.inf, at_most=np.inf)


def _tracy_widom(s: ArrayLike, beta: int) -> tuple[Reals, Reals]:
    """The distribution function and the density."""
    s = _real("s", s)
    pairs = np.reshape(
        [tracy_widom_log_cdf(one, beta) for one in np.clip(s, *_SUPPORT).flat], (*s.shape, 2)
    )
    cdf = np.exp(pairs[..., 0]) * (s >= _SUPPORT[0])
    return cdf, cdf * pairs[..., 1] * (s <= _SUPPORT[1])
