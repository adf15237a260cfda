import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import msvd
from msvd import datasets
from msvd.denoising.components import principal_components
from msvd.denoising.noise import find_floor


def floor_of(X):
    return find_floor(principal_components(X - X[0]))


@given(
    n=st.integers(150, 600), D=st.integers(30, 900), k=st.integers(1, 8), seed=st.integers(0, 1000)
)
def test_the_floor_gives_the_rank_and_sigma_for_tall_and_wide_samples(n, D, k, seed):
    floor = floor_of(datasets.sphere(k, n, D=D, sigma=0.02, random_state=seed))
    assert (floor.rank, floor.clear) == (k + 1, True)
    assert np.sqrt(floor.variance) == pytest.approx(0.02, rel=0.05)


@pytest.mark.parametrize("shape", [(40, 7), (7, 40)])
def test_components_are_those_of_a_plain_svd(shape):
    X = np.random.default_rng(0).standard_normal(shape)
    components, centered = principal_components(X), X - X.mean(axis=0)
    values = np.linalg.svdvals(centered)[:5]
    np.testing.assert_allclose(components.variances[:5], values**2 / (len(X) - 1))
    np.testing.assert_allclose(centered @ components.axes(5), components.scores(5), atol=1e-12)
    np.testing.assert_allclose(np.linalg.norm(components.scores(5), axis=0), values)


rng = np.random.default_rng(0)
t = rng.uniform(0, 2 * np.pi, (1000, 1))
SHAPES_WITH_AN_EVEN_TAIL = {
    "a Gaussian": rng.standard_normal((1000, 20)),
    "a cube with one long side": datasets.cube(10) * np.r_[3, np.ones(9)],
    "a sphere with one long axis": datasets.ellipsoid([3] + [1] * 9),
    "a curve of many harmonics": np.hstack([4 * t, np.cos(t * range(2, 40))]),
    "two Gaussian clumps": rng.standard_normal((1000, 10)) + 30 * (t > np.pi),
}


@pytest.mark.parametrize("name", SHAPES_WITH_AN_EVEN_TAIL)
def test_an_even_spectrum_alone_is_no_noise_floor(name):
    X = SHAPES_WITH_AN_EVEN_TAIL[name]
    floor = floor_of(X)
    assert (floor.rank, floor.variance) == (X.shape[1], 0)


NOISES = {
    "uneven between columns": lambda size: rng.normal(size=size) * rng.lognormal(0, 0.6, size[1]),
    "uneven between points": lambda size: rng.normal(size=size) * rng.uniform(0.3, 2, (size[0], 1)),
    "heavy-tailed": lambda size: rng.standard_t(4, size),
    "bounded": lambda size: rng.uniform(-2, 2, size),
}


@pytest.mark.parametrize("name", NOISES)
@pytest.mark.parametrize("shape", [datasets.cube, datasets.sphere])
def test_noise_need_not_be_even_or_gaussian(shape, name):
    noise = 0.025 * NOISES[name]((1500, 80))
    result = msvd.estimate(shape(7, n=1500, D=80) + noise)
    assert result.dimension == 7
    assert result.sigma == pytest.approx(noise.std(), rel=0.15)
