"""The SSVs of a manifold of co-dimension one: section 4.3.3 of Little (2011), taken further.

The surface is the quadric y = (kappa_1 x_1^2 + ... + kappa_k x_k^2)/2. Through r^4 every smooth
hypersurface with these principal curvatures has the same SSVs. From r^6 on, its cubic and higher
terms count too: give them to `patch_series`.
"""

from collections.abc import Sequence
from functools import cache
from itertools import product
from math import comb, factorial

import sympy as sp
from sympy.polys.rings import PolyElement

from theory import symbols
from theory.expansion import Expansion, even_order, in_r, power
from theory.moments import length_moment
from theory.steps import Derivation, derive, replaced, specialized, step
from theory.symbols import H, Local, P, Value, dimension, exact, exact_list, kappa_i, rho

MAX_QUADRIC_ORDER = 16  # the number of terms grows like that of the partitions of the order


def hypersurface_formula(order: int = 4, *, k: Value = symbols.k) -> Derivation:
    """The SSVs of a quadric hypersurface, for symbolic dimension and curvatures.

    The curvatures enter through their sum `theory.H` and the sum of their squares `theory.P`.
    From order 6 on, the real symbols P_3, P_4, ... stand for the sums of higher powers.

    Parameters
    ----------
    order : int, default 4
        The highest power of r to keep, from 2 to 16.
    k : int or sympy expression
        The dimension; by default, the symbol `theory.k`.

    Returns
    -------
    Derivation
        The tangent SSV along the principal direction of curvature `theory.kappa_i`, and the
        normal SSV. Their leading terms are (4.18) of Little (2011).

    References
    ----------
    A. V. Little, "Estimating the Intrinsic Dimension of High-Dimensional Data Sets: A
    Multiscale, Geometric Approach", dissertation, Duke University (2011), section 4.3.3.

    Examples
    --------
    >>> tangent, normal = hypersurface_formula()
    >>> normal
    r**4*(-H**2 + P*k + 2*P)/(2*(k + 2)**2*(k + 4))
    """
    values = {symbols.k: dimension(k)}
    return specialized(_quadric(even_order(order, MAX_QUADRIC_ORDER)), values)


def hypersurface_series(curvatures: Sequence[Value], order: int = 4) -> Derivation:
    """The SSVs of the quadric hypersurface with the given principal curvatures.

    Parameters
    ----------
    curvatures : sequence of numbers or sympy expressions
        The k principal curvatures, with their signs.
    order : int
        The highest power of r to keep. Through 4, the result holds for any smooth hypersurface.

    Returns
    -------
    Derivation
        The k tangent SSVs, in the order of `curvatures`, and then the normal SSV.

    References
    ----------
    A. V. Little, "Estimating the Intrinsic Dimension of High-Dimensional Data Sets: A
    Multiscale, Geometric Approach", dissertation, Duke University (2011), section 4.3.3.

    Examples
    --------
    >>> hypersurface_series(curvatures=[1, 2], order=4)
    (-25*r**4/384 + r**2/4, -49*r**4/384 + r**2/4, 11*r**4/192)
    """
    curvatures = exact_list("curvatures", curvatures)
    if not curvatures:
        raise ValueError("curvatures is empty: give one principal curvature for each dimension.")
    return _specialized(
        [(value, sp.S.One) for value in curvatures], even_order(order, MAX_QUADRIC_ORDER)
    )


def saddle_series(negative: Value, order: int = 4, *, k: Value = symbols.k) -> Derivation:
    """The SSVs of a quadric with `negative` curvatures of -1 and the rest +1.

    Example 7 of Little (2011) takes `negative` to be 1 and k/2.

    Parameters
    ----------
    negative : int or sympy expression
        How many curvatures are -1.
    order, k
        As for `hypersurface_formula`.

    Returns
    -------
    Derivation
        The tangent SSV along a direction of curvature +1, the same for -1, and the normal SSV.

    References
    ----------
    A. V. Little, "Estimating the Intrinsic Dimension of High-Dimensional Data Sets: A
    Multiscale, Geometric Approach", dissertation, Duke University (2011), section 4.3.3.

    Examples
    --------
    >>> from theory import k
    >>> saddle_series(negative=1)[-1]
    r**4*(3*k - 2)/((k + 2)**2*(k + 4))
    >>> saddle_series(negative=k / 2)[-1]
    k*r**4/(2*(k + 2)*(k + 4))
    """
    k, negative = dimension(k), exact("negative", negative)
    if negative.is_integer is False or negative.is_negative or (k - negative).is_negative:
        raise ValueError(f"negative must be a whole number from 0 to k = {k}; got {negative}.")
    return _specialized(
        [(sp.S.One, k - negative), (-sp.S.One, negative)], even_order(order, MAX_QUADRIC_ORDER)
    )


def _specialized(curvatures: list[tuple[sp.Expr, sp.Expr]], order: int) -> Derivation:
    """Put (curvature, multiplicity) pairs into the general formula."""
    general = _quadric(order)
    tangent, normal = general.results
    values = {
        symbol: sp.Add(*(count * value**n for value, count in curvatures))
        for n, symbol in enumerate([symbols.k, *_power_sums(order)])
    }
    results = [
        step(
            f"Tangent SSV along the direction of curvature ${sp.latex(value)}$",
            f"lambda_{i}^2",
            tangent.value.xreplace({**values, kappa_i: value}),
            tangent.remainder,
        )
        for i, (value, _) in enumerate(curvatures, 1)
    ]
    sums = [
        step(f"Here, the sum of $\\kappa_j^{{{n}}}$ is", symbol.name, value)
        for n, (symbol, value) in enumerate(values.items())
        if sp.Tuple(*general).has(symbol)
    ]
    sizes = [*(count for _, count in curvatures), 1]
    return derive([*general.steps, *sums], [*results, replaced(normal, values)], sizes)


def _power_sums(order: int) -> list[sp.Symbol]:
    return [H, P, *(sp.Symbol(f"P_{n}", real=True) for n in range(3, order + 1))]


@cache
def _quadric(order: int) -> Derivation:
    """A direction u matters only through u_i^2 and Q_n, the sum of kappa_j^n u_j^2, n = 1, 2."""
    k, forms = symbols.k, sp.symbols("U Q_1 Q_2", real=True, cls=Local)
    ring, radius, u_squared, q1, q2, own, *sums = sp.ring(
        [rho, *forms, kappa_i, *_power_sums(order)], sp.QQ.frac_field(k)
    )

    @cache
    def gaussian_moment(e: int, a: int, b: int) -> PolyElement:
        """The mean of u_i^(2e) Q_1^a Q_2^b for Gaussian u and e <= 1, from the cumulants.

        The joint cumulant of m quadratic forms is 2^(m-1) (m-1)! times the trace of their product.
        """
        if not (e or a or b):
            return ring.one
        first, a, b = (0, a, b) if e else (1, a - 1, b) if a else (2, a, b - 1)
        total = ring.zero
        for i, j in product(range(a + 1), range(b + 1)):
            trace = own ** (i + 2 * j) if e else sums[first + i + 2 * j - 1]
            weight = comb(a, i) * comb(b, j) * 2 ** (i + j) * factorial(i + j)
            total += weight * trace * gaussian_moment(0, a - i, b - j)
        return total

    def average(series: PolyElement) -> PolyElement:
        total = ring.zero
        for (_, e, a, b, *_), coefficient in series.items():
            scale = ring.domain.from_sympy(length_moment(2 * (e + a + b), k))
            total += gaussian_moment(e, a, b) * (coefficient / scale)
        return total

    height = radius**2 * q1 / 2
    expansion = Expansion(
        k=k,
        density=power(radius**2 * q2, sp.Rational(1, 2), order - 2),
        excess=(height**2).exquo(radius**2),
        average=average,
        order=order,
    )
    working = [
        step(
            r"Height above the point $x = \rho u$, where $Q_n = \sum_j \kappa_j^n u_j^2$",
            "y",
            height.as_expr(),
        ),
        step(
            r"Average over directions, with $H = \sum_j \kappa_j$ and $P = \sum_j \kappa_j^2$",
            r"\langle Q_{1}^{2} \rangle",
            sp.factor(average(q1**2).as_expr()),
        ),
        *expansion.steps(),
        expansion.mean_step("Mean height", "y", height),
        expansion.mean_step("Mean squared height", "y^2", height**2),
    ]
    tangent = expansion.mean(radius**2 * u_squared)
    results = [
        expansion.step("Tangent SSV along principal direction i", "lambda_i^2", in_r(tangent)),
        expansion.step("Normal SSV", "lambda_N^2", in_r(expansion.covariance(height, height))),
    ]
    return derive(working, results, (k, 1))
