"""Run jobs on workers, without oversubscribing the cores."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from math import inf
from numbers import Integral
from operator import length_hint
from threading import Lock
from typing import Any, TypeVar

from joblib.parallel import Parallel, delayed, get_active_backend
from threadpoolctl import ThreadpoolController

from msvd._utils.progress import track

T = TypeVar("T")

MIN_SHARED_NUMBERS = 300_000  # on less data, threads mostly wait for each other's Python
MAX_SPARE_THREADS = 7  # a step seldom has more large parts, and each thread takes time to start

_thread_pools = cache(ThreadpoolController)
_limiting = Lock()
_spare: ContextVar[ThreadPoolExecutor | None] = ContextVar("spare threads", default=None)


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


def together(*calls: Callable[[], Any]) -> list[Any]:
    """The results of independent calls, made at the same time if there are `spare_threads`.

    The caller makes the first call, and any that no thread has begun by then. It thus waits only
    for calls that are running, so calls may nest.
    """
    pool = _spare.get()
    if pool is None or len(calls) < 2:
        return [call() for call in calls]
    offered = {i: pool.submit(copy_context().run, call) for i, call in enumerate(calls) if i}
    own = {i: call() for i, call in enumerate(calls) if not i or offered[i].cancel()}
    return [own[i] if i in own else offered[i].result() for i in range(len(calls))]


@contextmanager
def spare_threads(numbers: float = inf) -> Iterator[None]:
    """`one_thread`, in which `together` may use the threads that BLAS had, if they pay.

    `numbers` is the size of the data. BLAS itself would share out only the large products, and
    its idle threads spin for a while, so the two kinds of thread must not take turns.
    """
    spare = _blas_threads() - 1 if numbers >= MIN_SHARED_NUMBERS else 0
    with one_thread(), ExitStack() as stack:
        if spare:
            pool = ThreadPoolExecutor(min(spare, MAX_SPARE_THREADS))
            stack.callback(pool.shutdown, cancel_futures=True)
            stack.callback(_spare.reset, _spare.set(pool))
        yield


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


def _blas_threads() -> int:
    libraries = _thread_pools().select(user_api="blas").lib_controllers
    return min((library.num_threads for library in libraries), default=1)
