import pickle
import re
import tracemalloc
from dataclasses import replace

import dask.array
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

import msvd
from msvd._input.validation import check_points
from msvd.explorers.panel import HEIGHT, WIDTH
from msvd.explorers.survey import Survey

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

X = msvd.datasets.s_shape(400, D=6, sigma=0.01)


@pytest.fixture(scope="module")
def result():
    return msvd.estimate(X)


def click(panel, x, y):
    across, up = panel.ax.transData.transform((x, y))
    panel.click(across / WIDTH, 1 - up / HEIGHT)


@pytest.mark.parametrize(
    ("points", "k"),
    [
        (msvd.datasets.torus(), 2),
        (msvd.datasets.circle(500, D=20, sigma=0.01), 1),
        (msvd.datasets.sphere(4, 1000, D=30, sigma=0.05), 4),
    ],
)
def test_it_opens_on_a_small_ball_that_shows_the_dimension(points, k):
    explorer = msvd.explore(points)
    assert explorer.heading.startswith(f"Dimension {k} ")
    found = re.search(r"within the good scales: (\d+) points; .* SSV (\d+)\.", explorer.caption)
    assert 5 * k <= int(found[1]) <= len(points) / 4
    assert int(found[2]) == k


def test_the_card_the_words_and_the_axes_agree_on_the_papers_sphere():
    points = msvd.datasets.sphere(9, 1000, D=100, sigma=0.1)
    explorer = msvd.explore(points)
    good = explorer.result.good_scales
    quoted = re.search(r"good scales  (.*)", repr(explorer.result))[1]
    assert explorer.heading.startswith(f"Dimension 9 (reliable), with good scales {quoted}. ")
    numbers = re.search(r"scale (\S+) \(radius (\S+) as.*: (\d+) points", explorer.caption)
    scale, radius, count = map(float, numbers.groups())
    assert good[0] - 0.005 <= scale <= good[1] + 0.005
    assert radius**2 - scale**2 == pytest.approx(2 * 0.1**2 * 100, abs=0.1)
    distance = np.linalg.norm(points - points[explorer.row], axis=1)
    assert (distance <= radius - 0.005).sum() <= count <= (distance <= radius + 0.005).sum()
    _, spectrum, *against_scale = explorer.panels
    for panel in against_scale:
        (shade,) = panel.ax.patches
        assert (shade.get_x(), shade.get_x() + shade.get_width()) == pytest.approx(good)
        assert panel.cursor.get_xdata()[0] == pytest.approx(scale, abs=0.005)
    assert [tick.get_text() for tick in spectrum.ax.get_xticklabels()] == [
        str(i) for i in range(1, 15)
    ]


def test_clicks_choose_the_centre_and_the_scale(result):
    explorer = msvd.explore(X, result, rows=[3, 9])
    opening, (cloud, _, curves, _) = explorer.caption, explorer.panels
    click(cloud, *cloud.projection[123])
    assert (explorer.row, explorer.controls["center"].label) == (123, "row 123")
    click(curves, curves.scales[17], np.mean(curves.ax.get_ylim()))
    assert explorer.controls["scale"].value == 17
    cloud.click(0.01, 0.5)  # on the axis's label
    assert explorer.caption.startswith(f"Row 123 at scale {curves.scales[17]:.3g}")
    explorer.reset()
    assert (explorer.caption, len(explorer.controls["center"].options)) == (opening, 2)
    with pytest.raises(ValueError, match="row must"):
        explorer.center_on(400)


def test_a_pointwise_result_follows_the_centre():
    points = msvd.datasets.sphere_with_segment(n=1000)
    local = msvd.estimate_pointwise(points)
    explorer = msvd.explore(points, local)
    for row, k in [(0, 2), (999, 1)]:
        explorer.center_on(row)
        assert explorer.heading.startswith(f"Dimension {k} at row {row} ")
        assert explorer.panels[2].ax.patches[0].get_x() == local.good_scales[row, 0]
    with pytest.raises(ValueError, match="their order"):
        msvd.explore(points[::-1], local)


@pytest.mark.parametrize(
    "other",
    [X[:399], 2 * X, msvd.datasets.s_shape(400, D=6), np.vstack([X[:390], X[390:] + 1]), X[:, :5]],
    ids=["fewer", "larger", "without noise", "a few moved", "narrower"],
)
def test_another_clouds_result_is_refused(result, other):
    with pytest.raises(ValueError, match="result is for another cloud"):
        msvd.explore(other, result)


@pytest.mark.parametrize(
    "same",
    [X[::-1], X.astype(np.float32), pd.DataFrame(X), sparse.csr_array(X), dask.array.from_array(X)],
    ids=["reversed", "single precision", "frame", "sparse", "dask"],
)
def test_the_same_cloud_in_another_form_is_accepted(result, same):
    stored = pickle.loads(pickle.dumps(result))
    assert msvd.explore(same, stored).result is stored


def test_a_metric_goes_with_its_result():
    assert msvd.explore(squareform(pdist(X[:200])), metric="precomputed").result.dimension == 2
    angles = np.random.default_rng(0).uniform(0, 360, (300, 2))
    wrapped = msvd.estimate(angles, period=360)
    assert msvd.explore(angles, wrapped, period=360).heading.startswith("Dimension 2")
    with pytest.raises(ValueError, match="metric or period"):
        msvd.explore(angles, wrapped)


def test_users_text_stays_text(result):
    named = replace(result, reliable=False, reason="It rests on column '<img src=x> & $a$'.")
    explorer = msvd.explore(X, named)
    assert explorer.heading.endswith(named.reason)
    assert "'&lt;img src=x&gt; &amp; $a$'" in explorer._still()["text/html"].replace("&#x27;", "'")


@pytest.mark.parametrize("form", [np.asarray, sparse.coo_array])
def test_the_survey_holds_the_plain_spectra(form):
    survey = Survey(check_points(form(X)), np.array([0.4, 1.2]), 0.09, np.random.default_rng(0))
    radii, balls = np.sqrt([0.25, 1.53]), survey.around(9)
    plain = msvd.multiscale_svd(X, X[[9]], radii)
    np.testing.assert_allclose(balls.ssv, plain.ssv[0], atol=1e-12)
    np.testing.assert_array_equal(balls.counts, plain.counts[0])
    inside = np.linalg.norm(X - X[9], axis=1) <= radii[1]
    assert sorted(balls.members[1]) == np.flatnonzero(inside).tolist()


def test_sparse_input_stays_sparse_and_thinning_is_declared():
    wide = sparse.random_array((4000, 100_000), density=5e-5, rng=0)  # 3.2 GB if dense
    tracemalloc.start()
    balls = Survey(check_points(wide), np.array([9.0]), 0, np.random.default_rng(0)).around(0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6
    assert len(balls.members[0]) == 256 < balls.counts[0]
    explorer = msvd.explore(msvd.datasets.circle(3000), rows=[0])
    explorer.controls["scale"].value = 19
    assert "3,000 points (2,048 drawn)" in explorer.caption


@pytest.mark.parametrize(
    ("points", "ending"),
    [([[1, 2]], ": 1 point."), (np.ones((5, 3)), ": 5 points."), ([[0], [1], [3]], "SSV 1.")],
)
def test_tiny_clouds_can_be_explored(points, ending):
    explorer = msvd.explore(points)
    explorer.controls["scale"].value = 19
    explorer.controls["log"].value = not explorer.controls["log"].value
    explorer.controls["log_spectrum"].value = True
    assert explorer.caption.endswith(ending)


def test_bad_input_is_explained():
    with pytest.raises(ValueError, match="NaN"):
        msvd.explore([[0, np.nan]])
    for rows in ([], [0.5], [400], [-1], 3):
        with pytest.raises(ValueError, match="rows must"):
            msvd.explore(X, rows=rows)
    with pytest.raises(TypeError, match="result must come from"):
        msvd.explore(X, 2)
