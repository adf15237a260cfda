"""How flat data can imitate curvature.

A ball that is off the middle of a flat cloud cuts it unevenly: the points spread less along the
line to the middle (the radial direction) than across it. In high dimension the radial SSV can fall
below half of the others, which moves the largest gap from k to k - 1, as on a sphere.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special, stats

from msvd._utils.checks import check_count, check_number, plain, within
from msvd._utils.types import Floats

MAX_GAUSSIAN_DIMENSION = 100_000  # with MAX_OFFSET, keeps the sums below a million terms
MAX_OFFSET = 500  # a typical point of the cloud lies sqrt(k) from its mean
GAUSSIAN_REACH = 12  # the mass beyond so many standard deviations is lost to rounding


def gaussian_ssv(k: int, r: ArrayLike, *, offset: float) -> tuple[Floats, Floats]:
    """The exact SSVs of a standard Gaussian in R^k, inside a ball `offset` from its mean.

    Let F_j be the noncentral chi-square distribution function at r^2, with k + 2j degrees of
    freedom and parameter offset^2. Then

        transverse = F_1/F_0,    radial = F_1/F_0 + offset^2 (F_2/F_0 - (F_1/F_0)^2).

    Parameters
    ----------
    k : int
        The dimension, from 1 to 100000.
    r : float or array_like
        Radii of the ball, in standard deviations.
    offset : float
        The distance from the ball's centre to the mean, from 0 to 500; typically sqrt(k).

    Returns
    -------
    transverse, radial : float or ndarray shaped like r
        The SSV that k - 1 directions share, and the SSV along the line to the mean.

    Examples
    --------
    >>> transverse, radial = gaussian_ssv(k=48, r=8.6, offset=48**0.5)
    >>> round(radial / transverse, 2)
    0.51
    """
    k = check_count(k, "k", most=MAX_GAUSSIAN_DIMENSION)
    offset = check_number(offset, "offset", at_least=0, at_most=MAX_OFFSET)
    radii = np.minimum(within("r", r, above=0), offset + np.sqrt(k) + GAUSSIAN_REACH)
    ssv = np.reshape([_gaussian_ball(k, x, offset) for x in radii.flat], (*radii.shape, 2))
    return plain(ssv[..., 0]), plain(ssv[..., 1])


def flat_ratio_limit(fraction: ArrayLike, *, linear_share: float = 2 / 3) -> Floats:
    """The ratio of the radial to the transverse SSV as k grows, about a typical point.

    By the central limit theorem the squared distance from the centre is Gaussian, and the ball
    cuts it off at a quantile b. That takes b h + h^2 off its unit variance, with h = phi(b)/Phi(b),
    and the radial coordinate loses `linear_share` of this.

    Parameters
    ----------
    fraction : float or array_like
        The share of the cloud that the ball holds, above 0 and at most 1.
    linear_share : float
        The share of the variance of ``|x - z|^2`` that comes from its linear term 2 x.z: 2/3 for a
        Gaussian, 5/6 for a cube, and 1 for a sphere, where ``|x|`` is constant.

    Returns
    -------
    float or ndarray shaped like fraction
        The radial SSV over the transverse one.

    Examples
    --------
    >>> flat_ratio_limit([0.1, 0.5, 1], linear_share=5 / 6).round(3)
    array([0.308, 0.469, 1.   ])
    """
    share = check_number(linear_share, "linear_share", at_least=0, at_most=1)
    cut = np.minimum(
        special.ndtri(within("fraction", fraction, above=0, at_most=1)), GAUSSIAN_REACH
    )
    hazard = np.exp(stats.norm.logpdf(cut) - special.log_ndtr(cut))
    return plain(np.asarray(1 - share * hazard * (cut + hazard)))


def _gaussian_ball(k: int, r: float, offset: float) -> tuple[float, float]:
    """Form the ratios F_j/F_0 as weighted means, since each F_j underflows in a small ball.

    With z = r^2/2 and N Poisson of mean offset^2/2, F_j is the sum over n of
    P(N <= n) exp(-z) z^(k/2 + j + n)/(k/2 + j + n)!.
    """
    z, mean = r**2 / 2, offset**2 / 2
    peak = max(z, np.sqrt(z * mean))
    n = np.arange(int(peak + GAUSSIAN_REACH * (np.sqrt(peak) + GAUSSIAN_REACH)))
    poisson = np.logaddexp.accumulate(stats.poisson.logpmf(n, mean))
    weights = special.softmax(poisson + special.xlogy(n, z) - special.gammaln(k / 2 + n + 1))
    once = z / (k / 2 + n + 1)
    first, second = weights @ once, weights @ (once * z / (k / 2 + n + 2))
    return first, first + offset**2 * (second - first**2)
