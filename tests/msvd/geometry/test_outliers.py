import numpy as np
import pytest
from numpy.linalg import norm
from numpy.testing import assert_array_equal
from scipy import sparse

from msvd import datasets
from msvd.geometry import find_outliers
from theory import bounds


@pytest.mark.parametrize("epsilon", [0.02, 0.1])
def test_removal_follows_lemma_48(epsilon):
    n, D, sigma = 2000, 50, 0.02
    clean, X = (datasets.sphere(2, n, D=D, sigma=s, random_state=7) for s in (0, sigma))
    found = find_outliers(X, epsilon=epsilon)
    assert abs(found.mask.mean() - epsilon) < 4 * np.sqrt(epsilon / n)
    noise = norm(X - clean, axis=1)
    assert np.mean(noise[found.mask] > np.quantile(noise, 1 - epsilon)) > 0.7
    assert found.cutoff**2 < bounds.outlier_cutoff.bound(D=D, sigma=sigma, epsilon=epsilon)
    shift = norm(np.cov(X.T, bias=True) - np.cov(X[~found.mask].T, bias=True), 2)
    assert 0 < shift < bounds.removing_outliers.bound(n=n, D=D, M=1, sigma=sigma, epsilon=epsilon)


def test_it_finds_strays_that_lie_within_the_span_of_the_shape():
    X = datasets.ellipsoid([1, 1.5, 2], 800, sigma=0.005, random_state=7)
    X[:16] *= np.tile([0.7, 1.3], 8)[:, None]
    X[16] = 1e6
    mask = find_outliers(X).mask
    assert mask[:17].all()
    assert mask[17:].sum() <= 2


def test_data_without_noise_lose_nothing():
    assert not find_outliers(datasets.s_shape(400, D=5, random_state=7)).mask.any()


def test_repeats_sparse_rows_and_units_change_nothing():
    X = datasets.sphere(2, 300, D=10, sigma=0.01, random_state=7)
    X[:3] *= 1.4
    expected = np.arange(300) < 3
    for Y in (X, sparse.csr_array(X), 1e-30 * X, X + 1e8):
        assert_array_equal(find_outliers(Y, epsilon=1e-6).mask, expected)
    assert_array_equal(find_outliers(np.tile(X, (2, 1)), epsilon=1e-6).mask, np.tile(expected, 2))


def test_rows_beyond_the_sample_are_judged_too():
    X = datasets.sphere(2, 12_000, D=10, sigma=0.01, random_state=7)
    X[::400] *= 1.2
    assert_array_equal(
        np.flatnonzero(find_outliers(X, epsilon=1e-7).mask), np.arange(0, 12_000, 400)
    )


def test_bad_input_is_explained():
    X = datasets.sphere(2, 200, D=6)
    with pytest.raises(ValueError, match=r"lie in \(0, 0\.5\)"):
        find_outliers(X, epsilon=0.7)
    with pytest.raises(ValueError, match="too few points"):
        find_outliers(X[:6], dimension=2)
    with pytest.raises(ValueError, match="no thin sheet"):
        find_outliers(X, dimension=4)
