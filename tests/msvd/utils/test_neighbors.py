import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist

from msvd._utils.neighbors import closest, distances, neighbors, random_net


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
@given(seed=st.integers(0, 1000), size=st.integers(1, 30), among=st.integers(30, 80))
def test_searches_agree_with_all_the_distances(kind, seed, size, among):
    Y = np.random.default_rng(seed).standard_normal((80, 4))
    distance = cdist(Y[40:], Y[:among])
    members, found = neighbors(kind(Y), np.arange(40, 80), size, among)
    np.testing.assert_array_equal(members, distance.argsort(axis=1)[:, :size])
    np.testing.assert_allclose(found, np.sort(distance)[:, :size], atol=1e-7)
    np.testing.assert_array_equal(closest(kind(Y[40:]), kind(Y[:among]))[0], members[:, 0])


@given(seed=st.integers(0, 1000), radius=st.floats(0.05, 1))
def test_a_net_covers_and_is_separated(seed, radius):
    rng = np.random.default_rng(seed)
    X = rng.random((100, 2))
    owner = random_net(X, radius, rng.permutation(100))
    net = X[np.unique(owner)]
    assert np.linalg.norm(X - X[owner], axis=1).max() <= radius
    assert np.all(cdist(net, net) + 2 * np.eye(len(net)) > radius)


@pytest.mark.filterwarnings("error")
@given(seed=st.integers(0, 1000), far=st.sampled_from([1, 1e100, 1e200, -1e308]))
def test_sparse_distances_are_the_dense_ones_however_far_a_row_lies(seed, far):
    rng = np.random.default_rng(seed)
    X = rng.random((8, 5)) * (rng.random((8, 5)) < 0.5)
    X[0] *= far
    np.testing.assert_allclose(distances(sparse.csr_array(X), sparse.csr_array(X)), cdist(X, X))
