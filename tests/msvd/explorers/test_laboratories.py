import numpy as np
import pytest

import msvd
from msvd import explorers
from msvd.plots import style

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def marks(panel, color):
    """The (x, y) of the measured values that are drawn in a colour."""
    lines = [line for line in panel.ax.lines if line.get_marker() == "o"]
    return np.vstack([line.get_xydata() for line in lines if line.get_color() == color])


@pytest.mark.parametrize(
    ("lab", "start", "phrase"),
    [
        ("sphere_lab", {"k": 47, "n": 100, "D": 2, "sigma": 0.2}, "D = 48"),
        ("sphere_lab", {"k": 1, "n": 100, "D": 2, "sigma": 0}, "inconclusive"),
        ("sphere_lab", {"n": 250, "D": 200, "sigma": 0.2}, "inconclusive"),
        ("curvature_lab", {"kappa1": 0, "kappa2": 0, "n": 8000}, "The formula holds"),
        ("curvature_lab", {"kappa1": -3, "kappa2": 3, "n": 500, "sigma": 0.05}, "inconclusive"),
        ("random_matrix_lab", {"n": 200, "D": 200, "strength": 0}, "within the noise"),
        ("random_matrix_lab", {"n": 200, "D": 20, "strength": 5}, "above the noise"),
        ("random_matrix_lab", {"n": 50, "D": 800, "strength": 0}, "750 eigenvalues are 0"),
    ],
)
def test_the_laboratories_tell_the_truth_at_their_extremes(lab, start, phrase):
    explorer = getattr(explorers, lab)(**start)
    assert phrase in f"{explorer.heading} {explorer.caption}"


def test_under_the_strongest_noise_the_verdict_has_its_evidence_in_view():
    lab = explorers.sphere_lab(D=200, sigma=0.2)
    assert lab.caption.startswith("The formula holds")
    for panel in lab.panels:
        for color in style.COLORS.values():
            low, high = np.transpose([panel.ax.get_xlim(), panel.ax.get_ylim()])
            shown = marks(panel, color)
            assert len(shown) >= 10
            assert ((low <= shown) & (shown <= high)).all()


def test_on_the_sharpest_bowl_the_curvature_ssv_is_that_of_the_height():
    lab = explorers.curvature_lab(kappa1=3, kappa2=3)
    assert lab.caption.startswith("The formula fails, first at radius 0.3")
    points = msvd.datasets.quadric_patch([3, 3], 8000)
    radii, drawn = marks(lab.panels[1], style.CURVATURE).T
    heights = [points[np.linalg.norm(points, axis=1) <= r, 2].var() for r in radii]
    assert drawn == pytest.approx(heights, rel=0.2)


def test_bad_settings_are_explained():
    with pytest.raises(ValueError, match="n must lie between"):
        explorers.sphere_lab(n=10**9)
    with pytest.raises(TypeError, match="k must be a whole number"):
        explorers.sphere_lab(k=2.5)
