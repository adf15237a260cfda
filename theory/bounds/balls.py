"""Chapters 5 to 7 of the dissertation: the spectrum of a ball of noisy data.

The predictions come from `Geometry`. The checks use one ball about a known point of a plane or a
sphere, and test rates only. "The model" cuts the ball first and adds the noise after.

The theorems assume t >= 1 and a sampling error of at most 1, so a ball needs thousands of points.
That puts some of their claims beyond simulation, and those statements are marked as untested.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy import exp, log, sqrt
from numpy.random import Generator
from scipy.special import betainc

from msvd._utils.noise import noise_shift
from msvd._utils.sampling import in_ball, on_sphere
from msvd._utils.types import Floats
from theory._sampling import (
    cap,
    covariance,
    cut_ball,
    eigenvalues,
    embed,
    gaps,
    noisy,
    norm,
    outward_shift,
    shows_dimension,
)
from theory.bounds import laws
from theory.bounds.design import SCALES, cases, geometric, one_at_a_time, sweep
from theory.bounds.rates import Rate
from theory.bounds.rules import Always, Mean, Near
from theory.bounds.scales import Geometry, recentering_rate
from theory.bounds.statement import Statement
from theory.caps import sphere_fraction, sphere_ssv

_EDGE_BISECTIONS = 8  # places an edge within 3% in a range of a thousand
_PATCH = 1.5  # a plane's radius over rho: wide enough to hold every point that noise lets in


def _edge(good: Callable[[float], bool], inside: float, outside: float) -> float:
    """The value at which `good` turns false, by bisection of the logarithm."""
    for _ in range(_EDGE_BISECTIONS):
        middle = sqrt(inside * outside)
        inside, outside = (middle, outside) if good(middle) else (inside, middle)
    return inside


def _cross_term_shift(
    rng: Generator, k: int, r: float, lambda_min: float, lambda_max: float, kappa: float
) -> float:
    """The normal part is as large as allowed, and follows the sign of a tangent direction."""
    half = rng.standard_normal((10 * k, k))
    frame = np.linalg.qr(np.vstack([half, -half]))[0] * sqrt(20 * k)
    tangent = frame * np.linspace(lambda_min, lambda_max, k) * r / sqrt(k)
    normal = np.sign(frame @ rng.standard_normal((k, 1))) * kappa * r**2 / sqrt(k)
    return outward_shift(covariance(np.hstack([tangent, normal])), k)


def _model_error(rng: Generator, k: int, D: int, m: int, r: float, sigma: float) -> float:
    tangent, normal = sphere_ssv(k, r)
    truth = np.diag(np.concatenate([np.full(k, tangent), [normal], np.zeros(D - k - 1)]))
    return norm(covariance(noisy(rng, cap(rng, m, k, r), D, sigma)) - truth)


def _model_bound(k: Floats, D: Floats, r: Floats, sigma: Floats, m: Floats, t: Floats) -> Floats:
    sphere = Geometry.sphere(k=k)
    return sphere.covariance_error(r, D=D, sigma=sigma, epsilon=sphere.sampling_error(m=m, t=t))


def _points_needed(rng: Generator, k: int, D: int, r: float, sigma: float) -> float:
    points = noisy(rng, cap(rng, 100 * k, k, r), D, sigma)
    return _edge(lambda m: shows_dimension(points[: round(m)], k), len(points), k)


def _least_scale(rng: Generator, k: int, D: int, m: int, sigma: float) -> float:
    """The least radius of a flat ball of m points at which the model's k-th gap is the largest."""
    # Rotating the points keeps the covariance, and confines the clean ones to the first k rows.
    clean = in_ball(rng, m, k)
    signal = embed(np.linalg.qr(clean - clean.mean(axis=0)).R, D)
    beside, rest = rng.standard_normal((k, D)), laws.gaussian_factor(rng, m - 1 - k, D)

    def good(rho: float) -> bool:
        return gaps(eigenvalues(np.vstack([rho * signal + beside, rest]))).argmax() == k - 1

    guess = sqrt(k + D / m)
    return sigma * _edge(good, 10 * guess, guess / 2)


def _greatest_scale(rng: Generator, k: int, n: int, R: float) -> float:
    """Where balls on a clean sphere stop showing k. Spare coordinates would add only zeros."""
    X = R * on_sphere(rng, n, k + 1)
    return _edge(lambda r: shows_dimension(cut_ball(X, X[0], r), k), R / 2, 2 * R)


def _theorem_11_high(
    k: Floats, D: Floats, n: Floats, R: Floats, sigma: Floats, t: Floats, C: Floats
) -> Floats:
    """For the ball with rho = R, which is in the middle of the range."""
    m, r = n * np.vectorize(sphere_fraction)(k.astype(int), 1), sqrt(R**2 + noise_shift(sigma, D))
    return Geometry.sphere(k=k, R=R).theorem_11(r, D=D, sigma=sigma, m=m, t=t, C=C).high


def _two_balls(
    rng: Generator, k: int, D: int, m: int, r: float, sigma: float
) -> tuple[Floats, Floats]:
    """From one noisy plane: the observed ball of radius r, and the model's ball of radius rho."""
    rho = sqrt(r**2 - noise_shift(sigma, D))
    clean = _PATCH * rho * in_ball(rng, round(m * _PATCH**k), k)
    X, center = noisy(rng, clean, D, sigma), sigma * rng.standard_normal(D)
    return cut_ball(np.vstack([center, X]), center, r), X[np.linalg.norm(clean, axis=1) <= rho]


def _recentering_error(rng: Generator, k: int, D: int, m: int, r: float, sigma: float) -> float:
    observed, model = _two_balls(rng, k, D, m, r, sigma)
    return norm(covariance(observed) - covariance(model))


_ASSUMED = "Section 5.1's hypotheses hold, and the ball expects m points."
_SPARE_DIRECTION = {"D > k": lambda k, D: k < D}
_ON_SPHERE = _SPARE_DIRECTION | {"r <= 2, the unit sphere's diameter": lambda r: r <= 2}
_ABOVE_NOISE = _SPARE_DIRECTION | {
    "r**2 > 2 sigma**2 D": lambda r, sigma, D: r**2 > 2 * sigma**2 * D
}
_SMALL_PLANE = {"k <= 6": lambda k: k <= 6, "m >= 20": lambda m: m >= 20}
_NOISY = {"sigma > 0": lambda sigma: sigma > 0}
_LARGE_T = {"t >= 1": lambda t: t >= 1}
_TAILS = "the dependence on t, whose far tail no simulation reaches"
_RANGE = (
    r"\max\left(\frac{\sigma \sqrt D \lambda_{\max}^2 \epsilon}{\lambda_{\min}^2 f},"
    r" \frac{\sigma \sqrt k}{\lambda_{\min} \sqrt f}\right) \lesssim \rho \lesssim"
    r" \frac{\lambda_{\min}^2 f}{\lambda_{\max} \kappa}"
)
_MARGIN_LATEX = r"f = 1 - (\delta^2 + \lambda_{\max}^2 \epsilon) / \lambda_{\min}^2"
_EPSILON = r"\epsilon = \frac{6 t^2}{\lambda_{\max}} \sqrt{\frac{2k \ln 2k}{m}}"
_ERROR = (
    r"\|\mathrm{cov}\,X_{z,r} - \mathrm{cov}\,\tilde X_{n,z,r}\| \lesssim \frac{\kappa^2 r^4}{k}"
    r" + \theta_\epsilon + \sigma^2 + \min\left(w, \frac{k w^2}{\lambda_{\min}^2 r^2"
    r" - \kappa^2 r^4 - k \theta_\epsilon}\right), \quad"
    r" w = \frac{\lambda_{\max} \kappa r^3}{k} + v_\epsilon, \quad "
)
_LOWER_END = "The check finds the lower end, in the model on a plane."

geometric_cross_terms = Statement(
    name="geometric_cross_terms",
    source="Dissertation, Lemma 16",
    title="Push of tangent-normal cross terms",
    latex=r"0 \le \text{outward shift of each SSV} \le \min\left(\frac{\kappa^2 \lambda_{\max}^2"
    r" r^4}{k (\lambda_{\min}^2 - \kappa^2 r^2)}, \frac{\lambda_{\max} \kappa r^3}{k}\right)",
    hypotheses="The hypotheses (5.1) hold, and r < lambda_min / kappa.",
    formula=lambda k, r, lambda_min, lambda_max, kappa: np.minimum(
        kappa**2 * lambda_max**2 * r**4 / (k * (lambda_min**2 - kappa**2 * r**2)),
        lambda_max * kappa * r**3 / k,
    ),
    requires={
        "kappa r < lambda_min <= lambda_max": lambda r, kappa, lambda_min, lambda_max: (
            (kappa * r < lambda_min) & (lambda_min <= lambda_max)
        )
    },
    experiment=_cross_term_shift,
    cases=cases(
        k=[1, 3, 3, 1, 1, 20],
        r=[0.1, 0.3, 0.55, 1000, 0.001, 0.1],
        lambda_min=[0.6, 0.6, 0.6, 0.01, 100, 0.6],
        lambda_max=[0.6, 0.7, 0.7, 0.01, 100, 0.6],
        kappa=[1, 1, 1, 1e-6, 1e4, 1],
    ),
    draws=20,
    rule=Always(),
)

_CAP = {"k": 1, "D": 4, "m": 1024, "r": 1e-4, "sigma": 0, "t": 1}

model_covariance = Statement(
    name="model_covariance",
    source="Dissertation, Proposition 8",
    title="Covariance error of the model",
    latex=_ERROR + _EPSILON,
    hypotheses=f"{_ASSUMED} Here it is a cap of the unit sphere; see Geometry.covariance_error.",
    formula=_model_bound,
    requires=_ON_SPHERE | _LARGE_T,
    experiment=_model_error,
    sweeps=(
        sweep(_CAP, m=geometric(1024, 4, 3)),
        sweep(_CAP, r=geometric(1e-2, 1 / 4)),
        sweep(_CAP, sigma=geometric(0.01, 4)),
        sweep(_CAP, k=[1, 2, 4], D=[2, 4, 8], m=[1024, 4096, 16_384]),
    ),
    draws=30,
    rule=Rate(),
    untested=_TAILS,
    as_printed={
        "fault": "edge case",
        "latex": _ERROR + _EPSILON.replace(r"\ln 2k", r"\ln k"),
        "formula": lambda k, D, r, sigma, m, t: _model_bound(
            k, D, r, sigma, m, t * (log(k) / log(2 * k)) ** 0.25
        ),
    },
)

model_sample_size = Statement(
    name="model_sample_size",
    source="Dissertation, Proposition 8",
    title="Points that a ball needs",
    latex=r"\epsilon \le 1 \iff m \ge 72 t^4 k \ln(2k) / \lambda_{\max}^2",
    hypotheses="Section 5.1's hypotheses hold, and r is a good scale. The check counts the points"
    " from which on the k-th gap is the largest, in the model on a cap of the unit sphere.",
    formula=lambda k, t: Geometry.sphere(k=k).sampling_error(m=1, t=t) ** 2,
    requires=_ON_SPHERE | _LARGE_T,
    experiment=_points_needed,
    sweeps=(
        sweep(
            {"k": 2, "D": 3, "r": 0.5, "sigma": 0.001, "t": 1}, k=geometric(4, 2), D=geometric(8, 2)
        ),
    ),
    draws=15,
    rule=Rate(),
    untested=_TAILS,
)

_FLAT = {"k": 2, "D": 8, "m": 4096, "sigma": 1, "t": 1}

model_scales = Statement(
    name="model_scales",
    source="Dissertation, Proposition 8",
    title="Least good scale of the model",
    latex=rf"{_RANGE}, \quad {_MARGIN_LATEX}, \quad {_EPSILON}",
    hypotheses=f"{_ASSUMED} In that range the model's k-th gap is the largest. {_LOWER_END}",
    formula=lambda k, D, m, sigma, t: (
        Geometry.plane(k=k).proposition_8(D=D, sigma=sigma, m=m, t=t).low
    ),
    requires=_SPARE_DIRECTION | _LARGE_T,
    experiment=_least_scale,
    experiment_requires=_NOISY | {"m >= 10 k": lambda k, m: m >= 10 * k},
    sweeps=(
        *one_at_a_time(_FLAT, sigma=SCALES, m=geometric(2048, 2, 3)),
        sweep(_FLAT, k=[2, 4, 8], D=[4, 8, 16], m=[4096, 8192, 16_384]),
        sweep(_FLAT, D=[8, 16, 32], m=[2048, 4096, 8192]),
    ),
    draws=16,
    rule=Rate(),
    untested=f"{_TAILS}; and the first term, which counts only if D is far above m",
)

rescaling = Statement(
    name="rescaling",
    source="A consequence of (5.3) in the dissertation",
    title="Tangent SSV of an observed ball",
    latex=r"\lambda^2 \approx \frac{\rho^2}{k + 2} + \sigma^2, \quad \rho^2 = r^2 - 2 \sigma^2 D",
    hypotheses="A noisy k-plane, and a ball of radius r about a noisy point of it. D is large.",
    formula=lambda k, D, r, sigma: (r**2 - 2 * sigma**2 * D) / (k + 2) + sigma**2,
    requires=_ABOVE_NOISE,
    experiment_requires=_SMALL_PLANE,
    experiment=lambda rng, k, D, m, r, sigma: (
        _two_balls(rng, k, D, m, r, sigma)[0][:, :k].var(axis=0).mean()
    ),
    cases=cases(
        k=[2, 2, 1, 4, 1],
        D=[128, 128, 64, 64, 128],
        m=150,
        r=[0.9, 15, 0.1, 1.5, 1],
        sigma=[0.044, 0.44, 0.001, 0.03, 0.05],
    ),
    draws=15,
    rule=Near(0.05),
)

_NOISY_PLANE = {"k": 2, "D": 16, "m": 1000, "r": 1, "sigma": 1 / 8, "v": 1}

recentering = Statement(
    name="recentering",
    source="Dissertation, Proposition 10",
    title="Observed ball against the model",
    latex=r"\|\mathrm{cov}\,\widetilde{X_{n,\tilde z,r}} - \mathrm{cov}\,\tilde X_{n,z,\rho}\|"
    r" \lesssim v^2 \max(\beta, 1/m)\,r^2, \quad \beta = \frac{\xi k}{\sqrt D} \left(1 + v^2 \xi"
    r" + \sqrt{\ln \frac{D}{\xi^2 k^2} - k \ln(1 - 2\xi^2)}\right)",
    hypotheses=f"{_ASSUMED} D is at least of order k^3, and xi = sigma sqrt(D) / r lies from"
    " sqrt(ln(D) / D) to 1 / sqrt(3). The check uses a plane.",
    formula=lambda k, D, m, r, sigma, v: (
        v**2 * np.maximum(recentering_rate(r, k=k, D=D, sigma=sigma, v=v), 1 / m) * r**2
    ),
    requires=_ABOVE_NOISE,
    experiment_requires=_SMALL_PLANE,
    experiment=_recentering_error,
    sweeps=(
        sweep(_NOISY_PLANE, D=[16, 32, 64], sigma=[0.5 / sqrt(D) for D in (16, 32, 64)]),
        sweep(_NOISY_PLANE, r=[1 / 4, 1, 4], sigma=[1 / 32, 1 / 8, 1 / 2]),
    ),
    draws=60,
    rule=Rate(),
    untested="the dependence on k, which needs D of order k^3, and on v",
)

_CLEAN_SPHERE = {"k": 1, "D": 30, "n": 4096, "R": 1, "sigma": 0, "t": 1, "C": 1}

main_theorem = Statement(
    name="main_theorem",
    source="Dissertation, Theorem 11",
    title="Greatest good scale",
    latex=rf"{_RANGE}, \quad {_MARGIN_LATEX} - C \max(v^2 k \beta, \lambda_{{\max}}^2 \epsilon^2)"
    r" / \lambda_{\min}^2",
    hypotheses="Propositions 8 and 10 apply. In that range an observed ball's k-th gap is the"
    " largest. The check finds where the good scales end on a sphere of radius R with n points,"
    " without noise, which the theorem allows.",
    formula=_theorem_11_high,
    lower=True,
    requires=_SPARE_DIRECTION | _LARGE_T,
    experiment=_greatest_scale,
    experiment_requires={"sigma = 0": lambda sigma: sigma == 0},
    sweeps=one_at_a_time(
        _CLEAN_SPHERE, R=[1 / 4, 1, 4], D=[30, 120, 480], n=[4096, 16_384, 65_536]
    ),
    draws=3,
    rule=Rate(),
    untested="any noise, since the hypotheses then need over 10,000 points in a ball and over 1000"
    " coordinates; and the dependence on k and t",
)

_FULL = {"k": 2, "D": 8, "m": 2048, "sigma": 1}

many_points = replace(
    model_scales,
    name="many_points",
    source="Dissertation, Corollary 12",
    title="Least good scale with many points",
    latex=r"\frac{\sigma \sqrt k}{\lambda_{\min} \sqrt f} \lesssim \rho \lesssim"
    r" \frac{\lambda_{\min}^2 f}{\lambda_{\max} \kappa}, \quad"
    r" f = 1 - (\delta^2 + C v^2 k \beta) / \lambda_{\min}^2",
    hypotheses=f"Theorem 11 applies, and m is large. {_LOWER_END} The model has no beta, so C = 0.",
    formula=lambda k, sigma: Geometry.plane(k=k).corollary_14(sigma=sigma).low,
    requires=_SPARE_DIRECTION,
    sweeps=(
        *one_at_a_time(_FULL, sigma=SCALES, m=geometric(512, 4, 3)),
        sweep(_FULL, k=[2, 8, 32], D=[4, 16, 64]),
    ),
    untested="",
)

many_dimensions = replace(
    model_scales,
    name="many_dimensions",
    source="Dissertation, Corollary 13",
    title="Least good scale in many dimensions",
    latex=r"\frac{\sigma \sqrt D \lambda_{\max}^2 \epsilon}{\lambda_{\min}^2 f} \lesssim \rho"
    r" \lesssim \frac{\lambda_{\min}^2 f}{\lambda_{\max} \kappa}, \quad"
    r" f = 1 - (\delta^2 + \lambda_{\max}^2 \epsilon (1 + C \epsilon)) / \lambda_{\min}^2",
    hypotheses=f"Theorem 11 applies, and D is large. {_LOWER_END}",
    formula=lambda k, D, m, sigma, t: (
        Geometry.plane(k=k).corollary_13(D=D, sigma=sigma, m=m, t=t).low
    ),
    sweeps=one_at_a_time(_FLAT, sigma=SCALES),
    untested="the limit itself, since D must be far above m, and m in the thousands",
)

many_of_both = replace(
    many_points,
    name="many_of_both",
    source="Dissertation, Corollary 14",
    title="Least good scale with many of both",
    latex=r"\frac{\sigma \sqrt k}{\lambda_{\min} \sqrt f} \lesssim \rho \lesssim"
    r" \frac{\lambda_{\min}^2 f}{\lambda_{\max} \kappa}, \quad f = 1 - \delta^2/\lambda_{\min}^2",
    hypotheses=f"Theorem 11 applies, and m and D grow in a fixed ratio. {_LOWER_END}",
    sweeps=(
        *one_at_a_time({**_FULL, "m": 64}, sigma=SCALES),
        sweep(_FULL, D=[16, 32, 64], m=[128, 256, 512]),
        sweep(_FULL, k=[2, 8, 32], D=[4, 16, 64], m=[64, 256, 1024]),
    ),
    draws=100,
)

spherical_cap = Statement(
    name="spherical_cap",
    source="Dissertation, Lemma 19",
    title="Share of a sphere in a cap",
    latex=r"h(\pi/2 - t) \le e^{-(D - 2) t^2 / 2}",
    hypotheses="h(theta) is the share of the unit sphere of R^D within the angle theta of a pole.",
    formula=lambda D, t: exp(-(D - 2) * t**2 / 2),
    requires={"D >= 2": lambda D: D >= 2, "t <= pi/2": lambda t: t <= np.pi / 2},
    exact=lambda _, D, t: betainc((D - 1) / 2, (D - 1) / 2, (1 - np.sin(t)) / 2),
    cases=cases(D=[2, 10, 100, 10_000, 100], t=[0.1, 1.5, 0.001, 0.01, 0.5]),
    rule=Mean(),
    spare="the 2 in D - 2",
)
