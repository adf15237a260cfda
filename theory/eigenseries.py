"""The eigenvalues of a symmetric matrix of power series, as power series.

By Rellich's theorem they are power series too, and by Weyl's they are known to the same order as
the matrix. They are found as roots of the characteristic polynomial p(z, t). A simple root of
p(z, 0) is refined by Newton's method. A root c of multiplicity m is magnified: p(c + t z, t)/t^m
has m roots of the same kind, each one term further on.
"""

from collections.abc import Callable, Sequence
from functools import cmp_to_key
from typing import Any

import numpy as np
import sympy as sp
from sympy.polys.matrices import DomainMatrix
from sympy.polys.ring_series import rs_subs, rs_trunc
from sympy.polys.rings import PolyElement

from theory.symbols import Local

COMPARED_DIGITS = 40  # two algebraic numbers that agree this far are equal

_z, _t = sp.Dummy("z"), sp.Dummy("t")

Coefficients = list[sp.Expr]


class NoClosedForm(ValueError):
    """An eigenvalue solves a cubic or worse, whose coefficients are not algebraic numbers."""


def eigenseries(matrix: sp.Matrix, t: sp.Symbol, degree: int) -> list[sp.Expr]:
    """The eigenvalues through t^degree, largest first for small positive t.

    Where the order hangs on the value of a symbol, those that start at a lower power come first.

    Examples
    --------
    >>> t = sp.Symbol("t")
    >>> eigenseries(sp.Matrix([[1, t], [t, 0]]), t, 4)
    [-t**4 + t**2 + 1, t**4 - t**2]
    """
    found = []
    for block in matrix.connected_components():
        p = _characteristic(matrix.extract(block, block).xreplace({t: _t}))
        found += _roots(p, degree)
    return in_order(found, t)


def polynomial_roots(
    coefficients: Sequence[sp.Expr], t: sp.Symbol, degree: int
) -> list[Coefficients]:
    """The roots, through t^degree, of a polynomial given from its leading term down."""
    terms = (c.xreplace({t: _t}) * _z**n for n, c in enumerate(reversed(coefficients)))
    return _roots(_polynomial(sp.Add(*terms)), degree)


def separated(
    terms: list[np.ndarray], labels: Sequence[int], normal: Callable[[Any], Any]
) -> list[tuple[Any, list[np.ndarray]]]:
    """Split the series sum of terms[n] t^n, whose first term is diagonal, into blocks.

    Equal `labels` mark equal entries of that diagonal. Returns each such entry with the remaining
    terms of its block. The similarity exp(t^n S) adds the commutator of the first term with S to
    the n-th, so S can be chosen to clear that term between the blocks.
    """
    values, label = terms[0].diagonal(), np.array(labels)
    zero, tidy = terms[0] * 0, np.vectorize(normal, otypes=[object])
    # A term past half the degree changes only what lies between the blocks.
    for n in range(1, (len(terms) + 1) // 2):
        S = zero.copy()
        for i, j in np.argwhere(label[:, None] != label):
            S[i, j] = terms[n][i, j] / (values[j] - values[i])
        nested = terms
        for depth in range(1, (len(terms) - 1) // n + 1):
            nested = [*[zero] * n, *(tidy((A @ S - S @ A) / depth) for A in nested[:-n])]
            terms = [tidy(A + B) for A, B in zip(terms, nested, strict=True)]
    blocks = (np.flatnonzero(label == one) for one in np.unique(label))
    return [(values[rows[0]], [A[np.ix_(rows, rows)] for A in terms[1:]]) for rows in blocks]


def in_order(roots: list[Coefficients], t: sp.Symbol) -> list[sp.Expr]:
    """Series in t with these coefficients, largest first for small positive t."""
    ordered = sorted(roots, key=cmp_to_key(_compare))
    return [sp.Add(*(c * t**n for n, c in enumerate(root))) for root in ordered]


def _characteristic(matrix: sp.Matrix) -> PolyElement:
    ring, entries = sp.sring([*matrix, _t], extension=True, field=True)
    polynomial = DomainMatrix.from_list_flat(entries[:-1], matrix.shape, ring.to_domain())
    terms = reversed(polynomial.charpoly())
    return _polynomial(sp.Add(*(c.as_expr() * _z**n for n, c in enumerate(terms))))


def _polynomial(expression: sp.Expr) -> PolyElement:
    """Put a polynomial in z and t over a field that holds its coefficients exactly."""
    terms = sp.Poly(expression, _z, _t, domain=sp.EXRAW).as_dict()
    field, values = sp.sfield(list(terms.values()), extension=True)
    domain = field.to_domain()
    if not field.gens:
        domain, values = sp.construct_domain(list(terms.values()), extension=True, field=True)
    return sp.ring([_z, _t], domain)[0].from_dict(dict(zip(terms, values, strict=True)))


def _roots(p: PolyElement, degree: int) -> list[Coefficients]:
    """The roots of p that stay finite at t = 0, through t^degree."""
    t = p.ring.gens[1]
    found = []
    for factor, multiplicity in p.coeff_wrt(t, 0).drop(t).factor_list()[1]:
        if degree == 0:
            found += [[c] for c in _solve(factor)] * multiplicity
        elif multiplicity == 1:
            found += _refine(p, factor, degree)
        else:
            for c in _solve(factor):
                magnified = _magnify(p, factor, c, multiplicity, degree)
                found += [[c, *rest] for rest in _roots(magnified, degree - 1)]
    return found


def _refine(p: PolyElement, factor: PolyElement, degree: int) -> list[Coefficients]:
    """Refine all roots of an irreducible factor at once, by working modulo the factor."""
    z, t = p.ring.gens
    slope = p.diff(z).coeff_wrt(t, 0).drop(t)
    inverse = (slope % factor).half_gcdex(factor)[0].set_ring(p.ring)
    modulus = factor.set_ring(p.ring)
    root = z % modulus
    for n in range(1, degree + 1):
        root -= rs_subs(p, {z: root}, t, n + 1) % modulus * inverse % modulus
    terms = [root.coeff_wrt(t, n).as_expr() for n in range(degree + 1)]
    return [[term.xreplace({_z: c}) for term in terms] for c in _solve(factor)]


def _magnify(p: PolyElement, factor: PolyElement, c: sp.Expr, m: int, degree: int) -> PolyElement:
    """Form p(c + t z, t)/t^m. Roots through t^degree depend on no power of t above m degree."""
    z, t = p.ring.gens
    p = rs_trunc(p, t, m * degree + 1)
    if factor.degree() == 1:
        shifted = rs_subs(p, {z: z % factor.set_ring(p.ring) + t * z}, t, m * degree + 1)
    elif factor.ring.domain.is_Numerical:
        shifted = _polynomial(p.as_expr().xreplace({_z: c + _t * _z}))
    else:
        raise _unsolvable(factor)
    return shifted.exquo(shifted.ring.gens[1] ** m)


def _solve(factor: PolyElement) -> list[sp.Expr]:
    """The roots of an irreducible polynomial in z, all of which are real."""
    domain, monic = factor.ring.domain, factor.monic().to_dense()
    if factor.degree() == 1:
        return [domain.to_sympy(-monic[1])]
    if factor.degree() == 2:
        middle = -monic[1] / domain(2)
        spread = sp.sqrt(sp.factor(domain.to_sympy(middle**2 - monic[2])))
        return [domain.to_sympy(middle) + sign * spread for sign in (1, -1)]
    if domain.is_Numerical:
        return sp.Poly(monic, Local("z"), domain=domain).real_roots()
    raise _unsolvable(factor)


def _unsolvable(factor: PolyElement) -> NoClosedForm:
    names = ", ".join(map(str, factor.ring.domain.symbols))
    return NoClosedForm(
        f"The eigenvalues have no usable closed form in {names}. Put rational numbers in their "
        "place, or choose axes along the principal directions."
    )


def _compare(a: Coefficients, b: Coefficients) -> int:
    """Negative if a is the larger for small t; 0 if they are equal or it cannot be told."""
    started = False
    for x, y in zip(a, b, strict=True):
        difference = y - x
        if difference.is_number:
            # Equal roots from different blocks may be written differently.
            difference = difference.evalf(COMPARED_DIGITS)
            if abs(difference) <= 10 ** (5 - COMPARED_DIGITS) * abs(
                x.evalf() if x.is_number else 0
            ):
                difference = sp.S.Zero
        else:
            real = {s: sp.Dummy(real=True) for s in difference.free_symbols if s.is_real is None}
            difference = sp.factor(difference.xreplace(real))
        if difference.is_zero:
            started |= x != 0
        elif difference.is_nonnegative or difference.is_nonpositive:
            return 1 if difference.is_nonnegative else -1
        else:
            return 0 if started else (x == 0) - (y == 0)
    return 0
