"""What the rows mean: points, directions, angles, or the distances between points."""

from functools import partial
from typing import Any, Literal, get_args

import numpy as np
from scipy import sparse

from msvd._input.advice import refusal
from msvd._input.angles import Period, check_period, find_cuts, on_unit_sphere, without_seams
from msvd._input.classical_scaling import classical_scaling
from msvd._input.validation import check_points, check_table
from msvd._utils.blocks import dense, take
from msvd._utils.sampling import evenly_spaced
from msvd._utils.types import Floats, Ints, Points

Metric = Literal["euclidean", "cosine", "precomputed"]

MAX_MATRIX_POINTS = 5000  # diagonalising the distances of more would take minutes and gigabytes
MAX_ASYMMETRY = 1e-3  # rounding to four digits errs by less than this share of the largest entry
# Distances computed as sqrt(|x|^2 + |y|^2 - 2 x.y) in float32 leave rounding errors on the
# diagonal. Up to this share of the typical entry is accepted; a similarity matrix has far more.
MAX_DIAGONAL = 0.1
MAX_SHORTCUT = 0.1  # the share of a side by which measured distances may break a triangle
# Two points coincide if their distance is under this share of the radius that holds a twentieth
# of all points. That is what rounding in float64 leaves of a zero.
MAX_COINCIDENT = 1e-6
MIN_POSITIVE_SHARE = 0.7  # a distance matrix has this share of positive entries; a graph has fewer
N_PIVOTS = 16  # points through which the triangle inequality is tested
# A distance matrix is told from points by so many of its rows.
MIN_PROBED_ROWS, MAX_PROBED_ROWS = 5, 32
MAX_UNTRIMMED_WIDTH = 4096  # columns; in a wider sparse matrix, the empty ones are left out


def as_points(
    X: Any,
    metric: Metric = "euclidean",
    *,
    period: Period = None,
    progress: bool = False,
    keep_columns: bool = False,
) -> Points:
    """Return checked points whose Euclidean distances are those that `metric` and `period` mean.

    Unless `keep_columns` is set, a very wide sparse matrix loses its empty columns. That changes
    no distance, and a dense basis over a million hashed features would not fit in memory.

    Examples
    --------
    >>> points = as_points([[0, 3, 4], [3, 0, 5], [4, 5, 0]], "precomputed")
    >>> print(np.linalg.norm(points[1] - points[2]).round(6))
    5.0
    """
    if metric not in get_args(Metric):
        raise ValueError(
            f"metric must be 'euclidean', 'cosine' or 'precomputed', not {metric!r}. For another, "
            "pass sklearn.metrics.pairwise_distances(X, metric=...) with metric='precomputed'."
        )
    if period is not None and metric != "euclidean":
        raise refusal(
            "A period applies only to coordinates whose differences are measured.",
            ("Leave out either the period or {}.", "metric", metric),
        )
    if metric == "precomputed":
        distance = _check_distances(X)
        distinct, index = np.unique(_first_coincident(distance), return_inverse=True)
        if len(distinct) < len(distance):
            distance = distance[np.ix_(distinct, distinct)]
        return classical_scaling(distance)[index]
    X = check_points(X, progress=progress)
    if _looks_like_distances(X):
        raise refusal(
            "X looks like a distance matrix: it is square and symmetric, with a zero diagonal.",
            (
                "Pass {}. If its rows really are points, add a column of zeros.",
                "metric",
                "precomputed",
            ),
        )
    periods = check_period(period, X.shape[1])
    if sparse.issparse(X) and X.shape[1] > MAX_UNTRIMMED_WIDTH and not keep_columns:
        X, used = _without_empty_columns(X)
        periods = periods[used]
    if metric == "cosine":
        return on_unit_sphere(X)
    return without_seams(X, periods, find_cuts(X, periods))


def _without_empty_columns(X: Any) -> tuple[Points, Ints]:
    """The matrix, and which columns it keeps: at least one."""
    used, indices = np.unique(X.indices, return_inverse=True)
    used = used if len(used) else np.zeros(1, dtype=np.intp)
    return sparse.csr_array((X.data, indices, X.indptr), shape=(X.shape[0], len(used))), used


def _check_distances(X: Any) -> Floats:
    """A symmetric float64 copy of `X`, or the reason why it is no distance matrix."""
    if sparse.issparse(X):
        raise TypeError(
            "A sparse matrix leaves distances out, and metric='precomputed' needs them all. For a "
            "graph of neighbours, pass scipy.sparse.csgraph.shortest_path(X, directed=False)."
        )
    X = check_table(X)
    if X.ndim != 2 or X.shape[0] != X.shape[1] or not X.shape[0]:
        way_out = "Expand a condensed one with scipy.spatial.distance.squareform."
        raise ValueError(
            f"A distance matrix must be square, but the shape of X is {X.shape}. "
            + (way_out if X.ndim == 1 else "If its rows are points, leave the metric out.")
        )
    if X.shape[0] > MAX_MATRIX_POINTS:
        raise ValueError(
            f"X holds the distances of {X.shape[0]} points, and the limit is {MAX_MATRIX_POINTS}. "
            "Pass the points themselves, or X[np.ix_(rows, rows)] for "
            f"{MAX_MATRIX_POINTS} random rows."
        )
    distance = take(X, slice(None))
    if fault := _bad_entry(distance) or _bad_triangle(distance):
        raise ValueError(f"X is no distance matrix: {fault}")
    distance = distance / 2 + distance.T / 2
    np.fill_diagonal(distance, 0)
    return np.maximum(distance, 0, out=distance)


def _bad_entry(d: Floats) -> str | None:
    """What keeps a square array from holding distances, with the place and the way out."""
    entry = partial(_entry, d)
    if not np.isfinite(d).all():
        return (
            f"{entry(*_largest(~np.isfinite(d)))}. Every distance must be known and finite; "
            "if a graph falls into pieces, join them or pass one at a time."
        )
    slack = MAX_ASYMMETRY * max(d.max(), -d.min())
    i = int(abs(d.diagonal()).argmax())
    if abs(d[i, i]) > max(slack, MAX_DIAGONAL * np.median(d[evenly_spaced(len(d), N_PIVOTS)])):
        return (
            f"its diagonal is not zero, as {entry(i, i)}. For a kernel or similarity matrix K, "
            "pass the distances sqrt(K[i, i] + K[j, j] - 2 K[i, j]). If this is rounding, centre "
            "the points or convert them to float64 before computing their distances."
        )
    slack = max(slack, 2 * abs(d[i, i]))  # the diagonal shows how large rounding errors are
    if d.min() < -slack:
        return f"{entry(*_largest(-d))} is negative. If its rows are points, leave the metric out."
    i, j = _largest(d - d.T)
    if d[i, j] - d[j, i] > slack:
        return (
            f"it is not symmetric, as {entry(i, j)} but {entry(j, i)}. Pass (X + X.T) / 2, "
            "or X + X.T if only one triangle is filled in."
        )
    return None


def _bad_triangle(d: Floats) -> str | None:
    entry, pivots = partial(_entry, d), evenly_spaced(len(d), N_PIVOTS)
    short = np.maximum((1 - MAX_SHORTCUT) * d - MAX_SHORTCUT * np.median(d[pivots]), 0)
    for k in pivots:
        if (broken := short - d[k] > d[:, [k]]).any():
            i, j = _largest(broken * d)
            return (
                f"it breaks the triangle inequality, as {entry(i, j)} but {entry(i, k)} and "
                f"{entry(k, j)}. If these are squared, cosine or correlation distances, pass "
                "their square roots; if 0 stands for unknown, fill in the shortest paths."
            )
    return None


def _entry(d: Floats, i: int, j: int) -> str:
    return f"X[{i}, {j}] = {d[i, j]:.6g}"


def _largest(values: Any) -> tuple[int, int]:
    return divmod(int(values.argmax()), values.shape[1])


def _first_coincident(distance: Floats) -> Ints:
    """For each point, the first at no distance from it."""
    near = np.quantile(distance[:, evenly_spaced(len(distance), 512)], 0.05, axis=1, keepdims=True)
    first = (distance <= MAX_COINCIDENT * near).argmax(axis=1)
    while (first[first] != first).any():  # rounded distances can chain
        first = first[first]
    return first


def _looks_like_distances(X: Points) -> bool:
    n = X.shape[0]
    if n != X.shape[1] or n < MIN_PROBED_ROWS:
        return False
    rows = evenly_spaced(n, MAX_PROBED_ROWS)
    corner = dense(take(X, rows)[:, rows])
    return bool(np.mean(corner > 0) > MIN_POSITIVE_SHARE) and not _bad_entry(corner)
