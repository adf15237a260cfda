"""Heights with heavy tails, and predictions at the level of rounding."""

import numpy as np
import pytest
from scipy import interpolate, special, stats

import msvd
from msvd._compare.tails import power_kurtosis
from msvd._utils.expected import relative_variance

RADII = np.geomspace(0.3, 1, 5)
HEIGHTS = {
    "erf": lambda x, y: special.erf(x / 4),
    "fifth power": lambda x, y: x**5 / 100,
    "eighth power": lambda x, y: x**8 / 100,
    "fold": lambda x, y: np.maximum(x - 0.5, 0) ** 2 / 100,
    "bump": lambda x, y: np.exp(-(x**2 + y**2) / 0.1**2) / 100,
}


def measure(height, square, radii=RADII):
    """The spectra of a graph, at the origin, from points of the unit square."""
    x, y = 2 * square.T - 1
    X = np.c_[x, y, height(x, y)]
    return msvd.multiscale_svd(X, [[0, 0, height(0, 0)]], radii, progress=False)


@pytest.mark.parametrize("name", HEIGHTS)
def test_heavy_tails_raise_no_false_alarms_and_wrong_formulas_still_fail(name):
    height, rng = HEIGHTS[name], np.random.default_rng(0)
    truth = measure(height, stats.qmc.Sobol(2, rng=rng).random_base2(17)).ssv[0]
    samples = [measure(height, rng.random((3000, 2))) for _ in range(40)]
    checks = [msvd.compare(spectra, truth, k=2, false_alarm=0.01) for spectra in samples]
    assert sum(check.verdict == "fails" for check in checks) <= 1
    errors = np.array([(check.measured - check.predicted) / check.sampling for check in checks])
    assert errors.std(axis=0).max() < 0.4  # a tolerance is 3.4 standard errors or more
    large = measure(height, rng.random((100_000, 2)))
    for factor in (0.5, 2):
        assert msvd.compare(large, truth * [1, 1, factor], k=2).verdict == "fails"


def test_a_function_shows_its_growth_at_a_single_radius():
    def law(r):
        return r**2 / 4, 1e-4 * r**16 * (0.02182 - 0.05469**2)  # the moments 16 and 8 of a disc

    rng = np.random.default_rng(1)
    samples = [measure(HEIGHTS["eighth power"], rng.random((3000, 2)), [1.0]) for _ in range(60)]
    errors = [msvd.compare(spectra, law, k=2).deviations[0, 1] for spectra in samples]
    assert 0.15 < np.std(errors) < 0.35  # a tolerance is 3.5 standard errors


def test_a_function_need_not_be_known_below_the_radii():
    spectra = msvd.multiscale_svd(msvd.datasets.sphere(2, 5000), 4, RADII)
    table = np.c_[np.outer(RADII**2 / 4 - RADII**4 / 24, [1, 1]), RADII**4 / 48]
    law = interpolate.interp1d(RADII, table, axis=0)
    assert msvd.compare(spectra, lambda r: law(r), k=2).holds


@pytest.mark.parametrize("k", [1, 3, 9])
def test_the_kurtosis_of_a_power_matches_quadrature(k):
    x, weights = special.roots_jacobi(20, (k - 1) / 2, (k - 1) / 2)
    weights /= weights.sum()
    for degree, lower in [(2, 0), (3, 1), (4, 0), (4, 2)]:
        u, v = x**degree, x**lower
        y = u - v * (weights @ (u * v)) / (weights @ v**2)
        kurtosis = weights @ y**4 / (weights @ y**2) ** 2
        assert power_kurtosis(k, degree, lower) == pytest.approx(kurtosis)
    assert max(2, power_kurtosis(k, 2) - 1) == pytest.approx(relative_variance(k, 1, False))


@pytest.mark.parametrize("D", [3, 20])
def test_a_prediction_at_the_level_of_rounding_counts_as_zero(D):
    plane = msvd.datasets.embed(msvd.datasets.ball(2, 5000), D)
    spectra = msvd.multiscale_svd(plane, np.zeros((1, D)), RADII)
    exact = np.outer(RADII**2 / 4, np.arange(D) < 2)
    rounded = exact + 1e-34 * np.random.default_rng(0).normal(size=exact.shape)
    check, reference = (msvd.compare(spectra, table) for table in (rounded, exact))
    assert (check.verdict, check.names) == ("holds", reference.names)
    np.testing.assert_array_equal(check.deviations, reference.deviations)
    curved = msvd.multiscale_svd(msvd.datasets.sphere(2, 5000, D=D), 1, RADII / 2)
    assert msvd.compare(curved, lambda r: (r**2 / 4, 1e-34), k=2).verdict == "fails"


def test_more_points_are_not_asked_for_where_rounding_is_the_limit():
    X = msvd.datasets.ball(2, 5000) * [1, 1.5e-6]
    spectra = msvd.multiscale_svd(X, [[0, 0]], [1.0])
    check = msvd.compare(spectra, lambda r: (r**2 / 4, (1.5e-6 * r) ** 2 / 4), k=1)
    assert check.verdict == "inconclusive"
    assert "rounding" in check.reason
