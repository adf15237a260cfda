"""The population spectrum of a ball that is cut out of noisy data, by integration.

`theory.rings` integrates the noise out. This module applies it to a sphere and to a patch.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from msvd._utils.blocks import MAX_NUMBERS
from msvd._utils.checks import check_count, check_number, plain, within
from msvd._utils.expected import relative_variance
from msvd._utils.precision import TINY
from msvd._utils.types import Floats, Ints
from theory.rings import mean_product, normal_kurtosis, ring_rule, tangent_kurtosis
from theory.shape import checked_operators, principal_terms, tangent_share

MAX_NOISY_DIMENSION = 1000  # the quadrature over the rings is tested this far
MAX_AMBIENT = 10**6  # beyond it, rounding spoils the differences between F_0, F_1 and F_2
MAX_RELATIVE_NOISE = 1000  # sigma over the sphere's radius
MAX_RADII = 1000  # a mean over centres takes about 25 ms for each


@dataclass(frozen=True)
class Balls:
    """The populations of some balls. The first axis of each array runs over them."""

    mass: Floats  # the share of a sphere, or the volume of a patch, that lands in the ball
    tangent: Floats  # (ball, group): the distinct tangent SSVs, decreasing
    tangent_sizes: Ints  # their multiplicities
    normal: Floats  # (ball, d, d): the covariance along curvature and along the centre's own noise
    floor: Floats  # the SSV of each remaining direction
    depth: Floats  # (ball, d): the mean's offset from the centre along the curved directions
    tangent_kurtosis: Floats  # E[x^2 y^2] / (E[x^2] E[y^2]) for two tangent coordinates
    mixed_kurtosis: Floats  # the same for a tangent coordinate and a curved one
    normal_kurtosis: Floats  # E[y^4] / E[y^2]^2 for a curved coordinate
    curved: int  # the number of curvature SSVs
    D: int

    def groups(self, normal: Floats) -> tuple[Floats, Ints]:
        """The distinct SSVs and their multiplicities, with `normal` as the normal block."""
        values = np.linalg.eigvalsh(normal)[:, ::-1].clip(0)
        spare = self.D - self.tangent_sizes.sum() - values.shape[1]
        if not spare:
            sizes = np.r_[self.tangent_sizes, np.ones(values.shape[1], dtype=np.intp)]
            return np.column_stack([self.tangent, values]), sizes
        # The ball squeezes the direction of the centre's own noise, which so falls below the floor.
        sizes = np.r_[self.tangent_sizes, np.ones(values.shape[1] - 1, dtype=np.intp), spare, 1]
        return np.column_stack([self.tangent, values[:, :-1], self.floor, values[:, -1]]), sizes

    @property
    def curvature_ratio(self) -> Floats:
        """The largest variance along a curved direction over the least tangent SSV, up to 1."""
        curved = self.normal[:, : self.curved, : self.curved].max(axis=(1, 2), initial=0)
        return (curved / (self.tangent[:, -1] + TINY)).clip(0, 1)

    @property
    def ssv(self) -> Floats:
        """All D SSVs of each ball, largest first."""
        return -np.sort(-np.repeat(*self.groups(self.normal), axis=1))


class NoisySphere(NamedTuple):
    """A noisy sphere. Integrals are taken at radius 1, where the noise is `sigma / R`."""

    k: int
    D: int
    sigma: float
    R: float

    @classmethod
    def checked(cls, k: int, D: int, sigma: float, R: float) -> "NoisySphere":
        """Check the arguments."""
        k, R = check_count(k, "k", most=MAX_NOISY_DIMENSION), check_number(R, "R", above=0)
        sigma = check_number(sigma, "sigma", at_least=0, at_most=MAX_RELATIVE_NOISE * R)
        return cls(k, check_count(D, "D", least=k + 1, most=MAX_AMBIENT), sigma, R)

    def typical_center(self) -> tuple[Floats, float]:
        """A typical noisy point's height above the sphere, and distance from the sphere's span."""
        k, D, sigma, _ = self
        return self.height(0, k + 1), sigma * np.sqrt(D - k - 1)

    def height(self, radial: ArrayLike, squared_tangential: ArrayLike) -> Floats:
        """How far a point rises above the sphere, given its noise in units of sigma."""
        _, _, sigma, R = self
        outward = sigma / R * np.asarray(radial)
        excess = outward * (2 + outward) + (sigma / R) ** 2 * np.asarray(squared_tangential)
        return R * excess / (1 + np.sqrt(1 + excess))

    def balls(self, radii: Floats, height: ArrayLike, aside: ArrayLike) -> Balls:
        """Integrate, for centres at `height` above the sphere and `aside` from its span."""
        k, D, sigma, R = self
        r, h, w = (x[:, None] / R for x in np.broadcast_arrays(radii, height, aside))

        def angle(offset: Floats) -> Floats:
            return 2 * np.arcsin(np.sqrt(((offset - h**2 - w**2) / (4 + 4 * h)).clip(0, 1)))

        theta, log_mass, F = ring_rule(
            lambda theta: (4 + 4 * h) * np.sin(theta / 2) ** 2 + h**2 + w**2,
            angle,
            lambda theta: special.xlogy(k - 1, np.sin(theta) + TINY),
            r,
            D,
            sigma / R,
        )
        width, drop = np.sin(theta) ** 2, 2 * np.sin(theta / 2) ** 2 + h
        offsets = np.stack([drop, w + 0 * drop][: D - k], axis=-1)
        floor = (sigma / R) ** 2 * F[1].sum(axis=1)
        mean = np.einsum("bn,bni->bi", F[1], offsets)
        normal = np.einsum("bn,bni,bnj->bij", F[2], offsets, offsets) - _outer(mean)
        normal += floor[:, None, None] * np.eye(mean.shape[1])
        tangent = floor + (F[2] * width).sum(axis=1) / k
        noise, level = (sigma / R) ** 2, mean[:, :1]
        along, across = [0, noise, width / k], [level**2, noise - 2 * level * drop, drop**2]
        return Balls(
            np.exp(log_mass - special.betaln(k / 2, 1 / 2)).clip(max=1),
            R**2 * tangent[:, None],
            np.array([k]),
            R**2 * normal,
            R**2 * floor,
            R * mean * [1, 0][: D - k],
            tangent_kurtosis(F, k, noise, width),
            (mean_product(F, along, across) + TINY) / (tangent * normal[:, 0, 0] + TINY),
            normal_kurtosis(F[0], drop, normal[:, 0, 0]),
            1,
            D,
        )


class NoisyPatch(NamedTuple):
    """A noisy manifold near one point, to leading order in its second fundamental form."""

    operators: Floats
    D: int
    sigma: float

    @classmethod
    def checked(cls, shape_operators: ArrayLike, D: int, sigma: float) -> "NoisyPatch":
        """Check the arguments."""
        operators = checked_operators(shape_operators)
        d, k, _ = operators.shape
        least = k if d == D else k + d  # with d = D, the form is given in all coordinates
        D = check_count(D, "D", least=least, most=MAX_AMBIENT)
        return cls(operators, D, check_number(sigma, "sigma", at_least=0))

    @classmethod
    def flat(cls, k: int, D: int, sigma: float) -> "NoisyPatch":
        """A piece of a k-plane."""
        k = check_count(k, "k", most=MAX_NOISY_DIMENSION)
        return cls.checked(np.zeros((0, k, k)), D, sigma)

    @property
    def k(self) -> int:
        """The intrinsic dimension."""
        return self.operators.shape[1]

    def balls(self, radii: Floats, aside: ArrayLike) -> Balls:
        """Integrate, for centres at the distance `aside` from the manifold.

        Which points the ball takes is found as for a plane. The centre's noise is taken to be
        orthogonal to the curved directions, as it nearly is when these are few among the D.
        """
        k, (_, D, sigma) = self.k, self
        r, w = (x[:, None] for x in np.broadcast_arrays(radii, aside))
        s, log_mass, F = ring_rule(
            lambda s: s**2 + w**2,
            lambda offset: np.sqrt((offset - w**2).clip(0)),
            lambda s: special.xlogy(k - 1, s + TINY),
            r,
            D,
            sigma,
        )
        floor, spread = sigma**2 * F[1].sum(axis=1), (F[2] * s**2).sum(axis=1) / k
        correction, sizes, traces, products, growth = principal_terms(self.operators, D - k)
        squared = (k + 2) * spread  # the squared radius of a clean ball with this spread
        tangent = floor[:, None] + squared[:, None] * tangent_share(k, correction, squared)
        # The height along normal a is x' A_a x / 2, and on a ring x has a sphere's moments.
        d = min(len(traces) + 1, D - k)
        depth, normal = np.zeros((len(r), d)), np.zeros((len(r), d, d))
        curved = slice(len(traces))
        depth[:, curved] = np.outer((F[1] * s**2).sum(axis=1), traces) / (2 * k)
        fourth = (F[2] * s**4).sum(axis=1) / (4 * k * (k + 2))
        normal[:, curved, curved] = np.multiply.outer(
            fourth, np.outer(traces, traces) + 2 * products
        )
        normal += floor[:, None, None] * np.eye(d) - _outer(depth)
        if d > len(traces):
            normal[:, -1, -1] += w[:, 0] ** 2 * (F[2].sum(axis=1) - F[1].sum(axis=1) ** 2)
        log_sphere = np.log(2) + k / 2 * np.log(np.pi) - special.gammaln(k / 2)
        gaussian = np.ones(len(r))
        return Balls(
            np.exp(log_mass + log_sphere + growth * squared),
            tangent,
            sizes,
            normal,
            floor,
            depth,
            tangent_kurtosis(F, k, sigma**2, s**2),
            gaussian,
            gaussian + relative_variance(k, 1, tangent=False),
            len(traces),
            D,
        )


def noisy_sphere_ssv(k: int, radii: ArrayLike, *, D: int, sigma: float, R: float = 1.0) -> Floats:
    """The SSVs of endless noisy data on a sphere, in balls about a typical noisy point.

    This is the first stage of `expected_ssv`. A typical point has noise of root-mean-square length
    both within the sphere's span and across it.

    Parameters
    ----------
    k : int
        The sphere's dimension, up to 1000.
    radii : float or array_like
        Plain radii in R^D.
    D : int
        The ambient dimension, above k and up to a million.
    sigma : float
        The standard deviation of the Gaussian noise in each coordinate.
    R : float, default 1
        The sphere's radius.

    Returns
    -------
    ndarray of shape radii.shape + (D,)
        Largest first. The last is along the centre's own noise, which the ball squeezes.

    Examples
    --------
    >>> noisy_sphere_ssv(9, 1.8, D=100, sigma=0.1)[[0, 8, 9, 10, -1]].round(4)
    array([0.0899, 0.0899, 0.0303, 0.0096, 0.0077])
    """
    sphere, radii = NoisySphere.checked(k, D, sigma, R), checked_radii(radii, D)
    return sphere.balls(radii.ravel(), *sphere.typical_center()).ssv.reshape(*radii.shape, D)


def noisy_sphere_fraction(
    k: int, radii: ArrayLike, *, D: int, sigma: float, R: float = 1.0
) -> Floats:
    """The share of the noisy points that the balls of `noisy_sphere_ssv` hold.

    Parameters
    ----------
    k, radii, D, sigma, R
        As for `noisy_sphere_ssv`.

    Returns
    -------
    float or ndarray shaped like radii
        From 0 to 1.

    Examples
    --------
    >>> noisy_sphere_fraction(9, [1.7, 2.0], D=100, sigma=0.1).round(2)
    array([0.07, 0.51])
    """
    sphere, radii = NoisySphere.checked(k, D, sigma, R), checked_radii(radii, 1)
    return plain(sphere.balls(radii.ravel(), *sphere.typical_center()).mass.reshape(radii.shape))


def noisy_flat_ssv(k: int, radii: ArrayLike, *, D: int, sigma: float) -> Floats:
    """The SSVs of endless noisy data on a k-plane, in balls about a typical noisy point.

    Parameters
    ----------
    k, radii, D, sigma
        As for `noisy_sphere_ssv`; D may equal k.

    Returns
    -------
    ndarray of shape radii.shape + (D,)
        Largest first.

    Examples
    --------
    >>> noisy_flat_ssv(3, 1, D=400, sigma=0.025)[[0, 2, 3]].round(4)
    array([0.1013, 0.1013, 0.0006])
    """
    return _typical_ssv(NoisyPatch.flat(k, D, sigma), radii)


def noisy_patch_ssv(
    shape_operators: ArrayLike, radii: ArrayLike, *, D: int, sigma: float
) -> Floats:
    """The same for any second fundamental form, to leading order in it.

    Without noise this is `leading_ssv`. The clean part of a radius, and the noise's length
    sigma sqrt(D), must be small beside the radii of curvature.

    Parameters
    ----------
    shape_operators : array_like of shape (d, k, k)
        As for `leading_ssv`.
    radii, D, sigma
        As for `noisy_sphere_ssv`.

    Returns
    -------
    ndarray of shape radii.shape + (D,)
        Largest first.

    Examples
    --------
    >>> saddle = [[[1, 0], [0, -1]]]
    >>> noisy_patch_ssv(saddle, 0.4, D=20, sigma=0.01)[:4].round(4)
    array([0.0388, 0.0388, 0.0011, 0.0001])
    """
    return _typical_ssv(NoisyPatch.checked(shape_operators, D, sigma), radii)


def checked_radii(radii: ArrayLike, D: int) -> Floats:
    """Positive radii, few enough for a table with D columns."""
    radii = within("radii", radii, above=0)
    check_count(radii.size, "the number of radii", most=MAX_RADII)
    check_count(radii.size * D, "the number of radii times D", most=MAX_NUMBERS)
    return radii


def _typical_ssv(patch: NoisyPatch, radii: ArrayLike) -> Floats:
    radii, aside = checked_radii(radii, patch.D), patch.sigma * np.sqrt(patch.D - patch.k)
    return patch.balls(radii.ravel(), aside).ssv.reshape(*radii.shape, patch.D)


def _outer(vectors: Floats) -> Floats:
    return vectors[:, :, None] * vectors[:, None]
