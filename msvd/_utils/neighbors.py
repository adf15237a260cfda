"""Neighbourhoods: distances to a few centres, nearest points and random nets."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from msvd._utils.blocks import BLOCK, dense, map_rows, row_cost, slices
from msvd._utils.parallel import together
from msvd._utils.types import Floats, Ints, Points

# A k-d tree beats a matrix product for so few columns and so many centres.
MAX_TREE_COLUMNS, MIN_TREE_QUERIES = 6, 200


def distances(X: Points, centers: Any) -> Floats:
    """The (centre, point) distances, from differences, so they are exact far from the origin."""
    return np.hstack(map_rows(partial(_block_distances, centers), X))


def _block_distances(centers: Any, block: Any) -> Floats:
    if not sparse.issparse(block):
        from scipy.spatial.distance import cdist

        return cdist(dense(centers), block)
    with np.errstate(over="ignore"):  # an absurdly far row is simply at infinity
        return _sparse_distances(centers, block)


def _sparse_distances(centers: Any, block: Any) -> Floats:
    """Each distance as two sums: over the columns in which the centre is not 0, and the others."""
    columns, outside = block.tocsc(), block.copy()
    result = np.empty((centers.shape[0], block.shape[0]))
    for i in range(len(result)):
        center = dense(centers[[i]])[0]
        used = np.flatnonzero(center)
        inside = columns[:, used].tocsr()
        parts = slices(inside.shape[0], len(used))
        within = np.hstack([squared_lengths(dense(inside[part]) - center[used]) for part in parts])
        outside.data = np.where(center[block.indices] == 0, block.data**2, 0)
        result[i] = np.sqrt(within + outside.sum(axis=1))
    return result


def squared_lengths(Y: Any) -> Floats:
    """|y|^2 for each row."""
    return Y.power(2).sum(axis=1) if sparse.issparse(Y) else np.einsum("ij,ij->i", Y, Y)


def neighbors(Y: Any, centers: Ints, size: int, among: int | None = None) -> tuple[Ints, Floats]:
    """The `size` rows of centred data nearest to the rows `centers`, and their distances.

    Only the first `among` rows are searched. In a shuffled cloud the result is then a random sample
    of a larger ball, at a cost that does not grow with the ball.
    """
    if (
        Y.shape[1] <= MAX_TREE_COLUMNS
        and len(centers) >= MIN_TREE_QUERIES
        and not sparse.issparse(Y)
    ):
        from scipy.spatial import KDTree

        tree = KDTree(Y[:among], balanced_tree=False, compact_nodes=False)
        found = tree.query(Y[centers], range(1, size + 1))
        return found[1], found[0]
    members, distance = np.empty((len(centers), size), np.intp), np.empty((len(centers), size))

    def select(part: slice, key: Floats) -> None:
        ball = np.arange(len(key))[:, None]
        found = np.argpartition(key, size - 1, axis=1)[:, :size]
        members[part] = found[ball, np.argsort(key[ball, found], axis=1)]
        distance[part] = key[ball, members[part]]

    _search(Y[centers], Y[:among], select)
    return members, np.sqrt(np.maximum(distance + squared_lengths(Y[centers])[:, None], 0))


def closest(A: Any, B: Any) -> tuple[Ints, Floats]:
    """For each row of centred data `A`, the nearest row of `B` and the distance to it."""
    index, distance = np.empty(A.shape[0], np.intp), np.empty(A.shape[0])

    def select(part: slice, key: Floats) -> None:
        index[part] = key.argmin(axis=1)
        distance[part] = key[np.arange(len(key)), index[part]]

    _search(A, B, select)
    return index, np.sqrt(np.maximum(distance + squared_lengths(A), 0))


def nearest_others(Y: Any, count: int) -> Ints:
    """For each of the first `count` rows of centred data, the nearest other row."""
    index = np.empty(count, np.intp)

    def select(part: slice, key: Floats) -> None:
        key[np.arange(len(key)), np.arange(count)[part]] = np.inf
        index[part] = key.argmin(axis=1)

    _search(Y[:count], Y, select)
    return index


def _search(A: Any, B: Any, select: Callable[[slice, Floats], None]) -> None:
    """Pass `select` blocks of |b|^2 - 2 a.b, which orders the rows b by their distance from a."""
    lengths, columns = squared_lengths(B), B.T.tocsr() if sparse.issparse(B) else B.T

    def search(part: slice) -> None:
        key = dense((-2 * A[part]) @ columns)
        key += lengths
        select(part, key)

    # A block should fit in the cache, yet have enough rows to repay a pass over B.
    parts = slices(A.shape[0], min(8 * B.shape[0], BLOCK // min(row_cost(B), 64)))
    together(*(partial(search, part) for part in parts))


def random_net(X: Points, radius: float, order: Ints, *, least: int = 1) -> Ints:
    """Map each row of `X` to the nearest point of a net that covers `X` at `radius`.

    Rows are visited in the given random `order`, and one joins the net if no net point covers it
    yet (Little 2011, section 8.1). The first `least` join in any case: a coarse scale would
    otherwise rest on a single ball.
    """
    gap = np.full(X.shape[0], np.inf)
    owner = np.empty(X.shape[0], dtype=np.intp)
    for turn, row in enumerate(order):
        if gap[row] > (radius if turn >= least else 0):
            distance = _block_distances(X[[row]], X)[0]
            closer = distance < gap
            gap[closer], owner[closer] = distance[closer], row
    return owner
