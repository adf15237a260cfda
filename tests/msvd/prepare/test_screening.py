import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

import msvd
from msvd import datasets
from msvd._prepare.repeats import first_occurrences
from msvd._prepare.sample import draw_sample


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
@given(arrays(float, (30, 3), elements=st.sampled_from([0.0, -0.0, 1.0, -1.0, 1e20])))
def test_repeats_are_found_exactly_even_where_projections_collide(kind, X):
    rows = [tuple(row) for row in X]
    assert first_occurrences(kind(X)).tolist() == [rows.index(row) for row in rows]


def test_far_rows_are_set_aside_and_the_tails_of_a_gaussian_are_not():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((3000, 5))
    X[[4, 77]] = [[-9999], [40]]
    sample = draw_sample(X, np.arange(3000), rng)
    assert sorted(sample.far) == [4, 77]
    np.testing.assert_allclose(
        sample.points * sample.frame.unit + sample.frame.origin, X[sample.rows]
    )


@pytest.mark.parametrize("jitter", [1e-9, 1e-3])
def test_jittered_repeats_count_as_repeats(jitter):
    X = np.repeat(datasets.sphere(3, n=400, D=12), 3, axis=0)
    result = msvd.estimate(X + jitter * np.random.default_rng(0).standard_normal(X.shape))
    assert (result.dimension, result.n_duplicates) == (3, 800)


@pytest.mark.parametrize("size", [1e-200, 1e200])
def test_lengths_that_cannot_be_squared_are_refused(size):
    with pytest.raises(ValueError, match="Rescale X"):
        msvd.estimate(size * datasets.circle(50))


def test_a_few_rows_repeated_through_float32_count_as_repeats():
    X = datasets.sphere(3, n=500, D=12)
    result = msvd.estimate(np.vstack([X, X[:60].astype("float32")]))
    assert (result.dimension, result.reliable, result.n_duplicates) == (3, True, 60)


def test_a_piece_too_far_to_measure_with_the_rest_is_no_outlier():
    X = np.vstack([datasets.sphere(5, n=1000), datasets.sphere(2, n=400, D=6) + 1e8])
    result = msvd.estimate(X)
    assert (result.dimension, result.interval, result.n_outliers) == (5, (2, 5), 0)
    assert "pieces" in result.reason


@pytest.mark.parametrize("size", [1e30, 1e60, 1e200])
def test_an_absurd_row_outside_the_sample_overflows_nothing(size):
    X = np.tanh(msvd.datasets.sphere(2, 12_000) @ np.random.default_rng(0).normal(size=(3, 40)))
    X[::500] *= size
    assert msvd.estimate(X).dimension == 2


def test_far_rows_outside_the_sample_do_not_hide_that_the_cloud_is_round():
    X = msvd.datasets.sphere(30, 3000, D=1024, sigma=0.01)
    X[::200] *= 30
    result = msvd.estimate(X)
    assert (result.dimension, result.probability > 0.99) == (30, True)
