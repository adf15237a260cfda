import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import KernelPCA
from sklearn.manifold import Isomap
from sklearn.random_projection import GaussianRandomProjection

import msvd
from msvd import datasets
from msvd.geometry import diffusion_map, distortion, kernel_distances, residual_variance

X = datasets.sphere(2, 200, D=30, sigma=0.02, random_state=7)


@given(st.integers(0, 2**32 - 1), st.integers(1, 25), st.booleans())
def test_lemma_22_holds_in_its_sharp_form(seed, d, bent):
    image = GaussianRandomProjection(d, random_state=seed).fit_transform(X)
    moved = distortion(X, np.sin(image) if bent else image, radius=0.8, centers=4)
    assert (moved.shift > 0).all()
    assert (moved.shift <= moved.epsilon * moved.r**2).all()


def test_a_stretch_is_measured_exactly():
    moved = distortion(sparse.csr_array(X), 1.1 * X + 7, radius=5, centers=1)
    assert_allclose(moved.epsilon, 0.21)
    assert_allclose(moved.r, np.linalg.norm(X - X.mean(axis=0), axis=1).max())
    assert_allclose(moved.shift, 0.21 * np.linalg.norm(np.cov(X.T, bias=True), 2))


def test_a_map_that_parts_equal_rows_has_no_finite_distortion():
    assert distortion([[0], [0], [1]], [[0], [1], [2]], radius=2).epsilon.min() == np.inf


def test_the_dimension_survives_a_projection():
    wide = datasets.sphere(5, 600, D=500, sigma=0.01, random_state=7)
    assert (
        msvd.estimate(GaussianRandomProjection(50, random_state=7).fit_transform(wide)).dimension
        == 5
    )


def test_isomap_needs_two_coordinates_for_a_circle():
    isomap = Isomap(n_neighbors=10, n_components=2).fit(datasets.circle(300))
    one, two = residual_variance(isomap.dist_matrix_, isomap.embedding_)
    # The cosine between the arcs u and the chords 2 sin(u/2), for u uniform on [0, pi].
    assert two == pytest.approx(1 - 8 / np.sqrt(np.pi**3 / 3 * 2 * np.pi), rel=0.1)
    assert one > 10 * two


def test_kernel_distances_are_those_of_kernel_pca():
    features = KernelPCA(kernel="rbf", gamma=1 / (2 * 0.7**2)).fit_transform(X)
    assert_allclose(kernel_distances(X, bandwidth=0.7), squareform(pdist(features)), atol=1e-6)


def test_diffusion_on_a_circle_decays_as_heat_does_whatever_the_density():
    u = np.linspace(0, 2 * np.pi, 1200, endpoint=False)
    angle = u + 0.5 * np.sin(u)
    Y = diffusion_map(np.column_stack([np.cos(angle), np.sin(angle)]), 4, bandwidth=0.1, steps=50)
    for frequency, pair in enumerate(np.hsplit(Y, 2), 1):
        assert_allclose(np.hypot(*pair.T), np.sqrt(2) * np.exp(-(frequency**2) / 4), rtol=0.05)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: distortion(X, X[:5], radius=1), "a row for each"),
        (lambda: distortion(X, X, radius=1e-3), "larger radius"),
        (lambda: residual_variance(np.ones((3, 3)), X), "must be square"),
        (lambda: residual_variance(np.zeros((200, 200)), X), "coincide"),
        (lambda: kernel_distances(X, bandwidth=-1), "bandwidth must lie in"),
        (lambda: kernel_distances(np.ones((9000, 1)), bandwidth=1), "limit is 8192"),
        (lambda: diffusion_map(X, 200, bandwidth=1), "below the 200 rows"),
        (lambda: diffusion_map(X, 2, bandwidth=1e-3), "pieces"),
        (lambda: diffusion_map(np.vstack([X, X + 9]), 2, bandwidth=0.5), "pieces"),
    ],
)
def test_bad_input_is_explained(call, words):
    with pytest.raises(ValueError, match=words):
        call()
