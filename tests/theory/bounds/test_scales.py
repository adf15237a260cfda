import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from theory import _sampling, sphere_ssv
from theory.bounds import Geometry, recentering_rate

SPHERE = Geometry.sphere(k=2)


@pytest.mark.parametrize("k", [1, 2, 7])
def test_the_spheres_constants_are_those_of_a_small_cap(k):
    r, geometry = 0.01, Geometry.sphere(k=k)
    depth = _sampling.cap(np.random.default_rng(0), 20_000, k, r)[:, -1]
    farthest = max(depth.mean(), depth.max() - depth.mean())
    assert farthest == pytest.approx(geometry.kappa * r**2 / k**0.5, rel=0.02)
    assert sphere_ssv(k, r)[0] == pytest.approx(geometry.lambda_min**2 * r**2 / k, rel=1e-3)


@given(st.floats(1e-3, 1e3))
def test_predictions_follow_the_unit_of_length(unit):
    def scales(unit):
        sphere = Geometry.sphere(k=2, R=unit)
        return sphere.theorem_11(unit, D=10_000, sigma=0.003 * unit, m=10**5, t=1)

    assert np.allclose(scales(unit), unit * np.array(scales(1)))


def test_each_corollary_is_a_limit_of_the_theorem():
    def theorem(D, m):
        return SPHERE.theorem_11(1, D=D, sigma=0.3 / D**0.5, m=m, t=1)

    many_points = SPHERE.corollary_12(1, D=10**4, sigma=0.003)
    many_dimensions = SPHERE.corollary_13(D=10**14, sigma=3e-8, m=10**4, t=1)
    assert theorem(10**4, 1e16) == pytest.approx(many_points, rel=1e-4)
    assert theorem(10**14, 10**4) == pytest.approx(many_dimensions, rel=1e-4)
    assert theorem(10**14, 1e18) == pytest.approx(SPHERE.corollary_14(sigma=3e-8), rel=1e-4)


def test_observing_the_ball_narrows_the_models_range():
    arguments = {"D": 10**4, "sigma": 0.003, "m": 10**4, "t": 1}
    model, observed = SPHERE.proposition_8(**arguments), SPHERE.theorem_11(1, **arguments)
    assert model.low < observed.low < observed.high < model.high


def test_a_noiseless_plane_is_good_at_every_scale():
    assert Geometry.plane(k=3).theorem_11(1, D=50, sigma=0, m=10**5, t=1) == (0, np.inf)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Geometry(k=2, lambda_min=1, lambda_max=0.5), "lambda_min <= lambda_max"),
        (lambda: Geometry.sphere(k=0), "k must"),
        (lambda: SPHERE.proposition_8(D=10, sigma=0.1, m=10, t=1), "more points"),
        (lambda: SPHERE.theorem_11(1, D=25, sigma=0.1, m=10**6, t=1), "no scale is promised"),
        (lambda: recentering_rate(1, k=2, D=100, sigma=0.1), "xi"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()
