"""The twin of `theory.arithmetic` in decimals, for points where no closed form is to be had."""

from collections.abc import Iterable
from typing import Any

import mpmath
import numpy as np
import sympy as sp
from sympy.polys.rings import PolyElement

from theory.arithmetic import MAX_CANCELLED_SHARE, WORKING_DIGITS
from theory.eigenseries import in_order, separated

SHOWN_DIGITS = 15
MAX_TIE = 1e-30  # eigenvalues are equal if they differ by at most this share of the matrix's size


class Decimals:
    """Real numbers of 60 digits, with the methods of `theory.arithmetic.Exact`."""

    domain = engine_domain = sp.RealField(dps=WORKING_DIGITS)

    def convert(self, value: sp.Expr) -> Any:
        """A number."""
        return self.domain.from_sympy(value.evalf(WORKING_DIGITS))

    def normal(self, x: Any) -> Any:
        """A decimal has only one form."""
        return x

    def total(self, terms: Iterable[Any]) -> Any:
        """A sum, which is 0 if its terms cancel."""
        terms = list(terms)
        total = sum(terms, self.domain.zero)
        return total * (abs(total) > MAX_CANCELLED_SHARE * sum(map(abs, terms)))

    def size(self, x: Any) -> float:
        """How good a pivot x is."""
        return float(abs(x))

    def negligible(self, x: Any, beside: Iterable[Any]) -> bool:
        """Whether x is no more than the rounding of a sum of products of the others."""
        return abs(x) <= MAX_TIE * max(1, *map(abs, beside))

    def show(self, x: Any) -> sp.Expr:
        """The value, rounded."""
        return self.domain.to_sympy(x).evalf(SHOWN_DIGITS) if x else sp.S.Zero

    def for_engine(self, x: Any) -> sp.Expr:
        """The value in full."""
        return self.domain.to_sympy(x)

    def root(self, x: Any) -> tuple[sp.Expr, Any]:
        """The square root, and 1, since `from_engine` leaves nothing out."""
        return sp.sqrt(self.for_engine(x)), self.domain.one

    def from_engine(self, polynomial: PolyElement) -> Any:
        """The value of a constant."""
        return polynomial.LC

    def eigenvalues(self, terms: list[np.ndarray], t: sp.Symbol) -> list[sp.Expr]:
        """The eigenvalues of the symmetric sum of terms[n] t^n, as series in t, largest first."""
        with mpmath.workdps(WORKING_DIGITS):
            matrices = [np.vectorize(mpmath.mpf, otypes=[object])(A) for A in terms]
            # The term of t^n has the unit of a length to the power -2n.
            rate = max((abs(A).max() ** (1 / n) for n, A in enumerate(matrices) if n), default=1)
            roots = _roots(matrices, [MAX_TIE * rate**n for n in range(len(terms))])
            shown = [[sp.Float(c, SHOWN_DIGITS) if c else sp.S.Zero for c in cs] for cs in roots]
        return in_order(shown, t)


def _roots(terms: list[np.ndarray], ties: list[Any]) -> list[list[Any]]:
    """Turn the first term diagonal, and recurse on each block of its equal eigenvalues."""
    values, vectors = mpmath.eigsy(mpmath.matrix(terms[0].tolist()))
    values, Q = [x * (abs(x) > ties[0]) for x in values], np.array(vectors.tolist())
    if len(terms) == 1:
        return [[x] for x in values]
    turned = [np.diag(values), *(Q.T @ A @ Q for A in terms[1:])]
    labels = np.cumsum([0, *(np.diff(values) > ties[0])]).tolist()
    return [
        [value, *tail]
        for value, rest in separated(turned, labels, lambda x: x)
        for tail in _roots(rest, ties[1:])
    ]
