"""The chance that the k-th gap is the largest, in one ball of a noisy sphere.

The means of the SSVs are those of `theory.expected_ssv`. About its mean, a group of equal SSVs
fluctuates like the eigenvalues of a Gaussian orthogonal ensemble (GOE), on a scale that the spike
law gives. The k-th gap must beat every tangent gap, the gap from curvature down to noise, and the
gap from noise down to zero.
"""

from functools import cache, lru_cache

import numpy as np
from scipy import special

from msvd._utils.precision import TINY
from msvd._utils.random_matrices import johnstone_centering
from msvd._utils.types import Floats, Ints
from theory.expected import held_in_place, kurtoses, with_center
from theory.noisy import Balls, NoisySphere
from theory.ordered import NEGLIGIBLE, mean_at_ranks

OUTER_RANKS = 6  # so many tangent SSVs at each end are followed; inner gaps are seldom largest
GOE_DRAWS = 400  # so many random matrices leave an error of about 0.02 in a chance
GOE_SIZE = 32  # beyond it, the outer eigenvalues keep their law and shrink like size^(-1/6)
TRACY_WIDOM_SD = 1.268  # the standard deviation of the Tracy-Widom law for real data

_SHARES = special.expit(2 * np.sinh(np.linspace(-3.2, 2, 120)))  # from 2e-11 to 0.999
_OFFSETS, _OFFSET_WEIGHTS = np.polynomial.hermite_e.hermegauss(9)  # averages over a normal law


def least_count(k: int) -> int:
    """Any k + 1 points span k dimensions, so a ball counts only with about twice as many."""
    return 2 * (k + 2)


def chance_curve(sphere: NoisySphere, n: int) -> tuple[Floats, Floats]:
    """Plain radii, and the chance at each that the k-th gap is the largest."""
    k, D, sigma, R = sphere
    squares, wobble, balls = _ladder(k, D, sigma / R)
    m = 1 + (n - 1) * balls.mass
    enough = special.bdtrc(min(least_count(k) - 2, n - 1), n - 1, balls.mass)
    chances = enough * _chance(balls, np.maximum(m, least_count(k)))
    # A centre is not always typical: its own noise moves all its squared distances together.
    fine = np.interp(np.arange(0, len(squares) - 1, 0.25), range(len(squares)), squares)
    moved = fine + _OFFSETS[:, None] * np.interp(fine, squares, wobble)
    shifted = np.interp(moved, squares, chances)
    return R * np.sqrt(fine), np.average(shifted, axis=0, weights=_OFFSET_WEIGHTS)


@lru_cache(maxsize=64)
def _ladder(k: int, D: int, sigma: float) -> tuple[Floats, Floats, Balls]:
    """Squared radii on the unit sphere, their standard deviation over centres, and their balls."""
    sphere = NoisySphere(k, D, sigma, 1.0)
    height, aside = sphere.typical_center()
    depth = 2 * special.betaincinv(k / 2, k / 2, _SHARES)
    offset = 2 * (1 + height) * depth + height**2 + aside**2
    # Adding the quantiles of the clean distance and of the noise spans the range of their sum.
    noise = sigma**2 * special.chdtri(D, 1 - _SHARES)
    squares = np.unique(noise + (np.sqrt(offset) + sigma * special.ndtri(_SHARES)).clip(0) ** 2)
    balls = sphere.balls(np.sqrt(squares), height, aside)
    wobble = np.sqrt(2 * sigma**4 * (D - k) + 4 * sigma**2 * balls.depth[:, 0] ** 2)
    return squares, wobble, balls


def _chance(balls: Balls, m: Floats) -> Floats:
    """The chance in balls of m points about a typical centre."""
    k, D, rows = int(balls.tangent_sizes[0]), balls.D, m - 1
    outer, traceless, common = _fluctuations(k)
    last = np.minimum(rows, D if balls.floor.any() else k + 1)
    ranks = np.column_stack([np.tile([*outer, k + 1, k + 2], (len(m), 1)), last])
    levels, sizes = with_center(balls, m)
    means = mean_at_ranks(levels, sizes, rows, np.minimum(ranks, last[:, None]), kurtoses(balls))
    tangent, (curvature, edge, bottom) = means[:, :-3], means[:, -3:].T * (ranks[:, -3:] <= D).T
    edge = edge * (last > k + 1)

    # An SSV varies by its own size over sqrt(m), and less as it nears the noise, down to the
    # fluctuation of the noise's own edge.
    spare = max(D - k - 1, TINY)
    edge_sd = TRACY_WIDOM_SD * balls.floor * johnstone_centering(m, max(spare, 1))[1] / rows

    def step(level: Floats, mean: Floats) -> Floats:
        strength = (level / (balls.floor + NEGLIGIBLE * level) - 1).clip(1e-9)
        push, slope = 1 + spare / rows / strength, (1 - spare / rows / strength**2).clip(0)
        return np.sqrt(mean * (level * slope / (push * rows))[:, None])

    kurtosis = balls.tangent_kurtosis[:, None, None]
    trace_variance = (kurtosis * (1 + 2 / k) - 1).clip(0)
    shake = np.sqrt(kurtosis) * traceless + np.sqrt(trace_variance) * common
    scale = np.maximum(step(levels[:, 0], tangent), edge_sd[:, None] * (spare > 1) / np.sqrt(2))
    drawn = tangent[:, None] + scale[:, None] * shake
    gaps = -np.diff(drawn, axis=2)[:, :, np.diff(outer) == 1]
    rival = np.maximum(gaps.max(axis=2, initial=0), bottom[:, None])
    # The k-th gap wins if the curvature SSV lies under both of these.
    ceiling = np.minimum(drawn[:, :, -1] - rival, (drawn[:, :, -1] + edge[:, None]) / 2)
    spread = step(levels[:, 1], curvature[:, None])[:, 0] * np.sqrt(
        (balls.normal_kurtosis - 1) * held_in_place(balls)
    )
    spread = np.maximum(spread, edge_sd * (spare > 1)) + NEGLIGIBLE * levels[:, 0]
    return special.ndtr((ceiling - curvature[:, None]) / spread[:, None]).mean(axis=1)


@cache
def _fluctuations(k: int) -> tuple[Ints, Floats, Floats]:
    """The outer ranks among k, and fixed draws of how they move: against each other, and together.

    The first are the eigenvalues of a traceless GOE, less their means; the second is one normal.
    """
    size, rng = min(k, GOE_SIZE), np.random.default_rng(0)
    entries = rng.standard_normal((GOE_DRAWS, size, size))
    values = np.linalg.eigvalsh((entries + entries.mT) / np.sqrt(2))[:, ::-1]
    values -= values.mean(axis=1, keepdims=True)
    values = (values - values.mean(axis=0)) * (size / k) ** (1 / 6)

    def outer(count: int) -> Ints:
        ranks = np.arange(1, count + 1)
        return ranks[(ranks <= OUTER_RANKS) | (ranks > count - OUTER_RANKS)]

    common = special.ndtri((np.arange(GOE_DRAWS) + 0.5) / GOE_DRAWS)
    return outer(k), values[:, outer(size) - 1], common[:, None]
