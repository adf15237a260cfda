"""Chapter 6 of the dissertation: four steps from a true covariance to a noisy sample's."""

from dataclasses import dataclass

import numpy as np
from numpy import sqrt
from numpy.typing import ArrayLike

from msvd._utils.checks import check_count, check_number, check_seed, within
from msvd._utils.types import Floats, Seed
from theory._sampling import covariance, noisy
from theory.bounds.covariances import centered_bounded, centered_subgaussian
from theory.bounds.perturbation import wielandt

STEPS = ("P1: drop cross terms", "P2: sample", "P3: add noise", "P4: restore cross terms")
MAX_DRAWN, MAX_SIMULATED_D = 10_000, 2000  # five spectra then take a few seconds


@dataclass(frozen=True, eq=False)
class Stages:
    """The four perturbations of one ball.

    Attributes
    ----------
    k : int
    spectra : ndarray of shape (5, D)
        Before the first step and after each, with the k tangent values first.
    shifts, bounds : ndarray of shape (4, 2)
        For each step, the largest move of a tangent value and of a normal one, and the bounds on
        them. The third step's moves leave out the ``sigma**2`` that noise adds to every value.

    Examples
    --------
    >>> x = np.linspace(-0.3, 0.3, 201)
    >>> four_perturbations(np.c_[x, x**2], k=1, D=10, m=200, sigma=0.01).spectra.shape
    (5, 10)
    """

    k: int
    spectra: Floats
    shifts: Floats
    bounds: Floats

    def __repr__(self) -> str:
        lines = [f"{'':24}{'tangent':>9}{'bound':>9}{'normal':>9}{'bound':>9}"]
        for step, shifts, bounds in zip(STEPS, self.shifts, self.bounds, strict=True):
            pairs = zip(shifts, bounds, strict=True)
            lines.append(f"{step:24}" + "".join(f"{a:9.1e}{b:9.1e}" for a, b in pairs))
        return "\n".join(lines)


def four_perturbations(
    ball: ArrayLike,
    *,
    k: int,
    D: int,
    m: int,
    sigma: float,
    t: float = 1.5,
    random_state: Seed = 0,
) -> Stages:
    """Follow a spectrum through the proof of Proposition 8, beside the bounds of Table 6.2.

    Parameters
    ----------
    ball : array-like of shape (points, columns)
        The clean population of a ball about the origin. Its first ``k`` columns are tangent.
    k, D, m : int
        The intrinsic dimension, the ambient one, and how many points to draw from the population.
    sigma : float
        The standard deviation of the noise in each of the ``D`` coordinates.
    t : float
        The confidence parameter of the bounds, which the proof leaves to be "large enough".
    random_state : int, Generator or None
        The seed of the sample and the noise.

    Returns
    -------
    Stages

    References
    ----------
    .. [1] A. V. Little, PhD dissertation, Duke University, 2011, chapter 6.

    Examples
    --------
    >>> x = np.linspace(-0.3, 0.3, 201)
    >>> stages = four_perturbations(np.c_[x, x**2 + x**3], k=1, D=10, m=200, sigma=0.01)
    >>> bool((stages.shifts <= stages.bounds).all())
    True
    """
    ball = within("ball", ball)
    if ball.ndim != 2 or min(ball.shape) < 2:
        raise ValueError(f"ball needs two or more rows and columns; got the shape {ball.shape}.")
    k = check_count(k, "k", most=ball.shape[1] - 1)
    D = check_count(D, "D", least=ball.shape[1], most=MAX_SIMULATED_D)
    m = check_count(m, "m", least=2, most=MAX_DRAWN)
    sigma, t = check_number(sigma, "sigma", at_least=0), check_number(t, "t", above=0)
    rng = check_seed(random_state)
    sample = rng.choice(ball, m)
    true, drawn = (np.pad(covariance(x), (0, D - ball.shape[1])) for x in (ball, sample))
    seen = covariance(noisy(rng, sample, D, sigma))

    def spectrum(*blocks: Floats) -> Floats:
        return np.concatenate([np.linalg.eigvalsh(block)[::-1] for block in blocks])

    split = [spectrum(matrix[:k, :k], matrix[k:, k:]) for matrix in (true, drawn, seen)]
    spectra = np.array([spectrum(true), *split, spectrum(seen)])
    moves = abs(np.diff(spectra, axis=0) - np.array([[0], [0], [sigma**2], [0]]))
    shifts = np.column_stack([moves[:, :k].max(axis=1), moves[:, k:].max(axis=1)])
    return Stages(k, spectra, shifts, _bounds(ball, spectra, k, m, sigma, t))


def _bounds(ball: Floats, spectra: Floats, k: int, m: int, sigma: float, t: float) -> Floats:
    """Table 6.2, with the constants of the hypotheses (5.1) measured on the population."""
    D, top = spectra.shape[1], spectra[1, 0]
    height = np.linalg.norm(ball[:, k:] - ball[:, k:].mean(axis=0), axis=1).max()
    gaps = spectra[1, k - 1] - height**2, spectra[3, k - 1] - spectra[3, k]
    if min(gaps) <= 0:
        raise ValueError(
            "The proof needs the tangent values to stay above the normal ones. Use a smaller ball, "
            "less noise or more points, and put the tangent coordinates first."
        )

    def cross(width: float) -> float:
        """The covariance of unit data with independent unit noise of a width."""
        return t * width / sqrt(m) + t**2 * width / m

    def noise(dimension: int) -> float:
        return centered_subgaussian.bound(n=m, D=dimension, M=1, t=t)

    radius = np.linalg.norm(ball, axis=1).max()
    p1 = wielandt.bound(B=sqrt(top) * height, gap=gaps[0])
    p2 = centered_bounded.bound(n=m, D=k, M=radius, L=sqrt(top), t=t)
    along, across, both = sqrt(top + p2), 2 * height, cross(sqrt(k) + sqrt(D))
    p3 = [
        2 * sigma * along * cross(sqrt(k)) + sigma**2 * noise(k),
        2 * sigma * across * cross(sqrt(D)) + sigma**2 * noise(D),
    ]
    joint = along * across + sigma * (along * both + across * min(sqrt(1 + noise(k)), both))
    joint += sigma**2 * (t**2 * (sqrt(k) + sqrt(D)) / sqrt(m) + t**4 * sqrt(k * D) / m)
    p4 = wielandt.bound(B=joint, gap=gaps[1])
    return np.array([[p1, p1], [p2, across**2], p3, [p4, p4]])
