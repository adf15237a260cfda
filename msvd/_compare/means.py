"""Compare spectra with a prediction of their means, which allows for noise and a finite sample."""

import numpy as np

from msvd._compare.result import Comparison, without_scales
from msvd._compare.tolerance import (
    MAX_PAIRED_CENTERS,
    SSV_PRECISION,
    center_distances,
    shared_share,
    upper_deviation,
)
from msvd._compare.trial import Trial
from msvd._utils.expected import Scatter
from msvd._utils.noise import without_noise
from msvd._utils.precision import TINY
from msvd._utils.text import ssv_span
from msvd._utils.types import Floats, Ints

# The prediction is tested where the mean ball holds so many points, and twice the dimension.
MIN_MEAN_POINTS = 50
# The prediction's own relative error is allowed ERROR_FLOOR + ERROR_RATE / sqrt(points in a ball).
# That is 6.5% at 100 points; benchmarks/expected_accuracy.py finds under 4% for a curvature SSV.
ERROR_FLOOR, ERROR_RATE = 0.005, 0.6
KINDS = ("tangent", "curvature", "noise")


def against_means(trial: Trial) -> Comparison:
    """Compare the means of the tangent, curvature and noise SSVs, over all distinct balls."""
    spectra, radii = trial.spectra, trial.spectra.radii[trial.scales]
    table, allowed = trial.values(radii)
    trial.check_width(table.shape[1])
    scatter: Scatter = table.scatter  # type: ignore[attr-defined]
    # A table was made for all the radii, and a function is asked for just those in use.
    rows = trial.scales if trial.formula.fixed else np.arange(len(radii))
    if rows.max() >= len(scatter.center):
        raise ValueError("Compute the prediction at spectra.radii, in one call.")
    edges = np.minimum([0, scatter.k, scatter.k + scatter.curved, np.inf], table.shape[1])
    spans = {g: slice(int(edges[g]), int(edges[g + 1])) for g in np.flatnonzero(np.diff(edges))}

    def group_means(ssv: Floats) -> Floats:
        # Spectra hold only min(n, D) SSVs. The others are 0, so divide by a group's full size.
        sums = [np.asarray(ssv)[:, s].sum(axis=1) / (s.stop - s.start) for s in spans.values()]
        return np.column_stack(sums)

    least = max(MIN_MEAN_POINTS, 2 * scatter.k)
    counts = spectra.counts[:, trial.scales].mean(axis=0)
    kept = np.flatnonzero(counts >= least)
    if not kept.size:
        obstacle = f"No scale has {least} points in a ball. Use larger radii or more points."
        return without_scales(obstacle, trial.margin)

    predicted, apart = group_means(table[kept]), center_distances(spectra, scatter.shift)
    variances = scatter.center, scatter.sampling, scatter.shared
    measured, sampling = np.zeros((2, *predicted.shape))
    for row, i in enumerate(kept):
        ssv = spectra.ssv[:, trial.scales[i]]
        balls = _distinct(ssv[:, 0])
        per_ball, few = group_means(ssv[balls]), balls[balls < MAX_PAIRED_CENTERS]
        center, own, shared = (x[rows[i], list(spans)] for x in variances)
        m = min(counts[i], spectra.largest_ball or np.inf)
        own = own * counts[i] / m
        radius = float(without_noise(radii[i], scatter.shift))
        overlap = shared_share(apart[np.ix_(few, few)], radius, scatter.k, ssv[few, 0])
        rounding = SSV_PRECISION * ssv[:, 0].mean() + TINY
        measured[row] = per_ball.mean(axis=0)
        seen = (per_ball / (measured[row] + rounding)).var(axis=0)
        variance = np.maximum(center + own, seen) / len(balls)
        variance += own * np.maximum(shared, overlap - 1 / len(few)) * (1 - 1 / len(balls))
        relative = upper_deviation(np.sqrt(variance), trial.false_alarm / predicted.size)
        relative += ERROR_FLOOR + ERROR_RATE / np.sqrt(m)
        sampling[row] = abs(predicted[row]) * relative + rounding

    return Comparison(
        tuple(f"{KINDS[g]}: {ssv_span(s.start, s.stop)}" for g, s in spans.items()),
        radii[kept],
        np.tile([s.start + 1 for s in spans.values()], (len(kept), 1)),
        measured,
        predicted,
        predicted,
        sampling,
        group_means(allowed[kept]),
        np.zeros_like(predicted),
        trial.margin,
    )


def _distinct(top: Floats) -> Ints:
    """One centre for each different ball, known by its top SSV. Centres in a net share a ball."""
    return np.union1d(np.unique(top, return_index=True)[1], np.flatnonzero(top == 0))
