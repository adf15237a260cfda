"""Moments of the uniform measure on the sphere and on the ball, of any order.

A standard Gaussian vector is its length times an independent uniform direction. So a moment of
the sphere is a product of one-dimensional Gaussian moments over a moment of that length, and one
integral gives both.
"""

from collections.abc import Sequence
from functools import cache

import sympy as sp

from msvd._utils.checks import check_count
from theory import symbols
from theory.steps import Derivation, derive, step
from theory.symbols import Local, Value, dimension, rho

MAX_POWER = 200  # a moment is a product of about this many factors

_s = Local("s", positive=True)
_RADIAL_INTEGRAL = sp.Integral(rho ** (_s - 1) * sp.exp(-(rho**2) / 2), (rho, 0, sp.oo))


def sphere_moment(powers: Sequence[int], *, k: Value = symbols.k) -> sp.Expr:
    """The mean of x_1^p_1 x_2^p_2 ... over the unit sphere S^k, which lies in R^(k+1).

    Parameters
    ----------
    powers : sequence of int
        The exponents of the first few coordinates.
    k : int or sympy expression
        The dimension.

    Returns
    -------
    sympy expression
        The moment, exactly.

    References
    ----------
    A. V. Little, "Estimating the Intrinsic Dimension of High-Dimensional Data Sets: A
    Multiscale, Geometric Approach", dissertation, Duke University (2011), (4.11).

    Examples
    --------
    >>> sphere_moment([2, 2])
    1/((k + 1)*(k + 3))
    """
    size = dimension(k) + 1
    return direction_moment(_checked(powers, size), size)


def ball_moment(powers: Sequence[int], *, k: Value = symbols.k) -> sp.Expr:
    """The mean of x_1^p_1 x_2^p_2 ... over the unit ball of R^k; see `sphere_moment`.

    Parameters
    ----------
    powers, k
        As for `sphere_moment`.

    Returns
    -------
    sympy expression
        The moment, exactly.

    References
    ----------
    A. V. Little, "Estimating the Intrinsic Dimension of High-Dimensional Data Sets: A
    Multiscale, Geometric Approach", dissertation, Duke University (2011), (4.13).

    Examples
    --------
    >>> ball_moment([4])
    3/((k + 2)*(k + 4))
    """
    k = dimension(k)
    powers = _checked(powers, k)
    return sp.factor(direction_moment(powers, k) * _shrinkage(sum(powers), k))


def uniform_moments(powers: Sequence[int], *, k: Value = symbols.k) -> Derivation:
    """`sphere_moment` and `ball_moment` together, with the steps that lead to them.

    Parameters
    ----------
    powers, k
        As for `sphere_moment`.

    Returns
    -------
    Derivation
        The moment of the sphere, and that of the ball.

    Examples
    --------
    >>> uniform_moments([2])
    (1/(k + 1), 1/(k + 2))
    """
    k = dimension(k)
    powers = _checked(powers, k)
    n = sum(powers)
    x, g = (
        sp.latex(sp.Mul(*(sp.Symbol(f"{letter}_{i}") ** p for i, p in enumerate(powers, 1))))
        for letter in "xg"
    )
    working = [
        step("The one integral needed", sp.latex(_RADIAL_INTEGRAL), _radial_integral()),
        step(
            "A standard Gaussian vector has independent coordinates",
            rf"\mathbb{{E}}[{g}]",
            _gaussian_moment(powers),
        ),
        step(
            "Its length, in k + 1 dimensions, is independent of its direction",
            rf"\mathbb{{E}}\,|g|^{{{n}}}",
            length_moment(n, k + 1),
        ),
        step(
            "A point of the ball is a direction in k dimensions times an independent length",
            rf"\mathbb{{E}}\,|x|^{{{n}}}",
            _shrinkage(n, k),
        ),
    ]
    results = [
        step("On the sphere", rf"\mathbb{{E}}_{{S^k}}[{x}]", sphere_moment(powers, k=k)),
        step("In the ball", rf"\mathbb{{E}}_{{B^k}}[{x}]", ball_moment(powers, k=k)),
    ]
    return derive(working, results)


@cache
def direction_moment(powers: tuple[int, ...], size: Value) -> sp.Expr:
    """A moment of a uniform unit vector with `size` coordinates."""
    return _gaussian_moment(powers) / length_moment(sum(powers), size)


@cache
def length_moment(n: int, size: Value) -> sp.Expr:
    """The mean of |g|^n for a standard Gaussian vector g with `size` coordinates."""
    integral = _radial_integral()
    ratio = sp.powsimp(sp.expand_func(integral.subs(_s, _s + n) / integral))
    return sp.factor(ratio.subs(_s, size))


def _gaussian_moment(powers: tuple[int, ...]) -> sp.Expr:
    return sp.Mul(*(0 if p % 2 else length_moment(p, 1) for p in powers))


@cache
def _radial_integral() -> sp.Expr:
    return _RADIAL_INTEGRAL.doit()


def _shrinkage(n: int, k: sp.Expr) -> sp.Expr:
    """The mean of |x|^n over the unit ball, whose radius has density s rho^(s-1) in R^s."""
    return sp.integrate(_s * rho ** (_s + n - 1), (rho, 0, 1)).subs(_s, k)


def _checked(powers: Sequence[int], size: sp.Expr) -> tuple[int, ...]:
    powers = tuple(
        check_count(p, "each power", least=0, most=MAX_POWER)
        for p in symbols.exact_list("powers", powers)
    )
    if (size - len(powers)).is_negative:
        raise ValueError(f"Got {len(powers)} powers for {size} coordinates. Raise k or give fewer.")
    return powers
