import itertools
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import ndimage
from sklearn.datasets import load_breast_cancer, load_sample_image, make_blobs

import msvd
from msvd import datasets
from msvd._evidence.measure import THOROUGH
from msvd._evidence.table import table
from msvd._prepare.sample import draw_sample
from msvd._prepare.views import find_views
from msvd._rules.default import reader, rule, weigh
from msvd._utils import sampling


def fresh():
    return np.random.default_rng(0)


def windows(turned):
    rng = fresh()
    photo = ndimage.gaussian_filter(load_sample_image("china.jpg").mean(axis=2), 1)
    row, column = np.mgrid[-10:10, -10:10].reshape(2, -1)
    middle = rng.uniform(-8, 8, (1500, 2)).view(complex) + 220 + 250j
    points = middle + (row + 1j * column) * np.exp(1j * turned * rng.random((1500, 1)))
    return ndimage.map_coordinates(photo, [points.real, points.imag], order=1)


def grid(*axes):
    return np.array(list(itertools.product(*axes)))


def torus_mesh():
    u, v = grid(*[np.linspace(0, 2 * np.pi, 50, endpoint=False)] * 2).T
    return np.column_stack([(2 + np.cos(v)) * np.cos(u), (2 + np.cos(v)) * np.sin(u), np.sin(v)])


def coil():
    angle = np.linspace(0, 60 * np.pi, 5000)  # its turns are five times as far apart as its points
    return np.column_stack([np.cos(angle), np.sin(angle), angle / 30])


def frames(n, rows, columns):
    return sampling.frames(fresh(), n, rows, columns)


def projectors(n, rows, rank):
    return frames(n, rows, rank) @ frames(n, rows, rank).mT


def four_spheres():
    corners = np.pad(grid([3, -3], [3, -3]), [(0, 0), (0, 4)])
    return np.vstack([datasets.sphere(5, 600, radius=3 / 3**j) + corners[j] for j in range(4)])


def bent_cube():
    X = datasets.cube(50, 3000, D=100)
    for turn in frames(5, 100, 100):
        X = (X + np.sin(X) * (np.arange(100) < 50)) @ turn
    return X


SHAPES = {
    "5-frames in R^8": (lambda: frames(2000, 8, 5).reshape(2000, -1), 25),
    "projectors of rank 3": (lambda: projectors(2000, 8, 3).reshape(2000, -1), 15),
    "orthogonal matrices": (lambda: frames(500, 5, 5).reshape(500, -1), 10),
    "spheres of four sizes": (four_spheres, 5),
    "Cauchy's law": (lambda: np.random.default_rng(9).standard_cauchy((3000, 10)), 10),
    "a gently bent 50-cube": (bent_cube, 50),
    "a sparse, noisy staircase": (lambda: datasets.meyer_staircase(250, sigma=0.05), 1),
    "a noisy S shape": (lambda: datasets.s_shape(500, D=100, sigma=0.1), 2),
    "a window moved over a photograph": (lambda: windows(turned=False), 2),
    "a window moved and turned": (lambda: windows(turned=True), 3),
    "a stretched 47-sphere": (lambda: datasets.ellipsoid(np.linspace(1, 1.1, 48), D=100), 47),
    "a box with thin sides": (lambda: datasets.cube(6) * [1, 1, 1, 0.3, 0.3, 0.3], 6),
    "a skewed cloud": (lambda: fresh().exponential(size=(1000, 8)), 8),
    "clumps": (lambda: make_blobs(1500, 10, centers=4, random_state=0)[0], 10),
    "a mesh on a torus": (torus_mesh, 2),
    "a grid with unequal spacings": (lambda: grid(range(60), range(0, 60, 3)), 2),
    "an evenly spaced coil": (coil, 1),
    "a circle in noise of unknown size": (lambda: datasets.circle(20_000, sigma=0.03), 1),
}


@pytest.mark.parametrize("name", SHAPES)
def test_shapes(name):
    make, k = SHAPES[name]
    assert msvd.estimate(make()).dimension == k


def waves(k):
    rng = fresh()
    phases = rng.random((2000, k)) @ rng.normal(scale=5 / np.sqrt(k), size=(k, 60))
    return np.cos(phases + rng.uniform(0, 7, 60))


DOUBTS = {
    "too few points": (lambda: datasets.ball(50, n=64, D=3072), 50),
    "pieces of different dimension": (lambda: datasets.sphere_with_segment(D=20), 1),
    "lost in the noise": (lambda: datasets.sphere(47, n=250, D=100, sigma=0.09), 47),
    "No scale shows a clean gap": (lambda: waves(16), 16),
}


@pytest.mark.parametrize("reason", DOUBTS)
def test_doubts_are_named_and_the_interval_holds_the_truth(reason):
    make, k = DOUBTS[reason]
    result = msvd.estimate(make())
    assert reason in result.reason
    assert not result.reliable
    assert result.interval[0] <= k <= result.interval[1]


def power_law(n, D, exponent):
    lengths = np.arange(1, D + 1) ** (-exponent / 2)
    return (fresh().normal(size=(n, D)) * lengths) @ frames(1, D, D)[0]


@pytest.mark.parametrize(("n", "D", "exponent"), [(1000, 40, 1), (2000, 150, 1), (2000, 400, 1.5)])
def test_a_spectrum_that_falls_as_a_power_is_no_noise_floor(n, D, exponent):
    result = msvd.estimate(power_law(n, D, exponent))
    assert (result.dimension, result.sigma) == (D, None)


HIDDEN = pytest.mark.xfail(strict=True, reason="a nearly white tail outranks the cliff as a floor")


@pytest.mark.parametrize(
    ("k", "D", "exponent"), [(3, 40, 1), (10, 100, 2), pytest.param(6, 150, 1, marks=HIDDEN)]
)
def test_a_gaussian_above_a_power_law_keeps_its_dimension(k, D, exponent):
    signal = np.random.default_rng(1).normal(size=(1500, k))
    X = np.pad(signal, [(0, 0), (0, D - k)]) + 0.4 * power_law(1500, D, exponent)
    assert msvd.estimate(X).dimension == k


def test_the_profile_of_a_coil_shows_the_tube_at_coarser_scales():
    result = msvd.estimate(datasets.helix(5000, pitch=0.1, turns=10))
    radii, dimension = result.profile.radii, result.profile.dimension
    assert result.dimension == 1
    assert result.good_scales[1] < 0.15
    assert np.all(dimension[radii < 0.08] == 1)
    assert np.all(dimension[(radii > 0.15) & (radii < 0.5)] == 2)
    assert [plateau.dimension for plateau in result.plateaus] == [1, 2]
    assert result.plateaus[0][1:] == result.good_scales
    (note,) = result.notes
    assert "the dimension is 1, then 2" in note


@pytest.mark.parametrize("apart", [5, 10])
def test_a_surface_scanned_in_lines_has_both_plateaus(apart):
    u, v = grid(range(200), range(0, 200, apart)).T
    result = msvd.estimate(np.column_stack([u, v, 10 * np.sin(u / 40 + v / 60)]))
    assert result.dimension == 2 or [plateau.dimension for plateau in result.plateaus] == [1, 2]


@pytest.mark.parametrize(("scales", "k"), [((0, 0.05), 1), ((0.2, 0.6), 2), ((6, 14), 1)])
def test_scales_choose_among_the_dimensions_of_a_long_coil(scales, k):
    result = msvd.estimate(datasets.helix(300_000, pitch=0.1, turns=300), scales=scales)
    assert result.dimension == k
    assert scales[0] <= result.good_scales[0] < result.good_scales[1] <= scales[1]


def test_what_was_done_to_the_data_is_said_at_chosen_scales_too():
    rng = fresh()
    counts = rng.poisson(5 * np.exp(datasets.sphere(2, 600) @ rng.normal(0, 0.5, (3, 100))))
    assert "look like counts" in " ".join(msvd.estimate(counts, scales=(0, 1e4)).notes)


def test_scales_outside_the_data_are_refused():
    with pytest.raises(ValueError, match=r"Let scales reach beyond 0\.0"):
        msvd.estimate(datasets.circle(), scales=(0, 1e-5))
    with pytest.raises(ValueError, match="only about 2 across"):
        msvd.estimate(datasets.circle(), scales=(50, 60))


@pytest.mark.parametrize(("count", "D"), [(2, 30), (3, 50), (5, 200)])
def test_separate_blobs_are_clusters_and_no_curve_or_surface(count, D):
    rng = fresh()
    centers = 7 / np.sqrt(D) * rng.normal(size=(count, D))
    result = msvd.estimate(rng.normal(centers[rng.integers(count, size=1500)]))
    assert result.dimension == D
    assert re.search(
        f"about {count} clusters; within them, each .* all {D}", " ".join(result.notes)
    )


def test_a_dominant_column_is_named():
    X = pd.DataFrame(
        fresh().normal(size=(1000, 6)) * [1, 1, 1, 1, 1, 1e4], columns=[*"abcde", "mass"]
    )
    result = msvd.estimate(X)
    assert not result.reliable
    assert result.interval == (1, 6)
    assert "variance is in column 'mass'" in " ".join(result.notes)


@pytest.mark.parametrize("seed", range(5))
def test_one_large_column_is_never_a_reliable_curve(seed):
    X = np.random.default_rng(seed).normal(size=(500, 5)) * [1, 1e3, 1, 2, 3]
    result = msvd.estimate(X)
    assert result.dimension == 5 or not result.reliable


def test_a_shape_in_the_first_columns_is_no_fault_of_units():
    assert msvd.estimate(datasets.sphere(2, D=30, sigma=0.01, rotate=False)).reliable


def test_equations_say_what_they_could_not_test():
    assert "too many directions" in " ".join(msvd.estimate(waves(16)).notes)


@pytest.mark.slow
def test_probabilities_are_calibrated_on_fresh_clouds_of_the_simulator():
    clouds = [datasets.random_manifold(n=400, random_state=seed) for seed in range(150)]
    results = [(msvd.estimate(X), k) for X, k in clouds]
    claimed, right = np.array([(r.probability, r.dimension == k) for r, k in results]).T
    assert right.mean() == pytest.approx(claimed.mean(), abs=0.06)
    assert right[claimed >= 0.95].mean() > 0.96
    assert np.mean([r.interval[0] <= k <= r.interval[1] for r, k in results]) > 0.93
    for result, _ in results:
        low, high = result.interval
        assert result.probabilities.sum() == pytest.approx(1)
        assert result.probabilities[low : high + 1].sum() >= 0.95 - 1e-9
        assert result.reliable == (result.probabilities[result.dimension] >= 0.95)


def test_further_looks_keep_the_seed_from_deciding_a_soft_answer(monkeypatch):
    X = load_breast_cancer().data

    def spread():
        results = [msvd.estimate(X / X.std(axis=0), random_state=seed) for seed in range(10)]
        assert max(result.probability for result in results) < 0.5
        each = [result.probabilities[1:] for result in results]
        return np.std([p @ np.log(np.arange(1, len(p) + 1)) for p in each])

    steadied = spread()
    monkeypatch.setattr(rule, "MAX_LOOKS", 1)
    assert steadied < min(0.05, 0.9 * spread())


def views_of(X):
    return find_views(draw_sample(X, np.arange(len(X)), fresh()))


def test_the_weights_belong_to_this_table():
    views = views_of(datasets.torus())
    names, _ = table(weigh.read(views, THOROUGH).evidence[0], views, np.arange(1, 4))
    assert names == reader.load("cloud").columns.tolist()
    assert sum(path.stat().st_size for path in reader.WEIGHTS.iterdir()) < 1_000_000


def test_evidence_unlike_any_simulated_is_not_reliable(monkeypatch):
    X, model = datasets.sphere(2), reader.load("cloud")
    assert msvd.estimate(X).reliable
    monkeypatch.setattr(reader, "load", lambda _: replace(model, landmarks=model.landmarks + 9))
    result = msvd.estimate(X)
    assert (result.dimension, result.reliable) == (2, False)
    assert "unlike" in result.reason


def test_more_balls_are_cut_only_where_the_answer_is_unsure():
    sure, unsure = (weigh.weigh(views_of(X)) for X in (datasets.sphere(2, 2000), waves(16)))
    assert 10 * len(sure.evidence[0].ladder.members) < len(unsure.evidence[0].ladder.members)


@pytest.mark.parametrize(
    ("name", "k"), [("oil_flow", 2), ("resnet18_photo_k2", 2), ("resnet18_photo_k4", 4)]
)
def test_real_data_give_the_right_answer_or_a_doubt(real_data, name, k):
    result = msvd.estimate(real_data(name)["X"])
    assert result.dimension == k or not result.reliable


def test_cell_types_are_clusters_and_no_curve(real_data):
    result = msvd.estimate(real_data("pbmc_pca")["X"])
    assert result.dimension > 2
    assert "clusters" in " ".join(result.notes)


@pytest.mark.parametrize("sides", [(1, 1, 1), (1, 1, 0.3), (1, 0.4, 0.25)])
def test_the_edges_of_a_solid_do_not_make_it_a_fractal(sides):
    assert "fractal" not in " ".join(msvd.estimate(datasets.cube(3, 2000) * sides).notes)
