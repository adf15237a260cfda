import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

from theory import (
    H,
    P,
    hypersurface_formula,
    hypersurface_series,
    k,
    kappa_i,
    patch_series,
    r,
    saddle_series,
    sphere_series,
)

C = (k + 2) ** 2 * (k + 4)


def test_the_normal_ssv_is_equation_4_18():
    pairs = (H**2 - P) / 2
    assert sp.cancel(hypersurface_formula()[1] - ((k + 1) / 2 * P - pairs) * r**4 / C) == 0


def test_the_tangent_ssv_and_the_volume():
    derivation = hypersurface_formula()
    expected = r**2 / (k + 2) + (H**2 - 2 * P - 2 * (k + 2) * H * kappa_i) * r**4 / (4 * C)
    (volume,) = (step.value for step in derivation.steps if step.name.startswith("V"))
    assert sp.cancel(derivation[0] - expected) == 0
    assert sp.cancel(volume - 1 - (2 * P - H**2) * r**2 / (8 * (k + 2))) == 0


def test_equal_curvatures_give_the_sphere():
    tangent, _, normal = saddle_series(negative=0)
    assert (tangent, normal) == sphere_series(R=1)


def test_a_saddle_is_the_hypersurface_with_those_signs():
    plus, minus, normal = saddle_series(2, order=6, k=3)
    assert hypersurface_series([-1, 1, -1], order=6) == (minus, plus, minus, normal)


@given(st.lists(st.integers(-3, 3), min_size=1, max_size=3), st.sampled_from([4, 6, 8]))
def test_agrees_with_the_general_patch(curvatures, order):
    x = sp.symbols(f"x:{len(curvatures)}")
    quadric = sum(c * v**2 for c, v in zip(curvatures, x, strict=True)) / 2
    expected = patch_series([quadric], x, order)
    assert sorted(hypersurface_series(curvatures, order), key=str) == sorted(expected, key=str)


def test_higher_terms_of_the_surface_first_count_at_order_6():
    x, y, a, b = sp.symbols("x y a b")
    graph = [(a * x**2 + b * y**2) / 2 + x**3 + x**2 * y + y**4]
    assert set(patch_series(graph, [x, y], order=4)) == set(hypersurface_series([a, b], order=4))
    assert patch_series(graph, [x, y], order=6)[2] != hypersurface_series([a, b], order=6)[2]


def test_curvatures_may_reuse_the_names_of_the_formula():
    a, b = sp.symbols("a b")
    renamed = [ssv.subs({a: k, b: H}) for ssv in hypersurface_series([a, b])]
    assert sp.Matrix(renamed).expand() == sp.Matrix(hypersurface_series([k, H])).expand()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hypersurface_series([]), "empty"),
        (lambda: hypersurface_series([1, sp.oo]), "real and finite"),
        (lambda: saddle_series(4, k=3), "from 0 to k = 3"),
        (lambda: saddle_series(-1), "from 0 to k"),
        (lambda: saddle_series(0.5), "whole number"),
    ],
)
def test_refuses_arguments_outside_the_domain(call, message):
    with pytest.raises(ValueError, match=message):
        call()
