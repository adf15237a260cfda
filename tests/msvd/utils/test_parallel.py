import threading
from functools import partial

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import msvd
from msvd._utils.parallel import one_thread, run, spare_threads, together


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_workers_do_not_multiply_with_blas_threads():
    with threadpool_limits(2):
        before = blas_threads()
        assert run(blas_threads, [()] * 4, n_jobs=2) == [{1}] * 4
        assert blas_threads() == before


def test_blas_is_as_it_was_after_calls_that_overlap():
    """The first caller leaves before the second, which has seen only the first one's limit."""
    entered, left = threading.Event(), threading.Event()

    def second():
        with one_thread():
            entered.set()
            left.wait(10)

    with threadpool_limits(2):
        before, thread = blas_threads(), threading.Thread(target=second)
        with one_thread():
            thread.start()
            entered.wait(10)
        left.set()
        thread.join()
        assert blas_threads() == before


def test_calls_run_at_the_same_time_on_the_threads_that_blas_had():
    both = threading.Barrier(2, timeout=10)
    with threadpool_limits(2), spare_threads():
        assert sorted(together(both.wait, both.wait)) == [0, 1]
        assert blas_threads() == {1}


@pytest.mark.parametrize(("limit", "numbers"), [(1, 10**9), (2, 1000)])
def test_no_thread_starts_if_the_user_allows_one_or_the_data_are_small(limit, numbers):
    before = threading.active_count()
    with threadpool_limits(limit), spare_threads(numbers):
        assert max(together(*[threading.active_count] * 4)) <= before


def test_nested_calls_keep_their_order_and_never_wait_for_a_free_thread():
    def path(*steps):
        if len(steps) == 4:
            return steps
        return together(*(partial(path, *steps, i) for i in range(3)))

    with threadpool_limits(2), spare_threads():
        shared = path()
    assert shared == path()
    assert shared[2][0][1][2] == (2, 0, 1, 2)


def test_an_error_in_another_thread_reaches_the_caller_and_leaves_nothing_running():
    both, before = threading.Barrier(2, timeout=10), set(threading.enumerate())

    def fail():
        both.wait()
        np.ones(1) / 0

    with threadpool_limits(2):
        with pytest.raises(FloatingPointError), np.errstate(divide="raise"), spare_threads():
            together(both.wait, fail)
        assert blas_threads() == {2}
    assert set(threading.enumerate()) <= before


def test_the_number_of_threads_changes_no_digit():
    rng = np.random.default_rng(0)
    X = np.tanh(rng.normal(size=(4500, 20)) @ rng.normal(0, 0.4, (20, 520)))
    with threadpool_limits(1):
        alone = msvd.estimate(X)
    with threadpool_limits(2):
        shared = msvd.estimate(X)
    assert alone.probability < 0.97  # so the thorough look was taken too
    np.testing.assert_array_equal(shared.probabilities, alone.probabilities)
    np.testing.assert_array_equal(shared.spectra.ssv, alone.spectra.ssv)
