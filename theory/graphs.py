"""Check a graph that a user typed, and expand it about the origin."""

from collections.abc import Sequence

import sympy as sp

from theory.symbols import exact_list, rho

# sympy expands these on one side of their break without saying so.
_BROKEN = (
    sp.Piecewise,
    sp.Max,
    sp.Min,
    sp.Heaviside,
    sp.DiracDelta,
    sp.floor,
    sp.ceiling,
    sp.frac,
    sp.Mod,
    sp.atan2,
)


def checked_graph(
    graph: Sequence[sp.Expr], variables: Sequence[sp.Symbol]
) -> tuple[list[sp.Expr], list[sp.Symbol]]:
    """Return the heights, with exact numbers, and the variables."""
    heights, variables = exact_list("graph", graph), exact_list("variables", variables)
    if not variables or not all(x.is_Symbol for x in variables):
        raise TypeError(f"variables must list one or more sympy symbols; got {variables}.")
    if len(set(variables)) < len(variables):
        raise ValueError(f"variables must be distinct; got {variables}.")
    names = {x.name for x in variables}
    for symbol in sp.Tuple(*heights).free_symbols - set(variables):
        if symbol.name in names:
            raise ValueError(
                f"The graph's {symbol} and the variable {symbol} are different symbols with one "
                "name. Create it once, and use it in both."
            )
    for height in heights:
        if any(part.has(*variables) for part in height.atoms(*_BROKEN)):
            raise ValueError(
                f"{height} may have a break. Give the smooth formula that holds near 0."
            )
        if taylor(height, variables, 1) != 0:
            raise ValueError(
                f"{height} must have value and slope 0 at the origin. Move the centre of the ball "
                "to the origin, and turn the tangent plane onto the variables' axes."
            )
    return heights, variables


def taylor(height: sp.Expr, variables: Sequence[sp.Symbol], degree: int) -> sp.Expr:
    """The Taylor polynomial at the origin, through total degree `degree`."""
    fresh = {x: sp.Dummy(real=True) for x in variables}
    along_ray = height.xreplace({x: rho * u for x, u in fresh.items()})
    rough = ValueError(
        f"{height} has no Taylor expansion through degree {degree} at the origin. "
        "The graph must be real and smooth there."
    )
    if not along_ray.is_polynomial(rho):
        try:
            along_ray = along_ray.series(rho, 0, degree + 1).removeO()
        except (sp.PoleError, NotImplementedError, TypeError) as error:  # TypeError: at a jump
            raise rough from error
        if not along_ray.is_polynomial(rho):
            raise rough
    expanded = sp.expand(along_ray)
    polynomial = sp.Add(*(expanded.coeff(rho, n) for n in range(degree + 1)))
    if not polynomial.is_polynomial(*fresh.values()):
        polynomial = sp.cancel(polynomial)
    if not polynomial.is_polynomial(*fresh.values()) or polynomial.has(sp.I):
        raise rough
    return polynomial.xreplace({u: x for x, u in fresh.items()})
