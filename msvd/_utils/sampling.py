"""Uniform random points and frames, and evenly spaced rows."""

import numpy as np

from msvd._utils.types import Floats, Ints


def on_sphere(rng: np.random.Generator, n: int, D: int) -> Floats:
    """n uniform unit vectors in R^D."""
    points = rng.standard_normal((n, D))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def in_ball(rng: np.random.Generator, n: int, k: int) -> Floats:
    """n uniform points of the unit ball in R^k."""
    return on_sphere(rng, n, k) * rng.random((n, 1)) ** (1 / k)


def frames(rng: np.random.Generator, *shape: int) -> Floats:
    """Uniform matrices with orthonormal columns, of shape (..., D, K)."""
    frame, triangle = np.linalg.qr(rng.standard_normal(shape))
    return frame * np.sign(np.diagonal(triangle, axis1=-2, axis2=-1))[..., None, :]


def evenly_spaced(n: int, count: int) -> Ints:
    """Up to `count` distinct rows out of n, from the first to the last."""
    return np.unique(np.linspace(0, n - 1, count).astype(np.intp))
