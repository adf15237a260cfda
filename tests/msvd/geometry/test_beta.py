import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import theory
from msvd import datasets, multiscale_svd
from msvd.geometry import beta_numbers

RADII = np.array([0.1, 0.3, 0.9])
T = np.linspace(-1, 1, 20_001)


def test_a_line_is_flat_but_is_no_point():
    spectra = multiscale_svd(np.outer(T, [0.6, 0.8]), centers=[[0, 0]], radii=RADII)
    assert_allclose(beta_numbers(spectra, 1), 0, atol=1e-7)
    assert_allclose(beta_numbers(spectra, 0), np.sqrt(1 / 3), rtol=1e-3)


def test_a_circle_flattens_in_proportion_to_the_radius():
    X = np.column_stack([np.cos(np.pi * T), np.sin(np.pi * T)])
    beta = beta_numbers(multiscale_svd(X, centers=[[1, 0]], radii=RADII), 1)[0]
    assert_allclose(beta, np.sqrt(theory.sphere_ssv(k=1, r=RADII)[1]) / RADII, rtol=0.01)
    assert beta[0] == pytest.approx(RADII[0] / np.sqrt(45), rel=0.01)


@pytest.mark.parametrize("degrees", [30, 90, 150])
def test_a_corner_never_flattens(degrees):
    across, along = np.sin(np.radians(degrees / 2)), np.cos(np.radians(degrees / 2))
    spectra = multiscale_svd(np.column_stack([across * T, along * abs(T)]), [[0, 0]], RADII)
    expected = np.sqrt(min(across**2 / 3, along**2 / 12))
    assert_allclose(beta_numbers(spectra, 1), expected, rtol=2e-3)
    # Each ball holds a length of 2r.
    assert_allclose(beta_numbers(spectra, 1, weight=T[1] - T[0]), np.sqrt(2) * expected, rtol=3e-3)


@given(st.integers(0, 2**32 - 1), st.integers(0, 5))
def test_it_is_the_distance_from_the_best_plane(seed, k):
    X = datasets.cube(5, 30, random_state=seed)
    beta = beta_numbers(multiscale_svd(X, centers=X[:1], radii=[3]), k)[0, 0]
    X -= X.mean(axis=0)

    def from_plane(axes):
        return np.sqrt(np.mean(np.sum((X - X @ axes.T @ axes) ** 2, axis=1))) / 3

    assert beta == pytest.approx(from_plane(np.linalg.svd(X)[2][:k]), abs=1e-9)
    assert beta <= from_plane(np.eye(5)[:k]) + 1e-12


def test_bad_input_is_explained():
    spectra = multiscale_svd(np.eye(3), radii=[2])
    with pytest.raises(TypeError, match="multiscale_svd"):
        beta_numbers(np.eye(3), 1)
    with pytest.raises(ValueError, match="at least 0"):
        beta_numbers(spectra, -1)
    with pytest.raises(ValueError, match="weight must lie in"):
        beta_numbers(spectra, 1, weight=0)
