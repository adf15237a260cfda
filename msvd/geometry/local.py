"""The tangent plane and the curvature of a cloud, at one point or at several."""

from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from msvd._input.validation import check_points, check_rows
from msvd._prepare.repeats import distinct_rows, first_occurrences
from msvd._prepare.sample import SIZES
from msvd._rules.estimate import estimate
from msvd._rules.pointwise import estimate_pointwise
from msvd._utils.blocks import dense, take
from msvd._utils.checks import check_count, check_number, check_seed
from msvd._utils.neighbors import distances, squared_lengths
from msvd._utils.parallel import run
from msvd._utils.types import Floats, Ints, Points, Seed
from msvd.geometry.patch import Patch, patch_from
from msvd.geometry.scales import Choice, best_fit, least_points
from msvd.results import Estimate, PointwiseEstimate

Dimension: TypeAlias = int | Estimate | PointwiseEstimate | None

MAX_PATCH_DIMENSION = 40  # a quadric then has 861 terms, and each ball takes some seconds
# A gap in a ball is a hole if it is wider than this share of the ball's rms radius, and would hold
# more than this many points. A narrower one can be bridged, and an emptier one may be chance.
MAX_GAP, MAX_MISSING = 0.25, 25
WIDTH_SAMPLE = 64  # rows that measure the width of the cloud
_POINTS_PER_JOB = 4  # short jobs keep the progress bar and Ctrl-C prompt
_NEARER = "Pass a point nearer to the cloud, such as its nearest row."


class NoPatch(ValueError):
    """The points near a place determine no patch."""


def local_geometry(
    X: Any,
    point: Any,
    *,
    dimension: Dimension = None,
    radius: float | None = None,
    random_state: Seed = 0,
) -> Patch:
    """Fit the tangent plane and the curvature of a cloud at a point.

    Repeated rows count once, and rows far off the surface are left out. The input is never changed.

    Parameters
    ----------
    X : array-like, DataFrame, sparse matrix, memory map or Dask array of shape (n, D)
    point : array-like of shape (D,) or (1, D)
        A row of `X`, or any point near the cloud.
    dimension : int, Estimate or PointwiseEstimate, optional
        From 1 to 40. By default that of `estimate` or, if that is in doubt, that of
        `estimate_pointwise` at the nearest row.
    radius : float, optional
        Of the ball to fit. By default the one with the least estimated error in the curvature,
        among those that are thin sheets. A given ball is fitted however thick it is.
    random_state : int or numpy.random.Generator, default 0

    Returns
    -------
    Patch

    Raises
    ------
    ValueError
        If there are too few points, or they form no sheet of that dimension.

    See Also
    --------
    msvd.geometry.local_geometries : The same at several points, sharing the work.

    Examples
    --------
    >>> from msvd.datasets import sphere
    >>> X = sphere(k=3, n=5000, radius=2, D=40, sigma=0.01)
    >>> patch = local_geometry(X, X[0])
    >>> patch.tangent.shape, patch.principal_curvatures.round(1)
    ((3, 40), array([0.5, 0.5, 0.5]))
    """
    X = check_points(X)
    point = check_rows(point, X.shape[1], "point")
    if point.shape[0] != 1:
        raise ValueError(
            f"point has {point.shape[0]} rows. For several, use msvd.geometry.local_geometries."
        )
    return _patches(X, point, dimension, radius, random_state, n_jobs=None, progress=False)[0]


def local_geometries(
    X: Any,
    points: Any,
    *,
    dimension: Dimension = None,
    radius: float | None = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
    progress: bool = True,
) -> list[Patch]:
    """As `local_geometry`, for each row of `points`; `X` is checked and estimated only once.

    Parameters
    ----------
    X : array-like, DataFrame, sparse matrix, memory map or Dask array of shape (n, D)
    points : array-like of shape (m, D)
    dimension, radius, random_state
        As for `local_geometry`.
    n_jobs : int, optional
        Workers, as in joblib. The result does not depend on it.
    progress : bool, default True
        Whether slow work shows a bar in a terminal or a notebook.

    Returns
    -------
    list of Patch
        For every row of a large cloud, `curvature_field` is far quicker, and masks failures.

    Examples
    --------
    >>> from msvd.datasets import circle
    >>> X = circle(radius=4)
    >>> [patch.principal_curvatures.round(3) for patch in local_geometries(X, X[:2])]
    [array([0.25]), array([0.25])]
    """
    X = check_points(X)
    points = check_rows(points, X.shape[1], "points")
    return _patches(X, points, dimension, radius, random_state, n_jobs, progress)


def shuffled_rows(X: Points, random_state: Seed) -> tuple[Ints, Ints]:
    """The first of each set of equal rows, in random order, and where each row stands in them."""
    first = first_occurrences(X)
    rows = check_seed(random_state).permutation(distinct_rows(first))
    position = np.empty(len(first), dtype=np.intp)
    position[rows] = np.arange(len(rows))
    return rows, position[first]


def dimensions(X: Points, dimension: Dimension, random_state: Seed, progress: bool) -> Ints:
    """The dimension at each row, from whatever the caller knows of it."""
    if dimension is None:
        dimension = estimate(X, random_state=random_state, progress=progress)
        if not dimension.reliable:
            dimension = estimate_pointwise(X, random_state=random_state, progress=progress)
    if isinstance(dimension, PointwiseEstimate):
        if len(dimension.dimension) != X.shape[0]:
            raise ValueError(
                f"dimension describes {len(dimension.dimension)} rows, but X has {X.shape[0]}."
            )
        return dimension.dimension
    k = (
        dimension.dimension
        if isinstance(dimension, Estimate)
        else check_count(dimension, "dimension")
    )
    if k > X.shape[1]:
        raise ValueError(f"dimension={k} exceeds the {X.shape[1]} columns of X.")
    return np.broadcast_to(k, X.shape[0])


def check_size(count: int, k: int, radius: float | None) -> None:
    """Refuse a dimension that no patch can have, or one for which `count` points are too few."""
    if not 1 <= k <= MAX_PATCH_DIMENSION:
        raise NoPatch(
            f"The dimension here is {k}, and a patch needs one from 1 to {MAX_PATCH_DIMENSION}. "
            "There may be too few distinct points; if you know the dimension, pass it."
        )
    if count < least_points(k):
        more = "more points" if radius is None else "a larger radius"
        raise NoPatch(
            f"{_ball_name(radius)} has too few points: a curved patch of dimension {k} needs "
            f"{least_points(k)} distinct ones, not {count}. Use {more}."
        )


def check_spacing(distance: float) -> None:
    """Refuse a cloud in which a typical distance cannot be squared."""
    if not SIZES[0] < distance < SIZES[1]:
        raise NoPatch("The distances between the points are too extreme to square. Rescale X.")


def fit_patch(
    X: Points, rows: Ints, distance: Floats, point: Floats, k: int, radius: float | None = None
) -> Patch:
    """The patch of distinct `rows`, in random order and at the given distances from `point`."""
    inside, least = distance <= (radius or np.inf), least_points(k)
    check_size(inside.sum(), k, radius)
    check_spacing(np.partition(distance, least // 2)[least // 2])
    inside &= distance < SIZES[1]
    sample, rows, distance = take(X, rows[:WIDTH_SAMPLE]), rows[inside], distance[inside]
    if distance.min() > distances(sample, take(X, rows[[distance.argmin()]])).max():
        raise NoPatch(f"The point is further from the cloud than the cloud is wide. {_NEARER}")
    found = None
    if len(rows) >= least:
        found = best_fit(X, rows, distance, point, k, whole=radius is not None)
    if found is None:
        raise NoPatch(
            f"{_ball_name(radius)} forms no thin sheet of dimension {k} about the point. Check the "
            "dimension with estimate_pointwise. If it is right, there are too few points for so "
            "much noise or curvature."
            + (" local_geometry's radius= forces a fit." if radius is None else "")
        )
    patch = patch_from(found)
    if _is_beside(found):
        raise NoPatch(
            "The point lies beyond the edge of the cloud, or over a hole in it, so a patch there "
            f"would be a guess. {_NEARER}"
        )
    offset = np.tensordot(patch.normals @ (point - patch.center), patch.shape_operators, axes=1)
    # Past the centre of curvature, the search for the nearest place runs away from the point.
    if np.linalg.norm(offset, 2) > 1 or np.linalg.norm(point - patch.center) > patch.radius:
        raise NoPatch(
            f"The point is further from the cloud than its radius of curvature. {_NEARER}"
        )
    return replace(patch, radius=radius) if radius else patch


def _is_beside(choice: Choice) -> bool:
    """Whether the patch's centre lies in a gap that is too wide to be a chance of sampling."""
    jet = choice.closest
    x = jet.surface.frame.coordinates(jet.points)[jet.kept]
    gap = np.sqrt(squared_lengths(x).min() / x.var(axis=0).sum())  # over the points' rms radius
    k = len(jet.surface.frame.tangent)
    missing = len(x) * (min(gap, 1) * np.sqrt(k / (k + 2))) ** k  # if they filled a k-ball evenly
    return bool(gap > 1 or (gap > MAX_GAP and missing > MAX_MISSING))


def _ball_name(radius: float | None) -> str:
    return "X" if radius is None else f"The ball of radius {radius:g}"


def _patches(
    X: Points,
    points: Any,
    dimension: Dimension,
    radius: float | None,
    random_state: Seed,
    n_jobs: int | None,
    progress: bool,
) -> list[Patch]:
    radius = None if radius is None else check_number(radius, "radius", above=0)
    k, rows = dimensions(X, dimension, random_state, progress), shuffled_rows(X, random_state)[0]
    starts = range(0, points.shape[0], _POINTS_PER_JOB)
    jobs = [(X, rows, k, take(points, slice(i, i + _POINTS_PER_JOB)), radius) for i in starts]
    batches = run(_batch, jobs, n_jobs=n_jobs, progress="patches" if progress else None)
    return [patch for batch in batches for patch in batch]


def _batch(X: Points, rows: Ints, k: Ints, points: Any, radius: float | None) -> list[Patch]:
    return [
        fit_patch(X, rows, distance, point, int(k[rows[distance.argmin()]]), radius)
        for point, distance in zip(dense(points), distances(X, points)[:, rows], strict=True)
    ]
