import itertools

import numpy as np
import pytest
from scipy import ndimage
from sklearn.datasets import load_sample_image, make_blobs

import msvd
from msvd import datasets

rng = np.random.default_rng(0)


def windows(turned):
    photo = ndimage.gaussian_filter(load_sample_image("china.jpg").mean(axis=2), 1)
    row, column = np.mgrid[-10:10, -10:10].reshape(2, -1)
    middle = rng.uniform(-8, 8, (1500, 2)).view(complex) + 220 + 250j
    points = middle + (row + 1j * column) * np.exp(1j * turned * rng.random((1500, 1)))
    return ndimage.map_coordinates(photo, [points.real, points.imag], order=1)


def grid(*axes):
    return np.array(list(itertools.product(*axes)))


def torus_mesh():
    u, v = grid(*[np.linspace(0, 2 * np.pi, 50, endpoint=False)] * 2).T
    return np.column_stack([(2 + np.cos(v)) * np.cos(u), (2 + np.cos(v)) * np.sin(u), np.sin(v)])


def coil():
    angle = np.linspace(0, 60 * np.pi, 5000)  # its turns are five times as far apart as its points
    return np.column_stack([np.cos(angle), np.sin(angle), angle / 30])


SHAPES = {
    "a sparse, noisy staircase": (lambda: datasets.meyer_staircase(250, sigma=0.05), 1),
    "a noisy S shape": (lambda: datasets.s_shape(500, D=100, sigma=0.1), 2),
    "a window moved over a photograph": (lambda: windows(turned=False), 2),
    "a window moved and turned": (lambda: windows(turned=True), 3),
    "a stretched 47-sphere": (lambda: datasets.ellipsoid(np.linspace(1, 1.1, 48), D=100), 47),
    "a box with thin sides": (lambda: datasets.cube(6) * [1, 1, 1, 0.3, 0.3, 0.3], 6),
    "a skewed cloud": (lambda: rng.exponential(size=(1000, 8)), 8),
    "clumps": (lambda: make_blobs(1500, 10, centers=4, random_state=0)[0], 10),
    "a mesh on a torus": (torus_mesh, 2),
    "a grid with unequal spacings": (lambda: grid(range(60), range(0, 60, 3)), 2),
    "an evenly spaced coil": (coil, 1),
    "a circle in noise of unknown size": (lambda: datasets.circle(20_000, sigma=0.03), 1),
}


@pytest.mark.parametrize("name", SHAPES)
def test_shapes(name):
    make, k = SHAPES[name]
    assert msvd.estimate(make()).dimension == k


def waves(k):
    phases = rng.random((2000, k)) @ rng.normal(scale=5 / np.sqrt(k), size=(k, 60))
    return np.cos(phases + rng.uniform(0, 7, 60))


DOUBTS = {
    "too few points": (lambda: datasets.ball(50, n=64, D=3072), 50),
    "pieces of different dimension": (lambda: datasets.sphere_with_segment(D=20), 1),
    "only in places": (
        lambda: np.vstack(
            [datasets.cube(3), datasets.cube(3, 800, random_state=1) * [1, 1, 0] + [0, 0, 0.5]]
        ),
        3,
    ),
    "lost in the noise": (lambda: datasets.sphere(9, n=100, D=100, sigma=0.17), 9),
    "No scale shows a clean gap": (lambda: waves(16), 16),
    "may be more than noise": (lambda: datasets.circle(5000) * rng.uniform(0.78, 1, (5000, 1)), 2),
}


@pytest.mark.parametrize("reason", DOUBTS)
def test_doubts_are_named_and_the_interval_holds_the_truth(reason):
    make, k = DOUBTS[reason]
    result = msvd.estimate(make())
    assert reason in result.reason
    assert not result.reliable
    assert result.interval[0] <= k <= result.interval[1]


def test_the_profile_of_a_coil_shows_the_tube_at_coarser_scales():
    result = msvd.estimate(datasets.helix(5000, pitch=0.1, turns=10))
    radii, dimension = result.profile.radii, result.profile.dimension
    assert result.dimension == 1
    assert result.good_scales[1] < 0.15
    assert np.all(dimension[radii < 0.08] == 1)
    assert np.all(dimension[(radii > 0.15) & (radii < 0.5)] == 2)
