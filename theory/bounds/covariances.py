"""Appendix C of the dissertation: how fast a sample's mean and covariance approach the truth."""

from dataclasses import replace

import numpy as np
from numpy import exp, log, sqrt
from numpy.random import Generator
from scipy.optimize import brentq
from scipy.special import gammaln

from theory._sampling import (
    GAUSSIAN_NORM,
    Array,
    coordinate_spectrum,
    covariance,
    eigenvalues,
    mean_error,
    norm,
    signs,
    sphere,
    subgaussian_norm,
)
from theory.bounds import concentration
from theory.bounds.rules import Near, Rate, Tail
from theory.bounds.statement import Statement, cases


def _centering_effect(rng: Generator, n: int, D: int, x_error: float, y_error: float) -> float:
    """The true means are 0, and the sample means lie at the given distances from it."""
    X, Y = rng.standard_normal((2, n, D))
    X += x_error * sphere(rng, 1, D) - X.mean(axis=0)
    Y += y_error * sphere(rng, 1, D) - Y.mean(axis=0)
    return norm(X.T @ Y / n - covariance(np.hstack([X, Y]))[:D, D:])


def _coordinate_error(rng: Generator, n: int, D: int, M: float) -> float:
    return M**2 / D * abs(coordinate_spectrum(rng, n, D) - 1).max()


def _error(points: Array, variance: float = 1) -> Array:
    """The sample covariance of an isotropic law, less the true one."""
    return covariance(points) - variance * np.eye(points.shape[1])


def _sparse_sign_quantile(rng: Generator, n: int, K: float, t: float) -> float:
    """The variance error exceeded with chance 2 exp(-t**2 / 2), from exact binomial tails.

    The variable is +-1/sqrt(q) with chance q and else 0, with q set so that its squared psi_2 norm
    is K. The tails that matter are far too rare to simulate.
    """
    q = brentq(lambda q: K * q * np.log1p(1 / q) - 1, 1e-300, 1 - 1e-12)
    j = np.arange(n + 1)
    log_mass = gammaln(n + 1) - gammaln(j + 1) - gammaln(n - j + 1)
    log_mass += j * log(q) + (n - j) * log(1 - q)
    errors = abs(j / (n * q) - 1)
    order = np.argsort(-errors)
    rare = np.logaddexp.accumulate(log_mass[order]) <= log(2) - t**2 / 2
    return errors[order][min(rare.sum(), n)]


def _first_or_second_order(u: Array) -> Array:
    return np.maximum(u, u**2)


def _centered_bound(n: Array, M: Array, L: Array, t: Array, logarithm: Array) -> Array:
    u = t * M * sqrt(logarithm / n)
    return L * u + u**2


_BOUNDED = "The Y_i are independent and centred, with norms at most M and a covariance of norm L^2."
_CONSISTENT = {"M / sqrt(D) <= L <= M": lambda D, M, L: (M / sqrt(D) <= L) & (L <= M)}

centering = Statement(
    name="centering",
    source="Dissertation, Lemma 37",
    title="Effect of centring at the sample mean",
    latex=r"\|E_n[(X - EX) \otimes (Y - EY)] - \mathrm{cov}(X_n, Y_n)\|"
    r" = \|EX - E_n X\| \, \|EY - E_n Y\|",
    hypotheses="Any n pairs, whose sample means are x_error and y_error from the true ones.",
    formula=lambda x_error, y_error: x_error * y_error,
    experiment=_centering_effect,
    cases=cases(n=20, D=[1, 3, 30], x_error=[0.1, 0.5, 2], y_error=0.3),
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
    experiment=lambda rng, n, D, M: mean_error(M * sphere(rng, n, D)),
    cases=cases(n=[10, 40, 160, 640], D=3, M=2, t=1.7),
    draws=200,
    rule=Rate(),
)

mean_subgaussian = replace(
    mean_bounded,
    name="mean_subgaussian",
    source="Dissertation, Proposition 38 (ii)",
    title="Mean error, subgaussian vectors",
    latex=r"P(\|EY - E_n Y\| \ge C M \sqrt D\,t / \sqrt n) \le 2e^{-t^2}",
    hypotheses="The Y_i are independent copies of Y, with subgaussian moment M in every direction.",
    formula=lambda n, D, M, t: M * sqrt(D) * t / sqrt(n),
    experiment=lambda rng, n, D, M: mean_error(M / sqrt(2) * signs(rng, n, D)),
    cases=cases(n=[10, 160, 160, 10], D=[4, 4, 32, 128], M=2, t=1.7),
)

mean_subgaussian_length = replace(
    concentration.pinelis_subgaussian,
    name="mean_subgaussian_length",
    source="Dissertation, Proposition 38 (iii)",
    title="Mean error, subgaussian length",
    latex=r"P(\|EY - E_n Y\| \ge C M t^2 / \sqrt n) \le 2e^{-t^2}",
    hypotheses="The Y_i are independent copies of Y, whose length has psi_2 norm at most M.",
    # Y is half-normal, so that its mean is not 0.
    experiment=lambda rng, n, M: mean_error(
        abs(subgaussian_norm(rng, n, 1, M)) - sqrt(2 / np.pi) * M / GAUSSIAN_NORM
    ),
    cases=cases(n=[10, 40, 160, 640], M=2, t=1.7),
)

mean_gaussian = replace(
    mean_bounded,
    name="mean_gaussian",
    source="Dissertation, Proposition 38, for Gaussians",
    title="Mean error, Gaussian vectors",
    latex=r"P\left(\|EY - E_n Y\| > \frac{\sqrt{\mathrm{tr}\,S} + t \sqrt{2 \|S\|}}{\sqrt n}\right)"
    r" \le e^{-t^2}",
    hypotheses="The Y_i are independent Gaussians in R^D with covariance S; here S = sigma^2 I.",
    formula=lambda n, D, sigma, t: sigma * (sqrt(D) + t * sqrt(2)) / sqrt(n),
    failure=lambda t: exp(-(t**2)),
    experiment=lambda rng, n, D, sigma: mean_error(sigma * rng.standard_normal((n, D))),
    cases=cases(n=20, D=[1, 10, 100], sigma=2, t=1.7),
    rule=Tail(),
)

covariance_bounded = Statement(
    name="covariance_bounded",
    source="Dissertation, Theorem 39",
    title="Covariance error, bounded vectors",
    latex=r"\left\|\frac1n \sum Y_i \otimes Y_i - \mathrm{cov}\,Y\right\| \le \max(L u, u^2),"
    r" \quad u = t M \sqrt{\ln D / n}",
    hypotheses=f"{_BOUNDED} The failure probability is D^(-c t^2); c = 1 is taken.",
    formula=lambda n, D, M, L, t: L**2 * _first_or_second_order(t * M * sqrt(log(D) / n) / L),
    failure=lambda D, t: D ** -(t**2),
    requires={"D >= 2": lambda D: D >= 2},
    experiment_requires=_CONSISTENT,
    experiment=_coordinate_error,
    cases=cases(n=[400, 6400, 25_600, 50], D=[16, 16, 100, 100], M=[4, 4, 10, 10], L=1, t=1),
    draws=1000,
    rule=Rate(),
)

matrix_bernstein = replace(
    covariance_bounded,
    name="matrix_bernstein",
    source="Dissertation, Theorem 39, made explicit",
    title="Matrix Bernstein bound",
    latex=r"\left\|\frac1n \sum Y_i \otimes Y_i - \mathrm{cov}\,Y\right\|"
    r" \le M L \sqrt{2g/n} + \frac{2 M^2 g}{3n}, \quad g = \ln(2D/p)",
    hypotheses=f"{_BOUNDED} The failure probability is p.",
    formula=lambda n, D, M, L, p: (
        M * L * sqrt(2 * log(2 * D / p) / n) + 2 * M**2 * log(2 * D / p) / (3 * n)
    ),
    failure=lambda p: p,
    requires={},
    cases=cases(n=[50, 1000, 20_000], D=49, M=7, L=1, p=0.05),
    rule=Tail(),
)

centered_bounded = Statement(
    name="centered_bounded",
    source="Dissertation, Theorem 40",
    title="Centred covariance error, bounded vectors",
    latex=r"\|\mathrm{cov}\,Y_n - \mathrm{cov}\,Y\| \le L u + u^2,"
    r" \quad u = t M \sqrt{\ln(2D) / n}",
    hypotheses="The Y_i are independent, with norms at most M, a common mean and a covariance of"
    " norm L^2. The failure probability is 3 exp(-c t^2); c = 1 is taken.",
    formula=lambda n, D, M, L, t: _centered_bound(n, M, L, t, log(2 * D)),
    failure=lambda t: 3 * exp(-(t**2)),
    experiment_requires=_CONSISTENT,
    experiment=lambda rng, n, D, M: norm(_error(M * sphere(rng, n, D), M**2 / D)),
    cases=cases(n=[100, 1600, 400, 100], D=[4, 4, 16, 1], M=[2, 2, 4, 1], L=1, t=1.8),
    draws=200,
    rule=Rate(),
    as_printed={
        "latex": r"\|\mathrm{cov}\,Y_n - \mathrm{cov}\,Y\| \le L u + u^2,"
        r" \quad u = t M \sqrt{\ln D / n}",
        "formula": lambda n, D, M, L, t: _centered_bound(n, M, L, t, log(D)),
    },
)

covariance_subgaussian = Statement(
    name="covariance_subgaussian",
    source="Dissertation, Theorem 41",
    title="Covariance error, subgaussian vectors",
    latex=r"\left\|\frac1n \sum Y_i \otimes Y_i - S\right\| \le \max(u, u^2) \|S\|,"
    r" \quad u = K (C \sqrt D + t) / \sqrt n",
    hypotheses="The Y_i are independent and centred, with covariance S and psi_2 norm M in every"
    " direction; K = M^2 |S^-1|. The failure probability is 2 exp(-c t^2); c = 1/2 is taken.",
    formula=lambda n, D, K, t: _first_or_second_order(K * (sqrt(D) + t) / sqrt(n)),
    failure=lambda t: 2 * exp(-(t**2) / 2),
    experiment_requires={"K >= 1.45, its value for fair signs": lambda K: K >= 1.45},
    experiment=lambda rng, n, D: abs(eigenvalues(signs(rng, n, D)) - 1).max(),
    cases=cases(n=[100, 400, 1600, 1600], D=[16, 16, 16, 32], K=2, t=2),
    draws=30,
    rule=Rate(),
)

covariance_far_tail = replace(
    covariance_subgaussian,
    name="covariance_far_tail",
    source="Dissertation, Theorem 41, at D = 1",
    title="Far tail of a variance's error",
    formula=lambda n, K, t: _first_or_second_order(K * (1 + t) / sqrt(n)),
    experiment=_sparse_sign_quantile,
    cases=cases(n=200_000, K=[2, 4, 8, 16], t=25),
    draws=1,
    as_printed={
        "latex": r"\left\|\frac1n \sum Y_i \otimes Y_i - S\right\| \le \max(u, u^2) \|S\|,"
        r" \quad u = (C K \sqrt D + t) / \sqrt n",
        "formula": lambda n, K, t: _first_or_second_order((K + t) / sqrt(n)),
    },
)

centered_subgaussian = Statement(
    name="centered_subgaussian",
    source="Dissertation, Theorem 42",
    title="Centred covariance error, subgaussian vectors",
    latex=r"\|\mathrm{cov}\,Y_n - I\| \le M^2 (t \sqrt{D/n} + t^4 D/n)",
    hypotheses="The Y_i are independent, with a common mean, identity covariance and psi_2 norm M"
    " in every direction. For t >= CM it fails with probability 4 exp(-c t^2); c = 2 is taken.",
    formula=lambda n, D, M, t: M**2 * (t * sqrt(D / n) + t**4 * D / n),
    failure=lambda t: 4 * exp(-2 * t**2),
    experiment_requires={"M >= 1.2, its value for fair signs": lambda M: M >= 1.2},
    experiment=lambda rng, n, D: norm(_error(signs(rng, n, D))),
    cases=cases(n=[800, 3200, 800, 20], D=[8, 8, 32, 40], M=1.5, t=1.3),
    draws=30,
    rule=Rate(),
)

centered_gaussian = Statement(
    name="centered_gaussian",
    source="Dissertation, Theorem 42, for Gaussians",
    title="Centred covariance error, Gaussian vectors",
    latex=r"P(\|\mathrm{cov}\,Y_n - I\| > 2u + u^2) \le 2e^{-t^2/2},"
    r" \quad u = (\sqrt D + t)/\sqrt n",
    hypotheses="The Y_i are independent standard Gaussian vectors in R^D.",
    formula=lambda n, D, t: (1 + (sqrt(D) + t) / sqrt(n)) ** 2 - 1,
    failure=lambda t: 2 * exp(-(t**2) / 2),
    experiment=lambda rng, n, D: norm(_error(rng.standard_normal((n, D)))),
    cases=cases(n=[20, 100, 500], D=[40, 20, 10], t=2.5),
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
    experiment=lambda rng, n, D, M: np.linalg.norm(
        _error(subgaussian_norm(rng, n, D, M), (M / GAUSSIAN_NORM) ** 2 / D)
    ),
    cases=cases(n=[200, 800, 3200, 200], D=[3, 3, 3, 50], M=2, t=1.7),
    draws=80,
    rule=Rate(),
)

frobenius_gaussian = Statement(
    name="frobenius_gaussian",
    source="Dissertation, Theorem 44, for Gaussians",
    title="Mean square Frobenius error",
    latex=r"E\left\|\frac1n \sum Y_i \otimes Y_i - S\right\|_F^2"
    r" = \frac{(\mathrm{tr}\,S)^2 + \mathrm{tr}\,S^2}{n}",
    hypotheses="The Y_i are independent centred Gaussians in R^D with covariance S; here S = I.",
    formula=lambda n, D: (D**2 + D) / n,
    experiment=lambda rng, n, D: ((eigenvalues(rng.standard_normal((n, D))) - 1) ** 2).sum(),
    cases=cases(n=[10, 100, 100], D=[20, 4, 20]),
    draws=200,
    rule=Near(),
)
