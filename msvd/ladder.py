"""Balls of growing count around a few centres, and the evidence in each."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from msvd.balls import nearest, squared_lengths
from msvd.blocks import Floats, Ints, dense, slices
from msvd.evidence import bends, gaps, quadratic_terms, volume_dimension
from msvd.spectra import ball_axes, ball_ssv

SMALLEST = 5  # points: two more than a parabola needs; coils and sparse curves show only here
GROWTH = 1.55  # from one count to the next; thinned balls, which only noise needs, take two steps
POINTS_PER_DIMENSION = 10  # a larger ball is thinned: its gaps are already known to a tenth
SIZE_RANGE = (48, 320)  # limits on the size to which balls are thinned
POINTS_PER_RUNG = 800  # shared among its balls, since evidence grows with their total
BALLS_RANGE = (12, 96)  # on a rung
VOLUME_SIZE = 12  # the count at which volume growth is read: small, to see little of the edges
MAX_BEND = 12  # beyond this k, a ball that a quadratic fit can use is most of the cloud
_SIMULATED = 1500  # points in a null; volume growth depends on n only through its logarithm
_FINE = 32  # neighbours that one search finds for all the finest rungs


@dataclass(frozen=True)
class Rung:
    """Balls that each hold `count` points, of which a random `size` were used.

    Attributes
    ----------
    distance : ndarray of shape (ball, size)
        From the centre to each point used, increasing.
    ssv : ndarray of shape (ball, min(size, K))
    gap, bend : ndarray of shape (ball, most)
        Column k - 1 is the evidence for dimension k; 0 where the ball is too small to tell.
    """

    count: int
    size: int
    distance: Floats
    ssv: Floats
    gap: Floats
    bend: Floats


def climb(Y: Any, most: int) -> list[Rung]:
    """Measure balls from the finest scale to the whole of a shuffled cloud.

    Ball i of each rung has row i as its centre. Dimensions up to `most` are tested.
    """
    n = Y.shape[0]
    centers = np.arange(min(BALLS_RANGE[1], n))
    members, distance = neighbors(Y, centers, min(_FINE, n))
    largest = largest_size(distance, most)
    rungs = []
    for count in counts(n, largest):
        size, n_balls = min(count, largest), int(np.clip(POINTS_PER_RUNG // count, *BALLS_RANGE))
        if count > largest:
            members, distance = neighbors(Y, centers[:n_balls], size, count)
        elif count > members.shape[1]:
            members, distance = neighbors(Y, centers[:n_balls], min(largest, n))
        rungs.append(measure(Y, members[:n_balls, :size], distance[:n_balls, :size], count, most))
    return rungs


def largest_size(distance: Floats, most: int) -> int:
    """The size to which balls are thinned, given the distances to the nearest neighbours."""
    rough = min(float(volume_dimension(distance[:, :VOLUME_SIZE])), most + 1)
    return int(np.clip(POINTS_PER_DIMENSION * rough, *SIZE_RANGE))


def counts(n: int, largest: int) -> list[int]:
    """The count of each rung, from `SMALLEST` to n.

    >>> counts(300, largest=48)
    [5, 8, 12, 19, 29, 45, 70, 168, 300]
    """
    result = [min(SMALLEST, n)]
    while result[-1] < n:
        count = round(result[-1] * GROWTH ** (1 + (result[-1] >= largest)))
        result.append(count if count * GROWTH < n else n)
    return result


def neighbors(Y: Any, centers: Ints, size: int, count: float | None = None) -> tuple[Ints, Floats]:
    """The `size` rows nearest to each centre, and their distances.

    With `count`, they are a random sample of about the `count` nearest instead: the rows are
    shuffled, so it is enough to search only the first of them.
    """
    rows = Y[: round(Y.shape[0] * size / (count or size))]
    parts = slices(len(centers), rows.shape[0] // 2)
    lengths = squared_lengths(rows)
    found = [nearest(_rank_key(Y[centers[part]], rows, lengths), size) for part in parts]
    members, keys = (np.vstack(arrays) for arrays in zip(*found, strict=True))
    return members, np.sqrt(np.maximum(keys + squared_lengths(Y[centers])[:, None], 0))


def _rank_key(centers: Any, rows: Any, lengths: Floats) -> Floats:
    """|row - centre|^2 - |centre|^2, which orders the rows as well and saves passes over them."""
    key = dense((-2 * centers) @ rows.T)
    key += lengths
    return key


def flat_volume(variances: Floats, n: int) -> float:
    """The volume growth of n Gaussian points with the given principal variances."""
    shape = min(n, _SIMULATED), len(variances)
    return volume_of(np.random.default_rng(0).standard_normal(shape) * np.sqrt(variances))


def volume_of(Y: Floats) -> float:
    """The volume growth of a shuffled cloud at a fine scale."""
    _, distance = neighbors(Y, np.arange(min(len(Y), 64)), min(len(Y), VOLUME_SIZE))
    return float(volume_dimension(distance))


def measure(Y: Any, members: Ints, distance: Floats, count: int, most: int) -> Rung:
    """The spectra of balls, and their evidence for each dimension up to `most`."""
    n_balls, size = members.shape
    # Only the upper half of a sample's spectrum can be trusted, and a fit needs points to spare.
    tested = min(most, size // 2)
    fitted = np.count_nonzero(quadratic_terms(np.arange(1, min(most, MAX_BEND) + 1)) + 2 <= size)
    gap, bend = np.zeros((2, n_balls, most))
    if count > max(size, Y.shape[0] / 4):  # what bends at this scale is only the cloud's outline
        ssv = ball_ssv(Y, members)
    else:
        ssv, scores = ball_axes(Y, members, fitted + 1)
        bend[:, :fitted] = bends(scores)
    gap[:, :tested] = gaps(ssv[:, : tested + 1], size)
    return Rung(count, size, distance, ssv, gap, bend)
