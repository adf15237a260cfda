"""Balls and samples on a surface of the reader's own, whatever its size and shape."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import sympy as sp
from scipy.stats import qmc

from msvd._utils.checks import check_count, check_number, check_seed
from msvd._utils.sampling import on_sphere
from msvd._utils.types import Floats, Seed

Field = Callable[[Floats], Floats]

# If no slope changes by more than this, parameters up to REACH radii away cover the whole ball.
MAX_SLOPE_CHANGE, REACH = 0.25, 1.4
# Along a line, the slopes must also be this near a polynomial of this degree. That rules out
# ripples too shallow to change a slope by much, and too short for a series to follow.
DEGREE, MAX_RESIDUAL = 8, 1e-8
LINES, POINTS_ON_A_LINE = 32, 33
RADII = 0.5 ** np.arange(0, 30, 0.25)


def gentle_radius(
    surface: Sequence[Any], variables: Sequence[sp.Symbol], at: Sequence[Any]
) -> float:
    """The radius, at most 1, of a ball in which a surface is smooth and near its tangent plane.

    It is found from the map's slopes alone, so it favours no series that is tested there.

    Parameters
    ----------
    surface : sequence of sympy expressions
        The coordinates, as for ``theory.manifold_series``, with no symbols but the variables.
    variables : sequence of sympy symbols
    at : sequence of numbers
        The variables' values at the centre of the ball.

    Returns
    -------
    float

    Examples
    --------
    >>> from sympy.abc import x, y
    >>> round(gentle_radius([x, y, x**2], [x, y], at=[0, 0]), 2)
    0.09
    """
    _, jacobian, center, to_parameters = _chart(surface, variables, at)
    directions = on_sphere(np.random.default_rng(0), LINES, len(center))
    along = np.linspace(-1, 1, POINTS_ON_A_LINE)
    steps = REACH * along[:, None, None] * directions @ to_parameters.T
    for radius in RADII:
        change = (jacobian(center + radius * steps) - jacobian(center)) @ to_parameters
        if np.linalg.norm(change, axis=(-2, -1)).max() <= MAX_SLOPE_CHANGE:  # false for NaN
            slopes = change.reshape(len(along), -1)
            powers = np.vander(along, DEGREE + 1)
            if abs(powers @ np.linalg.lstsq(powers, slopes)[0] - slopes).max() <= MAX_RESIDUAL:
                return float(radius)
    raise ValueError(f"The surface is not smooth at {list(at)}. Choose another point.")


def sample_surface(
    surface: Sequence[Any],
    variables: Sequence[sp.Symbol],
    at: Sequence[Any],
    radius: float,
    *,
    n: int = 60_000,
    random_state: Seed = 0,
) -> Floats:
    """Points spread evenly by area on a piece of a surface that covers a ball.

    They are quasi-random, so their SSVs scatter less than those of random points.

    Parameters
    ----------
    surface, variables, at
        As for `gentle_radius`.
    radius : float
        The ball's radius, at most that of `gentle_radius`.
    n : int, default 60000
        How many points to draw. Some are then dropped, to even out the density.
    random_state : int, Generator or None, default 0

    Returns
    -------
    ndarray of shape (points, coordinates)
        The first row is the centre of the ball.

    Examples
    --------
    >>> from sympy.abc import x, y
    >>> sample_surface([x, y, x * y], [x, y], at=[1, 2], radius=0.1)[0]
    array([1., 2., 2.])
    """
    position, jacobian, center, to_parameters = _chart(surface, variables, at)
    radius, n = check_number(radius, "radius", above=0), check_count(n, "n")
    uniform = qmc.Halton(len(center) + 1, rng=check_seed(random_state)).random(n)
    steps, chance = 2 * uniform[:, 1:] - 1, uniform[:, 0]
    inside = np.linalg.norm(steps, axis=1) <= 1
    drawn = center + REACH * radius * steps[inside] @ to_parameters.T
    tangents = jacobian(drawn)
    area = np.sqrt(np.linalg.det(tangents.mT @ tangents))
    if not np.isfinite(area).all():
        raise ValueError(f"The surface ends too near the ball of radius {radius:g}. Shrink it.")
    kept = drawn[chance[inside] * area.max(initial=0) < area]
    return position(np.vstack([center, kept]))[..., 0]


def _chart(
    surface: Sequence[Any], variables: Sequence[sp.Symbol], at: Sequence[Any]
) -> tuple[Field, Field, Floats, Floats]:
    """The map, its Jacobian, the centre, and a matrix from tangent lengths to parameter steps."""
    coordinates, center = sp.Matrix(surface), np.array(at, dtype=float)
    if spare := sorted(map(str, coordinates.free_symbols - set(variables))):
        raise ValueError(f"To draw points on the surface, put a number for {', '.join(spare)}.")
    position, jacobian = (
        _field(m, variables) for m in (coordinates, coordinates.jacobian(variables))
    )
    tangents = jacobian(center)
    if not np.isfinite(tangents).all() or np.linalg.matrix_rank(tangents) < len(center):
        raise ValueError(f"The map has no tangent plane at {list(at)}. Choose another point.")
    return position, jacobian, center, np.linalg.inv(np.linalg.qr(tangents, mode="r"))


def _field(matrix: sp.Matrix, variables: Sequence[sp.Symbol]) -> Field:
    """The matrix at each of some points, whose parameters lie on the last axis."""
    function = sp.lambdify(variables, list(matrix), ["scipy", "numpy"])

    def evaluate(points: Floats) -> Floats:
        with np.errstate(all="ignore"):  # off the map's domain it is NaN, which callers test for
            entries = function(*np.moveaxis(points, -1, 0))
        values = np.stack([np.broadcast_to(e, points.shape[:-1]) for e in entries], axis=-1)
        return values.reshape(*points.shape[:-1], *matrix.shape).astype(float)

    return evaluate
