"""The balls that `explore` shows, measured when a centre is first visited."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from msvd._spectra.balls import ball_ssv
from msvd._spectra.multiscale import N_SCALES, automatic_radii, cut_ball
from msvd._utils.blocks import take
from msvd._utils.neighbors import distances
from msvd._utils.noise import with_noise, without_noise
from msvd._utils.types import Floats, Ints, Points

MAX_BALL = 2048  # points; an SSV is then known to about 3%
MAX_MATRIX = 256  # rows or columns: its eigenvalues take a few milliseconds
N_REMEMBERED = 64  # centres, each with up to 330 kB of row numbers


@dataclass(frozen=True, eq=False)
class Balls:
    """The balls around one row.

    Attributes
    ----------
    row : int
    ssv : ndarray of shape (scale, index)
        The spectra of `members`.
    counts : ndarray of shape (scale,)
        The points in the whole balls.
    members : list (scale) of ndarray
        The rows in each ball; a random choice of them in a large one.
    """

    row: int
    ssv: Floats
    counts: Ints
    members: list[Ints]

    @property
    def gaps(self) -> Floats:
        """SSV_i - SSV_(i+1), shaped like `ssv`."""
        return -np.diff(self.ssv, append=0)

    @property
    def largest_gap(self) -> Ints:
        """At each scale, the SSV that the largest gap follows, from 1; 0 if all SSVs are 0."""
        return np.where(self.ssv[:, 0] > 0, self.gaps.argmax(axis=1) + 1, 0)


class Survey:
    """Measures the balls around any row of checked points `X`, always at the same `scales`.

    Noise adds `shift` to a squared distance, so the balls are cut at the larger `radii`.
    """

    def __init__(self, X: Points, scales: Floats, shift: float, rng: np.random.Generator) -> None:
        self.X, self.scales, self.radii = X, scales, with_noise(scales, shift)
        self._shuffle = rng.permutation(X.shape[0])
        self.around = lru_cache(N_REMEMBERED)(self._around)

    def _around(self, row: int) -> Balls:
        X, shuffle = self.X, self._shuffle
        distance = distances(X, take(X, np.array([row])))[0, shuffle]
        most = MAX_BALL if X.shape[1] <= MAX_MATRIX else MAX_MATRIX
        members, counts = zip(
            *(cut_ball(shuffle, distance, radius, most) for radius in self.radii), strict=True
        )
        needed = np.unique(np.concatenate(members))
        points = take(X, needed)  # one read for all scales, since X may lie on a disk
        ssv = np.zeros((len(members), min(*X.shape, most)))
        for spectrum, ball in zip(ssv, members, strict=True):
            values = ball_ssv(points, np.searchsorted(needed, ball)[None])[0]
            spectrum[: len(values)] = values
        return Balls(row, ssv, np.array(counts), list(members))


def choose_scales(distance: Floats, shift: float, good: tuple[float, float]) -> Floats:
    """Scales in equal ratios, from balls of a few points to all, with at least one `good` scale.

    `distance` runs from a few centres to all points.
    """
    low, high = without_noise(automatic_radii(distance, 2), shift)
    if not good[1]:
        return np.geomspace(low, high, N_SCALES)
    best = middle(good)
    scales = np.geomspace(min(low, best), max(high, best), N_SCALES)
    if not ((good[0] <= scales) & (scales <= good[1])).any():
        scales[abs(np.log(scales / best)).argmin()] = best
    return scales


def middle(scales: tuple[float, float]) -> float:
    """The geometric mean of a range's ends, or half its length if it starts at 0."""
    return float(np.sqrt(scales[0]) * np.sqrt(scales[1]) or scales[1] / 2)
