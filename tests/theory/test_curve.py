import numpy as np
import pytest
import sympy as sp
from scipy.integrate import solve_ivp

from theory import (
    R,
    circle_exact,
    circle_series,
    curve_series,
    kappa,
    patch_series,
    r,
    sphere_series,
    sphere_ssv,
    tau,
)
from theory.curve import arc


def test_closed_forms_in_arc_length_are_those_of_section_4_1():
    *_, tangent, curvature, _ = circle_exact().working
    sin, cos = sp.sin(arc / R), sp.cos(arc / R)
    printed = R**2 * (arc**2 - 4 * R**2 + 4 * R**2 * cos + arc * R * sin) / (2 * arc**2)
    assert sp.simplify(tangent.value - R**2 * (arc - R * sin) / (2 * arc)) == 0
    assert sp.simplify(curvature.value - printed) == 0


@pytest.mark.parametrize("radius", [0.5, 3, 5.9, 6])
def test_closed_forms_in_r_match_the_floats(radius):
    exact = [float(ssv.subs(r, radius)) for ssv in circle_exact(R=3)]
    np.testing.assert_allclose(exact, sphere_ssv(1, radius, R=3), rtol=1e-8)


def test_four_routes_to_the_circle_agree():
    x = sp.Symbol("x")
    expected = circle_series(order=10)
    assert sphere_series(order=10, k=1) == expected
    assert curve_series(1 / R, order=10) == (*expected, 0)
    assert patch_series([R - sp.sqrt(R**2 - x**2)], [x], order=10) == expected


def test_space_curve_in_symbols():
    first, second, twist = sp.symbols("first second twist")
    ssv = curve_series(
        kappa, tau, order=6, curvature_derivatives=[first, second], torsion_derivatives=[twist]
    )
    sixth = (5 * kappa**4 - 30 * kappa**2 * tau**2 + 30 * kappa * second + 6 * first**2) / 9450
    assert ssv[0].coeff(r, 4) == -7 * kappa**2 / 180
    assert sp.expand(ssv[1] - kappa**2 * r**4 / 45 - sixth * r**6) == 0
    assert ssv[2] == kappa**2 * tau**2 * r**6 / 1575


def test_a_straight_line_and_an_inflection():
    assert curve_series(0) == (r**2 / 3, 0, 0)
    x = sp.Symbol("x")
    assert curve_series(0, curvature_derivatives=[6])[:2] == patch_series([x**3], [x], order=6)


def integrated_ssv(bend, twist, radius):
    """Solve the Frenet equations numerically, both ways from the centre to the rim."""

    def frenet(s, state):
        _, t, n, b = state.reshape(4, 3)
        return np.concatenate([t, bend(s) * n, twist(s) * b - bend(s) * t, -twist(s) * n])

    def rim(s, state):
        return np.linalg.norm(state[:3]) - radius

    rim.terminal = True
    nodes, weights = np.polynomial.legendre.leggauss(20)
    points, mass = [], []
    for end in (-1, 1):
        start = np.eye(4, 3, -1).ravel()
        options = {"events": rim, "dense_output": True, "rtol": 1e-13, "atol": 1e-16}
        path = solve_ivp(frenet, (0, end), start, "DOP853", **options)
        points.append(path.sol(path.t[-1] * (nodes + 1) / 2)[:3])
        mass.append(abs(path.t[-1]) * weights)
    covariance = np.cov(np.hstack(points), aweights=np.concatenate(mass), bias=True)
    return np.linalg.eigvalsh(covariance)[::-1]


@pytest.mark.parametrize("order", [6, 8])
def test_the_remainder_has_the_next_order(order):
    series = curve_series(1, 2, order, curvature_derivatives=[3, -2], torsion_derivatives=[1])
    errors = [
        integrated_ssv(lambda s: 1 + 3 * s - s**2, lambda s: 2 + s, radius)
        - [float(ssv.subs(r, radius)) for ssv in series]
        for radius in (0.12, 0.06)
    ]
    np.testing.assert_allclose(np.log2(errors[0] / errors[1]), order + 2, atol=0.3)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"curvature": np.nan}, ValueError, "real and finite"),
        ({"torsion": 1j}, ValueError, "real and finite"),
        ({"curvature": "1"}, TypeError, "number or a sympy expression"),
        ({"curvature": 1 / r}, ValueError, "names a radius"),
        ({"curvature_derivatives": 1}, TypeError, "must be a list"),
        ({"order": 1}, ValueError, "order"),
        ({"order": 4.0}, TypeError, "order"),
    ],
)
def test_refuses_arguments_outside_the_domain(arguments, error, message):
    with pytest.raises(error, match=message):
        curve_series(**arguments)
