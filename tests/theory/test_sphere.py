import numpy as np
import pytest
import sympy as sp

from theory import R, circle_series, k, patch_series, r, sphere_exact, sphere_series, sphere_ssv


def test_known_coefficients():
    tangent, curvature = sphere_series(order=6)
    c, later = (k + 2) ** 2 * (k + 4), (k + 2) ** 3 * (k + 4) * (k + 6) * R**4
    expected = (
        r**2 / (k + 2) - k * (k + 6) * r**4 / (4 * c * R**2) + k * (k - 2) * r**6 / later,
        k * r**4 / (c * R**2) + k * (k - 2) ** 2 * r**6 / (2 * later),
    )
    assert sp.cancel(tangent - expected[0]) == sp.cancel(curvature - expected[1]) == 0


def test_an_odd_order_adds_nothing():
    assert sphere_series(order=5) == sphere_series(order=4)
    assert sphere_series(order=2) == (r**2 / (k + 2), 0)


@pytest.mark.parametrize("size", [1, 3, 4, 9])
def test_the_remainder_has_the_next_order(size):
    """Some coefficients are nearly 0, so r must be smaller than floats would allow."""
    radii = sp.Rational(1, 100), sp.Rational(1, 200)
    exact = sp.Matrix(sphere_exact(k=size, R=2))
    targets = [exact.subs(r, x).evalf(60) for x in radii]
    for order in (4, 6, 8, 10):
        series = sp.Matrix(sphere_series(order, k=size, R=2))
        coarse, fine = (
            np.array(target - series.subs(r, x), float)
            for target, x in zip(targets, radii, strict=True)
        )
        np.testing.assert_allclose(np.log2(coarse / fine), order + 2, atol=0.05)


def test_agrees_with_the_general_patch():
    x = sp.symbols("x:3")
    tangent, curvature = sphere_series(order=8, k=3)
    graph = R - sp.sqrt(R**2 - sum(v**2 for v in x))
    assert patch_series([graph], x, order=8) == (tangent, tangent, tangent, curvature)


@pytest.mark.parametrize("size", [1, 2, 3, 6, 9])
def test_closed_forms_match_the_floats(size):
    radii = [sp.Rational(1, 2), 4, 5, 6]
    exact = [[ssv.subs(r, x).evalf(20) for x in radii] for ssv in sphere_exact(k=size, R=3)]
    floats = sphere_ssv(size, np.array(radii, float), R=3)
    np.testing.assert_allclose(np.array(exact, float), floats, rtol=1e-10)


def test_standing_integrals_match_the_floats():
    exact = [float(ssv.subs({k: 30, R: 2, r: 3}).evalf()) for ssv in sphere_exact()]
    np.testing.assert_allclose(exact, sphere_ssv(30, 3, R=2), rtol=1e-10)


def test_the_series_is_the_taylor_series_of_the_closed_form():
    for exact, series in zip(sphere_exact(k=4, R=1), sphere_series(10, k=4, R=1), strict=True):
        assert exact.series(r, 0, 11).removeO() == series


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sphere_series(k=0), "k must be positive"),
        (lambda: sphere_series(k=1.5), "whole number"),
        (lambda: sphere_series(R=-1), "R must be positive"),
        (lambda: circle_series(R=0), "R must be positive"),
        (lambda: sphere_series(order=0), "order"),
        (lambda: sphere_exact(k=21), "sphere_ssv"),
    ],
)
def test_refuses_arguments_outside_the_domain(call, message):
    with pytest.raises(ValueError, match=message):
        call()
