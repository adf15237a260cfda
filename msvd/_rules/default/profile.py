"""Where an answer shows: its good scales, the dimension at each scale, and the spectra."""

from itertools import groupby

import numpy as np

from msvd._evidence.measure import Evidence
from msvd._rules.default.reasons import CLEAR_STEP, FAINT_STEP, STEP, Basis
from msvd._utils.noise import without_noise
from msvd._utils.types import Bools, Floats
from msvd.results import Plateau, Profile, Spectra

MARGIN = 1.1  # how far a range of scales reaches beyond a rung that has no neighbour
FINE = 35  # points: the balls on which a soft estimate rests
WHOLE = 0.25  # an effective rank this near a whole number counts as that number


def spectra(evidence: Evidence) -> Spectra:
    """The balls around the centres that every rung has."""
    rungs = evidence.ladder.rungs
    n_centers = min(len(rung.ssv) for rung in rungs)
    ssv = np.zeros((n_centers, len(rungs), rungs[-1].ssv.shape[1]))
    for j, rung in enumerate(rungs):
        ssv[:, j, : rung.ssv.shape[1]] = rung.ssv[:n_centers]
    counts = np.tile(evidence.scales.counts, (n_centers, 1))
    centers = evidence.view.points[:n_centers].copy()
    return Spectra(ssv, _radii(evidence), counts, centers, rungs[-1].size)


def good_scales(evidence: Evidence, k: int, basis: Basis) -> tuple[float, float]:
    """The longest run of rungs that show the dimension k."""
    scales = evidence.scales
    good = scales.sizes >= min(2 * k, scales.sizes[-1])
    if basis == "volume":
        good = scales.sizes <= max(FINE, scales.sizes[0])
    elif k <= scales.gap.shape[1]:
        ssv = np.column_stack([np.exp(scales.log_ssv), np.full(len(good), evidence.view.noise)])
        largest = good & (np.diff(ssv).argmin(axis=1) == k - 1)
        own = scales.step[:, k - 1]
        shown = (own > STEP) | (largest & (own > FAINT_STEP))
        clear = shown & (scales.radii**2 > 1.5 * evidence.view.noise_shift)
        good = next(rungs for rungs in (clear, shown, largest, good) if rungs.any())
    padded = np.pad(good, 1)
    padded[1:-1] |= padded[:-2] & padded[2:]  # a single dip is chance
    starts, stops = np.flatnonzero(np.diff(padded)).reshape(-1, 2).T
    run = np.argmax(stops - starts)
    return _between(evidence, starts[run], stops[run])


def profile(
    evidence: Evidence, k: int, basis: Basis, good: tuple[float, float]
) -> tuple[Profile, tuple[Plateau, ...]]:
    """The dimension at each scale, and the runs of scales at which it stays one whole number.

    It is the lowest dimension with a step or, failing that, a soft measure.
    """
    scales, view = evidence.scales, evidence.view
    radii = without_noise(_radii(evidence), view.noise_shift)
    each = np.arange(1, scales.gap.shape[1] + 2)
    step = np.column_stack([scales.step, np.zeros(len(radii))])
    inside: Bools = (good[0] <= radii) & (radii <= good[1])
    shown = step > np.where((each == k) & inside[:, None], FAINT_STEP, CLEAR_STEP)
    soft = scales.volume if basis == "volume" else scales.effective_rank
    soft = np.minimum(soft, k if basis == "equations" else view.rank)
    dimension = np.where(shown.any(axis=1), shown.argmax(axis=1) + 1, soft)

    nearest = np.maximum(dimension.round(), 1).astype(int)
    flat = (abs(dimension - nearest) < WHOLE) & (abs(scales.volume / nearest - 1) < WHOLE)
    # Inside the noise every direction is filled, and a large ball shows only the cloud's outline.
    telling = (radii**2 > 4 * view.noise_shift) & (scales.counts <= view.n / 4) & ~inside
    steady = nearest * (telling & (shown.any(axis=1) | flat) & (nearest != k))
    plateaus, start = [Plateau(k, *good)], 0
    for value, run in groupby(steady):
        stop = start + len(list(run))
        if value and stop - start > 1:
            plateaus.append(Plateau(int(value), *_between(evidence, start, stop)))
        start = stop

    volume = np.minimum(scales.volume, 2 * view.width)
    points = np.minimum(scales.n_balls * np.maximum(scales.sizes - 2, 1), 2 * view.n)
    distinct = np.diff(radii, prepend=-1) > 0
    columns = np.array([radii, dimension, volume, volume / np.sqrt(points)])[:, distinct]
    return Profile(*columns), tuple(sorted(plateaus, key=lambda plateau: plateau.r_min))


def _radii(evidence: Evidence) -> Floats:
    return np.maximum.accumulate(evidence.scales.radii)


def _between(evidence: Evidence, start: int, stop: int) -> tuple[float, float]:
    """The radii halfway from a run of rungs to its neighbours, without the noise's share."""
    radii = _radii(evidence)
    edges = np.sqrt(np.append(radii[0] / MARGIN, radii) * np.append(radii, radii[-1] * MARGIN))
    low, high = without_noise(edges[[start, stop]], evidence.view.noise_shift)
    return float(low), float(high)
