"""Cover a cloud with overlapping patches, fitted in batches, and blend them at every point.

The work goes from large balls to small. Each point joins at the size that was planned for it, and
stays until patches that fit within the noise pass close to it. So balls shrink round a fine feature
that the plan missed, and a point that no ball of any size can serve is left without a patch.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from msvd._utils.blocks import slices
from msvd._utils.parallel import run
from msvd._utils.progress import track
from msvd._utils.types import Bools, Floats, Ints
from msvd.geometry.jets import MIN_RESIDUAL, fit_jet, flat_frame
from msvd.geometry.scales import COUNT_GROWTH, ball_counts, degrees, most_fitted
from msvd.geometry.surface import n_terms, orthonormal

# Shares of a ball's points, counted from its centre. No other ball is centred within the core. The
# patch has a say at the points within its reach, beyond which a polynomial is much less accurate.
CORE_SHARE, REACH_SHARE = 0.15, 0.4
# A point needs no smaller patch once the weights of its readings add up to this; a patch has the
# weight 1 at its centre.
MIN_WEIGHT = 0.25
FIT_STEPS = 3  # a few balls need more steps of `fit_jet`, but would hold up their whole batch
# The least `Jet.thinness` of a patch. A sphere fitted through a solid ball has 5, and the many
# tries at each point would find such a one.
MIN_PATCH_THINNESS = 7.0
MAX_LEVERAGE = 0.8  # if its central point has more leverage, a patch has bent to reach a stray
# The share of a ball's k-volume that its innermost quarter of points may take up. Round a stray,
# the ball is empty until it grazes the surface.
MAX_INNER_VOLUME = 0.6
MAX_EXCESS = 1.3  # a large ball fits if its squared residual is at most this many times the noise
# The smallest balls also fit if their residual is under this share of their radius.
MAX_ROUGHNESS = 0.1
# A point lies on a patch if it is within so many rms residuals of it, as all but 7 in a million do
# under Gaussian noise.
MAX_DISTANCE = 4.5
BATCHES_AT_ONCE = 16  # their results wait in memory until they are blended


@dataclass(frozen=True, eq=False)
class ScalePlan:
    """The degree and, at each point, the first size of ball and the noise's squared length."""

    degree: int
    count: Floats
    noise: Floats


@dataclass(frozen=True, eq=False)
class Readings:
    """What patches say at the points `rows`, one entry to a pair of patch and point.

    `foot` is the nearest place on the patch. `tangent` has shape (entry, k, D), and the second
    fundamental `form` (entry, k, k, D).
    """

    rows: Ints
    weight: Floats
    foot: Floats
    tangent: Floats
    form: Floats
    radius: Floats
    error: Floats


class Blend:
    """Weighted means of the readings at each of n points."""

    def __init__(self, n: int, k: int, D: int) -> None:
        self.weight, self.radius, self.error = np.zeros((3, n))
        self.reference, self.tangent = np.zeros((2, n, k, D))
        self.foot, self.form = np.zeros((n, D)), np.zeros((n, k, k, D))

    def add(self, new: Readings) -> None:
        """Each reading has its own tangent basis, so it is first turned to that of the first."""
        first = self.weight[new.rows] == 0
        self.reference[new.rows[first]] = new.tangent[first]
        turn = self.reference[new.rows] @ new.tangent.mT
        for total, values in [
            (self.weight, np.ones_like(new.weight)),
            (self.foot, new.foot),
            (self.tangent, turn @ new.tangent),
            (self.form, in_basis(new.form, turn)),
            (self.radius, new.radius),
            (self.error, new.error),
        ]:
            np.add.at(total, new.rows, (values.T * new.weight).T)

    def means(self) -> Readings:
        """One reading for each point that has any."""
        rows = np.flatnonzero(self.weight)
        weight = self.weight[rows]
        foot, mean, form, radius, error = (
            (total[rows].T / weight).T
            for total in (self.foot, self.tangent, self.form, self.radius, self.error)
        )
        tangent = orthonormal(mean)
        # The mean of unit vectors is a little short, and the form has shrunk with it.
        stretch: Any = np.linalg.pinv(mean @ tangent.mT, hermitian=True)
        form = in_basis(form, stretch)
        form -= form @ tangent.mT[:, None] @ tangent[:, None]
        return Readings(rows, weight, foot, tangent, form, radius, error)


def in_basis(form: Floats, turn: Floats) -> Floats:
    """Forms of shape (n, k, k, D), in the tangent bases ``turn @ tangent``."""
    return (turn[:, None] @ (turn[:, None] @ form).swapaxes(1, 2)).swapaxes(1, 2)


def read_surface(
    Y: Floats, k: int, plan: ScalePlan, n_jobs: int | None, progress: bool
) -> Readings:
    """The blended reading at each of the distinct, shuffled points `Y` where a patch fits."""
    (n, D), blend = Y.shape, Blend(len(Y), k, Y.shape[1])
    tree = cache(lambda size: KDTree(Y[:size]))
    counts = ball_counts(n, k)
    for count in counts[::-1]:
        due = plan.count * np.sqrt(COUNT_GROWTH) >= count  # rounded to the nearest size
        waiting = due & (blend.weight < MIN_WEIGHT)
        if not waiting.any():
            continue
        size = min(count, most_fitted(k, D))
        sample = tree(n * size // count)  # of shuffled points, so that it thins the balls at random
        degree = min(plan.degree, degrees(k, size)[-1])
        read = partial(_read, Y, k, degree, sample, size, count == counts[0], plan.noise, waiting)
        cost = max(size * max(D, n_terms(k, degree)), int(REACH_SHARE * count) * k * k * D)
        jobs = [(rows,) for rows in _batches(tree(n), waiting, count, cost)]
        starts = range(0, len(jobs), BATCHES_AT_ONCE)
        for start in track(starts, len(starts), f"balls of {count:,}" if progress else None):
            for readings in run(read, jobs[start : start + BATCHES_AT_ONCE], n_jobs=n_jobs):
                blend.add(readings)
    return blend.means()


def _batches(tree: KDTree, waiting: Bools, count: int, cost: int) -> Iterator[Ints]:
    """Balls whose cores hold every waiting point, as the rows within reach, the centre first."""
    uncovered, balls = waiting.copy(), []
    for row in np.flatnonzero(waiting):
        if uncovered[row]:
            balls.append(tree.query(tree.data[row], int(REACH_SHARE * count))[1])
            uncovered[balls[-1][: int(CORE_SHARE * count)]] = False
    for part in slices(len(balls), 4 * cost):  # a fit makes several arrays of that size
        yield np.array(balls[part])


def _read(
    Y: Floats,
    k: int,
    degree: int,
    sample: KDTree,
    size: int,
    smallest: bool,
    noise: Floats,
    waiting: Bools,
    rows: Ints,
) -> Readings:
    """Fit a batch of balls, and read those that fit at the waiting points that lie on them."""
    centers = Y[rows[:, :1]]
    distance, members = sample.query(centers[:, 0], size)
    radius = distance[:, -1:]
    points, near = ((Y[index] - centers) / radius[..., None] for index in (members, rows))
    origin = np.zeros_like(points[:, 0])
    jet = fit_jet(points, origin, flat_frame(points, origin, k), degree, FIT_STEPS)

    expected = noise[rows[:, 0]] / radius[:, 0] ** 2
    limit = MAX_EXCESS * expected * (1 + 3 * np.sqrt(2 / jet.freedom)) + 10 * MIN_RESIDUAL
    fits = (jet.thinness > MIN_PATCH_THINNESS) & (
        jet.scatter <= np.maximum(limit, smallest * MAX_ROUGHNESS**2)
    )
    fits &= np.sum(jet.basis[:, 0] ** 2, axis=1) <= MAX_LEVERAGE
    fits &= (distance[:, size // 4] / radius[:, 0]) ** k <= MAX_INNER_VOLUME

    surface = jet.surface
    x = surface.nearest(surface.frame.coordinates(near), steps=1)
    feet = surface.frame.points(x)
    misses = np.sum((near - feet) ** 2, axis=-1)
    rough = np.minimum(MAX_DISTANCE**2 * jet.scatter, MAX_ROUGHNESS**2)
    on_patch = misses <= np.maximum(MAX_DISTANCE**2 * expected, rough)[:, None]
    used = fits[:, None] & on_patch & waiting[rows]
    tangent, form = surface.geometry(x)
    weight = 1 - np.arange(rows.shape[1]) / rows.shape[1]  # falls to zero at the edge of the reach
    ball, place = np.nonzero(used)
    radii = radius[ball, 0]
    return Readings(
        rows[used],
        weight[place],
        centers[ball, 0] + feet[used] * radii[:, None],
        tangent[used],
        form[used] / radii[:, None, None, None],
        radii,
        np.sqrt(jet.variance[ball]) / radii,
    )
