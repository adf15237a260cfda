import numpy as np
import pytest
import sympy as sp

from theory import patch_ssv, sphere_ssv

x, y, a = sp.symbols("x y a")


@pytest.mark.parametrize("k", [1, 2, 3, 4])
def test_matches_the_exact_sphere(k):
    variables, radii = sp.symbols(f"x:{k}"), [0.01, 0.5, 1.5]
    tangent, curvature = sphere_ssv(k, radii, R=2)
    found = patch_ssv([2 - sp.sqrt(4 - sum(v**2 for v in variables))], variables, radii)
    np.testing.assert_allclose(found, np.column_stack([tangent] * k + [curvature]), rtol=1e-9)


def test_matches_a_fine_grid_far_from_the_origin():
    u, v = np.mgrid[-1:1:1000j, -1:1:1000j].reshape(2, -1)
    points = np.array([u, v, u * v + u**3 / 3])
    weights = np.sqrt(1 + (v + u**2) ** 2 + u**2) * (np.linalg.norm(points, axis=0) <= 1)
    expected = np.linalg.eigvalsh(np.cov(points, aweights=weights, bias=True))[::-1]
    np.testing.assert_allclose(patch_ssv([x * y + x**3 / 3], [x, y], 1), expected, rtol=1e-3)


def test_keeps_small_ssvs_that_a_covariance_would_round_away():
    h = 1e-4
    found = patch_ssv([x**2 / 2, x**3 / 3], [x], h)  # curvature 1 and torsion 2
    np.testing.assert_allclose(found, [h**2 / 3, h**4 / 45, 4 * h**6 / 1575], rtol=1e-6)


def test_shapes():
    assert patch_ssv([], [x, y], np.ones((3, 1))).shape == (3, 1, 2)
    assert patch_ssv([x**2] * 12, [x], 0.01).shape == (13,)


@pytest.mark.parametrize(
    ("graph", "variables", "r", "message"),
    [
        ([a * x**2], [x], 1, "needs numbers for"),
        ([x**2 * sp.Function("f")(x)], [x], 1, "needs numbers for"),
        ([x**2], [x], 0, "r must lie"),
        ([x], [x], 1, "value and slope 0"),
        ([1 - sp.sqrt(1 - x**2)], [x], 1.5, "ends inside"),
        ([1 - sp.sqrt(1 - x**2)], [x], 1.41, "did not settle"),
        ([1 - sp.cos(8 * x)], [x], 1, "re-enters"),
        ([], sp.symbols("x:7"), 1, "stops at 6"),
    ],
)
def test_refuses_what_it_cannot_integrate(graph, variables, r, message):
    with pytest.raises(ValueError, match=message):
        patch_ssv(graph, variables, r)
