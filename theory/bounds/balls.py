"""Chapters 5 to 7 of the dissertation: the spectrum of a ball of noisy data.

The predictions come from `Geometry`. The checks use one ball about a known point of a plane or a
sphere, and test rates only. "The model" cuts the ball first and adds the noise after.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy import exp, log, sqrt
from numpy.random import Generator

from theory import _sampling
from theory._sampling import Array, ball, covariance, embed, in_ball, noisy, norm, shows_dimension
from theory.bounds.rules import Always, Mean, Near, Rate
from theory.bounds.scales import Geometry, recentering_rate
from theory.bounds.statement import Statement, cases
from theory.caps import sphere_fraction, sphere_ssv

_BISECTIONS = 8  # places an edge within 3% in a range of a thousand
_PATCH = 1.5  # a plane's radius over rho: wide enough to hold every point that noise lets in


def _edge(good: Callable[[float], bool], inside: float, outside: float) -> float:
    """The value at which `good` turns false, by bisection of the logarithm."""
    for _ in range(_BISECTIONS):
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
    return _sampling.outward_shift(covariance(np.hstack([tangent, normal])), k)


def _model_error(rng: Generator, k: int, D: int, m: int, r: float, sigma: float) -> float:
    tangent, normal = sphere_ssv(k, r)
    truth = np.diag(np.concatenate([np.full(k, tangent), [normal], np.zeros(D - k - 1)]))
    return norm(covariance(noisy(rng, _sampling.cap(rng, m, k, r), D, sigma)) - truth)


def _model_bound(k: Array, D: Array, r: Array, sigma: Array, m: Array, t: Array) -> Array:
    sphere = Geometry.sphere(k=k)
    return sphere.covariance_error(r, D=D, sigma=sigma, epsilon=sphere.sampling_error(m=m, t=t))


def _points_needed(rng: Generator, k: int, D: int, r: float, sigma: float) -> float:
    points = noisy(rng, _sampling.cap(rng, 100 * k, k, r), D, sigma)
    return _edge(lambda m: shows_dimension(points[: round(m)], k), len(points), k)


def _least_scale(rng: Generator, k: int, D: int, m: int, sigma: float) -> float:
    """The least radius of a flat ball of m points at which the model's k-th gap is the largest."""
    # The first k columns and a triangle with the others' inner products keep the whole spectrum.
    clean, noise = ball(rng, m, k), rng.standard_normal((m, D))
    if D - k > m:
        noise = np.hstack([noise[:, :k], np.linalg.cholesky(noise[:, k:] @ noise[:, k:].T)])
    clean, guess = embed(clean, noise.shape[1]), sqrt(k + D / m)
    return sigma * _edge(lambda rho: shows_dimension(rho * clean + noise, k), 30 * guess, guess / 3)


def _greatest_scale(rng: Generator, k: int, D: int, n: int, R: float, sigma: float) -> float:
    """Where observed balls stop showing k; 0 if the least that Theorem 11 admits does not."""
    X = noisy(rng, R * _sampling.sphere(rng, n, k + 1), D, sigma)

    def good(rho: float) -> bool:
        return shows_dimension(in_ball(X, X[0], sqrt(rho**2 + 2 * sigma**2 * D)), k)

    least = sigma * sqrt(D)
    return _edge(good, least, 2.5 * R) if good(least) else 0


def _theorem_11_high(
    k: Array, D: Array, n: Array, R: Array, sigma: Array, t: Array, C: Array
) -> Array:
    """For the ball with rho = R, which is in the middle of the range."""
    m, r = n * np.vectorize(sphere_fraction)(k.astype(int), 1), sqrt(R**2 + 2 * sigma**2 * D)
    return Geometry.sphere(k=k, R=R).theorem_11(r, D=D, sigma=sigma, m=m, t=t, C=C).high


def _two_balls(
    rng: Generator, k: int, D: int, m: int, r: float, sigma: float
) -> tuple[Array, Array]:
    """From one noisy plane: the observed ball of radius r, and the model's ball of radius rho."""
    rho = sqrt(r**2 - 2 * sigma**2 * D)
    clean = _PATCH * rho * ball(rng, round(m * _PATCH**k), k)
    X, center = noisy(rng, clean, D, sigma), sigma * rng.standard_normal(D)
    return in_ball(np.vstack([center, X]), center, r), X[np.linalg.norm(clean, axis=1) <= rho]


def _recentering_error(rng: Generator, k: int, D: int, m: int, r: float, sigma: float) -> float:
    observed, model = _two_balls(rng, k, D, m, r, sigma)
    return norm(covariance(observed) - covariance(model))


_ASSUMED = "Section 5.1's hypotheses hold, and the ball expects m points."
_ROOM = {"D > k": lambda k, D: k < D}
_ON_SPHERE = _ROOM | {"r <= 2, the unit sphere's diameter": lambda r: r <= 2}
_PLANE = _ROOM | {"r**2 > 2 sigma**2 D": lambda r, sigma, D: r**2 > 2 * sigma**2 * D}
_SMALL_PLANE = {"k <= 6": lambda k: k <= 6, "m >= 20": lambda m: m >= 20}
_NOISY = {"sigma > 0": lambda sigma: sigma > 0}
_RANGE = (
    r"\max\left(\frac{\sigma \sqrt D \lambda_{\max}^2 \epsilon}{\lambda_{\min}^2 f},"
    r" \frac{\sigma \sqrt k}{\lambda_{\min} \sqrt f}\right) \lesssim \rho \lesssim"
    r" \frac{\lambda_{\min}^2 f}{\lambda_{\max} \kappa}"
)
_MARGIN = r"f = 1 - (\delta^2 + \lambda_{\max}^2 \epsilon) / \lambda_{\min}^2"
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
        k=[1, 3, 3], r=[0.1, 0.3, 0.55], lambda_min=0.6, lambda_max=[0.6, 0.7, 0.7], kappa=1
    ),
    draws=50,
    rule=Always(),
)

model_covariance = Statement(
    name="model_covariance",
    source="Dissertation, Proposition 8",
    title="Covariance error of the model",
    latex=_ERROR + _EPSILON,
    hypotheses=f"{_ASSUMED} Here it is a cap of the unit sphere; see Geometry.covariance_error.",
    formula=_model_bound,
    requires=_ON_SPHERE,
    experiment=_model_error,
    cases=cases(k=[5, 5, 5, 1], D=8, m=[50, 200, 800, 50], r=0.05, sigma=0.0005, t=0.3),
    draws=40,
    rule=Rate(),
    as_printed={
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
    requires=_ON_SPHERE,
    experiment=_points_needed,
    cases=cases(k=[2, 5, 10, 20], D=24, r=0.8, sigma=0.01, t=1),
    draws=30,
    rule=Rate(),
)

model_scales = Statement(
    name="model_scales",
    source="Dissertation, Proposition 8",
    title="Least good scale of the model",
    latex=rf"{_RANGE}, \quad {_MARGIN}, \quad {_EPSILON}",
    hypotheses=f"{_ASSUMED} In that range the model's k-th gap is the largest. {_LOWER_END}",
    formula=lambda k, D, m, sigma, t: (
        Geometry.plane(k=k).proposition_8(D=D, sigma=sigma, m=m, t=t).low
    ),
    requires=_ROOM,
    experiment=_least_scale,
    experiment_requires=_NOISY | {"m >= 10 k": lambda k, m: m >= 10 * k},
    cases=cases(k=3, D=[20, 20, 400, 3200], m=[80, 640, 80, 80], sigma=0.1, t=0.25),
    draws=16,
    rule=Rate(),
)

rescaling = Statement(
    name="rescaling",
    source="Dissertation, section 5.2",
    title="Tangent SSV of an observed ball",
    latex=r"\lambda^2 \approx \frac{\rho^2}{k + 2} + \sigma^2, \quad \rho^2 = r^2 - 2 \sigma^2 D",
    hypotheses="A noisy k-plane, and a ball of radius r about a noisy point of it. D is large.",
    formula=lambda k, D, r, sigma: (r**2 - 2 * sigma**2 * D) / (k + 2) + sigma**2,
    requires=_PLANE,
    experiment_requires=_SMALL_PLANE,
    experiment=lambda rng, k, D, m, r, sigma: (
        _two_balls(rng, k, D, m, r, sigma)[0][:, :k].var(axis=0).mean()
    ),
    cases=cases(k=2, D=256, m=150, r=[0.9, 1, 1.5], sigma=1 / 32),
    draws=15,
    rule=Near(0.05),
    as_printed={
        "latex": r"\lambda^2 \approx \frac{\rho^2}{k + 2} + \sigma^2,"
        r" \quad \rho = r^2 - 2 \sigma^2 D",
        "formula": lambda k, D, r, sigma: (r**2 - 2 * sigma**2 * D) ** 2 / (k + 2) + sigma**2,
    },
)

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
    requires=_PLANE,
    experiment_requires=_SMALL_PLANE,
    experiment=_recentering_error,
    cases=cases(k=2, D=[16, 64, 256], m=2000, r=1, sigma=[1 / 8, 1 / 16, 1 / 32], v=1),
    draws=40,
    rule=Rate(),
)

main_theorem = Statement(
    name="main_theorem",
    source="Dissertation, Theorem 11",
    title="Greatest good scale",
    latex=rf"{_RANGE}, \quad {_MARGIN} - C \max(v^2 k \beta, \lambda_{{\max}}^2 \epsilon^2)"
    r" / \lambda_{\min}^2",
    hypotheses="Propositions 8 and 10 apply. In that range an observed ball's k-th gap is the"
    " largest. The check starts at the least scale admitted, rho = sigma sqrt(D), on a sphere of"
    " radius R with n points, and finds where the good scales end.",
    formula=_theorem_11_high,
    lower=True,
    requires=_ROOM,
    experiment=_greatest_scale,
    experiment_requires=_NOISY,
    cases=cases(
        k=[2, 2, 2, 3], D=30, n=1500, R=[1, 2, 4, 1], sigma=[0.1, 0.2, 0.4, 0.12], t=0.25, C=0.02
    ),
    draws=12,
    rule=Rate(),
)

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
    cases=cases(k=[1, 3, 10, 3], D=12, m=3000, sigma=[0.1, 0.1, 0.1, 0.4]),
    draws=4,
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
    cases=cases(k=3, D=[2000, 8000, 8000], m=[80, 80, 160], sigma=0.1, t=0.15),
    draws=6,
)

many_of_both = replace(
    many_points,
    name="many_of_both",
    source="Dissertation, Corollary 14",
    title="Least good scale with many of both",
    latex=r"\frac{\sigma \sqrt k}{\lambda_{\min} \sqrt f} \lesssim \rho \lesssim"
    r" \frac{\lambda_{\min}^2 f}{\lambda_{\max} \kappa}, \quad f = 1 - \delta^2/\lambda_{\min}^2",
    hypotheses=f"Theorem 11 applies, and m and D grow in a fixed ratio. {_LOWER_END}",
    cases=cases(k=3, D=[32, 64, 128], m=[256, 512, 1024], sigma=0.1),
    draws=6,
)

spherical_cap = Statement(
    name="spherical_cap",
    source="Dissertation, Lemma 19",
    title="Share of a sphere in a cap",
    latex=r"h(\pi/2 - t) \le e^{-(D - 2) t^2 / 2}",
    hypotheses="h(theta) is the share of the unit sphere of R^D within the angle theta of a pole.",
    formula=lambda D, t: exp(-(D - 2) * t**2 / 2),
    requires={"D >= 2": lambda D: D >= 2, "t <= pi/2": lambda t: t <= np.pi / 2},
    experiment=lambda rng, D, t: np.mean(_sampling.sphere(rng, 200, D)[:, 0] >= np.sin(t)),
    cases=cases(D=[2, 10, 100, 100], t=[0.1, 0.3, 0.1, 0.2]),
    draws=30,
    rule=Mean(),
)
