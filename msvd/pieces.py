"""Cut a cloud into connected pieces on which the local evidence agrees."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from msvd import steps
from msvd.blocks import Floats, Ints, run
from msvd.cloud import Cloud
from msvd.ladder import POINTS_PER_DIMENSION, Rung, counts, largest_size, measure, neighbors
from msvd.rules.auto import testable

LINKS = 16  # neighbours in the graph; with fewer, chance gaps cut a random curve apart
COVER = 3  # balls of a net that hold each point, on average
POOLED = 6  # nearest balls that speak for a point
SMALLEST_PIECE = 30  # points; and a hundredth of the cloud, and ten for each dimension


@dataclass(frozen=True)
class Local:
    """For each point: the dimension of its first step (0 if none), and the radii that show it."""

    dimension: Ints
    radii: Floats


def local_steps(
    cloud: Cloud,
    links: Ints,
    distance: Floats,
    max_dimension: int | None,
    n_jobs: int | None,
    progress: bool,
) -> Local:
    """Find a step for every point of a shuffled cloud, from random nets of balls at each scale."""
    most = testable(cloud, max_dimension)
    if not most or cloud.n < SMALLEST_PIECE:
        return Local(np.zeros(cloud.n, dtype=np.intp), np.zeros((cloud.n, 2)))
    largest = largest_size(distance, most)
    ladder = [count for count in counts(cloud.n, largest) if count <= max(cloud.n / 8, LINKS)]
    jobs = [(cloud.points, links, distance, count, min(count, largest), most) for count in ladder]
    nets = run(_net, jobs, n_jobs=n_jobs, progress="scales" if progress else None)
    rungs, groups = map(list, zip(*nets, strict=True))
    evidence = steps.gather(rungs, groups, cloud)
    height = steps.valid_steps(evidence, cloud)
    dimension = steps.first_steps(height, evidence, steps.FIRM)

    shown = height[np.arange(cloud.n), :, dimension - 1] > steps.STEP
    radii = np.column_stack([rung.distance[group[:, 0], -1] for rung, group in nets])
    reach = (
        np.where(shown, radii, np.inf).min(axis=1) / 1.1,
        np.where(shown, radii, 0).max(axis=1) * 1.1,
    )
    return Local(dimension, np.column_stack(reach))


def majority(values: Ints, links: Ints) -> Ints:
    """The commonest value among each point's neighbours."""
    kinds, codes = np.unique(values, return_inverse=True)
    return kinds[np.argmax([np.sum(codes[links] == i, axis=1) for i in range(len(kinds))], axis=0)]


def connected(values: Ints, links: Ints) -> Ints:
    """Label the connected sets of equal value, from 0 by decreasing size."""
    start, column = np.nonzero(values[links] == values[:, None])
    edges = (np.ones(len(start), dtype=bool), (start, links[start, column]))
    _, labels = connected_components(
        sparse.csr_array(edges, shape=(len(values),) * 2), directed=False
    )
    return by_size(labels)


def by_size(labels: Ints) -> Ints:
    """Renumber labels from 0 by decreasing size."""
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]


def large_pieces(dimension: Ints, links: Ints) -> Ints:
    """Label the connected pieces of equal local dimension; fragments get -1."""
    labels = connected(dimension, links)
    least = np.maximum(max(SMALLEST_PIECE, len(labels) // 100), POINTS_PER_DIMENSION * dimension)
    large = np.bincount(labels)[labels] >= least
    return np.where(large, labels, -1) if large.any() else np.zeros_like(labels)


def _net(
    Y: Any, links: Ints, distance: Floats, count: int, size: int, most: int
) -> tuple[Rung, Ints]:
    """The balls of a random net, and for each point the nearest of them."""
    n = Y.shape[0]
    centers = np.arange(min(n, max(4 * POOLED, COVER * n // count)))
    if count <= links.shape[1]:
        balls = links[centers, :count], distance[centers, :count]
    else:
        balls = neighbors(Y, centers, size, count)
    pooled = min(POOLED, len(centers))
    groups, _ = neighbors(Y, np.arange(n), pooled, pooled * n / len(centers))
    return measure(Y, *balls, count, most), groups
