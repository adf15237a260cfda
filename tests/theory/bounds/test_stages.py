import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from theory.bounds import four_perturbations

x, y = np.mgrid[-0.2:0.2:30j, -0.2:0.2:30j].reshape(2, -1)
BALL = np.column_stack([x, y, x**2 + 2 * x**3, x * y])


@given(st.integers(4, 60), st.integers(50, 1000), st.floats(0, 0.02))
def test_every_step_obeys_its_bound_and_cross_terms_widen_the_gap(D, m, sigma):
    stages = four_perturbations(BALL, k=2, D=D, m=m, sigma=sigma, t=2)
    assert (stages.shifts <= stages.bounds + 1e-15).all()
    gaps = stages.spectra[:, 1] - stages.spectra[:, 2]
    assert gaps[0] >= gaps[1]
    assert gaps[4] >= gaps[3]


def test_the_stages_start_at_the_truth_and_keep_the_trace_across_cross_terms():
    spectra = four_perturbations(BALL, k=2, D=6, m=300, sigma=0.01).spectra
    assert spectra[0, :4] == pytest.approx(np.linalg.eigvalsh(np.cov(BALL.T, ddof=0))[::-1])
    assert spectra[[0, 3]].sum(axis=1) == pytest.approx(spectra[[1, 4]].sum(axis=1))


def test_the_bounds_fail_without_confidence():
    stages = four_perturbations(BALL, k=2, D=30, m=300, sigma=0.01, t=0.01)
    assert (stages.shifts > stages.bounds)[1:3].any(axis=1).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"ball": x}, "shape"),
        ({"k": 4}, "k must"),
        ({"ball": BALL[:, ::-1]}, "tangent coordinates"),
    ],
)
def test_refusals(change, message):
    with pytest.raises(ValueError, match=message):
        four_perturbations(**{"ball": BALL, "k": 2, "D": 6, "m": 100, "sigma": 0.01} | change)
