"""The scales and the nets of the published rule, and the SSVs of their balls."""

from functools import partial

import numpy as np

from msvd._spectra.balls import ball_ssv
from msvd._utils.parallel import run
from msvd._utils.types import Floats, Ints
from msvd.results import Spectra

# The constants are those of the authors' program.
N_RADII = 50
MIN_STEP = 10  # points that a ball gains from one scale to the next
POINTS_PER_LOG = 20  # the radii are read from this many times ln n random points
MIN_CENTERS = 5  # the sweep ends at the first net that has fewer centres


def sweep(
    points: Floats,
    distance: Floats,
    n_probes: int,
    rng: np.random.Generator,
    n_jobs: int | None = 1,
) -> Spectra:
    """The SSVs at some random points, the probes, given all the (n, n) distances.

    Each scale has a fresh net, and a probe takes the SSVs of the ball about its nearest centre.
    A mean over the probes thus weighs each ball by the share of the points that it stands for.
    """
    radii = _radii(distance, rng)
    nets: list[Ints] = []
    for radius in radii:
        net = _net(distance, radius, rng)
        if nets and len(net) < MIN_CENTERS:
            break
        nets.append(net)
    nets = nets[:-1] or nets  # the program drops the last scale

    probes = np.sort(rng.permutation(len(points))[:n_probes])
    radii = radii[: len(nets)]
    measure = partial(_balls_of_probes, points, distance, distance[probes])
    scales = list(zip(nets, radii, strict=True))
    ssv, counts = zip(*run(measure, scales, n_jobs=n_jobs), strict=True)
    return Spectra(np.stack(ssv, axis=1), radii, np.column_stack(counts), points[probes])


def _balls_of_probes(
    points: Floats, distance: Floats, from_probes: Floats, net: Ints, radius: float
) -> tuple[Floats, Ints]:
    """For each probe, the SSVs and the size of the ball about its nearest centre in the net."""
    centers, owner = np.unique(net[from_probes[:, net].argmin(axis=1)], return_inverse=True)
    inside, ssv = distance[centers] <= radius, np.zeros((len(centers), points.shape[1]))
    for row, members in zip(ssv, inside, strict=True):  # one by one, as their sizes differ widely
        values = ball_ssv(points, np.flatnonzero(members)[None])[0]
        row[: len(values)] = values
    return ssv[owner], inside.sum(axis=1)[owner]


def _radii(distance: Floats, rng: np.random.Generator) -> Floats:
    """Radii at which the fullest of some random balls gains equal numbers of points."""
    n = len(distance)
    rows = rng.permutation(n)[: int(np.ceil(POINTS_PER_LOG * np.log(n)))]
    by_rank = np.sort(distance[rows], axis=1).min(axis=0)
    step = min(max(MIN_STEP, round(n / N_RADII)), n - 1)
    return np.unique(by_rank[step::step])  # a lattice repeats its distances


def _net(distance: Floats, radius: float, rng: np.random.Generator) -> Ints:
    """Visit the points in random order, and keep each that no earlier centre covers.

    This is `random_net` on distances that are known already, which is many times quicker.
    """
    uncovered, centers = np.ones(len(distance), dtype=bool), []
    for row in rng.permutation(len(distance)).tolist():
        if uncovered[row]:
            centers.append(row)
            uncovered &= distance[row] > radius
    return np.array(centers)
