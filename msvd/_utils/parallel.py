"""Run jobs on workers, without oversubscribing the cores."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import cache
from numbers import Integral
from operator import length_hint
from threading import Lock
from typing import Any, TypeVar

from joblib.parallel import Parallel, delayed, get_active_backend
from threadpoolctl import ThreadpoolController

from msvd._utils.progress import track

T = TypeVar("T")

MIN_THREADED = 256  # BLAS threads pay only for matrices with a side at least this long

_thread_pools = cache(ThreadpoolController)
_limiting = Lock()


def run(
    function: Callable[..., T],
    jobs: Iterable[tuple[Any, ...]],
    total: int | None = None,
    *,
    n_jobs: int | None = 1,
    progress: str | None = None,
) -> list[T]:
    """Call `function(*job)` for each job through joblib, with a bar labelled `progress` if slow."""
    check_jobs(n_jobs)
    if total == 1:  # starting a pool would take longer than a small job does
        with one_thread():
            return [function(*job) for job in jobs]
    # Threads suffice, as numpy releases the GIL; joblib.parallel_config overrides that.
    streams = get_active_backend(prefer="threads")[0].supports_return_generator
    pool = Parallel(n_jobs=n_jobs, prefer="threads", return_as="generator" if streams else "list")
    with one_thread():
        results = pool(delayed(function)(*job) for job in jobs)
        return list(track(results, total or length_hint(jobs), progress))


def check_jobs(n_jobs: Any) -> None:
    """Refuse a value that joblib would not take for a number of workers."""
    if n_jobs is not None and not (isinstance(n_jobs, Integral) and n_jobs != 0):
        raise ValueError(
            f"n_jobs must be a number of workers, or -1 for all cores, not {n_jobs!r}."
        )


def threads_for(side: int) -> AbstractContextManager[None]:
    """`one_thread`, unless the matrices have so long a `side` that BLAS threads pay."""
    return one_thread() if side < MIN_THREADED else nullcontext()


@contextmanager
def one_thread() -> Iterator[None]:
    """A context in which BLAS runs on one thread.

    On small matrices its threads gain nothing, and on a busy machine they cost a factor of ten.

    The setting belongs to the whole process, so only one caller at a time changes it. A second
    would take the first one's limit for the user's own setting, and restore that for good.
    """
    with ExitStack() as stack:
        if _limiting.acquire(blocking=False):
            stack.callback(_limiting.release)
            stack.enter_context(_thread_pools().limit(limits=1, user_api="blas"))
        yield
