"""The default rule.

1. The noise floor gives sigma and the K directions that hold the data (`msvd.noise`).
2. In small balls, the first direction that is not tangent is either much shorter than the one
   before (a gap) or a quadratic in those before (a bend). The dimension is where that evidence
   steps up, at the finest scale that shows a step (`msvd.evidence`, `msvd.steps`).
3. In high dimension no ball is small. The dimension is then K less the number of quadratic
   equations that the whole cloud obeys (`msvd.quadrics`).
4. With neither, the cloud is flat and fills its K directions, or else it is too curved for its
   sample, and the growth of counts with the radius gives a soft estimate.
"""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from msvd import steps
from msvd.blocks import Bools, Floats
from msvd.cloud import Cloud
from msvd.evidence import volume_dimension
from msvd.ladder import BALLS_RANGE, SIZE_RANGE, VOLUME_SIZE, Rung, climb, neighbors
from msvd.noise import CLIFF
from msvd.quadrics import ENOUGH_POINTS, MAX_TERMS, Equations, find_equations

FILLED = 0.68  # of a Gaussian's volume growth; a simplex reaches 0.7, a cube 0.9
BENT = np.log(1.5)  # skewed flat clouds stay below this bend
MINORITY = 0.1  # the least share of centres that counts as a piece

Basis = Literal["step", "equations", "flat", "volume"]


@dataclass(frozen=True)
class Finding:
    """A dimension, the idea that gave it, and what the verdict needs to weigh it.

    Attributes
    ----------
    height : ndarray of shape (scale, k)
        The valid steps.
    bend : ndarray of shape (scale, k)
    volume : float
        The dimension that volume growth suggests.
    filled : float
        That figure as a share of what a Gaussian cloud of the found dimension would give.
    """

    dimension: int
    basis: Basis
    height: Floats
    bend: Floats
    volume: float
    filled: float = 1.0
    equations: Equations = Equations()


def measure(cloud: Cloud, max_dimension: int | None = None) -> list[Rung]:
    """The ladder of balls that the rule reads."""
    return climb(cloud.points, testable(cloud, max_dimension))


def testable(cloud: Cloud, max_dimension: int | None) -> int:
    """The highest dimension at which a step is sought."""
    return min(cloud.rank - 1, SIZE_RANGE[1] // 2, max_dimension or cloud.rank)


def decide(cloud: Cloud, rungs: list[Rung], chosen: Bools | None = None) -> Finding:
    """Apply the rule to the balls around all centres, or around the `chosen` ones."""
    chosen = np.ones(len(rungs[0].ssv), dtype=bool) if chosen is None else chosen
    groups = [np.flatnonzero(chosen[: len(rung.ssv)])[None] for rung in rungs]
    groups = [group for group in groups if group.size]
    evidence = steps.gather(rungs[: len(groups)], groups, cloud)
    height = steps.valid_steps(evidence, cloud)
    volume, bend = float(evidence.volume[0]), evidence.bend[0]
    found = partial(Finding, height=height[0], bend=bend, volume=volume)
    if cloud.rank == 1:
        return found(1, "flat")
    (k,), (scale,) = steps.first_steps(height, evidence)
    k = int(k)

    # A gap that is also a cliff of the whole cloud only says which directions hold the data.
    if k and (
        k < 3
        or bend[:, k - 1].max() > steps.STEP
        or cloud.variances[k - 1] < CLIFF * cloud.variances[k]
    ):
        return found(k, "step")
    span = k or cloud.rank
    equations = _equations(cloud, rungs, span, min(volume, span))
    dimension = span - equations.count
    if k and not equations.count:
        return found(k, "step")
    filled = volume / flat_volume(cloud.variances[: max(dimension, 1)], cloud.n)
    local = evidence.counts[: len(bend)] <= max(cloud.n / 8, evidence.counts[0])
    curved = bend[local, : max(dimension - 1, 0)].max(initial=0)
    found = partial(found, filled=filled, equations=equations)
    if equations.count and filled > FILLED:
        slack = 0.75 if equations.sharp else 0.95
        if dimension >= max(1, slack * evidence.least[0]) and (
            equations.sharp or curved < steps.FLAT
        ):
            return found(dimension, "equations")
    if k:
        return found(k, "step")
    suspect = equations.count or (equations.possible > 1 and curved > steps.FLAT / 2)
    if filled > FILLED and curved < BENT and not suspect:
        return found(cloud.rank, "flat")
    return found(int(np.clip(round(volume), 1, cloud.rank)), "volume")


def lower_piece(cloud: Cloud, rungs: list[Rung], dimension: int) -> Bools | None:
    """The centres on a piece of some dimension, up to `dimension`, that the others plainly lack."""
    local = [rung for rung in rungs if rung.count <= cloud.n / 4]
    if len(local) < 2:
        return None
    shown = np.zeros((len(local), len(rungs[0].ssv), min(dimension, rungs[0].gap.shape[1])))
    measured = np.zeros(shown.shape[:2], dtype=bool)
    for j, rung in enumerate(local):
        bend = np.diff(np.maximum.accumulate(rung.bend, axis=1), prepend=0)
        shown[j, : len(bend)] = np.minimum(rung.gap + bend, steps.CAP)[:, : shown.shape[2]]
        measured[j, : len(bend)] = True
    lasting = np.minimum(shown[:-1], shown[1:]) > steps.CLEAR
    for j, i in zip(*np.nonzero(lasting.sum(axis=1) >= 3), strict=True):
        among = measured[j + 1]
        piece = lasting[j : j + 2, :, i].any(axis=0)
        others = among & ~piece
        if min(piece.sum(), others.sum()) >= max(3, MINORITY * among.sum()):
            rest = shown[j : j + 4, :, i][measured[j : j + 4] & others]
            if rest.mean() < steps.FLAT * 1.5 and shown[j : j + 2, piece, i].mean() > PURE:
                return piece[among]
    return None


PURE = 3.0


def flat_volume(variances: Floats, n: int) -> float:
    """The volume growth of n Gaussian points with the given principal variances."""
    n = min(n, ENOUGH_POINTS)
    points = np.random.default_rng(0).standard_normal((n, len(variances))) * np.sqrt(variances)
    _, distance = neighbors(points, np.arange(min(n, BALLS_RANGE[1])), min(n, VOLUME_SIZE))
    return float(volume_dimension(distance))


def _equations(cloud: Cloud, rungs: list[Rung], span: int, volume: float) -> Equations:
    """The equations among the first `span` coordinates that are thin beside a small ball."""
    if span >= MAX_TERMS / 2:
        return Equations()
    small = next((rung for rung in rungs if rung.size >= 3 * volume), rungs[-1])
    limit = np.median(small.ssv[:, : max(1, int(volume))].mean(axis=1)) / 2
    # A sample's own axes lean towards its noise, and carry more of it the weaker they are.
    n, D = cloud.components.sample.shape
    noise = cloud.noise * (1 + D / n * cloud.noise / cloud.variances[:span])
    return find_equations(cloud.components.scores(span, ENOUGH_POINTS), noise, limit)
