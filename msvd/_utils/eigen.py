"""The eigenvalues of a covariance or Gram matrix, and only the eigenvectors that are asked for."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
from scipy.linalg import eigh_tridiagonal, get_lapack_funcs

from msvd._utils.parallel import together
from msvd._utils.types import Floats

MIN_LAZY_SIDE = 512  # a smaller matrix is diagonalised whole about as quickly
# Single precision mixes eigenvectors whose eigenvalues differ by under 5e-7 of the largest. That is
# harmless if all those asked for, and the next one, lie above this share.
MIN_SINGLE_SHARE = 1e-5
# What a row has outside those vectors is found by subtraction, which leaves it three digits if the
# other eigenvalues make up this share of the sum.
MIN_SINGLE_REST = 1e-4
BATCH = 256  # eigenvectors that are made at a time
_WORK_PER_ROW = 128  # numbers of workspace, with which LAPACK uses its blocked algorithms


def eigenpairs(matrix: Floats, max_rank: int) -> tuple[Floats, Callable[[int], Floats]]:
    """The eigenvalues in decreasing order, and a function for the first `count` eigenvectors.

    The eigenvalues always have double precision. The eigenvectors of a large matrix have single
    precision where that resolves them, which takes half the time. Eigenvalues beyond `max_rank` are
    known to be zero, and need no resolving.

    >>> values, vectors = eigenpairs(np.diag([1.0, 3.0, 2.0]), max_rank=3)
    >>> values, abs(vectors(1)).ravel()
    (array([3., 2., 1.]), array([0., 1., 0.]))
    """
    if len(matrix) < MIN_LAZY_SIDE:
        values, whole = np.linalg.eigh(matrix)
        return values[::-1], lambda count: whole[:, ::-1][:, :count]
    values, single = together(
        lambda: np.linalg.eigvalsh(matrix)[::-1],
        lambda: _lazy_vectors((matrix / (matrix.trace() or 1)).astype(np.float32)),
    )
    double = cache(partial(_lazy_vectors, matrix))

    def vectors(count: int) -> Floats:
        resolved = values[min(count, max_rank - 1)] > MIN_SINGLE_SHARE * values[0] and (
            count >= max_rank or values[count:].sum() > MIN_SINGLE_REST * values.sum()
        )
        return (single if resolved else double())(count)

    return values, vectors


def _lazy_vectors(matrix: Floats) -> Callable[[int], Floats]:
    """LAPACK's own method, with its last step put off.

    Reflections make the matrix tridiagonal. Reflecting the eigenvectors of that back is a third of
    the work if all are wanted, and next to nothing for a few.
    """
    reduce, reflect = get_lapack_funcs(["sytrd", "ormqr"], [matrix])
    work = _WORK_PER_ROW * len(matrix)
    packed, diagonal, beside, scales, _ = reduce(matrix.T, lower=True, lwork=work)
    reflections = np.asfortranarray(packed[1:, :-1])  # they leave the first coordinate alone
    unreflected = eigh_tridiagonal(diagonal, beside)[1][:, ::-1]

    @cache
    def batch(start: int) -> Floats:
        part = unreflected[:, start : start + BATCH]
        return np.vstack([part[:1], reflect("L", "N", reflections, scales, part[1:], work)[0]])

    def vectors(count: int) -> Floats:
        rest = together(*(partial(batch, start) for start in range(BATCH, count, BATCH)))
        return np.hstack([first, *rest])[:, :count]

    first = batch(0)
    return vectors
