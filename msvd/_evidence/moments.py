"""Higher moments of the whole cloud: bends and equations in more directions than can be fitted.

A sum over pairs of (x . y)^p f(x) f(y) is the squared length of E[f(x) x ... x], with p factors,
and leaving out the pairs of a point with itself makes it unbiased. So it measures how well the
polynomials of degree p predict f, without ever forming them.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from msvd._utils.parallel import together
from msvd._utils.types import Floats

MIN_DIRECTIONS = 10  # with fewer, balls and equations see the same things better
ROWS_PER_DIRECTION, ROWS_RANGE = 25, (600, 1500)
MAX_COORDINATES = 128_000  # in those rows; in so many directions, more do not improve answers
STRIP = 128  # rows whose products with the others are formed at a time, and so stay in the cache


@dataclass(frozen=True)
class Moments:
    """All of these are near 0 for a Gaussian cloud.

    Attributes
    ----------
    quadratic, cubic : ndarray of shape (direction,)
        How well the polynomials of that degree in the leading directions predict each direction.
    skewness, kurtosis : float
        Of the cosines between whitened points, beyond a sphere's, and times a power of K that
        makes them comparable. The kurtosis is about 1.5 for a cube and 3 for a product of circles.
    """

    quadratic: Floats
    cubic: Floats
    skewness: float
    kurtosis: float


UNMEASURED = Moments(np.zeros(0), np.zeros(0), 0.0, 0.0)


def moments(scores: Floats) -> Moments:
    """The moments of principal coordinates.

    >>> t = np.random.default_rng(0).normal(size=(1000, 12)) * np.linspace(3, 2, 12)
    >>> found = moments(np.column_stack([t, t[:, 0] * t[:, 1] / 20]))
    >>> print(found.quadratic.argmax())
    12
    """
    K = scores.shape[1]
    if K < MIN_DIRECTIONS:
        return UNMEASURED
    x = scores[: min(np.clip(ROWS_PER_DIRECTION * K, *ROWS_RANGE), MAX_COORDINATES // K)]
    x = x - x.mean(axis=0)
    n, spread = len(x), np.maximum(x.std(axis=0), 1e-30)
    z = (x / spread).astype(np.float32)
    # In this unit the polynomials of the leading directions have variances near 1.
    variances = (spread**2 * np.sum(spread**2) / np.sum(spread**4)).astype(np.float32)
    x = z * np.sqrt(variances)
    lengths = x**2 @ variances - variances @ variances / 2
    directions = z / np.maximum(np.linalg.norm(z, axis=1, keepdims=True) / K**0.5, 1e-3)

    def over_pairs(start: int) -> Floats:
        """The sums over the pairs of one of a few rows and any later row."""
        here, later = slice(start, start + STRIP), slice(start, None)
        size = len(z[here])
        is_pair = np.tri(size, k=-1, dtype=np.float32).T

        def against_z(kernel: Floats) -> Floats:
            kernel[:, :size] *= is_pair
            return np.einsum("ij,ij->j", kernel @ z[later], z[here])

        products, both = x[here] @ x[later].T, lengths[here, None] + lengths[later]
        kernel = products * products
        kernel -= both
        quadratic = against_z(kernel) / 2
        # Hermite's terms take out what a cubic shares with the linear functions.
        both *= 2
        kernel -= both
        kernel *= products
        cubic = against_z(kernel) / 6

        cosines = np.matmul(directions[here], directions[later].T, out=products)
        cosines[:, :size] *= is_pair
        squares = np.square(cosines, out=kernel)
        powers = [np.vdot(cosines, cosines), np.vdot(squares, cosines), np.vdot(squares, squares)]
        return np.concatenate([quadratic, cubic, powers], dtype=float)

    means = 2 * sum(together(*(partial(over_pairs, i) for i in range(0, n, STRIP)))) / n**2
    quadratic, cubic, (second, third, fourth) = np.split(means, [K, 2 * K])
    kurtosis = (K + 2) * (fourth / second**2 * (1 - 1 / n) - 3) + 6
    return Moments(quadratic, cubic + variances**3, float(third / K), float(kurtosis))
