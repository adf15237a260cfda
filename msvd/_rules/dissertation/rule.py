"""The published rule: Fig. 8.1 of Little (2011), made definite as in the authors' own program.

It is here to reproduce and teach the papers, so it keeps their failures. Five trials each sweep the
scales (`sweep`) and read the curves (`steps`); this module pools them. docs/published-rule.md
describes the rule and lists our choices.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.distance import pdist, squareform

from msvd._input.options import Options
from msvd._rules.dissertation.steps import (
    MIN_RUN,
    USABLE_POINTS_PER_DIMENSION,
    Reading,
    curves_of,
    highest_dominant_gap,
    read,
)
from msvd._rules.dissertation.sweep import sweep
from msvd._utils.neighbors import closest
from msvd._utils.noise import noise_shift, peel, without_noise
from msvd._utils.pca import principal_components
from msvd._utils.progress import track
from msvd._utils.types import Bools, Floats, Ints
from msvd.results import Estimate, Plateau, Profile, Spectra

N_TRIALS = 5  # as in the papers
QUORUM = 4  # trials that must agree; one may stray by chance
N_PROBES = 16  # the mean curves are then known to a quarter of the spread between balls
POINTWISE_PROBES = 500  # fixed, so that time is linear in n; other points take the nearest
MAX_SWEPT_POINTS = 4096  # all their distances are held at once, in 128 MiB
N_COMPONENTS = 100  # the papers' ambient dimension, so that their experiments are not projected
# With fewer points than this for each dimension in a ball, the rule takes spheres for cubes.
MIN_POINTS_FOR_FLAT = 20
# A tangent curve is at least this share of the top one. With 2 pi K points in a ball, sampling
# alone leaves the last tangent curve over 0.4 of it.
MIN_TANGENT_SHARE = 0.25
NOISE_PROBABILITY = 0.999  # the chance that pure noise stays under the edge that is drawn for it
MIN_NOISE_DIRECTIONS = 3  # one or two small variances are alike too easily to be called a floor


@dataclass(frozen=True, eq=False)
class Cloud:
    """The principal coordinates that the rule reads, and the noise that their variances show.

    `rank` directions stand above a floor of size `sigma`, which is None if there is no floor.
    `shift` is what that noise adds to a squared distance between the `points`. It filled
    `n_directions` directions of the input.
    """

    points: Floats
    rank: int
    sigma: float | None
    shift: float
    n_directions: int | None = None

    def sweeps(
        self, n_probes: int, rng: np.random.Generator, n_jobs: int | None = 1
    ) -> Iterator[Spectra]:
        """The sweep of each trial."""
        points = self.points[:MAX_SWEPT_POINTS]
        distance = squareform(pdist(points))
        for _ in range(N_TRIALS):
            yield sweep(points, distance, n_probes, rng, n_jobs)


def project(X: Any, max_dimension: int | None = None) -> Cloud:
    """Keep the leading principal components of distinct points that lie about the origin."""
    components, (n, D) = principal_components(X), X.shape
    variances = components.variances
    width = min(len(variances), max(N_COMPONENTS, 2 * (max_dimension or 0)))
    points = components.scores(width)
    if len(variances) < min(n - 1, D) and width == len(variances):
        # The other directions are exactly empty, and one column of zeros stands for them all.
        return Cloud(np.pad(points, [(0, 0), (0, 1)]), width, None, 0.0)
    variance, edge = peel(variances, n, components.width, NOISE_PROBABILITY)
    rank = int(np.argmax(variances <= edge))
    if not 0 < rank <= width - MIN_NOISE_DIRECTIONS:
        return Cloud(points, width, None, 0.0)
    sigma = float(np.sqrt(variance[rank]))
    noisy_directions = rank + variances[rank:width].sum() / sigma**2
    return Cloud(points, rank, sigma, float(noise_shift(sigma, noisy_directions)), components.width)


def estimate(X: Any, options: Options) -> Estimate:
    """The published estimate for a checked float64 array or CSR array of shuffled, distinct rows.

    `msvd.estimate(X, method="dissertation")` checks the input and calls this.
    """
    max_dimension = options.max_dimension
    cloud = project(X, max_dimension)
    sweeps = list(_trials(cloud, N_PROBES, options))
    readings = [read(curves_of(spectra)) for spectra in sweeps]
    answers = np.array([reading.dimension for reading in readings])
    found = int(answers.mean() + 0.5)
    typical = int(np.argmin(abs(answers - found)))
    spectra, reading = sweeps[typical], readings[typical]

    support = int(np.sum(answers == found))
    doubt = _doubt(cloud, reading, max_dimension)
    if not doubt and support < QUORUM:
        doubt = f"The {N_TRIALS} trials disagree: they give {', '.join(map(str, sorted(answers)))}."
    low, high = answers.min(), answers.max()
    if doubt:
        at_finest = highest_dominant_gap(reading.usable[:1])
        low, high = min(low, at_finest, max(found - 1, 1)), max(high, cloud.rank)
    limit = max_dimension or high
    dimension = int(min(found, limit))

    curves = curves_of(spectra)
    r_min, r_max = _good_scales(cloud, reading)
    votes = np.bincount(answers, minlength=found + 1) / N_TRIALS
    radii = without_noise(curves.radii, cloud.shift)
    # The papers' own real-valued answer is the mean over the trials.
    by_trial = np.array([_apparent(each, curves.radii) for each in sweeps])
    errors = by_trial.std(axis=0, ddof=1) / np.sqrt(N_TRIALS)
    return Estimate(
        dimension=dimension,
        reliable=not doubt,
        reason=doubt or _evidence(reading, support),
        interval=(int(min(low, limit)), int(min(high, limit))),
        sigma=cloud.sigma,
        good_scales=(float(r_min), float(r_max)),
        spectra=spectra,
        profile=Profile(radii, by_trial[typical], by_trial.mean(axis=0), errors),
        rank=max(cloud.rank, found),
        noise_shift=cloud.shift,
        n_duplicates=0,
        n_outliers=0,
        method="dissertation",
        probabilities=votes,
        probability=float(votes[dimension]),
        fractional_dimension=float(answers.mean()),
        standard_error=float(answers.std(ddof=1) / np.sqrt(N_TRIALS)),
        plateaus=(Plateau(dimension, float(r_min), float(r_max)),),
        n_directions=cloud.n_directions,
    )


def estimate_pointwise(X: Any, options: Options) -> tuple[Ints, Floats, Bools, Floats]:
    """The dimension, its share of the votes, the verdict and the good scales at each row.

    `msvd.estimate_pointwise(X, method="dissertation")` checks the input and calls this.
    """
    max_dimension = options.max_dimension
    cloud = project(X, max_dimension)
    answers, sound, good_scales = [], [], []
    for spectra in _trials(cloud, POINTWISE_PROBES, options):
        readings = [read(curves_of(spectra, i)) for i in range(len(spectra.centers))]
        owner, _ = closest(cloud.points, spectra.centers)
        answers.append(np.array([r.dimension for r in readings])[owner])
        sound.append(np.array([not _doubt(cloud, r, max_dimension) for r in readings])[owner])
        good_scales.append(np.array([_good_scales(cloud, r) for r in readings])[owner])
    median = np.argsort(answers, axis=0)[N_TRIALS // 2], np.arange(X.shape[0])
    dimension = np.array(answers)[median]
    support = np.sum((np.array(answers) == dimension) & sound, axis=0)
    dimension = dimension.clip(max=max_dimension)
    votes = np.mean(np.array(answers) == dimension, axis=0)
    return dimension, votes, support >= QUORUM, np.array(good_scales)[median]


def _trials(cloud: Cloud, n_probes: int, options: Options) -> Iterable[Spectra]:
    sweeps = cloud.sweeps(n_probes, options.rng, options.n_jobs)
    return track(sweeps, N_TRIALS, "trials" if options.progress else None)


def _apparent(spectra: Spectra, radii: Floats) -> Floats:
    """The highest dominant gap of one trial, at the given radii."""
    curves = curves_of(spectra)
    gaps = [highest_dominant_gap(curves[j : j + 1]) for j in range(len(curves.radii))]
    return np.interp(radii, curves.radii, gaps)


def _good_scales(cloud: Cloud, reading: Reading) -> Floats:
    """The ends of the good scales or, if there are none, of the usable ones."""
    radii = reading.good_scales if len(reading.good_scales) else reading.usable.radii
    return without_noise(radii[[0, -1]], cloud.shift)


def _doubt(cloud: Cloud, reading: Reading, max_dimension: int | None) -> str | None:
    """Why one trial's answer should not be trusted. The papers give no verdict; this is ours."""
    d = reading.dimension
    if len(reading.usable.radii) < MIN_RUN:
        return (
            f"There are too few points: under {MIN_RUN} usable scales have balls of the "
            f"{USABLE_POINTS_PER_DIMENSION * reading.bound:.0f} points that the rule asks for."
        )
    if max_dimension and d > max_dimension:
        return f"The gaps point to dimension {d}, above max_dimension={max_dimension}."
    if reading.bound < cloud.rank:
        return (
            f"The highest dominant gap follows SSV {reading.bound}, but {cloud.rank} directions or "
            "more stand above any noise, so that gap may describe only the cloud's outline."
        )
    if reading.bound - d > d * (d + 1) // 2:
        return (
            f"SSVs {d + 1} to {reading.bound} were put down to curvature, but in dimension {d} it "
            f"fills at most {d * (d + 1) // 2} of them at small scales."
        )
    finest = reading.usable.values[0]
    if finest[d - 1] < MIN_TANGENT_SHARE * finest[0]:
        return f"SSV {d} is faint at the finest usable scale, so the dimension may be lower there."
    if d == reading.bound and reading.usable.counts[-1] < MIN_POINTS_FOR_FLAT * d:
        return (
            f"There are too few points to tell whether SSV {d} is tangent or curvature: the "
            f"largest usable balls hold {reading.usable.counts[-1]:.0f}."
        )
    if not len(reading.good_scales):
        return f"The gap after SSV {d} is strongly dominant at no usable scale."
    return None


def _evidence(reading: Reading, support: int) -> str:
    d = reading.dimension
    rest = "the SSVs after it grow like curvature" if d < reading.bound else "no signal follows"
    return f"In {support} of {N_TRIALS} trials, a dominant gap follows SSV {d}, and {rest}."
