"""Section 9.1 and Appendices A and E: how far a spectrum moves when the data are disturbed."""

from dataclasses import replace

import numpy as np
from numpy import exp, log, sqrt
from numpy.random import Generator
from scipy.spatial.distance import pdist
from scipy.special import chdtri

from msvd._utils.sampling import frames, in_ball, on_sphere
from msvd._utils.types import Bools, Floats
from theory._sampling import covariance, eigenvalues, embed, norm, outward_shift
from theory.bounds import laws
from theory.bounds.design import SCALES, cases, geometric, one_at_a_time, sweep
from theory.bounds.rates import Rate
from theory.bounds.rules import Always, Tail
from theory.bounds.statement import Statement


def _bi_lipschitz_shift(rng: Generator, n: int, D: int, r: float, epsilon: float) -> float:
    """Blend the points with a random nonlinear image of them, as far as epsilon allows."""
    half = r * on_sphere(rng, n // 2, D) * rng.uniform(0.95, 1, (n // 2, 1))
    X = np.vstack([half, -half])
    image = r * np.tanh(X @ rng.standard_normal((D, D)) / r) * rng.exponential()
    share = epsilon / max(abs(pdist(image, "sqeuclidean") / pdist(X, "sqeuclidean") - 1).max(), 1)
    Y = np.hstack([sqrt(1 - share) * X, sqrt(share) * image])
    return abs(eigenvalues(Y - Y.mean(axis=0)) - eigenvalues(embed(X, 2 * D))).max()


def _projection_needed(rng: Generator, n: int, D: int, epsilon: float) -> int:
    """The dimension from which on a random projection keeps n orthonormal points' distances."""
    X = frames(rng, D, n).T  # the points, in a random basis
    gram, kept = np.eye(n), D
    for d in np.unique(np.geomspace(1, D, 150).astype(int))[-2::-1]:
        gram -= X[:, d:kept] @ X[:, d:kept].T
        squares = (np.diag(gram)[:, None] + np.diag(gram) - 2 * gram)[~np.eye(n, dtype=bool)]
        if abs(squares * D / (2 * d) - 1).max() > epsilon:
            break
        kept = d
    return kept


def _block_shift(rng: Generator, k: int, d: int, B: float, gap: float) -> float:
    above, below = (np.append(0, rng.exponential(gap, size - 1)) for size in (k, d))
    cross = rng.standard_normal((k, d))
    cross *= B / norm(cross)
    return outward_shift(np.block([[np.diag(gap + above), cross], [cross.T, np.diag(-below)]]), k)


def _removal_shift(points: Floats, removed: Bools) -> float:
    if removed.all():
        return norm(covariance(points))
    return norm(covariance(points) - covariance(points[~removed]))


def _cluster_removed(rng: Generator, n: int, D: int, M: float, epsilon: float) -> float:
    """The points removed lie about one pole and the rest about the other: the worst case."""
    removed = np.arange(n) < int(epsilon * n)
    poles = embed(np.where(removed, 1.0, -1.0)[:, None], D)
    blur = rng.random() ** 2
    return _removal_shift(M * ((1 - blur) * poles + blur * in_ball(rng, n, D)), removed)


def _count_ratio(rng: Generator, n: int, mass: float, q: float) -> float:
    in_a = rng.binomial(n, mass)
    return rng.binomial(in_a, q) / max(in_a, 1)


def _pole_removed(rng: Generator, n: int, mass: float, q: float, M: float) -> float:
    """B is the point M and the rest of A is the point -M, so that no variance is left."""
    share = _count_ratio(rng, n, mass, q)
    return 4 * M**2 * share * (1 - share)


def _noisiest_removed(
    rng: Generator, n: int, D: int, M: float, sigma: float, epsilon: float
) -> float:
    noise = rng.standard_normal((n, D))
    points = embed(M * rng.uniform(-1, 1, (n, 1)), D) + sigma * noise
    return _removal_shift(points, (noise**2).sum(axis=1) > chdtri(D, epsilon))


def _outlier_bound(
    n: Floats, D: Floats, M: Floats, sigma: Floats, epsilon: Floats, t: float = 1
) -> Floats:
    size = M**2 + sigma**2 * (D - sqrt(D) * log(epsilon))
    return t**2 * np.maximum(t / n, 1) * epsilon * size


bi_lipschitz = Statement(
    name="bi_lipschitz",
    source="Dissertation, Lemma 22",
    title="SSVs under a bi-Lipschitz map",
    latex=r"|\lambda_i^2(\mathrm{cov}\,X_n) - \lambda_i^2(\mathrm{cov}\,\Phi X_n)|"
    r" \le 2 \epsilon r^2",
    hypotheses="The points are centred, of norm at most r. The map, linear or not, changes their"
    " squared distances by factors within 1 +- epsilon.",
    formula=lambda epsilon, r: 2 * epsilon * r**2,
    experiment_requires={"n >= 2": lambda n: n >= 2},
    experiment=_bi_lipschitz_shift,
    cases=cases(n=12, D=[1, 2, 1], r=[100, 2, 0.01], epsilon=[0.01, 0.2, 0.2]),
    draws=100,
    rule=Always(),
)

bi_lipschitz_sharp = replace(
    bi_lipschitz,
    name="bi_lipschitz_sharp",
    source="The sharp form of Lemma 22",
    latex=bi_lipschitz.latex.replace(r"2 \epsilon", r"\epsilon"),
    formula=lambda epsilon, r: epsilon * r**2,
)

johnson_lindenstrauss = Statement(
    name="johnson_lindenstrauss",
    source="Dissertation, Example 23",
    title="Dimension that a projection needs",
    latex=r"d \ge \frac{4 \ln n + 2 \ln(1/p)}{\epsilon^2/2 - \epsilon^3/3}",
    hypotheses="A rescaled random projection of n points to that many dimensions keeps all squared"
    " distances within 1 +- epsilon, except with probability p.",
    formula=lambda n, epsilon, p: (4 * log(n) - 2 * log(p)) / (epsilon**2 / 2 - epsilon**3 / 3),
    failure=lambda p: p,
    experiment_requires={"2 <= n <= D": lambda n, D: (n >= 2) & (n <= D)},
    experiment=_projection_needed,
    cases=cases(
        n=[20, 50, 2, 10],
        D=[1500, 1500, 1500, 5000],
        epsilon=[0.5, 0.5, 0.2, 0.1],
        p=[0.1, 0.1, 1e-4, 0.1],
    ),
    draws=25,
    rule=Tail(),
    spare="the term epsilon^3 / 3",
    as_printed={
        "fault": "false claim",
        "latex": r"d \ge (4 \ln n + \ln(4/p^2)) / \epsilon^2",
        "formula": lambda n, epsilon, p: (4 * log(n) + log(4 / p**2)) / epsilon**2,
    },
)

wielandt = Statement(
    name="wielandt",
    source="Dissertation, Lemma 24",
    title="Push of an off-diagonal block",
    latex=r"0 \le \text{outward shift of each eigenvalue} \le \min(\|B\|, \|B\|^2/\Delta)",
    hypotheses="Symmetric blocks of sizes k and d, definite or not, have spectra a gap Delta apart."
    " B is the block that joins them.",
    formula=lambda B, gap: np.minimum(B, B**2 / gap),
    experiment=_block_shift,
    cases=cases(
        k=[1, 1, 1, 3, 3], d=[1, 1, 1, 4, 4], B=[0.001, 1000, 10, 0.3, 3], gap=[0.01, 1, 100, 1, 1]
    ),
    draws=50,
    rule=Always(),
)

wielandt_sharp = replace(
    wielandt,
    name="wielandt_sharp",
    source="The sharp form of Lemma 24",
    latex=r"0 \le \text{outward shift of each eigenvalue}"
    r" \le \frac{2 \|B\|^2}{\Delta + \sqrt{\Delta^2 + 4 \|B\|^2}}",
    formula=lambda B, gap: 2 * B**2 / (gap + sqrt(gap**2 + 4 * B**2)),
)

removing_points = Statement(
    name="removing_points",
    source="Dissertation, Lemma 25",
    title="Covariance after removing points",
    latex=r"\|\mathrm{cov}(X_n) - \mathrm{cov}(X_n \setminus E)\|"
    r" \le 4 \epsilon (4 + \epsilon) M^2",
    hypotheses="The points have norm at most M, and E is any share epsilon of them.",
    formula=lambda epsilon, M: 4 * epsilon * (4 + epsilon) * M**2,
    experiment=_cluster_removed,
    cases=cases(n=100, D=3, M=[0.01, 2, 100], epsilon=[0.02, 0.1, 0.5]),
    draws=100,
    rule=Always(),
)

removing_points_sharp = replace(
    removing_points,
    name="removing_points_sharp",
    source="The sharp form of Lemma 25",
    latex=removing_points.latex.replace(r"4 + \epsilon", r"1 - \epsilon"),
    formula=lambda epsilon, M: 4 * epsilon * (1 - epsilon) * M**2,
    requires={"epsilon <= 1/2": lambda epsilon: epsilon <= 0.5},
)

subset_count = Statement(
    name="subset_count",
    source="Dissertation, Lemma 26",
    title="Share of points in a small subset",
    latex=r"P\left(n_B > 4 v^2 \max(q, 1/m)\,n_A\right) \le e^{-t^2/8} + 2e^{-v^2 \max(qm, 1)/3}",
    hypotheses="A has the given mass, so it expects m = n mass >= t^2 of the n points. Its subset B"
    " has at most the share q of that mass, and v >= 1.",
    formula=lambda n, mass, q, v: 4 * v**2 * np.maximum(q, 1 / (n * mass)),
    failure=lambda n, mass, q, v, t: (
        exp(-(t**2) / 8) + 2 * exp(-(v**2) * np.maximum(q * n * mass, 1) / 3)
    ),
    requires={"n mass >= t**2": lambda n, mass, t: n * mass >= t**2},
    experiment=_count_ratio,
    cases=cases(
        n=[1000, 1000, 10_000, 10**6],
        mass=[0.2, 0.2, 0.2, 0.001],
        q=[0.002, 0.05, 0.01, 0.1],
        v=[3, 1, 1, 1],
        t=6,
    ),
    draws=1000,
    rule=Tail(),
    spare="the term 1/m, or the full power of v",
)

_SUBSET = {"n": 10**6, "mass": 0.5, "q": 0.01, "v": 2, "t": 5, "M": 1}

subset_covariance = replace(
    subset_count,
    name="subset_covariance",
    source="Dissertation, Lemma 26 (A.4)",
    title="Covariance without a small subset",
    latex=r"\|\mathrm{cov}(A_n) - \mathrm{cov}(A_n \setminus B_n)\| \le C v^2 \max(q, 1/m) M^2",
    hypotheses=f"{subset_count.hypotheses} A lies within M of the origin.",
    formula=lambda n, mass, q, v, M: v**2 * np.maximum(q, 1 / (n * mass)) * M**2,
    experiment=_pole_removed,
    sweeps=(
        *one_at_a_time(_SUBSET, M=SCALES, v=geometric(2, 2), n=geometric(4096, 4)),
        sweep(_SUBSET, q=geometric(1 / 64, 1 / 4), n=geometric(1024, 4)),
        sweep(_SUBSET, mass=geometric(1 / 4, 1 / 4), n=geometric(4096, 4)),
    ),
    draws=200,
    rule=Rate(),
    spare="the term 1/m",
)

_OUTLIERS = {"n": 128, "D": 2, "M": 1, "sigma": 1, "epsilon": 1 / 32, "t": 1}

removing_outliers = Statement(
    name="removing_outliers",
    source="Dissertation, Lemma 48",
    title="Covariance without the noisiest points",
    latex=r"P\left(\|\mathrm{cov}(\tilde X_n) - \mathrm{cov}(\tilde X_n \setminus E)\|"
    r" > C t^2 \max(t/n, 1)\,\epsilon \left(M^2 + \sigma^2 D + \sigma^2 \sqrt D \ln(1/\epsilon)"
    r"\right)\right) \le C e^{-ct}",
    hypotheses="The clean points have norm at most M. The noise has independent subgaussian"
    " coordinates of variance sigma^2. E holds the points whose noise is in its top share epsilon.",
    formula=_outlier_bound,
    failure=lambda t: exp(-t),
    requires={"epsilon >= 1/n": lambda n, epsilon: epsilon * n >= 1},
    experiment=_noisiest_removed,
    sweeps=(
        *one_at_a_time(
            _OUTLIERS,
            M=geometric(1 / 256, 16, 5),
            sigma=geometric(1 / 256, 16, 5),
            D=geometric(2, 3),
        ),
        sweep(_OUTLIERS, epsilon=geometric(1 / 8, 1 / 4), n=geometric(32, 4)),
    ),
    draws=100,
    rule=Rate(),
    untested="the dependence on t, whose far tail no simulation reaches",
)

outlier_cutoff = Statement(
    name="outlier_cutoff",
    source="A standard chi-square bound; compare Lemma 48",
    title="Squared length of the noise",
    latex=r"P\left(\|\eta\|^2 > \sigma^2 (D + 2 \sqrt{D \ln(1/\epsilon)} + 2 \ln(1/\epsilon))"
    r"\right) \le \epsilon",
    hypotheses="The noise is Gaussian, with deviation sigma in each of D coordinates.",
    formula=lambda D, sigma, epsilon: (
        sigma**2 * (D + 2 * sqrt(-D * log(epsilon)) - 2 * log(epsilon))
    ),
    failure=lambda epsilon: epsilon,
    exact=lambda failure, D, sigma: sigma**2 * laws.chi_square_quantile(D, failure),
    cases=cases(D=[1, 10, 100, 1000], sigma=[0.1, 0.1, 10, 10], epsilon=[1e-20, 0.02, 1e-6, 0.02]),
    rule=Tail(),
)
