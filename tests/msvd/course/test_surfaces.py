import numpy as np
import pytest
import sympy as sp

import msvd
import theory
from msvd.course import gentle_radius, sample_surface

x, y = sp.symbols("x y", real=True)


@pytest.mark.parametrize(
    ("surface", "at"),
    [
        ([x, y, x**5], [0, 0]),
        ([x, y, 1e4 * x * y], [0, 0]),
        ([x, y, sp.log(x)], [0.1, 0]),
        ([x, y, sp.sin(50 * x) / 1000], [0, 0]),
        ([x + x**2, y + y**3], [0, 0]),
        ([x * sp.cos(y), x * sp.sin(y), y], [1, sp.pi / 4]),
    ],
)
def test_the_sample_fills_the_ball_evenly(surface, at):
    radius = gentle_radius(surface, [x, y], at)
    X = sample_surface(surface, [x, y], at, radius, n=20_000)
    measured = msvd.multiscale_svd(X, X[:1], [radius], progress=False).ssv[0, 0]
    assert measured == pytest.approx(
        theory.manifold_ssv(surface, [x, y], at, radius), rel=0.02, abs=0
    )


def test_the_radius_follows_the_size_of_the_surface_and_of_its_ripples():
    small, smaller = (gentle_radius([x, y, c * x**2], [x, y], [0, 0]) for c in (1, 8))
    assert small == pytest.approx(8 * smaller)
    assert gentle_radius([x, y, sp.sin(50 * x) / 1000], [x, y], [0, 0]) < np.pi / 50


@pytest.mark.parametrize(
    ("surface", "cause"),
    [
        ([x, y, abs(x)], "not smooth"),
        ([x, y, sp.sqrt(x)], "no tangent plane"),
        ([x, x, x * y], "no tangent plane"),
        ([x, y, theory.kappa * x**2], "a number for kappa"),
    ],
)
def test_a_surface_that_cannot_be_sampled_is_refused(surface, cause):
    with pytest.raises(ValueError, match=cause):
        gentle_radius(surface, [x, y], [0, 0])
