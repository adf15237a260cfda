"""Appendix D of the dissertation: the norm of a product of independent random matrices."""

from dataclasses import replace

import numpy as np
from numpy import exp, log, sqrt
from numpy.random import Generator

from theory._sampling import Array, norm, signs
from theory.bounds.rules import Mean, Near, Rate, Tail
from theory.bounds.statement import Statement, cases


def _gaussian_product(rng: Generator, n: int, k: int, d: int) -> float:
    return norm(rng.standard_normal((k, n)) @ rng.standard_normal((n, d)))


def _projected(rng: Generator, n: int, k: int, d: int) -> float:
    """|BA| for a standard Gaussian A, and a B with k orthonormal rows."""
    B = np.linalg.qr(rng.standard_normal((n, k)))[0].T
    return norm(B @ rng.standard_normal((n, d)))


def _least_t_45(n: Array, k: Array, d: Array, c: Array) -> Array:
    """The two branches of the proposition meet where these two values are equal."""
    alpha = 2 * log(6) / c
    return 4 * np.maximum(sqrt(alpha / (1 + sqrt(k / d))), alpha * sqrt(d / n))


def _least_t_47(k: Array, d: Array, M: Array | float) -> Array:
    return M * sqrt(32 * log(6) / (1 + sqrt(k / d)))


def _failure_47(k: Array, d: Array, M: Array, t: Array) -> Array:
    return 2 * exp(-((sqrt(d) + sqrt(k)) ** 2) * t**2 / (32 * M**2))


_ORDERED = {"k <= d": lambda k, d: k <= d}
_TALL = {"k <= n": lambda k, n: k <= n}

subgaussian_product = Statement(
    name="subgaussian_product",
    source="Dissertation, Proposition 45",
    title="Product of two subgaussian matrices",
    latex=r"\|N_1^T N_2\| \le t \sqrt n (\sqrt k + \sqrt d) \text{ for } t \ge"
    r" 4 \max\left(\sqrt{\frac{\alpha}{1 + \sqrt{k/d}}}, \alpha \sqrt{d/n}\right)",
    hypotheses="N1 (n x k) and N2 (n x d) have independent centred entries of subgaussian moment 1,"
    " and alpha = 2 ln(6) / c. Failure is exponentially rare. The bound is taken at the least t.",
    formula=lambda n, k, d, c: _least_t_45(n, k, d, c) * sqrt(n) * (sqrt(k) + sqrt(d)),
    requires=_ORDERED,
    experiment=lambda rng, n, k, d: norm(signs(rng, k, n) @ signs(rng, n, d)) / 2,
    cases=cases(n=[400, 400, 1600, 1600], k=[8, 1, 1, 1], d=[8, 16, 128, 400], c=1),
    draws=10,
    rule=Rate(),
    as_printed={
        "latex": r"\|N_1^T N_2\| \le t \sqrt n (\sqrt k + \sqrt d) \text{ for } t \ge"
        r" 4 \sqrt{\frac{\alpha}{1 + \sqrt{d/k}}}",
        "formula": lambda n, k, d, c: (
            4 * sqrt(2 * log(6) / c / (1 + sqrt(d / k))) * sqrt(n) * (sqrt(k) + sqrt(d))
        ),
    },
)

mixed_product = Statement(
    name="mixed_product",
    source="Dissertation, Proposition 47",
    title="Any matrix times a subgaussian one",
    latex=r"P(\|BA\| > t \|B\| (\sqrt d + \sqrt k)) \le 2e^{-(\sqrt d + \sqrt k)^2 t^2 / 32M^2}"
    r" \text{ for } t^2 \ge \frac{32 M^2 \ln 6}{1 + \sqrt{k/d}}",
    hypotheses="B (k x n) has norm 1 and is independent of A (n x d), whose rows are independent"
    " and centred, with subgaussian moment M. The bound is taken at the least t.",
    formula=lambda k, d, M: _least_t_47(k, d, M) * (sqrt(d) + sqrt(k)),
    failure=lambda k, d, M: _failure_47(k, d, M, _least_t_47(k, d, M)),
    requires=_ORDERED,
    experiment_requires=_TALL,
    experiment=lambda rng, n, k, d, M: M / sqrt(2) * _projected(rng, n, k, d),
    cases=cases(n=10, k=5, d=400, M=[1, 4, 14]),
    draws=30,
    rule=Tail(),
    as_printed={
        "latex": r"P(\|BA\| > t \|B\| (\sqrt d + \sqrt k)) \le 2e^{-(\sqrt d + \sqrt k)^2 t^2"
        r" / 32M^2} \text{ for } t^2 \ge \frac{32 \ln 6}{1 + \sqrt{k/d}}",
        "formula": lambda k, d: _least_t_47(k, d, 1) * (sqrt(d) + sqrt(k)),
        "failure": lambda k, d, M: _failure_47(k, d, M, _least_t_47(k, d, 1)),
    },
)

mixed_gaussian_mean = Statement(
    name="mixed_gaussian_mean",
    source="Dissertation, Proposition 47, for Gaussians",
    title="Any matrix times a Gaussian one, in the mean",
    latex=r"E\,\|BA\| \le \|B\|_F + \|B\| \sqrt d",
    hypotheses="A (n x d) is standard Gaussian and independent of B, which here has k orthonormal"
    " rows. The bound is Gordon's and Chevet's.",
    formula=lambda k, d: sqrt(k) + sqrt(d),
    experiment_requires=_TALL,
    experiment=_projected,
    cases=cases(n=[20, 200, 50], k=[5, 5, 20], d=[20, 20, 100]),
    draws=50,
    rule=Mean(),
)

mixed_gaussian_tail = replace(
    mixed_gaussian_mean,
    name="mixed_gaussian_tail",
    title="Any matrix times a Gaussian one, in the tail",
    latex=r"P(\|BA\| > \|B\|_F + \|B\| (\sqrt d + t)) \le e^{-t^2/2}",
    formula=lambda k, d, t: sqrt(k) + sqrt(d) + t,
    failure=lambda t: exp(-(t**2) / 2),
    cases=cases(n=[20, 200, 50], k=[5, 5, 20], d=[20, 20, 100], t=2),
    rule=Tail(),
)

gaussian_product = Statement(
    name="gaussian_product",
    source="Dissertation, Proposition 45, for Gaussians",
    title="Product of two Gaussian matrices",
    latex=r"P(\|N_1^T N_2\| > (\sqrt n + \sqrt k + t)(\sqrt k + \sqrt d + t)) \le 2e^{-t^2/2}",
    hypotheses="N1 (n x k) and N2 (n x d) are independent and standard Gaussian.",
    formula=lambda n, k, d, t: (sqrt(n) + sqrt(k) + t) * (sqrt(k) + sqrt(d) + t),
    failure=lambda t: 2 * exp(-(t**2) / 2),
    experiment=_gaussian_product,
    cases=cases(n=[20, 100, 400], k=5, d=40, t=2.5),
    draws=50,
    rule=Tail(),
)

gaussian_product_size = replace(
    gaussian_product,
    name="gaussian_product_size",
    title="Typical product of two Gaussian matrices",
    latex=r"\|N_1^T N_2\| \approx \sqrt n (\sqrt k + \sqrt d)",
    hypotheses=f"{gaussian_product.hypotheses} n is much larger than k.",
    formula=lambda n, k, d: sqrt(n) * (sqrt(k) + sqrt(d)),
    failure=None,
    cases=cases(n=[100, 400, 400], k=[5, 5, 20], d=[100, 100, 50]),
    draws=20,
    rule=Near(0.08),
)
