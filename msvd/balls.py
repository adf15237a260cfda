"""Neighbourhoods: distances to a few centres, nearest points and random nets."""

from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from msvd.blocks import Floats, Ints, Points, dense, map_rows


def distances(X: Points, centers: Any) -> Floats:
    """The (centre, point) distances, from differences, so they are exact far from the origin."""
    return np.hstack(map_rows(partial(_block_distances, centers), X))


def _block_distances(centers: Any, block: Any) -> Floats:
    if not sparse.issparse(block):
        from scipy.spatial.distance import cdist

        return cdist(dense(centers), block)
    squares, columns = block.power(2), block.tocsc()
    result = np.empty((centers.shape[0], block.shape[0]))
    for i in range(len(result)):
        center = dense(centers[[i]])[0]
        used = np.flatnonzero(center)
        # Split by the centre's support; within it, a cell that is not stored differs by the centre.
        inside = columns[:, used].tocsr()
        change = inside.copy()
        change.data = (inside.data - center[used][inside.indices]) ** 2
        inside.data = np.ones_like(inside.data)
        absent = (1 - inside.toarray()) @ center[used] ** 2
        result[i] = np.sqrt(squares @ (center == 0) + change.sum(axis=1) + absent)
    return result


def squared_lengths(Y: Any) -> Floats:
    """|y|^2 for each row."""
    return Y.power(2).sum(axis=1) if sparse.issparse(Y) else np.einsum("ij,ij->i", Y, Y)


def squared_distances(A: Any, B: Any) -> Floats:
    """|a - b|^2 for all pairs of rows, by one matrix product: fast, for centred data only."""
    result = dense((-2 * A) @ B.T)
    result += squared_lengths(B)
    result += squared_lengths(A)[:, None]
    return np.maximum(result, 0, out=result)


def nearest(distance: Floats, m: int) -> tuple[Ints, Floats]:
    """The columns and values of the `m` smallest entries of each row, nearest first."""
    members = np.argpartition(distance, m - 1, axis=1)[:, :m]
    values = np.take_along_axis(distance, members, axis=1)
    order = np.argsort(values, axis=1)
    return np.take_along_axis(members, order, axis=1), np.take_along_axis(values, order, axis=1)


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
