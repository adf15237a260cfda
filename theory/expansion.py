r"""The engine behind every series: means over the part of a manifold inside a small ball.

Describe the manifold in polar coordinates about the ball's centre: a radius rho and a direction u
in k dimensions. Let its surface measure be W rho^(k-1) d rho du, and let the squared distance
from the centre be rho^2 (1 + S), where W - 1 and S are power series that vanish at rho = 0.

The ball ends where rho sqrt(1 + S) = r. Lagrange's inversion formula integrates up to that rim
without solving for it: the integral of G, over the volume of a flat ball, has the coefficient

    k/(k + n) < [rho^n] G W (1 + S)^(-(k + n)/2) >

at r^n, where <.> is the mean over directions. Odd n drop out, since they are odd in u.

Series are elements of a sympy polynomial ring, which is far faster than general expressions. In
a mean, the ring's generator rho stands for r.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import sympy as sp
from sympy.polys.ring_series import rs_mul, rs_trunc
from sympy.polys.rings import PolyElement

from msvd._utils.checks import check_count
from theory.steps import Step, step
from theory.symbols import r, rho

MAX_SPHERE_ORDER = 40  # high, since on a circle or a sphere nothing depends on the direction


@dataclass(frozen=True)
class Expansion:
    """A manifold in polar coordinates, from which covariances follow through r^order.

    A covariance starts at r^2, so W and S are needed only through rho^(order - 2).

    Attributes
    ----------
    k : int or sympy expression
        The intrinsic dimension.
    density, excess : PolyElement
        W and S.
    average : callable
        Takes a series to its mean over directions.
    order : int
        An even number.
    """

    k: sp.Expr
    density: PolyElement
    excess: PolyElement
    average: Callable[[PolyElement], PolyElement]
    order: int

    def mean(self, quantity: PolyElement) -> PolyElement:
        """The mean in the ball: through r^order if `quantity` is O(rho^2), else one term less."""
        return times(self._integral(quantity), self._inverse_volume, self.order)

    def covariance(self, a: PolyElement, b: PolyElement) -> PolyElement:
        """The covariance in the ball of two quantities that vanish at its centre."""
        product = self.mean(times(a, b, self.order))
        return product - times(self.mean(a), self.mean(b), self.order)

    def steps(self) -> list[Step]:
        """The steps that all derivations share."""
        radius, order = generator(self.density), self.order
        distance = rs_trunc(radius**2 * (1 + self.excess), radius, order + 1)
        density = rs_trunc(self.density, radius, order - 1)
        return [
            step(
                "Squared distance from the centre of the ball",
                "d^2",
                distance.as_expr(),
                rho ** (order + 1),
            ),
            step(
                "Surface measure, relative to a flat one",
                "W",
                density.as_expr(),
                rho ** (order - 1),
            ),
            step(
                "Integrate up to the rim d = r: the volume, relative to a flat ball",
                r"V/V_{\mathrm{flat}}",
                in_r(self.volume),
                r**order,
            ),
        ]

    def mean_step(self, label: str, name: str, quantity: PolyElement) -> Step:
        """State the mean of a quantity that is O(rho^2)."""
        return self.step(label, rf"\mathbb{{E}}[{name}]", in_r(self.mean(quantity)))

    def step(self, label: str, name: str, value: sp.Expr) -> Step:
        """State a series that is known through r^order."""
        return step(label, name, value, r ** (self.order + 2))

    def _integral(self, quantity: PolyElement) -> PolyElement:
        radius = generator(quantity)
        parts = [quantity.coeff_wrt(radius, d) for d in range(self.order + 1)]
        total = radius.ring.zero
        for n, kernel in self._kernels.items():
            terms = (parts[n - d] * part for d, part in enumerate(kernel))
            total += self.average(sum(terms, radius.ring.zero)) * radius**n
        return total

    @cached_property
    def _kernels(self) -> dict[int, list[PolyElement]]:
        """For each even n, the coefficients in rho of k/(k + n) W (1 + S)^(-(k + n)/2)."""
        radius, k, kernels = generator(self.density), sp.sympify(self.k), {}
        for n in range(0, self.order + 1, 2):
            degree = min(n, self.order - 2)
            kernel = times(self.density, power(self.excess, -(k + n) / 2, degree), degree)
            kernel *= radius.ring.domain.from_sympy(k / (k + n))
            kernels[n] = [kernel.coeff_wrt(radius, d) for d in range(degree + 1)]
        return kernels

    @cached_property
    def volume(self) -> PolyElement:
        """The measure of the ball, relative to that of a flat one."""
        volume = self._integral(self.density.ring.one)
        return rs_trunc(volume, generator(volume), self.order - 1)

    @cached_property
    def _inverse_volume(self) -> PolyElement:
        return power(self.volume - 1, -1, self.order - 2)


def generator(series: PolyElement) -> PolyElement:
    """The element of a series' ring that stands for rho."""
    return series.ring.gens[series.ring.symbols.index(rho)]


def times(a: PolyElement, b: PolyElement, degree: int) -> PolyElement:
    """The product of two series, through rho^degree."""
    return rs_mul(a, b, generator(a), degree + 1)


def power(small: PolyElement, exponent: sp.Expr, degree: int) -> PolyElement:
    """The binomial series of (1 + small)^exponent through rho^degree; `small` vanishes at 0."""
    ring = small.ring
    exponent = ring.domain.from_sympy(sp.sympify(exponent))
    total = term = ring.one
    for j in range(degree):
        term = times(term, small, degree) * ((exponent - ring.domain(j)) / ring.domain(j + 1))
        total = total + term
    return total


def in_r(mean: PolyElement) -> sp.Expr:
    """Write a mean as a polynomial in r, with each coefficient over one denominator."""
    radius, total = generator(mean), sp.S.Zero
    for n in {exponents[mean.ring.index(radius)] for exponents in mean}:
        coefficient = mean.coeff_wrt(radius, n)
        _, numerator = coefficient.clear_denoms()
        scale = mean.ring.domain.to_sympy(coefficient.LC / numerator.LC)
        total += r**n * scale * numerator.as_expr()
    return total


def even_order(order: int, most: int = MAX_SPHERE_ORDER) -> int:
    """Check an order and round it down to even, as the odd powers of r are absent."""
    return check_count(order, "order", least=2, most=most) // 2 * 2
