"""The SSVs of a curve: section 4.1 of Little (2011), and curves that leave the plane."""

from collections.abc import Sequence
from functools import cache

import sympy as sp
from sympy.polys.ring_series import rs_subs

from theory import symbols
from theory.expansion import even_order
from theory.patch import parametric_series
from theory.steps import Derivation, step
from theory.symbols import Value, exact, exact_list, length, r

arc = sp.Symbol("l", positive=True)  # length of the arc inside the ball
_s = sp.Symbol("s", real=True)  # arc length from the centre of the ball


def circle_exact(*, R: Value = symbols.R) -> Derivation:
    """The tangent and curvature SSVs of a circle of radius R, in closed form, for 0 < r <= 2R.

    The steps give them in terms of the arc's length l as well. In floats the second cancels badly
    at small r: use `sphere_ssv` with k = 1 there.

    Examples
    --------
    >>> [ssv.subs(r, 2) for ssv in circle_exact(R=1)]
    [1/2, 1/2]
    """
    return _circle().at({symbols.R: length("R", R)})


def circle_series(order: int = 6, *, R: Value = symbols.R) -> Derivation:
    """The Taylor series of `circle_exact` through r^order: (4.1) of Little (2011).

    Examples
    --------
    >>> circle_series(order=6, R=1)[1]
    r**6/1890 + r**4/45
    """
    order, values = even_order(order), {symbols.R: length("R", R)}
    working = _circle().working
    *_, tangent, curvature, arc_length = working
    arc_series = arc_length.value.series(r, 0, order).removeO()
    results = []
    for closed in (tangent, curvature):
        in_arc = closed.value.series(arc, 0, order + 1).removeO()
        _, (outer, inner, of_arc, of_r) = sp.sring([in_arc, arc_series, arc, r], field=True)
        value = rs_subs(outer, {of_arc: inner}, of_r, order + 1).as_expr()
        label = f"{closed.label}, expanded in r"
        results.append(step(label, closed.name, value, r ** (order + 2)))
    return Derivation.of(working, results).at(values)


def curve_series(
    curvature: Value = symbols.kappa,
    torsion: Value = 0,
    order: int = 6,
    *,
    curvature_derivatives: Sequence[Value] = (),
    torsion_derivatives: Sequence[Value] = (),
) -> Derivation:
    """The three SSVs of a space curve, with arc length as its measure.

    Parameters
    ----------
    curvature, torsion : number or sympy expression
        Their values at the centre of the ball.
    order : int
        The highest power of r to keep; at least 2.
    curvature_derivatives, torsion_derivatives : sequence
        The first, second, ... derivatives by arc length there. Those left out are 0, so the
        default is a helix.

    Returns
    -------
    Derivation
        Three polynomials in r, largest first. They start at r^2, r^4 and r^6.

    Examples
    --------
    >>> from theory import kappa, tau
    >>> curve_series(curvature=kappa, torsion=tau, order=6)[2]
    kappa**2*r**6*tau**2/1575
    """
    order = even_order(order)
    s = sp.Dummy("s", real=True)
    bend = _taylor("curvature", curvature, curvature_derivatives, s)
    twist = _taylor("torsion", torsion, torsion_derivatives, s)
    frenet = sp.ImmutableMatrix([[0, -bend, 0], [bend, 0, -twist], [0, twist, 0]])

    # Differentiate the unit tangent again and again, in the moving frame.
    derivative, position = sp.Matrix([1, 0, 0]), sp.zeros(3, 1)
    for n in range(1, order):
        position += derivative.subs(s, 0) * s**n / sp.factorial(n)
        derivative = (derivative.diff(s) + frenet * derivative).expand()

    working = [
        step(
            "The Frenet equations move the frame $F$ of tangent, normal and binormal",
            "F^{-1}F'",
            frenet.xreplace({s: _s}),
        ),
        step(
            f"The curve in its frame at s = 0, through degree {order - 1}",
            "X",
            sp.ImmutableMatrix(position).xreplace({s: _s}),
        ),
    ]
    derivation = parametric_series(list(position), [s], order)
    return Derivation.of([*working, *derivation.working], derivation.results)


def _taylor(name: str, value: Value, derivatives: Sequence[Value], s: sp.Symbol) -> sp.Expr:
    values = [exact(name, value), *exact_list(f"{name}_derivatives", derivatives)]
    return sp.Add(*(c * s**n / sp.factorial(n) for n, c in enumerate(values)))


@cache
def _circle() -> Derivation:
    R = symbols.R
    along, depth = R * sp.sin(_s / R), R * (1 - sp.cos(_s / R))

    def mean(quantity: sp.Expr) -> sp.Expr:
        return sp.integrate(sp.expand(quantity), (_s, -arc / 2, arc / 2)) / arc

    def variance(quantity: sp.Expr) -> sp.Expr:
        return sp.factor(sp.expand(sp.fu(mean(quantity**2)) - sp.simplify(mean(quantity)) ** 2))

    in_arc = [
        step("Tangent SSV", "lambda_T^2", variance(along)),
        step("Curvature SSV", "lambda_N^2", variance(depth)),
    ]
    arc_length = 4 * R * sp.asin(r / (2 * R))
    working = [
        step(
            "A point at arc length $s$ from the centre: along the tangent, and below it",
            "X",
            sp.ImmutableMatrix([along, depth]),
        ),
        step("Mean depth on an arc of length $l$", r"\mathbb{E}[X_2]", sp.expand(mean(depth))),
        *in_arc,
        step("The arc that a ball of radius r cuts out", "l", arc_length),
    ]
    results = [
        step(
            f"{old.label}, in terms of r",
            old.name,
            sp.expand_trig(old.value.subs(arc, arc_length)).simplify(),
        )
        for old in in_arc
    ]
    return Derivation.of(working, results)
