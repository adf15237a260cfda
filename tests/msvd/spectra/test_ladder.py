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
