import numpy as np
import pytest

import msvd
from msvd import datasets


@pytest.mark.parametrize("sigma", [0, 0.01])
@pytest.mark.parametrize(
    ("dataset", "n"), [(datasets.sphere_with_segment, 2000), (datasets.spiral_with_plane, 3000)]
)
def test_pieces_that_meet(dataset, n, sigma):
    local = msvd.estimate_pointwise(dataset(n, D=50, sigma=sigma, random_state=7))
    truth = datasets.true_dimensions(dataset, n)
    assert np.mean(local.dimension == truth) >= 0.95
    assert np.mean((local.labels == 0) == (truth == 2)) >= 0.95
    assert np.mean(local.reliable) >= 0.9
    assert np.all(
        (local.good_scales[:, 0] > 0) & (local.good_scales[:, 0] < local.good_scales[:, 1])
    )


def test_neighbouring_spheres_get_their_own_dimension_and_label():
    ks, sizes = (9, 2, 5), (1200, 1000, 800)
    spheres = [datasets.sphere(k, n, D=10, rotate=False) for k, n in zip(ks, sizes, strict=True)]
    X = np.vstack([sphere + 3 * i * np.eye(10)[0] for i, sphere in enumerate(spheres)])
    local = msvd.estimate_pointwise(datasets.embed(X, 50, sigma=0.01))
    np.testing.assert_array_equal(local.dimension, np.repeat(ks, sizes))
    np.testing.assert_array_equal(local.labels, np.repeat([0, 1, 2], sizes))


def test_noise_too_strong_for_any_one_ball_is_overcome_by_the_piece():
    local = msvd.estimate_pointwise(datasets.sphere(9, n=10_000, D=100, sigma=0.1))
    assert np.all(local.dimension == 9)


def test_a_small_far_piece_is_estimated_on_its_own():
    X = np.vstack([datasets.sphere(2, n=1500), datasets.circle(80, D=3) + 500])
    local = msvd.estimate_pointwise(X)
    np.testing.assert_array_equal(local.dimension, np.repeat([2, 1], [1500, 80]))
    np.testing.assert_array_equal(local.labels, np.repeat([0, 1], [1500, 80]))
    assert np.linalg.norm(local.projection[-1] - local.projection[0]) > 400


def test_a_lone_outlier_is_not_trusted():
    local = msvd.estimate_pointwise(np.vstack([datasets.circle(300), [[50, 50]]]))
    assert local.reliable[:-1].all()
    assert not local.reliable[-1]


def test_noise_pushes_up_the_good_scales():
    clean, noisy = (datasets.circle(2000, D=20, sigma=sigma) for sigma in (0, 0.02))
    low_clean, low_noisy = (msvd.estimate_pointwise(X).good_scales[:, 0] for X in (clean, noisy))
    assert np.median(low_noisy) > 3 * np.median(low_clean)


def test_a_point_above_max_dimension_gets_the_probability_of_the_limit():
    X = np.vstack([datasets.sphere(2, 500, D=10), datasets.sphere(6, 500, D=10) + 5])
    local = msvd.estimate_pointwise(X, max_dimension=3)
    assert local.dimension[[0, -1]].tolist() == [2, 3]
    assert local.probability[:500].mean() > 0.9
    assert local.probability[500:].max() < 0.01
    assert not local.reliable[500:].any()
