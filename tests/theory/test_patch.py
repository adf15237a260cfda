import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

from theory import patch_series, patch_ssv, r

x, y, z, a = sp.symbols("x y z a")
HALF = sp.Rational(1, 2)

PATCHES = {
    "plane curve": ([sp.exp(x) - 1 - x], [x]),
    "twisted cubic": ([x**2, x**3], [x]),
    "skew surface": ([x**2 / 2 + x * y + y**2 + x**3 - x * y**3], [x, y]),
    "umbilic": ([(x**2 + y**2) / 2 + x**3 + x * y**2 / 2], [x, y]),
    "transcendental": ([sp.sin(x) * sp.sin(y) + 1 - sp.cos(x), sp.log(1 + x**2 + y**3)], [x, y]),
    "three normals": ([x**2 / 2 + x * y + y**3, x * y - y**2, x**2 + y**4], [x, y]),
    "radicals": ([sp.sqrt(2) * x**2 + x * y + sp.pi * y**3], [x, y]),
    "solid": ([x**2 + x * y + y * z / 2 - z**2 / 3 + x * y * z], [x, y, z]),
}


@pytest.mark.parametrize("order", [4, 6])
@pytest.mark.parametrize("name", PATCHES)
def test_the_remainder_has_the_next_order(name, order):
    graph, variables = PATCHES[name]
    series = sp.lambdify(r, tuple(patch_series(graph, variables, order).evalf(17)))
    coarse, fine = (patch_ssv(graph, variables, h) - series(h) for h in (0.04, 0.02))
    np.testing.assert_allclose(np.log2(coarse / fine), order + 2, atol=0.25)


def test_the_clifford_torus():
    graph = [sp.sqrt(HALF) - sp.sqrt(HALF - v**2) for v in (x, y)]
    tangent = r**2 / 4 - 5 * r**4 / 96
    assert patch_series(graph, [x, y]) == (tangent, tangent, r**4 / 24, r**4 / 48)


def test_flat_patches():
    assert patch_series([], [x, y]) == (r**2 / 4, r**2 / 4)
    assert patch_series([0], [x], order=8) == (r**2 / 3, 0)


def test_each_direction_of_the_moment_curve_enters_two_orders_later():
    ssv = patch_series([x**2, x**3, x**4], [x], order=8)
    assert [min(sp.Poly(value, r).monoms())[0] for value in ssv] == [2, 4, 6, 8]


@given(st.lists(st.integers(-2, 2), min_size=6, max_size=6))
def test_rotations_change_nothing(c):
    f = c[0] * x**2 + c[1] * x * y + c[2] * y**3
    g = c[3] * y**2 + c[4] * x * y + c[5] * x**2 * y
    turn = {x: (3 * x + 4 * y) / 5, y: (3 * y - 4 * x) / 5}
    turned = [sp.sympify(h).xreplace(turn) for h in ((5 * f + 12 * g) / 13, (5 * g - 12 * f) / 13)]
    assert patch_series(turned, [x, y], order=6) == patch_series([f, g], [x, y], order=6)


def test_symbols_and_numbers_give_the_same_series():
    graph = a * x**2 + x * y + y**2 + x**3
    general = patch_series([graph], [x, y], order=6).at({a: 3})
    special = patch_series([graph.subs(a, 3)], [x, y], order=6)
    assert sp.Matrix(general).expand() == sp.Matrix(special).expand()


def test_floats_are_read_as_decimals_so_that_ties_survive():
    exact = patch_series([3 * (x**2 + y**2) / 10], [x, y])
    assert patch_series([(0.1 + 0.2) * x**2 + 0.3 * y**2], [x, y]) == exact


def test_a_removable_singularity_is_no_obstacle():
    assert patch_series([sp.sin(x) / x - 1], [x]) == patch_series([-(x**2) / 6], [x])


@pytest.mark.parametrize(
    ("graph", "variables", "error", "message"),
    [
        ([1 + x**2], [x], ValueError, "value and slope 0"),
        ([sp.sin(y)], [x, y], ValueError, "value and slope 0"),
        ([a * x**2], [y], ValueError, "value and slope 0"),
        ([abs(x) ** 3], [x], ValueError, "smooth"),
        ([x**2 * sp.log(x)], [x], ValueError, "smooth"),
        ([x**2 * sp.acot(x)], [x], ValueError, "smooth"),
        ([x**4 / (x**2 + y**2)], [x, y], ValueError, "smooth"),
        ([x**2 * sp.sqrt(x - 1)], [x], ValueError, "real"),
        ([sp.Max(x, 0) ** 2], [x], ValueError, "break"),
        ([x**2 * sp.Heaviside(x)], [x], ValueError, "break"),
        ([r * x**2], [x], ValueError, "names a radius"),
        ([x**2], [sp.Symbol("x", real=True)], ValueError, "one name"),
        ([x**2], [x, x], ValueError, "distinct"),
        ([a * x**2 + x * y + 2 * y * z + z**2], [x, y, z], ValueError, "closed form in a"),
        ([x**2], [], TypeError, "symbols"),
        ([x**2], [2 * x], TypeError, "symbols"),
        (x**2, [x], TypeError, "must be a list"),
        (["x**2"], [x], TypeError, "sympy expression"),
    ],
)
def test_refuses_what_it_cannot_expand(graph, variables, error, message):
    with pytest.raises(error, match=message):
        patch_series(graph, variables)
