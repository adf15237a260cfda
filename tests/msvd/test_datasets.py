from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.integrate import cumulative_trapezoid
from scipy.spatial.distance import pdist

from msvd import datasets

N = 20_000
SHAPES = {
    "cube": (partial(datasets.cube, 3), 3),
    "sphere": (partial(datasets.sphere, 3), 4),
    "circle": (datasets.circle, 2),
    "ball": (partial(datasets.ball, 3), 3),
    "s_shape": (datasets.s_shape, 3),
    "s_shape times a cube": (partial(datasets.s_shape, k=4), 5),
    "helix": (datasets.helix, 3),
    "torus": (datasets.torus, 3),
    "ellipsoid": (partial(datasets.ellipsoid, [1, 2, 3]), 3),
    "quadric_patch": (partial(datasets.quadric_patch, [1, -2]), 3),
    "sphere_with_segment": (datasets.sphere_with_segment, 3),
    "spiral_with_plane": (datasets.spiral_with_plane, 3),
}
every_shape = pytest.mark.parametrize(("make", "least"), SHAPES.values(), ids=SHAPES)
seeds = st.integers(0, 2**32 - 1)


def is_uniform(values, low=0.0, high=1.0):
    return stats.kstest(values, stats.uniform(low, high - low).cdf).pvalue > 1e-3


def has_density(values, density, low, high):
    grid = np.linspace(low, high, 4001)
    mass = cumulative_trapezoid(density(grid), grid, initial=0)
    return is_uniform(np.interp(values, grid, mass / mass[-1]))


def length(X):
    return np.linalg.norm(X, axis=1)


def angle(X):
    return np.arctan2(X[:, 1], X[:, 0])


@every_shape
@given(n=st.integers(1, 40), spare=st.integers(0, 6), seed=seeds)
def test_embedding_keeps_the_distances(make, least, n, spare, seed):
    plain = make(n=n, random_state=seed)
    turned = make(n=n, D=least + spare, rotate=True, random_state=seed)
    assert plain.shape == (n, least)
    assert turned.shape == (n, least + spare)
    np.testing.assert_allclose(pdist(turned), pdist(plain), atol=1e-12)


@every_shape
def test_noise_is_added_to_the_same_points(make, least):
    noise = make(n=500, D=12, sigma=0.3) - make(n=500, D=12)
    assert is_uniform(stats.norm(scale=0.3).cdf(noise.ravel()))


@every_shape
def test_the_seed_fixes_the_cloud(make, least):
    first = make(n=20, D=8, sigma=0.1, random_state=3)
    assert np.array_equal(first, make(n=20, D=8, sigma=0.1, random_state=np.random.default_rng(3)))
    assert not np.allclose(first, make(n=20, D=8, sigma=0.1, random_state=4))


def test_only_spare_coordinates_bring_a_rotation():
    assert datasets.cube(2, D=2).min() >= 0
    assert datasets.cube(2, D=4)[:, 2:].all()
    assert not datasets.cube(2, D=4, rotate=False)[:, 2:].any()


def test_the_rotation_is_uniform():
    rng = np.random.default_rng(0)
    images = np.vstack([datasets.embed([[1, 0]], 3, random_state=rng) for _ in range(400)])
    assert all(is_uniform(height, -1, 1) for height in images.T)


def test_embed_leaves_its_input_alone():
    points = np.ones((4, 2))
    assert not np.array_equal(datasets.embed(points, sigma=1), points)
    assert (points == 1).all()


def test_cube_is_uniform():
    X = datasets.cube(3, N)
    assert all(map(is_uniform, X.T))
    assert is_uniform(X.max(axis=1) ** 3)


@pytest.mark.parametrize("k", [1, 2, 9])
def test_sphere_is_uniform(k):
    X = datasets.sphere(k, N, radius=2)
    np.testing.assert_allclose(length(X), 2)
    for height in X[:, 0] / 2, X.sum(axis=1) / (2 * np.sqrt(k + 1)):
        assert is_uniform(stats.beta(k / 2, k / 2).cdf((1 + height) / 2))


def test_circle_is_uniform():
    X = datasets.circle(N, radius=3)
    np.testing.assert_allclose(length(X), 3)
    assert is_uniform(angle(X), -np.pi, np.pi)


def test_ball_is_uniform():
    X = datasets.ball(3, N, radius=2)
    assert is_uniform((length(X) / 2) ** 3)
    assert is_uniform(X[:, 0] / length(X), -1, 1)


def test_s_shape_is_uniform_on_two_unit_arcs():
    X = datasets.s_shape(N, k=3)
    side = np.sign(X[:, 1])
    about_center = np.column_stack([1 - side * X[:, 1], -side * X[:, 0]])
    np.testing.assert_allclose(length(about_center), 1)
    assert is_uniform(side * (angle(about_center) % (2 * np.pi)), -1.5 * np.pi, 1.5 * np.pi)
    assert all(map(is_uniform, X[:, 2:].T))


def test_staircase_is_a_window_at_a_uniform_place():
    X = datasets.meyer_staircase(N, width=5, D=30)
    np.testing.assert_allclose(X.sum(axis=1), 5)
    assert ((X == 1).sum(axis=1) == 4).all()
    assert ((X > 0).sum(axis=1) == 6).all()
    first = np.argmax((X > 0) & (np.roll(X, 1, axis=1) == 0), axis=1)
    assert is_uniform(first + 1 - X[np.arange(N), first], 0, 30)
    assert datasets.meyer_staircase(3).shape == (3, 1000)


def test_helix_is_uniform():
    X = datasets.helix(N, radius=2, pitch=0.5, turns=3)
    np.testing.assert_allclose(X[:, 0] + 1j * X[:, 1], 2 * np.exp(2j * np.pi * X[:, 2] / 0.5))
    assert is_uniform(X[:, 2], -0.75, 0.75)


def test_torus_is_uniform_in_area():
    X = datasets.torus(N, major=3, minor=2)
    section = np.column_stack([length(X[:, :2]) - 3, X[:, 2]])
    np.testing.assert_allclose(length(section), 2)
    assert is_uniform(angle(X), -np.pi, np.pi)
    assert has_density(angle(section), lambda v: 3 + 2 * np.cos(v), -np.pi, np.pi)
    assert not is_uniform(angle(section), -np.pi, np.pi)


def test_ellipsoid_is_uniform_in_area():
    X = datasets.ellipsoid([1, 1, 3], N)
    np.testing.assert_allclose(length(X / [1, 1, 3]), 1)
    # A surface of revolution of radius f(z) has the area element f sqrt(1 + f'^2).
    assert has_density(X[:, 2], lambda z: np.sqrt(1 - z**2 / 9 + z**2 / 81), -3, 3)
    assert not is_uniform(X[:, 2], -3, 3)


def test_quadric_patch_is_uniform_in_area():
    X = datasets.quadric_patch([2, -2], N, radius=1.5)
    np.testing.assert_allclose(X[:, 2], X[:, 0] ** 2 - X[:, 1] ** 2, atol=1e-12)
    assert has_density(length(X[:, :2]), lambda r: r * np.hypot(1, 2 * r), 0, 1.5)
    assert is_uniform(angle(X), -np.pi, np.pi)


def test_sphere_with_segment_matches_its_labels():
    X = datasets.sphere_with_segment(2001)
    on_sphere = datasets.true_dimensions(datasets.sphere_with_segment, 2001) == 2
    assert on_sphere.sum() == 1501
    np.testing.assert_allclose(length(X[on_sphere]), 0.5)
    assert is_uniform(X[on_sphere, 2], -0.5, 0.5)
    assert is_uniform(X[~on_sphere, 0], 0.5, 1.5)
    assert not X[~on_sphere, 1:].any()


def test_spiral_with_plane_matches_its_labels():
    X = datasets.spiral_with_plane(3001)
    on_plane = datasets.true_dimensions(datasets.spiral_with_plane, 3001) == 2
    assert on_plane.sum() == 2001
    assert not X[on_plane, 2].any()
    assert is_uniform(X[on_plane, :2].ravel(), -1.5, 1.5)
    np.testing.assert_allclose(length(X[~on_plane, :2]), 0.4)
    assert is_uniform(X[~on_plane, 2], -2, 2)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: datasets.cube(0), ValueError, "k must be at least 1"),
        (lambda: datasets.cube(2.5), TypeError, "k must be a whole number"),
        (lambda: datasets.cube(2, n=0), ValueError, "n must be at least 1"),
        (lambda: datasets.sphere(9, D=9), ValueError, "D must be at least 10"),
        (lambda: datasets.sphere(2, sigma=-1), ValueError, "sigma must lie"),
        (lambda: datasets.sphere(2, sigma=np.nan), ValueError, "sigma must lie"),
        (lambda: datasets.sphere(2, noise=0.1), TypeError, "noise"),
        (lambda: datasets.ball(2, radius=0), ValueError, r"radius must lie in \(0, inf\)"),
        (lambda: datasets.helix(turns=np.inf), ValueError, r"turns must lie in \(0, inf\)"),
        (lambda: datasets.torus(major=1, minor=2), ValueError, "cross itself"),
        (lambda: datasets.ellipsoid([1]), ValueError, "at least 2"),
        (lambda: datasets.ellipsoid([1, -1]), ValueError, r"axes must lie in \(0, inf\)"),
        (lambda: datasets.quadric_patch([np.nan]), ValueError, "finite"),
        (lambda: datasets.meyer_staircase(D=20), ValueError, "D must be at least 21"),
        (lambda: datasets.meyer_staircase(D=0), ValueError, "D must be at least 21"),
        (lambda: datasets.embed([[np.inf]]), ValueError, "infinite"),
        (lambda: datasets.true_dimensions(datasets.cube, 5), ValueError, "spiral_with_plane"),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize("seed", [{}, {"random_state": 7}, {"random_state": np.int64(7)}])
def test_noise_is_independent_of_points_drawn_with_the_same_seed(seed):
    points = datasets.sphere(2, 2000, **seed)
    noise = datasets.embed(points, sigma=0.1, **seed) - points
    radial = np.sum(noise * points, axis=1)
    assert np.sum(radial**2) / np.sum(noise**2) == pytest.approx(1 / 3, abs=0.03)
