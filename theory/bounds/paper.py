"""Section 3.1 of the 2009 paper: the spectrum of a noisy plane.

``X`` is ``n`` points of a k-plane, and ``N1`` and ``N2`` are the noise along it and across it.
"""

from dataclasses import replace

import numpy as np
from numpy import sqrt
from numpy.random import Generator

from msvd._utils.types import Floats
from theory._sampling import eigenvalues, gaps, noisy, norm
from theory.bounds import laws
from theory.bounds.design import cases
from theory.bounds.rules import Mean, Near, Tail
from theory.bounds.statement import Statement


def _singular_value_spread(rng: Generator, n: int, D: int) -> float:
    return abs(sqrt(n * laws.wishart(rng, n, D)) - sqrt(n)).max()


def _scalar_spread(failure: float) -> float:
    """For one Gaussian entry. In a tail this far, only its size can stray from 1 by enough."""
    return laws.gaussian_quantile(failure) - 1


def _noise_spectrum(rng: Generator, n: int, d: int, sigma: float) -> Floats:
    return sigma**2 * laws.wishart(rng, n, d)


def _plane(n: int, k: int, s_max: float) -> Floats:
    """Gaussian noise has no preferred basis, so this stands for any round sample of a plane."""
    return sqrt(n) * s_max * np.eye(n, k)


def _gaps(rng: Generator, n: int, k: int, d: int, sigma: float, s_max: float) -> Floats:
    return gaps(eigenvalues(noisy(rng, _plane(n, k, s_max), k + d, sigma)))


def _top(n: Floats, d: Floats, sigma: Floats) -> Floats:
    return sigma**2 * (1 + sqrt(d / n)) ** 2


def _bottom(n: Floats, d: Floats, sigma: Floats) -> Floats:
    return sigma**2 * np.maximum(1 - sqrt(d / n), 0) ** 2


def _along(n: Floats, k: Floats, sigma: Floats, s_max: Floats) -> Floats:
    return 2 * sigma * s_max * sqrt(k / n)


def _across(n: Floats, k: Floats, d: Floats, sigma: Floats, s_max: Floats) -> Floats:
    return sigma * (s_max + sqrt(_top(n, k, sigma))) * (sqrt(k / n) + sqrt(d / n))


_NOISE = "N1 (n x k) and N2 (n x d) are independent Gaussian noise of deviation sigma."
_PLANE = f"{_NOISE} X (n x k) is independent of them, with singular values s_max sqrt(n)."
_APART = f"{_PLANE} The plane's spectrum lies above the noise's. c1 = 1 and c2 = 1 + sqrt(k/n)."
_TALL = {"n >= k": lambda n, k: n >= k}
_SEPARATED = _TALL | {
    "s_max**2 > sigma**2 (1 + sqrt(d/n))**2": lambda n, d, sigma, s_max: (
        s_max**2 > _top(n, d, sigma)
    )
}
_SHAPES = cases(
    n=[50, 200, 400, 50],
    k=[5, 2, 20, 40],
    d=[100, 45, 20, 2],
    sigma=[0.1, 1e-4, 1e4, 0.1],
    s_max=[0.4, 2e-4, 4e4, 20],
)

_GAP_SHAPES = (*_SHAPES, *cases(n=[20_000, 400], k=2, d=[2, 400], sigma=1, s_max=2.1))

gaussian_singular_values = Statement(
    name="gaussian_singular_values",
    source="2009 paper, Theorem 31 (1)",
    title="Spread of Gaussian singular values",
    latex=r"P\left(\max_i |s_i(Y) - \sqrt n| > \sqrt D + t\right) \le 2e^{-t^2/2}",
    hypotheses="Y is n x D with n >= D, and has independent standard Gaussian entries.",
    formula=lambda D, t: sqrt(D) + t,
    failure=lambda t: 2 * np.exp(-(t**2) / 2),
    requires={"n >= D": lambda n, D: n >= D},
    experiment=_singular_value_spread,
    exact=lambda failure, n, D: _scalar_spread(failure) if n == D == 1 and failure < 0.04 else None,
    cases=cases(n=[20, 200, 2000, 1], D=[5, 50, 100, 1], t=[2.5, 2.5, 2.5, 16]),
    draws=100,
    rule=Tail(),
)

gaussian_largest_mean = replace(
    gaussian_singular_values,
    name="gaussian_largest_mean",
    source="2009 paper, Theorem 31 (2)",
    title="Mean largest singular value",
    latex=r"E\,s_{\max}(Y) \le \sqrt n + \sqrt D",
    formula=lambda n, D: sqrt(n) + sqrt(D),
    failure=None,
    experiment=lambda rng, n, D: sqrt(n * laws.wishart(rng, n, D)[0]),
    exact=None,
    cases=cases(n=[20, 100, 200], D=[5, 20, 50]),
    draws=40,
    rule=Mean(),
)

gaussian_smallest_mean = replace(
    gaussian_largest_mean,
    name="gaussian_smallest_mean",
    title="Mean smallest singular value",
    latex=r"E\,s_{\min}(Y) \ge \sqrt n - \sqrt D",
    formula=lambda n, D: sqrt(n) - sqrt(D),
    lower=True,
    experiment=lambda rng, n, D: sqrt(n * laws.wishart(rng, n, D)[-1]),
)

noise_top = Statement(
    name="noise_top",
    source="2009 paper, Lemma 32 (3), (4)",
    title="Top eigenvalue of the noise",
    latex=r"E\,\|N_2^T N_2\|/n \le \sigma^2 (1 + \sqrt{d/n})^2",
    hypotheses=f"{_NOISE} The same holds for N1, with k for d.",
    formula=_top,
    experiment=lambda rng, n, d, sigma: _noise_spectrum(rng, n, d, sigma)[0],
    cases=cases(n=[500, 200, 100, 25], d=[5, 20, 50, 100], sigma=[0.1, 10, 0.1, 0.1]),
    draws=30,
    rule=Mean(),
)

noise_bottom = replace(
    noise_top,
    name="noise_bottom",
    source="2009 paper, Lemma 32 (5)",
    title="Bottom eigenvalue of the noise",
    latex=r"E\,\lambda_{\min}(N_2^T N_2)/n \ge \sigma^2 (1 - \sqrt{d/n})_+^2",
    hypotheses=_NOISE,
    formula=_bottom,
    lower=True,
    experiment=lambda rng, n, d, sigma: _noise_spectrum(rng, n, d, sigma)[-1],
    as_printed={
        "fault": "edge case",
        "latex": r"E\,\lambda_{\min}(N_2^T N_2)/n \ge \sigma^2 (1 - \sqrt{d/n})^2",
        "formula": lambda n, d, sigma: sigma**2 * (1 - sqrt(d / n)) ** 2,
    },
)

tangent_cross_term = Statement(
    name="tangent_cross_term",
    source="2009 paper, Lemma 32 (6)",
    title="Plane against the noise along it",
    latex=r"E\,\|N_1^T X\|/n \le 2 c_1 \sigma s_{\max} \sqrt{k/n}",
    hypotheses=f"{_PLANE} For Gaussians c1 = 1.",
    formula=_along,
    requires=_TALL,
    experiment=lambda rng, n, k, sigma, s_max: (
        norm(sigma * rng.standard_normal((k, n)) @ _plane(n, k, s_max)) / n
    ),
    cases=cases(n=[50, 800], k=[20, 5], sigma=[0.01, 100], s_max=[100, 0.01]),
    draws=40,
    rule=Mean(),
)

normal_cross_term = replace(
    tangent_cross_term,
    name="normal_cross_term",
    source="2009 paper, Lemma 32 (7)",
    title="Noisy plane against the noise across it",
    latex=r"E\,\|N_2^T (X + N_1)\|/n \le W = \sigma (c_1 s_{\max} + c_2 \sigma)"
    r"(\sqrt{k/n} + \sqrt{d/n})",
    hypotheses=f"{_PLANE} c2 is taken as c1 (1 + sqrt(k/n)).",
    formula=_across,
    experiment=lambda rng, n, k, d, sigma, s_max: (
        norm(sigma * rng.standard_normal((d, n)) @ noisy(rng, _plane(n, k, s_max), k, sigma)) / n
    ),
    cases=cases(
        n=[200, 400, 50, 200],
        k=[2, 40, 2, 2],
        d=[100, 1, 20, 45],
        sigma=[0.01, 100, 100, 0.1],
        s_max=[100, 0.01, 0.01, 0.4],
    ),
)

tangent_gaps = Statement(
    name="tangent_gaps",
    source="2009 paper, Proposition 33, i < k",
    title="Gaps among tangent values",
    latex=r"E\,\tilde\Delta_i \le \Delta_i + 8 c_1 s_{\max} \sigma \sqrt{k/n}"
    r" + \sigma^2 (1 + \sqrt{k/n})^2 + W",
    hypotheses=f"{_APART} W is the bound of Lemma 32 (7), and the clean gaps are 0.",
    formula=lambda n, k, d, sigma, s_max: (
        4 * _along(n, k, sigma, s_max) + _top(n, k, sigma) + _across(n, k, d, sigma, s_max)
    ),
    requires=_SEPARATED | {"k >= 2": lambda k: k >= 2},
    experiment=lambda rng, n, k, d, sigma, s_max: _gaps(rng, n, k, d, sigma, s_max)[: k - 1].max(),
    cases=_GAP_SHAPES,
    draws=20,
    rule=Mean(),
    spare="any one term: the bound is ten times too large, and each covers for the others",
)

dimension_gap = replace(
    tangent_gaps,
    name="dimension_gap",
    source="2009 paper, Proposition 33, i = k",
    title="The k-th gap",
    latex=r"E\,\tilde\Delta_k \ge s_{\max}^2 - 4 c_1 s_{\max} \sigma \sqrt{k/n}"
    r" - \sigma^2 (1 + \sqrt{d/n})^2",
    hypotheses=_APART,
    formula=lambda n, k, d, sigma, s_max: (
        s_max**2 - 2 * _along(n, k, sigma, s_max) - _top(n, d, sigma)
    ),
    lower=True,
    requires=_SEPARATED,
    experiment=lambda rng, n, k, d, sigma, s_max: _gaps(rng, n, k, d, sigma, s_max)[k - 1],
    cases=(*_SHAPES, *cases(n=[100, 400], k=[50, 1], d=[1, 400], sigma=1, s_max=[20, 2.1])),
    rule=Mean(),
    spare="",
)

noise_gaps = replace(
    tangent_gaps,
    name="noise_gaps",
    source="2009 paper, Proposition 33, k < i < D",
    title="Gaps among noise values",
    latex=r"E\,\tilde\Delta_i \le W + 4 \sigma^2 \sqrt{d/n}",
    hypotheses=f"{_APART} W is the bound of Lemma 32 (7).",
    formula=lambda n, k, d, sigma, s_max: (
        _across(n, k, d, sigma, s_max) + 4 * sigma**2 * sqrt(d / n)
    ),
    requires=_SEPARATED | {"d >= 2": lambda d: d >= 2},
    experiment=lambda rng, n, k, d, sigma, s_max: _gaps(rng, n, k, d, sigma, s_max)[k:-1].max(),
    draws=60,
    spare="either term: the bound is far too large, and each covers for the other",
)

last_gap = replace(
    dimension_gap,
    name="last_gap",
    source="2009 paper, Proposition 33, i = D",
    title="The last gap",
    latex=r"E\,\tilde\Delta_D \approx \sigma^2 (1 - \sqrt{d/n})_+^2",
    formula=_bottom,
    lower=False,
    experiment=lambda rng, n, k, d, sigma, s_max: _gaps(rng, n, k, d, sigma, s_max)[-1],
    cases=cases(n=[50, 200, 400], k=5, d=[100, 45, 20], sigma=[0.1, 0.1, 10], s_max=[0.4, 0.4, 40]),
    rule=Near(0.05),
    as_printed={
        "fault": "misprint",
        "latex": r"E\,\tilde\Delta_D \approx \sigma^2 (1 + \sqrt{d/n})^2",
        "formula": _top,
    },
)
