"""Appendix D of the dissertation: the norm of a product of independent random matrices."""

from dataclasses import replace

import numpy as np
from numpy import exp, log, sqrt
from numpy.random import Generator

from msvd._utils.types import Floats
from theory._sampling import norm
from theory.bounds import laws
from theory.bounds.design import cases, geometric, sweep
from theory.bounds.rates import Rate
from theory.bounds.rules import Mean, Near, Tail
from theory.bounds.statement import Statement


def _gaussian_product(rng: Generator, n: int, k: int, d: int) -> float:
    """|N1'N2|. A rotation of the n rows makes N1 triangular, and leaves N2 Gaussian."""
    factor = laws.gaussian_factor(rng, n, k)
    return norm(factor.T @ laws.gaussian_factor(rng, d, len(factor)).T)


def _projected(rng: Generator, k: int, d: int) -> float:
    """|BA| for a standard Gaussian A and a B with k orthonormal rows: BA is Gaussian too."""
    return sqrt(k * laws.wishart(rng, k, d)[0])


def _least_t_45(n: Floats, k: Floats, d: Floats, c: Floats) -> Floats:
    """The two branches of the proposition meet where these two values are equal."""
    alpha = 2 * log(6) / c
    return 4 * np.maximum(sqrt(alpha / (1 + sqrt(k / d))), alpha * sqrt(d / n))


def _least_t_47(k: Floats, d: Floats, M: Floats | float) -> Floats:
    return M * sqrt(32 * log(6) / (1 + sqrt(k / d)))


def _failure_47(k: Floats, d: Floats, M: Floats, t: Floats) -> Floats:
    return 2 * exp(-((sqrt(d) + sqrt(k)) ** 2) * t**2 / (32 * M**2))


_ORDERED = {"k <= d": lambda k, d: k <= d}
_MANY_ROWS = {"n": 10**6, "k": 1, "d": 16, "c": 1}

subgaussian_product = Statement(
    name="subgaussian_product",
    source="Dissertation, Proposition 45",
    title="Product of two subgaussian matrices",
    latex=r"\|N_1^T N_2\| \le t \sqrt n (\sqrt k + \sqrt d) \text{ for } t \ge"
    r" 4 \max\left(\sqrt{\frac{\alpha}{1 + \sqrt{k/d}}}, \alpha \sqrt{d/n}\right)",
    hypotheses="N1 (n x k) and N2 (n x d) have independent centred entries of subgaussian moment 1,"
    " and alpha = 2 ln(6) / c. Failure is exponentially rare. The check takes the least t,"
    " and the mean for Gaussian entries.",
    formula=lambda n, k, d, c: _least_t_45(n, k, d, c) * sqrt(n) * (sqrt(k) + sqrt(d)),
    requires=_ORDERED,
    experiment_requires={"c = 1, since c is a constant and no parameter": lambda c: c == 1},
    experiment=lambda rng, n, k, d: _gaussian_product(rng, n, k, d) / 2,
    sweeps=(
        sweep(_MANY_ROWS, n=geometric(256, 4)),
        sweep(_MANY_ROWS, d=geometric(16, 4), n=geometric(256, 4)),
        sweep({**_MANY_ROWS, "n": 2}, k=geometric(8, 3), d=geometric(8, 3)),
    ),
    draws=20,
    rule=Rate(),
    as_printed={
        "fault": "misprint",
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
    experiment=lambda rng, k, d, M: M / sqrt(2) * _projected(rng, k, d),
    cases=cases(k=[5, 5, 1, 200], d=[400, 400, 10_000, 200], M=[0.001, 14, 1000, 1]),
    draws=10,
    rule=Tail(),
    as_printed={
        "fault": "false claim",
        "latex": r"P(\|BA\| > t \|B\| (\sqrt d + \sqrt k)) \le 2e^{-(\sqrt d + \sqrt k)^2 t^2"
        r" / 32M^2} \text{ for } t^2 \ge \frac{32 \ln 6}{1 + \sqrt{k/d}}",
        "cases": cases(k=5, d=400, M=[1, 4, 14]),
        "formula": lambda k, d: _least_t_47(k, d, 1) * (sqrt(d) + sqrt(k)),
        "failure": lambda k, d, M: _failure_47(k, d, M, _least_t_47(k, d, 1)),
    },
)

mixed_gaussian_mean = Statement(
    name="mixed_gaussian_mean",
    source="Gordon and Chevet; compare Proposition 47",
    title="Any matrix times a Gaussian one, in the mean",
    latex=r"E\,\|BA\| \le \|B\|_F + \|B\| \sqrt d",
    hypotheses="A (n x d) is standard Gaussian and independent of B, which here has k orthonormal"
    " rows.",
    formula=lambda k, d: sqrt(k) + sqrt(d),
    experiment=_projected,
    cases=cases(k=[1, 5, 100, 20], d=[100, 5, 1, 100]),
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
    exact=lambda failure, k, d: (
        sqrt(laws.chi_square_quantile(k * d, failure)) if min(k, d) == 1 else None
    ),
    cases=cases(k=[1, 1, 100, 20, 1], d=[1, 100, 1, 100, 100], t=[16, 2, 2, 2, 0.1]),
    rule=Tail(),
)

gaussian_product = Statement(
    name="gaussian_product",
    source="A standard Gaussian bound; compare Proposition 45",
    title="Product of two Gaussian matrices",
    latex=r"P(\|N_1^T N_2\| > (\sqrt n + \sqrt k + t)(\sqrt k + \sqrt d + t)) \le 2e^{-t^2/2}",
    hypotheses="N1 (n x k) and N2 (n x d) are independent and standard Gaussian.",
    formula=lambda n, k, d, t: (sqrt(n) + sqrt(k) + t) * (sqrt(k) + sqrt(d) + t),
    failure=lambda t: 2 * exp(-(t**2) / 2),
    experiment=_gaussian_product,
    cases=cases(
        n=[10_000, 10_000, 1, 10_000, 400, 1],
        k=[100, 1, 400, 1, 1, 1],
        d=[1, 400, 400, 1, 1, 1],
        t=[2.5, 2.5, 2.5, 4, 4, 4],
    ),
    draws=300,
    rule=Tail(),
    spare="the t in the first factor",
)

gaussian_product_size = replace(
    gaussian_product,
    name="gaussian_product_size",
    title="Typical product of two Gaussian matrices",
    latex=r"\|N_1^T N_2\| \approx \sqrt n (\sqrt k + \sqrt d)",
    hypotheses=f"{gaussian_product.hypotheses} n is much larger than k.",
    formula=lambda n, k, d: sqrt(n) * (sqrt(k) + sqrt(d)),
    failure=None,
    cases=cases(n=[400, 10_000, 10_000], k=[5, 40, 40], d=[100, 100, 10]),
    draws=20,
    rule=Near(0.08),
    spare="",
)
