"""Other libraries' containers give what the plain array gives, or a quick refusal."""

import tracemalloc

import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer

import msvd
from msvd._input.distances import as_points
from msvd._input.validation import check_array, check_points

SPHERE = msvd.datasets.sphere(2, 300, D=6)
WHOLE = np.random.default_rng(0).integers(0, 9, (40, 5)).astype(float)  # exact in any type


def float32_distances(points):
    """By the expansion of |x - y|^2, as torch.cdist computes them."""
    points = points.astype(np.float32)
    lengths = (points**2).sum(axis=1)
    return np.sqrt(np.maximum(lengths[:, None] - 2 * points @ points.T + lengths, 0))


@pytest.mark.parametrize("offset", [3, 30])
def test_float32_distances_of_uncentred_points(offset):
    distances = float32_distances(SPHERE + offset)
    assert distances.diagonal().max() > 1e-3 * distances.max()
    assert msvd.estimate(distances, metric="precomputed").dimension == 2
    with pytest.raises(ValueError, match="looks like a distance matrix"):
        msvd.estimate(distances)


def test_distances_lost_in_rounding_are_refused_with_the_cause():
    with pytest.raises(ValueError, match="centre the points"):
        msvd.estimate(float32_distances(SPHERE + 1000), metric="precomputed")


class Endless:
    """Like a data set whose every item is another data set."""

    def __len__(self):
        return 1000

    def __getitem__(self, i):
        pytest.fail("it was walked through")


@pytest.mark.parametrize("X", [Endless(), [Endless()], {"a": [1.0]}, [{"a": 1.0}]])
def test_other_indexable_objects_are_refused_unread(X):
    for call in (msvd.estimate, msvd.MSVD().fit, lambda X: msvd.multiscale_svd(SPHERE, X)):
        with pytest.raises(TypeError, match="must be an array of numbers"):
            call(X)


@pytest.mark.parametrize("chunks", [(15, 5), (15, 2), (40, 2)])
@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.csc_array])
def test_dask_chunks_may_be_sparse(form, chunks):
    X = check_points(da.from_array(WHOLE, chunks=chunks).map_blocks(form))
    assert_array_equal(X.toarray(), WHOLE)


def test_the_chunks_of_the_callers_dask_array_are_left_alone():
    lazy = da.from_array(WHOLE, chunks=10)
    lazy = lazy[lazy[:, 0] > 2]
    assert_array_equal(check_array(lazy), WHOLE[WHOLE[:, 0] > 2])
    assert np.isnan(lazy.shape[0])


def test_sparse_frames_with_truth_values():
    frame = pd.get_dummies(pd.Series(list("abca")), sparse=True)
    assert_array_equal(check_points(frame).toarray(), np.eye(3)[[0, 1, 2, 0]])
    frame["x"] = pd.arrays.SparseArray([0, 2.5, 0, 1], fill_value=0)
    assert_array_equal(check_points(frame).toarray()[1], [0, 1, 0, 2.5])


@pytest.mark.parametrize("dtype", [float, int])
def test_the_mask_of_a_dask_array_counts(dtype):
    lazy = da.from_array(np.arange(12, dtype=dtype).reshape(4, 3), chunks=2)
    with pytest.raises(ValueError, match="missing values in row 2,"):
        check_points(da.ma.masked_equal(lazy, 7))
    assert msvd.estimate(da.ma.masked_equal(da.from_array(SPHERE), 7)).dimension == 2


@pytest.mark.parametrize("mask", [False, WHOLE == 3])
@pytest.mark.parametrize("values", [WHOLE * 1j, WHOLE.astype(int).astype("datetime64[D]")])
def test_masked_arrays_are_refused_as_plain_ones_are(values, mask):
    with pytest.raises((ValueError, TypeError), match=r"complex|real numbers"):
        check_points(np.ma.array(values, mask=mask))


def test_a_3d_array_gets_advice_for_images_tokens_and_stacks():
    with pytest.raises(ValueError, match=r"images.*token.*-1, X\.shape\[-1\].*stack of clouds"):
        check_points(np.zeros((4, 5, 6)))


def test_a_column_of_vectors_gets_advice_that_works():
    column = pd.Series(list(WHOLE))
    with pytest.raises(TypeError, match=r"np\.stack\(X\)"):
        check_points(column)
    assert_array_equal(check_array(np.stack(column)), WHOLE)


LARGE = WHOLE.astype(np.int64) + np.array([0, 2**60, 0, 0, 0])


@pytest.mark.parametrize(
    "X",
    [
        LARGE,
        -LARGE,
        LARGE.astype(np.uint64),
        LARGE.tolist(),
        LARGE.astype(object) * np.array([1, 2**10, 1, 1, 1]),
        sparse.csr_array(LARGE),
        da.from_array(LARGE, chunks=7),
        pd.DataFrame(LARGE).astype({0: float}),
        pd.DataFrame(LARGE).astype("Int64"),
        pl.DataFrame(LARGE, schema=list("01234")).cast({"0": pl.Float64}),
    ],
    ids=lambda X: type(X).__name__,
)
def test_integers_that_a_float_would_round_are_refused(X):
    with pytest.raises(ValueError, match=r"2\^53 in column '?1'? of X.*Subtract"):
        check_points(X)


def test_large_integers_pass_once_shifted_or_if_constant():
    assert_array_equal(check_array(LARGE - LARGE.min(axis=0)), WHOLE - WHOLE.min(axis=0))
    assert check_array(np.column_stack([WHOLE.astype(np.int64), np.full(40, 2**60)])).shape == (
        40,
        6,
    )


def test_hashed_text_needs_little_memory():
    weights = 1 / np.arange(1, 50_001)
    words = np.random.default_rng(0).choice(50_000, (2100, 30), p=weights / weights.sum())
    X = HashingVectorizer().transform(" ".join(f"w{i}" for i in row) for row in words)
    assert X.shape == (2100, 2**20)
    tracemalloc.start()
    try:
        assert msvd.estimate(X).dimension > 0
        assert tracemalloc.get_traced_memory()[1] < 400e6
    finally:
        tracemalloc.stop()


def test_leaving_out_empty_columns_changes_no_product():
    X = sparse.random_array((30, 10**5), density=1e-3, format="csr", rng=0)
    trimmed = as_points(X)
    assert trimmed.shape[1] == len(set(X.indices))
    assert_allclose((trimmed @ trimmed.T).toarray(), (X @ X.T).toarray())
    assert msvd.multiscale_svd(X, centers=X[[0]], radii=[100]).centers.shape == (1, 10**5)


@pytest.mark.parametrize("options", [{"random_state": -1}, {"random_state": "a"}, {"n_jobs": 0}])
@pytest.mark.parametrize("entry", [msvd.estimate, msvd.estimate_pointwise, msvd.multiscale_svd])
def test_bad_seeds_and_workers_are_refused_by_name(entry, options):
    with pytest.raises((ValueError, TypeError), match="{} must be".format(*options)):
        entry(SPHERE, **options)
