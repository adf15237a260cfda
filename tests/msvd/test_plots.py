import re
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

import msvd
import theory
from msvd import plots
from msvd.plots import style

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def new_axes(**options):
    return Figure(figsize=(4, 3), dpi=40).add_subplot(**options)


def rendered(ax):
    FigureCanvasAgg(ax.figure).draw()
    return ax


def labelled(ax):
    handles, labels = ax.get_legend_handles_labels()
    return dict(zip(labels, handles, strict=True))


def shaded(ax):
    (span,) = ax.patches
    return span.get_x(), span.get_x() + span.get_width()


@pytest.fixture(scope="module")
def spectra():
    X = msvd.datasets.sphere(2, 500, D=6, sigma=0.05)
    return msvd.multiscale_svd(X, 8, [1.2, 0.4, 0.8])


@pytest.fixture(scope="module")
def result(spectra):
    profile = msvd.Profile(*np.array([[0.3, 0.6], [3, 2], [2.5, 2], [0.1, 0.1]]))
    found = 2, True, "", (2, 2), 0.05, (0.3, 0.8), spectra, profile, 3, 0.16, 0, 0, ""
    return msvd.Estimate(*found, np.eye(3)[2], 1.0, 2.0, 0.1, ())


@pytest.mark.parametrize("log", [False, True])
def test_marks_are_the_means_in_the_colours_of_their_kinds(spectra, result, log):
    ax = new_axes()
    assert result.plot(ax=ax, log=log) is rendered(ax)
    assert ax.get_xscale() == ax.get_yscale() == ("log" if log else "linear")
    mean, marks = spectra.ssv.mean(axis=0)[[1, 2, 0]], labelled(ax)
    for label, part in [
        ("tangent: SSVs 1-2", mean[:, :2]),
        ("curvature: SSV 3", mean[:, 2:3]),
        ("noise: SSVs 4-6", mean[:, 3:]),
    ]:
        np.testing.assert_allclose(marks[label].get_ydata(), part.ravel())
        assert marks[label].get_color() == style.COLORS[label.split(":")[0]]
    (floor,) = [line for label, line in marks.items() if "floor" in label]
    assert floor.get_ydata()[0] == pytest.approx(0.05**2)
    ratio = f":\n{(mean[:2, 1] / mean[:2, 2]).max():.0f} to 1" if log else ""
    assert ax.texts[-1].get_text() == f"gap after SSV 2{ratio}"


@pytest.mark.parametrize(("method", "n_constant"), [("auto", 70), ("dissertation", 0)])
def test_every_picture_shades_the_scales_of_the_card(method, n_constant):
    X = msvd.datasets.sphere(3, 400, D=30, sigma=0.05)
    X = np.pad(X, [(0, 0), (0, n_constant)])  # constant columns hold no noise
    result, plain = msvd.estimate(X, method=method), msvd.multiscale_svd(X, 4, [0.8, 1.6])
    quoted = re.search(r"good scales  (.*)", repr(result))[1]
    own = result.plot(ax=new_axes()), plots.plot_profile(result, ax=new_axes())
    foreign = plain.plot(result, ax=new_axes()), plain.plot_gaps(result, ax=new_axes())
    for ax in own + foreign:
        assert shaded(ax) == pytest.approx(result.good_scales)
        assert f"good scales: {quoted}" in labelled(ax)
        assert ax.get_xlabel() == style.CLEAN_SCALE_LABEL
    scales = np.sqrt(plain.radii**2 - 2 * 0.05**2 * 30)
    for ax in map(rendered, foreign):
        assert np.unique(ax.lines[0].get_xdata()) == pytest.approx(scales, rel=0.02)
        (top,) = ax.child_axes
        assert top.get_xlabel() == style.SCALE_LABEL
        below = ax.transData.transform([(scale, 1) for scale in scales])[:, 0]
        above = top.transData.transform([(radius, 1) for radius in plain.radii])[:, 0]
        assert above == pytest.approx(below, abs=1)  # pixels
    assert plain.plot(ax=new_axes()).get_xlabel() == style.SCALE_LABEL


def test_log_axes_come_unasked_for_the_default_rule_and_for_crowded_scales(result):
    assert replace(result, method="auto").plot(ax=new_axes()).get_xscale() == "log"
    assert result.plot(ax=new_axes()).get_xscale() == "linear"
    crowded = replace(result, good_scales=(0.1, 0.2), noise_shift=0, sigma=None, reliable=False)
    ax = crowded.plot(ax=new_axes())
    assert (ax.get_xscale(), ax.get_title()) == ("log", "Dimension 2 (in doubt)")
    assert not any("floor" in label for label in labelled(ax))


def test_only_a_real_gap_is_pointed_out(spectra, result):
    ax = replace(result, dimension=1, good_scales=(0.6, 1), reason="Why.").plot(ax=new_axes())
    assert [text.get_text() for text in ax.texts] == ["Why."]
    denoised = replace(spectra, ssv=spectra.ssv[..., :2])
    arrow, _ = replace(result, spectra=denoised).plot(ax=new_axes()).texts
    assert arrow.xyann[1] == pytest.approx(0.05**2)


def test_empty_balls_do_not_lower_the_mean():
    spectra = msvd.multiscale_svd([[0], [1]], [[0], [50]], [2])
    (marks,) = labelled(spectra.plot(ax=new_axes())).values()
    assert marks.get_ydata().tolist() == [0.25]


@pytest.mark.parametrize(
    ("X", "centers", "radii"),
    [
        (np.ones((5, 3)), 2, 4),
        (np.eye(4), [[9, 9, 9, 9]], [1, 2]),
        (np.eye(4), 2, [0.1, 2]),
        (np.eye(4), 1, [2]),
        (np.eye(4) * 1e120, 2, 3),
    ],
    ids=["equal rows", "all empty", "some empty", "one scale", "huge"],
)
def test_awkward_spectra_still_draw(X, centers, radii, result):
    spectra = msvd.multiscale_svd(X, centers, radii)
    for ax in (spectra.plot(result, log=True, ax=new_axes()), spectra.plot_gaps(ax=new_axes())):
        assert np.isfinite([rendered(ax).get_xlim(), ax.get_ylim()]).all()


def test_the_number_of_artists_does_not_grow_with_the_ssvs():
    ssv = np.broadcast_to(1 / np.arange(1, 785), (4, 20, 784))
    spectra = msvd.Spectra(ssv, np.arange(1.0, 21), np.full((4, 20), 999), np.zeros((4, 784)))
    ax = spectra.plot(dimension=10, rank=200, ax=new_axes())
    assert len(ax.lines) + len(ax.collections) == 9


def test_the_largest_gaps_are_named(spectra):
    marks = labelled(spectra.plot_gaps(ax=new_axes()))
    assert list(marks) == ["gap 2", "other gaps"]
    np.testing.assert_allclose(marks["gap 2"].get_ydata(), spectra.gaps.mean(axis=0)[[1, 2, 0], 1])


def test_without_axes_a_new_figure_is_made(result):
    ax = result.profile.plot()
    assert ax.figure is pyplot.gcf()
    assert ax.lines[0].get_ydata().tolist() == [3, 2]
    pyplot.close(ax.figure)


def test_failures_of_a_formula_are_ringed(spectra):
    check = msvd.compare(spectra, theory.sphere_ssv, k=2, sigma=0.05)
    assert "outside" not in labelled(rendered(check.plot(ax=new_axes())))
    check = msvd.compare(spectra, lambda r: r**2, k=2, sigma=0.05)
    ax = rendered(check.plot(ax=new_axes(), log=False))
    assert labelled(ax)["outside"].get_xdata().tolist() == [0.4, 0.8, 1.2]


def pointwise(n):
    rng = np.random.default_rng(0)
    dimension = np.r_[np.full(n - 3, 2), 1, 1, 1]
    scales = np.sort(rng.random((n, 2)), axis=1)
    labels = rng.integers(12, size=n)
    return msvd.PointwiseEstimate(
        dimension, np.arange(n) > 0, scales, labels, rng.random((n, 3)), *np.ones((2, n))
    )


@pytest.mark.parametrize("by", ["dimension", "scales", "piece", "index"])
@pytest.mark.parametrize("projection", [None, "3d"])
def test_every_pointwise_view_draws_every_point(by, projection):
    ax = new_axes(projection=None if by == "index" else projection)
    assert pointwise(200).plot(by=by, ax=ax) is rendered(ax)
    drawn = [c.get_offsets() for c in ax.collections] or [m.get_xdata() for m in ax.lines[:2]]
    assert sum(map(len, drawn)) == 200


def test_a_million_points_are_thinned_but_a_rare_dimension_is_kept():
    local = pointwise(10**6)
    ax = local.plot(ax=new_axes())
    drawn = np.vstack([marks.get_offsets() for marks in ax.collections])
    assert len(drawn) < 11_000
    assert np.isin(local.projection[-3:, 0], drawn[:, 0]).all()
    assert list(labelled(ax)) == ["dimension 1 (3)", "dimension 2 (999,997)", "in doubt (1)"]


def test_a_dimension_keeps_its_colour_and_doubt_darkens_it():
    local = pointwise(2000)
    both, alone = (
        replace(local, dimension=dimension).plot(ax=new_axes())
        for dimension in (local.dimension, np.full(2000, 2))
    )
    color = labelled(both)["dimension 2 (1,997)"].get_color()
    assert labelled(alone)["dimension 2 (2,000)"].get_color() == color
    dots, crosses = alone.collections
    assert (crosses.get_facecolor()[0, :3] < 0.7 * dots.get_facecolor()[0, :3]).all()
    assert crosses.get_sizes()[0] > 2 * dots.get_sizes()[0]


def test_every_mark_stands_out_from_a_dark_ground(spectra, result):
    check = msvd.compare(spectra, lambda r: r**2, k=2, sigma=0.05)
    draws = [spectra.plot, result.plot, result.profile.plot, check.plot]
    draws += [partial(pointwise(200).plot, by=by) for by in ("piece", "index")]
    draws += [partial(plots.plot_study, {"a": result})]
    with pyplot.style.context("dark_background"):
        for draw in draws:
            ax = draw(ax=new_axes())
            for artist in [*ax.lines, *ax.texts]:
                assert np.mean(to_rgb(artist.get_color())) > 0.33, artist


def test_constant_columns_are_not_called_noise():
    result = msvd.estimate(np.pad(msvd.datasets.sphere(2, n=300), [(0, 0), (0, 2)]))
    kinds = [label for label in labelled(result.plot(ax=new_axes())) if "SSV" in label]
    assert kinds == ["tangent: SSVs 1-2", "curvature: SSV 3"]


def test_bad_options_are_explained(spectra):
    with pytest.raises(ValueError, match="by must be one of"):
        pointwise(9).plot(by="colour")
    with pytest.raises(ValueError, match="needs a dimension"):
        spectra.plot(rank=2)
    with pytest.raises(ValueError, match="rank must be at least 3"):
        spectra.plot(dimension=3, rank=2)
