"""Rows that repeat an earlier one, exactly or but for a jitter."""

from functools import partial
from hashlib import blake2b
from typing import Any

import numpy as np
from scipy import sparse

from msvd._utils.blocks import is_lazy, map_rows, row_cost, slices
from msvd._utils.types import Bools, Floats, Ints, Points

# A jump between neighbours' distances, and a share of points that not even a curve has with one.
TWINS = [(6, 0.6), (1000, 0.03)]
_FEWEST_TWINS = 64  # rows
_SIFTED = 2**14  # rows that a tree clears of twins in a fraction of a second


def distinct_rows(first: Ints) -> Ints:
    """The rows that are their own first occurrence."""
    return np.flatnonzero(first == np.arange(len(first)))


def row_keys(X: Points, *, n_jobs: int | None = 1, progress: bool = False) -> Floats:
    """The rows' projections on a fixed line: equal for equal rows, and hardly ever for others."""
    project = partial(_project, np.sin(np.arange(1, X.shape[1] + 1)))
    label = "repeated rows" if progress else None
    return np.concatenate(map_rows(project, X, n_jobs=n_jobs, progress=label))


def first_occurrences(
    X: Points, keys: Floats | None = None, *, n_jobs: int | None = 1, progress: bool = False
) -> Ints:
    """For each row, the first row that equals it. Pass the `row_keys` if they are at hand.

    >>> first_occurrences(np.array([[1, 2], [3, 4], [1, 2]]))
    array([0, 1, 0])
    """
    label = "repeated rows" if progress else None
    first = _first_equal(row_keys(X, n_jobs=n_jobs, progress=progress) if keys is None else keys)
    copies = np.flatnonzero(first != np.arange(len(first)))
    if not copies.size:
        return first
    # Rows that only share their projection are told apart by a hash, which is slow. It needs no
    # second row to compare with, so it suits a Dask array, where that row may lie far away.
    unsure = np.union1d(copies, first[copies]) if is_lazy(X) else _unequal(X, copies, first)
    if unsure.size:
        digests = np.concatenate(map_rows(_digests, X, unsure, n_jobs=n_jobs, progress=label))
        first[unsure] = unsure[_first_equal(digests)]
    return first


def near_repeats(points: Any, distance: Floats) -> Bools:
    """Which of the first rows repeat an earlier one but for a jitter, if that is common.

    A ball of twins holds too few distinct points, and its rank would pass for a dimension. Twins
    show as a jump in the sorted `distance` from a few centres to their nearest points.
    """
    repeats = np.zeros(min(points.shape[0], _SIFTED), dtype=bool)
    reach = max(_twin_reach(distance[:, 1:], *sign) for sign in TWINS)
    if reach and len(repeats) >= _FEWEST_TWINS:
        from scipy.spatial import KDTree

        # A tree needs few coordinates, and a random projection keeps lengths roughly.
        axes = np.random.default_rng(0).standard_normal((points.shape[1], 16)) / 4
        short = points[:_SIFTED] @ axes
        near = KDTree(short).query(short, k=distance.shape[1], distance_upper_bound=reach)[1]
        repeats = near.min(axis=1) < np.arange(len(short))
    return repeats


def _twin_reach(distance: Floats, jump: float, share: float) -> float:
    """The distance within which points are twins, or 0 if under a `share` show such a `jump`."""
    jumps = distance[:, 1:] > jump * distance[:, :-1]
    twinned = np.flatnonzero(jumps.any(axis=1))
    if len(twinned) < max(3, share * len(distance)):
        return 0.0
    last = jumps.shape[1] - jumps[twinned, ::-1].argmax(axis=1)
    inner, outer = np.median(distance[twinned, last - 1]), np.median(distance[twinned, last])
    return float(np.sqrt(max(inner, 1e-6 * outer) * outer))  # midway, on a logarithmic scale


def _first_equal(keys: Any) -> Ints:
    """For each key, the position of the first that equals it."""
    first, ordered = np.arange(len(keys)), np.sort(keys)
    starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
    if len(starts) < len(keys):
        order, sizes = np.argsort(keys), np.diff(starts, append=len(keys))
        first[order] = np.repeat(np.minimum.reduceat(order, starts), sizes)
    return first


def _unequal(X: Points, rows: Ints, first: Ints) -> Ints:
    """Those of the `rows` that differ from the row that `first` gives for them."""
    found = []
    for part in slices(len(rows), 32 * row_cost(X)):  # blocks so small that they stay in the cache
        differs = X[rows[part]] != X[first[rows[part]]]
        if differs.max():
            found.append(rows[part][differs.sum(axis=1) > 0])
    return np.concatenate([rows[:0], *found])


def _project(direction: Floats, block: Any) -> Floats:
    # BLAS may round equal rows differently by their position; einsum and CSR products do not.
    with np.errstate(all="ignore"):
        keys = block @ direction if sparse.issparse(block) else np.einsum("ij,j", block, direction)
    return np.nan_to_num(keys)


def _digests(block: Any) -> Any:
    rows = sparse.csr_array(block, copy=True)
    rows.eliminate_zeros()
    cells = np.column_stack([rows.indices.astype(float), rows.data])
    parts = np.split(cells, rows.indptr[1:-1])
    return np.array([blake2b(part.tobytes(), digest_size=16).digest() for part in parts])
