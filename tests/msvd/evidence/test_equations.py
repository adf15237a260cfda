import numpy as np
import pytest
from scipy.stats import special_ortho_group

from msvd import datasets
from msvd._evidence.equations import fit_equations, roundness
from msvd._evidence.moments import moments
from msvd._utils.pca import principal_components


def normal(*shape):
    return np.random.default_rng(0).standard_normal(shape)


def scores_of(X):
    components = principal_components(X)
    return components.scores(len(components.variances))


EQUATIONS = {
    "a sphere": (lambda: datasets.sphere(20, n=400), 1),
    "an ellipsoid": (lambda: datasets.ellipsoid(np.geomspace(1, 3, 12)), 1),
    "five circles": (lambda: np.hstack([datasets.circle(random_state=i) for i in range(5)]), 5),
    "rotations": (lambda: special_ortho_group.rvs(4, 1000, random_state=0).reshape(-1, 16), 10),
    "a cube": (lambda: datasets.cube(20), 0),
    "a solid ball": (lambda: datasets.ball(20), 0),
    "a Gaussian": (lambda: normal(400, 20), 0),
}


@pytest.mark.parametrize("name", EQUATIONS)
def test_as_many_directions_are_thin_as_the_codimension(name):
    make, count = EQUATIONS[name]
    assert np.sum(fit_equations(scores_of(make())).thinness < np.log(0.002)) == count


def test_a_noisy_shell_is_gaussian_across_and_a_solid_ball_is_skewed():
    shell = fit_equations(scores_of(datasets.sphere(9, n=3000, sigma=0.05)))
    assert shell.skewness < 0.3
    assert shell.kurtosis == pytest.approx(3, abs=0.4)
    assert fit_equations(scores_of(datasets.ball(10, n=3000))).skewness > 0.9


@pytest.mark.parametrize(
    ("make", "share"),
    [(lambda: normal(4000, 60), 1), (lambda: datasets.cube(60, 4000), 0.4)],
    ids=["Gaussian", "cube"],
)
def test_the_spread_off_a_sphere_follows_from_the_kurtosis(make, share):
    assert roundness(scores_of(make()))[0, -1] == pytest.approx(share, rel=0.1)


def test_a_sphere_is_round_about_its_own_centre_however_uneven_its_density():
    points = normal(1000, 60) + 5 * np.eye(60)[0]
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    assert roundness(scores_of(points))[0, -1] < 1e-5


def test_moments_find_cubic_directions_that_no_quadric_does():
    found = moments(scores_of(np.tanh(normal(1500, 20) @ normal(80, 20).T / np.sqrt(20))))
    assert abs(found.quadratic).max() < 0.1
    assert found.cubic[15:20].max() < 0.25 < found.cubic[20:25].min()


def test_moments_of_a_gaussian_are_small():
    found = moments(scores_of(normal(1500, 30) * np.geomspace(1, 0.2, 30)))
    assert abs(found.quadratic.mean()) < 0.06
    assert abs(found.cubic[10:].mean()) < 0.06


def test_moments_count_every_pair_of_points_alike():
    scores = scores_of(np.tanh(normal(300, 5) @ normal(12, 5).T))
    forward, backward = moments(scores), moments(scores[::-1])
    for name, value in vars(forward).items():
        np.testing.assert_allclose(getattr(backward, name), value, atol=1e-4)
