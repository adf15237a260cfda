"""Appendix C of the dissertation: how fast a sample's mean and covariance approach the truth."""

from dataclasses import replace

import numpy as np
from numpy import exp, log, sqrt
from numpy.random import Generator

from msvd._utils.sampling import on_sphere
from msvd._utils.types import Floats
from theory._sampling import covariance, norm
from theory.bounds import concentration, laws
from theory.bounds.design import SCALES, cases, geometric, one_at_a_time, sweep
from theory.bounds.rates import Rate
from theory.bounds.rules import Near, Tail
from theory.bounds.statement import Statement


def _centering_effect(rng: Generator, n: int, D: int, x_error: float, y_error: float) -> float:
    """The true means are 0, and the sample means lie at the given distances from it."""
    X, Y = rng.standard_normal((2, n, D))
    X += x_error * on_sphere(rng, 1, D) - X.mean(axis=0)
    Y += y_error * on_sphere(rng, 1, D) - Y.mean(axis=0)
    return norm(X.T @ Y / n - covariance(np.hstack([X, Y]))[:D, D:])


def _coordinate_error(rng: Generator, n: int, D: int, M: float, L: float) -> float:
    return L**2 * abs(laws.coordinate_spectrum(rng, n, D, M / L) - 1).max()


def _one_axis_error(failure: float, n: int, M: float, L: float) -> float:
    """The vector is 0 or +-M on one axis, so its second moment follows a binomial count."""
    return laws.binomial_quantile(abs(M**2 * laws.shares(n) - L**2), (L / M) ** 2, failure)


def _two_point_error(failure: float, n: int, M: float, L: float) -> float:
    """The vector is 0 or M on one axis, so its variance follows a binomial count."""
    q, seen = (1 - sqrt(1 - 4 * (L / M) ** 2)) / 2, laws.shares(n)
    return laws.binomial_quantile(abs(M**2 * seen * (1 - seen) - L**2), q, failure)


def _error(points: Floats, variance: float = 1) -> Floats:
    """The sample covariance of an isotropic law, less the true one."""
    return covariance(points) - variance * np.eye(points.shape[1])


def _rare_event_error(failure: float, n: int, K: float, *, centered: bool) -> float:
    """The error of the variance of a standardised Bernoulli variable of squared psi_2 norm K."""
    q, seen = laws.rare_event_chance(K), laws.shares(n)
    moment = seen * (1 - seen) + (0 if centered else (seen - q) ** 2)
    return laws.binomial_quantile(abs(moment / (q * (1 - q)) - 1), q, failure)


def _gaussian_error(rng: Generator, n: int, D: int, *, centered: bool) -> float:
    """Centring costs a Gaussian sample one point."""
    points = n - centered
    return abs(laws.wishart(rng, points, D) * points / n - 1).max()


def _variance_quantile(failure: float, n: int) -> float:
    """The error of a standard Gaussian's sample variance, which is a chi-square over n."""
    return (2 * laws.gamma_deviation((n - 1) / 2, failure) + 1) / n


def _first_or_second_order(u: Floats) -> Floats:
    return np.maximum(u, u**2)


def _centered_bound(n: Floats, M: Floats, L: Floats, t: Floats, logarithm: Floats) -> Floats:
    u = t * M * sqrt(logarithm / n)
    return L * u + u**2


_BOUNDED = "The Y_i are independent and centred, with norms at most M and a covariance of norm L^2."
_CONSISTENT = {"L <= M": lambda M, L: L <= M}
_TWO_POINTS = {"2 L <= M": lambda M, L: 2 * L <= M}
_SEVERAL_POINTS = {"n >= 2": lambda n: n >= 2}
_RARE_EVENT = "The check takes a rare event if D = 1, for its exact tails, and else a Gaussian."

_MANY = {"n": 65_536, "D": 2, "M": 1, "L": 0.25, "t": 2}
_BOUNDED_SWEEPS = (
    *one_at_a_time(_MANY, n=geometric(1024, 4), t=concentration.FAR_TAILS),
    sweep(_MANY, M=SCALES, L=[M / 4 for M in SCALES]),
    sweep(_MANY, L=geometric(0.25, 0.5)),
    # Here long vectors are so rare that only the second-order term counts.
    sweep({**_MANY, "n": 1024, "L": 1 / 64}, t=[6, 12, 24]),
)

centering = Statement(
    name="centering",
    source="Dissertation, Lemma 37",
    title="Effect of centring at the sample mean",
    latex=r"\|E_n[(X - EX) \otimes (Y - EY)] - \mathrm{cov}(X_n, Y_n)\|"
    r" = \|EX - E_n X\| \, \|EY - E_n Y\|",
    hypotheses="Any n pairs, whose sample means are x_error and y_error from the true ones.",
    formula=lambda x_error, y_error: x_error * y_error,
    experiment=_centering_effect,
    cases=cases(n=20, D=[1, 3, 30], x_error=[0.1, 0.5, 8], y_error=[0.1, 8, 0.3]),
    draws=10,
    rule=Near(),
)

mean_bounded = Statement(
    name="mean_bounded",
    source="Dissertation, Proposition 38 (i)",
    title="Mean error, bounded vectors",
    latex=r"P(\|EY - E_n Y\| \ge C M t / \sqrt n) \le 2e^{-t^2}",
    hypotheses="The Y_i are independent copies of Y, and |Y| <= M. The proof gives C = 2 sqrt(2).",
    formula=lambda n, M, t: M * t / sqrt(n),
    failure=lambda t: 2 * exp(-(t**2)),
    experiment=concentration.pinelis_bounded.experiment,
    exact=concentration.pinelis_bounded.exact,
    sweeps=concentration.MEAN_SWEEPS,
    draws=200,
    rule=Rate(),
)

mean_subgaussian = replace(
    mean_bounded,
    name="mean_subgaussian",
    source="Dissertation, Proposition 38 (ii)",
    title="Mean error, subgaussian vectors",
    latex=r"P(\|EY - E_n Y\| \ge C M \sqrt D\,t / \sqrt n) \le 2e^{-t^2}",
    hypotheses="The Y_i are independent copies of Y, with subgaussian moment M in every direction."
    " The check takes a Gaussian.",
    formula=lambda n, D, M, t: M * sqrt(D) * t / sqrt(n),
    experiment=None,
    exact=lambda failure, n, D, M: M * sqrt(laws.chi_square_quantile(D, failure) / (2 * n)),
    sweeps=one_at_a_time(
        {"n": 16, "D": 1, "M": 1, "t": 2},
        n=geometric(4, 4),
        D=geometric(16, 4),
        M=SCALES,
        t=concentration.FAR_TAILS,
    ),
)

mean_subgaussian_length = replace(
    concentration.pinelis_subgaussian,
    name="mean_subgaussian_length",
    source="Dissertation, Proposition 38 (iii)",
    title="Mean error, subgaussian length",
    latex=r"P(\|EY - E_n Y\| \ge C M t^2 / \sqrt n) \le 2e^{-t^2}",
    hypotheses="The Y_i are independent copies of Y, whose length has psi_2 norm at most M. In the"
    " check Y is 0 or M with equal chance, so that its mean is not 0.",
    experiment=None,
    exact=lambda failure, n, M: M / 2 * concentration.sign_mean_quantile(failure, n),
    sweeps=concentration.MEAN_SWEEPS[:3],
)

mean_gaussian = replace(
    mean_bounded,
    name="mean_gaussian",
    source="A standard Gaussian bound; compare Proposition 38",
    title="Mean error, Gaussian vectors",
    latex=r"P\left(\|EY - E_n Y\| > \frac{\sqrt{\mathrm{tr}\,S} + t \sqrt{2 \|S\|}}{\sqrt n}\right)"
    r" \le e^{-t^2}",
    hypotheses="The Y_i are independent Gaussians in R^D with covariance S; here S = sigma^2 I.",
    formula=lambda n, D, sigma, t: sigma * (sqrt(D) + t * sqrt(2)) / sqrt(n),
    failure=lambda t: exp(-(t**2)),
    experiment=None,
    exact=lambda failure, n, D, sigma: sigma * sqrt(laws.chi_square_quantile(D, failure) / n),
    cases=cases(
        n=[20, 400, 20, 20], D=[1, 10, 1000, 1000], sigma=[100, 2, 0.01, 1], t=[10, 1.7, 1.7, 0.1]
    ),
    sweeps=(),
    rule=Tail(),
)

covariance_bounded = Statement(
    name="covariance_bounded",
    source="Dissertation, Theorem 39",
    title="Covariance error, bounded vectors",
    latex=r"\left\|\frac1n \sum Y_i \otimes Y_i - \mathrm{cov}\,Y\right\| \le \max(L u, u^2),"
    r" \quad u = t M \sqrt{\ln D / n}",
    hypotheses=f"{_BOUNDED} The failure probability is D^(-c t^2); c = 1 is taken. The"
    " check's vectors lie on one axis.",
    formula=lambda n, D, M, L, t: L**2 * _first_or_second_order(t * M * sqrt(log(D) / n) / L),
    failure=lambda D, t: D ** -(t**2),
    requires=_CONSISTENT | {"D >= 2": lambda D: D >= 2, "t >= 1": lambda t: t >= 1},
    exact=_one_axis_error,
    sweeps=(*_BOUNDED_SWEEPS, sweep(_MANY, D=geometric(16, 16))),
    rule=Rate(),
)

matrix_bernstein = replace(
    covariance_bounded,
    name="matrix_bernstein",
    source="The matrix Bernstein inequality; compare Theorem 39",
    title="Matrix Bernstein bound",
    latex=r"\left\|\frac1n \sum Y_i \otimes Y_i - \mathrm{cov}\,Y\right\|"
    r" \le M L \sqrt{2g/n} + \frac{2 M^2 g}{3n}, \quad g = \ln(2D/p)",
    hypotheses=f"{_BOUNDED} The failure probability is p.",
    formula=lambda n, D, M, L, p: (
        M * L * sqrt(2 * log(2 * D / p) / n) + 2 * M**2 * log(2 * D / p) / (3 * n)
    ),
    failure=lambda p: p,
    requires=_CONSISTENT,
    experiment_requires={"L sqrt(D) <= M": lambda D, M, L: L * sqrt(D) <= M},
    experiment=_coordinate_error,
    exact=lambda failure, n, D, M, L: _one_axis_error(failure, n, M, L) if D == 1 else None,
    cases=cases(
        n=[50, 20_000, 20_000, 20_000, 10],
        D=[49, 49, 1, 1, 1],
        M=[7, 7, 200, 0.02, 1],
        L=[1, 1, 100, 0.01, 0.1],
        p=[0.05, 0.05, 1e-6, 1e-6, 1e-6],
    ),
    sweeps=(),
    draws=400,
    rule=Tail(),
)

centered_bounded = Statement(
    name="centered_bounded",
    source="Dissertation, Theorem 40",
    title="Centred covariance error, bounded vectors",
    latex=r"\|\mathrm{cov}\,Y_n - \mathrm{cov}\,Y\| \le L u + u^2,"
    r" \quad u = t M \sqrt{\ln(2D) / n}",
    hypotheses="The Y_i are independent, with norms at most M, a common mean and a covariance of"
    " norm L^2. The failure probability is 3 exp(-c t^2); c = 1 is taken. The check's"
    " vectors lie on one axis.",
    formula=lambda n, D, M, L, t: _centered_bound(n, M, L, t, log(2 * D)),
    failure=lambda t: 3 * exp(-(t**2)),
    requires=_CONSISTENT,
    experiment_requires=_TWO_POINTS,
    exact=_two_point_error,
    sweeps=(*_BOUNDED_SWEEPS, sweep(_MANY, D=geometric(1, 16))),
    rule=Rate(),
    as_printed={
        "fault": "edge case",
        "latex": r"\|\mathrm{cov}\,Y_n - \mathrm{cov}\,Y\| \le L u + u^2,"
        r" \quad u = t M \sqrt{\ln D / n}",
        "formula": lambda n, D, M, L, t: _centered_bound(n, M, L, t, log(D)),
    },
)

_SCALAR = {"n": 65_536, "D": 1, "K": 4, "t": 2}

covariance_subgaussian = Statement(
    name="covariance_subgaussian",
    source="Dissertation, Theorem 41",
    title="Covariance error, subgaussian vectors",
    latex=r"\left\|\frac1n \sum Y_i \otimes Y_i - S\right\| \le \max(u, u^2) \|S\|,"
    r" \quad u = K (C \sqrt D + t) / \sqrt n",
    hypotheses="The Y_i are independent and centred, with covariance S and psi_2 norm M in every"
    " direction; K = M^2 |S^-1|. The failure probability is 2 exp(-c t^2); c = 1/2 is taken."
    f" {_RARE_EVENT}",
    formula=lambda n, D, K, t: _first_or_second_order(K * (sqrt(D) + t) / sqrt(n)),
    failure=lambda t: 2 * exp(-(t**2) / 2),
    experiment_requires={"K >= 8/3, its value for a Gaussian": lambda K: K >= 8 / 3},
    experiment=lambda rng, n, D: _gaussian_error(rng, n, D, centered=False),
    exact=lambda failure, n, D, K: (
        _rare_event_error(failure, n, K, centered=False) if D == 1 else None
    ),
    sweeps=(
        *one_at_a_time(_SCALAR, n=geometric(1024, 4), t=concentration.FAR_TAILS),
        sweep(_SCALAR, K=geometric(4, 2), n=geometric(1024, 4)),
        sweep({**_SCALAR, "n": 4}, D=geometric(64, 4)),
        sweep({**_SCALAR, "n": 10**6}, D=geometric(2, 4)),
    ),
    draws=40,
    rule=Rate(),
)

covariance_far_tail = replace(
    covariance_subgaussian,
    name="covariance_far_tail",
    source="Dissertation, Theorem 41, at D = 1",
    title="Far tail of a variance's error",
    formula=lambda n, K, t: _first_or_second_order(K * (1 + t) / sqrt(n)),
    experiment=None,
    exact=lambda failure, n, K: _rare_event_error(failure, n, K, centered=False),
    sweeps=(
        *one_at_a_time(
            {"n": 65_536, "K": 4, "t": 2}, n=geometric(1024, 4), t=concentration.FAR_TAILS
        ),
        sweep({"n": 1, "K": 1, "t": 1}, K=geometric(4, 2), t=geometric(4, 2), n=geometric(2048, 4)),
        sweep({"n": 1024, "K": 256, "t": 1}, t=[6, 12, 24]),
    ),
    as_printed={
        "fault": "false claim",
        "latex": r"\left\|\frac1n \sum Y_i \otimes Y_i - S\right\| \le \max(u, u^2) \|S\|,"
        r" \quad u = (C K \sqrt D + t) / \sqrt n",
        "formula": lambda n, K, t: _first_or_second_order((K + t) / sqrt(n)),
    },
)

_CENTERED = {"n": 65_536, "D": 1, "M": 2, "t": 2}

centered_subgaussian = Statement(
    name="centered_subgaussian",
    source="Dissertation, Theorem 42",
    title="Centred covariance error, subgaussian vectors",
    latex=r"\|\mathrm{cov}\,Y_n - I\| \le M^2 (t \sqrt{D/n} + t^4 D/n)",
    hypotheses="The Y_i are independent, with a common mean, identity covariance and psi_2 norm M"
    " in every direction. For t >= CM it fails with probability 4 exp(-c t^2); c = 1 is taken."
    f" {_RARE_EVENT}",
    formula=lambda n, D, M, t: M**2 * (t * sqrt(D / n) + t**4 * D / n),
    failure=lambda t: 4 * exp(-(t**2)),
    requires={"M >= 1, as unit variance implies": lambda M: M >= 1},
    experiment_requires=_SEVERAL_POINTS
    | {
        "M**2 >= 8/3, its value for a Gaussian": lambda M: M**2 >= 8 / 3,
        "t >= M": lambda M, t: t >= M,
    },
    experiment=lambda rng, n, D: _gaussian_error(rng, n, D, centered=True),
    exact=lambda failure, n, D, M: (
        _rare_event_error(failure, n, M**2, centered=True) if D == 1 else None
    ),
    sweeps=(
        *one_at_a_time(_CENTERED, n=geometric(1024, 4), t=concentration.FAR_TAILS),
        sweep(_CENTERED, M=[4, 8, 16], t=[4, 8, 16], n=[1024, 4096, 16_384]),
        sweep({**_CENTERED, "n": 4}, D=geometric(64, 4)),
        sweep({**_CENTERED, "n": 10**6}, D=geometric(2, 4)),
    ),
    draws=40,
    rule=Rate(),
)

centered_gaussian = Statement(
    name="centered_gaussian",
    source="A standard Gaussian bound; compare Theorem 42",
    title="Centred covariance error, Gaussian vectors",
    latex=r"P(\|\mathrm{cov}\,Y_n - I\| > 2u + u^2) \le 2e^{-t^2/2},"
    r" \quad u = (\sqrt D + t)/\sqrt n",
    hypotheses="The Y_i are independent standard Gaussian vectors in R^D.",
    formula=lambda n, D, t: (1 + (sqrt(D) + t) / sqrt(n)) ** 2 - 1,
    failure=lambda t: 2 * exp(-(t**2) / 2),
    experiment_requires=_SEVERAL_POINTS,
    experiment=lambda rng, n, D: _gaussian_error(rng, n, D, centered=True),
    cases=cases(n=[4, 100, 10_000, 10_000], D=[400, 20, 100, 1], t=[2.5, 2.5, 2.5, 4]),
    draws=60,
    rule=Tail(),
)

frobenius_error = Statement(
    name="frobenius_error",
    source="Dissertation, Theorem 44",
    title="Frobenius error of a covariance",
    latex=r"P\left(\|\mathrm{cov}\,Y_n - \mathrm{cov}\,Y\|_F > C M^2 (t^2/\sqrt n + t^4/n)\right)"
    r" \le 4e^{-t^2}",
    hypotheses="The Y_i are independent copies of Y, whose length has psi_2 norm at most M.",
    formula=lambda n, M, t: M**2 * (t**2 / sqrt(n) + t**4 / n),
    failure=lambda t: 4 * exp(-(t**2)),
    requires={"t >= 1": lambda t: t >= 1},
    experiment_requires=_SEVERAL_POINTS,
    experiment=lambda rng, n, D, M: np.linalg.norm(
        _error(laws.subgaussian_lengths(rng, n, D, M), (M / laws.GAUSSIAN_NORM) ** 2 / D)
    ),
    exact=lambda failure, n, D, M: (
        _variance_quantile(failure, n) * (M / laws.GAUSSIAN_NORM) ** 2 if D == 1 else None
    ),
    sweeps=(
        *concentration.MEAN_SWEEPS[:3],
        sweep({"n": 8, "D": 1, "M": 1, "t": 1.7}, D=geometric(4, 3)),
    ),
    draws=200,
    rule=Rate(),
    spare="the term t^4 / n",
)

frobenius_gaussian = Statement(
    name="frobenius_gaussian",
    source="A Gaussian identity; compare Theorem 44",
    title="Mean square Frobenius error",
    latex=r"E\left\|\frac1n \sum Y_i \otimes Y_i - S\right\|_F^2"
    r" = \frac{(\mathrm{tr}\,S)^2 + \mathrm{tr}\,S^2}{n}",
    hypotheses="The Y_i are independent centred Gaussians in R^D with covariance S; here S = I.",
    formula=lambda n, D: (D**2 + D) / n,
    experiment=lambda rng, n, D: ((laws.wishart(rng, n, D) - 1) ** 2).sum(),
    cases=cases(n=[10, 100, 100], D=[20, 2, 20]),
    draws=400,
    rule=Near(),
)
