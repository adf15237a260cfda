import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import msvd
from msvd._utils.eigen import MIN_LAZY_SIDE, eigenpairs
from msvd._utils.pca import principal_components
from msvd._utils.products import by_rows, gram

SIDE = MIN_LAZY_SIDE + 8


def with_spectrum(values):
    axes = np.linalg.qr(np.random.default_rng(0).standard_normal((len(values), len(values)))).Q
    return axes * values @ axes.T


@pytest.mark.parametrize("size", [1e-200, 1, 1e200])
def test_eigenvalues_are_exact_and_each_eigenvector_resolves_its_own(size):
    values = np.geomspace(1, 1e-11, SIDE)
    matrix = with_spectrum(values)
    found, vectors = eigenpairs(size * matrix, SIDE)
    np.testing.assert_allclose(found / size, values, atol=1e-14)
    for count in 1, 230, 270, 400, SIDE:
        axes = vectors(count).astype(float)
        np.testing.assert_allclose(axes.T @ axes, np.eye(count), atol=1e-5)
        np.testing.assert_allclose(np.vecdot(axes.T, axes.T @ matrix), values[:count], rtol=0.05)


def test_a_matrix_of_zeros_has_eigenvectors_too():
    values, vectors = eigenpairs(np.zeros((SIDE, SIDE)), SIDE)
    assert not values.any()
    np.testing.assert_allclose(vectors(3).T @ vectors(3), np.eye(3))


@pytest.mark.parametrize("shape", [(1200, SIDE), (SIDE, 1200)])
@pytest.mark.parametrize("sigma", [1e-2, 1e-4, 3e-6])
def test_faint_noise_in_a_large_table_is_measured(shape, sigma):
    result = msvd.estimate(msvd.datasets.sphere(3, shape[0], D=shape[1], sigma=sigma))
    assert (result.dimension, result.rank) == (3, 4)
    assert result.sigma == pytest.approx(sigma, rel=0.03)


@pytest.mark.parametrize(("spare", "sigma"), [(1, 1e-4), (10, 1e-2), (10, 0.2)])
def test_a_small_remainder_is_not_lost_beside_many_large_directions(spare, sigma):
    rng, rank = np.random.default_rng(0), SIDE - spare
    X = rng.standard_normal((2000, SIDE)) * np.repeat([1, sigma], [rank, spare])
    components = principal_components(X)
    rest = components.dots(500) - np.sum(components.scores(rank, 500) ** 2, axis=1)
    exact = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    expected = np.sum((exact.U * exact.S)[:500, rank:] ** 2, axis=1)
    np.testing.assert_allclose(rest, expected, atol=0.005 * expected.mean())


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    ("shape", "error"),
    [((40, 7), 1e-12), ((7, 40), 1e-12), ((700, SIDE), 1e-4), ((SIDE, 700), 1e-4)],
)
def test_components_are_those_of_a_plain_svd_in_any_order_of_the_rows(kind, shape, error):
    rng = np.random.default_rng(0)
    X, order = rng.standard_normal(shape) * (rng.random(shape) < 0.5), rng.permutation(shape[0])
    components, centered = principal_components(kind(X)).reordered(order), X[order] - X.mean(axis=0)
    values = np.linalg.svdvals(centered)[:5]
    np.testing.assert_allclose(components.variances[:5], values**2 / (len(X) - 1))
    np.testing.assert_allclose(centered @ components.axes(5), components.scores(5), atol=error)
    np.testing.assert_allclose(np.linalg.norm(components.scores(5), axis=0), values, rtol=error)
    products = centered[:3] @ centered.T
    np.testing.assert_allclose(components.dots(3), products.diagonal())
    np.testing.assert_allclose(components.dots(3, np.array([4, 5, 6])), products.diagonal(4))


@settings(max_examples=20)
@given(st.integers(1, 700), st.integers(1, 500))
def test_products_in_parts_are_the_whole_products(n, D):
    A = np.random.default_rng(0).integers(-9, 10, (n, D)).astype(float)
    np.testing.assert_array_equal(gram(A), A @ A.T)
    np.testing.assert_array_equal(by_rows(lambda rows: rows @ A[0], A), A @ A[0])
