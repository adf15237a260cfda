"""Read a cloud a block of rows at a time, wherever it lies: in memory, on disk or on a cluster."""

import sys
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, TypeAlias, TypeVar

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from scipy import sparse
from threadpoolctl import ThreadpoolController

from msvd.progress import track

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.intp]
Bools: TypeAlias = NDArray[np.bool_]
Points: TypeAlias = Any  # (n, D), real: a numpy array, a memory map, a CSR array or a Dask array
Seed: TypeAlias = int | np.random.Generator | None
T = TypeVar("T")

BLOCK = 2**20  # numbers in a block: 8 MB, small beside any memory and large beside call overheads


def is_lazy(X: Any) -> bool:
    """Whether `X` is a Dask array; asked without importing Dask."""
    module = sys.modules.get("dask.array")
    return module is not None and isinstance(X, module.Array)


def row_cost(X: Points) -> int:
    """The numbers stored for a row, on average."""
    return X.nnz // X.shape[0] + 1 if sparse.issparse(X) else X.shape[1]


def slices(n: int, cost: int) -> list[slice]:
    """Split range(n) into blocks, given the numbers that one item takes."""
    step = max(1, BLOCK // max(1, cost))
    return [slice(start, min(start + step, n)) for start in range(0, n, step)]


def take(X: Points, rows: Ints | slice) -> Any:
    """The given rows in memory, as float64: an array, or a CSR array if `X` is sparse."""
    block = X[rows]
    return _as_float(block.compute() if is_lazy(block) else block)


def dense(block: Any) -> Floats:
    """A block as a numpy array."""
    return block.toarray() if sparse.issparse(block) else block


def map_rows(
    function: Callable[[Any], T],
    X: Points,
    rows: Ints | None = None,
    *,
    n_jobs: int | None = 1,
    progress: str | None = None,
) -> list[T]:
    """Apply `function` to consecutive float64 blocks of `X`, or of its sorted `rows`.

    The blocks do not depend on `n_jobs`, so neither do the results. The blocks of a Dask array are
    reduced where they lie, and only the results travel.
    """
    if is_lazy(X):
        import dask

        chunks = (X if rows is None else X[rows]).rechunk({1: -1}).to_delayed().ravel()
        reduce = dask.delayed(partial(map_rows, function), traverse=False)
        return [result for results in dask.compute(*map(reduce, chunks)) for result in results]
    parts = slices(X.shape[0] if rows is None else len(rows), row_cost(X))
    jobs = [(function, X, part if rows is None else rows[part]) for part in parts]
    return run(_apply, jobs, n_jobs=n_jobs, progress=progress)


def run(
    function: Callable[..., T],
    jobs: Sequence[tuple[Any, ...]],
    *,
    n_jobs: int | None = 1,
    progress: str | None = None,
) -> list[T]:
    """Call `function(*job)` for each job through joblib, with a bar labelled `progress` if slow."""
    # Threads suffice, as numpy releases the GIL; joblib.parallel_config overrides that.
    pool = Parallel(n_jobs=n_jobs, prefer="threads", return_as="generator")
    with one_thread():
        return list(track(pool(delayed(function)(*job) for job in jobs), len(jobs), progress))


def one_thread() -> Any:
    """A context in which BLAS runs on one thread.

    On small matrices its threads gain nothing, and on a busy machine they cost a factor of ten.
    """
    return _thread_pools().limit(limits=1, user_api="blas")


_thread_pools = cache(ThreadpoolController)


def _apply(function: Callable[[Any], T], X: Points, rows: Ints | slice) -> T:
    return function(take(X, rows))


def _as_float(block: Any) -> Any:
    if sparse.issparse(block):
        return block.astype(float, copy=False)
    return np.ascontiguousarray(block, dtype=float)
