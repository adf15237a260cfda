"""How the published rule reads a dimension from the curves of one sweep.

Curve i is the i-th singular value, the root of SSV i, against the radius. Gap i is curve i less
curve i + 1. docs/published-rule.md numbers the steps, and lists where we had to choose.
"""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial import Polynomial

from msvd._utils.precision import TINY
from msvd._utils.types import Bools, Floats, Ints
from msvd.results import Spectra

# Every threshold is that of the authors' program. None is fitted.
MIN_MEAN_COUNT = 10  # a scale is dropped if its balls hold fewer points than this on average
USABLE_POINTS_PER_DIMENSION = 2 * np.pi  # a scale is usable once its balls average this times K
DOMINANT = 0.5  # a gap is dominant if it exceeds this share of the largest at its scale
STRONGLY_DOMINANT = 0.75  # a gap must exceed this share of the largest for its scale to be good
MAX_DOMINANT = 3  # only so many gaps at one scale can be dominant
COARSE = 0.85  # the highest dominant gap is sought at radii over this share of the largest
LAST_SCALES = 6  # a curve's final level is its mean over so many scales
MAX_NEGLIGIBLE_NOISE = 1e-3  # noise under this share of the peak of curve K cuts no scale
MIN_CLEAR_GAP = 0.2  # curve K is clear of the noise where gap K exceeds this share of it
NOISE_TOLERANCE = 0.2  # the noise has settled once it is within this share of its final level
SATURATION_TOLERANCE = 1e-3  # curve K has saturated once it is within this share of its final level
MAX_DEVIATIONS = 4  # a scale is dropped if the top curve is so many deviations from its mean
MIN_RUN = 4  # a gap must lead at so many consecutive scales
MIN_FINE_SHARE = 0.25  # a lower gap must lead at over this share of the scales, in their finer half
WEAKEST_SHARE = 0.25  # this share of the good scales, those with the smallest gap, is dropped


@dataclass(frozen=True, eq=False)
class Curves:
    """The singular values of balls against scale, as the published rule sees them.

    Attributes
    ----------
    radii, counts : ndarray of shape (scale,)
        The radius of the balls, and the mean number of points in one.
    values : ndarray of shape (scale, index)
        The mean singular values, which are the roots of the SSVs. The last column only closes the
        last gap: it is 0 if the cloud fills its space, and otherwise repeats the one before.
    """

    radii: Floats
    counts: Floats
    values: Floats

    @property
    def gaps(self) -> Floats:
        """Each curve less the next, of shape (scale, index - 1)."""
        return -np.diff(self.values, axis=1)

    @property
    def ssv_gaps(self) -> Floats:
        """The same for the squares of the curves: the gaps of which Fig. 8.1 speaks."""
        return -np.diff(self.values**2, axis=1)

    def __getitem__(self, scales: Bools | Ints | slice) -> "Curves":
        return Curves(self.radii[scales], self.counts[scales], self.values[scales])


@dataclass(frozen=True, eq=False)
class Reading:
    """What the published rule makes of one set of curves.

    Attributes
    ----------
    curves : Curves
        The curves at the scales whose balls hold ten points or more.
    bound : int
        K, the highest dominant gap at the coarsest scales.
    usable : Curves
        The curves at the scales that are left once noise and saturation are cut away.
    first_estimate : int
        The highest dominant gap, up to K, at the coarsest of those.
    dimension : int
        What is left after backing off for curvature.
    good_scales : ndarray
        The plain radii at which the gap at `dimension` is strongly dominant. There may be none.
    """

    curves: Curves
    bound: int
    usable: Curves
    first_estimate: int
    dimension: int
    good_scales: Floats


def curves_of(spectra: Spectra, probe: int | None = None) -> Curves:
    """The curves at one probe, or by default their mean over the probes."""
    chosen = slice(None) if probe is None else [probe]
    values = np.sqrt(spectra.ssv[chosen]).mean(axis=0)
    # The drop from the last curve to zero is a gap only if no other drop in the SSVs is as large.
    # Otherwise it is the floor of the noise.
    drops = -np.diff(values[-1] ** 2, append=0)
    closing = values[:, -1] * (drops[-1] < drops.max())
    counts = spectra.counts[chosen].mean(axis=0)
    return Curves(spectra.radii, counts, np.column_stack([values, closing]))


def read(curves: Curves) -> Reading:
    """Take the curves through all the steps."""
    curves = curves[curves.counts >= min(MIN_MEAN_COUNT, curves.counts.max())]
    K = highest_dominant_gap(curves)
    usable = _with_enough_points(_still_growing(curves, _above_noise(curves, K), K), K)
    first = highest_dominant_gap(usable, K)
    dimension = back_off(usable, first)
    return Reading(curves, K, usable, first, dimension, _good_scales(usable, dimension))


def leading(gaps: Floats, most: int, share: float = 0) -> Bools:
    """Which (scale, index) gaps are among the `most` largest, and over a share of the largest."""
    place = np.argsort(np.argsort(-gaps, axis=1, kind="stable"), axis=1)
    return (place < most) & (gaps >= share * gaps.max(axis=1, keepdims=True))


def highest_dominant_gap(curves: Curves, bound: int | None = None) -> int:
    """The highest index, up to a bound, whose gap is dominant at one of the coarsest scales."""
    gaps = curves.gaps[curves.radii >= COARSE * curves.radii[-1], :bound]
    return int(np.flatnonzero(leading(gaps, MAX_DOMINANT, DOMINANT).any(axis=0))[-1]) + 1


def back_off(curves: Curves, d: int) -> int:
    """Lower the estimate d while its last curves look like curvature, or its gap never leads."""
    gaps = curves.ssv_gaps
    while d > 1:
        lasting = _run_lengths(leading(gaps[:, :d], 2)).max(axis=0) >= MIN_RUN
        if lasting[d - 1]:
            at_fine_scales = leading(gaps[: len(gaps) // 2, :d], 2, DOMINANT).sum(axis=0)
            strong = lasting & (at_fine_scales > MIN_FINE_SHARE * len(gaps))
            lower = [i for i in (d - 1, d - 2) if i >= 1 and strong[i - 1]]
            if not (lower and _opens_upward(curves, d)):
                break
            d = lower[0]
        elif lasting.any():
            d -= 1
        else:
            break
    return d


def _opens_upward(curves: Curves, d: int) -> bool:
    """Whether the least-squares parabola in r through curve d does."""
    return Polynomial.fit(curves.radii, curves.values[:, d - 1], 2).coef[2] > 0


def _above_noise(curves: Curves, K: int) -> Bools:
    """The scales at which curve K stands clear of the next, or the noise has settled."""
    signal, beyond = curves.values[:, K - 1], curves.values[:, K:-1]
    noise = beyond.sum(axis=1) / max(beyond.shape[1], 1)
    level = noise[-LAST_SCALES:].mean()
    every = np.ones(len(signal), dtype=bool)
    if level <= MAX_NEGLIGIBLE_NOISE * signal.max():
        return every
    clear = curves.gaps[:, K - 1] > MIN_CLEAR_GAP * signal
    passed = clear | (abs(noise - level) <= NOISE_TOLERANCE * level)
    return passed if passed.any() else every


def _still_growing(curves: Curves, kept: Bools, K: int) -> Curves:
    """Of the scales kept, those before curve K saturates and before the top curve turns down."""
    top, last = curves.values[:, 0], curves.values[:, K - 1]
    typical = kept & (abs(top - top.mean()) <= MAX_DEVIATIONS * top.std() + TINY)
    level = last[-LAST_SCALES:].mean()
    moving = abs(last - level) > SATURATION_TOLERANCE * level
    before_tail = np.logical_or.accumulate(moving[::-1])[::-1]
    left = curves[next(mask for mask in (typical & before_tail, typical, kept) if mask.any())]
    if len(left.radii) <= 4:  # a cubic passes through any four points
        return left
    increments = np.diff(Polynomial.fit(left.radii, left.values[:, 0], 3)(left.radii))
    if increments[0] <= 0:
        return left  # sampling error makes the top curve fall from the start in high dimension
    return left[: _longest_run(increments >= -np.median(abs(increments))).stop + 1]


def _with_enough_points(curves: Curves, K: int) -> Curves:
    """From the first scale whose balls are full enough for K dimensions, or else the last one."""
    enough = curves.counts > USABLE_POINTS_PER_DIMENSION * K
    return curves[int(enough.argmax()) if enough.any() else -1 :]


def _good_scales(curves: Curves, d: int) -> Floats:
    gaps = curves.ssv_gaps
    run = _longest_run(leading(gaps[:, :d], 2, STRONGLY_DOMINANT)[:, d - 1])
    radii, gap = curves.radii[run], gaps[run, d - 1]
    return np.sort(radii[np.argsort(gap)[int(WEAKEST_SHARE * len(gap)) :]])


def _run_lengths(mask: Bools) -> Ints:
    """Along the first axis, how many consecutive entries up to each one are true."""
    total = np.cumsum(mask, axis=0)
    return total - np.maximum.accumulate(total * ~mask, axis=0)


def _longest_run(mask: Bools) -> slice:
    lengths = _run_lengths(mask)
    stop = int(lengths.argmax()) + 1
    return slice(stop - lengths.max(), stop)
