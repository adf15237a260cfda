"""The SSVs of any manifold at any point, from a parametrisation or from equations."""

from collections.abc import Callable, Sequence
from itertools import combinations_with_replacement
from math import prod

import numpy as np
import sympy as sp
from sympy.polys.rings import PolyElement

from theory.arithmetic import WORKING_DIGITS, Exact
from theory.decimals import Decimals
from theory.eigenseries import NoClosedForm
from theory.frames import Numbers, framed_series, normalized
from theory.graphs import (
    check_density,
    check_distinct,
    check_unbroken,
    checked_point,
    checked_variables,
    taylor,
)
from theory.implicit import graph_of, substituted
from theory.patch import MAX_ORDERS, Ball, Weighting, parametric_order
from theory.steps import Derivation, step
from theory.symbols import Local, Value, exact, exact_list

MAX_RELATIVE_MISS = 1e-7  # a point in decimals may lie this share of its length off the manifold

Jet = dict[tuple[int, ...], sp.Expr]  # Taylor coefficients, by the powers of the variables


def manifold_series(
    parametrization: Sequence[Value],
    variables: Sequence[sp.Symbol],
    at: Sequence[Value] | None = None,
    order: int = 4,
    *,
    density: Value = 1,
    centered: bool = True,
    ball: Ball = "euclidean",
) -> Derivation:
    """The SSVs of a parametrised manifold, in a ball about any one of its points.

    Parameters
    ----------
    parametrization : sequence of sympy expressions
        The D coordinates of a point. They may hold other symbols, which are taken to be generic.
    variables : sequence of sympy symbols
        The k parameters. The map must be smooth and of rank k at the centre.
    at : sequence of numbers or sympy expressions, optional
        The parameters of the centre. By default it is a general point, and the result is a function
        of the variables.
    order : int, default 4
        The highest power of r to keep: up to 24 for a curve, 14 for a surface, 10 for k = 3.
    density : number or sympy expression, default 1
        The density of the data with respect to the manifold's own volume, in terms of the
        variables and up to a constant factor. It must be positive at the centre.
    centered : bool, default True
        If false, take second moments about the centre of the ball, and not about the mean.
    ball : {"euclidean", "geodesic"}, default "euclidean"
        Whether the radius is measured straight through R^D or along the manifold.

    Returns
    -------
    Derivation
        The D SSVs as polynomials in r, largest first for small r. They are exact, unless the point
        is given in floats at which the map is irrational, or they have no closed form. Then the
        coefficients are decimals.

    See Also
    --------
    manifold_ssv : The same SSVs by quadrature.

    Examples
    --------
    A helix, and the normal SSV of a torus at a general point:

    >>> u, v = sp.symbols("u v")
    >>> manifold_series([sp.cos(u), sp.sin(u), u / 2], [u], at=[sp.pi / 3], order=4)
    (-28*r**4/1125 + r**2/3, 16*r**4/1125, 0)
    >>> ring = 2 + sp.cos(v)
    >>> manifold_series([ring * sp.cos(u), ring * sp.sin(u), sp.sin(v)], [u, v])[2]
    r**4*(cos(v)**2 + 2*cos(v) + 3)/(48*(cos(v) + 2)**2)
    """
    variables = checked_variables(variables)
    position = exact_list("parametrization", parametrization, variables)
    order = parametric_order(order, len(variables))
    weighting = Weighting.checked(sp.S.One, centered, ball)
    point = checked_point(variables if at is None else at, variables)
    functions = _checked_functions(position, density, variables)
    if len(position) < len(variables):
        raise ValueError(f"{len(variables)} variables need at least as many coordinates.")
    start = step("The parametrisation", "X", _shown(position, variables))

    def derivation(numbers: Numbers, jets: list[Jet]) -> Derivation:
        *series, weight = _polynomials(jets, len(variables), numbers)
        return framed_series([start], series, _relative(weight, numbers), numbers, order, weighting)

    return _solved(derivation, functions, variables, point, order - 1, _has_floats(at))


def implicit_series(
    equations: Sequence[sp.Expr | sp.Eq],
    variables: Sequence[sp.Symbol],
    at: Sequence[Value],
    order: int = 4,
    *,
    density: Value = 1,
    centered: bool = True,
    ball: Ball = "euclidean",
) -> Derivation:
    """The SSVs of the solution set of some equations, in a ball about any smooth point of it.

    Parameters
    ----------
    equations : sequence of sympy expressions or equalities
        An expression stands for being 0. Some may follow from the others.
    variables : sequence of sympy symbols
        The D coordinates.
    at : sequence of numbers or sympy expressions
        The centre, which must solve the equations. Floats that miss by no more than a relative
        1e-7 are moved onto the manifold.
    order, density, centered, ball
        As for `manifold_series`. The density is in terms of the coordinates.

    Returns
    -------
    Derivation
        As for `manifold_series`.

    Examples
    --------
    >>> x, y, z = sp.symbols("x y z")
    >>> implicit_series([x**2 + y**2 + z**2 - 9], [x, y, z], at=[1, 2, 2], order=4)
    (-r**4/216 + r**2/4, -r**4/216 + r**2/4, r**4/432)
    """
    variables = checked_variables(variables)
    if isinstance(equations, list | tuple):
        equations = [e.lhs - e.rhs if isinstance(e, sp.Eq) else e for e in equations]
    equations = [e for e in exact_list("equations", equations, variables) if e != 0]
    order, weighting = parametric_order(order, 1), Weighting.checked(sp.S.One, centered, ball)
    point = checked_point(at, variables)
    functions = _checked_functions(equations, density, variables)
    parametric_order(order, max(len(variables) - len(equations), 1))
    moved = _has_floats(at) and _moved_onto(equations, variables, point)
    start = step("The equations $F = 0$", "F", _shown(equations, variables))

    def derivation(numbers: Numbers, jets: list[Jet]) -> Derivation:
        *series, weight = _polynomials(jets, len(variables), numbers)
        position = graph_of(series, weight.ring, numbers, order)
        weight = _relative(substituted(weight, position, order - 2), numbers)
        return framed_series([start], position, weight, numbers, order, weighting)

    # A polynomial is taken whole, since a singularity may show only in its highest terms.
    degrees = [sp.total_degree(e, *variables) for e in equations if e.is_polynomial(*variables)]
    degree = min(max([order, *map(int, degrees)]), MAX_ORDERS[0])
    if moved:
        return derivation(Decimals(), [_jet(f, variables, moved, degree) for f in functions])
    return _solved(derivation, functions, variables, point, degree, _has_floats(at))


def _solved(
    derivation: Callable[[Numbers, list[Jet]], Derivation],
    functions: list[sp.Expr],
    variables: list[sp.Symbol],
    point: list[sp.Expr],
    degree: int,
    floats: bool,
) -> Derivation:
    """Derive exactly if that can be done and is wanted, and otherwise in decimals."""
    # sympy writes the sine of an angle such as pi/5 in nested roots, which hide sin^2 + cos^2 = 1.
    awkward = [x for x in point if (x / sp.pi).is_Rational and (x / sp.pi).q not in (1, 2, 3, 4, 6)]
    hidden = {x: sp.Dummy(positive=x.is_positive, negative=x.is_negative) for x in awkward}
    stand_ins = {symbol: x for x, symbol in hidden.items()}
    jets = [_jet(f, variables, [hidden.get(x, x) for x in point], degree) for f in functions]
    values = [value for jet in jets for value in jet.values()]
    actual = [{powers: c.xreplace(stand_ins) for powers, c in jet.items()} for jet in jets]
    if any(_undefined(value) for jet in actual for value in jet.values()):
        raise ValueError("The formulas are not real and smooth at this point.")
    numeric = all(value.is_number for jet in actual for value in jet.values())
    if not (numeric and floats) or all(value.is_Rational for value in values):
        try:
            return derivation(Exact(values, stand_ins), jets)
        except NoClosedForm:
            if not numeric:
                raise NoClosedForm(
                    "The SSVs have no usable closed form in these symbols. Put numbers in their "
                    "place, or choose a lower order."
                ) from None
    return derivation(Decimals(), actual)


def _jet(function: sp.Expr, variables: list[sp.Symbol], point: list[sp.Expr], degree: int) -> Jet:
    """The Taylor coefficients at a point, through a total degree."""
    fresh = [sp.Dummy(real=True) for _ in variables]
    center = dict(zip(variables, point, strict=True))
    if not function.has(sp.Abs, sp.sign):
        derivatives: Jet = {(): _in_sines(function)}  # by the variables differentiated for
        jet = {}
        for n in range(degree + 1):
            for path in combinations_with_replacement(range(len(variables)), n):
                if path and derivatives.get(path[:-1], 0) != 0:
                    derivatives[path] = derivatives[path[:-1]].diff(variables[path[-1]])
                if derivatives.get(path, 0) != 0:
                    powers = tuple(map(path.count, range(len(variables))))
                    value = _at(derivatives[path], center)
                    jet[powers] = value / prod(map(sp.factorial, powers))
        if not any(map(_undefined, jet.values())):
            return jet
    # The formula may be 0/0 at the point and smooth all the same. A series is slower, but can tell.
    shifted = function.xreplace({x: center[x] + h for x, h in zip(variables, fresh, strict=True)})
    try:
        return sp.Poly(taylor(shifted, fresh, degree), *fresh, domain=sp.EXRAW).as_dict()
    except ValueError:
        raise ValueError(f"{function} is not real and smooth at {tuple(point)}.") from None


def _at(value: sp.Expr, center: dict[sp.Symbol, sp.Expr]) -> sp.Expr:
    # subs is far slower than xreplace, but it alone can evaluate a standing derivative.
    if value.has(sp.Derivative):
        return value.subs(center, simultaneous=True)
    return value.xreplace(center)


def _in_sines(function: sp.Expr) -> sp.Expr:
    """Write all trigonometric functions by the sines and cosines of single angles."""
    for old, new in {
        sp.tan: lambda x: sp.sin(x) / sp.cos(x),
        sp.cot: lambda x: sp.cos(x) / sp.sin(x),
        sp.sec: lambda x: 1 / sp.cos(x),
        sp.csc: lambda x: 1 / sp.sin(x),
        sp.tanh: lambda x: sp.sinh(x) / sp.cosh(x),
        sp.sech: lambda x: 1 / sp.cosh(x),
    }.items():
        function = function.replace(old, new)
    return sp.expand_trig(function)


def _undefined(value: sp.Expr) -> bool:
    return value.has(sp.nan, sp.zoo, sp.oo, -sp.oo, sp.I, sp.AccumBounds) or value.is_real is False


def _polynomials(jets: list[Jet], n_variables: int, numbers: Numbers) -> list[PolyElement]:
    ring = sp.ring([sp.Dummy() for _ in range(n_variables)], numbers.domain)[0]
    return [ring.from_dict({n: numbers.convert(c) for n, c in jet.items()}) for jet in jets]


def _relative(density: PolyElement, numbers: Numbers) -> PolyElement:
    value = density.get(density.ring.zero_monom, numbers.domain.zero)
    check_density(numbers.show(value))
    return normalized(density.quo_ground(value), numbers)


def _checked_functions(
    functions: list[sp.Expr], density: Value, variables: list[sp.Symbol]
) -> list[sp.Expr]:
    """The functions, and then the density."""
    functions = [*functions, exact("density", density, variables)]
    check_distinct(functions, variables)
    for function in functions:
        check_unbroken(function, variables)
    return functions


def _has_floats(at: Sequence[Value] | None) -> bool:
    return at is not None and any(sp.sympify(x).has(sp.Float) for x in at)


def _shown(functions: list[sp.Expr], variables: list[sp.Symbol]) -> sp.ImmutableMatrix:
    return sp.ImmutableMatrix(functions).xreplace({x: Local(x.name) for x in variables})


def _moved_onto(
    equations: list[sp.Expr], variables: list[sp.Symbol], point: list[sp.Expr]
) -> list[sp.Expr] | None:
    """A solution to 60 digits next to a point that misses by rounding; None for any other point."""
    F, center = sp.Matrix(equations), dict(zip(variables, point, strict=True))
    miss, slopes = F.xreplace(center), F.jacobian(variables).xreplace(center) if equations else F
    if miss.is_zero_matrix or not all(x.is_number and x.is_real for x in (*miss, *slopes)):
        return None
    inverse = sp.Matrix(np.linalg.pinv(np.array(slopes, dtype=float), rcond=MAX_RELATIVE_MISS**0.5))
    moved = sp.Matrix(point)
    if (inverse * miss).norm() > MAX_RELATIVE_MISS * moved.norm():
        return None
    for _ in range(WORKING_DIGITS // 5):  # each of these Newton steps gains over five digits
        miss = F.xreplace(dict(zip(variables, moved, strict=True))).evalf(WORKING_DIGITS)
        moved = (moved - inverse.evalf(WORKING_DIGITS) * miss).evalf(WORKING_DIGITS)
    return list(moved)
