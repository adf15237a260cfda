import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import msvd
from msvd import datasets
from msvd._prepare.noise import find_floors
from msvd._utils.pca import principal_components


def floors_of(X):
    return find_floors(principal_components(X - X[0]))


@given(
    n=st.integers(150, 600), D=st.integers(30, 900), k=st.integers(1, 8), seed=st.integers(0, 1000)
)
def test_the_floor_gives_the_rank_and_sigma_for_tall_and_wide_samples(n, D, k, seed):
    white, possible = floors_of(datasets.sphere(k, n, D=D, sigma=0.02, random_state=seed))
    floor = white or possible
    assert floor.rank == k + 1
    assert np.sqrt(floor.variance) == pytest.approx(0.02, rel=0.05)


def turn(rng):
    return rng.uniform(0, 2 * np.pi, (1000, 1))


SHAPES_WITH_AN_EVEN_TAIL = {
    "a Gaussian": (lambda rng: rng.standard_normal((1000, 20)), 20),
    "a cube with one long side": (lambda rng: datasets.cube(10) * np.r_[3, np.ones(9)], 10),
    "a sphere with one long axis": (lambda rng: datasets.ellipsoid([3] + [1] * 9), 9),
    "many harmonics": (lambda rng: np.hstack([4 * (t := turn(rng)), np.cos(t * range(2, 40))]), 1),
    "four clumps in a row": (lambda rng: rng.normal(30 * (turn(rng) // 1.6), 1, (1000, 10)), 10),
    "two clumps": (lambda rng: rng.normal(30 * (turn(rng) > np.pi), 1, (1000, 10)), 10),
}


@pytest.mark.parametrize("name", SHAPES_WITH_AN_EVEN_TAIL)
def test_an_even_spectrum_alone_is_no_noise_floor(name):
    make, k = SHAPES_WITH_AN_EVEN_TAIL[name]
    X = make(np.random.default_rng(0))
    result = msvd.estimate(X)
    assert (result.dimension, result.rank, result.sigma) == (k, X.shape[1], None)


def correlated(rng, size):
    apart = abs(np.subtract.outer(*[np.arange(size[1])] * 2))
    return rng.multivariate_normal(np.zeros(size[1]), 0.8**apart, size[0])


NOISES = {
    "uneven columns": lambda rng, size: rng.normal(size=size) * rng.lognormal(0, 0.6, size[1]),
    "uneven axes": lambda rng, size: datasets.embed(
        rng.normal(size=size) * np.geomspace(0.2, 2, size[1]), rotate=True
    ),
    "correlated": correlated,
    "uneven rows": lambda rng, size: rng.normal(size=size) * rng.uniform(0.3, 2, (size[0], 1)),
    "heavy-tailed": lambda rng, size: rng.standard_t(4, size),
    "bounded": lambda rng, size: rng.uniform(-2, 2, size),
}


@pytest.mark.parametrize("name", NOISES)
@pytest.mark.parametrize("shape", [datasets.cube, datasets.sphere])
def test_noise_need_not_be_white_or_gaussian(shape, name):
    noise = 0.025 * NOISES[name](np.random.default_rng(0), (1500, 80))
    result = msvd.estimate(shape(7, n=1500, D=80) + noise)
    assert result.dimension == 7
    assert result.sigma == pytest.approx(noise.std(), rel=0.15)


@pytest.mark.parametrize("seed", range(3))
def test_three_spare_directions_are_enough(seed):
    result = msvd.estimate(datasets.cube(6, 2500, D=9, sigma=0.1, random_state=seed))
    assert (result.dimension, result.sigma) == (6, pytest.approx(0.1, rel=0.05))


@pytest.mark.parametrize("n", [600, 5000, 100_000])
def test_no_spare_direction_is_needed(n):
    assert msvd.estimate(datasets.sphere(5, n, sigma=0.1)).dimension == 5


def log_normalized(counts):
    return np.log1p(1e4 * counts / counts.sum(axis=1, keepdims=True))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, log_normalized])
@pytest.mark.parametrize("unevenness", [0, 0.5])
def test_counts_have_the_dimension_of_their_rates(form, unevenness):
    rng = np.random.default_rng(0)
    logs = rng.normal(size=(1000, 5)) @ rng.normal(0, 0.25, (5, 300)) + rng.normal(0, 0.5, 300)
    result = msvd.estimate(
        form(rng.poisson(np.exp(logs) * rng.lognormal(0, unevenness, (1000, 1))))
    )
    assert result.dimension == 5
    assert "look like counts" in " ".join(result.notes)


@pytest.mark.parametrize("peak", [3, 10])
def test_spike_counts_of_place_cells_show_a_surface(peak):
    rng = np.random.default_rng(0)
    offsets = rng.random((3000, 1, 2)) - rng.random((100, 2))
    counts = rng.poisson(0.1 + peak * np.exp(-np.sum(offsets**2, axis=2) / 0.03))
    assert msvd.estimate(counts).dimension == 2


def test_a_rounding_eigenvalue_is_no_direction():
    rng = np.random.default_rng(0)
    result = msvd.estimate(rng.normal(size=(700, 40)) @ rng.normal(size=(40, 900)))
    assert (result.dimension, result.rank) == (40, 40)


def test_known_noise_tells_thin_directions_from_noise():
    X = np.random.default_rng(0).normal(size=(2000, 12)) * np.repeat([1, 0.1], [3, 9])
    noisy, clean = (msvd.estimate(X, sigma=sigma) for sigma in (0.1, 0))
    assert (noisy.dimension, noisy.sigma) == (3, pytest.approx(0.1))
    assert (clean.dimension, clean.sigma) == (12, None)


def test_a_column_of_sums_is_no_signal_above_noise():
    X = np.random.default_rng(0).standard_normal((1000, 10))
    assert msvd.estimate(np.column_stack([X, X.sum(axis=1)])).dimension == 10


def test_a_derived_column_that_was_rounded_adds_no_dimension():
    X = np.random.default_rng(0).standard_normal((1000, 9))
    assert msvd.estimate(np.column_stack([X, X.mean(axis=1)]).round(3)).dimension == 9


def test_one_spare_coordinate_of_faint_noise_is_enough():
    assert msvd.estimate(datasets.sphere(20, n=2000, D=22, sigma=0.001)).dimension == 20


def test_constant_columns_do_not_hide_uneven_noise():
    rng = np.random.default_rng(0)
    X = datasets.cube(5, n=1500, D=40) + 0.02 * rng.normal(size=(1500, 40)) * rng.lognormal(
        0, 0.7, 40
    )
    plain, padded = msvd.estimate(X), msvd.estimate(np.pad(X, [(0, 0), (3, 0)]))
    assert (plain.dimension, plain.rank) == (padded.dimension, padded.rank) == (5, 5)
    assert padded.sigma == pytest.approx(plain.sigma)


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
def test_uneven_noise_in_hundreds_of_columns_is_evened_out(kind):
    noise = np.geomspace(0.002, 0.05, 300)
    X = datasets.sphere(4, 600, D=300) + np.random.default_rng(0).normal(0, noise, (600, 300))
    result = msvd.estimate(kind(X))
    assert (result.dimension, result.rank) == (4, 5)
    assert result.sigma == pytest.approx(np.sqrt(np.mean(noise**2)), rel=0.05)
