"""The ladder: balls of growing count around a few centres, with their spectra."""

from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np

from msvd._spectra.balls import ball_axes, ball_ssv
from msvd._utils.neighbors import neighbors, squared_lengths
from msvd._utils.parallel import together
from msvd._utils.types import Floats, Ints

MIN_COUNT = 5  # points: two more than a parabola needs; coils and sparse curves show only here
GROWTH = 1.6  # from one count to the next
NEAREST = 32  # neighbours that one search finds for all the finest rungs
POINTS_PER_DIMENSION = 9  # a larger ball is thinned, since its gaps are already known to a tenth
SIZE_RANGE = (48, 320)  # limits on the size to which balls are thinned
MIN_HIGH_DIMENSION = 7  # from here on a radius grows so slowly that every other rung will do
MAX_BEND = 12  # beyond this k, a ball that a quadratic fit can use is most of the cloud
# Long rows are searched in single precision, which is twice as fast. A squared distance that is
# this share of the centre's squared length then still has three digits.
MIN_SINGLE_COLUMNS, MIN_SINGLE_RATIO = 32, 1e-3
# The work at an effort of 1: centres, distances from them, and points on each rung.
CENTERS, DISTANCES, POINTS_PER_RUNG = 40, 400_000, 280


@dataclass(frozen=True)
class Rung:
    """Balls that each hold `count` points, of which a random `size` were used.

    Attributes
    ----------
    distance : ndarray of shape (ball, size)
        From the centre to each point used, increasing.
    ssv : ndarray of shape (ball, min(size, K))
    scores : ndarray of shape (ball, size, width)
        The local principal coordinates on which a quadratic can be fitted, each of unit length.
    """

    count: int
    distance: Floats
    ssv: Floats
    scores: Floats

    @property
    def size(self) -> int:
        return self.distance.shape[1]

    def joined(self, other: "Rung") -> "Rung":
        """With the balls of `other`, which have the same count and size."""
        pairs = (self.distance, other.distance), (self.ssv, other.ssv), (self.scores, other.scores)
        return Rung(self.count, *map(np.concatenate, pairs))


@dataclass(frozen=True)
class Ladder:
    """The rungs, fine to coarse, and the (centre, rank) nearest points, from the centre itself."""

    rungs: list[Rung]
    members: Ints
    distance: Floats
    effort: float


def climb(Y: Any, K: int, effort: float, earlier: Ladder | None = None) -> Ladder:
    """Cut balls from the finest scale to the whole of a shuffled cloud that spans K directions.

    Ball i of each rung has row i as its centre. More `effort` buys more balls, and those of an
    `earlier` climb with less effort are not cut again.
    """
    n = Y.shape[0]
    n_centers = np.clip(DISTANCES * effort / n, CENTERS * effort**0.5, CENTERS * effort**1.5)
    centers = np.arange(min(n, int(n_centers)))
    searched, members, distance = nearest(Y, centers[len(earlier.members) if earlier else 0 :])
    if earlier:
        members = np.vstack([earlier.members, members])
        distance = np.vstack([earlier.distance, distance])
    # Only the centres that every effort has set the sizes, so that all have the same rungs.
    rough = min(float(growth_rate(distance[:CENTERS, :12]).mean() ** -1), K)
    largest = int(np.clip(POINTS_PER_DIMENSION * rough, *SIZE_RANGE))

    def rung(count: int, known: Rung | None) -> Rung:
        size = min(count, largest)
        used = centers[len(known.ssv) if known else 0 : _n_balls(n, K, count, size, effort)]
        if known and not len(used):
            return known
        if size > NEAREST:
            balls = neighbors(searched, used, size, among=n * size // count)
        else:
            balls = members[used, :size], distance[used, :size]
        added = cut(Y, K, *balls, count)
        return known.joined(added) if known else added

    plan = counts(n, largest, sparse=rough >= MIN_HIGH_DIMENSION)
    pairs = zip_longest(plan, earlier.rungs if earlier else ())
    rungs = together(*(partial(rung, *pair) for pair in pairs))
    return Ladder(rungs, members, distance, effort)


def counts(n: int, largest: int, *, sparse: bool = False) -> list[int]:
    """The count of each rung, up to n. Steps double beyond the `largest` size, or if `sparse`.

    >>> counts(300, largest=48)
    [5, 8, 13, 21, 34, 54, 138, 300]
    """
    result = [min(2 * MIN_COUNT + 2 if sparse else MIN_COUNT, n)]
    while result[-1] < n:
        count = round(result[-1] * GROWTH ** (1 + sparse + (result[-1] >= largest)))
        result.append(count if count * GROWTH < n else n)
    return result


def cut(Y: Any, K: int, members: Ints, distance: Floats, count: int) -> Rung:
    """The rung made of the given (ball, size) members."""
    size = members.shape[1]
    fitted = sum(quadratic_terms(k) + 2 <= size for k in range(1, min(K - 1, MAX_BEND) + 1))
    if not fitted or count > max(size, Y.shape[0] / 4):  # only the cloud's outline bends there
        ssv, scores = ball_ssv(Y, members), np.zeros((*members.shape, 0))
    else:
        ssv, scores = ball_axes(Y, members, fitted + 1)
    return Rung(count, distance, ssv[:, :K], scores)


def quadratic_terms(k: Any) -> Any:
    """The number of monomials of degree up to two in k variables."""
    return (k + 1) * (k + 2) // 2


def growth_rate(distance: Floats) -> Floats:
    """For each ball, the mean of ln(radius / distance) over its points: 1/k on a flat k-plane.

    Its inverse is the estimate of Levina and Bickel (2005). It is kept between 1/1000 and 2, so
    that neither ties nor one stray twin can outweigh all the other balls.
    """
    logs = np.log(np.maximum(distance[..., 1:], np.finfo(float).tiny))
    inner = max(logs.shape[-1] - 1, 1)
    return np.clip(logs[..., -1] - logs[..., :inner].mean(axis=-1), 1e-3, 2)


def nearest(Y: Any, centers: Ints) -> tuple[Any, Ints, Floats]:
    """The cloud in the least precision that resolves the centres' neighbours, and those.

    They are the `NEAREST` rows to each centre, from the centre itself, and their distances.
    """
    size = min(NEAREST, Y.shape[0])
    if not isinstance(Y, np.ndarray) or Y.shape[1] < MIN_SINGLE_COLUMNS:
        return Y, *neighbors(Y, centers, size)
    single = Y.astype(np.float32)
    members, distance = neighbors(single, centers, size)
    distance[:, 0] = 0
    blurred = distance[:, 1] ** 2 <= MIN_SINGLE_RATIO * squared_lengths(Y[centers])
    if not blurred.any():
        return single, members, distance
    members[blurred], distance[blurred] = neighbors(Y, centers[blurred], size)
    return Y, members, distance


def _n_balls(n: int, K: int, count: int, size: int, effort: float) -> int:
    """Fewer balls where each costs more, and where they would overlap anyway."""
    side = min(size, K)
    affordable = effort * POINTS_PER_RUNG / size / max(1, side / 16) ** 0.5
    return int(max(min(affordable, effort * n / count), 8 if side <= 64 else 3 + effort**0.5))
