"""The exact SSVs of a cap of the sphere, in floating point.

For a uniform point on the k-sphere, u = distance^2 / (2R)^2 from a fixed point follows the law
Beta(a, a) with a = k/2. The ball of radius r keeps u <= x = r^2 / (2R)^2. The depth below the
tangent plane is 2R u and the squared distance from the axis is (2R)^2 u (1 - u), so both SSVs are
moments of this truncated law.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, special

from msvd._utils.checks import check_count, check_number, plain, within
from msvd._utils.types import Floats

MAX_CAP_DIMENSION = 100_000  # rounding grows with k; up to here it is below a relative 1e-7


def sphere_ssv(k: int, r: ArrayLike, R: float = 1.0) -> tuple[Floats, Floats]:
    """The SSVs of the uniform measure on a k-sphere, inside a ball centred on the sphere.

    These are (4.4) and (4.8) of Little (2011), rearranged so that nothing cancels at small r or
    underflows at large k. The relative error is below 1e-9 for k up to 1000.

    Parameters
    ----------
    k : int
        Dimension of the sphere, from 1 to 100000.
    r : float or array_like
        Radius of the ball, from 0 to 2R, where it holds the whole sphere.
    R : float
        Radius of the sphere.

    Returns
    -------
    tangent, curvature : float or ndarray shaped like r
        The SSV that the k tangent directions share, and the SSV along the normal.

    References
    ----------
    A. V. Little, "Estimating the Intrinsic Dimension of High-Dimensional Data Sets: A
    Multiscale, Geometric Approach", dissertation, Duke University (2011), section 4.2.

    Examples
    --------
    >>> tangent, curvature = sphere_ssv(k=9, r=0.5)
    >>> print(f"{tangent:.6f} {curvature:.6f}")
    0.021390 0.000372
    >>> sphere_ssv(k=3, r=[0, 2])
    (array([0.  , 0.25]), array([0.  , 0.25]))
    """
    k, x = _cap(k, r, R)
    small = x <= 0.5
    ssv = np.empty((2, *x.shape))
    ssv[:, small] = _up_to_a_hemisphere(k, x[small])
    ssv[:, ~small] = _past_a_hemisphere(k, x[~small])
    tangent, curvature = float(R) ** 2 * ssv
    return plain(tangent), plain(curvature)


def sphere_fraction(k: int, r: ArrayLike, R: float = 1.0) -> Floats:
    """The share of a k-sphere of radius R that lies within r of one of its points.

    Parameters
    ----------
    k, r, R
        As for `sphere_ssv`.

    Returns
    -------
    float or ndarray shaped like r
        From 0 to 1.

    Examples
    --------
    >>> round(sphere_fraction(k=2, r=1), 12)
    0.25
    """
    k, x = _cap(k, r, R)
    return plain(special.betainc(k / 2, k / 2, x))


def sphere_gap_radius(k: int, R: float = 1.0) -> float:
    """The radius at which the k-th gap of a k-sphere of radius R stops being the largest.

    The only nonzero gaps are tangent - curvature (the k-th) and curvature - 0 (the next), so this
    is the root of tangent = 2 curvature. It lies past the hemisphere, r = sqrt(2) R, for every k.

    Parameters
    ----------
    k, R
        As for `sphere_ssv`.

    Returns
    -------
    float
        Between sqrt(2) R and 2R.

    Examples
    --------
    >>> round(sphere_gap_radius(k=2) ** 2, 9)
    3.0
    """

    def lead(r: float) -> Floats:
        tangent, curvature = sphere_ssv(k, r)
        return tangent - 2 * curvature

    return check_number(R, "R", above=0) * optimize.brentq(lead, np.sqrt(2), 2, xtol=1e-14)


def boundary_ssv(k: int, r: ArrayLike, *, distance: float = 0.0) -> tuple[Floats, Floats]:
    """The exact SSVs of a k-dimensional half-space, in a ball near its straight boundary.

    A coordinate of a uniform point in a k-ball has the law of the height on a (k + 1)-sphere, so
    the ball less what the boundary cuts off has the SSVs of a cap of that sphere.

    Parameters
    ----------
    k : int
        The dimension, below 100000.
    r : float or array_like
        Radii of the ball.
    distance : float, default 0
        How far inside the boundary the centre lies.

    Returns
    -------
    along, across : float or ndarray shaped like r
        The SSV that k - 1 directions share, and the SSV across the boundary.

    Examples
    --------
    >>> along, across = boundary_ssv(k=2, r=[1, 2, 100], distance=1)
    >>> (across / along).round(2)
    array([1.  , 0.58, 0.28])
    """
    k, radii = check_count(k, "k", most=MAX_CAP_DIMENSION - 1), within("r", r, above=0)
    inside = np.minimum(check_number(distance, "distance", at_least=0) / radii, 1)
    along, across = sphere_ssv(k + 1, np.sqrt(2 + 2 * inside))
    return plain(np.asarray(along * radii**2)), plain(np.asarray(across * radii**2))


def _cap(k: int, r: ArrayLike, R: float) -> tuple[int, Floats]:
    """Check the arguments; return k and the cut-off x."""
    k = check_count(k, "k", most=MAX_CAP_DIMENSION)
    diameter = 2 * check_number(R, "R", above=0)
    radii = within("r", r, at_least=0)
    if (radii > diameter).any():
        raise ValueError(
            f"r must be at most the diameter 2R = {diameter:g}; got {radii.max()}. "
            "Larger balls hold the same points: pass np.minimum(r, 2 * R)."
        )
    return k, np.asarray((radii / diameter) ** 2)


def _up_to_a_hemisphere(k: int, x: Floats) -> tuple[Floats, Floats]:
    """Work from the moments of x - u: the mass sits near the rim, so these do not cancel."""
    a, y = k / 2, x * (1 - x)
    g0, g1, g2 = (_hypergeometric(k + j, j + 1, a + j + 1, x) for j in range(3))
    first = y * g1 / ((a + 1) * g0)
    second = 2 * y**2 * g2 / ((a + 1) * (a + 2) * g0)
    return 4 * (y - (1 - 2 * x) * first - second) / k, 4 * (second - first**2)


def _past_a_hemisphere(k: int, x: Floats) -> tuple[Floats, Floats]:
    """Work from the heights of the centroid and of the rim above the sphere's centre."""
    a, rim = k / 2, 1 - 2 * x
    density = np.exp(special.xlogy(a, x * (1 - x)) - special.betaln(a, a))
    centroid = density / (a * special.betainc(a, a, x))
    tangent = (1 - centroid * rim) / (k + 1)
    return tangent, tangent - centroid * (centroid - rim)


def _hypergeometric(a: float, b: float, c: float, x: Floats) -> Floats:
    """Sum 2F1(a, b; c; x). Every term is positive; scipy's hyp2f1 loses digits at large a."""
    term, total, n = np.ones_like(x), np.ones_like(x), 0
    while (term > np.finfo(float).eps * total).any():
        term = term * x * ((a + n) * (b + n) / ((c + n) * (n + 1)))
        total += term
        n += 1
    return total
