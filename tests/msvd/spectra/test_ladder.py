import numpy as np
import pytest
from scipy.spatial.distance import cdist

from msvd import datasets
from msvd._spectra.ladder import climb


@pytest.mark.parametrize("apart", [0, 10, 1e4])
def test_neighbours_of_long_rows_are_right_however_tight_their_clusters(apart):
    X = datasets.sphere(4, 400, D=200)
    X[::2] += apart / np.sqrt(200)
    ladder = climb(X, 200, effort=1)
    exact = np.sort(cdist(X[: len(ladder.distance)], X))[:, : ladder.distance.shape[1]]
    np.testing.assert_allclose(ladder.distance[:, 1:], exact[:, 1:], rtol=1e-3)


@pytest.mark.parametrize(("k", "n"), [(1, 3000), (3, 20), (3, 45), (12, 1500)])
def test_a_ladder_that_goes_on_from_a_quick_one_is_the_one_climbed_afresh(k, n):
    X = datasets.sphere(k, n, D=16, sigma=0.01)
    fresh, resumed = climb(X, 16, 10), climb(X, 16, 10, earlier=climb(X, 16, 1))
    np.testing.assert_array_equal(resumed.members, fresh.members)
    for one, other in zip(resumed.rungs, fresh.rungs, strict=True):
        assert (one.count, one.scores.shape) == (other.count, other.scores.shape)
        np.testing.assert_allclose(one.distance, other.distance, atol=1e-7)
        np.testing.assert_allclose(one.ssv, other.ssv, atol=1e-12)
