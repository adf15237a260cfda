"""Noise floors: where the global spectrum ends in directions that may hold only noise.

Noise is what is Gaussian and independent of the rest. Neither test depends on the axes.
"""

from dataclasses import dataclass

import numpy as np

from msvd._utils.neighbors import nearest_others, squared_lengths
from msvd._utils.noise import peel
from msvd._utils.pca import Components
from msvd._utils.precision import TINY
from msvd._utils.types import Floats

EDGE_PROBABILITY = 0.9995  # pure noise passes for signal once in 2000 clouds
MIN_BULK = 8  # fewer eigenvalues than this may agree by chance
MIN_CLIFF = 2.0  # a ratio between successive eigenvalues that sampling does not make
EDGE_SLACK = 2.0  # noise that is not quite white may pass the edge of white noise by this factor
MAX_SLACK_RANK = 128  # further down, any smooth spectrum comes within EDGE_SLACK of the edge
SIGMA_SLACK = 1.25  # a variance that the user gives may be this much too low
MAX_ECHO = 0.12  # the correlation between neighbours' remainders above which they are structure
MAX_SIZE_ECHO = 0.3  # the same for the lengths of those remainders
GAUSSIAN_SPREAD = (0.7, 2.0)  # Var |x|^2 as a share of a Gaussian's; a cube has 0.4, a sphere 0
MAX_TRIES = 3  # possible floors that are tested
N_ROWS, N_PROBES = 600, 200  # the tests pair this many points with the nearest of this many


@dataclass(frozen=True)
class Floor:
    """A split of the principal directions into `rank` that are kept and a remainder.

    Attributes
    ----------
    variance : float
        The mean variance of a direction of the remainder; 0 if there is none.
    spare : int
        The number of those directions.
    drop : float
        The last eigenvalue that is kept, over the first that is not.
    excess : float
        The latter over the edge of white noise: at most 1 if the remainder is white.
    spread : float
        The variance of the remainder's squared length, as a share of a Gaussian's.
    echo, size_echo : float
        How far neighbours agree in their remainders and in the lengths of those, beyond chance.
    given : bool
        Whether the user gave the variance.
    """

    rank: int
    variance: float = 0.0
    spare: int = 0
    drop: float = 1.0
    excess: float = 1.0
    spread: float = 1.0
    echo: float = 0.0
    size_echo: float = 0.0
    given: bool = False

    @property
    def is_gaussian(self) -> bool:
        return GAUSSIAN_SPREAD[0] < self.spread < GAUSSIAN_SPREAD[1]


def find_floors(
    components: Components, *, counts: bool = False
) -> tuple[Floor | None, Floor | None]:
    """A floor of plainly white noise, and a higher one that is only possible. Either may be None.

    The first lies under Johnstone's edge of the Marchenko-Pastur law and passes every test. The
    second is sought unless the first ends at a cliff. It lies below a cliff or near the edge, and
    need only be independent of the rest: the reader weighs the other tests. The noise of `counts`
    is known to vary between rows, so its size is not tested.
    """
    values = components.variances
    variance, edge = peel(values, components.n, components.width, EDGE_PROBABILITY)
    first, white = int(np.argmax(values <= edge)), None
    if first and len(values) - first >= max(MIN_BULK, first / 2) and not components.has_null_space:
        floor = _tested(components, first, variance[first], edge[first])
        even = counts or (floor.is_gaussian and floor.size_echo < MAX_SIZE_ECHO)
        if even and floor.echo < MAX_ECHO:
            white = floor
    if white and white.drop >= MIN_CLIFF:
        return white, None
    ranks = _possible_ranks(values, edge)
    for rank in [rank for rank in ranks if not white or rank < white.rank][:MAX_TRIES]:
        floor = _tested(components, rank, variance[rank], edge[rank])
        if floor.echo < MAX_ECHO:
            return white, floor
    return white, None


def given_floor(components: Components, sigma: float) -> Floor:
    """The floor of white noise whose size is known."""
    values = components.variances
    if not sigma:
        return Floor(len(values), given=True)
    variance, edge = peel(values, components.n, components.width, EDGE_PROBABILITY)
    signal = values > SIGMA_SLACK * sigma**2 * edge / variance
    rank = max(1, int(np.argmin(np.append(signal, False))))
    if rank == len(values):
        return Floor(rank, sigma**2, given=True)
    drop = values[rank - 1] / values[rank]
    return Floor(rank, sigma**2, components.width - rank, drop, given=True)


def _possible_ranks(values: Floats, edge: Floats) -> list[int]:
    """Cliffs, and the start of a wide bulk that is nearly white; the most convincing first."""
    rank = np.arange(1, len(values))
    below, drop = len(values) - rank, values[:-1] / values[1:]
    # The last few eigenvalues of any spectrum lie far apart, so a cliff there counts for less.
    merit = np.log(drop) * np.sqrt(np.minimum(below / MIN_BULK, 1)) * (drop >= MIN_CLIFF)
    merit *= drop * below > rank  # and dropping a few of very many directions changes little
    for slack, latest in (1, len(values)), (EDGE_SLACK, MAX_SLACK_RANK):
        start = int(np.argmax(values <= slack * edge))
        if 0 < start <= latest and below[start - 1] >= max(MIN_BULK, 2 * start):
            merit[start - 1] = np.log(drop[start - 1] * MIN_CLIFF)
    # A cliff also counts for less if what lies below it is far from white.
    merit /= 1 + np.log(np.maximum(values[1:] / edge[1:] / EDGE_SLACK, 1))
    return [int(rank[i]) for i in np.argsort(-merit, kind="stable")[:MAX_TRIES] if merit[i] > 0]


def _tested(components: Components, rank: int, variance: float, edge: float) -> Floor:
    n, (head, tail) = components.n, np.split(components.variances, [rank])
    signal = components.scores(rank, N_ROWS)
    lengths = np.maximum(components.dots(len(signal)) - squared_lengths(signal), TINY)

    # The kept axes were fitted to these rows, and take more from a row of high leverage.
    leverage = np.minimum(signal**2 @ (1 / head) / n, 0.9)
    spare, total = components.width - rank, tail.sum()
    gaussian = 2 * max(tail @ tail - total**2 / (n - 1 - rank), total**2 / spare)
    spread = np.var(lengths / (1 - leverage)) * (1 - rank / n) ** 2 / gaussian

    there = nearest_others(signal, min(N_PROBES, n))
    here = slice(len(there))
    products = components.dots(len(there), there) - np.vecdot(signal[here], signal[there])
    cosine = np.clip(products / np.sqrt(lengths[here]) / np.sqrt(lengths[there]), -1, 1)
    sizes = np.log(lengths / (1 - leverage))
    sizes -= sizes.mean()
    size_echo = np.mean(sizes[here] * sizes[there]) / max(sizes.var(), TINY)
    chance = 2 / np.sqrt(len(there))  # two standard errors of a correlation
    echo = cosine.mean() - chance * np.sqrt(tail @ tail) / total
    figures = head[-1] / tail[0], tail[0] / edge, spread, echo, size_echo - chance
    drop, excess, spread, echo, size_echo = map(float, figures)
    return Floor(rank, float(variance), spare, drop, excess, spread, echo, size_echo)
