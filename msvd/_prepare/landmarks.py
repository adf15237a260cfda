"""Landmarks: a few thousand points that stand for all rows in a pointwise estimate."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from msvd._prepare.sample import Sample
from msvd._prepare.views import Projection, View
from msvd._utils.blocks import map_rows
from msvd._utils.neighbors import closest, neighbors
from msvd._utils.parallel import spare_threads
from msvd._utils.types import Bools, Floats, Ints

LANDMARKS = 4096  # their graph costs the square of this, and resolves pieces of a hundredth
NEIGHBORS = 32
LINKS = 16  # neighbours in the graph; with fewer, chance gaps cut a random curve apart
MAX_DIRECTIONS = 256  # that count towards a leverage
STRAY = 3.0  # times a landmark's neighbourhood: a point farther off is not on its piece


@dataclass(frozen=True)
class Landmarks:
    """The landmarks with their neighbours, and the rows that each stands for.

    Attributes
    ----------
    view : View
    members, distance : ndarray of shape (landmark, NEIGHBORS)
    rows : ndarray of shape (n,)
        The rows of the input, in the order of the arrays below.
    owner : ndarray of shape (n,)
        The nearest landmark.
    near : ndarray of shape (n,)
        Whether that landmark is near enough to speak for the row.
    usable : ndarray of shape (n,)
        Whether the row may be measured: rows that were thinned out of a time series may not.
    picture : ndarray of shape (n, 3)
        The first principal coordinates.
    """

    view: View
    members: Ints
    distance: Floats
    rows: Ints
    owner: Ints
    near: Bools
    usable: Bools
    picture: Floats

    @property
    def links(self) -> Ints:
        return self.members[:, :LINKS]

    @property
    def log_spacing(self) -> Floats:
        """The logarithm of each landmark's distance to its last link."""
        return np.log(np.maximum(self.distance[:, :LINKS][:, -1], 1e-70))

    @cached_property
    def log_leverage(self) -> Floats:
        """The logarithm of each landmark's squared Mahalanobis distance from the mean.

        Among flat pieces it is in proportion to the dimension of a point's own.
        """
        count = min(self.view.rank, MAX_DIRECTIONS)
        squares = self.view.scores(count, self.view.n) ** 2
        return np.log(squares @ (1 / self.view.variances[:count]) + 0.1)

    @property
    def unit(self) -> float:
        """The cloud's unit of length in the input."""
        return self.view.frame.unit


def choose_landmarks(
    sample: Sample, whole: View, others: Ints, *, n_jobs: int | None, progress: bool
) -> Landmarks:
    """Take the first points of one view of a sample as landmarks, and give each row to the nearest.

    `others` are the sorted rows of the input that the sample does not hold.
    """
    view = replace(whole, points=whole.points[: min(LANDMARKS, len(sample.rows))])
    rotated = whole.axes is not None
    axes = np.eye(view.points.shape[1], 3) if rotated else whole.components.axes(3)
    axes = np.pad(axes, [(0, 0), (0, 3 - axes.shape[1])])
    locate = partial(_locate, view.points, axes)
    with spare_threads(view.n**2):
        members, distance = neighbors(view.points, np.arange(view.n), min(NEIGHBORS, view.n))
        own = np.arange(view.n), np.zeros(view.n), view.points @ axes
        parts = [own, locate(None, whole.points[view.n : len(sample.rows)])]
    if len(others):
        label = "points" if progress else None
        locate = partial(locate, whole.projection)
        parts += map_rows(locate, sample.X, others, n_jobs=n_jobs, progress=label)
    owner, gap, picture = map(np.concatenate, zip(*parts, strict=True))
    near = gap <= STRAY * distance[owner, -1]
    usable = np.append(sample.rows >= 0, np.isin(others, np.append(sample.far, sample.rest)))
    rows = np.append(sample.rows, others)
    return Landmarks(view, members, distance, rows, owner, near, usable, picture)


def _locate(
    landmarks: Any, axes: Floats, projection: Projection | None, block: Any
) -> tuple[Ints, Floats, Floats]:
    points = projection(block) if projection else block
    return *closest(points, landmarks), points @ axes
