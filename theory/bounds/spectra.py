"""Section 3.2 of the dissertation: the spectra of random matrices, in the limit and before it."""

from dataclasses import replace

import numpy as np
from numpy import exp, log, sqrt
from numpy.random import Generator
from scipy.linalg import eigvalsh_tridiagonal
from scipy.special import gammaincinv

from msvd._utils.types import Floats
from theory import random_matrices
from theory._sampling import eigenvalues
from theory.bounds import concentration, laws
from theory.bounds.design import cases, geometric, one_at_a_time, sweep
from theory.bounds.rates import Rate
from theory.bounds.rules import Near, Quantile, Tail
from theory.bounds.statement import Statement


def _wigner_spectrum(rng: Generator, n: int) -> Floats:
    """Of a symmetric matrix of signs, since the law does not need Gaussian entries."""
    return np.linalg.eigvalsh(laws.signs(rng, n, n) / sqrt(4 * n))  # reads one triangle


def _gue_top(rng: Generator, n: int) -> float:
    """Householder steps make a GUE matrix tridiagonal, with these independent entries."""
    diagonal, beside = rng.standard_normal(n), sqrt(rng.standard_gamma(np.arange(1, n)))
    top = eigvalsh_tridiagonal(diagonal, beside, select="i", select_range=(n - 1, n - 1))
    return top[0] / sqrt(4 * n)


def _sparse_spread(failure: float, n: int, M: float) -> float:
    """For a column of variance 1 that is 0 or +-M, whose squares follow a binomial count."""
    return laws.binomial_quantile(abs(M * sqrt(laws.shares(n)) - 1), 1 / M**2, failure)


def _spiked_top(rng: Generator, n: int, D: int, strength: float) -> float:
    return eigenvalues(rng.standard_normal((n, D)) * sqrt(1 + strength * np.eye(1, D)))[0]


_WIGNER = "W is symmetric and n x n, with independent centred entries of variance 1/(4n)."
_WISHART = "X is n x D with independent standard Gaussian entries."
_ROWS = "X is n x D with independent, isotropic, subgaussian rows."
_GAUSSIAN_ROWS = f"{_ROWS} They are Gaussian here, so C = 1 and c = 1/2."
_BOUNDED_ROWS = "X is n x D with independent isotropic rows of norm at most M."
_LONG_ENOUGH = {"M >= sqrt(D), as isotropy implies": lambda M, D: sqrt(D) <= M}

semicircle = Statement(
    name="semicircle",
    source="Dissertation, section 3.2.1",
    title="Semicircle law",
    latex=r"\frac1n \#\{\lambda_i(W) \le x\} \to \int_{-1}^x \frac2\pi \sqrt{1 - u^2}\,du",
    hypotheses=_WIGNER,
    formula=lambda x: random_matrices.semicircle_cdf(x),
    experiment=lambda rng, n, x: np.mean(_wigner_spectrum(rng, n) <= x),
    cases=cases(n=100, x=[-0.7, -0.3, 0, 0.3, 0.7]),
    draws=20,
    rule=Near(0.02),
)

wigner_top = replace(
    semicircle,
    name="wigner_top",
    title="Top eigenvalue of a Wigner matrix",
    latex=r"\lambda_{\max}(W) \to 1",
    hypotheses=f"{_WIGNER} They have a fourth moment.",
    formula=lambda n: np.ones_like(n),
    experiment=lambda rng, n: _wigner_spectrum(rng, n)[-1],
    cases=cases(n=[150, 300]),
    draws=8,
    rule=Near(0.04),
)

wigner_edge = Statement(
    name="wigner_edge",
    source="Dissertation, section 3.2.1",
    title="Tracy-Widom law for the GUE",
    latex=r"2 n^{2/3} (\lambda_{\max}(W) - 1) \to TW_2",
    hypotheses="W is n x n from the Gaussian unitary ensemble, with entries of variance 1/(4n).",
    formula=lambda n, p: 1 + random_matrices.tracy_widom_quantile(p, beta=2) / (2 * n ** (2 / 3)),
    failure=lambda p: 1 - p,
    experiment=_gue_top,
    cases=cases(n=100, p=[0.1, 0.5, 0.9]),
    draws=2000,
    rule=Quantile(0.02),
    as_printed={
        "fault": "misprint",
        "latex": r"n^{2/3} (\lambda_{\max}(W) - 1) \to TW_2",
        "formula": lambda n, p: 1 + random_matrices.tracy_widom_quantile(p, beta=2) / n ** (2 / 3),
    },
)

marchenko_pastur = Statement(
    name="marchenko_pastur",
    source="Dissertation, section 3.2.2",
    title="Marchenko-Pastur law",
    latex=r"\frac1D \#\{\lambda_i(X^T X/n) \le x\} \to \int_a^x"
    r" \frac{n \sqrt{(b - u)(u - a)}}{2 \pi D u}\,du, \quad a, b = (1 \mp \sqrt{D/n})^2",
    hypotheses=f"{_WISHART} If D > n, the share 1 - n/D at zero is added.",
    formula=lambda n, D, x: random_matrices.marchenko_pastur_cdf(x, D / n),
    experiment=lambda rng, n, D, x: np.mean(laws.wishart(rng, n, D) <= x),
    cases=cases(n=[200, 200, 200, 50, 50], D=[50, 50, 50, 100, 100], x=[0.6, 1, 1.8, 1, 4]),
    draws=20,
    rule=Near(0.02),
)

bulk_top = replace(
    marchenko_pastur,
    name="bulk_top",
    title="Upper edge of the bulk",
    latex=r"\lambda_{\max}(X^T X/n) \to (1 + \sqrt{D/n})^2",
    hypotheses=_WISHART,
    formula=lambda n, D: random_matrices.marchenko_pastur_edges(D / n)[1],
    experiment=lambda rng, n, D: laws.wishart(rng, n, D)[0],
    cases=cases(n=[2000, 800, 200], D=[100, 200, 800]),
    draws=12,
    rule=Near(0.04),
)

bulk_bottom = replace(
    bulk_top,
    name="bulk_bottom",
    title="Lower edge of the bulk",
    latex=r"\lambda_{\min(n, D)}(X^T X/n) \to (1 - \sqrt{D/n})^2",
    formula=lambda n, D: random_matrices.marchenko_pastur_edges(D / n)[0],
    experiment=lambda rng, n, D: laws.wishart(rng, n, D)[min(n, D) - 1],
    rule=Near(0.05),
)

johnstone = Statement(
    name="johnstone",
    source="Dissertation, section 3.2.2",
    title="Tracy-Widom law for a covariance",
    latex=r"\frac{\lambda_{\max}(X^T X) - u^2}{u\,(1/\sqrt{n-1} + 1/\sqrt D)^{1/3}} \to TW_1,"
    r" \quad u = \sqrt{n-1} + \sqrt D",
    hypotheses=_WISHART,
    formula=lambda n, D, p: random_matrices.noise_edge(n, D, p),
    failure=lambda p: 1 - p,
    experiment=lambda rng, n, D: laws.wishart(rng, n, D)[0],
    cases=cases(n=80, D=20, p=[0.1, 0.5, 0.9]),
    draws=2000,
    rule=Quantile(0.03),
)

spike = Statement(
    name="spike",
    source="Baik and Silverstein (2006), cited in the 2009 paper",
    title="Where a spike lands",
    latex=r"\lambda_{\max}(X^T X/n) \to (1 + \theta)\left(1 + \frac{D}{n\theta}\right),"
    r" \quad \theta = \max(\text{strength}, \sqrt{D/n})",
    hypotheses="X is n x D and Gaussian, with variance 1 + strength in one direction, else 1.",
    formula=lambda n, D, strength: random_matrices.spike_location(strength, D / n),
    experiment=_spiked_top,
    cases=cases(n=320, D=80, strength=[0.2, 1, 2, 4]),
    draws=20,
    rule=Near(0.04),
)

_ONE_COLUMN = {"n": 262_144, "D": 1, "t": 2}

subgaussian_rows = Statement(
    name="subgaussian_rows",
    source="Dissertation, Theorem 3",
    title="Spectrum of subgaussian rows",
    latex=r"\max_i |\sqrt{\lambda_i(X^T X/n)} - 1| \le C \sqrt{D/n} + t/\sqrt n",
    hypotheses=f"{_ROWS} The failure probability is 2 exp(-c t^2); c = 1/2 is taken. The"
    " check's rows are 0 or +-sqrt(2) if D = 1, for their exact tails, and else Gaussian.",
    formula=lambda n, D, t: (sqrt(D) + t) / sqrt(n),
    failure=lambda t: 2 * exp(-(t**2) / 2),
    experiment=lambda rng, n, D: abs(sqrt(laws.wishart(rng, n, D)) - 1).max(),
    exact=lambda failure, n, D: _sparse_spread(failure, n, sqrt(2)) if D == 1 else None,
    sweeps=one_at_a_time(
        _ONE_COLUMN, n=geometric(1024, 4), t=concentration.FAR_TAILS, D=[16, 64, 256]
    ),
    draws=30,
    rule=Rate(),
)

subgaussian_rows_top = replace(
    subgaussian_rows,
    name="subgaussian_rows_top",
    title="Top eigenvalue of subgaussian rows",
    latex=r"P(\lambda_{\max}(X^T X/n) > (1 + u)^2) \le 2e^{-ct^2}, \quad"
    r" u = C \sqrt{D/n} + t/\sqrt n",
    hypotheses=_GAUSSIAN_ROWS,
    formula=lambda n, D, t: (1 + (sqrt(D) + t) / sqrt(n)) ** 2,
    experiment=lambda rng, n, D: laws.wishart(rng, n, D)[0],
    exact=lambda failure, n, D: laws.chi_square_quantile(n, failure) / n if D == 1 else None,
    cases=cases(n=[400, 100, 20, 20], D=[10, 25, 180, 1], t=[3, 3, 3, 16]),
    sweeps=(),
    draws=50,
    rule=Tail(),
)

subgaussian_rows_bottom = replace(
    subgaussian_rows_top,
    name="subgaussian_rows_bottom",
    title="Bottom eigenvalue of subgaussian rows",
    latex=r"P(\lambda_{\min}(X^T X/n) < (1 - u)_+^2) \le 2e^{-ct^2}, \quad"
    r" u = C \sqrt{D/n} + t/\sqrt n",
    formula=lambda n, D, t: np.maximum(1 - (sqrt(D) + t) / sqrt(n), 0) ** 2,
    lower=True,
    experiment=lambda rng, n, D: laws.wishart(rng, n, D)[-1],
    exact=lambda failure, n, D: 2 * gammaincinv(n / 2, failure) / n if D == 1 else None,
    cases=cases(n=[400, 100, 20, 1000], D=[10, 25, 180, 1], t=[3, 3, 3, 16]),
    as_printed={
        "fault": "edge case",
        "latex": r"P(\lambda_{\min}(X^T X/n) < (1 - u)^2) \le 2e^{-ct^2}",
        "formula": lambda n, D, t: (1 - (sqrt(D) + t) / sqrt(n)) ** 2,
    },
)

_SPARSE = {"n": 65_536, "D": 1, "M": 2, "p": 0.1}

bounded_rows = Statement(
    name="bounded_rows",
    source="Dissertation, Theorem 4",
    title="Spectrum of bounded rows",
    latex=r"P\left(\max_i |\sqrt{\lambda_i(X^T X/n)} - 1| > tM/\sqrt n\right) \le 2D e^{-ct^2}",
    hypotheses=f"{_BOUNDED_ROWS} t is set so that the right side is p when c = 1.",
    formula=lambda n, D, M, p: sqrt(log(2 * D / p)) * M / sqrt(n),
    failure=lambda p: p,
    requires=_LONG_ENOUGH,
    experiment_requires={"M > 1": lambda M: M > 1},
    experiment=lambda rng, n, D, M: abs(sqrt(laws.coordinate_spectrum(rng, n, D, M)) - 1).max(),
    exact=lambda failure, n, D, M: _sparse_spread(failure, n, M) if D == 1 else None,
    sweeps=(
        *one_at_a_time(_SPARSE, n=geometric(1024, 4), M=geometric(2, 2), p=geometric(1e-2, 1e-4)),
        sweep(_SPARSE, D=geometric(4, 4), M=geometric(2, 2)),
    ),
    draws=200,
    rule=Rate(),
)

bounded_rows_bottom = replace(
    bounded_rows,
    name="bounded_rows_bottom",
    title="Bottom eigenvalue of bounded rows",
    latex=r"P(\lambda_{\min}(X^T X/n) < (1 - tM/\sqrt n)_+^2) \le 2D e^{-ct^2}",
    hypotheses=f"{_BOUNDED_ROWS} The matrix Chernoff bound gives c = 1/2.",
    formula=lambda n, M, t: np.maximum(1 - t * M / sqrt(n), 0) ** 2,
    lower=True,
    failure=lambda D, t: 2 * D * exp(-(t**2) / 2),
    experiment=lambda rng, n, D, M: laws.coordinate_spectrum(rng, n, D, M).min(),
    exact=None,
    cases=cases(n=[20_000, 2000, 40], D=49, M=7, t=5),
    sweeps=(),
    rule=Tail(),
    as_printed={
        "fault": "edge case",
        "latex": r"P(\lambda_{\min}(X^T X/n) < (1 - tM/\sqrt n)^2) \le 2n e^{-ct^2}",
        "formula": lambda n, M, t: (1 - t * M / sqrt(n)) ** 2,
        "failure": lambda n, t: 2 * n * exp(-(t**2) / 2),
    },
)

matrix_chernoff_bottom = replace(
    bounded_rows_bottom,
    name="matrix_chernoff_bottom",
    source="The matrix Chernoff inequality; compare Theorem 4",
    title="Matrix Chernoff bound, lower tail",
    latex=r"P(\lambda_{\min}(X^T X/n) < 1 - \epsilon) \le D e^{-\epsilon^2 n / 2M^2}",
    hypotheses=_BOUNDED_ROWS,
    formula=lambda epsilon: 1 - epsilon,
    failure=lambda n, D, M, epsilon: D * exp(-(epsilon**2) * n / (2 * M**2)),
    cases=cases(n=[3000, 12_000, 75_000], D=49, M=7, epsilon=[0.5, 0.25, 0.1]),
    as_printed={},
)

matrix_chernoff_top = replace(
    matrix_chernoff_bottom,
    name="matrix_chernoff_top",
    title="Matrix Chernoff bound, upper tail",
    latex=r"P(\lambda_{\max}(X^T X/n) > 1 + \epsilon) \le D e^{-\epsilon^2 n / 3M^2}",
    formula=lambda epsilon: 1 + epsilon,
    lower=False,
    failure=lambda n, D, M, epsilon: D * exp(-(epsilon**2) * n / (3 * M**2)),
    experiment=lambda rng, n, D, M: laws.coordinate_spectrum(rng, n, D, M).max(),
)
