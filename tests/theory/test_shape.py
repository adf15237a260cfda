import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

from theory import leading_blocks, leading_ssv, patch_series, patch_ssv, r, sphere_series


def operators(d, k, seed):
    entries = np.random.default_rng(seed).integers(-2, 3, (d, k, k))
    return entries + entries.mT


def quadrics(forms):
    x = sp.Matrix(sp.symbols(f"x:{forms.shape[1]}"))
    return [(x.T * sp.Matrix(form) * x)[0] / 2 for form in forms], list(x)


@pytest.mark.parametrize(("d", "k"), [(1, 1), (3, 1), (2, 2), (4, 2), (3, 3), (2, 5)])
def test_the_blocks_are_those_that_patch_series_derives(d, k):
    forms = operators(d, k, seed=d + k)
    derivation = patch_series(*quadrics(forms))
    fourth = np.array(derivation.working[-1].value.diff(r, 4) / 24, float)
    tangent, normal = leading_blocks(forms)
    np.testing.assert_allclose(tangent, fourth[:k, :k], atol=1e-13)
    np.testing.assert_allclose(normal, fourth[k:, k:], atol=1e-13)
    expected = [float(ssv.subs(r, 0.1)) for ssv in derivation.evalf()]
    np.testing.assert_allclose(np.concatenate(leading_ssv(forms, 0.1)), expected, atol=1e-16)


def test_cubic_terms_leave_a_remainder_of_order_6():
    forms = operators(2, 2, seed=0)
    (f, g), (x, y) = quadrics(forms)
    radii = [0.004, 0.002]
    errors = patch_ssv([f + x**3, g + x * y**2], [x, y], radii) - np.hstack(
        leading_ssv(forms, radii)
    )
    np.testing.assert_allclose(np.log2(errors[0] / errors[1]), 6, atol=0.1)


def test_the_sphere_in_a_large_space():
    normal = np.ones(5000) / np.sqrt(5000)
    tangent, curvature = leading_ssv(np.multiply.outer(normal, np.eye(10) / 2), 0.3)
    expected = [float(ssv.subs(r, 0.3)) for ssv in sphere_series(k=10, R=2)]
    np.testing.assert_allclose(tangent, expected[0])
    np.testing.assert_allclose(curvature, expected[1] * np.eye(1, 5000)[0], atol=1e-20)


@given(st.integers(1, 8), st.integers(1, 4), st.integers(0, 100))
def test_frames_do_not_matter_and_few_normal_ssvs_are_positive(d, k, seed):
    forms, rng = operators(d, k, seed), np.random.default_rng(seed)
    normals, tangents = (np.linalg.qr(rng.normal(size=(n, n)))[0] for n in (d, k))
    turned = np.tensordot(normals, tangents @ forms @ tangents.T, axes=1)
    ssv = leading_ssv(forms, 0.05)
    np.testing.assert_allclose(np.hstack(leading_ssv(turned, 0.05)), np.hstack(ssv), atol=1e-16)
    assert np.count_nonzero(ssv[1]) <= k * (k + 1) / 2


def test_a_flat_has_no_normal_directions():
    tangent, normal = leading_ssv(np.zeros((0, 2, 2)), [1, 2])
    np.testing.assert_allclose(tangent, [[0.25, 0.25], [1, 1]])
    assert normal.shape == (2, 0)


@pytest.mark.parametrize(
    ("forms", "radius", "message"),
    [
        (np.eye(2), 0.1, r"shape \(d, k, k\)"),
        (np.ones((2, 2, 3)), 0.1, r"shape \(d, k, k\)"),
        ([[[0, 1], [0, 0]]], 0.1, "symmetric"),
        ([[[np.nan]]], 0.1, "got nan"),
        ([[[1]]], -1, "r must lie"),
        ([[[1]]], [1, 3], "negative at r = 2.93"),
    ],
)
def test_refuses_arguments_outside_the_domain(forms, radius, message):
    with pytest.raises(ValueError, match=message):
        leading_ssv(forms, radius)
