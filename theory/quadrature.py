"""SSVs by numerical integration: twins of `patch_series` and `manifold_series` without series."""

from collections.abc import Callable, Sequence

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike
from scipy import special
from sympy.core.function import AppliedUndef

from msvd._utils.checks import check_flag, check_number, within
from msvd._utils.types import Floats
from theory.graphs import checked_graph, checked_point, checked_variables
from theory.symbols import Value, exact, exact_list

NODE_COUNTS = (4, 6, 8, 10, 12, 16, 24, 32, 48, 64, 96, 128, 256)  # for each polar coordinate
MAX_NODES = 2_000_000  # keeps a rule within a few seconds and a few hundred megabytes
MAX_STRETCH = 1.5  # how much farther than on the tangent plane a ray of parameters is followed
RAY_SAMPLES = 64  # places along each ray at which to look for a second crossing of the rim
SMALLEST_SHARE = 1e-12  # singular values under this share of the largest are lost to rounding

Field = Callable[[Floats], Floats]


def patch_ssv(
    graph: Sequence[sp.Expr],
    variables: Sequence[sp.Symbol],
    r: ArrayLike,
    *,
    rtol: float = 1e-9,
    density: Value = 1,
    centered: bool = True,
) -> Floats:
    """The SSVs of the graph of a smooth map in a ball about the origin, by Gauss quadrature.

    The rim of the ball is found by bisection along each ray, and the rule is refined until two
    answers agree. The cost grows exponentially with k: 5 is easy, and 6, the limit, needs a
    loose `rtol`.

    Parameters
    ----------
    graph, variables
        As for `patch_series`, with no other symbols.
    r : float or array_like
        Radii. The patch must be a graph all the way to the rim, and each ray from the origin must
        leave the ball just once.
    rtol : float
        The relative agreement that ends the refinement. Rounding limits an SSV that is q times
        the largest to about 1e-12/sqrt(q).
    density, centered
        As for `manifold_series`.

    Returns
    -------
    ndarray of shape r.shape + (k + d,)
        The SSVs, largest first.

    Examples
    --------
    >>> x, y = sp.symbols("x y")
    >>> (48 * patch_ssv([1 - sp.sqrt(1 - x**2 - y**2)], [x, y], r=1)).round(6)
    array([10., 10.,  1.])
    """
    heights, variables = checked_graph(graph, variables)
    return _integrate([*variables, *heights], variables, r, 1, rtol, density, centered)


def manifold_ssv(
    parametrization: Sequence[Value],
    variables: Sequence[sp.Symbol],
    at: Sequence[Value],
    r: ArrayLike,
    *,
    rtol: float = 1e-9,
    density: Value = 1,
    centered: bool = True,
) -> Floats:
    """The SSVs of a parametrised manifold in a Euclidean ball about one point, by Gauss quadrature.

    Parameters
    ----------
    parametrization, variables, at
        As for `manifold_series`, with no other symbols.
    r : float or array_like
        Radii. Each straight line of parameters from `at` must leave the ball once, before it has
        gone 1.5 times as far as it would on the tangent plane.
    rtol : float
        As for `patch_ssv`.
    density, centered
        As for `manifold_series`.

    Returns
    -------
    ndarray of shape r.shape + (D,)
        The SSVs, largest first.

    Examples
    --------
    >>> u, v = sp.symbols("u v")
    >>> sphere = [sp.cos(u) * sp.cos(v), sp.sin(u) * sp.cos(v), sp.sin(v)]
    >>> (48 * manifold_ssv(sphere, [u, v], at=[1, 0], r=1)).round(6)
    array([10., 10.,  1.])
    """
    variables = checked_variables(variables)
    position = sp.Matrix(exact_list("parametrization", parametrization, variables))
    center = dict(zip(variables, checked_point(at, variables), strict=True))
    _require_numbers(list(position), variables)
    _require_numbers(list(center.values()), [])
    slopes = np.array(position.jacobian(variables).xreplace(center), dtype=complex)
    if (
        not np.isfinite(slopes).all()
        or slopes.imag.any()
        or np.linalg.matrix_rank(slopes) < len(variables)
    ):
        raise ValueError("The parametrisation must be real, smooth and of full rank at the centre.")
    # New parameters, in which the map keeps lengths at the centre.
    steps = sp.Matrix(np.linalg.inv(np.linalg.qr(slopes.real, mode="r"))) * sp.Matrix(variables)
    moved = {x: center[x] + h for x, h in zip(variables, steps, strict=True)}
    embedding = position.xreplace(moved) - position.xreplace(center)
    weight = exact("density", density, variables).xreplace(moved)
    return _integrate(list(embedding), variables, r, MAX_STRETCH, rtol, weight, centered)


def _require_numbers(expressions: Sequence[sp.Expr], variables: Sequence[sp.Symbol]) -> None:
    whole = sp.Tuple(*expressions)
    if spare := (whole.free_symbols | whole.atoms(AppliedUndef)) - set(variables):
        raise ValueError(f"Quadrature needs numbers for {sorted(map(str, spare))}: use subs first.")


def _integrate(
    coordinates: Sequence[sp.Expr],
    variables: Sequence[sp.Symbol],
    r: ArrayLike,
    stretch: float,
    rtol: float,
    density: Value,
    centered: bool,
) -> Floats:
    """Integrate a map that fixes 0, whose rays leave a ball within `stretch` times its radius."""
    density = exact("density", density, variables)
    _require_numbers([*coordinates, density], variables)
    radii, rtol = within("r", r, above=0), check_number(rtol, "rtol", above=0, below=1)
    check_flag(centered, "centered")
    k = len(variables)
    counts = [n for n in NODE_COUNTS if 2 * n**k <= MAX_NODES]
    if len(counts) < 4:
        raise ValueError(f"Quadrature stops at 6 variables; got {k}. Use a series.")

    real = {x: sp.Dummy(real=True) for x in variables}
    embedding, variables = sp.Matrix(coordinates).xreplace(real), list(real.values())
    fields = embedding, embedding.jacobian(variables), sp.Matrix([density.xreplace(real)])
    position, jacobian, weight = (_vectorized(field, variables) for field in fields)

    def singular_values(radius: float, n: int) -> Floats:
        """Take an SVD of the weighted nodes: forming their covariance would lose the small SSVs."""
        cloud, mass = _nodes(position, jacobian, weight, k, radius, stretch, n)
        if centered:
            cloud -= mass @ cloud
        values = np.linalg.svd(np.sqrt(mass)[:, None] * cloud, compute_uv=False)
        return np.pad(values, (0, cloud.shape[1] - len(values)))

    def converged(radius: float) -> Floats:
        previous = np.full(len(embedding), np.inf)
        for n in counts:
            values = singular_values(radius, n)
            if (abs(values - previous) <= rtol / 2 * values + SMALLEST_SHARE * values[0]).all():
                return values**2
            previous = values
        raise ValueError(
            f"The quadrature did not settle to rtol = {rtol:g} at r = {radius:g}. Raise rtol, or "
            "choose an r at which the graph is smooth, not near vertical, and precise in floats."
        )

    return np.reshape([converged(x) for x in radii.flat], (*radii.shape, len(embedding)))


def _vectorized(matrix: sp.Matrix, variables: Sequence[sp.Symbol]) -> Field:
    """A function from points (..., k) to the matrix's entries, flattened; NaN where undefined."""
    function = sp.lambdify(variables, list(matrix), ["scipy", "numpy"], cse=True)

    def evaluate(x: Floats) -> Floats:
        with np.errstate(all="ignore"):
            entries = function(*np.moveaxis(x, -1, 0))
        return np.stack([np.broadcast_to(entry, x.shape[:-1]) for entry in entries], axis=-1)

    return evaluate


def _nodes(
    position: Field, jacobian: Field, density: Field, k: int, r: float, stretch: float, n: int
) -> tuple[Floats, Floats]:
    """The points of a Gauss rule for the ball, and their masses, which sum to 1."""
    directions, shares = _sphere_rule(k, n)
    rim = _rim(position, directions, r, stretch * r)
    nodes, radial = special.roots_sh_jacobi(n, k, k)  # weight t^(k-1) on [0, 1]
    points, weights = [], []
    for node, share in zip(nodes, radial, strict=True):
        x = node * rim[:, None] * directions
        tangents = jacobian(x).reshape(len(x), -1, k)
        points.append(position(x))
        volume = (rim / r) ** k * np.sqrt(np.linalg.det(tangents.mT @ tangents))
        weights.append(share * shares * volume * density(x)[:, 0])
    mass = np.concatenate(weights)
    if not ((mass >= 0).all() and mass.any()):
        raise ValueError(f"The density is negative or undefined in the ball of radius {r:g}.")
    return np.concatenate(points).astype(float), mass / mass.sum()


def _sphere_rule(k: int, n: int) -> tuple[Floats, Floats]:
    """Unit vectors of R^k and their weights: a Gauss rule for one height, times its slices."""
    if k == 1:
        return np.array([[-1.0], [1.0]]), np.ones(2)
    slice_, shares = _sphere_rule(k - 1, n)
    height, weights = special.roots_jacobi(n, (k - 3) / 2, (k - 3) / 2)
    sides = np.kron(np.sqrt(1 - height**2)[:, None], slice_)
    return np.column_stack([height.repeat(len(slice_)), sides]), np.kron(weights, shares)


def _rim(position: Field, directions: Floats, r: float, farthest: float) -> Floats:
    """How far along each direction the graph leaves the ball."""

    def distance(reach: Floats | float) -> Floats:
        return np.linalg.norm(position(np.reshape(reach, (-1, 1)) * directions) / r, axis=1)

    # Bisection copes with NaN, which counts as outside, where the graph ends short of r.
    low, high = np.zeros(len(directions)), np.full(len(directions), farthest)
    for _ in range(np.finfo(float).nmant + 8):
        middle = (low + high) / 2
        inside = distance(middle) <= 1
        low, high = np.where(inside, middle, low), np.where(inside, high, middle)
    if not np.allclose(distance(high), 1):
        raise ValueError(f"The graph ends inside the ball of radius {r:g}. Choose a smaller r.")
    for reach in (np.arange(RAY_SAMPLES) + 0.5) * farthest / RAY_SAMPLES:
        if ((distance(reach) <= 1) != (reach <= low)).any():
            raise ValueError(f"The graph re-enters the ball of radius {r:g}. Choose a smaller r.")
    return high
