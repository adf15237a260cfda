import dask.array as da
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import make_swiss_roll
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import kneighbors_graph

import msvd
from msvd import datasets
from msvd._input.distances import MAX_MATRIX_POINTS, as_points


def distances(X, metric="euclidean"):
    return squareform(pdist(X, metric))


def arcs(X):
    return 2 * np.arcsin(np.minimum(distances(X) / 2, 1))


def kernel(X):
    return np.exp(-(distances(X) ** 2) / 2)


def paths(X):
    return shortest_path(kneighbors_graph(X, 8, mode="distance"), directed=False)


SPHERE = datasets.sphere(2, 300)
D = distances(SPHERE)


def changed(value, *places):
    matrix = D.copy()
    for place in places:
        matrix[place] = value
    return matrix


@given(n=st.integers(2, 40), columns=st.integers(1, 80), power=st.integers(-100, 100))
def test_euclidean_distances_are_reproduced(n, columns, power):
    X = np.random.default_rng(n).standard_normal((n, columns)) * 10.0**power
    assert_allclose(pdist(as_points(distances(X), "precomputed")), pdist(X), rtol=1e-7)


@pytest.mark.parametrize("store", [np.float64, np.float32, lambda d: d.round(4)])
@pytest.mark.parametrize(
    ("k", "n", "columns", "sigma"),
    [(3, 200, 20, 0), (9, 400, 100, 0.1), (5, 200, 210, 0.05), (5, 200, 1000, 0.03)],
)
def test_dimension_and_noise_are_those_of_the_points(k, n, columns, sigma, store):
    matrix = store(distances(datasets.sphere(k, n, D=columns, sigma=sigma)))
    result = msvd.estimate(matrix, metric="precomputed")
    assert (result.dimension, result.reliable) == (k, True)
    assert (result.sigma or 0) == pytest.approx(sigma, rel=0.1)


@pytest.mark.parametrize(
    "matrix",
    [
        pytest.param(lambda: arcs(SPHERE), id="great circles"),
        pytest.param(lambda: np.sqrt(2 - 2 * kernel(SPHERE)), id="kernel"),
        pytest.param(lambda: distances(datasets.cube(2, 400), "cityblock"), id="city block"),
        pytest.param(lambda: paths(make_swiss_roll(800, random_state=5)[0]), id="Swiss roll"),
        pytest.param(
            lambda: np.hypot(
                arcs(datasets.circle(500)), distances(datasets.cube(1, 500, random_state=1))
            ),
            id="short cylinder",
        ),
    ],
)
def test_other_distances_on_surfaces(matrix):
    assert msvd.estimate(matrix(), metric="precomputed").dimension == 2


def test_repeated_points_become_equal_rows():
    rows = np.random.default_rng(0).integers(0, 200, 400)
    matrix = pairwise_distances(datasets.sphere(3, 200, D=30)[rows])  # its zeros are inexact
    points = as_points(matrix, "precomputed")
    assert len(np.unique(points, axis=0)) == len(np.unique(rows))
    assert msvd.estimate(np.zeros((9, 9)), metric="precomputed").dimension == 0


def test_every_entry_point_takes_distances():
    matrix = D.copy()
    matrix.flags.writeable = False
    options = {"metric": "precomputed"}
    assert msvd.estimate(pd.DataFrame(matrix), method="dissertation", **options).dimension == 2
    assert msvd.MSVD(**options).fit(da.from_array(matrix, 100)).dimension_ == 2
    assert_array_equal(msvd.estimate_pointwise(matrix, **options).dimension, 2)
    spectra = msvd.multiscale_svd(matrix, 5, [0.5, 1], **options)
    assert_allclose(spectra.ssv, msvd.multiscale_svd(SPHERE, 5, [0.5, 1]).ssv, atol=1e-12)
    with pytest.raises(ValueError, match="centers must be a count"):
        msvd.multiscale_svd(matrix, matrix[:2], **options)


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        (SPHERE, r"square.*\(300, 3\)"),
        (pdist(SPHERE), "squareform"),
        (changed(np.inf, (3, 4), (4, 3)), r"X\[3, 4\] = inf"),
        (changed(np.nan, (3, 4)), r"X\[3, 4\] = nan"),
        (changed(-1, (3, 4), (4, 3)), r"X\[3, 4\] = -1 is negative"),
        (changed(9, (5, 4)), r"not symmetric, as X\[5, 4\] = 9"),
        (np.triu(D), "one triangle"),
        (kernel(SPHERE), "diagonal.*kernel"),
        (D**2, "triangle inequality.*square roots"),
        (D * (D < 0.5), "triangle inequality.*shortest paths"),
        (sparse.csr_array(D), "shortest_path"),
        (distances(np.vstack([SPHERE, [1e12, 0, 0]])), "Far outliers"),
        (np.broadcast_to(0.0, (10**6, 10**6)), f"limit is {MAX_MATRIX_POINTS}"),
    ],
)
def test_refusals_give_the_cause(matrix, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        as_points(matrix, "precomputed")


def test_an_unknown_metric_is_refused():
    with pytest.raises(ValueError, match=r"'manhattan'.*pairwise_distances"):
        msvd.estimate(SPHERE, metric="manhattan")


@pytest.mark.parametrize("entry", [msvd.estimate, msvd.estimate_pointwise, msvd.multiscale_svd])
def test_distances_passed_as_points_are_pointed_out(entry):
    for matrix in (D, D.astype(np.float32)[:6, :6], pd.DataFrame(D**2)):
        with pytest.raises(ValueError, match="metric='precomputed'"):
            entry(matrix)


def test_other_square_input_passes_as_points():
    for X in (datasets.sphere(2, 50, D=50), kernel(SPHERE), (D > 1.5) * 1, np.zeros((8, 8))):
        assert as_points(X) is X
