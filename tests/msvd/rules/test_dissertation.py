import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

import msvd
from msvd import datasets
from msvd._input.options import Options
from msvd._rules.dissertation import rule as dissertation
from msvd._rules.dissertation.steps import Curves, back_off, curves_of, highest_dominant_gap, read
from msvd._rules.dissertation.sweep import sweep
from theory import sphere_ssv

RADII = np.linspace(0.3, 1, 20)


def options(seed=0, max_dimension=None, n_jobs=None):
    return Options("dissertation", max_dimension, np.random.default_rng(seed), n_jobs, False)


def estimate(X, **choices):
    return dissertation.estimate(X, options(**choices))


def ideal(*values, radii=RADII, counts=1000):
    """Curves from formulas, closed by a column of zeros."""
    return Curves(radii, counts * radii, np.column_stack(np.broadcast_arrays(*values, 0 * radii)))


# The sweep


def test_a_probe_takes_the_spectrum_of_a_ball_that_holds_it():
    X = datasets.sphere(2, 200, sigma=0.02)
    distance = squareform(pdist(X))
    spectra = sweep(X, distance, 5, np.random.default_rng(0))
    rows = [np.flatnonzero((center == X).all(axis=1))[0] for center in spectra.centers]
    for j, radius in enumerate(spectra.radii):
        every_ball = [X[row <= radius] for row in distance]
        exact = np.array([np.linalg.eigvalsh(np.cov(b.T, bias=True))[::-1] for b in every_ball])
        for i, row in enumerate(rows):
            error = abs(exact[distance[row] <= radius] - spectra.ssv[i, j]).max(axis=1)
            assert error.min() < 1e-12


def test_scales_are_even_in_count_and_end_before_the_nets_run_out():
    X = datasets.circle(1000)
    spectra = sweep(X, squareform(pdist(X)), 200, np.random.default_rng(0))
    counts = spectra.counts.mean(axis=0)
    assert np.diff(counts).mean() == pytest.approx(1000 / 50, rel=0.15)
    # Five centres that are r apart leave each ball less than two fifths of the circle.
    assert 150 < counts[-1] < 400


# The steps


def test_the_bound_is_the_highest_dominant_gap_and_not_the_largest():
    assert highest_dominant_gap(ideal(10, 6, 3.9, 2, 1)) == 2  # gaps of 4, 2.1, 1.9, 1 and 1
    assert highest_dominant_gap(ideal(10, 8, 6.1, 4.3, 2.6, 1)) == 3  # only three may count
    assert highest_dominant_gap(ideal(10, 9, 8), bound=2) == 2


@pytest.mark.parametrize("k", [1, 2, 9])
def test_the_exact_curves_of_a_sphere_give_its_dimension(k):
    radii = np.linspace(0.6, 1.4, 30)
    tangent, curvature = np.sqrt(sphere_ssv(k=k, r=radii, R=1))
    assert read(ideal(*[tangent] * k, curvature, radii=radii)).dimension == k


def test_only_a_convex_curve_is_taken_for_curvature():
    assert back_off(ideal(RADII, RADII, 0.7 * RADII**2), 3) == 2
    assert back_off(ideal(RADII, RADII, 0.5 * RADII**0.9), 3) == 3


def test_an_index_whose_gap_never_leads_gives_way():
    concave = np.sqrt(RADII)
    assert back_off(ideal(*(concave / i for i in range(1, 9))), 6) == 2


def test_usable_scales_have_enough_points_and_end_with_the_growth():
    curves = ideal(*[np.minimum(RADII, 0.8)] * 8, counts=100)
    usable = read(curves).usable
    assert usable.counts[0] == curves.counts[curves.counts > 2 * np.pi * 8][0]
    assert usable.radii[-1] == RADII[RADII < 0.8][-1]


def test_usable_scales_wait_for_the_noise_to_settle():
    noise = np.where(RADII < 0.5, 0.95 * RADII, 0.1)
    assert read(ideal(RADII, RADII, noise, noise, noise)).usable.radii[0] >= 0.5


def test_a_top_curve_that_turns_down_ends_the_usable_scales():
    assert 0.7 < read(ideal(RADII * (1.4 - RADII))).usable.radii[-1] < 0.95


def test_the_floor_of_the_noise_is_no_gap_but_the_end_of_a_full_cloud_is():
    for X, last_gap_counts in (datasets.cube(3, D=12, sigma=0.1), False), (datasets.cube(3), True):
        spectra = sweep(X, squareform(pdist(X)), 16, np.random.default_rng(0))
        assert curves_of(spectra).gaps[:, -1].any() == last_gap_counts


# The papers' results


@pytest.mark.parametrize("seed", range(3))
def test_the_noisy_9_sphere(seed):
    result = estimate(datasets.sphere(9, 1000, D=100, sigma=0.1, random_state=seed))
    assert (result.dimension, result.rank, result.reliable) == (9, 10, True)
    assert result.sigma == pytest.approx(0.1, rel=0.05)
    assert result.noise_shift == pytest.approx(2 * 100 * 0.1**2, rel=0.05)
    assert 0 < result.good_scales[0] < result.good_scales[1] < 2


@pytest.mark.parametrize(
    ("shape", "k", "published"),
    [(datasets.cube, k, k) for k in (6, 12, 24, 48)]
    + [(datasets.sphere, k, k) for k in (5, 11, 23)]
    + [(datasets.sphere, 47, 48)],
)
def test_table_8_1(shape, k, published):
    result = estimate(shape(k, 1000, D=100))
    assert (result.dimension, result.sigma) == (published, None)
    assert result.interval[0] <= k <= result.interval[1]
    assert published == k or not result.reliable


def test_a_segment_is_told_from_a_sphere():
    X = datasets.sphere_with_segment(1000, D=10, sigma=0.005)
    truth = datasets.true_dimensions(datasets.sphere_with_segment, 1000)
    dimension, _, reliable, good_scales = dissertation.estimate_pointwise(X, options())
    assert all(np.mean(dimension[truth == k] == k) > 0.8 for k in (1, 2))
    assert np.mean((dimension == truth)[reliable]) > 0.97
    assert (good_scales[:, 0] <= good_scales[:, 1]).all()


@pytest.mark.slow
def test_table_8_2(real_data):
    mnist = real_data("mnist_test")
    digits = [mnist["X"][mnist["labels"] == digit] / 255 for digit in range(10)]
    results = [msvd.estimate(X, method="dissertation") for X in digits]
    assert sum(result.dimension in (2, 3) for result in results) >= 8
    assert not any(result.reliable for result in results)


# Any input


@pytest.mark.parametrize("X", [datasets.cube(4, D=20), datasets.cube(4), datasets.torus()])
def test_no_floor_is_found_without_noise(X):
    assert dissertation.project(X).sigma is None


@pytest.mark.parametrize("n", [150, 300])
def test_projection_keeps_the_noise_level(n):
    cloud = dissertation.project(datasets.sphere(2, n, D=400, sigma=0.01))
    assert (cloud.points.shape, cloud.rank) == ((n, 100), 3)
    assert cloud.sigma == pytest.approx(0.01, rel=0.03)


def test_wide_sparse_data_give_the_dense_answer():
    X = datasets.sphere(2, 300)
    result = estimate(sparse.csr_array(X) @ sparse.eye_array(3, 5000, k=7, format="csr"))
    assert (result.dimension, result.rank, result.sigma) == (2, 3, None)


def test_a_bound_below_the_dimension_is_kept_and_doubted():
    result = estimate(datasets.cube(6, 500), max_dimension=3)
    assert result.dimension <= result.interval[1] <= 3
    assert not result.reliable
    assert "max_dimension=3" in result.reason


def test_the_seed_decides_and_the_unit_does_not():
    X = datasets.sphere(2, 300, D=8, sigma=0.02)
    first, scaled = estimate(X), estimate(1024 * X)
    np.testing.assert_allclose(scaled.spectra.ssv, 1024**2 * first.spectra.ssv, atol=1e-6)
    assert scaled.good_scales == pytest.approx(1024 * np.array(first.good_scales))
    assert scaled.reason == first.reason
    assert not np.array_equal(estimate(X, seed=1).spectra.ssv, first.spectra.ssv)


@given(
    n=st.integers(2, 19),
    D=st.sampled_from([1, 2, 7, 150]),
    store=st.sampled_from([np.array, sparse.csr_array]),
    seed=st.integers(0, 2**32 - 1),
)
def test_a_few_points_get_an_answer_that_says_so(n, D, store, seed):
    X = store(datasets.cube(D, n, random_state=seed))
    result = estimate(X)
    assert 1 <= result.interval[0] <= result.dimension <= result.interval[1] <= min(n - 1, D)
    assert result.dimension <= result.rank
    assert not result.reliable
    assert "too few points" in result.reason
    assert 0 <= result.good_scales[0] <= result.good_scales[1]

    dimension, _, reliable, good_scales = dissertation.estimate_pointwise(X, options())
    assert dimension.shape == reliable.shape == (n,)
    assert good_scales.shape == (n, 2)
    assert ((dimension >= 1) & (dimension <= min(n - 1, D))).all()
    assert not reliable.any()


def test_workers_do_not_change_the_sweep():
    X = datasets.sphere(2, 200, D=5, sigma=0.01)
    alone, shared = (dissertation.estimate(X, options(n_jobs=n)).spectra.ssv for n in (1, 2))
    np.testing.assert_array_equal(alone, shared)
