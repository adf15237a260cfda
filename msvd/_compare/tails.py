"""How heavy the tails of a normal coordinate are, judged by how its predicted SSV varies with r.

The variance of m heights has the relative variance (kurtosis - 1) / m. Spectra hold no fourth
moments, but a formula shows when a few points carry most of an SSV. If it grows faster than r^4,
they lie at the ball's rim. If it falls, they lie near the centre.
"""

from contextlib import suppress

import numpy as np
from scipy import special

from msvd._compare.formulas import Formula
from msvd._compare.tolerance import SSV_PRECISION
from msvd._utils.precision import TINY
from msvd._utils.types import Floats

NEARBY = 0.95  # a formula's growth at r is read between this share of r, and r
INNER_SHARES = 0.5 ** np.arange(1, 6)  # of the least radius, to look for a bump at the centre
MAX_DEGREE = 100  # stands for an SSV that rises from 0, whose growth has no exponent
MAX_LOG_RATIO = 50  # beyond any count of points, and far from overflow


def height_variances(formula: Formula, radii: Floats, k: int, noise: float) -> Floats:
    """m times the relative variance of each entry's SSV, if it is that of a normal coordinate.

    The result has the shape (scale, entry). `noise` is the variance that is added to every entry.
    """
    grid, ssv = _profile(formula, radii)
    ssv = np.nan_to_num(np.asarray(ssv), posinf=0).clip(min=0) + noise
    tangent = ssv.max(axis=1, keepdims=True)
    grid, ssv, tangent = (x[tangent[:, 0] > 0] for x in (grid, ssv, tangent))
    if len(grid) < 2:
        return np.zeros((len(radii), ssv.shape[1]))
    seen = ssv > SSV_PRECISION * tangent
    ssv = np.maximum(ssv, TINY)
    # Heights of degree p have an SSV of order r^(2p). Once a ball wraps round the shape, a normal
    # SSV speeds up for another reason, and the tangent ones slow down by as much.
    degree = _half_exponent(grid, ssv) * _half_exponent(grid, tangent).clip(0, 1)
    power = np.where(seen, degree, 0).clip(2, MAX_DEGREE)
    # PCA takes from a height its mean, and what the larger axes explain: x^3 loses a multiple of x.
    kurtosis = np.maximum(power_kurtosis(k, power), power_kurtosis(k, power, power - 2))

    # The fourth powers in a ball sum to no less than those in any ball within it. Their sum goes
    # as r^(k + 4p), which is carried on from the least radius to a quarter of it.
    fourth = np.log(kurtosis) + 2 * np.log(ssv) + k * np.log(grid)[:, None]
    inner = fourth[0] - np.log(4) * (k + 4 * degree[0]).clip(-k, 0)
    most = np.maximum(np.maximum.accumulate(fourth), inner)
    kurtosis *= np.exp(np.where(seen, most - fourth, 0).clip(max=MAX_LOG_RATIO))
    return kurtosis[np.searchsorted(grid, radii).clip(max=len(grid) - 1)] - 1


def power_kurtosis(k: int, degree: Floats, lower: Floats | float = 0) -> Floats:
    """The kurtosis of |x|^degree less its best multiple of |x|^lower, for x uniform in a k-ball.

    Here x is one coordinate, so its square follows the law Beta(1/2, (k + 1)/2). A height that
    depends on one coordinate, as a cylinder's does, has heavier tails than one that several share.

    >>> print(power_kurtosis(2, np.array([2, 3, 5]), np.array([0, 1, 0])).round(2))
    [3.   4.   8.83]
    """

    def log_moment(i: int, j: int) -> Floats:
        b = (k + 1) / 2
        return special.betaln((1 + i * degree + j * lower) / 2, b) - special.betaln(1 / 2, b)

    def moment(i: int, j: int) -> Floats:
        """The mean of u^i v^j, where u and v are the two powers, each of mean square 1."""
        return np.exp(log_moment(i, j) - (i * log_moment(2, 0) + j * log_moment(0, 2)) / 2)

    slope = moment(1, 1)
    fourth = sum(special.comb(4, j) * (-slope) ** j * moment(4 - j, j) for j in range(5))
    return fourth / (1 - slope**2) ** 2


def _profile(formula: Formula, radii: Floats) -> tuple[Floats, Floats]:
    """Increasing radii, with the formula's values: those given and, if it has any there, more."""
    if not formula.fixed:
        grid = np.unique(np.r_[radii, NEARBY * radii, INNER_SHARES * radii[0]])
        # A function may refuse radii that its author did not ask for, as an interpolation does.
        with suppress(ValueError, ArithmeticError), np.errstate(all="ignore"):
            return grid, formula(grid)
    grid = np.unique(radii)
    return grid, formula(grid)


def _half_exponent(radii: Floats, ssv: Floats) -> Floats:
    """Half the slope on logarithmic axes, from the radius before; the first takes the second's."""
    slopes = np.diff(np.log(ssv), axis=0) / np.diff(np.log(radii))[:, None]
    return np.vstack([slopes[:1], slopes]) / 2
