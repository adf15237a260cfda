"""Surfaces whose area element varies, which are sampled evenly by rejection."""

from collections.abc import Callable, Sequence

import numpy as np

from msvd._utils.sampling import in_ball, on_sphere
from msvd._utils.types import Floats, Seed
from msvd.datasets._embedding import Sampler, draw
from msvd.datasets._shapes import check_lengths


def torus(
    n: int = 1000,
    *,
    major: float = 2.0,
    minor: float = 1.0,
    D: int | None = None,
    sigma: float = 0.0,
    rotate: bool | None = None,
    random_state: Seed = 0,
) -> Floats:
    """A tube of radius `minor` round a circle of radius `major` in the first two coordinates.

    Parameters
    ----------
    n : int
    major, minor : float
    D, sigma, rotate, random_state
        As for `embed`.

    Returns
    -------
    ndarray of shape (n, D)

    Examples
    --------
    >>> torus(5000, major=3, minor=0.5).max(axis=0).round(1)
    array([3.5, 3.5, 0.5])
    """
    check_lengths(major=major, minor=minor)
    if minor > major:
        raise ValueError(f"minor={minor} exceeds major={major}: the tube would cross itself.")

    def propose(n: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        u, v = rng.uniform(0, 2 * np.pi, (2, n))
        ring = major + minor * np.cos(v)
        points = np.column_stack([ring * np.cos(u), ring * np.sin(u), minor * np.sin(v)])
        return points, ring / (major + minor)

    return draw(_by_rejection(propose), n, D, sigma, rotate, random_state)


def ellipsoid(
    axes: Sequence[float],
    n: int = 1000,
    *,
    D: int | None = None,
    sigma: float = 0.0,
    rotate: bool | None = None,
    random_state: Seed = 0,
) -> Floats:
    """The surface of an ellipsoid with the given semi-axes; its dimension is len(axes) - 1.

    Parameters
    ----------
    axes : sequence of float
    n : int
    D, sigma, rotate, random_state
        As for `embed`.

    Returns
    -------
    ndarray of shape (n, D)

    Examples
    --------
    >>> ellipsoid([1, 2, 3]).max(axis=0).round(1)
    array([1., 2., 3.])
    """
    a = _check_vector(axes, "axes", least=2)
    check_lengths(axes=a.min())

    def propose(n: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        u = on_sphere(rng, n, len(a))
        return u * a, a.min() * np.linalg.norm(u / a, axis=1)

    return draw(_by_rejection(propose), n, D, sigma, rotate, random_state)


def quadric_patch(
    curvatures: Sequence[float],
    n: int = 1000,
    *,
    radius: float = 1.0,
    D: int | None = None,
    sigma: float = 0.0,
    rotate: bool | None = None,
    random_state: Seed = 0,
) -> Floats:
    """The graph of sum(curvatures * x**2) / 2 over a ball of this radius; k = len(curvatures).

    Parameters
    ----------
    curvatures : sequence of float
        The principal curvatures at the origin.
    n : int
    radius : float, default 1
    D, sigma, rotate, random_state
        As for `embed`.

    Returns
    -------
    ndarray of shape (n, D)

    Examples
    --------
    >>> x, y, z = quadric_patch([2, -2]).T
    >>> np.allclose(z, x**2 - y**2)
    True
    """
    kappa = _check_vector(curvatures, "curvatures", least=1)
    check_lengths(radius=radius)

    def propose(n: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        x = radius * in_ball(rng, n, len(kappa))
        area = np.hypot(1, np.linalg.norm(kappa * x, axis=1))
        return np.column_stack([x, x**2 @ kappa / 2]), area / np.hypot(1, radius * abs(kappa).max())

    return draw(_by_rejection(propose), n, D, sigma, rotate, random_state)


def _by_rejection(propose: Callable[[int, np.random.Generator], tuple[Floats, Floats]]) -> Sampler:
    """Make a sampler uniform, given proposals with their area element as a share of its maximum."""

    def sample(n: int, rng: np.random.Generator) -> Floats:
        kept: list[Floats] = []
        while sum(map(len, kept)) < n:
            points, area = propose(n, rng)
            kept.append(points[rng.random(n) < area])
        return np.vstack(kept)[:n]

    return sample


def _check_vector(values: Sequence[float], name: str, least: int) -> Floats:
    vector = np.asarray(values, dtype=float)
    if vector.ndim != 1 or len(vector) < least or not np.isfinite(vector).all():
        raise ValueError(f"{name} must be a list of at least {least} finite numbers, not {values}.")
    return vector
