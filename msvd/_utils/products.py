"""Large matrix products, in parts that threads can share.

The parts depend only on the shapes, so the number of threads never changes a result.
"""

from collections.abc import Callable
from functools import partial
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from scipy import sparse

from msvd._utils.blocks import dense
from msvd._utils.parallel import together
from msvd._utils.types import Floats

TILE = 192  # rows: enough for BLAS to reach its full speed
CACHED_NUMBERS = 2**16  # half a megabyte, which stays in a core's own cache


def gram(A: Any) -> Floats:
    """A A' as a dense array of doubles, computed in the precision of `A`."""
    side = A.shape[0]
    if sparse.issparse(A) or side <= TILE:
        return dense(A @ A.T).astype(float, copy=False)
    result = np.empty((side, side))

    def fill(rows: slice, columns: slice) -> None:
        tile = A[rows] @ A[columns].T
        result[rows, columns], result[columns, rows] = tile, tile.T

    together(*(partial(fill, *pair) for pair in combinations_with_replacement(_tiles(side), 2)))
    return result


def product(A: Any, B: Floats) -> Floats:
    """A B for a dense B, in the precision of B."""
    return by_rows(lambda rows: rows.astype(B.dtype, copy=False) @ B, A)


def by_rows(function: Callable[[Any], Floats], A: Any) -> Floats:
    """`function(A)`, where each row of the result depends only on the same row of `A`."""
    step = max(TILE, CACHED_NUMBERS // A.shape[1])
    if sparse.issparse(A) or len(A) <= step:
        return function(A)
    return np.concatenate(together(*(partial(function, A[rows]) for rows in _tiles(len(A), step))))


def _tiles(length: int, step: int = TILE) -> list[slice]:
    return [slice(start, start + step) for start in range(0, length, step)]
