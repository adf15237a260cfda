"""How far measured SSVs may lie from their true values: sampling error and small-sample bias."""

import numpy as np
from scipy import special

from msvd._utils.neighbors import distances
from msvd._utils.types import Floats, Ints
from msvd.results import Spectra

# Coordinates in a ball are dependent, so SSVs repel up to this many times as much as a Gaussian's.
MAX_REPULSION = 1.5
MAX_PAIRED_CENTERS = 256  # enough pairs to know the mean overlap of the balls
SSV_PRECISION = 1e-12  # the share of the largest SSV to which any is computed


def center_distances(spectra: Spectra, shift: float) -> Floats:
    """The distances between the first centres, less the `shift` that noise gives their squares."""
    centers = spectra.centers[:MAX_PAIRED_CENTERS]
    return np.sqrt(np.maximum(distances(centers, centers) ** 2 - shift, 0))


def shared_share(distance: Floats, radius: float, k: int, top: Floats) -> float:
    """The mean share of points that two balls have in common, over all pairs of centres.

    Errors are correlated by no more than that, so the mean over the balls has at most this share
    of one ball's variance: 1 if they coincide, 1/N if N balls are disjoint. Balls with the same
    `top` SSV are one ball, as in a net; the others overlap like balls in R^k.

    >>> print(shared_share(np.array([[0, 3], [3, 0]]), 1, 2, np.array([0.2, 0.3])))
    0.5
    """
    lens = special.betainc((k + 1) / 2, 1 / 2, 1 - np.minimum(distance / (2 * radius), 1) ** 2)
    return np.where(np.isclose(top[:, None], top, rtol=1e-9, atol=0), 1, lens).mean()


def small_sample_bias(ssv: Floats, group: Ints, k: int, m: float) -> float:
    """A bound on the bias of the mean of the SSVs `group`, out of all `ssv`, in balls of m points.

    Sampling couples each pair of directions by about sqrt(SSV_i SSV_j / m), which pushes the two
    apart (Little 2011, Lemma 24); within a group the pushes cancel. And a centre taken from the
    data is no random point of its ball: on a sphere it lies sqrt(k (k + 4)) / 2 standard deviations
    from the mean, along the normal.
    """
    own, others = ssv[group].mean(), np.delete(ssv, group)
    gap = abs(own - others)
    push = (np.hypot(gap, 2 * np.sqrt(own / m) * np.sqrt(others)) - gap).sum() / 2
    return MAX_REPULSION * push + own / m * (1 if group[0] < k else k * (k + 4) / 4)


def upper_deviation(relative_error: Floats, probability: float) -> Floats:
    """The relative deviation that a variance with this standard error passes with `probability`.

    A measured variance is skewed like a chi-square, so the upper tail is the one to cover.

    >>> print(upper_deviation(np.array([0.001, 0.1]), 0.05).round(5))
    [0.00196 0.20547]
    """
    z = -special.ndtri(probability / 2)
    return z * relative_error + max(z**2 - 1, 0) * relative_error**2 / 3
