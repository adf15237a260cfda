"""Exact arithmetic with the constants that a manifold has at one point.

They are rational functions of generators: symbols, and numbers such as cos(1) or sqrt(3). Some
generators have a known square, as sin^2 = 1 - cos^2. Keeping each of those out of denominators, and
to the first power, gives every value one normal form. That is what `sympy.simplify` would find, at
a small part of its cost.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import prod

import mpmath
import numpy as np
import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.polys.fields import FracElement
from sympy.polys.matrices import DomainMatrix
from sympy.polys.rings import PolyElement

from theory.eigenseries import Coefficients, NoClosedForm, in_order, polynomial_roots, separated

WORKING_DIGITS = 60  # the precision of decimals, and of the test whether a value is 0
MAX_CANCELLED_SHARE = 1e-40  # a sum that is at most this share of its terms is 0
MAX_TERMS = 60  # for a number with more terms than this, a decimal says more and comes sooner
MAX_FACTORED = 10**12  # the root of a smaller integer is split into the roots of its primes


class Exact:
    """A field that holds some `values`. `stand_ins` gives numbers for some symbols in them."""

    engine_domain = None  # the series engine finds its own

    def __init__(self, values: Iterable[sp.Expr], stand_ins: Mapping[sp.Symbol, sp.Expr]) -> None:
        self._meaning: dict[sp.Expr, sp.Expr] = {}  # of each symbol that replaces a function
        self._squares: dict[sp.Symbol, sp.Expr] = {}  # each in terms of the symbols before it
        self._symbols: dict[sp.Expr, sp.Symbol] = {}
        values = list(dict.fromkeys(values))
        plain = [self._with_symbols(value) for value in values]
        spare = sp.Dummy()  # a field needs at least one generator
        extra = [*self._squares, *self._squares.values(), spare]
        self._field, elements = sp.sfield([*plain, *extra], domain=sp.QQ)
        self.domain = self._field.to_domain()
        squares = elements[len(plain) + len(self._squares) : -1]
        self._relations = list(zip(map(self._field.from_expr, self._squares), squares, strict=True))
        self._shown = {
            g: g.xreplace(self._meaning).xreplace(stand_ins) for g in self._field.symbols
        }
        self._probe = _generic_values(list(self._shown.values()))
        self._numeric = all(g.is_number or g == spare for g in self._shown.values())
        self._elements = dict(zip(values, map(self.normal, elements), strict=False))
        self._names: dict[FracElement, sp.Symbol] = {}  # of the series engine's generators
        self._roots: dict[sp.Symbol, FracElement] = {}

    def convert(self, value: sp.Expr) -> FracElement:
        """One of the values that the field was made for."""
        return self._elements[value]

    def normal(self, x: FracElement) -> FracElement:
        """The normal form."""
        if self._vanishes(x.numer):
            return self._field.zero
        if self._numeric and len(x.numer) + len(x.denom) > MAX_TERMS:
            raise NoClosedForm("The closed form is too long to be of use.")
        for root, square in reversed(self._relations):
            if x.numer.degree(root.numer) > 1 or x.denom.degree(root.numer) > 0:
                (a, b), (c, d) = (self._split(part, root, square) for part in (x.numer, x.denom))
                if d:
                    a, b, c = a * c - b * d * square, b * c - a * d, c * c - d * d * square
                if self._vanishes(c.numer):
                    raise NoClosedForm(
                        "The constants here are tied in a way that we cannot follow."
                    )
                x = (a + b * root) / c
        return x

    def total(self, terms: Iterable[FracElement]) -> FracElement:
        """A sum, in normal form."""
        return self.normal(sum(terms, self._field.zero))

    def size(self, x: FracElement) -> float:
        """How good a pivot x is. Any will do that is not 0, and a short one is best."""
        return 1 / (len(x.numer) + len(x.denom)) if x else 0

    def negligible(self, x: FracElement, beside: Iterable[FracElement]) -> bool:
        """Whether x is 0."""
        return not self.normal(x)

    def show(self, x: FracElement) -> sp.Expr:
        """The value in the user's terms."""
        return sp.factor(x.as_expr()).xreplace(self._shown)

    def for_engine(self, x: FracElement) -> sp.Expr:
        """The value as a polynomial in new symbols, which spares the series all fractions."""
        generators = [self._name(g) for g in self._field.gens]
        constant, factors = x.denom.factor_list()
        inverses = (self._name(1 / self._field(factor)) ** n for factor, n in factors)
        return x.numer.as_expr(*generators) * sp.Mul(*inverses) / sp.QQ.to_sympy(constant)

    def root(self, x: FracElement) -> tuple[sp.Expr, FracElement]:
        """A symbol for the square root of x, and x: `from_engine` may leave that root out."""
        symbol = sp.Dummy()
        self._roots[symbol] = x
        return symbol, x

    def from_engine(self, polynomial: PolyElement) -> FracElement:
        """The value of a polynomial in the engine's symbols, less one of each root of odd power."""
        values = {name: x for x, name in self._names.items()} | self._roots
        symbols, ring = polynomial.ring.symbols, self._field.ring
        own = [self._name(g) for g in self._field.gens]
        # Sum the plain polynomials first: adding fractions is what takes the time.
        parts: dict[tuple, PolyElement] = defaultdict(lambda: ring.zero)
        for exponents, coefficient in polynomial.items():
            powers = {
                s: n // 2 if s in self._roots else n
                for s, n in zip(symbols, exponents, strict=True)
            }
            monomial = tuple(powers.pop(name, 0) for name in own)
            key = tuple((s, n) for s, n in powers.items() if n)
            parts[key] += ring.term_new(monomial, coefficient)
        denominators = {
            key: prod((values[s].denom ** n for s, n in key), start=ring.one) for key in parts
        }
        common = ring.one
        for denominator in set(denominators.values()):
            common = common if not common % denominator else common.lcm(denominator)
        numerator = ring.zero
        for key, part in parts.items():
            own_numerator = prod((values[s].numer ** n for s, n in key), start=part)
            numerator += own_numerator * common.exquo(denominators[key])
        return self.normal(self._field.new(numerator, common))

    def eigenvalues(self, terms: list[np.ndarray], t: sp.Symbol) -> list[sp.Expr]:
        """The eigenvalues of the sum of terms[n] t^n, as series in t, largest first.

        The sum is similar to a symmetric matrix.
        """
        return in_order(self._eigenseries(terms), t)

    def _eigenseries(self, terms: list[np.ndarray]) -> list[Coefficients]:
        first, diagonal = terms[0], list(terms[0].diagonal())
        if np.count_nonzero(first) > np.count_nonzero(diagonal):
            return self._pair(terms) if len(first) == 2 else self._by_polynomial(terms)
        if len(terms) == 1:
            return [[self.show(x)] for x in diagonal]
        labels = [[bool(self.normal(x - y)) for y in diagonal].index(False) for x in diagonal]
        return [
            [self.show(value), *tail]
            for value, rest in separated(terms, labels, self.normal)
            for tail in self._eigenseries(rest)
        ]

    def _characteristic(self, terms: list[np.ndarray]) -> list[PolyElement]:
        """The coefficients of the characteristic polynomial, from the leading one down."""
        ring = sp.ring([sp.Dummy()], self.domain)[0]
        size = len(terms[0])
        entries = [ring.from_list([A[at] for A in terms[::-1]]) for at in np.ndindex(size, size)]
        matrix = DomainMatrix.from_list_flat(entries, (size, size), ring.to_domain())
        return [
            ring.from_dict({n: self.normal(c) for n, c in p.items()}) for p in matrix.charpoly()
        ]

    def _pair(self, terms: list[np.ndarray]) -> list[Coefficients]:
        """Two eigenvalues that differ at t = 0: half the trace, plus or minus a square root."""
        tilt = [A[0, 0] - A[1, 1] for A in terms]
        square = [
            self.total(
                tilt[j] * tilt[n - j] / 4 + terms[j][0, 1] * terms[n - j][1, 0]
                for j in range(n + 1)
            )
            for n in range(len(terms))
        ]
        series = [self._field.one]  # of the root, over its first term
        for n in range(1, len(terms)):
            known = self.total(series[j] * series[n - j] for j in range(1, n))
            series.append(self.normal((square[n] / square[0] - known) / 2))
        # Both signs are taken, so a square leaves the root without an absolute value.
        factors = [factor.as_base_exp() for factor in sp.Mul.make_args(self.show(square[0]))]
        outside = sp.Mul(*(base ** (n // 2) for base, n in factors if n.is_Integer))
        root = outside * sp.sqrt(self.show(square[0]) / outside**2)
        middle = [self.show(self.normal(A.trace() / 2)) for A in terms]
        return [
            [x + sign * root * self.show(y) for x, y in zip(middle, series, strict=True)]
            for sign in (1, -1)
        ]

    def _by_polynomial(self, terms: list[np.ndarray]) -> list[Coefficients]:
        """The characteristic polynomial is simpler than the matrix, being free of the axes."""
        t = sp.Dummy()
        coefficients = [
            sp.Add(*(self.show(c) * t**n for (n,), c in p.items()))
            for p in self._characteristic(terms)
        ]
        roots = polynomial_roots(coefficients, t, len(terms) - 1)
        # That method knows nothing of sin^2 + cos^2 = 1, and may have divided by a hidden 0.
        for denominator in (sp.denom(sp.together(c)) for root in roots for c in root):
            if (
                not denominator.is_Atom
                and not _generic_values([denominator.expand(), *self._shown.values()])[0]
            ):
                raise NoClosedForm("The general formula divides by zero at this point.")
        return roots

    def _name(self, x: FracElement) -> sp.Symbol:
        return self._names.setdefault(x, sp.Dummy())

    def _split(
        self, polynomial: PolyElement, root: FracElement, square: FracElement
    ) -> list[FracElement]:
        """The a and b of a + b root."""
        parts = [self._field.zero, self._field.zero]
        for n in range(polynomial.degree(root.numer) + 1):
            parts[n % 2] += self._field(polynomial.coeff_wrt(root.numer, n)) * square ** (n // 2)
        return parts

    def _vanishes(self, polynomial: PolyElement) -> bool:
        """Whether it is 0 at generic values, which also shows identities unknown to the field."""
        with mpmath.workdps(WORKING_DIGITS):
            terms = [
                prod(
                    (x**n for x, n in zip(self._probe, powers, strict=True) if n),
                    start=mpmath.mpf(c.numerator) / c.denominator,
                )
                for powers, c in polynomial.items()
            ]
            return abs(sum(terms)) <= MAX_CANCELLED_SHARE * sum(map(abs, terms))

    def _with_symbols(self, value: sp.Expr) -> sp.Expr:
        """Replace sines, cosines and square roots by symbols, and note their squares."""
        for sine, cosine, sign in ((sp.sin, sp.cos, 1), (sp.sinh, sp.cosh, -1)):
            if isinstance(value, sine | cosine):
                c = self._symbol(cosine(*value.args))
                s = self._symbol(sine(*value.args), sign * (1 - c**2))
                return s if isinstance(value, sine) else c
        if value.is_Pow and value.exp.is_Rational and value.exp.q == 2:
            bases = (
                sp.primefactors(value.base)
                if value.base.is_Integer and value.base < MAX_FACTORED
                else [value.base]
            )
            roots = (self._symbol(sp.sqrt(b), self._with_symbols(sp.sympify(b))) for b in bases)
            return sp.Mul(*roots) ** value.exp.p
        if value.is_Add or value.is_Mul or (value.is_Pow and value.exp.is_Integer):
            return value.func(*map(self._with_symbols, value.args))
        return value

    def _symbol(self, meaning: sp.Expr, square: sp.Expr | None = None) -> sp.Symbol:
        if meaning not in self._symbols:
            symbol = self._symbols[meaning] = sp.Dummy(real=True)
            self._meaning[symbol] = meaning
            if square is not None:
                self._squares[symbol] = square
        return self._symbols[meaning]


def _generic_values(generators: Sequence[sp.Expr]) -> list:
    """The generators' values, with arbitrary numbers for symbols and for unknown functions."""
    rng, whole = np.random.default_rng(0), sp.Tuple(*generators)
    unknowns = whole.free_symbols | whole.atoms(AppliedUndef, sp.Derivative, sp.Subs)
    values = {
        x: sp.Rational(int(rng.integers(10**8, 4 * 10**8)), 10**9 + 7)
        * (-1 if x.is_negative else 1)
        for x in sorted(unknowns, key=sp.default_sort_key)
    }
    with mpmath.workdps(WORKING_DIGITS):
        return [
            mpmath.mpmathify(g.xreplace(values).evalf(WORKING_DIGITS, chop=True))
            for g in generators
        ]
