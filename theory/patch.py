"""The SSVs of any smooth patch, in any co-dimension, as series in the radius of the ball."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations_with_replacement

import sympy as sp
from sympy.polys.rings import PolyElement

from theory.eigenseries import eigenseries
from theory.expansion import Expansion, even_order, in_r, power, times
from theory.graphs import checked_graph, taylor
from theory.moments import direction_moment
from theory.steps import Derivation, step
from theory.symbols import r, rho


def patch_series(
    graph: Sequence[sp.Expr], variables: Sequence[sp.Symbol], order: int = 4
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

    Returns
    -------
    Derivation
        The k + d SSVs as polynomials in r, largest first for small r. Those whose order hangs on
        a symbol are sorted by their leading power only. A coefficient that solves a cubic or
        worse is an exact `CRootOf`; `evalf` makes it a decimal.

    See Also
    --------
    patch_ssv : The same SSVs by quadrature.

    Examples
    --------
    >>> x, y = sp.symbols("x y")
    >>> patch_series([x**2 / 2 + y**2], [x, y], order=4)
    (-25*r**4/384 + r**2/4, -49*r**4/384 + r**2/4, 11*r**4/192)
    """
    order = even_order(order)
    heights, variables = checked_graph(graph, variables)
    position = [*variables, *(taylor(height, variables, order - 1) for height in heights)]
    start = step(f"The patch, through degree {order - 1}", "X", sp.ImmutableMatrix(position))
    derivation = parametric_series(position, variables, order)
    return Derivation.of([start, *derivation.working], derivation.results)


def parametric_series(
    position: Sequence[sp.Expr], variables: Sequence[sp.Symbol], order: int
) -> Derivation:
    """The SSVs of a polynomial map that is the identity on R^k to first order.

    The map is needed through degree order - 1.
    """
    k = len(variables)
    directions = [sp.Dummy(f"u_{i}", real=True) for i in range(1, k + 1)]
    polar = {x: rho * u for x, u in zip(variables, directions, strict=True)}
    coordinates = [sp.sympify(x).xreplace(polar) for x in position]
    _, (radius, *elements) = sp.sring([rho, *directions, *coordinates], extension=True, field=True)
    u, point = elements[:k], elements[k:]

    slope = [x.exquo(radius) for x in point]
    expansion = Expansion(
        k=k,
        density=_density([[x.diff(v) for x in slope] for v in u], order - 2),
        excess=_dot(slope, slope, order - 2) - _dot(u, u, 0),
        average=partial(_average, [radius.ring.index(v) for v in u]),
        order=order,
    )
    covariance = sp.zeros(len(point))
    for i, j in combinations_with_replacement(range(len(point)), 2):
        covariance[i, j] = covariance[j, i] = in_r(expansion.covariance(point[i], point[j]))

    t = sp.Dummy()
    reduced = (covariance / r**2).expand().xreplace({r: sp.sqrt(t)})
    ssv = eigenseries(reduced, t, order // 2 - 1)
    working = [
        step(
            "Polar coordinates, with $u$ a unit vector",
            sp.latex(sp.Tuple(*variables) if k > 1 else variables[0]),
            sp.Tuple(*polar.values()) if k > 1 else rho * directions[0],
        ),
        *expansion.steps(),
        step(f"The covariance, through order {order}", "C", sp.ImmutableMatrix(covariance)),
    ]
    results = [
        expansion.step(
            f"Eigenvalue {i}",
            f"lambda_{i}^2",
            sp.Add(*(r**2 * term for term in sp.Add.make_args(value.xreplace({t: r**2})))),
        )
        for i, value in enumerate(ssv, 1)
    ]
    return Derivation.of(working, results)


def _dot(a: Sequence[PolyElement], b: Sequence[PolyElement], degree: int) -> PolyElement:
    return sum(times(x, y, degree) for x, y in zip(a, b, strict=True))


def _density(tangents: list[list[PolyElement]], degree: int) -> PolyElement:
    """The root of the metric's determinant, by elimination: every pivot starts at 1."""
    metric = [[_dot(a, b, degree) for b in tangents] for a in tangents]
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
