"""What a few patches, each with a full search over scales, tell about the whole cloud."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.spatial import KDTree

from msvd._utils.neighbors import distances
from msvd._utils.parallel import run
from msvd._utils.pca import principal_components
from msvd._utils.random_matrices import marchenko_pastur_edges
from msvd._utils.types import Floats, Ints
from msvd.geometry.atlas import MAX_DISTANCE, ScalePlan
from msvd.geometry.jets import fit_jet, flat_frame
from msvd.geometry.local import NoPatch, fit_patch
from msvd.geometry.patch import Patch
from msvd.geometry.scales import COUNT_GROWTH

N_LANDMARKS = 32  # each costs a search over all scales
N_VOTES = 7  # a point takes the median choice of so many landmarks, since one alone is erratic
# The curvature is taken to vary if degree 4 fits better at this share of the landmarks. On a
# sphere it does so at 4%.
MIN_VARYING_SHARE = 0.2
QUARTIC_GROWTH = COUNT_GROWTH**2  # the best ball for degree 4 over that for degree 2, in points
MAX_SPAN_SAMPLE = 2048  # rows from which the subspace of the shape is found
MIN_SPAN_VARIANCE = 1.5  # a direction of the shape has this many times the top variance of noise


@dataclass(frozen=True, eq=False)
class Landmark:
    """The patch at a row, and the number of points that its ball held before it was thinned."""

    row: int
    patch: Patch
    count: int


@dataclass(frozen=True, eq=False)
class Span:
    """The subspace of the shape: its `axes`, the `rows` near it, and those as `points` in it."""

    origin: Floats
    axes: Floats
    rows: Ints
    points: Floats


def fit_landmarks(points: Floats, k: int, n_jobs: int | None, progress: bool) -> list[Landmark]:
    """Those of the first distinct, shuffled points at which a patch fits."""
    jobs = [(row,) for row in range(min(N_LANDMARKS, len(points)))]
    label = "landmarks" if progress else None
    found = run(partial(_landmark, points, k), jobs, n_jobs=n_jobs, progress=label)
    return [landmark for landmark in found if landmark]


def find_span(points: Floats, landmarks: list[Landmark]) -> Span:
    """The directions, at least k + 1, in which the cloud varies by more than its noise.

    They come from the rows that the patches kept, so strays add none.
    """
    patches = [landmark.patch for landmark in landmarks]
    D, k, origin = points.shape[1], patches[0].dimension, points[landmarks[0].row]
    if k + 1 == D:
        return Span(origin, np.eye(D), np.arange(len(points)), points - origin)
    sample = np.unique(np.concatenate([patch.rows for patch in patches]))[:MAX_SPAN_SAMPLE]
    components = principal_components(points[sample] - origin)
    noise = np.median([patch.residual for patch in patches]) ** 2
    edge = noise / (D - k) * marchenko_pastur_edges(D / len(sample))[1]
    rank = max(k + 1, int(np.sum(components.variances > MIN_SPAN_VARIANCE * edge)))
    # A flat cloud has no axis k + 1 of its own. Then any direction across it serves as a normal.
    axes = np.linalg.qr(np.hstack([components.axes(rank), np.eye(D, 1)])).Q[:, :rank].T
    origin = origin + components.mean
    offsets = points - origin
    within = offsets @ axes.T
    outside = np.sum((offsets - within @ axes) ** 2, axis=1)
    near = outside <= MAX_DISTANCE**2 * max(noise, np.median(outside))
    return Span(origin, axes, np.flatnonzero(near), within[near])


def plan(span: Span, points: Floats, landmarks: list[Landmark]) -> ScalePlan:
    """Give each point of the span the median choice of the landmarks nearest to it.

    A patch of degree 2 has nearly one curvature all over, and these patches will be read away from
    their centres. So degree 4 is taken wherever the curvature is seen to vary, in the larger balls
    that it can span.
    """
    patches = [landmark.patch for landmark in landmarks]
    varying = np.mean([patch.sheet.surface.degree == 4 for patch in patches])
    degree = 4 if varying >= MIN_VARYING_SHARE else 2
    counts = [one.count * (QUARTIC_GROWTH if degree > one.patch.degree else 1) for one in landmarks]
    noise = [_noise(span, points, patch) for patch in patches]
    places = (points[[landmark.row for landmark in landmarks]] - span.origin) @ span.axes.T
    voters = KDTree(places).query(span.points, range(1, min(N_VOTES, len(places)) + 1))[1]
    return ScalePlan(
        degree, *(np.median(np.take(each, voters), axis=1) for each in (counts, noise))
    )


def _landmark(points: Floats, k: int, row: int) -> Landmark | None:
    distance = distances(points, points[[row]])[0]
    try:
        patch = fit_patch(points, np.arange(len(points)), distance, points[row], k)
    except NoPatch:
        return None
    return Landmark(row, patch, int(np.sum(distance <= patch.radius)))


def _noise(span: Span, points: Floats, patch: Patch) -> float:
    """A patch's squared residual, without the part that lies outside the span."""
    ball = (points[patch.rows] - patch.center) @ span.axes.T / patch.radius
    origin = np.zeros(len(span.axes))
    frame = flat_frame(ball, origin, patch.dimension)
    jet = fit_jet(ball, origin, frame, patch.sheet.surface.degree)
    return min(jet.scatter * patch.radius**2, patch.residual**2)
