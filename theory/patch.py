"""The SSVs of any smooth patch, in any co-dimension, as series in the radius of the ball."""

from collections.abc import Sequence
from functools import cache, partial
from itertools import combinations_with_replacement
from typing import Literal, NamedTuple, get_args

import sympy as sp
from sympy.polys.domains.domain import Domain
from sympy.polys.rings import PolyElement

from msvd._utils.checks import check_flag
from theory.eigenseries import eigenseries
from theory.expansion import Expansion, even_order, generator, in_r, power, times
from theory.graphs import checked_graph, relative_density, taylor
from theory.moments import direction_moment
from theory.steps import Derivation, Step, derive, step
from theory.symbols import Local, Value, r, rho

Ball = Literal["euclidean", "geodesic"]

# The highest order for each dimension k from 1; the last holds for any larger k. A series has
# about order^k terms, and a product of two takes the square of that.
MAX_ORDERS = (24, 14, 10, 8, 6, 6, 6, 6, 4)


class Weighting(NamedTuple):
    """Which points count, by how much, and about which point their moments are taken."""

    density: sp.Expr  # a polynomial in the variables, with the value 1 at the origin
    centered: bool
    geodesic: bool

    @classmethod
    def checked(cls, density: sp.Expr, centered: bool, ball: Ball) -> "Weighting":
        """Check the options."""
        if ball not in get_args(Ball):
            raise ValueError(f"ball must be 'euclidean' or 'geodesic'; got {ball!r}.")
        check_flag(centered, "centered")
        return cls(density, centered, ball == "geodesic")

    def moments_step(self, order: int, matrix: sp.Matrix) -> Step:
        """State the matrix whose eigenvalues are the SSVs."""
        name = "The covariance" if self.centered else "The second moments about the ball's centre"
        return step(f"{name}, through order {order}", "C", sp.ImmutableMatrix(matrix))


def patch_series(
    graph: Sequence[sp.Expr],
    variables: Sequence[sp.Symbol],
    order: int = 4,
    *,
    density: Value = 1,
    centered: bool = True,
    ball: Ball = "euclidean",
) -> Derivation:
    """The SSVs of the graph of a smooth map, in a ball about the origin.

    The points are (x, f(x)), weighted by surface measure and cut by the true Euclidean ball.

    Parameters
    ----------
    graph : sequence of sympy expressions
        The heights f_1, ..., f_d, each with value and slope 0 at the origin. They may hold other
        symbols, which are taken to be generic. Floats are read as decimal fractions.
    variables : sequence of sympy symbols
        The k tangent coordinates.
    order : int
        The highest power of r to keep; at least 2.
    density, centered, ball
        As for `manifold_series`.

    Returns
    -------
    Derivation
        The k + d SSVs as polynomials in r, largest first for small r. Those whose order hangs on
        a symbol are sorted by their leading power only. A coefficient that solves a cubic or
        worse is an exact `CRootOf`; `evalf` makes it a decimal.

    See Also
    --------
    manifold_series : The same for any parametrisation, at any point.
    patch_ssv : The same SSVs by quadrature.

    Examples
    --------
    >>> x, y = sp.symbols("x y")
    >>> patch_series([x**2 / 2 + y**2], [x, y], order=4)
    (-25*r**4/384 + r**2/4, -49*r**4/384 + r**2/4, 11*r**4/192)
    """
    heights, variables = checked_graph(graph, variables)
    order = parametric_order(order, len(variables))
    weighting = Weighting.checked(relative_density(density, variables, order), centered, ball)
    # In the working, a variable must not be taken for the radius, nor for a constant.
    local = {x: Local(x.name) for x in variables}
    position = [*variables, *(taylor(height, variables, order - 1) for height in heights)]
    position = [x.xreplace(local) for x in position]
    start = step(f"The patch, through degree {order - 1}", "X", sp.ImmutableMatrix(position))
    weighting = weighting._replace(density=weighting.density.xreplace(local))
    return parametric_series([start], position, list(local.values()), order, weighting)


def parametric_order(order: int, k: int) -> int:
    """Check an order against the limit for k dimensions, and round it down to even."""
    return even_order(order, MAX_ORDERS[min(k, len(MAX_ORDERS)) - 1])


def parametric_series(
    start: Sequence[Step],
    position: Sequence[sp.Expr],
    variables: Sequence[sp.Symbol],
    order: int,
    weighting: Weighting,
) -> Derivation:
    """The SSVs of a polynomial map that is the identity on R^k to first order."""
    expansion, moments = local_moments(position, variables, order, weighting)
    matrix = sp.zeros(len(position))
    for (i, j), moment in moments.items():
        matrix[i, j] = matrix[j, i] = in_r(moment)
    polar = [rho * u for u in _directions(len(variables))]
    working = [
        *start,
        step(
            "Polar coordinates, with $u$ a unit vector",
            sp.latex(sp.Tuple(*variables) if len(polar) > 1 else variables[0]),
            sp.Tuple(*polar) if len(polar) > 1 else polar[0],
        ),
        *expansion.steps(),
        weighting.moments_step(order, matrix),
    ]
    t = sp.Dummy()
    reduced = (matrix / r**2).expand().xreplace({r: sp.sqrt(t)})
    return derive(working, ssv_steps(eigenseries(reduced, t, order // 2 - 1), t, order))


def ssv_steps(eigenvalues: Sequence[sp.Expr], t: sp.Symbol, order: int) -> list[Step]:
    """State the SSVs, given the eigenvalues of the moments over r^2 as series in t = r^2."""
    return [
        step(
            f"Eigenvalue {i}",
            f"lambda_{i}^2",
            sp.Add(*(r**2 * term for term in sp.Add.make_args(value.xreplace({t: r**2})))),
            r ** (order + 2),
        )
        for i, value in enumerate(eigenvalues, 1)
    ]


def local_moments(
    position: Sequence[sp.Expr],
    variables: Sequence[sp.Symbol],
    order: int,
    weighting: Weighting,
    domain: Domain | None = None,
) -> tuple[Expansion, dict[tuple[int, int], PolyElement]]:
    """The upper triangle of the second moments of a map that is the identity to first order.

    The map is a polynomial, and is needed through degree order - 1.
    """
    k, degree = len(variables), order - 2
    directions = _directions(k)
    polar = {x: rho * u for x, u in zip(variables, directions, strict=True)}
    series = [sp.sympify(x).xreplace(polar) for x in (weighting.density, *position)]
    options = {"extension": True, "field": True} if domain is None else {"domain": domain}
    _, (radius, *elements) = sp.sring([rho, *directions, *series], **options)
    u, (density, *point) = elements[:k], elements[k:]

    slope = [x.exquo(radius) for x in point]
    tangents = [[x.diff(v) for x in slope] for v in u]
    metric = [[_dot(a, b, degree) for b in tangents] for a in tangents]
    squared = _geodesic(metric, u, degree) if weighting.geodesic else _dot(slope, slope, degree)
    expansion = Expansion(
        k=k,
        density=times(density, _volume_element(metric, degree), degree),
        excess=squared - _dot(u, u, 0),
        average=partial(_average, [radius.ring.index(v) for v in u]),
        order=order,
    )
    means = [expansion.mean(x) * int(weighting.centered) for x in point]
    return expansion, {
        (i, j): expansion.mean(times(point[i], point[j], order)) - times(means[i], means[j], order)
        for i, j in combinations_with_replacement(range(len(point)), 2)
    }


@cache
def _directions(k: int) -> tuple[sp.Symbol, ...]:
    # No variable is assumed real, so these differ from them even if the names are the same.
    return tuple(Local(f"u_{i}", real=True) for i in range(1, k + 1))


def _geodesic(metric: list[list[PolyElement]], u: list[PolyElement], degree: int) -> PolyElement:
    """The squared geodesic distance f, over rho^2, from the eikonal equation |grad f|^2 = 4 f.

    A term of degree n + 2 in f adds 4 (n + 1) times itself to the equation at that degree.
    """
    radius, squared = generator(u[0]), _dot(u, u, 0)
    for n in range(1, degree + 1):
        gradient = raised = [squared.diff(v) for v in u]
        for _ in range(n):  # each pass solves metric raised = gradient to one more degree
            raised = [
                x + y - _dot(row, raised, n)
                for x, y, row in zip(gradient, raised, metric, strict=True)
            ]
        excess = _dot(gradient, raised, n).coeff_wrt(radius, n)
        squared -= excess * radius**n / (4 * (n + 1))
    return squared


def _dot(a: Sequence[PolyElement], b: Sequence[PolyElement], degree: int) -> PolyElement:
    return sum(times(x, y, degree) for x, y in zip(a, b, strict=True))


def _volume_element(metric: list[list[PolyElement]], degree: int) -> PolyElement:
    """The root of the metric's determinant, by elimination: every pivot starts at 1."""
    determinant = metric[0][0].ring.one
    while metric:
        (pivot, *top), *rows = metric
        determinant = times(determinant, pivot, degree)
        inverse = power(pivot - 1, -1, degree)
        top = [times(x, inverse, degree) for x in top]
        metric = [
            [x - times(first, y, degree) for x, y in zip(row, top, strict=True)]
            for first, *row in rows
        ]
    return power(determinant - 1, sp.Rational(1, 2), degree)


def _average(directions: list[int], series: PolyElement) -> PolyElement:
    """Replace each monomial in the generators numbered `directions` by its mean on the sphere."""
    ring = series.ring
    total = ring.zero
    for exponents, coefficient in series.items():
        powers = tuple(sorted(exponents[i] for i in directions))
        if moment := direction_moment(powers, len(directions)):
            rest = tuple(0 if i in directions else n for i, n in enumerate(exponents))
            total += ring.term_new(rest, coefficient * ring.domain.from_sympy(moment))
    return total
