"""A dimension for every point."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from msvd import pieces
from msvd.balls import squared_distances
from msvd.blocks import Bools, Floats, Ints, Points, Seed, map_rows, one_thread, row_cost, slices
from msvd.cloud import Cloud, coordinates, denoise
from msvd.estimation import Method, check_options, estimate_rows
from msvd.ladder import neighbors
from msvd.metrics import Metric, as_points
from msvd.results import PointwiseEstimate
from msvd.screening import Sample, draw_sample, first_occurrences

LANDMARKS = 4096  # points whose balls are measured; the others follow the nearest
STRAY = 3.0  # times a landmark's neighbourhood: a point farther off is not on its piece
JUNCTION = 0.1  # an unclear piece with under this share of the points is where others meet


@dataclass(frozen=True)
class _Placed:
    """For each row of a sample: its nearest landmark, whether it is near at all, and a picture."""

    rows: Ints
    landmark: Ints
    near: Bools
    projection: Floats


def estimate_pointwise(
    X: Any,
    *,
    method: Method = "auto",
    metric: Metric = "euclidean",
    max_dimension: int | None = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
    progress: bool = True,
) -> PointwiseEstimate:
    """Estimate the intrinsic dimension at every point, and find the pieces of each dimension.

    Random nets of balls at each scale give each point a local dimension. The default rule joins
    neighbours that agree into pieces, and then estimates each piece as a whole, which is far more
    accurate than any one ball. The published rule keeps the local answers.

    The parameters are those of `msvd.estimate`.

    Returns
    -------
    PointwiseEstimate
        With one entry for each row of `X`, repeats and outliers too.

    Examples
    --------
    >>> from msvd.datasets import sphere_with_segment
    >>> local = estimate_pointwise(sphere_with_segment(n=1000))
    >>> int(local.dimension[0]), int(local.dimension[-1])
    (2, 1)
    """
    check_options(method, max_dimension)
    rng = np.random.default_rng(random_state)
    X = as_points(X, metric)
    first = first_occurrences(X, n_jobs=n_jobs, progress=progress)
    n = len(first)
    result = PointwiseEstimate(
        dimension=np.zeros(n, dtype=np.intp),
        reliable=np.full(n, n > 1),
        good_scales=np.zeros((n, 2)),
        labels=np.zeros(n, dtype=np.intp),
        projection=np.zeros((n, 3)),
    )
    rows = np.flatnonzero(first == np.arange(n))
    if len(rows) > 1:
        _fill(result, X, rows, (method, max_dimension, rng, n_jobs, progress))
    result = PointwiseEstimate(**{name: value[first] for name, value in vars(result).items()})
    return replace(result, labels=pieces.by_size(result.labels))


def _fill(
    result: PointwiseEstimate, X: Points, rows: Ints, options: Any, *, top: bool = True
) -> None:
    method, max_dimension, rng, n_jobs, progress = options
    sample = draw_sample(X, rows, rng)
    whole = denoise(sample, extend=False)
    cloud = replace(whole, points=whole.points[:LANDMARKS])
    with one_thread():
        links, distance = neighbors(
            cloud.points, np.arange(cloud.n), min(2 * pieces.LINKS, cloud.n)
        )
    graph = links[:, : pieces.LINKS]
    placed = _place(sample, whole, cloud.points, STRAY * distance[:, -1], n_jobs, progress)
    if method == "auto":
        dimension, reliable, scales = _by_pieces(sample, cloud, links, distance, placed, options)
    else:
        from msvd.rules import dissertation

        dimension, reliable, scales = dissertation.estimate_pointwise(
            sample.points[:LANDMARKS],
            max_dimension=max_dimension,
            rng=rng,
            n_jobs=n_jobs,
            progress=progress,
        )
        scales = scales * sample.frame.unit
    at = placed.landmark
    result.dimension[placed.rows] = dimension[at]
    result.reliable[placed.rows] = reliable[at] & placed.near
    result.good_scales[placed.rows] = scales[at]
    result.labels[placed.rows] = (0 if top else result.labels.max() + 1) + pieces.connected(
        dimension, graph
    )[at]
    if top:
        result.projection[placed.rows] = placed.projection * sample.frame.unit
    strays = np.sort(placed.rows[~placed.near])
    if len(strays) >= pieces.SMALLEST_PIECE:  # a far piece, which the sample set aside or missed
        _fill(result, X, strays, options, top=False)


def _by_pieces(
    sample: Sample, cloud: Cloud, links: Ints, distance: Floats, placed: _Placed, options: Any
) -> tuple[Ints, Bools, Floats]:
    """The default rule's dimension, verdict and good scales at each landmark."""
    _, max_dimension, _, n_jobs, progress = options
    with one_thread():
        local = pieces.local_steps(cloud, links, distance, max_dimension, n_jobs, progress)
    graph = links[:, : pieces.LINKS]
    voted = pieces.majority(local.dimension, graph)
    labels = pieces.large_pieces(voted, graph)
    estimates = {
        label: estimate_rows(
            sample.X,
            np.sort(placed.rows[placed.near & (labels[placed.landmark] == label)]),
            *options,
        )
        for label in np.unique(labels[labels >= 0])
    }
    if any(estimate.reliable for estimate in estimates.values()):
        for label, estimate in estimates.items():
            inside = labels == label
            alone = inside[graph[inside]].all()
            if not estimate.reliable and inside.mean() < JUNCTION and not alone:
                labels[inside] = -1
    orphan = labels < 0
    if orphan.any():
        kept = np.flatnonzero(~orphan)
        labels[orphan] = labels[
            kept[_nearest(cloud.points[kept], cloud.points[np.flatnonzero(orphan)])[0]]
        ]

    dimension, reliable, scales = np.zeros_like(labels), ~orphan, np.zeros((cloud.n, 2))
    for label in np.unique(labels):
        estimate, inside = estimates[label], labels == label
        dimension[inside], scales[inside] = estimate.dimension, estimate.good_scales
        reliable[inside] &= estimate.reliable
    own = local.dimension == dimension
    squared = local.radii[own] ** 2
    scales[own] = sample.frame.unit * np.sqrt(
        np.maximum(squared - 2 * cloud.noise * cloud.rank, squared / 16)
    )
    return dimension, reliable, scales


def _place(
    sample: Sample, whole: Cloud, landmarks: Any, reach: Floats, n_jobs: int | None, progress: bool
) -> _Placed:
    """Find the nearest landmark to every row of the sample and beyond it."""
    axes = whole.components.axes(3) if whole.basis is None else np.eye(landmarks.shape[1], 3)
    axes = np.pad(axes, [(0, 0), (0, 3 - axes.shape[1])])
    locate = partial(_locate, landmarks, axes)
    others = np.sort(np.concatenate([sample.far, sample.rest]))
    with one_thread():
        parts = [locate(whole.points)]
    if len(others):
        convert = partial(coordinates, sample.frame, whole.basis, whole.offset)
        label = "points" if progress else None
        parts += map_rows(
            partial(_then, convert, locate), sample.X, others, n_jobs=n_jobs, progress=label
        )
    landmark, gap, projection = map(np.concatenate, zip(*parts, strict=True))
    return _Placed(
        np.concatenate([sample.rows, others]), landmark, gap <= reach[landmark], projection
    )


def _then(convert: Any, locate: Any, block: Any) -> Any:
    return locate(convert(block))


def _locate(landmarks: Any, axes: Floats, points: Any) -> tuple[Ints, Floats, Floats]:
    return *_nearest(landmarks, points), points @ axes


def _nearest(landmarks: Any, points: Any) -> tuple[Ints, Floats]:
    index, gap = np.empty(points.shape[0], dtype=np.intp), np.empty(points.shape[0])
    for part in slices(points.shape[0], 8 * landmarks.shape[0]):  # small enough to stay in cache
        squared = squared_distances(points[part], landmarks)
        index[part] = squared.argmin(axis=1)
        gap[part] = np.sqrt(squared[np.arange(len(squared)), index[part]])
    return index, gap
