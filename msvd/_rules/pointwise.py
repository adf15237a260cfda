"""A dimension for every point."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from msvd._evidence.local import local_fractions
from msvd._input.angles import Period
from msvd._input.containers import row_labels
from msvd._input.distances import Metric, as_points
from msvd._input.options import Method, Options
from msvd._prepare.landmarks import Landmarks, choose_landmarks
from msvd._prepare.repeats import distinct_rows, first_occurrences, row_keys
from msvd._prepare.sample import draw_sample
from msvd._prepare.time_order import follow
from msvd._prepare.views import find_views
from msvd._rules.belief import CONFIDENCE
from msvd._rules.default.pieces import MIN_PIECE, by_size, connected
from msvd._rules.default.points import estimate_points
from msvd._rules.estimate import estimate_rows, read_rows
from msvd._utils.checks import check_seed
from msvd._utils.fingerprint import fingerprint
from msvd._utils.types import Ints, Points, Seed
from msvd.results import Estimate, PointwiseEstimate

MAX_STRAY_PROBABILITY = 0.5  # for a point that lies on no piece, and takes the nearest one's answer
MIN_ATOM_RATIO = 30  # the copies of a point over those of a typical one, for it to be a piece


def estimate_pointwise(
    X: Any,
    *,
    method: Method = "auto",
    metric: Metric = "euclidean",
    period: Period = None,
    time_series: bool | None = None,
    scales: tuple[float, float] | None = None,
    sigma: float | None = None,
    max_dimension: int | None = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
    progress: bool = True,
) -> PointwiseEstimate:
    """Estimate the intrinsic dimension at every point, and find the pieces of each dimension.

    The default rule weighs the balls at each point, joins neighbours that agree into pieces, and
    estimates each piece as a whole, which is far more accurate than any one ball. The published
    rule keeps the local answers. A point repeated far more often than others has dimension 0.

    Parameters
    ----------
    X : array-like, DataFrame, sparse matrix, memory map or Dask array of shape (n, D)
        One point to a row.
    method : {"auto", "dissertation"}, default "auto"
        The default rule, or the one published by Little (2011), Fig. 8.1.
    metric : {"euclidean", "cosine", "precomputed"}, default "euclidean"
        With "cosine", rows are scaled to length 1, and the noise and the scales refer to those.
        With "precomputed", `X` is the square matrix of the distances between the points.
    period : float or list of shape (D,), optional
        The length after which the columns wrap around, such as 360 for angles in degrees. In a
        list, 0 or None marks a column that does not.
    time_series : bool, optional
        Whether the rows are in time order. If so, and their path returns, the answer is for the
        set that it explores. By default this is found out.
    scales : (float, float), optional
        Answer only for the radii from the first to the second, in the data's units.
    sigma : float, optional
        The standard deviation of the noise in each coordinate, if you know it; 0 for none.
    max_dimension : int, optional
        An upper bound on the answer.
    random_state : int or numpy.random.Generator, default 0
        The same seed gives the same result.
    n_jobs : int, optional
        Workers for the passes over the data, as in joblib. The result does not depend on it.
    progress : bool, default True
        Whether slow work shows a bar in a terminal or a notebook.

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
    rng = check_seed(random_state)
    options = Options(method, max_dimension, rng, n_jobs, progress, time_series, scales, sigma)
    index = row_labels(X)
    X = as_points(X, metric, period=period, progress=progress)
    keys = row_keys(X, n_jobs=n_jobs, progress=progress)
    first = first_occurrences(X, keys, n_jobs=n_jobs, progress=progress)
    n = len(first)
    result = PointwiseEstimate(
        dimension=np.zeros(n, dtype=np.intp),
        reliable=np.full(n, n > 1),
        good_scales=np.zeros((n, 2)),
        labels=np.zeros(n, dtype=np.intp),
        projection=np.zeros((n, 3)),
        probability=np.full(n, 1 if n > 1 else 1 / (X.shape[1] + 1), dtype=float),
        fractional_dimension=np.zeros(n),
    )
    rows = distinct_rows(first)
    if len(rows) > 1:
        path = follow(X, rows, options.follows_time)
        strays = _fill(result, X, path.rows if path else rows, rows, options)
        # A far piece is estimated on its own, but keeps its place in the picture of the whole.
        elsewhere = replace(result, projection=np.empty_like(result.projection))
        while MIN_PIECE <= len(strays) < len(rows):
            rows, strays = strays, _fill(elsewhere, X, strays, strays, options)
        _mark_atoms(result, np.bincount(first, minlength=n))
    if max_dimension is not None:
        above = result.dimension > max_dimension
        result.dimension[above], result.reliable[above] = max_dimension, False
    arrays = {name: value[first] for name, value in vars(result).items() if value is not None}
    result = PointwiseEstimate(**arrays, index=index, fingerprint=fingerprint(keys))
    return replace(result, labels=by_size(result.labels))


def survey(X: Points, used: Ints, rows: Ints, options: Options) -> tuple[Landmarks, Estimate]:
    """Landmarks among the `used` rows that stand for all `rows`, and the estimate for the whole."""
    whole, sample, view = read_rows(X, options, used)
    others = np.setdiff1d(rows, sample.rows, assume_unique=True)
    jobs = options.n_jobs
    return choose_landmarks(sample, view, others, n_jobs=jobs, progress=options.progress), whole


def _fill(result: PointwiseEstimate, X: Points, used: Ints, rows: Ints, options: Options) -> Ints:
    """Write the answers for `rows` into `result`, and return those that no landmark is near.

    Only the `used` rows are measured; the others follow the nearest of them.
    """
    if options.method == "auto":
        landmarks, whole = survey(X, used, rows, options)
        fractions = local_fractions(landmarks)
        dimension, probability, scales = estimate_points(
            landmarks, fractions, whole, partial(estimate_rows, X, options), options
        )
        reliable = probability >= CONFIDENCE
    else:
        from msvd._rules.dissertation import rule as dissertation

        sample = draw_sample(X, used, options.rng)
        others = np.setdiff1d(rows, sample.rows, assume_unique=True)
        landmarks = choose_landmarks(
            sample, find_views(sample)[0], others, n_jobs=options.n_jobs, progress=options.progress
        )
        points, fractions = sample.points[: landmarks.view.n], local_fractions(landmarks)
        found = dissertation.estimate_pointwise(points, options)
        dimension, probability, reliable, scales = found
        scales = scales * landmarks.unit
    rows, owner, near = landmarks.rows, landmarks.owner, landmarks.near
    result.dimension[rows] = dimension[owner]
    result.reliable[rows] = reliable[owner] & near
    result.probability[rows] = np.minimum(
        probability[owner], np.where(near, 1, MAX_STRAY_PROBABILITY)
    )
    result.fractional_dimension[rows] = fractions[owner]
    result.good_scales[rows] = scales[owner]
    result.labels[rows] = result.labels.max() + 1 + connected(dimension, landmarks.links)[owner]
    result.projection[rows] = landmarks.picture * landmarks.unit
    return np.sort(rows[~near])


def _mark_atoms(result: PointwiseEstimate, copies: Ints) -> None:
    """Give dimension 0 to each point that is repeated far more often than the others."""
    least = max(MIN_ATOM_RATIO * np.quantile(copies[copies > 0], 0.75), 0.01 * len(copies))
    atoms = np.flatnonzero(copies >= least)
    for values in result.dimension, result.fractional_dimension, result.good_scales:
        values[atoms] = 0
    result.reliable[atoms], result.probability[atoms] = True, 1
    result.labels[atoms] = result.labels.max() + 1 + np.arange(len(atoms))
