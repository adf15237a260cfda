"""What Chapter 5 of the dissertation predicts for a ball of data, with open constants set to 1.

Scales are ``rho = sqrt(r**2 - 2 * sigma**2 * D)``, for a ball of plain radius ``r``. The ball
expects ``m`` points. The results hold except with a probability that falls like ``exp(-c t**2)``.
The proofs need ``t`` above an unspecified constant. These formulas accept any ``t``, so that a
smaller one can stand in for the proofs' generous factors; the statements' checks keep ``t >= 1``.
"""

from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np
from numpy import log, sqrt
from numpy.typing import ArrayLike

from msvd._utils.checks import within
from msvd._utils.types import Reals
from theory.bounds.parameters import checked


class Scales(NamedTuple):
    """A range of ``rho``, each end up to a constant. It is empty if ``low >= high``.

    Attributes
    ----------
    low, high : float or ndarray

    Examples
    --------
    >>> print(Geometry.plane(k=2).corollary_14(sigma=0.05).high)
    inf
    """

    low: Reals
    high: Reals


@dataclass(frozen=True, kw_only=True)
class Geometry:
    """The hypotheses (5.1) on a ball of radius r, and the results that follow from them.

    Attributes
    ----------
    k : int
        The intrinsic dimension.
    lambda_min, lambda_max : float
        The tangent SSVs lie between ``lambda_min**2`` and ``lambda_max**2``, times ``r**2 / k``.
    delta : float
        The gaps among them are at most ``delta**2 r**2 / k``.
    kappa : float
        Squared distances from the best plane are at most ``kappa**2 r**4 / k``.

    References
    ----------
    .. [1] A. V. Little, PhD dissertation, Duke University, 2011, chapter 5.

    Examples
    --------
    >>> low, high = Geometry.sphere(k=2).corollary_14(sigma=0.05)
    >>> print(f"{low:.2f} to {high:.2f}")
    0.10 to 2.00
    """

    k: Reals
    lambda_min: Reals
    lambda_max: Reals
    delta: Reals = 0
    kappa: Reals = 0

    def __post_init__(self) -> None:
        for item in fields(self):
            checked(item.name, getattr(self, item.name))
        if np.any(self.lambda_min > self.lambda_max) or np.any(self.delta >= self.lambda_min):
            raise ValueError(f"The results need delta < lambda_min <= lambda_max; got {self}.")

    @classmethod
    def plane(cls, *, k: Reals) -> "Geometry":
        """A k-plane, where every tangent SSV is ``r**2 / (k + 2)``."""
        return cls(k=k, lambda_min=sqrt(checked("k", k) / (k + 2)), lambda_max=sqrt(k / (k + 2)))

    @classmethod
    def sphere(cls, *, k: Reals, R: Reals = 1) -> "Geometry":
        """A k-sphere at small scales. Its kappa is not ``1 / R``: it grows like ``sqrt(k) / 2R``.

        Depths run from 0 to ``r**2 / 2R`` with a mean of ``k / (k + 2)`` of that, and kappa
        measures the farther end from the mean.
        """
        size = cls.plane(k=k).lambda_min
        kappa = sqrt(k) * np.maximum(k, 2) / (2 * (k + 2) * checked("R", R))
        return cls(k=k, lambda_min=size, lambda_max=size, kappa=kappa)

    def sampling_error(self, *, m: ArrayLike, t: ArrayLike) -> Reals:
        """Proposition 8's epsilon, with ``ln(2k)`` for ``ln(k)``, which would be 0 for a curve."""
        points = within("m", m, above=0)
        return (
            6 * checked("t", t) ** 2 / self.lambda_max * sqrt(2 * self.k * log(2 * self.k) / points)
        )

    def covariance_error(
        self, rho: ArrayLike, *, D: ArrayLike, sigma: ArrayLike, epsilon: ArrayLike
    ) -> Reals:
        """Proposition 8's bound on how far the model's sample covariance is from the clean one."""
        k, L, kappa = self.k, self.lambda_max, self.kappa
        r, D, e = checked("r", rho), checked("D", D), _epsilon(epsilon)
        s0, unit = checked("sigma", sigma) * sqrt(D), L / sqrt(k)
        theta = e * unit**2 * r**2 + e * s0**2 * unit * (1 / sqrt(D) + unit * e)
        v = s0 * (e * L * r / k + kappa * r**2 / sqrt(k) * np.minimum(1 / sqrt(D), e * unit))
        cross = L * kappa * r**3 / k + v + e * s0**2 * unit / sqrt(D)
        gap = (self.lambda_min**2 * r**2 - kappa**2 * r**4) / k - theta
        damped = cross**2 / np.maximum(np.maximum(gap, cross), np.finfo(float).tiny)
        return kappa**2 * r**4 / k + theta + s0**2 / D + damped

    def proposition_8(
        self, *, D: ArrayLike, sigma: ArrayLike, m: ArrayLike, t: ArrayLike
    ) -> Scales:
        """The good scales when the ball is cut first and the noise is added after."""
        return self._scales(D, sigma, _epsilon(self.sampling_error(m=m, t=t)), loss=0)

    def theorem_11(
        self,
        r: ArrayLike,
        *,
        D: ArrayLike,
        sigma: ArrayLike,
        m: ArrayLike,
        t: ArrayLike,
        v: ArrayLike = 1,
        C: ArrayLike = 1,
    ) -> Scales:
        """The range in which the ``rho`` of an observed ball of plain radius ``r`` should lie.

        ``v`` is Proposition 10's confidence parameter, and ``C`` weighs its error. The theorem
        also assumes that ``D`` is at least of the order of ``k**3``.
        """
        e = _epsilon(self.sampling_error(m=m, t=t))
        beta = checked("v", v) ** 2 * recentering_rate(r, k=self.k, D=D, sigma=sigma, v=v)
        loss = np.maximum(self.k * beta / self.lambda_min**2, self._elongation * e**2)
        return self._scales(D, sigma, e, checked("C", C) * loss)

    def corollary_12(
        self, r: ArrayLike, *, D: ArrayLike, sigma: ArrayLike, v: ArrayLike = 1, C: ArrayLike = 1
    ) -> Scales:
        """Theorem 11 with so many points that there is no sampling error."""
        return self.theorem_11(r, D=D, sigma=sigma, m=1, t=0, v=v, C=C)

    def corollary_13(
        self, *, D: ArrayLike, sigma: ArrayLike, m: ArrayLike, t: ArrayLike, C: ArrayLike = 1
    ) -> Scales:
        """Theorem 11 in so many dimensions that only the noise's whole length counts."""
        e = _epsilon(self.sampling_error(m=m, t=t))
        return self._scales(D, sigma, e, checked("C", C) * self._elongation * e**2, floor=False)

    def corollary_14(self, *, sigma: ArrayLike) -> Scales:
        """Theorem 11 as the points and the dimensions grow in a fixed ratio."""
        return self._scales(1, sigma, 0, loss=0)

    @property
    def _elongation(self) -> Reals:
        return (self.lambda_max / self.lambda_min) ** 2

    def _scales(
        self, D: ArrayLike, sigma: ArrayLike, epsilon: Reals, loss: Reals, floor: bool = True
    ) -> Scales:
        """The range (5.4), of which the others are special cases."""
        D, sigma = checked("D", D), checked("sigma", sigma)
        f = 1 - (self.delta / self.lambda_min) ** 2 - self._elongation * epsilon - loss
        if np.any(f <= 0):
            raise ValueError(
                f"The margin f is {np.min(f):.3g}, so no scale is promised. It grows with more "
                "points, less noise, or a smaller t or C."
            )
        sampling = sigma * sqrt(D) * self._elongation * epsilon / f
        low = np.maximum(sampling, floor * sigma * sqrt(self.k / f) / self.lambda_min)
        with np.errstate(divide="ignore"):  # flat data have no upper end
            return Scales(low, np.divide(self.lambda_min**2 * f, self.lambda_max * self.kappa))


def recentering_rate(
    r: ArrayLike, *, k: ArrayLike, D: ArrayLike, sigma: ArrayLike, v: ArrayLike = 1
) -> Reals:
    """Proposition 10's beta: the share of points on which an observed ball and its model differ.

    The printed factor ``max(sigma sqrt(D), 1)`` depends on the unit of length. In units of ``r``
    it is 1.

    Parameters
    ----------
    r : array-like
        The plain radius of the observed ball.
    k, D : array-like
        The intrinsic dimension and the ambient one.
    sigma : array-like
        The standard deviation of the noise in each coordinate.
    v : array-like, default 1
        The confidence parameter, which the dissertation calls s.

    Returns
    -------
    float or ndarray

    References
    ----------
    .. [1] A. V. Little, PhD dissertation, Duke University, 2011, Proposition 10.

    Examples
    --------
    >>> print(recentering_rate(1, k=2, D=400, sigma=0.025).round(3))
    0.211
    """
    k, D = checked("k", k), within("D", D, at_least=1)
    xi = checked("sigma", sigma) * sqrt(D) / checked("r", r)
    if not np.all((xi == 0) | ((sqrt(log(D) / D) <= xi) & (xi < 1 / sqrt(3)))):
        raise ValueError(
            "Proposition 10 needs xi = sigma sqrt(D) / r to be 0, or from sqrt(ln(D) / D) to "
            f"under 1 / sqrt(3); got {np.round(xi, 3)}."
        )
    logarithm = log(D / np.where(xi > 0, xi * k, 1) ** 2).clip(0) - k * log(1 - 2 * xi**2)
    return xi * k / sqrt(D) * (1 + checked("v", v) ** 2 * xi + sqrt(logarithm))


def _epsilon(epsilon: ArrayLike) -> Reals:
    name = "the sampling error epsilon (more points or a smaller t lower it)"
    return within(name, epsilon, at_least=0, at_most=1)
