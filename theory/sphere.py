"""The SSVs of the k-sphere, exact and as series: section 4.2 of Little (2011)."""

from functools import cache

import sympy as sp
from sympy.polys.ring_series import rs_cos, rs_sin

from theory import symbols
from theory.expansion import Expansion, even_order, in_r, power, times
from theory.moments import direction_moment
from theory.steps import Derivation, derive, specialized, step
from theory.symbols import Local, Value, dimension, length, r, rho

MAX_EXACT_DIMENSION = 20  # beyond this the closed forms fill pages and are slow to simplify

_TANGENT_STEP = ("Tangent SSV, k times over", "lambda_T^2")
_CURVATURE_STEP = ("Curvature SSV, the variance of the depth", "lambda_N^2")


def sphere_series(order: int = 4, *, k: Value = symbols.k, R: Value = symbols.R) -> Derivation:
    """The tangent and curvature SSVs of a k-sphere of radius R, through r^order.

    The leading terms are (4.7) and (4.10) of Little (2011).

    Parameters
    ----------
    order : int
        The highest power of r to keep; at least 2.
    k, R : number or sympy expression
        By default, the symbols `theory.k` and `theory.R`.

    Returns
    -------
    Derivation
        The SSV that the k tangent directions share, and the curvature SSV.

    References
    ----------
    A. V. Little, "Estimating the Intrinsic Dimension of High-Dimensional Data Sets: A
    Multiscale, Geometric Approach", dissertation, Duke University (2011), section 4.2.

    Examples
    --------
    >>> tangent, curvature = sphere_series(order=4)
    >>> curvature
    k*r**4/(R**2*(k + 2)**2*(k + 4))
    >>> sphere_series(order=10, k=2, R=1)
    (-r**4/24 + r**2/4, r**4/48)
    """
    values = {symbols.k: dimension(k), symbols.R: length("R", R)}
    return specialized(_series(even_order(order)), values)


def sphere_exact(*, k: Value = symbols.k, R: Value = symbols.R) -> Derivation:
    """The tangent and curvature SSVs of a k-sphere of radius R, exactly, for 0 < r <= 2R.

    For symbolic k these are (4.4) and (4.8) of Little (2011), with their integrals standing. For
    an integer k up to 20 the integrals are done. For floats, use `sphere_ssv`.

    Parameters
    ----------
    k, R : number or sympy expression
        The dimension and the radius; by default, the symbols `theory.k` and `theory.R`.

    Returns
    -------
    Derivation
        The SSV that the k tangent directions share, and the curvature SSV.

    References
    ----------
    A. V. Little, "Estimating the Intrinsic Dimension of High-Dimensional Data Sets: A
    Multiscale, Geometric Approach", dissertation, Duke University (2011), section 4.2.

    Examples
    --------
    >>> sphere_exact(k=2, R=1)
    (-r**2*(r**2 - 6)/24, r**4/48)
    """
    k, R = dimension(k), length("R", R)
    if k.is_number and k > MAX_EXACT_DIMENSION:
        raise ValueError(
            f"Closed forms stop at k = {MAX_EXACT_DIMENSION}; got {k}. "
            "Leave k symbolic, or use sphere_ssv for numbers."
        )
    theta, rim = sp.symbols("theta theta_0", positive=True, cls=Local)
    sin = sp.sin(theta)

    def integral(quantity: sp.Expr) -> sp.Expr:
        standing = sp.Integral(sp.powsimp(quantity * sin ** (k - 1)), (theta, 0, rim))
        return sp.expand_trig(standing.doit()) if k.is_number else standing

    volume = integral(1)
    spread = integral(sin**2) / volume
    height = _height_integral(theta).xreplace({theta: rim, symbols.k: k})
    height = sp.powsimp(height) / volume
    angle = 2 * sp.asin(r / (2 * R))
    in_angle = [R**2 * spread * direction_moment((2,), k), R**2 * (1 - spread - height**2)]
    working = [
        step("The ball cuts out a cap of angle", "theta_0", angle),
        step(
            r"Each slice is a sphere of radius $R \sin\theta$, so the volume goes as", "J", volume
        ),
        step(
            "Mean squared radius of a slice, in units of $R$", r"\mathbb{E}[\sin^2\theta]", spread
        ),
        step("Mean height above the sphere's centre", r"\mathbb{E}[\cos\theta]", height),
        step("The k tangent directions share the slice equally", _TANGENT_STEP[1], in_angle[0]),
        step("The height has the rest of the squared radius", _CURVATURE_STEP[1], in_angle[1]),
    ]
    at_rim = {f(rim): sp.simplify(sp.expand_trig(f(angle))) for f in (sp.sin, sp.cos)}
    at_rim[rim] = angle
    tangent, curvature = (value.xreplace(at_rim) for value in in_angle)
    if k.is_number and k.is_even:  # no arcsine is left, so the SSVs are rational functions
        tangent, curvature = sp.factor(tangent), sp.factor(curvature)
    return derive(
        working, [step(*_TANGENT_STEP, tangent), step(*_CURVATURE_STEP, curvature)], (k, 1)
    )


@cache
def _height_integral(theta: sp.Symbol) -> sp.Expr:
    """The slices' height times their volume, integrated once for all k, since that is slow."""
    return sp.integrate(sp.cos(theta) * sp.sin(theta) ** (symbols.k - 1), theta)


@cache
def _series(order: int) -> Derivation:
    """Expand in geodesic polar coordinates, where nothing depends on the direction."""
    k, R = symbols.k, symbols.R
    _, radius, bend = sp.ring([rho, 1 / R], sp.QQ.frac_field(k))
    angle = radius * bend
    width = rs_sin(angle, radius, order + 1).exquo(bend)  # distance from the axis
    depth = (1 - rs_cos(angle, radius, order + 1)).exquo(bend)
    width_squared = times(width, width, order)
    expansion = Expansion(
        k=k,
        density=power(width.exquo(radius) - 1, k - 1, order - 2),
        excess=(width_squared + times(depth, depth, order)).exquo(radius**2) - 1,
        average=lambda series: series,
        order=order,
    )
    along_one_axis = width_squared * radius.ring.domain.from_sympy(direction_moment((2,), k))
    working = [
        step(
            r"A point at distance $\rho$ on the sphere: its distance from the axis, and depth",
            "(w, y)",
            sp.Tuple(R * sp.sin(rho / R), R * (1 - sp.cos(rho / R))),
        ),
        *expansion.steps(),
        expansion.mean_step("Mean squared distance from the axis", "w^2", width_squared),
        expansion.mean_step("Mean depth", "y", depth),
        expansion.mean_step("Mean squared depth", "y^2", times(depth, depth, order)),
    ]
    results = [
        expansion.step(*_TANGENT_STEP, in_r(expansion.mean(along_one_axis))),
        expansion.step(*_CURVATURE_STEP, in_r(expansion.covariance(depth, depth))),
    ]
    return derive(working, results, (k, 1))
