import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import msvd
import theory
from msvd._compare.tolerance import shared_share, upper_deviation
from msvd._utils.expected import relative_variance

r, k, R = sympy.symbols("r k R", positive=True)
RADII = np.linspace(0.4, 1.6, 5)


def sphere(k=2, n=4000, centers=8, radii=RADII, seed=0, **options):
    X = msvd.datasets.sphere(k, n, random_state=seed, **options)
    return msvd.multiscale_svd(X, centers, radii, random_state=seed)


@pytest.fixture(scope="module")
def spectra():
    return sphere(n=20_000)


def test_exact_formula_holds_in_every_form(spectra):
    forms = [
        msvd.compare(spectra, theory.sphere_ssv, k=2),
        msvd.compare(spectra, theory.sphere_ssv, k=2, R=1),
        msvd.compare(spectra, lambda x: np.array(theory.sphere_ssv(2, x)), k=2),
        msvd.compare(spectra, [r**2 / (k + 2) - r**4 / (24 * R**2), r**4 / 48], k=2, R=1),
        msvd.compare(spectra, [r**2 / 4 - r**4 / 24] * 2 + [r**4 / 48]),
    ]
    for check in forms:
        assert check
        assert check.names == ("tangent: SSVs 1-2", "curvature: SSV 3")
        np.testing.assert_allclose(check.deviations, forms[0].deviations, atol=1e-6)


@pytest.mark.parametrize(
    "wrong",
    [
        [r**2 / 4 - r**4 / 24, r**4 / 45],
        [r**2 / 4 - r**4 / 22, r**4 / 48],
        [r**2 / 3.9 - r**4 / 24, r**4 / 48],
        [r**2 / 4 - r**4 / 24, 0],
    ],
    ids=str,
)
def test_a_wrong_coefficient_fails(spectra, wrong):
    check = msvd.compare(spectra, wrong, k=2)
    assert not check
    assert check.verdict == "fails"
    assert abs(check.deviations).max() > 1


def test_truncation_and_scales_excuse_only_what_they_say(spectra):
    leading = [r**2 / 4, r**4 / 48]
    assert not msvd.compare(spectra, leading, k=2)
    assert msvd.compare(spectra, leading, k=2, truncation=[r**4 / 24, 0])
    assert not msvd.compare(spectra, leading, k=2, truncation=[0, r**4 / 24])
    assert not msvd.compare(spectra, leading, k=2, truncation=r**4 / 50)
    near = msvd.compare(spectra, leading, k=2, scales=(0, 0.5))
    assert near
    assert near.radii.tolist() == [0.4]
    assert msvd.compare(spectra, leading, k=2, scales=(0.4, 0.4)).radii.tolist() == [0.4]
    for scales in 0.5, (0.5, 0.1), (0, 0.5, 1):
        with pytest.raises(ValueError, match="two increasing radii"):
            msvd.compare(spectra, leading, k=2, scales=scales)


@pytest.mark.parametrize("noisy_centers", [True, False])
def test_noise_must_be_declared(noisy_centers):
    centers = msvd.datasets.sphere(2, 3000, D=50, sigma=0.04 * noisy_centers)[:8]
    noisy = sphere(n=3000, centers=centers, D=50, sigma=0.04, radii=[0.3, 0.8, 1.0, 1.2])
    options = {"k": 2, "noisy_centers": noisy_centers}
    check = msvd.compare(noisy, theory.sphere_ssv, sigma=0.04, **options)
    assert check.verdict != "fails"
    assert check.resolution[0] < 0.2
    assert check.radii.min() == 0.8
    assert msvd.compare(noisy, theory.sphere_ssv, **options).verdict == "fails"
    assert msvd.compare(noisy, theory.sphere_ssv, sigma=0.04, R=0.7, **options).verdict == "fails"


def test_tangent_ssvs_need_not_be_listed_by_size():
    X = msvd.datasets.quadric_patch([3, 0], 60_000, radius=0.3)
    patch = msvd.multiscale_svd(X, [0, 0, 0], [0.2, 0.3])
    bent, straight = r**2 / 4 - 81 * r**4 / 384, r**2 / 4 - 9 * r**4 / 384
    check = msvd.compare(patch, [bent, straight], truncation=r**6)
    assert check
    assert check.names == ("tangent: SSV 1", "tangent: SSV 2")
    np.testing.assert_allclose(check.measured, patch.ssv[0, :, :2], rtol=1e-3)


@pytest.mark.parametrize("centers", [1, 12])
def test_false_alarms_are_rare_and_the_tolerance_is_not_slack(centers):
    samples = [sphere(1, 500, centers, [0.5, 1.0, 1.5], seed) for seed in range(40)]
    checks = [msvd.compare(s, theory.sphere_ssv, k=1, false_alarm=0.05) for s in samples]
    assert sum(check.verdict == "fails" for check in checks) <= 2
    assert max(abs(check.deviations).max() for check in checks) > 0.4


def test_repeating_a_ball_adds_no_confidence():
    X = msvd.datasets.sphere(2, 2000)
    one, many = (
        msvd.compare(msvd.multiscale_svd(X, X[[0] * count], RADII), theory.sphere_ssv, k=2)
        for count in (1, 30)
    )
    np.testing.assert_allclose(many.tolerance, one.tolerance)


@given(st.floats(1e-30, 1e30))
def test_units_do_not_matter(unit):
    plain, scaled = (
        msvd.compare(sphere(n=300, radius=u, radii=RADII * u), theory.sphere_ssv, k=2, R=u)
        for u in (1, unit)
    )
    np.testing.assert_allclose(scaled.deviations, plain.deviations, atol=1e-6)


@pytest.mark.parametrize("k", [2, 5, 9])
def test_variance_laws_match_samples(k):
    y = msvd.datasets.ball(k, 100_000)
    for size in (1, k):
        squares = (y[:, :size] ** 2).mean(axis=1)
        seen = squares.var() / squares.mean() ** 2
        assert relative_variance(k, size, True) == pytest.approx(seen, rel=0.04)
    assert relative_variance(k, 1, False) == pytest.approx(
        stats.kurtosis(y[:, 0] ** 2) + 2, rel=0.1
    )


def test_overlap_and_margin_match_known_values():
    # Two unit balls in R^3, one apart, share 5/16 of their volume.
    assert shared_share(1 - np.eye(2), 1, 3, np.array([1, 2])) == pytest.approx((1 + 5 / 16) / 2)
    assert upper_deviation(np.sqrt(2 / 50), 0.002) == pytest.approx(
        stats.chi2.isf(0.001, 50) / 50 - 1, 0.01
    )


def test_the_table_matches_the_arrays(spectra):
    check = msvd.compare(spectra, theory.sphere_ssv, k=2)
    row = check.to_frame().iloc[3]
    assert (row.radius, row.group) == (RADII[1], "curvature: SSV 3")
    assert row.deviations == check.deviations[1, 1]


@pytest.mark.parametrize(
    ("formula", "options", "error", "message"),
    [
        ("r**2", {}, TypeError, "sympy expression"),
        (r**2 / R, {}, ValueError, "no value for R"),
        (r**2, {"sigam": 0.1}, TypeError, "sigam is neither"),
        (r**2, {"k": 4}, ValueError, "gives 4 SSVs"),
        (r**2, {"k": 1.5}, TypeError, "whole number"),
        (r**2, {"sigma": -1}, ValueError, "sigma"),
        (r**2, {"margin": 1}, ValueError, "margin"),
        (np.ones(3), {}, ValueError, "a row for each"),
        (RADII**2, {"sigma": 0.01}, ValueError, "cannot be a table"),
        (r**2, {"false_alarm": 0}, ValueError, "false_alarm"),
        (r**2, {"scales": (5, 6)}, ValueError, "within `scales`"),
        (r**2, {"truncation": [r, r]}, ValueError, "truncation needs"),
        (lambda r: np.nan * r, {}, ValueError, "not finite"),
        (lambda r: r[:2], {}, ValueError, "value for every r"),
    ],
)
def test_bad_input_is_explained(spectra, formula, options, error, message):
    with pytest.raises(error, match=message):
        msvd.compare(spectra, formula, **options)


def test_no_verdict_without_evidence():
    few = msvd.compare(sphere(n=15), theory.sphere_ssv, k=2)
    swamped = msvd.compare(sphere(n=500), theory.sphere_ssv, k=2, sigma=1)
    for check, cause in ((few, "No ball holds 20 points"), (swamped, "clear of the noise")):
        assert (check.verdict, check.holds, bool(check)) == ("inconclusive", False, False)
        assert cause in check.reason
        assert cause in check._repr_html_()
        assert check.to_frame().empty
    with pytest.raises(TypeError, match="multiscale_svd"):
        msvd.compare(np.eye(3), r**2)
