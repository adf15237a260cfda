"""A real-valued dimension: the power of the radius with which counts grow."""

import numpy as np

from msvd._evidence.measure import Evidence
from msvd._evidence.volume import growth_between
from msvd._spectra.ladder import NEAREST, nearest
from msvd._utils.neighbors import MAX_TREE_COLUMNS
from msvd._utils.noise import noise_shift, without_noise
from msvd._utils.types import Floats

RANK_RATIO = 8  # growth is read between a neighbour and the one with this many times its rank
MIN_CLEARANCE = 2.0  # the inner radius over the length of the noise, where the sample allows it
MIN_THINNED_POINTS = 8 * NEAREST  # left when the cloud is thinned to reach a coarser scale
MAX_THINNED = 4  # in a higher dimension thinning gains little radius, and only loses points
N_CENTERS, N_ROWS = 400, 12_000  # where a tree makes that many searches cheap


def fractional_dimension(
    evidence: Evidence, k: int, finest: float = 0.0, coarsest: float = np.inf
) -> tuple[float, float]:
    """The dimension and its standard error, from the 4th to the 31st neighbour of each centre.

    If the 4th lies within the noise, or within the radius `finest`, the neighbours are sought in a
    share of the points, which is to say at a coarser scale. If the 31st lies beyond `coarsest`,
    nearer ones are used. `k` says how many of the noise's directions are tangent: noise along those
    does not change how counts grow.
    """
    view, scales, distance = evidence.view, evidence.scales, evidence.ladder.distance
    ends = [max(finest, MIN_CLEARANCE * np.sqrt(view.noise_shift)), coarsest]
    inner, outer = np.exp(
        np.interp(ends, np.maximum.accumulate(scales.radii), np.log(scales.counts))
    )
    among = min(round(view.n * scales.counts[0] / inner), view.n)
    if k > MAX_THINNED and (among < MIN_THINNED_POINTS or not finest):
        among = view.n
    among = max(among, min(MIN_THINNED_POINTS, view.n))
    n_centers = len(distance)
    if view.points.shape[1] <= MAX_TREE_COLUMNS and n_centers < min(N_CENTERS, view.n):
        n_centers = N_CENTERS
        among = min(among, max(N_ROWS, int(view.n * NEAREST / outer)))
    if among < view.n or n_centers > len(distance):
        distance = nearest(view.points[:among], np.arange(min(n_centers, among)))[2]
    shift = noise_shift(np.sqrt(view.noise), max(view.rank - k, 0))
    most = min(max(outer * among / view.n, RANK_RATIO), among / 4)
    rates = growth_rates(without_noise(distance, shift), most)
    dimension = 1 / max(rates.mean(), 1 / view.width / 2)
    # Where most points are centres their balls overlap, and they count as fewer.
    error = rates.std() * dimension**2 * np.sqrt(1 / len(rates) + 0.5 / among)
    return float(dimension), float(min(error, dimension))


def growth_rates(distance: Floats, most: float) -> Floats:
    """For each centre, one over the power with which counts grow, up to `most` neighbours."""
    outer = int(min(max(most, 3), distance.shape[1] - 1))
    if outer < 3:
        return np.ones(len(distance))
    return growth_between(distance, max(2, round(outer / RANK_RATIO)), outer)
