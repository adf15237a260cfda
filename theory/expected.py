"""The picture that is really measured: mean SSVs of finite, noisy samples, as in Fig. 2.1.

`theory.noisy` gives the population of a ball, and `theory.ordered` what m points make of it. Both
depend on the centre's own noise, and m is random too, so the mean is taken over these by a fixed
quadrature rule. No point of the shape is ever drawn.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy import special, stats

from msvd._utils.checks import check_count, check_flag, check_number
from msvd._utils.expected import GAUSSIAN_SQUARE, Scatter, with_scatter
from msvd._utils.noise import noise_shift
from msvd._utils.precision import TINY
from msvd._utils.types import Floats, Ints
from theory.noisy import Balls, NoisyPatch, NoisySphere, checked_radii
from theory.ordered import mean_spectra

MAX_N = 10**12  # the binomial law of a ball's count is computed for samples up to this size
MAX_POISSON_MEAN = 1e9  # more points in a ball of a patch change no SSV
# As the curvature SSV nears the tangent ones, it comes to behave like them. The weight of that
# limit is their ratio to this power, which was chosen by trial against simulated spheres.
MERGING_POWER = 4
N_NODES = 128  # the nodes of the quadrature rule over centres and counts

# Quantiles for three parts of the centre's noise and for the count: Sobol's points, unscrambled.
# Each coordinate is rotated by its own amount, or the first point would be extreme in all four.
_SHIFTS = (np.array([0, 2, 4, 1]) * N_NODES // 6 + 0.5) / N_NODES
_ASIDE, _RADIAL, _COUNT, _TANGENTIAL = (
    (stats.qmc.Sobol(4, scramble=False).random(N_NODES) + _SHIFTS) % 1
).T


def expected_ssv(
    k: int,
    radii: ArrayLike,
    *,
    n: int = 1000,
    D: int = 100,
    sigma: float = 0.1,
    R: float = 1.0,
    center_in_sample: bool = True,
) -> Floats:
    """The mean of every ordered SSV that `msvd.multiscale_svd` measures on a noisy sphere.

    The mean is over samples and over centres. It allows for the noise in the points and in the
    centre, for the random number of points in a ball, and for the spread of a finite sample.

    Parameters
    ----------
    k : int
        The sphere's dimension, up to 1000.
    radii : float or array_like
        Plain radii in R^D.
    n : int, default 1000
        The number of points, uniform on the sphere.
    D : int, default 100
        The ambient dimension, above k and up to a million.
    sigma : float, default 0.1
        The standard deviation of the Gaussian noise in each coordinate.
    R : float, default 1
        The sphere's radius.
    center_in_sample : bool, default True
        Whether the centre is one of the noisy points. If not, it lies on the clean sphere.

    Returns
    -------
    ndarray of shape radii.shape + (D,)
        Largest first. `msvd.compare` takes this array, or the function itself.

    See Also
    --------
    noisy_sphere_ssv, sample_ssv : The two stages.

    References
    ----------
    A. V. Little, "Estimating the Intrinsic Dimension of High-Dimensional Data Sets: A
    Multiscale, Geometric Approach", dissertation, Duke University (2011), Fig. 2.1.

    Examples
    --------
    The first and last tangent SSVs, the curvature SSV and the largest noise SSV:

    >>> expected_ssv(9, [1.8, 2.0], n=1000, D=100, sigma=0.1)[:, [0, 8, 9, 10]].round(3)
    array([[0.13 , 0.066, 0.039, 0.027],
           [0.13 , 0.086, 0.052, 0.019]])
    """
    sphere = NoisySphere.checked(k, D, sigma, R)
    check_flag(center_in_sample, "center_in_sample")
    others = check_count(n, "n", most=MAX_N) - center_in_sample
    height = center_in_sample * sphere.height(special.ndtri(_RADIAL), _chi_square(k, _TANGENTIAL))
    aside = center_in_sample * sigma * np.sqrt(_chi_square(D - k - 1, _ASIDE))

    def populate(radii: Floats) -> tuple[Balls, Floats]:
        balls = sphere.balls(radii, height, aside)
        return balls, stats.binom.ppf(_COUNT, others, balls.mass)

    return _average(populate, checked_radii(radii, D), center_in_sample, n, noise_shift(sigma, D))


def expected_flat_ssv(
    k: int,
    radii: ArrayLike,
    *,
    density: float,
    D: int,
    sigma: float,
    center_in_sample: bool = True,
) -> Floats:
    """The same as `expected_ssv` for a piece of a k-plane, in balls that are clear of its edge.

    Parameters
    ----------
    k, radii
        As for `expected_ssv`.
    density : float
        The number of points in a unit of k-dimensional volume.
    D, sigma, center_in_sample
        As for `expected_ssv`; D may equal k.

    Returns
    -------
    ndarray of shape radii.shape + (D,)
        Largest first.

    Examples
    --------
    >>> expected_flat_ssv(2, 1, density=50, D=20, sigma=0.05)[:4].round(3)
    array([0.245, 0.204, 0.004, 0.004])
    """
    return _on_patch(NoisyPatch.flat(k, D, sigma), radii, density, center_in_sample)


def expected_patch_ssv(
    shape_operators: ArrayLike,
    radii: ArrayLike,
    *,
    density: float,
    D: int,
    sigma: float,
    center_in_sample: bool = True,
) -> Floats:
    """The same as `expected_ssv` for any second fundamental form, to leading order in it.

    Parameters
    ----------
    shape_operators : array_like of shape (d, k, k)
        As for `leading_ssv`.
    radii : float or array_like
        Plain radii. Their clean part, and the noise's length sigma sqrt(D), must be small beside
        the radii of curvature.
    density : float
        The number of points in a unit of k-dimensional volume.
    D, sigma, center_in_sample
        As for `expected_ssv`.

    Returns
    -------
    ndarray of shape radii.shape + (D,)
        Largest first.

    Examples
    --------
    >>> saddle = [[[1, 0], [0, -1]]]
    >>> expected_patch_ssv(saddle, 0.4, density=400, D=20, sigma=0.01)[:4].round(4)
    array([0.0414, 0.0355, 0.0011, 0.0002])
    """
    return _on_patch(
        NoisyPatch.checked(shape_operators, D, sigma), radii, density, center_in_sample
    )


def with_center(balls: Balls, m: Floats | Ints) -> tuple[Floats, Ints]:
    """The SSVs and multiplicities of a population that imitates m - 1 points and their centre.

    In its noise the centre is a point like any other. But it has no tangent offset, and along the
    curved directions it lies far out: on a clean 9-sphere, over five standard deviations.
    """
    k, rows = balls.tangent_sizes.sum(), np.maximum(m - 1, 1)
    extra = (balls.depth**2).sum(axis=1) / (rows + 1)
    # A curvature SSV loses the share k/rows to chance correlations with the tangent coordinates,
    # until it nears the tangent SSVs. The centre's part is spared that loss, so it counts for more.
    separation = (
        1 - (balls.curvature_ratio + extra / (balls.tangent[:, -1] + TINY)) ** MERGING_POWER
    )
    gain = 1 / (1 - separation.clip(0) * k / np.maximum(rows, k + 1))
    outlier = np.einsum("b,bi,bj->bij", gain / (rows + 1), balls.depth, balls.depth)
    normal = balls.normal.copy()
    curved = slice(balls.curved)
    normal[:, curved, curved] *= (1 - 1 / rows)[:, None, None]
    levels, sizes = balls.groups(normal + outlier)
    levels[:, : len(balls.tangent_sizes)] *= (1 - 1 / rows)[:, None]
    # The gain moves variance between SSVs, and adds none.
    trace = levels @ sizes
    return levels * ((trace - (gain - 1) * extra) / (trace + TINY))[:, None], sizes


def kurtoses(balls: Balls) -> Floats:
    """The kurtosis of each group of tangent and curvature SSVs."""
    tangent = np.tile(balls.tangent_kurtosis[:, None], len(balls.tangent_sizes))
    return np.hstack([tangent, np.tile(balls.mixed_kurtosis[:, None], balls.curved)])


def held_in_place(balls: Balls) -> Floats:
    """The share of its variance that the curvature SSV keeps, as it joins the tangent ones.

    In the end it is the lowest of k + 1 equal SSVs, and varies like the edge of a Gaussian
    orthogonal ensemble of that size.
    """
    merged = balls.curvature_ratio**MERGING_POWER
    return 1 - merged + merged * (balls.tangent_sizes.sum() + 1) ** (-1 / 3)


def _chi_square(degrees: int, quantiles: Floats) -> Floats:
    return special.chdtri(degrees, quantiles) if degrees else np.zeros_like(quantiles)


def _on_patch(
    patch: NoisyPatch, radii: ArrayLike, density: float, center_in_sample: bool
) -> Floats:
    check_flag(center_in_sample, "center_in_sample")
    density = check_number(density, "density", above=0)
    aside = center_in_sample * patch.sigma * np.sqrt(_chi_square(patch.D - patch.k, _ASIDE))

    def populate(radii: Floats) -> tuple[Balls, Floats]:
        balls = patch.balls(radii, aside)
        mean = (density * balls.mass).clip(max=MAX_POISSON_MEAN)
        return balls, stats.poisson.ppf(_COUNT, mean)

    shift = noise_shift(patch.sigma, patch.D)
    return _average(populate, checked_radii(radii, patch.D), center_in_sample, np.inf, shift)


def _average(
    populate: Callable[[Floats], tuple[Balls, Floats]],
    radii: Floats,
    center_in_sample: bool,
    n: float,
    shift: float,
) -> Floats:
    """Average over the rule. `populate` gives its balls, and their counts without the centre."""
    means, variances = [], []
    for radius in radii.flat:
        balls, others = populate(np.full(N_NODES, radius))
        m, k = others.astype(np.intp) + center_in_sample, int(balls.tangent_sizes.sum())
        levels, sizes = with_center(balls, m) if center_in_sample else balls.groups(balls.normal)
        total, sums, curved = np.zeros(balls.D), np.zeros((N_NODES, 3)), k + balls.curved
        for node, ssv in enumerate(mean_spectra(levels, sizes, m, kurtoses(balls))):
            total[: len(ssv)] += ssv
            sums[node] = ssv[:k].sum(), ssv[k:curved].sum(), ssv[curved:].sum()
        means.append(total / N_NODES)

        relative = sums / (sums.mean(axis=0) + TINY)
        sampling, shared = _sampling_variance(balls, m, n)
        variances.append(
            [relative.var(axis=0), (relative**2 * sampling).mean(axis=0), shared.mean(axis=0)]
        )
    scatter = Scatter(k, balls.curved, shift, *np.swapaxes(variances, 0, 1))
    return with_scatter(np.reshape(means, (*radii.shape, -1)), scatter)


def _sampling_variance(balls: Balls, m: Ints, n: float) -> tuple[Floats, Floats]:
    """The relative variance of each group's mean in one ball, and the share common to all balls.

    Two balls about random centres of a sphere have the share m/n of their points in common. Their
    curved directions differ, with a mean squared cosine of 1/(k + 1), until the curvature SSV nears
    the tangent ones and its direction is set by the sample and not by the centre.
    """
    k = balls.tangent_sizes.sum()
    tangent = balls.tangent_kurtosis * (1 + 2 / k) - 1
    noise = np.full(len(m), GAUSSIAN_SQUARE / max(balls.D - k - balls.curved, 1))
    variance = np.column_stack([tangent.clip(0), balls.normal_kurtosis - 1, noise])
    ratio = balls.curvature_ratio
    # Once the curvature SSV is one of the tangent ones, their mean moves against it.
    merged = ratio**MERGING_POWER
    variance[:, 1] = np.maximum(variance[:, 1], GAUSSIAN_SQUARE * balls.tangent_kurtosis)
    variance[:, 1] *= held_in_place(balls)
    variance[:, 0] += variance[:, 1] * (ratio / k) ** 2
    aligned = np.column_stack([np.ones(len(m)), (1 + k * merged) / (k + 1), np.ones(len(m))])
    return variance / np.maximum(m, 1)[:, None], aligned * (m / n)[:, None]
