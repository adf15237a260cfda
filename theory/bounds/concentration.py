"""Appendix B of the dissertation: sums of independent variables stay near their means."""

from dataclasses import replace

import numpy as np
from numpy import exp, log, sqrt
from numpy.random import Generator

from theory._sampling import Array, mean_error, signs, sphere, subgaussian_norm
from theory.bounds.rules import Rate, Tail
from theory.bounds.statement import Statement, cases

_SIGN_NORM = 1 / sqrt(log(2))  # the psi_2 norm of a fair sign
_LAPLACE_NORM = 2  # the psi_1 norm of a standard Laplace variable


def _weights(n: int, a_norm: float, a_max: float) -> Array:
    """One weight of the largest size, and the rest equal."""
    return np.append(a_max, np.full(n - 1, sqrt((a_norm**2 - a_max**2) / max(n - 1, 1))))


def _exponential_lengths(rng: Generator, n: int, D: int, b: float) -> Array:
    """Lengths with the moments p! L**p, which meet Pinelis' condition exactly at b = sqrt(2) L."""
    return sphere(rng, n, D) * rng.exponential(b / sqrt(2), (n, 1))


subgaussian_sum = Statement(
    name="subgaussian_sum",
    source="Dissertation, Proposition 31",
    title="Sum of subgaussian variables",
    latex=r"P\left(\left|\sum a_i X_i\right| > C K \|a\|_2\,t\right) \le e^{1 - t^2}",
    hypotheses="The X_i are independent and centred, with psi_2 norms at most K. C is 1/sqrt(c).",
    formula=lambda K, a_norm, t: K * a_norm * t,
    failure=lambda t: exp(1 - t**2),
    experiment=lambda rng, n, K, a_norm: (
        abs(signs(rng, n).sum()) * a_norm / sqrt(n) * K / _SIGN_NORM
    ),
    cases=cases(n=[16, 64, 256, 256], K=2, a_norm=[4, 8, 16, 16], t=[1.8, 1.8, 1.8, 2.4]),
    draws=4000,
    rule=Rate(),
)

subexponential_sum = Statement(
    name="subexponential_sum",
    source="Dissertation, Proposition 32",
    title="Sum of subexponential variables",
    latex=r"P\left(\left|\sum a_i X_i\right| > C K \max(\|a\|_2\,t, \|a\|_\infty t^2)\right)"
    r" \le 2e^{-t^2}",
    hypotheses="The X_i are independent and centred, with psi_1 norms at most K.",
    formula=lambda K, a_norm, a_max, t: K * np.maximum(a_norm * t, a_max * t**2),
    failure=lambda t: 2 * exp(-(t**2)),
    requires={
        "a_max <= a_norm <= sqrt(n) a_max": lambda n, a_norm, a_max: (
            (a_max <= a_norm) & (a_norm <= sqrt(n) * a_max)
        )
    },
    experiment=lambda rng, n, K, a_norm, a_max: abs(
        _weights(n, a_norm, a_max) @ rng.laplace(scale=K / _LAPLACE_NORM, size=n)
    ),
    cases=cases(n=[16, 256, 1, 1], K=2, a_norm=[4, 16, 1, 1], a_max=1, t=[2, 2, 1.5, 2.3]),
    draws=4000,
    rule=Rate(),
)

pinelis = Statement(
    name="pinelis",
    source="Dissertation, Theorem 33 (B.2)",
    title="Mean of vectors with Bernstein moments",
    latex=r"P\left(\left\|\frac1n \sum X_i\right\| \ge \frac{L t^2}{n}"
    r" + \frac{\sqrt2\,b t}{\sqrt n}\right) \le 2e^{-t^2}",
    hypotheses="The X_i are independent and centred in a Hilbert space, and"
    " E|X_i|^p <= p! b^2 L^(p-2) / 2 for p >= 2. The check's lengths are exponential.",
    formula=lambda n, b, L, t: L * t**2 / n + sqrt(2 / n) * b * t,
    failure=lambda t: 2 * exp(-(t**2)),
    experiment=lambda rng, n, D, b, L: mean_error(
        _exponential_lengths(rng, n, D, min(b, sqrt(2) * L))
    ),
    cases=cases(n=[2, 100, 100], D=[1, 1, 10], b=1.4, L=1, t=2),
    draws=500,
    rule=Tail(),
)

pinelis_bounded = replace(
    pinelis,
    name="pinelis_bounded",
    source="Dissertation, Theorem 33 (B.3)",
    title="Mean of bounded vectors",
    latex=r"P\left(\left\|\frac1n \sum X_i\right\| \ge \frac{\sqrt2\,M t}{\sqrt n}\right)"
    r" \le 2e^{-t^2}",
    hypotheses="The X_i are independent and centred in a Hilbert space, with norms at most M.",
    formula=lambda n, M, t: sqrt(2 / n) * M * t,
    experiment=lambda rng, n, D, M: mean_error(M * sphere(rng, n, D)),
    cases=cases(n=[10, 100, 100], D=[1, 1, 10], M=2, t=2),
)

pinelis_subgaussian = replace(
    pinelis,
    name="pinelis_subgaussian",
    source="Dissertation, Corollary 34",
    title="Mean of vectors of subgaussian length",
    latex=r"P\left(\left\|\frac1n \sum X_i\right\| \ge \frac{C M t^2}{\sqrt n}\right)"
    r" \le 2e^{-t^2}",
    hypotheses="The X_i are independent and centred, and their lengths have psi_2 norms at most M.",
    formula=lambda n, M, t: M * t**2 / sqrt(n),
    requires={"t >= 1": lambda t: t >= 1},
    experiment=lambda rng, n, D, M: mean_error(subgaussian_norm(rng, n, D, M)),
    cases=cases(n=[10, 40, 160, 640], D=3, M=2, t=1.7),
    draws=200,
    rule=Rate(),
)

chernoff_upper = Statement(
    name="chernoff_upper",
    source="Dissertation, Theorem 36",
    title="Chernoff bound, upper tail",
    latex=r"P(S_n > (1 + \epsilon) \mu) \le \exp\left(-\frac{\epsilon^2 \mu}{(2 + \epsilon)"
    r" \sqrt3}\right)",
    hypotheses="S_n counts n independent events of chance q, so mu = nq. epsilon is named excess.",
    formula=lambda n, q, excess: (1 + excess) * n * q,
    failure=lambda n, q, excess: exp(-(excess**2) * n * q / ((2 + excess) * sqrt(3))),
    experiment=lambda rng, n, q: rng.binomial(n, q),
    cases=cases(n=[100, 1000, 10_000], q=0.05, excess=[1.5, 0.4, 0.12]),
    draws=2000,
    rule=Tail(),
)

chernoff_upper_sharp = replace(
    chernoff_upper,
    name="chernoff_upper_sharp",
    source="Dissertation, Theorem 36, sharpened",
    latex=r"P(S_n > (1 + \epsilon) \mu) \le \exp\left(-\frac{\epsilon^2 \mu}{2 + \epsilon}\right)",
    failure=lambda n, q, excess: exp(-(excess**2) * n * q / (2 + excess)),
)

chernoff_lower = replace(
    chernoff_upper,
    name="chernoff_lower",
    title="Chernoff bound, lower tail",
    latex=r"P(S_n < (1 - \epsilon) \mu) \le e^{-\epsilon^2 \mu / 2}",
    hypotheses="S_n counts n independent events of chance q, so mu = nq.",
    formula=lambda n, q, epsilon: (1 - epsilon) * n * q,
    lower=True,
    failure=lambda n, q, epsilon: exp(-(epsilon**2) * n * q / 2),
    cases=cases(n=[200, 1000, 10_000], q=0.05, epsilon=[0.75, 0.35, 0.11]),
)
