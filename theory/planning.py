"""Before collecting data: at which scales will the dimension show, and with how many points?

Theorem 11 of Little (2011) names the obstacles (noise, sampling and curvature) but leaves its
constants open. Here the data are a noisy sphere. The two stages of `theory.expected_ssv` give the
mean of each SSV in a ball, and random-matrix theory its fluctuation.
"""

from bisect import bisect_left
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from msvd._utils.checks import check_count, check_number, check_seed, within
from msvd._utils.noise import noise_shift
from msvd._utils.sampling import on_sphere
from msvd._utils.types import Floats, Seed
from theory import _sampling
from theory.largest_gap import chance_curve, least_count
from theory.noisy import NoisySphere

PROBABILITY = 0.8  # the usual power of a study; at 1/2, pure noise can pass for a curve
MAX_SAMPLE_SIZE = 10**9  # the search for a sample size stops here
MAX_SIMULATED_ENTRIES = 10**7  # n times D; keeps a simulation within memory and minutes


@dataclass(frozen=True, eq=False)
class Plan:
    """What to expect of a sample.

    Attributes
    ----------
    feasible : bool
        Whether at some scale the k-th gap is the largest with the probability asked for.
    good_scales : (float, float) or None
        The range of such scales, with the noise's share of a distance taken out:
        ``sqrt(r**2 - 2 * sigma**2 * D)``, or 0 where that has no root. None if not feasible.
    good_radii : (float, float) or None
        The same range as plain radii ``r`` in R^D.
    best_probability : float
        The chance that the k-th gap is the largest, at the best scale.
    sample_size : int or None
        The least ``n`` that is feasible; None if a billion points are not enough.
    radii, probabilities : ndarray of shape (scale,)
        The whole curve: that chance against the plain radius.

    Examples
    --------
    >>> plan(k=2, D=10, n=1000, sigma=0.01).feasible
    True
    """

    feasible: bool
    good_scales: tuple[float, float] | None
    good_radii: tuple[float, float] | None
    best_probability: float
    sample_size: int | None
    radii: Floats = field(repr=False)
    probabilities: Floats = field(repr=False)

    def __str__(self) -> str:
        if self.good_scales is None:
            verdict = f"Not feasible: the best chance is {self.best_probability:.2f}."
        else:
            verdict = "Feasible: good scales from {:.3g} to {:.3g}.".format(*self.good_scales)
        if self.sample_size is None:
            return f"{verdict} No sample size up to {MAX_SAMPLE_SIZE:,} is enough."
        return f"{verdict} About {self.sample_size:,} points are needed."


def plan(
    *, k: int, D: int, n: int, sigma: float, curvature: float = 1, probability: float = PROBABILITY
) -> Plan:
    """Predict the good scales of a sample, and the sample size needed.

    A scale is good if a ball about a random sample point, with at least the given probability,
    holds ``2 (k + 2)`` points or more and has its k-th gap as the largest. That is Theorem 11's
    criterion; an estimator that pools balls or removes noise can succeed where it fails.

    Parameters
    ----------
    k, D, n : int
        The intrinsic dimension, the ambient dimension (more than ``k``) and the number of points.
    sigma : float
        The standard deviation of the noise in each coordinate.
    curvature : float
        The points are taken to cover a sphere of radius ``1 / curvature``. For a larger manifold,
        let ``n`` count the points on a part with that sphere's volume.
    probability : float
        From 0.5 to 0.95, the range in which the model was tested.

    Returns
    -------
    Plan
        Whether the sample is feasible, its good scales, and the sample size needed.

    Examples
    --------
    >>> print(plan(k=9, D=100, n=1000, sigma=0.1))
    Feasible: good scales from 1.1 to 1.36. About 594 points are needed.
    >>> print(plan(k=9, D=100, n=100, sigma=0.1))
    Not feasible: the best chance is 0.09. About 594 points are needed.
    """
    sphere, n = _sphere(k, D, sigma, curvature), _count(n)
    radii, chances = chance_curve(sphere, n)
    good = radii[chances >= _probability(probability)]
    scales = np.sqrt((good**2 - noise_shift(sigma, D)).clip(0))
    return Plan(
        feasible=len(good) > 0,
        good_scales=_ends(scales),
        good_radii=_ends(good),
        best_probability=float(chances.max()),
        sample_size=sample_size(
            k=k, D=D, sigma=sigma, curvature=curvature, probability=probability
        ),
        radii=radii,
        probabilities=chances,
    )


def sample_size(
    *, k: int, D: int, sigma: float, curvature: float = 1, probability: float = PROBABILITY
) -> int | None:
    """The least ``n`` at which `plan` is feasible.

    Parameters
    ----------
    k, D, sigma, curvature, probability
        As for `plan`.

    Returns
    -------
    int or None
        None if a billion points are not enough.

    Examples
    --------
    >>> [sample_size(k=9, D=100, sigma=sigma) for sigma in (0, 0.1, 0.15, 1)]
    [320, 594, 5632, None]
    """
    return _least_size(_sphere(k, D, sigma, curvature), _probability(probability))


@lru_cache(maxsize=256)
def _least_size(sphere: NoisySphere, probability: float) -> int | None:
    def best(n: int) -> float:
        return chance_curve(sphere, n)[1].max()

    # Find the power of two first: it halves the number of curves to compute.
    ladder = [*(2**j for j in range(1, MAX_SAMPLE_SIZE.bit_length())), MAX_SAMPLE_SIZE]
    rung = bisect_left(ladder, probability, key=best)
    if rung == len(ladder):
        return None
    return bisect_left(range(ladder[rung]), probability, lo=ladder[rung] // 2 + 1, key=best)


def predict(
    radii: ArrayLike,
    *,
    k: int,
    D: int,
    n: int,
    sigma: float,
    curvature: float = 1,
) -> Floats:
    """The predicted chance that the k-th gap is the largest, in a ball of each plain radius.

    Parameters
    ----------
    radii : array_like
        Plain radii in R^D.
    k, D, n, sigma, curvature
        As for `plan`.

    Returns
    -------
    ndarray shaped like radii
        Probabilities.

    Examples
    --------
    >>> predict([1.4, 1.9, 2.4], k=9, D=100, n=1000, sigma=0.1).round(1)
    array([0., 1., 0.])
    """
    curve = chance_curve(_sphere(k, D, sigma, curvature), _count(n))
    return np.interp(within("radii", radii, at_least=0), *curve, left=0)


def simulate(
    radii: ArrayLike,
    *,
    k: int,
    D: int,
    n: int,
    sigma: float,
    curvature: float = 1,
    draws: int = 40,
    random_state: Seed = 0,
) -> Floats:
    """The measured twin of `predict`: each draw is a fresh sample, with one ball of each radius.

    Parameters
    ----------
    radii, k, D, n, sigma, curvature
        As for `predict`. n times D may be at most ten million.
    draws : int, default 40
        The number of samples.
    random_state : int or numpy.random.Generator, default 0
        The source of the samples.

    Returns
    -------
    ndarray shaped like radii
        The share of the draws in which the k-th gap was the largest.

    Examples
    --------
    >>> simulate([1.4, 1.9, 2.4], k=9, D=100, n=1000, sigma=0.1, draws=10)
    array([0., 1., 0.])
    """
    (k, D, _, R), n = _sphere(k, D, sigma, curvature), _count(n)
    check_count(n * D, "n * D", most=MAX_SIMULATED_ENTRIES)
    radii, draws = within("radii", radii, at_least=0), check_count(draws, "draws")
    rng, hits = check_seed(random_state), np.zeros(radii.size)
    for _ in range(draws):
        X = _sampling.noisy(rng, R * on_sphere(rng, n, k + 1), D, sigma)
        distances = np.linalg.norm(X - X[0], axis=1)
        balls = (X[distances <= r] for r in radii.flat)
        hits += [len(b) >= least_count(k) and _sampling.shows_dimension(b, k) for b in balls]
    return hits.reshape(radii.shape) / draws


def _ends(values: Floats) -> tuple[float, float] | None:
    return (float(values[0]), float(values[-1])) if len(values) else None


def _count(n: int) -> int:
    return check_count(n, "n", least=2, most=MAX_SAMPLE_SIZE)


def _probability(probability: float) -> float:
    return check_number(probability, "probability", at_least=0.5, at_most=0.95)


def _sphere(k: int, D: int, sigma: float, curvature: float) -> NoisySphere:
    if check_number(curvature, "curvature", at_least=0) == 0:
        raise ValueError(
            "curvature must be positive, since it also sets the size of the data. "
            "For flat data, give 1 over their radius."
        )
    return NoisySphere.checked(k, D, sigma, 1 / curvature)
