"""Moments of noisy points in a ball, as one integral over the clean shape.

A noisy point is x + noise. Let mu be the offset of x from the ball's centre, and F_j the noncentral
chi-square distribution function at r^2/sigma^2, with D + 2j degrees of freedom and parameter
|mu|^2/sigma^2. The ball takes the point with probability F_0, and the first two moments of its
noisy offset, over the ball, are

    mu F_1    and    sigma^2 F_1 I + mu mu' F_2.

So the noise is integrated out exactly. What remains is one integral, over the rings of the clean
shape about the centre.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

from msvd._utils.precision import TINY
from msvd._utils.types import Floats

MIN_RELATIVE_NOISE = 1e-10  # sigma over the ball's radius; less is rounded up, to keep F_j defined
NOISE_REACH = 10  # no point is carried into the ball from over so many sigma away
LOG_RANGE = 20  # rings that add less than exp(-LOG_RANGE) of the most are left out
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(12)


def mean_product(F: Floats, first: list[Any], second: list[Any]) -> Floats:
    """The mean over the ball of a product of two squared coordinates.

    The moments of a noisy offset are those of a Gaussian with mean mu S and variance sigma^2 S,
    where S^j stands for F_j. Each square is given by its coefficients of 1, S and S^2.
    """
    terms = (a * b * F[i + j] for i, a in enumerate(first) for j, b in enumerate(second))
    return np.sum(list(terms), axis=(0, 2))


def tangent_kurtosis(F: Floats, k: int, noise: float, squared_width: Floats) -> Floats:
    """E[x^2 y^2] / (E[x^2] E[y^2]) for two tangent coordinates, given the rings' squared radii."""
    square = [0, noise, squared_width / k]
    # Two coordinates of a ring share its width, which takes 2/(k + 2) off the product of squares.
    sharing = 2 / (k + 2) * (F[4] * (squared_width / k) ** 2).sum(axis=1)
    variance = mean_product(F, square, [1])
    return (mean_product(F, square, square) - sharing + TINY) / (variance**2 + TINY)


def normal_kurtosis(weights: Floats, drop: Floats, variance: Floats) -> Floats:
    """E[y^4] / E[y^2]^2 for the depth y. Noise only dilutes the clean fourth cumulant."""
    squares = (drop - (weights * drop).sum(axis=1, keepdims=True)) ** 2
    second, fourth = (weights * squares).sum(axis=1), (weights * squares**2).sum(axis=1)
    return 3 + (fourth - 3 * second**2) / (np.maximum(variance, second) ** 2 + TINY)


def ring_rule(
    offset: Callable[[Floats], Floats],
    ring_at: Callable[[Floats], Floats],
    log_size: Callable[[Floats], Floats],
    r: Floats,
    D: int,
    sigma: float,
) -> tuple[Floats, Floats, Floats]:
    """A Gauss rule for each ball: its rings, its log mass, and the weights F_j/mass of each ring.

    `offset` gives a ring's |mu|^2, `ring_at` is its inverse, and `log_size` is the log of its size.
    """
    noise = np.maximum(sigma, MIN_RELATIVE_NOISE * r) ** 2

    def log_weight(ring: Floats, j: int) -> Floats:
        return log_size(ring) + log_noncentral_cdf(r**2 / noise, D + 2 * j, offset(ring) / noise)

    # In high dimension the mass sits in a thin band. Close in on it.
    low = np.zeros_like(r)
    high = ring_at((np.maximum(r, np.sqrt(offset(low))) + NOISE_REACH * np.sqrt(noise)) ** 2)
    for _ in range(2):
        grid = low + (high - low) * np.linspace(0, 1, 16)
        logs = log_weight(grid, 0)
        kept = logs >= logs.max(axis=1, keepdims=True) - LOG_RANGE
        first = (kept.argmax(axis=1) - 1).clip(0)
        last = -kept[:, ::-1].argmax(axis=1).clip(1)
        low, peak, high = (
            np.take_along_axis(grid, i[:, None], axis=1) for i in (first, logs.argmax(axis=1), last)
        )
    # With little noise F_j is nearly a step, so panels end at the step and on either side of it.
    blur = np.sqrt(2 * D * noise**2 + 4 * noise * (r**2 - D * noise).clip(0))
    rim = ring_at(r**2 - D * noise + blur * np.array([-5, 0, 5]))
    edges = np.sort(np.hstack([low, peak, high, rim.clip(low, high)]))[:, :, None]
    half = np.diff(edges, axis=1) / 2
    rings = (edges[:, :-1] + half * (_NODES + 1)).reshape(len(r), -1)
    logs = np.log((half * _WEIGHTS).reshape(len(r), -1) + TINY)
    logs = logs + np.array([log_weight(rings, j) for j in range(5)])
    log_mass = special.logsumexp(logs[0], axis=1)
    return rings, log_mass, np.exp(logs - log_mass[:, None])


def log_noncentral_cdf(x: Floats, degrees: int, parameter: Floats) -> Floats:
    """The log of the noncentral chi-square distribution function, by its saddlepoint.

    This is Barndorff-Nielsen's r* formula. Unlike a series, it costs the same for any parameter
    and keeps its relative accuracy far into the tail.
    """
    v = 2 * x / (degrees + np.sqrt(degrees**2 + 4 * parameter * x))
    # At the mean, v = 1, the correction is 0/0. It is smooth there, so step aside.
    near = np.where(abs(v - 1) < 1e-5, 1 + 1e-5, v)
    scale = np.sqrt(parameter + degrees * (near - 1 - np.log(near)) / (near - 1) ** 2)
    correction = np.log(np.sqrt(degrees / 2 + parameter * near) / scale) / ((near - 1) * scale)
    return special.log_ndtr((v - 1) * scale + correction)
