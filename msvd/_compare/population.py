"""Compare spectra with a formula for endless data. The tolerance must cover the finite sample."""

import numpy as np

from msvd._compare.result import Comparison, without_scales
from msvd._compare.tails import height_variances
from msvd._compare.tolerance import (
    MAX_PAIRED_CENTERS,
    SSV_PRECISION,
    center_distances,
    shared_share,
    small_sample_bias,
    upper_deviation,
)
from msvd._compare.trial import Trial
from msvd._utils.expected import relative_variance
from msvd._utils.noise import noise_shift
from msvd._utils.precision import TINY
from msvd._utils.text import ssv_span
from msvd._utils.types import Floats, Ints

# The error laws are poor in a ball with fewer points than this, or than twice the SSVs compared.
MIN_BALL_POINTS = 20
MIN_BLURS = 2.0  # a squared radius counts once it is this many times its own blur by noise
# Tangent SSVs below this share of the largest belong to an edge, a corner or a crossing.
MIN_INTERIOR_RATIO = 0.75


def against_population(
    trial: Trial, k: int | None, sigma: float, noisy_centers: bool
) -> Comparison:
    """Group the SSVs that the formula makes equal, and measure each group's mean."""
    spectra, formula = trial.spectra, trial.formula
    # Half of the shift comes from the point's noise, and half from the centre's.
    variance = sigma**2 * (1 + noisy_centers)
    shift = noise_shift(sigma, spectra.centers.shape[1]) * (1 + noisy_centers) / 2
    squared = np.maximum(spectra.radii**2 - shift, 0)
    blur = np.sqrt(2 * variance) * np.sqrt(shift + 2 * squared)  # the sd of a squared distance
    radii = np.sqrt(squared) if sigma else spectra.radii
    used = trial.scales[(squared > MIN_BLURS * blur)[trial.scales]]
    if not used.size:
        return without_scales(
            "No radius is clear of the noise. Use larger radii, or a prediction that allows for "
            "the noise, such as theory.expected_ssv.",
            trial.margin,
        )
    k, entries = formula.layout(radii[used[0]], k)
    trial.check_width(len(entries))
    # A ball that was thinned gave its spectrum from fewer points than it holds.
    sizes = np.minimum(spectra.counts, spectra.largest_ball or spectra.counts)
    least = max(MIN_BALL_POINTS, 2 * len(entries))
    used = used[(sizes[:, used] >= least).any(axis=0)]
    if not used.size:
        obstacle = f"No ball holds {least} points. Use larger radii or more points."
        return without_scales(obstacle, trial.margin)

    clean, allowed = (values[:, entries] for values in trial.values(radii[used]))
    blurred = np.zeros_like(clean)
    if sigma:
        blurred = abs(clean - formula(np.sqrt((squared - blur)[used]))[:, entries])
        blurred += sigma**2 * (blur[used] / squared[used])[:, None]
    predicted = clean + sigma**2
    # At small scales the tangent SSVs come first, whatever the formula says of larger ones.
    start = np.argsort(np.lexsort((-predicted[0], np.arange(len(entries)) >= k)))
    groups = sorted(_equal_columns(predicted), key=lambda group: start[group[0]])
    first = [group[0] for group in groups]

    heights = height_variances(formula, radii[used], k, sigma**2)[:, entries]
    chance = trial.false_alarm / (len(used) * len(groups))
    apart = center_distances(spectra, shift * noisy_centers)
    measured, sampling = np.zeros((2, len(used), len(groups)))
    ranks = np.zeros(measured.shape, dtype=np.intp)
    places = start
    for row, j in enumerate(used):
        full = np.flatnonzero(sizes[:, j] >= least)
        m = sizes[full, j]
        ssv = spectra.ssv[full, j] * (m / (m - 1))[:, None]
        few = full[full < MAX_PAIRED_CENTERS]
        pairs = apart[np.ix_(few, few)]
        share = shared_share(pairs, radii[j], k, ssv[: len(few), 0]) if len(few) else 1.0
        balls = ssv, m, predicted[row], heights[row], groups, k, share, chance
        # Curves that cross trade places in the spectrum, but only if the data bear the crossing
        # out. A series that has broken down must not give its label to another SSV.
        by_size = np.argsort(np.argsort(-predicted[row], kind="stable"))
        mean, error = _measure(by_size, *balls)
        fits = abs(mean - predicted[row, first]) <= error + (allowed + blurred)[row, first]
        if fits[by_size[first] != places[first]].all():
            places = by_size
        else:
            mean, error = _measure(places, *balls)
        measured[row], sampling[row] = mean, error
        ranks[row] = [places[group].min() + 1 for group in groups]

    kinds = _kinds(clean, groups, k, whole=len(entries) == spectra.centers.shape[1])
    names = tuple(map(_name, kinds, ranks.T, map(len, groups)))
    signal = np.where(clean.any(axis=0), clean, predicted)
    return Comparison(
        names,
        spectra.radii[used],
        ranks,
        measured,
        predicted[:, first],
        signal[:, first],
        sampling,
        allowed[:, first],
        blurred[:, first],
        trial.margin,
    )


def _equal_columns(values: Floats) -> list[Ints]:
    equal = np.isclose(values[:, :, None], values[:, None], rtol=1e-9, atol=0).all(axis=0)
    first = equal.argmax(axis=0)
    return [np.flatnonzero(first == column) for column in np.unique(first)]


def _kinds(clean: Floats, groups: list[Ints], k: int, whole: bool) -> list[str]:
    """Noise is what the formula makes 0 or, in a whole spectrum, a floor shared by many SSVs."""
    floor = max((g for g in groups if g[0] >= k), key=len, default=groups[0])
    has_floor = whole and floor[0] >= k and len(floor) > 2 * k
    level = clean[:, floor[0]] if has_floor else np.zeros(len(clean))
    return [
        "tangent" if i < k else "curvature" if (abs(clean[:, i]) > level).any() else "noise"
        for i, *_ in groups
    ]


def _name(kind: str, ranks: Ints, size: int) -> str:
    spans = (ssv_span(rank - 1, rank - 1 + size) for rank in dict.fromkeys(ranks.tolist()))
    return f"{kind}: {', then '.join(spans)}"


def _measure(
    places: Ints,
    ssv: Floats,
    m: Ints,
    predicted: Floats,
    heights: Floats,
    groups: list[Ints],
    k: int,
    share: float,
    chance: float,
) -> tuple[Floats, Floats]:
    """Each group's mean over the balls of one scale, and the sampling part of its tolerance.

    `places` says where in a measured spectrum each predicted SSV is to be found, and `heights`
    is from `height_variances`.
    """
    count = 1 / np.mean(1 / m)
    per_ball = np.column_stack([ssv[:, places[group]].mean(axis=1) for group in groups])
    truth = np.r_[np.maximum(predicted, 0), ssv[:, len(predicted) :].mean(axis=0)]
    rounding = SSV_PRECISION * ssv[:, 0].mean() + TINY
    size = truth[[group[0] for group in groups]] + rounding
    variance = np.array([_variance(truth[:k] + rounding, heights, g) for g in groups]) / count
    # The balls may differ by more than the law allows, if the shape does or if they were thinned.
    seen = (per_ball / (per_ball.mean(axis=0) + rounding)).var(axis=0)
    error = np.sqrt(share * np.maximum(variance, seen))
    bias = [small_sample_bias(truth, group, k, count) for group in groups]
    return per_ball.mean(axis=0), size * upper_deviation(error, chance) + bias + rounding


def _variance(tangent: Floats, heights: Floats, group: Ints) -> float:
    """m times the relative variance of a group's mean, given the predicted tangent SSVs."""
    k = len(tangent)
    if group[0] >= k:
        return max(relative_variance(k, len(group), tangent=False), heights[group[0]])
    if tangent.min() >= MIN_INTERIOR_RATIO * tangent.max():
        return relative_variance(k, len(group), tangent=True)
    # The points do not fill a ball. At worst a direction is spanned by a few of them alone, and
    # their share is then about its SSV over the largest.
    return (relative_variance(k, 1, tangent=True) + 1) * tangent.max() / tangent[group[0]]
